"""A call that is open, and all that the rest of the host may ask of one, whatever its kind.

No verdict is carried from poll to poll. Each time, the call is settled anew from its posts and the
GM's rulings, and that brings it to its result, leaves it open, or holds it for the GM.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import ClassVar

from pbp.anchors.model.form import Kind, Reading
from pbp.anchors.resolver import GRACE, Settlement, Status, barred_from_next_call
from pbp.anchors.written_calls import merged_verdicts
from pbp.author import Author
from pbp.errors import BadInput
from pbp.games.results import from_the_last_thread, note_on
from pbp.host import outbox
from pbp.host.calls import states
from pbp.host.calls.authorship import the_gm
from pbp.host.outbox import tags
from pbp.host.session import Session
from pbp.messages import Message
from pbp.post import Post
from pbp.render.layout import Passage
from pbp.store.rows import CallRow, CallState

_TRIED = (Kind.AMBIGUOUS, Kind.NOT_OFFERED, Kind.REPEAT_WINNER)
_MOST_TOLD = 3


class OpenCall(ABC):
    can_be_dismissed: ClassVar[bool]
    """Whether play can do without its answer. If not, the GM can answer it or call it again."""

    def __init__(self, session: Session, row: CallRow) -> None:
        self.session, self.row = session, row

    # What each kind knows

    @abstractmethod
    def settle(self, now: datetime | None) -> list[Settlement]:
        """Work out each of the call's questions from the posts, and change nothing."""

    @abstractmethod
    def read(self, question: int, post: Post) -> Reading:
        """Read the post as an answer to one of the call's questions."""

    @abstractmethod
    def standing(self) -> list[str]:
        """Lines that tell the GM how the count stands."""

    @abstractmethod
    def _conclude(self, settlements: Sequence[Settlement], lead: Sequence[Passage]) -> None:
        """Close the call and tell its result, with a run-off where there was a tie."""

    @abstractmethod
    def go_without(self) -> bool:
        """Go on though nobody has answered in time. False if only the GM can say what then."""

    @abstractmethod
    def answer_as_gm(self, answer: str | None) -> None: ...

    @abstractmethod
    def dismiss(self) -> None: ...

    @abstractmethod
    def recall(self) -> None: ...

    @abstractmethod
    def lose_post(self) -> list[Passage]:
        """The board has deleted the call. Gives the notice to call it again with, if it must be."""

    @abstractmethod
    def leave_thread(self) -> list[Passage]:
        """Play is moving. Gives the call's words for the next thread, if it ends with this one."""

    @property
    def is_counted(self) -> bool:
        """Whether it may gather several posts, so that the GM can close it with those so far."""
        return not self.row.terms.one_post

    def refuse_to_change_a_roll(self, post: Post, meant: Reading | None) -> None:
        """Raise if reading the post so, or with None passing it over, would choose a roll."""
        return

    def options_for(self, post: int) -> tuple[int, dict[int, str]]:
        """The question that a post is judged under, and the options that it could mean."""
        return 0, {}

    def _is_overtaken(self) -> bool:
        """Whether the GM has dealt by hand with what holds the call up, and gone on."""
        return False

    # What they share

    def _gm(self, call: Post) -> Author:
        """In a rehearsal the GM answers too, so there the call's ID shows nothing."""
        return the_gm(self.session).who_wrote(call, by_id=not self.session.entry.rehearsal)

    def time_is_up(self, now: datetime) -> bool:
        row = self.row
        return bool(row.closes_at and not row.state.is_held and now >= row.closes_at + GRACE)

    def post_to_rule_on(self, number: int) -> Post:
        call = self.row.post or 0
        posts = self.session.store.posts(self.session.thread, max(number, call + 1))
        if not posts or posts[0].number != number or posts[0].deleted:
            raise BadInput("gm.not_under_call", post=number, call=call)
        return posts[0]

    def advance(self, now: datetime | None = None, lead: Sequence[Passage] = ()) -> None:
        """Bring the call as far as its posts allow: to its result, or to the GM.

        `now` is the board's time when the thread was read. `lead` goes before any result.
        """
        session, row, before = self.session, self.row, replace(self.row)
        if row.post is None:
            return
        now = now or row.held_at
        settlements = self._settle_for_good(now)
        self._keep_verdicts(settlements)
        row.closes_at = max(filter(None, (each.call.closes for each in settlements)), default=None)
        state, held_post = self._state_after(settlements)
        if state is CallState.SETTLED:
            taken = [ballot.post.number for each in settlements for ballot in each.taken]
            row.winners, row.decided = barred_from_next_call(settlements), max(taken, default=None)
            self._conclude(settlements, lead)
            return
        if (state, held_post) != (row.state, row.held_post) or row != before:
            row.held_at = now
            states.enter(session, row, state, held_post)
        if state.is_held and state is not CallState.OVERDUE and self._is_overtaken():
            session.alert(Message("alert.left_without_result", call=row.post))
            states.close(session, row)

    def _keep_verdicts(self, settlements: Sequence[Settlement]) -> None:
        """A bot that posts by itself tells at once whoever tried to answer, and was passed over."""
        session, verdicts = self.session, merged_verdicts(settlements)
        waits = any(s.status is Status.OPEN and s.call.terms.method.takes for s in settlements)
        if waits and session.entry.posting == "auto" and not session.row.restored:
            known = {verdict.post for verdict in session.store.verdicts(self.row)}
            tried = [verdict for verdict in verdicts if verdict.kind in _TRIED][:_MOST_TOLD]
            said = (
                note_on(session.file.wording, v, sliding=True) for v in tried if v.post not in known
            )
            outbox.queue(session, [Passage(note, tags.REMINDER) for note in said if note])
        session.store.put_verdicts(self.row, verdicts)

    def _carried_with(self, so_far: Sequence[str]) -> list[Passage]:
        """Say that the call is from the last thread, and how it stood there."""
        lines = (from_the_last_thread(self.session.file.wording, line) for line in so_far)
        return [self.session.notice("carried_on" if so_far else "carried"), *map(Passage, lines)]

    def _settle_for_good(self, now: datetime | None) -> list[Settlement]:
        return self.settle(now)

    def _state_after(self, settlements: Sequence[Settlement]) -> tuple[CallState, int | None]:
        """The call's state, and the post that holds it up."""
        state = self.row.state
        if held := next((each.held for each in settlements if each.held), None):
            return CallState.AMBIGUOUS, held.number
        if any(each.status is Status.OPEN for each in settlements):
            return state if state is CallState.OVERDUE else CallState.OPEN, None
        if any(each.status is Status.TIED and each.call.tie == "gm" for each in settlements):
            return CallState.TIED, max(b.post.number for each in settlements for b in each.tied)
        return state if state is CallState.UNCLEAR else CallState.SETTLED, None

    @property
    def has_ballots(self) -> bool:
        return any(each.taken or each.piles for each in self.settle(self.row.held_at))

    @property
    def tied_posts(self) -> list[Post]:
        """The posts among which the GM has to choose."""
        settlements = self.settle(self.row.held_at) if self.row.state is CallState.TIED else []
        tie = next((each.tied for each in settlements if each.status is Status.TIED), ())
        return [ballot.post for ballot in tie]

    def count_now(self) -> bool:
        """Close the call with the answers so far. False, and nothing changes, if there are none."""
        session, row = self.session, self.row
        if not self.has_ballots:
            return False
        last = session.store.posts(session.thread, row.post or 0)[-1].number
        row.rulings = replace(row.rulings, ends=last)
        session.store.save(row)
        self.advance(lead=[session.notice("counted_early")])
        return True
