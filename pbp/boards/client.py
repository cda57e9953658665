"""Reading and posting over HTTP, as a guest: one request at a time to a host, under our name."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Self

import aiohttp

from pbp.boards.address import Address
from pbp.boards.replies import Outcome, Reply, classify
from pbp.boards.settings import parse_limits
from pbp.boards.text import encode_form
from pbp.errors import Failure
from pbp.post import Limits

USER_AGENT = "Monazilla/1.00 pbp-anka/0.1"
MOST_BYTES = 32 * 2**20
TIMEOUT_SECONDS = 30
_IN_STEP = timedelta(seconds=2)
"""A Date header has whole seconds, so a smaller difference says nothing."""


class Unreachable(Failure):
    """The network or the server failed. Trying again later may help."""


class Unreadable(Failure):
    """The board answered, and not with the thread. Trying again will not help."""


@dataclass(frozen=True)
class Bookmark:
    """How much of a dat has been read."""

    size: int = 0
    lines: int = 0
    last_line: bytes = b""


@dataclass(frozen=True)
class Fetched:
    first: int
    """The number of the first line. From 1, it is the whole thread as it now stands."""
    lines: list[bytes]
    """Without their line feeds."""
    bookmark: Bookmark
    at: datetime
    """By the board's clock. Every post that is stamped well before this has been read."""


class Client:
    """One visitor, with one cookie jar. The jar holds trip keys, so it is never logged."""

    def __init__(self) -> None:
        self._session = aiohttp.ClientSession(
            headers={"User-Agent": USER_AGENT},
            cookie_jar=aiohttp.CookieJar(unsafe=True, quote_cookie=False),
            timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS),
        )
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._ahead: dict[str, timedelta] = {}

    def clock(self, address: Address) -> datetime:
        """The time on the board's host, which stamps posts whatever this computer says."""
        return datetime.now(UTC) + self._ahead.get(address.host, timedelta())

    def _set_clock(self, address: Address, response: aiohttp.ClientResponse) -> None:
        with suppress(KeyError, ValueError, TypeError, OverflowError):
            ahead = parsedate_to_datetime(response.headers["Date"]) - datetime.now(UTC)
            self._ahead[address.host] = ahead if abs(ahead) > _IN_STEP else timedelta()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def limits(self, address: Address) -> Limits:
        status, raw = await self._get(address, address.settings)
        return parse_limits(raw) if status == 200 else Limits()

    async def whole(self, address: Address) -> bytes:
        status, raw = await self._get(address, address.dat)
        if status == 404:
            status, raw = await self._get(address, address.archived_dat)
        if status == 404:
            raise Unreadable(f"{address}: no such thread; check the URL, or it has been dropped")
        if status != 200 or raw.partition(b"\n")[0].count(b"<>") < 3:
            raise Unreadable(
                f"{address}: the board answered with something else than the thread "
                f"(HTTP {status}); open it in a browser to see why"
            )
        return raw

    async def fetch(self, address: Address, read: Bookmark) -> Fetched:
        """What is new. The last line is asked for again: if it has moved, all is fetched."""
        raw = None
        if read.size:
            overlap = read.last_line + b"\n"
            headers = {"Range": f"bytes={read.size - len(overlap)}-", "Accept-Encoding": "identity"}
            status, raw = await self._get(address, address.dat, headers)
            if status == 206 and raw.startswith(overlap):
                return _after(read, raw[len(overlap) :], self.clock(address))
            if status != 200 or b"<>" not in raw.partition(b"\n")[0]:
                raw = None
        return _after(Bookmark(), raw or await self.whole(address), self.clock(address))

    async def post(self, address: Address, name: str, body: str, mail: str = "") -> Reply:
        """Post once, agreeing to the confirmation page. Only call this with the GM's consent."""
        fields = {
            "bbs": address.board,
            "key": address.key,
            "time": str(
                int(self.clock(address).timestamp()) - 60
            ),  # a board refuses a form from its own future
            "FROM": name,
            "mail": mail,
            "MESSAGE": body,
            "submit": "書き込む",
        }
        reply = await self._submit(address, fields)
        if reply.outcome is Outcome.CONFIRM:
            reply = await self._submit(address, reply.form | fields)
        return reply

    async def _submit(self, address: Address, fields: dict[str, str]) -> Reply:
        headers = {"Referer": str(address), "Content-Type": "application/x-www-form-urlencoded"}
        try:
            page = await self._request(address, address.bbs_cgi, headers, encode_form(fields))
        except Unreachable as error:
            return Reply(Outcome.UNCLEAR, str(error))
        return classify(*page)

    async def _get(
        self, address: Address, url: str, headers: dict[str, str] | None = None
    ) -> tuple[int, bytes]:
        status, raw = await self._request(address, url, headers or {}, None)
        if status >= 500 or status == 429:
            raise Unreachable(f"{address.host} is busy or down (HTTP {status})")
        return status, raw

    async def _request(
        self, address: Address, url: str, headers: dict[str, str], form: bytes | None
    ) -> tuple[int, bytes]:
        method = "GET" if form is None else "POST"
        try:
            # A form holds a secret key, so it follows no redirect.
            async with (
                self._turns[address.host],
                self._session.request(
                    method, url, headers=headers, data=form, allow_redirects=form is None
                ) as response,
            ):
                self._set_clock(address, response)
                raw = bytearray()
                async for chunk in response.content.iter_any():
                    raw += chunk
                    if len(raw) > MOST_BYTES:
                        raise Unreadable(f"{url}: the reply is over {MOST_BYTES >> 20} MiB")
                return response.status, bytes(raw)
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Unreachable(f"cannot reach {address.host} ({type(error).__name__})") from error


def _after(read: Bookmark, raw: bytes, at: datetime) -> Fetched:
    *lines, unfinished = raw.split(b"\n")  # the server may be halfway through writing a line
    size = read.size + len(raw) - len(unfinished)
    last_line = lines[-1] if lines else read.last_line
    return Fetched(read.lines + 1, lines, Bookmark(size, read.lines + len(lines), last_line), at)
