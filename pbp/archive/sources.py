"""Threads from files and URLs, and the earlier parts that they link to."""

import asyncio
import hashlib
import pickle
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from pbp.archive.authors import is_called_the_previous
from pbp.archive.originals import Original
from pbp.archive.parts import Part, Reading, Source, Story
from pbp.boards.address import Address, is_a_link
from pbp.boards.dialect import Gone, Unreadable
from pbp.boards.lines import Bookmark, Fetched
from pbp.boards.links import links_in
from pbp.boards.saved import bytes_of, threads_in_source
from pbp.errors import BadInput
from pbp.messages import Message
from pbp.post import Thread, same_series

PAUSE_SECONDS = 2
_FIRST_POSTS, _LINKS_TRIED = 5, 3

Say = Callable[[Message], None]


def _read_file(path: Path, name: str) -> Reading:
    threads, remarks, _ = threads_in_source(raw := bytes_of(path), name, Path(name).stem)
    # A page of several threads would bring one's withheld posts back through another's copy.
    original = None if threads[1:] else Original.of_file(Path(name).suffix, raw)
    said = [Message("file.problem", path=name, problem=remark) for remark in remarks]
    return Reading([Part(thread, original) for thread in threads], said)


def file_source(path: Path, name: str | None = None) -> Source:
    """`name` is what the GM calls a file that was uploaded."""
    digest = hashlib.sha256(bytes_of(path)).hexdigest()
    return Source(digest, partial(_read_file, path, name or str(path)))


def _read_fetched(path: Path, address: Address) -> Reading:
    fetched: Fetched = pickle.loads(path.read_bytes())
    if not (thread := fetched.thread(address.key)).posts:
        raise BadInput("board.empty_thread", url=address)
    return Reading([Part(thread, Original.of_lines(fetched.lines), str(address), is_whole=True)])


def _earlier(address: Address, thread: Thread) -> list[tuple[Address, bool]]:
    """Return linked older threads, the latest first, and whether each is called the previous."""
    found: dict[Address, bool] = {}
    for post in thread.posts[:_FIRST_POSTS]:
        for url, before in links_in(post.body):
            with suppress(BadInput):
                linked = Address.parse(url, address.dialect)
                is_here = (linked.host, linked.board) == (address.host, address.board)
                if is_here and int(linked.key) < int(address.key):
                    said = is_called_the_previous(before)
                    found.setdefault(replace(address, key=linked.key), said)
    return sorted(found.items(), key=lambda each: (not each[1], -int(each[0].key)))[:_LINKS_TRIED]


async def _download(
    addresses: Sequence[Address], follow: int, scratch: Path, held: Collection[str], say: Say
) -> list[Source]:
    from pbp.boards.client import Client  # aiohttp is slow to import, and files do not need it

    sources: dict[Address, Source] = {}
    async with Client() as client:

        async def fetch(address: Address) -> Fetched:
            await asyncio.sleep(PAUSE_SECONDS if sources and not address.on_loopback else 0)
            return await client.fetch(address, Bookmark())

        def keep(address: Address, fetched: Fetched) -> Thread:
            (path := scratch / str(len(sources))).write_bytes(pickle.dumps(fetched))
            raws = [str(address).encode(), fetched.title.encode(), *(n.raw for n in fetched.lines)]
            digest = hashlib.sha256(b"\n".join(raws)).hexdigest()
            sources[address] = Source(digest, partial(_read_fetched, path, address))
            return fetched.thread(address.key)

        async def previous(address: Address, thread: Thread) -> tuple[Address, Thread] | None:
            for linked, said_so in _earlier(address, thread):
                if linked in sources:
                    break
                try:
                    fetched = await fetch(linked)
                except Unreadable as error:
                    if linked.key in held:
                        break
                    say(Message("archive.terminal.left_out", problem=error.message))
                    continue
                if said_so or same_series(thread.title, fetched.title):
                    return linked, keep(linked, fetched)
            return None

        reached: tuple[Address, Thread] | None = None
        for address in sorted(set(addresses), key=lambda each: -int(each.key)):
            try:
                reached = address, keep(address, await fetch(address))
            except Gone:
                if address.key not in held:
                    raise
        while reached and follow:
            reached, follow = await previous(*reached), follow - 1
        earlier = [linked for linked, _ in _earlier(*reached)] if reached else []
        if reached and any(each not in sources and each.key not in held for each in earlier):
            say(Message("archive.terminal.earlier_thread", url=reached[0]))
    return list(sources.values())


def story_from(
    names: Sequence[str], scratch: Path, *, follow: int, held: Collection[str], say: Say
) -> Story:
    """Gather the threads. One that its board has dropped is no error if its key is `held`."""
    sources = [file_source(Path(name)) for name in names if not is_a_link(name)]
    if addresses := [Address.parse(name) for name in names if is_a_link(name)]:
        sources += asyncio.run(_download(addresses, follow, scratch, held, say))
    return Story(None, sources)
