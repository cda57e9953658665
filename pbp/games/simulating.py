"""Playing a game many times, on every core."""

import math
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist
from typing import TypeVar

from pbp.workers import workers
from pbp_engine.message import Message

R = TypeVar("R")

_BATCH = 25
_Z_95 = NormalDist().inv_cdf(0.975)


def wilson(wins: int, games: int) -> tuple[float, float]:
    """Give the 95% score interval, which stays sound for a camp that hardly ever wins."""
    middle = wins + _Z_95**2 / 2
    spread = _Z_95 * math.sqrt(wins * (games - wins) / games + _Z_95**2 / 4)
    whole = games + _Z_95**2
    return max(0.0, (middle - spread) / whole), min(1.0, (middle + spread) / whole)


CHANCE_HEADINGS = (
    Message("game.terminal.wins"),
    Message("game.terminal.share"),
    Message("game.terminal.interval"),
)


def chance_cells(wins: int, games: int) -> tuple[int, str, Message]:
    """Give the cells that go under `CHANCE_HEADINGS`."""
    low, high = wilson(wins, games)
    span = Message("game.terminal.span", low=f"{low:.1%}", high=f"{high:.1%}")
    return wins, f"{wins / games:.1%}", span


def without_winner(won: int, games: int) -> Message | None:
    return (
        Message("game.terminal.no_winner", count=games - won, games=games) if won < games else None
    )


@dataclass(frozen=True)
class Simulation:
    games: int
    seed: int | None = None
    jobs: int | None = None
    progress: Callable[[int], None] = lambda done: None

    def results(self, play: Callable[[str], R]) -> Iterator[R]:
        """`play` gets a seed that depends on the game's number alone, whichever core it is on."""
        seed = secrets.randbits(64) if self.seed is None else self.seed
        batches = [
            range(start, min(self.games, start + _BATCH)) for start in range(0, self.games, _BATCH)
        ]
        work: Callable[[range], list[R]] = partial(_play_batch, play, seed)
        with workers(len(batches), self.jobs) as pool:
            for batch in pool.map(work, batches) if pool else map(work, batches):
                yield from batch
                self.progress(len(batch))


def _play_batch(play: Callable[[str], R], seed: int, numbers: range) -> list[R]:
    return [play(f"{seed}/{number}") for number in numbers]
