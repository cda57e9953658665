"""How a camp fights when nobody tells it: a rival always, the thread's camp past a deadline."""

from collections.abc import Sequence

from pbp_engine.asks import Offer
from pbp_engine.grail.camps import Camp, Power
from pbp_engine.grail.mana import battle_upkeep
from pbp_engine.grail.matchup import Matchup
from pbp_engine.grail.odds import prospects, win_rate
from pbp_engine.grail.sides import Side, Team
from pbp_engine.grail.spending import is_restoring, offer_key
from pbp_engine.grail.stats import STATS, Stat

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
        key = tuple(picks)
        ours: float = (
            win_rate(one, other, key, matchup.scoring) if blind else matchup.muster.odds(key)
        ).rate
    else:
        ahead = prospects(one, other, matchup.scoring) if blind else matchup.muster.prospects
        if picks[1:]:
            ours = ahead.after_reply[picks[0]][picks[1]]
        else:
            ours = ahead.after_pick[picks[0]] if picks else ahead.overall
    return ours if camp is matchup.ours.camp else 100 - ours


def best_line_up(matchup: Matchup, side: Side, teams: dict[str, Team]) -> str:
    camp, known = side.camp, matchup.muster.best_line_ups
    if camp.name not in known:
        known[camp.name] = max(
            teams, key=lambda key: chance(matchup.with_side(side.fielding(teams[key])), camp, ())
        )
    return known[camp.name]


def best_stat(matchup: Matchup, camp: Camp, picks: Sequence[Stat]) -> Stat:
    if len(picks) == 2:
        return max(
            (s for s in STATS if s not in picks), key=lambda s: chance(matchup, camp, [*picks, s])
        )
    ahead = matchup.muster.prospects
    ours = ahead.after_reply[picks[0]] if picks else ahead.after_pick
    among = [stat for stat in ours if stat in ahead.pickable[len(picks)]]
    return (max if camp is matchup.ours.camp else min)(among, key=ours.__getitem__)


def parries(matchup: Matchup, camp: Camp, power: Power, threat: Power) -> bool:
    """Say whether declaring the power would ward off, cancel or weaken the threat."""
    trial, enemy = matchup.declaring(camp, power), matchup.enemy(camp).camp
    before, after = (
        [held.amounts for held in each.in_force(enemy) if held.skill is threat.skill]
        for each in (matchup, trial)
    )
    wards = "instant_death" in threat.skill.kinds and not matchup.has(camp, "ward")
    return before != after or (wards and trial.has(camp, "ward"))


def plan(
    matchup: Matchup,
    camp: Camp,
    picks: Sequence[Stat],
    offers: Sequence[Offer],
    powers: Sequence[Power],
    owed: int,
) -> dict[str, int]:
    """Decide what to ask for, before the stats are picked or when all three are."""
    war, temper, prices = matchup.war, matchup.war.temper(camp), camp.house.seal_prices
    escapes = camp.seals // prices["retreat"]
    escapes += sum(["retreat" in power.skill.kinds for power in powers])
    timings = ("roll", "reaction", "any") if picks else ("prepare",)
    powers = [power for power in powers if power.skill.timing in timings]
    if not (picks or powers or temper.flees_below):
        return {}
    now = chance(matchup, camp, picks)
    if now == 100 or not (picks or powers or now < temper.flees_below):
        return {}
    offered = {offer.key: offer for offer in offers}
    spare_seals = camp.seals - temper.seals_kept * prices["retreat"]
    # With no way out, there is nothing to save mana for but staying in the world.
    mana_kept = temper.mana_kept if escapes else camp.house.vanish_below
    spends_mana = any(p.skill.mana or "reroll_third" in p.skill.kinds for p in powers)
    upkeep = battle_upkeep(war, camp.servant) if spends_mana and camp.servant else []
    mana = camp.mana + sum([term.amount for term in upkeep]) - owed

    if picks and chance(matchup, camp, picks[:2]) - now >= _WORTH_A_REROLL:
        for power in (each for each in powers if "reroll_third" in each.skill.kinds):
            affordable = offered[offer_key(power)].cost <= max(0, spare_seals)
            if affordable and mana - _mana_cost(matchup, camp, power) >= mana_kept:
                return {offer_key(power): 1}
        # It may well come out no better, and then one more seal is needed to get away.
        if "reroll" in offered and spare_seals >= prices["reroll"] and escapes > 2:
            return {"reroll": 1}

    wanted: dict[str, int] = {}
    if any(power.skill.group for power in powers):  # of a group's ways, the best comes first
        powers = sorted(powers, key=lambda p: -chance(matchup.declaring(camp, p), camp, picks))
    for power in powers:
        skill, offer = power.skill, offered.get(offer_key(power))
        if offer is None or offer.alone or (now >= _SAFE_ENOUGH and escapes):
            continue
        if skill.group and matchup.side(camp).has_used(skill.group):
            continue
        for _ in range(offer.most):
            cost = _mana_cost(matchup, camp, power)
            left = (mana if power.camp is camp else power.camp.mana) - cost
            too_dear = (cost and power.payer and left < mana_kept) or offer.cost > max(
                0, spare_seals
            )
            if too_dear or not matchup.side(camp).takes_part(power):
                break
            trial = matchup.declaring(camp, power)
            then = chance(trial, camp, picks)
            least = _WORTH_MANA if skill.limited and escapes else 1
            if _gain(trial, camp, power, now, then, escapes) < max(
                least, offer.cost * _WORTH_A_SEAL
            ):
                break
            wanted[offer.key] = wanted.get(offer.key, 0) + 1
            matchup, now, spare_seals = trial, then, spare_seals - offer.cost
            mana -= cost if power.camp is camp else 0

    if not picks:
        hopeless = now < temper.flees_below and escapes > 1 and matchup.side(camp).at_home
        return {"retreat": 1} if hopeless and "retreat" in offered else wanted
    if "seal" in offered and spare_seals >= prices["rate"] and 0 < now < _SAFE_ENOUGH:
        side = matchup.side(camp)
        then = chance(matchup.with_side(side.spending(1)), camp, picks)
        # A seal on a long shot only leaves one fewer to flee with.
        if then > max(now, 50 if escapes > 1 else _SAFE_ENOUGH):
            wanted["seal"] = 1
    return wanted


def _mana_cost(matchup: Matchup, camp: Camp, power: Power) -> int:
    cost = power.skill.mana
    return cost if isinstance(cost, int) else matchup.stage(camp, power).amount(cost)


def _gain(trial: Matchup, camp: Camp, power: Power, now: float, then: float, escapes: int) -> float:
    """Say in points of chance what declaring a power is worth, beside the sums too."""
    skill, gain = power.skill, then - now
    if "instant_death" in skill.kinds:
        gain += (trial.amount(camp, "instant_death", power) or 0) * (100 - then) / 100
    if "take_seal" in skill.kinds and camp.seals < camp.most_seals:
        gain += _WORTH_A_SEAL * then / 100
    if "hold" in skill.kinds:
        gain += _WORTH_A_SEAL * then / 100
    for effect in skill.one_offs:
        if effect.kind == "fall" and not effect.enemy:
            return 0 if escapes else gain
        if effect.kind not in ("summon", "say") and not is_restoring(effect):
            gain += _WORTH_MANA if effect.enemy or skill.one_offs == skill.effects else 0
    return (
        gain if skill.chance is None else gain * trial.stage(camp, power).amount(skill.chance) / 100
    )
