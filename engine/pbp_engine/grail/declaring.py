"""What a side may ask for in a battle, and carrying that out."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from pbp_engine.asks import Number, Offer, Requests, Who
from pbp_engine.events import shown
from pbp_engine.grail import tactics
from pbp_engine.grail.camps import Camp, Power
from pbp_engine.grail.deeds import at_once, perform, tries
from pbp_engine.grail.effects import ANSWERS, IN_THE_SUMS, Timing
from pbp_engine.grail.events import CommandRuled, PowerIdle, Retreated, Struck
from pbp_engine.grail.fight import Fight, StruckDown, Withdrawn, summon
from pbp_engine.grail.skills import Skill
from pbp_engine.grail.spending import (
    PowerOffer,
    SealOffer,
    announce,
    can_pay,
    offer_key,
    offer_of,
    pay,
    power_named_by,
    seal_mana_offer,
    spend_seals,
)
from pbp_engine.scenes import Scene, Sealed, numbered

_FORESEEABLE = IN_THE_SUMS | ANSWERS | {"summon", "forbid"}
_OF_SEALS = {"seal", "seal_mana", "reroll", "retreat", "command"}
_DECLARED: tuple[Timing, ...] = ("prepare", "roll", "reaction", "defeat")


def _offer(fight: Fight, camp: Camp, power: Power, *, alone: bool = False) -> Offer:
    stage = fight.stage(camp, power) if power.skill.cost else None
    offer = offer_of(stage, power, alone=alone)
    if offer.most > 1:
        used = sum(each.skill is power.skill for each in fight.matchup.side(camp).declared)
        offer.most = min(offer.most, camp.house.item_stack - used)
    return offer


def _seal_offers(fight: Fight, camp: Camp, *, for_the_rate: bool) -> list[Offer]:
    prices, seals, offers = camp.house.seal_prices, camp.seals, []
    if for_the_rate:
        about = SealOffer(camp.house.seal_rate)
        offers.append(Offer("seal", seals // prices["rate"], prices["rate"], about=about))
    offers += seal_mana_offer(camp) if fight.war.directed else ()
    if len(fight.picks) == 3:
        offers.append(Offer("reroll", 1, prices["reroll"], alone=True))
    offers.append(Offer("retreat", 1, fight.retreat_price(camp), alone=True))
    if for_the_rate and fight.war.directed and not fight.war.of_format_1:
        offers.append(Offer("command", 1, prices["command"]))
    if bars := fight.matchup.bars(camp):
        offers = [o for o in offers if ("retreat" if o.key == "retreat" else "seals") not in bars]
    return [offer for offer in offers if offer.cost <= seals]


def _requests(
    fight: Fight, camp: Camp, place: str, topic: str, offers: list[Offer], default: dict[str, int]
) -> Requests:
    return Requests(
        place,
        topic,
        tuple(offers),
        camp.seals,
        default=default,
        about={"camp": camp.name, "seals": camp.seals, "mana": camp.mana},
        in_full=partial(_with_forecasts, fight, camp) if camp.player else None,
        **fight.asked(camp),
    )


def requests(fight: Fight, camp: Camp, place: str, topic: str = "requests") -> Requests:
    """Offer all that a side may ask for at this point of the battle."""
    compared = len(fight.picks) == 3
    # The thread need not wait for the roll to say what it will use then.
    late = compared or (camp.player and fight.war.directed)
    timings: list[Timing] = ["defeat"] if fight.joined else ["defeat", "prepare"]
    powers = fight.usable(camp, *timings, *(("roll", "reaction") if late else ()))
    offers = []
    for power in powers:
        kinds = power.skill.kinds
        if power.skill.timing == "defeat":
            if "retreat" in kinds:
                offers.append(_offer(fight, camp, power, alone=True))
        elif "reroll_third" in kinds:
            if compared:
                offers.append(_offer(fight, camp, power, alone=True))
        else:
            offers.append(_offer(fight, camp, power))
    # Before the picks, a camp that nobody directs spends a seal only to flee from its home.
    if camp.seals and (late or fight.war.directed or fight.matchup.side(camp).at_home):
        offers += _seal_offers(fight, camp, for_the_rate=late)
    plans_now = offers and (compared or not fight.joined)
    default = _plan(fight, camp, offers, powers) if plans_now else {}
    return _requests(fight, camp, place, topic, offers, default)


def _plan(fight: Fight, camp: Camp, offers: list[Offer], powers: list[Power]) -> dict[str, int]:
    side = fight.matchup.side(camp)
    lead = side.fighters[0]
    at_hand = [p for p in powers if p.owner is lead or fight.is_at_hand(side, p)]
    owed = sum([debt for power, debt in fight.debts if power.camp is camp]) if fight.debts else 0
    return tactics.plan(fight.matchup, camp, fight.picks, offers, at_hand, owed)


def _with_forecasts(fight: Fight, camp: Camp, ask: Requests) -> Requests:
    by_key = {offer_key(power): power for power in fight.usable(camp, *_DECLARED)}

    def with_forecast(offer: Offer) -> Offer:
        if offer.alone or not isinstance(offer.about, PowerOffer | SealOffer):
            return offer
        odds = _forecast(fight, camp, by_key.get(offer.key))
        return replace(offer, about=offer.about._replace(odds=odds))

    return replace(ask, offers=tuple(map(with_forecast, ask.offers)))


def _forecast(fight: Fight, camp: Camp, power: Power | None) -> tuple[float, float] | None:
    """Give the camp's chance without and with a power, if those differ. None is one more seal."""
    if power and (power.skill.is_a_gamble or not power.skill.kinds & _FORESEEABLE):
        return None
    compared, matchup = len(fight.picks) == 3, fight.matchup
    if not compared and (power is None or power.skill.timing != "prepare"):
        return None
    trial = (
        matchup.declaring(camp, power)
        if power
        else matchup.with_side(matchup.side(camp).spending(1))
    )
    before, after = (
        tactics.chance(each, camp, fight.picks, blind=not compared) for each in (matchup, trial)
    )
    return (before, after) if round(before) != round(after) else None


