"""A thread named on the command line: a URL or a saved file."""

import asyncio
from pathlib import Path

from pbp.boards.address import Address
from pbp.boards.dat import Thread, parse_file
from pbp.errors import BadInput


def read_source(source: str) -> Thread:
    raw = asyncio.run(_download(source)) if "://" in source else _saved(source)
    thread = parse_file(raw)
    if all(post.deleted for post in thread.posts):
        raise BadInput(f"{source}: no posts found; give a 2ch-compatible thread's URL or its dat")
    return thread


def _saved(source: str) -> bytes:
    try:
        return Path(source).read_bytes()
    except OSError as error:
        raise BadInput(f"{source}: {error.strerror}; give a thread's URL or a dat file") from None


async def _download(url: str) -> bytes:
    from pbp.boards.client import Client  # aiohttp is slow to import, and files do not need it

    try:
        address = Address.parse(url)
    except ValueError as error:
        raise BadInput(str(error)) from None
    async with Client() as client:
        return await client.whole(address)
