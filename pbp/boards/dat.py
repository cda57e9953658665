"""The dat file: one post a line, as ``name<>mail<>date and ID<>body<>title``."""

from pbp.boards.fields import lines_of, plain, post_of
from pbp.boards.text import ENCODING, decode_page
from pbp.post import Post, Thread


def parse_file(raw: bytes) -> Thread:
    """A saved dat, also one that an editor has saved again in its own way."""
    return parse_text(decode_page(raw))


def parse_text(text: str) -> Thread:
    lines = lines_of(text)
    posts = (parse_line(number, line) for number, line in enumerate(lines, 1))
    return Thread(title_in(lines[0]) if lines else "", [post for post in posts if post])


def parse_bytes(number: int, line: bytes) -> Post | None:
    return parse_line(number, line.decode(ENCODING, "replace"))


def parse_line(number: int, line: str) -> Post | None:
    name, mail, header, body, _ = _fields(line)
    return post_of(number, name, mail, header, body)


def title_in(first_line: str) -> str:
    return plain(_fields(first_line)[4]).strip()


def _fields(line: str) -> list[str]:
    return [*line.removesuffix("\r").split("<>"), "", "", "", ""][:5]
