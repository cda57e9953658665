"""APScheduler driving every campaign of a configuration."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from logging.handlers import RotatingFileHandler
from pathlib import Path

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from filelock import FileLock, Timeout

from pbp.boards.client import Client
from pbp.errors import BadInput, Failure
from pbp.games.catalog import read_campaign
from pbp.host.config import Config
from pbp.host.customs import check_against_game
from pbp.host.pace import Pace
from pbp.host.runner import Runner

_LOG_BYTES = 5 * 2**20
_WATCH_SECONDS = 0.25
_LONGEST_STAGGER = timedelta(seconds=0.5)


@contextmanager
def only_run(state: Path) -> Iterator[None]:
    state.mkdir(parents=True, exist_ok=True)
    lock = FileLock(state / "run.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise Failure(f"{state}: another `pbp run` is using this folder; stop it first") from None
    try:
        yield
    finally:
        lock.release()


@dataclass
class Running:
    scheduler: AsyncIOScheduler
    runners: list[Runner]

    async def _until(self, idle: Callable[[Runner], object]) -> None:
        """Raises if a campaign is paused by then."""
        while not all(map(idle, self.runners)):  # noqa: ASYNC110 - simpler than an event
            await asyncio.sleep(0.05)
        for status in (runner.status for runner in self.runners):
            if status and status.state == "paused":
                raise Failure(f"{status.name} is paused: {status.reason}")

    async def done(self) -> None:
        """Wait until no campaign can go on by itself."""
        ends = ("finished", "paused")
        await self._until(lambda r: not r.busy and r.status and r.status.state in ends)

    async def stopped(self) -> None:
        """Wait until no campaign has a database left to work with."""
        await self._until(lambda runner: runner.stopped)


@asynccontextmanager
async def running(config: Config, seed: int | None = None) -> AsyncIterator[Running]:
    if not config.campaigns:
        raise BadInput("the configuration has no [[campaign]]; add one with `pbp new`")
    files = [read_campaign(entry.file) for entry in config.campaigns]
    for entry, file in zip(config.campaigns, files, strict=True):
        check_against_game(entry, file)
    # It would warn of every poll that falls in a tick that is still waiting its turn to post.
    logging.getLogger("apscheduler").setLevel(logging.CRITICAL)
    scheduler = AsyncIOScheduler(
        timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None}
    )
    loop, pace = asyncio.get_running_loop(), Pace()
    with only_run(config.state), ThreadPoolExecutor(1, "pbp-store") as worker:
        async with Client(config.state / "cookies.json") as client:
            runners = [
                Runner(entry, file, config.database(entry), client, pace, worker, seed)
                for entry, file in zip(config.campaigns, files, strict=True)
            ]

            for runner in runners:
                await runner.start()

            async def wake() -> None:
                idle = [runner for runner in runners if not runner.busy]
                woken = await loop.run_in_executor(worker, lambda: [r for r in idle if r.woken()])
                for runner in woken:
                    scheduler.modify_job(runner.entry.name, next_run_time=datetime.now(UTC))

            for index, runner in enumerate(runners):
                poll = runner.entry.poll
                gap = min(poll / len(runners), _LONGEST_STAGGER)
                scheduler.add_job(
                    runner.poll,
                    "interval",
                    seconds=poll.total_seconds(),
                    id=runner.entry.name,
                    next_run_time=datetime.now(UTC) + index * gap,
                )
            scheduler.add_job(wake, "interval", seconds=_WATCH_SECONDS)
            scheduler.start()
            try:
                yield Running(scheduler, runners)
            finally:
                scheduler.shutdown(wait=False)
                await asyncio.sleep(0)  # which is when it cancels the ticks under way
                while any(runner.busy for runner in runners):  # noqa: ASYNC110
                    await asyncio.sleep(0.01)
                await loop.run_in_executor(worker, _close, runners)


def _close(runners: list[Runner]) -> None:
    for runner in runners:
        runner.close()


@contextmanager
def _logged_in(folder: Path) -> Iterator[None]:
    handler = RotatingFileHandler(folder / "pbp.log", "a", _LOG_BYTES, 3, "utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logging.raiseExceptions = False  # a full disk is the database's to report
    logging.getLogger("pbp").addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger("pbp").removeHandler(handler)
        with suppress(OSError):
            handler.close()


async def run(config: Config, *, until_done: bool) -> None:
    with _logged_in(config.state):
        async with running(config) as campaigns:
            await (campaigns.done() if until_done else campaigns.stopped())
