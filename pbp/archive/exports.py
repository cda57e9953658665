"""The same posts and rolls for other programs."""

import csv
import io
import re
import string
from collections.abc import Iterable, Sequence

from pbp.post import Post, json_line
from pbp.render.plain_text import searchable, signature

_ESCAPED = {ord(sign): f"\\{sign}" for sign in string.punctuation}


def json_lines(posts: Iterable[Post]) -> str:
    return "".join(f"{json_line(post.as_json())}\n" for post in posts)


def markdown(title: str, posts: Iterable[Post]) -> str:
    def text(words: str) -> str:
        return words.translate(_ESCAPED)

    sections = [f"# {text(title)}"]
    for post in posts:
        runs = re.findall("`+", post.body) if "```" in post.body else ()
        fence = "`" * max(2, *map(len, runs), 0) + "`"
        sections.append(f"## {text(post.heading)}\n\n{fence}\n{post.body}\n{fence}")
    return "\n\n".join(sections) + "\n"


def search_index(part: int, posts: Iterable[Post]) -> str:
    """Write the index as a script, since a page opened from a folder may load nothing else."""
    rows = [[post.number, searchable(post), signature(post)] for post in posts]
    return f"pbp.found({part},{json_line(rows)})\n"


def spreadsheet(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Write CSV with the mark by which Excel knows UTF-8, and no cell that it would run."""

    def safe(cell: object) -> object:
        risky = isinstance(cell, str) and re.match(r"\s*[-=+@＝＋－＠]|[\t\r]", cell)
        return f"'{cell}" if risky else cell

    out = io.StringIO()
    csv.writer(out).writerows([headings, *([*map(safe, row)] for row in rows)])
    return out.getvalue().encode("utf-8-sig", "replace")
