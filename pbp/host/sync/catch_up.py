"""A database that is older than its thread, as after restoring a backup.

The rules are deterministic, so playing the thread's answers again gives the posts that are already
there. Nothing is sent until the two are level, and no key or serial that has shown is used again.
What the GM decided off the thread cannot be read from it, so that is asked again or reported.
"""

from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

from pbp.dice import keys, marks
from pbp.host import outbox
from pbp.host.calls.settling import settle_call
from pbp.host.calls.written import find_calls, is_free
from pbp.host.play import call_again, requeue
from pbp.host.session import Session
from pbp.host.sync import next_thread
from pbp.host.sync.own_posts import lines_in
from pbp.post import Post
from pbp.render.layout import Passage
from pbp.store.rows import CallRow, OutboxRow

_BLOCK = 5000
"""Of serials. A thread cannot be further ahead than the posts that it holds."""
_RECALLS = ("called_again", "call_lost", "key_shown", "closed")
_RULINGS = ("undone", "edited", "answered_by_gm", "timed_out", "counted_early")


class _Diverged(Exception):
    def __init__(self, post: Post) -> None:
        self.post = post


@lru_cache(maxsize=8)
def _series(secret: str, block: int) -> dict[str, int]:
    indexes = range(max(block - 1, 0) * _BLOCK, (block + 2) * _BLOCK)
    return {marks.nth_serial(secret, index): index for index in indexes}


