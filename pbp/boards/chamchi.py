"""OpenChamchiJS (참치 인터넷 어장): a JSON API. Posts count from 0, with gaps."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import urljoin

from pydantic_core import from_json, to_json

from pbp.boards.address import Address
from pbp.boards.chamchi_json import RESPONSES, parse_text
from pbp.boards.dialect import (
    FormPost,
    Get,
    Page,
    Submission,
    Unreadable,
    from_page,
    gone,
    not_the_thread,
    of_thread,
)
from pbp.boards.lines import Bookmark, Ending, Fetched, Line
from pbp.boards.links import is_loopback
from pbp.boards.replies import Outcome, Reply
from pbp.errors import BadInput
from pbp.post import Limits

_PAST_ANY_POST = 999_999
_ARCHIVE_BASE = re.compile(r'[bB]aseUrl\\?":\s?\\?"([^"\\\s]{1,300})')
_LIMITS = Limits(
    lines=20_000,
    size=20_000,
    line_size=20_000,
    anchors=20_000,
    name_size=60,
    title_size=50,
    thread_size=0,
    measure="characters",
    posts_guessed=True,
)


def _object(page: Page) -> dict[str, Any]:
    try:
        value = from_json(page.raw)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def _api(address: Address) -> str:
    return f"{address.root}/api/boards/{address.board}/threads/{address.key}"


async def _archived(get: Get, address: Address) -> Fetched:
    """An archive's page has no posts, only where its data is. The older lightuna has only pages."""
    page = await get(f"{address.root}/archive/{address.board}/{address.key}")
    base = _ARCHIVE_BASE.search(page.raw.decode(errors="replace")) if page.status == 200 else None
    url = base and urljoin(
        address.root, f"{base[1].rstrip('/')}/{address.board}/{address.key}.json"
    )
    if url and url.startswith("http") and is_loopback(url) == address.on_loopback:
        data = await get(url)
        with suppress(BadInput):
            if found := of_thread(parse_text(data.raw.decode(errors="replace")), data, True):
                return found
    if found := from_page(page, dropped=True):
        return found
    if found := from_page(await get(f"{address.root}/trace.php/{address.board}/{address.key}")):
        return found
    raise Unreadable("board.archive_unread", url=address) if page.status == 200 else gone(address)


@dataclass
class Chamchi:
    usual_limits: Limits = _LIMITS
    takes_bots: bool = True
    starts_threads: bool = False
    """A thread on this board has a password, which should be the GM's own."""
    skips_numbers: bool = True
    known_trips: bool = False
    always_rolls: bool = False
    """Its pages do not show a die's range, so a GM who feeds them has none."""

    async def limits(self, get: Get, address: Address) -> Limits:
        board = _object(await get(f"{address.root}/api/boards/{address.board}"))
        posts = board.get("maxResponsesPerThread")
        return _LIMITS.changed({"posts": posts} if isinstance(posts, int) and posts > 0 else {})

    async def fetch(self, get: Get, address: Address, read: Bookmark) -> Fetched:
        start = read.last if read.last_line else 0
        page = await get(f"{_api(address)}/responses?startSeq={start}&endSeq={_PAST_ANY_POST}")
        if page.status == 404:
            return await _archived(get, address)
        try:
            numbers = [response.seq for response in RESPONSES.validate_json(page.raw)]
        except ValueError:
            raise not_the_thread(address, page) from None
        raws = dict(zip(numbers, map(to_json, from_json(page.raw)), strict=True))
        lines = [Line(number, raw, "response") for number, raw in sorted(raws.items())]
        if read.last_line:
            if raws.get(read.last) != read.last_line:  # it has been hidden or edited
                return await self.fetch(get, address, Bookmark())
            fresh = [line for line in lines if line.number > read.last]
            return Fetched(fresh, False, Bookmark(0, lines[-1].number, lines[-1].raw), page.at)
        about = _object(await get(_api(address)))
        bookmark = Bookmark(0, lines[-1].number, lines[-1].raw) if lines else Bookmark()
        ending: Ending | None = None
        if about.get("ended"):  # which it says of a full thread and of a closed one
            count = about.get("responseCount")  # this includes post 0, which the limit does not
            last = max(bookmark.last, count - 1 if isinstance(count, int) else 0)
            ending = "full" if last >= (await self.limits(get, address)).posts else "stopped"
        return Fetched(lines, True, bookmark, page.at, str(about.get("title", "")), ending)

    async def titles(self, get: Get, address: Address) -> dict[str, str] | None:
        return None

    def submission(
        self, address: Address, message: FormPost, now: datetime, confirming: Mapping[str, str]
    ) -> Submission:
        noup = bool(
            {"noup", "sage"} & {*message.mail.split()}
        )  # it has no mail field, only this switch
        fields = {"username": message.name, "content": message.body, "noup": noup}
        return Submission(
            f"{_api(address)}/responses", json.dumps(fields).encode(), "application/json"
        )

    def classify(self, page: Page) -> Reply:
        answer = _object(page)
        error = str(answer.get("error", ""))[:200]
        if page.status in (200, 201) and "seq" in answer:
            return Reply(Outcome.POSTED)
        if page.status >= 500 or not error:
            return Reply(
                Outcome.UNCLEAR if page.status >= 500 else Outcome.UNKNOWN, f"HTTP {page.status}"
            )
        if page.status == 403:
            return Reply(Outcome.REFUSED if error == "WRITE_LOCKED" else Outcome.BANNED, error)
        if isinstance(answer["error"], dict):  # the fields that failed its validation
            return Reply(Outcome.OVER_LIMIT, error)
        ended = page.status == 404 or any(w in error.lower() for w in ("ended", "full", "max"))
        return Reply(Outcome.STOPPED if ended else Outcome.REFUSED, error)
