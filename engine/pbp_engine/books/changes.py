"""Changes to values as they are written: `やる夫.HP-=5`, `所持品+=薬草`, `HP 20→15`."""

import re
import unicodedata
from itertools import pairwise
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from pbp_engine.books.sheets import Stored, number_in
from pbp_engine.expressions.comments import has_dice
from pbp_engine.expressions.syntax import fold_each, name_in, refuse_if_long
from pbp_engine.message import Illegal
from pbp_engine.schema import Strict

Sign = Literal["=", "+=", "-=", "*=", "/=", ":="]

_PART = r"(?:[^\W\d][\w・\u0300-\u1cff\u3099\u309a]*|\{[^{}]+\})"
_HEAD = re.compile(
    rf"(?:\A:?|(?<=[\s;,]))(?P<target>{_PART}(?:\.{_PART})?)"
    r"(?:\s*(?P<sign>[-+*/:]?=)(?![=<>])|\s*(?P<short>[-+*])|\s+(?P<was>-?[0-9,]+)\s*→"
    r"|\s*:(?=\s*-?[0-9]))"
)
_A_NUMBER = re.compile(r"[0-9]+(?:[\s;,]|\Z)")
_AFTER_A_NUMBER = re.compile(r"[-+=→] ?[0-9]+,\Z")
_NESTED = re.compile(r'"[^"]*"|「[^」]*」|『[^』]*』|\([^()]*\)|\[[^\[\]]*\]')
_SIGNS = tuple("=+-*/<>")


class Change(Strict):
    target: str
    sign: Sign
    source: str = ""
    value: Stored | None = None
    """A value that a reader gave is never read as an expression."""
    short: bool = False
    """True if it has no equals sign. `HP-5+2` then takes off 3, as it reads."""
    was: int | None = None
    """In `HP 20→15` the GM says what the value has been."""

    def __str__(self) -> str:
        return f"{self.target}{self.sign}{self.source if self.value is None else self.value}"


def begins_with_a_change(typed: str, *, may_roll: bool = True) -> bool:
    """Without an equals sign, whatever holds dice is a roll: `d20+5`, `筋力+1d6`."""
    head = _HEAD.match(fold_each(typed))
    if head is None or has_dice(head["target"]):
        return False
    return not (may_roll and head["short"] and has_dice(typed))


def changes_in(typed: str) -> list[Change]:
    """Read one change or several, which stand apart by spaces, commas or semicolons."""
    typed = unicodedata.normalize("NFC", typed.strip())
    refuse_if_long(max(typed.split("\n"), key=len))
    flat = fold_each(typed)
    while (flatter := _NESTED.sub(lambda inside: "\0" * len(inside[0]), flat)) != flat:
        flat = flatter
    heads = [h for h in _HEAD.finditer(flat) if _begins_anew(flat, h)]
    if not heads or heads[0].start():
        raise Illegal("books.no_change", typed=typed)
    return [
        Change(
            target=name_in(typed[slice(*head.span("target"))]),
            sign=head["sign"] or (head["short"] or "") + "=",  # type: ignore[arg-type]
            short=bool(head["short"]),
            was=number_in(head["was"] or ""),
            source=typed[head.end() : following and following.start()].strip(" 　\n;；,，、"),
        )
        for head, following in pairwise([*heads, None])
        if head
    ]


def _begins_anew(flat: str, head: re.Match[str]) -> bool:
    """The last name is no new change in `HP = 最大HP-5`, nor in `所持品+=縄、鉄の剣+1`."""
    before = flat[: head.start()].rstrip(" ")
    if not before or head["sign"]:
        return not before.endswith(_SIGNS)
    plain = not head["short"] or before[-1] in ";\n" or _A_NUMBER.match(flat, head.end())
    in_a_list = before.endswith(",") and not _AFTER_A_NUMBER.search(before)
    return bool(plain) and not (in_a_list or before.endswith((*_SIGNS, ":")))


def _as_changes(given: Any) -> Any:
    parts = [given] if isinstance(given, str) else given
    if isinstance(parts, list) and all(isinstance(each, str) for each in parts):
        return [change for part in parts for change in changes_in(part)]
    return given


Changes = Annotated[tuple[Change, ...], BeforeValidator(_as_changes)]
