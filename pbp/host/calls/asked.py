"""A call that the bot made for the rules: from its posts to the engine's answer and the proof."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property, partial
from typing import Any

from pbp.anchors.calls.options import lists_in
from pbp.anchors.carrying import what_is_left
from pbp.anchors.model.form import Kind, Reading
from pbp.anchors.resolver import Call, Settlement, Status, settle
from pbp.anchors.votes import Ballot
from pbp.dice import keys, marks
from pbp.errors import BadInput, Failure
from pbp.games.calls import OpenQuestion
from pbp.games.results import notes, outcome_lines
from pbp.host import outbox
from pbp.host.calls import states
from pbp.host.calls.open_call import OpenCall
from pbp.host.calls.proving import prove
from pbp.host.calls.recall import call_again
from pbp.host.outbox import tags
from pbp.host.play import (
    ResultPost,
    call_runoff,
    carry_on,
    dice_mark,
    publish,
    void_key,
)
from pbp.host.settings.customs import customs_of
from pbp.messages import Message
from pbp.post import Post
from pbp.render.layout import Passage
from pbp.verify import plain
from pbp.verify.plain import PostedCall
from pbp_engine.asks import Answer
from pbp_engine.message import Illegal
from pbp_engine.play import Progress

_RULING = Passage(marks.Turn.RULING.mark)
_ROLLING = (plain.Kind.PLAIN, plain.Kind.LIKELY)


class ThreadCall(OpenCall):
    can_be_dismissed = False
    above: int | None = None
    """With this, only the posts above that one count."""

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
        posts = self.session.store.posts(self.session.thread, self.row.post)
        return [post for post in posts if self.above is None or post.number < self.above]

    def read(self, question: int, post: Post) -> Reading:
        return self._asking.read(post.body)

    def options_for(self, post: int) -> tuple[int, dict[int, str]]:
        lists, _ = lists_in(self._posts[0].body)
        return 0, lists[-1].labels if lists and self._asking.form.options else {}

    def settle(self, now: datetime | None) -> list[Settlement]:
        session, row, [post, *below] = self.session, self.row, self._posts
        customs = customs_of(session.entry)
        if customs.tie == "runoff" and not self._asking.can_run_off:
            customs = replace(customs, tie="first")
        terms = replace(row.terms, die=self._asking.die)
        call = Call(post, terms, customs, row.rulings, 0, session.store.last_winners(row))
        call = replace(call, carried=row.carried.get(0, ()))
        return [settle(call, below, partial(self.read, 0), is_own=self._gm(post).wrote, now=now)]

    def _settle_for_good(self, now: datetime | None) -> list[Settlement]:
        """The rules need an answer, so a call that was closed without one is opened again."""
        if self._asking.roll:  # a call from before format 3 was stored without this
            self.row.roll = self._asking.roll.place
        if (settlements := self.settle(now))[0].status is not Status.LAPSED:
            return settlements
        self.row.rulings = replace(self.row.rulings, ends=None)
        return self.settle(now)

    def _conclude(self, settlements: Sequence[Settlement], lead: Sequence[Passage]) -> None:
        session, call, asking, [settlement] = self.session, self.row, self._asking, settlements
        wording = session.file.wording
        said = [] if call.terms.one_post else outcome_lines(wording, settlement, asking.label)
        remarks = [Passage(note) for note in notes(wording, settlements)]
        closed_early = [_RULING] if call.rulings.ends is not None else []
        result = ResultPost([*lead, *map(Passage, said)])
        states.close(session, call)
        if settlement.status is Status.TIED:
            among = [ballot.reading.option or "" for ballot in settlement.tied]
            passages = [*result.lead, *remarks, *closed_early]
            call_runoff(session, self._progress, passages, call.terms.for_runoff(), among)
            return
        [ballot] = settlement.taken
        answers = asking.answers(ballot.reading)
        if not said:
            result.lead.append(session.notice("taken", tags.TAKEN, post=ballot.post.number))
        if asking.stands_alone(answers):  # the same place may be rolled for later
            call.roll = None
            session.store.save(call)
        answers |= self._roll(ballot, result) if asking.roll else {}
        result.lead += remarks
        result.checks += closed_early
        call.result = [passage.text for passage in result.lead]
        session.store.save(call)
        session.journal("settlement", place=call.place, call=call.post, post=ballot.post.number)
        carry_on(session, self._progress, answers, result)

    @cached_property
    def _posted(self) -> PostedCall:
        """The call as `pbp verify` will read it."""
        assert self._asking.roll
        drafted, post = dice_mark(self.session, self.row, self._asking.roll), self._posts[0]
        return PostedCall(post, marks.call_for(drafted.digest, post.body) or drafted)

    def _gives(self, post: Post, posted: int) -> bool:
        return self._posted.holds(post, posted) and not self._posted.is_early(post)

    def _roll(self, ballot: Ballot, result: ResultPost) -> dict[str, Answer]:
        """The first plain number makes the roll, whatever has become of the rest of its post."""
        session, call, taken, reading = self.session, self.row, ballot.post, ballot.reading
        below = [post for post in self._posts[1:] if post.number <= taken.number]
        posted = reading.die if self._asking.die else reading.number
        wanted = posted is not None
        if first := plain.binding(self._posted.answers(below)):
            source, posted = first.post, first.posted
        elif posted is not None and self._gives(taken, posted):
            source = taken
        else:
            result.checks = void_key(session, call)
            return {}
        key, following = session.spend_key()
        ruled = not first and taken.number in {*call.rulings.meant, *call.rulings.chosen.values()}
        proven = prove(
            session, self._posted, below, source, posted, key, keys.digest(following), ruled=ruled
        )
        if source.number != taken.number:
            result.lead += [session.notice("first_number", post=source.number), proven.told]
        elif wanted:
            result.lead[-1] = proven.told
        result.checks = proven.checks
        return {call.roll: proven.answer} if call.roll else {}

    def refuse_to_change_a_roll(self, post: Post, meant: Reading | None) -> None:
        if not self._asking.roll:
            return
        if meant and meant.number is not None and not self._gives(post, meant.number):
            raise BadInput("gm.roll_not_in_post", post=post.number, number=meant.number)
        for answer in self._posted.answers(self._posts[1:]):
            number, reading = answer.post.number, self.read(0, answer.post)
            set_aside = number < post.number if meant else number == post.number
            barred = answer.post.poster in self._posted.terms.barred
            clear = reading.kind is Kind.ANSWER and reading.rolls and not reading.unless_repeat
            if set_aside and clear and not barred and answer.kind in _ROLLING:
                raise BadInput("gm.roll_is_answered", post=number)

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
        return ResultPost([*kept, self._that_the_gm_answered()], checks=checks)

    def _that_the_gm_answered(self) -> Passage:
        return self.session.notice("answered_by_gm")

    def dismiss(self) -> None:
        raise Failure("gm.rules_need_an_answer")

    def recall(self) -> None:
        seen = self.row.post is not None
        call_again(self.session, *[self.session.notice("called_again", tags.AGAIN)] * seen)

    def lose_post(self) -> list[Passage]:
        self.session.alert(Message("alert.call_lost"))
        return [self.session.notice("call_lost", tags.AGAIN)]

    def leave_thread(self) -> list[Passage]:
        """It stays open, to be carried over with its key and with what is left of its terms."""
        row = self.row
        if row.post is None:
            return []
        if row.terms.one_post:
            return self._carried_with([])
        [settlement] = self.settle(row.held_at)
        so_far = self.standing() if settlement.ballots else []
        terms, ballots = what_is_left(settlement, self.session.now)
        row.terms, row.carried = replace(terms, die=row.terms.die), {0: ballots}
        self.session.store.save(row)
        return self._carried_with(so_far)


class GmQuestion(ThreadCall):
    """A question that the rules put to the GM. The thread never sees it."""

    def advance(self, now: datetime | None = None, lead: Sequence[Passage] = ()) -> None:
        # The GM may have switched to automatic rulings while this one waited.
        if self.session.entry.rulings == "auto" and not self.row.state.is_held:
            states.close(self.session, self.row)
            publish(self.session, self._progress, self._say_that_the_gm_answered())

    def _say_that_the_gm_answered(self) -> ResultPost:
        lead, self.row.result = self.row.result or [], None
        return ResultPost([Passage(text, tags.TAKEN) for text in lead])

    def recall(self) -> None:
        raise Failure("gm.question_is_yours")
