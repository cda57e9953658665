"""したらば's data: a post a line, as ``number<>name<>mail<>date<>body<>title<>ID``."""

import re

from pbp.boards.fields import lines_of, plain, post_of
from pbp.post import Post, Thread

_NUMBERED = re.compile(r"([0-9]{1,6})<>")


def number_of(line: str) -> int | None:
    return int(match[1]) if (match := _NUMBERED.match(line)) else None


def parse_line(number: int, line: str) -> Post | None:
    _, name, mail, date, body, _, poster = _fields(line)
    header = f"{date} ID:{poster.removeprefix('ID:')}" if poster else date
    return post_of(number, name, mail, header, body, bare_trip=True)


def parse_text(text: str) -> Thread:
    """Numbers can be missing. A line without one is the wreck of the post after the last."""
    lines = lines_of(text)
    posts: dict[int, Post | None] = {}
    number = 0
    for line in filter(None, lines):
        number = number_of(line) or number + 1
        posts[number] = parse_line(number, line)
    return Thread(title_in(lines[0]) if lines else "", [p for _, p in sorted(posts.items()) if p])


def title_in(first_line: str) -> str:
    return plain(_fields(first_line)[5]).strip()


def _fields(line: str) -> list[str]:
    return [*line.removesuffix("\r").split("<>"), *[""] * 6][:7]
