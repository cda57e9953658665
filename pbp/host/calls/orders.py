"""Giving the GM's orders to the keeper of the books, and queuing what the thread is told of them.

An order is carried out just before the open question. If that is a roll of the GM's own, an order
that takes a turn waits at a later place. If it is the rules' call, a roll makes that wait instead.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count, takewhile
from typing import Any

from pbp.dice.board import rolled_in
from pbp.errors import Failure
from pbp.games.game import Directing
from pbp.games.typed_orders import read_order
from pbp.host import outbox
from pbp.host.calls.recall import withdraw_call
from pbp.host.calls.taking_turns import go_on
from pbp.host.opening import open_again, opening_can_change
from pbp.host.outbox import story, tags
from pbp.host.play import ResultPost, is_the_gms_roll, publish, record_answers
from pbp.host.session import Session
from pbp.messages import Message
from pbp.render.layout import Passage
from pbp.store.rows import PostState
from pbp_engine.books.keeper import rehearse
from pbp_engine.books.orders import Favouring, Order, Recapping, Setting, is_an_order, stored_order
from pbp_engine.books.sheets import Books
from pbp_engine.books.system import System
from pbp_engine.expressions.operations import Unworkable
from pbp_engine.message import Illegal
from pbp_engine.play import Progress, Record, Taken, advance


def directing_of(session: Session) -> Directing[Any]:
    if (directing := session.file.game.directing) is None:
        raise Failure("gm.goes_by_its_rules", campaign=session.entry.name)
    return directing


def system_of(session: Session) -> System:
    return directing_of(session).system(session.progress().state)


def read(session: Session, typed: str, books: Books | None = None) -> Order:
    if rolled_in(typed):
        raise Illegal("books.board_rolled")
    books = books or session.books
    return read_order(story.checked(typed), system_of(session), books, session.file.wording)


def waiting(session: Session, progress: Progress[Any], record: Record) -> dict[str, Order]:
    """List by their places the orders that wait for the open roll."""
    if (directing := session.file.game.directing) is None or progress.question is None:
        return {}
    places = takewhile(record.answer, (directing.place(progress.state, n) for n in count(1)))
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
    directing, before, result = directing_of(session), session.progress(), ResultPost(list(lead))
    if before.question is None:
        raise Illegal("gm.ended", campaign=session.entry.name)

    in_line: Books | None = None

    def give(given: Order | str) -> str:
        nonlocal in_line
        now, books = session.progress(), in_line or session.books
        assert now.question
        order = read(session, given, books) if isinstance(given, str) else given
        directing.vet(order)
        try:
            books = rehearse(order, directing.system(now.state), books)
        except Unworkable:
            # The rolls before a change may yet make it work.
            if in_line is None or not isinstance(order, Setting):
                raise
        waits = is_the_gms_roll(now.question) and (order.takes_a_turn or in_line is not None)
        if waits:
            place = directing.place(now.state, 1 + len(waiting(session, now, session.record)))
            session.store.put_answers({place: order.stored})
            in_line = books
            return place
        place = now.question.place if now.question.unprompted else _next_place(now.taken)
        opened = record_answers(session, now, {place: order.stored}, result).question
        if is_the_gms_roll(opened) and not is_the_gms_roll(now.question):
            in_line = books
        return place

    yield give
    after = session.progress()
    if before.question.unprompted:
        result.lead[:0] = _unposted_changes(session) if result.told and not lead else []
        publish(session, after, result)
    else:
        go_on(session, before, after, result)


def _next_place(taken: Sequence[Taken]) -> str:
    """The last thing that a scene does before it asks is to look for an order."""
    return next(each.question.place for each in reversed(taken) if is_an_order(each.question))


def _unposted_changes(session: Session) -> list[Passage]:
    """Take back a last draft that only tells changes, so that several need one paste."""
    last = [row for row in session.store.unsent()[-1:] if row.state is PostState.DRAFT]
    if not all(tags.scene_of(passage.tag) for passage in outbox.passages_of(last)):
        return []
    outbox.withdraw(session, *last)
    return outbox.passages_of(last)


def _rewrites_the_opening(session: Session, order: Order) -> bool:
    """Give an order before the opening, if the thread has yet to see that."""
    if (
        order.takes_a_turn
        or isinstance(order, Favouring | Recapping)
        or not opening_can_change(session)
    ):
        return False
    *_, first = session.store.checkpoints()
    taken = advance(session.file.game.rules, first, session.record).taken
    rehearse(order, system_of(session), session.books)
    place = _next_place([each for each in taken if each.question.place.startswith("opening/")])
    session.store.put_answers({place: order.stored})
    session.journal("answer", answers={place: order.stored})
    withdraw_call(session)
    open_again(session, first)
    return True


def give_order(session: Session, order: Order) -> Message | None:
    """Give the order, and say so if it has to wait for the open roll."""
    session.require_thread()
    if _rewrites_the_opening(session, order):
        return None
    with giving(session) as give:
        place = give(order)
    waits = place in waiting(session, session.progress(), session.record)
    return Message("gm.order_waits", typed=order.typed) if waits else None


def order_roll(session: Session, typed: str | None) -> Message | None:
    return give_order(session, read(session, typed or ""))
