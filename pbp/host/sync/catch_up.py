"""A database that is older than its thread, as after restoring a backup.

The rules are deterministic, so playing the thread's answers again gives the posts that are already
there. Nothing is sent until the two are level, and no key or serial that has shown is used again.
What the GM decided off the thread cannot be read from it, so that is asked again or reported.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from pbp.anchors.quotations import bare_lines
from pbp.dice import keys, marks
from pbp.dice.marks import Proof, Turn
from pbp.host import outbox
from pbp.host.calls import gm_posts, states
from pbp.host.calls.kinds import call_of
from pbp.host.calls.recall import burn_key, call_again
from pbp.host.outbox import tags
from pbp.host.session import Session
from pbp.host.sync import next_thread
from pbp.host.sync.cues import BotPost, read_cues
from pbp.messages import Message
from pbp.post import Post
from pbp.render.layout import Passage
from pbp.store.rows import CallRow, PostKind

_SERIALS_PER_BLOCK = 5000
"""A thread cannot be further ahead than the posts that it holds."""


class _Diverged(Exception):
    def __init__(self, at: BotPost) -> None:
        self.post = at.post


@lru_cache(maxsize=8)
def _series(secret: str, block: int) -> dict[str, int]:
    indexes = range(max(block - 1, 0) * _SERIALS_PER_BLOCK, (block + 2) * _SERIALS_PER_BLOCK)
    return {marks.nth_serial(secret, index): index for index in indexes}


def _indexes(session: Session, post: Post) -> list[int]:
    series = _series(session.row.secret, session.store.posts_queued() // _SERIALS_PER_BLOCK)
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
        outbox.retire_serials(session, marks.nth_serial(session.row.secret, highest), highest)
    ours = read_cues(session, sorted(set(firsts.values()), key=lambda post: post.number))
    try:
        while _follow(session, ours, now):
            pass
    except _Diverged as diverged:
        _start_afresh(session, diverged.post)
        return
    call = session.store.rules_call()
    next_thread.prepare(session)
    asks_the_gm = call and (call.for_gm or call.state.is_held) and not session.file.game.by_hand
    if not (asks_the_gm or session.store.unsent(PostKind.OPENER)):
        finish(session)


def finish(session: Session) -> None:
    session.update(restored=False)
    session.alert(Message("alert.rejoined"))
    if session.file.game.by_hand and session.books.sheets:
        session.alert(Message("books.restored"))
    for row in session.store.unsent():
        outbox.rewind(session, row)
    waiting, call = outbox.changeable(session), session.store.rules_call()
    outbox.requeue(session, waiting, outbox.passages_of(waiting))
    if _pass_public_keys(session) or not (call and call.dice):
        _void_a_called_key(session)
    for written in session.store.written_calls():
        states.withdraw(session, written)
    gm_posts.take_up(session, session.store.posts(session.thread), first_read=True)


def _pass_public_keys(session: Session) -> bool:
    """Skip the keys that have shown, and say if any had. A call that had one is called again."""
    store, before = session.store, session.row.keys_spent
    posts = (post for thread in store.threads() for post in store.posts(thread))
    public = {mark.key for post in posts for mark in marks.reveals(post.body)}
    while session.key in public:
        session.spend_key()
    if (call := store.rules_call()) and call.dice and session.row.keys_spent > before:
        call.dice = None  # its key needs no voiding
        store.save(call)
        call_again(session)
    return session.row.keys_spent > before


def _void_a_called_key(session: Session) -> None:
    """The thread's last call may have used the key that is due."""
    digest, posts = keys.digest(session.key), session.store.posts(session.thread)
    if any(marks.call_for(digest, post.body) for post in posts):
        burn_key(session)


def _below_the_last_call(session: Session, ours: Sequence[BotPost]) -> list[BotPost]:
    last = session.store.last_posted_call()
    above = last.post if last and last.thread == session.thread.id else None
    return [each for each in ours if above is None or each.post.number > above]


