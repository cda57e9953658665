"""Three times, the thread climbs or rests. A climb gains a rung on a roll of 50 or less."""

import json
from dataclasses import dataclass

from pbp.games.game import Game
from pbp_engine.asks import Choice, Roll, options
from pbp_engine.events import Event
from pbp_engine.message import Illegal

TURNS = 3


@dataclass
class Stood(Event):
    rung: int


class Ladder:
    dump, load = staticmethod(json.dumps), staticmethod(json.loads)

    def scene_name(self, state):
        return f"turn{state['turn']}/move" if state["turn"] <= TURNS else None

    def scene(self, state):
        place = self.scene_name(state)
        if (yield from Choice(place, "move", options("climb", "rest"))) == "climb":
            die = yield from Roll(f"{place}/roll", "grip")
            state["rung"] += 0 < die.value <= 50
        yield Stood(state["rung"])
        state["turn"] += 1

    def edit(self, state, edit):
        raise Illegal("game.nothing_to_edit")

    def lasts(self, edit):
        return False


class LadderGame(Game):
    name = "ladder"
    rules = Ladder()

    def start(self, data):
        return {"turn": 1, "rung": 0}


GAME = LadderGame()
