"""A free campaign as the host meets it."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, ClassVar

from pbp.games.forms import FormGuide, Model
from pbp.games.free.standins import FreeStandIns
from pbp.games.game import Demo, Game, Played
from pbp.render.wording import Wording
from pbp_engine.books.orders import Order
from pbp_engine.books.scope import views
from pbp_engine.books.sheets import Books
from pbp_engine.books.system import System
from pbp_engine.books.telling import recap
from pbp_engine.books.vetting import vet_system
from pbp_engine.free.campaign import FreeCampaign
from pbp_engine.free.ruleset import END, Free, FreePlay, order_place
from pbp_engine.message import Illegal, Message
from pbp_engine.play import Edit


class _Directing:
    ending = END

    def system(self, state: FreePlay) -> System:
        return state.campaign

    def place(self, state: FreePlay, ahead: int) -> str:
        return order_place(state.step + ahead)

    def vet(self, order: Order) -> None:
        return


class FreeGuide(FormGuide):
    model = FreeCampaign
    usual: ClassVar[Mapping[Model, Sequence[str]]] = {
        **FormGuide.usual,
        FreeCampaign: ("title", "sheet", "check", "table", "state", "trigger"),
    }


class FreeGame(Game[FreePlay]):
    name = "free"
    rules = Free()
    topics = MappingProxyType({"roll": "roll"})
    directing = _Directing()
    by_hand = True
    starters = ("adventure", "school")
    demo = Demo(FreeStandIns, starter="adventure", story="demo")
    nothing_to_edit = Message("free.nothing_to_edit")

    def start(self, data: Mapping[str, Any]) -> FreePlay:
        return FreePlay.of(FreeCampaign.model_validate(data))

    def form_guide(self, file: Mapping[str, Any], language: str) -> FreeGuide:
        return FreeGuide(file, language)

    def vet(self, data: Mapping[str, Any], played: Played) -> None:
        """The file of a campaign under way may name the sheets that were added in play."""
        try:
            self.start(data)
        except Illegal:
            if (story := played(self)) is None:
                raise
            self.rules.edit(story, Edit(("campaign",), dict(data)))
            vet_system(story.campaign, story.books)

    def changes(self, old: Mapping[str, Any], new: Mapping[str, Any]) -> list[Edit]:
        return [Edit(("campaign",), dict(new))]

    def books(self, state: FreePlay, wording: Wording) -> Books:
        return state.books

    def public_view(self, state: FreePlay, wording: Wording) -> str:
        status = recap(state.books)
        return wording.tell(status) if status.sheets or status.text else ""

    def gm_view(self, state: FreePlay, wording: Wording) -> str:
        campaign, sheets = state.campaign, views(state.books)
        tables = [table for table in campaign.tables if table.is_fixed]
        lines = [wording.say("view.gm", title=campaign.title, tables=tables)]
        lines += (wording.say("part.rollable", c=c) for c in campaign.rollable if c not in tables)
        lines += (wording.say("part.trigger", when=each.when) for each in campaign.triggers)
        lines += (wording.say("part.state", name=each.name) for each in campaign.states)
        return "\n".join([*lines, *(wording.say("part.sheet", sheet=each) for each in sheets)])


GAME = FreeGame()