def grant(fight: Fight, camp: Camp, granted: Mapping[str, int]) -> Scene[bool]:
    """Carry out a side's requests. Return True if the third stat is to be rolled again."""
    if not granted:
        return False
    has_powers = not granted.keys() <= _OF_SEALS
    usable = fight.usable(camp, *_DECLARED) if has_powers else ()
    powers = [power for power in usable if offer_key(power) in granted]
    if camp.player:
        # The chosen line-up may have made a requested power unusable.
        idle = (key for key in granted if key not in map(offer_key, powers))
        yield from map(PowerIdle, filter(None, map(power_named_by, idle)))
    escape = next((power for power in powers if "retreat" in power.skill.kinds), None)
    if escape or "retreat" in granted:
        yield from retreat(fight, camp, escape)
    if count := granted.get("seal_mana"):
        yield from spend_seals(camp, "mana", count, seen=fight.seen)
    if count := granted.get("seal"):
        yield from spend_seals(camp, "rate", count, seen=fight.seen)
        fight.change(fight.matchup.side(camp).spending(count))
    again = "reroll" in granted
    for power in (each for each in powers if each is not escape):
        for _ in range(granted[offer_key(power)]):
            again |= (
                yield from declare(fight, camp, power)
            ) and "reroll_third" in power.skill.kinds
    if "reroll" in granted and camp.seals >= camp.house.seal_prices["reroll"]:
        yield from spend_seals(camp, "reroll", seen=fight.seen)
    if "command" in granted:
        yield from _command(fight, camp)
    if "seal_mana" in granted:
        fight.change(fight.matchup.side(camp))  # a shortfall may have lifted
    return again


