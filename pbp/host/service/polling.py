"""How often a thread is read: less often when it is quiet, out of hours or failing."""

import time
from datetime import UTC, datetime, timedelta

from pbp.host.settings.config import Entry

SLOWEST = 10
"""A quiet thread, or one outside its `hours`, is read this many times less often."""
_QUIET_POLLS = 20
_MOST_DOUBLINGS = 5
_LEAST_GAP = timedelta(seconds=3)


def _since(moment: float) -> timedelta:
    return timedelta(seconds=time.monotonic() - moment)


class Polling:
    """When a thread is next worth reading. The scheduler asks once every `poll`."""

    def __init__(self, entry: Entry) -> None:
        self._entry = entry
        self._stirred = self._read_whole = time.monotonic()
        self._tried: float | None = None
        self._tried_in_hours = True
        self._failures, self._wanted = 0, False

    def reset_backoff(self) -> None:
        """Something has happened, or is about to."""
        self._stirred = time.monotonic()

    def hurry(self) -> timedelta:
        """The GM wants the thread read at once. Give how long that has to wait."""
        self.reset_backoff()
        self._wanted = True
        waited = _LEAST_GAP if self._tried is None else _since(self._tried)
        return max(_LEAST_GAP - waited, timedelta())

    def tried(self, *, failed: bool) -> None:
        self._tried, self._failures = time.monotonic(), self._failures + 1 if failed else 0
        self._tried_in_hours, self._wanted = self._in_hours(), False

    @property
    def failing(self) -> bool:
        return self._failures > 0

    def _in_hours(self) -> bool:
        return self._entry.hours.include(datetime.now(UTC), self._entry.timezone)

    def slowness(self) -> float:
        quiet = _since(self._stirred) / (self._entry.poll * _QUIET_POLLS)
        return SLOWEST if quiet > 1 and not self._in_hours() else min(max(quiet, 1), SLOWEST)

    def is_due(self) -> bool:
        if self._wanted or self._tried is None:
            return True
        if not self._tried_in_hours and self._in_hours():
            self.reset_backoff()
        polls = max(self.slowness(), 2 ** min(self._failures, _MOST_DOUBLINGS))
        return polls < 2 or _since(self._tried) >= self._entry.poll * (polls - 0.5)

    def wants_it_whole(self) -> bool:
        """An edit of the same size, or a gap on したらば, shows in no other way."""
        return _since(self._read_whole) >= self._entry.recheck * self.slowness()

    def read_whole(self) -> None:
        self._read_whole = time.monotonic()

    @property
    def longest_gap(self) -> timedelta:
        """A longer gap between two reads means that the computer slept."""
        return self._entry.poll * (SLOWEST + 1) + timedelta(minutes=2)
