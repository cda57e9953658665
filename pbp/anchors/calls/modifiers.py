"""The signed numbers in a call with a die: which are its modifiers, and which are the story's.

`武器+15` beside the target is a modifier, and `HP-10` above it is not. One that could be either, or
that holds only on a condition, is left over, and so makes the call unclear.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from typing import Literal

from pbp.anchors.calls.tokens import Token
from pbp.anchors.language import words
from pbp.anchors.language.lazy import lazily
from pbp.anchors.language.words import one_of
from pbp.anchors.model.table import Modifier

_NEAR = 3
_MOST = 30
_SIGNS: dict[str, Literal["+", "-", "×", "÷"]] = {
    "+": "+", "プラス": "+", "-": "-", "マイナス": "-",
    "×": "×", "*": "×", "x": "×", "÷": "÷", "/": "÷",
}  # fmt: skip


_DIE = one_of("comma", "row_subjects", "seconds", "board_dice")
_SIGNED = lazily(
    rf"(?:(?<![0-9>↓])|(?<=d[0-9])|(?<=d[0-9]{{2}})|(?<=d[0-9]{{3}})|(?=\+(?:[5-9]|[0-9]{{2}})))(?<!>)(?<!安価)"
    rf"(?P<sign>[-+×÷]|プラス|マイナス|(?<=[マ値目])[*x/]) ?(?:(?P<name>[^\W\d]{{1,8}})[(:]?)??"
    rf"(?P<amount>[0-9]{{1,6}})(?![0-9d]|[-~][0-9]|:[0-9]{{2}})(?P<percent>%)?"
    rf"|(?<![0-9↓下>d])(?P<first>[0-9]{{1,3}}) ?\+ ?(?={_DIE}|[0-9]d[0-9])"
    rf"|(?P<worded>[0-9]{{1,3}}) ?を?(?:(?P<more>{one_of('increasing')})|{one_of('decreasing')})"
    rf"|(?<![0-9.])(?P<times>[0-9]{{1,2}})[倍배]",
    re.IGNORECASE,
)
_UNNUMBERED = lazily(rf"{_DIE} ?[-+×÷] ?[^\W\d]{{1,8}}")
_LABEL = lazily(r"[^\W\d][^\s,、/()【】\[\]◆※:]{0,15}(?=[ :(】]{0,2}\Z)")
_LABEL_EDGES = lazily(
    rf"\A.*(?:{_DIE}|[↓下d][0-9]+)[にはの]?|(?:{one_of('modifier_links')}|[はに])\Z"
)
_SPEECH = lazily(r"「[^「」\n]{0,200}」")
_AN_ENTRY = lazily(r" *[・-] ?\w[^(]*\([^)]*\w")
_STOP = lazily(r"[。!?]|  ")
_MODIFYING = words.pattern("modifying")
_ABOUT_THE_DIE = lazily(rf"{_DIE}|[↓>][0-9]|下[0-9]|直下|[0-9]d[0-9]")
_ON_THE_DIE = lazily(rf"{_DIE}[にはの (]{{0,2}}\Z")
_LINKED = words.pattern("modifier_links", after=r" ?\Z")
_A_RESOURCE = words.pattern("resources", after=r"[ がはを:]?\Z")
_ELSEWHERE = words.pattern("not_this_roll")
_CONDITION = words.pattern("conditional")
_CONDITION_AFTER = lazily(
    rf"[ ,(]*(?!{one_of('if_tied', 'if_void')}){one_of('conditions_after')}"
    rf"| ?\((?!{one_of('ties', 'repeats')})[^()]{{1,20}}{one_of('conditional')}\w{{0,4}}\)",
    re.IGNORECASE,
)
_DOUBLES = words.pattern("doubles")
_TOTAL = words.pattern("adding", "in_all", after=r"\w{0,3}\Z")


class _Place(Enum):
    """The further a line is above the call, the more plainly it must name a modifier."""

    INSIDE = auto()
    ADJOINING = auto()
    """The line is above the call, in the same paragraph."""
    NEAR = auto()
    FAR = auto()


def modifiers_in(lines: list[str], top: int) -> tuple[list[list[Token]], list[str]]:
    """Return each line's modifiers and leftovers, and the lines without them.

    `top` is the first line that holds a target or a row.
    """
    found: list[list[Token]] = []
    kept, start, headed, count = [], top, False, 0
    while start and lines[start - 1].strip():
        start -= 1
    above = [index for index in range(top) if lines[index].strip()][-_NEAR:]
    for index, line in enumerate(lines):
        headed = bool(line.strip()) and (headed or bool(_MODIFYING.search(line)))
        if index >= top or headed:
            place = _Place.INSIDE
        elif index >= start:
            place = _Place.ADJOINING
        else:
            place = _Place.NEAR if index in above else _Place.FAR
        row = [*_in_a_line(line[:500], place)] if count <= _MOST else []
        if (count := count + len(row)) > _MOST:
            row = [replace(token, kind="leftover") for token in row]
        for token in row:
            line = line[: token.start] + " " * (token.end - token.start) + line[token.end :]
        found.append(row)
        kept.append(line)
    return found, kept


def _in_a_line(line: str, place: _Place) -> Iterator[Token]:
    said = _SPEECH.sub(lambda speech: "_" * len(speech[0]), line)
    position = 0
    for match in _SIGNED.finditer(said):
        before, position = _STOP.split(said[position : match.start()])[-1], match.end()
        sentence = _STOP.split(said[: match.start()])[-1] + _STOP.split(said[match.start() :])[0]
        named = bool(_MODIFYING.search(sentence) or _ABOUT_THE_DIE.search(sentence))
        resource = _A_RESOURCE.search(before) and not _MODIFYING.match(said, match.end())
        on_the_die = _ON_THE_DIE.search(before)
        vague = not (named or _LINKED.search(before) or place is _Place.INSIDE)
        if (
            (_ELSEWHERE.search(sentence) and not on_the_die)
            or resource
            or (place is _Place.FAR and not named)
            or (place is _Place.NEAR and vague)
        ):
            continue
        if _AN_ENTRY.match(said, 0, match.start()) and not _MODIFYING.search(said):  # what it does
            continue
        doubles = bool(_DOUBLES.search(before))
        after = _CONDITION_AFTER.match(said, match.end())
        conditional = after or (_CONDITION.search(before) and not doubles)
        if (
            conditional
            or vague
            or match["percent"]
            or (place is _Place.FAR and not _MODIFYING.search(sentence))
        ):
            clause = re.split("[.。!?]", said[match.end() :])[0][:30].rstrip() if after else ""
            label = re.split("[ (]", before.strip())[-1]
            yield Token("leftover", *match.span(), text=label + match[0] + clause)
        else:
            modifier = _modifier(match, before, doubles)
            kind = "modifier_total" if _TOTAL.search(before.rstrip(" :(")) else "modifier"
            yield Token(kind, *match.span(), modifier, f"{modifier.label}{modifier}")
    if not position and (unnumbered := _UNNUMBERED.search(said)):
        yield Token("leftover", unnumbered.end(), unnumbered.end(), text=unnumbered[0])


def _modifier(match: re.Match[str], before: str, doubles: bool) -> Modifier:
    name = _LABEL.search(before[-24:])
    label = match["name"] or (_LABEL_EDGES.sub("", name[0]) if name else "")
    if match["sign"]:
        return Modifier(_SIGNS[match["sign"].lower()], int(match["amount"]), label, doubles)
    if match["times"]:
        return Modifier("×", int(match["times"]), label, doubles)
    amount = int(match["first"] or match["worded"])
    return Modifier("-" if match["worded"] and not match["more"] else "+", amount, label, doubles)


def modifiers_of(row: list[Token]) -> tuple[Modifier, ...]:
    """A GM who also gives the total means it once. One that is not their sum stands alone."""
    terms = tuple(t.value for t in row if t.kind == "modifier" and isinstance(t.value, Modifier))
    totals = [t.value for t in row if t.kind == "modifier_total" and isinstance(t.value, Modifier)]
    if totals and sum(map(_signed, terms)) != _signed(totals[-1]):
        return (totals[-1],)
    return terms


def _signed(modifier: Modifier) -> int:
    return {"+": modifier.amount, "-": -modifier.amount}.get(modifier.sign, 0)
