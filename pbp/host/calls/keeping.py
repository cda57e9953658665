"""Keeping a written call's answers in the sheets, and changing them when its result changes."""

from collections.abc import Sequence
from contextlib import suppress

from pbp.anchors.calls.question import WrittenQuestion
from pbp.anchors.resolver import Settlement
from pbp.games.kept_answers import change_for
from pbp.host import outbox
from pbp.host.calls.orders import giving, system_of
from pbp.host.play import asks_the_same, keep_progress
from pbp.host.session import Session
from pbp.messages import Message
from pbp.render.layout import Passage
from pbp.store.rows import CallRow
from pbp_engine import revise
from pbp_engine.books.changes import Change
from pbp_engine.books.keeper import rehearse
from pbp_engine.books.orders import Setting, stored_order
from pbp_engine.message import Illegal

_OPPOSITE = {"+=": "-=", "-=": "+="}


def keep_answers(
    session: Session,
    row: CallRow,
    settled: Sequence[tuple[WrittenQuestion, Settlement]],
    result: Sequence[Passage],
) -> None:
    """Queue the result, along with what it changes in the sheets.

    Answers that an earlier result kept, and that still stand, are left as play has made them.
    """
    keeping = [each for each in settled if each[0].keep and not session.row.finished]
    wanted = [change for each in keeping if (change := change_for(*each, session.books))]
    changes = []
    for old in (each for each in row.kept if each not in wanted):
        if old.sign in _OPPOSITE:
            changes.append(old.model_copy(update={"sign": _OPPOSITE[old.sign]}))
        elif not any((each.target, each.sign) == (old.target, ":=") for each in wanted):
            session.alert(Message("books.kept_before", post=row.post, target=old.target))
    changes += (each for each in wanted if each not in row.kept)
    refused = [each for each in changes if not _can_be_made(session, row, each)]
    row.kept = [each for each in wanted if each not in refused]
    if not (changes := [each for each in changes if each not in refused]):
        outbox.queue(session, result)
        return
    typed = " ".join([f">>{row.post}", *(f"→{change.target}" for change in changes)])
    with giving(session, result) as give:
        row.kept_at = give(Setting(do="set", typed=typed, changes=tuple(changes)))


def _can_be_made(session: Session, row: CallRow, change: Change) -> bool:
    try:
        rehearse(Setting(do="set", changes=(change,)), system_of(session), session.books)
    except Illegal as error:
        facts = {"post": row.post, "target": change.target, "problem": error.message}
        session.alert(Message("books.not_kept", **facts))
        return False
    return True


def take_out_answers(session: Session, row: CallRow) -> None:
    """Undo the keeping, if it is the last thing that happened to the books."""
    stored = row.kept_at and session.store.answer(row.kept_at)
    order = stored_order(stored) if isinstance(stored, str) and stored.startswith("{") else None
    if not (isinstance(order, Setting) and order.typed.startswith(">>")):  # the GM has undone it
        row.kept, row.kept_at = [], None
        return
    with suppress(Illegal):
        rules, store = session.file.game.rules, session.store
        revision = revise.undo(rules, store.checkpoints(), session.record)
        is_last = row.kept_at in revision.answers and [*order.changes] == row.kept
        if is_last and asks_the_same(session, revision.before, revision.after):
            gone, _ = revision.difference(secrets=True)
            store.put_answers(revision.answers)
            session.journal("undo", answers=revision.answers, retracted=len(gone))
            keep_progress(session, revision.after, ())
            outbox.retract(session, [session.file.wording.tell(t.event) for t in gone if t.public])
            row.kept, row.kept_at = [], None
