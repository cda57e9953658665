"""APScheduler, kept to the monotonic clock. By itself it goes by the time of day."""

import asyncio
import time
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.base import BaseTrigger

_JUMP_SECONDS = 1


class Every(BaseTrigger):  # type: ignore[misc]
    """An interval that skips what was missed. APScheduler's own would count through every run."""

    def __init__(self, interval: timedelta) -> None:
        self._interval = interval

    def get_next_fire_time(self, previous: datetime | None, now: datetime) -> datetime:
        in_step = previous is not None and previous + self._interval > now
        return (previous if previous and in_step else now) + self._interval


def _time_of_day_ahead() -> float:
    return time.time() - asyncio.get_running_loop().time()


class SteadyScheduler(AsyncIOScheduler):  # type: ignore[misc]
    """When the computer's clock is set back, each job is moved back with it."""

    def __init__(self) -> None:
        super().__init__(timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None})
        self._loop, self._ahead = asyncio.get_running_loop(), _time_of_day_ahead()

    def wakeup(self) -> None:
        self._loop.call_soon_threadsafe(self._follow_the_clock)
        super().wakeup()

    def _follow_the_clock(self) -> None:
        before, self._ahead = self._ahead, _time_of_day_ahead()
        if (back := before - self._ahead) > _JUMP_SECONDS and self.running:
            for job in self.get_jobs():
                job.modify(next_run_time=job.next_run_time - timedelta(seconds=back))
