"""A war with nobody at the table: the same scenes, every camp following its temperament."""

from typing import NamedTuple

from pbp_engine.events import Remark, Secret
from pbp_engine.grail.campaign import GrailCampaign, Setup
from pbp_engine.grail.events import Fell, WarEnded
from pbp_engine.grail.ruleset import Grail
from pbp_engine.grail.starting import start
from pbp_engine.grail.war import War
from pbp_engine.message import Message
from pbp_engine.play import play_by_default

LONGEST_SIMULATION = 200
"""A simulation stops after this many days, since house rules can make a war that nobody wins."""


class WarResult(NamedTuple):
    winner: str | None
    days: int
    fallen: tuple[Fell, ...]
    faults: tuple[Message, ...]
    """This has the first of the GM's rules that could not be worked out, if there was one."""


class _WarToTheLastCamp(War):
    """This war goes on after the thread's camp has fallen."""

    @property
    def decided(self) -> bool:
        return len(self.contenders) < 2


def simulate(campaign: GrailCampaign, setup: Setup, seed: str) -> WarResult:
    war = start(campaign, setup, _WarToTheLastCamp)
    war.last_day, war.directed = LONGEST_SIMULATION, False
    fallen, faults, winner = [], [], None
    for event in play_by_default(Grail(), war, seed):
        if isinstance(event, Secret):
            if isinstance(event.event, Fell):
                fallen.append(event.event)
            elif isinstance(event.event, Remark):
                faults.append(event.event.message)
        elif isinstance(event, WarEnded):
            winner = event.winner
    return WarResult(winner, war.day, tuple(fallen), tuple(faults[:1]))
