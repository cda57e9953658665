"""A thread that the GM brings, as a saved page or pasted text, where pbp cannot read the board."""

from datetime import datetime

from pbp.boards.dialects import DIALECTS
from pbp.boards.lines import Bookmark, Fetched, Line
from pbp.errors import BadInput
from pbp.host.session import Session
from pbp.host.sync import next_thread, thread_entry
from pbp.host.sync.step import step
from pbp.post import Post, Thread


def feed(session: Session, fed: Thread) -> int:
    """Take a step on the thread, and return how many posts were new.

    Time is that of the last post, since nothing shows how long ago the page was loaded.
    """
    at = max((post.time for post in fed.posts if post.time), default=session.now)
    if destination := next_thread.destination(session):
        _refuse_the_thread_before(session, fed)
        usual = DIALECTS[destination.dialect].usual_limits
        if not thread_entry.enter(session, destination, usual, _fetched(fed, _lines(fed), at)):
            return 0
    thread_entry.keep_to(session, session.limits(session.thread.limits))
    last = session.thread.last
    step(session, _fetched(fed, _merged(session, fed), at), at, resettle=True)
    return sum(post.number > last for post in fed.posts)


def _lines(fed: Thread) -> list[Line]:
    return [Line.of(post) for post in fed.posts]


def _fetched(fed: Thread, lines: list[Line], at: datetime) -> Fetched:
    return Fetched(lines, True, Bookmark(0, lines[-1].number), at, fed.title)


def _same(one: Post, other: Post) -> bool:
    """Pages and readers differ in how much of a stamp, and of a name, they show."""
    if one.deleted or other.deleted or not (one.time and other.time):
        return True
    same_poster = one.id == other.id or None in (one.id, other.id)
    return same_poster and one.time.replace(microsecond=0) == other.time.replace(microsecond=0)


def _refuse_the_thread_before(session: Session, fed: Thread) -> None:
    old, first = session.store.thread(), fed.posts[0]
    known = session.store.posts(old, first.number)[:1] if old else []
    if known and known[0].time and known[0].number == first.number and _same(known[0], first):
        raise BadInput("gm.fed_thread_before")


def _merged(session: Session, fed: Thread) -> list[Line]:
    """A page may show only the last posts, or be older than the one before it."""
    thread = session.thread
    lines = {line.number: line for line in session.store.lines(thread)}
    known = {post.number: post for post in session.store.posts(thread)}
    numbers = [post.number for post in fed.posts]
    if odd := next((p for p in fed.posts if not _same(known.get(p.number, p), p)), None):
        if odd is fed.posts[0] and odd.number <= 1:
            raise BadInput("gm.fed_another_thread", url=session.address)
        if numbers != list(range(1, len(numbers) + 1)):
            raise BadInput("gm.fed_renumbered", post=odd.number)
        return _lines(fed)
    fresh = [number for number in numbers if number > thread.last]
    skips = DIALECTS[session.address.dialect].skips_numbers
    if known and fresh and not (skips and max(known) in numbers):
        missing = sorted(set(range(thread.last + 1, fresh[0 if skips else -1])) - set(fresh))
        if missing:
            raise BadInput("gm.fed_gap", post=missing[0], last=thread.last)
    for post in fed.posts:
        was = known.get(post.number, post)
        # Copied text may have had the page's foot on its last post.
        cleaner = (
            post.number == thread.last and post.body != was.body and was.body.startswith(post.body)
        )
        if post.number > thread.last or cleaner or (post.deleted and not was.deleted):
            lines[post.number] = Line.of(post)
    return [line for _, line in sorted(lines.items())]
