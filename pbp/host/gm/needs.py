"""The one list of what needs the GM. The console, `pbp status` and the log all show this.

The most pressing comes first, and nothing is listed whose advice would be refused.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from pbp.host import outbox
from pbp.host.calls.authorship import the_gm
from pbp.host.calls.gm_posts import first_post_of
from pbp.host.calls.kinds import call_of
from pbp.host.delivery import pasting
from pbp.host.session import Session
from pbp.messages import Message
from pbp.store.rows import CallRow, CallState, OutboxRow, PostKind, PostState

_MOST_ALERTS = 8
_NEAR_THE_END = 0.85


class NeedKind(StrEnum):
    BROKEN = "broken"
    NOT_STARTED = "not_started"
    PAUSED = "paused"
    TERMS = "terms"
    CLOSED = "closed"

    FEED = "feed"
    MOVE = "move"
    DRAFT = "draft"
    AMBIGUOUS = "ambiguous"
    TIED = "tied"
    UNCLEAR = "unclear"
    UNSIGNED = "unsigned"
    OVERDUE = "overdue"
    ASK = "ask"

    TROUBLE = "trouble"
    DETAILS = "details"
    FILE_PROBLEM = "file_problem"
    ALERTS = "alerts"
    FILE_CHANGED = "file_changed"
    TRIP = "trip"
    MOVED = "moved"
    GUESS = "guess"

    @property
    def halts(self) -> bool:
        """Whether the whole campaign stands still."""
        return self in _HALTING

    @property
    def waits(self) -> bool:
        """Whether something goes no further until the GM acts. The other kinds only inform."""
        return self not in _INFORMING


_HALTING = {NeedKind.BROKEN, NeedKind.NOT_STARTED, NeedKind.PAUSED, NeedKind.TERMS, NeedKind.CLOSED}
_INFORMING = {
    NeedKind.TROUBLE,
    NeedKind.DETAILS,
    NeedKind.FILE_PROBLEM,
    NeedKind.ALERTS,
    NeedKind.FILE_CHANGED,
    NeedKind.TRIP,
    NeedKind.MOVED,
    NeedKind.GUESS,
}


@dataclass(frozen=True)
class Need:
    kind: NeedKind
    reason: Message
    call: int | None = None
    """The id of the call that it is about."""


def needs_of(session: Session) -> list[Need]:
    entry, row, thread = session.entry, session.row, session.store.thread()
    if thread is None:
        if entry.reading == "feed":
            return [Need(NeedKind.NOT_STARTED, Message("need.not_started", how=entry.how_to_start))]
        return [*_halts(session, []), *_news(session, [])]
    waiting, rulings = outbox.waiting(session), [*_rulings(session)]
    halts, news = [*_halts(session, waiting)], [*_news(session, waiting)]
    leaving = thread.ending or thread.handed_over or row.next_url
    if leaving and session.holds_an_answer:  # play cannot move before that is ruled on
        first, *others = rulings
        first = replace(first, reason=Message("need.before_moving", ruling=first.reason))
        return [first, *others, *halts, *news]
    if (row.restored and rulings) or _is_over(session, waiting):  # then no draft is due
        return [*halts, *rulings, *news]
    return [*halts, *_moving(session, waiting), *_drafts(session, waiting), *rulings, *news]


def _is_over(session: Session, waiting: list[OutboxRow]) -> bool:
    return session.row.finished and all(row.kind is PostKind.DETAIL for row in waiting)


def _halts(session: Session, waiting: list[OutboxRow]) -> Iterator[Need]:
    entry, row, name = session.entry, session.row, session.entry.name
    if row.paused:
        yield Need(NeedKind.PAUSED, Message("need.paused", why=row.paused, campaign=name))
    elif row.closed and not row.finished and not session.store.unsent():
        yield Need(NeedKind.CLOSED, Message("need.closed", campaign=name))
    to_send = any(each.kind is not PostKind.DETAIL for each in waiting)
    if to_send and entry.posting != "paste" and not entry.accept_terms:
        yield Need(NeedKind.TERMS, Message("need.terms"))


def _moving(session: Session, waiting: list[OutboxRow]) -> Iterator[Need]:
    row, why, name = session.row, session.thread.handed_over, session.entry.name
    if row.next_url:
        if session.entry.reading == "feed":
            yield Need(NeedKind.FEED, Message("need.feed", campaign=name))
    elif why and row.restored:
        yield Need(NeedKind.MOVE, Message("need.find_next_thread", why=why, campaign=name))
    elif why and any(each.kind is PostKind.OPENER for each in waiting):
        yield Need(NeedKind.MOVE, Message("need.start_next_thread", why=why, campaign=name))


def _drafts(session: Session, waiting: list[OutboxRow]) -> Iterator[Need]:
    entry, row, thread = session.entry, session.row, session.thread
    if thread.handed_over:  # the GM starts the next thread by hand, which is a need of its own
        waiting = [each for each in waiting if each.kind is not PostKind.OPENER]
    if thread.ending:  # it takes no more posts
        waiting = [each for each in waiting if each.kind is PostKind.OPENER]
    if row.next_url or not waiting:
        return
    drafts = [each for each in waiting if each.state is PostState.DRAFT]
    going_out = any(each.kind is not PostKind.DETAIL and each not in drafts for each in waiting)
    if entry.posting == "paste":
        why = None if waiting[0].title else pasting.objection(session, waiting[0])
        paste = Message("need.paste_draft", campaign=entry.name)
        yield Need(NeedKind.TROUBLE, why) if why else Need(NeedKind.DRAFT, paste)
    elif entry.posting == "approve" and drafts and (row.trouble or not going_out):
        yield Need(NeedKind.DRAFT, Message("need.release_draft", campaign=entry.name))


def _rulings(session: Session) -> Iterator[Need]:
    calls = sorted(session.store.open_calls(), key=lambda call: not call.state.holds_an_answer)
    for call in calls:
        if found := _ruling(session, call):
            kind, reason = found
            if session.row.restored:
                reason = Message("need.catching_up", ruling=reason)
            yield Need(kind, reason, call.id)


def _ruling(session: Session, call: CallRow) -> tuple[NeedKind, Message] | None:
    post, name = call.post, session.entry.name
    match call.state:
        case CallState.AMBIGUOUS:
            return NeedKind.AMBIGUOUS, Message("need.ambiguous", post=call.held_post, campaign=name)
        case CallState.TIED:
            return NeedKind.TIED, Message("need.tied", post=post, campaign=name)
        case CallState.UNCLEAR:
            if call.problem == "unsigned":
                return NeedKind.UNSIGNED, Message("need.unsigned", post=post, campaign=name)
            facts = {"post": post, "problem": call.problem or "none", "words": call.leftover}
            return NeedKind.UNCLEAR, Message("need.unclear", **facts, campaign=name)
        case CallState.OVERDUE:
            votes = call_of(session, call).has_ballots
            facts = {"post": post, "written": call.written, "votes": votes, "campaign": name}
            return NeedKind.OVERDUE, Message("need.overdue", **facts)
    return (NeedKind.ASK, Message("need.ask", campaign=name)) if call.for_gm else None


def _news(session: Session, waiting: list[OutboxRow]) -> Iterator[Need]:
    row, file, name = session.row, session.file, session.entry.name
    if waiting and _is_over(session, waiting):
        yield Need(NeedKind.DETAILS, Message("need.details", posts=len(waiting), campaign=name))
    if row.trouble and not (row.paused or _is_over(session, waiting)):
        yield Need(NeedKind.TROUBLE, row.trouble)
    if file.problem:
        yield Need(NeedKind.FILE_PROBLEM, Message("need.file_problem", problem=file.problem))
    if session.settings_problem:
        yield Need(NeedKind.FILE_PROBLEM, session.settings_problem)
    if unseen := [alert.message for alert in session.store.alerts() if not alert.seen]:
        alerts = Message("need.alerts", alerts=unseen[-_MOST_ALERTS:], campaign=name)
        yield Need(NeedKind.ALERTS, alerts)
    if file.data != row.file and session.store.thread() and not row.finished:
        changed = Message("need.file_changed", path=file.path, campaign=name)
        yield Need(NeedKind.FILE_CHANGED, changed)
    if trip := trip_to_offer(session):
        yield Need(NeedKind.TRIP, Message("need.trip", trip=trip))
    if address := session.new_address:
        yield Need(NeedKind.MOVED, Message("need.moved", url=address))
    if (thread := session.store.thread()) and not (thread.ending or row.finished):
        limits = thread.limits
        if limits.posts_guessed and _NEAR_THE_END * limits.posts <= thread.last <= limits.posts:
            yield Need(NeedKind.GUESS, Message("need.guess", posts=limits.posts))


def trip_to_offer(session: Session) -> str | None:
    """The trip of the thread's starter, while the GM's calls go unseen for want of one."""
    if session.entry.gm_trip or session.row.finished or not session.store.thread():
        return None
    first = first_post_of(session)
    wanted = first.trip and session.file.game.by_hand and not the_gm(session).signed(first)
    return first.trip if wanted else None


def read_alerts(session: Session) -> list[Message]:
    """Each alert is given once."""
    unseen = [alert for alert in session.store.alerts() if not alert.seen]
    for alert in unseen:
        alert.seen = True
        session.store.save(alert)
    return [alert.message for alert in unseen]
