"""The hours in which a thread is played."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from itertools import count, islice, takewhile
from zoneinfo import ZoneInfo

from pbp.errors import BadInput

_RANGE = re.compile(r"([0-9]{1,2}):([0-5][0-9]) *[-~〜–] *([0-9]{1,2}):([0-5][0-9])")


@dataclass(frozen=True)
class Hours:
    """A span from one time of day to another, maybe past midnight. Equal times mean always."""

    opens: time = time(0)
    closes: time = time(0)

    @classmethod
    def parse(cls, text: object) -> "Hours":
        match = _RANGE.fullmatch(unicodedata.normalize("NFKC", str(text)).strip())
        # In Japan one in the morning is also 25:00.
        if not match or max(int(match[1]), int(match[3])) > 30:
            raise BadInput("settings.hours", typed=text)
        first, minute, last, last_minute = map(int, match.groups())
        return cls(time(first % 24, minute), time(last % 24, last_minute))

    def _spans(self, start: datetime, zone: ZoneInfo) -> Iterator[tuple[datetime, datetime]]:
        """Give each day's span from `start` on, without end."""
        for days in count(-1):
            day = start.astimezone(zone).date() + timedelta(days=days)
            last_day = day + timedelta(days=self.closes <= self.opens)
            opens = datetime.combine(day, self.opens, zone).astimezone(UTC)
            closes = datetime.combine(last_day, self.closes, zone).astimezone(UTC)
            if closes > start:
                yield max(opens, start), closes

    def between(self, start: datetime, end: datetime, zone: ZoneInfo) -> timedelta:
        """How much of the time from `start` to `end` is inside the hours."""
        spans = takewhile(lambda span: span[0] < end, self._spans(start, zone))
        return sum((min(end, closes) - opens for opens, closes in spans), timedelta())

    def after(self, start: datetime, length: timedelta, zone: ZoneInfo) -> datetime | None:
        """When so much time inside the hours will have passed. None if that is years away."""
        for opens, closes in islice(self._spans(start, zone), 1000):
            if length <= closes - opens:
                return opens + length
            length -= closes - opens
        return None

    def include(self, moment: datetime, zone: ZoneInfo) -> bool:
        return bool(self.between(moment, moment + timedelta(microseconds=1), zone))
