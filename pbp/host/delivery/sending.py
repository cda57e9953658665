"""Which post goes out next, and what is made of the board's reply."""

from dataclasses import replace
from datetime import datetime

from pbp.boards.dialect import FormPost
from pbp.boards.replies import Outcome, Reply
from pbp.host import outbox
from pbp.host.delivery import in_a_row, pasting
from pbp.host.delivery.in_a_row import Room, Traffic
from pbp.host.session import Session
from pbp.host.sync import next_thread
from pbp.messages import Message
from pbp.store.rows import OutboxRow, PostKind, PostState
from pbp_engine.message import Explained

MOST_TRIES = 3
_POLLS_BEFORE_ASKING_AGAIN = 20
_CROWDED, _SAVING = Message("reason.crowded"), Message("reason.saving_room")
_GRAVE = (Outcome.CAPTCHA, Outcome.BANNED, Outcome.UNKNOWN, Outcome.TOO_SOON, Outcome.MOVED)
"""These refusals pause the campaign, whatever kind of post drew them."""


class _Held(Explained):
    """Nothing goes out for now, and its message says why."""


def due(session: Session, read_at: datetime, elsewhere: Traffic) -> OutboxRow | None:
    """The post that the bot should send now. Posts go out one at a time.

    `read_at` is when the last read began, and `elsewhere` what other campaigns saw on this board.
    """
    entry, row, why = session.entry, None, None
    pasting.make_room(session, elsewhere)
    if session.row.tried_at and session.row.tried_at > session.now:
        _begin_waits_again(session)
    if entry.posts_by_itself and not session.row.paused:
        try:
            row = None if session.row.restored else _next(session, read_at, elsewhere)
        except _Held as held:
            why = held.message
    session.update(trouble=why)
    return row


def _begin_waits_again(session: Session) -> None:
    """The clock has been set back, and a wait for a stored time would last that much longer."""
    session.update(tried_at=session.now)
    for row in session.store.unsent(None):
        if row.tried_at:
            row.tried_at = min(row.tried_at, session.now)
            session.store.save(row)


def _next(session: Session, read_at: datetime, elsewhere: Traffic) -> OutboxRow | None:
    thread, waiting = session.thread, session.store.unsent(None)
    if thread.ending:  # what it never showed goes to the next thread
        waiting = [row for row in waiting if row.kind is PostKind.OPENER]
    if thread.handed_over or session.row.next_url:
        waiting = [row for row in waiting if row.kind is not PostKind.OPENER]
    if not waiting:
        return None
    if unclear := next((row for row in waiting if row.state is PostState.SENDING), None):
        return _again(session, unclear, read_at)
    if opener := next(
        (r for r in waiting if r.kind is PostKind.OPENER and _cleared(session, r)), None
    ):
        return opener
    room = in_a_row.room_in(session, elsewhere)
    if link := next((row for row in waiting if row.kind is PostKind.LINK), None):
        if room is None or room.safely > 1:
            return link
        outbox.withdraw(session, link)  # the one post that is left is the call's
    if session.row.next_url:
        return None
    if room and room.safely > 1 and next_thread.is_nearly_full(session, 2):
        room = replace(room, safely=room.safely - 1)  # for the link
    if posts := [row for row in waiting if row.kind is PostKind.POST]:
        return _in_order(session, posts, room)
    return _detail(session, [row for row in waiting if row.kind is PostKind.DETAIL], room)


def _again(session: Session, row: OutboxRow, read_at: datetime) -> OutboxRow | None:
    """Only a read that began after the wait shows that the post has not come."""
    if row.tried_at and read_at - row.tried_at < session.entry.resend_wait:
        return None
    if row.tries < MOST_TRIES:
        return row
    if row.kind is PostKind.LINK:
        outbox.abandon(session, row)
    elif row.kind is PostKind.OPENER:
        next_thread.hand_over(session, Message("reason.handover.never_showed"))
    else:
        session.pause(Message("reason.never_showed", tries=MOST_TRIES))
    return None


def _cleared(session: Session, row: OutboxRow) -> bool:
    entry = session.entry
    any_hour = row.call is None and row.kind is PostKind.POST
    in_hours = any_hour or entry.hours.include(session.now, entry.timezone)
    return row.state is PostState.RELEASED or (entry.posting == "auto" and in_hours)


