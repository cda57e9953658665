"""Storing a revision that the GM has agreed to, and telling the thread what it has changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from pbp.dice.marks import Turn
from pbp.games.calls import OpenQuestion
from pbp.host import outbox
from pbp.host.calls.recall import withdraw_call
from pbp.host.calls.taking_turns import go_on
from pbp.host.opening import open_again
from pbp.host.outbox import tags
from pbp.host.play import (
    ResultPost,
    asks_the_same,
    is_the_gms_roll,
    keep_progress,
    publish,
    where_things_stand,
)
from pbp.host.session import Session
from pbp.render.layout import Passage
from pbp.store.rows import CallRow
from pbp_engine.asks import Question, Roll, Who
from pbp_engine.books.events import Rolled
from pbp_engine.books.orders import is_an_order
from pbp_engine.books.throwing import CheckRoll
from pbp_engine.play import Taken, Told
from pbp_engine.revise import Revision

_RULING_CUE = Passage(Turn.RULING.mark)


@dataclass(frozen=True)
class Proposal:
    revision: Revision[Any]
    undoing: bool = False
    file: dict[str, Any] | None = None
    """The changed campaign file that it takes in."""
    said: Sequence[Passage] = ()
    """These tell the thread of the change, in place of the usual notice."""
    changed: Any = None
    """This is the state with its edits made, before play goes on from them."""
    of_the_opening: bool = False
    """True if the thread has seen nothing yet, so that the opening is simply drafted anew."""


def _overruled(session: Session, proposal: Proposal) -> CallRow | None:
    """The call whose answer the proposal replaces."""
    calls = (
        ()
        if proposal.undoing or not proposal.revision.answers
        else session.store.calls_in(session.thread)
    )
    return next(
        (c for c in reversed(calls) if c.result and c.place in proposal.revision.answers), None
    )


def _in_its_place(session: Session, call: CallRow | None, lead: Sequence[Passage]) -> list[Passage]:
    """Say whose answer counts now, where a draft may no longer say that the old one was taken."""
    if call is None:
        return []
    rolled = call.roll is not None and session.store.answer(call.roll) is not None
    said = [*(lead or [session.notice("overruled", call=call.post)])]
    if not outbox.retract(session, call.result or []):
        said.insert(0, session.notice("result_corrected", call=call.post, lapsed=False))
    if rolled:
        said.append(session.notice("roll_kept"))
    return said


def changes_told(session: Session, proposal: Proposal) -> list[Passage]:
    """Tell each thing that an edit has changed, where the game can."""
    game, revision = session.file.game, proposal.revision
    if not (game.directing or game.seats) or revision.answers or proposal.of_the_opening:
        return []
    after = proposal.changed or revision.after.state
    plays_on = (
        proposal.changed is None
        and revision.before.checkpoints[1:] != revision.after.checkpoints[1:]
    )
    told = [] if plays_on else game.changes_told(revision.before.state, after, session.file.wording)
    return [*map(Passage, told)]


def _restatement(session: Session, revision: Revision[Any]) -> list[Passage]:
    """Say what the thread can see to have changed. Of a GM's own sheets, that is each value."""
    game, wording = session.file.game, session.file.wording
    states = revision.before.state, revision.after.state
    if game.by_hand or (game.directing and _undoes_only_orders(revision)):
        return [*map(Passage, game.changes_told(*states, wording))]
    was, now = (game.public_view(state, wording) for state in states)
    return [where_things_stand(session)] if was != now else []


def _forgotten(revision: Revision[Any]) -> list[Taken]:
    taken = revision.before.taken
    return [t for t in taken if any(revision.answers.get(p, p) is None for p in t.recorded)]


def _undoes_only_orders(revision: Revision[Any]) -> bool:
    forgotten = _forgotten(revision)
    return bool(forgotten) and all(is_an_order(taken.question) for taken in forgotten)


def _decision_undone(session: Session, revision: Revision[Any]) -> list[Passage]:
    """Name the first of the thread's decisions that an undo voids, and the post that made it."""
    game, state = session.file.game, revision.after.state
    if game.seats:  # an order may have named a card that nobody has seen, so only its seat is said
        seats = (game.whose(t.question.asks[0], session.file.wording) for t in _forgotten(revision))
        return [session.notice("order_undone", seat=seat) for seat in islice(seats, 1) if seat]
    taken = next((t for t in _forgotten(revision) if t.question.who is Who.THREAD), None)
    if taken is None:
        return []
    asks = (
        ask
        for ask in taken.question.asks
        if not isinstance(ask, Roll) and taken.given.get(ask.place)
    )
    said = [
        OpenQuestion(game, session.file.wording, state, Question((ask,))).describe(
            taken.given[ask.place]
        )
        for ask in asks
    ]
    places = {ask.place for ask in taken.question.asks}
    calls = (c for c in reversed(session.store.calls_in(session.thread)) if c.place in places)
    post = next((call.decided for call in calls if call.decided), None)
    return [session.notice("decision_undone", post=post, answer=" ".join(said))] if said else []


