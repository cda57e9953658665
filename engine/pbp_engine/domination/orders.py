"""Asking the seats."""

from collections.abc import Callable, Iterable, Sequence

from pbp_engine.asks import Order, Seat
from pbp_engine.chance import Draw
from pbp_engine.domination.field import OrderRefused
from pbp_engine.domination.table import Player, Tabletop
from pbp_engine.domination.turn import DEFAULT
from pbp_engine.events import Event
from pbp_engine.scenes import Scene, Sealed, in_turn

Deed = Callable[[Tabletop, Player, str], Iterable[Event]]
"""A deed carries out an order, or raises `OrderRefused`."""


def _order(
    table: Tabletop,
    player: Player,
    topic: str,
    objection: Callable[[str], str | None],
    *,
    called: bool = False,
) -> Order:
    about = {"seat": player.seat, "master": table.name(player), "codes": player.codes}
    about["called"] = called
    place = f"round{table.round}/{table.phase}/seat{player.seat}"
    return Order(place, topic, objection, who=Seat(str(player.seat)), default=DEFAULT, about=about)


def ask(
    table: Tabletop,
    player: Player,
    topic: str,
    deed: Deed,
    words: Sequence[str],
    stand_in: Callable[[Tabletop, Player, Draw], str],
    later: Sequence[Player] = (),
    called: Sequence[Player] = (),
) -> Scene[None]:
    """Play one seat's turn. Seats in `later` may order early, and are judged in their turn.

    Those of them in `called` are asked to, since they have nothing to wait for.
    """
    before = table.copy()

    def objection(order: str) -> str | None:
        twin = before.copy()
        try:
            for _ in deed(twin, twin.player(player.seat), order):
                pass
        except OrderRefused as refused:
            return refused.reason
        return None

    order = _order(table, player, topic, objection)
    order.words = tuple(words)
    if player.trip is None:
        order.default = stand_in(table, player, (yield from Sealed(f"{order.place}/stand-in")))
        order.presumed = True
    people = () if order.presumed else (other for other in later if other.trip)
    early = (_order(table, p, topic, lambda order: None, called=p in called) for p in people)
    yield from deed(table, player, (yield from in_turn(order, *early)))
