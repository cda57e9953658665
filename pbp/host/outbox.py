"""Posts that wait to go out.

A post is a `draft` until it is `sending`, and from then on it cannot be withdrawn. Only finding
its serial in the thread makes it `sent`: a board's reply proves nothing either way.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pbp.boards.replies import Outcome, Reply
from pbp.dice import keys, marks
from pbp.host.campaign import Campaign
from pbp.render.layout import Passage, body_of, lay_out
from pbp.store.rows import CallRow, OutboxRow

CALL = "call"
ENDING = "ending"
REMINDER = "reminder"
"""Tags of the passages that no revision keeps."""
STORY = "story"
"""The tag of the GM's own words, in which a free campaign looks for calls."""

MOST_TRIES = 3
THREAD_CLOSED = "the thread takes no more posts: put the next one's URL in `thread`, and restart"

_REFUSALS = {
    Outcome.CONFIRM: "the board keeps asking for confirmation",
    Outcome.TOO_SOON: "the board keeps saying that it is too soon; raise post_interval",
    Outcome.DUPLICATE: "the board took the post for a duplicate",
    Outcome.OVER_LIMIT: "the post is over a limit that the board does not publish",
    Outcome.CLOSED: THREAD_CLOSED,
    Outcome.CAPTCHA: "the board wants a captcha solved",
    Outcome.BANNED: "the board has banned this address, or is about to",
    Outcome.REFUSED: "the board refused the post",
    Outcome.UNKNOWN: "the board answered with a page that pbp does not know",
}


@dataclass(frozen=True)
class Draft:
    """What goes into the board's form."""

    name: str
    body: str

    def __repr__(self) -> str:
        return "Draft()"  # the name holds a secret key


def queue(campaign: Campaign, passages: Sequence[Passage], call: CallRow | None = None) -> None:
    """With `call`, the last passage is that call's."""
    posts = lay_out(passages, campaign.thread.limits)
    for post in posts:
        serial = marks.nth_serial(campaign.row.secret, campaign.store.posts_queued())
        row = OutboxRow(serial, [(passage.text, passage.tag) for passage in post])
        if call and post is posts[-1]:
            row.call = call.id
            row.key_index = campaign.row.keys_spent if call.dice == "trip" else None
        campaign.store.save(row)


def take_back(campaign: Campaign, tags: Collection[str]) -> tuple[list[Passage], set[str]]:
    """Withdraw all that has not gone out. Returns what is left to say, and the tags dropped."""
    kept, dropped = [], set()
    for row in campaign.store.unsent():
        if row.state == "sending":
            continue
        row.state = "withdrawn"
        campaign.store.save(row)
        for text, tag in row.passages:
            if tag and (tag in tags or tag in (CALL, ENDING, REMINDER)):
                dropped.add(tag)
            else:
                kept.append(Passage(text, tag))
    return kept, dropped


def drop_reminder(campaign: Campaign) -> None:
    """One that has not gone out by the time its call is settled would only confuse."""
    for row in campaign.store.unsent():
        if row.state != "sending" and row.passages[0][1] == REMINDER:
            row.state = "withdrawn"
            campaign.store.save(row)


def trip_key(campaign: Campaign, row: OutboxRow) -> str:
    secret = campaign.row.secret
    return keys.usual_key(secret) if row.key_index is None else keys.nth_key(secret, row.key_index)


def draft_of(campaign: Campaign, row: OutboxRow) -> Draft:
    passages = [Passage(text) for text, _ in row.passages]
    body = row.body or body_of(passages, row.serial, _previous(campaign))
    return Draft(f"{campaign.entry.handle}#{trip_key(campaign, row)}", body)


def _previous(campaign: Campaign) -> list[str]:
    """Our last post as it was sent, and the last from our ID, which the GM may have written."""
    last, thread = campaign.store.last_sent(), campaign.thread
    if last is None or last.post is None or last.thread != thread.id:
        return []
    posts = campaign.store.posts(thread, last.post)
    ours = [post.body for post in posts if post.poster and post.poster == posts[0].poster]
    return [body for body in (last.body, *ours[-1:]) if body] or [p.body for p in posts[:1]]


def due(campaign: Campaign) -> OutboxRow | None:
    """The post that the bot should send now. Posts go out in order, one at a time."""
    entry, unsent = campaign.entry, campaign.store.unsent()
    if not unsent or campaign.row.paused or entry.posting == "paste" or not entry.accept_terms:
        return None
    row = unsent[0]
    if row.state == "sending":
        if row.tried_at and campaign.now - row.tried_at < entry.resend_wait:
            return None
        if row.tries >= MOST_TRIES:
            pause(campaign, f"a post was sent {MOST_TRIES} times and never showed in the thread")
            return None
        return row
    if row.state == "released":
        return row
    in_hours = row.call is None or entry.hours.include(campaign.now, entry.timezone)
    return row if entry.posting == "auto" and in_hours else None


def start_sending(campaign: Campaign) -> tuple[str, Draft] | None:
    """The serial and text of the post that is due, which is `sending` once this is committed."""
    row = due(campaign)
    if row is None:
        return None
    draft = draft_of(campaign, row)
    row.state, row.body, row.tried_at = "sending", draft.body, campaign.now
    row.tries += 1
    campaign.store.save(row)
    return row.serial, draft


def take_reply(campaign: Campaign, serial: str, reply: Reply, *, patient: bool) -> None:
    """While `patient`, being told to slow down is no reason to stop."""
    row = campaign.store.by_serial(serial)
    if row is None or row.state != "sending" or reply.outcome in (Outcome.POSTED, Outcome.UNCLEAR):
        return
    # After a page that says nothing, the post may be stored for all we know.
    if reply.outcome is not Outcome.UNKNOWN:
        row.tries -= 1
        if not row.tries:
            row.state, row.body = "released", None
        campaign.store.save(row)
    if not (
        reply.outcome is Outcome.CONSECUTIVE or (reply.outcome is Outcome.TOO_SOON and patient)
    ):
        pause(campaign, f"{_REFUSALS[reply.outcome]} ({reply.message})")


def pause(campaign: Campaign, reason: str) -> None:
    campaign.update(paused=reason)
    campaign.journal("pause", reason=reason)
