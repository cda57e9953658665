"""From two sides and their powers to the two `Force`s of a battle."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

from pbp_engine.grail.camps import Character, Power
from pbp_engine.grail.effects import ANSWERS, IN_THE_SUMS, RARE_SUMS, Effect
from pbp_engine.grail.events import Scaling
from pbp_engine.grail.facts import Stage, roll_facts
from pbp_engine.grail.names import uses_the_move
from pbp_engine.grail.odds import (
    Edge,
    Force,
    Odds,
    Prospects,
    Scoring,
    prospects,
    side_stats,
    win_rate,
)
from pbp_engine.grail.picks import Pending, scaled
from pbp_engine.grail.sides import Side
from pbp_engine.grail.skills import Skill
from pbp_engine.grail.stats import STATS, Stat
from pbp_engine.grail.war import War

SCALABLE = frozenset({"stat", "rate", "rate_per_win", "instant_death"})
_ORDINARY = ("servant", "master")
_NO_ROLL = roll_facts(None, False, None)
_NO_BARS: tuple[frozenset[str], ...] = (frozenset(), frozenset())
_NO_AMOUNT = ("choose_third", "ban", "compare")


class InForce(NamedTuple):
    """A skill is in force if it is always on or has been declared, and nothing has cancelled it."""

    skill: Skill
    amounts: dict[str, int]
    """Each kind of its effects whose condition holds comes to this much."""
    answered: int = 0


@dataclass
class Muster:
    """A muster holds no character, so that it can serve every war of a simulation."""

    forces: tuple[Force, Force]
    in_force: tuple[tuple[InForce, ...], ...]
    cancelled: tuple[tuple[str | None, str | None], ...]
    """Each pair is the label of a skill, and that of the skill which it cancels."""
    scalings: tuple[Scaling, ...]
    scoring: Scoring
    bars: tuple[frozenset[str], ...]
    """Each side is forbidden these things."""
    best_line_ups: dict[str, str] = field(default_factory=dict)
    """Each camp's best line-up is kept here once it has been worked out."""
    _odds: dict[tuple[Stat, ...], Odds] = field(default_factory=dict)

    def odds(self, picks: tuple[Stat, ...]) -> Odds:
        """Looking the odds up here spares hashing both forces."""
        if (odds := self._odds.get(picks)) is None:
            odds = self._odds[picks] = win_rate(*self.forces, picks, self.scoring)
        return odds

    @cached_property
    def holds(self) -> tuple[int | None, ...]:
        """Each side that holds its enemy makes a retreat cost so many seals more."""
        amounts = (
            [h.amounts["hold"] for h in side if "hold" in h.amounts] for side in self.in_force
        )
        return tuple(sum(each) if each else None for each in amounts)

    @cached_property
    def prospects(self) -> Prospects:
        # No name changes a chance, so what the thread has learned need not split the cache.
        ours, theirs = (force.unnamed() for force in self.forces)
        return prospects(ours, theirs, self.scoring)


@dataclass(eq=False)
class _Carried:
    power: Power
    label: str | None
    """A power has no label until the thread has learned it."""
    stage: Callable[[], Stage]
    live: list[tuple[Effect, int | Pending]]
    ruling: int | None
    """The GM has said that a free-text skill is worth this much."""
    answered: int = 0


def stage_of(war: War, power: Power, own: Side, enemy: Side) -> Stage:
    is_thrown = power.skill.timing == "always" or power.name in own.terms.thrown
    dice_seed = own.terms.dice_seed and is_thrown and own.terms.dice_seed + power.name
    roll, sides = dict(own.terms.roll) or _NO_ROLL, (own, enemy)
    return Stage(
        war,
        power.owner,
        enemy.fighters[0],
        power.skill,
        sides,
        roll=roll,
        dice_seed=dice_seed or None,
    )


def applies(skill: Skill, own: Side, enemy: Side) -> bool:
    """Say whether a skill's `when` holds, apart from which stats are picked."""
    when, trait = skill.when, skill.when.enemy_trait
    return not (
        (when.at_home and not own.at_home)
        or (when.enemy_higher and enemy.level <= own.level)
        or (trait and all(trait not in fighter.sheet.traits for fighter in enemy.fighters))
    )


def _live(stage: Stage, power: Power, own: Side) -> list[tuple[Effect, int | Pending]] | None:
    """Work out the power's effects. Give None if its own condition fails."""
    condition = None if power.skill.waits_for_the_picks else power.skill.condition
    if stage.worth(0, condition) is None:
        if power.name not in own.terms.thrown:
            return None
        condition = None  # it held when the power was declared, and paying may have undone it
    worths = (
        (each, 0 if each.kind in ANSWERS else stage.worth(each.amount, condition, each.condition))
        for each in power.skill.in_battle
    )
    live = [(effect, worth) for effect, worth in worths if worth is not None]
    return [(e, _as_a_share(power.owner, own, e, worth) if e.own else worth) for e, worth in live]


