"""Finding the bot's posts in the thread, and forgiving the slips of a GM who pastes them."""

from dataclasses import replace

from pbp.anchors.quotations import bare_lines
from pbp.author import Author
from pbp.dice import keys, marks
from pbp.host import outbox
from pbp.host.calls import states
from pbp.host.calls.authorship import drafts_shown_in, the_gm
from pbp.host.calls.recall import burn_key, call_again
from pbp.host.outbox import story, tags
from pbp.host.session import Session
from pbp.host.settings.customs import board_lacks
from pbp.host.sync import leaks
from pbp.messages import Message
from pbp.post import Post
from pbp.render.layout import Passage
from pbp.store.rows import CallRow, CallState, OutboxRow, PostKind, PostState

_MOST_OF_ITS_LINES = 0.75


def _drafts_in(session: Session, post: Post) -> list[OutboxRow]:
    """The drafts that the post holds. A GM may paste several into one, or cut the serial off."""
    if (rows := [*drafts_shown_in(session, post)]) or session.entry.posting != "paste":
        return rows
    lines = set(bare_lines(post.body))
    for row in session.store.unsent():
        expected = set(bare_lines(row.text))
        alike = expected and len(expected & lines) >= _MOST_OF_ITS_LINES * len(expected)
        if alike and _paster(session, row).wrote(post):
            return [row]
    return []


def _paster(session: Session, row: OutboxRow | None) -> Author:
    """The GM, who has this draft's key, and who also made the bot's last post."""
    gm, last, thread = the_gm(session), session.store.last_sent(), session.thread
    if row:
        gm = replace(gm, likely_trips=frozenset(keys.trips_of(outbox.trip_key(session, row))))
    if last is None or last.post is None or last.thread != thread.id:
        return gm
    return gm.who_wrote(replace(session.store.posts(thread, last.post)[0], trip=None))


def _may_be_story(session: Session, post: Post) -> bool:
    """Nobody else has seen what the GM has typed, so that is known under any name."""
    if not any(session.store.scraps().values()):
        return False
    return not story.could_be_chance(post.body) or _paster(session, None).wrote(post)


def recognise(session: Session, post: Post) -> bool:
    """Take note of a new post, if it is the bot's or a copy of one."""
    rows = _drafts_in(session, post)
    firsts = [row for row in rows if row.thread is None]  # a second copy opens nothing
    stale = any(row.state is PostState.WITHDRAWN and row.kind is PostKind.POST for row in firsts)
    wrapped = next(filter(story.takes_story, firsts), None)
    if session.entry.posting == "paste" and (
        wrapped or (not rows and _may_be_story(session, post))
    ):
        story.tick_off(session, post.body, wrapped)
    for row in firsts:
        outbox.found(session, row, post.number)
    for row in (row for row in firsts if row.state is PostState.SENT):
        _mend(session, row, post)
    if stale:
        _disown(session, post)
    leaks.withdraw_dice_key(session, post)
    return bool(rows)


def _mend(session: Session, row: OutboxRow, post: Post) -> None:
    for call_id in filter(None, {tags.drafted_call_of(tag) for _, tag in row.passages}):
        drafted = session.store.call(call_id)
        if drafted and drafted.state is CallState.DRAFTED:
            _open(session, drafted, post)
            states.enter(session, drafted, CallState.OPEN)
    spoilt = [mark for mark in marks.marks_in(row.text) if mark not in post.body]
    again = [Passage(m) for m in spoilt if not (marks.dice_calls(m) or row.kind is PostKind.OPENER)]
    lead = [session.notice("corrected", post=post.number), *again] if again else []
    call = session.store.rules_call()
    if call and call.id == row.call:
        _open(session, call, post)
    else:
        call = None
    if call and any(map(marks.dice_calls, spoilt)):
        call_again(session, *lead, session.notice("called_again", tags.AGAIN))
    elif lead:
        outbox.say_first(session, *lead)
    if spoilt and row.kind is not PostKind.OPENER:
        session.alert(Message("alert.marks_spoilt", post=post.number))
    elif call and call.dice in marks.WITH_TRIP and _lacks_its_trip(post, session.key):
        session.alert(Message("alert.trip_missing", post=post.number))


def _lacks_its_trip(post: Post, key: str) -> bool:
    """A call that shows the key itself is withdrawn, and the GM is told that instead."""
    return post.trip not in keys.trips_of(key) and not leaks.shows(post, key)


def _disown(session: Session, post: Post) -> None:
    """The GM has pasted a draft that was copied before it was withdrawn."""
    outbox.queue(session, [session.notice("stale", post=post.number)])
    call, due = session.store.rules_call(), keys.digest(session.key)
    called_first = call and call.dice and call.post is not None
    if not called_first and marks.call_for(due, post.body):
        burn_key(session)
    if session.row.seed in post.body and not session.row.finished:
        session.pause(Message("reason.seed_shown", post=post.number))


def _open(session: Session, call: CallRow, post: Post) -> None:
    call.thread, call.post = session.thread.id or 0, post.number
    call.opened_at = post.time or session.now
    session.store.save(call)
    if call.dice in ("comma", "seconds", "trip+comma") and (
        lack := board_lacks(session.entry, [post])
    ):
        session.pause(Message("reason.no_dice_for_call", lack=lack))
