"""What the keeper of the books tells."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pbp_engine.books.scope import Address, SheetView, ValueView
from pbp_engine.events import Event, shown
from pbp_engine.expressions.operations import Value, items


@dataclass
class Rolled(Event):
    purpose: str
    dice: str
    faces: list[list[int]]
    total: Value
    table: str | None = None
    row: str | None = None
    who: str | None = None
    enemy: str | None = None
    opposed: str | None = None
    """These are the other side's dice."""
    goal: Value | None = None
    """The goal is given where the dice do not plainly show it."""
    verdict: str | None = None
    """The verdict is success, failure, win, lose or draw."""
    best: int | None = None


@dataclass
class Shift:
    """A shift is the change of one value. None is a value that was not there, or is no longer."""

    name: str
    old: Value | None
    new: Value | None
    most: int | None = None
    """The most is given where it is new too."""
    unit: str = ""
    turns: bool = False
    stopped_at: Literal["least", "most"] | None = None
    """This bound kept the value from going further."""

    @property
    def gained(self) -> tuple[str, ...]:
        return _without(self.new, self.old)

    @property
    def lost(self) -> tuple[str, ...]:
        return _without(self.old, self.new)

    @property
    def left(self) -> tuple[str, ...]:
        """List what remains of the kinds of item that were lost."""
        return (
            tuple(each for each in items(self.new or ()) if each in self.lost) if self.lost else ()
        )

    @property
    def of_a_list(self) -> bool:
        return isinstance(self.old, tuple) and isinstance(self.new, tuple)


def _without(items: Value | None, others: Value | None) -> tuple[str, ...]:
    if isinstance(items, tuple) and isinstance(others, tuple):
        return tuple((Counter(items) - Counter(others)).elements())
    return ()


@dataclass
class ValuesChanged(Event):
    sheet: str
    shifts: list[Shift]
    purpose: str = ""


@dataclass
class Triggered(Event):
    sheet: str | None
    text: str


@dataclass
class BonusGiven(Event):
    amount: int
    reason: str


@dataclass
class Advanced(Event):
    name: str
    turn: int
    unit: str


@dataclass
class Recap(Event):
    sheets: list[SheetView]
    text: str | None
    """This is the GM's own template, filled in."""


def _shift(old: ValueView | None, new: ValueView | None, aimed_at: Value | None) -> Shift:
    view = new or old
    assert view
    was, now = old.value if old and (view.secret or not old.secret) else None, new and new.value
    most = view.most if was is None or (old and old.most != view.most) else None
    was = None if was == now and aimed_at is None else was  # only its most has moved
    shift = Shift(view.name, was, new.value if new else None, most, view.unit, view.turns)
    if isinstance(now, int) and isinstance(aimed_at, int) and now != aimed_at:
        shift.stopped_at = "least" if aimed_at < now else "most"
    return shift


def differences(
    before: Sequence[SheetView],
    after: Sequence[SheetView],
    aimed_at: Mapping[Address, Value],
    purpose: str = "",
    told_already: Collection[Address] = (),
) -> Iterator[Event]:
    """Tell what has changed. `aimed_at` has each value that was set, before its bounds held it."""
    old, new = (
        {Address(sheet.name, view.name): view for sheet in sheets for view in sheet.values}
        for sheets in (before, after)
    )
    told: dict[tuple[str, bool], list[Shift]] = {}
    for address in dict.fromkeys([*aimed_at, *new, *old]):
        was, now = old.get(address), new.get(address)
        moved = (was != now or address in aimed_at) and address not in told_already
        if moved and (view := now or was):
            shift = _shift(was, now, aimed_at.get(address))
            told.setdefault((address.sheet, view.secret), []).append(shift)
    for (sheet, secret), shifts in told.items():
        yield shown(ValuesChanged(sheet, shifts, purpose), not secret)
