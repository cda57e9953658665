"""A thread named on the command line: a URL or a saved file."""

import asyncio
from dataclasses import replace
from pathlib import Path

from pbp.boards.address import Address
from pbp.boards.dat import Thread, parse_file
from pbp.errors import BadInput


def read_source(source: str) -> Thread:
    thread = asyncio.run(_download(source)) if "://" in source else _saved(source)
    if all(post.deleted for post in thread.posts):
        raise BadInput(f"{source}: no posts found; give a 2ch-compatible thread's URL or its dat")
    return thread


def _saved(source: str) -> Thread:
    try:
        return replace(parse_file(Path(source).read_bytes()), key=Path(source).stem)
    except OSError as error:
        raise BadInput(f"{source}: {error.strerror}; give a thread's URL or a dat file") from None


async def _download(url: str) -> Thread:
    from pbp.boards.client import Client  # aiohttp is slow to import, and files do not need it

    try:
        address = Address.parse(url)
    except ValueError as error:
        raise BadInput(str(error)) from None
    async with Client() as client:
        thread = parse_file(await client.whole(address))
        return replace(thread, key=address.key, read_at=client.clock(address))
