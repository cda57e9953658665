"""Sorting a digest's posts back into their threads, and saying what has no place in any."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from itertools import pairwise, takewhile

from pbp.boards.blogs.bodies import bodies_under
from pbp.boards.blogs.headings import Heading, headings_in
from pbp.boards.blogs.lines import Line
from pbp.messages import Message
from pbp.post import Post, Thread

_SKEW = timedelta(minutes=10)
"""A board's servers can disagree on the time by this much."""
_COMMENTS = re.compile(r"comment|trackback|cmt")
_ABOVE_COMMENTS = re.compile(
    r".{0,12}(?:コメント|댓글|comments?)\W*(?:一覧|欄)?\W*\d*\W*件?\W*", re.I
)
_TITLES = ("h1", "h2", "h3", "h4")
_MOST_NAMED, _EXCERPT = 10, 30


@dataclass
class _Sorted:
    title: str
    posts: dict[int, Post] = field(default_factory=dict)

    def has_room_for(self, post: Post) -> bool:
        """Say whether the number is free, and the time lies between those of its neighbours."""
        numbers = sorted(self.posts)
        at = bisect(numbers, post.number)
        around = [*numbers[max(at - 1, 0) : at], None, *numbers[at : at + 1]]
        times = [t for n in around if (t := (post if n is None else self.posts[n]).time)]
        in_order = all(a - _SKEW <= b for a, b in pairwise(times))
        return in_order and post.number not in self.posts

    @property
    def is_a_stray(self) -> bool:
        return len(self.posts) == 1 and min(self.posts) > 1


def _count_before_comments(
    headings: Sequence[Heading], lines: Sequence[Line], above: Sequence[Sequence[Line]]
) -> int:
    """A blog's own comments have numbers and dates too, and come after every post."""
    first = {block.kind for block in lines[headings[0].first].blocks}

    def is_in_comments(heading: Heading) -> bool:
        others = {block.kind for block in lines[heading.first].blocks} - first
        return any(_COMMENTS.search(label) for _, label in others)

    count = len(headings) - len([*takewhile(is_in_comments, reversed(headings))])
    announced = (
        index
        for index in range(1, count)
        if any(_ABOVE_COMMENTS.fullmatch(line.text) for line in above[index])
        and not any(heading.post.trip for heading in headings[index:count])
    )
    return next(announced, count)


def _title_among(lines: Sequence[Line]) -> Line | None:
    headed = (line for line in lines[::-1] if any(b.tag in _TITLES for b in line.blocks))
    return next(headed, lines[0] if len(lines) == 1 else None)


def _take_title_from(thread: _Sorted, number: int) -> str:
    """In bare text, a title stands alone above a first post and has the last title's sign."""
    post, sign = thread.posts[number], re.match(r"[^\w\s>＞「『（(]", thread.title)
    body, _, title = post.body.rpartition("\n\n")
    if not (body and sign and title.startswith(sign[0])) or "\n" in title:
        return ""
    thread.posts[number] = replace(post, body=body.rstrip("\n"))
    return title


def threads_in(lines: Sequence[Line], page_title: str = "") -> tuple[list[Thread], list[Message]]:
    """Give the threads in the order of the page, and remarks on what could not be placed."""
    if not (headings := headings_in(lines)):
        return [], []
    bodies = bodies_under(headings, lines)
    top = [line for line in lines[: headings[0].first] if not line.is_blank]
    above = [top, *(body.left for body in bodies)]
    count = _count_before_comments(headings, lines, above)
    threads: list[_Sorted] = []
    strays: list[Post] = []
    between: list[Line] = []
    twice: list[int] = []
    moved: list[int] = []
    last = 0
    for heading, body, before in zip(headings[:count], bodies, above, strict=False):
        post = replace(heading.post, body=body.text)
        if threads[1:] and threads[-1].is_a_stray and threads[-2].has_room_for(post):
            strays += threads.pop().posts.values()
        same = (t for t in threads if (p := t.posts.get(post.number)) and _are_one(p, post))
        if home := next(same, None):  # a blog repeats a post, and may cut it short the first time
            post = max(home.posts[post.number], post, key=lambda each: len(each.body))
        elif threads and threads[-1].has_room_for(post):
            home = threads[-1]
            if post.number < max(home.posts):
                moved.append(max(home.posts))
        else:
            if (
                threads
                and post.number in threads[-1].posts
                and post.number > min(threads[-1].posts)
            ):
                twice.append(post.number)
            title = _title_among(before)
            before = [line for line in before if line is not title] if threads else []
            home = _Sorted(title.text if title else "" if threads else page_title)
            is_bare = not (title or lines[heading.first].blocks)
            if threads and is_bare and post.number == 1 and last in threads[-1].posts:
                home.title = _take_title_from(threads[-1], last)
            threads.append(home)
        home.posts[last := post.number] = post
        between += before
    if threads[1:] and threads[-1].is_a_stray:
        strays += threads.pop().posts.values()
    remarks = [
        *[Message("board.digest.twice", posts=twice[:_MOST_NAMED])] * bool(twice),
        *[Message("board.digest.moved", posts=[*dict.fromkeys(moved)][:_MOST_NAMED])]
        * bool(moved and not lines[0].blocks),
        *[Message("board.digest.strays", posts=[p.heading for p in strays[:_MOST_NAMED]])]
        * bool(strays),
        *[Message("board.digest.comments", count=len(headings) - count)] * (count < len(headings)),
    ]
    if between:
        texts = [*dict.fromkeys(line.text.strip()[:_EXCERPT] for line in between)]
        remarks.append(Message("board.digest.between", count=len(between), lines=texts[:3]))
    for count, thread in enumerate(threads[1:], 2):
        thread.title = thread.title or (threads[0].title and f"{threads[0].title} ({count})")
    return [
        Thread(t.title.strip(), [p for _, p in sorted(t.posts.items())]) for t in threads
    ], remarks


def _are_one(one: Post, other: Post) -> bool:
    short, long = sorted(("".join(post.body.split()) for post in (one, other)), key=len)
    return (one.time, one.id) == (other.time, other.id) and long.startswith(short[:10])
