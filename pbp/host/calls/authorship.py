"""What a campaign's settings and database know of the posts that are the GM's."""

from collections.abc import Iterator

from pbp.author import Author
from pbp.dice import keys, marks
from pbp.host import outbox
from pbp.host.session import Session
from pbp.post import Post
from pbp.store.rows import OutboxRow, ThreadRow


def drafts_shown_in(session: Session, post: Post) -> Iterator[OutboxRow]:
    """The bot's posts whose serials this one has, whether as the original or as a quotation."""
    return filter(None, map(session.store.by_serial, dict.fromkeys(marks.serials(post.body))))


def the_gm(session: Session, thread: ThreadRow | None = None) -> Author:
    """The GM as the author of posts in a thread, by default the one that play is in."""
    here = (thread or session.thread).id

    def is_original(post: Post) -> bool:
        return any(
            (r.thread, r.post) == (here, post.number) for r in drafts_shown_in(session, post)
        )

    def is_copy(post: Post) -> bool:
        rows = drafts_shown_in(session, post) if post.trip else ()
        return any(post.trip in keys.trips_of(outbox.trip_key(session, row)) for row in rows)

    leaks = tuple(session.row.leaks)
    trips = [session.entry.gm_trip, *keys.trips_of(session.usual_key)]
    trips += keys.trips_of(key) if (key := session.entry.author_key) else ()
    trips += [trip for leak in leaks for trip in leak.trips]
    return Author(frozenset(filter(None, trips)), is_original, is_copy, leaks=leaks)
