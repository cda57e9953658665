"""What a GM can tell the keeper of the books. An order is stored as the JSON of its model."""

from functools import lru_cache
from typing import Annotated, Literal, TypeAlias

from pydantic import Field, TypeAdapter

from pbp_engine.asks import Answer, Question, Text
from pbp_engine.books.changes import Change
from pbp_engine.books.sheets import SheetSpec
from pbp_engine.expressions.comments import has_dice
from pbp_engine.schema import Strict

MOST_TURNS = 99
MOST_BONUS = 9999


class _Order(Strict):
    typed: str = ""
    """The order in the GM's words, to list it by."""

    @property
    def takes_a_turn(self) -> bool:
        """An order that takes a turn waits for the rolls before it. Any other holds at once."""
        return False

    @property
    def stored(self) -> str:
        return self.model_dump_json(exclude_unset=True)


class Rolling(_Order):
    do: Literal["roll"]
    check: str | None = None
    dice: str | None = None
    bonus: str | None = None
    repeats: int | None = None
    own: str | None = None
    other: str | None = None
    purpose: str = ""
    of_format_1: bool = False
    """Release 0.1.0 named a roll's place by less, and gave a d66 66 sides."""

    @property
    def takes_a_turn(self) -> bool:
        return True


class Setting(_Order):
    do: Literal["set"]
    changes: tuple[Change, ...]
    purpose: str = ""

    @property
    def takes_a_turn(self) -> bool:
        return any(has_dice(change.source) for change in self.changes)


class Defining(_Order):
    do: Literal["define"]
    sheets: tuple[SheetSpec, ...] = ()
    removed: tuple[tuple[str, str | None], ...] = ()
    """Each is a sheet, and one of its values or None for all of it."""


class Advancing(_Order):
    do: Literal["next"]
    turns: int = Field(default=1, ge=1, le=MOST_TURNS)
    counter: tuple[str, str]
    """This sheet and value count the turns, where the books have no counter yet."""

    @property
    def takes_a_turn(self) -> bool:
        return True


class Recapping(_Order):
    do: Literal["recap"]


class Restyling(_Order):
    do: Literal["restyle"]
    template: str | None


class Favouring(_Order):
    do: Literal["bonus"]
    amount: int = Field(ge=-MOST_BONUS, le=MOST_BONUS)
    reason: str


Order: TypeAlias = Rolling | Setting | Defining | Advancing | Recapping | Restyling | Favouring
_ORDER: TypeAdapter[Order] = TypeAdapter(
    Annotated[Order, Field(discriminator="do")], config={"defer_build": True}
)


@lru_cache(maxsize=64)
def stored_order(answer: str) -> Order:
    return _ORDER.validate_json(answer)


class GmOrder(Text):
    """The GM answers this ask with a stored order."""

    def allows(self, answer: Answer) -> bool:
        return isinstance(answer, str) and answer.startswith("{")


def is_an_order(question: Question) -> bool:
    return isinstance(question.asks[0], GmOrder)
