"""Watching the triggers. One fires when its condition comes to hold, and not while it does."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pbp_engine.books.scope import Scope, at
from pbp_engine.books.sheets import Books
from pbp_engine.books.system import System, Trigger
from pbp_engine.books.vetting import owners
from pbp_engine.expressions.binding import bind
from pbp_engine.expressions.operations import Unworkable
from pbp_engine.message import Illegal


class Watch(NamedTuple):
    key: str
    trigger: Trigger
    owner: str | None
    holds: bool
    secret: bool
    """True if its condition is about a secret."""


def _watches(system: System, books: Books, faults: list[Illegal]) -> Iterator[Watch]:
    alike: Counter[str] = Counter()
    for trigger in system.triggers:
        alike[trigger.when] += 1
        sheets, failed = [*owners(trigger, books)], []
        for owner in sheets:
            try:
                with at(trigger.when):
                    condition = bind(trigger.when, Scope(books, owner))
                    holds = bool(condition.value)
            except Illegal as fault:
                failed.append(fault)
            else:
                key = f"{trigger.when}\t{alike[trigger.when]}\t{owner or ''}"
                yield Watch(key, trigger, owner, holds, condition.secret)
        # A sheet that lacks one of its values is not one that it was written for.
        faults += [f for f in failed if isinstance(f, Unworkable) or len(failed) == len(sheets)]


def prime(system: System, books: Books) -> None:
    """What already holds when a trigger or a sheet comes into play has not come to hold."""
    watches = _watches(system, books, [])
    books.holding = {each.key: books.holding.get(each.key, each.holds) for each in watches}


def next_due(system: System, books: Books, faults: list[Illegal]) -> Watch | None:
    """Find the first trigger that fires now, and note that it has."""
    for watch in _watches(system, books, faults):
        held = books.holding.get(watch.key, watch.holds)
        books.holding[watch.key] = watch.holds or (held and watch.trigger.once)
        if watch.holds and (not held or (watch.trigger.repeat and not watch.trigger.once)):
            return watch
    return None
