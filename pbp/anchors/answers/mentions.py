"""Finding the numbers and names in a post, and telling which of them are meant as an answer.

"The first digit" is wrong on real threads: `2chだと普通` and `4人で組もう` answer nothing. So a
mention is judged by what touches it. It is firm when it begins a phrase, and only known endings
(`で`, `だな`, `を選ぶ`) stand between it and the phrase's end. Each character is looked at a
bounded number of times.
"""

import re
import unicodedata
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from pbp.anchors.answers.free_text import asks_unmarked
from pbp.anchors.language import words
from pbp.anchors.language.lazy import lazily
from pbp.anchors.language.words import APART

NO_NUMBER = -1
"""This stands for a number that no call offers: a fraction, a negative or a huge one."""

MOST_MENTIONS = 500
"""A post with more mentions is a table or a flood, and no answer."""

_KANJI = "〇一二三四五六七八九"
_COMPARISON = "[0-9]{2,3}%? ?(?:→|対|대|vs) ?[0-9]{2,3}"
_NOISE = (
    f"{_COMPARISON}|"
    r"(?:>>? ?|↓)[0-9]+(?:[-,][0-9]+)*|h?ttps?://\S+|[0-9]{1,4}(?:[:/][0-9]{1,4})+"
    r"|[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])"
)
_NUMBER = rf"(?:(?<![\w)])-)?[0-9]+(?:\.[0-9]+)?|[{_KANJI}十百]+"
_GAP = f"[ \t{APART}]{{0,4}}"
_TAIL = words.pattern("endings", "using", "declining", before=_GAP)
_USING = words.pattern("using", before=_GAP)
_DECLINING = words.pattern("declining", before=_GAP)
_DOUBT = words.pattern("doubts", before=_GAP, after=r"(?![^\n。!]{0,40}\?)")
_LINK = words.pattern("links", before=_GAP, after=_GAP)
_COUNTER = words.pattern("counters", before=_GAP)
_QUESTION = words.pattern("questions", before=_GAP)
_WONDERING = words.pattern("wondering", after=r"\Z")
_OF_PICKING = words.pattern("of_picking", before=" ")
_ITS_FIGURES = lazily(rf" ?\(?{_COMPARISON}\)?[^\W\d]")
_REST_OF_THE_PHRASE = lazily(r" [^\n.,!?。、]{1,40}")
_LEAD_IN = words.pattern("lead_ins", "passes", after=r" ?\Z")
_SUBJECT = words.pattern("subjects", after=r"\Z")
_MEASURE = words.pattern("measures", "scores", after=r" ?\Z")
_VETO = words.pattern("vetoes", before=r"[^\n。.!?0-9]{0,3}?")
_RETRACTING = words.pattern("retracting", before=r"\W{0,12}")
_REASON = words.pattern("reasons", after=r"\Z")
_WEAK_SUBJECT = words.pattern("weak_subjects", after=r"\Z")
_DECIDING = words.pattern("deciding")
_THE_END = lazily(r"\W{0,12}\Z")
_UNIT = words.one_of("count_units")
_COUNT = lazily(
    rf"(?:を| ?[x×*] ?)?([0-9])(?![0-9]){_UNIT}?|[をもは을를도 ]{{0,2}}([0-9{_KANJI}]){_UNIT}",
    re.IGNORECASE,
)
_FROM_A_NOUN = lazily(r"[一-龥ァ-ヿ]から\Z")
_GLUED_LEFT = lazily(r"(?:[a-z] ?|[^\Wぁ-ゖー])\Z", re.IGNORECASE)


class Weight(IntEnum):
    CHATTER = 0
    DOUBTFUL = 1
    FIRM = 2


@dataclass
class Mention:
    start: int
    end: int
    """The number or name itself ends here."""
    after: int
    """The endings that follow it, such as `で` or `だな`, end here."""
    number: int | None = None
    name: str | None = None
    count: int | None = None
    used: bool = False
    declined: bool = False
    joined: bool = False
    """The mention makes one phrase with the one before it."""
    opens: bool = True
    """Nothing before the mention makes it part of a sentence."""
    vetoed: bool = False
    weight: Weight = Weight.CHATTER


@lru_cache(maxsize=256)
def _finder(names: frozenset[str]) -> re.Pattern[str]:
    named = words.any_of(names)
    return re.compile(rf"{_NOISE}|(?P<name>{named})|(?P<number>{_NUMBER})", re.IGNORECASE)


