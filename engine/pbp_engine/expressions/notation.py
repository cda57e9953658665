"""From the numbers and letters of BCDice's notation to pools of dice."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from pbp_engine.chance import Handful
from pbp_engine.expressions.operations import MOST_ITEMS, Unworkable, within_limits
from pbp_engine.expressions.pools import Pick, Pile, Summed
from pbp_engine.expressions.syntax import fold_each
from pbp_engine.expressions.terms import MOST_DICE
from pbp_engine.message import Illegal

MOST_SIDES = 1_000_000
DIGITS: dict[str, Literal["rolled", "ascending", "descending"]] = {
    "n": "rolled", "s": "ascending", "a": "ascending", "d": "descending",
}  # fmt: skip

_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})|([a-z])-([a-z])")


def count(number: int, *, may_be_none: bool) -> int:
    if not (0 if may_be_none else 1) <= number <= MOST_DICE:
        raise (Unworkable if may_be_none else Illegal)("expression.count", most=MOST_DICE)
    return number


def sides(number: int) -> int:
    if not 1 <= number <= MOST_SIDES:
        raise Unworkable("expression.sides", most=MOST_SIDES)
    return number


def keeping(dice: Summed, word: str, amount: int) -> Summed:
    if amount < 0:
        raise Unworkable("expression.keeps_fewer_than_none")
    amount = min(amount, dice.count)
    kept = dice.count - amount if word in ("dh", "dl") else amount
    return replace(dice, kept=kept, keeps_highest=word in ("kh", "dl", "max"))


def pick(typed: str) -> Pick:
    """Read `choice[a,b]`, `choice2(a,b,c)`, `choice a b` or `choice[A-D]`."""
    start = len(typed) - len(fold_each(typed).removeprefix("choice").lstrip("0123456789"))
    wanted, listed = int(fold_each(typed)[len("choice") : start] or 1), typed[start:]
    spaced = listed[0].isspace()
    parts = listed.split() if spaced else re.split("[,，、]", listed[1:-1])
    items = [part.strip() for part in parts if part.strip()]
    if len(items) == 1 and (ends := _RANGE.fullmatch(fold_each(items[0]))):
        if ends[1]:
            items = [*map(str, range(int(ends[1]), int(ends[2]) + 1)[: MOST_ITEMS + 1])]
        else:
            items = [*map(chr, range(ord(items[0][0]), ord(items[0][-1]) + 1)[: MOST_ITEMS + 1])]
    if len(items) < 2 or not 0 < wanted <= len(items):
        raise Illegal("expression.choice")
    within_limits(tuple(items))
    return Pick(tuple(items), wanted, " " if spaced else ", ")


@dataclass(frozen=True)
class OpenPile:
    """`B`, `R` or `U` dice, to which the rest of the expression may yet add a goal or more dice."""

    letter: str
    dice: tuple[tuple[int, int], ...]
    threshold: tuple[str | None, int] | None = None
    goal: tuple[str, int] | None = None
    bonus: int = 0

    def plus(self, sign: str, other: "OpenPile | int") -> "OpenPile":
        if isinstance(other, int) and self.letter == "u":
            return replace(self, bonus=self.bonus + (other if sign == "+" else -other))
        if isinstance(other, int) or (sign, other.letter) != ("+", self.letter):
            raise Illegal("expression.pile_in_a_sum")
        more = replace(self, dice=self.dice + other.dice)
        return more.with_threshold(*other.threshold) if other.threshold else more

    def against(self, sign: str, goal: int) -> "OpenPile":
        return replace(self, goal=(sign, goal))

    def with_threshold(self, sign: str | None, threshold: int) -> "OpenPile":
        differs = self.threshold not in (None, (sign, threshold))
        if self.letter == "b" or differs or (self.letter == "u" and sign not in (None, ">=")):
            raise Illegal("expression.stray_threshold")
        return replace(self, threshold=(sign, threshold))

    def closed(self) -> Pile:
        handfuls = (Handful(count, sides, self._again(sides)) for count, sides in self.dice)
        return Pile(self.letter, tuple(handfuls), self.goal, self.bonus)

    def _again(self, sides: int) -> tuple[int, int] | None:
        """`R` dice take what their threshold leaves out from their goal."""
        if self.letter == "b":
            return None
        goal = self.goal if self.letter == "r" else None
        if not (stated := self.threshold or goal):
            raise Illegal("expression.no_threshold")
        sign, at = stated[0] or (goal[0] if goal else ">="), stated[1]
        if sign == "<>":
            first, last = (at % sides + 1, (at - 2) % sides + 1) if 0 < at <= sides else (1, sides)
            return first, last
        first = max(1, {">=": at, ">": at + 1, "=": at}.get(sign, 1))
        last = min(sides, {"<=": at, "<": at - 1, "=": at}.get(sign, sides))
        return (first, last) if first <= last else None
