"""What happens when a call stays open: one reminder, and a deadline later what the GM has set."""

from datetime import datetime, timedelta

from pbp.anchors.model.terms import Terms
from pbp.host import outbox
from pbp.host.calls import states
from pbp.host.calls.open_call import OpenCall
from pbp.host.outbox import tags
from pbp.host.session import Session
from pbp.store.rows import CallRow, CallState


def _clock_started(call: OpenCall, watching_since: datetime) -> datetime | None:
    row = call.row
    waits = row.reminded_at and call.session.entry.on_deadline == "wait"
    if row.opened_at is None or row.state is not CallState.OPEN or waits:
        return None
    return max(filter(None, (row.opened_at, row.closes_at, row.reminded_at, watching_since)))


def next_deadline(call: OpenCall, watching_since: datetime) -> datetime | None:
    entry, start = call.session.entry, _clock_started(call, watching_since)
    return start and entry.hours.after(start, entry.deadline + call.row.grace, entry.timezone)


def check_deadline(call: OpenCall, now: datetime, watching_since: datetime) -> None:
    """Times are the board's. The clock runs only inside `hours`, and only since the bot has been
    reading without a gap. For a call that names its own time, it starts when that is up.
    """
    session, row = call.session, call.row
    entry, start = session.entry, _clock_started(call, watching_since)
    if not start or entry.hours.between(start, now, entry.timezone) < entry.deadline + row.grace:
        return
    if row.reminded_at is None:
        row.reminded_at, row.grace = now, timedelta()
        session.store.save(row)
        outbox.queue(session, [session.notice("reminder", tags.REMINDER, call=row.post)])
    elif entry.on_deadline == "gm" or not (call.count_now() or call.go_without()):
        states.enter(session, row, CallState.OVERDUE)


def _time_of_day(session: Session, moment: datetime) -> str:
    return f"{moment.astimezone(session.entry.timezone):%H:%M:%S}".removesuffix(":00")


def retime(session: Session, row: CallRow, old: Terms, new: Terms) -> None:
    """A time that the GM has corrected replaces any extension, and the thread is told of it."""
    post = session.store.post(session.thread, row.post or 0)
    if post is None or post.time is None:
        return
    zone = session.entry.timezone
    before, now = (terms.closes(post.time, zone) for terms in (old, new))
    if before == now:
        return
    row.rulings.extension = timedelta()
    outbox.drop_reminder(session)
    if now and row.state.is_open:
        until = _time_of_day(session, now)
        outbox.queue(session, [session.notice("time_changed", call=row.post, until=until)])


def extend(call: OpenCall, length: timedelta) -> None:
    """Move the time that the call names, or else its next deadline."""
    session, row = call.session, call.row
    entry, until, overdue = session.entry, None, row.state is CallState.OVERDUE
    if row.closes_at:
        # After the close, the time is added to the present.
        added = length + max(session.now - row.closes_at, timedelta())
        row.rulings.extension += added
        row.closes_at += added
        until = _time_of_day(session, row.closes_at)
    elif overdue:
        row.reminded_at, row.grace = session.now, length - entry.deadline
    else:
        row.grace += length
    states.enter(session, row, CallState.OPEN if overdue else row.state, row.held_post)
    session.journal("extension", call=row.post, seconds=max(round(length.total_seconds()), 1))
    if until:  # the thread knows of no other deadline
        extended = session.notice("extended", tags.REMINDER, call=row.post, until=until)
        outbox.queue(session, [extended])