def _without_repeats(
    session: Session, retracted: list[Told], added: list[Told]
) -> tuple[list[Told], list[Told], bool]:
    """An undone order leaves the roll after it as it was, which need not be posted again.

    Also say whether anything that is added is new.
    """
    old = [told.event for told in retracted[len(retracted) - len(added) :]]
    if not (session.file.game.directing and added and old == [told.event for told in added]):
        return retracted, added, bool(added)
    drafted = {passage.tag for passage in outbox.passages_of(session.store.unsent())}
    if drafted & {tags.of_event(told) for told in retracted[-len(added) :]}:
        return retracted, added, False
    return retracted[: -len(added)], [], False


def _rolls_undone(
    session: Session, revision: Revision[Any], retracted: Sequence[Told]
) -> list[Passage]:
    """Name the GM's own roll that no longer counts, whether it was made or only called."""
    made = [vars(told.event) for told in retracted if isinstance(told.event, Rolled)]
    called = revision.before.question and revision.before.question.roll
    is_over = revision.after.question and not is_the_gms_roll(revision.after.question)
    rolls = made or ([dict(called.about)] if isinstance(called, CheckRoll) else [])
    return [session.notice("roll_undone", roll=facts) for facts in rolls[:1] if is_over]


def _store(session: Session, proposal: Proposal) -> list[Told]:
    """Write the revision into the record, and give what play newly tells."""
    revision = proposal.revision
    session.store.put_answers(revision.answers)
    session.store.put_edits(revision.edits)
    if proposal.file is not None:
        session.update(file=proposal.file)
    gone, fresh = revision.difference(secrets=True)
    kind = "undo" if proposal.undoing else "edit"
    facts = {"retracted": len(gone), "queued": session.store.posts_queued()}
    session.journal(kind, answers=revision.answers, edits=revision.edits, **facts)
    return fresh


def commit(
    session: Session, proposal: Proposal, lead: Sequence[Passage] = (), call: CallRow | None = None
) -> None:
    """Store the revision, and tell the thread what it can see of it.

    A change to secrets alone disturbs nothing. `lead` tells how `call` is settled now.
    """
    revision, fresh = proposal.revision, _store(session, proposal)
    before, after = revision.before, revision.after
    if proposal.of_the_opening:
        withdraw_call(session)
        open_again(session, after.checkpoints[0])
        return
    keep_progress(session, after, fresh)

    retracted, added = revision.difference(secrets=False)
    changes = changes_told(session, proposal)
    rewrites_play = revision.answers or retracted or call or before.question is None
    if session.file.game.directing and not rewrites_play:
        go_on(session, before, after, ResultPost(changes, added))
        return
    standing, same_question = _restatement(session, revision), asks_the_same(session, before, after)
    instead = [*_in_its_place(session, call or _overruled(session, proposal), lead), *proposal.said]
    if not same_question or retracted or added or (standing and session.row.closed):
        _tell_anew(session, proposal, instead, changes, standing)
    elif standing or instead:
        said = instead or changes or [session.notice("edited")]
        outbox.queue(session, [*said, *([] if proposal.said else standing), _RULING_CUE])


def _tell_anew(
    session: Session,
    proposal: Proposal,
    instead: list[Passage],
    changes: list[Passage],
    standing: list[Passage],
) -> None:
    """Take back the drafts and the call that no longer hold, and queue what holds now."""
    revision, undoing = proposal.revision, proposal.undoing
    retracted, added, is_new = _without_repeats(session, *revision.difference(secrets=False))
    stale = {tags.of_event(told) for told in retracted}
    kept, never_posted = outbox.take_back(session, stale)
    # Only the latest answer is undone. Those before it in the same draft still stand.
    taken = [place for place, each in enumerate(kept) if each.tag == tags.TAKEN]
    if undoing and taken and not _undoes_only_orders(revision):
        del kept[taken[-1]]

    was_seen = bool(stale - never_posted)
    is_of_orders = session.file.game.by_hand or _undoes_only_orders(revision)
    # An order that the thread never heard of is undone without a word.
    is_unheard_of = is_of_orders and undoing and not was_seen
    standing = [] if is_unheard_of else standing
    questions = revision.before.question, revision.after.question
    is_for_the_gm = all(question and question.who is Who.GM for question in questions)
    is_called = (call := session.store.rules_call()) and call.post is not None
    is_private = (is_for_the_gm and not (retracted or standing)) or (
        is_unheard_of and not is_called
    )

    said = instead or [*(changes or ([] if is_private else _usual_notice(session, proposal)))]
    if was_seen and is_new and not instead:
        said.append(session.notice("retracted"))
    if said and undoing:
        said += _rolls_undone(session, revision, retracted)
    checks = [*([] if changes else standing), *withdraw_call(session)]
    if said:
        checks.append(_RULING_CUE)
    publish(session, revision.after, ResultPost([*kept, *said], added, checks), undone=undoing)


def _usual_notice(session: Session, proposal: Proposal) -> list[Passage]:
    if proposal.undoing:
        return [session.notice("undone"), *_decision_undone(session, proposal.revision)]
    return [session.notice("edited")]
