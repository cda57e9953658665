"""What settles a call, apart from the posts: its own terms, the thread's customs, and the GM."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta, tzinfo
from enum import StrEnum
from typing import Literal

from pbp.anchors.die import Die

FARTHEST = 1000
"""How many posts below itself a call may point."""

Tie = Literal["first", "runoff", "gm"]


class Method(StrEnum):
    TAKE = "take"
    """The answer at each target, or the next one below it. With no target, all that are in time."""
    TOTAL = "total"
    """The same, with their dice or numbers added up."""
    VOTE = "vote"
    FIRST_TO = "first-to"
    HIGHEST = "highest"
    LOWEST = "lowest"

    @property
    def takes(self) -> bool:
        return self in (Method.TAKE, Method.TOTAL)

    @property
    def votes(self) -> bool:
        return self in (Method.VOTE, Method.FIRST_TO)


@dataclass(frozen=True)
class Terms:
    """What a call says about how it is decided."""

    method: Method = Method.TAKE
    targets: tuple[int, ...] = (1,)
    """Counted from the call's post, in rising order. With none, any post below it counts."""
    votes: int = 0
    """To reach, with `Method.FIRST_TO`."""
    lasts: timedelta | None = None
    until: time | None = None
    die: Die | None = None
    no_repeat: bool = False
    runoff: bool = False
    """It follows a tie, so it must not end in another."""

    @property
    def one_post(self) -> bool:
        return self.method is Method.TAKE and len(self.targets) == 1

    def closes(self, stamped: datetime | None, zone: tzinfo | None) -> datetime | None:
        """When time is up for a call with this stamp. A time of day is the next such in `zone`."""
        if stamped is None or (self.until is None and self.lasts is None):
            return None
        if self.until is None:
            return stamped.astimezone(UTC) + (self.lasts or timedelta())
        local = stamped.astimezone(zone or stamped.tzinfo)
        # In the evening, 10:30 is 22:30. Summer time can make an hour come twice.
        hours = [self.until.hour]
        if 0 < self.until.hour <= 12:
            hours.append((self.until.hour + 12) % 24)
        moments = (
            datetime.combine(
                local.date() + timedelta(days=days),
                time(hour, self.until.minute, self.until.second, fold=fold),
                local.tzinfo,
            ).astimezone(UTC)
            for days in (0, 1)
            for hour in hours
            for fold in (0, 1)
        )
        ahead = sorted(moment for moment in moments if moment > stamped)
        as_written = [m for m in ahead if m.astimezone(local.tzinfo).hour == self.until.hour]
        soon = ahead[0] - stamped < timedelta(hours=3)
        return ahead[0] if soon or not as_written else as_written[0]

    def for_runoff(self) -> "Terms":
        posts = len(self.targets) if self.method is Method.VOTE else 0
        return Terms(Method.VOTE, tuple(range(1, max(posts, 3) + 1)), runoff=True)


@dataclass(frozen=True)
class Customs:
    """What holds for every call of a thread."""

    tie: Tie = "first"
    repeat_after: timedelta | None = timedelta()
    """How long after a call the last call's winner may win again. None is never."""
    wait_for_gm: bool = True
    """On an ambiguous post, where the other way is to pass it over."""
    zone: tzinfo | None = None
    """Of a time of day in a call. None is the board's."""


@dataclass
class Rulings:
    """What the GM has decided about one call."""

    meant: dict[int, str | None] = field(default_factory=dict)
    """What a post is to be read as, by its number. None passes it over."""
    chosen: dict[int, int] = field(default_factory=dict)
    """The post that decides a question, by the question's index in the call."""
    ends: int | None = None
    """No post after this one counts."""
    extension: timedelta = timedelta()
