"""Posting for the stand-in players, who know what any reader knows: the thread, over HTTP."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import cycle

from pbp.boards.address import Address
from pbp.boards.client import Client
from pbp.boards.lines import Bookmark
from pbp.dice import marks
from pbp.games.game import StandIns
from pbp.post import Post

_SECOND_TRY_SECONDS = 1
_VISITORS = 4


@asynccontextmanager
async def visitors() -> AsyncIterator[list[Client]]:
    """Each client has a cookie of its own, and so an ID of its own."""
    async with AsyncExitStack() as stack:
        yield [await stack.enter_async_context(Client()) for _ in range(_VISITORS)]


async def play(
    stand_ins: StandIns,
    address: Address,
    players: Sequence[Client],
    patience: float,
    poll: float,
    is_open: Callable[[], bool] = lambda: True,
) -> None:
    """Answer each call that nobody has taken up within `patience` seconds, while it `is_open`."""
    loop, in_turn = asyncio.get_running_loop(), cycle(players)
    bookmark = Bookmark()
    call: Post | None = None
    due = loop.time()
    while True:
        fetched = await players[0].fetch(address, bookmark)
        bookmark = fetched.bookmark
        for post in fetched.thread(address.key).posts:
            if post.trip and marks.serials(post.body) and stand_ins.is_call(post.body):
                call, due = post, loop.time() + patience
        if call and loop.time() >= due and is_open():
            for name, body in stand_ins.posts_for(call.body):
                await next(in_turn).post(address, name, body)
            due = loop.time() + _SECOND_TRY_SECONDS + patience / 2
        await asyncio.sleep(poll)
