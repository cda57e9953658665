"""Cutting one line of a GM's post into the words and numbers that make a call.

A token is only a candidate. `下2` is a target in `安価下2` and none in `地下2階`, so each is judged
by a few characters on either side, and no character is looked at more than a few times.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from enum import Enum, auto
from heapq import merge

from pbp.anchors.answers.mentions import value_of
from pbp.anchors.language import words
from pbp.anchors.language.lazy import lazily
from pbp.anchors.language.times import Moment, times_in, without_times
from pbp.anchors.language.words import one_of
from pbp.anchors.model.table import Modifier
from pbp.anchors.model.terms import FARTHEST

_DIGITS = r"[0-9]{1,12}(?![0-9])"
_N = rf"(?:{_DIGITS}|[一二三四五六七八九十]{{1,3}})"
_TIME_UNIT = words.any_of(words.TIME_UNITS)
_WORDS = (
    *("no_repeats", "replacing", "runoffs", "first_answer", "first_post", "voting", "polling"),
    *("other_methods", "capping", "ordering", "opposing", "tallying", "tens", "doubles"),
    *("last_two", "seconds", "last_digit", "highest", "lowest", "comma", "reversing", "adding"),
    *("board_dice", "numbers", "extending", "free", "rejecting", "each", "counting", "other_rules"),
    "calling",
)
_CASE = f" ?{one_of('cases')}"
_POSTS = one_of("posts")
_PATTERNS = {
    "noise": rf"h?ttps?://\S+|{one_of('lookalikes')}",
    "if_tied": rf"{one_of('ties')}{_CASE}|{one_of('if_tied')}",
    "if_repeat": rf"{one_of('repeats')}{_CASE}",
    "if_void": rf"{one_of('voids')}{_CASE}|{one_of('if_void')}",
    "zero": rf"00? ?{one_of('counts_as')} ?(?:(?P<least_>00?(?![0-9])|{one_of('lowest')})"
    rf"|100?|{one_of('highest')})",
    "also_free": rf"{one_of('free')} ?{one_of('also')}",
    "handing_on": rf"{one_of('handing_on')}(?! ?{_N})",
    "from_this": rf"{one_of('this_post')} ?\+(?P<from_this_>[0-9]{{1,2}})(?![0-9])",
    "numbered": rf"{one_of('anchor')}[は는:]? ?(?P<number>[0-9]{{2,4}})(?![0-9d])",
    "race": rf"(?:{one_of('racing', 'any_one')}[にがで ]?(?P<votes>{_N}) ?{one_of('ballots')}"
    rf"|(?P<votes2>{_N}) ?{one_of('ballots')}[にをが을를가 ]{{0,2}}"
    rf"{one_of('racing', 'until_reached')}"
    rf"|{one_of('the_same')}が(?P<votes4>{_N})[つ個回]"
    rf"|first to (?P<votes3>{_DIGITS}))",
    "nearest": rf"(?P<nearest_>{_DIGITS}) ?{one_of('nearest')}"
    rf"|{one_of('nearest_to')} (?P<nearest2>{_DIGITS})",
    "comers": rf"{one_of('first_come')} ?(?P<comers_>{_N}) ?{one_of('comers')}",
    "quorum": rf"(?P<quorum_>{_N}) ?{one_of('ballots')}[が가 ]?{one_of('reached')}",
    "posts": rf"{one_of('from_here')} ?(?:>>)?(?P<posts_>{_N}) ?(?:{_POSTS}|[つ個件개](?!\w))"
    rf"|(?P<posts2>{_N}) ?{_POSTS}(?=[でのを間分以内 ]{{0,4}}{one_of('voting', 'tallying')})",
    "away": rf"(?:{one_of('this_post')}[のから ]{{0,2}})?"
    rf"(?P<away_>{_N}) ?{one_of('many_posts')} ?{one_of('further')}",
    "length": rf"(?P<ahead>{one_of('from_now')} ?)?(?P<amount>{_N}) ?(?P<unit>{_TIME_UNIT})"
    rf"(?P<span> ?{one_of('time_spans')})?",
    "dice": rf"(?P<count>{_DIGITS})?d(?P<sides>{_DIGITS})",
    **{name: one_of(name) for name in _WORDS},
    "just_below": rf"{one_of('just_below')}(?![0-9])|(?<=コンマ)下(?!\w)",
    "next_post": one_of("next_post"),
    "plus_sign": r"\+(?P<plus_>[0-9]{1,2})(?![0-9])",
    "pointer": rf"(?:>(?P<thread>{_DIGITS}))?(?P<angles>>>?) ?(?P<plus>\+)?(?P<post>[0-9]+)",
    "arrow": r"(?P<arrows>↓+)(?: ?(?P<below>[0-9]+)(?![0-9]*(?:d|:)[0-9]))?",
    "down": rf"(?P<word>{one_of('downward')}) ?(?P<below2>{_N})",
    "range": rf"(?P<least>{_DIGITS}) ?{one_of('through')} ?(?P<most>{_DIGITS})",
    "bound": rf"{_DIGITS} ?{one_of('or_more', 'or_less', 'under')}(?<!\+)",
    "ballots": rf"{_N} ?{one_of('ballots')}",
    "digits": r"[0-9]+",
}
_INITIALS = words.initials(
    *_WORDS,
    *("lookalikes", "racing", "first_come", "from_now", "just_below", "downward"),
    *("ties", "if_tied", "repeats", "voids", "if_void", "from_here", "next_post"),
    *("this_post", "any_one", "nearest_to"),
)
# Most of a post is art, which a look at one character is enough to pass over.
_TOKEN = lazily(
    f"(?=[0-9>↓+dht一二三四五六七八九十{_INITIALS}])"
    f"(?:{'|'.join(f'(?P<{name}>{pattern})' for name, pattern in _PATTERNS.items())})",
    re.IGNORECASE,
)
_MORE = lazily(
    rf" ?(?:(?P<through>{one_of('through')})|{one_of('listing')}) ?(?:>>? ?\+?|↓|下)?"
    r"(?P<number>[0-9]+)(?![0-9]*d[0-9])",
    re.IGNORECASE,
)
_AIMING = (
    *("pointer", "arrow", "down", "just_below", "next_post", "handing_on", "numbered", "posts"),
    *("away", "plus_sign", "from_this"),
)
_FROM = words.pattern("starting_at")
_SO_MANY = words.pattern("many_posts", before=" ?", after=f"(?!目|先|後|째| 뒤|{one_of('up_to')})")
_ROUGHLY = words.pattern("roughly", before=" ?")
_UP_TO = words.pattern("up_to", "many_posts", before=" ?", after=r"(?!目|先|後|째| 뒤)")
_UNIT = lazily(rf"{one_of('units')}(?!째)|[,.][0-9]{{3}}|\.[0-9]", re.IGNORECASE)
_CONTINUES = lazily(rf"\Z|\W|{one_of('continuing', 'up_to', 'many_posts', *_WORDS)}|[0-9]+d", re.I)
_HEADED = words.pattern("headings", *_WORDS, after=r"\Z")
_SCORE = words.pattern("scores", "stats", before=r"[0-9] ?\(\Z|[ :][0-9]{2,} \Z|", after=r" ?\Z")
_IN_ANOTHER_THREAD = lazily(
    rf"(?:{one_of('other_threads')}|[0-9] ?{one_of('threads')}"
    r"|(?<![こ本当の今現])スレ(?=の))[の의 ]{0,2}\Z",
    re.I,
)
_OF_A_THING = lazily(rf"の(?!{one_of('posts', 'answerers', *_WORDS)})[一-龥ァ-ヿ]")
_WISH = words.pattern("wishing", before=" ?")
_IN_A_WORD = lazily(r"[一-龥々の가-힣]\Z")


class Style(Enum):
    """The way in which a target is written says what else it could be."""

    PLAIN = auto()
    BARE = auto()
    """The target is an arrow with no number, which art is full of."""
    SCORE = auto()
    """The target may be a change to a score: `魔力↓3`."""
    STRETCH = auto()
    """The target is a run of posts: `下3つ`, `>>200まで`."""
    ROUGH = auto()
    """The target is approximate: `>>200くらい`."""
    EVERYDAY = auto()
    """The target is in everyday words: `次のレス`, `2つ下`."""
    PLUS = auto()
    """The target has only a plus sign: `+2`."""
    NUMBER = auto()
    """The target is a post's number with no `>>`: `安価 103`."""
    HANDING_ON = auto()
    """The target passes the call to the next post: `安価下`."""


