"""The GM releases or drops a draft."""

from pbp.boards.dialect import FormPost
from pbp.dice import marks
from pbp.errors import Failure
from pbp.host import outbox
from pbp.host.outbox import story
from pbp.host.session import Session
from pbp.store.rows import OutboxRow, PostKind, PostState


def drafts(session: Session) -> list[FormPost]:
    return [outbox.form_of(session, row) for row in outbox.waiting(session)]


def release(session: Session, *, everything: bool = False) -> None:
    """The first draft goes with whatever the GM has written round it."""
    if session.entry.posting == "paste":
        raise Failure("gm.nothing_is_sent")
    by_hand = PostKind.OPENER if session.thread.handed_over else None
    waiting = outbox.waiting(session)
    held = [row for row in waiting if row.state is PostState.DRAFT and row.kind is not by_hand]
    if not held:
        raise Failure("gm.nothing_to_release")
    released = held if everything else held[:1]
    outbox.release(session, *story.wrap(session, held[0]), *released)
    session.journal("release", serials=[row.serial for row in released])


def is_needed(row: OutboxRow) -> bool:
    """Whether play or the dice depend on this draft's being posted."""
    return bool(row.call) or marks.has_mark(row.text)


def proofs_wait(session: Session) -> bool:
    """Whether a key's reveal has yet to be posted, so that a check may fail for now."""
    return any(marks.reveals(row.text) for row in session.store.unsent())


def discardable(session: Session) -> OutboxRow:
    """The next draft, if nothing depends on its being posted."""
    row = next((row for row in outbox.waiting(session) if row.kind is not PostKind.OPENER), None)
    if row is None or row.state is PostState.SENDING:
        raise Failure("gm.no_draft")
    if is_needed(row):
        raise Failure("gm.draft_is_needed")
    return row


def discard(session: Session) -> None:
    outbox.withdraw(session, row := discardable(session))
    session.journal("discard", serial=row.serial)
