"""Keys that have shown in the thread, mostly because the GM left out the `#` in pasting."""

from pbp.author import Leak
from pbp.dice import keys, marks, trips
from pbp.host import outbox
from pbp.host.calls.recall import burn_key
from pbp.host.outbox import tags
from pbp.host.session import Session
from pbp.messages import Message
from pbp.post import Post
from pbp.render.layout import Passage


def shows(post: Post, key: str) -> bool:
    return any(key in field for field in (post.name, post.mail, post.body))


def retire_trips(session: Session, post: Post) -> None:
    """From the post that shows its key on, a trip is nobody's. The thread is told so."""
    at, own = post.time or session.now, session.entry.gm_trip
    if shows(post, key := session.usual_key):
        _retire(session, Leak(keys.trips_of(key), at, post.number, usual=True))
        session.alert(Message("alert.usual_key_shown", post=post.number))
        outbox.say_first(session, session.notice("trip_retired"), Passage(marks.retirement(key)))
    known = any(own in leak.trips for leak in session.row.leaks)
    if own and not (known or post.trip) and trips.gives_away(post.name, own):
        _retire(session, Leak((own,), at, post.number))
        session.alert(Message("alert.own_key_shown", post=post.number))
        outbox.say_first(session, session.notice("own_trip_retired", post=post.number))


def _retire(session: Session, leak: Leak) -> None:
    session.update(leaks=[*session.row.leaks, leak])
    session.journal("leak", post=leak.post)


def withdraw_dice_key(session: Session, post: Post) -> None:
    """Whoever answers after this post could choose the roll."""
    if shows(post, session.key):
        session.alert(Message("alert.key_shown", post=post.number))
        burn_key(session, session.notice("key_shown", tags.AGAIN))
