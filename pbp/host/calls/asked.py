"""A call that the bot made for the rules: from its posts to the engine's answer and the proof."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import chain

from pbp.anchors import plain
from pbp.anchors.model.form import Reading
from pbp.anchors.resolver import Call, Settlement, Status, settle
from pbp.anchors.votes import Ballot
from pbp.dice import keys, marks
from pbp.games.results import notes, outcome_lines
from pbp.host.calls.open_call import close_call, is_own
from pbp.host.play import Result, call_runoff, carry_on, dice_mark, void_key
from pbp.host.session import Session
from pbp.host.settings.customs import customs_of
from pbp.post import Post
from pbp.render.layout import Passage
from pbp.store.rows import CallRow
from pbp_engine.asks import Answer, Roll


class Asked:
    def __init__(self, session: Session, call: CallRow) -> None:
        assert call.post is not None
        self._session, self._call = session, call
        self._progress = session.progress()
        self._asking = session.asking(self._progress, call)
        self._post, *self._below = session.store.posts(session.thread, call.post)

    def read(self, index: int, post: Post) -> Reading:
        return self._asking.read(post.body)

    def settle(self, now: datetime | None) -> list[Settlement]:
        session, row = self._session, self._call
        customs = customs_of(session.entry)
        if customs.tie == "runoff" and not self._asking.can_run_off:
            customs = replace(customs, tie="first")
        terms = replace(row.terms, die=self._asking.die)
        call = Call(self._post, terms, customs, row.rulings, 0, session.store.last_winners(row))
        read, own = partial(self.read, 0), partial(is_own, session, self._post)
        return [settle(call, self._below, read, is_own=own, now=now)]

    def conclude(self, settlements: Sequence[Settlement], lead: Sequence[Passage]) -> None:
        session, call, asking, [settlement] = self._session, self._call, self._asking, settlements
        wording = session.file.wording
        said = [] if call.terms.one_post else outcome_lines(wording, settlement, asking.label)
        remarks = [Passage(note) for note in notes(wording, settlements)]
        result = Result([*lead, *map(Passage, said)])
        close_call(session, call)
        if settlement.status is Status.TIED:
            among = [ballot.reading.option or "" for ballot in settlement.tied]
            passages = [*result.lead, *remarks]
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
        session.journal("settlement", place=call.place, call=call.post, post=ballot.post.number)
        carry_on(session, self._progress, answers, result)

    def _roll(self, roll: Roll, ballot: Ballot, posted: int, result: Result) -> Answer:
        session, call, answer = self._session, self._call, ballot.post
        mark = dice_mark(session, call, roll)
        key, following = session.spend_key()
        made: marks.Sum | marks.Shown
        if self._asking.die:
            made = marks.Shown(mark.source, posted)
            told = session.notice("thrown", post=answer.number, source=mark.source, die=posted)
        else:
            made = marks.sum_of(key, posted)
            name = "taken" if roll.handfuls else "rolled"
            told = session.notice(name, post=answer.number, **vars(made))
        result.lead.append(told)

        between = [post for post in self._below if post.number < answer.number]
        announced = set(plain.objections(self._post, mark, between, answer, posted))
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
        slipped = call.dice == "trip" and self._post.trip not in keys.trips_of(key)
        result.checks = [session.notice("trip_missing", call=call.post)] * slipped
        result.checks.append(Passage(str(proof)))
        return [made.value, *chain.from_iterable(faces)] if faces else made.value

    def standing(self) -> list[str]:
        [settlement] = self.settle(self._call.held_at)
        return outcome_lines(self._session.file.wording, settlement, self._asking.label)

    def go_without(self) -> bool:
        session, defaults = self._session, self._asking.question.defaults()
        if defaults is None:
            return False
        close_call(session, self._call)
        result = Result([session.notice("timed_out")], checks=void_key(session, self._call))
        carry_on(session, self._progress, defaults, result)
        return True
