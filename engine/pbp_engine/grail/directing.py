"""The GM directs: before each question that play waits on, the GM's orders are carried out."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import TypeVar

from pbp_engine.asks import Question, Who
from pbp_engine.books.keeper import Keeper
from pbp_engine.books.orders import GmOrder, stored_order
from pbp_engine.books.sheets import Books
from pbp_engine.events import Event, Remark, Secret
from pbp_engine.grail.events import PenaltyChanged
from pbp_engine.grail.ledger import ledger, take_back
from pbp_engine.grail.standing import settle_rules
from pbp_engine.grail.war import War
from pbp_engine.scenes import Interval, Scene, if_given

T = TypeVar("T")


class Decided(Exception):
    """What the GM has changed has ended the war, wherever its scene stands."""


def order_place(place: str, nth: int) -> str:
    return f"{place}/order{nth}"


def remarks(war: War) -> Iterator[Event]:
    """Tell the GM of each rule that has newly failed."""
    for message in [message for message, told in war.faults.items() if not told]:
        war.faults[message] = True
        yield Secret(Remark(message))


def _with_the_books(war: War, act: Callable[[Keeper, Books], Scene[T]]) -> Scene[T]:
    """The war is brought level with the books whenever play may stop, and at the end."""
    books = ledger(war)
    scene, reply = act(Keeper(war.setup.system, books), books), None
    try:
        while True:
            item = scene.send(reply)
            if isinstance(item, Question) and not item.optional:
                take_back(war, books)
                settle_rules(war)
            reply = yield item
    except StopIteration as stop:
        take_back(war, books)
        settle_rules(war)
        result: T = stop.value
        return result


def directions(war: War, place: str) -> Scene[None]:
    """Take the GM's edits and orders. A scene words its question only after this.

    Between this and the question it tells nothing but what an order may have changed, so an order
    that is given while the question is open comes after all that the thread has seen.
    """
    if not war.directed:
        return
    was_decided = war.decided  # the last two can vanish in one night
    yield from remarks(war)
    for nth in count():
        war.slot, here = (place, nth), order_place(place, nth)
        yield Interval(here)
        if (given := (yield from if_given(GmOrder(here, "order", who=Who.GM)))) is None:
            break
        order, penalties = stored_order(given), {s: s.penalty for s in war.player.servants}
        yield from _with_the_books(war, lambda keeper, _: keeper.carry_out(order, here))  # noqa: B023
        for servant in (each for each, was in penalties.items() if each.penalty != was):
            yield PenaltyChanged(servant.name, servant.penalty)
    if war.decided and not was_decided:
        raise Decided


def keeping(war: War, place: str, act: Callable[[Keeper, Books], Scene[T]]) -> Scene[T]:
    """Have the keeper do what a rule says. Orders that waited for its rolls come next."""
    war.slot = place, -1
    result = yield from _with_the_books(war, act)
    yield from directions(war, place)
    return result
