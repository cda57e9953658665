"""How a camp spends its day when nobody tells it. `tactics` is the same for battles."""

from pbp_engine.chance import Draw
from pbp_engine.grail.camps import Camp, Power
from pbp_engine.grail.facts import Stage
from pbp_engine.grail.knowledge import worth_scouting
from pbp_engine.grail.matchup import Matchup
from pbp_engine.grail.sides import Side
from pbp_engine.grail.war import PACTS, War


def _chance_against(war: War, camp: Camp, enemy: Camp) -> float:
    sides = Side.alone(camp, attacking=True), Side.alone(enemy, at_home=True)
    return Matchup(war, *sides).muster.prospects.overall


def _daring(war: War, camp: Camp) -> int:
    """Give the least chance at which a camp starts a fight. Impatience ends a stand-off."""
    return war.temper(camp).raids_from - war.house.impatience * war.day


def likes_its_chances(war: War, camp: Camp, enemy: Camp) -> bool:
    return _chance_against(war, camp, enemy) >= _daring(war, camp)


def uses_by_day(stage: Stage, power: Power, restored: int) -> bool:
    """A camp wastes no mana that a power restores, and keeps some for its battles."""
    skill, payer = power.skill, power.payer
    if skill.free_text or any(each.kind == "fall" and not each.enemy for each in skill.one_offs):
        return False
    if payer is None or skill.kinds <= {"mana", "action"}:
        return payer is None or payer.mana + restored <= payer.cap
    return payer.mana + restored - stage.amount(skill.mana) >= min(payer.mana, payer.cap // 2)


def power_in_place_of(usual: str, powers: list[tuple[Stage, Power]], draw: Draw) -> Power | None:
    """Every other day or so, a power that takes the action replaces scouting or crafting."""
    worth = [power for stage, power in powers if uses_by_day(stage, power, 0)]
    return draw.pick(worth) if worth and usual in ("scout", "craft") and draw.chance(50) else None


def choose_action(war: War, camp: Camp, offered: list[str], draw: Draw) -> tuple[str, str | None]:
    """Choose an action and, where it has a camp as its target, that camp."""
    action, target = _wish(war, camp, offered, draw)
    if action in offered:
        return action, target
    return next((key for key in offered if key not in ("raid", "other")), offered[0]), None


def _wish(war: War, camp: Camp, offered: list[str], draw: Draw) -> tuple[str, str | None]:
    temper, cap = war.temper(camp), camp.lead.cap
    if cap and camp.mana < max(temper.mana_kept, 0) + cap // 6:
        starving = temper.eats_souls and "soul_eating" in offered and camp.mana < cap // 10
        if starving or draw.chance(max(20, 100 - war.house.impatience * war.day)):
            return ("soul_eating" if starving else "rest"), None

    raid = temper.raid + war.house.impatience * war.day
    rest = 10 if camp.mana < cap else 0
    weights = {"scout": temper.scout, "craft": temper.craft, "raid": raid, "rest": rest}
    weights = {key: weight for key, weight in weights.items() if weight and key in offered}
    action = draw.weighted(weights) if weights else "rest"
    if action == "raid":
        prey = [rival for rival in war.known_to(camp) if war.stance(camp, rival) not in PACTS]
        chances = {rival.name: _chance_against(war, camp, rival) for rival in prey}
        daring = _daring(war, camp)
        easy = {name: 1 + int(chance) for name, chance in chances.items() if chance >= daring}
        if easy and not camp.lead.fought:
            return "raid", draw.weighted(easy)
        action = next((key for key in ("scout", "craft") if key in offered), "rest")
    if action == "scout":
        targets = worth_scouting(war, camp)
        unmet = [rival for rival in targets if rival.name not in camp.knows]
        return "scout", draw.pick(unmet or targets).name
    return action, None
