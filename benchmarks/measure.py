"""A figure against its target, and timing a whole process."""

import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil


class Figure(NamedTuple):
    name: str
    value: float
    target: float
    more_is_better: bool = False
    release: float | None = None
    """This is the same figure of release 0.1.0, from the same run."""

    def __str__(self) -> str:
        met = self.value >= self.target if self.more_is_better else self.value <= self.target
        bound = "at least" if self.more_is_better else "at most"
        before = "" if self.release is None else f"; 0.1.0 has {self.release:.2f}"
        verdict = "ok  " if met else "MISS"
        return f"{verdict} {self.name}: {self.value:.2f} ({bound} {self.target:g}{before})"


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def process(command: Sequence[object]) -> Cost:
    start, most = time.perf_counter(), 0
    with psutil.Popen([*map(str, command)], stdout=subprocess.DEVNULL) as child:
        while child.poll() is None:
            with suppress(psutil.Error):
                most = max(most, child.memory_info().rss)
            time.sleep(0.05)
    if child.returncode:
        raise SystemExit(f"{command[:4]} failed")
    return Cost(time.perf_counter() - start, most / 1e6)


def least_times(works: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """Let the works take turns, so that all meet the same machine, and keep each one's best."""

    def seconds(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return [*map(min, zip(*([*map(seconds, works)] for _ in range(rounds)), strict=True))]
