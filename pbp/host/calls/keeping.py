"""Keeping a written call's answers in the sheets, and taking them out if the result changes."""

from collections.abc import Sequence
from contextlib import suppress

from pbp.anchors.calls.question import WrittenQuestion
from pbp.anchors.resolver import Settlement
from pbp.games.call_values import change_for
from pbp.host import outbox
from pbp.host.calls.orders import giving, system_of
from pbp.host.play import asks_the_same, keep_progress
from pbp.host.session import Session
from pbp.messages import Message
from pbp.render.layout import Passage
from pbp.store.rows import CallRow
from pbp_engine import revise
from pbp_engine.books.keeper import rehearse
from pbp_engine.books.orders import Setting, stored_order
from pbp_engine.message import Illegal


def _name(row: CallRow) -> str:
    return f">>{row.post}"


def keep_answers(
    session: Session,
    row: CallRow,
    settled: Sequence[tuple[WrittenQuestion, Settlement]],
    result: Sequence[Passage],
) -> None:
    """Queue the result, along with what it changes in the sheets."""
    changes = []
    for question, settlement in settled if not session.row.finished else ():
        if question.keep and (change := change_for(question, settlement, session.books)):
            try:
                rehearse(Setting(do="set", changes=(change,)), system_of(session), session.books)
                changes.append(change)
            except Illegal as error:
                facts = {"post": row.post, "target": question.keep, "problem": error.message}
                session.alert(Message("books.not_kept", **facts))
    if not changes:
        outbox.queue(session, result)
        return
    typed = " ".join([_name(row), *(f"→{change.target}" for change in changes)])
    with giving(session, result) as give:
        row.kept_at = give(Setting(do="set", typed=typed, changes=tuple(changes)))


def take_out_answers(session: Session, row: CallRow) -> None:
    """Undo the keeping if nothing has been built on it. Otherwise it is for the GM to look at."""
    place, row.kept_at = row.kept_at, None
    stored = place and session.store.answer(place)
    if not (stored and stored_order(str(stored)).typed.startswith(">>")):
        return
    with suppress(Illegal):
        rules, store = session.file.game.rules, session.store
        revision = revise.undo(rules, store.checkpoints(), session.record)
        if place in revision.answers and asks_the_same(session, revision.before, revision.after):
            gone, _ = revision.difference(secrets=True)
            store.put_answers(revision.answers)
            session.journal("undo", answers=revision.answers, retracted=len(gone))
            keep_progress(session, revision.after, ())
            outbox.retract(session, [session.file.wording.tell(t.event) for t in gone if t.public])
            return
    session.alert(Message("books.kept_before", post=row.post))
