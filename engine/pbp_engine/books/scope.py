"""Finding what a name stands for, and working out computed values and bounds."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pbp_engine.books.sheets import CEILING, Books, Entry, key_of, number_in, spelt
from pbp_engine.expressions.binding import Named, bind
from pbp_engine.expressions.comments import NearMiss
from pbp_engine.expressions.operations import Unworkable, Value, number
from pbp_engine.message import Illegal, Message
from pbp_engine.schema import nearest, suggest

OWN = ("self", "自分", "자신")
OTHER = ("enemy", "相手", "상대")
LONGEST_CHAIN = 20
_ALIKE = 0.66
_JOINT = re.compile("[.の의]")


class Address(NamedTuple):
    sheet: str
    name: str

    def __str__(self) -> str:
        return f"{self.sheet}.{self.name}"


class Ambiguous(NearMiss):
    """Several sheets have a value of this name."""


class Absent(NearMiss):
    """The name is of `self` or `enemy`, and nobody is that."""


def unknown(what: Message, name: str, known: list[str]) -> Illegal:
    near = nearest(name, known, _ALIKE)
    mend = suggest(name, dict.fromkeys(known))
    return (NearMiss if near else Illegal)("engine.unknown", what=what, word=name, mend=mend)


@contextmanager
def at(place: str) -> Iterator[None]:
    """Say of any error that it is in this part of the GM's system."""
    try:
        yield
    except Illegal as error:
        raise type(error)("books.at", place=place, problem=error.message) from None


@dataclass(frozen=True)
class Scope:
    """A scope is an expression's `Lookup`. It remembers values, so a change needs a new one."""

    books: Books
    own: str | None = None
    other: str | None = None
    facts: Mapping[str, Named] = field(default_factory=dict)
    """These names, by their keys, stand for the facts of a roll."""
    anybody: bool = False
    """True while a rule is checked for sheets that are not known yet. Any that fits will do."""
    _computed: dict[Address, Named] = field(default_factory=dict)
    _chain: tuple[Address, ...] = ()

    def fresh(self) -> "Scope":
        return replace(self, _computed={})

    def __call__(self, name: str) -> Named:
        if (key := key_of(name)) in self.facts:
            return self.facts[key]
        if key in (*OWN, *OTHER):
            return Named(self._sheet(name) or name, name)
        if key in (constants := self.books.ruled.constants) and not self._bare(name):
            return Named(constants[key], name)
        address = self.locate(name)
        label = address.name if address.sheet == self.own or "." not in name else str(address)
        return self.read(address)._replace(
            label=name if address in self.books.ruled.values else label
        )

    def _pointed_to(self, name: str) -> str | None:
        """Give the sheet that the owner's text names, as `拠点` does in `拠点.霊脈`."""
        if key_of(name) in self.facts:
            return spelt(str(self.facts[key_of(name)].value), self.books.sheets)
        for address in self._having([self.own], name) if self.own in self.books.sheets else ():
            if isinstance(value := self.read(address).value, str):
                return spelt(value, self.books.sheets)
        return None

    def _sheet(self, name: str) -> str | None:
        """Give the sheet that the word stands for. None is any sheet."""
        if (found := spelt(name, self.books.sheets)) or key_of(name) not in (*OWN, *OTHER):
            if found is None:
                raise unknown(Message("books.sheet"), name, [*self.books.sheets])
            return found
        found = self.own if key_of(name) in OWN else self.other
        if found is None and not self.anybody:
            raise Absent("books.nobody_is", word=name, other=key_of(name) in OTHER)
        return found and self._sheet(found)

    def _names_on(self, sheet: str) -> list[str]:
        return [*self.books.sheets[sheet].values, *self.books.states]

    def locate(self, name: str) -> Address:
        """Find `sheet.value`, or a bare name: the owner's, or with no owner the only one."""
        sheets = self.books.sheets
        if not sheets:
            raise Illegal("expression.no_values", name=name)
        if found := self._bare(name):
            return found
        for joint in reversed([*_JOINT.finditer(name)]):
            head, tail = name[: joint.start()], name[joint.end() :]
            if not spelt(head, [*sheets, *OWN, *OTHER]):
                head = self._pointed_to(head) or head
            if spelt(head, [*sheets, *OWN, *OTHER]):
                among = [sheet] if (sheet := self._sheet(head)) else [*sheets]
                if named := self._having(among, tail):
                    return named[0]
                known = [each for sheet in among for each in self._names_on(sheet)]
                known += self.facts if self.books.ruled.values else ()
                raise unknown(Message("books.value_of", sheet=sheet or head), tail, known)
        if "." in name:
            self._sheet(name.rpartition(".")[0])
        known = [each for sheet in sheets for each in self._names_on(sheet)]
        raise unknown(Message("books.value"), name, [*known, *self.facts])

    def _having(self, sheets: list[str], name: str) -> list[Address]:
        return [Address(s, each) for s in sheets if (each := self.books.name_on(s, name))]

    def _bare(self, name: str) -> Address | None:
        if self.own in self.books.sheets and (own := self._having([self.own], name)):
            return own[0]
        found = self._having([*self.books.sheets], name)
        if self.own and found:
            # One fighter must never borrow from another, but anybody may look at the calendar.
            calendar = spelt((self.books.counter or "").rpartition(".")[0], self.books.sheets)
            if shared := next((each for each in found if each.sheet == calendar), None):
                return shared
            raise Ambiguous("books.not_own", sheet=self.own, name=name, other=str(found[0]))
        if len(found) > 1 and not self.anybody:
            raise Ambiguous("books.whose", name=name, names=[*map(str, found[:6])])
        return next(iter(found), None)

    def entry(self, address: Address) -> Entry:
        if entry := self.books.sheets[address.sheet].values.get(address.name):
            return entry
        return Entry(turns=True, secret=self.books.states[address.name] or None)

    def read(self, address: Address) -> Named:
        if address not in self._computed:
            entry, tainted = self.entry(address), False
            value: Value = entry.value
            if entry.formula:
                value, _, tainted = self._work_out(address, entry.formula)
                value = self.held(address, value) if entry.min or entry.max else value
            secret = tainted or self.books.sheets[address.sheet].secret
            secret = secret if entry.secret is None else entry.secret
            self._computed[address] = Named(value, address.name, secret)
        return self._computed[address]

    def _work_out(self, address: Address, source: str) -> Named:
        chain = (*self._chain, address)
        if address in self._chain:
            raise Illegal("books.circle", names=[*map(str, chain[chain.index(address) :])])
        if len(chain) > LONGEST_CHAIN:
            raise Illegal("books.long_chain", most=LONGEST_CHAIN)
        if (plain := number_in(source)) is not None:  # as most bounds are, and parsing is slow
            return Named(plain, address.name)
        owner = Scope(self.books, address.sheet, _computed=self._computed, _chain=chain)
        with nullcontext() if self._chain else at(str(address)):
            formula = bind(source, owner)
            return Named(formula.value, address.name, formula.secret)

    def bounds(self, address: Address) -> tuple[Named | None, Named | None]:
        entry = self.entry(address)
        sources = entry.min or ("0" if entry.turns else None), entry.max
        least, most = (self._work_out(address, each) if each else None for each in sources)
        return least, most

    def held(self, address: Address, value: Value) -> int:
        """Give the number within the value's bounds that is nearest to this one."""
        least, most = self.bounds(address)
        with at(str(address)):
            held = min(number(value), number(most.value)) if most else number(value)
            return max(held, number(least.value)) if least else held


