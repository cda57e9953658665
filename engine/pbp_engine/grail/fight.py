"""A battle under way, and what a side may declare in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from pbp_engine.asks import Number, Offer, Requests, Who
from pbp_engine.events import Event, shown
from pbp_engine.grail import tactics
from pbp_engine.grail.deciding import Answerer, asked
from pbp_engine.grail.events import OddsSet, PowerIdle, Retreated, Struck
from pbp_engine.grail.muster import IN_THE_SUMS
from pbp_engine.grail.odds import Odds, win_rate
from pbp_engine.grail.sides import Matchup, Side
from pbp_engine.grail.skills import Skill, Timing
from pbp_engine.grail.spending import (
    PowerOffer,
    SealOffer,
    key_of,
    offer_of,
    seal_mana_offer,
    spend_seals,
    use_power,
)
from pbp_engine.grail.stats import Stat
from pbp_engine.grail.war import Camp, Power, War
from pbp_engine.scenes import Scene, Sealed


class Withdrawn(Exception):
    """A side has retreated, which ends the battle wherever it stands."""


class StruckDown(Exception):
    def __init__(self, loser: Camp) -> None:
        self.loser = loser


@dataclass
class Fight:
    war: War
    place: str
    matchup: Matchup
    seen: bool
    picks: list[Stat] = field(default_factory=list)
    joined: bool = False
    """Both sides have taken the field, so their servants pay for a battle."""
    told: Odds | None = None

    @property
    def ours(self) -> Camp:
        """Our camp is the thread's if that is fighting, and otherwise the attacker."""
        return self.matchup.ours.camp

    @property
    def theirs(self) -> Camp:
        return self.matchup.theirs.camp

    def tell(self, event: Event) -> Event:
        return shown(event, self.seen)

    def asked(self, camp: Camp) -> Answerer:
        return asked(self.war, camp, facing_thread=self.ours.player)

    def change(self, side: Side) -> None:
        self.matchup = self.matchup.with_side(side)

    def usable(self, camp: Camp, *timings: Timing) -> list[Power]:
        """List the camp's powers and those of allies that take part. Each works once a battle."""
        side = self.matchup.side(camp)
        powers = self.war.powers(camp)
        for ally in side.friends:
            if self.war.stance(camp, ally) == "allied":
                powers += [power for power in self.war.powers(ally) if side.takes_part(power)]
        usable: dict[str, Power] = {}
        for power in powers:
            # Its own servant always fights, and before the line-up is known the master may.
            if (
                power.skill.timing in timings
                and (power.source != "master" or not self.joined or side.takes_part(power))
                and self.matchup.applies(camp, power.skill)
            ):
                usable.setdefault(power.skill.name, power)
        for power in side.declared:
            usable.pop(power.skill.name, None)
        return list(usable.values())


def requests(fight: Fight, camp: Camp, place: str, topic: str = "requests") -> Requests:
    """Offer all that a side may ask for at this point of the battle."""
    war, picks = fight.war, fight.picks
    compared = len(picks) == 3
    timings: list[Timing] = ["defeat"] if fight.joined else ["defeat", "prepare"]
    if compared or camp.player:  # the thread need not wait for the roll to say so
        timings.append("roll")
    powers = fight.usable(camp, *timings)
    offers = []
    for power in powers:
        kinds = power.skill.kinds
        if power.skill.timing == "defeat":
            if "retreat" in kinds:
                offers.append(offer_of(power, alone=True))
        elif "reroll_third" in kinds:
            if compared:
                offers.append(offer_of(power, alone=True))
        else:
            offers.append(offer_of(power))
    if camp.seals:
        if "roll" in timings:
            about_seals = SealOffer(war.house.seal_rate)
            offers.append(Offer("seal", most=camp.seals, cost=1, about=about_seals))
        offers += seal_mana_offer(war, camp)
        if compared:
            offers.append(Offer("reroll", cost=1, alone=True))
        offers.append(Offer("retreat", cost=1, alone=True))
    plans_now = offers and (compared or not fight.joined)
    default = tactics.plan(fight.matchup, camp, picks, offers, powers) if plans_now else {}
    about = {"camp": camp.name, "seals": camp.seals, "mana": camp.mana}
    return Requests(
        place,
        topic,
        tuple(offers),
        camp.seals,
        default=default,
        about=about,
        in_full=partial(_with_forecasts, fight, camp, powers) if camp.player else None,
        **fight.asked(camp),
    )


