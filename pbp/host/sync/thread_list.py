"""What a board's list of threads tells: whether one has dropped, and whether the next is there."""

from dataclasses import replace

from pbp.anchors.language.words import bare
from pbp.boards.address import Address
from pbp.boards.client import Client
from pbp.boards.dialect import Gone
from pbp.boards.lines import Bookmark, Fetched
from pbp.dice import marks
from pbp.messages import Message
from pbp.store.rows import OutboxRow

_MOST_LOOKALIKES = 3


async def fetch_or_dropped(
    client: Client, address: Address, read: Bookmark, last: Bookmark
) -> Fetched:
    """Fetch a thread that has been read up to `last`. A 404 alone may be a bad moment."""
    try:
        return await client.fetch(address, read)
    except Gone:
        titles = await client.titles(address)
        if titles is None or address.key in titles:
            raise
        return nothing_new(client, address, last)


def nothing_new(client: Client, address: Address, last: Bookmark) -> Fetched:
    """What a fetch of a thread that has dropped comes to."""
    return Fetched([], False, last, client.visitor.clock(address.host), ending="dropped")


async def seek(client: Client, address: Address, opener: OutboxRow) -> Address | Message | None:
    """The thread that `opener` has started, or else why the bot should start none."""
    titles = await client.titles(address)
    if titles is None:
        return Message("reason.handover.no_list")
    wanted = bare(opener.title or "")
    alike = [
        replace(address, key=key)
        for key, title in sorted(titles.items())
        if int(key) > int(address.key) and bare(title).startswith(wanted)
    ]
    for candidate in alike[:_MOST_LOOKALIKES]:
        posts = (await client.thread(candidate)).posts
        if posts and opener.serial in marks.serials(posts[0].body):
            return candidate
    return Message("reason.handover.taken", url=alike[0]) if alike else None
