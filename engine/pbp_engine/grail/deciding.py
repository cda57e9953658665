"""Who answers for a camp."""

from typing import TypedDict

from pbp_engine.asks import Choice, Who, options
from pbp_engine.grail.camps import Camp
from pbp_engine.grail.war import War


class Answerer(TypedDict):
    who: Who
    presumed: bool


_THREAD: Answerer = {"who": Who.THREAD, "presumed": False}
_BY_HAND: Answerer = {"who": Who.GM, "presumed": False}
_BY_TEMPERAMENT: Answerer = {"who": Who.GM, "presumed": True}


def asked(war: War, camp: Camp, *, facing_thread: bool = False) -> Answerer:
    """The thread plays its camp. A rival follows its temperament, unless the GM plays it."""
    if camp.player:
        return _THREAD
    return _BY_HAND if facing_thread and war.house.gm_plays_rivals else _BY_TEMPERAMENT


def drawn(place: str, topic: str, keys: list[str], default: str) -> Choice:
    """Put the result of a sealed draw as a choice, so that the GM can overrule it."""
    return Choice(place, topic, options(*keys), who=Who.GM, presumed=True, default=default)
