"""How much of a phrase of a post is an option's own words, however either is inflected.

These languages put no spaces round a stem, and a dictionary would lack the names in a story. So the
two are compared by their characters, and a shared stretch weighs what its script makes it worth.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from pbp.anchors.language import words
from pbp.anchors.language.lazy import lazily

Overlap = dict[int, float]
"""Each shared character of the phrase, by its position, has a weight. A whole word is about 1."""

_KANJI, _KATAKANA, _HIRAGANA = "[一-龥々]", "[ァ-ヺー]", "[ぁ-ゖー]"
_RUN = lazily(f"{_KANJI}+|[ァ-ヺ]{_KATAKANA}*|{_HIRAGANA}+|[a-z]+|[0-9]+")
_KOREAN = lazily("[가-힣]+")
_SAME = str.maketrans({other: group[0] for group in words.SAME_KANJI for other in group[1:]})
_AS_HIRAGANA = str.maketrans({code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)})
_MINOR = words.pattern("minor_words")
_COMMON = words.pattern("common_words")
_KOREAN_TAIL = words.pattern("korean_tails", before="(?:", after=r"){0,3}\Z")
_A_VERB = words.pattern("korean_endings", after=r"(?<!다)")
_AFTER_A_NAME = words.pattern("honorifics", "insisting", "deciding", before=r"\Z|[にとをがは]|")
_KANA_STEM = lazily(r"(?<=..)[うくぐすつぬぶむる]\Z")
_IN_MANY_WORDS = words.listed("in_many_words")
_OKURIGANA = 0.3
_LEAST_JAMO = 4


@lru_cache(maxsize=4096)
def overlap(phrase: str, label: str) -> Overlap:
    """Both texts are folded and in lower case."""
    phrase, label = phrase.translate(_SAME), label.translate(_SAME)
    own = [run[0] for run in _RUN.finditer(label)]
    shared: Overlap = {}
    for run in _RUN.finditer(
        _COMMON.sub(lambda m: m[0] if m[0] in label else " " * len(m[0]), phrase)
    ):
        for start, end, weight in _in_a_run(run[0], label, own):
            shared |= dict.fromkeys(range(run.start() + start, run.start() + end), weight)
    shared |= _korean(phrase, label)
    return _with_kana(shared, phrase, label) if shared else {}


def _stretches(run: str, label: str) -> Iterator[tuple[int, int]]:
    """The longest pieces of the run that the label has too, from the left."""
    start = 0
    while start < len(run):
        end = start
        while end < len(run) and run[start : end + 1] in label:
            end += 1
        if end > start:
            yield start, end
        start = max(end, start + 1)


def _in_a_run(run: str, label: str, own: list[str]) -> Iterator[tuple[int, int, float]]:
    """Yield the stretches that count, each with the weight of one of its characters."""
    if run.isascii():
        alike = (_alike_for(run, word) for word in own)
        whole = run in own and (len(run) > 2 or run == label or label.startswith(run))
        if (whole or max(alike, default=0) > 3) and not (_MINOR.fullmatch(run) or run.isdecimal()):
            yield 0, len(run), 1.5 / len(run)
        return
    is_kanji = re.match(_KANJI, run) is not None
    if not is_kanji:
        run, label = run.translate(_AS_HIRAGANA), label.translate(_AS_HIRAGANA)
    if not is_kanji and any(_abbreviates(run, word) for word in own):
        yield 0, len(run), 1 / len(run)
        return
    for start, end in _stretches(run, label):
        piece, whole = run[start:end], end - start == len(run)
        if is_kanji and len(piece) > 1:
            yield start, end, 1.0
        elif is_kanji and not _MINOR.fullmatch(piece):
            if whole or (piece in own and piece not in _IN_MANY_WORDS):
                yield start, end, 1.0 if whole and piece in own else 0.8
        elif not is_kanji and (
            _is_a_word_in_kana(piece, whole, label, own)
            or (not start and _ends(own, piece) and _is_a_given_name(piece, run[end:]))
        ):
            yield start, end, max(0.4, 1 / len(piece))


def _abbreviates(run: str, word: str) -> bool:
    """Whether the run has the word's beginning and some of its letters, as `ホムセン` does."""
    letters = iter(word.translate(_AS_HIRAGANA))
    is_long = re.match("[ァ-ヺ]", word) and 2 < len(run) < len(word) - 1
    alike = bool(is_long) and run[0] == word.translate(_AS_HIRAGANA)[0]
    return alike and all(character in letters for character in run)


