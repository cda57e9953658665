"""Mana: what it costs a servant to stay in the world."""

from pbp_engine.events import Event, shown
from pbp_engine.grail.camps import Character
from pbp_engine.grail.events import ManaChanged
from pbp_engine.grail.facts import Stage
from pbp_engine.grail.odds import Term
from pbp_engine.grail.standing import total
from pbp_engine.grail.stats import STATS
from pbp_engine.grail.war import War

MAG = STATS.index("mag")


def rule_amount(war: War, who: Character, rule: int | str) -> int:
    """Give the number that a house rule comes to for this character."""
    return rule if isinstance(rule, int) else Stage(war, who).amount(rule)


def vanishes(servant: Character) -> bool:
    return servant.mana < servant.camp.house.vanish_below


def _supply(war: War, servant: Character) -> list[Term]:
    master, formula = servant.camp.master, servant.camp.house.supply
    if formula is not None:
        return [Term("own_supply", rule_amount(war, servant, formula))]
    return [Term("supply", master.sheet.stats[MAG])] if master else []


def peaceful_upkeep(war: War, servant: Character) -> list[Term]:
    house, level = servant.camp.house, servant.sheet.level
    if house.upkeep is None:
        carry = house.upkeep_divisor - 1 if house.upkeep_rounding == "up" else 0
        parts = level, house.upkeep_divisor
        upkeep = Term("upkeep", -((level + carry) // house.upkeep_divisor), parts=parts)
    else:
        upkeep = Term("upkeep", -rule_amount(war, servant, house.upkeep))
    grail = Term("grail", rule_amount(war, servant, house.grail_supply))
    return [*_supply(war, servant), grail, upkeep, *_skill_upkeep(war, servant)]


def battle_upkeep(war: War, servant: Character) -> list[Term]:
    house = servant.camp.house
    if house.battle_upkeep is None:
        upkeep = Term("servant_level", -servant.sheet.level)
    else:
        upkeep = Term("battle_upkeep", -rule_amount(war, servant, house.battle_upkeep))
    terms = [*_supply(war, servant), upkeep, *_skill_upkeep(war, servant, fighting=True)]
    surplus = sum([term.amount for term in terms])
    if surplus > 0 and not house.battle_can_give_mana:
        terms.append(Term("no_gain", -surplus))
    return terms


def _skill_upkeep(war: War, servant: Character, *, fighting: bool = False) -> list[Term]:
    return [
        Term("skill", -amount, power.label)
        for power in servant.camp.with_upkeep
        if power.payer is servant and (amount := total(war, power, "upkeep", fighting=fighting))
    ]


def change_mana(servant: Character, cause: str, terms: list[Term]) -> Event:
    before, cap, camp = servant.mana, servant.cap, servant.camp
    after = servant.mana = max(-9999, min(cap, before + sum([term.amount for term in terms])))
    named = len(camp.servants) > 1
    event = ManaChanged(servant.name, cause, before, (*terms,), after, cap, servant.penalty, named)
    return shown(event, camp.player)


def gain_mana(servant: Character, cause: str, amount: int) -> Event:
    return change_mana(servant, cause, [Term("plain", amount)])
