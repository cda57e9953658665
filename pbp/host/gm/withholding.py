"""Posts that the GM keeps out of the archive."""

from collections.abc import Sequence

from pbp.anchors.quotations import quotes
from pbp.dice.keys import sha256
from pbp.errors import BadInput
from pbp.host.session import Session
from pbp.messages import Message
from pbp.post import Post
from pbp.store.rows import ThreadRow

_WITH_QUOTES = " with its quotations"
"""This follows the stamp of a post in a second row, which asks for its quotations to go too."""


def _stamp(post: Post) -> str:
    return f"{post.time} {post.id}" if post.time else str(post.number)


def _stamps(post: Post) -> tuple[str, str]:
    """The second also has the words, for a post that shares its time and ID with another."""
    return _stamp(post), f"{_stamp(post)} {sha256(post.body)[:16]}"


def withhold(
    session: Session,
    number: int,
    part: int | None = None,
    *,
    undo: bool = False,
    with_quotes: bool = False,
) -> Message:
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
    others = (each for each in session.store.posts(thread) if each.number != number)
    is_shared = any(_stamp(each) == _stamp(post) for each in others)
    for stamp in _stamps(post) if undo else [_stamps(post)[is_shared]]:
        session.store.put_withheld(thread, stamp, withheld=not undo)
        if undo or with_quotes:
            session.store.put_withheld(thread, stamp + _WITH_QUOTES, withheld=not undo)
    session.journal("withholding", thread=thread.url, post=number, undo=undo)
    later = [] if undo else session.store.posts(thread, number + 1)
    hidden = withheld_in(session, thread, later)
    if quoting := [each.number for each in later if each not in hidden and quotes(each, post)]:
        session.alert(Message("alert.quoted", post=number, posts=quoting))
    return Message("archive.from_the_next_build")


def _quoted_in(session: Session, thread: ThreadRow) -> list[Post]:
    """Give the thread's posts that are withheld with their quotations."""
    stamps = session.store.withheld(thread)
    if not any(stamp.endswith(_WITH_QUOTES) for stamp in stamps):
        return []
    lost = (line.post() for line in session.store.former_lines(thread, "deleted"))
    posts = [*session.store.posts(thread), *filter(None, lost)]
    return [post for post in posts if any(each + _WITH_QUOTES in stamps for each in _stamps(post))]


def withheld_in(session: Session, thread: ThreadRow, posts: Sequence[Post]) -> list[Post]:
    """Give those of the posts that are withheld, or that quote one from here or before."""
    stamps, own = session.store.withheld(thread), _quoted_in(session, thread)
    before = [each for each in session.store.threads() if (each.id or 0) < (thread.id or 0)]
    earlier = [post for each in before for post in _quoted_in(session, each)]

    def is_withheld(post: Post) -> bool:
        quoted = [*earlier, *(each for each in own if each.number < post.number)]
        return not stamps.isdisjoint(_stamps(post)) or any(quotes(post, each) for each in quoted)

    return [*filter(is_withheld, posts)] if stamps or earlier else []
