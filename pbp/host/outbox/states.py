"""The only writer of a post's state.

A post is a `draft` until it is `sending`, and from then on it cannot be withdrawn. Only finding
its serial in the thread makes it `sent`: a board's reply proves nothing either way.
"""

from collections.abc import Sequence
from enum import Enum, auto

from pbp.host.session import Session
from pbp.store.rows import OutboxRow, PostState

DRAFT, RELEASED, SENDING = PostState.DRAFT, PostState.RELEASED, PostState.SENDING
SENT, WITHDRAWN = PostState.SENT, PostState.WITHDRAWN


class Change(Enum):
    RELEASE = auto()
    TRY = auto()
    REFUSAL = auto()
    CARRY_OVER = auto()
    REWIND = auto()
    FOUND = auto()
    WITHDRAW = auto()
    ABANDON = auto()


TRANSITIONS = {
    Change.RELEASE: {DRAFT: RELEASED, RELEASED: RELEASED},
    Change.TRY: {DRAFT: SENDING, RELEASED: SENDING, SENDING: SENDING},
    Change.REFUSAL: {SENDING: RELEASED},
    Change.CARRY_OVER: {DRAFT: DRAFT, RELEASED: RELEASED, SENDING: RELEASED},
    Change.REWIND: {DRAFT: DRAFT, RELEASED: DRAFT, SENDING: DRAFT},
    # A GM can paste a draft that was copied before it was withdrawn.
    Change.FOUND: {DRAFT: SENT, RELEASED: SENT, SENDING: SENT, WITHDRAWN: WITHDRAWN},
    Change.WITHDRAW: {DRAFT: WITHDRAWN, RELEASED: WITHDRAWN},
    Change.ABANDON: {DRAFT: WITHDRAWN, RELEASED: WITHDRAWN, SENDING: WITHDRAWN},
}


def _apply(session: Session, change: Change, *rows: OutboxRow) -> None:
    for row in rows:
        assert row.state in TRANSITIONS[change], f"{change} of a post that is {row.state}"
        row.state = TRANSITIONS[change][row.state]
        session.store.save(row)


def release(session: Session, *rows: OutboxRow) -> None:
    _apply(session, Change.RELEASE, *rows)


def withdraw(session: Session, *rows: OutboxRow) -> None:
    _apply(session, Change.WITHDRAW, *rows)


def abandon(session: Session, *rows: OutboxRow) -> None:
    """Give up posts even if they may be on their way, since nothing will depend on them now."""
    _apply(session, Change.ABANDON, *rows)


def begin_try(session: Session, row: OutboxRow, body: str) -> None:
    row.body, row.tried_at, row.tries = body, session.now, row.tries + 1
    _apply(session, Change.TRY, row)


def undo_try(session: Session, row: OutboxRow, *, as_duplicate: bool) -> None:
    """The board has plainly not stored this try. An earlier one may still show."""
    row.tries -= 1
    if row.tries:
        session.store.save(row)
    else:
        row.body = row.body if as_duplicate else None  # so that the next try differs from it
        _apply(session, Change.REFUSAL, row)


def carry_over(session: Session, row: OutboxRow) -> None:
    """The post is for the next thread now, where it has had no try."""
    row.tries, row.body = 0, None
    _apply(session, Change.CARRY_OVER, row)


def rewind(session: Session, row: OutboxRow) -> None:
    """The post is a draft again, since a restored database cannot know what became of its tries."""
    row.tries, row.body = 0, None
    _apply(session, Change.REWIND, row)


def found(session: Session, row: OutboxRow, number: int) -> None:
    row.thread, row.post = session.thread.id, number
    _apply(session, Change.FOUND, row)


def retire_serials(session: Session, serial: str, index: int) -> None:
    """See that this serial, the `index`-th, and all before it are never given to a post."""
    session.store.save(OutboxRow(serial, [], state=WITHDRAWN, id=index + 1))


def release_unless_pasted(session: Session, rows: Sequence[OutboxRow]) -> None:
    """Release posts that the GM has already approved. A GM who pastes needs them as drafts."""
    if session.entry.posting != "paste":
        release(session, *rows)
