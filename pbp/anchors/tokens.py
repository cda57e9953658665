"""Cutting one line of a GM's post into the words and numbers that make a call.

A token is only a candidate. `下2` is a target in `安価下2` and none in `地下2階`, so each is judged
by a few characters on either side, and no character is looked at more than a few times.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import time, timedelta

from pbp.anchors import words
from pbp.anchors.mentions import value_of
from pbp.anchors.terms import FARTHEST


def _any(*lists: str) -> str:
    return words.pattern(*lists).pattern


_DIGITS = r"[0-9]{1,12}(?![0-9])"
_N = rf"(?:{_DIGITS}|[一二三四五六七八九十]{{1,3}})"
_TIME_UNIT = words.any_of(words.TIME_UNITS)
_CLOCK = (
    r"(?P<hour>[0-9]{1,2})(?::(?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9]))?"
    r"|[時시](?![間간]) ?(?:(?P<minutes>[0-5]?[0-9])[分분]|(?P<half>[半반]))?)(?: ?(?P<pm>pm))?"
)
_WORDS = (
    *(
        "no_repeats",
        "replacing",
        "runoffs",
        "first_answer",
        "voting",
        "polling",
        "last_two",
        "seconds",
    ),
    *("last_digit", "highest", "lowest", "comma", "reversing", "adding", "board_dice", "numbers"),
    *("extending", "calling"),
)
_PATTERNS = {
    "noise": rf"h?ttps?://\S+|{_any('lookalikes')}",
    "race": rf"(?:{_any('racing')} ?(?P<votes>{_N}) ?{_any('ballots')}"
    rf"|(?P<votes2>{_N}) ?{_any('ballots')}[にをが을를 ]{{0,2}}{_any('racing')}"
    rf"|first to (?P<votes3>{_DIGITS}))",
    "comers": rf"{_any('first_come')} ?(?P<comers_>{_N}) ?{_any('comers')}",
    "clock": rf"(?P<until>{_any('before_clock')} ?)?{_CLOCK}(?P<until2> ?{_any('after_clock')})?",
    "length": rf"(?P<ahead>{_any('from_now')} ?)?(?P<amount>{_N}) ?(?P<unit>{_TIME_UNIT})"
    rf"(?P<span> ?{_any('time_spans')})?",
    "dice": rf"(?P<count>{_DIGITS})?d(?P<sides>{_DIGITS})",
    **{name: _any(name) for name in _WORDS},
    "just_below": _any("just_below"),
    "pointer": rf"(?:>(?P<thread>{_DIGITS}))?(?P<angles>>>?) ?(?P<plus>\+)?(?P<post>[0-9]+)",
    "arrow": r"(?P<arrows>↓+)(?: ?(?P<below>[0-9]+)(?![0-9]*(?:d|:)[0-9]))?",
    "down": rf"(?P<word>{_any('downward')}) ?(?P<below2>{_N})",
    "range": rf"(?P<least>{_DIGITS}) ?{_any('through')} ?(?P<most>{_DIGITS})",
    "digits": r"[0-9]+",
}
_INITIALS = words.initials(
    *_WORDS,
    *("lookalikes", "racing", "first_come", "before_clock", "from_now", "just_below", "downward"),
)
# Most of a post is art, which a look at one character is enough to pass over.
_TOKEN = re.compile(
    f"(?=[0-9>↓dht一二三四五六七八九十{_INITIALS}])"
    f"(?:{'|'.join(f'(?P<{name}>{pattern})' for name, pattern in _PATTERNS.items())})",
    re.IGNORECASE,
)
_MORE = re.compile(
    rf" ?(?:(?P<through>{_any('through')})|{_any('listing')}) ?(?:>>? ?\+?|↓|下)?"
    r"(?P<number>[0-9]+)(?![0-9]*d[0-9])",
    re.IGNORECASE,
)
_UP_TO = words.pattern("up_to", "many_posts", before=" ?", after=r"(?!目|先|後|째| 뒤)")
_UNIT = re.compile(rf"{_any('units')}(?!째)|[,.][0-9]{{3}}|\.[0-9]", re.IGNORECASE)
_CONTINUES = re.compile(
    rf"\Z|\W|{_any('continuing', 'up_to', 'many_posts', *_WORDS)}|[0-9]+d", re.I
)
_HEADED = words.pattern("headings", *_WORDS, after=r"\Z")
_SCORE = words.pattern("scores", after=r" ?\Z")
_WISH = words.pattern("wishing", before=" ?")
_IN_A_WORD = re.compile(r"[一-龥々の가-힣]\Z")


@dataclass(frozen=True)
class Target:
    spans: tuple[tuple[int, int], ...]
    """First and last, as written."""
    relative: bool
    thread: str | None = None
    up_to: bool = False
    bare: bool = False
    """An arrow with no number, which art is full of."""
    wish: bool = False


Value = Target | time | timedelta | tuple[int, int] | int | None


@dataclass(frozen=True)
class Token:
    kind: str
    start: int
    end: int
    value: Value = None


def tokens(line: str) -> Iterator[Token]:
    """`line` is folded."""
    position = 0
    while match := _TOKEN.search(line, position):
        kind, position = match.lastgroup or "", match.end()
        if kind in ("pointer", "arrow", "down", "just_below"):
            if found := _target(line, match):
                target, position = found
                yield Token("target", match.start(), position, target)
        elif kind in _WORDS:
            if match[0].startswith(("高コ", "低コ")):
                position = match.start() + 1  # the rest of it names the die
            yield Token(kind, match.start(), position)
        elif found_value := _value(kind, match):
            yield Token(found_value[0], match.start(), position, found_value[1])


def first(row: Sequence[Token], *kinds: str) -> Token | None:
    return next((token for token in row if token.kind in kinds), None)


def _number(digits: str) -> int:
    """Anything too long to be meant counts as merely too far."""
    return 10**9 if len(digits) > 9 else value_of(digits)


def _value(kind: str, match: re.Match[str]) -> tuple[str, Value] | None:
    if kind == "race":
        return kind, _number(match["votes"] or match["votes2"] or match["votes3"])
    if kind == "comers":
        return kind, _number(match["comers_"])
    if kind == "dice" and not re.search("[a-z]", match.string[: match.start()][-1:], re.I):
        return kind, (_number(match["count"] or "1"), _number(match["sides"]))
    if kind == "range" and not _UNIT.match(match.string, match.end()):
        return kind, (_number(match["least"]), _number(match["most"]))
    if kind == "length":
        seconds = _number(match["amount"]) * words.TIME_UNITS[match["unit"].lower()]
        spans = match["ahead"] or match["span"]
        return "lasts" if spans else kind, timedelta(seconds=min(seconds, 10**9))
    if kind == "clock" and (match["until"] or match["until2"]) and int(match["hour"]) <= 30:
        hour = int(match["hour"]) % 12 + 12 if match["pm"] else int(match["hour"]) % 24
        minute = 30 if match["half"] else int(match["minute"] or match["minutes"] or 0)
        return "until", time(hour, minute, int(match["second"] or 0))
    return None


def _target(line: str, match: re.Match[str]) -> tuple[Target, int] | None:
    before, end = line[max(0, match.start() - 12) : match.start()], match.end()
    worded = match.lastgroup in ("down", "just_below")
    if worded and _IN_A_WORD.search(before) and not _HEADED.search(before):
        return None
    if match.lastgroup == "just_below":
        return (Target(((1, 1),), True), end) if _CONTINUES.match(line, end) else None
    if match.lastgroup == "arrow" and _SCORE.search(before):
        return None
    # One bracket is also "greater than", and the head of "->".
    if match["angles"] == ">" and not match["thread"] and re.search(r"[\w)=<-] ?\Z", before, re.A):
        return None
    digits = match["post"] or match["below"] or match["below2"]
    if digits is None:
        count = len(match["arrows"])
        return Target(((count, count),), True, bare=True), end

    relative = bool(match["plus"] or not match["post"])
    if relative and _UNIT.match(line, end):
        return None
    spans, end = _spans(line, _number(digits), end)
    up_to = _UP_TO.match(line, end)
    if not up_to and (_UNIT.match(line, end) if not worded else not _CONTINUES.match(line, end)):
        return None
    if (match["word"] or "").lower() == "next" and not up_to:
        return None
    wish = not relative and bool(_WISH.match(line, end))
    target = Target(tuple(spans), relative, match["thread"], bool(up_to), wish=wish)
    return target, up_to.end() if up_to else end


def _spans(line: str, number: int, end: int) -> tuple[list[tuple[int, int]], int]:
    spans = [(number, number)]
    while len(spans) <= FARTHEST and (more := _MORE.match(line, end)):
        number, (start, last) = _number(more["number"]), spans[-1]
        if _UNIT.match(line, more.end()):
            break
        if more["through"] and start == last:
            spans[-1] = (start, number)
        elif not more["through"] and number > last:
            spans.append((number, number))
        else:
            break
        end = more.end()
    return spans, end
