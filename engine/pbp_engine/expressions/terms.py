"""What is left of an expression once its names have values: known values, dice and operations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple, TypeAlias

from pbp_engine.chance import Handful
from pbp_engine.expressions.operations import Unworkable, Value, number, work_out
from pbp_engine.expressions.pools import Pool, Roller, Thrown
from pbp_engine.message import Illegal

MOST_DICE = 500
MOST_HANDFULS = 10
"""A call's mark has room for so many kinds of dice."""
_LIKELIEST_AGAIN = 0.95
HIDDEN = "???"


@dataclass(frozen=True)
class Known:
    value: Value

    @property
    def samples(self) -> tuple[Value, ...]:
        return (self.value,)


@dataclass(frozen=True)
class Operation:
    name: str
    operands: "tuple[Term, ...]"
    samples: tuple[Value, ...] = field(compare=False)
    """A number's samples are the least and the most that it can be. A text's is its longest."""


Term: TypeAlias = Known | Operation | Pool


def span(term: Term) -> tuple[int, int]:
    numbers = [*map(number, term.samples)]
    return min(numbers), max(numbers)


def combine(name: str, *operands: Term) -> Term:
    """Work the operation out if it holds no dice. Otherwise make sure that no roll can fail it."""
    if name[0] in "/%" and span(operands[1])[0] <= 0 <= span(operands[1])[1]:
        raise Unworkable("expression.zero_division")
    corners = [work_out(name, each) for each in product(*(term.samples for term in operands))]
    if all(isinstance(term, Known) for term in operands):
        return Known(corners[0])
    if name == "if":
        corners += [*operands[1].samples, *operands[2].samples]
    elif isinstance(corners[0], bool):
        corners = [False, True]
    elif name == "%":
        corners += [0, *(end - (1 if end > 0 else -1) for end in span(operands[1]))]
    elif name == "count" or (name == "abs" and span(operands[0])[0] < 0 < span(operands[0])[1]):
        corners += [0]
    if isinstance(corners[0], int):
        return Operation(name, operands, (min(corners, key=number), max(corners, key=number)))
    return Operation(name, operands, (max(corners, key=lambda each: len(str(each))),))


def pools_in(term: Term) -> Iterator[Pool]:
    if isinstance(term, Operation):
        for operand in term.operands:
            yield from pools_in(operand)
    elif not isinstance(term, Known):
        yield term


def _throw(term: Term, roll: Roller, thrown: list[Thrown]) -> Value:
    if isinstance(term, Known):
        return term.value
    if isinstance(term, Operation):
        return work_out(term.name, [_throw(each, roll, thrown) for each in term.operands])
    thrown.append(term.throw(roll))
    return thrown[-1].value


class Side(NamedTuple):
    term: Term
    text: str
    """The text is fit to post: each name has its value beside it, unless that is secret."""
    secret: bool = False


class Result(NamedTuple):
    total: Value
    goal: Value | None
    success: bool | None
    thrown: list[Thrown]

    @property
    def value(self) -> Value:
        """A comparison's value is whether it holds."""
        return self.total if self.success is None else self.success


@dataclass(frozen=True)
class Formula:
    """A formula is a total, and perhaps a goal that the total is compared with."""

    total: Side
    sign: str = ""
    goal: Side | None = None
    repeats: int = 1

    def __post_init__(self) -> None:
        if self.goal:
            combine(self.sign, self.total.term, self.goal.term)
        handfuls = self.handfuls
        endless = any(each.chance_of_more > _LIKELIEST_AGAIN for each in handfuls)
        if endless or sum(h.count / (1 - h.chance_of_more) for h in handfuls) > MOST_DICE:
            raise Unworkable("expression.too_many_dice", most=MOST_DICE)
        if len({each.kind for each in handfuls}) > MOST_HANDFULS:
            raise Unworkable("expression.too_many_kinds", most=MOST_HANDFULS)

    @property
    def sides(self) -> list[Side]:
        return [self.total, *filter(None, [self.goal])]

    @property
    def text(self) -> str:
        unstated = "?" * bool(self.sign)
        return self.total.text + self.sign + (self.goal.text if self.goal else unstated)

    @property
    def secret(self) -> bool:
        return any(side.secret for side in self.sides)

    @property
    def pools(self) -> list[Pool]:
        return [pool for side in self.sides for pool in pools_in(side.term)]

    @property
    def handfuls(self) -> list[Handful]:
        once = [each for pool in self.pools for each in pool.handfuls if each.count]
        return once * self.repeats

    def plus(self, term: Term, text: str, *, secret: bool) -> "Formula":
        """Add a modifier to the total. Its text begins with its sign."""
        total = self.total
        summed = Side(combine("+", total.term, term), total.text + text, total.secret or secret)
        return replace(self, total=summed)

    def throw(self, roll: Roller) -> Result:
        """Throw it once, however many times it is to be repeated."""
        thrown: list[Thrown] = []
        total = _throw(self.total.term, roll, thrown)
        if self.goal is None:
            return Result(total, None, None, thrown)
        goal = _throw(self.goal.term, roll, thrown)
        return Result(total, goal, bool(work_out(self.sign, [total, goal])), thrown)

    @cached_property
    def value(self) -> Value:
        """Give the value of a formula that holds no dice, or raise `Illegal`."""

        def refuse(handful: Handful) -> int:
            raise Illegal("expression.no_dice_here", text=self.text)

        return self.throw(refuse).value


def throw_with_faces(formula: Formula, faces: Sequence[int]) -> list[Result]:
    """Work out each repetition with faces that are given in the order rolled."""
    used: list[int] = []

    def roll(handful: Handful) -> int:
        if len(used) == len(faces):
            raise Illegal("expression.too_few_faces", given=len(faces))
        used.append(face := faces[len(used)])
        if not 1 <= face <= handful.sides:
            raise Illegal("expression.no_such_face", face=face, sides=handful.sides)
        return face

    results = [formula.throw(roll) for _ in range(formula.repeats)]
    if len(used) < len(faces):
        raise Illegal("expression.too_many_faces", given=len(faces), used=len(used))
    return results
