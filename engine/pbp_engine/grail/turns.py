"""One camp's turn to act: what it can do, at whom, and with what chance."""

from dataclasses import dataclass

from pbp_engine.asks import Choice, Option, Roll, Text, options
from pbp_engine.events import Event, shown
from pbp_engine.grail.camps import Camp, Power
from pbp_engine.grail.deciding import asked
from pbp_engine.grail.directing import directions
from pbp_engine.grail.facts import Stage
from pbp_engine.grail.knowledge import worth_scouting
from pbp_engine.grail.mana import MAG, rule_amount
from pbp_engine.grail.odds import Term
from pbp_engine.grail.spending import offer_key, power_named_by
from pbp_engine.grail.standing import barred, total
from pbp_engine.grail.war import War
from pbp_engine.scenes import Scene, numbered

_WITH_A_TARGET = ("scout", "raid", "craft")


def clamped(terms: list[Term]) -> int:
    return max(0, min(100, sum([term.amount for term in terms])))


@dataclass
class Turn:
    war: War
    camp: Camp
    place: str
    declared: tuple[Power, ...] = ()
    target: Camp | None = None

    def tell(self, event: Event) -> Event:
        return shown(event, self.camp.player)

    def pause(self, name: str) -> Scene[None]:
        if self.camp.player:
            yield from directions(self.war, f"{self.place}/{name}")

    def stage(self, action: str | None = None) -> Stage:
        enemy = self.target.lead if self.target and self.target.members else None
        return Stage(self.war, self.camp.lead, enemy, action=action)

    def _base(self, action: str) -> Term | None:
        war, house, lead = self.war, self.camp.house, self.camp.members[0]
        if action == "craft" and house.craft_chance is None:
            mag = max([member.stats[MAG] for member in self.camp.members])
            return Term("craft", mag * house.craft_per_mag, parts=(mag, house.craft_per_mag))
        if action in ("craft", "scout"):
            rule = house.craft_chance if action == "craft" else house.scout_chance
            return Term("base", rule_amount(war, lead, rule or 0))
        if action == "rest":
            return Term("rest", rule_amount(war, lead, house.rest_mana))
        if action == "soul_eating":
            return Term("base", 100 - rule_amount(war, lead, house.soul_eating_exposure))
        own = war.setup.actions.get(action)
        return Term("base", rule_amount(war, lead, own.chance)) if own else None

    def is_certain(self, action: str) -> bool:
        own = self.war.setup.actions.get(action)
        return action == "rest" or (own is not None and own.chance == 100)

    def terms(self, action: str) -> list[Term] | None:
        """List the terms of an action's chance, or of a rest's mana. Others have none."""
        if (base := self._base(action)) is None:
            return None
        terms, war, camp, target = [base], self.war, self.camp, self.target
        enemy = target.lead if target and target.members else None
        for power in (*camp.always, *self.declared):
            if "action" in power.skill.kinds and (n := total(war, power, "action", action, enemy)):
                terms.append(Term("skill", n, power.label))
        for power in target.always if target else ():
            if "action" in power.skill.kinds and (
                n := total(war, power, "action", action, camp.lead, against=True)
            ):
                terms.append(Term("skill", n, power.name if power.known else None))
        if camp.player and not self.is_certain(action):
            terms += [Term("skill", amount, reason) for amount, reason in war.books.bonuses]
        return terms

    def rate(self, action: str) -> int | None:
        terms = None if action == "rest" else self.terms(action)
        return None if terms is None else clamped(terms)

    def needs_a_roll(self, action: str, rate: int) -> bool:
        return 0 < rate < 100 or (
            self.camp.house.needs_a_roll(rate) and not self.is_certain(action)
        )

    def roll(self, action: str, nth: int = 1) -> Roll | None:
        """All actions share one place, so that undoing one to pick another is no reroll."""
        rate = self.rate(action) if self.camp.player else None
        if rate is None or not self.needs_a_roll(action, rate):
            return None
        place = numbered(f"{self.place}/roll", nth)
        return Roll(place, "chance", about={"action": action, "rate": rate})

    def power_of(self, action: str) -> Power | None:
        """Give the power that is used as this action, if one is."""
        powers = self.war.powers(self.camp) if power_named_by(action) else ()
        return next((power for power in powers if offer_key(power) == action), None)

    def has_a_target(self, action: str) -> bool:
        power = self.power_of(action)
        return power.skill.is_aimed if power else action in _WITH_A_TARGET

    def can(self, action: str) -> bool:
        if self.war.with_own_rules:  # only a camp that is not plain can forbid anything
            if barred(self.war, self.camp, action):
                return False
            if self.has_a_target(action) and not self.targets(action, known=True):
                return False
        if action == "scout":
            return bool(worth_scouting(self.war, self.camp))
        if action == "raid":
            return bool(self.war.known_to(self.camp))
        if action == "craft":
            return bool(self.war.setup.craftable)
        if action == "soul_eating":
            return self.camp.servant is not None
        return self.camp.player or action != "other"

    def targets(self, action: str, *, known: bool = False) -> list[str]:
        war, camp = self.war, self.camp
        if action == "craft":
            return [f"item:{name}" for name in war.setup.craftable]
        camps = worth_scouting(war, camp) if action == "scout" else war.known_to(camp)
        if action == "raid" and war.directed and not (camp.player or known):
            camps += [r for r in war.rivals_of(camp) if r not in camps]  # the GM can send it there
        free = (r for r in camps if not barred(war, r, action, camp.lead, against=True))
        return [f"camp:{rival.name}" for rival in free]

    def target_choice(self, action: str, default: str | None = None) -> Choice | None:
        if not self.has_a_target(action) or not (keys := self.targets(action)):
            return None
        if action == "craft" and self.camp.player:
            offered = tuple(Option(key, about=self.war.setup.items[key[5:]]) for key in keys)
        else:
            offered = options(*keys)
        return Choice(
            f"{self.place}/{action}/target",
            f"{action}_target" if action in _WITH_A_TARGET else "power_target",
            offered,
            default=default if default in keys else keys[0],
            **asked(self.war, self.camp),
        )

    def words(self) -> Text:
        return Text(f"{self.place}/other/words", "free_action", default="")
