"""The state of a war."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from pbp_engine.books.sheets import Books, Sheet
from pbp_engine.grail.campaign import Setup
from pbp_engine.grail.camps import Camp, Character, Power
from pbp_engine.grail.house import Phase, Stance, Step, Temper
from pbp_engine.grail.roster import CampSheet, CharacterSheet, Extra, Known, Role
from pbp_engine.grail.skills import Skill
from pbp_engine.message import Message
from pbp_engine.scenes import numbered

PACTS = ("truce", "allied")


@dataclass
class Relation:
    stance: Stance
    until: int | None = None
    """A truce holds until this day is over."""


@dataclass
class Interlude:
    """An interlude is a battle or a meeting that the GM has put in."""

    kind: Literal["battle", "meeting"]
    camps: tuple[str, str]
    waits: bool
    """True if the interlude waits for the step that is under way."""
    teams: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())
    """The GM has composed these sides, each with its main first. An empty one picks its own."""
    at_home: bool = False


@dataclass
class War:
    setup: Setup
    camps: list[Camp]
    day: int
    step: Step
    last_day: int
    nth: int = 1
    """A day can have several steps of a kind, and this says which it is."""
    extras: list[Camp] = field(default_factory=list)
    """Whoever is off the stage is a camp of one, which takes no turn."""
    books: Books = field(default_factory=Books)
    """These books have the GM's own sheets. A character keeps its own values."""
    wearing: dict[str, int] = field(default_factory=dict)
    """These are each state's turns at dawn. A state laid after dawn loses none at that dusk."""
    relations: dict[str, Relation] = field(default_factory=dict)
    interludes: list[Interlude] = field(default_factory=list)
    interludes_played: int = 0
    """This counts only today's interludes."""
    skips: list[Step] = field(default_factory=list)
    prologue: int | None = None
    """This counts the prologue's finished steps. It is None outside the prologue."""
    begun: bool = False
    over: bool = False
    of_format_1: bool = False
    """Release 0.1.0 began this scene, so it asks nothing that the release did not."""

    def __post_init__(self) -> None:
        self.directed = True
        """False in a simulation, where nobody gives an order or reads the posts."""
        self.slot = "", 0
        """The GM's latest order, or the place for one, is the n-th at this place."""
        self.faults: dict[Message, bool] = {}
        """These rules of the GM's could not be worked out in this scene. True is told already."""
        self.index()

    def index(self) -> None:
        """Work out all that follows from the setup, the camps and the sheets."""
        self.house = self.setup.house
        self._named = {camp.name: camp for camp in (*self.camps, *self.extras)}
        for camp in self._named.values():
            camp.index(self.setup)
            if camp.player:
                self.player = camp
        self.has_moments = any(camp.moments for camp in self._named.values())
        self.with_own_rules = [camp for camp in self._named.values() if not camp.plain]
        every = [member for camp in self._named.values() for member in camp.members]
        names = Counter(member.name for member in every)
        self.characters: dict[str, Character] = {}
        for each in every:
            each.key = each.name if names[each.name] == 1 else f"{each.origin}・{each.name}"
            each.key += "2" * (each.key in self.characters)
            self.characters[each.key] = each

    def _character(self, sheet: CharacterSheet, role: Role, origin: str) -> Character:
        common = self.setup.common(role)
        values = {**(common.values if common else {}), **sheet.values}
        return Character(sheet, role, origin, own=Sheet(True, values))

    def enter(self, sheet: CampSheet) -> Camp:
        """Add a camp, which play can use once `index` has been called."""
        members = [self._character(each, role, sheet.name) for role, each in sheet.members.items()]
        camp = Camp(sheet.name, members, sheet.player, sheet.temperament, out=sheet.out)
        camp.items, camp.hidden = list(sheet.items), sheet.known == "hidden" and not sheet.player
        for member in members:
            member.own.secret = not sheet.player
        self.camps.append(camp)
        return camp

    def enter_extra(self, extra: Extra) -> Camp:
        keys = {key: getattr(extra, key) for key in CharacterSheet.model_fields}
        member = self._character(CharacterSheet.model_validate(keys), extra.role, extra.name)
        self.extras.append(camp := Camp(extra.name, [member], off_stage=True))
        self.index()
        self.set_known(camp, extra.known)
        return camp

    def set_known(self, camp: Camp, known: Known, skills: tuple[str, ...] = ()) -> None:
        if camp.player:
            return
        for member in camp.members:
            member.stats_known, member.true_name_known = known == "stats", False
            member.skills_known = [s.name for s in member.sheet.every_skill if s.name in skills]
        if known == "all":
            camp.open_up()
        camp.hidden = known == "hidden"
        if known not in ("hidden", "nothing") or skills:
            self.player.find(camp)
        elif camp.name in self.player.knows:
            self.player.knows.remove(camp.name)

    @property
    def standing(self) -> list[Camp]:
        return [camp for camp in self.camps if not camp.out]

    @property
    def contenders(self) -> list[Camp]:
        """A rival with no servant cannot take the Grail."""
        return [camp for camp in self.camps if not camp.out and (camp.servant or camp.player)]

    @property
    def camps_left(self) -> int:
        """Count the camps that are left, as far as the thread knows."""
        return len([camp for camp in self.camps if not (camp.out or camp.hidden)])

    @property
    def decided(self) -> bool:
        return self.player.out or len(self.contenders) < 2

    @property
    def phase_index(self) -> int:
        return self.house.phases_of[self.step][self.nth - 1]

    @property
    def phase(self) -> Phase:
        return self.house.steps[self.phase_index]

    @property
    def step_place(self) -> str:
        return numbered(f"day{self.day}/{self.step}", self.nth)

    def go_to_phase(self, index: int) -> None:
        steps = [phase.step for phase in self.house.steps[: index + 1]]
        self.step, self.nth = steps[-1], steps.count(steps[-1])

    @property
    def camp_names(self) -> list[str]:
        return [*self._named]

    def camp(self, name: str) -> Camp:
        return self._named[name]

    def rivals_of(self, camp: Camp) -> list[Camp]:
        return [other for other in self.camps if other is not camp and not other.out]

    def known_to(self, camp: Camp) -> list[Camp]:
        knows = camp.knows
        return [c for c in self.camps if c.name in knows and c is not camp and not c.out]

    def temper(self, camp: Camp) -> Temper:
        return self.house.temperaments[camp.temperament]

    def relation(self, one: Camp, other: Camp) -> Relation | None:
        return self.relations.get(_pair(one, other))

    def stance(self, one: Camp, other: Camp) -> Stance | None:
        """Two camps have no stance until they have had to do with each other."""
        relation = self.relations.get(_pair(one, other))
        return relation.stance if relation else None

    def set_stance(self, one: Camp, other: Camp, stance: Stance, *, openly: bool = True) -> None:
        """Unless it is set `openly`, a stance does not make a hidden camp known to the thread."""
        until = self.day + self.house.truce_days if stance == "truce" else None
        self.relations[_pair(one, other)] = Relation(stance, until)
        for camp, found in ((one, other), (other, one)):
            if openly or not (camp.player and found.hidden):
                camp.find(found)
                if stance == "allied" and camp.player:
                    found.open_up()

    def powers(self, camp: Camp) -> list[Power]:
        """List all that a camp has left to declare, and that is not resting."""
        powers = []
        for power in camp.declarable:
            owner, _, skill, _ = power
            if not (skill.uses or owner.ready_on) or self._is_ready(owner, skill):
                powers.append(power)
        if not camp.items:
            return powers
        items, lead = self.setup.items, camp.lead
        for name in dict.fromkeys(camp.items):
            if (item := items[name]).timing != "always" and self._is_ready(lead, item):
                powers.append(Power(lead, "item", item))
        return powers

    def _is_ready(self, owner: Character, skill: Skill) -> bool:
        spent = skill.uses and owner.used.get(skill.counted_as, 0) >= skill.uses
        return not spent and owner.ready_on.get(skill.counted_as, 0) <= self.day


def _pair(one: Camp, other: Camp) -> str:
    return f"{one.name}\t{other.name}" if one.name < other.name else f"{other.name}\t{one.name}"
