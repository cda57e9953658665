"""Posts that the GM keeps out of the archive."""

import re
from collections.abc import Sequence

from pbp.errors import BadInput
from pbp.host.outbox.story import bare_lines
from pbp.host.session import Session
from pbp.messages import Message
from pbp.post import Post
from pbp.store.rows import ThreadRow

_SHORTEST_QUOTED_LINE = 6
"""A shorter line is found in other posts by chance."""


def _stamp(post: Post) -> str:
    return f"{post.time} {post.id}" if post.time else str(post.number)


def withhold(session: Session, number: int, part: int | None = None, *, undo: bool = False) -> None:
    """`part` counts the campaign's threads from 1. By default it is the one that play is in."""
    threads = [thread for thread in session.store.threads() if thread.last >= 0]
    if part is not None and not 0 < part <= len(threads):
        raise BadInput("gm.no_such_thread", thread=part, threads=len(threads))
    thread = threads[part - 1] if part else session.thread
    lines = [
        *session.store.lines(thread, number)[:1],
        *session.store.former_lines(thread, "deleted"),
    ]
    posts = (line.post() for line in lines if line.number == number)
    if (post := next((each for each in posts if each and not each.deleted), None)) is None:
        raise BadInput("gm.no_such_post", url=thread.url, post=number)
    session.store.put_withheld(thread, _stamp(post), withheld=not undo)
    session.journal("withholding", thread=thread.url, post=number, undo=undo)
    later = [] if undo else session.store.posts(thread, number + 1)
    hidden = withheld_in(session, thread, later)
    if quoting := [each.number for each in later if each not in hidden and _quotes(each, post)]:
        session.alert(Message("alert.quoted", post=number, posts=quoting))


def _quotes(later: Post, post: Post) -> bool:
    """Whether `later` holds a line of the post, or a part of one in quotation marks."""
    lines, text = bare_lines(post.body), "\n".join(bare_lines(later.body))
    quoted = re.findall("[「“]([^「」“”]+?)\\.*[」”]", text)
    return any(len(line) >= _SHORTEST_QUOTED_LINE and line in text for line in lines) or (
        f">>{post.number}" in text and any(words in line for words in quoted for line in lines)
    )


def withheld_in(session: Session, thread: ThreadRow, posts: Sequence[Post]) -> list[Post]:
    stamps = session.store.withheld(thread)
    return [post for post in posts if stamps and _stamp(post) in stamps]
