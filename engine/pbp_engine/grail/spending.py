"""Spending seals, skills and items, in a battle or outside one."""

from collections.abc import Iterator
from typing import NamedTuple

from pbp_engine.asks import Offer, Option
from pbp_engine.books.changes import Change
from pbp_engine.books.sheets import key_of
from pbp_engine.events import Event, shown
from pbp_engine.grail.camps import Camp, Character, Power, PowerSource
from pbp_engine.grail.changing import apply_changes
from pbp_engine.grail.effects import Effect
from pbp_engine.grail.events import ItemMoved, PowerUsed, SealsMoved, SealsSpent
from pbp_engine.grail.facts import Stage
from pbp_engine.grail.house import SealUse
from pbp_engine.grail.mana import gain_mana
from pbp_engine.grail.skills import SEAL_WORDS, Skill
from pbp_engine.grail.standing import barred
from pbp_engine.scenes import Scene

_USE = "use:"


class PowerOffer(NamedTuple):
    """A call says this much about a power that it offers."""

    source: PowerSource
    skill: Skill
    odds: tuple[float, float] | None = None
    """These are the chances without the power and with it, as far as the thread can tell."""
    owner: str | None = None
    """The owner is named where that is not the camp's own lead."""


class SealOffer(NamedTuple):
    rate: int
    odds: tuple[float, float] | None = None


def offer_key(power: Power) -> str:
    """Give a power's key among offers and options. It cannot clash with "seal" or "retreat"."""
    return _USE + power.skill.name


def power_named_by(key: str) -> str | None:
    """Give the name of the power that an offer's or an option's key stands for, if any."""
    return key.removeprefix(_USE) if key.startswith(_USE) else None


def offer_of(stage: Stage | None, power: Power, *, alone: bool = False) -> Offer:
    """Make the offer of a power. `stage` works its cost out, and a plain power needs none."""
    owner, source, skill, _ = power
    camp = owner.camp
    stacks = source == "item" and not alone and camp.house.item_stack > 1
    most = min(camp.items.count(skill.name), camp.house.item_stack) if stacks else 1
    about = PowerOffer(source, skill, None, None if camp.player else owner.name)
    return Offer(
        offer_key(power), most, stage.amount(skill.seal_cost) if stage else 0, alone, about
    )


def option_of(power: Power) -> Option:
    return Option(offer_key(power), about=PowerOffer(power.source, power.skill))


