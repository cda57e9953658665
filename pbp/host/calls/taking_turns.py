"""The rules' call gives way to what the GM does meanwhile, and is put again afterwards."""

from typing import Any

from pbp.dice.marks import Turn
from pbp.host import outbox
from pbp.host.calls.recall import call_again, withdraw_call
from pbp.host.outbox import tags
from pbp.host.play import (
    ResultPost,
    can_stay,
    gm_is_calling,
    is_the_gms_roll,
    publish,
    result_passages,
    waits_for_the_gm,
)
from pbp.host.session import Session
from pbp.render.layout import Passage
from pbp_engine.play import Progress


def _rules_call_too(session: Session) -> bool:
    game, row = session.file.game, session.row
    is_playing = not (row.closed or row.finished or row.restored)
    return game.directing is not None and not game.by_hand and is_playing


def take_turns(session: Session) -> None:
    """Withdraw the rules' call while the GM has one of their own, and put it when that is over."""
    if not _rules_call_too(session):
        return
    call = session.store.rules_call()
    if (call and call.for_gm) or gm_is_calling(session) != bool(call):
        return
    progress = session.progress()
    if call is None:
        publish(session, progress, ResultPost())
    elif progress.question and waits_for_the_gm(session, progress.question):
        notices = [session.notice("held_over", tags.AGAIN, call=call.post)] if call.post else []
        call_again(session, *notices)


def go_on(
    session: Session, before: Progress[Any], after: Progress[Any], result: ResultPost
) -> None:
    """Tell what the GM has done while a question was open. Its call stays if it can."""
    call, by_hand = session.store.rules_call(), session.file.game.by_hand
    is_told = bool(result.lead) or any(told.public for told in result.told)
    # A restore cannot play the GM's doings again, and has to know where they were.
    cue = [] if by_hand else [Passage(Turn.RULING.mark)]
    is_a_draft = not by_hand and (call is None or (call.post is None and not call.for_gm))
    if can_stay(session, before, after) and not (is_a_draft and is_told):
        result.checks = cue if is_told else []
        outbox.say_first(session, *result_passages(session, result))
        return
    kept, _ = outbox.take_back(session, ())
    waits = is_the_gms_roll(after.question) and not is_the_gms_roll(before.question)
    if call and call.post:
        result.checks.append(
            session.notice("held_over" if waits else "called_again", tags.AGAIN, call=call.post)
        )
    taken = map(Passage, call.result or ()) if call and call.for_gm else ()
    result.lead[:0] = [*kept, *taken]
    is_worth_a_cue = bool(is_told or result.checks or waits)
    result.checks += [*withdraw_call(session), *(cue if is_worth_a_cue else [])]
    publish(session, after, result)
