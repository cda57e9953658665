"""One step: board -> posts -> verdict -> answer -> engine -> text -> outbox, in one transaction."""

from datetime import datetime

from pbp.anchors.resolver import GRACE
from pbp.boards.client import Fetched
from pbp.host.campaign import Campaign
from pbp.host.cases import close_call
from pbp.host.deadlines import check_deadline
from pbp.host.reading import take_in
from pbp.host.settling import settle_call
from pbp.host.telling import Result, publish


def step(
    campaign: Campaign, fetched: Fetched, watching_since: datetime, *, recheck: bool = False
) -> None:
    """With no new post and no `recheck`, it only looks at the clock, and mostly writes nothing."""
    news = bool(fetched.lines) and (fetched.first > 1 or fetched.bookmark != campaign.bookmark)
    if news:
        take_in(campaign, fetched)
    for call in campaign.store.open_calls():
        if call.for_gm:
            # The GM may have switched to automatic rulings while this one waited.
            if recheck and campaign.entry.rulings == "auto" and not call.hold:
                close_call(campaign, call)
                publish(campaign, campaign.progress(), Result())
        elif call.post is not None:
            time_is_up = call.closes_at and not call.hold and fetched.at >= call.closes_at + GRACE
            if news or recheck or time_is_up:
                settle_call(campaign, call, fetched.at)
            if call.state == "open":
                check_deadline(campaign, call, fetched.at, watching_since)
