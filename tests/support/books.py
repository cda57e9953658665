"""A free campaign in the engine alone, with scripted dice."""

import re
import tomllib
from textwrap import dedent

from pbp.games.registry import GAMES
from pbp.games.typed_orders import read_order
from pbp.messages import ENGLISH
from pbp.render.wording import stock_wording
from pbp_engine.books.keeper import rehearse
from pbp_engine.books.scope import views
from pbp_engine.events import Remark
from pbp_engine.play import Record, advance, first_checkpoint
from tests.support.process import ROOT

GAME = GAMES["free"]


def data_of(text):
    data = {"title": "t", **tomllib.loads(dedent(text))}
    return {key: value for key, value in data.items() if key not in ("rules", "language")}


def story_of(text):
    return GAME.start(data_of(text))


def blocks_in(page, language="toml"):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return [
        body
        for kind, body in re.findall(r"```(\w*)\n(.*?)```", text, re.DOTALL)
        if kind == language
    ]


MANUAL = "\n".join(blocks_in("sheets.md"))


def values_of(books):
    return {f"{sheet.name}.{v.name}": v.value for sheet in views(books) for v in sheet.values}


class Play:
    def __init__(self, text, language="ja"):
        self.wording, self.answers = stock_wording("free", language), {}
        self.checkpoints = [first_checkpoint(GAME.rules, story_of(text))]
        self.remarks, self.calls = [], []
        self.progress = self._advance()

    @property
    def record(self):
        return Record("seed", self.answers.get)

    def _advance(self):
        progress = advance(GAME.rules, self.checkpoints[-1], self.record)
        self.checkpoints += progress.checkpoints[1:]
        return progress

    @property
    def values(self):
        return values_of(self.progress.state.books)

    def order(self, typed, *rolls):
        """Each roll is a d100's value, a list of faces, or a function of the ask. Gives the post."""
        state, rolls = self.progress.state, list(rolls)
        order = read_order(typed, state.campaign, state.books, self.wording)
        rehearse(order, state.campaign, state.books)
        self.answers[self.progress.question.place] = order.stored
        while not (
            question := advance(GAME.rules, self.checkpoints[-1], self.record).question
        ).unprompted:
            roll = rolls[0](question.roll) if callable(rolls[0]) else rolls.pop(0)
            self.calls.append(question.roll)
            answer = [0, *roll] if isinstance(roll, list) else roll % 100
            assert question.roll.allows(answer)
            self.answers[question.place] = answer
        assert all(map(callable, rolls))
        self.progress = self._advance()
        secrets = (told.event.event for told in self.progress.told if not told.public)
        self.remarks += [ENGLISH.say(each.message) for each in secrets if isinstance(each, Remark)]
        return "\n".join(
            self.wording.tell(told.event) for told in self.progress.told if told.public
        )
