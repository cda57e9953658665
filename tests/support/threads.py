"""Threads written out by a test, as a board would store them."""

import re
from datetime import datetime, timedelta

from pbp.boards.dat import parse_file
from pbp.boards.fields import JST

START = datetime(2027, 1, 1, 20, 0, tzinfo=JST)


def dat_line(body, who="a", at=START, markup=False):
    escaped = body.replace("<", "&lt;").replace(">", "&gt;").replace("\n", "<br>")
    if markup:
        escaped = escaped.replace("&lt;b&gt;", "<b>").replace("&lt;/b&gt;", "</b>")
    name = "GM </b>◆jZk8zfYo4m4X <b>" if who == "GM" else "名無し"
    stamp = f"{at:%Y/%m/%d}(金) {at:%H:%M:%S}.{at.microsecond // 10000:02}"
    return f"{name}<><>{stamp} ID:{'???' if who == '-' else who}<>{escaped}<>"


def dat(lines, first=100):
    """With filler above, so that the first of `lines` has that number."""
    filler = [dat_line("埋め", "filler", START - timedelta(hours=1))] * (first - 1)
    return "".join(f"{line}\n" for line in [*filler, *lines]).encode("cp932", "xmlcharrefreplace")


DELETIONS = ("in place", "0ch+", "ex0ch")
"""The last two close the gap. ex0ch also rewrites the anchors below it."""


def without_post(raw, number, way):
    """A dat after a moderator has deleted one post."""

    def rewritten(match):
        digits, gone = match[1], b"%d" % number
        if digits.startswith(gone):
            return b"&gt;&gt;DeletedRes" + digits[len(gone) :]
        return b"&gt;&gt;%d" % (int(digits) - (int(digits) > number))

    lines = raw.splitlines(keepends=True)
    above, below = b"".join(lines[: number - 1]), b"".join(lines[number:])
    if way == "in place":
        return above + "<>".join(["あぼーん"] * 5).encode("cp932") + b"\n" + below
    return above + (re.sub(rb"&gt;&gt;(\d+)", rewritten, below) if way == "ex0ch" else below)


def thread(call, *replies):
    """A GM's post, number 100, and a reply every ten seconds. A reply is a text, or an ID and one."""
    posts = [
        ("GM", call),
        *(r if isinstance(r, tuple) else (f"id{n}", r) for n, r in enumerate(replies)),
    ]
    lines = [
        dat_line(body, who, START + n * timedelta(seconds=10.37), markup=True)
        for n, (who, body) in enumerate(posts)
    ]
    return parse_file(dat(lines))
