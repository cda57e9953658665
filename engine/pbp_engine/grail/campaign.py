"""The campaign file: the roster, the house rules, and where the war stands at the start."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from pbp_engine.grail import house as stock
from pbp_engine.grail.house import Action, Happening, House, Item, Stance, Tables, Temperament
from pbp_engine.grail.skills import Skill
from pbp_engine.grail.stats import Stats
from pbp_engine.message import Illegal, Message
from pbp_engine.schema import Name, Strict, Whole, require

Step = Literal["events", "action", "talk", "mana"]
STEPS: tuple[Step, ...] = get_args(Step)


def _once_each(names: Iterable[str], what: Message) -> None:
    names = list(names)
    for name in names:
        if names.count(name) > 1:
            raise Illegal("grail.named_twice", what=what, name=name)


class CharacterSheet(Strict):
    name: Name
    level: Whole = Field(ge=1, le=9999)
    stats: Stats
    traits: tuple[Name, ...] = ()
    skills: tuple[Skill, ...] = Field(default=(), max_length=20)

    @field_validator("skills")
    @classmethod
    def _timed(cls, skills: tuple[Skill, ...]) -> tuple[Skill, ...]:
        return tuple(_limited(skill.timed(declared=False)) for skill in skills)


class Servant(CharacterSheet):
    true_name: Name | None = None
    phantasm: Skill | None = None
    unruly: bool = False
    mana: Whole | None = Field(default=None, ge=-9999)

    @field_validator("phantasm")
    @classmethod
    def _declared(cls, phantasm: Skill | None) -> Skill | None:
        return phantasm and _limited(phantasm.timed(declared=True))


def _limited(skill: Skill) -> Skill:
    if "retreat" in skill.kinds and skill.uses is None:
        raise Illegal("grail.endless_retreat", name=skill.name)
    return skill


class CampSheet(Strict):
    name: Name
    player: bool = False
    temperament: Temperament = "cautious"
    master: CharacterSheet
    servant: Servant
    seals: Whole | None = Field(default=None, ge=0)
    items: tuple[Name, ...] = ()
    stances: dict[Name, Stance] = Field(default={})
    known: Literal["nothing", "met", "stats", "all"] = "nothing"
    known_skills: tuple[Name, ...] = ()
    out: bool = False

    @cached_property
    def skills(self) -> tuple[Skill, ...]:
        """List the skills in the order in which scouting shows them."""
        phantasm = (self.servant.phantasm,) if self.servant.phantasm else ()
        return (*self.servant.skills, *self.master.skills, *phantasm)

    @cached_property
    def edition(self) -> object:
        """The edition tells this sheet from what an edit makes of it, and is quick to hash."""
        return object()

    @model_validator(mode="after")
    def _skills_are_its_own(self) -> Self:
        names = [skill.name for skill in self.skills]
        _once_each(names, Message("grail.what.skills"))
        for name in self.known_skills:
            require(name, names, Message("grail.what.known_skill"))
        return self


class Setup(Strict):
    """The setup is everything in the file but the roster."""

    title: str = Field(min_length=1, max_length=100)
    days: Whole = Field(default=14, ge=1, le=9999)
    day: Whole = Field(default=1, ge=1, le=9999)
    step: Step = "events"
    house: House = House()
    tables: Tables = Tables()
    own_items: tuple[Item, ...] = Field(default=(), alias="item")
    own_events: tuple[Happening, ...] = Field(default=(), alias="event")
    own_actions: tuple[Action, ...] = Field(default=(), alias="action", max_length=10)

    @cached_property
    def items(self) -> dict[str, Item]:
        return {i.name: i.timed(declared=True) for i in (*stock.STOCK_ITEMS, *self.own_items)}

    @cached_property
    def craftable(self) -> list[str]:
        return [name for name, item in self.items.items() if item.craftable]

    @cached_property
    def events(self) -> dict[str, Happening]:
        fortunes = (event for table in stock.STOCK_FORTUNES.values() for event in table)
        return {event.name: event for event in (*fortunes, *self.own_events)}

    @cached_property
    def actions(self) -> dict[str, Action]:
        return {action.name: action for action in self.own_actions}

    @cached_property
    def musters(self) -> dict[object, Any]:
        """Battles' sums are cached here because they hold only under these house rules."""
        return {}

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        _once_each((item.name for item in self.own_items), Message("grail.what.items"))
        rows = {*stock.OWN_ROWS, *stock.OTHERS_ROWS}
        _once_each(
            [*sorted(rows), *(e.name for e in self.own_events)], Message("grail.what.events")
        )
        _once_each(
            [*stock.STOCK_ACTIONS, *(a.name for a in self.own_actions)],
            Message("grail.what.actions"),
        )
        for table, builtin in (
            ("own", stock.OWN_ROWS), ("others", stock.OTHERS_ROWS), ("lucky", ()), ("bad", ())
        ):  # fmt: skip
            for row in getattr(self.tables, table):
                require(row, [*builtin, *self.events], Message("grail.what.row", table=table))
        results = [o for action in self.own_actions for o in (action.success, action.failure)]
        for outcome in (*self.own_events, *results):
            if outcome.item:
                require(outcome.item, self.items, Message("grail.what.item"))
        self.check_skills(self.items.values())
        return self

    def check_skills(self, skills: Iterable[Skill]) -> None:
        for skill in skills:
            for action in (effect.action for effect in skill.effects if effect.action):
                known = ["scout", "craft", "rest", "soul_eating", *self.actions]
                require(action, known, Message("grail.what.action_in", skill=skill.name))

    def check_camp(self, camp: CampSheet) -> None:
        """Check what can be said of a sheet only beside the house rules."""
        self.check_skills(camp.skills)
        _once_each(
            [*(skill.name for skill in camp.skills), *self.items],
            Message("grail.what.skills_or_items"),
        )
        for item in camp.items:
            require(item, self.items, Message("grail.what.item_of", camp=camp.name))


