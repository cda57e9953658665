"""A war with nobody at the table: the same scenes, every camp following its temperament."""

from collections.abc import Iterator
from typing import NamedTuple

from pbp_engine.asks import Answer, Question, Roll
from pbp_engine.chance import Draw
from pbp_engine.events import Event, Secret
from pbp_engine.grail.campaign import Campaign, Setup
from pbp_engine.grail.events import Fell, WarEnded
from pbp_engine.grail.ruleset import Grail
from pbp_engine.grail.war import War
from pbp_engine.play import play_out


class Result(NamedTuple):
    winner: str | None
    days: int
    fallen: tuple[Fell, ...]


def unattended(war: War, seed: str) -> Iterator[Event]:
    def stand_in(question: Question) -> dict[str, Answer]:
        given: dict[str, Answer] = {}
        for ask in question.asks:
            if isinstance(ask, Roll):
                given[ask.place] = Draw(seed, ask.place).below(100)
            elif ask.default is not None:
                given[ask.place] = ask.default
        return given

    return play_out(Grail(), war, seed, stand_in)


def simulate(campaign: Campaign, setup: Setup, seed: str) -> Result:
    """`setup` is the campaign's, which is too slow to make anew for each of many wars."""
    war = War.of(campaign, setup)
    war.simulated = True
    fallen, winner = [], None
    for event in unattended(war, seed):
        if isinstance(event, Secret):
            if isinstance(event.event, Fell):
                fallen.append(event.event)
        elif isinstance(event, WarEnded):
            winner = event.winner
    return Result(winner, war.day, tuple(fallen))
