"""The two sides of a battle: who fights, and what they have declared."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from pbp_engine.grail.campaign import CharacterSheet
from pbp_engine.grail.events import SideFormed
from pbp_engine.grail.mana import figure
from pbp_engine.grail.muster import Array, Carried, Muster, applies, muster
from pbp_engine.grail.odds import Term, side_level, side_stats
from pbp_engine.grail.skills import Kind, Skill
from pbp_engine.grail.war import Camp, Power, Role, War

_MOST_REMEMBERED = 50_000
_Key = tuple[tuple[object, ...], tuple[object, ...]]


class Fighter(NamedTuple):
    camp: Camp
    role: Role

    @property
    def sheet(self) -> CharacterSheet:
        return self.camp.sheet.servant if self.role == "servant" else self.camp.sheet.master


class Side(NamedTuple):
    camp: Camp
    fighters: tuple[Fighter, ...]
    """The main fighter comes first."""
    friends: tuple[Camp, ...] = ()
    """These camps will fight as subs or support from outside."""
    at_home: bool = False
    declared: tuple[Power, ...] = ()
    seals: int = 0
    rulings: tuple[tuple[str, int], ...] = ()
    """The GM has said that each of these free-text skills is worth so much."""

    @classmethod
    def alone(cls, camp: Camp, friends: Sequence[Camp] = (), *, at_home: bool = False) -> "Side":
        return cls(camp, (Fighter(camp, "servant"),), tuple(friends), at_home)

    def takes_part(self, power: Power) -> bool:
        if power.source == "item":
            return power.camp is self.camp
        role = "master" if power.source == "master" else "servant"
        return (power.camp, role) in self.fighters or "support" in power.skill.kinds

    def fielding(self, fighters: tuple[Fighter, ...]) -> "Side":
        return self._replace(fighters=fighters)

    def spending(self, seals: int) -> "Side":
        return self._replace(seals=self.seals + seals)

    def declaring(self, power: Power) -> "Side":
        return self._replace(declared=(*self.declared, power))

    def owed(self, camp: Camp) -> list[Term]:
        """List the mana that a camp's declared powers will cost when the battle ends."""
        costly = [skill for owner, _, skill in self.declared if owner is camp and skill.mana]
        return [Term("skill", -skill.mana, skill.name) for skill in costly]

    def key(self, war: War, masked: bool) -> tuple[object, ...]:
        """The key holds all that `drawn_up` depends on."""
        step = war.house.shortfall_step
        key: list[object] = [masked, self.at_home, self.seals, self.rulings]
        for camp in (self.camp, *self.friends):
            key += camp.edition, -camp.mana // step if camp.mana < 0 else 0
            if masked:
                key += camp.skills_known
        for camp, role in self.fighters:
            key += camp.name, role
        for camp, _, skill in self.declared:
            key += camp.name, skill.name
        return tuple(key)

    def drawn_up(self, war: War, masked: bool) -> Array:
        """If `masked`, the skills that the thread has not learned lose their names."""
        always = [
            p for camp in (self.camp, *self.friends) for p in camp.always if self.takes_part(p)
        ]
        rulings = dict(self.rulings)
        carried = [
            Carried(
                skill,
                skill.name if not masked or source == "item" or camp.reveals(skill.name) else None,
                source in ("servant", "master"),
                rulings.get(skill.name),
            )
            for camp, source, skill in (*always, *self.declared)
        ]
        sheets = tuple([fighter.sheet for fighter in self.fighters])
        stats = tuple([figure(war, *fighter).stats for fighter in self.fighters])
        return Array(sheets, stats, tuple(carried), self.at_home, self.seals)

    def formed(self, war: War) -> SideFormed:
        house, figures = war.house, tuple(figure(war, *fighter) for fighter in self.fighters)
        stats = side_stats(figures[0].stats, [sub.stats for sub in figures[1:]], house)
        level = side_level([seen.level for seen in figures], house)
        return SideFormed(self.camp.name, figures, stats, level, house.sub_divisor, house.level)


def line_ups(war: War, side: Side) -> dict[str, tuple[Fighter, ...]]:
    """List every way to field the side, by its key. Its own servant always fights."""
    servant, master = Fighter(side.camp, "servant"), Fighter(side.camp, "master")
    teams: dict[str, tuple[Fighter, ...]] = {"servant": (servant,)}
    subs = {"master": master}
    for friend in sorted(side.friends, key=lambda friend: -friend.sheet.servant.level)[:2]:
        subs[friend.name] = Fighter(friend, "servant")
    for size in range(1, min(war.house.subs, len(subs)) + 1):
        for names in combinations(subs, size):
            # A tab is the one character that no name holds.
            teams["\t".join(("servant", *names))] = (servant, *[subs[name] for name in names])
    if war.house.subs:
        teams["master\tservant"] = (master, servant)
    return teams


class Matchup:
    """A matchup is two sides as they stand. To try out a skill is to make another."""

    def __init__(
        self, war: War, ours: Side, theirs: Side, masked: bool = False, key: _Key | None = None
    ) -> None:
        self.war, self.ours, self.theirs, self.masked = war, ours, theirs, masked
        # Rivals weigh every line-up and skill before each battle, and in a simulation the same
        # few keep meeting. Remembering each pairing is what makes one quick.
        self._key = key = key or (ours.key(war, masked), theirs.key(war, masked))
        known = war.setup.musters
        if (found := known.get(key)) is None:
            if len(known) > _MOST_REMEMBERED:
                known.clear()
            arrays = ours.drawn_up(war, masked), theirs.drawn_up(war, masked)
            found = known[key] = muster(*arrays, war.house)
        self.muster: Muster = found
        self.forces, self.scoring = self.muster.forces, self.muster.scoring

    def side(self, camp: Camp) -> Side:
        return self.ours if camp is self.ours.camp else self.theirs

    def enemy(self, camp: Camp) -> Side:
        return self.theirs if camp is self.ours.camp else self.ours

    def with_side(self, side: Side) -> "Matchup":
        war, masked, key = self.war, self.masked, side.key(self.war, self.masked)
        if side.camp is self.ours.camp:
            return Matchup(war, side, self.theirs, masked, (key, self._key[1]))
        return Matchup(war, self.ours, side, masked, (self._key[0], key))

    def applies(self, camp: Camp, skill: Skill) -> bool:
        if not skill.conditional:
            return True
        own, enemy = self.muster.arrays[:: 1 if camp is self.ours.camp else -1]
        return applies(skill, own, enemy, self.war.house)

    def in_force(self, camp: Camp) -> list[Skill]:
        return [held.skill for held in self.muster.in_force[camp is not self.ours.camp]]

    def has(self, camp: Camp, kind: Kind) -> bool:
        return any(kind in skill.kinds for skill in self.in_force(camp))
