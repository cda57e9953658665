"""Leaving the war."""

from pbp_engine.asks import Choice, Who, options
from pbp_engine.events import Secret, shown
from pbp_engine.grail.camps import Character
from pbp_engine.grail.contracts import perish
from pbp_engine.grail.directing import directions
from pbp_engine.grail.events import Cause, Eliminated, Fell, Perished, Spared
from pbp_engine.grail.war import War
from pbp_engine.scenes import Scene


def _fates(fallen: Character) -> dict[str, Character]:
    """Name the rulings by which only one member of the camp falls."""
    camp = fallen.camp
    servant = fallen if fallen.role == "servant" else camp.servant
    alone = {"servant_only": servant, "master_only": camp.master}
    return {key: who for key, who in alone.items() if who and len(camp.members) > 1}


def _usual_fate(fallen: Character, cause: Cause) -> str:
    if cause in ("battle", "instant_death") or len(fallen.camp.members) == 1:
        return "eliminate"
    if fallen.role == "master":
        return "master_only"
    return "servant_only" if len(fallen.camp.servants) > 1 else "eliminate"


def eliminate(war: War, place: str, fallen: Character, cause: Cause, *, seen: bool) -> Scene[None]:
    """Its camp is out, unless the GM rules otherwise. Everybody hears of it, but not always why."""
    camp, ruling = fallen.camp, _usual_fate(fallen, cause)
    if not (camp.player and cause == "mana"):
        yield from directions(war, f"{place}/fate")
        if camp.out or fallen.camp is not camp:
            return
        ruling = yield from Choice(
            f"{place}/fate",
            "fate",
            options("eliminate", "spare", *_fates(fallen)),
            who=Who.GM,
            default=_usual_fate(fallen, cause),
            about={"camp": camp.name, "cause": cause, "seen": seen},
        )
    if ruling == "spare":
        yield shown(Spared(camp.name), seen)
    elif alone := _fates(fallen).get(ruling):
        perish(war, alone)
        is_servant = alone.role == "servant"
        name = alone.name if is_servant or alone.stats_known or camp.player else None
        yield shown(Perished(name, camp.name), seen)
        if is_servant and not (seen or camp.hidden):
            yield Perished(None, None)
    elif camp.off_stage:
        camp.out = True
        yield shown(Perished(fallen.name, camp.name), seen)
    else:
        camp.out = True
        yield Secret(Fell(war.day, camp.name, cause))
        told = Eliminated(
            war.day, camp.name, cause if seen else None, war.camps_left, bool(camp.servant)
        )
        yield shown(told, not camp.hidden)