def declare(fight: Fight, camp: Camp, power: Power) -> Scene[bool]:
    """Use a power in the battle. Say whether it has worked."""
    skill, side = power.skill, fight.matchup.side(camp)
    times = sum([each.skill is skill for each in side.declared])
    place = numbered(f"{fight.place}/{camp.name}/{skill.name}", times + 1)
    if not skill.plain:
        fight.change(side.noting(thrown=(*side.terms.thrown, skill.name)))
    stage = fight.stage(camp, power)
    is_gone = power.source == "item" and skill.name not in camp.items
    is_spent = skill.group and side.has_used(skill.group)
    if is_gone or is_spent or (skill.cost and not can_pay(stage, power)):
        yield shown(PowerIdle(power.name), camp.player)
        return False
    yield announce(stage, power, seen=fight.seen)
    works = skill.chance is None or (
        yield from tries(stage, power, skill.chance, place, fight.seen)
    )
    if debt := (yield from pay(stage, power, place, seen=fight.seen, owed=True, works=works)):
        fight.debts.append((power, debt))
    side = fight.matchup.side(camp).declaring(power)
    fight.change(side if works else side.noting(failed=(*side.terms.failed, skill.name)))
    if not works:
        return False
    if skill.free_text:
        yield from rule_on(fight, camp, skill)
    if "instant_death" in skill.kinds or any(effect.enemy for effect in skill.one_offs):
        yield from react(fight, fight.other(camp), f"{place}/reaction", power)
    if skill.one_offs and any(held.skill is skill for held in fight.matchup.in_force(camp)):
        outcomes = yield from perform(
            fight.stage(camp, power), power, at_once(power), place, fight.seen
        )
        yield from summon(fight, camp, outcomes)
    if not skill.plain or skill.one_offs:
        yield from fight.refresh()
    if "instant_death" in skill.kinds:
        yield from _strike(fight, camp, power, place)
    return skill.plain or any(held.skill is skill for held in fight.matchup.in_force(camp))


def _strike(fight: Fight, camp: Camp, power: Power, place: str) -> Scene[None]:
    if (chance := fight.matchup.amount(camp, "instant_death", power)) is None:
        return
    enemy, draw = fight.matchup.enemy(camp), (yield from Sealed(place))
    die = None if fight.matchup.has(enemy.camp, "ward") else draw.die().d100
    success = die is not None and die <= chance
    yield fight.tell(Struck(enemy.fighters[0].name, chance, die, success))
    if success:
        raise StruckDown(enemy.camp)


def react(fight: Fight, camp: Camp, place: str, threat: Power | None = None) -> Scene[None]:
    """Let a side answer what the other has just declared, which may be a `threat` to it at once."""
    if not (fight.has_moment("reaction") and fight.usable(camp, "reaction")):
        return
    if fight.waits_for(camp):
        yield from fight.pause(place)
    powers = fight.usable(camp, "reaction")
    offers = [_offer(fight, camp, power) for power in powers]
    if threat:
        parries = (p for p in powers if tactics.parries(fight.matchup, camp, p, threat))
        default = {offer_key(power): 1 for power in [*parries][:1]}
    else:
        default = _plan(fight, camp, offers, powers)
    granted = yield from _requests(fight, camp, place, "reaction", offers, default)
    yield from grant(fight, camp, granted)


def _worth(fight: Fight, camp: Camp, place: str, topic: str, **about: object) -> Scene[int]:
    if fight.seen and fight.war.directed:
        yield from fight.pause(place)
    default, facts = fight.war.house.free_text_rate, {"camp": camp.name, **about}
    return (
        yield from Number(
            place,
            topic,
            -100,
            100,
            who=Who.GM,
            default=default,
            presumed=not fight.seen,
            about=facts,
        )
    )


def rule_on(fight: Fight, camp: Camp, skill: Skill) -> Scene[None]:
    """Ask the GM what a free-text skill adds to its side's rate."""
    place = f"{fight.place}/{camp.name}/{skill.name}/worth"
    worth = yield from _worth(fight, camp, place, "skill_worth", skill=skill)
    side = fight.matchup.side(camp)
    fight.change(side.noting(rulings=(*side.terms.rulings, (skill.name, worth))))


def _command(fight: Fight, camp: Camp) -> Scene[None]:
    """The GM says what a command in the camp's own words is worth. At nothing, it is refused."""
    nth = fight.commands = fight.commands + 1
    worth = yield from _worth(fight, camp, f"{fight.place}/command{nth}", "command_worth")
    if worth and camp.seals >= camp.house.seal_prices["command"]:
        yield from spend_seals(camp, "command", seen=fight.seen)
        side = fight.matchup.side(camp)
        fight.change(side.noting(commands=(*side.terms.commands, worth)))
    else:
        worth = 0
    yield fight.tell(CommandRuled(camp.name, worth))


def retreat(fight: Fight, camp: Camp, power: Power | None) -> Scene[None]:
    """The battle ends here, unless the power fails."""
    if power is None:
        yield from spend_seals(camp, "retreat", seen=fight.seen, surcharge=fight.surcharge(camp))
    elif not (yield from declare(fight, camp, power)):
        return
    if fight.matchup.side(camp).terms.result is None:
        fight.note(camp, result="retreated")
    yield fight.tell(Retreated(camp.name))
    raise Withdrawn