@dataclass(frozen=True)
class Target:
    spans: tuple[tuple[int, int], ...]
    """Each span is its first post and its last, as the GM wrote them."""
    relative: bool
    thread: str | None = None
    up_to: bool = False
    style: Style = Style.PLAIN
    wish: bool = False


Value = Target | Moment | timedelta | tuple[int, int] | int | Modifier | None


@dataclass(frozen=True)
class Token:
    kind: str
    start: int
    end: int
    value: Value = None
    text: str = ""


def tokens(line: str) -> Iterator[Token]:
    """Yield the tokens of a folded line."""
    times = list(times_in(line))
    timed = (Token(each.kind, each.start, each.end, each.moment) for each in times)
    found = merge(timed, _untimed(without_times(line, times)), key=lambda token: token.start)
    return (replace(token, text=line[token.start : token.end]) for token in found)


def _untimed(line: str) -> Iterator[Token]:
    position = 0
    while match := _TOKEN.search(line, position):
        kind, position = match.lastgroup or "", match.end()
        if kind in _AIMING:
            if found := (_target if kind in _AIMING[:4] else _worded_target)(line, match):
                target, position = found
                yield Token("target", match.start(), position, target)
            if kind == "numbered":
                yield Token("calling", match.start(), match.start("number"))
        elif (
            kind in ("if_tied", "if_repeat", "if_void", "also_free", "bound", "ballots")
            or match["least_"]
        ):
            yield Token(kind, match.start(), position)
        elif kind in _WORDS:
            if match[0].startswith(("高コ", "低コ")):
                position = match.start() + 1  # the rest of it names the die
            yield Token(kind, match.start(), position)
        elif found_value := _value(kind, match):
            yield Token(found_value[0], match.start(), position, found_value[1])


