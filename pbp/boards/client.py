"""Reading and posting, in whichever dialect an address has."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Self

from pbp.boards.address import Address
from pbp.boards.dialect import FormPost, Get, Unreachable, Unreadable
from pbp.boards.dialects import DIALECTS
from pbp.boards.lines import Bookmark, Fetched
from pbp.boards.replies import Outcome, Reply
from pbp.boards.visitor import AskedToWait, Visitor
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
        return await DIALECTS[address.dialect].fetch(self._get(address), address, read)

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
            reply = await self._submit(address, message, reply.form)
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
        return Reply(Outcome.BUSY, "HTTP 429") if page.status == 429 else dialect.classify(page)
