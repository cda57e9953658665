"""Making a change: finding its value, reading its amount by that value's kind, and bounds."""

import re
from contextlib import suppress
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from pbp_engine.books.changes import Change, Sign, begins_with_a_change, changes_in
from pbp_engine.books.scope import OTHER, OWN, Absent, Address, Ambiguous, Scope, addresses
from pbp_engine.books.sheets import BookName, Books, Entry, items_in, number_in, spelt
from pbp_engine.expressions.binding import Named, bind
from pbp_engine.expressions.comments import NearMiss, leading, refuse_stray_terms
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
from pbp_engine.expressions.syntax import fold_each, parse
from pbp_engine.expressions.terms import Formula, Known, Side, combine
from pbp_engine.message import Illegal
from pbp_engine.schema import nearest

_TURNS = re.compile(r"(.*[0-9)])\s*(?:ターン|턴|turns?)\Z")
_REASON = re.compile(r"\s+(?:#|※|//)")
_A_SUM = re.compile(r"""\A["'「『\[{]|[+*/(]""")
_IN_THOUSANDS = re.compile(r"-?[0-9]{1,3}(?:,[0-9]{3})+(?![0-9,])")
_OF_ITS_MOST = re.compile(r"(-?[0-9]{1,18})/([0-9]{1,18})")
_A_SLIP = 0.8
"""Names such as 所持金 and 所持品 are less alike than this."""
_FLAGS = {"○": True, "×": False}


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


def check_new_name(target: str, scope: Scope) -> None:
    """Raise `Illegal` unless `=` would add a value of this name."""
    _locate(Change(target=target, sign="="), scope, may_add=True)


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
    folded = fold_each(source)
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


def _with_most(entry: Entry, most: int, present: Named | None) -> Entry:
    """`HP=25/40` is a number and its most, as a status shows them, and never a division."""
    if present and present.value == most:
        return entry
    if entry.max and number_in(entry.max) is None:
        raise Illegal("books.most_is_computed", formula=entry.max)
    return entry.model_copy(update={"min": entry.min or "0", "max": str(most)})


def prepare(change: Change, scope: Scope, *, may_add: bool = False) -> Prepared:
    address, is_new = _locate(change, scope, may_add=may_add)
    entry = Entry() if is_new else scope.entry(address)
    if entry.formula:
        raise Illegal("books.is_computed", name=str(address), formula=entry.formula)
    if scope.own is None and address.sheet in scope.books.sheets:
        scope = Scope(scope.books, address.sheet, scope.other, scope.facts, scope.anybody)
    source, old = change.source, None if is_new else entry.value
    if change.was not in (None, old) and old is not None:
        raise Unworkable("books.was_otherwise", name=str(address), value=old, said=change.was)
    if not isinstance(old, str | tuple) and (lasting := _TURNS.match(fold_each(source))):
        source, old = source[: lasting.end(1)], old or 0
        entry = Entry(turns=True) if is_new else entry
        if not entry.turns:
            raise Illegal("books.is_no_state", name=str(address))
    if (
        change.sign in ("=", ":=")
        and type(old or 0) is int
        and (of := _OF_ITS_MOST.fullmatch(fold_each(source)))
    ):
        source, entry = (
            of[1],
            _with_most(entry, int(of[2]), None if is_new else scope.bounds(address)[1]),
        )
    if change.short and change.sign == "-=" and isinstance(old, int):
        change, source = change.model_copy(update={"sign": "+="}), f"-{source}"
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
        if isinstance(old, str) and number_in(str(change.value or source)) is not None:
            raise Illegal("books.is_a_text", name=str(address))
        combine(change.sign[0], Known(entry.value), amount)
    elif old is not None and isinstance(old, int) != (_kind(formula) == "number"):
        raise wrong_kind(kind_of(old), amount.samples[0])
    elif isinstance(old, str) and _kind(formula) == "list":
        raise wrong_kind("text", ())
    sheet = scope.books.sheets.get(address.sheet)
    secret = bool(sheet and sheet.secret) if is_new else scope.read(address).secret
    return Prepared(address, entry, change.sign, formula, is_new, secret)


def _is_known(name: str, scope: Scope) -> bool:
    with suppress(Illegal):
        return bool(Scope(scope.books, anybody=True).locate(name))
    return False


def without_comment(change: Change, scope: Scope) -> tuple[Change, str]:
    """Take the GM's reason off the end: any words after a number, and otherwise those after #."""
    if marked := _REASON.search(fold_each(change.source)):
        source, reason = change.source[: marked.start()], change.source[marked.end() :]
        return change.model_copy(update={"source": source}), reason
    try:
        address = scope.locate(change.target)
    except Illegal:
        return change, ""
    source, entry = change.source, scope.entry(address)
    if not isinstance(entry.value, int) or number_in(source) is not None or source in _FLAGS:
        return change, ""
    if grouped := _IN_THOUSANDS.match(fold_each(source)):
        source = grouped[0].replace(",", "") + source[grouped.end() :]
    if entry.unit:
        unit = re.escape(fold_each(entry.unit))
        if shown := re.search(rf"(?<=[0-9)万千億만천억]) ?{unit}(?![a-z0-9])", fold_each(source)):
            source = f"{source[: shown.start()]} {source[shown.end() :]}".strip()
    source, comment = leading(source, Scope(scope.books, scope.own or address.sheet))
    refuse_stray_terms(comment)
    if begins_with_a_change(comment) and _is_known(changes_in(comment)[0].target, scope):
        raise Illegal("books.change_in_a_reason", typed=comment)
    if turns := re.match(r"ターン|턴|turns?\b", comment):
        source, comment = source + turns[0], comment[turns.end() :].strip()
    return change.model_copy(update={"source": source}), comment


def hold_within_bounds(books: Books) -> list[Illegal]:
    """Bring every number within its bounds, which may have moved. List what cannot be done."""
    scope, faults = Scope(books), []
    for address in addresses(books):
        entry = scope.entry(address)
        if not (entry.formula or entry.min or entry.max or entry.turns):
            continue
        try:
            value = scope.read(address).value
            if not entry.formula and (held := scope.held(address, value)) != value:
                books.put(*address, entry.model_copy(update={"value": held}))
                scope = Scope(books)
        except Illegal as error:
            faults.append(error)
    return faults
