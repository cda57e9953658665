"""A call of the bot's that is settled, as the GM rules on it again. Its roll stands."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

from pbp.anchors.model.form import Reading
from pbp.anchors.resolver import Status, barred_from_next_call
from pbp.anchors.written_calls import merged_verdicts
from pbp.errors import BadInput
from pbp.games.calls import OpenQuestion
from pbp.games.results import notes, outcome_lines
from pbp.host.calls.asked import ThreadCall
from pbp.host.gm import committing, revisions
from pbp.post import Post
from pbp.render.layout import Passage
from pbp_engine.asks import Roll


class PastCall(ThreadCall):
    @cached_property
    def _asking(self) -> OpenQuestion:
        return revisions.as_it_was_asked(self.session, self.row)

    @property
    def has_a_choice(self) -> bool:
        return not all(isinstance(ask, Roll) for ask in self._asking.question.asks)

    def refuse_to_change_a_roll(self, post: Post, meant: Reading | None) -> None:
        """A ruling changes only the choice, so a call that asked for no more has none to make."""
        if not self.has_a_choice:
            raise BadInput("gm.only_a_roll", post=self.row.post)

    def proposal(self) -> committing.Proposal:
        """What the call comes to under its rulings. With no answer left, it is called again."""
        [settlement] = self.settle(self.session.now)
        if settlement.status is not Status.DECIDED:
            return revisions.undo(self.session, self.row.place)
        answers = self._asking.answers(settlement.taken[0].reading)
        return revisions.answer_anew(self.session, self.row.place, answers)

    def advance(self, now: datetime | None = None, lead: Sequence[Passage] = ()) -> None:
        session, row, wording = self.session, self.row, self.session.file.wording
        proposal, settlements = self.proposal(), self.settle(session.now)
        [settlement] = settlements
        taken = settlement.taken[0].post.number if settlement.status is Status.DECIDED else None
        said = [] if row.terms.one_post else outcome_lines(wording, settlement, self._asking.label)
        said = said or [session.notice("taken", post=taken).text]
        lines = [*said * bool(taken), *notes(wording, settlements)]
        committing.commit(session, proposal, [Passage(line) for line in lines], row)
        session.store.put_verdicts(row, merged_verdicts(settlements))
        row.decided, row.winners, row.result = taken, barred_from_next_call(settlements), lines
        session.store.save(row)