class GrailCampaign(Setup):
    camps: tuple[CampSheet, ...] = Field(alias="camp", min_length=2, max_length=30)

    @property
    def setup(self) -> Setup:
        return Setup.model_validate(self.model_dump(exclude={"camps"}))

    @model_validator(mode="after")
    def _roster_is_playable(self) -> Self:
        if self.day > self.days:
            raise Illegal("grail.day_past_end", day=self.day, last=self.days)
        names = [camp.name for camp in self.camps]
        _once_each(names, Message("grail.what.camps"))
        players = [camp for camp in self.camps if camp.player]
        if len(players) != 1:
            raise Illegal("grail.one_player", count=len(players))
        if players[0].out or sum(not camp.out for camp in self.camps) < 2:
            raise Illegal("grail.over_already")
        skills = [skill for camp in self.camps for skill in camp.skills]
        for cancelled in (e.skill for skill in skills for e in skill.effects if e.skill):
            require(
                cancelled, [skill.name for skill in skills], Message("grail.what.skill_to_cancel")
            )
        for camp in self.camps:
            self.check_camp(camp)
            self._check_standing(camp)
        return self

    def _check_standing(self, camp: CampSheet) -> None:
        cap = camp.servant.level * self.house.mana_per_level
        if (camp.servant.mana or 0) > cap:
            raise Illegal("grail.mana_over_cap", camp=camp.name, cap=cap)
        if (camp.seals or 0) > self.house.seals:
            raise Illegal("grail.seals_over_cap", camp=camp.name, most=self.house.seals)
        others = {other.name: other for other in self.camps if other is not camp}
        for name, stance in camp.stances.items():
            require(name, others, Message("grail.what.camp_in_stances", camp=camp.name))
            if others[name].stances.get(camp.name, stance) != stance:
                raise Illegal("grail.stances_disagree", one=camp.name, other=name)
