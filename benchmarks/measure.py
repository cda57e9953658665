"""A figure against its target, and timing a whole process."""

import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil


class Figure(NamedTuple):
    name: str
    value: float
    target: float
    more_is_better: bool = False

    def __str__(self) -> str:
        met = self.value >= self.target if self.more_is_better else self.value <= self.target
        bound = "at least" if self.more_is_better else "at most"
        return (
            f"{'ok  ' if met else 'MISS'} {self.name}: {self.value:.2f} ({bound} {self.target:g})"
        )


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
