"""One side of a battle: who fights, and what they have declared."""

from collections.abc import Sequence
from itertools import combinations
from typing import Literal, NamedTuple

from pbp_engine.books.sheets import Bonus
from pbp_engine.expressions.operations import Value
from pbp_engine.grail.camps import Camp, Character, Power
from pbp_engine.grail.events import Figure, SideFormed
from pbp_engine.grail.odds import side_level, side_stats

Team = tuple[Character, ...]
"""A team has its main fighter first."""


class SideNotes(NamedTuple):
    """These are what has been settled for a side, beside who fights and what is declared."""

    attacking: bool = False
    rulings: tuple[tuple[str, int], ...] = ()
    """The GM has said that each of these free-text skills is worth so much."""
    commands: tuple[int, ...] = ()
    """The GM has said that each command by a seal is worth so much."""
    bonuses: tuple[Bonus, ...] = ()
    dice_seed: str | None = None
    """The dice in its skills' sums are drawn from this."""
    thrown: tuple[str, ...] = ()
    """These powers have really been declared, and are not only being weighed."""
    failed: tuple[str, ...] = ()
    """These powers have failed their chance."""
    roll: tuple[tuple[str, Value], ...] = ()
    """These are the facts of the final roll, once there has been one."""
    result: Literal["won", "lost", "retreated"] | None = None


ATTACKING, DEFENDING = SideNotes(attacking=True), SideNotes()


class Side(NamedTuple):
    camp: Camp
    fighters: Team
    friends: tuple[Camp, ...] = ()
    """These camps will fight as subs or support from outside."""
    at_home: bool = False
    declared: tuple[Power, ...] = ()
    seals: int = 0
    terms: SideNotes = DEFENDING

    @classmethod
    def alone(
        cls,
        camp: Camp,
        friends: Sequence[Camp] = (),
        *,
        at_home: bool = False,
        attacking: bool = False,
    ) -> "Side":
        terms = ATTACKING if attacking else DEFENDING
        return cls(camp, (camp.members[0],), tuple(friends), at_home, (), 0, terms)

    @property
    def camps(self) -> tuple[Camp, ...]:
        return (self.camp, *self.friends)

    def takes_part(self, power: Power) -> bool:
        """Say whether a power is that of a fighter, or is made to work from outside."""
        if power.source == "item":
            return power.owner.camp is self.camp
        return power.owner in self.fighters or "support" in power.skill.kinds

    def has_used(self, group: str) -> bool:
        return any(power.skill.group == group for power in self.declared)

    # These three are called for each line-up and skill that is weighed, and `_replace` is slow.

    def fielding(self, fighters: Team) -> "Side":
        return Side(self.camp, fighters, *self[2:])

    def declaring(self, power: Power) -> "Side":
        return Side(*self[:4], (*self.declared, power), self.seals, self.terms)

    def spending(self, seals: int) -> "Side":
        return Side(*self[:5], self.seals + seals, self.terms)

    def noting(self, **terms: object) -> "Side":
        return self._replace(terms=self.terms._replace(**terms))  # type: ignore[arg-type]

    def joined_by(self, fighter: Character) -> "Side":
        if any(each.name == fighter.name for each in self.fighters):
            return self
        friends = self.friends + (fighter.camp,) * (fighter.camp not in self.camps)
        return self._replace(fighters=(*self.fighters, fighter), friends=friends)

    @property
    def in_play(self) -> list[Power]:
        always = [p for camp in self.camps for p in camp.always if self.takes_part(p)]
        return [power for power in (*always, *self.declared) if power.name not in self.terms.failed]

    @property
    def level(self) -> int:
        return side_level([fighter.sheet.level for fighter in self.fighters], self.camp.house)

    @property
    def stats(self) -> tuple[int, ...]:
        main, *subs = [fighter.stats for fighter in self.fighters]
        return side_stats(main, subs, self.camp.house)

    def formed(self) -> SideFormed:
        house, figures = self.camp.house, tuple(map(figure, self.fighters))
        return SideFormed(
            self.camp.name, figures, self.stats, self.level, house.sub_divisor, house.level
        )


def figure(character: Character) -> Figure:
    """Describe a character with the stats that it has now."""
    return Figure(character.sheet.name, character.sheet.level, character.stats, character.penalty)


def _subs(side: Side) -> dict[str, Character]:
    """Name those who could fight beside the camp's lead: its others, and its two best friends."""
    camp = side.camp
    subs = {
        "master" if each is camp.master else f"member:{each.key}": each for each in camp.members[1:]
    }
    for friend in sorted(side.friends, key=lambda friend: -friend.members[0].sheet.level)[:2]:
        subs[friend.name] = friend.members[0]
    return subs


def usual_line_ups(side: Side) -> dict[str, Team]:
    """List by their keys the ways to field the side with its own lead as the main."""
    lead, subs = side.camp.members[0], _subs(side)
    teams: dict[str, Team] = {"servant": (lead,)}
    for size in range(1, min(side.camp.house.subs, len(subs)) + 1):
        for names in combinations(subs, size):
            # A tab is the one character that no name holds.
            teams["\t".join(("servant", *names))] = (lead, *[subs[name] for name in names])
    return teams


def other_line_ups(side: Side) -> dict[str, Team]:
    """List the ways in which each other fighter can be the main. Every order would fill a post."""
    lead, subs, most = side.camp.members[0], _subs(side), side.camp.house.subs
    teams: dict[str, Team] = {}
    for name, main in subs.items():
        if most:
            teams[f"{name}\tservant"] = (main, lead)
        if most > 1 and name != "master" and "master" in subs:
            teams[f"{name}\tservant\tmaster"] = (main, lead, subs["master"])
        if main.camp is side.camp or not most:
            teams[name] = (main,)
    return teams
