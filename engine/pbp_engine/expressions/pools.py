"""The kinds of dice. Their results, and the order in which they are rolled, are BCDice's."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from pbp_engine.chance import MOST_FACES, Handful, is_doubles
from pbp_engine.expressions.operations import COMPARISONS, Value

Roller: TypeAlias = Callable[[Handful], int]
"""A roller gives the next face of dice like those of the handful."""


class Thrown(NamedTuple):
    value: Value
    faces: list[int]
    doubles: bool = False
    best: int | None = None
    """Open-ended dice that are not counted also tell their highest total."""


@dataclass(frozen=True)
class Summed:
    """These dice are added up, as in `2d6`, `4d6kh3` and `d66`."""

    count: int
    sides: int
    kept: int
    keeps_highest: bool = True
    digits: Literal["rolled", "ascending", "descending"] | None = None
    """With this, each die is two six-sided ones, whose faces are its digits in that order."""
    comma: bool = False

    @property
    def handfuls(self) -> tuple[Handful, ...]:
        if self.digits:
            return (Handful(2 * self.count, 6),)
        return (Handful(self.count, self.sides, comma=self.comma),)

    @property
    def samples(self) -> tuple[Value, ...]:
        return self.kept * (11 if self.digits else 1), self.kept * self.sides

    def two_digits(self, first: int, second: int) -> int:
        if self.digits != "rolled":
            first, second = sorted((first, second), reverse=self.digits == "descending")
        return 10 * first + second

    def throw(self, roll: Roller) -> Thrown:
        [handful] = self.handfuls
        faces = dice = [roll(handful) for _ in range(handful.count)]
        if self.digits:
            dice = [*map(self.two_digits, faces[::2], faces[1::2])]
        total = sum(sorted(dice, reverse=self.keeps_highest)[: self.kept])
        if (self.count, self.sides) == (1, 100):
            return Thrown(total, faces, is_doubles(faces[0]))
        return Thrown(total, faces, len(faces) > 1 and len(set(faces)) == 1)


@dataclass(frozen=True)
class Pile:
    """These dice are judged one by one: `5b6>=4`, `3r6[6]>=4` and `3u6[6]+1>=7`.

    A face that is rolled again makes a new die under `r`, and adds to the same die under `u`.
    """

    letter: str
    handfuls: tuple[Handful, ...]
    goal: tuple[str, int] | None
    bonus: int

    @property
    def counts(self) -> bool:
        return self.goal is not None or self.letter == "r"

    def succeeds(self, die: int) -> bool:
        return self.goal is not None and COMPARISONS[self.goal[0]](die + self.bonus, self.goal[1])

    @property
    def samples(self) -> tuple[Value, ...]:
        dice = [(MOST_FACES if each.again else each.count, each.sides) for each in self.handfuls]
        if self.counts:
            return 0, sum(count for count, _ in dice)
        least = sum(each.count for each in self.handfuls)
        return least + self.bonus, sum(count * sides for count, sides in dice) + self.bonus

    def throw(self, roll: Roller) -> Thrown:
        chains = self._chains(roll) if self.letter == "u" else self._rounds(roll)
        dice, faces = [*map(sum, chains)], [face for chain in chains for face in chain]
        if self.counts:
            return Thrown(sum(map(self.succeeds, dice)), faces)
        best = max(dice, default=0) + self.bonus if self.letter == "u" else None
        return Thrown(sum(dice) + self.bonus, faces, best=best)

    def _chains(self, roll: Roller) -> list[list[int]]:
        chains = []
        for handful in self.handfuls:
            for _ in range(handful.count):
                chains.append([roll(handful)])
                while handful.adds_a_die(chains[-1][-1]):
                    chains[-1].append(roll(handful))
        return chains

    def _rounds(self, roll: Roller) -> list[list[int]]:
        waiting = deque(each for each in self.handfuls for _ in range(each.count))
        faces = []
        while waiting:
            handful = waiting.popleft()
            faces.append([face := roll(handful)])
            if handful.adds_a_die(face):
                waiting.append(handful)
        return faces


@dataclass(frozen=True)
class Pick:
    """`choice2[a,b,c]` picks two items, and puts none back."""

    items: tuple[str, ...]
    count: int
    separator: str

    @property
    def handfuls(self) -> tuple[Handful, ...]:
        return tuple(Handful(1, len(self.items) - taken) for taken in range(self.count))

    @property
    def samples(self) -> tuple[Value, ...]:
        return (self.separator.join(sorted(self.items, key=len)[-self.count :]),)

    def throw(self, roll: Roller) -> Thrown:
        left, faces = list(self.items), [*map(roll, self.handfuls)]
        return Thrown(self.separator.join([left.pop(face - 1) for face in faces]), faces)


Pool: TypeAlias = Summed | Pile | Pick
