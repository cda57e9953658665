"""A thread in a file, whichever board it is from and however it was saved."""

import re
from dataclasses import replace
from email import message_from_bytes
from pathlib import Path

from pbp.boards import dat, pasted, rawmode
from pbp.boards.text import is_served_dat
from pbp.errors import BadInput, system_refusal
from pbp.files.decoding import THREAD, decode_text
from pbp.messages import Message
from pbp.post import Thread

MOST_BYTES = 64 * 2**20

_HTML = re.compile(r"<(?:!doctype|html|head|body|dl|dt|div|article|meta)\b", re.IGNORECASE)


def read_saved(path: Path) -> Thread:
    try:
        with path.open("rb") as file:
            raw = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise BadInput("board.unreadable_file", refusal=system_refusal(error)) from None
    return replace(parse_saved(raw, str(path)), key=path.stem)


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
        from pbp.boards import pages  # and so is bs4

        return pages.parse_text(text)
    return pasted.parse_text(text)
