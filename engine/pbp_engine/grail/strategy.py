"""How a camp spends its day when nobody tells it. `tactics` is the same for battles."""

from pbp_engine.chance import Draw
from pbp_engine.grail import tactics
from pbp_engine.grail.knowledge import worth_scouting
from pbp_engine.grail.sides import Matchup, Side
from pbp_engine.grail.war import PACTS, Camp, War


def _chance_against(war: War, camp: Camp, enemy: Camp) -> float:
    return tactics.chance(Matchup(war, Side.alone(camp), Side.alone(enemy, at_home=True)), camp, ())


def _daring(war: War, camp: Camp) -> int:
    """Give the least chance at which a camp starts a fight. Impatience ends a stand-off."""
    return war.temper(camp).raids_from - war.house.impatience * war.day


def likes_its_chances(war: War, camp: Camp, enemy: Camp) -> bool:
    return _chance_against(war, camp, enemy) >= _daring(war, camp)


def choose_action(war: War, camp: Camp, offered: list[str], draw: Draw) -> tuple[str, str | None]:
    """Choose an action and, where it has a camp as its target, that camp."""
    temper, cap = war.temper(camp), war.cap(camp)
    if camp.mana < max(temper.mana_kept, 0) + cap // 6:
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
        if easy and not camp.fought:
            return "raid", draw.weighted(easy)
        action = next((key for key in ("scout", "craft") if key in offered), "rest")
    if action == "scout":
        targets = worth_scouting(war, camp)
        unmet = [rival for rival in targets if rival.name not in camp.knows]
        return "scout", draw.pick(unmet or targets).name
    return action, None
