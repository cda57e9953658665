"""Withdrawing the call that the rules wait on, and putting its question again."""

from collections.abc import Sequence

from pbp.dice.marks import Turn
from pbp.host import outbox
from pbp.host.calls import states
from pbp.host.play import ResultPost, publish, put_call, void_key
from pbp.host.session import Session
from pbp.render.layout import Passage
from pbp.store.rows import CallRow


def withdraw_call(session: Session, *, burnt: bool = False) -> list[Passage]:
    """Withdraw the open call, if there is one. Gives the mark that voids its key."""
    if call := session.store.rules_call():
        states.withdraw(session, call)
        session.journal("withdrawal", place=call.place, post=call.post)
    return void_key(session, call, burnt=burnt)


def call_again(
    session: Session, *lead: Passage, turn: Turn | None = Turn.AGAIN, burnt: bool = False
) -> None:
    """Withdraw the open call, say `lead`, and put the same question anew.

    A call that the thread has seen gets the cue of `turn`, so that it is not taken for answered.
    With `burnt`, the key that is due is voided even if this call has not shown it.
    """
    call = session.store.rules_call()
    cues = [Passage(turn.mark)] if turn and call and call.post is not None else []
    kept, _ = outbox.take_back(session, ())
    result = ResultPost([*kept, *lead], checks=[*withdraw_call(session, burnt=burnt), *cues])
    publish(session, session.progress(), result)


def burn_key(session: Session, *lead: Passage) -> None:
    """Void the key that is due, since the thread has seen it or a call for it that is not open."""
    call = session.store.rules_call()
    if call and call.dice:
        call_again(session, *lead, burnt=True)
    else:
        outbox.say_first(session, *void_key(session, None, burnt=True))


def carry_call(session: Session, lead: Sequence[Passage], call: CallRow) -> None:
    """Put an open call again in another thread, as it was and with the same key."""
    states.withdraw(session, call)
    thread = session.thread.id or 0
    fresh = CallRow(thread, call.place, terms=call.terms, among=call.among, dice=call.dice)
    fresh.carried = call.carried
    put_call(session, session.progress(), lead, fresh)
