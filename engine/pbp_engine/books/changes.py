"""Changes to values: `やる夫.HP-=5`, `所持品+=薬草`, `毒=3ターン`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, TypeAdapter, ValidationError

from pbp_engine.books.scope import OTHER, OWN, Absent, Address, Ambiguous, Scope, addresses, nearest
from pbp_engine.books.sheets import BookName, Books, Entry, Stored, items_in, number_in, spelt
from pbp_engine.expressions.binding import bind
from pbp_engine.expressions.comments import NearMiss, has_dice, leading
from pbp_engine.expressions.operations import (
    Kind,
    Unworkable,
    Value,
    kind_of,
    number,
    within_limits,
    work_out,
    wrong_kind,
)
from pbp_engine.expressions.syntax import fold, name_in, parse, refuse_if_long
from pbp_engine.expressions.terms import Formula, Known, Side, combine
from pbp_engine.message import Illegal
from pbp_engine.schema import Strict

Sign = Literal["=", "+=", "-=", "*=", "/=", ":="]

_PART = r"(?:[^\W\d][\w・\u0300-\u1cff\u3099\u309a]*|\{[^{}]+\})"
_HEAD = re.compile(
    rf"(?:\A|(?<=[\s;,]))(?P<target>{_PART}(?:\.{_PART})?)\s*"
    r"(?:(?P<sign>[-+*/:]?=)(?![=<>])|(?P<short>[-+])(?=[0-9]+(?:[\s;,]|\Z)))"
)
_NESTED = re.compile(r'"[^"]*"|「[^」]*」|『[^』]*』|\([^()]*\)|\[[^\[\]]*\]')
_TURNS = re.compile(r"(.*[0-9)])\s*(?:ターン|턴|turns?)\Z")
_REASON = re.compile(r"\s+(?:#|※|//)")
_A_SUM = re.compile(r"""\A["'「『\[{]|[+*/(]""")
_SIGNS = tuple("=+-*/<>")
_A_SLIP = 0.8
"""Names such as 所持金 and 所持品 are less alike than this."""
_FLAGS = {"○": True, "×": False}


class Change(Strict):
    target: str
    sign: Sign
    source: str = ""
    value: Stored | None = None
    """A value that a reader gave is never read as an expression."""

    def __str__(self) -> str:
        return f"{self.target}{self.sign}{self.source if self.value is None else self.value}"


def begins_with_a_change(typed: str) -> bool:
    """Dice are no name, so `d20+5` and `コンマ+10` are no changes."""
    head = _HEAD.match(fold(typed))
    return head is not None and not has_dice(head["target"])


def changes_in(typed: str) -> list[Change]:
    """Read one change or several, which stand apart by spaces, commas or semicolons."""
    typed = typed.strip()
    refuse_if_long(max(typed.split("\n"), key=len))
    flat = fold(typed)
    while (flatter := _NESTED.sub(lambda inside: "\0" * len(inside[0]), flat)) != flat:
        flat = flatter
    heads = [h for h in _HEAD.finditer(flat) if _begins_anew(flat, h)]
    if not heads or heads[0].start():
        raise Illegal("books.no_change", typed=typed)
    return [
        Change(
            target=name_in(typed[slice(*head.span("target"))]),
            sign=head["sign"] or head["short"] + "=",  # type: ignore[arg-type]
            source=typed[head.end() : following and following.start()].strip(" 　\n;；,，、"),
        )
        for head, following in pairwise([*heads, None])
        if head
    ]


def _begins_anew(flat: str, head: re.Match[str]) -> bool:
    """The last name is no new change in `HP = 最大HP-5`, nor in `所持品+=縄、鉄の剣+1`."""
    before = flat[: head.start()].rstrip(" ")
    return not before.endswith(_SIGNS) and not (head["short"] and before.endswith(","))


def _as_changes(given: Any) -> Any:
    parts = [given] if isinstance(given, str) else given
    if isinstance(parts, list) and all(isinstance(each, str) for each in parts):
        return [change for part in parts for change in changes_in(part)]
    return given


Changes = Annotated[tuple[Change, ...], BeforeValidator(_as_changes)]


@dataclass(frozen=True)
class Prepared:
    """A change is prepared once its value is found and its expression is bound."""

    address: Address
    entry: Entry
    sign: Sign
    formula: Formula
    is_new: bool
    secret: bool

    def apply(self, books: Books, amount: Value) -> Value:
        """Make the change, and give what the value would be without its bounds."""
        old = self.entry.value
        if self.sign not in ("=", ":="):
            amount = work_out(self.sign[0], [old, amount])
        elif isinstance(old, tuple) and isinstance(amount, str):
            amount = (amount,)
        if not self.is_new and isinstance(old, int):
            amount = type(old)(number(amount))
        books.put(*self.address, self.entry.model_copy(update={"value": amount}))
        return amount


def _locate(change: Change, scope: Scope, *, may_add: bool) -> tuple[Address, bool]:
    """Find the value, or the place for a new one. A near miss is a slip, unless `:=` insists."""
    sheet, _, name = change.target.rpartition(".")
    try:
        return scope.locate(change.target), False
    except Absent:
        raise
    except Illegal as error:
        if not (sheet or scope.own) or change.sign not in ("=", ":="):
            raise
        if known := spelt(sheet or scope.own or "", scope.books.sheets):
            slip = bool(nearest(name, scope.books.sheets[known].values, _A_SLIP))
        else:
            slip = isinstance(error, NearMiss)
        if change.sign == "=" and (slip or isinstance(error, Ambiguous) or not may_add):
            raise Illegal("books.or_add_it", problem=error.message, name=change.target) from None
    whose = {**dict.fromkeys(("", *OWN), scope.own), **dict.fromkeys(OTHER, scope.other)}
    sheet = whose.get(sheet) or sheet
    try:
        sheet, name = TypeAdapter(tuple[BookName, BookName]).validate_python((sheet, name))
    except ValidationError:
        raise Illegal("engine.bad_name") from None
    return Address(spelt(sheet, scope.books.sheets) or sheet, name), True


