"""What a kind of board has to provide, and what it is given to do that with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

from pbp.boards.address import Address
from pbp.boards.lines import Bookmark, Fetched, Line
from pbp.boards.pages import parse_text
from pbp.boards.replies import Reply
from pbp.errors import BadInput, Failure
from pbp.files.decoding import THREAD, decode_text
from pbp.post import Limits, Thread


class Unreachable(Failure):
    """The network or the server failed. Trying again later may help."""


class Unreadable(Failure):
    """The board answered, and not with the thread. Trying again will not help."""


class Gone(Unreadable):
    """The board says that it has no such thread."""


@dataclass(frozen=True)
class Page:
    status: int
    raw: bytes
    at: datetime
    """The page came at this time by the board's clock."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """The headers' names are in lower case."""
    moved_to: str | None = None
    """A redirect led to this URL."""


class Get(Protocol):
    async def __call__(self, url: str, headers: Mapping[str, str] | None = None, /) -> Page: ...


@dataclass(frozen=True)
class FormPost:
    """This is what goes into the board's form. With a title, it starts a thread."""

    name: str
    body: str
    title: str | None = None
    mail: str = ""

    def __repr__(self) -> str:
        return "FormPost()"  # the name holds a secret key


@dataclass(frozen=True)
class Submission:
    url: str
    data: bytes = field(repr=False)
    content_type: str = "application/x-www-form-urlencoded"


class Dialect(Protocol):
    usual_limits: Limits
    """These limits hold where the board publishes none."""
    takes_bots: bool
    starts_threads: bool
    skips_numbers: bool
    known_trips: bool
    """A player can work out a key's trip away from the board."""
    always_rolls: bool
    """Every board of this kind has dice of its own, so no post need show one first."""

    async def limits(self, get: Get, address: Address) -> Limits: ...

    async def fetch(self, get: Get, address: Address, read: Bookmark) -> Fetched: ...

    async def titles(self, get: Get, address: Address) -> dict[str, str] | None:
        """Return the titles of the board's live threads by key, or None if it lists none."""

    def submission(
        self, address: Address, message: FormPost, now: datetime, confirming: Mapping[str, str]
    ) -> Submission:
        """Fill in the form.

        `confirming` has the hidden fields of a confirmation page, if one came.
        """

    def classify(self, page: Page) -> Reply: ...


def from_page(page: Page, *, dropped: bool = False) -> Fetched | None:
    """Read a thread's web page, for a board that gives nothing better."""
    if page.status != 200:
        return None
    try:  # a dialect fixes the encoding of a board's data, but not of its pages
        thread = parse_text(decode_text(page.raw, "page", THREAD))
    except BadInput:
        return None
    return of_thread(thread, page, dropped)


def of_thread(thread: Thread, page: Page, dropped: bool) -> Fetched | None:
    """Give posts that have no bytes of their own as a fetch, or None if there are none."""
    if not thread.posts:
        return None
    bookmark, lines = Bookmark(0, thread.posts[-1].number), list(map(Line.of, thread.posts))
    return Fetched(lines, True, bookmark, page.at, thread.title, "dropped" if dropped else None)


def not_the_thread(address: Address, page: Page) -> Unreadable:
    return Unreadable("board.not_the_thread", url=address, status=page.status)


def gone(address: Address) -> Gone:
    return Gone("board.gone", url=address)
