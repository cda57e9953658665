"""What the console shows of the books: the sheets, and what an order would do."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from pbp.games.chances import bars, row_odds
from pbp.games.typed_orders import read_order
from pbp.host.calls import orders
from pbp.host.session import Session
from pbp.messages import Message
from pbp.render.wording import Wording
from pbp_engine.books.events import differences
from pbp_engine.books.keeper import attempt_of, rehearse
from pbp_engine.books.orders import Order, Rolling, Setting
from pbp_engine.books.scope import SheetView, views
from pbp_engine.books.sheets import Bonus, Books
from pbp_engine.books.telling import recap, roll_facts
from pbp_engine.books.texts import written
from pbp_engine.expressions.operations import Unworkable
from pbp_engine.message import Illegal


class ValueField(NamedTuple):
    name: str
    label: str
    text: str
    after: str
    """These are the value's maximum and unit, which are shown after the field."""
    is_wide: bool
    secret: bool
    formula: str | None


class SheetForm(NamedTuple):
    name: str
    secret: bool
    fields: list[ValueField]


@dataclass(frozen=True)
class BooksPanel:
    sheets: list[SheetForm]
    checks: list[str]
    waiting: list[str]
    """These orders wait for the open roll."""
    status: str
    template: str
    bonuses: list[Bonus]
    counts_turns: bool
    """False where the rules let time pass."""


def _form(sheet: SheetView, wording: Wording) -> SheetForm:
    fields = (
        ValueField(
            view.name,
            wording.named(view.name, "value"),
            written(view.value),
            ("" if view.most is None else f"/{view.most}") + view.unit,
            not isinstance(view.value, int),
            view.secret,
            view.formula,
        )
        for view in sheet.values
    )
    return SheetForm(sheet.name, sheet.secret, [*fields])


def books_panel(session: Session) -> BooksPanel | None:
    game, wording, progress = session.file.game, session.file.wording, session.progress()
    if game.directing is None or session.row.finished:
        return None
    books = game.books(progress.state, wording)
    sheets, status = views(books), recap(books)
    return BooksPanel(
        [_form(sheet, wording) for sheet in sheets],
        [each.name for each in game.directing.system(progress.state).rollable],
        [order.typed for order in orders.waiting(session, progress, session.record).values()],
        wording.tell(status) if status.sheets or status.text else "",
        books.status or "",
        books.bonuses,
        game.by_hand,
    )


class Foreseen(NamedTuple):
    """What an order would do if it were given now."""

    typed: str
    lines: Sequence[str] = ()
    chances: Sequence[tuple[str, float]] = ()
    problem: Message | None = None


def foresee(session: Session, typed: Iterable[str]) -> Iterator[Foreseen]:
    """Each order meets the books as the ones before it would leave them."""
    system, books, wording = orders.system_of(session), session.books, session.file.wording
    for each in typed:
        try:
            order = read_order(each, system, books, wording)
            orders.directing_of(session).vet(order)
            after = rehearse(order, system, books)
            yield _foreseen(session, order, books, after)._replace(typed=each)
            books = after
        except Illegal as error:
            yield Foreseen(each, problem=error.message)


def _foreseen(session: Session, order: Order, before: Books, after: Books) -> Foreseen:
    from pbp_engine.expressions.odds import odds  # slow to import, and play does without

    wording = session.file.wording
    if isinstance(order, Setting) and not order.takes_a_turn:
        told = differences(views(before), views(after), {}, order.purpose)
        return Foreseen("", [*map(wording.tell, told)])
    if not isinstance(order, Rolling):
        return Foreseen("", [order.typed])
    made = attempt_of(order, orders.system_of(session), before)
    facts = roll_facts(made, order.purpose) | {"repeats": made.formula.repeats}
    chances = row_odds(wording, made.chances)
    with suppress(Unworkable):
        chances = chances or bars(odds(made.formula).chances)
    return Foreseen("", [wording.say("part.attempt", **facts)], chances)