def first(row: Sequence[Token], *kinds: str) -> Token | None:
    return next((token for token in row if token.kind in kinds), None)


def _number(digits: str) -> int:
    """Read the digits. A number too long to be meant counts as merely too far."""
    return 10**9 if len(digits) > 9 else value_of(digits)


def _value(kind: str, match: re.Match[str]) -> tuple[str, Value] | None:
    if kind == "race":
        return kind, _number(
            match["votes"] or match["votes2"] or match["votes3"] or match["votes4"]
        )
    if kind == "nearest":
        return kind, _number(match["nearest_"] or match["nearest2"])
    if kind in ("comers", "quorum"):
        return kind, _number(match[f"{kind}_"])
    before = match.string[max(0, match.start() - 1) : match.start()]
    if kind == "dice" and not re.search("[a-z]", before, re.I):
        return kind, (_number(match["count"] or "1"), _number(match["sides"]))
    if kind == "range" and not _UNIT.match(match.string, match.end()):
        return kind, (_number(match["least"]), _number(match["most"]))
    if kind == "length":
        seconds = _number(match["amount"]) * words.TIME_UNITS[match["unit"].lower()]
        spans = match["ahead"] or match["span"]
        return "lasts" if spans else kind, timedelta(seconds=min(seconds, 10**9))
    return None


def _worded_target(line: str, match: re.Match[str]) -> tuple[Target, int] | None:
    kind, end = match.lastgroup, match.end()
    digits = match["number"] or match["posts_"] or match["posts2"] or match["away_"]
    number = _number(digits or match["plus_"] or match["from_this_"] or "1")
    spans = [(number, number)]
    if kind in ("numbered", "plus_sign"):
        spans, end = _spans(line, number, end)
        if _UNIT.match(line, end):
            return None
    if not _CONTINUES.match(line, end):
        return None
    styles = {
        "numbered": Style.NUMBER,
        "plus_sign": Style.PLUS,
        "handing_on": Style.HANDING_ON,
        "posts": Style.STRETCH,
        "from_this": Style.PLAIN,
        "away": Style.EVERYDAY if match[0][0] in "0123456789一二三四五六七八九十" else Style.PLAIN,
    }
    up_to = _UP_TO.match(line, end)
    style = styles.get(kind or "", Style.EVERYDAY)
    target = Target(tuple(spans), kind != "numbered", None, kind == "posts" or bool(up_to), style)
    return target, up_to.end() if up_to else end


def _target(line: str, match: re.Match[str]) -> tuple[Target, int] | None:
    before, end = line[max(0, match.start() - 12) : match.start()], match.end()
    worded = match.lastgroup in ("down", "just_below")
    if worded and _IN_A_WORD.search(before) and not _HEADED.search(before):
        return None
    if match.lastgroup == "just_below":
        aims = _CONTINUES.match(line, end) and not _OF_A_THING.match(line, end)
        return (Target(((1, 1),), True), end) if aims else None
    score = match.lastgroup == "arrow" and _SCORE.search(before)
    if match["post"] and _IN_ANOTHER_THREAD.search(before):
        return None
    # One bracket is also "greater than", and the head of "->".
    if match["angles"] == ">" and not match["thread"] and re.search(r"[\w)=<-] ?\Z", before, re.A):
        return None
    digits = match["post"] or match["below"] or match["below2"]
    if digits is None:
        count = len(match["arrows"])
        return None if score else (Target(((count, count),), True, style=Style.BARE), end)

    relative = bool(match["plus"] or not match["post"])
    if relative and _UNIT.match(line, end):
        return None
    spans, end = _spans(line, _number(digits), end)
    rough = _ROUGHLY.match(line, end)
    end = rough.end() if rough else end
    up_to = _UP_TO.match(line, end)
    if not up_to and (_UNIT.match(line, end) if not worded else not _CONTINUES.match(line, end)):
        return None
    if (match["word"] or "").lower() == "next" and not up_to:
        return None
    wish = not relative and bool(_WISH.match(line, end))
    style = Style.ROUGH if rough else Style.STRETCH if up_to else Style.PLAIN
    style = Style.SCORE if score else style
    target = Target(tuple(spans), relative, match["thread"], bool(up_to), style, wish)
    return target, up_to.end() if up_to else end


def _spans(line: str, number: int, end: int) -> tuple[list[tuple[int, int]], int]:
    spans = [(number, number)]
    while len(spans) <= FARTHEST and (more := _MORE.match(line, end)):
        number, (start, last) = _number(more["number"]), spans[-1]
        if _UNIT.match(line, more.end()):
            break
        if more["through"] and start == last:
            counted = _FROM.fullmatch(more["through"]) and _SO_MANY.match(line, more.end())
            spans[-1] = (start, start + number - 1 if counted else number)
        elif not more["through"] and number > last:
            spans.append((number, number))
        else:
            break
        end = more.end()
    return spans, end
