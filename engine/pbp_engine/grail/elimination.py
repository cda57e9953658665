"""Leaving the war."""

from pbp_engine.asks import Choice, Who, options
from pbp_engine.events import Secret, shown
from pbp_engine.grail.events import Cause, Eliminated, Fell, Spared
from pbp_engine.grail.war import Camp, War
from pbp_engine.scenes import Scene


def eliminate(war: War, place: str, camp: Camp, cause: Cause, *, seen: bool) -> Scene[None]:
    """A camp is out, unless the GM spares it. Everybody hears of it, but not always why."""
    if not (camp.player and cause == "mana"):
        ruling = yield from Choice(
            f"{place}/fate",
            "fate",
            options("eliminate", "spare"),
            who=Who.GM,
            default="eliminate",
            about={"camp": camp.name, "cause": cause, "seen": seen},
        )
        if ruling == "spare":
            yield shown(Spared(camp.name), seen)
            return
    camp.out = True
    yield Secret(Fell(war.day, camp.name, cause))
    yield Eliminated(war.day, camp.name, cause if seen else None, len(war.standing))
