"""How often a board is troubled: one queue a host for posts, and polls that slow down."""

import asyncio
import time
from asyncio import sleep
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from pbp.boards.replies import Outcome, Reply
from pbp.host.delivery.in_a_row import Traffic
from pbp.host.settings.config import Entry

MARGIN_SECONDS = 2
SLOWEST = 10
"""A quiet thread, or one outside its `hours`, is read this many times less often."""
_QUIET_POLLS = 20
_MOST_DOUBLINGS = 5


@dataclass
class HostQueue:
    """Campaigns on one host share its interval, and what it has told any of them."""

    least_interval: int = 0
    told_too_soon: int = 0
    last_post: float = 0
    traffic: dict[str, dict[str, Traffic]] = field(default_factory=lambda: defaultdict(dict))
    """The latest posts by board, and by the campaign that saw them."""
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @asynccontextmanager
    async def turn(self, seconds: float) -> AsyncIterator[None]:
        async with self._lock:
            if self.least_interval:
                seconds = max(seconds, self.least_interval + MARGIN_SECONDS)
            # Never longer than the interval, even if the clock has been set back.
            await sleep(min(seconds, self.last_post + seconds - time.time()))
            yield

    def heed(self, reply: Reply, interval: int) -> None:
        """`interval` is the one that the board was thought to have."""
        too_soon = reply.outcome is Outcome.TOO_SOON
        self.told_too_soon = self.told_too_soon + 1 if too_soon else 0
        if too_soon:
            waited = min(
                time.time() - self.last_post, max(interval, self.least_interval) + MARGIN_SECONDS
            )
            named = reply.wait and reply.wait + round(waited) * reply.counts_down
            self.least_interval = max(self.least_interval, named or 2 * max(interval, 5))
        self.last_post = time.time()  # a refused try restarts the board's timer too

    @property
    def patient(self) -> bool:
        """The fourth early try draws a warning, and the sixth a ban."""
        return self.told_too_soon < 3

    def elsewhere(self, board: str, name: str) -> Traffic:
        return [
            post for other, seen in self.traffic[board].items() if other != name for post in seen
        ]


class Throttle(defaultdict[str, HostQueue]):
    def __init__(self) -> None:
        super().__init__(HostQueue)


class Polling:
    """When a thread is next worth reading. The scheduler asks once every `poll`."""

    def __init__(self, entry: Entry) -> None:
        self._entry = entry
        self._stirred = self._read_whole = datetime.now(UTC)
        self._tried: datetime | None = None
        self._failures = 0

    def stir(self) -> None:
        """Something has happened, or is about to."""
        self._stirred = datetime.now(UTC)

    def tried(self, *, failed: bool) -> None:
        self._tried, self._failures = datetime.now(UTC), self._failures + 1 if failed else 0

    @property
    def failing(self) -> bool:
        return self._failures > 0

    def slowness(self, now: datetime) -> float:
        entry = self._entry
        quiet = (now - self._stirred) / (entry.poll * _QUIET_POLLS)
        if quiet > 1 and not entry.hours.include(now, entry.timezone):
            return SLOWEST
        return min(max(quiet, 1), SLOWEST)

    def is_due(self) -> bool:
        now, entry = datetime.now(UTC), self._entry
        if self._tried is None or now < self._tried:
            return True
        if not entry.hours.include(self._tried, entry.timezone) and entry.hours.include(
            now, entry.timezone
        ):
            self.stir()
        polls = max(self.slowness(now), 2 ** min(self._failures, _MOST_DOUBLINGS))
        return polls < 2 or now - self._tried >= entry.poll * (polls - 0.5)

    def wants_it_whole(self) -> bool:
        """An edit of the same size, or a gap on したらば, shows in no other way."""
        now = datetime.now(UTC)
        return now - self._read_whole >= self._entry.recheck * self.slowness(now)

    def read_whole(self) -> None:
        self._read_whole = datetime.now(UTC)

    @property
    def longest_gap(self) -> timedelta:
        """A longer gap between two reads means that the computer slept."""
        return self._entry.poll * (SLOWEST + 1) + timedelta(minutes=2)