def _indexes(session: Session, post: Post) -> list[int]:
    series = _series(session.row.secret, session.store.posts_queued() // _BLOCK)
    return [series[serial] for serial in marks.serials(post.body) if serial in series]


def is_from_the_future(session: Session, post: Post) -> bool:
    """Whether the bot wrote it, though its database has yet to."""
    known = all(map(session.store.by_serial, marks.serials(post.body)))
    return not known and max(_indexes(session, post), default=-1) >= session.store.posts_queued()


def catch_up(session: Session, now: datetime) -> None:
    firsts: dict[int, Post] = {}
    for post in session.store.posts(session.thread):
        firsts = dict.fromkeys(_indexes(session, post), post) | firsts
    if (highest := max(firsts, default=-1)) >= session.store.posts_queued():
        serial = marks.nth_serial(session.row.secret, highest)
        session.store.save(OutboxRow(serial, [], state="withdrawn", id=highest + 1))
    ours = sorted(set(firsts.values()), key=lambda post: post.number)
    try:
        while _follow(session, ours, now):
            pass
    except _Diverged as diverged:
        _start_afresh(session, diverged.post)
        return
    call = session.store.open_call()
    next_thread.prepare(session)
    asks_the_gm = call and (call.for_gm or call.hold) and not is_free(session)
    if not (asks_the_gm or session.store.unsent("opener")):
        finish(session)


def finish(session: Session) -> None:
    session.update(restored=False)
    session.alert("rejoined")
    waiting, call = session.store.unsent(), session.store.open_call()
    requeue(session, waiting, outbox.passages_of(waiting))
    if _pass_public_keys(session) or not (call and call.dice):
        _void_a_called_key(session)
    if is_free(session):
        for call in (call for call in session.store.open_calls() if call.written):
            call.state = "withdrawn"
            session.store.save(call)
        find_calls(session, session.store.posts(session.thread), first_read=True)


def _pass_public_keys(session: Session) -> bool:
    """True if there were any. An open call that had one is called again."""
    store, before = session.store, session.row.keys_spent
    posts = (post for thread in store.threads() for post in store.posts(thread))
    public = {mark.key for post in posts for mark in marks.reveals(post.body)}
    while session.key in public:
        session.spend_key()
    if (call := store.open_call()) and call.dice and session.row.keys_spent > before:
        call.dice = None  # its key needs no voiding
        store.save(call)
        call_again(session)
    return session.row.keys_spent > before


def _void_a_called_key(session: Session) -> None:
    """The thread's last call may have used the key that is due."""
    digest, posts = keys.digest(session.key), session.store.posts(session.thread)
    if any(digest.startswith(c.digest) for post in posts for c in marks.dice_calls(post.body)):
        if call := session.store.open_call():
            call.dice = None
            session.store.save(call)
        key, following = session.spend_key()
        call_again(session, Passage(str(marks.Void(None, key, keys.digest(following)))))


def _below_the_last_call(session: Session, ours: Sequence[Post]) -> list[Post]:
    last = session.store.last_posted_call()
    above = last.post if last and last.thread == session.thread.id else None
    return [post for post in ours if above is None or post.number > above]


def _says(session: Session, post: Post, names: Sequence[str]) -> bool:
    return any(lines_in(session.notice(name).text) <= lines_in(post.body) for name in names)


def _follow(session: Session, ours: Sequence[Post], now: datetime) -> bool:
    """Take one step that the thread has taken. False when there is no other."""
    call, later = session.store.open_call(), _below_the_last_call(session, ours)
    if call and call.post is not None:
        return _close(session, call, later, now)
    _strike_out(session, later)
    if call is None or call.for_gm:
        return False
    rows = [row for row in session.store.unsent() if row.call == call.id]
    text = rows[0].passages[-1][0] if rows else ""
    wanted = lines_in("\n".join(marks.marks_in(text)) or text)
    for post in later:
        if _says(session, post, _RULINGS):
            raise _Diverged(post)
        if wanted <= lines_in(post.body):
            outbox.withdraw(session, *session.store.unsent())
            for row in rows:
                row.state, row.thread, row.post = "sent", session.thread.id, post.number
                session.store.save(row)
            call.post, call.opened_at = post.number, post.time
            session.store.save(call)
            return True
    if further := next((post for post in later if marks.dice_calls(post.body)), None):
        raise _Diverged(further)
    return False


def _close(session: Session, call: CallRow, later: Sequence[Post], now: datetime) -> bool:
    """As the bot's next words show that it was closed."""
    went_on = None
    for post in later:
        if _says(session, post, _RULINGS):
            raise _Diverged(post)
        if _says(session, post, _RECALLS):
            reopened = any(_says(session, each, ["reopened"]) for each in later)
            session.update(closed=_says(session, post, ["closed"]) and not reopened)
            call_again(session)
            return True
        if marks.has_mark(post.body) or "↓" in post.body:
            went_on = post
            break
    settle_call(session, call, now)
    if call.state == "open" and went_on and not call.hold:
        raise _Diverged(went_on)
    return call.state != "open"


def _strike_out(session: Session, later: Sequence[Post]) -> None:
    """From what waits to be posted, what the thread has. The call is looked for apart."""
    shown = {mark.key: (mark, post) for post in later for mark in marks.reveals(post.body)}
    lines = {line for post in later for line in lines_in(post.body)}
    for row in (*session.store.unsent(), *session.store.unsent("detail")):
        for mark in marks.reveals(row.text):
            there, post = shown.get(mark.key, (mark, None))
            if post and getattr(there, "roll", None) != getattr(mark, "roll", None):
                raise _Diverged(post)
        row.passages = [
            (text, tag)
            for text, tag in row.passages
            if tag == outbox.CALL
            or not (lines_in(text) <= lines or any(m.key in shown for m in marks.reveals(text)))
        ]
        row.state = "draft" if row.passages else "withdrawn"
        row.tries, row.body = 0, None
        session.store.save(row)


def _start_afresh(session: Session, at: Post) -> None:
    """Go on from where the two parted, with the first key that the thread has not had."""
    outbox.withdraw(session, *session.store.unsent(None))
    if call := session.store.open_call():
        call.state = "withdrawn"
        session.store.save(call)
    session.update(restored=False)
    _pass_public_keys(session)
    _void_a_called_key(session)
    call_again(session, session.notice("restored", post=at.number))
    outbox.pause(
        session,
        f"the backup could follow the thread only as far as post {at.number}, where you had made "
        "a ruling; `show` where it stands, and `edit` it to match the thread",
    )
