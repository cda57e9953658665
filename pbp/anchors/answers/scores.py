"""Scoring a post against every option at once.

Each phrase of the post is for the option that accounts for most of it, if that leads the others by
a margin. A post that shares anything with an option is never mere talk: it is taken or it is held.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from pbp.anchors.answers import manner
from pbp.anchors.answers.free_text import is_chatter, may_be_to_the_gm
from pbp.anchors.answers.manner import Manner, Phrase
from pbp.anchors.answers.overlap import Overlap, overlap
from pbp.anchors.language import words
from pbp.anchors.language.lazy import lazily
from pbp.anchors.language.words import APART, fold
from pbp.anchors.model.form import Clue, Form, Pick

LEAST = 0.75
"""Less than this, such as a part of one word, is chance."""
MARGIN = 0.25
"""The leader must account for this much that no other option does."""

_A_NUMBER = 2.0
_A_REFUSAL = 0.4
"""What is left of a score where the phrase says the opposite of the option."""
_LONGEST_PROPOSAL = 16
_MEASURE = words.pattern("measures", "scores", "stats", after=r"[ がはも]?\Z")
_NUMBER = lazily(
    rf"(?<![0-9a-z.:/+>↓#-])[0-9]{{1,3}}(?![、,][0-9]+\w)(?!번째)(?=\Z|{words.one_of('after_a_number')}"
    rf"|(?! ?{words.one_of('counters', 'count_units')})(?![.:/~-][0-9])[\Wぁ-ゖ])"
)
_LETTER = lazily(r"(?<![a-z0-9'])[a-v](?=\Z|[ぁ-ゖ가-힣]|一択|案|ルート| [^a-z])")
_IN_A_WORD = lazily(r"(?:[一-龥ァ-ヿ가-힣]|[a-z] ?|\W\Z(?<=[・^゚°´`]))\Z")
_IN_A_COMPOUND = lazily("[一-龥]{2}")
_GLUED_DENIAL = lazily("(?<![가-힣])([안못])([가-힣]+)")
_LEAD_IN = words.pattern("lead_ins", after=r" ?\Z")


@dataclass(frozen=True)
class Match:
    option: Pick
    score: float
    manner: Manner
    words: str
    shared: Overlap

    def clue(self, form: Form) -> Clue:
        number = form.first + form.options.index(self.option)
        return Clue(self.manner.name.lower(), self.words, number, round(self.score, 1))


@dataclass(frozen=True)
class Scored:
    matches: Sequence[Match] = ()
    """Whatever the post shares with any option."""
    picked: Sequence[Pick] = ()
    proposes: bool = False
    """The post urges something, in words that no option has."""
    clues: tuple[Clue, ...] = ()

    def refuses(self, option: Pick) -> bool:
        own = {match.manner for match in self.matches if match.option is option}
        return own == {Manner.REFUSES}


def score(form: Form, text: str) -> Scored:
    """`text` is folded, and has no dice or quotations."""
    found: list[Match] = []
    picked: dict[str, Pick] = {}
    proposes = manner.is_a_name(text)
    for phrase in manner.phrases_in(_with_denials_apart(form, text.replace(APART, " "))):
        if not phrase.text or is_chatter(phrase.text):
            continue
        matches = sorted(_matches(form, phrase), key=lambda match: -match.score)
        leaders = [m for m in matches if not any(_outweighs(other, m) for other in matches)]
        found += leaders
        if any(match.manner is Manner.PICKS for match in leaders):
            picked |= {m.option.key: m.option for m in _rivals(leaders)}
        short = len(phrase.text) <= _LONGEST_PROPOSAL
        proposes |= short and manner.proposes(phrase) and not may_be_to_the_gm(phrase.text)
    return Scored(found, [*picked.values()], proposes, tuple(each.clue(form) for each in found))


def _with_denials_apart(form: Form, text: str) -> str:
    """Korean posts run 안 into its verb: `안받음`. In `안경` it is a part of the word."""
    labels = [label for option in form.options for label in _labels_of(option)]

    def apart(word: re.Match[str]) -> str:
        is_own = any(word[0][:2] in label for label in labels)
        denies = not is_own and any(0 in overlap(word[2], label) for label in labels)
        return f"{word[1]} {word[2]}" if denies else word[0]

    return _GLUED_DENIAL.sub(apart, text)


def _rivals(leaders: list[Match]) -> list[Match]:
    """Beside an option that a phrase picks, another that it names as fully makes it doubtful."""
    best = max(match.score for match in leaders if match.manner is Manner.PICKS)
    named = (m for m in leaders if m.manner is Manner.SPEAKS_OF and m.score >= best / 2)
    return [*(match for match in leaders if match.manner is Manner.PICKS), *named]


def _only_in(match: Match, other: Match) -> float:
    return sum(weight for at, weight in match.shared.items() if at not in other.shared)


def _outweighs(match: Match, other: Match) -> bool:
    """Whether the other option accounts for next to nothing that this one does not."""
    if match.option is other.option:
        return False
    if match.manner is Manner.REFUSES and other.manner is not Manner.REFUSES:
        return False
    if other.manner is Manner.REFUSES and match.manner is Manner.PICKS:
        return match.score >= other.score
    ours, theirs = _only_in(match, other), _only_in(other, match)
    more = (
        len(match.shared.keys() - other.shared.keys()) > 1
        and not other.shared.keys() - match.shared.keys()
    )
    return more or (ours >= MARGIN and (theirs < LEAST / 2 or ours >= 3 * theirs) and ours > theirs)


def _matches(form: Form, phrase: Phrase) -> Iterator[Match]:
    yield from _numbers_in(form, phrase)
    for option in form.options:
        named = (_by_its_words(option, phrase, label) for label in _labels_of(option))
        if own := [*filter(None, named)]:
            yield max(own, key=lambda match: (match.manner is Manner.PICKS, match.score))


@lru_cache(maxsize=1024)
def _labels_of(option: Pick) -> tuple[str, ...]:
    return tuple(fold(label).lower()[:100] for label in option.spellings or option.names)


def _by_its_words(option: Pick, phrase: Phrase, label: str) -> Match | None:
    shared, text = overlap(phrase.text, label), phrase.text
    if (total := sum(shared.values())) < LEAST:
        return None
    weighty = [at for at, weight in shared.items() if weight]
    # What follows the word decides the manner, so a particle that the label has too is left out.
    stem = [at for at in weighty if not "ぁ" <= text[at] <= "ゖ"]
    end = max(stem or [at for at in weighty if text[at] not in "はもが"] or weighty) + 1
    if (whole := text.find(label)) >= 0:
        end = max(end, whole + len(label))
    others = "".join(" " if at in shared else character for at, character in enumerate(text))
    said = manner.manner_of(
        phrase,
        end,
        others,
        negative=manner.is_negative(label.rpartition("で")[2] or label),
        label=label,
    )
    start = min(weighty)
    if (
        said is Manner.PICKS
        and total <= 1
        and _IN_A_COMPOUND.match(text, max(start - 1, 0))
        and start
    ):
        said = Manner.SPEAKS_OF  # `悪運` is not `運`
    words_shared = " ".join(
        "".join(c if shared.get(at) else " " for at, c in enumerate(text)).split()
    )
    return Match(
        option, total * (_A_REFUSAL if said is Manner.REFUSES else 1), said, words_shared, shared
    )


def _numbers_in(form: Form, phrase: Phrase) -> Iterator[Match]:
    text = phrase.text
    lettered = "A" in form.options[0].names
    for number in (*_NUMBER.finditer(text), *(_LETTER.finditer(text) if lettered else ())):
        index = int(number[0]) - form.first if number[0].isdecimal() else ord(number[0]) - ord("a")
        before = text[: number.start()]
        glued = _IN_A_WORD.search(before) and not _LEAD_IN.search(before)
        to_the_gm = number[0] == "1" and not before and may_be_to_the_gm(text)
        if glued or to_the_gm or _MEASURE.search(before) or not 0 <= index < len(form.options):
            continue
        others = text[: number.start()] + text[number.end() :]
        said = manner.manner_of(phrase, number.end(), others, negative=False)
        shared = dict.fromkeys(range(*number.span()), _A_NUMBER / len(number[0]))
        yield Match(form.options[index], _A_NUMBER, said, number[0], shared)


def is_stuttered(form: Form, number: int) -> bool:
    """Return whether the number may be an option shouted, as `2222` is option 2."""
    digits = set(str(number))
    return number > 9 and len(digits) == 1 and number % 10 - form.first < len(form.options)
