"""Undo, edits and overruling. Each is proposed, shown to the GM, and only then committed."""

import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

from pbp.errors import BadInput, Failure
from pbp.files import explain
from pbp.games.calls import OpenQuestion
from pbp.host.calls import orders
from pbp.host.gm.committing import Proposal, commit
from pbp.host.gm.decisions import asking_of, recent_play
from pbp.host.opening import opening_can_change
from pbp.host.session import Session
from pbp.store.rows import CallRow, PostState
from pbp_engine import revise
from pbp_engine.asks import Answer
from pbp_engine.books.events import Rolled
from pbp_engine.books.orders import GmOrder
from pbp_engine.message import Illegal
from pbp_engine.play import Edit, Progress, advance, first_checkpoint
from pbp_engine.revise import Revision


def _still_open(session: Session) -> None:
    session.require_thread()
    unsent = session.store.unsent()
    if session.row.finished and (not unsent or unsent[-1].state is PostState.SENDING):
        raise Failure("gm.ended_for_good", campaign=session.entry.name)


def undo(session: Session, place: str | None = None) -> Proposal:
    _still_open(session)
    record, progress = session.record, session.progress()
    queued = [*orders.waiting(session, progress, record)]
    if place is None and queued:
        return Proposal(Revision(progress, progress, {queued[-1]: None}), undoing=True)
    last = session.store.last_posted_call()
    by_hand = session.file.game.by_hand
    after_a_written_call = by_hand and last and last.written and not session.store.rules_call()
    instead = Illegal("gm.undo_written", post=last and last.post, campaign=session.entry.name)
    try:
        revision = revise.undo(
            session.file.game.rules,
            session.store.checkpoints(),
            record,
            place,
            rulings=session.entry.rulings == "ask",
        )
    except Illegal as error:
        raise instead if place is None and after_a_written_call else error from None
    gone, _ = revision.difference(secrets=True)
    only_rolled = bool(gone) and all(isinstance(told.event, Rolled) for told in gone)
    if place is None and after_a_written_call and only_rolled:
        raise instead
    answers = {**revision.answers, **dict.fromkeys(queued)}
    return Proposal(replace(revision, answers=answers), undoing=True)


def undo_edit(session: Session) -> Proposal:
    _still_open(session)
    rules = session.file.game.rules
    return Proposal(revise.undo_edit(rules, session.store.checkpoints(), session.record))


def _edited(session: Session, edits: Sequence[Edit], *, now: bool = False) -> Revision[Any]:
    try:
        return revise.edit(
            session.file.game.rules, session.checkpoint, session.record, edits, now=now
        )
    except ValueError as error:
        raise Illegal(explain(error)) from None


def edit_now(session: Session, edits: Sequence[Edit]) -> Proposal:
    """Make edits that hold from now on, in a game that can take them in the middle of a scene."""
    _still_open(session)
    game, rules = session.file.game, session.file.game.rules
    if game.directing is None:
        return edit(session, edits)
    if opening_can_change(session):
        *_, first = session.store.checkpoints()
        point = {first.scene: (*session.record.edits.get(first.scene, ()), *edits)}
        try:
            before, after = (
                advance(rules, first, r) for r in (session.record, session.record.with_edits(point))
            )
        except ValueError as error:
            raise Illegal(explain(error)) from None
        return Proposal(Revision(before, after, edits=point), of_the_opening=True)
    revision = _edited(session, edits, now=True)
    changed = deepcopy(revision.before.state)
    for each in edits:
        rules.edit(changed, each)
    return Proposal(revision, changed=changed)


def edit(session: Session, edits: Sequence[Edit]) -> Proposal:
    """Make edits that hold from the start of the scene."""
    _still_open(session)
    revision = _edited(session, edits)
    recorded = [
        sum(bool(t.recorded) for t in run.taken) for run in (revision.before, revision.after)
    ]
    if session.file.game.seats and recorded[1] < recorded[0]:
        raise Illegal("gm.would_void_an_order")
    return Proposal(revision)


def _current(session: Session) -> Progress[Any]:
    _still_open(session)
    return session.progress()


def setting(text: str) -> tuple[str, Any]:
    """A value is TOML where it can be, so that lists and true work, and otherwise plain text."""
    key, equals, value = text.replace("＝", "=").partition("=")
    if not equals:
        raise BadInput("gm.sets_nothing", typed=text)
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value