@dataclass(frozen=True)
class ValueView:
    name: str
    value: Value | None
    """None if it cannot be worked out at present."""
    most: int | None = None
    unit: str = ""
    secret: bool = False
    turns: bool = False
    formula: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class SheetView:
    name: str
    values: list[ValueView]
    secret: bool = False

    def public(self) -> "SheetView":
        values = [replace(each, formula=None) for each in self.values if not each.secret]
        return SheetView(self.name, values)


def _view(scope: Scope, address: Address) -> ValueView:
    entry = scope.entry(address)
    value, most, secret = None, None, True
    with suppress(Illegal):
        value, _, secret = scope.read(address)
        if entry.max and (bound := scope.bounds(address)[1]) and (secret or not bound.secret):
            most = number(bound.value)
    most = None if most == CEILING and address in scope.books.ruled.values else most
    return ValueView(address.name, value, most, entry.unit, secret, entry.turns, entry.formula)


def addresses(books: Books) -> list[Address]:
    return [Address(name, each) for name, sheet in books.sheets.items() for each in sheet.values]


def states_in(books: Books) -> list[Address]:
    entries = ((each, books.sheets[each.sheet].values[each.name]) for each in addresses(books))
    return [address for address, entry in entries if entry.turns and entry.value]


def views(books: Books) -> list[SheetView]:
    """Show every sheet, with the states that it is in and no others."""
    scope, shown = Scope(books), []
    for name, sheet in books.sheets.items():
        values = (_view(scope, Address(name, each)) for each in sheet.values)
        shown.append(SheetView(name, [v for v in values if v.value or not v.turns], sheet.secret))
    return shown


def public(sheets: list[SheetView]) -> list[SheetView]:
    return [shown for sheet in sheets if (shown := sheet.public()).values]


def vet_sheets(books: Books) -> None:
    """Raise `Illegal` if a formula or a bound is badly written, or a value is out of bounds."""
    scope = Scope(books)
    for address in addresses(books):
        with suppress(Unworkable):
            value, entry = scope.read(address).value, scope.entry(address)
            if (entry.min or entry.max or entry.turns) and scope.held(address, value) != value:
                least, most = (each and each.value for each in scope.bounds(address))
                facts = {"name": str(address), "value": value, "least": least, "most": most}
                raise Illegal("books.out_of_bounds", **facts)
