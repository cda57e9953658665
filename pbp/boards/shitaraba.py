"""したらば: rawmode.cgi and write.cgi, in EUC-JP. A deletion may leave a gap, never a shift."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from pbp.boards import rawmode
from pbp.boards.address import Address
from pbp.boards.dialect import FormPost, Get, Page, Submission, from_page, gone, not_the_thread
from pbp.boards.fields import plain
from pbp.boards.lines import Bookmark, Fetched, Line
from pbp.boards.pages import soup_of, text_of
from pbp.boards.replies import Outcome, Reply
from pbp.boards.settings import published_in
from pbp.boards.text import encode_form
from pbp.files import eucjp
from pbp.post import Limits

_LISTING = re.compile(r"^([0-9]{1,12})\.cgi,(.{0,999})\([0-9]+\)\s?$", re.MULTILINE)
_WAIT = re.compile(r"あと\s*([0-9]{1,5})\s*秒")
_LIMITS = Limits(thread_size=0, measure="euc-jp", posts_guessed=True)


@dataclass
class Shitaraba:
    usual_limits: Limits = _LIMITS
    takes_bots: bool = True
    starts_threads: bool = True
    skips_numbers: bool = True
    known_trips: bool = True
    always_rolls: bool = False

    async def limits(self, get: Get, address: Address) -> Limits:
        """The only limit that したらば publishes is how many posts a thread holds."""
        page = await get(f"{address.root}/bbs/api/setting.cgi/{address.board}/")
        posts = published_in(page.raw).get("BBS_THREAD_STOP")
        return self.usual_limits.changed({"posts": posts} if posts else {})

    async def fetch(self, get: Get, address: Address, read: Bookmark) -> Fetched:
        path = f"{address.board}/{address.key}/"
        span = f"{read.last}-" if read.last_line else ""
        page = await get(f"{address.root}/bbs/rawmode.cgi/{path}{span}")
        error = page.headers.get("error", "")
        if "STORAGE" in error:
            archive = await get(f"{address.root}/bbs/read_archive.cgi/{path}")
            if found := from_page(archive, dropped=True):
                return found
        if "STORAGE" in error or "NOT FOUND" in error or page.status == 404:
            raise gone(address)
        *raws, unfinished = page.raw.split(b"\n")
        numbered = {rawmode.number_of(raw[:12].decode("latin-1")): raw for raw in raws}
        lines = [
            Line(n, raw, "rawmode") for n, raw in numbered.items() if n and raw.count(b"<>") > 4
        ]
        if (
            error
            or page.status != 200
            or not (lines or (span and not raws and b"<html" not in unfinished))
        ):
            raise not_the_thread(address, page)
        lines.sort(key=lambda line: line.number)
        if span and Line(read.last, read.last_line, "rawmode") not in lines:
            return await self.fetch(get, address, Bookmark())  # it has been deleted or edited
        title = "" if span else rawmode.title_in(eucjp.decode(lines[0].raw))
        fresh = [line for line in lines if not span or line.number > read.last]
        return Fetched(
            fresh, not span, Bookmark(0, lines[-1].number, lines[-1].raw), page.at, title
        )

    async def titles(self, get: Get, address: Address) -> dict[str, str] | None:
        page = await get(f"{address.root}/{address.board}/subject.txt")
        listed = {
            key: plain(title).strip() for key, title in _LISTING.findall(eucjp.decode(page.raw))
        }
        return listed if page.status == 200 and (listed or not page.raw.strip()) else None

    def submission(
        self, address: Address, message: FormPost, now: datetime, confirming: Mapping[str, str]
    ) -> Submission:
        folder, board = address.board.split("/")
        fields = {"DIR": folder, "BBS": board, "TIME": str(int(now.timestamp()) - 60)}
        fields |= {"NAME": message.name, "MAIL": message.mail, "MESSAGE": message.body}
        if message.title:
            fields |= {"SUBJECT": message.title, "submit": "新規書き込み"}
        else:
            fields |= {"KEY": address.key, "submit": "書き込む"}
        url = f"{address.root}/bbs/write.cgi/{address.board}/{fields.get('KEY', 'new')}/"
        return Submission(url, encode_form(fields, eucjp.encode))

    def classify(self, page: Page) -> Reply:
        """したらば's refusals may come with any status."""
        soup = soup_of(eucjp.decode(page.raw))
        title = text_of(soup.title)
        if page.status == 200 and "書きこみました" in title:
            return Reply(Outcome.POSTED, title)
        if not ("ERROR" in title or "規制" in title):
            outcome = Outcome.UNCLEAR if page.status >= 500 else Outcome.UNKNOWN
            return Reply(outcome, f"HTTP {page.status} {title[:80]}".strip())
        said = " ".join(" ".join(map(text_of, soup.find_all("b", limit=2))).split())[:200] or title
        if "多重書き込み" in said:
            wait = _WAIT.search(text_of(soup))
            return Reply(Outcome.TOO_SOON, said, int(wait[1]) if wait else None, counts_down=True)
        if "スレッドストップ" in said:
            return Reply(Outcome.STOPPED, said)
        return Reply(Outcome.OVER_LIMIT if "すぎ" in said else Outcome.REFUSED, said)
