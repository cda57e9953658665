"""Which post goes out next, and what is made of the board's reply."""

from dataclasses import replace
from datetime import datetime

from pbp.boards.dialect import FormPost
from pbp.boards.replies import Outcome, Reply
from pbp.host import outbox
from pbp.host.delivery import in_a_row
from pbp.host.delivery.in_a_row import Room, Traffic
from pbp.host.session import Session
from pbp.host.sync import next_thread
from pbp.store.rows import OutboxRow

MOST_TRIES = 3
_POLLS_BEFORE_ASKING_AGAIN = 20
_CROWDED = "the board allows no more posts in a row; it goes on when somebody else posts"
_SAVING = "the board allows few posts in a row, so this one waits for the call or a reader's post"

_REFUSALS = {
    Outcome.CONFIRM: "the board keeps asking for confirmation",
    Outcome.TOO_SOON: "the board keeps saying that it is too soon; raise post_interval",
    Outcome.DUPLICATE: "the board took the post for a duplicate",
    Outcome.OVER_LIMIT: "the post is over a limit that the board does not publish; set `limits`",
    Outcome.CAPTCHA: "the board wants a captcha solved",
    Outcome.BANNED: "the board has banned this address, or is about to",
    Outcome.REFUSED: "the board refused the post",
    Outcome.UNKNOWN: "the board answered with a page that pbp does not know",
}


class _Held(Exception):
    """Its text says why nothing goes out for now."""


def due(session: Session, read_at: datetime, elsewhere: Traffic) -> OutboxRow | None:
    """The post that the bot should send now. Posts go out one at a time.

    `read_at` is when the last read began, and `elsewhere` what other campaigns saw on this board.
    """
    entry, row, why = session.entry, None, None
    if entry.posting != "paste" and entry.accept_terms and not session.row.paused:
        try:
            row = None if session.row.restored else _next(session, read_at, elsewhere)
        except _Held as held:
            why = str(held)
    session.update(trouble=why)
    return row


def _next(session: Session, read_at: datetime, elsewhere: Traffic) -> OutboxRow | None:
    thread, waiting = session.thread, session.store.unsent(None)
    if thread.ending:  # what it never showed goes to the next thread
        waiting = [row for row in waiting if row.kind == "opener"]
    if thread.handed_over or session.row.next_url:
        waiting = [row for row in waiting if row.kind != "opener"]
    if not waiting:
        return None
    if unclear := next((row for row in waiting if row.state == "sending"), None):
        return _again(session, unclear, read_at)
    if opener := next((r for r in waiting if r.kind == "opener" and _cleared(session, r)), None):
        return opener
    room = in_a_row.room_after([*in_a_row.traffic_in(session), *elsewhere], thread.limits)
    if link := next((row for row in waiting if row.kind == "link"), None):
        if room is None or room.safely > 1:
            return link
        outbox.withdraw(session, link)  # the one post that is left is the call's
    if session.row.next_url:
        return None
    if room and room.safely > 1 and next_thread.is_near(session, 2):
        room = replace(room, safely=room.safely - 1)  # for the link
    if posts := [row for row in waiting if row.kind == "post"]:
        return _in_order(session, posts, room)
    return _detail(session, [row for row in waiting if row.kind == "detail"], room)


def _again(session: Session, row: OutboxRow, read_at: datetime) -> OutboxRow | None:
    """Only a read that began after the wait shows that the post has not come."""
    if row.tried_at and read_at - row.tried_at < session.entry.resend_wait:
        return None
    if row.tries < MOST_TRIES:
        return row
    if row.kind == "link":
        outbox.withdraw(session, row)
    elif row.kind == "opener":
        next_thread.hand_over(session, "the thread that was started never showed")
    else:
        outbox.pause(session, f"a post was sent {MOST_TRIES} times and never showed in the thread")
    return None


def _cleared(session: Session, row: OutboxRow) -> bool:
    entry = session.entry
    any_hour = row.call is None and row.kind == "post"
    in_hours = any_hour or entry.hours.include(session.now, entry.timezone)
    return row.state == "released" or (entry.posting == "auto" and in_hours)


