"""Carrying out a GM's orders, with all that follows from them."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import count

from pbp_engine.asks import Who
from pbp_engine.books import throwing, triggers
from pbp_engine.books.applying import Prepared, hold_within_bounds, prepare
from pbp_engine.books.attempts import Attempt, attempt, with_bonuses
from pbp_engine.books.changes import Change
from pbp_engine.books.events import Advanced, BonusGiven, Triggered, differences
from pbp_engine.books.orders import (
    Advancing,
    Defining,
    Favouring,
    GmOrder,
    Order,
    Recapping,
    Restyling,
    Rolling,
    Setting,
    stored_order,
)
from pbp_engine.books.rows import Effects
from pbp_engine.books.scope import Address, Scope, at, states_in, vet_sheets, views
from pbp_engine.books.sheets import Bonus, Books, Entry, spelt
from pbp_engine.books.system import System, Table
from pbp_engine.books.telling import recap, roll_facts, rolled
from pbp_engine.books.texts import fill
from pbp_engine.books.vetting import scope_for, vet_check, vet_status
from pbp_engine.chance import Handful
from pbp_engine.events import Event, Remark, Secret, shown
from pbp_engine.expressions.binding import bind
from pbp_engine.expressions.operations import Unworkable, Value, number
from pbp_engine.expressions.syntax import fold_each
from pbp_engine.expressions.terms import Result
from pbp_engine.message import Illegal, Message
from pbp_engine.play import by_default
from pbp_engine.scenes import Scene, Sealed, if_given
from pbp_engine.schema import nearest, require

MOST_FIRINGS = 100
DEEPEST_ROLL = 20
MOST_BONUSES = 20
_SHEET = Message("books.sheet")


def _takes_bonuses(made: Attempt) -> bool:
    """A table is no check, and what a secret sheet rolls is not the thread's."""
    owner = made.scope.books.sheets.get(made.scope.own or "")
    is_a_number = isinstance(made.formula.total.term.samples[0], int)
    return is_a_number and not (isinstance(made.check, Table) or (owner and owner.secret))


def attempt_of(order: Rolling, system: System, books: Books) -> Attempt:
    check = None if order.check is None else system.check(order.check)
    scope = Scope(books, order.own, order.other)
    for name in filter(None, (order.own, order.other)):
        require(name, books.sheets, _SHEET)
    scope = scope_for(check, scope) if check else scope
    made = attempt(scope, check, order.dice, order.bonus, plain_66=order.of_format_1)
    repeats = order.repeats or made.formula.repeats
    made = replace(made, formula=replace(made.formula, repeats=repeats))
    return with_bonuses(made, books.bonuses) if _takes_bonuses(made) else made


