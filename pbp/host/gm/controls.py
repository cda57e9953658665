"""What a GM can do while play goes on. Calls are in `rulings`, and the past in `revisions`."""

from pbp.boards.dialect import FormPost
from pbp.dice import marks
from pbp.errors import Failure
from pbp.games.free.game import ENDING
from pbp.host import outbox
from pbp.host.calls.open_call import close_call
from pbp.host.calls.written import give_order, is_free, order_roll
from pbp.host.gm.rulings import call_to_rule_on, not_paused
from pbp.host.outbox import story
from pbp.host.play import NIGHT, call_again, where_things_stand
from pbp.host.session import Session
from pbp.host.sync import catch_up
from pbp.store.rows import OutboxRow


def waiting(session: Session) -> list[OutboxRow]:
    """In the order in which the GM should deal with them."""
    rows, thread = session.store.unsent(None), session.thread
    if session.row.next_url:
        return [row for row in rows if row.kind == "link"]
    first = "opener" if thread.ending or thread.handed_over else "post"
    return sorted(rows, key=lambda row: (row.kind != first, row.kind == "detail"))


def drafts(session: Session) -> list[FormPost]:
    return [outbox.draft_of(session, row) for row in waiting(session)]


def release(session: Session, *, everything: bool = False) -> None:
    """The first goes with whatever the GM has written round it."""
    if session.entry.posting == "paste":
        raise Failure('with posting = "paste" nothing is sent; copy the draft into the thread')
    by_hand = "opener" if session.thread.handed_over else None
    held = [row for row in waiting(session) if row.state == "draft" and row.kind != by_hand]
    if not held:
        raise Failure("no draft waits to be released")
    released = held if everything else held[:1]
    outbox.release(session, *story.wrap(session, held[0]), *released)
    session.journal("release", serials=[row.serial for row in released])


def discardable(session: Session) -> OutboxRow:
    """The next draft, if nothing depends on its being posted."""
    row = next((row for row in waiting(session) if row.kind != "opener"), None)
    if row is None or row.state == "sending":
        raise Failure("no draft waits")
    if row.call or any(marks.has_mark(text) for text, _ in row.passages):
        raise Failure("that draft holds a call or lines that the dice need, so it must be posted")
    return row


def discard(session: Session) -> None:
    outbox.withdraw(session, row := discardable(session))
    session.journal("discard", serial=row.serial)


def _free(session: Session, what: str) -> None:
    if not is_free(session):
        raise Failure(f'{what} by its rules; this is for a campaign with rules = "free"')


def roll(session: Session, typed: str) -> None:
    _free(session, f"{session.entry.name} rolls")
    order_roll(session, typed)


def end(session: Session) -> None:
    _free(session, f"{session.entry.name} ends")
    if session.store.open_call():
        raise Failure("a roll is open; wait for its answer, or `undo` it")
    for call in session.store.open_calls():
        close_call(session, call)
    give_order(session, ENDING)


def close(session: Session) -> None:
    """End the night's play with a post of where things stand. `resume` calls again."""
    not_paused(session)
    if session.row.closed or session.row.finished:
        call_to_rule_on(session)  # which says why there is none
    session.update(closed=True)
    call_again(session, where_things_stand(session), session.notice("closed", NIGHT))


def pause(session: Session) -> None:
    outbox.pause(session, "you paused it")


def resume(session: Session) -> None:
    thread = session.store.thread()
    if session.row.restored and not session.row.paused:
        catch_up.finish(session)
        return
    if not (session.row.paused or session.row.closed):
        raise Failure(f"{session.entry.name} is neither paused nor closed")
    if thread and thread.ending == "stopped":  # its owner may have opened it again
        thread.ending = thread.handed_over = None
        session.store.save(thread)
        outbox.withdraw(session, *session.store.unsent("opener"))
    session.journal("resume")
    session.update(crowded=0)
    for row in session.store.unsent(None):
        row.tries = min(row.tries, 1)
        session.store.save(row)
    reopening = session.row.closed and not session.row.paused
    session.update(paused=None, closed=session.row.closed and not reopening)
    if reopening:
        call_again(session, session.notice("reopened", NIGHT), where_things_stand(session))


def read_alerts(session: Session) -> list[str]:
    """Each is given once."""
    unseen = [alert for alert in session.store.alerts() if not alert.seen]
    for alert in unseen:
        alert.seen = True
        session.store.save(alert)
    return [alert.text for alert in unseen]
