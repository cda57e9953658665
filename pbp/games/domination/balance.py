"""Many games between stand-ins, summed up for each master and each servant."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from pbp.games.game import Report
from pbp.games.simulating import CHANCE_HEADINGS, Simulation, chance_cells, wilson, without_winner
from pbp_engine.domination.cards import DominationCampaign
from pbp_engine.domination.events import Ended
from pbp_engine.domination.ruleset import Domination
from pbp_engine.domination.table import EDITION, Tabletop
from pbp_engine.message import Message
from pbp_engine.play import play_by_default

_HEADINGS = (
    "",
    Message("domination.terminal.name"),
    *CHANCE_HEADINGS,
    Message("domination.terminal.games"),
    Message("domination.terminal.mean_vp"),
)
_KINDS = {
    "master": Message("domination.what.master"),
    "servant": Message("domination.what.servant"),
}


@dataclass(frozen=True)
class SeatRecord:
    name: str
    kind: str
    wins: int
    games: int
    """This counts the games that it was dealt into."""
    share: float
    low: float
    high: float
    vp: float


_campaign = cache(DominationCampaign.model_validate_json)


def _play(text: str, language: str, seed: str) -> list[tuple[str, str, bool, int]]:
    *_, end = play_by_default(Domination(), Tabletop(_campaign(text), edition=EDITION), seed)
    assert isinstance(end, Ended)
    return [
        (kind, getattr(names, language), master == end.winner, vp)
        for master, servant, vp in end.scores
        for kind, names in (("master", master), ("servant", servant))
    ]


def balance(data: Mapping[str, Any], language: str, simulation: Simulation) -> Report:
    text = DominationCampaign.model_validate({**data, "players": 0}).model_dump_json()
    totals: defaultdict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0, 0])
    for game in simulation.results(partial(_play, text, language)):
        for kind, name, won, vp in game:
            totals[kind, name] = [
                a + b for a, b in zip(totals[kind, name], (won, 1, vp), strict=True)
            ]
    records = [
        SeatRecord(name, kind, wins, games, wins / games, *wilson(wins, games), vp / games)
        for (kind, name), (wins, games, vp) in sorted(totals.items())
    ]
    rows = [
        (_KINDS[r.kind], r.name, *chance_cells(r.wins, r.games), r.games, f"{r.vp:.1f}")
        for r in records
    ]
    decided = sum(record.wins for record in records if record.kind == "master")
    remark = without_winner(decided, simulation.games)
    return Report([*map(vars, records)], _HEADINGS, rows, remark=remark)
