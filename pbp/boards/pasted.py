"""A thread's text, as it is copied from a browser or a 2ch reader.

A post begins where a line starts with a number and a date follows, on that line or just below it.
Anybody can type the same shape. So a heading that is out of order is taken for a quotation only
where no real post can be mistaken for it, and otherwise the text is refused.
"""

import re
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from pbp.boards.fields import MAIL, TIME, lines_of, post_of
from pbp.boards.text import escape, without_controls
from pbp.errors import BadInput
from pbp.post import Post, Thread

_START = re.compile(r" ?#?([0-9]{1,6})(?![0-9/-])[ .]*(?:名前)?[：:]? ?(.*)")
_NAME_ENDS = re.compile(r"\s*(?:[：:]|投稿日[：:]?|垢版.*)?\s*\Z")
_KOREAN_ID = re.compile(r"[ (]+([0-9A-Za-z./+]{8,12})\)?\s*\Z")
_FOOTER = re.compile(
    r"\s{0,9}(?:[0-9]{1,5} ?KB\s*$|新着レスの表示|■?掲示板に戻る|全部\s+前100"
    r"|レスを投稿する|名前[：:].{0,40}E-?mail|read\.cgi ver|나메\(60자)"
)
_MOST_HEADING_LINES = 4
_OUT_OF_ORDER = timedelta(seconds=5)


class _Found(NamedTuple):
    post: Post
    heading: int
    body: int
    """The heading and the body begin at these lines."""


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
            mail = MAIL.search(name)
            name = _NAME_ENDS.sub("", MAIL.sub("", name), count=1)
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


def _follows(post: Post, last: Post) -> bool:
    assert post.time and last.time
    return post.number > last.number and post.time >= last.time - _OUT_OF_ORDER


def _is_quotation(post: Post, text: str, lines: list[str], found: list[_Found]) -> bool:
    """Whether a heading over this line is older than the whole copy, or repeats a post in it.

    A heading that was typed ahead of its post can guess the stamp and the ID, so the words count.
    """
    first = found[0].post
    assert post.time and first.time
    if post.time < first.time - _OUT_OF_ORDER:
        return True
    ends = [*(each.heading for each in found[1:]), found[-1].body + 1]
    return any(
        (each.post.number, each.post.time, each.post.id) == (post.number, post.time, post.id)
        and any(text.strip() in line for line in lines[each.body : end])
        for each, end in zip(found, ends, strict=True)
    )


def parse_text(text: str) -> Thread:
    """Read the posts, and raise `BadInput` where the text can be read in two ways."""
    lines = lines_of(text.replace("\xa0", " "))  # which is how a browser copies some spaces
    found: list[_Found] = []
    for at in range(len(lines)):
        if (found and at < found[-1].body) or not (heading := _heading(lines, at)):
            continue
        post, body = heading
        if not found or _follows(post, found[-1].post):
            found.append(_Found(post, at, body))
        elif not _is_quotation(post, "".join(lines[body : body + 1]), lines, found):
            twice = any(each.post.number == post.number for each in found)
            facts = {"post": post.number, "above": found[-1].post.number, "twice": twice}
            raise BadInput("board.out_of_place", **facts)
    last_body = found[-1].body if found else 0
    foot = next(
        (at for at in range(last_body + 1, len(lines)) if _FOOTER.match(lines[at])), len(lines)
    )
    posts = []
    for (post, _, start), (_, end, _) in pairwise([*found, _Found(Post(0), foot, 0)]):
        words = "\n".join(line.strip(" \t") for line in lines[start:end]).strip("\n")
        posts.append(replace(post, body=without_controls(words)))
    return Thread("", posts)
