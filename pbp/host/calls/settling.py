"""Bringing an open call as far as its posts allow: to its result, or to the GM."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from pbp.anchors.resolver import Settlement, Status
from pbp.anchors.written_calls import merged_verdicts, winners
from pbp.host.calls.asked import Asked
from pbp.host.calls.open_call import Case, close_call
from pbp.host.calls.seated import Seated
from pbp.host.calls.written import ByHand
from pbp.host.session import Session
from pbp.render.layout import Passage
from pbp.store.rows import CallRow


def case_of(session: Session, call: CallRow) -> Case:
    if call.written:
        return ByHand(session, call)
    return Seated(session, call) if session.file.game.seats else Asked(session, call)


def settle_call(
    session: Session, call: CallRow, now: datetime | None = None, lead: Sequence[Passage] = ()
) -> None:
    """`now` is the board's time when the thread was read. `lead` goes before any result."""
    case, before = case_of(session, call), replace(call)
    if isinstance(case, Seated):
        case.hear()
        return
    now = now or call.held_at
    settlements = case.settle(now)
    if not call.written and settlements[0].status is Status.LAPSED:
        call.rulings = replace(call.rulings, ends=None)  # the rules need an answer
        settlements = case.settle(now)
    session.store.put_verdicts(call, merged_verdicts(settlements))
    statuses = {settlement.status for settlement in settlements}
    call.closes_at = max(filter(None, (each.call.closes for each in settlements)), default=None)
    if held := next((each.held for each in settlements if each.held), None):
        call.hold, call.held_post = "ambiguous", held.number
    elif Status.OPEN in statuses:
        call.hold, call.held_post = call.hold if call.hold == "overdue" else None, None
    elif any(each.status is Status.TIED and each.call.tie == "gm" for each in settlements):
        call.hold, call.held_post = "tied", max(b.post.number for s in settlements for b in s.tied)
    elif call.hold != "unclear":
        taken = [ballot.post.number for each in settlements for ballot in each.taken]
        call.winners, call.decided = winners(settlements), max(taken, default=None)
        case.conclude(settlements, lead)
        return
    if call.hold not in (None, "overdue") and isinstance(case, ByHand) and case.overtaken:
        close_call(session, call)  # the GM has settled it by hand, and gone on
    elif call != before:
        call.held_at = now
        session.store.save(call)


def count_now(session: Session, call: CallRow) -> bool:
    """Close it with the answers so far. False, and nothing changes, if there are none."""
    if not _has_answers(case_of(session, call).settle(call.held_at)):
        return False
    call.rulings = replace(
        call.rulings, ends=session.store.posts(session.thread, call.post or 0)[-1].number
    )
    session.store.save(call)
    settle_call(session, call, lead=[session.notice("counted_early")])
    return True


def _has_answers(settlements: Sequence[Settlement]) -> bool:
    return any(settlement.taken or settlement.piles for settlement in settlements)