def _in_order(session: Session, posts: list[OutboxRow], room: Room | None) -> OutboxRow | None:
    if not _cleared(session, posts[0]):
        return None
    _wait_if_crowded(session, room)
    if room is None:
        return posts[0]
    if not (
        any(map(in_a_row.asks_for_posts, posts)) and all(_cleared(session, row) for row in posts)
    ):
        # Unless a call is open in the thread, one will have to follow with no answer between.
        needed = 1 if session.store.posted_calls() else 2
        if room.safely < needed and not in_a_row.asks_for_posts(posts[0]):
            raise _Held(_SAVING)
        return posts[0]
    if not room.safely and session.store.last_sent() is None:
        raise _Held(_SAVING)  # play that is under way in another thread needs that post more
    in_a_row.fit(session, posts, room)
    return session.store.unsent()[0]


def _wait_if_crowded(session: Session, room: Room | None) -> None:
    """Posts in the board's other threads make room too, unseen, so it asks again now and then."""
    row = session.row
    if row.crowded or (room and not room.at_most):
        wait = session.entry.poll * _POLLS_BEFORE_ASKING_AGAIN * 2 ** min(row.crowded, 4)
        if row.tried_at and session.now - row.tried_at < wait:
            raise _Held(_CROWDED)


def _detail(session: Session, details: list[OutboxRow], room: Room | None) -> OutboxRow | None:
    """A detail does not go into a vote's range, where it would take a reader's place."""
    calls = session.store.posted_calls()
    answerable = calls and all(call.terms.one_post for call in calls)
    if not details or session.row.crowded or not (answerable or session.row.finished):
        return None
    spare = room is None or (room.at_most if session.row.finished else room.safely)
    return details[0] if spare and not next_thread.is_nearly_full(session, 2) else None


def start(session: Session, read_at: datetime, elsewhere: Traffic) -> tuple[str, FormPost] | None:
    """The serial and text of the post that is due, which is `sending` once this is committed."""
    row = due(session, read_at, elsewhere)
    if row is None:
        return None
    draft = outbox.form_of(session, row)
    outbox.begin_try(session, row, draft.body)
    session.update(tried_at=session.now)
    return row.serial, draft


def take_reply(session: Session, serial: str, reply: Reply, *, patient: bool) -> None:
    """While `patient`, being told to slow down is no reason to stop."""
    row, outcome = session.store.by_serial(serial), reply.outcome
    crowded = session.row.crowded + 1 if outcome is Outcome.CONSECUTIVE else 0
    session.update(tried_at=session.now, crowded=crowded)
    if row is None or row.state is not PostState.SENDING:
        return
    # A second try can be refused as a copy of a first that has yet to show.
    echo = outcome is Outcome.DUPLICATE and row.tries > 1
    if outcome in (Outcome.POSTED, Outcome.UNCLEAR, Outcome.UNKNOWN) or echo:
        row.tried_at = session.now  # it may be stored, for all we know
        session.store.save(row)
    else:
        outbox.undo_try(session, row, as_duplicate=outcome is Outcome.DUPLICATE)
    passing = outcome is Outcome.BUSY or (outcome is Outcome.TOO_SOON and patient)
    if not (outcome in (Outcome.POSTED, Outcome.UNCLEAR) or echo or passing):
        _refused(session, row, reply)


def _refused(session: Session, row: OutboxRow, reply: Reply) -> None:
    outcome = reply.outcome
    grave = outcome in _GRAVE
    if row.kind is PostKind.LINK and not grave:
        outbox.abandon(session, row)
    elif row.kind is PostKind.OPENER and not grave:
        next_thread.hand_over(session, Message("reason.handover.refused", said=reply.message))
    elif outcome is Outcome.CONSECUTIVE:
        session.update(trouble=_CROWDED)
        if not session.thread.limits.in_a_row:
            session.update(learned=session.row.learned | {"in_a_row": in_a_row.USUAL_IN_A_ROW})
    elif outcome in (Outcome.FULL, Outcome.STOPPED):
        next_thread.ended(session, "full" if outcome is Outcome.FULL else "stopped")
    else:
        session.pause(_reason_for(outcome, reply.message))


def _reason_for(refusal: Outcome, said: object) -> Message:
    return {
        Outcome.CONFIRM: Message("reason.refused.confirm", said=said),
        Outcome.TOO_SOON: Message("reason.refused.too_soon", said=said),
        Outcome.DUPLICATE: Message("reason.refused.duplicate", said=said),
        Outcome.OVER_LIMIT: Message("reason.refused.over_limit", said=said),
        Outcome.CAPTCHA: Message("reason.refused.captcha", said=said),
        Outcome.BANNED: Message("reason.refused.banned", said=said),
        Outcome.REFUSED: Message("reason.refused.plainly", said=said),
        Outcome.MOVED: Message("reason.refused.moved", said=said),
        Outcome.UNKNOWN: Message("reason.refused.unknown", said=said),
    }[refusal]
