"""APScheduler driving every campaign of a configuration."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from filelock import FileLock, Timeout

from pbp.boards.client import Client
from pbp.errors import BadInput, Failure
from pbp.games.catalog import read_campaign
from pbp.host.config import Config
from pbp.host.customs import check_against_game
from pbp.host.runner import Pace, Runner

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

    async def done(self) -> None:
        """Wait until no campaign can go on by itself. Raises if any has not finished."""
        while not all(  # noqa: ASYNC110 - a few reads a second, and simpler than an event
            not runner.busy and runner.status and runner.status.state in ("finished", "paused")
            for runner in self.runners
        ):
            await asyncio.sleep(0.05)
        for status in (runner.status for runner in self.runners):
            if status and status.state == "paused":
                raise Failure(f"{status.name} is paused: {status.reason}")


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
        async with Client() as client:
            runners = [
                Runner(entry, file, config.database(entry), client, pace, worker, seed)
                for entry, file in zip(config.campaigns, files, strict=True)
            ]

            async def wake() -> None:
                idle = [runner for runner in runners if not runner.busy]
                woken = await loop.run_in_executor(worker, lambda: [r for r in idle if r.woken()])
                for runner in woken:
                    scheduler.modify_job(runner.entry.name, next_run_time=datetime.now(UTC))

            for index, runner in enumerate(runners):
                poll = runner.entry.poll
                gap = min(poll / len(runners), _LONGEST_STAGGER)
                scheduler.add_job(
                    runner.tick,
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


async def run(config: Config, *, until_done: bool) -> None:
    async with running(config) as campaigns:
        await (campaigns.done() if until_done else asyncio.Event().wait())
