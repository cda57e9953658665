"""Spending seals, skills and items, in a battle or outside one."""

from typing import NamedTuple

from pbp_engine.asks import Offer, Option
from pbp_engine.events import shown
from pbp_engine.grail.events import PowerUsed, SealsMoved, SealsSpent, SealUse
from pbp_engine.grail.mana import gain_mana
from pbp_engine.grail.skills import Skill
from pbp_engine.grail.war import Camp, Power, Source, War
from pbp_engine.scenes import Scene


class PowerOffer(NamedTuple):
    """A call says this much about a power that it offers."""

    source: Source
    skill: Skill
    odds: tuple[float, float] | None = None
    """These are the chances without the power and with it, as far as the thread can tell."""


class SealOffer(NamedTuple):
    rate: int
    odds: tuple[float, float] | None = None


def key_of(power: Power) -> str:
    """Give a power's key among offers and options. It cannot clash with "seal" or "retreat"."""
    return "use:" + power.skill.name


def offer_of(power: Power, *, alone: bool = False) -> Offer:
    return Offer(key_of(power), alone=alone, about=PowerOffer(power.source, power.skill))


def option_of(power: Power) -> Option:
    return Option(key_of(power), about=PowerOffer(power.source, power.skill))


def seal_mana_offer(war: War, camp: Camp) -> list[Offer]:
    if not camp.seals or camp.mana >= war.cap(camp):
        return []
    return [Offer("seal_mana", most=camp.seals, cost=1, about=war.house.seal_mana)]


def spend_seals(
    war: War, camp: Camp, use: SealUse, count: int = 1, *, seen: bool = False
) -> Scene[None]:
    camp.seals -= count
    left = camp.seals if camp.player or not seen else None
    yield shown(SealsSpent(camp.name, use, count, left), seen or camp.player)
    if use == "mana":
        yield from gain_mana(war, camp, "seal", count * war.house.seal_mana)


def can_pass_seal(war: War, giver: Camp, taker: Camp) -> bool:
    return giver.seals > 0 and taker.seals < war.house.seals


def pass_seal(war: War, giver: Camp, taker: Camp, *, seen: bool) -> Scene[None]:
    giver.seals -= 1
    taker.seals += 1
    held = war.player.seals if giver.player or taker.player else None
    yield shown(SealsMoved(giver.name, taker.name, 1, held), seen)


def use_power(war: War, power: Power, *, seen: bool = False, owed: bool = False) -> Scene[None]:
    """What is used before the thread's eyes is known from then on.

    In a battle its cost is `owed` until the end, so that a last Noble Phantasm does not weaken
    the very blow that it is meant to land.
    """
    camp, skill, servant = power.camp, power.skill, power.camp.sheet.servant
    if power.source == "item":
        camp.items.remove(skill.name)
    else:
        camp.used[skill.name] = camp.used.get(skill.name, 0) + 1
        if seen and not camp.reveals(skill.name):
            camp.skills_known.append(skill.name)
    true_name = None
    if seen and power.source == "phantasm" and not (camp.player or camp.true_name_known):
        camp.true_name_known, true_name = True, servant.true_name
    user = servant.name if power.source in ("servant", "phantasm") else camp.name
    yield shown(PowerUsed(user, power.source, skill, true_name), seen or camp.player)
    if change := skill.amount("mana") - (0 if owed else skill.mana):
        yield from gain_mana(war, camp, "power", change)
