"""What the two kinds of open call share: the bot's own, and one that the GM wrote."""

from collections.abc import Sequence
from datetime import datetime
from typing import Protocol

from pbp.anchors.model.form import Reading
from pbp.anchors.resolver import Settlement
from pbp.dice import keys, marks
from pbp.host import outbox
from pbp.host.session import Session
from pbp.post import Post
from pbp.render.layout import Passage
from pbp.store.rows import CallRow


class Case(Protocol):
    def settle(self, now: datetime | None) -> list[Settlement]:
        """One for each of its questions."""

    def read(self, index: int, post: Post) -> Reading:
        """As an answer to one of them."""

    def conclude(self, settlements: Sequence[Settlement], lead: Sequence[Passage]) -> None:
        """Tell the result, and call a run-off where there was a tie."""

    def standing(self) -> list[str]:
        """Where it stands, for the GM."""

    def go_without(self) -> bool:
        """Nobody has answered in time. False if only the GM can say what then."""


def is_signed(session: Session, post: Post) -> bool:
    """Whether it is under a trip that only the GM or the bot has."""
    usual = keys.trips_of(keys.usual_key(session.row.secret))
    return bool(post.trip and post.trip in (session.entry.gm_trip, *usual))


def is_own(session: Session, call: Post, post: Post) -> bool:
    """Whether the GM or the bot wrote it."""
    if post.poster and post.poster == call.poster and not session.entry.rehearsal:
        return True
    if is_signed(session, post) or (post.trip and post.trip == call.trip):
        return True
    # A serial alone could be a player's quotation.
    rows = (session.store.by_serial(serial) for serial in marks.serials(post.body)[-3:])
    return any(row and (row.post == post.number or post.trip) for row in rows)


def close_call(session: Session, call: CallRow) -> None:
    call.state, call.hold, call.held_post = "settled", None, None
    session.store.save(call)
    outbox.drop_reminder(session)
