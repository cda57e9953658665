"""The dat file: one post a line, as ``name<>mail<>date and ID<>body<>title``."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from itertools import count

from pbp.boards.fields import LONGEST_POST, lines_of, name_and_trip, plain, post_of
from pbp.boards.text import decode, has_controls, is_served_dat, unescape
from pbp.files.decoding import THREAD, decode_text
from pbp.post import Post, Thread

_USUAL_HEADER = re.compile(
    r"(2[0-9]{3})/([0-9]{2})/([0-9]{2})\(\D\) "
    r"((?:[01][0-9]|2[0-3]):[0-9]{2}:[0-9]{2}(?:\.[0-9]{1,2})?)(?: ID:([^\s(<]+)(?:\(\w\))?)?"
)
_name_and_trip = lru_cache(maxsize=256)(name_and_trip)


def parse_file(raw: bytes, name: str = "dat") -> Thread:
    """Read a saved dat, also one that an editor has saved again in its own way."""
    if not is_served_dat(raw):
        return parse_text(decode_text(raw, name, THREAD))
    text = decode(raw)
    usual = not has_controls(raw) and "\x80" not in text
    return parse_text(text, _parse_usual_line if usual else parse_line)


def parse_text(text: str, read: Callable[[int, str], Post | None] | None = None) -> Thread:
    lines = lines_of(text)
    posts = map(read or parse_line, count(1), lines)
    return Thread(title_in(lines[0]) if lines else "", [post for post in posts if post])


def _parse_usual_line(number: int, line: str) -> Post | None:
    """Read a line as `parse_line` does, several times as fast.

    What is at all unusual is left to that.
    """
    try:
        name, mail, header, body, _ = line.split("<>")
        year, month, day, stamp, poster = _USUAL_HEADER.fullmatch(header).groups()  # type: ignore[union-attr]
        time = datetime.fromisoformat(f"{year}-{month}-{day}T{stamp}+09:00")
    except (ValueError, AttributeError):
        return parse_line(number, line)
    if body[:1] == " " == body[-1:]:
        body = body[1:-1].replace(" <br> ", "\n") if body != " " else body
    else:
        body = body.replace("<br>", "\n")
    if "<" in body or "<" in mail or "&" in mail or len(line) > LONGEST_POST:
        return parse_line(number, line)
    if "&" in body:
        quick = body.replace("&gt;", ">")
        body = unescape(body) if "&" in quick else quick
    name, trip = _name_and_trip(name)
    return Post(number, body, name, trip, mail, time, stamp, poster)


def parse_bytes(number: int, line: bytes) -> Post | None:
    return parse_line(number, decode(line))


def parse_line(number: int, line: str) -> Post | None:
    name, mail, header, body, _ = _fields(line)
    return post_of(number, name, mail, header, body)


def title_in(first_line: str) -> str:
    return plain(_fields(first_line)[4]).strip()


def _fields(line: str) -> list[str]:
    return [*line.removesuffix("\r").split("<>"), "", "", "", ""][:5]
