"""The state of a war."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from pbp_engine.grail.campaign import CampSheet, GrailCampaign, Setup, Step
from pbp_engine.grail.house import Stance, Temper
from pbp_engine.grail.skills import Skill

Role = Literal["master", "servant"]
Source = Literal["master", "servant", "phantasm", "item"]
PACTS = ("truce", "allied")


@dataclass(eq=False)
class Camp:
    sheet: CampSheet
    mana: int
    seals: int
    items: list[str] = field(default_factory=list)
    used: dict[str, int] = field(default_factory=dict)
    knows: list[str] = field(default_factory=list)
    """The camp has met or scouted these camps, and so can raid them or talk to them."""
    fought: bool = False
    """True if the camp has fought today."""
    out: bool = False
    stats_known: bool = False
    """This field and the two below say what the thread knows."""
    skills_known: list[str] = field(default_factory=list)
    true_name_known: bool = False

    def __post_init__(self) -> None:
        self.take_sheet(self.sheet)

    def take_sheet(self, sheet: CampSheet) -> None:
        """Only this may change `sheet`, since what follows from a sheet is worked out here."""
        self.sheet, self.name, self.player = sheet, sheet.name, sheet.player
        self.edition = sheet.edition
        powers = [Power(self, "servant", skill) for skill in sheet.servant.skills]
        powers += [Power(self, "master", skill) for skill in sheet.master.skills]
        if sheet.servant.phantasm:
            powers.append(Power(self, "phantasm", sheet.servant.phantasm))
        self.always = [power for power in powers if power.skill.timing == "always"]
        self.declarable = [power for power in powers if power.skill.timing != "always"]

    def reveals(self, skill: str) -> bool:
        return self.player or skill in self.skills_known

    def find(self, other: "Camp") -> None:
        if other.name not in self.knows:
            self.knows.append(other.name)

    def open_up(self) -> None:
        """Let the thread know all about it, as an ally does."""
        self.stats_known = self.true_name_known = True
        self.skills_known = [skill.name for skill in self.sheet.skills]


class Power(NamedTuple):
    """A power is a skill, a Noble Phantasm or an item, in the hands of a camp."""

    camp: Camp
    source: Source
    skill: Skill

    @property
    def name(self) -> str:
        return self.skill.name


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


@dataclass
class War:
    setup: Setup
    camps: list[Camp]
    day: int
    step: Step
    last_day: int
    relations: dict[str, Relation] = field(default_factory=dict)
    interludes: list[Interlude] = field(default_factory=list)
    interludes_played: int = 0
    """This counts only today's interludes."""
    skips: list[Step] = field(default_factory=list)
    begun: bool = False
    over: bool = False

    def __post_init__(self) -> None:
        self.take_setup(self.setup)

    def take_setup(self, setup: Setup) -> None:
        self.setup, self.house = setup, setup.house

    @classmethod
    def of(cls, campaign: GrailCampaign, setup: Setup | None = None) -> "War":
        war = cls(setup or campaign.setup, [], campaign.day, campaign.step, campaign.days)
        for sheet in campaign.camps:
            war.enter(sheet)
        for camp in war.camps:
            war.set_known(camp, camp.sheet.known, camp.sheet.known_skills)
        for camp in war.camps:
            for other, stance in camp.sheet.stances.items():
                war.set_stance(camp, war.camp(other), stance)
        return war

    def enter(self, sheet: CampSheet) -> None:
        seals = self.house.seals if sheet.seals is None else sheet.seals
        camp = Camp(sheet, 0, seals, list(sheet.items), out=sheet.out)
        camp.mana = self.cap(camp) if sheet.servant.mana is None else sheet.servant.mana
        self.camps.append(camp)

    def set_known(self, camp: Camp, known: str, skills: tuple[str, ...] = ()) -> None:
        if camp.player:
            return
        camp.stats_known, camp.true_name_known = known == "stats", False
        camp.skills_known = list(skills)
        if known == "all":
            camp.open_up()
        if known != "nothing" or skills:
            self.player.find(camp)
        elif camp.name in self.player.knows:
            self.player.knows.remove(camp.name)

    @cached_property
    def player(self) -> Camp:
        return next(camp for camp in self.camps if camp.player)

    @property
    def standing(self) -> list[Camp]:
        return [camp for camp in self.camps if not camp.out]

    @property
    def decided(self) -> bool:
        return len(self.standing) < 2 or self.player.out

    def camp(self, name: str) -> Camp:
        return next(camp for camp in self.camps if camp.name == name)

    def rivals_of(self, camp: Camp) -> list[Camp]:
        return [other for other in self.camps if other is not camp and not other.out]

    def known_to(self, camp: Camp) -> list[Camp]:
        return [other for other in self.rivals_of(camp) if other.name in camp.knows]

    def cap(self, camp: Camp) -> int:
        return camp.sheet.servant.level * self.house.mana_per_level

    def temper(self, camp: Camp) -> Temper:
        return self.house.temperaments[camp.sheet.temperament]

    def relation(self, one: Camp, other: Camp) -> Relation | None:
        return self.relations.get(_pair(one, other))

    def stance(self, one: Camp, other: Camp) -> Stance | None:
        """Two camps have no stance until they have had to do with each other."""
        relation = self.relation(one, other)
        return relation.stance if relation else None

    def set_stance(self, one: Camp, other: Camp, stance: Stance) -> None:
        until = self.day + self.house.truce_days if stance == "truce" else None
        self.relations[_pair(one, other)] = Relation(stance, until)
        one.find(other)
        other.find(one)
        if stance == "allied" and (one.player or other.player):
            (other if one.player else one).open_up()

    def powers(self, camp: Camp) -> list[Power]:
        """List all that a camp has left to declare."""
        used, items = camp.used, self.setup.items
        powers = [
            p for p in camp.declarable if not p.skill.uses or used.get(p.name, 0) < p.skill.uses
        ]
        if not camp.items:
            return powers
        return powers + [Power(camp, "item", items[name]) for name in dict.fromkeys(camp.items)]


def _pair(one: Camp, other: Camp) -> str:
    return f"{one.name}\t{other.name}" if one.name < other.name else f"{other.name}\t{one.name}"
