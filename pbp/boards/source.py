"""A thread named on the command line: a URL or a saved file."""

import asyncio
from pathlib import Path

from pbp.boards.address import Address, is_a_link
from pbp.boards.saved import SourceThreads, bytes_of, read_saved, threads_in_source
from pbp.errors import BadInput
from pbp.post import Thread


def read_source(source: str) -> Thread:
    return asyncio.run(_download(source)) if is_a_link(source) else read_saved(Path(source))


def read_threads(source: str) -> SourceThreads:
    """Read a source that may also be a blog's digest."""
    if is_a_link(source):
        return SourceThreads([asyncio.run(_download(source))])
    return threads_in_source(bytes_of(Path(source)), source, Path(source).stem)


async def _download(url: str) -> Thread:
    from pbp.boards.client import Client  # aiohttp is slow to import, and files do not need it

    address = Address.parse(url)
    async with Client() as client:
        thread = await client.thread(address)
    if not thread.posts:
        raise BadInput("board.empty_thread", url=url)
    return thread
