"""Where a seat may go, and what it costs."""

from pbp_engine.domination.conditions import source_of
from pbp_engine.domination.table import PLACES, Player, Table
from pbp_engine.domination.vocabulary import Place
from pbp_engine.message import Illegal

WORKSHOP_MANA = (2, 1, 1, 1)
FIELD_VP: dict[Place, int] = {"miyama": 2, "shinto": 3, "recon": 2}
_ARROWS = (1, 2, 2)


class Refused(Illegal):
    """Its text is a key of the wording. Any that a hidden card decides is just "cards"."""


def has_room(table: Table, place: Place) -> bool:
    most = {"workshop": table.event.workshop, "recon": 1}.get(place, len(table.players))
    return place not in table.event.closed and len(table.at(place)) < most


def outposts(table: Table) -> list[Place]:
    return [place for place in PLACES[:-1] if has_room(table, place)]


def fare(player: Player, place: Place) -> int:
    return sum(_ARROWS[PLACES.index(player.place or place) : PLACES.index(place)])


def check_entry(table: Table, player: Player, place: Place, *through: Place) -> None:
    """What holds even for a card that moves its seat."""
    if not has_room(table, place):
        raise Refused("no_room")
    twin = table.copy()
    traveller = twin.player(player.seat)
    for traveller.place in (player.place, *through, place):
        if source_of(twin, traveller, "lock"):
            raise Refused("locked")


def check_walk(table: Table, player: Player, place: Place) -> None:
    start, end = PLACES.index(player.place or place), PLACES.index(place)
    if end <= start:
        raise Refused("backwards")
    if table.opponents(player):
        raise Refused("engaged")
    check_entry(table, player, place, *PLACES[start + 1 : end])
    if fare(player, place) > player.mana:
        raise Refused("mana")
