"""What the thread learns of other camps, and how camps stand to each other."""

from typing import Literal

from pbp_engine.events import shown
from pbp_engine.grail.deciding import drawn
from pbp_engine.grail.events import Learned, StanceChanged, Standing
from pbp_engine.grail.house import Stance
from pbp_engine.grail.mana import figure, shortfall_penalty
from pbp_engine.grail.war import PACTS, Camp, War
from pbp_engine.scenes import Scene, Sealed

_FIRST_STANCES: tuple[Stance, ...] = ("friendly", "neutral", "hostile")


def has_secrets(camp: Camp) -> bool:
    return (
        not camp.stats_known
        or any(not camp.reveals(skill.name) for skill in camp.sheet.skills)
        or (camp.sheet.servant.true_name is not None and not camp.true_name_known)
    )


def worth_scouting(war: War, camp: Camp) -> list[Camp]:
    if camp.player:
        return [rival for rival in war.rivals_of(camp) if has_secrets(rival)]
    return [rival for rival in war.rivals_of(camp) if rival.name not in camp.knows]


def learn(war: War, camp: Camp, target: Camp) -> Scene[None]:
    """A camp's stats are learned first, then a skill at a time, and last its true name."""
    camp.find(target)
    if not camp.player:
        yield shown(Learned(target.name), seen=False)
    elif not target.stats_known:
        target.stats_known = True
        figures = figure(war, target, "servant"), figure(war, target, "master")
        yield Learned(target.name, figures=figures)
    elif skill := next((s for s in target.sheet.skills if not target.reveals(s.name)), None):
        target.skills_known.append(skill.name)
        yield Learned(target.name, skill=skill)
    else:
        target.true_name_known = True
        yield Learned(target.name, true_name=target.sheet.servant.true_name)


def learn_anything(war: War, place: str, camp: Camp) -> Scene[None]:
    if targets := worth_scouting(war, camp):
        yield from learn(war, camp, (yield from draw_camp(war, place, targets)))
    else:
        yield shown(Learned(None), camp.player)


def draw_camp(war: War, place: str, among: list[Camp]) -> Scene[Camp]:
    names = [camp.name for camp in among]
    draw = yield from Sealed(place)
    return war.camp((yield from drawn(place, "camp", names, draw.pick(names))))


def stance_on_meeting(war: War, place: str, one: Camp, other: Camp) -> Scene[Stance]:
    """A pact or a feud holds. Otherwise it is drawn anew at each meeting."""
    stance = war.stance(one, other)
    if stance is None or stance not in (*PACTS, "hostile"):
        draw = yield from Sealed(place)
        default = draw.weighted(war.house.stance_weights)
        key = yield from drawn(place, "stance", list(_FIRST_STANCES), default)
        stance = next(first for first in _FIRST_STANCES if first == key)
        war.set_stance(one, other, stance)
    return stance


def change_stance(
    war: War,
    one: Camp,
    other: Camp,
    stance: Stance,
    lapsed: Literal["truce", "alliance"] | None = None,
) -> Scene[None]:
    war.set_stance(one, other, stance)
    relation = war.relation(one, other)
    camps = tuple(camp.name for camp in (one, other) if not camp.player)
    event = StanceChanged(camps, stance, relation.until if relation else None, lapsed)
    yield shown(event, one.player or other.player)


def standing(war: War) -> Standing:
    camp = war.player
    stances = ((rival.name, war.stance(camp, rival)) for rival in war.rivals_of(camp))
    return Standing(
        camp.mana,
        war.cap(camp),
        shortfall_penalty(camp.mana, war.house),
        camp.seals,
        tuple(camp.items),
        len(war.standing),
        tuple((name, stance) for name, stance in stances if stance),
    )
