"""Where a seat may go, and what it costs."""

from collections.abc import Sequence

from pbp_engine.domination.conditions import source_of
from pbp_engine.domination.table import BATTLEFIELDS, PLACES, Player, Tabletop
from pbp_engine.domination.vocabulary import Place

WORKSHOP_MANA = (2, 1, 1, 1)
FIELD_VP: dict[Place, int] = {"miyama": 2, "shinto": 3, "recon": 2}
FARES = (1, 2, 2)


class OrderRefused(Exception):
    """The reason is a key of the wording. It is just "cards" where a hidden card decides."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


def has_room(table: Tabletop, place: Place) -> bool:
    most = {"workshop": table.event.workshop, "recon": 1}.get(place, len(table.players))
    return place not in table.event.closed and len(table.at(place)) < most


def outposts(table: Tabletop) -> list[Place]:
    return [place for place in PLACES[:-1] if has_room(table, place)]


def field_vp(table: Tabletop, place: Place, *, contested: bool) -> int:
    return FIELD_VP[place] if contested or table.campaign.lone_field_vp else 0


def fare(player: Player, place: Place) -> int:
    return sum(FARES[PLACES.index(player.place or place) : PLACES.index(place)])


def check_entry(table: Tabletop, player: Player, place: Place, *through: Place) -> None:
    """Check the rules of entry that hold even for a card that moves its seat."""
    if not has_room(table, place):
        raise OrderRefused("no_room")
    twin = table.copy()
    traveller = twin.player(player.seat)
    for traveller.place in (player.place, *through, place):
        if source_of(twin, traveller, "lock"):
            raise OrderRefused("locked")


def check_walk(table: Tabletop, player: Player, place: Place) -> None:
    start, end = PLACES.index(player.place or place), PLACES.index(place)
    if end <= start:
        raise OrderRefused("backwards")
    if table.opponents(player):
        raise OrderRefused("engaged")
    check_entry(table, player, place, *PLACES[start + 1 : end])
    if fare(player, place) > player.mana:
        raise OrderRefused("mana")


def apart(waiting: Sequence[Player]) -> list[Player]:
    """List the later seats that are the next to play on their battlefields.

    Nothing that is played elsewhere can affect them, short of an opponent's arrival.
    """
    firsts = {player.place: player for player in reversed(waiting)}
    return [p for p in waiting[1:] if p.place in BATTLEFIELDS and firsts[p.place] is p]
