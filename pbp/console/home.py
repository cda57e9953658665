"""The console's first page: the campaigns, and the three ways in."""

import secrets
from typing import NamedTuple

from aiohttp import web

from pbp.console.replies import CAMPAIGNS, page
from pbp.files.places import risk_of
from pbp.games.registry import GAMES
from pbp.host import shelf
from pbp.host.gm.status import State
from pbp.host.service.scheduler import Running
from pbp.messages import Message

routes = web.RouteTableDef()


class ListedCampaign(NamedTuple):
    name: str
    title: str
    condition: str
    game: Message | None = None
    posting: str | None = None
    reason: Message | None = None
    """This says why it stands still, if that is by a fault or for want of its board."""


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
    settings_changed: bool
    risk: Message | None
    """This says why the campaigns' folder is not a safe one."""


def _listed(running: Running) -> list[ListedCampaign]:
    listed = []
    for runner in running.runners:
        status, entry, file = runner.status, runner.entry, runner.file
        condition = status.condition if status else State.RUNNING
        reason = status.reason if status and condition == "fault" else None
        listed.append(
            ListedCampaign(
                entry.name, file.title, condition, file.game.title, entry.posting, reason
            )
        )
    prepared = running.config.prepared
    return listed + [
        ListedCampaign(n, shelf.title_of(running.config, n), "prepared") for n in prepared
    ]


def home_view(running: Running) -> HomeView:
    games = []
    for name, game in GAMES.items():
        games.append(ListedGame(name, game.title, bool(game.seat_counts)))
        games += (ListedGame(f"{name}/{s}", game.starter_label(s), False) for s in game.starters)
    seats = sorted({count for game in GAMES.values() for count in game.seat_counts or ()})
    once, risk = secrets.token_hex(8), risk_of(running.config.state)
    return HomeView(_listed(running), games, seats, once, running.settings_changed, risk)


@routes.get("/")
async def _home(request: web.Request) -> web.Response:
    return page(request, "home.html", home=home_view(request.app[CAMPAIGNS]))
