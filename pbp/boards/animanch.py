"""あにまん掲示板: a thread is only a page, and the GM posts by hand."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from pbp.boards.address import Address
from pbp.boards.dialect import (
    FormPost,
    Get,
    Page,
    Submission,
    Unreadable,
    from_page,
    gone,
    not_the_thread,
)
from pbp.boards.lines import Bookmark, Fetched
from pbp.boards.replies import Outcome, Reply
from pbp.post import Limits

_MOST_MISSING = 20
"""A page that lacks more posts than this is the one for phones, and not thinned by deletions."""
_LIMITS = Limits(
    lines=1000,
    size=1000,
    line_size=1000,
    name_size=15,
    title_size=50,
    posts=200,
    posts_guessed=True,
    thread_size=0,
    measure="characters",
)


@dataclass
class Animanch:
    usual_limits: Limits = _LIMITS
    takes_bots: bool = False
    starts_threads: bool = False
    skips_numbers: bool = False
    known_trips: bool = False
    always_rolls: bool = True

    async def limits(self, get: Get, address: Address) -> Limits:
        return self.usual_limits

    async def fetch(self, get: Get, address: Address, read: Bookmark) -> Fetched:
        page = await get(str(address))
        if page.status in (404, 410):
            raise gone(address)
        if not (found := from_page(page)):
            raise not_the_thread(address, page)
        if (missing := found.bookmark.last - len(found.lines)) > _MOST_MISSING:
            raise Unreadable("board.partial_page", url=address, posts=missing)
        return found

    async def titles(self, get: Get, address: Address) -> dict[str, str] | None:
        return None

    def submission(
        self, address: Address, message: FormPost, now: datetime, confirming: Mapping[str, str]
    ) -> Submission:
        raise AssertionError("it takes no bots")

    def classify(self, page: Page) -> Reply:
        return Reply(Outcome.UNKNOWN)