class Keeper:
    """A keeper lasts for one scene. What fails in play is told to the GM, and the rest goes on."""

    def __init__(self, system: System, books: Books) -> None:
        self._system, self._books = system, books
        self._seen = views(books)
        self._aimed_at: dict[Address, Value] = {}
        self._told_already: set[Address] = set()
        unworkable = any(view.value is None for sheet in self._seen for view in sheet.values)
        self._known_faults = {f.message for f in hold_within_bounds(books)} if unworkable else set()
        self._has_news = False

    def carry_out(self, order: Order, place: str) -> Scene[None]:
        try:
            yield from self.obey(order, place)
        except Illegal as fault:
            yield _remark(fault, order.typed)
        yield from self._tell()
        yield from self.fire_triggers(place)

    def obey(self, order: Order, place: str) -> Scene[None]:
        """Do what the order itself says, or raise `Illegal`."""
        match order:
            case Rolling():
                yield from self._roll(order, place, 0)
            case Setting():
                own = None
                for index, change in enumerate(order.changes):
                    scope = Scope(self._books, None if "." in change.target else own)
                    here = f"{place}/{index}"
                    own = yield from self._change(change, scope, here, order.purpose, by_gm=True)
                yield from self._tell(order.purpose)
            case Defining():
                self._define(order)
            case Advancing():
                for turn in range(order.turns):
                    yield from self._advance(order, f"{place}/turn{turn}")
            case Recapping():
                if not (self._books.status or recap(self._books).sheets):
                    raise Illegal("books.nothing_to_show")
                yield recap(self._books)
            case Restyling():
                self._books.status = order.template
                vet_status(self._books)
            case Favouring():
                if len(self._books.bonuses) == MOST_BONUSES:
                    raise Illegal("books.too_many_bonuses", most=MOST_BONUSES)
                self._books.bonuses = [*self._books.bonuses, Bonus(order.amount, order.reason)]
                yield BonusGiven(order.amount, order.reason)

    def follow(self, effects: Effects, scope: Scope, place: str, purpose: str = "") -> Scene[None]:
        """Do what a ruleset's own rule says, with all that follows from it."""
        yield from self._follow(effects, scope, place, purpose, 0)
        yield from self.fire_triggers(place)

    def throw(self, dice: str, times: int, place: str, purpose: str) -> Scene[list[Value]]:
        """Have the thread roll these dice so many times in one post."""

        def make() -> Attempt:
            formula = bind(dice, scope := Scope(self._books))
            return Attempt(replace(formula, repeats=times), scope)

        made, results = yield from self._throw(make, place, purpose)
        for result in results:
            yield rolled(made, result, purpose)
        return [result.value for result in results]

    def _tell(self, purpose: str = "") -> Iterator[Event]:
        if not self._has_news:
            return
        faults, self._has_news = hold_within_bounds(self._books), False
        before, self._seen = self._seen, views(self._books)
        aimed_at, self._aimed_at = self._aimed_at, {}
        told, self._told_already = self._told_already, set()
        yield from differences(before, self._seen, aimed_at, purpose, told)
        yield from self._new_faults(faults)

    def _new_faults(self, faults: Sequence[Illegal]) -> Iterator[Event]:
        for fault in (each for each in faults if each.message not in self._known_faults):
            self._known_faults.add(fault.message)
            yield _remark(fault)

    # Rolls

    def meanwhile(self, place: str) -> Scene[None]:
        """Carry out the orders that the GM gave while the roll at this place was open."""
        for nth in count():
            ask = GmOrder(f"{place}/meanwhile{nth}", "order", who=Who.GM)
            if (given := (yield from if_given(ask))) is None:
                return
            yield from self.carry_out(stored_order(given), ask.place)

    def _throw(
        self, make: Callable[[], Attempt], place: str, purpose: str, *, plainly: bool = False
    ) -> Scene[tuple[Attempt, list[Result]]]:
        """The attempt is made anew after the GM's orders, so that it has the values as they are."""
        yield from self._tell()
        yield from self.meanwhile(place)
        made = make()
        calls = throwing.calls_for(made.formula)
        faces: list[tuple[Handful, Sequence[int]]] = []
        for nth, handfuls in enumerate(calls):
            here = place if plainly else f"{place}/{nth}/{','.join(map(str, handfuls))}"
            if nth:
                yield from self.meanwhile(here)
            about = roll_facts(made, purpose) | {
                "rows": [] if nth else made.listed_rows(),
                "nth": nth + 1,
                "calls": len(calls),
                "repeats": made.formula.repeats,
            }
            shown = yield from throwing.faces_for(here, handfuls, about, made.chances)
            faces += zip(handfuls, shown, strict=True)
        return made, throwing.results(made.formula, faces)

    def _roll(self, order: Rolling, place: str, depth: int) -> Scene[None]:
        def make() -> Attempt:
            return attempt_of(order, self._system, self._books)

        if depth > DEEPEST_ROLL:
            raise Unworkable("books.rolls_for_ever", name=order.check, most=DEEPEST_ROLL)
        place = f"{place}/{_named(order, make())}"
        made, results = yield from self._throw(
            make, place, order.purpose, plainly=order.of_format_1
        )
        if _takes_bonuses(made):
            self._books.bonuses = []
        for nth, result in enumerate(results):
            made = replace(made, scope=made.scope.fresh())
            facts = made.facts_of(result)
            yield (told := rolled(made, result, order.purpose))
            if made.check and made.check.rows and told.row is None and told.verdict is None:
                total, name = facts["total"], made.check.name
                yield Secret(Remark(Message("books.no_row", name=name, total=total)))
            for key in made.rows(facts) if made.check else ():
                assert made.check
                row, here = made.check.rows[key], f"{place}/{nth}/{key}"
                yield from self._follow(row, made.knowing(facts), here, made.check.name, depth + 1)

    def _follow(
        self, effects: Effects, scope: Scope, place: str, purpose: str, depth: int
    ) -> Scene[None]:
        for index, change in enumerate(effects.set):
            try:
                yield from self._change(change, scope, f"{place}/{index}", purpose)
            except Illegal as fault:
                yield _remark(fault, str(change))
        yield from self._tell()
        if effects.roll:
            order = Rolling(do="roll", check=effects.roll, own=scope.own, other=scope.other)
            try:
                yield from self._roll(order, place, depth)
            except Illegal as fault:
                yield _remark(fault, effects.roll)

    # Changes

    def _change(
        self, change: Change, scope: Scope, place: str, purpose: str, *, by_gm: bool = False
    ) -> Scene[str]:
        """Make one change, and give the name of its sheet."""

        def prepared() -> Prepared:
            return prepare(change, scope.fresh(), may_add=by_gm)

        ready = prepared()
        if not ready.formula.handfuls:
            amount = ready.formula.throw(lambda handful: 1).value
        elif ready.secret:  # a public roll would show what becomes of it
            draw = yield from Sealed(f"{place}/{change}")
            amount = ready.formula.throw(lambda handful: draw.face(handful.sides)).value
        else:
            label = f"{purpose} {ready.address}".strip()
            made, [result] = yield from self._throw(
                lambda: Attempt(prepared().formula, Scope(self._books)), f"{place}/{change}", label
            )
            yield rolled(made, result, label)
            amount, ready = result.value, prepared()
        sheet = self._books.sheets.get(ready.address.sheet)
        unsure = sheet.values if sheet and ready.is_new and ready.sign == "=" else ()
        if like := nearest(ready.address.name, unsure):
            yield Secret(Remark(Message("books.added_alike", name=str(ready.address), like=like)))
        self._aimed_at[ready.address] = ready.apply(self._books, amount)
        self._has_news = True
        hold_within_bounds(self._books)  # `_tell` reports the faults
        return ready.address.sheet

    def _define(self, order: Defining) -> None:
        books = deepcopy(self._books)
        for sheet, name in order.removed:
            if name is None:
                require(found := spelt(sheet, books.sheets) or sheet, books.sheets, _SHEET)
                del books.sheets[found]
            else:
                address = Scope(books).locate(f"{sheet}.{name}")
                books.sheets[address.sheet].values.pop(address.name, None)
        for spec in order.sheets:
            books.take(spec)
        for sheet, name in books.ruled.values:
            if sheet not in books.sheets or name not in books.sheets[sheet].values:
                raise Illegal("books.only_its_number", name=f"{sheet}.{name}")
        vet_sheets(books)
        self._books.sheets, self._has_news = books.sheets, True
        if order.removed:
            triggers.prime(self._system, self._books)

    # Time

    def _advance(self, order: Advancing, place: str) -> Scene[None]:
        books = self._books
        if books.counter is None:
            sheet, name = order.counter
            books.counter, values = f"{sheet}.{name}", books.sheet(sheet).values
            books.put(sheet, name, values.get(name, Entry(value=1)))
        with at("counter"):
            scope = Scope(books)
            entry = scope.entry(address := scope.locate(books.counter))
            turn = scope.held(address, number(entry.value) + 1)
        books.put(*address, entry.model_copy(update={"value": turn}))
        self._told_already, self._has_news = {address}, True
        yield shown(Advanced(address.name, turn, entry.unit), not scope.read(address).secret)
        yield from self._tell()
        yield from self.wear_off(states_in(books), place)

    def wear_off(self, states: Sequence[Address], place: str) -> Scene[None]:
        """Let a turn pass for these states."""
        books, scope = self._books, Scope(self._books)
        each_turn = {state.name: state.each_turn for state in self._system.states}
        for state in states:
            label = "" if scope.read(state).secret else state.name
            effects = Effects(set=each_turn.get(state.name, ()))
            passing = (Change(target=str(state), sign="-=", source="1"),)
            effects = effects.model_copy(update={"set": effects.set + passing})
            yield from self._follow(
                effects, Scope(books, state.sheet), f"{place}/{state}", label, 0
            )
        yield from self.fire_triggers(place)

    def fire_triggers(self, place: str) -> Scene[None]:
        books = self._books
        faults: list[Illegal] = []
        for nth in count():
            if (due := triggers.next_due(self._system, books, faults)) is None:
                break
            trigger, scope = due.trigger, Scope(books, due.owner)
            if nth == MOST_FIRINGS:
                faults.append(Illegal("books.fires_for_ever", when=trigger.when, most=nth))
                break
            text = fill(trigger.text, scope)
            if text and (due.secret if trigger.secret is None else trigger.secret):
                yield Secret(Remark(Message("books.fired", when=trigger.when, text=text)))
            elif text:
                yield Triggered(due.owner, text)
            yield from self._follow(trigger, scope, f"{place}/trigger{nth}/{due.key}", "", 0)
        yield from self._new_faults(faults)


def _named(order: Rolling, made: Attempt) -> str:
    """A place names what is rolled, so that a roll which survives an undo serves nothing else."""
    if order.of_format_1:
        return f"{order.check or ''}/{made.formula.text}"
    dice = "".join(fold_each(made.check.source if made.check else order.dice or "").split())
    parts = order.check, dice, order.own, order.other, order.purpose
    return "/".join(part or "" for part in parts)


def _remark(fault: Illegal, place: str = "") -> Event:
    return Secret(Remark(Message("books.not_done", place=place, problem=fault.message)))


def rehearse(order: Order, system: System, books: Books) -> Books:
    """Give the books as the order might leave them, or raise `Illegal` if it would fail now."""
    books = deepcopy(books)
    if isinstance(order, Rolling):
        made = attempt_of(order, system, books)
        if not made.formula.pools:
            raise Illegal("books.no_dice")
        if made.check:
            vet_check(system, made.check, made.scope)
    else:
        for _ in by_default(Keeper(system, books).obey(order, ""), ""):
            pass
    return books
