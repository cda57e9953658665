"""How often a thread is read: less often when it is quiet, out of hours or failing."""

from datetime import UTC, datetime, timedelta

from pbp.host.settings.config import Entry

SLOWEST = 10
"""A quiet thread, or one outside its `hours`, is read this many times less often."""
_QUIET_POLLS = 20
_MOST_DOUBLINGS = 5
_LEAST_GAP = timedelta(seconds=3)


class Polling:
    """When a thread is next worth reading. The scheduler asks once every `poll`."""

    def __init__(self, entry: Entry) -> None:
        self._entry = entry
        self._stirred = self._read_whole = datetime.now(UTC)
        self._tried: datetime | None = None
        self._failures, self._wanted = 0, False

    def stir(self) -> None:
        """Something has happened, or is about to."""
        self._stirred = datetime.now(UTC)

    def hurry(self) -> datetime:
        """The GM wants the thread read at once. Give the earliest time at which it may be."""
        self.stir()
        self._wanted = True
        return max(self._stirred, self._tried + _LEAST_GAP if self._tried else self._stirred)

    def tried(self, *, failed: bool) -> None:
        self._tried, self._failures = datetime.now(UTC), self._failures + 1 if failed else 0
        self._wanted = False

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
        if self._wanted or self._tried is None or now < self._tried:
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
