"""Sparing a replay that has just been made. A step or a page asks for the same one many times."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, TypeVar, cast

from pbp_engine.asks import Answer
from pbp_engine.play import Checkpoint, Progress, Record, Ruleset, advance

S = TypeVar("S")

_REPLAYS_KEPT = 16


@dataclass(frozen=True)
class _Replay:
    progress: Progress[Any]
    edits: dict[str, str]
    """These are the edits at each point that play passed, as text, in which 1 is not True."""
    answers: dict[str, Answer | None]
    """Play looked these places up in the record, and found this."""

    def follows_from(self, record: Record) -> bool:
        same_answers = all(record.answer(place) == found for place, found in self.answers.items())
        return same_answers and self.edits == _edits_passed(self.progress, record)


def _edits_passed(progress: Progress[Any], record: Record) -> dict[str, str]:
    return {point: repr(record.edits[point]) for point in progress.points if point in record.edits}


@lru_cache(maxsize=_REPLAYS_KEPT)
def _latest_replay(rules: Hashable, checkpoint: Checkpoint, seed: str) -> list[_Replay]:
    return []


def remembered_advance(rules: Ruleset[S], checkpoint: Checkpoint, record: Record) -> Progress[S]:
    """Give what `advance` gives. Callers share the result, so they must not change its state."""
    latest = _latest_replay(cast(Hashable, rules), checkpoint, record.seed)
    for replay in latest[:1]:
        if replay.follows_from(record):
            return replay.progress
    answers: dict[str, Answer | None] = {}

    def look_up(place: str) -> Answer | None:
        answers[place] = record.answer(place)
        return answers[place]

    progress = advance(rules, checkpoint, replace(record, answer=look_up))
    latest[:] = [_Replay(progress, _edits_passed(progress, record), answers)]
    return progress
