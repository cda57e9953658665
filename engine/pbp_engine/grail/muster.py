"""From sheets and declared skills to the two `Force`s of a battle."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from pbp_engine.grail.campaign import CharacterSheet
from pbp_engine.grail.house import House
from pbp_engine.grail.odds import Edge, Force, Prospects, Scoring, prospects, side_level, side_stats
from pbp_engine.grail.skills import Skill

IN_THE_SUMS = frozenset({"stat", "rate", "rate_per_win", "floor", "choose_third"})


class Carried(NamedTuple):
    """A side carries a skill into battle if it is always on, or has been declared."""

    skill: Skill
    label: str | None
    """A skill has no label until the thread has learned it."""
    ordinary: bool
    """An ordinary skill is neither an item nor a Noble Phantasm."""
    ruling: int | None = None
    """The GM has said that a free-text skill is worth this much."""


class Array(NamedTuple):
    """An array is a side as it is drawn up for battle."""

    sheets: tuple[CharacterSheet, ...]
    stats: tuple[tuple[int, ...], ...]
    carried: tuple[Carried, ...]
    at_home: bool
    seals: int


@dataclass
class Muster:
    arrays: tuple[Array, Array]
    forces: tuple[Force, Force]
    in_force: tuple[tuple[Carried, ...], ...]
    cancelled: tuple[tuple[str | None, str | None], ...]
    """Each pair is the label of a skill, and that of the skill which it cancels."""
    scoring: Scoring
    best_line_ups: dict[str, str] = field(default_factory=dict)
    """Each camp's best line-up is kept here once it has been worked out."""

    @cached_property
    def prospects(self) -> Prospects:
        # No name changes a chance, so what the thread has learned need not split the cache.
        ours, theirs = (force.unnamed() for force in self.forces)
        return prospects(ours, theirs, self.scoring)


def applies(skill: Skill, own: Array, enemy: Array, house: House) -> bool:
    """Say whether a skill's conditions hold, apart from which stats are picked."""
    when = skill.when
    return not (
        (when.at_home and not own.at_home)
        or (when.enemy_higher and _level(enemy, house) <= _level(own, house))
        or (when.enemy_trait and all(when.enemy_trait not in s.traits for s in enemy.sheets))
    )


def muster(ours: Array, theirs: Array, house: House) -> Muster:
    active = [
        [held for held in own.carried if applies(held.skill, own, enemy, house)]
        for own, enemy in ((ours, theirs), (theirs, ours))
    ]
    cancelled = []
    for own, enemy in (active, active[::-1]):
        for held in own:
            for effect in (effect for effect in held.skill.effects if effect.kind == "cancel"):
                if target := next((t for t in enemy if _cancels(effect.skill, t)), None):
                    enemy.remove(target)
                    cancelled.append((held.label, target.label))
    forces = _force(ours, active[0], house), _force(theirs, active[1], house)
    in_force = tuple(map(tuple, active))
    return Muster((ours, theirs), forces, in_force, tuple(cancelled), Scoring.of(house))


def _cancels(named: str | None, target: Carried) -> bool:
    """Cancelling skills work at once, so none cancels another."""
    if "cancel" in target.skill.kinds:
        return False
    if named:
        return target.skill.name == named
    return target.ordinary and bool(target.skill.kinds & IN_THE_SUMS)


def _level(array: Array, house: House) -> int:
    return side_level([sheet.level for sheet in array.sheets], house)


def _force(array: Array, in_force: list[Carried], house: House) -> Force:
    edges = []
    for skill, label, _, ruling in in_force:
        edges += [
            Edge(effect.kind, effect.amount, label, effect.stat, effect.enemy, skill.when.picked)
            for effect in skill.effects
            if effect.kind in IN_THE_SUMS
        ]
        if ruling is not None:
            edges.append(Edge("rate", ruling, label, if_picked=skill.when.picked))
    if array.seals:
        edges.append(Edge("seals", array.seals * house.seal_rate, "seal"))
    stats = side_stats(array.stats[0], array.stats[1:], house)
    return Force(stats, _level(array, house), tuple(edges))
