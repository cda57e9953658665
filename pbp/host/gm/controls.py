"""What a GM can do while play goes on. Calls are in `rulings`, and the past in `revisions`."""

from pbp.boards.dialect import Message
from pbp.dice import marks
from pbp.errors import Failure
from pbp.games.free.game import ENDING
from pbp.host import outbox
from pbp.host.calls.open_call import close_call
from pbp.host.calls.written import give_order, is_free, order_roll
from pbp.host.gm.rulings import call_to_rule_on, not_paused
from pbp.host.outbox import story
from pbp.host.play import NIGHT, call_again, where_things_stand
from pbp.host.session import Campaign
from pbp.host.sync import catch_up
from pbp.store.rows import OutboxRow


def waiting(campaign: Campaign) -> list[OutboxRow]:
    """In the order in which the GM should deal with them."""
    rows, thread = campaign.store.unsent(None), campaign.thread
    if campaign.row.next_url:
        return [row for row in rows if row.kind == "link"]
    first = "opener" if thread.ending or thread.handed_over else "post"
    return sorted(rows, key=lambda row: (row.kind != first, row.kind == "detail"))


def drafts(campaign: Campaign) -> list[Message]:
    return [outbox.draft_of(campaign, row) for row in waiting(campaign)]


def release(campaign: Campaign, *, everything: bool = False) -> None:
    """The first goes with whatever the GM has written round it."""
    if campaign.entry.posting == "paste":
        raise Failure('with posting = "paste" nothing is sent; copy the draft into the thread')
    by_hand = "opener" if campaign.thread.handed_over else None
    held = [row for row in waiting(campaign) if row.state == "draft" and row.kind != by_hand]
    if not held:
        raise Failure("no draft waits to be released")
    released = held if everything else held[:1]
    outbox.release(campaign, *story.wrap(campaign, held[0]), *released)
    campaign.journal("release", serials=[row.serial for row in released])


def discardable(campaign: Campaign) -> OutboxRow:
    """The next draft, if nothing depends on its being posted."""
    row = next((row for row in waiting(campaign) if row.kind != "opener"), None)
    if row is None or row.state == "sending":
        raise Failure("no draft waits")
    if row.call or any(marks.has_mark(text) for text, _ in row.passages):
        raise Failure("that draft holds a call or lines that the dice need, so it must be posted")
    return row


def discard(campaign: Campaign) -> None:
    outbox.withdraw(campaign, row := discardable(campaign))
    campaign.journal("discard", serial=row.serial)


def _free(campaign: Campaign, what: str) -> None:
    if not is_free(campaign):
        raise Failure(f'{what} by its rules; this is for a campaign with rules = "free"')


def roll(campaign: Campaign, typed: str) -> None:
    _free(campaign, f"{campaign.entry.name} rolls")
    order_roll(campaign, typed)


def end(campaign: Campaign) -> None:
    _free(campaign, f"{campaign.entry.name} ends")
    if campaign.store.open_call():
        raise Failure("a roll is open; wait for its answer, or `undo` it")
    for call in campaign.store.open_calls():
        close_call(campaign, call)
    give_order(campaign, ENDING)


def close(campaign: Campaign) -> None:
    """End the night's play with a post of where things stand. `resume` calls again."""
    not_paused(campaign)
    if campaign.row.closed or campaign.row.finished:
        call_to_rule_on(campaign)  # which says why there is none
    campaign.update(closed=True)
    call_again(campaign, where_things_stand(campaign), campaign.notice("closed", NIGHT))


def pause(campaign: Campaign) -> None:
    outbox.pause(campaign, "you paused it")


def resume(campaign: Campaign) -> None:
    thread = campaign.store.thread()
    if campaign.row.restored and not campaign.row.paused:
        catch_up.finish(campaign)
        return
    if not (campaign.row.paused or campaign.row.closed):
        raise Failure(f"{campaign.entry.name} is neither paused nor closed")
    if thread and thread.ending == "stopped":  # its owner may have opened it again
        thread.ending = thread.handed_over = None
        campaign.store.save(thread)
        outbox.withdraw(campaign, *campaign.store.unsent("opener"))
    campaign.journal("resume")
    campaign.update(crowded=0)
    for row in campaign.store.unsent(None):
        row.tries = min(row.tries, 1)
        campaign.store.save(row)
    reopening = campaign.row.closed and not campaign.row.paused
    campaign.update(paused=None, closed=campaign.row.closed and not reopening)
    if reopening:
        call_again(campaign, campaign.notice("reopened", NIGHT), where_things_stand(campaign))


def read_alerts(campaign: Campaign) -> list[str]:
    """Each is given once."""
    unseen = [alert for alert in campaign.store.alerts() if not alert.seen]
    for alert in unseen:
        alert.seen = True
        campaign.store.save(alert)
    return [alert.text for alert in unseen]
