"""Reading and posting, in whichever dialect an address has."""

from asyncio import sleep
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self
from urllib.parse import urljoin

from pbp.boards.address import Address
from pbp.boards.dialect import FormPost, Get, Page, Unreachable, Unreadable
from pbp.boards.dialects import DIALECTS
from pbp.boards.lines import Bookmark, Fetched
from pbp.boards.replies import Outcome, Reply
from pbp.boards.visitor import PRODUCT, AskedToWait, Visitor
from pbp.errors import BadInput, Failure
from pbp.messages import Message
from pbp.post import Limits, Thread


class Client:
    def __init__(self, cookies: Path | None = None) -> None:
        self.visitor = Visitor(cookies)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.visitor.close()

    def _get(self, address: Address) -> Get:
        return partial(self.visitor.get, address.host)

    async def limits(self, address: Address) -> Limits:
        return await DIALECTS[address.dialect].limits(self._get(address), address)

    async def fetch(self, address: Address, read: Bookmark) -> Fetched:
        asked: list[tuple[str, str | None]] = []

        async def get(url: str, headers: Mapping[str, str] | None = None) -> Page:
            page = await self.visitor.get(address.host, url, headers)
            asked.append((url, page.moved_to))
            return page

        fetched = await DIALECTS[address.dialect].fetch(get, address, read)
        url, redirect = asked[0]
        return replace(fetched, url=url, moved_to=_same_thread_at(redirect, address))

    async def is_kept_from_robots(self, address: Address, url: str) -> bool:
        """Say whether the site's robots.txt asks programs not to fetch this URL."""
        from protego import Protego  # the standard library's takes the first rule, not the longest

        with suppress(Failure):
            page = await self.visitor.get(address.host, urljoin(url, "/robots.txt"))
            rules = Protego.parse(page.raw.decode(errors="replace") if page.status == 200 else "")
            return not rules.can_fetch(url, PRODUCT)
        return False

    async def thread(self, address: Address) -> Thread:
        return (await self.fetch(address, Bookmark())).thread(address.key)

    async def titles(self, address: Address) -> dict[str, str] | None:
        return await DIALECTS[address.dialect].titles(self._get(address), address)

    async def post(
        self, address: Address, name: str, body: str, title: str | None = None, mail: str = ""
    ) -> Reply:
        """Post once, agreeing to the confirmation page. Only call this with the GM's consent.

        With a title it starts a thread, on the board of `address`.
        """
        if not DIALECTS[address.dialect].takes_bots:
            return Reply(Outcome.REFUSED, Message("board.no_bots", dialect=address.dialect))
        message = FormPost(name, body, title, mail)
        reply = await self._submit(address, message, {})
        if reply.outcome is Outcome.CONFIRM:
            await sleep(reply.wait or 0)
            reply = await self._submit(address, message, reply.form)
        if reply.outcome is Outcome.STOPPED:  # some boards say the same of a full thread
            with suppress(Failure):
                if (await self.fetch(address, Bookmark())).ending == "full":
                    return replace(reply, outcome=Outcome.FULL)
        return reply

    async def _submit(
        self, address: Address, message: FormPost, confirming: Mapping[str, str]
    ) -> Reply:
        dialect = DIALECTS[address.dialect]
        form = dialect.submission(address, message, self.visitor.clock(address.host), confirming)
        headers = {"Referer": str(address), "Content-Type": form.content_type}
        try:
            page = await self.visitor.post(address.host, form.url, headers, form.data)
        except AskedToWait as error:
            return Reply(Outcome.BUSY, error.message)
        except Unreachable as error:
            return Reply(Outcome.UNCLEAR, error.message)
        except Unreadable as error:
            return Reply(Outcome.UNKNOWN, error.message)
        if page.status in (301, 307, 308) and "location" in page.headers:
            return Reply(Outcome.MOVED, page.headers["location"][:200])
        return Reply(Outcome.BUSY, "HTTP 429") if page.status == 429 else dialect.classify(page)


def _same_thread_at(url: str | None, address: Address) -> Address | None:
    """Give the thread's new address, if a redirect has led to it on another site or board."""
    with suppress(BadInput):
        there = Address.of_url(url, address.dialect) if url else None
        return there if there and there.key == address.key and there != address else None
    return None
