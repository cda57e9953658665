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
    seen = not outbox.retract(session, call.result or [])
    correction = session.notice("result_corrected", call=call.post, lapsed=False)
    return [
        *[correction] * seen,
        *(lead or [session.notice("overruled", call=call.post)]),
        *[session.notice("roll_kept")] * rolled,
    ]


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
    return [where_things_stand(session)] * (was != now)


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


def commit(
    session: Session, proposal: Proposal, lead: Sequence[Passage] = (), call: CallRow | None = None
) -> None:
    """A change to secrets alone disturbs nothing. `lead` tells how `call` is settled now."""
    revision, game = proposal.revision, session.file.game
    before, after = revision.before, revision.after
    session.store.put_answers(revision.answers)
    session.store.put_edits(revision.edits)
    if proposal.file is not None:
        session.update(file=proposal.file)
    gone, fresh = revision.difference(secrets=True)
    kind = "undo" if proposal.undoing else "edit"
    facts = {"retracted": len(gone), "queued": session.store.posts_queued()}
    session.journal(kind, answers=revision.answers, edits=revision.edits, **facts)
    if proposal.of_the_opening:
        withdraw_call(session)
        open_again(session, after.checkpoints[0])
        return
    keep_progress(session, after, fresh)

    retracted, added = revision.difference(secrets=False)
    changes = changes_told(session, proposal)
    if game.directing and not (revision.answers or retracted or call or before.question is None):
        go_on(session, before, after, ResultPost(changes, added))
        return
    restated = bool(_restatement(session, revision))
    same_question = asks_the_same(session, before, after)
    cue = Passage(Turn.RULING.mark)
    instead = _in_its_place(session, call or _overruled(session, proposal), lead)
    instead += proposal.said
    if same_question and not (retracted or added or (restated and session.row.closed)):
        if restated or instead:
            standing = _restatement(session, revision) if restated and not proposal.said else []
            said = instead or changes or [session.notice("edited")]
            outbox.queue(session, [*said, *standing, cue])
        return

    retracted, added, is_new = _without_repeats(session, retracted, added)
    stale = {tags.of_event(told) for told in retracted}
    kept, never_posted = outbox.take_back(session, stale)
    # Only the latest answer is undone. Those before it in the same draft still stand.
    taken = [place for place, each in enumerate(kept) if each.tag == tags.TAKEN]
    if proposal.undoing and taken and not _undoes_only_orders(revision):
        del kept[taken[-1]]
    for_gm = all(run.question and run.question.who is Who.GM for run in (before, after))
    seen = bool(stale - never_posted)
    # An order that the thread never heard of is undone without a word.
    of_orders = game.by_hand or _undoes_only_orders(revision)
    unheard = bool(of_orders and proposal.undoing and not seen)
    restated = restated and not unheard
    called = (open_call := session.store.rules_call()) and open_call.post is not None
    gm_only = (for_gm and not (retracted or restated)) or (unheard and not called)
    said = [] if gm_only else [session.notice("undone" if proposal.undoing else "edited")]
    said += _decision_undone(session, revision) if said and proposal.undoing else []
    said = instead or [*(changes or said), *[session.notice("retracted")] * bool(seen and is_new)]
    said += _rolls_undone(session, revision, retracted) if said and proposal.undoing else []
    standing = _restatement(session, revision) if restated and not changes else []
    checks = [*standing, *withdraw_call(session), *[cue] * bool(said)]
    publish(session, after, ResultPost([*kept, *said], added, checks), undone=proposal.undoing)