def _follow(session: Session, ours: Sequence[BotPost], now: datetime) -> bool:
    """Take one step that the thread has taken. False when there is no other."""
    call, later = session.store.rules_call(), _below_the_last_call(session, ours)
    if call and call.post is not None:
        return _close(session, call, later, now)
    if session.row.closed and any(each.calls for each in later):
        session.update(closed=False)
        call_again(session)
        return True
    _strike_out(session, later)
    return call is not None and not call.for_gm and _find(session, call, later)


def _opens_by_its_gist(session: Session, post: BotPost) -> bool:
    """Release 0.1.0 put no cue in a call to the seats, and worded it otherwise."""
    if not (post.unmarked and (seats := session.file.game.seats)):
        return False
    asking = replace(session.asking(session.progress()), wording=seats.gist(session.file.wording))
    return post.opens(asking.text())


def _find(session: Session, call: CallRow, later: Sequence[BotPost]) -> bool:
    """Open the call in the post that already has it. False if none has."""
    waiting = session.store.unsent()
    own = next((row for row in waiting if row.call == call.id), None)
    for each in later:
        if Turn.RULING in each.turns:
            raise _Diverged(each)
        if own and (each.opens(own.passages[-1][0]) or _opens_by_its_gist(session, each)):
            outbox.withdraw(session, *(row for row in waiting if row is not own))
            outbox.found(session, own, each.post.number)
            call.post, call.opened_at = each.post.number, each.post.time
            session.store.save(call)
            return True
    if other := next((each for each in later if marks.call_marks(each.post.body)), None):
        raise _Diverged(other)
    return False


def _close(session: Session, call: CallRow, later: Sequence[BotPost], now: datetime) -> bool:
    """End the call in the way that the bot's next posts show it to have ended."""
    went_on = None
    for each in later:
        if Turn.RULING in each.turns:
            raise _Diverged(each)
        if each.answers_a_post_below(call.post or 0):  # a recall further down is another call's
            call_of(session, call).advance(now)
            if call.state.is_held or not call.state.is_open:
                return not call.state.is_open
        if each.turns:
            session.update(closed=Turn.NIGHT in each.turns)
            call_again(session, turn=None)
            return True
        if each.calls or marks.has_mark(each.post.body):
            went_on = each
            break
    call_of(session, call).advance(now)
    if went_on and call.state.is_open and not call.state.is_held:
        raise _Diverged(went_on)
    return not call.state.is_open


def _strike_out(session: Session, later: Sequence[BotPost]) -> None:
    """Take what the thread has out of what waits to be posted. The call is looked for apart."""
    shown = {mark.key: (mark, each) for each in later for mark in marks.reveals(each.post.body)}
    lines = {line for each in later for line in bare_lines(each.post.body)}
    over = any(str(marks.Closing(session.row.seed)) in each.post.body for each in later)

    def is_posted(text: str) -> bool:
        revealed = any(mark.key in shown for mark in marks.reveals(text))
        return over or revealed or lines.issuperset(bare_lines(text))

    for row in (*session.store.unsent(), *session.store.unsent(PostKind.DETAIL)):
        for mark in marks.reveals(row.text):
            there, post = shown.get(mark.key, (mark, None))
            if (
                post
                and isinstance(there, Proof)
                and isinstance(mark, Proof)
                and there.roll != mark.roll
            ):
                raise _Diverged(post)
        row.passages = [(t, tag) for t, tag in row.passages if tag == tags.CALL or not is_posted(t)]
        outbox.rewind(session, row)
        if not row.passages:
            outbox.withdraw(session, row)


def _start_afresh(session: Session, at: Post) -> None:
    """Go on from where the two parted, with the first key that the thread has not had."""
    outbox.abandon(session, *session.store.unsent(None))
    if call := session.store.rules_call():
        states.withdraw(session, call)
    session.update(restored=False)
    _pass_public_keys(session)
    _void_a_called_key(session)
    call_again(session, session.notice("restored", post=at.number), Passage(Turn.RULING.mark))
    session.pause(Message("reason.diverged", post=at.number))
