"""The GM sets values, adds or removes sheets, lets time pass, and posts the status."""

import difflib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from pbp.errors import BadInput
from pbp.files import decode_text, explain
from pbp.games.typed_orders import advancing, favouring, setting
from pbp.host.calls.orders import give_order, system_of
from pbp.host.gm import revisions
from pbp.host.gm.committing import Proposal
from pbp.host.gm.edited_values import set_by_editing
from pbp.host.gm.operation import Upload
from pbp.host.outbox import story
from pbp.host.session import Session
from pbp.messages import Message
from pbp_engine.books.blocks import sheets_in
from pbp_engine.books.changes import Change
from pbp_engine.books.events import differences
from pbp_engine.books.keeper import rehearse
from pbp_engine.books.orders import MOST_TURNS, Defining, Order, Recapping, Restyling, Setting
from pbp_engine.books.scope import Address, Scope, addresses, views
from pbp_engine.books.sheets import Books, SheetSpec, items_in, number_in, spelt
from pbp_engine.books.system import LONGEST_STATUS
from pbp_engine.books.telling import recap
from pbp_engine.expressions.syntax import name_in
from pbp_engine.message import Illegal

T = TypeVar("T")


def set_values(session: Session, settings: Sequence[str]) -> Message | None:
    session.require_thread()
    if not (typed := story.checked("\n".join(settings)).strip()):
        raise BadInput("gm.nothing_changed")
    return _set(session, setting(typed, session.books))


def set_fields(session: Session, sheet: str, fields: Mapping[str, str]) -> Message | None:
    """Take a sheet's form, in which a text is only ever a text."""
    if not fields:
        raise BadInput("gm.nothing_changed")
    scope, changes = Scope(session.books), []
    for name, typed in fields.items():
        target, typed = f"{sheet}.{name}", story.checked(typed)
        old = scope(target).value
        given = None if isinstance(old, int) else typed if isinstance(old, str) else items_in(typed)
        changes.append(Change(target=target, sign="=", source=typed, value=given))
    return _set(
        session, Setting(do="set", typed=" ".join(map(str, changes)), changes=tuple(changes))
    )


def _set(session: Session, order: Setting) -> Message | None:
    """Tell the GM what has changed, secrets and all."""
    before = session.books
    if session.file.game.directing:
        give_order(session, order)
    else:
        set_by_editing(session, order)
    after, known = session.books, set(addresses(before))
    added = [str(each) for each in addresses(after) if each not in known]
    lines = [session.file.wording.tell(e) for e in differences(views(before), views(after), {})]
    return Message("books.changed", lines=lines, added=added) if lines else None


def _validated(make: Callable[[], T]) -> T:
    try:
        return make()
    except ValueError as error:
        raise Illegal(explain(error)) from None


def pasted_sheets(
    session: Session, file: Upload, name: str | None, secret: bool
) -> Order | Proposal:
    session.require_thread()
    block, game = story.checked(decode_text(file.content, file.name)), session.file.game
    if edits := _validated(lambda: game.pasted(session.progress().state, block, name)):
        return revisions.edit_now(session, edits)

    def make() -> Order:
        specs = sheets_in(block, name)
        specs = [each.model_copy(update={"secret": True}) if secret else each for each in specs]
        specs = [_without_echoes(each, session.books) for each in specs]
        return Defining(do="define", typed=" ".join(s.name for s in specs), sheets=tuple(specs))

    return _validated(make)


def _without_echoes(spec: SheetSpec, books: Books) -> SheetSpec:
    """A pasted status shows what formulas came to. Those numbers must not replace the formulas."""
    shown = next((s for s in views(books) if s.name == spelt(spec.name, books.sheets)), None)
    now = {view.name: view for view in shown.values} if shown else {}
    values = {}
    for name, entry in spec.values.items():
        view, stated = now.get(spelt(name, now) or name), entry.model_dump(exclude_unset=True)
        if view and entry.max == str(view.most):
            stated = {key: each for key, each in stated.items() if key not in ("min", "max")}
        if view and isinstance(view.value, tuple) and isinstance(entry.value, str):
            stated["value"] = items_in(entry.value)
        if not (view and view.formula and not entry.formula):
            values[name] = stated
    return SheetSpec.model_validate({"name": spec.name, "secret": spec.secret, "values": values})


def one_value(
    session: Session,
    sheet: str,
    name: str | None,
    kind: str | None,
    secrecy: str | None,
    **typed: str | None,
) -> Order:
    """Take the form for a value and what governs it. With no name it is for the whole sheet."""
    secret = {"secret": True, "public": False}.get(secrecy or "")
    value = story.checked(typed.pop("value") or "")
    entry: dict[str, Any] = {key: each for key, each in typed.items() if each}
    entry |= {} if secret is None else {"secret": secret}
    if kind in ("number", "state") and value:
        if (count := number_in(value)) is None:
            raise BadInput("books.answer_is_no_number", answer=value)
        entry |= {"value": count, "turns": kind == "state"}
    elif kind == "formula":
        entry["formula"] = value.lstrip("=＝")
    elif kind in ("text", "list"):
        entry["value"] = value if kind == "text" else items_in(value)
    spec = {"name": sheet, **({"values": {name: entry}} if name else {"secret": secret})}
    typed_as = ".".join(filter(None, [sheet, name]))
    return _validated(
        lambda: Defining(do="define", typed=typed_as, sheets=(SheetSpec.model_validate(spec),))
    )


def removal(session: Session, target: str) -> Order:
    books, name = session.books, name_in(target)
    sheet = spelt(name, books.sheets)
    removed = (sheet, None) if sheet else tuple(Scope(books).locate(name))
    return Defining.model_validate({"do": "define", "typed": f"- {name}", "removed": [removed]})


def status_template(session: Session, template: str | None) -> Order:
    if len(template := story.checked(template or "")) > LONGEST_STATUS:
        raise BadInput("books.block_too_long", most=LONGEST_STATUS)
    typed = session.file.wording.word("status", "counter")
    return Restyling(do="restyle", typed=typed, template=template if template.strip() else None)


def changes_of(session: Session, order: Order) -> list[str]:
    """Show how the order would leave the sheets, or the status post if it changes that."""
    wording = session.file.wording

    def lines(books: Books) -> list[str]:
        if isinstance(order, Restyling):
            return wording.tell(recap(books)).split("\n")
        scope = Scope(books)
        return [
            wording.say(
                "part.entry", sheet=sheet, v=view, entry=scope.entry(Address(sheet.name, view.name))
            )
            for sheet in views(books)
            for view in sheet.values
        ]

    books = session.books
    changed = difflib.ndiff(lines(books), lines(rehearse(order, system_of(session), books)))
    return [line for line in changed if line[0] in "+-" and line[1:].strip()]


def next_turn(session: Session, turns: int | None) -> Message | None:
    if (turns or 1) > MOST_TURNS:
        raise BadInput("books.too_many_turns", most=MOST_TURNS)
    return give_order(session, advancing(session.file.wording, turns or 1))


def give_bonus(session: Session, typed: str | None) -> None:
    give_order(session, favouring(story.checked(typed or ""), session.file.wording))


def post_status(session: Session) -> None:
    typed = session.file.wording.word("status", "counter")
    give_order(session, Recapping(do="recap", typed=typed))
