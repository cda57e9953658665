"""What the console's first page shows: the campaigns, and the games for a new one."""

import secrets
from typing import NamedTuple

from pbp.games.catalog import GAMES
from pbp.host.gm.status import State
from pbp.host.service.scheduler import Running
from pbp.messages import Message


class ListedCampaign(NamedTuple):
    name: str
    title: str
    state: State
    game: Message
    posting: str


class ListedGame(NamedTuple):
    name: str
    title: Message
    has_seats: bool


class HomeView(NamedTuple):
    campaigns: list[ListedCampaign]
    games: list[ListedGame]
    seats: list[int]
    """Each number of seats that some game allows."""
    once: str
    """This sets the form apart from the same one sent from an earlier visit."""


def home_view(running: Running) -> HomeView:
    campaigns = [
        ListedCampaign(
            runner.entry.name,
            runner.file.title,
            runner.status.state if runner.status else State.RUNNING,
            runner.file.game.title,
            runner.entry.posting,
        )
        for runner in running.runners
    ]
    games = []
    for name, game in GAMES.items():
        games.append(ListedGame(name, game.title, bool(game.seat_counts)))
        games += (ListedGame(f"{name}/{s}", game.starter_label(s), False) for s in game.starters)
    seats = sorted({count for game in GAMES.values() for count in game.seat_counts or ()})
    return HomeView(campaigns, games, seats, secrets.token_hex(8))
