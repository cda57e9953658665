"""Finding the bot's posts in the thread, and forgiving the slips of a GM who pastes them."""

from pbp.dice import keys, marks
from pbp.host import outbox
from pbp.host.calls.open_call import is_signed
from pbp.host.outbox import story
from pbp.host.play import call_again, say_first
from pbp.host.session import Session
from pbp.host.settings.customs import board_lacks
from pbp.post import Post
from pbp.render.layout import Passage
from pbp.store.rows import CallRow, OutboxRow

_MOST_OF_ITS_LINES = 0.75


def lines_in(text: str) -> set[str]:
    return set(story.bare_lines(text))


def _drafts_in(session: Session, post: Post) -> list[OutboxRow]:
    """Those whose serials it shows: a GM may paste several into one post, or cut the serial off."""
    serials = marks.serials(post.body)
    rows = [row for serial in serials if (row := session.store.by_serial(serial))]
    if rows or session.entry.posting != "paste":
        return rows
    lines = lines_in(post.body)
    for row in session.store.unsent():
        expected = lines_in(row.text)
        alike = len(expected & lines) >= _MOST_OF_ITS_LINES * len(expected)
        if alike and _from_the_gm(session, row, post):
            return [row]
    return []


def _from_the_gm(session: Session, row: OutboxRow, post: Post) -> bool:
    if is_signed(session, post) or post.trip in keys.trips_of(outbox.trip_key(session, row)):
        return True
    last, thread = session.store.last_sent(), session.thread
    if last is None or last.post is None or last.thread != thread.id or not post.poster:
        return False
    return post.poster == session.store.posts(thread, last.post)[0].poster


def recognise(session: Session, post: Post) -> bool:
    """Take note of a new post, if it is the bot's or a copy of one."""
    rows = _drafts_in(session, post)
    firsts = [row for row in rows if row.thread is None]  # a second copy opens nothing
    stale = any(row.state == "withdrawn" and row.kind == "post" for row in firsts)
    wrapped = next(filter(story.takes_story, firsts), None)
    by_hand = wrapped or (not rows and is_signed(session, post))
    if session.entry.posting == "paste" and by_hand:
        story.tick_off(session, post.body, wrapped)
    for row in firsts:
        row.thread, row.post = session.thread.id, post.number
        row.state = "withdrawn" if row.state == "withdrawn" else "sent"
        session.store.save(row)
    for row in (row for row in firsts if row.state == "sent"):
        _mend(session, row, post)
    if stale:
        _disown(session, post)
    call = session.store.open_call()
    if call and call.dice and any(session.key in t for t in (post.name, post.mail, post.body)):
        session.alert("key_shown", post=post.number)
        call_again(session, session.notice("key_shown"))
    if keys.usual_key(session.row.secret) in f"{post.name} {post.mail} {post.body}":
        session.alert("usual_key_shown", post=post.number)
    return bool(rows)


def _mend(session: Session, row: OutboxRow, post: Post) -> None:
    spoilt = [mark for mark in marks.marks_in(row.text) if mark not in post.body]
    again = [Passage(m) for m in spoilt if not (marks.dice_calls(m) or row.kind == "opener")]
    lead = [session.notice("corrected", post=post.number), *again] if again else []
    call = session.store.open_call()
    if call and call.id == row.call:
        _open(session, call, post)
    else:
        call = None
    if call and any(map(marks.dice_calls, spoilt)):
        call_again(session, *lead, session.notice("called_again"))
    elif lead:
        say_first(session, *lead)
    if spoilt and row.kind != "opener":
        session.alert("marks_spoilt", post=post.number)
    elif call and call.dice == "trip" and post.trip not in keys.trips_of(session.key):
        session.alert("trip_missing", post=post.number)


def _disown(session: Session, post: Post) -> None:
    """The GM has pasted a draft that was copied before it was withdrawn."""
    outbox.queue(session, [session.notice("stale", post=post.number)])
    if session.row.seed in post.body and not session.row.finished:
        outbox.pause(
            session, f"post {post.number} shows the seed, so readers can foresee each draw"
        )


def _open(session: Session, call: CallRow, post: Post) -> None:
    call.thread, call.post = session.thread.id or 0, post.number
    call.opened_at = post.time or session.now
    session.store.save(call)
    if call.dice in ("comma", "seconds") and (lack := board_lacks(session.entry, [post])):
        outbox.pause(session, f"{lack}, restart, and `recall` the call once it has resumed")
