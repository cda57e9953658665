"""What a die comes to: the call's modifiers, and the row of its table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pbp_engine.chance import is_doubles
from pbp_engine.expressions.terms import HIDDEN

Span = tuple[int | None, int | None]
"""A span is its least number and its greatest. None leaves that end open."""


@dataclass(frozen=True)
class Modifier:
    sign: Literal["+", "-", "×", "÷"]
    amount: int
    label: str = ""
    if_doubles: bool = False
    secret: bool = False
    """True if the amount is a secret value of a sheet."""

    def applies(self, die: int) -> bool:
        return not self.if_doubles or is_doubles(die)

    def __str__(self) -> str:
        return f"+{HIDDEN}" if self.secret else f"{self.sign}{self.amount}"


def modified(die: int, modifiers: Sequence[Modifier]) -> int:
    """Apply the modifiers in the order written. A division rounds down."""
    value = die
    for each in (each for each in modifiers if each.applies(die)):
        amount = -each.amount if each.sign == "-" else each.amount
        value = {"×": value * amount, "÷": value // (amount or 1)}.get(each.sign, value + amount)
    return value


@dataclass(frozen=True)
class Row:
    label: str
    spans: tuple[Span, ...] = ()
    kind: Literal["numbers", "odd", "even", "doubles", "otherwise"] = "numbers"
    adds: bool = False
    """The row comes on top of the others, and takes the place of none."""

    def span_for(self, value: int, top: int) -> Span | None:
        """Find the span that holds the value. A 0 that ends one, or stands alone, is the top."""
        for low, high in self.spans:
            if high == 0 and top:
                low, high = (top if low == 0 else low), top
            if (low is None or low <= value) and (high is None or value <= high):
                return low, high
        return None


@dataclass(frozen=True)
class OutcomeTable:
    rows: tuple[Row, ...]

    @property
    def spans(self) -> list[Span]:
        return [span for row in self.rows for span in row.spans]

    @property
    def from_zero(self) -> bool:
        """Whether the die's 0 is its least. A row for 0 alone says so only if it is the first."""
        starts = any(low == 0 and (high is None or high > 0) for low, high in self.spans)
        return starts or [low for low, _ in self.spans[:2]] == [0, 1]

    @property
    def of_one_digit(self) -> bool:
        ends = [end for span in self.spans for end in span if end is not None]
        return len(ends) > 2 and max(ends) <= 10

    def row_for(self, die: int, value: int, top: int) -> str | None:
        """Return what the die brings. `top` is what a 0 stands for, and 0 if it is nought.

        Doubles go by the bare die and outweigh the ranges, and so does a row for its very number.
        """
        doubles = [row for row in self.rows if row.kind == "doubles" and is_doubles(die)]
        numbered = self._numbered(value, top)
        own = [row for row in numbered if row.span_for(value, top) == (value, value)]
        if overriding := [row for row in doubles if not row.adds]:
            rows = own or overriding
        else:
            parity = [row for row in self.rows if row.kind == ("even", "odd")[value % 2]]
            rest = [row for row in self.rows if row.kind == "otherwise"]
            rows = [*numbered, *parity] or rest or self._at_the_edge(die, value, top)
            rows += doubles
        return " / ".join(row.label for row in rows) or None

    def _numbered(self, value: int, top: int) -> list[Row]:
        """A span inside another is its exception, as `90以上` is of `50以上`."""
        holding = {row: span for row in self.rows if (span := row.span_for(value, top))}

        def is_inside(inner: Span, outer: Span) -> bool:
            above = outer[0] is None or (inner[0] is not None and inner[0] >= outer[0])
            below = outer[1] is None or (inner[1] is not None and inner[1] <= outer[1])
            return above and below and inner != outer

        return [
            row
            for row, span in holding.items()
            if not any(is_inside(other, span) for other in holding.values())
        ]

    def _at_the_edge(self, die: int, value: int, top: int) -> list[Row]:
        """A modifier may carry the value past the last row, which then holds."""
        ends = [top if end == 0 and top else end for span in self.spans for end in span]
        known = [end for end in ends if end is not None]
        if (
            value == die
            or not known
            or min([1, *known]) <= value <= max([(top or 100) - 1, *known])
        ):
            return []
        edge = min(known) if value < min(known) else max(known)
        return self._numbered(edge, top) if len(self.spans) > 1 else []
