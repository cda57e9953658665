"""The end of a battle: the last declarations, the roll, and what becomes of the loser."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import count

from pbp_engine.asks import Choice, Offer, Option, Roll
from pbp_engine.chance import Die
from pbp_engine.expressions.operations import Value
from pbp_engine.grail.camps import Camp
from pbp_engine.grail.declaring import declare, grant, react, requests, retreat
from pbp_engine.grail.elimination import eliminate
from pbp_engine.grail.events import BattleDecided, Cause, Survived
from pbp_engine.grail.facts import Stage, luck_of, roll_facts
from pbp_engine.grail.fight import Fight, Withdrawn, set_off, show_odds
from pbp_engine.grail.odds import Odds
from pbp_engine.grail.spending import PowerOffer, can_pass_seal, offer_key, option_of, pass_seal
from pbp_engine.scenes import Scene, Sealed, numbered, with_requests

_CHANGING_A_SWEEP = {
    "reroll_third",
    "instant_death",
    "stat",
    "compare",
    "fix",
    "forbid",
    "lock",
    "summon",
    "cancel",
    "reduce",
    "state",
    "set",
}


def sealed(roll: Roll) -> Scene[Die]:
    """Make a roll from the seed, in a battle that the thread is not in."""
    return (yield from Sealed(roll.place)).die()


def _needs_a_roll(fight: Fight, odds: Odds) -> bool:
    return 0 < odds.rate < 100 or (not odds.sweep and fight.ours.house.needs_a_roll(odds.rate))


def _odds_to_ask_at(fight: Fight, camp: Camp, place: str) -> Scene[Odds]:
    """Show the odds, and show them again if the GM changes them while this camp is asked."""
    odds = yield from show_odds(fight)
    if fight.waits_for(camp):
        yield from fight.pause(place)
        odds = yield from show_odds(fight)
    return odds


def resolve(fight: Fight, roll_third: Callable[[Fight, str], Scene[None]]) -> Scene[None]:
    for attempt in count(1):
        place = f"{fight.place}/odds{attempt}"
        die, again = None, (yield from _their_word(fight, f"{place}/{fight.theirs.name}"))
        if not again:
            die, again = yield from _last_word(fight, place)
        if not again:
            break
        yield from roll_third(fight, f"third{attempt + 1}")

    for attempt in count(1):
        loser, rolls = yield from _decide(fight, die, attempt)
        place = f"{fight.place}/defeat{attempt}"
        if not (yield from defeat(fight, loser, place, "battle", rolls)):
            break
        die = None
        for camp in (fight.ours, fight.theirs):
            fight.note(camp, result=None)


def _their_word(fight: Fight, place: str) -> Scene[bool]:
    if not fight.war.directed and fight.odds().rate == 0:
        return False  # it would ask for nothing, and nobody can overrule that
    ask = requests(fight, fight.theirs, place, "declare")
    if not fight.war.directed and isinstance(ask.default, dict):
        return (yield from grant(fight, fight.theirs, ask.default))
    if not ask.presumed or (ask.default and ask.stands_alone(ask.default)):
        yield from _odds_to_ask_at(
            fight, fight.theirs, place
        )  # or nobody would see what they refuse
        ask = ask if ask.presumed else requests(fight, fight.theirs, place, "declare")
    return (yield from grant(fight, fight.theirs, (yield from ask)))


def _last_word(fight: Fight, place: str) -> Scene[tuple[Die | None, bool]]:
    """Our side sees the rate, and rolls or does something about it."""
    odds, die = (yield from _odds_to_ask_at(fight, fight.ours, place)), None
    if _needs_a_roll(fight, odds):
        roll, extras = (
            _result_roll(fight, odds.rate),
            requests(fight, fight.ours, f"{place}/requests"),
        )
        if fight.ours.player:
            die, granted = yield from with_requests(roll, extras)
        else:
            die, granted = (yield from sealed(roll)), (yield from extras)
    elif odds.rate == 100:
        return None, False
    else:
        ask = requests(fight, fight.ours, f"{place}/hopeless", "hopeless")
        helps = [offer for offer in ask.offers if _could_help(fight, offer, odds.sweep)]
        if not helps:
            return None, False
        granted = yield from replace(
            ask, offers=tuple(o for o in ask.offers if o in helps or o.alone)
        )
    again = yield from grant(fight, fight.ours, granted)
    if granted and not again:
        yield from react(fight, fight.theirs, f"{place}/reaction")
    return die, again


def _could_help(fight: Fight, offer: Offer, sweep: bool) -> bool:
    """A retreat does not count: it is offered after the defeat in any case."""
    if offer.key == "seal_mana":
        return fight.ours.lead.penalty > 0
    if not isinstance(offer.about, PowerOffer):
        return offer.key == "reroll" or (offer.key in ("seal", "command") and not sweep)
    kinds, effects = offer.about.skill.kinds, offer.about.skill.effects
    changes_it = bool(kinds & _CHANGING_A_SWEEP) or any(effect.sweeps for effect in effects)
    return changes_it or not (sweep or "retreat" in kinds)


def _result_roll(fight: Fight, rate: int, attempt: int = 1) -> Roll:
    place, house = numbered(f"{fight.place}/result", attempt), fight.ours.house
    return Roll(
        place, "result", about={"rate": rate, "critical": house.critical, "fumble": house.fumble}
    )


_Rolls = Mapping[Camp, Mapping[str, Value]]
"""Each side has the facts of the final roll as it sees them."""


def _decide(fight: Fight, die: Die | None, attempt: int) -> Scene[tuple[Camp, _Rolls | None]]:
    """Give the loser, and the facts of the roll if there was one."""
    odds, house = (yield from show_odds(fight)), fight.ours.house
    if die is None and _needs_a_roll(fight, odds):
        odds = yield from _odds_to_ask_at(fight, fight.ours, f"{fight.place}/result{attempt}")
    if not _needs_a_roll(fight, odds):
        die = None
    elif die is None:
        roll = _result_roll(fight, odds.rate, attempt)
        die = yield from (roll if fight.ours.player else sealed(roll))
    face = die.d100 if die else None
    won = house.succeeds(face, odds.rate) if face else odds.rate == 100
    winner, luck = fight.ours if won else fight.theirs, luck_of(house, face)
    thread_won = won if fight.ours.player else None
    if fight.war.directed:
        yield fight.tell(BattleDecided(winner.name, odds.rate, face, thread_won, luck))
    if face is None or not (fight.war.has_moments or fight.matchup.ours.terms.dice_seed):
        return fight.other(winner), None if face is None else {}
    turned = {"critical": "fumble", "fumble": "critical"}.get(luck or "")
    rolls = {
        fight.ours: roll_facts(face, won, luck, odds.rate),
        fight.theirs: roll_facts(face, not won, turned, odds.rate),
    }
    for camp, facts in rolls.items():
        fight.note(camp, roll=tuple(facts.items()))
    if fight.has_moment("after_roll"):
        for camp, facts in rolls.items():
            yield from set_off(fight, camp, "after_roll", facts, attempt)
    return fight.other(winner), rolls


def defeat(
    fight: Fight, loser: Camp, place: str, cause: Cause, rolls: _Rolls | None = None
) -> Scene[bool]:
    """The loser gets away if it can. Return True if it has the result rolled again."""
    winner, may_reroll = fight.other(loser), rolls is not None
    fight.note(winner, result="won")
    fight.note(loser, result="lost")
    if fight.has_moment("won", "lost"):
        # What follows a defeat must wait until that is final.
        if (
            may_reroll
            and (yield from _way_out(fight, loser, f"{place}/again", rerolls=True)) == "rerolled"
        ):
            return True
        may_reroll, outcomes = False, []
        for camp in (winner, loser):
            facts = rolls[camp] if rolls else roll_facts(None, camp is winner, None)
            outcomes = yield from set_off(fight, camp, "won" if camp is winner else "lost", facts)
        if any(each.kind == "survive" and _gets_past(fight, loser, on) for on, each in outcomes):
            yield from _spoils(fight, loser, fleeing=False)
            yield fight.tell(Survived(loser.name))
            raise Withdrawn
        if loser.out or fight.matchup.side(loser).fighters[0].camp.out:
            raise Withdrawn
    way = yield from _way_out(
        fight, loser, place, rerolls=may_reroll, seals=True, skills=cause == "battle"
    )
    if way != "rerolled":
        main = fight.matchup.side(loser).fighters[0]
        yield from eliminate(fight.war, fight.place, main, cause, seen=fight.seen)
    return way == "rerolled"


def _gets_past(fight: Fight, loser: Camp, stage: Stage) -> bool:
    """A hold stops a skill that survives, unless that pierces or is a rule for everybody."""
    common = fight.war.setup.common(stage.own.role)
    is_a_rule = common is not None and stage.skill in common.skills
    return is_a_rule or bool(stage.skill and stage.skill.pierces) or not fight.is_held(loser)


def _spoils(fight: Fight, loser: Camp, *, fleeing: bool) -> Scene[None]:
    """The winner may take a seal that the loser is not `fleeing` with."""
    winner = fight.other(loser)
    winner.victories += 1
    loser.defeats += 1
    spare = loser.seals > fleeing * fight.retreat_price(loser)
    if spare and fight.matchup.has(winner, "take_seal") and can_pass_seal(loser, winner):
        yield pass_seal(loser, winner, seen=fight.seen)


def _way_out(
    fight: Fight,
    loser: Camp,
    place: str,
    *,
    rerolls: bool,
    seals: bool = False,
    skills: bool = False,
) -> Scene[str]:
    """Offer the loser ways out, and give "rerolled", "yield" or "decline".

    A retreat raises `Withdrawn`.
    """
    spoilt = False
    for nth in count(1):
        here, side = numbered(f"{place}/{loser.name}", nth), fight.matchup.side(loser)
        if fight.waits_for(loser):
            yield from fight.pause(here)
        usable = fight.usable(loser, "defeat")
        powers = {
            offer_key(p): p for p in usable if (skills if "retreat" in p.skill.kinds else rerolls)
        }
        price = fight.retreat_price(loser)
        can_flee = loser.seals >= price and "retreat" not in fight.matchup.bars(loser)
        last = [Option("retreat", about=price)] if seals and can_flee else []
        last.append(Option("yield" if seals else "decline"))
        at_hand = [key for key, power in powers.items() if side.takes_part(power)]
        way = yield from Choice(
            here,
            "escape" if seals else "trigger",
            (*map(option_of, powers.values()), *last),
            default=at_hand[0] if at_hand else last[0].key,
            about={"camp": loser.name, "seals": loser.seals},
            **fight.asked(loser),
        )
        if (power := powers.get(way)) and "retreat" not in power.skill.kinds:
            if (yield from declare(fight, loser, power)):
                return "rerolled"
            continue
        if seals and not spoilt:
            spoilt = True
            yield from _spoils(fight, loser, fleeing=way == "retreat")
        if way in ("yield", "decline"):
            break
        yield from retreat(fight, loser, power)
    return way