def _literal(value: Value) -> Formula:
    return Formula(Side(Known(within_limits(value)), ""))


def _kind(formula: Formula) -> Kind:
    return "number" if formula.goal else kind_of(formula.total.term.samples[0])


def _words_or_sum(source: str, scope: Scope, wanted: Kind | None) -> Formula:
    """Text needs no quotation marks, where it is no expression that gives text."""
    try:
        formula = bind(source, scope)
        if wanted is None or _kind(formula) != "number":
            return formula
        if formula.handfuls:
            raise wrong_kind(wanted, 0)
    except Illegal as error:
        if isinstance(error, Unworkable | Ambiguous) or _is_meant_as_a_sum(source, wanted):
            raise
    if wanted is None and (count := number_in(source)) is not None:
        return _literal(count)
    listed = wanted == "list" or (wanted is None and len(items_in(source)) > 1)
    return _literal(items_in(source) if listed else source)


def _is_meant_as_a_sum(source: str, wanted: Kind | None) -> bool:
    folded = fold(source)
    if wanted is None:
        return _A_SUM.search(folded) is not None and len(items_in(source)) < 2
    with suppress(Illegal):
        names = parse(source).names
        return bool(re.search(r"[\"'「『{]|\Aif\(", folded)) or any("." in each for each in names)
    return folded.startswith(("if(", "choice", "["))


def _given(value: Value, old: Value | None) -> Value:
    """A reader's answer takes the kind of the value that keeps it."""
    if isinstance(old, int) and isinstance(value, str):
        if (count := number_in(value)) is None:
            raise Illegal("books.answer_is_no_number", answer=value)
        return count
    return str(value) if isinstance(old, str | tuple) and isinstance(value, int) else value


def prepare(change: Change, scope: Scope, *, may_add: bool = False) -> Prepared:
    address, is_new = _locate(change, scope, may_add=may_add)
    entry = Entry() if is_new else scope.entry(address)
    if entry.formula:
        raise Illegal("books.is_computed", name=str(address), formula=entry.formula)
    if scope.own is None and address.sheet in scope.books.sheets:
        scope = Scope(scope.books, address.sheet, scope.other, scope.facts, scope.anybody)
    source, old = change.source, None if is_new else entry.value
    if not isinstance(old, str | tuple) and (lasting := _TURNS.match(fold(source))):
        source, old = source[: lasting.end(1)], old or 0
        entry = Entry(turns=True) if is_new else entry
        if not entry.turns:
            raise Illegal("books.is_no_state", name=str(address))
    if change.value is not None:
        formula = _literal(_given(change.value, old))
    elif isinstance(old, int):
        plain = _FLAGS.get(source, number_in(source))
        formula = bind(source, scope) if plain is None else _literal(plain)
    else:
        formula = _words_or_sum(source, scope, None if old is None else kind_of(old))
    if formula.repeats > 1:
        raise Illegal("books.no_repeats_here")
    amount = Known(True) if formula.goal else formula.total.term
    if change.sign not in ("=", ":="):
        combine(change.sign[0], Known(entry.value), amount)
    elif old is not None and isinstance(old, int) != (_kind(formula) == "number"):
        raise wrong_kind(kind_of(old), amount.samples[0])
    elif isinstance(old, str) and _kind(formula) == "list":
        raise wrong_kind("text", ())
    sheet = scope.books.sheets.get(address.sheet)
    secret = bool(sheet and sheet.secret) if is_new else scope.read(address).secret
    return Prepared(address, entry, change.sign, formula, is_new, secret)


def without_comment(change: Change, scope: Scope) -> tuple[Change, str]:
    """Take the GM's reason off the end: any words after a number, and otherwise those after #."""
    if marked := _REASON.search(fold(change.source)):
        source, reason = change.source[: marked.start()], change.source[marked.end() :]
        return change.model_copy(update={"source": source}), reason
    try:
        address = scope.locate(change.target)
    except Illegal:
        return change, ""
    source = change.source
    if not isinstance(scope.entry(address).value, int) or number_in(source) is not None:
        return change, ""
    source, comment = leading(source, Scope(scope.books, scope.own or address.sheet))
    if turns := re.match(r"ターン|턴|turns?\b", comment):
        source, comment = source + turns[0], comment[turns.end() :].strip()
    return change.model_copy(update={"source": source}), comment


def hold_within_bounds(books: Books) -> Iterator[Illegal]:
    """Bring every number within its bounds, which may have moved. Yield what cannot be done."""
    scope = Scope(books)
    for address in addresses(books):
        entry = scope.entry(address)
        try:
            value = scope.read(address).value
            bounded = (entry.min or entry.max or entry.turns) and not entry.formula
            if bounded and (held := scope.held(address, value)) != value:
                books.put(*address, entry.model_copy(update={"value": held}))
                scope = Scope(books)
        except Illegal as error:
            yield error