def _in_order(session: Session, posts: list[OutboxRow], room: Room | None) -> OutboxRow | None:
    if not _cleared(session, posts[0]):
        return None
    _wait_if_crowded(session, room)
    if room is None:
        return posts[0]
    asking = [index for index, row in enumerate(posts) if in_a_row.asks_for_posts(row)]
    through = posts[: asking[-1] + 1] if asking else []
    if not (through and all(_cleared(session, row) for row in posts)):
        # Unless a call is open in the thread, one will have to follow with no answer between.
        needed = 1 if session.store.posted_calls() else 2
        if room.safely < needed and not in_a_row.asks_for_posts(posts[0]):
            raise _Held(_SAVING)
        return posts[0]
    if not room.safely and session.store.last_sent() is None:
        raise _Held(_SAVING)  # play that is under way in another thread needs that post more
    affordable = max(room.at_most if session.row.finished else room.safely, 1)
    if len(through) > affordable:
        in_a_row.squeeze(session, posts, affordable)
    return session.store.unsent()[0]


def _wait_if_crowded(session: Session, room: Room | None) -> None:
    """Posts in the board's other threads make room too, unseen, so it asks again now and then."""
    row = session.row
    if row.crowded or (room and not room.at_most):
        wait = session.entry.poll * _POLLS_BEFORE_ASKING_AGAIN * 2 ** min(row.crowded, 4)
        if row.tried_at and session.now - row.tried_at < wait:
            raise _Held(_CROWDED)


def _detail(session: Session, details: list[OutboxRow], room: Room | None) -> OutboxRow | None:
    """Not into a vote's range, where it would take a reader's place."""
    calls = session.store.posted_calls()
    answerable = calls and all(call.terms.one_post for call in calls)
    if not details or session.row.crowded or not (answerable or session.row.finished):
        return None
    spare = room is None or (room.at_most if session.row.finished else room.safely)
    return details[0] if spare and not next_thread.is_near(session, 2) else None


def start(session: Session, read_at: datetime, elsewhere: Traffic) -> tuple[str, FormPost] | None:
    """The serial and text of the post that is due, which is `sending` once this is committed."""
    row = due(session, read_at, elsewhere)
    if row is None:
        return None
    draft = outbox.draft_of(session, row)
    row.state, row.body, row.tried_at = "sending", draft.body, session.now
    row.tries += 1
    session.store.save(row)
    session.update(tried_at=session.now)
    return row.serial, draft


def take_reply(session: Session, serial: str, reply: Reply, *, patient: bool) -> None:
    """While `patient`, being told to slow down is no reason to stop."""
    row, outcome = session.store.by_serial(serial), reply.outcome
    crowded = session.row.crowded + 1 if outcome is Outcome.CONSECUTIVE else 0
    session.update(tried_at=session.now, crowded=crowded)
    if row is None or row.state != "sending":
        return
    # A second try can be refused as a copy of a first that has yet to show.
    echo = outcome is Outcome.DUPLICATE and row.tries > 1
    if outcome in (Outcome.POSTED, Outcome.UNCLEAR, Outcome.UNKNOWN) or echo:
        row.tried_at = session.now  # it may be stored, for all we know
    else:
        row.tries -= 1
        if not row.tries:
            row.state, row.body = "released", row.body if outcome is Outcome.DUPLICATE else None
    session.store.save(row)
    passing = outcome is Outcome.BUSY or (outcome is Outcome.TOO_SOON and patient)
    if not (outcome in (Outcome.POSTED, Outcome.UNCLEAR) or echo or passing):
        _refused(session, row, reply)


def _refused(session: Session, row: OutboxRow, reply: Reply) -> None:
    outcome = reply.outcome
    grave = outcome in (Outcome.CAPTCHA, Outcome.BANNED, Outcome.UNKNOWN, Outcome.TOO_SOON)
    if row.kind == "link" and not grave:
        outbox.withdraw(session, row)
    elif row.kind == "opener" and not grave:
        next_thread.hand_over(session, f"the board refused a new thread ({reply.message})")
    elif outcome is Outcome.CONSECUTIVE:
        session.update(trouble=_CROWDED)
        if not session.thread.limits.in_a_row:
            session.update(learned=session.row.learned | {"in_a_row": in_a_row.USUAL_IN_A_ROW})
    elif outcome in (Outcome.FULL, Outcome.STOPPED):
        next_thread.ended(session, "full" if outcome is Outcome.FULL else "stopped")
    else:
        outbox.pause(session, f"{_REFUSALS[outcome]} ({reply.message})")
