"""The GM's orders for rolls."""

import re

from pbp.anchors.language.words import fold
from pbp.games.game import HandOrder
from pbp_engine.asks import Answer
from pbp_engine.free.formula import Formula
from pbp_engine.free.ruleset import DICE, END, TABLE, FreePlay, orders
from pbp_engine.message import Illegal
from pbp_engine.schema import suggest

_IN_A_POST = re.compile(r"^[ 　]*[@＠](?:pbp|ｐｂｐ)(?![a-z])[ 　:：]*(.*)$", re.I | re.MULTILINE)
_FORMULA = re.compile(
    r"(?=[( -]*[0-9]*(?:d[0-9%]|[-+*/ ][-+*/ (0-9]*d[0-9]))\S+(?: ?[-+*/] ?\S+)*", re.I
)
_LONGEST_PURPOSE = 100


class RollOrders:
    ending = HandOrder(END)

    def orders_in(self, body: str) -> list[str]:
        return _IN_A_POST.findall(body)

    def read(self, state: FreePlay, typed: str) -> HandOrder:
        """An order is a table's name or dice, and then what it is for. An empty one is a d100."""
        text = " ".join(typed.split())
        folded = fold(text).lower()
        for table in sorted(state.campaign.tables, key=lambda table: -len(table.name)):
            words = len(table.name.split())
            if folded.split()[:words] == fold(table.name).lower().split():
                return HandOrder(TABLE + table.name, None, _after(text, words))
        if not text:
            return HandOrder(DICE, "1d100")
        if not (written := _FORMULA.match(folded[:1000])):
            names = [table.name for table in state.campaign.tables]
            if not names:
                raise Illegal("free.no_dice", typed=text[:40])
            mend = suggest(text.split()[0][:40], names)
            raise Illegal("free.no_table", typed=text[:40], mend=mend)
        formula = Formula.parse(written[0])
        return HandOrder(DICE, formula.text, _after(text, len(written[0].split())))

    def step(self, state: FreePlay) -> int:
        return state.step

    def answers(self, state: FreePlay, order: HandOrder, step: int) -> dict[str, Answer | None]:
        what, dice, purpose = orders(state.campaign, step)
        return {
            what.place: order.what,
            dice.place: order.dice,
            purpose.place: order.purpose or None,
        }


def _after(text: str, words: int) -> str:
    return " ".join(text.split()[words:])[:_LONGEST_PURPOSE]
