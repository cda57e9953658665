"""A battle, phase by phase. The same scene plays the thread's and those that it never sees."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import count
from typing import TypeVar

from pbp_engine.asks import Ask, Choice, Offer, Option, Roll, options
from pbp_engine.chance import Die
from pbp_engine.grail import tactics
from pbp_engine.grail.elimination import eliminate
from pbp_engine.grail.events import (
    BattleBegan,
    BattleDecided,
    Cause,
    StatsPicked,
    ThirdPicked,
)
from pbp_engine.grail.fight import (
    Fight,
    StruckDown,
    Withdrawn,
    declare,
    grant,
    requests,
    retreat,
    rule_on,
    show_odds,
)
from pbp_engine.grail.mana import battle_upkeep, change_mana, shortfall_penalty
from pbp_engine.grail.odds import face_off, third_chooser
from pbp_engine.grail.sides import Matchup, Side, line_ups
from pbp_engine.grail.spending import PowerOffer, can_pass_seal, key_of, option_of, pass_seal
from pbp_engine.grail.stats import STATS, Stat
from pbp_engine.grail.war import PACTS, Camp, War
from pbp_engine.scenes import Scene, Sealed, with_requests

T = TypeVar("T")

_STAT: dict[str, Stat] = {stat: stat for stat in STATS}


def battle(
    war: War,
    place: str,
    attacker: Camp,
    defender: Camp,
    *,
    at_home: bool = False,
    watched: bool = False,
    helper: Camp | None = None,
) -> Scene[None]:
    """`at_home` is the defender's, and `helper` sides with the attacker for this battle only."""
    war.set_stance(attacker, defender, "hostile")
    attack = Side.alone(attacker, _friends(war, attacker, defender, helper))
    defence = Side.alone(defender, _friends(war, defender, attacker, None), at_home=at_home)
    ours, theirs = (defence, attack) if defender.player else (attack, defence)
    seen = watched or ours.camp.player
    matchup = Matchup(war, ours, theirs, masked=seen)
    fight = Fight(war, f"{place}/battle/{theirs.camp.name}", matchup, seen)

    yield fight.tell(BattleBegan(war.day, attacker.name, defender.name, at_home, defender.player))
    with suppress(Withdrawn):
        try:
            yield from _prepare(fight)
            yield from _select_stats(fight)
            yield from _resolve(fight)
        except StruckDown as struck:
            fight.joined = True
            yield from _escape(fight, struck.loser, f"{fight.place}/struck", only_seals=True)
            yield from _fall(fight, struck.loser, "instant_death")
    yield from _pay(fight)


def _friends(war: War, camp: Camp, enemy: Camp, helper: Camp | None) -> list[Camp]:
    """Allies come unless they have a pact with the enemy too. The thread is never drafted."""
    allies = [
        ally
        for ally in war.rivals_of(camp)
        if ally not in (enemy, helper)
        and not ally.player
        and war.stance(camp, ally) == "allied"
        and war.stance(enemy, ally) not in PACTS
    ]
    return [helper, *allies] if helper else allies


def _prepare(fight: Fight) -> Scene[None]:
    for camp in (fight.theirs, fight.ours):
        yield from _take_the_field(fight, camp)
    fight.joined = True
    for camp in (fight.theirs, fight.ours):
        for skill in fight.matchup.in_force(camp):
            if skill.free_text and skill.timing == "always":
                yield from rule_on(fight, camp, skill)


def _take_the_field(fight: Fight, camp: Camp) -> Scene[None]:
    place = f"{fight.place}/prepare/{camp.name}"
    war, side = fight.war, fight.matchup.side(camp)
    teams = line_ups(war, side)
    best = tactics.best_line_up(fight.matchup, side, teams)
    if best != "servant":  # so that the default requests suit the default line-up
        fight.change(side.fielding(teams[best]))

    def with_figures(ask: Choice) -> Choice:
        formed = (Option(key, about=side.fielding(team).formed(war)) for key, team in teams.items())
        return replace(ask, options=tuple(formed))

    # What can wait for the final roll is accepted now, but not worth listing.
    extras = requests(fight, camp, f"{place}/requests")
    later = [o.key for o in extras.offers if o.key == "seal" or _timing(o.about) == "roll"]
    about = {"camp": camp.name, "later": later}
    ask = Choice(
        place,
        "line_up",
        options(*teams),
        default=best,
        about=about,
        in_full=with_figures if camp.player else None,
        **fight.asked(camp),
    )
    key, granted = yield from with_requests(ask, extras)
    if key is not None:
        if key != best:
            fight.change(side.fielding(teams[key]))
        if fight.seen:
            _reveal(war, fight.matchup.side(camp))
        yield fight.tell(fight.matchup.side(camp).formed(war))
    yield from grant(fight, camp, granted)


