"""The two sides of a battle: who fights, what is in force, and the `Force` that it all makes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from pbp_engine.grail.campaign import Sheet
from pbp_engine.grail.events import Figure, SideFormed
from pbp_engine.grail.mana import figure
from pbp_engine.grail.odds import Edge, Force, Scoring, side_level, side_stats
from pbp_engine.grail.skills import Kind
from pbp_engine.grail.war import Camp, Power, Role, War

_IN_THE_SUMS = frozenset({"stat", "rate", "rate_per_win", "floor", "choose_third"})


class Fighter(NamedTuple):
    camp: Camp
    role: Role

    @property
    def sheet(self) -> Sheet:
        return self.camp.sheet.servant if self.role == "servant" else self.camp.sheet.master


@dataclass(frozen=True)
class Side:
    camp: Camp
    fighters: tuple[Fighter, ...]
    """The main first."""
    friends: tuple[Camp, ...] = ()
    """Camps that will fight as subs or support from outside."""
    at_home: bool = False
    declared: tuple[Power, ...] = ()
    seals: int = 0
    rulings: tuple[tuple[str, int], ...] = ()
    """What the GM has said that each free-text skill is worth."""

    @classmethod
    def alone(cls, camp: Camp, friends: Sequence[Camp] = (), *, at_home: bool = False) -> "Side":
        return cls(camp, (Fighter(camp, "servant"),), tuple(friends), at_home)

    def takes_part(self, power: Power) -> bool:
        if power.source == "item":
            return power.camp is self.camp
        role: Role = "master" if power.source == "master" else "servant"
        return Fighter(power.camp, role) in self.fighters or "support" in power.skill.kinds

    def declaring(self, *powers: Power) -> "Side":
        return replace(self, declared=(*self.declared, *powers))


def line_ups(war: War, side: Side) -> dict[str, Side]:
    """Every way to field the side. Its own servant always fights."""
    servant, master = Fighter(side.camp, "servant"), Fighter(side.camp, "master")
    subs = [master, *(Fighter(friend, "servant") for friend in side.friends[:2])]
    sizes = range(war.house.subs + 1)
    teams = [(servant, *some) for size in sizes for some in combinations(subs, size)]
    if war.house.subs:
        teams.append((master, servant))
    keys = [[f.role if f.camp is side.camp else f.camp.name for f in team] for team in teams]
    # A tab is the one character that no name holds.
    return {"\t".join(k): replace(side, fighters=t) for k, t in zip(keys, teams, strict=True)}


@dataclass(frozen=True)
class Matchup:
    """Two sides as they stand. Trying out a skill is making another of these."""

    war: War
    ours: Side
    theirs: Side
    seen: bool = False
    """By the thread, from which unlearned skills are then hidden."""
    scoring: Scoring = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "scoring", Scoring.of(self.war.house))

    def side(self, camp: Camp) -> Side:
        return self.ours if camp is self.ours.camp else self.theirs

    def enemy(self, camp: Camp) -> Side:
        return self.theirs if camp is self.ours.camp else self.ours

    def with_side(self, side: Side) -> "Matchup":
        ours, theirs = (side, self.theirs) if side.camp is self.ours.camp else (self.ours, side)
        return Matchup(self.war, ours, theirs, self.seen)

    def figures(self, side: Side) -> tuple[Figure, ...]:
        return tuple(figure(self.war, *fighter) for fighter in side.fighters)

    def level(self, side: Side) -> int:
        return side_level([fighter.sheet.level for fighter in side.fighters], self.war.house)

    def formed(self, side: Side) -> SideFormed:
        house, figures = self.war.house, self.figures(side)
        stats = side_stats(figures[0].stats, [sub.stats for sub in figures[1:]], house)
        level = self.level(side)
        return SideFormed(side.camp.name, figures, stats, level, house.sub_divisor, house.level)

    def applies(self, side: Side, power: Power) -> bool:
        """Whether its conditions hold, apart from which stats are picked."""
        when, enemy = power.skill.when, self.enemy(side.camp)
        return not (
            (when.at_home and not side.at_home)
            or (when.enemy_higher and self.level(enemy) <= self.level(side))
            or (
                when.enemy_trait
                and all(when.enemy_trait not in fighter.sheet.traits for fighter in enemy.fighters)
            )
        )

    def label(self, power: Power) -> str | None:
        known = power.source == "item" or power.camp.reveals(power.name)
        return power.name if known or not self.seen else None

    def in_force(self, side: Side) -> list[Power]:
        cancelled = [target for _, target in self.cancellations]
        return [power for power in self._active[side.camp] if power not in cancelled]

    def has(self, side: Side, kind: Kind) -> bool:
        return any(kind in power.skill.kinds for power in self.in_force(side))

    @cached_property
    def _active(self) -> dict[Camp, list[Power]]:
        active = {}
        for side in (self.ours, self.theirs):
            always = [
                power
                for camp in (side.camp, *side.friends)
                for power in self.war.powers(camp)
                if power.skill.timing == "always" and side.takes_part(power)
            ]
            active[side.camp] = [p for p in (*always, *side.declared) if self.applies(side, p)]
        return active

    @cached_property
    def cancellations(self) -> list[tuple[Power, Power]]:
        """Which skill cancels which. They work at once, so none cancels another that cancels."""
        found: list[tuple[Power, Power]] = []
        for camp, powers in self._active.items():
            for power in (power for power in powers if "cancel" in power.skill.kinds):
                for effect in (e for e in power.skill.effects if e.kind == "cancel"):
                    targets = (
                        target
                        for target in self._active[self.enemy(camp).camp]
                        if _cancels(effect.skill, target) and all(target != t for _, t in found)
                    )
                    if target := next(targets, None):
                        found.append((power, target))
        return found

    @cached_property
    def forces(self) -> tuple[Force, Force]:
        return self._force(self.ours), self._force(self.theirs)

    def _force(self, side: Side) -> Force:
        main, *subs = (seen.stats for seen in self.figures(side))
        rulings = dict(side.rulings)
        edges = []
        for power in self.in_force(side):
            label, picked = self.label(power), power.skill.when.picked
            edges += [
                Edge(effect.kind, effect.amount, label, effect.stat, effect.enemy, picked)
                for effect in power.skill.effects
                if effect.kind in _IN_THE_SUMS
            ]
            if power.name in rulings:
                edges.append(Edge("rate", rulings[power.name], label, if_picked=picked))
        if side.seals:
            edges.append(Edge("seals", side.seals * self.war.house.seal_rate, "seal"))
        return Force(side_stats(main, subs, self.war.house), self.level(side), tuple(edges))


def _cancels(named: str | None, target: Power) -> bool:
    if "cancel" in target.skill.kinds:
        return False
    if named:
        return target.name == named
    return target.source in ("servant", "master") and bool(target.skill.kinds & _IN_THE_SUMS)
