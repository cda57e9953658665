"""The GM's own posts round a written call, and the calls in them."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pbp.anchors.language.words import fold
from pbp.anchors.written_calls import Written, calls_in
from pbp.games.call_values import read_with_values
from pbp.host.calls.authorship import drafts_shown_in, the_gm
from pbp.host.session import Session
from pbp.post import Post
from pbp.render.layout import STORY

LOOK_BACK = 200
"""This many posts above a call are read, for an earlier call that it may replace or repeat."""

_ANCHORED = re.compile(r".*>>[0-9]+(.{8,})")


class Surroundings(NamedTuple):
    first: int
    posts: list[Post]
    by_gm: list[Post]
    calls: list[Written]


def gms_words(
    session: Session, posts: Sequence[Post], also: Collection[int] = ()
) -> Iterator[Post]:
    """The GM's posts and those in `also`, without the bot's lines that the GM has written round."""
    here, gm = session.thread.id, the_gm(session)
    for post in (post for post in posts if post.number in also or gm.signed(post)):
        rows = [*drafts_shown_in(session, post)]
        firsts = [row for row in rows if (row.thread, row.post) == (here, post.number)]
        bots = {
            fold(line).strip()
            for row in rows
            for text, tag in row.passages
            if tag != STORY or row not in firsts
            for line in text.split("\n")
        }
        lines = (line for line in post.body.split("\n") if not _is_among(fold(line).strip(), bots))
        yield replace(post, body="\n".join(lines)) if rows else post


def _is_among(line: str, bots: set[str]) -> bool:
    """A draft's anchors follow deletions, which a copy that was made before them does not."""
    return line in bots or (
        (anchored := _ANCHORED.fullmatch(line)) is not None
        and any(each.endswith(anchored[1]) for each in bots)
    )


def surroundings(session: Session, number: int) -> Surroundings:
    """The posts from well above this one on, the GM's among them, and the calls in those.

    They are worked out once for all the calls of a step, until `session.surroundings` is cleared.
    """
    first, kept = number - LOOK_BACK, session.surroundings
    if isinstance(kept, Surroundings) and kept.first <= first:
        return kept
    posts, rows = (
        session.store.posts(session.thread, first),
        session.store.written_from(session.thread, first),
    )
    known = {row.post: row.questions for row in rows if row.post is not None and row.questions}
    by_gm = list(gms_words(session, posts, known))
    calls = calls_in(
        by_gm, session.entry.thread.key, known, partial(read_with_values, session.books)
    )
    found = Surroundings(first, posts, by_gm, calls)
    session.surroundings = found
    return found
