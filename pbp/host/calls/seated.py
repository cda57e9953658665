"""A call to the seats. A phase is one call, answered in seat order.

Each post is dealt with once, in the thread's order, against the game as the posts above it left it.
So how they were split over polls changes only how the results are grouped.
"""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from typing import Any

from pbp.anchors.model.form import Kind, Reading
from pbp.anchors.resolver import Call, Settlement, Status, Verdict
from pbp.author import Author
from pbp.errors import Failure
from pbp.host import outbox
from pbp.host.calls import states
from pbp.host.calls.asked import ThreadCall
from pbp.host.play import ResultPost, link_to_the_page, phase_of, publish, record_answers
from pbp.post import Post
from pbp.render.layout import Passage
from pbp.store.rows import CallRow, CallState, PostState
from pbp_engine.asks import Order, Question, Who
from pbp_engine.play import Progress

_MOST_STRANGERS = 3
"""Only so many posts from no seat are answered under one call, since anybody can post."""


class SeatsCall(ThreadCall):
    def settle(self, now: datetime | None) -> list[Settlement]:
        """There is nothing to count: an order that could be taken has been."""
        return [Settlement(Call(self._posts[0]), Status.OPEN, ())]

    @cached_property
    def _posted_in_phase(self) -> list[CallRow]:
        """List the calls of this phase that the thread has shown, the latest first."""
        calls: list[CallRow] = []
        call: CallRow | None = self.row
        phase = self.row.thread, phase_of(self.row.place)
        while call and (call.thread, phase_of(call.place)) == phase:
            if call.post is not None:
                calls.append(call)
            call = self.session.store.call_before(call)
        return calls

    @cached_property
    def _author(self) -> Author:
        session, shown = self.session, self._posted_in_phase[0]
        return self._gm(session.store.posts(session.thread, shown.post or 0)[0])

    def _heard(self) -> int | None:
        """Orders need not wait for the bot to name the turn, or even the phase."""
        call, before = self.row, self.session.store.call_before(self.row)
        if call.heard is not None:
            return call.heard
        if before is None or before.heard is None or before.state is not CallState.SETTLED:
            return call.post
        return before.heard if before.thread == call.thread else call.post

    def _can_redraft(self) -> bool:
        """Say whether all that waits to be posted can still change, unseen by the GM."""
        rows = self.session.store.unsent()
        is_unseen = all(row.state is PostState.DRAFT and not row.copied for row in rows)
        return is_unseen and any(row.call == self.row.id for row in rows)

    def _link_the_page(self) -> None:
        """The GM may give the page's address only after players have been called for."""
        session, store = self.session, self.session.store
        if not (link := link_to_the_page(session)):
            return
        rows = [*store.posted_in(session.thread), *store.unsent()]
        if any(str(session.entry.player_page) in row.text for row in rows):
            return
        self._say_too(link)

    def _say_too(self, passages: Sequence[Passage]) -> None:
        """Put the passages into the call's draft, or else into a post of their own."""
        drafts = outbox.changeable(self.session) if passages and self._can_redraft() else []
        outbox.requeue(self.session, drafts, [*outbox.passages_of(drafts), *passages])

    def _that_the_gm_answered(self) -> Passage:
        is_the_start = self._asking.question.who is Who.THREAD
        return self.session.notice("started" if is_the_start else "answered_by_gm")

    def post_to_rule_on(self, number: int) -> Post:
        raise Failure("gm.orders_are_final")

    def advance(self, now: datetime | None = None, lead: Sequence[Passage] = ()) -> None:
        """A call that is still a draft gives way to the next, if its seat has ordered meanwhile."""
        session, call, progress = self.session, self.row, self._progress
        self._link_the_page()
        is_open = call.post is not None or self._can_redraft()
        if not (is_open and self._posted_in_phase) or (start := self._heard()) is None:
            return
        result, taken, refusals, shown = ResultPost(), [], [], self._posted_in_phase[0]
        strangers = sum(v.kind is Kind.WRONG_TRIP for v in session.store.verdicts(shown))
        heard, call.heard = call.heard, start
        for post in session.store.posts(session.thread, start + 1):
            question = progress.question
            if question is None or phase_of(question.place) != phase_of(call.place):
                break
            ask, reading = self._judge(progress, question, post)
            call.heard = post.number
            session.store.put_verdicts(shown, [Verdict(post.number, reading.kind, reading.reason)])
            strangers += reading.kind is Kind.WRONG_TRIP
            if reading.kind is Kind.ANSWER and reading.text:
                progress = record_answers(session, progress, {ask.place: reading.text}, result)
                session.journal("settlement", place=ask.place, call=shown.post, post=post.number)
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
            kept = outbox.take_back(session, ())[0] if call.post is None else []
            early = [v.post for v in session.store.verdicts(shown) if v.kind is Kind.HELD]
            thanks = session.notice("orders_taken", posts=taken, early=early)
            result.lead += [*kept, *refusals, thanks]
            publish(session, progress, result)
        elif call.heard != heard:
            session.store.save(call)
            self._say_too(refusals)

    def _judge(
        self, progress: Progress[Any], question: Question, post: Post
    ) -> tuple[Order, Reading]:
        """Give the turn that the post is for, and what it is to that turn."""
        session, seats, calls = self.session, self.session.file.game.seats, self._posted_in_phase
        current, *early = (ask for ask in question.reach if isinstance(ask, Order))
        assert seats
        seat = seats.seat_of(progress.state, post.trip)
        own = next((ask for ask in (current, *early) if ask.who in (seat, Who.THREAD)), None)
        # A player may share the GM's ID, so a seat's trip outweighs that.
        if post.deleted or (seat is None and self._author.wrote(post)):
            return current, Reading(Kind.DELETED if post.deleted else Kind.OWN)
        if own is None and seat is None and seats.comes_too_late(progress.state, post):
            return current, Reading(Kind.WRONG_TRIP, "late_join")

        def above() -> list[Post]:
            every = session.store.posts(session.thread)
            return [each for each in every if each.number < post.number]

        reading = seats.read(progress.state, own or current, post, above)
        if reading.kind is Kind.NOT_AN_ANSWER:  # talk, unless it may be a poor try at an order
            return current, reading if own else Reading(Kind.NOT_AN_ANSWER)
        if own is None:
            late = Reading(Kind.LATE, "not_yet" if reading.reason == "not_yet" else "not_your_turn")
            stranger = Reading(Kind.WRONG_TRIP, "wrong_trip" if post.trip else "no_trip")
            return current, late if seat else stranger
        if post.number < (calls[-1].post or 0) and seats.suits_the_last_phase(own, reading):
            return own, Reading(Kind.LATE, "phase_over")
        if reading.text and (objection := own.objection(reading.text)):
            return own, Reading(Kind.NOT_OFFERED, objection)
        is_early = reading.text and own is not current
        return own, Reading(Kind.HELD, text=reading.text) if is_early else reading
