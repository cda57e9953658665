"""Effects that hold outside a battle's sums: on upkeep and actions, rules, and what is barred."""

from pbp_engine.grail.camps import Camp, Character, Power
from pbp_engine.grail.effects import WHATS
from pbp_engine.grail.facts import Stage
from pbp_engine.grail.war import War


def barred(
    war: War,
    camp: Camp,
    what: str,
    enemy: Character | None = None,
    *,
    against: bool = False,
    fighting: bool = False,
) -> list[Character]:
    """List the members who forbid or conceal this: for their own camp, or `against` the enemy."""
    owners = []
    for power in camp.with_bars:
        stage = Stage(war, power.owner, enemy, power.skill, fighting=fighting)
        for effect in power.skill.standing:
            is_meant = effect.what == what or (effect.what is None and what in WHATS["conceal"])
            is_a_bar = effect.kind in ("forbid", "conceal") and effect.enemy == against
            conditions = power.skill.condition, effect.condition
            if is_a_bar and is_meant and all(map(stage.holds, conditions)):
                owners.append(power.owner)
    return owners


def total(
    war: War,
    power: Power,
    kind: str,
    action: str | None = None,
    enemy: Character | None = None,
    *,
    against: bool = False,
    fighting: bool = False,
) -> int:
    """Add up a power's standing effects of one kind outside a battle, or those `against` others."""
    skill = power.skill
    if not (effects := skill.by_aim.get((kind, action, against))):
        return 0
    if skill.plain:
        return sum([int(effect.amount) for effect in effects])
    stage = Stage(war, power.owner, enemy, skill, action=action, fighting=fighting)
    condition = skill.condition if skill.timing == "always" else None
    live = (e for e in effects if stage.holds(condition) and stage.holds(e.condition))
    return sum([stage.amount(effect.amount) for effect in live])


def apply_own_rules(war: War) -> None:
    """Give each camp the house rules as its skills and states change them at present."""
    for camp in war.with_own_rules:
        camp.house = house = war.house
        stated = ""
        for power in (power for power in camp.always if "rule" in power.skill.kinds):
            stage = Stage(war, power.owner, skill=power.skill)
            for effect in power.skill.standing:
                if (
                    effect.house
                    and stage.holds(power.skill.condition)
                    and stage.holds(effect.condition)
                ):
                    if (stated := stated + repr(effect.house)) not in war.setup.houses:
                        war.setup.houses[stated] = house.for_one(effect.house)
                    house = war.setup.houses[stated]
        camp.house = house


def settle_rules(war: War) -> None:
    """Bring all that is worked out up to date, and hold mana and seals within their limits."""
    war.index()
    apply_own_rules(war)
    for each in war.characters.values():
        each.mana = min(each.mana, each.cap)
        each.camp.seals = min(each.camp.seals, each.camp.most_seals)
