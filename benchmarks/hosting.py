"""A real `pbp run` with a thousand campaigns on fifty boards."""

import asyncio
import os
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack
from itertools import pairwise
from pathlib import Path

import psutil
import tomlkit
from aiohttp import web

from benchmarks.measure import Figure
from pbp.boards.dat import parse_file
from pbp.games.grail.standins import GrailStandIns
from pbp.games.starter import starter
from pbp.localboard.board import NAME, Board, Submission
from pbp.localboard.server import make_app
from pbp.post import Limits
from pbp.render.wording import stock_wording
from pbp.serving import serving

BOARDS, THREADS, POLL = 50, 20, 30
MINUTES = float(os.environ.get("PBP_MINUTES", "15"))
_LIMITS = Limits(lines=100, size=9999, interval=0)


async def _answer(threads: list[tuple[Board, str]]) -> None:
    """Each of them once a poll."""
    players = GrailStandIns(stock_wording("grail", "ja"), 1)
    while True:
        for board, key in threads:
            posts = parse_file(board.dat(key) or b"").posts
            call = next((post.body for post in posts[::-1] if post.trip), "")
            for name, body in players.posts_for(call) if players.is_call(call) else ():
                board.post(key, Submission(str(len(posts)), name, "", body))
            await asyncio.sleep(POLL / len(threads))


async def _measure(folder: Path) -> list[Figure]:
    polls: dict[str, list[float]] = {}

    @web.middleware
    async def count(
        request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        polls.get(str(request.url), []).append(time.monotonic())
        return await handler(request)

    async with AsyncExitStack() as stack:
        entries, active = [], []
        for number in range(BOARDS):
            app = make_app(board := Board(folder / f"board{number}", _LIMITS))
            app.middlewares.append(count)
            root = await stack.enter_async_context(serving(app, 0))
            for index in range(THREADS):
                key = board.start_thread("war", Submission("starter", "", "", "first"))
                entries.append(
                    {
                        "name": f"war{len(entries)}",
                        "file": "war.toml",
                        "thread": f"{root}/test/read.cgi/{NAME}/{key}/",
                    }
                )
                if index % 10 == 0:
                    active.append((board, key))
                polls[f"{root}/{NAME}/dat/{key}.dat"] = []
        settings = {
            "posting": "auto",
            "rulings": "auto",
            "accept_terms": True,
            "post_interval": "0s",
        }
        config = {
            "console": {"port": 0},
            "campaign": [each | settings | {"deadline": "1d"} for each in entries],
        }
        (folder / "scheduler.toml").write_text(tomlkit.dumps(config), encoding="utf-8")
        (folder / "war.toml").write_text(starter("grail", "ja"), encoding="utf-8")
        run = psutil.Popen(
            [sys.executable, "-m", "pbp", "run"], cwd=folder, stdout=subprocess.DEVNULL
        )
        stack.callback(run.kill)
        stack.callback(asyncio.create_task(_answer(active)).cancel)
        await asyncio.sleep(MINUTES * 20)
        began, used, memory = time.monotonic(), sum(run.cpu_times()[:2]), run.memory_info().rss
        # A quiet thread is polled less on purpose after ten minutes, so the load is taken before.
        await asyncio.sleep(MINUTES * 20)
        cores = (sum(run.cpu_times()[:2]) - used) / ((halfway := time.monotonic()) - began)
        await asyncio.sleep(MINUTES * 20)
        last = run.memory_info().rss
    spans = (
        [began, *(t for t in times if began < t < halfway), halfway] for times in polls.values()
    )
    missed = sum(b - a > 1.5 * POLL for span in spans for a, b in pairwise(span))
    return [
        Figure(f"{len(entries)} campaigns, a tenth of them active: cores", cores, 0.5),
        Figure("their memory at the end, in MB", last / 1e6, 300),
        Figure(
            f"its growth from minute {MINUTES / 3:g} to {MINUTES:g}, in %",
            100 * (last / memory - 1),
            5,
        ),
        Figure("polls missed", missed, 0),
    ]


def host(folder: Path) -> Iterator[Figure]:
    yield from asyncio.run(_measure(folder))
