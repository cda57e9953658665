"""A call that the GM wrote by hand. Its questions are stored, and the rules never hear of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from operator import attrgetter

from pbp.anchors.calls.question import WrittenQuestion
from pbp.anchors.carrying import what_is_left
from pbp.anchors.model.form import Reading
from pbp.anchors.resolver import Settlement, Status
from pbp.anchors.votes import Ballot
from pbp.anchors.written_calls import Written, last_post_for, settle_written
from pbp.errors import Failure
from pbp.games.call_text import call_text
from pbp.games.calls import OptionLine
from pbp.games.results import written_result
from pbp.games.terms_text import anchor_text, headings_of, problem_text
from pbp.host import outbox
from pbp.host.calls import states
from pbp.host.calls.keeping import keep_answers, take_out_answers
from pbp.host.calls.open_call import OpenCall
from pbp.host.calls.surroundings import LOOK_BACK, Surroundings, surroundings
from pbp.host.outbox import tags
from pbp.host.session import Session
from pbp.host.settings.customs import customs_of
from pbp.messages import Message
from pbp.post import Post
from pbp.render.layout import STORY, Passage
from pbp.store.rows import CallRow, CallState
from pbp_engine.message import Illegal

_LATE_POSTS = 5
"""The GM can see and take so many posts below the point at which a call has ended."""
_NUMBER = attrgetter("number")


def draft_call(
    session: Session,
    questions: Sequence[WrittenQuestion],
    carried: dict[int, list[Ballot]] | None = None,
) -> Passage:
    """Store a call in the bot's words, which therefore does not depend on how those are read."""
    row = CallRow(session.thread.id or 0, "drafted", written=True, state=CallState.DRAFTED)
    row = session.store.save(replace(row, questions=list(questions), carried=carried or {}))
    asked = (each for each in questions if each.terms.targets or not each.terms.ranks)
    text = "\n".join(call_text(session.file.wording, question) for question in asked)
    return Passage(text, tags.of_drafted_call(row.id))


