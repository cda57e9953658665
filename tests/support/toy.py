"""A toy ruleset with all that Grail lacks: seats, hidden hands and early orders."""

import json
from dataclasses import dataclass

from pbp_engine.asks import Choice, Roll, Seat, options
from pbp_engine.events import Event, Secret
from pbp_engine.message import Illegal
from pbp_engine.scenes import Sealed, in_turn

SEATS = ("north", "east", "south")
ROUNDS = 4


@dataclass
class Dealt(Event):
    seat: str
    hand: list


@dataclass
class Played(Event):
    seat: str
    card: int


@dataclass
class Scored(Event):
    seat: str
    points: int


class HighCard:
    """Each round a seat plays one of two hidden cards. The highest scores 1 to 4, by a roll."""

    def start(self):
        return {"round": 1, "scores": dict.fromkeys(SEATS, 0)}

    def dump(self, state):
        return json.dumps(state)

    def load(self, text):
        return json.loads(text)

    def scene_name(self, state):
        return f"round{state['round']}" if state["round"] <= ROUNDS else None

    def edit(self, state, edit):
        if edit.path[0] not in SEATS:
            raise Illegal("engine.not_allowed", answer=edit.value, place=edit.path[0])
        state["scores"][edit.path[0]] = edit.value

    def lasts(self, edit):
        return edit.path == ("east",)

    def scene(self, state):
        place, hands, played = self.scene_name(state), {}, {}
        for seat in SEATS:
            draw = yield from Sealed(f"{place}/deal/{seat}")
            hands[seat] = {"left": draw.below(20), "right": draw.below(20)}
            yield Secret(Dealt(seat, list(hands[seat].values())))
        orders = [
            Choice(f"{place}/order/{seat}", "order", options("left", "right"), who=Seat(seat))
            for seat in SEATS
        ]
        for index, seat in enumerate(SEATS):
            played[seat] = hands[seat][(yield from in_turn(*orders[index:]))]
            yield Played(seat, played[seat])
        die = yield from Roll(f"{place}/prize", "prize")
        winner = max(SEATS, key=played.get)
        state["scores"][winner] += die.d4 + 1
        yield Scored(winner, state["scores"][winner])
        state["round"] += 1
