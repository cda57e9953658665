"""What happens when nobody answers: one reminder, and a deadline later what the GM has set."""

from datetime import datetime

from pbp.host import outbox
from pbp.host.campaign import Campaign
from pbp.host.settling import close_call
from pbp.host.telling import Result, carry_on, void_key
from pbp.store.rows import CallRow


def check_deadline(campaign: Campaign, call: CallRow, watching_since: datetime) -> None:
    """The clock runs only inside `hours`, and only since the bot has been reading without a gap."""
    entry = campaign.entry
    if call.opened_at is None or call.hold or (call.reminded_at and entry.on_deadline == "wait"):
        return
    start = max(call.reminded_at or call.opened_at, watching_since)
    if entry.hours.between(start, campaign.now, entry.timezone) < entry.deadline:
        return
    if call.reminded_at is None:
        call.reminded_at = campaign.now
        campaign.store.save(call)
        outbox.queue(campaign, [campaign.notice("reminder", outbox.REMINDER, call=call.post)])
        return
    progress = campaign.progress()
    defaults = campaign.asking(progress).question.defaults()
    if entry.on_deadline == "gm" or defaults is None:
        call.hold = "overdue"
        campaign.store.save(call)
        return
    close_call(campaign, call)
    result = Result([campaign.notice("timed_out")], checks=void_key(campaign, call))
    carry_on(campaign, progress, defaults, result)
