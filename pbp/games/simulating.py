"""Playing a game many times, on every core."""

import math
import os
import secrets
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context, parent_process
from statistics import NormalDist
from threading import Thread
from typing import TypeVar

from pbp_engine.message import Message

R = TypeVar("R")

_BATCH = 25
_Z_95 = NormalDist().inv_cdf(0.975)
_MOST_WORKERS = 61  # Windows allows no more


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
        jobs = min(self.jobs or os.cpu_count() or 1, len(batches), _MOST_WORKERS)
        # Spawned everywhere, as on Windows: forking beside the progress bar's thread is unsafe.
        spawn = get_context("spawn")
        pool = ProcessPoolExecutor(jobs, spawn, _end_with_the_parent) if jobs > 1 else None
        work: Callable[[range], list[R]] = partial(_play_batch, play, seed)
        try:
            for batch in pool.map(work, batches) if pool else map(work, batches):
                yield from batch
                self.progress(len(batch))
        finally:
            if pool:
                pool.shutdown(cancel_futures=True)


def _end_with_the_parent() -> None:
    """A worker whose parent was killed would wait for its next batch for ever."""

    def watch() -> None:
        parent = parent_process()
        assert parent
        parent.join()
        os._exit(1)

    Thread(target=watch, daemon=True).start()


def _play_batch(play: Callable[[str], R], seed: int, numbers: range) -> list[R]:
    return [play(f"{seed}/{number}") for number in numbers]
