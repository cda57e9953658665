"""How a camp fights when nobody tells it: a rival always, the thread's camp past a deadline."""

from collections.abc import Sequence

from pbp_engine.asks import Offer
from pbp_engine.grail.mana import battle_upkeep
from pbp_engine.grail.odds import prospects, win_rate
from pbp_engine.grail.sides import Fighter, Matchup, Side
from pbp_engine.grail.spending import key_of
from pbp_engine.grail.stats import STATS, Stat
from pbp_engine.grail.war import Camp, Power

_WORTH_MANA = 8
"""A camp pays mana or a limited use only to gain this many points of chance."""
_WORTH_A_REROLL = 25
_WORTH_A_SEAL = 20
_SAFE_ENOUGH = 85


def chance(matchup: Matchup, camp: Camp, picks: Sequence[Stat], *, blind: bool = False) -> float:
    """Give a camp's chance after the picks so far. `blind` leaves out unlearned skills."""
    one, other = matchup.forces
    if blind:
        one, other = one.known(), other.known()
    if len(picks) == 3:
        ours: float = win_rate(one, other, tuple(picks), matchup.scoring).rate
    else:
        ahead = prospects(one, other, matchup.scoring) if blind else matchup.muster.prospects
        replies = ahead.after_reply[picks[0]] if picks else {}
        worst = min((n for reply, n in replies.items() if reply != picks[0]), default=ahead.overall)
        ours = replies[picks[1]] if picks[1:] else worst
    return ours if camp is matchup.ours.camp else 100 - ours


def best_line_up(matchup: Matchup, side: Side, teams: dict[str, tuple[Fighter, ...]]) -> str:
    """No camp thinks of hiding its servant behind its master."""
    camp, known = side.camp, matchup.muster.best_line_ups
    if camp.name not in known:
        keys = (key for key, team in teams.items() if team[0].role == "servant")
        known[camp.name] = max(
            keys, key=lambda key: chance(matchup.with_side(side.fielding(teams[key])), camp, ())
        )
    return known[camp.name]


def best_stat(matchup: Matchup, camp: Camp, picks: Sequence[Stat]) -> Stat:
    if len(picks) == 2:
        return max(
            (s for s in STATS if s not in picks), key=lambda s: chance(matchup, camp, [*picks, s])
        )
    ahead = matchup.muster.prospects
    ours = ahead.after_reply[picks[0]] if picks else ahead.after_pick
    return (max if camp is matchup.ours.camp else min)(ours, key=ours.__getitem__)


def plan(
    matchup: Matchup,
    camp: Camp,
    picks: Sequence[Stat],
    offers: Sequence[Offer],
    powers: Sequence[Power],
) -> dict[str, int]:
    """Decide what to ask for, before the stats are picked or when all three are."""
    war, temper = matchup.war, matchup.war.temper(camp)
    escapes = camp.seals + sum(["retreat" in power.skill.kinds for power in powers])
    powers = [p for p in powers if p.skill.timing == ("roll" if picks else "prepare")]
    if not (picks or powers or temper.flees_below):
        return {}
    now = chance(matchup, camp, picks)
    if now == 100:
        return {}
    offered = {offer.key for offer in offers}
    spare_seals = camp.seals - temper.seals_kept
    # With no way out, there is nothing to save mana for but staying in the world.
    mana_kept = temper.mana_kept if escapes else war.house.vanish_below
    owed = [*battle_upkeep(war, camp), *matchup.side(camp).owed(camp)] if powers else []
    mana = camp.mana + sum([term.amount for term in owed])

    if picks and chance(matchup, camp, picks[:2]) - now >= _WORTH_A_REROLL:
        for power in powers:
            if "reroll_third" in power.skill.kinds and mana - power.skill.mana >= mana_kept:
                return {key_of(power): 1}
        # It may well come out no better, and then one more seal is needed to get away.
        if "reroll" in offered and spare_seals > 0 and escapes > 2:
            return {"reroll": 1}

    wanted: dict[str, int] = {}
    for power in powers:
        skill = power.skill
        if "reroll_third" in skill.kinds or (now >= _SAFE_ENOUGH and escapes):
            continue
        cost = skill.mana if power.camp is camp else 0
        left = (mana if power.camp is camp else power.camp.mana) - skill.mana
        if (skill.mana and left < mana_kept) or not matchup.side(camp).takes_part(power):
            continue
        trial = matchup.with_side(matchup.side(camp).declaring(power))
        then = chance(trial, camp, picks)
        gain = then - now + skill.amount("instant_death") * (100 - then) / 100
        if "take_seal" in skill.kinds and camp.seals < war.house.seals:
            gain += _WORTH_A_SEAL * then / 100
        least = _WORTH_MANA if (skill.mana or skill.uses) and escapes else 1
        if gain >= least:
            wanted[key_of(power)] = 1
            matchup, now, mana = trial, then, mana - cost

    if not picks:
        hopeless = now < temper.flees_below and escapes > 1 and matchup.side(camp).at_home
        return {"retreat": 1} if hopeless and "retreat" in offered else wanted
    if "seal" in offered and spare_seals > 0 and 0 < now < _SAFE_ENOUGH:
        side = matchup.side(camp)
        then = chance(matchup.with_side(side.spending(1)), camp, picks)
        # A seal on a long shot only leaves one fewer to flee with.
        if then > max(now, 50 if escapes > 1 else _SAFE_ENOUGH):
            wanted["seal"] = 1
    return wanted
