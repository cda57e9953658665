"""The GM releases, splits, copies or drops a draft."""

from pbp.boards.dialect import FormPost
from pbp.dice import marks
from pbp.errors import Failure
from pbp.host import outbox
from pbp.host.delivery import in_a_row
from pbp.host.outbox import pairs, story
from pbp.host.session import Session
from pbp.store.rows import OutboxRow, PostKind, PostState


def drafts(session: Session) -> list[FormPost]:
    return [outbox.form_of(session, row) for row in outbox.waiting(session)]


def release(session: Session, *, everything: bool = False) -> None:
    """The first draft goes with whatever the GM has written round it."""
    if session.entry.posting == "paste":
        raise Failure("gm.nothing_is_sent")
    held = [row for row in in_line(session) if row.state is PostState.DRAFT]
    if not held:
        raise Failure("gm.nothing_to_release")
    released = held if everything else held[:1]
    outbox.release(session, *story.wrap(session, held[0]), *released)
    session.journal("release", serials=[row.serial for row in released])


def in_line(session: Session) -> list[OutboxRow]:
    """List the drafts, but for a next thread's first post that is left to the GM."""
    by_hand = PostKind.OPENER if session.thread.handed_over else None
    return [row for row in outbox.waiting(session) if row.kind is not by_hand]


def split(session: Session) -> None:
    rows = in_line(session)
    if not (rows and pairs.is_joined(rows[0])):
        raise Failure("gm.nothing_to_split")
    if (room := in_a_row.room_in(session, [])) and room.safely < 2:
        raise Failure("gm.no_room_to_split")
    pairs.split(session, rows[0])


def join(session: Session) -> None:
    rows = in_line(session)
    if not (rows and pairs.can_join(session, rows[0])):
        raise Failure("gm.nothing_to_join")
    pairs.join(session, rows[0])


def note_copy(session: Session, serial: str) -> None:
    if row := session.store.by_serial(serial):
        row.copied = True
        session.store.save(row)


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
