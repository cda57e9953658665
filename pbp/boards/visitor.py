"""HTTP as a guest: one request at a time to a host, under our own name, and only when welcome."""

import asyncio
import json
import math
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from http.cookies import CookieError, Morsel, SimpleCookie
from pathlib import Path

import aiohttp
from yarl import URL

from pbp import __version__
from pbp.boards.dialect import Page, Unreachable, Unreadable
from pbp.boards.links import is_loopback
from pbp.boards.network import proxy_for, system_certificates, why_unreachable
from pbp.files import write_atomically

PRODUCT = "pbp-anka"
USER_AGENT = f"Monazilla/1.00 {PRODUCT}/{__version__}"
MOST_BYTES = 32 * 2**20
MOST_REDIRECTS = 5
TIMEOUT_SECONDS = 30
LONGEST_WAIT = timedelta(days=1)
_IN_STEP = timedelta(seconds=2)
"""A Date header has whole seconds, so a smaller difference says nothing."""


class AskedToWait(Unreachable):
    """The host has asked for a rest, so nothing was sent."""

    def __init__(self, host: str, until: datetime) -> None:
        super().__init__("board.resting", host=host, until=f"{until.astimezone():%H:%M:%S}")


class Visitor:
    """A visitor has one cookie jar. The jar holds trip keys, so it is never logged."""

    def __init__(self, cookies: Path | None = None) -> None:
        self._jar = aiohttp.CookieJar(unsafe=True, quote_cookie=False)
        self._http = aiohttp.ClientSession(
            headers={"User-Agent": USER_AGENT},
            cookie_jar=self._jar,
            timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS),
        )
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._ahead: dict[str, timedelta] = {}
        self._resting: dict[str, tuple[float, datetime]] = {}
        """Each rest ends at a time of the monotonic clock, which is also kept as a time of day."""
        self._cookies = cookies
        self._saved: list[tuple[str, str]] = []
        self._load_cookies()
        self._keep_quotes()

    async def close(self) -> None:
        await self._http.close()

    def clock(self, host: str) -> datetime:
        """Return the host's time, which stamps posts whatever this computer says."""
        return datetime.now(UTC) + self._ahead.get(host, timedelta())

    def resting_until(self, host: str) -> datetime | None:
        ends, until = self._resting.get(host, (-math.inf, None))
        return until if ends > time.monotonic() else None

    def rest(self, host: str, until: datetime) -> None:
        now = datetime.now(UTC)
        wait = min(until - now, LONGEST_WAIT)
        rest = time.monotonic() + wait.total_seconds(), now + wait
        self._resting[host] = max(rest, self._resting.get(host, rest))

    async def get(self, host: str, url: str, headers: Mapping[str, str] | None = None) -> Page:
        first = url
        for _ in range(MOST_REDIRECTS + 1):
            page = await self._request(host, url, headers or {}, None)
            if page.status >= 500 or page.status == 429:
                raise Unreachable("board.busy", host=host, status=page.status)
            if not (300 < page.status < 309 and "location" in page.headers):
                return Page(
                    page.status, page.raw, page.at, page.headers, url if url != first else None
                )
            try:
                url = str(URL(url).join(URL(page.headers["location"])))
                usable = url.startswith(("http://", "https://")) and is_loopback(
                    url
                ) == is_loopback(first)
            except ValueError:
                usable = False
            if not usable:
                raise Unreadable("board.bad_redirect", url=first, target=url[:100])
        raise Unreadable("board.many_redirects", url=first, most=MOST_REDIRECTS)

    async def post(self, host: str, url: str, headers: Mapping[str, str], data: bytes) -> Page:
        """A form holds a secret key, so it follows no redirect."""
        page = await self._request(host, url, headers, data)
        self._keep_quotes()
        self._save_cookies()
        return page

    async def _request(
        self, host: str, url: str, headers: Mapping[str, str], data: bytes | None
    ) -> Page:
        too_big = Unreadable("board.reply_too_big", url=url, most=MOST_BYTES >> 20)
        async with self._turns[host]:
            if until := self.resting_until(host):
                raise AskedToWait(host, until)
            # Asking the system for its proxy can mean looking a name up.
            proxy = None if is_loopback(url) else await asyncio.to_thread(proxy_for, url)
            try:
                async with self._http.request(
                    "GET" if data is None else "POST",
                    url,
                    headers=headers,
                    data=data,
                    allow_redirects=False,
                    proxy=proxy,
                    ssl=system_certificates() if url.startswith("https") else True,
                ) as response:
                    self._heed(host, response.headers)
                    at, raw = self.clock(host), bytearray()
                    if (response.content_length or 0) > MOST_BYTES:
                        raise too_big
                    async for chunk in response.content.iter_any():
                        raw += chunk
                        if len(raw) > MOST_BYTES:
                            raise too_big
                    names = {name.lower(): value for name, value in response.headers.items()}
                    if "cf-mitigated" in names or b"<title>Just a moment" in raw[:4096]:
                        raise Unreadable("board.challenge", host=host)
                    return Page(response.status, bytes(raw), at, names)
            except TimeoutError as error:
                raise Unreachable("board.timeout", host=host, seconds=TIMEOUT_SECONDS) from error
            except aiohttp.ClientError as error:
                cause = why_unreachable(error, proxy)
                raise Unreachable("board.unreachable", host=host, cause=cause) from error

    def _heed(self, host: str, headers: Mapping[str, str]) -> None:
        now = datetime.now(UTC)
        with suppress(KeyError, ValueError, TypeError, OverflowError):
            ahead = parsedate_to_datetime(headers["Date"]) - now
            self._ahead[host] = (
                ahead if _IN_STEP < abs(ahead) < timedelta(days=9999) else timedelta()
            )
        with suppress(KeyError, ValueError, TypeError, OverflowError):
            asked = headers["Retry-After"].strip()
            if asked.replace(".", "", 1).isdecimal():
                wait = timedelta(seconds=min(float(asked), LONGEST_WAIT.total_seconds()))
            else:
                wait = parsedate_to_datetime(asked) - self.clock(host)
            self.rest(host, now + wait)

    def _keep_quotes(self) -> None:
        """A cookie goes back as it came, and aiohttp would take its quotation marks off."""
        for cookie in self._jar:
            cookie.set(cookie.key, cookie.coded_value, cookie.coded_value)

    # A board knows its guests by their cookies, so a restart must not look like somebody new.

    def _load_cookies(self) -> None:
        with suppress(OSError, ValueError, TypeError, CookieError):
            for domain, line in json.loads(self._cookies.read_bytes()) if self._cookies else ():
                self._jar.update_cookies(SimpleCookie(line), URL.build(scheme="http", host=domain))

    def _line_of(self, cookie: Morsel[str]) -> str:
        """aiohttp gives every cookie a domain, but only one that came with it is a subdomain's."""
        with suppress(ValueError):  # an IP address has no subdomain
            below = URL.build(scheme="https", host=f"any.{cookie['domain']}", path=cookie["path"])
            sent = self._jar.filter_cookies(below).get(cookie.key)
            if sent and sent.value == cookie.value:
                return cookie.OutputString(["domain", "path", "expires"])
        return cookie.OutputString(["path", "expires"])

    def _save_cookies(self) -> None:
        kept = [(cookie["domain"], self._line_of(cookie)) for cookie in [*self._jar]]
        if self._cookies and kept != self._saved:
            with suppress(OSError):  # a full disk is the database's to report
                write_atomically(self._cookies, json.dumps(kept), private=True)
                self._saved = kept