def _ends(own: list[str], piece: str) -> bool:
    return bool(own) and own[-1] in (
        piece,
        *(particle + piece for particle in "のなといをにへでが"),
    )


def _is_a_given_name(piece: str, rest: str) -> bool:
    """Whether kana that end the label, as in `青柳しずく`, stand as a name here."""
    return len(piece) > 1 and not _MINOR.fullmatch(piece) and bool(_AFTER_A_NAME.match(rest))


def _is_a_word_in_kana(piece: str, whole: bool, label: str, own: list[str]) -> bool:
    """Most kana are grammar. A word is a katakana name, or stands where the label begins."""
    names = [word.translate(_AS_HIRAGANA) for word in own if re.match("[ァ-ヺ]", word)]
    if len(piece) < 2 or _MINOR.fullmatch(piece):
        return False
    for name in names:
        if name in piece or (piece in name and (len(piece) > 3 or (whole and len(piece) > 2))):
            return True
    if len(piece) > 3 and whole:
        return True
    lead = own[0] if own and label.startswith(own[0]) else ""
    stem = _KANA_STEM.sub("", lead) if lead == label else lead[:-1]
    return len(stem) > 1 and label.startswith(piece) and len(piece) >= min(len(stem), 3)


def _korean(phrase: str, label: str) -> Overlap:
    """Words are compared by their letters, since an ending may begin inside a syllable."""
    shared: Overlap = {}
    own = [word for word in _KOREAN.findall(label) if not _MINOR.fullmatch(word)]
    for word in _KOREAN.finditer(phrase) if own else ():
        length = max(_shared_syllables(word[0], other) for other in own)
        if length and not _MINOR.fullmatch(word[0][:length]):
            shared |= dict.fromkeys(
                range(word.start(), word.start() + length), max(0.6, 1 / length)
            )
            continue
        for other in (_stem(other) for other in own):
            if len(other) > 1 and (at := word[0].find(other)) > 0:
                shared |= dict.fromkeys(
                    range(word.start() + at, word.start() + at + len(other)), 0.6
                )
    return shared


def _alike_for(one: str, other: str) -> int:
    return len([*takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))])


def _stem(word: str) -> str:
    tail = _KOREAN_TAIL.search(word, 1)
    return word[: tail.start()] if tail else word


def _shared_syllables(word: str, other: str) -> int:
    letters = [unicodedata.normalize("NFD", each) for each in (word, other)]
    same = _alike_for(*letters)
    syllables = _alike_for(word, other)
    if same >= _LEAST_JAMO and same >= len(unicodedata.normalize("NFD", word[:2])) - 1:
        return max(syllables, 2)
    stem, other_stem = _stem(word), _stem(other)
    # 간다 and 가자, or 뛴다 and 뛰어, share an open syllable.
    opens = same > 1 and len(stem) == len(other_stem) == 1 and other.endswith("다")
    if len(other) == 1 and _A_VERB.match(word, 1):
        return 0  # `보자` is not 보, the short name of a stat
    if stem == other_stem or opens:
        return len(stem)
    return len(stem) if len(stem) > 1 and stem in other else 0


def _with_kana(shared: Overlap, phrase: str, label: str) -> Overlap:
    """Add the kana and digits that touch a shared word in both, as in `やらない夫` and `2周目`."""
    whole = dict(shared)
    for start, end in _stretches(phrase, label):
        touches = any(position in shared for position in range(start, end))
        for position in range(start, end) if touches or end - start > 1 else ():
            whole.setdefault(position, _OKURIGANA if touches and phrase[position] != " " else 0.0)
    return whole
