"""Measurements from inside one tree, which `comparing` runs as a script under each of two.

So this file uses only what release 0.1.0 has too: its commands, and the helpers of its benchmarks.
"""

import asyncio
import gc
import json
import re
import statistics
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path

import aiohttp
import tomlkit

from benchmarks import playing, samples

try:
    from pbp.games.grail.standins import GrailStandIns
except ImportError:  # the release has them elsewhere
    from pbp.demo.standins import StandIns as GrailStandIns

_CHATTER = 900
_LINK = re.compile(r"(http\S+/)\?token=[\w-]+")


class War:
    """The Grail starter on a made-up board, with stand-ins who answer its calls."""

    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, self.seed, self.call = folder, seed, ""
        self.board = samples.Board(samples.dat(1))
        self.board.app.router.add_get("/anka/dat/{key}.dat", self.board._dat)

    @asynccontextmanager
    async def running(self) -> AsyncIterator["War"]:
        async with samples.war_on(self.board, self.folder) as self.runner:
            self.players = GrailStandIns(self.runner.file.wording, self.seed)
            entry = self.runner.entry
            settings = {"name": "war", "file": "war.toml", "thread": str(entry.thread)}
            settings |= {"limits": entry.limits, "rulings": "auto", "poll": "1h"}
            config = {"state": ".", "console": {"port": 0}, "campaign": [settings]}
            (self.folder / "scheduler.toml").write_text(tomlkit.dumps(config), "utf-8")
            yield self

    async def step(self) -> float | None:
        """Answer the call, and give the time from the board's reply to the commit."""
        self.call = await playing._paste(self.board, self.runner) or self.call
        if self.runner.status.state == "finished":
            return None
        for _, body in self.players.posts_for(self.call):
            self.board.say(body)
        await self.runner.tick()
        return time.perf_counter() - self.board.served_at

    async def move_to(self, key: int) -> None:
        self.board.raw = b"".join(samples.line(n + 1, "支援") for n in range(_CHATTER))
        url = str(self.runner.entry.thread).removesuffix("1/") + f"{key}/"
        moving = await self.pbp("gm", "war", "move", url, "--yes")
        await moving.communicate()
        assert moving.returncode == 0
        await self.runner.tick()
        self.call = await playing._paste(self.board, self.runner) or self.call

    async def pbp(self, *arguments: str) -> asyncio.subprocess.Process:
        return await asyncio.create_subprocess_exec(
            sys.executable, "-m", "pbp", *arguments, cwd=self.folder, stdout=asyncio.subprocess.PIPE
        )


async def latency(folder: Path) -> float:
    times = []
    for seed in range(6):
        async with War(folder / str(seed), seed).running() as war:
            while seconds := await war.step():
                times.append(seconds)
    return statistics.quantiles(times, n=20)[-1]


async def commands(folder: Path) -> list[float]:
    """Time `python -c pass`, `pbp status` and `pbp gm war draft`, while a draft waits."""

    async def seconds(*arguments: str) -> float:
        start, quiet = time.perf_counter(), asyncio.subprocess.DEVNULL
        process = await asyncio.create_subprocess_exec(
            sys.executable, *arguments, cwd=folder, stdout=quiet, stderr=quiet
        )
        assert await process.wait() == 0
        return time.perf_counter() - start

    every = [("-c", "pass"), ("-m", "pbp", "status"), ("-m", "pbp", "gm", "war", "draft")]
    async with War(folder, 1).running() as war:
        for _ in range(10):
            await war.step()
        rounds = [[await seconds(*each) for each in every] for _ in range(12)]
    return [*map(min, zip(*rounds, strict=True))]


async def threads(folder: Path) -> list[list[float]]:
    """Time a step and the console's page, in the same war after 3 threads and after 30."""
    async with AsyncExitStack() as stack:
        wars = []
        for count in (3, 30):
            war = await stack.enter_async_context(War(folder / str(count), 1).running())
            for key in range(2, count + 1):
                await war.move_to(key)
            wars.append(war)
        steps = await _compared([war.step for war in wars])
        visits = [await stack.enter_async_context(_console(war)) for war in wars]
        pages = await _compared([partial(_page_time, *visit) for visit in visits])
    return [pages, steps]


async def _compared(works: Sequence[Callable[[], Awaitable[float]]]) -> list[float]:
    """Give the second work's median time, and its ratio to the first's.

    Whichever goes first warms the caches for the other, so each does so in half of the rounds.
    """
    (few, many), times, ratios = works, [], ([], [])
    for number in range(24):
        spent = {work: await work() for work in (works if number % 2 else works[::-1])}
        times.append(spent[many])
        ratios[number % 2].append(spent[many] / spent[few])
    return [statistics.median(times), statistics.geometric_mean(map(statistics.median, ratios))]


@asynccontextmanager
async def _console(war: War) -> AsyncIterator[tuple[aiohttp.ClientSession, str]]:
    run = await war.pbp("run", "--no-browser")
    try:
        while not (link := _LINK.search((await run.stdout.readline()).decode())):
            assert not run.stdout.at_eof()
        async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as browser:
            await browser.get(link[0], raise_for_status=True)
            yield browser, f"{link[1]}c/war/"
    finally:
        with suppress(ProcessLookupError):
            run.kill()
        await run.wait()


async def _page_time(browser: aiohttp.ClientSession, url: str) -> float:
    start = time.perf_counter()
    async with browser.get(url, raise_for_status=True) as page:
        await page.read()
    return time.perf_counter() - start


if __name__ == "__main__":
    probe = {"latency": latency, "commands": commands, "threads": threads}[sys.argv[1]]
    gc.collect()
    gc.freeze()  # as `pbp run` does once it has started
    print(json.dumps(asyncio.run(probe(Path.cwd()))))
