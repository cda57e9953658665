"""Many simulated wars, on every core, summed up a camp at a time."""

import gc
import math
import os
import secrets
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

from pbp.games.catalog import read_campaign
from pbp_engine.grail.campaign import Campaign, Setup
from pbp_engine.grail.simulation import Result, simulate

_BATCH = 25
_Z_95 = 1.959964
_MOST_WORKERS = 61  # Windows allows no more


@dataclass(frozen=True)
class CampRecord:
    name: str
    wins: int
    games: int
    share: float
    low: float
    high: float
    days: float
    causes: dict[str, int]


def wilson(wins: int, games: int) -> tuple[float, float]:
    """The 95% score interval, which stays sound for a camp that hardly ever wins."""
    middle = wins + _Z_95**2 / 2
    spread = _Z_95 * math.sqrt(wins * (games - wins) / games + _Z_95**2 / 4)
    whole = games + _Z_95**2
    return max(0.0, (middle - spread) / whole), min(1.0, (middle + spread) / whole)


@cache
def _campaign(text: str) -> tuple[Campaign, Setup]:
    """Once a process, since the engine's caches are quickest on the very same sheets."""
    gc.set_threshold(50_000)  # those caches are large, and scanning them often frees nothing
    campaign = Campaign.model_validate_json(text)
    return campaign, campaign.setup


def _play(text: str, seed: int, numbers: range) -> list[Result]:
    """A war's seed depends on its number alone, so the split over cores changes nothing."""
    return [simulate(*_campaign(text), f"{seed}/{number}") for number in numbers]


def _batches(text: str, games: int, seed: int, jobs: int) -> Iterator[list[Result]]:
    batches = [range(start, min(games, start + _BATCH)) for start in range(0, games, _BATCH)]
    play, jobs = partial(_play, text, seed), min(jobs, len(batches), _MOST_WORKERS)
    if jobs == 1:
        yield from map(play, batches)
        return
    # Spawned everywhere, as on Windows: forking beside the progress bar's thread is unsafe.
    pool = ProcessPoolExecutor(jobs, get_context("spawn"))
    try:
        yield from pool.map(play, batches)
    finally:
        pool.shutdown(cancel_futures=True)


def balance(
    path: Path, games: int, seed: int | None, jobs: int | None, progress: Callable[[int], None]
) -> list[CampRecord]:
    campaign = Campaign.model_validate(read_campaign(path).data)
    names = [camp.name for camp in campaign.camps if not camp.out]
    wins: Counter[str | None] = Counter()
    days: Counter[str] = Counter()
    causes: dict[str, Counter[str]] = {name: Counter() for name in names}
    seed = secrets.randbits(64) if seed is None else seed
    for batch in _batches(campaign.model_dump_json(), games, seed, jobs or os.cpu_count() or 1):
        for result in batch:
            wins[result.winner] += 1
            last_days = {fell.camp: fell.day for fell in result.fallen}
            days.update({name: last_days.get(name, result.days) for name in names})
            for fell in result.fallen:
                causes[fell.camp][fell.cause] += 1
        progress(len(batch))
    return [
        CampRecord(
            name,
            wins[name],
            games,
            wins[name] / games,
            *wilson(wins[name], games),
            days[name] / games,
            dict(causes[name].most_common()),
        )
        for name in names
    ]
