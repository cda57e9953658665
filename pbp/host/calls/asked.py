"""A call that the bot made for the rules: from its posts to the engine's answer and the proof."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property, partial
from itertools import chain
from typing import Any

from pbp.anchors import plain
from pbp.anchors.model.form import Reading
from pbp.anchors.resolver import Call, Settlement, Status, settle
from pbp.anchors.votes import Ballot
from pbp.dice import keys, marks
from pbp.errors import Failure
from pbp.games.calls import OpenQuestion
from pbp.games.results import notes, outcome_lines
from pbp.host import outbox
from pbp.host.calls import states
from pbp.host.calls.open_call import OpenCall
from pbp.host.calls.recall import call_again
from pbp.host.play import ResultPost, call_runoff, carry_on, dice_mark, publish, void_key
from pbp.host.settings.customs import customs_of
from pbp.messages import Message
from pbp.post import Post
from pbp.render.layout import Passage
from pbp_engine.asks import Answer, Roll
from pbp_engine.message import Illegal
from pbp_engine.play import Progress

_RULING = Passage(marks.Turn.RULING.mark)


class ThreadCall(OpenCall):
    can_be_dismissed = False

    @cached_property
    def _progress(self) -> Progress[Any]:
        return self.session.progress()

    @cached_property
    def _asking(self) -> OpenQuestion:
        return self.session.asking(self._progress, self.row)

    @cached_property
    def _posts(self) -> list[Post]:
        """The call's own post, and all below it."""
        assert self.row.post is not None
        return self.session.store.posts(self.session.thread, self.row.post)

    def read(self, question: int, post: Post) -> Reading:
        return self._asking.read(post.body)

    def settle(self, now: datetime | None) -> list[Settlement]:
        session, row, [post, *below] = self.session, self.row, self._posts
        customs = customs_of(session.entry)
        if customs.tie == "runoff" and not self._asking.can_run_off:
            customs = replace(customs, tie="first")
        terms = replace(row.terms, die=self._asking.die)
        call = Call(post, terms, customs, row.rulings, 0, session.store.last_winners(row))
        return [settle(call, below, partial(self.read, 0), is_own=self._gm(post).wrote, now=now)]

    def _settle_for_good(self, now: datetime | None) -> list[Settlement]:
        """The rules need an answer, so a call that was closed without one is opened again."""
        if (settlements := self.settle(now))[0].status is not Status.LAPSED:
            return settlements
        self.row.rulings = replace(self.row.rulings, ends=None)
        return self.settle(now)

    def _conclude(self, settlements: Sequence[Settlement], lead: Sequence[Passage]) -> None:
        session, call, asking, [settlement] = self.session, self.row, self._asking, settlements
        wording = session.file.wording
        said = [] if call.terms.one_post else outcome_lines(wording, settlement, asking.label)
        remarks = [Passage(note) for note in notes(wording, settlements)]
        closed_early = [_RULING] * (call.rulings.ends is not None)
        result = ResultPost([*lead, *map(Passage, said)])
        states.close(session, call)
        if settlement.status is Status.TIED:
            among = [ballot.reading.option or "" for ballot in settlement.tied]
            passages = [*result.lead, *remarks, *closed_early]
            call_runoff(session, self._progress, passages, call.terms.for_runoff(), among)
            return
        [ballot] = settlement.taken
        answers = asking.answers(ballot.reading)
        posted = ballot.reading.die if asking.die else ballot.reading.number
        if asking.roll and posted is not None:
            answers[asking.roll.place] = self._roll(asking.roll, ballot, posted, result)
        else:
            result.lead += [session.notice("taken", post=ballot.post.number)] * (not said)
            result.checks = void_key(session, call)
        result.lead += remarks
        result.checks += closed_early
        session.journal("settlement", place=call.place, call=call.post, post=ballot.post.number)
        carry_on(session, self._progress, answers, result)

    def _roll(self, roll: Roll, ballot: Ballot, posted: int, result: ResultPost) -> Answer:
        session, call, answer = self.session, self.row, ballot.post
        mark = dice_mark(session, call, roll)
        key, following = session.spend_key()
        made: marks.Sum | marks.CarriedDie
        if self._asking.die:
            made = marks.CarriedDie(mark.source, posted)
            told = session.notice("thrown", post=answer.number, source=mark.source, die=posted)
        else:
            made = marks.sum_of(key, posted)
            name = "taken" if roll.handfuls else "rolled"
            told = session.notice(name, post=answer.number, **vars(made))
        result.lead.append(told)

        between = [post for post in self._posts[1:] if post.number < answer.number]
        announced = set(plain.objections(self._posts[0], mark, between, answer, posted))
        announced |= {answer.number} & {*call.rulings.meant, *call.rulings.chosen.values()}
        faces = keys.faces(key, posted, roll.handfuls)
        proof = marks.Proof(
            call.post,
            answer.number,
            answer.stamp,
            key,
            made,
            keys.digest(following),
            marks.spans_of(sorted(announced)),
            tuple(map(sum, faces)),
        )
        slipped = call.dice == "trip" and self._posts[0].trip not in keys.trips_of(key)
        result.checks = [session.notice("trip_missing", call=call.post)] * slipped
        result.checks.append(Passage(str(proof)))
        return [made.value, *chain.from_iterable(faces)] if faces else made.value

    def standing(self) -> list[str]:
        [settlement] = self.settle(self.row.held_at)
        return outcome_lines(self.session.file.wording, settlement, self._asking.label)

    def go_without(self) -> bool:
        session, defaults = self.session, self._asking.question.defaults()
        if defaults is None:
            return False
        states.close(session, self.row)
        checks = [*void_key(session, self.row), _RULING]
        result = ResultPost([session.notice("timed_out")], checks=checks)
        carry_on(session, self._progress, defaults, result)
        return True

    def answer_as_gm(self, answer: str | None) -> None:
        session = self.session
        if answer is None:
            raise Illegal("gm.give_an_answer", campaign=session.entry.name)
        answers, result = self._asking.ruling(answer), self._say_that_the_gm_answered()
        states.close(session, self.row)
        session.journal("ruling", place=self.row.place, answers=answers)
        carry_on(session, self._progress, answers, result)

    def _say_that_the_gm_answered(self) -> ResultPost:
        session = self.session
        kept, _ = outbox.take_back(session, ())
        checks = [*void_key(session, self.row), _RULING]
        return ResultPost([*kept, session.notice("answered_by_gm")], checks=checks)

    def dismiss(self) -> None:
        raise Failure("gm.rules_need_an_answer")

    def recall(self) -> None:
        call_again(self.session, self.session.notice("called_again"))

    def lose_post(self) -> list[Passage]:
        self.session.alert(Message("alert.call_lost"))
        return [self.session.notice("call_lost")]

    def leave_thread(self) -> list[Passage]:
        return []  # it stays open, and is carried over with its key


class GmQuestion(ThreadCall):
    """A question that the rules put to the GM. The thread never sees it."""

    def advance(self, now: datetime | None = None, lead: Sequence[Passage] = ()) -> None:
        # The GM may have switched to automatic rulings while this one waited.
        if self.session.entry.rulings == "auto" and not self.row.state.is_held:
            states.close(self.session, self.row)
            publish(self.session, self._progress, ResultPost())

    def _say_that_the_gm_answered(self) -> ResultPost:
        return ResultPost()

    def recall(self) -> None:
        raise Failure("gm.question_is_yours")
