"""Asking the seats."""

from collections.abc import Callable, Iterable, Sequence

from pbp_engine.asks import Order, Seat
from pbp_engine.chance import Draw
from pbp_engine.domination.field import Refused
from pbp_engine.domination.table import Player, Table
from pbp_engine.domination.turn import DEFAULT
from pbp_engine.events import Event
from pbp_engine.scenes import Scene, Sealed, in_turn

Deed = Callable[[Table, Player, str], Iterable[Event]]
"""It carries out an order, or raises `Refused`."""


def _order(
    table: Table, player: Player, topic: str, objection: Callable[[str], str | None]
) -> Order:
    about = {"seat": player.seat, "master": table.name(player), "codes": player.codes}
    place = f"round{table.round}/{table.phase}/seat{player.seat}"
    return Order(place, topic, objection, who=Seat(str(player.seat)), default=DEFAULT, about=about)


def ask(
    table: Table,
    player: Player,
    topic: str,
    deed: Deed,
    words: Sequence[str],
    stand_in: Callable[[Table, Player, Draw], str],
    later: Sequence[Player] = (),
) -> Scene[None]:
    """One seat's turn. Those in `later` may order early, and are judged when their turn comes."""
    before = table.copy()

    def objection(order: str) -> str | None:
        twin = before.copy()
        try:
            for _ in deed(twin, twin.player(player.seat), order):
                pass
        except Refused as refused:
            return str(refused)
        return None

    order = _order(table, player, topic, objection)
    order.words = tuple(words)
    if player.trip is None:
        order.default = stand_in(table, player, (yield from Sealed(f"{order.place}/stand-in")))
        order.presumed = True
    people = () if order.presumed else (other for other in later if other.trip)
    early = (_order(table, other, topic, lambda order: None) for other in people)
    yield from deed(table, player, (yield from in_turn(order, *early)))