class WrittenCall(OpenCall):
    can_be_dismissed = True

    @cached_property
    def _around(self) -> Surroundings:
        assert self.row.post is not None
        return surroundings(self.session, self.row.post)

    @cached_property
    def written(self) -> Written:
        calls, number = self._around.calls, self.row.post or 0
        at = bisect_left(calls, number, key=attrgetter("post.number"))
        found = (call for call in calls[at : at + 1] if call.post.number == number)
        return next(found, Written(Post(number), ()))

    @property
    def is_counted(self) -> bool:
        return True

    def _is_overtaken(self) -> bool:
        """An answer that waits under a call that the GM has opened again is not left behind."""
        held = self.row.held_post or self.row.post or 0
        last = next((call for call in reversed(self._around.calls) if call.questions), None)
        return bool(last and last.post.number > held and not self._is_corrected)

    @property
    def _is_corrected(self) -> bool:
        return self.row.result is not None

    def read(self, question: int, post: Post) -> Reading:
        return self.written.reader(question)(post)

    def options_for(self, post: int) -> tuple[int, dict[int, str]]:
        if not (questions := self.written.questions):
            return 0, {}
        named = (at for at, each in enumerate(questions) if post in self.written.named(each))
        index = next(named, 0)
        shares = sum(each.terms == questions[index].terms for each in questions) > 1
        return index, {} if shares else questions[index].options

    def settle(self, now: datetime | None) -> list[Settlement]:
        session, row, written, posts = self.session, self.row, self.written, self._around.posts
        customs, number = customs_of(session.entry), written.post.number
        end = last_post_for(written, self._around.calls, customs, row.rulings)
        last = len(posts) if end is None else bisect_right(posts, end + _LATE_POSTS, key=_NUMBER)
        return settle_written(
            written,
            self._around.calls,
            posts[bisect_left(posts, number - LOOK_BACK, key=_NUMBER) : last],
            is_own=self._gm(written.post).wrote,
            customs=customs,
            rulings=row.rulings,
            last_winners=session.store.last_winners(row),
            now=now,
            rolls=session.store.answers_to_rolls(session.thread, number),
            carried=row.carried,
        )

    def advance(self, now: datetime | None = None, lead: Sequence[Passage] = ()) -> None:
        """A settled call is opened again for it, as a ruling or a correction may change it."""
        row = self.row
        if row.questions is None and self.written.questions:  # release 0.1.0 stored none
            row.questions = list(self.written.questions)
            self.session.store.save(row)
        if was_settled := row.state is CallState.SETTLED:
            states.reopen(self.session, row)
        super().advance(now or (self.session.now if was_settled else None), lead)
        if was_settled and row.state.is_open and row.result:
            if self._take_back_result():
                outbox.queue(self.session, [self.session.notice("reopened_call", call=row.post)])
            row.result = []
            self.session.store.save(row)

    def _take_back_result(self) -> bool:
        """Withdraw the result where it is still a draft. True if the thread has seen it."""
        take_out_answers(self.session, self.row)
        return bool(self.row.result) and not outbox.retract(self.session, self.row.result or [])

    def _conclude(self, settlements: Sequence[Settlement], lead: Sequence[Passage]) -> None:
        session, row = self.session, self.row
        lines = written_result(session.file.wording, self.written, settlements)
        pairs = [*zip(self.written.questions, settlements, strict=True)]
        runoffs = [self._runoff(q, each) for q, each in pairs if each.status is Status.TIED]
        passages = [*lead, *map(Passage, lines)] if lines else []
        if runoffs:
            passages.append(Passage("\n" + "\n".join(runoffs), STORY))
        if (texts := [passage.text for passage in passages]) != row.result:
            seen = self._take_back_result()
            correction = session.notice("result_corrected", call=row.post, lapsed=not lines)
            session.journal("result", call=row.post, text="\n".join(lines))
            keep_answers(session, row, pairs, [correction] * seen + passages)
            row.result = texts
        states.close(session, row)

    def _runoff(self, question: WrittenQuestion, settlement: Settlement) -> str:
        """A run-off is a call like any that the GM writes, and is found in the thread as one."""
        wording, options = self.session.file.wording, []
        readings = [ballot.reading for ballot in settlement.tied]
        afresh = any(reading.written_in for reading in readings)  # they share one number
        for position, reading in enumerate(readings, 1):
            listed = int(reading.option) if reading.option and not reading.written_in else None
            number = position if afresh or listed is None else listed
            label = reading.text if listed is None else question.options.get(listed)
            options.append(
                OptionLine(number, "", label or f"#{reading.number or reading.die}", None)
            )
        anchor = anchor_text(wording, question.terms.for_runoff())
        return wording.say(
            "call.runoff", anchor=anchor, options=sorted(options), label=question.label
        )

    def standing(self) -> list[str]:
        wording, row = self.session.file.wording, self.row
        if row.problem:
            unclear = Written(self.written.post, (), row.problem, row.leftover or "")
            return [f">>{row.post} {problem_text(wording, unclear)}"]
        settlements = self.settle(row.held_at if row.state.is_open else self.session.now)
        headings = (f">>{row.post} {h}" for h in headings_of(wording, self.written, settlements))
        return [*headings, *written_result(wording, self.written, settlements)[1:]]

    def go_without(self) -> bool:
        return False  # only the GM knows what a call of their own means with no answer

    def answer_as_gm(self, answer: str | None) -> None:
        raise Illegal("gm.name_the_post", campaign=self.session.entry.name)

    def dismiss(self) -> None:
        states.close(self.session, self.row)
        self.session.journal("withdrawal", place=self.row.place, post=self.row.post)

    def recall(self) -> None:
        raise Failure("gm.you_wrote_this_call")

    def lose_post(self) -> list[Passage]:
        self.session.alert(Message("alert.written_call_lost"))
        states.close(self.session, self.row)
        return []

    def leave_thread(self) -> list[Passage]:
        """What is still open is put again in the bot's words, as its own name the old posts."""
        session, written = self.session, self.written
        settlements = [] if self.row.problem else self.settle(self.row.held_at)
        goes_on = any(each.status is Status.OPEN for each in settlements)
        left = [
            (written.questions[each.call.index], *what_is_left(each, session.now))
            for each in settlements
            if each.status is Status.OPEN or (each.call.terms.ranks and goes_on)
        ]
        states.close(session, self.row)
        if not left:
            return []
        questions = [replace(question, terms=terms) for question, terms, _ in left]
        call = draft_call(session, questions, {at: each[2] for at, each in enumerate(left)})
        so_far = written_result(session.file.wording, written, settlements)
        return [*self._carried_with(so_far), call]
