"""What the thread may know of a seat and of a place."""

from dataclasses import dataclass

from pbp_engine.domination.cards import Names, Objective
from pbp_engine.domination.power import power_of, terrain_of
from pbp_engine.domination.table import BATTLEFIELDS, Player, Tabletop
from pbp_engine.domination.vocabulary import Place


@dataclass(frozen=True)
class SeatView:
    """The thread may know all of this."""

    name: Names
    servant: Names | None
    vp: int
    mana: int
    seals: int
    tokens: int | None
    terrain: int
    power: int | None


@dataclass(frozen=True)
class PlaceView:
    key: Place
    objectives: list[Objective]
    face_down: int
    seats: list[SeatView]


def seat_view(table: Tabletop, player: Player) -> SeatView:
    servant = table.campaign.pack.servants[player.servant].name
    revealed = player.revealed or (table.round and table.campaign.hands == "open")
    fights = player.acted and player.place in BATTLEFIELDS
    return SeatView(
        name=table.name(player),
        servant=servant if revealed else None,
        vp=player.vp,
        mana=player.mana,
        seals=player.seals,
        tokens=player.tokens if table.master(player).tokens else None,
        terrain=terrain_of(player),
        power=power_of(table, player).total if fights else None,
    )


def place_view(table: Tabletop, place: Place) -> PlaceView:
    shown = table.objectives_at(place)
    face_down = len(table.objectives.get(place, ())) - len(shown)
    return PlaceView(place, shown, face_down, [seat_view(table, p) for p in table.at(place)])
