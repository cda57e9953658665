"""The values that `pbp.api` returns. docs/library.md describes each field, and they stay."""

from dataclasses import dataclass

from pbp.post import Post


@dataclass(frozen=True)
class Thread:
    title: str
    posts: tuple[Post, ...]
    notes: tuple[str, ...] = ()
    following: tuple["Thread", ...] = ()
    """A blog's digest may quote several threads, and these come after the first."""


@dataclass(frozen=True)
class Verdict:
    post: int
    verdict: str
    reason: str


@dataclass(frozen=True)
class Count:
    value: int | str | None
    posts: tuple[int, ...]


@dataclass(frozen=True)
class Result:
    """A result's fields are the keys of ``pbp tally --json``."""

    status: str
    post: int | None
    value: int | str | None = None
    label: str = ""
    die: int | None = None
    reason: str | None = None
    counts: tuple[Count, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    row: str | None = None
    rank: int | None = None
    option: int | None = None
    leftover: str | None = None


@dataclass(frozen=True)
class JudgedPost:
    post: Post
    verdict: str
    reason: str


@dataclass(frozen=True)
class Tally:
    results: tuple[Result, ...]
    text: str
    """The text is the result to paste into the thread."""
    understood: tuple[str, ...]
    """These lines restate the call's terms, or else say why there is nothing to settle."""
    posts: tuple[JudgedPost, ...]
    explanation: tuple[str, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Roll:
    """A roll's fields, but for the last three, are the keys of ``pbp verify --json``."""

    call: int | None
    answer: int | None
    reveal: int | None
    key: str | None
    hidden: int | None
    posted: int | None
    value: int | None
    ok: bool | None
    problem: str | None
    status: str
    source: str | None
    notes: tuple[str, ...]
    comma: int | None
    purpose: str | None
    faces: tuple[tuple[int, ...], ...]
    thread: int
    """The call is in the source at this place, from 1."""
    working: str
    verdict: str


@dataclass(frozen=True)
class Campaign:
    opening: int
    gm: str
    counts: bool
    rolls: tuple[Roll, ...]
    heading: str
    totals: tuple[str, ...]


@dataclass(frozen=True)
class Verification:
    ok: bool
    conclusion: str
    campaigns: tuple[Campaign, ...]

    @property
    def rolls(self) -> tuple[Roll, ...]:
        """List the rolls of the campaigns that count."""
        return tuple(roll for each in self.campaigns if each.counts for roll in each.rolls)


@dataclass(frozen=True)
class Throw:
    """A throw's fields, but for the last, are the keys of ``pbp dice --json``."""

    value: bool | int | str | tuple[str, ...]
    success: bool | None
    text: str
    following: tuple["Throw", ...] = ()
    """An expression such as ``x3 2d6`` is thrown several times, and these come after the first."""
