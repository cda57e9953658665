"""Giving the GM's orders to the keeper of the books, and queuing what the thread is told of them.

With no roll open, an order is the next step. While one is open, an order that takes a turn waits
at a later step, and any other is carried out at once, just before that roll.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count, takewhile
from typing import Any

from pbp.dice.board import rolled_in
from pbp.errors import Failure
from pbp.games.game import HandOrders
from pbp.games.typed_orders import read_order
from pbp.host import outbox
from pbp.host.calls.recall import withdraw_call
from pbp.host.outbox import story
from pbp.host.play import (
    AGAIN,
    ResultPost,
    asks_the_same,
    passages_of,
    publish,
    record_answers,
)
from pbp.host.session import Session
from pbp.render.layout import Passage
from pbp.store.rows import PostState
from pbp_engine.books.keeper import rehearse
from pbp_engine.books.orders import Order, Setting, stored_order
from pbp_engine.books.sheets import Books
from pbp_engine.books.system import System
from pbp_engine.expressions.operations import Unworkable
from pbp_engine.message import Illegal
from pbp_engine.play import Progress, Record


def hand_orders(session: Session) -> HandOrders[Any]:
    if (by_hand := session.file.game.by_hand) is None:
        raise Failure("gm.goes_by_its_rules", campaign=session.entry.name)
    return by_hand


def system_of(session: Session) -> System:
    return hand_orders(session).system(session.progress().state)


def read(session: Session, typed: str, books: Books | None = None) -> Order:
    if rolled_in(typed):
        raise Illegal("books.board_rolled")
    books = books or session.books
    return read_order(story.checked(typed), system_of(session), books, session.file.wording)


def waiting(session: Session, progress: Progress[Any], record: Record) -> dict[str, Order]:
    """List by their places the orders that wait for the open roll."""
    if (by_hand := session.file.game.by_hand) is None:
        return {}
    places = takewhile(record.answer, (by_hand.place(progress.state, n) for n in count(1)))
    return {place: stored_order(str(record.answer(place))) for place in places}


@contextmanager
def giving(
    session: Session, lead: Sequence[Passage] = ()
) -> Iterator[Callable[[Order | str], str]]:
    """Yield a function that gives an order and returns its place. One post tells them all.

    They keep their sequence: once one waits for a roll, the rest are `in_line` behind it, and are
    checked against the books as those before them might leave them.
    """
    session.require_thread()
    by_hand, before, result = hand_orders(session), session.progress(), ResultPost(list(lead))
    if before.question is None:
        raise Illegal("gm.ended", campaign=session.entry.name)

    in_line: Books | None = None

    def give(given: Order | str) -> str:
        nonlocal in_line
        now, books = session.progress(), in_line or session.books
        assert now.question
        order = read(session, given, books) if isinstance(given, str) else given
        try:
            books = rehearse(order, by_hand.system(now.state), books)
        except Unworkable:
            # The rolls before a change may yet make it work.
            if in_line is None or not isinstance(order, Setting):
                raise
        waits = not now.question.unprompted and (order.takes_a_turn or in_line is not None)
        if waits:
            place = by_hand.place(now.state, 1 + len(waiting(session, now, session.record)))
            session.store.put_answers({place: order.stored})
            in_line = books
            return place
        # The last thing that a scene does before a roll is to look for such an order.
        place = (now.question if now.question.unprompted else now.taken[-1].question).place
        opened = record_answers(session, now, {place: order.stored}, result).question
        if now.question.unprompted and opened and not opened.unprompted:
            in_line = books
        return place

    yield give
    after = session.progress()
    if before.question.unprompted:
        result.lead[:0] = _unposted_changes(session) if result.told and not lead else []
        publish(session, after, result)
    elif asks_the_same(session, before, after):
        outbox.say_first(session, *passages_of(session, result))
    else:
        call, (kept, _) = session.store.open_call(), outbox.take_back(session, ())
        again = [session.notice("called_again", AGAIN)] * bool(call and call.post)
        result.lead[:0], result.checks = kept, [*withdraw_call(session), *again]
        publish(session, after, result)


def _unposted_changes(session: Session) -> list[Passage]:
    """Take back a last draft that only tells changes, so that several need one paste."""
    last = [row for row in session.store.unsent()[-1:] if row.state is PostState.DRAFT]
    if not all("#" in (passage.tag or "") for passage in outbox.passages_of(last)):
        return []
    outbox.withdraw(session, *last)
    return outbox.passages_of(last)


def give_order(session: Session, order: Order) -> None:
    with giving(session) as give:
        give(order)


def order_roll(session: Session, typed: str | None) -> None:
    give_order(session, read(session, typed or ""))