def _with_forecasts(fight: Fight, camp: Camp, powers: list[Power], ask: Requests) -> Requests:
    by_key = {key_of(power): power for power in powers}

    def with_forecast(offer: Offer) -> Offer:
        if offer.alone or not isinstance(offer.about, PowerOffer | SealOffer):
            return offer
        odds = _forecast(fight, camp, by_key.get(offer.key))
        return replace(offer, about=offer.about._replace(odds=odds))

    return replace(ask, offers=tuple(map(with_forecast, ask.offers)))


def _forecast(fight: Fight, camp: Camp, power: Power | None) -> tuple[float, float] | None:
    """Give the camp's chance without and with a power. No power stands for one more seal."""
    if power and not power.skill.kinds & IN_THE_SUMS:
        return None
    compared = len(fight.picks) == 3
    if not compared and (power is None or power.skill.timing != "prepare"):
        return None
    side = fight.matchup.side(camp)
    trial = side.declaring(power) if power else side.spending(1)
    before, after = (
        tactics.chance(matchup, camp, fight.picks, blind=not compared)
        for matchup in (fight.matchup, fight.matchup.with_side(trial))
    )
    return before, after


def grant(fight: Fight, camp: Camp, granted: Mapping[str, int]) -> Scene[bool]:
    """Carry out a side's requests. Return True if the third stat is to be rolled again."""
    if not granted:
        return False
    war = fight.war
    powers = [p for p in fight.usable(camp, "prepare", "roll", "defeat") if key_of(p) in granted]
    escape = next((power for power in powers if "retreat" in power.skill.kinds), None)
    if escape or "retreat" in granted:
        yield from retreat(fight, camp, escape)
    if count := granted.get("seal_mana"):
        yield from spend_seals(war, camp, "mana", count, seen=fight.seen)
    if count := granted.get("seal"):
        yield from spend_seals(war, camp, "rate", count, seen=fight.seen)
        side = fight.matchup.side(camp)
        fight.change(side.spending(count))
    for power in powers:
        yield from declare(fight, camp, power)
    if "reroll" in granted:
        yield from spend_seals(war, camp, "reroll", seen=fight.seen)
    if "seal_mana" in granted:
        fight.change(fight.matchup.side(camp))  # a shortfall may have lifted
    return "reroll" in granted or any("reroll_third" in power.skill.kinds for power in powers)


def declare(fight: Fight, camp: Camp, power: Power) -> Scene[None]:
    side = fight.matchup.side(camp)
    if not side.takes_part(power):
        yield shown(PowerIdle(power.name), camp.player)
        return
    yield from use_power(fight.war, power, seen=fight.seen, owed=True)
    fight.change(side.declaring(power))
    if power.skill.free_text:
        yield from rule_on(fight, camp, power.skill)
    enemy = fight.matchup.enemy(camp)
    chance = power.skill.amount("instant_death")
    if chance and power.skill in fight.matchup.in_force(camp):
        draw = yield from Sealed(f"{fight.place}/{camp.name}/{power.name}")
        die = None if fight.matchup.has(enemy.camp, "ward") else draw.die().d100
        success = die is not None and die <= chance
        yield fight.tell(Struck(enemy.fighters[0].sheet.name, chance, die, success))
        if success:
            raise StruckDown(enemy.camp)


def rule_on(fight: Fight, camp: Camp, skill: Skill) -> Scene[None]:
    """Ask the GM what a free-text skill adds to its side's rate."""
    worth = yield from Number(
        f"{fight.place}/{camp.name}/{skill.name}/worth",
        "skill_worth",
        -100,
        100,
        who=Who.GM,
        default=fight.war.house.free_text_rate,
        presumed=not fight.seen,
        about={"camp": camp.name, "skill": skill},
    )
    side = fight.matchup.side(camp)
    fight.change(side._replace(rulings=(*side.rulings, (skill.name, worth))))


def retreat(fight: Fight, camp: Camp, power: Power | None) -> Scene[None]:
    if power:
        yield from declare(fight, camp, power)
    else:
        yield from spend_seals(fight.war, camp, "retreat", seen=fight.seen)
    yield fight.tell(Retreated(camp.name))
    raise Withdrawn


def show_odds(fight: Fight) -> Scene[Odds]:
    """Work out the rate, and tell it if it is not what was last told."""
    matchup = fight.matchup
    odds = win_rate(*matchup.forces, tuple(fight.picks), matchup.scoring)
    if odds != fight.told:
        compared = fight.told is None or fight.told.comparisons != odds.comparisons
        names = fight.ours.name, fight.theirs.name
        yield fight.tell(OddsSet(*names, odds, compared, matchup.muster.cancelled))
        fight.told = odds
    return odds
