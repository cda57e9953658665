"""What settles a call, apart from the posts: its own terms, the thread's customs, and the GM."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta, tzinfo
from enum import StrEnum
from typing import Literal

from pbp.anchors.language.times import Day, Moment
from pbp.anchors.model.die import PostDie
from pbp.anchors.model.form import Reading

FARTHEST = 1000
"""A call may point at most this many posts below itself."""

Tie = Literal["first", "runoff", "gm"]


class Method(StrEnum):
    TAKE = "take"
    """Each target takes its answer, or the next one below it.

    With no target, all the answers that are in time are taken.
    """
    TOTAL = "total"
    """Answers are taken as with `TAKE`, and their dice or numbers are added up."""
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
class TieBreak:
    """The best die among the ballots for the leading options breaks the tie."""

    die: PostDie
    highest: bool = True


@dataclass(frozen=True)
class Terms:
    """Terms are what a call says about how it is decided."""

    method: Method = Method.TAKE
    targets: tuple[int, ...] = (1,)
    """Targets are counted from the call's post, in rising order.

    With none, any post below it counts.
    """
    votes: int = 0
    """One option must reach this count in `Method.FIRST_TO`, and all together in `Method.VOTE`."""
    lasts: timedelta | None = None
    until: time | None = None
    die: PostDie | None = None
    no_repeat: bool = False
    runoff: bool = False
    """The call follows a tie, so it must not end in another."""
    until_day: Day | None = None
    since: Moment | None = None
    """Posts stamped earlier do not count, and targets are counted from the first that does."""
    tie: Tie | None = None
    """The call's own rule for a tie outweighs the thread's."""
    tie_break: TieBreak | None = None
    near: int | None = None
    """With `Method.LOWEST`, what counts is the die's distance from this number."""
    ranks: Literal["highest", "lowest"] | None = None
    """The dice of the post's answers are ranked against each other, and this one is the best."""

    def bare_value(self, reading: Reading) -> int | None:
        """Return the answer's die if these terms have one, and else its number."""
        return reading.die if self.die else reading.number

    @property
    def in_a_row(self) -> bool:
        """Say whether no post lies between two of the targets."""
        return not self.targets or self.targets[-1] - self.targets[0] < len(self.targets)

    @property
    def one_post(self) -> bool:
        return self.method is Method.TAKE and len(self.targets) == 1

    def opens(self, stamped: datetime | None, zone: tzinfo | None) -> datetime | None:
        if stamped is None or self.since is None:
            return None
        opens = self.since.as_a_start(stamped, zone)
        closes = self.until and Moment(self.until, self.until_day).next_after(stamped, zone)
        # `19:00～21:00`, posted at 20:30, is under way.
        return stamped if opens and closes and not self.since.day and opens > closes else opens

    def closes(self, stamped: datetime | None, zone: tzinfo | None) -> datetime | None:
        """Return when time is up for a call with this stamp.

        A time of day is the next such in `zone`.
        """
        if stamped is None or (self.until is None and self.lasts is None):
            return None
        opens = self.opens(stamped, zone) or stamped
        if self.until is None:
            return opens.astimezone(UTC) + (self.lasts or timedelta())
        start = stamped if self.until_day else max(stamped, opens)
        return Moment(self.until, self.until_day).next_after(start, zone or stamped.tzinfo)

    def for_runoff(self) -> "Terms":
        posts = len(self.targets) if self.method is Method.VOTE else 0
        return Terms(Method.VOTE, tuple(range(1, max(posts, 3) + 1)), runoff=True)


@dataclass(frozen=True)
class Customs:
    """Customs hold for every call of a thread."""

    tie: Tie = "first"
    repeat_after: timedelta | None = timedelta()
    """The last call's winner may win again this long after a call. None means never."""
    wait_for_gm: bool = True
    """An ambiguous post waits for the GM's ruling. Otherwise it is passed over."""
    zone: tzinfo | None = None
    """A time of day in a call is read in this zone. None means the board's."""


@dataclass
class Rulings:
    """Rulings are what the GM has decided about one call."""

    meant: dict[int, str | None] = field(default_factory=dict)
    """Each post, by its number, is to be read as this text. None passes it over."""
    chosen: dict[int, int] = field(default_factory=dict)
    """Each question, by its index in the call, is decided by the post of this number."""
    ends: int | None = None
    """No post after this one counts."""
    extension: timedelta = timedelta()
