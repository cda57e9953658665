"""The times that a call names: `22:10まで`, `明日の21時まで`, `20:01から`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from pbp.anchors.language import words
from pbp.anchors.language.lazy import lazily

_DAYS_AHEAD, _WEEKDAYS = words.numbered("days_ahead"), words.numbered("weekdays")
_DATE = (
    rf"(?:(?P<ahead>{words.any_of(_DAYS_AHEAD)})|(?P<weekday>{words.any_of(_WEEKDAYS)})"
    r"|(?:20[0-9]{2}[/年년] ?)?(?P<month>1[0-2]|0?[1-9])[/月월] ?(?P<day>[0-3]?[0-9])"
    r"(?![0-9])[日일]?"
    r"|(?P<day2>[0-3]?[0-9])[日일](?![間目간차]))(?: ?\(\w{1,3}\))?"
)
_HALF = words.one_of("morning", "afternoon", "night")
_CLOCK = (
    rf"(?:(?P<half>{_HALF})の? ?)?"
    r"(?P<hour>[0-2]?[0-9]|30)(?::(?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9]))?(?![0-9])"
    r"|[時시](?![間간点])(?: ?(?P<minutes>[0-5]?[0-9])[分분]| ?(?P<thirty>[半반]))?|(?= ?[ap]m))"
    rf"(?: ?(?P<half2>[ap]m)(?![a-z]))?(?: (?P<ahead2>{words.any_of(_DAYS_AHEAD)}))?"
)
_INITIALS = words.initials("morning", "afternoon", "night", "noon", "vague_times")
_INITIALS += "".join({word[0] for word in (*_DAYS_AHEAD, *_WEEKDAYS)})
_AFTER_CLOCK = words.pattern("after_clock", before=" ?")
_MOMENT = lazily(
    rf"(?=[0-9{_INITIALS}])(?<![0-9↓>])(?:(?P<date>{_DATE})(?:の| at | )?)?"
    rf"(?:(?P<clock>{_CLOCK})|(?P<noon>{words.one_of('noon')})"
    rf"|(?P<vague>{words.one_of('vague_times')}[^↓>。]{{0,12}}?{_AFTER_CLOCK.pattern}"
    rf"|(?:(?<=until )|(?<=till )){words.one_of('vague_times')})"
    r"|(?(date)|(?!)))",
    re.IGNORECASE,
)
_BEFORE_CLOCK = words.pattern("before_clock", after=r":? ?\Z")
_BEFORE_START = words.pattern("before_start", after=r" ?\Z")
_AFTER_START = words.pattern("after_start", before=" ?", after=" ?")
_MORNING, _NIGHT = words.pattern("morning"), words.pattern("night")

_SOON = timedelta(hours=3)
_JUST_NOW = timedelta(hours=1)


@dataclass(frozen=True)
class Day:
    """A day with nothing set is any day, but its hour is meant as written."""

    ahead: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None
    overnight: bool = False
    """The time is in the night that follows it, as 25時 is."""

    def dates(self, today: date) -> Iterator[date]:
        """Yield the dates within a few weeks that the day could be, the nearest first."""
        for ahead in range(40):
            then = today + timedelta(days=ahead)
            named = (self.ahead, self.month, self.day, self.weekday)
            actual = (ahead, then.month, then.day, then.weekday())
            if all(a in (None, b) for a, b in zip(named, actual, strict=True)):
                yield then + timedelta(days=self.overnight)


@dataclass(frozen=True)
class Moment:
    clock: time
    day: Day | None = None

    def next_after(self, stamped: datetime, zone: tzinfo | None) -> datetime | None:
        """Return its next time after the stamp, or None if its day has passed or is far off."""
        local = stamped.astimezone(zone or stamped.tzinfo)
        hours = [self.clock.hour]
        # In the evening, 10:30 is 22:30.
        if 0 < self.clock.hour <= 12 and self.day in (None, Day(ahead=0)):
            hours.append((self.clock.hour + 12) % 24)
        dates = list((self.day or Day()).dates(local.date()))[:2]
        moments = (
            datetime.combine(day, self.clock.replace(hour=hour, fold=fold), local.tzinfo)
            for day in dates
            for hour in hours
            for fold in (0, 1)  # summer time can make an hour come twice
        )
        ahead = sorted(m for moment in moments if (m := moment.astimezone(UTC)) > stamped)
        as_written = [m for m in ahead if m.astimezone(local.tzinfo).hour == self.clock.hour]
        if as_written and ahead[0] - stamped >= _SOON:
            return as_written[0]
        return ahead[0] if ahead else None

    def as_a_start(self, stamped: datetime, zone: tzinfo | None) -> datetime | None:
        """A GM may be late in posting, so a start that has just passed is not tomorrow's."""
        if self.day and self.day.ahead is not None:
            return self.next_after(stamped, zone) or stamped
        return self.next_after(stamped - _JUST_NOW, zone)


@dataclass(frozen=True)
class Timed:
    kind: str
    """The kind is `since`, `until`, or `vague` for an end that no clock can tell."""
    start: int
    end: int
    moment: Moment | None = None


def times_in(line: str) -> Iterator[Timed]:
    """Yield the starts and ends that a folded line names.

    A time that is neither a start nor an end is just part of the story.
    """
    last: Timed | None = None
    for match in _MOMENT.finditer(line):
        start, end = match.span()
        before = line[max(start - 12, last.end if last else 0) : start]
        ends, begins = _AFTER_CLOCK.match(line, end), _AFTER_START.match(line, end)
        ending, beginning = _BEFORE_CLOCK.search(before), _BEFORE_START.search(before)
        opened = last is not None and last.kind == "since" and not line[last.end : start].strip()
        if match["vague"]:
            last = Timed("vague", start, end)
        elif ends or opened or (ending and not begins):
            start -= len(ending[0]) if ending else 0
            last = Timed("until", start, ends.end() if ends else end, _moment(match, whole_day=24))
        elif begins or beginning:
            start -= len(beginning[0]) if beginning else 0
            last = Timed("since", start, begins.end() if begins else end, _moment(match))
        else:
            continue
        yield last


def without_times(line: str, times: list[Timed]) -> str:
    """Blank the times out, so that their digits are taken for no target and no option.

    The line keeps its length.
    """
    pieces, position = [], 0
    for each in times:
        pieces += [line[position : each.start], "#" * (each.end - each.start)]
        position = each.end
    return "".join(pieces) + line[position:]


def _moment(match: re.Match[str], whole_day: int = 0) -> Moment:
    hour = int(match["hour"]) if match["clock"] else 12 if match["noon"] else whole_day
    minute = 30 if match["thirty"] else int(match["minute"] or match["minutes"] or 0)
    ahead, number = (match["ahead"] or match["ahead2"] or "").lower(), match["day"] or match["day2"]
    half = match["half"] or match["half2"] or (ahead if _NIGHT.search(ahead) else "")
    if half and hour <= 12 and match["clock"]:
        small_hours = _NIGHT.search(half) and hour % 12 < 6
        hour = hour % 12 + (0 if _MORNING.fullmatch(half) else 24 if small_hours else 12)
    day = Day(
        _DAYS_AHEAD.get(ahead),
        int(match["month"]) if match["month"] else None,
        int(number) if number else None,
        _WEEKDAYS.get((match["weekday"] or "").lower()),
    )
    clock = time(hour % 24, minute, int(match["second"] or 0))
    if day == Day():
        return Moment(clock, day if half and 0 < clock.hour <= 12 else None)
    return Moment(clock, replace(day, overnight=hour >= 24))
