"""The only writer of a call's state, once the call has been stored.

A call begins `open`, or `unclear` if the GM's post cannot be read as one, or `undone` if it asks
again for a ruling that was taken back. Each settling works the state out anew from the posts, so a
deletion or a ruling can take a held call back to `open`. A written call in the bot's words is
`drafted` until the thread shows it. Only a written call leaves `settled`, when a ruling or a
correction opens it again, and nothing leaves `withdrawn`.
"""

from pbp.host import outbox
from pbp.host.session import Session
from pbp.store.rows import CallRow, CallState

OPEN, AMBIGUOUS, TIED = CallState.OPEN, CallState.AMBIGUOUS, CallState.TIED
UNCLEAR, OVERDUE, UNDONE = CallState.UNCLEAR, CallState.OVERDUE, CallState.UNDONE
SETTLED, WITHDRAWN = CallState.SETTLED, CallState.WITHDRAWN

TRANSITIONS: dict[CallState, set[CallState]] = {
    OPEN: {AMBIGUOUS, TIED, OVERDUE, SETTLED, WITHDRAWN},
    AMBIGUOUS: {OPEN, TIED, SETTLED, WITHDRAWN},
    TIED: {OPEN, AMBIGUOUS, SETTLED, WITHDRAWN},
    OVERDUE: {OPEN, AMBIGUOUS, TIED, SETTLED, WITHDRAWN},
    UNCLEAR: {OPEN, AMBIGUOUS, TIED, SETTLED, WITHDRAWN},
    UNDONE: {SETTLED, WITHDRAWN},
    CallState.DRAFTED: {OPEN},
    SETTLED: set(),
    WITHDRAWN: set(),
}


def enter(session: Session, call: CallRow, state: CallState, held_post: int | None = None) -> None:
    """Store the call in this state. `held_post` is the post that the GM is to rule on."""
    stays = state is call.state and state.is_open
    assert stays or state in TRANSITIONS[call.state], f"a call that is {call.state} made {state}"
    call.state, call.held_post = state, held_post
    session.store.save(call)


def close(session: Session, call: CallRow) -> None:
    enter(session, call, SETTLED)
    outbox.drop_reminder(session)


def reopen(session: Session, call: CallRow) -> None:
    assert call.written and call.state is SETTLED
    call.state = OPEN
    session.store.save(call)


def withdraw(session: Session, call: CallRow) -> None:
    enter(session, call, WITHDRAWN)
