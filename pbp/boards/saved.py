"""A thread in a file, whichever board it is from and however it was saved."""

import re
from collections.abc import Sequence
from dataclasses import replace
from email import message_from_bytes
from pathlib import Path
from typing import NamedTuple

from pbp.boards import dat, pages, pasted, rawmode
from pbp.boards.text import is_served_dat
from pbp.errors import BadInput, system_refusal
from pbp.files.decoding import THREAD, decode_text
from pbp.messages import Message
from pbp.post import Thread

MOST_BYTES = 64 * 2**20

_HTML = re.compile(r"<(?:!doctype|html|head|body|dl|dt|div|article|meta)\b", re.IGNORECASE)
_TAG = re.compile(r"<(?:br|p|div|dt|font|span|td|li|pre|b|html)(?:\s[^<>]*)?/?>", re.IGNORECASE)
_DATA = re.compile(r'\[\s*\{|\{\s*"|(?:.*\n){0,3}?(?:.*?<>){3}')
_BOARDS_PAGE = re.compile(
    r"""action=["']?[^\s<>]{0,200}(?:bbs|write)\.cgi|id=["']?(?:resList|threadtitle|response-)"""
    r"|ResponseCard-|data-response-sequence|class=.{0,20}(?:postusername|dateid)"
)


class SourceThreads(NamedTuple):
    """These are the threads of one source, which has several only if it is a blog's digest."""

    threads: list[Thread]
    remarks: Sequence[Message] = ()
    """They say what could not be placed in any thread."""
    is_a_digest: bool = False

    def thread(self, place: int | None, call: int | None = None) -> Thread:
        """Give the thread at this place, from 1, or else the only one that has the call."""
        threads = self.threads[place - 1 : place] if place else self.threads
        having = [each for each in threads if any(post.number == call for post in each.posts)]
        if len(chosen := having or threads) != 1:
            titles = [f"{n}. {each.title}" for n, each in enumerate(self.threads, 1)]
            raise BadInput("board.digest.which_thread", count=len(titles), titles=titles)
        return chosen[0]

    def doubts(self, thread: Thread, call: int, last: int | None) -> list[Message]:
        """Say why a count of this call, which read down to `last`, may not be the thread's own."""
        there = {post.number for post in thread.posts}
        lacking = [n for n in range(call, (last or call + 1) + 1) if n not in there]
        gaps = Message("board.digest.gaps", call=call, posts=lacking[:5])
        return [*self.remarks, *[gaps] * bool(self.is_a_digest and lacking)]


def bytes_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MOST_BYTES + 1)
    except OSError as error:
        raise BadInput("board.unreadable_file", refusal=system_refusal(error)) from None


def read_saved(path: Path) -> Thread:
    return replace(parse_saved(bytes_of(path), str(path)), key=path.stem)


def threads_in_source(raw: bytes, name: str | Message, key: str | None = None) -> SourceThreads:
    """Read a thread as its board gave it, or else as a blog has rearranged it.

    Anybody can type a heading, and a digest's order cannot show that. So play and `verify` keep
    to `parse_saved`.
    """
    thread, refusal = None, None
    try:
        thread = replace(parse_saved(raw, name), key=key)
    except BadInput as error:
        refusal = error
    if len(raw) <= MOST_BYTES and not is_served_dat(raw):
        text = decode_text(_page_in_archive(raw) or raw, name, THREAD)
        if not (thread and _is_a_boards_own(text)) and (digest := _digest_in(text, thread)):
            only = key if len(digest.threads) == 1 else None
            return digest._replace(threads=[replace(each, key=only) for each in digest.threads])
    if thread is None:
        assert refusal
        raise refusal
    return SourceThreads([thread])


def _is_a_boards_own(text: str) -> bool:
    return bool(_DATA.match(text[:200_000].lstrip()) or _BOARDS_PAGE.search(text))


def _digest_in(text: str, as_a_boards: Thread | None) -> SourceThreads | None:
    from pbp.boards.blogs import lines, threads  # bs4 is slow to import

    is_a_page = _TAG.search(text)
    found, remarks = threads.threads_in(
        *(lines.lines_of_page(text) if is_a_page else (lines.lines_of_text(text),))
    )
    if not is_a_page and any(remark.key == "board.digest.twice" for remark in remarks):
        return None  # in bare text, one of the two may have been typed into a post
    if as_a_boards and len(found) == 1:
        ours, theirs = ({p.number for p in each.posts} for each in (found[0], as_a_boards))
        is_whole = len(theirs) > max(theirs) - min(theirs)
        trips = any(p.trip for p in as_a_boards.posts) or not any(p.trip for p in found[0].posts)
        if ours <= theirs and trips and (is_whole or not is_a_page):
            return None
    return SourceThreads(found, remarks, is_a_digest=True) if found else None


def parse_saved(raw: bytes, name: str | Message) -> Thread:
    if len(raw) > MOST_BYTES:
        raise BadInput("board.file_too_big", path=name, most=MOST_BYTES >> 20)
    if is_served_dat(raw) and not rawmode.number_of(raw[:12].decode("latin-1")):
        thread = dat.parse_file(raw)
    else:
        text = decode_text(_page_in_archive(raw) or raw, name, THREAD)
        try:
            thread = _parse(text)
        except BadInput as error:
            raise BadInput("file.problem", path=name, problem=error.message) from None
    if all(post.deleted for post in thread.posts):
        raise BadInput("board.no_posts_found", path=name)
    return thread


def _page_in_archive(raw: bytes) -> bytes | None:
    """Browsers can save a page as one .mhtml file."""
    if not (raw.startswith((b"From:", b"MIME-Version:")) and b"multipart/related" in raw[:4096]):
        return None
    parts = (p for p in message_from_bytes(raw).walk() if p.get_content_type() == "text/html")
    page = next((part.get_payload(decode=True) for part in parts), None)
    return page if isinstance(page, bytes) else None


def _parse(text: str) -> Thread:
    head = text[:200_000].replace("\r", "\n").lstrip()
    lines = [line for line in head.split("\n")[:50] if line.count("<>") >= 3]
    if re.match(r'\[\s*\{|\{\s*"', head):
        from pbp.boards import chamchi_json  # pydantic is slow to import

        return chamchi_json.parse_text(text)
    if lines and not _HTML.match(head):
        numbered = any(line.count("<>") >= 6 and rawmode.number_of(line) for line in lines)
        return rawmode.parse_text(text) if numbered else dat.parse_text(text)
    if _HTML.search(head[:4096]):
        return pages.parse_text(text)
    return pasted.parse_text(text)
