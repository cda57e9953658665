"""APScheduler driving every campaign of a configuration."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import cache

from apscheduler.events import EVENT_JOB_ERROR, JobExecutionEvent

from pbp.boards.client import Client
from pbp.errors import BadInput, Failure
from pbp.faults import explanation
from pbp.files import clear_leftovers, saved_at
from pbp.games.registry import CampaignFile, read_campaign
from pbp.host.campaign_file import read_in_play
from pbp.host.delivery.throttle import Throttle
from pbp.host.gm.status import State
from pbp.host.service.process import allow_databases, log, logged_in, only_run
from pbp.host.service.runner import Runner
from pbp.host.service.steady import Every, SteadyScheduler
from pbp.host.settings.config import Config, Entry, read_config, remember
from pbp.host.settings.customs import check_against_game
from pbp.messages import Message

_WATCH_SECONDS, _MANY = 0.25, 100
_LONGEST_STAGGER = timedelta(seconds=0.5)


def _log_fault(event: JobExecutionEvent) -> None:
    if isinstance(event.exception, Exception):  # and not the cancelling of a tick at the end
        log(explanation(event.exception))


class Running:
    def __init__(self, config: Config, client: Client, worker: Executor, seed: int | None) -> None:
        self.config, self.client, self.worker = config, client, worker
        self.runners: list[Runner] = []
        self.scheduler = SteadyScheduler()
        self.scheduler.add_listener(_log_fault, EVENT_JOB_ERROR)
        self._throttle, self._seed = Throttle(), seed
        self._config_saved_at = saved_at(config.path)
        self.settings_changed = False
        """True while scheduler.toml is sound, but differs from what the campaigns go by."""
        remember(config)

    def runner(self, name: str) -> Runner | None:
        return next((each for each in self.runners if each.entry.name == name), None)

    async def follow(self, config: Config) -> None:
        """Go by this configuration without a restart. If any of it is refused, nothing changes."""
        if config.state != self.config.state:
            raise BadInput("settings.state_needs_a_restart")
        files = {}
        for entry in config.campaigns:
            runner = self.runner(entry.name)
            if runner and runner.entry.file == entry.file:
                check_against_game(entry, runner.file)
            else:
                files[entry.name] = read_in_play(entry.file, config.database(entry))
                check_against_game(entry, files[entry.name])
        self.config, self.settings_changed = config, False
        remember(config)
        entries = {entry.name: entry for entry in config.campaigns}
        for runner in [*self.runners]:
            name = runner.entry.name
            if name in files or name not in entries:
                await self.drop(name)
            elif runner.entry != entries[name]:
                await runner.adopt(entries[name])
                self.scheduler.reschedule_job(name, trigger=Every(runner.entry.poll))
        await self.add([(entries[name], file) for name, file in files.items()])

    async def drop(self, name: str) -> None:
        """Stop a campaign and close its database. `follow` starts it again."""
        if runner := self.runner(name):
            self.runners.remove(runner)
            self.scheduler.remove_job(name)
            await runner.stop()

    def hurry(self, runner: Runner) -> None:
        """Read the thread as soon as is polite."""
        job = self.scheduler.get_job(runner.entry.name)
        soonest = datetime.now(UTC) + runner.polling.hurry()
        if job and soonest < job.next_run_time:
            job.modify(next_run_time=soonest)

    async def add(self, campaigns: Sequence[tuple[Entry, CampaignFile]]) -> None:
        runners = [
            Runner(
                entry,
                file,
                self.config.database(entry),
                self.client,
                self._throttle,
                self.worker,
                self._seed,
            )
            for entry, file in campaigns
        ]
        for runner in runners:
            self.runners.append(runner)
            await runner.start()
        for index, runner in enumerate(runners):
            poll = runner.entry.poll
            self.scheduler.add_job(
                runner.poll,
                Every(poll),
                id=runner.entry.name,
                next_run_time=datetime.now(UTC)
                + index * min(poll / len(runners), _LONGEST_STAGGER),
            )

    async def wake(self) -> None:
        """Tick the campaigns that the GM has written to."""
        idle = [runner for runner in self.runners if not runner.busy]
        loop = asyncio.get_running_loop()
        for runner in await loop.run_in_executor(
            self.worker, lambda: [r for r in idle if r.has_outside_writes()]
        ):
            if runner in self.runners:
                self.scheduler.modify_job(runner.entry.name, next_run_time=datetime.now(UTC))

    async def watch_settings(self) -> None:
        """Tell of a typo in scheduler.toml now, and not when it stops the next start."""
        path, problem = self.config.path, None
        if (saved := saved_at(path)) != self._config_saved_at:
            self._config_saved_at = saved
            try:
                text = (await asyncio.to_thread(read_config, path)).text
                self.settings_changed = text != self.config.text
            except BadInput as error:
                problem = Message("settings.last_good", problem=error.message)
                self.settings_changed = False
            for runner in self.runners:
                await runner.tell_of_settings(problem)

    async def _until(self, idle: Callable[[Runner], object]) -> None:
        """Wait until every campaign is idle, and raise if one is paused by then."""
        while not (self.runners and all(map(idle, self.runners))):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        for status in (runner.status for runner in self.runners):
            if status and status.state is State.PAUSED:
                raise Failure("need.terminal.is_paused", campaign=status.name, reason=status.reason)

    async def done(self) -> None:
        """Wait until no campaign can go on by itself."""
        ends = (State.FINISHED, State.PAUSED)
        await self._until(lambda r: not r.busy and r.status and r.status.state in ends)

    async def stopped(self) -> None:
        """Wait until no campaign has a database left to work with."""
        await self._until(lambda runner: runner.stopped)


@asynccontextmanager
async def running(config: Config, seed: int | None = None) -> AsyncIterator[Running]:
    alone = cache(read_campaign)  # a thousand campaigns may share one file

    def read(entry: Entry) -> CampaignFile:
        with suppress(BadInput):
            return alone(entry.file)
        return read_in_play(entry.file, config.database(entry))

    files = [*map(read, config.campaigns)]
    allow_databases(len(files))
    for entry, file in zip(config.campaigns, files, strict=True):
        check_against_game(entry, file)
    # It would warn of every poll that falls in a tick that is still waiting its turn to post.
    logging.getLogger("apscheduler").setLevel(logging.CRITICAL)
    with (
        only_run(config.state),
        logged_in(config.state),
        ThreadPoolExecutor(1, "pbp-store") as worker,
    ):
        for folder in (config.path.parent, config.state, config.backups):
            clear_leftovers(folder)
        async with Client(config.state / "cookies.json") as client:
            campaigns = Running(config, client, worker, seed)
            scheduler, runners = campaigns.scheduler, campaigns.runners
            scheduler.start()
            try:
                await campaigns.add([*zip(config.campaigns, files, strict=True)])
                watch = _WATCH_SECONDS if len(runners) < _MANY else 1
                scheduler.add_job(campaigns.wake, Every(timedelta(seconds=watch)))
                scheduler.add_job(campaigns.watch_settings, Every(timedelta(seconds=1)))
                yield campaigns
            finally:
                scheduler.shutdown(wait=False)
                await asyncio.sleep(0)  # which is when it cancels the ticks under way
                while any(runner.busy for runner in runners):  # noqa: ASYNC110
                    await asyncio.sleep(0.01)
                await asyncio.get_running_loop().run_in_executor(worker, _close, runners)


def _close(runners: list[Runner]) -> None:
    for runner in runners:
        runner.close()
