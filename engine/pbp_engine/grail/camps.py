"""Characters as play has made them, the camps that they form, and their powers."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from pbp_engine.books.sheets import Sheet
from pbp_engine.grail.campaign import Setup
from pbp_engine.grail.house import House, Temperament
from pbp_engine.grail.roster import CharacterSheet, Role
from pbp_engine.grail.skills import Skill

PowerSource = Literal["master", "servant", "phantasm", "item", "state"]
_USABLE_BY_DAY = ("day", "action", "any")
_BARS = {"forbid", "conceal"}


@dataclass(eq=False)
class Character:
    sheet: CharacterSheet
    role: Role
    origin: str = ""
    """The file has the character in this camp, whatever contracts have been made since."""
    mana: int = 0
    used: dict[str, int] = field(default_factory=dict)
    ready_on: dict[str, int] = field(default_factory=dict)
    """Each of these skills rests until its day."""
    own: Sheet = field(default_factory=Sheet)
    """These are the GM's own values of the character, and the states that it is in."""
    laid: dict[str, Skill] = field(default_factory=dict)
    """Skills have laid these effects on it, each for as long as the state of its name lasts."""
    fought_on: int = 0
    locked: dict[str, int] = field(default_factory=dict)
    """It has to do without each of these skills through that day."""
    copied: list[Skill] = field(default_factory=list)
    fought: bool = False
    """True if it has fought since its last mana check."""
    alone_since: int | None = None
    """A servant has had no master since this day."""
    stats_known: bool = False
    """This field and the two below say what the thread knows."""
    skills_known: list[str] = field(default_factory=list)
    true_name_known: bool = False

    if TYPE_CHECKING:  # `War.index` works these out, and nothing stores them
        camp: "Camp" = field(init=False)
        key: str = field(init=False)
        """The key is its sheet's name in the books, which no namesake shares."""

    @property
    def name(self) -> str:
        return self.sheet.name

    @property
    def cap(self) -> int:
        return self.sheet.level * self.camp.house.mana_per_level if self.role == "servant" else 0

    @property
    def penalty(self) -> int:
        """A shortfall of mana takes this much off each stat."""
        if self.mana >= 0:
            return 0
        house = self.camp.house
        return -self.mana // house.shortfall_step * house.shortfall_penalty

    @property
    def stats(self) -> tuple[int, ...]:
        if penalty := self.penalty:
            return tuple([max(0, stat - penalty) for stat in self.sheet.stats])
        return self.sheet.stats

    @property
    def states(self) -> list[str]:
        return [name for name, entry in self.own.values.items() if entry.turns and entry.value]

    def open_up(self) -> None:
        """Let the thread know all about it."""
        self.stats_known = self.true_name_known = True
        self.skills_known = [skill.name for skill in self.sheet.every_skill]


class Power(NamedTuple):
    """A power is a skill, a Noble Phantasm, an item or a state, in somebody's hands."""

    owner: Character
    source: PowerSource
    skill: Skill
    common: bool = False
    """True if everybody has it, so that it is a rule and no secret."""

    @property
    def name(self) -> str:
        return self.skill.name

    @property
    def camp(self) -> "Camp":
        return self.owner.camp

    @property
    def known(self) -> bool:
        """True if the thread knows what it is."""
        owner = self.owner
        if self.source == "state":
            secret = owner.own.values[self.name].secret
            return not (owner.own.secret if secret is None else secret)
        told = self.common or self.source == "item" or self.name in owner.skills_known
        return told or owner.camp.player

    @property
    def label(self) -> str | None:
        """Give the power's name for a sum's term, or None if it is the player's secret state."""
        return self.name if self.known or not self.owner.camp.player else None

    @property
    def payer(self) -> Character | None:
        """Its mana comes from this servant. Who has no servant pays none."""
        return self.owner if self.owner.role == "servant" else self.owner.camp.servant


@dataclass(eq=False)
class Camp:
    name: str
    members: list[Character]
    player: bool = False
    temperament: Temperament = "cautious"
    seals: int = 0
    items: list[str] = field(default_factory=list)
    knows: list[str] = field(default_factory=list)
    """The camp has met or scouted these camps, and so can raid them or talk to them."""
    true_names: list[str] = field(default_factory=list)
    """A rival has seen these characters release a Noble Phantasm."""
    seals_spent: int = 0
    victories: int = 0
    defeats: int = 0
    foes: list[str] = field(default_factory=list)
    """It has fought one battle against each of these."""
    action: str | None = None
    """This is what it has done today."""
    exposed: bool = False
    """True once it has been seen to eat souls."""
    out: bool = False
    hidden: bool = False
    """True if the thread has not heard of it."""
    off_stage: bool = False
    """True for an extra, or for somebody who has fallen apart from a camp."""

    def index(self, setup: Setup) -> None:
        """Work out all that follows from the members and their sheets."""
        for member in self.members:
            member.camp = self
        self.servants = [each for each in self.members if each.role == "servant"]
        self.servant = next(iter(self.servants), None)
        self.master = next((each for each in self.members if each.role == "master"), None)
        self.members.sort(key=lambda each: each.role != "servant")
        self.edition = tuple([each.sheet.edition for each in self.members])
        powers = self._powers(setup)
        self.plain = all(power.skill.plain and power.source != "state" for power in powers)
        if setup.worn_items or any(each.locked or each.copied for each in self.members):
            self.plain = False
            powers = [p for p in powers if p.skill.counted_as not in p.owner.locked]
        self.always = [power for power in powers if power.skill.timing == "always"]
        self.declarable = [power for power in powers if power.skill.timing != "always"]
        self.by_day = any(power.skill.timing in _USABLE_BY_DAY for power in self.declarable)
        self._worn_items = setup.worn_items
        self.wear()
        self.moments = setup.item_moments.union(*[power.skill.moments for power in powers])
        self.house: House = setup.house

    def wear(self) -> None:
        """Put in force the items that are always on. Whoever changes the items calls this."""
        if (items := self._worn_items) and self.members:
            worn = [Power(self.lead, "item", items[name]) for name in items if name in self.items]
            self.always = [power for power in self.always if power.source != "item"] + worn
        self.with_upkeep = [power for power in self.always if "upkeep" in power.skill.kinds]
        self.with_bars = [] if self.plain else [p for p in self.always if p.skill.kinds & _BARS]

    def _powers(self, setup: Setup) -> list[Power]:
        powers = []
        for each in self.members:
            source: PowerSource = "master" if each.role == "master" else "servant"
            if common := setup.common(each.role):
                powers += [Power(each, source, skill, common=True) for skill in common.skills]
            powers += [Power(each, source, skill) for skill in (*each.sheet.skills, *each.copied)]
        for each in self.members:
            powers += [Power(each, "phantasm", skill) for skill in each.sheet.noble_phantasms]
        for each in self.members:
            each.laid = {name: each.laid[name] for name in each.states if name in each.laid}
            named = (setup.state_skills.get(name) for name in each.states)
            powers += [Power(each, "state", s) for s in (*named, *each.laid.values()) if s]
        return powers

    @property
    def lead(self) -> Character:
        """The lead is the camp's servant, or else whoever is left."""
        return self.members[0]

    @property
    def mana(self) -> int:
        return self.servant.mana if self.servant else 0

    @property
    def most_seals(self) -> int:
        return self.house.seals if self.master else 0

    def find(self, other: "Camp") -> None:
        if other.name not in self.knows:
            self.knows.append(other.name)
        if self.player:
            other.hidden = False

    def open_up(self) -> None:
        """Let the thread know all about it, as an ally does."""
        for member in self.members:
            member.open_up()