def _timing(about: object) -> str | None:
    return about.skill.timing if isinstance(about, PowerOffer) else None


def _reveal(war: War, side: Side) -> None:
    for fighter in (fighter for fighter in side.fighters if not fighter.camp.player):
        fighter.camp.stats_known = True
        war.player.find(fighter.camp)


def _select_stats(fight: Fight) -> Scene[None]:
    ask = _stat_choice(fight, fight.ours, "stat")
    first = yield from _with_extras(fight, ask)
    fight.picks.append(_STAT[first])
    fight.picks.append(_STAT[(yield from _stat_choice(fight, fight.theirs, "reply"))])
    names = (fight.ours.name, fight.theirs.name)
    yield fight.tell(StatsPicked(tuple(zip(names, fight.picks, strict=True))))

    forces = fight.matchup.forces
    if chooser := third_chooser(*forces):
        camp = fight.ours if chooser is forces[0] else fight.theirs
        fight.picks.append(_STAT[(yield from _stat_choice(fight, camp, "third_choice"))])
        yield fight.tell(ThirdPicked(fight.picks[2], camp.name))
    else:
        yield from _roll_third(fight, f"{fight.place}/third")


def _stat_choice(fight: Fight, camp: Camp, topic: str) -> Choice:
    return Choice(
        f"{fight.place}/{topic}",
        topic,
        _stats_left(*fight.picks),
        default=tactics.best_stat(fight.matchup, camp, fight.picks),
        about={"camp": camp.name, "picks": tuple(fight.picks)},
        in_full=partial(_with_face_off, fight, camp),
        **fight.asked(camp),
    )


@cache
def _stats_left(*picks: Stat) -> tuple[Option, ...]:
    return tuple(Option(stat, offered=stat not in picks) for stat in STATS)


def _with_face_off(fight: Fight, camp: Camp, ask: Choice) -> Choice:
    own, enemy = fight.matchup.forces[:: 1 if camp is fight.ours else -1]
    if camp.player:
        own, enemy = own.known(), enemy.known()
    pairs = zip(ask.options, face_off(own, enemy), strict=True)
    about = dict(ask.about)
    if fight.ours.player:
        left = (stat for stat in STATS if stat not in fight.picks)
        about["chances"] = {s: tactics.chance(fight.matchup, camp, [*fight.picks, s]) for s in left}
    return replace(ask, options=tuple(replace(o, about=values) for o, values in pairs), about=about)


def _roll_third(fight: Fight, place: str) -> Scene[None]:
    again = len(fight.picks) == 3
    del fight.picks[2:]
    among: Sequence[Stat] = tuple(stat for stat in STATS if stat not in fight.picks)
    roll = Roll(place, "third", about={"among": among, "again": again})
    die = yield from (_with_extras(fight, roll) if fight.ours.player else _sealed(roll))
    fight.picks.append(among[die.d4])
    yield fight.tell(ThirdPicked(fight.picks[2], None, die.value, tuple(among)))


def _with_extras(fight: Fight, ask: Ask[T]) -> Scene[T]:
    """The thread may spend or flee at any call, while a rival does so only at its own turns."""
    if not fight.ours.player:
        return (yield from ask)
    extras = requests(fight, fight.ours, f"{ask.place}/requests")
    answer, granted = yield from with_requests(ask, extras)
    yield from grant(fight, fight.ours, granted)
    assert answer is not None, "only a retreat stands alone here, and it ends the battle"
    return answer


def _resolve(fight: Fight) -> Scene[None]:
    for attempt in count(1):
        place = f"{fight.place}/odds{attempt}"
        theirs = requests(fight, fight.theirs, f"{place}/{fight.theirs.name}", "declare")
        if not theirs.presumed or (theirs.default and theirs.stands_alone(theirs.default)):
            yield from show_odds(fight)  # or nobody would see what it is that they turn down
        die, again = None, (yield from grant(fight, fight.theirs, (yield from theirs)))
        if not again:
            die, again = yield from _last_word(fight, place)
        if not again:
            break
        yield from _roll_third(fight, f"{fight.place}/third{attempt + 1}")

    for attempt in count(1):
        rate = (yield from show_odds(fight)).rate
        if not 0 < rate < 100:
            die = None
        elif die is None:
            roll = _result_roll(fight, rate, attempt)
            die = yield from (roll if fight.ours.player else _sealed(roll))
        won = die.d100 <= rate if die else rate == 100
        winner, loser = (fight.ours, fight.theirs) if won else (fight.theirs, fight.ours)
        thread_won = won if fight.ours.player else None
        yield fight.tell(BattleDecided(winner.name, rate, die.d100 if die else None, thread_won))
        place = f"{fight.place}/defeat{attempt}"
        if not (yield from _escape(fight, loser, place, may_reroll=die is not None)):
            break
        die = None
    yield from _fall(fight, loser, "battle")


