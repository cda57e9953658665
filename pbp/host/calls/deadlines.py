"""What happens when a call stays open: one reminder, and a deadline later what the GM has set."""

from datetime import datetime, timedelta

from pbp.host import outbox
from pbp.host.calls import states
from pbp.host.calls.open_call import OpenCall
from pbp.host.outbox import tags
from pbp.store.rows import CallState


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


def extend(call: OpenCall, length: timedelta) -> None:
    """Move the time that the call names, or else its next deadline."""
    session, row = call.session, call.row
    entry, until, overdue = session.entry, None, row.state is CallState.OVERDUE
    if row.closes_at:
        # After the close, the time is added to the present.
        added = length + max(session.now - row.closes_at, timedelta())
        row.rulings.extension += added
        row.closes_at += added
        local = row.closes_at.astimezone(entry.timezone)
        until = f"{local:%H:%M:%S}".removesuffix(":00")
    elif overdue:
        row.reminded_at, row.grace = session.now, length - entry.deadline
    else:
        row.grace += length
    states.enter(session, row, CallState.OPEN if overdue else row.state, row.held_post)
    session.journal("extension", call=row.post, seconds=max(round(length.total_seconds()), 1))
    if until:  # the thread knows of no other deadline
        extended = session.notice("extended", tags.REMINDER, call=row.post, until=until)
        outbox.queue(session, [extended])
