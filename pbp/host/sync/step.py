"""One step: board -> posts -> verdict -> answer -> engine -> text -> outbox, in one transaction."""

from datetime import datetime

from pbp.boards.lines import Fetched
from pbp.host.calls.answered_voids import honour_answers
from pbp.host.calls.deadlines import check_deadline
from pbp.host.calls.kinds import open_calls
from pbp.host.calls.taking_turns import take_turns
from pbp.host.session import Session
from pbp.host.sync import catch_up, next_thread
from pbp.host.sync.new_posts import take_in


def _note_a_redirect(session: Session, fetched: Fetched) -> None:
    """Record the site to which the board redirects this thread.

    A root that the GM has adopted stays noted, since `address_of` goes by it.
    """
    thread, here, moved = session.thread, session.address, fetched.moved_to
    root = moved.root if moved and moved.board == here.board else None
    if root != thread.moved_to and (root or thread.moved_to != here.root):
        thread.moved_to = root
        session.store.save(thread)


def step(
    session: Session, fetched: Fetched, watching_since: datetime, *, resettle: bool = False
) -> bool:
    """Take a step on what was fetched, and say whether the thread has changed.

    If it has not, and without `resettle`, it only looks at the clock, and mostly writes nothing.
    """
    _note_a_redirect(session, fetched)
    before = session.store.changes()
    news = take_in(session, fetched)
    if session.row.restored and (news or resettle):
        catch_up.catch_up(session, fetched.at)
    for call in () if session.row.restored else open_calls(session):
        if news or resettle or call.time_is_up(fetched.at):
            call.advance(fetched.at)
        if not session.thread.ending:
            check_deadline(call, fetched.at, watching_since)
    if resettle or session.store.changes() != before:
        take_turns(session)
        honour_answers(session)
    if fetched.ending:
        next_thread.ended(session, fetched.ending)
    if news or resettle:
        next_thread.prepare(session)
    return news
