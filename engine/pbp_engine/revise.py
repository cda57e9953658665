"""Changing the past. Undo, overruling and editing are one operation.

Each goes back to a checkpoint, changes the record and plays forward again. Nothing here stores
anything: the caller shows the GM the difference, and then keeps the `Revision` or drops it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Generic, TypeVar

from pbp_engine.asks import Answer, Choice, Roll, Who
from pbp_engine.books.orders import is_an_order
from pbp_engine.message import Illegal
from pbp_engine.play import Checkpoint, Edit, Progress, Record, Ruleset, Taken, Told, advance

S = TypeVar("S")


@dataclass(frozen=True)
class Revision(Generic[S]):
    before: Progress[S]
    after: Progress[S]
    answers: Mapping[str, Answer | None] = field(default_factory=dict)
    """The answers at these places change. None forgets one."""
    edits: Mapping[str, Sequence[Edit]] = field(default_factory=dict)
    """The edits at these points change, and each is listed with all that it now has."""

    def difference(self, *, secrets: bool) -> tuple[list[Told], list[Told]]:
        """List what no longer happened and what happens instead, from where the runs part."""
        old, new = (
            [told for told in run.told if secrets or told.public]
            for run in (self.before, self.after)
        )
        pairs = zip(old, new, strict=False)
        shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        return old[shared:], new[shared:]


def _revision(
    rules: Ruleset[S],
    before: Progress[S],
    record: Record,
    answers: Mapping[str, Answer | None],
    edits: Mapping[str, Sequence[Edit]],
) -> Revision[S]:
    def rerun(edits: Mapping[str, Sequence[Edit]]) -> Progress[S]:
        return advance(rules, before.checkpoints[0], record.with_answers(answers).with_edits(edits))

    after = rerun(edits)
    # An edit at a point that is now in the future must not lie in wait there.
    ahead = [point for point in before.points if point not in after.points]
    if stranded := {point: record.edits[point] for point in ahead if record.edits.get(point)}:
        lasting = [edit for made in stranded.values() for edit in made if rules.lasts(edit)]
        now = after.points[-1]
        current = edits.get(now, record.edits.get(now, ()))
        edits = {**edits, **dict.fromkeys(stranded, ()), now: (*current, *lasting)}
        after = rerun(edits)
    return Revision(before, after, answers, edits)


def edit(
    rules: Ruleset[S],
    checkpoint: Checkpoint,
    record: Record,
    edits: Sequence[Edit],
    *,
    now: bool = False,
) -> Revision[S]:
    """Change the state at the checkpoint, or `now` at the latest interval, and play on again."""
    before = advance(rules, checkpoint, record)
    start, latest = checkpoint.scene, before.points[-1]
    added = {latest if now else start: tuple(edits)}
    # What the GM has changed since the checkpoint must not win over what they say now.
    since = (
        point for point in before.points[1:] if record.edits.get(point) or record.answer(point)
    )
    if not now and any(since):
        added[latest] = tuple(each for each in edits if rules.lasts(each))
    changed = {point: (*record.edits.get(point, ()), *new) for point, new in added.items()}
    return _revision(rules, before, record, {}, changed)


def undo_edit(rules: Ruleset[S], newest_first: Iterable[Checkpoint], record: Record) -> Revision[S]:
    """Take back the last edit that is part of the story, such as an inserted battle."""
    if all(rules.lasts(edit) for made in record.edits.values() for edit in made):
        raise Illegal("engine.no_edit_to_undo")
    for checkpoint in newest_first:
        before = advance(rules, checkpoint, record)
        for point in reversed(before.points):
            made = list(record.edits.get(point, ()))
            if passing := [index for index, edit in enumerate(made) if not rules.lasts(edit)]:
                del made[passing[-1]]
                return _revision(rules, before, record, {}, {point: made})
    raise Illegal("engine.no_edit_to_undo")


def overrule(
    rules: Ruleset[S],
    newest_first: Iterable[Checkpoint],
    record: Record,
    place: str,
    answer: Answer,
) -> Revision[S]:
    """Give another answer at a place that play has passed. Later answers stay where legal."""
    for checkpoint in newest_first:
        before = advance(rules, checkpoint, record)
        for ask in (ask for taken in before.taken for ask in taken.question.asks):
            if ask.place != place:
                continue
            if isinstance(ask, Roll):
                raise Illegal("engine.roll_stands", place=place)
            if not ask.allows(answer):
                raise Illegal("engine.not_allowed", answer=answer, place=place)
            return _revision(rules, before, record, {place: answer}, {})
    raise Illegal("engine.nothing_decided", place=place)


def answer_anew(
    rules: Ruleset[S],
    newest_first: Iterable[Checkpoint],
    record: Record,
    place: str,
    answers: Mapping[str, Answer],
) -> Revision[S]:
    """Give the whole question at `place` other answers. Its roll stays, as do later answers."""
    for checkpoint in newest_first:
        before = advance(rules, checkpoint, record)
        if taken := next((each for each in before.taken if each.question.place == place), None):
            return _revision(
                rules, before, record, {**dict.fromkeys(_decided(taken)), **answers}, {}
            )
    raise Illegal("engine.nothing_decided", place=place)


def undo(
    rules: Ruleset[S],
    newest_first: Iterable[Checkpoint],
    record: Record,
    place: str | None = None,
    *,
    rulings: bool = True,
) -> Revision[S]:
    """Forget the decision at `place`, by default the last one, and every decision after it.

    Rolls stay, so that undo is no free reroll, and so do the requests made with a roll, which
    would otherwise be made again in hindsight. Without `rulings`, the default skips the GM's.
    """
    for checkpoint in newest_first:
        before = advance(rules, checkpoint, record)
        if place is None:
            found = _decisions(before.taken, rulings)
        else:
            found = [i for i, taken in enumerate(before.taken) if place in _decided(taken)]
        if found:
            first, *later = before.taken[found[-1] :]
            places = [*_decided(first), *(p for t in later if not _rolls(t) for p in _decided(t))]
            return _revision(rules, before, record, dict.fromkeys(places), {})
    if place:
        raise Illegal("engine.nobody_answered", place=place)
    raise Illegal("engine.no_decision_to_undo")


def _rolls(taken: Taken) -> set[str]:
    asks = taken.question.asks
    return {ask.place for ask in asks if isinstance(ask, Roll) and ask.place in taken.recorded}


def _follow_ups(taken: Taken) -> list[str]:
    choices = [ask for ask in taken.question.asks if isinstance(ask, Choice)]
    picked = [ask.option(taken.given[ask.place]) for ask in choices if ask.place in taken.recorded]
    return [ask.place for option in picked for ask in option.then if not isinstance(ask, Roll)]


def _decided(taken: Taken) -> list[str]:
    return [place for place in taken.recorded if place not in _rolls(taken)] + _follow_ups(taken)


def _decisions(all_taken: Sequence[Taken], rulings: bool) -> list[int]:
    """Find what a GM would call a decision: "scout, the lancer" is one, not two."""
    follow_ups = {place for taken in all_taken for place in _follow_ups(taken)}
    return [
        index
        for index, taken in enumerate(all_taken)
        if taken.recorded
        and not _rolls(taken)
        and taken.question.place not in follow_ups
        and (rulings or taken.question.who is not Who.GM or is_an_order(taken.question))
    ]
