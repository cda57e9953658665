"""From two sides and their powers to the two `Force`s of a battle."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

from pbp_engine.grail.camps import Power
from pbp_engine.grail.effects import ANSWERS, IN_THE_SUMS, Effect
from pbp_engine.grail.events import Scaling
from pbp_engine.grail.facts import Stage, uses_the_move
from pbp_engine.grail.odds import Edge, Force, Odds, Prospects, Scoring, prospects, win_rate
from pbp_engine.grail.picks import Pending, scaled
from pbp_engine.grail.sides import Side
from pbp_engine.grail.skills import Skill
from pbp_engine.grail.stats import STATS, Stat
from pbp_engine.grail.war import War

_SCALABLE = frozenset({"stat", "rate", "rate_per_win", "instant_death"})
_ORDINARY = ("servant", "master")


class InForce(NamedTuple):
    """A skill is in force if it is always on or has been declared, and nothing has cancelled it."""

    skill: Skill
    amounts: dict[str, int]
    """Each kind of its effects whose condition holds comes to this much."""


@dataclass
class Muster:
    """A muster holds no character, so that it can serve every war of a simulation."""

    forces: tuple[Force, Force]
    in_force: tuple[tuple[InForce, ...], ...]
    cancelled: tuple[tuple[str | None, str | None], ...]
    """Each pair is the label of a skill, and that of the skill which it cancels."""
    scalings: tuple[Scaling, ...]
    scoring: Scoring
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


def stage_of(war: War, power: Power, own: Side, enemy: Side) -> Stage:
    is_thrown = power.skill.timing == "always" or power.name in own.terms.thrown
    luck = own.terms.luck and is_thrown and own.terms.luck + power.name
    return Stage(war, power.owner, enemy.fighters[0], power.skill, (own, enemy), luck=luck or None)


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
    condition = power.skill.condition
    if stage.worth(0, condition) is None:
        if power.name not in own.terms.thrown:
            return None
        condition = None  # it held when the power was declared, and paying may have undone it
    worths = (
        (each, 0 if each.kind in ANSWERS else stage.worth(each.amount, condition, each.condition))
        for each in power.skill.in_battle
    )
    return [(effect, worth) for effect, worth in worths if worth is not None]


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


def answers(stage: Stage, effect: Effect, move: Power) -> bool:
    """Say whether an effect that cancels, reduces or boosts is aimed at this power."""
    skill, rank = move.skill, stage.war.setup.rank
    source = "skill" if move.source in _ORDINARY else move.source
    return not (
        (effect.kind != "boost" and (skill.pierces or move.common))
        or (effect.skill and effect.skill != skill.name)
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
        if "cancel" not in each.power.skill.kinds and answers(held.stage(), effect, each.power)
    ]
    if effect.skill or effect.filters or uses_the_move(effect.condition):
        return found
    ordinary = (each for each in found if each.power.source in _ORDINARY)
    return [each for each in ordinary if each.power.skill.kinds & IN_THE_SUMS][:1]


def _scale(held: _Carried, effect: Effect, target: _Carried) -> Scaling | None:
    changes = target.ruling or any(each.kind in _SCALABLE for each, _ in target.live)
    aimed = effect.skill or effect.filters or effect.condition or target.power.source != "state"
    if target is held or not (changes and aimed and answers(held.stage(), effect, target.power)):
        return None
    stage, sign = replace(held.stage(), move=target.power), 1 if effect.kind == "boost" else -1
    scale = sign * stage.amount(effect.amount), sign * stage.amount(effect.points)
    for at, (each, worth) in enumerate(target.live):
        if isinstance(worth, Pending) and each.kind in _SCALABLE:
            target.live[at] = each, worth._replace(scales=(*worth.scales, scale))
        elif isinstance(worth, int) and each.kind in _SCALABLE:
            target.live[at] = each, scaled(worth, *scale)
    target.ruling = target.ruling and scaled(target.ruling, *scale)
    return Scaling(held.label, target.label, *scale)


def muster(war: War, ours: Side, theirs: Side, masked: bool) -> Muster:
    """If `masked`, the powers that the thread has not learned lose their names."""
    active = [_carried(war, ours, theirs, masked), _carried(war, theirs, ours, masked)]
    cancelled = []
    scalings: list[Scaling] = []
    kinds = {kind for side in active for held in side for kind in held.power.skill.kinds}
    for kind in (each for each in ("cancel", "boost", "reduce") if each in kinds):
        for own, enemy in (active, active[::-1]):
            for held, effect in [(h, e) for h in own for e, _ in h.live if e.kind == kind]:
                if kind == "cancel":
                    for target in _to_cancel(held, effect, enemy):
                        enemy.remove(target)
                        cancelled.append((held.label, target.label))
                else:
                    targets = own if kind == "boost" else enemy
                    scalings += filter(None, [_scale(held, effect, each) for each in targets])
    forces = _force(ours, active[0]), _force(theirs, active[1])
    in_force = tuple(tuple(map(_in_force, each)) for each in active)
    return Muster(forces, in_force, tuple(cancelled), tuple(scalings), war.setup.scoring)


def _in_force(held: _Carried) -> InForce:
    amounts: dict[str, int] = {}
    for effect, worth in held.live:
        amounts[effect.kind] = amounts.get(effect.kind, 0) + (
            worth if isinstance(worth, int) else 0
        )
    return InForce(held.power.skill, amounts)


def _edges(held: _Carried, effect: Effect, worth: int | Pending) -> list[Edge]:
    pending = worth if isinstance(worth, Pending) else None
    amount = worth if isinstance(worth, int) else 0
    if not (amount or pending or effect.kind == "choose_third"):
        return []
    picked = held.power.skill.when.picked
    if effect.stat is None or effect.stat in STATS:
        return [Edge(effect.kind, amount, held.label, effect.stat, effect.enemy, picked, pending)]
    edge = Edge(effect.kind, amount, held.label, None, effect.enemy, picked, pending)
    if effect.stat == "all":
        return [edge._replace(stat=stat) for stat in STATS]
    pending = pending or Pending(amount)
    whens = {stat: (*pending.conditions, f"{effect.stat}.{stat}") for stat in STATS}
    return [edge._replace(stat=s, pending=pending._replace(conditions=c)) for s, c in whens.items()]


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
    return Force(side.stats, side.level, tuple(edges), any(edge.pending for edge in edges))
