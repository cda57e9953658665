"""The two kinds of chance: a die that everybody saw, and a draw from the campaign's seed."""

import hmac
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Die:
    """A die is a value from 0 to 99, which is read only in ways that leave it uniform."""

    value: int
    faces: tuple[int, ...] = ()
    """These are the faces of the handfuls that the roll asked for."""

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
