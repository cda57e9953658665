"""How often a board is posted to: one queue a host, at the interval that the board keeps."""

import asyncio
import math
import time
from asyncio import sleep
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from pbp.boards.replies import Outcome, Reply
from pbp.host.delivery.in_a_row import Traffic

MARGIN_SECONDS = 2


@dataclass
class HostQueue:
    """Campaigns on one host share its interval, and what it has told any of them."""

    least_interval: int = 0
    told_too_soon: int = 0
    last_post: float = -math.inf
    """This is by the monotonic clock."""
    traffic: dict[str, dict[str, Traffic]] = field(default_factory=lambda: defaultdict(dict))
    """The latest posts by board, and by the campaign that saw them."""
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @asynccontextmanager
    async def turn(self, seconds: float) -> AsyncIterator[None]:
        async with self._lock:
            if self.least_interval:
                seconds = max(seconds, self.least_interval + MARGIN_SECONDS)
            await sleep(max(0, self.last_post + seconds - time.monotonic()))
            yield

    def note_earlier_post(self, ago: timedelta) -> None:
        """Take note of a post from before a restart, which a clock set back puts in the future."""
        self.last_post = max(self.last_post, time.monotonic() - max(0, ago.total_seconds()))

    def heed(self, reply: Reply, interval: int) -> None:
        """`interval` is the one that the board was thought to have."""
        too_soon = reply.outcome is Outcome.TOO_SOON
        self.told_too_soon = self.told_too_soon + 1 if too_soon else 0
        if too_soon:
            waited = min(
                time.monotonic() - self.last_post,
                max(interval, self.least_interval) + MARGIN_SECONDS,
            )
            named = reply.wait and reply.wait + round(waited) * reply.counts_down
            self.least_interval = max(self.least_interval, named or 2 * max(interval, 5))
        self.last_post = time.monotonic()  # a refused try restarts the board's timer too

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
