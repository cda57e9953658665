"""A free campaign's file: its title, and the tables that the GM rolls on."""

import re
import unicodedata
from typing import Any, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from pbp_engine.free.formula import Formula
from pbp_engine.message import Illegal
from pbp_engine.schema import Name, Strict

_SPAN = re.compile(r"(-?[0-9]{1,9})(?: ?[-~〜] ?(-?[0-9]{1,9}))?")


class RollRow(NamedTuple):
    least: int
    most: int
    text: str


class RollTable(Strict):
    name: Name
    dice: str | None = None
    rows: dict[str, str] = Field(min_length=2, max_length=1000)
    """A row's key is the numbers that bring it. A plain list is numbered from 1."""

    @field_validator("rows", mode="before")
    @classmethod
    def _numbered(cls, rows: Any) -> Any:
        return {str(n): row for n, row in enumerate(rows, 1)} if isinstance(rows, list) else rows

    @property
    def in_order(self) -> list[RollRow]:
        rows = []
        for key, text in self.rows.items():
            match = _SPAN.fullmatch(unicodedata.normalize("NFKC", key).strip())
            # A d100 shows 100 as 00.
            ends = [100 if n == "00" else int(n) for n in match.groups(match[1])] if match else []
            if not ends or ends[0] > ends[1]:
                raise Illegal("free.bad_span", key=key)
            rows.append(RollRow(ends[0], ends[1], text))
        return sorted(rows)

    @property
    def by_last_digit(self) -> bool:
        rows = self.in_order
        return self.dice is None and (rows[0].least, rows[-1].most) == (0, 9)

    @property
    def formula(self) -> Formula:
        return Formula.parse(self.dice or f"1d{self.in_order[-1].most + self.by_last_digit}")

    def row(self, number: int) -> str:
        return next(row.text for row in self.in_order if number <= row.most)

    @model_validator(mode="after")
    def _one_row_for_each_number(self) -> Self:
        rows = self.in_order
        least, most = (0, 9) if self.by_last_digit else self.formula.span
        if rows[0].least < least or rows[-1].most > most:
            raise Illegal(
                "free.rows_beyond_dice",
                least=least,
                most=most,
                first=rows[0].least,
                last=rows[-1].most,
            )
        for row in (*rows, RollRow(most + 1, most + 1, "")):
            if row.least > least:
                raise Illegal("free.row_missing", number=least)
            if row.least < least:
                raise Illegal("free.rows_overlap", number=row.least)
            least = row.most + 1
        return self


class FreeCampaign(Strict):
    title: Name
    tables: tuple[RollTable, ...] = Field(default=(), alias="table")

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        names = [table.name for table in self.tables]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise Illegal("free.table_twice", name=twice)
        return self