def find(text: str, names: frozenset[str], counted: frozenset[str]) -> list[Mention]:
    """Find the numbers and `names` in a folded text.

    A name in `counted` may have a count after it, as in 令呪2画.
    """
    # Each call has names of its own, and compiling them all would take longer than the reading.
    lowered = text.lower()
    finder = _finder(frozenset(name for name in names if name in lowered))
    found: list[Mention] = []
    position = 0
    while match := finder.search(text, position):
        position = match.end()
        # Art is full of 二 and 三, so kanji are numbers only in a short post.
        if not match.lastgroup or (match["number"] and match[0][0] > "9" and len(text) > 24):
            continue
        mention = Mention(match.start(), match.end(), match.end())
        if match["name"]:
            mention.name = match[0].lower()
            if mention.name in counted and (count := _COUNT.match(text, position)):
                mention.count, mention.after = value_of(count[1] or count[2]), count.end()
        else:
            mention.number = value_of(match[0])
        _take_endings(text, mention, finder)
        position = mention.after
        veto = _VETO.match(text, position)
        nearer = veto and finder.search(text, position, veto.end())
        mention.vetoed = bool(veto) and not nearer
        mention.joined = bool(found) and _joined(text, found[-1], mention)
        if found:  # `1번 아니면 3번` only begins like a veto
            taken_back = _RETRACTING.match(text, found[-1].after, mention.start)
            linked = _LINK.fullmatch(text, found[-1].after, mention.start)
            found[-1].vetoed = bool(found[-1].vetoed or taken_back) and not linked
        in_a_row = bool(found) and found[-1].opens and text[found[-1].after : mention.start] == " "
        mention.opens = found[-1].opens if mention.joined else in_a_row or _opens(text, mention)
        found.append(mention)
        if len(found) > MOST_MENTIONS:
            return []

    following = None
    for mention in reversed(found):
        if mention.opens and not mention.vetoed:
            mention.weight = following.weight if following else _weigh(text, mention, finder)
        following = mention if mention.joined else None
    return found


def value_of(digits: str) -> int:
    if digits.isascii():
        return int(digits) if digits.isdecimal() and len(digits) < 10 else NO_NUMBER
    if digits == "百":
        return 100
    if match := re.fullmatch(f"([{_KANJI}]?)十([{_KANJI}]?)", digits):
        return _KANJI.index(match[1] or "一") * 10 + _KANJI.index(match[2] or "〇")
    if len(digits) > 3 or not set(digits) <= set(_KANJI):
        return NO_NUMBER
    return int("".join(str(_KANJI.index(digit)) for digit in digits))


def _take_endings(text: str, mention: Mention, finder: re.Pattern[str]) -> None:
    while ending := _TAIL.match(text, mention.after):
        start = ending.end() - len(ending[0].lstrip(f" \t{APART}"))
        rival = finder.match(text, start)
        if rival and rival["name"] and rival.end() >= ending.end():
            break
        spaced = " " in text[mention.after : start]
        if spaced and not (_is_boundary(text, ending.end()) or _TAIL.match(text, ending.end())):
            break  # `3 いいかげん休もう`: a new phrase that only begins like an ending
        mention.used |= bool(_USING.fullmatch(ending[0]))
        mention.declined |= bool(_DECLINING.fullmatch(ending[0]))
        mention.after = ending.end()


def _joined(text: str, previous: Mention, mention: Mention) -> bool:
    gap = text[previous.after : mention.start].replace(APART, "")
    if gap in ("、", ",") and previous.number is not None and mention.number == previous.number + 1:
        return not _is_boundary(text, mention.after)  # `2、3日` is "two or three days"
    whose = gap == "の" and previous.name is not None and mention.name is not None
    return not gap or whose or bool(_LINK.fullmatch(gap))


def _opens(text: str, mention: Mention) -> bool:
    before = text[max(0, mention.start - 12) : mention.start].rstrip(APART)
    if _LEAD_IN.search(before):
        return True
    if before[-1:] in tuple("・^-゚°´`") and before[-1] == text[mention.end : mention.end + 1]:
        return False  # the mouth of a face, as in (・3・)
    if mention.number is not None and _MEASURE.search(before):
        return False
    if mention.name and "ぁ" <= mention.name[-1] <= "ゖ" and _FROM_A_NOUN.search(before):
        return False  # `仕事から逃げよう` may be about anything
    if mention.name and not mention.name.isascii() and before.endswith(" "):
        return True
    if mention.number is not None and _THE_END.match(text, mention.after):
        decided = _DECIDING.match(text, mention.end) and _WEAK_SUBJECT.search(before)
        if decided or _REASON.search(before) or (before == "#" and mention.start == 1):
            return True
    # A bare number with Korean words on both sides is a part of their sentence.
    if re.search("[가-힣] $", before) and re.match(" [가-힣]", text[mention.end : mention.end + 2]):
        return mention.after > mention.end or not text[mention.start].isdecimal()
    return not (_SUBJECT.search(before) or _GLUED_LEFT.search(before))


def _weigh(text: str, mention: Mention, finder: re.Pattern[str]) -> Weight:
    after = mention.after
    if _QUESTION.match(text, after):
        return Weight.FIRM if _WONDERING.search(text[mention.end : after]) else Weight.CHATTER
    if mention.number is not None and _COUNTER.match(text, mention.end):
        return Weight.CHATTER
    if (_ITS_FIGURES if mention.name else _OF_PICKING).match(text, after):
        return Weight.CHATTER
    rest = _REST_OF_THE_PHRASE.match(text, after) if mention.name and after == mention.end else None
    if rest and asks_unmarked(rest[0]):
        return Weight.CHATTER
    while text[after : after + 1] == APART:
        after += 1
    # Where words are set apart by spaces, a space does not end the phrase.
    letters = "[a-z]" if mention.name is None else "[a-z가-힣]"
    runs_on = re.match(f" (?:{letters}|[ではがか])", text[after : after + 2], re.IGNORECASE)
    if _is_boundary(text, after) and not (runs_on and not finder.match(text, after + 1)):
        return Weight.FIRM
    return Weight.DOUBTFUL if _DOUBT.match(text, mention.end) else Weight.CHATTER


def _is_boundary(text: str, position: int) -> bool:
    character = text[position : position + 1]
    return not character or (unicodedata.category(character)[0] in "PSZC" and character not in "%'")
