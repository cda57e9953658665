"""Releasing and dropping drafts, and stopping and starting play."""

from pbp.boards.dialect import FormPost
from pbp.dice import marks
from pbp.errors import Failure
from pbp.host import outbox
from pbp.host.calls import states
from pbp.host.calls.gm_posts import give_order, hand_orders
from pbp.host.calls.recall import call_again
from pbp.host.gm.rulings import no_open_call, refuse_if_paused
from pbp.host.outbox import story
from pbp.host.play import NIGHT, where_things_stand
from pbp.host.session import Session
from pbp.host.sync import catch_up
from pbp.messages import Message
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


def end(session: Session) -> None:
    ending = hand_orders(session).ending
    if session.store.open_call():
        raise Failure("gm.roll_is_open")
    for call in session.store.written_calls():
        states.close(session, call)
    give_order(session, ending)


def close(session: Session) -> None:
    """End the night's play with a post of where things stand. `resume` calls again."""
    refuse_if_paused(session)
    if session.row.closed or session.row.finished:
        raise no_open_call(session)
    session.update(closed=True)
    closed = session.notice("closed", NIGHT)
    call_again(session, where_things_stand(session), closed, turn=marks.Turn.NIGHT)


def pause(session: Session) -> None:
    session.pause(Message("reason.by_gm"))


def resume(session: Session) -> None:
    thread = session.store.thread()
    if session.row.restored and not session.row.paused:
        catch_up.finish(session)
        return
    if not (session.row.paused or session.row.closed):
        raise Failure("gm.not_paused", campaign=session.entry.name)
    if thread and thread.ending == "stopped":  # its owner may have opened it again
        thread.ending = thread.handed_over = None
        session.store.save(thread)
        outbox.abandon(session, *session.store.unsent(PostKind.OPENER))
    session.journal("resume")
    session.update(crowded=0)
    for row in session.store.unsent(None):
        row.tries = min(row.tries, 1)
        session.store.save(row)
    reopening = session.row.closed and not session.row.paused
    session.update(paused=None, closed=session.row.closed and not reopening)
    if reopening:
        call_again(session, session.notice("reopened", NIGHT), where_things_stand(session))


def read_alerts(session: Session) -> list[Message]:
    """Each alert is given once."""
    unseen = [alert for alert in session.store.alerts() if not alert.seen]
    for alert in unseen:
        alert.seen = True
        session.store.save(alert)
    return [alert.message for alert in unseen]
