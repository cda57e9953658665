"""One step: board -> posts -> verdict -> answer -> engine -> text -> outbox, in one transaction."""

from datetime import datetime

from pbp.anchors.resolver import GRACE
from pbp.boards.lines import Fetched
from pbp.host.calls.deadlines import check_deadline
from pbp.host.calls.open_call import close_call
from pbp.host.calls.settling import settle_call
from pbp.host.play import Result, publish
from pbp.host.session import Session
from pbp.host.sync import catch_up, next_thread
from pbp.host.sync.new_posts import take_in


def step(
    session: Session, fetched: Fetched, watching_since: datetime, *, resettle: bool = False
) -> bool:
    """True if the thread has changed.

    If it has not, and without `resettle`, it only looks at the clock, and mostly writes nothing.
    """
    news = take_in(session, fetched)
    if session.row.restored and (news or resettle):
        catch_up.catch_up(session, fetched.at)
    for call in () if session.row.restored else session.store.open_calls():
        if call.for_gm:
            # The GM may have switched to automatic rulings while this one waited.
            if resettle and session.entry.rulings == "auto" and not call.hold:
                close_call(session, call)
                publish(session, session.progress(), Result())
        elif call.post is not None:
            time_is_up = call.closes_at and not call.hold and fetched.at >= call.closes_at + GRACE
            if news or resettle or time_is_up:
                settle_call(session, call, fetched.at)
            if call.state == "open" and not session.thread.ending:
                check_deadline(session, call, fetched.at, watching_since)
    if fetched.ending:
        next_thread.ended(session, fetched.ending)
    if news or resettle:
        next_thread.prepare(session)
    return news
