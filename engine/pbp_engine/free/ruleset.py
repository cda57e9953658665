"""The one scene of a free campaign: the GM asks for a roll, and the thread makes it."""

from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from pbp_engine.asks import Answer, Ask, Choice, Option, Question, Roll, Text, Who
from pbp_engine.chance import Die
from pbp_engine.events import Event
from pbp_engine.free.campaign import FreeCampaign
from pbp_engine.free.formula import Formula
from pbp_engine.message import Illegal
from pbp_engine.play import Edit
from pbp_engine.scenes import Scene, if_given

DICE, TABLE, END = "dice", "table:", "end"


@dataclass
class FreePlay:
    campaign: FreeCampaign
    step: int = 0
    """Step 0 is the opening, and each later step is one roll."""
    ended: bool = False


@dataclass
class Opened(Event):
    title: str


@dataclass
class Rolled(Event):
    purpose: str
    dice: str
    faces: list[list[int]]
    total: int
    table: str | None = None
    row: str | None = None


@dataclass
class Ended(Event):
    title: str


class _Dice(Text):
    def allows(self, answer: Answer) -> bool:
        try:
            return bool(Formula.parse(str(answer)))
        except ValueError:
            return False


def orders(campaign: FreeCampaign, step: int) -> tuple[Choice, Text, Text]:
    """Make the asks for what the GM wants, for the dice, and for what the roll is for."""
    dice = _Dice(f"roll{step}/dice", "dice", who=Who.GM, default="1d100")
    purpose = Text(f"roll{step}/purpose", "purpose", who=Who.GM)
    purposes = (purpose, _purpose_of_format_1(step))
    tables = (Option(TABLE + table.name, purposes) for table in campaign.tables)
    options = (Option(DICE, (dice, *purposes)), *tables, Option(END))
    return Choice(f"roll{step}/what", "order", options, who=Who.GM, default=DICE), dice, purpose


def _purpose_of_format_1(step: int) -> Text:
    """A roll that release 0.1.0 was asked for is stored at a place without its purpose."""
    return Text(f"roll{step}/for", "purpose", who=Who.GM)


def _roll(story: FreePlay) -> Scene[None]:
    order, dice, purpose = orders(story.campaign, story.step)
    what = (yield Question((order,), unprompted=True))[order.place]
    if what == END:
        story.ended = True
        yield Ended(story.campaign.title)
        return
    table = next((t for t in story.campaign.tables if TABLE + t.name == what), None)
    formula = table.formula if table else Formula.parse((yield from dice))
    why = yield from if_given(purpose)
    about: dict[str, Any] = {
        "purpose": why or (yield from if_given(_purpose_of_format_1(story.step))) or "",
        "dice": formula.text,
        "table": table.name if table else None,
    }
    # Its place names what is rolled, so that a roll which survives an undo serves nothing else.
    place = f"roll{story.step}/{about['table'] or ''}/{formula.text}" + (f"/{why}" if why else "")
    faces = yield from _throw(place, formula, about)
    total = formula.value([sum(handful) for handful in faces])
    if table and table.by_last_digit:
        total %= 10
    yield Rolled(**about, faces=faces, total=total, row=table.row(total) if table else None)


def _throw(place: str, formula: Formula, about: dict[str, Any]) -> Scene[list[list[int]]]:
    """One die that two digits show fairly is read from them, as these threads are used to."""
    match formula.handfuls:
        case [(1, 100 | 10 | 4 as sides)]:
            ask: Ask[Die] = Roll(place, "roll", one_digit=sides == 10, about=about)
            die = yield from ask
            return [[{100: die.d100, 10: die.units or 10, 4: die.d4 + 1}[sides]]]
    die = yield from Roll(place, "roll", handfuls=formula.handfuls, about=about)
    left = iter(die.faces)
    return [[next(left) for _ in range(count)] for count, _ in formula.handfuls]


_STORY = TypeAdapter(FreePlay)


class Free:
    def dump(self, state: FreePlay) -> str:
        return _STORY.dump_json(state).decode()

    def load(self, text: str) -> FreePlay:
        return _STORY.validate_json(text)

    def scene_name(self, state: FreePlay) -> str | None:
        return None if state.ended else f"roll{state.step}" if state.step else "opening"

    def scene(self, state: FreePlay) -> Scene[None]:
        if state.step:
            yield from _roll(state)
        else:
            yield Opened(state.campaign.title)
        state.step += 1

    def edit(self, state: FreePlay, edit: Edit) -> None:
        if edit.path != ("campaign",):
            raise Illegal("free.only_the_file")
        state.campaign = FreeCampaign.model_validate(edit.value)

    def lasts(self, edit: Edit) -> bool:
        return True
