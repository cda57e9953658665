"""The two kinds of chance: a die that everybody saw, and a draw from the campaign's seed."""

import hmac
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

T = TypeVar("T")

MOST_FACES = 5000
"""A handful ends after so many faces. No dice that may be asked for come near it."""


def is_doubles(die: int) -> bool:
    """Say whether both digits of a d100 or a comma are the same. 100 is 00."""
    return die % 100 % 11 == 0


@dataclass(frozen=True)
class Handful:
    """A handful is a number of dice that are alike."""

    count: int
    sides: int
    again: tuple[int, int] | None = None
    """Each face from the first to the last adds a die. A first above the last wraps round."""
    comma: bool = False
    """True for a d100 that is read from the centiseconds of the answering post."""

    def __str__(self) -> str:
        return f"{self.count}d{self.sides}" + ("r{}-{}".format(*self.again) if self.again else "")

    @property
    def kind(self) -> "Handful":
        return replace(self, count=0)

    def adds_a_die(self, face: int) -> bool:
        if self.again is None:
            return False
        first, last = self.again
        return first <= face <= last if first <= last else not last < face < first

    @property
    def chance_of_more(self) -> float:
        if self.again is None:
            return 0
        return ((self.again[1] - self.again[0]) % self.sides + 1) / self.sides

    def throw(self, die: Callable[[int], int]) -> list[int]:
        """`die` takes a number of sides, and gives a face."""
        faces: list[int] = []
        left = self.count
        while left and len(faces) < MOST_FACES:
            faces.append(die(self.sides))
            left -= not self.adds_a_die(faces[-1])
        return faces


@dataclass(frozen=True)
class Die:
    """A die is a value from 0 to 99, which is read only in ways that leave it uniform."""

    value: int
    faces: Sequence[Sequence[int]] = ()
    """These are the faces of each handful that the roll asked for."""

    @property
    def d100(self) -> int:
        return self.value or 100

    @property
    def tens(self) -> int:
        return self.value // 10

    @property
    def units(self) -> int:
        return self.value % 10

    @property
    def d4(self) -> int:
        """The four-sided reading runs from 0 to 3."""
        return self.value % 4


class Draw:
    """A draw gives the sealed numbers of one place.

    The n-th is HMAC-SHA-256(seed, "place#n") modulo the range. With 256 bits behind it, the bias
    of the modulo is far below anything that a game could show.
    """

    def __init__(self, seed: str, place: str) -> None:
        self._seed = seed.encode()
        self._place = place
        self._drawn = 0

    def below(self, limit: int) -> int:
        digest = hmac.digest(self._seed, f"{self._place}#{self._drawn}".encode(), "sha256")
        self._drawn += 1
        return int.from_bytes(digest) % limit

    def die(self) -> Die:
        return Die(self.below(100))

    def face(self, sides: int) -> int:
        return self.below(sides) + 1

    def chance(self, percent: int) -> bool:
        return self.below(100) < percent

    def pick(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def some(self, items: Sequence[T], count: int | None = None) -> tuple[T, ...]:
        """Pick items one by one without putting them back. With no count, that is a shuffle."""
        left = list(items)
        return tuple(
            left.pop(self.below(len(left))) for _ in range(len(left) if count is None else count)
        )

    def weighted(self, weights: Mapping[T, int]) -> T:
        left = self.below(sum(weights.values()))
        for item, weight in weights.items():
            left -= weight
            if left < 0:
                return item
        raise AssertionError("the weights cover the range")
