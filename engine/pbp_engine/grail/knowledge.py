"""What the thread learns of other camps, and how camps stand to each other."""

from collections.abc import Sequence
from typing import Literal

from pbp_engine.books.scope import SheetView, public, views
from pbp_engine.events import Secret, shown
from pbp_engine.grail.camps import Camp, Character
from pbp_engine.grail.deciding import drawn
from pbp_engine.grail.events import Learned, StanceChanged, Standing
from pbp_engine.grail.house import FIRST_STANCES, Stance
from pbp_engine.grail.ledger import ledger
from pbp_engine.grail.sides import figure
from pbp_engine.grail.skills import Skill
from pbp_engine.grail.standing import barred
from pbp_engine.grail.war import PACTS, War
from pbp_engine.scenes import Scene, Sealed


def _unlearned(members: Sequence[Character]) -> tuple[Character, Skill] | None:
    """Find the skill that scouting shows next. Noble Phantasms come last."""
    for of_phantasms in (False, True):
        for member in members:
            for skill in member.sheet.noble_phantasms if of_phantasms else member.sheet.skills:
                if skill.name not in member.skills_known:
                    return member, skill
    return None


def _unnamed(members: Sequence[Character]) -> Character | None:
    return next((m for m in members if m.sheet.true_name and not m.true_name_known), None)


def _stats_seen(camp: Camp) -> bool:
    """Scouting passes over the stats of a camp that has been seen to fight."""
    return camp.members[0].stats_known


def _has_secrets(camp: Camp) -> bool:
    return not _stats_seen(camp) or bool(_unlearned(camp.members) or _unnamed(camp.members))


def worth_scouting(war: War, camp: Camp) -> list[Camp]:
    if camp.player:
        return [c for c in war.camps if not (c.player or c.out or c.hidden) and _has_secrets(c)]
    knows = camp.knows
    return [c for c in war.camps if c.name not in knows and c is not camp and not c.out]


def learn(war: War, camp: Camp, target: Camp, only: str | None = None) -> Scene[None]:
    """A camp's stats are learned first, then a skill at a time, and last its true name."""

    def open_to(what: str) -> list[Character]:
        hidden = barred(war, target, what, camp.lead)
        return [each for each in target.members if each not in hidden and only in (None, what)]

    camp.find(target)
    if not camp.player:
        if only == "true_name":
            camp.true_names += [m.key for m in open_to(only) if m.key not in camp.true_names]
        yield Secret(Learned(target.name))
    elif (shown_now := open_to("stats")) and not shown_now[0].stats_known:
        for member in shown_now:
            member.stats_known = True
        yield Learned(target.name, figures=tuple(map(figure, shown_now)))
    elif unlearned := _unlearned(open_to("skills")):
        unlearned[0].skills_known.append(unlearned[1].name)
        yield Learned(target.name, skill=unlearned[1])
    elif unnamed := _unnamed(open_to("true_name")):
        unnamed.true_name_known = True
        yield Learned(target.name, true_name=unnamed.sheet.true_name)
    else:
        yield Learned(None)


def learn_anything(war: War, place: str, camp: Camp, only: str | None = None) -> Scene[None]:
    if targets := worth_scouting(war, camp):
        yield from learn(war, camp, (yield from draw_camp(war, place, targets)), only)
    else:
        yield shown(Learned(None), camp.player)


def draw_camp(war: War, place: str, among: list[Camp]) -> Scene[Camp]:
    camp = (yield from Sealed(place)).pick(among)
    if not war.directed:
        return camp
    return war.camp((yield from drawn(place, "camp", [each.name for each in among], camp.name)))


def stance_on_meeting(
    war: War, place: str, one: Camp, other: Camp, fixed: str | None = None
) -> Scene[Stance]:
    """A pact or a feud holds. Otherwise it is drawn anew, unless the table's row has `fixed` it."""
    stance = war.stance(one, other)
    if stance is None or not (stance in PACTS or (stance == "hostile" and not fixed)):
        draw = yield from Sealed(place)
        default = fixed or draw.weighted(war.house.stance_weights)
        key = yield from drawn(place, "stance", list(FIRST_STANCES), default)
        stance = next(first for first in FIRST_STANCES if first == key)
        war.set_stance(one, other, stance)
    return stance


def change_stance(
    war: War,
    one: Camp,
    other: Camp,
    stance: Stance,
    lapsed: Literal["truce", "alliance"] | None = None,
    until: int | None = None,
) -> Scene[None]:
    war.set_stance(one, other, stance)
    if (relation := war.relation(one, other)) and stance == "truce" and until is not None:
        relation.until = until
    camps = tuple(camp.name for camp in (one, other) if not camp.player)
    event = StanceChanged(camps, stance, relation.until if relation else None, lapsed)
    yield shown(event, one.player or other.player)


def own_values(war: War, who: list[Character]) -> tuple[SheetView, ...]:
    """Show what the thread knows of the GM's own values of these characters."""
    if not (war.directed and any(each.own.values for each in who)):
        return ()
    own = {each.key: each.own.values for each in who}
    sheets = (sheet for sheet in views(ledger(war)) if sheet.name in own)
    return tuple(
        public([SheetView(s.name, [v for v in s.values if v.name in own[s.name]]) for s in sheets])
    )


def standing(war: War) -> Standing:
    camp, lead = war.player, war.player.members[0]
    stances = ((c.name, war.stance(camp, c)) for c in war.rivals_of(camp) if not c.hidden)
    resting = [each for m in camp.members for each in m.ready_on.items() if each[1] > war.day]
    return Standing(
        lead.mana,
        lead.cap,
        lead.penalty,
        camp.seals,
        tuple(camp.items),
        war.camps_left,
        tuple([(name, stance) for name, stance in stances if stance]),
        camp.servant is not None,
        camp.master is not None,
        tuple([(each.name, each.mana, each.cap) for each in camp.servants[1:]]),
        tuple(resting),
        own_values(war, camp.members),
    )