def seal_mana_offer(camp: Camp) -> list[Offer]:
    price, servant = camp.house.seal_prices["mana"], camp.servant
    if camp.seals < price or servant is None or servant.mana >= servant.cap:
        return []
    return [Offer("seal_mana", camp.seals // price, price, about=camp.house.seal_mana)]


def _spend(camp: Camp, use: SealUse | str, count: int, seen: bool) -> Event:
    camp.seals -= count
    camp.seals_spent += count
    left = camp.seals if camp.player or not seen else None
    return shown(SealsSpent(camp.name, use, count, left), seen or camp.player)


def spend_seals(
    camp: Camp,
    use: SealUse,
    times: int = 1,
    *,
    seen: bool = False,
    surcharge: int = 0,
    on: Character | None = None,
) -> Iterator[Event]:
    """Spend the price of a use so many times. Mana goes `on` that servant, or the camp's first."""
    yield _spend(camp, use, times * camp.house.seal_prices[use] + surcharge, seen)
    if use == "mana" and (servant := on or camp.servant):
        yield gain_mana(servant, "seal", times * camp.house.seal_mana)


def change_seals(camp: Camp, amount: int, *, seen: bool = False) -> Iterator[Event]:
    if change := max(0, min(camp.most_seals, camp.seals + amount)) - camp.seals:
        camp.seals += change
        giver, taker = (None, camp.name) if change > 0 else (camp.name, None)
        held = None if seen and not camp.player else camp.seals
        yield shown(SealsMoved(giver, taker, abs(change), held), seen or camp.player)


def change_items(camp: Camp, item: str, amount: int) -> Iterator[Event]:
    for _ in range(min(amount, 99)):
        camp.items.append(item)
        yield shown(ItemMoved(camp.name, item, gained=True), camp.player)
    for _ in range(min(-amount, camp.items.count(item))):
        camp.items.remove(item)
        yield shown(ItemMoved(camp.name, item, gained=False), camp.player)
    camp.wear()


def can_pass_seal(giver: Camp, taker: Camp) -> bool:
    return giver.seals > 0 and taker.seals < taker.most_seals


def pass_seal(giver: Camp, taker: Camp, *, seen: bool) -> Event:
    giver.seals -= 1
    taker.seals += 1
    held = next((camp.seals for camp in (giver, taker) if camp.player), None)
    return shown(SealsMoved(giver.name, taker.name, 1, held), seen)


def can_pay(stage: Stage, power: Power) -> bool:
    """Mana may go below zero, but no other cost may."""

    def held(name: str) -> int:
        if key_of(name) in SEAL_WORDS:
            return power.camp.seals
        if name in stage.war.setup.items:
            return power.camp.items.count(name) - (name == power.name)
        return stage.amount(f"{{{name}}}")

    return all(held(name) >= stage.amount(cost) for name, cost in power.skill.cost.items())


def is_restoring(effect: Effect) -> bool:
    """Say whether the effect gives its owner mana at once, which is netted against the cost."""
    at_once = effect.on is None and effect.chance is None and not (effect.enemy or effect.target)
    return effect.kind == "mana" and at_once


def restored(stage: Stage, power: Power) -> int:
    effects = (effect for effect in power.skill.one_offs if is_restoring(effect))
    return sum([stage.amount(each.amount) for each in effects if stage.holds(each.condition)])


def reveal(stage: Stage, power: Power, *, seen: bool) -> str | None:
    """What is used before one's eyes is known from then on. Give a true name that this shows."""
    owner, tells = power.owner, power.source == "phantasm"
    if tells and owner.camp.with_bars:
        fighting = stage.sides is not None
        tells = owner not in barred(
            stage.war, owner.camp, "true_name", stage.enemy, fighting=fighting
        )
    if tells and stage.enemy and owner.key not in stage.enemy.camp.true_names:
        stage.enemy.camp.true_names.append(owner.key)
    if not seen or owner.camp.player:
        return None
    owner.camp.hidden = False
    if not power.known and power.source != "state":
        owner.skills_known.append(power.name)
    if not tells or owner.true_name_known:
        return None
    owner.true_name_known = True
    return owner.sheet.true_name


def announce(stage: Stage, power: Power, *, seen: bool) -> Event:
    owner, source, skill, _ = power
    user = owner.camp.name if source == "item" or owner.role == "master" else owner.name
    used = PowerUsed(user, source, skill, reveal(stage, power, seen=seen))
    return shown(used, seen or owner.camp.player)


def pay(
    stage: Stage, power: Power, place: str, *, seen: bool, works: bool, owed: bool = False
) -> Scene[int]:
    """Use a power up and pay for it. Give the mana that is still `owed`.

    In a battle mana is owed until the end, so that a last Noble Phantasm does not weaken the very
    blow that it is meant to land.
    """
    owner, source, skill, _ = power
    war, camp = stage.war, owner.camp
    cost = max(0, stage.amount(skill.mana))
    gain = restored(stage, power) if works and skill.one_offs else 0
    prices = [(name, stage.amount(each)) for name, each in skill.cost.items()]
    if skill.cooldown is not None:
        owner.ready_on[skill.counted_as] = war.day + max(0, stage.amount(skill.cooldown)) + 1
    if source == "item" and not war.setup.items[skill.name].kept:
        camp.items.remove(skill.name)
    else:
        owner.used[skill.counted_as] = owner.used.get(skill.counted_as, 0) + 1
    changes = []
    for name, price in [each for each in prices if each[1] > 0]:
        if key_of(name) in SEAL_WORDS:
            yield _spend(camp, "power", price, seen)
        elif name in war.setup.items:
            yield from change_items(camp, name, -price)
        else:
            changes.append(Change(target=name, sign="-=", value=price))
    if (payer := power.payer) and (change := gain - (0 if owed else cost)):
        yield gain_mana(payer, "power", change)
    if changes:
        yield from apply_changes(stage, tuple(changes), f"{place}/cost")
    return cost if owed and payer else 0
