"""2ch-compatible boards: a dat that grows, and bbs.cgi."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from pbp.boards import dat
from pbp.boards.address import Address
from pbp.boards.dialect import FormPost, Get, Page, Submission, from_page, gone, not_the_thread
from pbp.boards.fields import plain
from pbp.boards.lines import Bookmark, Ending, Fetched, Line
from pbp.boards.replies import Reply, classify
from pbp.boards.settings import KEYS, parse_limits, published_in
from pbp.boards.text import decode, encode, encode_form
from pbp.boards.thread_length import learned_from
from pbp.errors import Failure
from pbp.post import Limits

_LISTING = re.compile(r"^([0-9]{1,12})\.dat<>(.{0,999}?)\s?\(([0-9]{1,6})\)\s?$", re.MULTILINE)
_Listing = list[tuple[str, str, int]]
"""Each live thread has a key, a title and a count of posts."""


@dataclass
class Nichan:
    usual_limits: Limits
    takes_bots: bool = True
    starts_threads: bool = True
    skips_numbers: bool = False
    known_trips: bool = True
    always_rolls: bool = False

    async def limits(self, get: Get, address: Address) -> Limits:
        page = await get(f"{address.root}/{address.board}/SETTING.TXT")
        raw = page.raw if page.status == 200 else b""
        if not (limits := parse_limits(raw, self.usual_limits)).posts_guessed:
            return limits
        listed: _Listing = []
        with suppress(Failure):  # then it stays a guess
            listed = await _listing(get, address) or []
        learned = learned_from([count for _, _, count in listed], limits)
        if KEYS["thread_size"] not in published_in(raw):  # the guess at a size grows with it
            longer = max(learned.posts // limits.posts, 1)
            learned = replace(learned, thread_size=limits.thread_size * longer)
        return learned

    async def fetch(self, get: Get, address: Address, read: Bookmark) -> Fetched:
        """The last line is asked for again: if it has moved, all is fetched."""
        url, page = f"{address.root}/{address.board}/dat/{address.key}.dat", None
        if read.last_line:
            overlap = read.last_line + b"\n"
            start = read.size - len(overlap)
            page = await get(url, {"Range": f"bytes={start}-", "Accept-Encoding": "identity"})
            if page.status == 206 and page.raw.startswith(overlap):
                return _after(read, replace(page, raw=page.raw[len(overlap) :]))
        if page is None or page.status in (206, 416):
            page = await get(url)
        if _is_dat(page):
            return _after(Bookmark(last=0), page)
        # Anything but "not here" is the board's no, which a page must not be used to get round.
        if page.status not in (203, 404, 410) and not (page.moved_to and page.status == 200):
            raise not_the_thread(address, page)
        return await self._archived(get, address)

    async def _archived(self, get: Get, address: Address) -> Fetched:
        board, key = f"{address.root}/{address.board}", address.key
        kako = f"{board}/kako/{key[:4]}/{key[:5]}/{key}"
        on_5ch = address.dialect == "5ch"
        page = await get(f"{board}/oyster/{key[:4]}/{key}.dat" if on_5ch else f"{kako}.dat")
        if _is_dat(page):
            return replace(_after(Bookmark(last=0), page), ending="dropped")
        if not on_5ch and (found := from_page(await get(f"{kako}.html"), dropped=True)):
            return found
        page = await get(str(address))
        if found := from_page(page, dropped=b"stoplight" in page.raw):
            return found
        raise gone(address)

    async def titles(self, get: Get, address: Address) -> dict[str, str] | None:
        listed = await _listing(get, address)
        return None if listed is None else {key: title for key, title, _ in listed}

    def submission(
        self, address: Address, message: FormPost, now: datetime, confirming: Mapping[str, str]
    ) -> Submission:
        fields = form_fields(address, message, now, confirming)
        return Submission(f"{address.root}/test/bbs.cgi", encode_form(fields, encode))

    def classify(self, page: Page) -> Reply:
        return classify(page.status, page.raw)


def form_fields(
    address: Address, message: FormPost, now: datetime, confirming: Mapping[str, str]
) -> dict[str, str]:
    fields = {
        **confirming,
        "bbs": address.board,
        "key": address.key,
        "time": str(int(now.timestamp()) - 60),  # a board refuses a form from its own future
        "FROM": message.name,
        "mail": message.mail,
        "MESSAGE": message.body,
        "submit": "書き込む",
    }
    if message.title:
        del fields["key"]
        fields |= {"subject": message.title, "submit": "新規スレッド作成"}
    return fields


async def _listing(get: Get, address: Address) -> _Listing | None:
    page = await get(f"{address.root}/{address.board}/subject.txt")
    rows = _LISTING.findall(decode(page.raw))
    listed = [(key, plain(title).strip(), int(count)) for key, title, count in rows]
    return listed if page.status == 200 and (listed or not page.raw.strip()) else None


def _is_dat(page: Page) -> bool:
    return page.status == 200 and any(n.count(b"<>") >= 3 for n in page.raw.split(b"\n", 3)[:3])


def _after(read: Bookmark, page: Page) -> Fetched:
    *raws, unfinished = page.raw.split(b"\n")  # the server may be halfway through writing a line
    lines = [Line(number, raw) for number, raw in enumerate(raws, read.last + 1)]
    size = read.size + len(page.raw) - len(unfinished)
    bookmark = Bookmark(size, read.last + len(raws), raws[-1] if raws else read.last_line)
    whole = not read.last_line
    title = dat.title_in(decode(raws[0])) if whole and raws else ""
    ending: Ending | None = "dropped" if "/kako/" in (page.moved_to or "") else None
    if dat.parse_bytes(0, bookmark.last_line) is None:
        ending = "full" if b"<>Over " in bookmark.last_line else "stopped"
    return Fetched(lines, whole, bookmark, page.at, title, ending)
