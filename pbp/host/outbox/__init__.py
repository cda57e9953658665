"""Posts that wait to go out.

A post is a `draft` until it is `sending`, and from then on it cannot be withdrawn. Only finding
its serial in the thread makes it `sent`: a board's reply proves nothing either way.
"""

import re
from collections.abc import Callable, Collection, Sequence

from pbp.boards.dialect import Message
from pbp.dice import keys, marks
from pbp.host.session import Campaign
from pbp.render.layout import STORY, Passage, body_of, lay_out
from pbp.store.rows import CallRow, OutboxKind, OutboxRow

CALL = "call"
ENDING = "ending"
REMINDER = "reminder"
"""Tags of the passages that no revision keeps."""


def add(campaign: Campaign, passages: Sequence[Passage], kind: OutboxKind = "post") -> OutboxRow:
    """One post, which the passages are known to fit."""
    serial = marks.nth_serial(campaign.row.secret, campaign.store.posts_queued())
    return campaign.store.save(OutboxRow(serial, [(p.text, p.tag) for p in passages], kind))


def queue(
    campaign: Campaign, passages: Sequence[Passage], call: CallRow | None = None
) -> list[OutboxRow]:
    """With `call`, the last passage is that call's."""
    rows = [add(campaign, post) for post in lay_out(passages, campaign.thread.limits)]
    if call:
        rows[-1].call = call.id
        rows[-1].key_index = campaign.row.keys_spent if call.dice == "trip" else None
        campaign.store.save(rows[-1])
    return rows


def passages_of(rows: Sequence[OutboxRow]) -> list[Passage]:
    return [Passage(text, tag) for row in rows for text, tag in row.passages]


def withdraw(campaign: Campaign, *rows: OutboxRow) -> None:
    for row in rows:
        row.state = "withdrawn"
        campaign.store.save(row)


def release(campaign: Campaign, *rows: OutboxRow) -> None:
    for row in rows:
        row.state = "released"
        campaign.store.save(row)


def _changeable(campaign: Campaign, kind: OutboxKind = "post") -> list[OutboxRow]:
    return [row for row in campaign.store.unsent(kind) if row.state != "sending"]


def take_back(campaign: Campaign, tags: Collection[str]) -> tuple[list[Passage], set[str]]:
    """Withdraw all that has not gone out. Returns what is left to say, and the tags dropped."""
    rows, unwanted = _changeable(campaign), {*tags, CALL, ENDING, REMINDER}
    withdraw(campaign, *rows)
    kept = [passage for passage in passages_of(rows) if passage.tag not in unwanted]
    details = _changeable(campaign, "detail")
    dropped = {p.tag for p in passages_of([*rows, *details]) if p.tag and p.tag in unwanted}
    for row in details:
        row.passages = [(text, tag) for text, tag in row.passages if tag not in tags]
        row.state = row.state if row.passages[1:] else "withdrawn"  # the first is its heading
        campaign.store.save(row)
    return kept, dropped


def drop_reminder(campaign: Campaign) -> None:
    """One that has not gone out by the time its call is settled would only confuse."""
    withdraw(campaign, *(row for row in _changeable(campaign) if row.passages[0][1] == REMINDER))


def point_elsewhere(campaign: Campaign, anchor: Callable[[int], str]) -> None:
    """Rewrite the bot's anchors in what has not gone out. A proof goes by stamps, so it stays."""

    def rewritten(text: str, tag: str | None) -> str:
        own = tag != STORY and not marks.has_mark(text)
        return re.sub(r">>([0-9]{1,6})", lambda match: anchor(int(match[1])), text) if own else text

    for row in (*_changeable(campaign), *_changeable(campaign, "detail")):
        row.passages = [(rewritten(text, tag), tag) for text, tag in row.passages]
        campaign.store.save(row)


def trip_key(campaign: Campaign, row: OutboxRow) -> str:
    secret = campaign.row.secret
    return keys.usual_key(secret) if row.key_index is None else keys.nth_key(secret, row.key_index)


def draft_of(campaign: Campaign, row: OutboxRow) -> Message:
    """A body that is kept with no try to its name is one that the board took for a duplicate."""
    if row.body and row.tries:
        body = row.body
    else:
        avoided = [*previous_bodies(campaign), *filter(None, [row.body])]
        body = body_of(passages_of([row]), row.serial, avoided)
    return Message(f"{campaign.entry.handle}#{trip_key(campaign, row)}", body, row.title)


def previous_bodies(campaign: Campaign) -> list[str]:
    """Our last post as it was sent, and the last from our ID, which the GM may have written."""
    last, thread = campaign.store.last_sent(), campaign.thread
    if last is None or last.thread != thread.id:
        return []
    posts = [] if last.post is None else campaign.store.posts(thread, last.post)
    ours = [post.body for post in posts if post.poster and post.poster == posts[0].poster]
    return [body for body in (last.body, *ours[-1:]) if body] or [p.body for p in posts[:1]]


def pause(campaign: Campaign, reason: str) -> None:
    campaign.update(paused=reason)
    campaign.journal("pause", reason=reason)
