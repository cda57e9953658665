"""A thread's text, as it is copied from a browser or a 2ch reader.

A post begins where a line starts with a number and a date follows, on that line or just below it.
Readers quote posts in the same shape, so a heading counts only if it is later than the one before.
"""

import re
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

from pbp.boards.fields import TIME, lines_of, post_of
from pbp.boards.text import escape, without_controls
from pbp.errors import BadInput
from pbp.post import Post, Thread

_START = re.compile(r" ?#?([0-9]{1,6})(?![0-9/-])[ .]*(?:名前)?[：:]? ?(.*)")
_MAIL = re.compile(r"\[([^\[\]]{0,64})\]")
_NAME_ENDS = re.compile(r"\s*(?:[：:]|投稿日[：:]?|垢版.*)?\s*\Z")
_KOREAN_ID = re.compile(r"[ (]+([0-9A-Za-z./+]{8,12})\)?\s*\Z")
_FOOTER = re.compile(
    r"\s{0,9}(?:[0-9]{1,5} ?KB\s*$|新着レスの表示|■?掲示板に戻る|全部\s+前100"
    r"|レスを投稿する|名前[：:].{0,40}E-?mail|read\.cgi ver|나메\(60자)"
)
_MOST_HEADING_LINES = 4
_OUT_OF_ORDER = timedelta(seconds=5)


def _heading(lines: list[str], at: int) -> tuple[Post, int] | None:
    """Return the post without its body, and the line at which that begins."""
    if not (start := _START.match(lines[at][:400])):
        return None
    text = start[2]
    for end in range(at + 1, at + _MOST_HEADING_LINES + 1):
        if dates := list(TIME.finditer(text)):
            name, header = text[: dates[-1].start()], text[dates[-1].start() :]
            if "ID:" not in header and (poster := _KOREAN_ID.search(name)):
                name, header = name[: poster.start()], f"{header} ID:{poster[1]}"
            mail = _MAIL.search(name)
            name = _NAME_ENDS.sub("", _MAIL.sub("", name), count=1)
            post = post_of(
                int(start[1]), escape(name), mail[1] if mail else "", header, "", bare_trip=True
            )
            return (post, end) if post and post.time else None
        # A bare number above a heading is the answer of the post before.
        if end >= len(lines) or not lines[end].strip() or _START.match(lines[end]):
            if end < len(lines) and TIME.match(lines[end].strip()) and text.strip():
                text += " " + lines[end][:400]
                continue
            return None
        text += " " + lines[end][:400]
    return None


def parse_text(text: str) -> Thread:
    """Read the posts, and raise `BadInput` where the text can be read in two ways."""
    lines = lines_of(text.replace("\xa0", " "))  # which is how a browser copies some spaces
    found: list[tuple[Post, int, int]] = []
    for at in range(len(lines)):
        if (found and at < found[-1][2]) or not (heading := _heading(lines, at)):
            continue
        post, last = heading[0], found[-1][0] if found else None
        if last and last.time and post.time:
            if post.number <= last.number and post.time > last.time:
                raise BadInput("board.out_of_place", post=post.number)
            if post.number <= last.number or post.time < last.time - _OUT_OF_ORDER:
                continue
        found.append((post, at, heading[1]))
    last_body = found[-1][2] if found else 0
    foot = next(
        (at for at in range(last_body + 1, len(lines)) if _FOOTER.match(lines[at])), len(lines)
    )
    posts = []
    for (post, _, start), (_, end, _) in pairwise([*found, (Post(0), foot, 0)]):
        body = "\n".join(line.strip(" \t") for line in lines[start:end]).strip("\n")
        posts.append(replace(post, body=without_controls(body)))
    return Thread("", posts)
