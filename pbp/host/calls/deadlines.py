"""What happens when a call stays open: one reminder, and a deadline later what the GM has set."""

from datetime import datetime, timedelta

from pbp.host import outbox
from pbp.host.calls.settling import case_of, count_now
from pbp.host.session import Session
from pbp.store.rows import CallRow


def _start(session: Session, call: CallRow, watching_since: datetime) -> datetime | None:
    waits = call.reminded_at and session.entry.on_deadline == "wait"
    if call.opened_at is None or call.hold or waits:
        return None
    return max(filter(None, (call.opened_at, call.closes_at, call.reminded_at, watching_since)))


def next_deadline(session: Session, call: CallRow, watching_since: datetime) -> datetime | None:
    entry, start = session.entry, _start(session, call, watching_since)
    return start and entry.hours.after(start, entry.deadline + call.grace, entry.timezone)


def check_deadline(
    session: Session, call: CallRow, now: datetime, watching_since: datetime
) -> None:
    """Times are the board's. The clock runs only inside `hours`, and only since the bot has been
    reading without a gap. For a call that names its own time, it starts when that is up.
    """
    entry, start = session.entry, _start(session, call, watching_since)
    if not start or entry.hours.between(start, now, entry.timezone) < entry.deadline + call.grace:
        return
    if call.reminded_at is None:
        call.reminded_at, call.grace = now, timedelta()
        session.store.save(call)
        outbox.queue(session, [session.notice("reminder", outbox.REMINDER, call=call.post)])
    elif entry.on_deadline == "gm" or not (
        count_now(session, call) or case_of(session, call).go_without()
    ):
        call.hold = "overdue"
        session.store.save(call)


def extend(session: Session, call: CallRow, length: timedelta) -> None:
    """Move the time that the call names, or else its next deadline."""
    entry, until = session.entry, None
    if call.closes_at:
        # After the close, the time is added to the present.
        added = length + max(session.now - call.closes_at, timedelta())
        call.rulings.extension += added
        call.closes_at += added
        local = call.closes_at.astimezone(entry.timezone)
        until = f"{local:%H:%M:%S}".removesuffix(":00")
    elif call.hold == "overdue":
        call.reminded_at, call.grace = session.now, length - entry.deadline
    else:
        call.grace += length
    call.hold = None if call.hold == "overdue" else call.hold
    session.store.save(call)
    seconds = max(round(length.total_seconds()), 1)
    session.journal("extension", call=call.post, seconds=seconds)
    if until:  # the thread knows of no other deadline
        outbox.queue(
            session, [session.notice("extended", outbox.REMINDER, call=call.post, until=until)]
        )
