"""Many simulated wars, summed up a camp at a time."""

import gc
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from pbp.games.game import Report
from pbp.games.simulating import CHANCE_HEADINGS, Simulation, chance_cells, wilson, without_winner
from pbp_engine.grail.campaign import GrailCampaign, Setup
from pbp_engine.grail.simulation import WarResult, simulate
from pbp_engine.message import Message

_HEADINGS = (
    Message("grail.terminal.camp"),
    *CHANCE_HEADINGS,
    Message("grail.terminal.days"),
    Message("grail.terminal.eliminated_by"),
)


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


@cache
def _campaign(text: str) -> tuple[GrailCampaign, Setup]:
    """A process reads the campaign once, since caches are quickest on the very same sheets."""
    gc.set_threshold(50_000)  # those caches are large, and scanning them often frees nothing
    campaign = GrailCampaign.model_validate_json(text)
    return campaign, campaign.setup


def _play(text: str, seed: str) -> WarResult:
    return simulate(*_campaign(text), seed)


def balance(data: Mapping[str, Any], simulation: Simulation) -> Report:
    campaign, games = GrailCampaign.model_validate(data), simulation.games
    names = [camp.name for camp in campaign.camps if not camp.out]
    wins: Counter[str | None] = Counter()
    days: Counter[str] = Counter()
    causes: dict[str, Counter[str]] = {name: Counter() for name in names}
    faults: list[Message] = []
    for result in simulation.results(partial(_play, campaign.model_dump_json())):
        faults += result.faults
        wins[result.winner] += 1
        last_days = {fell.camp: fell.day for fell in result.fallen}
        days.update({name: last_days.get(name, result.days) for name in names})
        for fell in result.fallen:
            causes[fell.camp][fell.cause] += 1
    records = [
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
    fault = faults and Message("grail.faults_in_wars", wars=len(faults), fault=faults[0])
    return Report(
        [*map(vars, records)],
        _HEADINGS,
        [*map(_row, records)],
        remark=fault or without_winner(games - wins[None], games),
    )


def _row(record: CampRecord) -> tuple[object, ...]:
    causes = [
        Message("grail.terminal.cause", cause=cause, count=count)
        for cause, count in record.causes.items()
    ]
    return (
        record.name,
        *chance_cells(record.wins, record.games),
        f"{record.days:.1f}",
        Message("grail.terminal.causes", causes=causes),
    )
