"""One campaign's polls and steps, and the commands."""

import asyncio
import statistics
import subprocess
import sys
import time
import tomllib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from benchmarks import samples
from benchmarks.measure import Figure, least_times, process
from pbp.games.registry import GAMES
from pbp.games.starter import starter
from pbp.games.typed_orders import read_order
from pbp.host.gm import draft_operations, views
from pbp.host.gm.status import status_of
from pbp.host.service.runner import Runner
from pbp.host.session import loaded
from pbp.render.wording import stock_wording
from pbp.store.store import Store
from pbp_engine.books.keeper import rehearse
from pbp_engine.expressions.binding import bind
from pbp_engine.expressions.odds import odds
from pbp_engine.message import Illegal


async def _paste(board: samples.Board, runner: Runner) -> str:
    drafts = await runner.transact(draft_operations.drafts)
    for draft in drafts:
        board.say(draft.body, "GM", "gm000000")
    await runner.tick()
    return drafts[-1].body if drafts else ""


def poll(folder: Path) -> Iterator[Figure]:
    async def measure() -> list[Figure]:
        boards = [samples.Board(samples.dat(posts)) for posts in (10, 990)]
        async with (
            samples.war_on(boards[0], folder / "a") as short,
            samples.war_on(boards[1], folder / "b") as long,
        ):
            pairs = [*zip(boards, (short, long), strict=True)]
            for board, runner in pairs:
                await _paste(board, runner)
                board.served = 0
            costs: list[list[float]] = [[], []]
            for _ in range(30):
                for (board, runner), spent in zip(pairs, costs, strict=True):
                    board.say("支援")
                    start = time.perf_counter()
                    await runner.tick()
                    spent.append(time.perf_counter() - start)
        times = [statistics.median(spent) for spent in costs]
        return [
            Figure(
                f"a poll at 990 posts ({times[1] * 1000:.1f} ms) / at 10", times[1] / times[0], 1.2
            ),
            Figure("the same in bytes", boards[1].served / boards[0].served, 1.2),
        ]

    yield from asyncio.run(measure())


def calls(folder: Path) -> Iterator[Figure]:
    async def seconds(count: int, attempt: int) -> float:
        board = samples.Board(samples.dat(1))
        async with samples.war_on(board, folder / f"{count}-{attempt}", "free") as runner:
            for number in range(count):
                call = f"その{count + attempt + number}\n1.森\n2.宿\n↓1"
                board.say(call, f"GM </b>◆{samples.GM_TRIP} <b>", "gm000000")
                board.say("宿で")
            start = time.perf_counter()
            await runner.tick()
            spent = time.perf_counter() - start
            assert len(await runner.transact(lambda campaign: campaign.store.unsent())) > count
        return spent

    few, many = (min(asyncio.run(seconds(n, each)) for each in range(3)) for n in (30, 300))
    yield Figure(f"300 calls that are read at once ({many:.2f} s) / 30", many / few, 12)


def books(folder: Path) -> Iterator[Figure]:
    """Time the texts that are slowest to answer, and the slowest odds that are not refused."""

    def slowest(work: Callable[[str], object], texts: list[str]) -> float:
        times = []
        for text in texts:
            start = time.perf_counter()
            with suppress(Illegal):
                work(text)
            times.append(time.perf_counter() - start)
        return max(times)

    game, data = GAMES["free"], tomllib.loads(starter("free", "ja", "adventure"))
    story = game.start({k: v for k, v in data.items() if k not in ("rules", "language")})
    wording = stock_wording("free", "ja")
    pieces = ["1+", "(", "1d6+", "a ", "あ1", "HP-1 ", "if(1,", "- ", "{", "筋力+", "x1 ", "1 or "]
    texts = [(piece * 500)[:495] + end for piece in pieces for end in ("", "1d6")]
    ordered = slowest(
        lambda text: rehearse(
            read_order(text, story.campaign, story.books, wording), story.campaign, story.books
        ),
        texts,
    )
    yield Figure(f"the slowest of {len(texts)} orders of 500 characters, in s", ordered, 1)
    dice = ["17d100", "280d6", "20d10kh5", "30d20kh15", "1d300*1d300", "10r6>=2", "5u20[11]"]
    dice += ["1d100000", "choice4[1-20]", "100d100", "500d2kh250"]
    reckoned = slowest(lambda text: odds(bind(text)), dice)
    yield Figure(f"the slowest odds of {len(dice)} large rolls, in s", reckoned, 3)


def opening(folder: Path) -> Iterator[Figure]:
    async def with_journal(entries: int) -> Runner:
        async with samples.war_on(samples.Board(samples.dat(1)), folder / str(entries)) as runner:
            rows = [("event", {"event": "DayBegan", "public": True, "text": "あ" * 100})] * entries
            await runner.transact(lambda campaign: campaign.store.journal(campaign.now, rows))
        return runner

    def open_it(runner: Runner, entries: int) -> None:
        with (
            closing(Store(folder / str(entries) / "war.db")) as store,
            loaded(store, runner.entry, runner.file, datetime.now(UTC)) as campaign,
        ):
            status_of(campaign)
            views.overview(campaign)

    works = [partial(open_it, asyncio.run(with_journal(n)), n) for n in (100, 100_000)]
    small, large = least_times(works, 40)
    yield Figure(
        f"open a campaign of 100,000 entries ({large * 1000:.1f} ms) / of 100", large / small, 1.2
    )


def simulate(folder: Path) -> Iterator[Figure]:
    for rules in ("grail", "domination"):
        (folder / rules).write_text(starter(rules, "ja"), encoding="utf-8")

    def seconds(rules: str, games: int, jobs: int) -> float:
        options = ["--games", games, "--seed", 1, "--jobs", jobs]
        return process([sys.executable, "-m", "pbp", "simulate", folder / rules, *options]).seconds

    one, two = (seconds("grail", 2000, jobs) for jobs in (1, 2))
    # Shared cores slow each other, and two runs with nothing in common show by how much.
    with ThreadPoolExecutor() as threads:
        apart = max(threads.map(lambda _: seconds("grail", 1000, 1), range(2)))
    yield Figure(
        f"simulate Grail on two cores / on one ({2000 / one:.0f} games a second; "
        f"two separate runs give {one / apart:.2f})",
        one / two,
        1.7,
        True,
    )
    yield Figure(
        "simulate Domination on one core, games a second",
        200 / seconds("domination", 200, 1),
        10,
        True,
    )


def start(folder: Path) -> Iterator[Figure]:
    commands = [
        ["-c", "pass"],
        ["-m", "pbp", "--help"],
        ["-m", "pbp", "trip", "key"],
        ["-m", "pbp", "trip", "a longer key"],
    ]
    works = [
        partial(subprocess.run, [sys.executable, *c], stdout=subprocess.DEVNULL, check=True)
        for c in commands
    ]
    bare, *others = least_times(works, 20)
    for command, seconds in zip(commands[1:], others, strict=True):
        yield Figure(
            f"{' '.join(command[1:])} ({seconds * 1000:.0f} ms) / python -c pass",
            seconds / bare,
            10,
        )
