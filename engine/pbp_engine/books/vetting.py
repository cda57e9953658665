"""Checking a GM's rules as they are written, and again before anybody rolls for them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace

from pbp_engine.books.applying import prepare
from pbp_engine.books.attempts import Attempt, attempt
from pbp_engine.books.changes import Change
from pbp_engine.books.rows import Effects, when
from pbp_engine.books.scope import OWN, Scope, at, vet_sheets
from pbp_engine.books.sheets import Books, key_of, spelt
from pbp_engine.books.system import Check, System, Table, Trigger
from pbp_engine.books.texts import vet_text
from pbp_engine.expressions.binding import bind
from pbp_engine.expressions.operations import Unworkable, kind_of
from pbp_engine.expressions.syntax import parse
from pbp_engine.message import Illegal, Message
from pbp_engine.schema import require


def scope_for(check: Check, scope: Scope) -> Scope:
    """Whoever the order names comes before the check's usual sheets."""
    own, other = scope.own or check.by, scope.other or check.against
    found = [name and (spelt(name, scope.books.sheets) or name) for name in (own, other)]
    for name in filter(None, found):
        require(name, scope.books.sheets, Message("books.sheet"))
    return Scope(scope.books, found[0], found[1], anybody=scope.anybody)


def vet_changes(changes: Iterable[Change], scope: Scope) -> Scope:
    """Give a scope with the values that the changes add, which later rules may use."""
    for change in changes:
        with at(str(change)), suppress(Unworkable):
            prepared = prepare(change, scope)
            if prepared.is_new:
                scope = replace(scope.fresh(), books=deepcopy(scope.books))
                prepared.apply(scope.books, prepared.formula.total.term.samples[0])
    return scope


def _vet_effects(system: System, effects: Effects, scope: Scope, seen: set[str]) -> None:
    scope = vet_changes(effects.set, scope)
    if effects.roll:
        vet_check(system, system.check(effects.roll), scope, seen)


def _sample_scope(made: Attempt) -> Scope:
    formula = made.formula
    goal = formula.goal.term.samples[0] if formula.goal else None
    return made.knowing(made.facts(formula.total.term.samples[0], goal, None, False))


def vet_check(system: System, check: Check, scope: Scope, seen: set[str] | None = None) -> None:
    """Raise `Illegal` for whatever is wrong in any row, and in the tables that those roll on."""
    seen = set() if seen is None else seen
    if check.name in seen:
        return
    seen.add(check.name)
    with suppress(Unworkable):
        with at(check.name):
            scope = scope_for(check, scope)
        made = attempt(scope, check)
        if not made.formula.pools:
            raise Illegal("books.at", place=check.name, problem=Message("books.no_dice"))
        known = _sample_scope(made)
        for key, row in check.rows.items():
            with at(f"{check.name} / {key}"):
                with suppress(Unworkable):
                    _ = (condition := when(key).condition) and bind(condition, known).value
                    # A table of release 0.1.0 may hold braces that mean nothing.
                    if not isinstance(check, Table):
                        vet_text(row.text, known)
                _vet_effects(system, row, known, seen)


def owners(trigger: Trigger, books: Books) -> Iterator[str | None]:
    """A trigger watches each sheet that has the first value that it names without a sheet."""
    for _, name in parse(trigger.when).spelt_names:
        sheet, _, bare = name.rpartition(".")
        found = [each for each in books.sheets if books.name_on(each, bare)]
        if found and (not sheet or key_of(sheet) in OWN):
            yield from found
            return
    yield None


def _vet_trigger(system: System, trigger: Trigger, books: Books) -> None:
    """A trigger is sound if it is for one of its sheets. Play reports any other as it meets it."""
    faults = []
    for owner in owners(trigger, books):
        try:
            with suppress(Unworkable):
                _ = bind(trigger.when, Scope(books, owner)).value
                vet_text(trigger.text, Scope(books, owner))
            _vet_effects(system, trigger, Scope(books, owner), set())
        except Illegal as fault:
            faults.append(fault)
        else:
            return
    raise faults[0]


def vet_status(books: Books) -> None:
    with at("status"), suppress(Unworkable):
        vet_text(books.status or "", Scope(books))


def vet_system(system: System, books: Books) -> None:
    vet_sheets(books)
    vet_status(books)
    anybody = Scope(books, anybody=True)
    for check in system.rollable:
        vet_check(system, check, anybody)
    for state in system.states:
        with at(state.name):
            vet_changes(state.each_turn, anybody)
    for trigger in system.triggers:
        with at(trigger.when):
            _vet_trigger(system, trigger, books)
    if books.counter:
        with at("counter"):
            entry = anybody.entry(Scope(books).locate(books.counter))
            if entry.formula or kind_of(entry.value) != "number":
                raise Illegal("books.counter_is_no_number")