def _as_a_share(
    owner: Character, side: Side, effect: Effect, worth: int | Pending
) -> int | Pending:
    """Give what a change to one fighter's stat comes to for the side."""
    house = side.camp.house
    if owner not in side.fighters[1:]:
        return worth if owner is side.fighters[0] else 0
    if isinstance(worth, Pending):
        return worth._replace(scales=(*worth.scales, (100 // house.sub_divisor - 100, 0)))
    if effect.stat not in STATS:
        return scaled(worth, 100 // house.sub_divisor - 100, 0)
    subs = [[fighter.stats[STATS.index(effect.stat)]] for fighter in side.fighters[1:]]
    return side_stats([0], [*subs, [worth]], house)[0] - side_stats([0], subs, house)[0]


def _carried(war: War, own: Side, enemy: Side, masked: bool) -> list[_Carried]:
    rulings, carried = dict(own.terms.rulings), []
    for power in own.in_play:
        skill = power.skill
        if skill.conditional and not applies(skill, own, enemy):
            continue
        stage = partial(stage_of, war, power, own, enemy)
        live: list[tuple[Effect, int | Pending]] | None
        if skill.plain:
            live = [(effect, int(effect.amount)) for effect in skill.in_battle]
        else:
            live = _live(stage(), power, own)
        if live is not None:
            label = skill.name if not masked or power.known else None
            carried.append(_Carried(power, label, stage, live, rulings.get(skill.name)))
    return carried


def is_aimed_at(stage: Stage, effect: Effect, move: Power) -> bool:
    """Say whether an effect that works on other powers is aimed at this one."""
    skill, rank = move.skill, stage.war.setup.rank
    source = "skill" if move.source in _ORDINARY else move.source
    return not (
        (move.common and effect.kind not in ("boost", "recharge"))
        or (skill.pierces and effect.kind in ("cancel", "reduce"))
        or (skill.pierces and effect.kind == "lock" and move.camp is not stage.own.camp)
        or (effect.skill and effect.skill not in (skill.name, skill.group))
        or (effect.tag and effect.tag not in skill.tags)
        or (effect.source and effect.source != source)
        or (effect.rank and rank(skill.rank) > rank(effect.rank))
        or (effect.rank and skill.rank is None and not effect.tag)
        or (effect.condition and not replace(stage, move=move).holds(effect.condition))
    )


def _to_cancel(held: _Carried, effect: Effect, among: list[_Carried]) -> list[_Carried]:
    """Cancelling skills work at once, so none cancels another. Unaimed, it takes the first."""
    found = [
        each
        for each in among
        if "cancel" not in each.power.skill.kinds and is_aimed_at(held.stage(), effect, each.power)
    ]
    if effect.skill or effect.filters or uses_the_move(effect.condition):
        return found
    ordinary = (each for each in found if each.power.source in _ORDINARY)
    return [each for each in ordinary if each.power.skill.kinds & IN_THE_SUMS][:1]


def _scale(held: _Carried, effect: Effect, target: _Carried) -> Scaling | None:
    kinds = {effect.what, f"{effect.what}_per_win"} if effect.what else SCALABLE
    ruling = target.ruling if "rate" in kinds else None
    changes = ruling or any(each.kind in kinds for each, _ in target.live)
    aimed = effect.skill or effect.filters or effect.condition or target.power.source != "state"
    if target is held or not (
        changes and aimed and is_aimed_at(held.stage(), effect, target.power)
    ):
        return None
    stage, sign = replace(held.stage(), move=target.power), 1 if effect.kind == "boost" else -1
    scale = sign * stage.amount(effect.amount), sign * stage.amount(effect.points)
    for at, (each, worth) in enumerate(target.live):
        if isinstance(worth, Pending) and each.kind in kinds:
            target.live[at] = each, worth._replace(scales=(*worth.scales, scale))
        elif isinstance(worth, int) and each.kind in kinds:
            target.live[at] = each, scaled(worth, *scale)
    target.ruling = scaled(ruling, *scale) if ruling else target.ruling
    held.answered += 1
    return Scaling(held.label, target.label, *scale)


def muster(war: War, ours: Side, theirs: Side, masked: bool) -> Muster:
    """If `masked`, the powers that the thread has not learned lose their names."""
    active = [_carried(war, ours, theirs, masked), _carried(war, theirs, ours, masked)]
    cancelled = []
    scalings: list[Scaling] = []
    kinds = {kind for side in active for held in side for kind in held.power.skill.kinds}
    sides, bars = [ours, theirs], _NO_BARS
    for kind in (each for each in ("cancel", "forbid", "boost", "reduce") if each in kinds):
        if kind == "forbid":
            bars = _bars(*active), _bars(*active[::-1])
            for at, barred in enumerate(bars):
                sides[at], active[at] = _within(barred, sides[at], active[at])
            continue
        for own, enemy in (active, active[::-1]):
            for held, effect in [(h, e) for h in own for e, _ in h.live if e.kind == kind]:
                if kind == "cancel":
                    for target in _to_cancel(held, effect, enemy):
                        enemy.remove(target)
                        held.answered += 1
                        cancelled.append((held.label, target.label))
                else:
                    targets = own if kind == "boost" else enemy
                    scalings += filter(None, [_scale(held, effect, each) for each in targets])
    forces = _force(sides[0], active[0]), _force(sides[1], active[1])
    in_force = tuple(tuple(map(_in_force, each)) for each in active)
    return Muster(forces, in_force, tuple(cancelled), tuple(scalings), war.setup.scoring, bars)


def _bars(own: list[_Carried], enemy: list[_Carried]) -> frozenset[str]:
    return frozenset(
        effect.what or ""
        for carried, against in ((own, False), (enemy, True))
        for held in carried
        for effect, _ in held.live
        if effect.kind == "forbid" and effect.enemy == against
    )


def _within(
    bars: frozenset[str], side: Side, carried: list[_Carried]
) -> tuple[Side, list[_Carried]]:
    """Leave out the subs and the support that a side is forbidden, even if they are there."""
    subs = side.fighters[1:] if "subs" in bars else ()

    def counts(power: Power) -> bool:
        is_support = "support" in bars and power.owner not in side.fighters
        return power.source == "item" or not (is_support or power.owner in subs)

    left = side.fielding(side.fighters[:1]) if subs else side
    return left, [held for held in carried if counts(held.power)]


def _in_force(held: _Carried) -> InForce:
    amounts: dict[str, int] = {}
    for effect, worth in held.live:
        amounts[effect.kind] = amounts.get(effect.kind, 0) + (
            worth if isinstance(worth, int) else 0
        )
    return InForce(held.power.skill, amounts, held.answered)


def _edges(held: _Carried, effect: Effect, worth: int | Pending) -> list[Edge]:
    pending = worth if isinstance(worth, Pending) else None
    amount = worth if isinstance(worth, int) else 0
    if not (amount or pending or effect.kind in _NO_AMOUNT):
        return []
    picked, whose = held.power.skill.when.picked, (held.label, None, effect.enemy)
    edge = Edge(effect.kind, amount, *whose, picked, pending, effect.what, effect.sweeps)
    if effect.kind == "compare":
        return [_ruling_edge(held, effect, edge)]
    if effect.kind in _NO_AMOUNT:
        return [edge._replace(what=effect.stat)]
    if effect.stat is None or effect.stat in STATS:
        return [edge._replace(stat=effect.stat) if effect.stat else edge]
    if effect.stat == "all":
        return [edge._replace(stat=stat) for stat in STATS]
    pending = pending or Pending(amount)
    whens = {stat: (*pending.conditions, f"{effect.stat}.{stat}") for stat in STATS}
    return [edge._replace(stat=s, pending=pending._replace(conditions=c)) for s, c in whens.items()]


def _ruling_edge(held: _Carried, effect: Effect, edge: Edge) -> Edge:
    """Make the edge of a `compare` effect: `pending` picks comparisons, up to `amount` of them."""
    pending = (edge.pending or Pending(1))._replace(amount=1)
    if effect.stat not in (None, "all"):
        either = " or ".join(f"(compared.{s} and {effect.stat}.{s})" for s in STATS)
        which = f"compared.{effect.stat}" if effect.stat in STATS else either
        pending = pending._replace(conditions=(*pending.conditions, which))
    return edge._replace(amount=held.stage().amount(effect.times or 3), pending=pending)


def _force(side: Side, in_force: list[_Carried]) -> Force:
    edges: list[Edge] = []
    for held in in_force:
        for effect, worth in held.live:
            edges += _edges(held, effect, worth) if effect.kind in IN_THE_SUMS else ()
        if held.ruling is not None:
            picked = held.power.skill.when.picked
            edges.append(Edge("rate", held.ruling, held.label, if_picked=picked))
    edges += [Edge("rate", amount, reason) for amount, reason in side.terms.bonuses]
    edges += [Edge("command", amount, "command") for amount in side.terms.commands]
    if side.seals:
        edges.append(Edge("seals", side.seals * side.camp.house.seal_rate, "seal"))
    waits = any(edge.pending or edge.sweeps or edge.kind in RARE_SUMS for edge in edges)
    return Force(side.stats, side.level, tuple(edges), waits)
