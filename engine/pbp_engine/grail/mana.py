"""Mana: what it costs to stay in the world, and what a shortfall does."""

from pbp_engine.events import shown
from pbp_engine.grail.events import Figure, ManaChanged
from pbp_engine.grail.house import House
from pbp_engine.grail.odds import Term
from pbp_engine.grail.stats import STATS
from pbp_engine.grail.war import Camp, Role, War
from pbp_engine.scenes import Scene

MAG = STATS.index("mag")


def shortfall_penalty(mana: int, house: House) -> int:
    return max(0, -mana) // house.shortfall_step * house.shortfall_penalty


def vanishes(mana: int, house: House) -> bool:
    return mana < house.vanish_below


def figure(war: War, camp: Camp, role: Role) -> Figure:
    """Describe a master or a servant with the stats that it has now."""
    sheet = camp.sheet.servant if role == "servant" else camp.sheet.master
    penalty = shortfall_penalty(camp.mana, war.house) if role == "servant" else 0
    stats = tuple(max(0, stat - penalty) for stat in sheet.stats) if penalty else sheet.stats
    return Figure(sheet.name, sheet.level, stats, penalty)


def peaceful_upkeep(war: War, camp: Camp) -> list[Term]:
    house, level = war.house, camp.sheet.servant.level
    carry = house.upkeep_divisor - 1 if house.upkeep_rounding == "up" else 0
    upkeep = (level + carry) // house.upkeep_divisor
    return [
        Term("supply", camp.sheet.master.stats[MAG]),
        Term("grail", house.grail_supply),
        Term("upkeep", -upkeep, parts=(level, house.upkeep_divisor)),
        *_skill_upkeep(camp),
    ]


def battle_upkeep(war: War, camp: Camp) -> list[Term]:
    terms = [
        Term("supply", camp.sheet.master.stats[MAG]),
        Term("servant_level", -camp.sheet.servant.level),
        *_skill_upkeep(camp),
    ]
    surplus = sum(term.amount for term in terms)
    if surplus > 0 and not war.house.battle_can_give_mana:
        terms.append(Term("no_gain", -surplus))
    return terms


def _skill_upkeep(camp: Camp) -> list[Term]:
    skills = [skill for _, _, skill in camp.always if "upkeep" in skill.kinds]
    return [Term("skill", -skill.amount("upkeep"), skill.name) for skill in skills]


def change_mana(war: War, camp: Camp, cause: str, terms: list[Term]) -> Scene[None]:
    before, cap = camp.mana, war.cap(camp)
    camp.mana = min(cap, before + sum(term.amount for term in terms))
    penalty = shortfall_penalty(camp.mana, war.house)
    servant = camp.sheet.servant.name
    event = ManaChanged(servant, cause, before, tuple(terms), camp.mana, cap, penalty)
    yield shown(event, camp.player)


def gain_mana(war: War, camp: Camp, cause: str, amount: int) -> Scene[None]:
    yield from change_mana(war, camp, cause, [Term("plain", amount)])
