"""One campaign's tick: read the thread, take a step, and send what is due."""

import asyncio
import logging
import time
from asyncio import sleep
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TypeVar

from pbp.boards.client import Bookmark, Client, Unreachable
from pbp.boards.replies import Outcome, Reply
from pbp.errors import Failure
from pbp.games.catalog import CampaignFile
from pbp.host import outbox
from pbp.host.campaign import Campaign, enrol, loaded
from pbp.host.config import Entry
from pbp.host.reading import enter_thread
from pbp.host.status import Status, status_of
from pbp.host.step import step
from pbp.post import Limits
from pbp.store.store import Store

T = TypeVar("T")

log = logging.getLogger("pbp")

MARGIN_SECONDS = 2
_ASLEEP = timedelta(minutes=2)
"""A gap this much longer than `poll` means that the computer slept or the network was out."""
_CONSECUTIVE = "the board allows no more posts in a row; it goes on when somebody else posts"


class Pace:
    """One queue a host, so that campaigns on the same board share its interval."""

    def __init__(self) -> None:
        self._queues: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._last: dict[str, float] = {}

    def posted(self, host: str, at: float) -> None:
        self._last[host] = max(at, self._last.get(host, 0))

    @asynccontextmanager
    async def turn(self, host: str, seconds: float) -> AsyncIterator[None]:
        async with self._queues[host]:
            # Never longer than the interval, even if the clock has been set back.
            await sleep(min(seconds, self._last.get(host, 0) + seconds - time.time()))
            yield


