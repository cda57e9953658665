"""Whether a phrase that names an option picks it, only speaks of it, or refuses it.

`姫を助けよう` picks, `姫かわいいな` speaks of her, and `姫は助けない` refuses.
It shows in what follows the name, and in how the phrase ends.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from pbp.anchors.answers.free_text import asks_unmarked
from pbp.anchors.language import words
from pbp.anchors.language.lazy import lazily
from pbp.anchors.language.words import LAUGHS, one_of

_LONGEST_PHRASE = 60
_MOST_PHRASES = 12
_MOST_OTHER_WORDS = 6


_PHRASE = lazily(
    rf"(?P<text>(?:[^\n。!?、,…‥()]|(?<=[0-9])[、,](?=[0-9]))+?)(?:(?P<instead>{one_of('instead')})|(?P<asks>\?)"
    rf"|(?<={'[ぁ-ゖ]'})(?<![をにへとはがの]) (?=\S)|(?=[\n。!…‥()]|\.\.)|(?<![0-9])(?=[、,])"
    r"|(?=[、,](?![0-9]))|(?<=[いだる]し|ので|けど)(?=[^ぁ-ゖ])|(?<=[いだるた]から)|\Z)"
)
_ENDINGS = one_of("endings", "honorifics", "insisting", "closing_sounds")
_SIGNS = r"[\W_]{0,9}"
_ONLY_ENDINGS = lazily(rf"(?: ?{_ENDINGS}){{0,6}}{_SIGNS}\Z", re.IGNORECASE)
_DECIDES = words.pattern(
    "deciding",
    "insisting",
    before=rf"(?:{one_of('honorifics')}|番|번)? ?(?!で[ 一-龥ァ-ヿはもす](?<!行))",
)
_INSISTS = words.pattern(
    "insisting", before=rf"(?:{one_of('honorifics')})? ?(?!지|죠|だな|やな|だろう)"
)
_A_NAME = lazily(rf"(?:[一-龥々]{{2,6}}|[ァ-ヿ]{{3,10}})(?:{one_of('honorifics')}|で)?[!。]*")
_ONESELF = words.pattern("joining_in", after="(?<=も)")
_PREFERS = words.pattern("preferring", before=f"(?:{one_of('honorifics')}|番|번|の)? ?")
_TOPIC = words.pattern(
    "topics",
    before=rf"(?:{one_of('honorifics')}|番|번|[うくぐすつぬぶむる]の)? ?"
    "(?!って[みおくあやしいほこ]|ってもら)",
)
_LAUGH = rf"[{LAUGHS}ーっ\W_]{{0,20}}\Z"
_PROPOSING = words.pattern("proposing", after=rf"{one_of('urging')}{{0,3}}{_LAUGH}")
_PLAIN_VERB = lazily(
    rf"(?:[うくぐすつぬぶむる]|(?<=[一-龥])[えけげせてねべめれ]){one_of('urging')}?{_LAUGH}"
)
_REMARKING = words.pattern("remarking", after=rf"{one_of('urging')}?{_LAUGH}")
_HEDGING = words.pattern("hedging")
_WONDERING = words.pattern("wondering", "suggesting", after=r"\Z")
_A_NOUN = lazily(
    rf"(?:[一-龥ァ-ヿ]{{1,2}}|[ぁ-ゖ]{{0,2}}[のにへをでと][一-龥ァ-ヿぁ-ゖ]{{0,5}}[一-龥ァ-ヿん]"
    r"|(?: [a-z]+){1,2})"
    rf"{_ENDINGS}{{0,4}}{_SIGNS}\Z"
)
_NEGATION = lazily(
    rf"(?<!しか)(?<!しかい)(?<!じゃ)(?<!ん){one_of('denials')}(?![とわ]|[一-龥]| ?で?す?か)"
    rf"|{one_of('denials_before')}(?= )",
    re.IGNORECASE,
)
_VETO = words.pattern("refusing")
_WITHOUT = words.pattern("without", before=f"{one_of('honorifics')}? ?")
_CONTENT = lazily("[一-龥]|[ァ-ヿ]{1,3}|[가-힣]{1,2}|[a-z]{3,}")


class Manner(Enum):
    PICKS = auto()
    SPEAKS_OF = auto()
    REFUSES = auto()


class Phrase(NamedTuple):
    text: str
    asks: bool = False
    set_aside: bool = False
    """Something else follows in its place: `森じゃなくて`."""

    @property
    def is_negative(self) -> bool:
        return is_negative(self.text)


def phrases_in(folded: str) -> Iterator[Phrase]:
    for match in islice(_PHRASE.finditer(folded[:1000]), _MOST_PHRASES):
        text = match["text"].strip().lower()
        asks = bool(match["asks"] or asks_unmarked(text)) and not _WONDERING.search(text)
        yield Phrase(text[:_LONGEST_PHRASE], asks, bool(match["instead"]))


def is_negative(text: str) -> bool:
    return _NEGATION.search(text) is not None


def is_a_topic(tail: str) -> bool:
    """Whether what follows a name makes it the thing that the phrase is about."""
    return _TOPIC.match(tail) is not None


def refuses(phrase: Phrase) -> bool:
    """Whether the phrase turns down whatever it names."""
    return phrase.set_aside or phrase.is_negative or _VETO.search(phrase.text) is not None


def remarks(text: str) -> bool:
    """`探そう` urges, though it ends as the guess `強そう` does."""
    remark, proposal = _REMARKING.search(text), _PROPOSING.search(text)
    return bool(remark) and not (
        remark and proposal and (proposal.start() < remark.start() or "そうぜ" in text)
    )


def is_a_name(text: str) -> bool:
    """Whether the text is a noun and no more, which under a list is likelier a choice than talk."""
    return bool(_A_NAME.fullmatch(text)) and not remarks(text)


def proposes(phrase: Phrase) -> bool:
    """Whether the phrase urges something, whatever that is: `ぶん殴れ`, `帰ろうぜ`, `튀자`."""
    text = phrase.text
    return not phrase.asks and bool(_PROPOSING.search(text)) and not remarks(text)


def manner_of(phrase: Phrase, end: int, others: str, *, negative: bool, label: str = "") -> Manner:
    """Judge a phrase whose words for the option stop at `end`. `others` are the rest of its words.

    `negative` says that the option itself is not to do something.
    """
    text, tail = phrase.text, phrase.text[end:]
    if phrase.set_aside or any(veto not in label for veto in _VETO.findall(text)):
        return Manner.REFUSES
    if (without := _WITHOUT.match(tail)) and without[0].strip() not in label:
        return Manner.REFUSES
    decides = not label and _DECIDES.match(tail)
    # In `欲張らず3かな` what is denied is not the number.
    denies = phrase.is_negative if label or text.isascii() else is_negative(tail)
    if denies != negative and not (decides and not is_negative(tail[:6])):
        return Manner.REFUSES
    if (
        phrase.asks
        or _HEDGING.search(tail)
        or len(_CONTENT.findall(others)) > _MOST_OTHER_WORDS * (2 if decides else 1)
    ):
        return Manner.SPEAKS_OF
    if _ONLY_ENDINGS.match(tail) or _PREFERS.match(tail) or decides:
        return Manner.PICKS
    if _INSISTS.match(tail):
        return Manner.PICKS
    if is_a_topic(tail) or not label:
        return Manner.SPEAKS_OF
    # 話そう urges, where 強そう guesses.
    if negative or (tail.startswith("そう") and text[end - 1] + "す" in label):
        return Manner.PICKS
    if remarks(text) or (_ONESELF.match(text) and not _DECIDES.search(tail)):
        return Manner.SPEAKS_OF
    urges = _PROPOSING.search(text) or _PLAIN_VERB.search(text) or _A_NOUN.match(tail)
    return Manner.PICKS if urges or _DECIDES.search(tail) else Manner.SPEAKS_OF
