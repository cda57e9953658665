"""The one scene of a free campaign: the GM gives an order, and the keeper of the books obeys."""

import json
from dataclasses import dataclass, field
from functools import lru_cache

from pbp_engine.asks import Answer, Question, Who
from pbp_engine.books import triggers
from pbp_engine.books.applying import hold_within_bounds
from pbp_engine.books.keeper import Keeper
from pbp_engine.books.orders import GmOrder, stored_order
from pbp_engine.books.sheets import Books
from pbp_engine.books.system import System
from pbp_engine.books.telling import recap
from pbp_engine.books.vetting import vet_system
from pbp_engine.events import Event
from pbp_engine.free.campaign import FreeCampaign
from pbp_engine.message import Illegal
from pbp_engine.play import Edit
from pbp_engine.scenes import Scene, unheard
from pbp_engine.schema import adapter

END = "end"


@dataclass
class FreePlay:
    campaign: FreeCampaign
    step: int = 0
    """Step 0 is the opening, and each later step is one order."""
    ended: bool = False
    books: Books = field(default_factory=Books)

    @classmethod
    def of(cls, campaign: FreeCampaign) -> "FreePlay":
        story = cls(campaign)
        campaign.take_over(story.books, System())
        vet_system(campaign, story.books)
        triggers.prime(campaign, story.books)
        return story


@dataclass
class Opened(Event):
    title: str


@dataclass
class Ended(Event):
    title: str


class _Order(GmOrder):
    def allows(self, answer: Answer) -> bool:
        return answer == END or super().allows(answer)


def order_place(step: int) -> str:
    return f"roll{step}/what"


def _step(story: FreePlay) -> Scene[None]:
    ask, place = _Order(order_place(story.step), "order", who=Who.GM), f"roll{story.step}"
    given = (yield Question((ask,), unprompted=True))[ask.place]
    if given == END:
        story.ended = True
        yield Ended(story.campaign.title)
    else:
        yield from Keeper(story.campaign, story.books).carry_out(stored_order(given), place)


_campaign = lru_cache(maxsize=16)(FreeCampaign.model_validate_json)
"""Every checkpoint holds the campaign, which seldom changes and is slow to check."""


class Free:
    def dump(self, state: FreePlay) -> str:
        return adapter(FreePlay).dump_json(state, exclude_unset=True).decode()

    def load(self, text: str) -> FreePlay:
        stored = json.loads(text)
        campaign = _campaign(json.dumps(stored.pop("campaign")))
        return FreePlay(
            campaign, books=adapter(Books).validate_python(stored.pop("books", {})), **stored
        )

    def scene_name(self, state: FreePlay) -> str | None:
        return None if state.ended else f"roll{state.step}" if state.step else "opening"

    def scene(self, state: FreePlay) -> Scene[None]:
        if state.step:
            yield from _step(state)
        else:
            yield from unheard(Keeper(state.campaign, state.books).meanwhile("opening"))
            yield Opened(state.campaign.title)
            if (status := recap(state.books)).sheets or status.text:
                yield status
        state.step += 1

    def edit(self, state: FreePlay, edit: Edit) -> None:
        if edit.path != ("campaign",):
            raise Illegal("free.only_the_file")
        old, state.campaign = state.campaign, _campaign(json.dumps(edit.value))
        state.campaign.take_over(state.books, old)
        hold_within_bounds(state.books)
        triggers.prime(state.campaign, state.books)

    def lasts(self, edit: Edit) -> bool:
        return True
