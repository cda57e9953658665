"""Keeping a board's rules where the GM is the one who posts."""

from datetime import datetime, timedelta

from pbp.boards.dialect import FormPost
from pbp.dice import keys
from pbp.host import outbox
from pbp.host.calls.authorship import the_gm
from pbp.host.delivery import in_a_row
from pbp.host.delivery.in_a_row import Traffic
from pbp.host.session import Session
from pbp.messages import Message
from pbp.post import Post
from pbp.store.rows import OutboxRow

_POSTS_LOOKED_AT = 100


def make_room(session: Session, elsewhere: Traffic) -> None:
    """Shorten the drafts to what the board will take in a row, unless the GM has copied one."""
    if session.entry.posting != "paste" or session.row.restored:
        return
    posts = session.store.unsent()
    can_change = posts[1:] and not any(row.copied for row in posts)
    if can_change and (room := in_a_row.room_in(session, elsewhere)):
        in_a_row.fit(session, posts, room)


def objection(session: Session, row: OutboxRow | None, posts: int = 1) -> Message | None:
    """Say why it is unwise to paste so many posts now, of which one holds this draft."""
    if (room := in_a_row.room_in(session, [])) is None:
        return None
    if posts > room.at_most:
        return Message("reason.paste_refused", posts=posts, room=room.at_most)
    if session.row.finished:
        return None
    asks = row is not None and in_a_row.asks_for_posts(row)
    # Unless a call is open in the thread, one will have to follow with no answer between.
    needed = posts + (not (asks or session.store.posted_calls() or session.row.closed))
    return Message("reason.paste_saving") if needed > max(room.safely, asks) else None


def _last_of_the_gms(session: Session) -> Post | None:
    posts = session.store.posts(session.thread, session.thread.last - _POSTS_LOOKED_AT)
    gm = the_gm(session).with_ids_in(posts)
    return next((post for post in reversed(posts) if gm.wrote(post)), None)


def not_before(session: Session) -> datetime | None:
    """Give the time at which the board's interval is over, if that is yet to come."""
    seconds = session.thread.limits.interval
    if not (seconds and (post := _last_of_the_gms(session)) and post.time):
        return None
    # A board whose clock is fast must not make the wait longer than the interval.
    over = min(post.time, session.now) + timedelta(seconds=seconds + 1)
    return over if over > session.now else None


def keeps_its_name(session: Session, form: FormPost) -> bool:
    """Say whether the GM's last post had this name field, which the board's form remembers."""
    post, sent = _last_of_the_gms(session), session.store.last_sent()
    name, _, key = form.name.replace("＃", "#").partition("#")
    if post is None or post.trip is None:
        return False
    if post.trip in keys.trips_of(key):
        return post.name == name.strip()
    is_of_the_boards_own_kind = session.entry.dice == "digest"
    was_this = sent and sent.post == post.number and outbox.form_of(session, sent).name == form.name
    return is_of_the_boards_own_kind and bool(was_this)
