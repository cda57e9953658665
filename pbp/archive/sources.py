"""Threads from files and URLs, and the earlier parts that they link to."""

import asyncio
import pickle
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from pbp.archive.digest import deciding_posts, gm_posts
from pbp.archive.parts import Original, Part, Story, original_of
from pbp.boards.address import Address, is_a_link
from pbp.boards.client import Client
from pbp.boards.dialect import Unreadable
from pbp.boards.lines import Bookmark, Fetched
from pbp.boards.links import links_in
from pbp.boards.saved import parse_saved, read_saved
from pbp.errors import BadInput
from pbp.messages import Message
from pbp.post import Thread, same_series

PAUSE_SECONDS = 2
_SAYS_PREVIOUS = re.compile(r"前スレ|前回|이전|지난|continued|previous", re.IGNORECASE)
_FIRST_POSTS, _LINKS_TRIED, _HEAD = 5, 3, 30_000
_LAST = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class _Source:
    began: datetime
    path: Path
    """This holds the saved file or what was fetched: a hundred threads are too much for memory."""
    address: Address | None = None


def _began(thread: Thread) -> datetime:
    return next((post.time for post in thread.posts if post.time), _LAST)


def _saved(path: Path) -> _Source:
    with suppress(BadInput, OSError), path.open("rb") as file:
        return _Source(_began(parse_saved(file.read(_HEAD), "")), path)
    return _Source(_began(read_saved(path)), path)


def _earlier(address: Address, thread: Thread) -> list[tuple[Address, bool]]:
    """Return linked older threads, the latest first, and whether each is called the previous."""
    found: dict[Address, bool] = {}
    for post in thread.posts[:_FIRST_POSTS]:
        for url, before in links_in(post.body):
            with suppress(BadInput):
                linked = Address.parse(url, address.dialect)
                is_here = (linked.host, linked.board) == (address.host, address.board)
                if is_here and int(linked.key) < int(address.key):
                    said = _SAYS_PREVIOUS.search("\n".join(before.split("\n")[-3:]))
                    found.setdefault(replace(address, key=linked.key), bool(said))
    return sorted(found.items(), key=lambda each: (not each[1], -int(each[0].key)))[:_LINKS_TRIED]


async def _download(
    urls: Sequence[str], follow: int, scratch: Path, say: Callable[[Message], None]
) -> list[_Source]:
    sources: dict[Address, _Source] = {}
    async with Client() as client:

        async def fetch(address: Address) -> Fetched:
            await asyncio.sleep(PAUSE_SECONDS if sources and not address.on_loopback else 0)
            return await client.fetch(address, Bookmark())

        def keep(address: Address, fetched: Fetched) -> Thread:
            path, thread = scratch / str(len(sources)), fetched.thread(address.key)
            path.write_bytes(pickle.dumps(fetched))
            sources[address] = _Source(_began(thread), path, address)
            return thread

        async def previous(address: Address, thread: Thread) -> tuple[Address, Thread] | None:
            for linked, said_so in _earlier(address, thread):
                if linked in sources:
                    break
                try:
                    fetched = await fetch(linked)
                except Unreadable as error:
                    say(Message("archive.terminal.left_out", problem=error.message))
                    continue
                if said_so or same_series(thread.title, fetched.title):
                    return linked, keep(linked, fetched)
            return None

        addresses = [Address.parse(url) for url in urls]
        reached: tuple[Address, Thread] | None = None
        for address in sorted(set(addresses), key=lambda each: -int(each.key)):
            reached = address, keep(address, await fetch(address))
        while reached and follow:
            reached, follow = await previous(*reached), follow - 1
        if reached and any(linked not in sources for linked, _ in _earlier(*reached)):
            say(Message("archive.terminal.earlier_thread", url=reached[0]))
    return list(sources.values())


def _load(source: _Source, trips: Collection[str], withheld: set[int]) -> Part:
    if source.address:
        fetched: Fetched = pickle.loads(source.path.read_bytes())
        thread, original = fetched.thread(source.address.key), original_of(fetched.lines, withheld)
    else:
        thread, ending = read_saved(source.path), source.path.suffix.lower().removeprefix(".")
        # A saved page keeps its scripts, so it must not open as a page of the site.
        ending = ending if ending in ("dat", "json") else "txt"
        original = None if withheld else Original(ending, source.path.read_bytes())
    if not thread.posts:
        raise BadInput("board.empty_thread", url=source.address)
    by_gm = gm_posts(thread.posts, trips)
    url = str(source.address) if source.address else None
    return Part(thread, original, url, by_gm, deciding_posts(thread, by_gm), withheld=withheld)


def story_from(
    names: Sequence[str],
    scratch: Path,
    *,
    follow: int,
    trips: Collection[str],
    withheld: Collection[tuple[int, int]],
    say: Callable[[Message], None],
) -> Story:
    """Gather the threads, in the order in which they began."""
    sources = [_saved(Path(name)) for name in dict.fromkeys(names) if not is_a_link(name)]
    if urls := [name for name in names if is_a_link(name)]:
        sources += asyncio.run(_download(urls, follow, scratch, say))
    sources.sort(
        key=lambda source: (source.began, int(source.address.key) if source.address else 0)
    )
    return Story(
        None,
        [
            partial(_load, source, trips, {post for part, post in withheld if part == number})
            for number, source in enumerate(sources, 1)
        ],
    )