def edit_values(session: Session, subject: str, settings: Sequence[tuple[str, Any]]) -> Proposal:
    """Where it comes to the same, the edit holds from now, and so takes back nothing told."""
    game = session.file.game
    edits = game.edits(_current(session).state, subject, settings)
    proposal = edit(session, edits)
    if game.directing:
        with suppress(Illegal):
            now = edit_now(session, edits)
            states = {game.rules.dump(each.revision.after.state) for each in (now, proposal)}
            return now if now.of_the_opening or len(states) == 1 else proposal
    return proposal


def set_typed_values(session: Session, subject: str, settings: Sequence[str]) -> Proposal:
    if not settings:
        raise BadInput("gm.nothing_changed")
    return edit_values(session, subject, [setting(text) for text in settings])


def insert(
    session: Session, scene: str, subjects: Sequence[str], *, at_home: bool = False
) -> Proposal:
    """The scene goes before the current step, unless something has happened in that step."""
    progress, game = _current(session), session.file.game
    waits = (
        any(told.public for told in progress.told)
        or any(taken.recorded for taken in progress.taken)
        or any(map(session.record.edits.get, progress.points[1:]))
    )
    made = game.insertion(progress.state, scene, subjects, waits=waits, at_home=at_home)
    return Proposal(_edited(session, [made], now=True)) if waits else edit(session, [made])


def compose(session: Session, home: bool, **fighters: str | None) -> Proposal:
    """Put in a battle from a form, which has a field for each place on each side."""
    sides = (
        "+".join(name for key, name in fighters.items() if name and key.startswith(side)) + "+"
        for side in ("one", "other")
    )
    return insert(session, "battle", [*sides], at_home=home)


def contract(session: Session, servant: str, master: str | None) -> Proposal:
    return edit_now(session, [session.file.game.contract(_current(session).state, servant, master)])


def skip(session: Session, step: str | None) -> Proposal:
    return edit(session, [session.file.game.skipping(_current(session).state, step)])


def reload(session: Session) -> Proposal:
    """Take in what the GM has changed in the campaign file since it was last read."""
    if session.file.problem:
        raise BadInput(session.file.problem)
    if session.file.data == session.row.file:
        raise Failure("gm.file_unchanged", path=session.file.path)
    _still_open(session)
    if opening_can_change(session):
        return _begun_anew(session)
    edits = session.file.game.changes(session.row.file, session.file.data)
    return replace(edit_now(session, edits), file=session.file.data)


def _begun_anew(session: Session) -> Proposal:
    """Start from the file as it now is. The GM's edits stay, unless it leaves no place for them."""
    game, record = session.file.game, session.record
    *_, old = session.store.checkpoints()
    first = first_checkpoint(game.rules, game.start(session.file.data))
    try:
        after, dropped = advance(game.rules, first, record), {}
    except ValueError:
        dropped = dict[str, tuple[Edit, ...]].fromkeys(record.edits, ())
        after = advance(game.rules, first, record.with_edits(dropped))
    revision = Revision(advance(game.rules, old, record), after, edits=dropped)
    return Proposal(revision, file=session.file.data, of_the_opening=True)


def take_in_before_opening(session: Session) -> None:
    """Draft the opening anew from the file, if the thread has yet to see it and no edit is lost."""
    can_change = session.store.thread() and not session.file.problem and opening_can_change(session)
    if can_change and not (proposal := _begun_anew(session)).revision.edits:
        commit(session, proposal)


def overrule(session: Session, place: str, answer: str) -> Proposal:
    _still_open(session)
    progress = recent_play(session)
    asks = {ask.place: ask for taken in progress.taken for ask in taken.question.asks}
    if place not in asks:
        raise Illegal("gm.nothing_decided", place=place, campaign=session.entry.name)
    ask = asks[place]
    if isinstance(ask, GmOrder):
        given: Answer = orders.read(session, answer).stored
    else:
        given = asking_of(session, progress, ask).ruling(answer).get(place, answer)
    rules = session.file.game.rules
    return Proposal(
        revise.overrule(rules, session.store.checkpoints(), session.record, place, given)
    )


def as_it_was_asked(session: Session, call: CallRow) -> OpenQuestion:
    progress = recent_play(session)
    question = next((t.question for t in progress.taken if t.question.place == call.place), None)
    if question is None:
        raise Illegal("gm.too_long_ago", post=call.post)
    return session.asking(replace(progress, question=question), call)


def answer_anew(session: Session, place: str, answers: Mapping[str, Answer]) -> Proposal:
    _still_open(session)
    rules, store = session.file.game.rules, session.store
    return Proposal(revise.answer_anew(rules, store.checkpoints(), session.record, place, answers))
