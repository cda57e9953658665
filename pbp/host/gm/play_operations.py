"""The GM pauses, closes, resumes or ends play."""

from pbp.dice import marks
from pbp.errors import Failure
from pbp.host import outbox
from pbp.host.calls import states
from pbp.host.calls.orders import directing_of
from pbp.host.calls.recall import call_again
from pbp.host.gm.call_operations import no_open_call, refuse_if_paused
from pbp.host.outbox import tags
from pbp.host.play import ResultPost, carry_on, where_things_stand
from pbp.host.session import Session
from pbp.host.sync import catch_up
from pbp.messages import Message
from pbp.store.rows import PostKind
from pbp_engine.message import Illegal


def end(session: Session) -> None:
    ending, progress = directing_of(session).ending, session.progress()
    if ending is None:
        raise Failure("gm.ends_by_its_rules", campaign=session.entry.name)
    if progress.question is None:
        raise Illegal("gm.ended", campaign=session.entry.name)
    if not progress.question.unprompted:
        raise Failure("gm.roll_is_open")
    for call in session.store.written_calls():
        states.close(session, call)
    carry_on(session, progress, {progress.question.place: ending}, ResultPost())


def close(session: Session) -> None:
    """End the night's play with a post of where things stand. `resume` calls again."""
    refuse_if_paused(session)
    if session.row.closed or session.row.finished:
        raise no_open_call(session)
    session.update(closed=True)
    closed = session.notice("closed", tags.NIGHT)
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
        call_again(session, session.notice("reopened", tags.NIGHT), where_things_stand(session))
