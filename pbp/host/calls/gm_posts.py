"""Taking up what a GM writes in the thread by hand: calls, and orders for rolls."""

from collections.abc import Sequence
from typing import Any

from pbp.anchors.resolver import Status
from pbp.errors import Failure
from pbp.games.game import HandOrder, HandOrders
from pbp.host import outbox
from pbp.host.calls.written import WrittenCall, gms_words, surroundings
from pbp.host.play import ResultPost, carry_on
from pbp.host.session import Session
from pbp.post import Post
from pbp.store.rows import CallRow, CallState
from pbp_engine.message import Illegal

_MOST_ORDERS_A_POST = 10


def take_up(session: Session, fresh: Sequence[Post], *, first_read: bool) -> None:
    """Open the calls and queue the rolls in these posts, where the game leaves that to the GM.

    From what was written before the bot came, only a call that still awaits the GM is taken up.
    """
    by_hand = session.file.game.by_hand
    if by_hand is None or not any(gms_words(session, fresh)):
        return
    start = fresh[-1 if first_read else 0].number
    _, by_gm, calls = surroundings(session, start)
    for written in calls[-1:] if first_read else [c for c in calls if c.post.number >= start]:
        post = written.post
        call = CallRow(
            session.thread.id or 0,
            f"post{post.number}",
            written=True,
            state=CallState.UNCLEAR if written.problem else CallState.OPEN,
            post=post.number,
            opened_at=post.time or session.now,
            problem=written.problem,
        )
        if written.problem != "wish" and not (first_read and _dealt_with(session, call, by_gm[-1])):
            session.store.save(call)
    for post in () if first_read else (post for post in by_gm if post.number >= start):
        for typed in by_hand.orders_in(post.body)[:_MOST_ORDERS_A_POST]:
            try:
                order_roll(session, typed)
            except Illegal as error:
                session.journal("refusal", post=post.number, reason=error.message)
                outbox.queue(session, [session.notice("no_such_roll", post=post.number)])


def _dealt_with(session: Session, call: CallRow, last_by_gm: Post) -> bool:
    settlements = WrittenCall(session, call).settle(None)
    taken = [ballot.post.number for each in settlements for ballot in each.taken]
    waiting = any(each.status is Status.OPEN for each in settlements)
    return not waiting and last_by_gm.number > max(taken, default=call.post or 0)


def hand_orders(session: Session) -> HandOrders[Any]:
    if (by_hand := session.file.game.by_hand) is None:
        raise Failure("gm.goes_by_its_rules", campaign=session.entry.name)
    return by_hand


def order_roll(session: Session, typed: str | None) -> None:
    give_order(session, hand_orders(session).read(session.progress().state, typed or ""))


def give_order(session: Session, order: HandOrder) -> None:
    """While a roll is open, the order waits its turn at a later place."""
    by_hand, progress = hand_orders(session), session.progress()
    if progress.question is None:
        raise Illegal("gm.ended", campaign=session.entry.name)
    idle, step = progress.question.unprompted, by_hand.step(progress.state)
    answers = by_hand.answers(progress.state, order, step)
    while not idle and session.store.answer(next(iter(answers))) is not None:
        answers = by_hand.answers(progress.state, order, step := step + 1)
    session.store.put_answers(answers)
    if idle:
        given = {place: answer for place, answer in answers.items() if answer is not None}
        carry_on(session, progress, given, ResultPost())
