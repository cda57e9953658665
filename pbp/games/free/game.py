"""A free campaign as the host meets it."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from pbp.games.free.orders import RollOrders
from pbp.games.game import Game
from pbp.render.wording import Wording
from pbp_engine.asks import Ask
from pbp_engine.free.campaign import FreeCampaign
from pbp_engine.free.ruleset import TABLE, Free, FreePlay
from pbp_engine.message import Message
from pbp_engine.play import Edit


class FreeGame(Game[FreePlay]):
    name = "free"
    rules = Free()
    topics = MappingProxyType({"roll": "roll"})
    by_hand = RollOrders()
    nothing_to_edit = Message("free.nothing_to_edit")

    def start(self, data: Mapping[str, Any]) -> FreePlay:
        return FreePlay(FreeCampaign.model_validate(data))

    def changes(self, old: Mapping[str, Any], new: Mapping[str, Any]) -> list[Edit]:
        return [Edit(("campaign",), dict(new))]

    def names(self, state: FreePlay, wording: Wording, ask: Ask[Any], key: str) -> tuple[str, ...]:
        return (key.removeprefix(TABLE),)

    def gm_view(self, state: FreePlay, wording: Wording) -> str:
        return wording.say("view.gm", title=state.campaign.title, tables=state.campaign.tables)


GAME = FreeGame()
