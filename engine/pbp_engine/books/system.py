"""A GM's own system as a file states it: sheets, checks, tables, states and triggers."""

import math
from functools import cached_property
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from pbp_engine.books.blocks import sheets_in
from pbp_engine.books.changes import Changes
from pbp_engine.books.rows import Effects, Row, When, gaps, refuse_overlaps, spans_in, when
from pbp_engine.books.scope import at
from pbp_engine.books.sheets import (
    MOST_SHEETS,
    BookName,
    Books,
    SheetSpec,
    Source,
    refuse_doubles,
    restated,
    spelt,
)
from pbp_engine.expressions.binding import bind
from pbp_engine.expressions.syntax import fold_each, parse
from pbp_engine.expressions.terms import Formula, span
from pbp_engine.message import Illegal, Message
from pbp_engine.schema import Name, Strict, suggest

LONGEST_STATUS = 10_000


class Check(Strict):
    name: Name
    dice: Source | None = None
    modifiers: dict[Name, Source] = Field(default_factory=dict, max_length=30)
    opposed: Source | None = None
    by: Name | None = None
    against: Name | None = None
    rows: dict[str, Row] = Field(default_factory=dict, max_length=1000)
    """A row's key says which rolls bring it. A plain list is numbered from 1."""
    show_rows: bool = True

    @field_validator("rows", mode="before")
    @classmethod
    def _numbered(cls, rows: Any) -> Any:
        return {str(n): row for n, row in enumerate(rows, 1)} if isinstance(rows, list) else rows

    @cached_property
    def _ends(self) -> list[int]:
        return [int(end) for each in spans_in([*self.rows]) for end in each if math.isfinite(end)]

    @property
    def by_last_digit(self) -> bool:
        return self.dice is None and (min(self._ends), max(self._ends)) == (0, 9)

    @property
    def source(self) -> str:
        return self.dice or f"1d{max(self._ends) + self.by_last_digit}"

    @property
    def plain_66(self) -> bool:
        """Rows from 1 to 66 want a die of 66 sides, since two digits never show less than 11."""
        if self.dice is None or not ("66" in fold_each(self.dice) and self._ends and self.is_fixed):
            return self.dice is None
        plain = span(bind(self.dice, plain_66=True).total.term)
        return plain == (min(self._ends), max(self._ends))

    @property
    def is_fixed(self) -> bool:
        """True if its total is that of its dice alone."""
        return not (self.modifiers or self.opposed or parse(self.source).names)

    @property
    def formula(self) -> Formula:
        """Only a check that is fixed has a formula apart from the sheets."""
        return bind(self.source, plain_66=self.plain_66)

    @model_validator(mode="after")
    def _one_row_for_each_number(self) -> Self:
        for key in self.rows:
            with at(key):
                when(key)
        keys = [key for key, row in self.rows.items() if not row.also]
        refuse_overlaps(spans := spans_in(keys))
        if self.dice is None and not (spans and all(math.isfinite(sum(s)) for s in spans)):
            raise Illegal("books.give_dice")
        if spans and all(when(key).spans for key in keys):
            self._refuse_gaps()
        if sum(when(key) == When() for key in keys) > 1:
            raise Illegal("books.otherwise_twice")
        return self

    def _refuse_gaps(self) -> None:
        spans = spans_in([key for key, row in self.rows.items() if not row.also])
        least, most = first, last = min(self._ends), max(self._ends)
        if self.is_fixed and not self.by_last_digit:
            least, most = span(self.formula.total.term)
            if first < least or last > most:
                facts = {"least": least, "most": most, "first": first, "last": last}
                raise Illegal("books.rows_beyond_dice", **facts)
        for gap in gaps(spans, least, most):
            if (missing := self._first_possible(gap)) is not None:
                raise Illegal("books.row_missing", number=missing)

    def _first_possible(self, gap: range) -> int | None:
        """Dice such as d66 and 1d6*10 skip numbers, which then need no row."""
        from pbp_engine.expressions.odds import odds  # slow to import, and few tables have gaps

        if not self.is_fixed or self.by_last_digit:
            return gap[0]
        return next(
            (n for n in odds(self.formula).chances if isinstance(n, int) and n in gap), None
        )


class Table(Check):
    """A table is a check whose rows are a surprise."""

    rows: dict[str, Row] = Field(min_length=2, max_length=1000)
    show_rows: bool = False


class State(Strict):
    name: BookName
    each_turn: Changes = ()
    secret: bool = False


class Trigger(Effects):
    when: Source
    once: bool = False
    repeat: bool = False
    secret: bool | None = None


class FileSheet(SheetSpec):
    @classmethod
    def in_keys(cls, data: Any) -> Any:
        """A sheet's values may be given as a pasted status block."""
        if isinstance(data, dict) and isinstance(data.get("values"), str):
            [read] = sheets_in(data["values"], str(data.get("name") or "-"))
            data = {"secret": read.secret, **data, "values": read.values}
        return data


class System(Strict):
    sheets: tuple[FileSheet, ...] = Field(default=(), alias="sheet", max_length=MOST_SHEETS)
    checks: tuple[Check, ...] = Field(default=(), alias="check")
    tables: tuple[Table, ...] = Field(default=(), alias="table")
    states: tuple[State, ...] = Field(default=(), alias="state", max_length=200)
    triggers: tuple[Trigger, ...] = Field(default=(), alias="trigger", max_length=200)
    counter: str | None = None
    status: str | None = Field(default=None, max_length=LONGEST_STATUS)

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        for named in (self.sheets, self.states):
            refuse_doubles(each.name for each in named)
        names = [each.name for each in self.rollable]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise Illegal("books.name_twice", name=twice)
        return self

    @property
    def rollable(self) -> tuple[Check, ...]:
        return (*self.checks, *self.tables)

    def check(self, name: str) -> Check:
        known = {each.name: each for each in self.rollable}
        if found := spelt(name, known):
            return known[found]
        what, mend = Message("books.check"), suggest(name, known)
        raise Illegal("engine.unknown", what=what, word=name, mend=mend)

    def take_over(self, books: Books, old: "System") -> None:
        """Make in the books the changes that have been made in the file. The rest is play's."""
        before, after = ({each.name: each for each in s.sheets} for s in (old, self))
        for name, spec in before.items():
            kept = after[name].values if name in after else {}
            if found := spelt(name, books.sheets):
                values = books.sheets[found].values
                for gone in (each for each in spec.values if each not in kept):
                    values.pop(spelt(gone, values) or gone, None)
                if name not in after:
                    del books.sheets[found]
        for name, spec in after.items():
            was = before.get(name, FileSheet(name=name))
            sheet = books.sheet(name)
            sheet.secret = sheet.secret if spec.secret == was.secret else bool(spec.secret)
            for key, entry in spec.values.items():
                if entry != (stated := was.values.get(key)):
                    played = sheet.values.get(spelt(key, sheet.values) or key)
                    books.put(name, key, restated(entry, stated, played))
        books.states = {state.name: state.secret for state in self.states}
        books.counter = books.counter if self.counter == old.counter else self.counter
        books.status = books.status if self.status == old.status else self.status
