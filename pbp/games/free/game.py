"""A free campaign as the host meets it, and the GM's orders for rolls."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, get_args

from pbp.anchors.language.words import fold
from pbp.anchors.model.form import Request
from pbp.dice.marks import DiceSource
from pbp.games.game import Party
from pbp.render.wording import Wording
from pbp_engine.asks import Answer, Ask, Question, Requests
from pbp_engine.free.campaign import Campaign
from pbp_engine.free.formula import Formula
from pbp_engine.free.ruleset import DICE, END, TABLE, Free, Story, orders
from pbp_engine.message import Illegal
from pbp_engine.play import Edit
from pbp_engine.schema import suggest

_IN_A_POST = re.compile(r"^[ 　]*[@＠](?:pbp|ｐｂｐ)(?![a-z])[ 　:：]*(.*)$", re.I | re.MULTILINE)
_FORMULA = re.compile(
    r"(?=[( -]*[0-9]*(?:d[0-9%]|[-+*/ ][-+*/ (0-9]*d[0-9]))\S+(?: ?[-+*/] ?\S+)*", re.I
)
_LONGEST_PURPOSE = 100


class RollOrder(NamedTuple):
    what: str
    dice: str | None = None
    purpose: str = ""

    def answers(self, story: Story, step: int) -> dict[str, Answer | None]:
        order, dice, purpose = orders(story.campaign, step)
        return {order.place: self.what, dice.place: self.dice, purpose.place: self.purpose or None}


ENDING = RollOrder(END)


def read_order(story: Story, typed: str) -> RollOrder:
    """A table's name or a dice expression, and then what it is for. With nothing, a d100."""
    text = " ".join(typed.split())
    folded = fold(text).lower()
    for table in sorted(story.campaign.tables, key=lambda table: -len(table.name)):
        words = len(table.name.split())
        if folded.split()[:words] == fold(table.name).lower().split():
            return RollOrder(TABLE + table.name, None, _after(text, words))
    if not text:
        return RollOrder(DICE, "1d100")
    if not (written := _FORMULA.match(folded[:1000])):
        names = [table.name for table in story.campaign.tables]
        mend = (
            f"{suggest(text.split()[0][:40], names)} Or" if names else "the file has no table, so"
        )
        raise Illegal(f"{text[:40]!r} is no table and no dice; {mend} write dice like 2d6+3")
    try:
        formula = Formula.parse(written[0])
    except ValueError as error:
        raise Illegal(str(error)) from None
    return RollOrder(DICE, formula.text, _after(text, len(written[0].split())))


def _after(text: str, words: int) -> str:
    return " ".join(text.split()[words:])[:_LONGEST_PURPOSE]


def orders_in(body: str) -> list[str]:
    """Lines of a GM's post that are addressed to the bot: `@pbp 2d6+3`."""
    return _IN_A_POST.findall(body)


def _has_none() -> NoReturn:
    raise Illegal("a free campaign has no sheets and no steps; change its file, and `reload`")


@dataclass(frozen=True)
class FreeGame:
    name: str = "free"
    rules: Free = field(default_factory=Free)
    topics: Mapping[str, str] = field(default_factory=lambda: {"roll": "roll"})
    dice: tuple[DiceSource, ...] = get_args(DiceSource)
    seats: None = None

    def gather(self, data: Mapping[str, Any], folder: Path) -> dict[str, Any]:
        return dict(data)

    def start(self, data: Mapping[str, Any]) -> Story:
        return Story(Campaign.model_validate(data))

    def changes(self, old: Mapping[str, Any], new: Mapping[str, Any]) -> list[Edit]:
        return [Edit(("campaign",), dict(new))]

    def edits(self, state: Story, subject: str, settings: Sequence[tuple[str, Any]]) -> list[Edit]:
        _has_none()

    def insertion(self, state: Story, scene: str, subjects: Sequence[str], *, waits: bool) -> Edit:
        _has_none()

    def skipping(self, state: Story, step: str | None) -> Edit:
        _has_none()

    def names(self, state: Story, wording: Wording, ask: Ask[Any], key: str) -> tuple[str, ...]:
        return (key.removeprefix(TABLE),)

    def requests(self, state: Story, wording: Wording, ask: Requests | None) -> tuple[Request, ...]:
        return ()

    def public_view(self, state: Story, wording: Wording) -> str:
        return ""

    def gm_view(self, state: Story, wording: Wording) -> str:
        return wording.say("view.gm", title=state.campaign.title, tables=state.campaign.tables)

    def parties(self, state: Story, wording: Wording) -> list[Party]:
        return []

    def odds(self, wording: Wording, question: Question) -> list[tuple[str, float]]:
        return []


GAME = FreeGame()
