"""HTTP as a guest: one request at a time to a host, under our own name, and only when welcome."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from http.cookies import CookieError, SimpleCookie
from pathlib import Path

import aiohttp
from yarl import URL

from pbp.boards.address import is_loopback
from pbp.boards.dialect import Page, Unreachable, Unreadable

USER_AGENT = "Monazilla/1.00 pbp-anka/0.1"
MOST_BYTES = 32 * 2**20
MOST_REDIRECTS = 5
TIMEOUT_SECONDS = 30
LONGEST_WAIT = timedelta(days=1)
_IN_STEP = timedelta(seconds=2)
"""A Date header has whole seconds, so a smaller difference says nothing."""


class AskedToWait(Unreachable):
    """Nothing was sent."""

    def __init__(self, host: str, until: datetime) -> None:
        super().__init__(f"{host} has asked for a rest until {until.astimezone():%H:%M:%S}")


class Visitor:
    """One visitor, with one cookie jar. The jar holds trip keys, so it is never logged."""

    def __init__(self, cookies: Path | None = None) -> None:
        self._jar = aiohttp.CookieJar(unsafe=True, quote_cookie=False)
        self._http = aiohttp.ClientSession(
            headers={"User-Agent": USER_AGENT},
            cookie_jar=self._jar,
            timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS),
        )
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._ahead: dict[str, timedelta] = {}
        self._resting: dict[str, datetime] = {}
        self._cookies = cookies
        self._load_cookies()
        self._keep_quotes()

    async def close(self) -> None:
        await self._http.close()

    def clock(self, host: str) -> datetime:
        """The host's, which stamps posts whatever this computer says."""
        return datetime.now(UTC) + self._ahead.get(host, timedelta())

    def resting_until(self, host: str) -> datetime | None:
        until = self._resting.get(host)
        return until if until and until > datetime.now(UTC) else None

    def rest(self, host: str, until: datetime) -> None:
        until = min(until, datetime.now(UTC) + LONGEST_WAIT)
        self._resting[host] = max(until, self._resting.get(host, until))

    async def get(self, host: str, url: str, headers: Mapping[str, str] | None = None) -> Page:
        first = url
        for _ in range(MOST_REDIRECTS + 1):
            page = await self._request(host, url, headers or {}, None)
            if page.status >= 500 or page.status == 429:
                raise Unreachable(f"{host} is busy or down (HTTP {page.status})")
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
                raise Unreadable(f"{first}: it redirects to {url[:100]}, where no board can be")
        raise Unreadable(f"{first}: it redirects more than {MOST_REDIRECTS} times")

    async def post(self, host: str, url: str, headers: Mapping[str, str], data: bytes) -> Page:
        """A form holds a secret key, so it follows no redirect."""
        page = await self._request(host, url, headers, data)
        self._keep_quotes()
        self._save_cookies()
        return page

    async def _request(
        self, host: str, url: str, headers: Mapping[str, str], data: bytes | None
    ) -> Page:
        too_big = Unreadable(f"{url}: the reply is over {MOST_BYTES >> 20} MiB, which no thread is")
        async with self._turns[host]:
            if until := self.resting_until(host):
                raise AskedToWait(host, until)
            try:
                async with self._http.request(
                    "GET" if data is None else "POST",
                    url,
                    headers=headers,
                    data=data,
                    allow_redirects=False,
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
                        raise Unreadable(
                            f'{host} lets only browsers past its challenge; set reading = "feed"'
                        )
                    return Page(response.status, bytes(raw), at, names)
            except TimeoutError as error:
                raise Unreachable(f"{host} did not answer in {TIMEOUT_SECONDS} s") from error
            except aiohttp.ClientError as error:
                raise Unreachable(f"cannot reach {host} ({type(error).__name__})") from error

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

    def _save_cookies(self) -> None:
        if self._cookies:
            kept = [
                (cookie["domain"], cookie.OutputString(["path", "expires"])) for cookie in self._jar
            ]
            unfinished = self._cookies.with_suffix(".new")
            with suppress(OSError):  # a full disk is the database's to report
                unfinished.write_text(json.dumps(kept), encoding="utf-8")
                unfinished.replace(self._cookies)