def _last_word(fight: Fight, place: str) -> Scene[tuple[Die | None, bool]]:
    """Our side sees the rate, and rolls or does something about it."""
    odds = yield from show_odds(fight)
    if odds.rate == 100:
        return None, False
    if odds.rate > 0:
        roll = _result_roll(fight, odds.rate)
        extras = requests(fight, fight.ours, f"{place}/requests")
        if fight.ours.player:
            die, granted = yield from with_requests(roll, extras)
        else:
            die, granted = (yield from _sealed(roll)), (yield from extras)
        return die, (yield from grant(fight, fight.ours, granted))
    ask = requests(fight, fight.ours, f"{place}/hopeless", "hopeless")
    helps = [offer for offer in ask.offers if _could_help(fight, offer, odds.sweep)]
    if not helps:
        return None, False
    ask = replace(ask, offers=tuple(o for o in ask.offers if o in helps or o.alone))
    return None, (yield from grant(fight, fight.ours, (yield from ask)))


def _could_help(fight: Fight, offer: Offer, sweep: bool) -> bool:
    """A retreat does not count: it is offered after the defeat in any case."""
    if offer.key == "seal_mana":
        return shortfall_penalty(fight.ours.mana, fight.war.house) > 0
    if not isinstance(offer.about, PowerOffer):
        return offer.key == "reroll" or (offer.key == "seal" and not sweep)
    kinds = offer.about.skill.kinds
    return bool(kinds & {"reroll_third", "instant_death", "stat"}) or not (
        sweep or "retreat" in kinds
    )


def _result_roll(fight: Fight, rate: int, attempt: int = 1) -> Roll:
    place = f"{fight.place}/result{attempt if attempt > 1 else ''}"
    return Roll(place, "result", about={"rate": rate})


def _sealed(roll: Roll) -> Scene[Die]:
    """Make a roll from the seed, in a battle that the thread is not in."""
    return (yield from Sealed(roll.place)).die()


def _take_seal(fight: Fight, loser: Camp, *, fleeing_by_one: bool) -> Scene[None]:
    winner = fight.matchup.enemy(loser).camp
    takes = fight.matchup.has(winner, "take_seal") and loser.seals > fleeing_by_one
    if takes and can_pass_seal(fight.war, loser, winner):
        yield from pass_seal(fight.war, loser, winner, seen=fight.seen)


def _escape(
    fight: Fight, loser: Camp, place: str, *, may_reroll: bool = False, only_seals: bool = False
) -> Scene[bool]:
    """The loser gets away if it can. Return True if it has the result rolled again."""
    powers = {
        key_of(power): power
        for power in ([] if only_seals else fight.usable(loser, "defeat"))
        if "retreat" in power.skill.kinds or may_reroll
    }
    ways = [option_of(power) for power in powers.values()]
    ways += [Option("retreat")] * (loser.seals > 0) + [Option("yield")]
    way = yield from Choice(
        f"{place}/{loser.name}",
        "escape",
        tuple(ways),
        default=ways[0].key,
        about={"camp": loser.name, "seals": loser.seals},
        **fight.asked(loser),
    )
    power = powers.get(way)
    if power and "retreat" not in power.skill.kinds:
        yield from declare(fight, loser, power)
        return True
    yield from _take_seal(fight, loser, fleeing_by_one=way == "retreat")
    if way != "yield":
        yield from retreat(fight, loser, power)
    return False


def _fall(fight: Fight, loser: Camp, cause: Cause) -> Scene[None]:
    yield from eliminate(fight.war, fight.place, loser, cause, seen=fight.seen)


def _pay(fight: Fight) -> Scene[None]:
    war = fight.war
    for side in (fight.matchup.ours, fight.matchup.theirs):
        for camp in (side.camp, *side.friends):
            terms = side.owed(camp)
            if fight.joined and (camp, "servant") in side.fighters:
                camp.fought = True
                terms = battle_upkeep(war, camp) + terms
            if terms and not camp.out and not war.decided:
                yield from change_mana(war, camp, "battle", terms)