class Runner:
    def __init__(
        self,
        entry: Entry,
        file: CampaignFile,
        database: Path,
        client: Client,
        pace: Pace,
        worker: Executor,
        seed: int | None = None,
    ) -> None:
        self.entry = entry
        self.status: Status | None = None
        self.busy = False
        self._file, self._database, self._seed = file, database, seed
        self._client, self._pace, self._worker = client, pace, worker
        self._store: Store | None = None
        self._version = 0
        self._limits: Limits | None = None
        self._last_read: datetime | None = None
        self._watching_since = datetime.now(UTC)
        self._least_interval = 0
        self._told_too_soon = 0
        self._blocked = False

    def woken(self) -> bool:
        """Whether the GM has written since the last tick. Call it on the worker thread."""
        try:
            return self._store is not None and self._store.version() != self._version
        except Failure:
            return False  # the next tick reports it

    def close(self) -> None:
        """Call it on the worker thread."""
        if self._store:
            self._store.close()

    async def tick(self) -> None:
        """Never raises: a fault pauses this campaign, and no other."""
        self.busy = True
        try:
            try:
                await self._tick()
            except Unreachable as error:
                trouble = f"{error}; trying again"
                self._last_read = None
                await self._with_campaign(lambda campaign: campaign.update(trouble=trouble))
            except Exception as error:
                reason = str(error) if isinstance(error, Failure) else f"a fault in pbp: {error!r}"
                await self._with_campaign(lambda campaign: outbox.pause(campaign, reason))
        except Exception as error:  # not even the pause could be stored
            self._report(
                Status(self.entry.name, "paused", str(error), str(self.entry.thread), None)
            )
        finally:
            self.busy = False

    async def _tick(self) -> None:
        version = self._version
        bookmark, idle = await self._with_campaign(self._look)
        if idle:
            self._last_read = None
            return
        recheck = self._last_read is None or version != self._version
        if self._limits is None or bookmark is None:
            self._limits = await self._client.limits(self.entry.thread)
        limits = self._limits
        while await self._read(bookmark, limits, recheck) and await self._send(limits):
            bookmark = await self._with_campaign(lambda campaign: campaign.bookmark)

    def _look(self, campaign: Campaign) -> tuple[Bookmark | None, bool]:
        row, unsent = campaign.row, campaign.store.unsent()
        self._version = campaign.store.version()
        if self.status is None and campaign.bookmark is None:
            campaign.update(paused=None)  # a new thread, or a mended URL, deserves a try
        campaign.update(language=self._file.language)
        if self._limits is None:  # the board remembers our last post, though we have restarted
            for post in (campaign.store.last_sent(), *unsent[:1]):
                if post and post.tried_at:
                    self._pace.posted(self.entry.thread.host, post.tried_at.timestamp())
        return campaign.bookmark, bool(row.paused or ((row.finished or row.closed) and not unsent))

    async def _read(self, bookmark: Bookmark | None, limits: Limits, recheck: bool) -> bool:
        """True if a post is due."""
        fetched = await self._client.fetch(self.entry.thread, bookmark or Bookmark())
        now = datetime.now(UTC)
        if self._last_read is None or now - self._last_read > self.entry.poll + _ASLEEP:
            self._watching_since = fetched.at
        self._last_read = now
        if recheck or fetched.bookmark != bookmark:
            self._blocked = False

        def take_step(campaign: Campaign) -> bool:
            if campaign.bookmark != bookmark:
                return False  # `pbp gm` has read further meanwhile, and wakes us
            if bookmark is None:
                enter_thread(campaign, limits)
            elif (thread := campaign.thread).limits != limits:
                thread.limits = limits
                campaign.store.save(thread)
            step(campaign, fetched, self._watching_since, recheck=recheck)
            campaign.update(trouble=_CONSECUTIVE if self._blocked else None)
            return not self._blocked and outbox.due(campaign) is not None

        return await self._with_campaign(take_step)

    async def _send(self, limits: Limits) -> bool:
        """True if the thread is worth reading again at once."""
        entry = self.entry
        usual = limits.interval + MARGIN_SECONDS
        interval = usual if entry.post_interval is None else entry.post_interval.total_seconds()
        async with self._pace.turn(entry.thread.host, max(interval, self._least_interval)):
            started = await self._with_campaign(outbox.start_sending)
            if started is None:
                return False
            serial, draft = started
            reply = await self._client.post(entry.thread, draft.name, draft.body)
            self._pace.posted(entry.thread.host, time.time())  # a refused try restarts its timer
        self._heed(reply, usual)
        # The fourth early try draws a warning, and the sixth a ban.
        patient = self._told_too_soon < 3

        def record(campaign: Campaign) -> None:
            outbox.take_reply(campaign, serial, reply, patient=patient)
            campaign.update(trouble=_CONSECUTIVE if self._blocked else None)

        await self._with_campaign(record)
        return reply.outcome is Outcome.POSTED

    def _heed(self, reply: Reply, usual: int) -> None:
        too_soon = reply.outcome is Outcome.TOO_SOON
        self._told_too_soon = self._told_too_soon + 1 if too_soon else 0
        if too_soon:
            self._least_interval = reply.wait + MARGIN_SECONDS if reply.wait else usual
        self._blocked = reply.outcome is Outcome.CONSECUTIVE

    async def _with_campaign(self, work: Callable[[Campaign], T]) -> T:
        """One transaction, on the worker thread."""
        now = datetime.now(UTC)

        def transact() -> tuple[T, Status]:
            if self._store is None:
                self._store = Store(self._database)
                enrol(self._store, self._file, self._seed)
            with loaded(self._store, self.entry, self._file, now) as campaign:
                if (
                    self.status is None
                    and campaign.bookmark
                    and campaign.row.file != self._file.data
                ):
                    log.info(
                        "%s: %s has changed; take that in with `pbp gm %s reload`",
                        *(self.entry.name, self._file.path, self.entry.name),
                    )
                return work(campaign), status_of(self._store, self.entry)

        result, status = await asyncio.get_running_loop().run_in_executor(self._worker, transact)
        self._report(status)
        return result

    def _report(self, status: Status) -> None:
        old, self.status = self.status, status
        if old is None or (old.state, old.reason) != (status.state, status.reason):
            reason = f": {status.reason}" if status.reason else ""
            log.info("%s: %s%s", status.name, status.state, reason)
        if status.call and (old is None or old.call != status.call):
            log.info("%s: the call at post %d is open", status.name, status.call)
