"""A call to the seats. A phase is one call, answered in seat order.

Each post is dealt with once, in the thread's order, against the game as the posts above it left it.
So how they were split over polls changes only how the results are grouped.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pbp.anchors.model.form import Kind, Reading
from pbp.anchors.resolver import Call, Settlement, Status, Verdict
from pbp.errors import Failure
from pbp.host import outbox
from pbp.host.calls import states
from pbp.host.calls.asked import ThreadCall
from pbp.host.play import ResultPost, publish, record_answers
from pbp.post import Post
from pbp.render.layout import Passage
from pbp.store.rows import CallState
from pbp_engine.asks import Order, Question, Who
from pbp_engine.play import Progress

_MOST_STRANGERS = 3
"""Only so many posts from no seat are answered under one call, since anybody can post."""


def _phase(place: str) -> str:
    return place.rpartition("/")[0]


class SeatsCall(ThreadCall):
    def settle(self, now: datetime | None) -> list[Settlement]:
        """There is nothing to count: an order that could be taken has been."""
        return [Settlement(Call(self._posts[0]), Status.OPEN, ())]

    def _heard(self) -> int:
        """Once their phase has been called, orders need not wait for the bot to name the turn."""
        call, before = self.row, self.session.store.call_before(self.row)
        if call.heard is not None:
            return call.heard
        if before is None or before.heard is None or before.state is not CallState.SETTLED:
            return self._posts[0].number
        same = (before.thread, _phase(before.place)) == (call.thread, _phase(call.place))
        return before.heard if same else self._posts[0].number

    def post_to_rule_on(self, number: int) -> Post:
        raise Failure("gm.orders_are_final")

    def advance(self, now: datetime | None = None, lead: Sequence[Passage] = ()) -> None:
        if self.row.post is None:
            return
        session, call, progress = self.session, self.row, self._progress
        result, taken, refusals = ResultPost(), [], []
        strangers = sum(v.kind is Kind.WRONG_TRIP for v in session.store.verdicts(call))
        heard, call.heard = call.heard, self._heard()
        for post in session.store.posts(session.thread, call.heard + 1):
            question = progress.question
            if question is None or _phase(question.place) != _phase(call.place):
                break
            ask, reading = self._judge(progress, question, post)
            call.heard = post.number
            session.store.put_verdicts(call, [Verdict(post.number, reading.kind, reading.reason)])
            strangers += reading.kind is Kind.WRONG_TRIP
            if reading.kind is Kind.ANSWER and reading.text:
                progress = record_answers(session, progress, {ask.place: reading.text}, result)
                session.journal("settlement", place=ask.place, call=call.post, post=post.number)
                taken.append(post.number)
            elif reading.kind is Kind.HELD:
                session.store.put_answers({ask.place: reading.text})
            elif reading.reason and (
                reading.kind is not Kind.WRONG_TRIP or strangers <= _MOST_STRANGERS
            ):
                refusals.append(session.notice("refused", post=post.number, reason=reading.reason))
        if taken:
            call.decided = taken[-1]
            states.close(session, call)
            result.lead += [*refusals, session.notice("orders_taken", posts=taken)]
            publish(session, progress, result)
        elif call.heard != heard:
            session.store.save(call)
            outbox.queue(session, refusals)

    def _judge(
        self, progress: Progress[Any], question: Question, post: Post
    ) -> tuple[Order, Reading]:
        """The turn that the post is for, and what it is to that turn."""
        session, seats = self.session, self.session.file.game.seats
        current, *early = (ask for ask in question.reach if isinstance(ask, Order))
        assert seats
        seat = seats.seat_of(progress.state, post.trip)
        own = next((ask for ask in (current, *early) if ask.who in (seat, Who.THREAD)), None)
        # A player may share the GM's ID, so a seat's trip outweighs that.
        if post.deleted or (seat is None and self._gm(self._posts[0]).wrote(post)):
            return current, Reading(Kind.DELETED if post.deleted else Kind.OWN)

        def above() -> list[Post]:
            return [
                each for each in session.store.posts(session.thread) if each.number < post.number
            ]

        reading = seats.read(progress.state, own or current, post, above)
        if reading.kind is Kind.NOT_AN_ANSWER:  # talk, unless it may be a poor try at an order
            tries = own is current or (own and session.store.answer(own.place))
            return current, reading if tries else Reading(Kind.NOT_AN_ANSWER)
        if own is None:
            return current, Reading(Kind.LATE, "not_your_turn") if seat else Reading(
                Kind.WRONG_TRIP, "wrong_trip"
            )
        if reading.text and (objection := own.objection(reading.text)):
            return own, Reading(Kind.NOT_OFFERED, objection)
        return own, Reading(
            Kind.HELD, text=reading.text
        ) if reading.text and own is not current else reading
