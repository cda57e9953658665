"""The campaign file: the roster, the house rules, and where the war stands at the start."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from pbp_engine.books.changes import Changes
from pbp_engine.books.sheets import MOST_SHEETS, Source
from pbp_engine.books.system import LONGEST_STATUS, Check, FileSheet, State, System, Table, Trigger
from pbp_engine.grail import house as stock
from pbp_engine.grail.effects import Effect
from pbp_engine.grail.house import Action, Happening, House, Item, Step, Tables
from pbp_engine.grail.odds import Scoring
from pbp_engine.grail.roster import Abilities, CampSheet, Extra, once_each
from pbp_engine.grail.skills import Skill
from pbp_engine.grail.stats import RANKS, Rank, rank_value
from pbp_engine.message import Illegal, Message
from pbp_engine.schema import Name, Strict, Whole, require

_ROSTER = {"camps", "extras"}


class WarState(State):
    """A state of a character can have effects, as a skill that is always on has."""

    effects: tuple[Effect, ...] = ()

    @cached_property
    def skill(self) -> Skill | None:
        stated = {"name": self.name, "effects": self.effects, "timing": "always"}
        return Skill.model_validate(stated).timed(declared=False) if self.effects else None


class Background(Strict):
    """A background is one answer to a question of the prologue, and what it gives the camp."""

    name: Name
    text: str = Field(default="", max_length=200)
    master: dict[str, Any] = Field(default_factory=dict)
    servant: dict[str, Any] = Field(default_factory=dict)
    items: tuple[Name, ...] = ()
    set: Changes = ()


class PrologueStep(Strict):
    ask: str = Field(min_length=1, max_length=200)
    options: tuple[Background, ...] = Field(default=(), max_length=20)
    roll: Source | None = None
    keep: tuple[str, ...] = Field(default=(), max_length=20)

    @field_validator("keep", mode="before")
    @classmethod
    def _one_or_several(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        kept = bool(self.keep) if self.roll else len(self.keep) == 1
        if (len(self.options) < 2 or self.keep or self.roll) if self.options else not kept:
            raise Illegal("grail.prologue_step")
        return self


class Prologue(Strict):
    on: bool = True
    steps: tuple[PrologueStep, ...] = Field(default=(), alias="step", max_length=100)


class Setup(Strict):
    """The setup is everything in the file but the roster."""

    title: str = Field(min_length=1, max_length=100)
    days: Whole = Field(default=14, ge=1, le=9999)
    day: Whole = Field(default=1, ge=1, le=9999)
    step: Step | None = None
    house: House = House()
    tables: Tables = Tables()
    ranks: dict[Rank, Whole] = RANKS
    prologue: Prologue = Prologue()
    every_servant: Abilities = Abilities()
    every_master: Abilities = Abilities()
    own_items: tuple[Item, ...] = Field(default=(), alias="item")
    own_events: tuple[Happening, ...] = Field(default=(), alias="event")
    own_actions: tuple[Action, ...] = Field(default=(), alias="action", max_length=10)

    sheets: tuple[FileSheet, ...] = Field(default=(), alias="sheet", max_length=MOST_SHEETS)
    checks: tuple[Check, ...] = Field(default=(), alias="check")
    own_tables: tuple[Table, ...] = Field(default=(), alias="table")
    states: tuple[WarState, ...] = Field(default=(), alias="state", max_length=200)
    triggers: tuple[Trigger, ...] = Field(default=(), alias="trigger", max_length=200)
    status: str | None = Field(default=None, max_length=LONGEST_STATUS)

    @field_validator("ranks")
    @classmethod
    def _over_the_usual(cls, given: dict[str, int]) -> dict[str, int]:
        return RANKS | given

    @property
    def first_step(self) -> Step:
        return self.step or self.house.steps[0].step

    @cached_property
    def system(self) -> System:
        """The GM's own sheets, checks and triggers are those of any campaign."""
        keys = {"sheet": self.sheets, "check": self.checks, "table": self.own_tables}
        more = {"state": self.states, "trigger": self.triggers, "status": self.status}
        return System.model_validate(keys | more)

    @cached_property
    def items(self) -> dict[str, Item]:
        every = (*stock.STOCK_ITEMS, *self.own_items)
        return {item.name: item.timed(declared=item.timing != "always") for item in every}

    @cached_property
    def worn_items(self) -> dict[str, Item]:
        """These items are in force for as long as a camp has them."""
        return {name: item for name, item in self.items.items() if item.timing == "always"}

    @cached_property
    def item_moments(self) -> frozenset[str]:
        return frozenset(moment for item in self.items.values() for moment in item.moments)

    @cached_property
    def plain_items(self) -> bool:
        return not self.worn_items and all(item.plain for item in self.items.values())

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
    def state_skills(self) -> dict[str, Skill]:
        return {state.name: state.skill for state in self.states if state.skill}

    @cached_property
    def scoring(self) -> Scoring:
        return Scoring.of(self.house)

    @cached_property
    def musters(self) -> dict[object, Any]:
        """Battles' sums are cached here because they hold only under these house rules."""
        return {}

    @cached_property
    def houses(self) -> dict[str, House]:
        """The rules as skills change them are cached here, since checking them is slow."""
        return {}

    def common(self, role: str) -> Abilities | None:
        return {"servant": self.every_servant, "master": self.every_master}.get(role)

    def rank(self, rank: str | None) -> int:
        return rank_value(rank, self.ranks) if rank else 0

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        once_each((item.name for item in self.own_items), Message("grail.what.items"))
        rows = {*stock.OWN_ROWS, *stock.OTHERS_ROWS}
        once_each([*sorted(rows), *(e.name for e in self.own_events)], Message("grail.what.events"))
        actions = [*stock.STOCK_ACTIONS, *(a.name for a in self.own_actions)]
        once_each(actions, Message("grail.what.actions"))
        for phase in self.house.steps:
            for action in phase.actions or ():
                require(action, actions, Message("grail.what.actions"))
        if self.step:
            require(self.step, [p.step for p in self.house.steps], Message("grail.what.step"))
        self._check_tables()
        results = [o for action in self.own_actions for o in (action.success, action.failure)]
        backgrounds = [option for step in self.prologue.steps for option in step.options]
        given = [outcome.item for outcome in (*self.own_events, *results) if outcome.item]
        for item in (*given, *(item for each in backgrounds for item in each.items)):
            require(item, self.items, Message("grail.what.item"))
        common = (*self.every_servant.skills, *self.every_master.skills)
        self.check_skills([*self.items.values(), *common, *self.state_skills.values()])
        _ = self.system
        return self

    def _check_tables(self) -> None:
        for table, builtin in (
            ("own", stock.OWN_ROWS), ("others", stock.OTHERS_ROWS), ("lucky", ()), ("bad", ())
        ):  # fmt: skip
            meetings = (row for row in builtin if row in stock.MEETINGS)
            fixed = [f"{row}:{stance}" for row in meetings for stance in stock.FIRST_STANCES]
            for row in getattr(self.tables, table):
                known = [*builtin, *self.events, *fixed]
                require(row, known, Message("grail.what.row", table=table))

    def check_skills(self, skills: Iterable[Skill]) -> None:
        actions = ["scout", "craft", "rest", "soul_eating", *self.actions]
        for skill in skills:
            self.rank(skill.rank)
            for effect in skill.effects:
                self.rank(effect.rank)
                if effect.action:
                    what = Message("grail.what.action_in", skill=skill.name)
                    require(effect.action, actions, what)
                if effect.item:
                    require(effect.item, self.items, Message("grail.what.item"))
                if effect.state:
                    states = [state.name for state in self.states]
                    require(effect.state, states, Message("grail.what.state"))
                if effect.house:
                    self._check_own_rule(skill, effect.house)

    def _check_own_rule(self, skill: Skill, changes: dict[str, Any]) -> None:
        try:
            self.house.for_one(changes)
        except ValidationError as error:
            key = next(iter(error.errors()[0]["loc"]), "house")
            raise Illegal("grail.bad_own_rule", skill=skill.name, key=key) from None

    def check_holder(self, skills: Iterable[Skill]) -> None:
        """Check what can be said of somebody's skills only beside the house rules."""
        self.check_skills(skills := list(skills))
        common = {s.name for s in (*self.every_servant.skills, *self.every_master.skills)}
        names = [*(skill.name for skill in skills), *self.items, *common]
        once_each(names, Message("grail.what.skills_or_items"))


def _with_ranks(sheet: Any, ranks: Any) -> Any:
    sheet = {"sheet": sheet} if isinstance(sheet, str) else sheet
    return {**sheet, "ranks": ranks} if isinstance(sheet, dict) else sheet


class GrailCampaign(Setup):
    camps: tuple[CampSheet, ...] = Field(alias="camp", min_length=2, max_length=30)
    extras: tuple[Extra, ...] = Field(default=(), alias="character", max_length=100)

    @field_validator("camps", "extras", mode="before")
    @classmethod
    def _by_its_ranks(cls, given: Any, info: Any) -> Any:
        """Hand the campaign's table of ranks to each sheet, which reads its stats by that."""
        ranks = info.data.get("ranks", RANKS)
        if ranks == RANKS or not isinstance(given, list):
            return given
        if info.field_name == "extras":
            return [_with_ranks(each, ranks) for each in given]
        return [
            camp | {r: _with_ranks(camp[r], ranks) for r in ("master", "servant") if r in camp}
            if isinstance(camp, dict)
            else camp
            for camp in given
        ]

    @property
    def setup(self) -> Setup:
        return Setup.model_validate(self.model_dump(exclude=_ROSTER))

    @model_validator(mode="after")
    def _roster_is_playable(self) -> Self:
        if self.day > self.days:
            raise Illegal("grail.day_past_end", day=self.day, last=self.days)
        entered = [camp.name for camp in self.camps] + [extra.name for extra in self.extras]
        once_each(entered, Message("grail.what.camps"))
        players = [camp for camp in self.camps if camp.player]
        if len(players) != 1:
            raise Illegal("grail.one_player", count=len(players))
        rivals = (camp for camp in self.camps if camp.servant and not (camp.out or camp.player))
        if players[0].out or not any(rivals):
            raise Illegal("grail.over_already")
        held = [camp.skills for camp in self.camps] + [each.every_skill for each in self.extras]
        common = (*self.every_servant.skills, *self.every_master.skills)
        skills = [*(skill for each in held for skill in each), *common]
        names = [*(n for s in skills for n in (s.name, s.counted_as)), *self.items]
        names += self.state_skills
        for named in (effect.skill for skill in skills for effect in skill.effects if effect.skill):
            require(named, names, Message("grail.what.skill_to_cancel"))
        for each in held:
            self.check_holder(each)
        for camp in self.camps:
            self._check_standing(camp)
        return self

    def _check_standing(self, camp: CampSheet) -> None:
        for item in camp.items:
            require(item, self.items, Message("grail.what.item_of", camp=camp.name))
        house = self.house
        for effect in (effect for skill in camp.skills for effect in skill.standing):
            house = house.for_one(effect.house) if effect.house else house
        cap = camp.servant.level * house.mana_per_level if camp.servant else 0
        if camp.servant and (camp.servant.mana or 0) > cap:
            raise Illegal("grail.mana_over_cap", camp=camp.name, cap=cap)
        if (camp.seals or 0) > house.seals:
            raise Illegal("grail.seals_over_cap", camp=camp.name, most=house.seals)
        others = {other.name: other for other in self.camps if other is not camp}
        for name, stance in camp.stances.items():
            require(name, others, Message("grail.what.camp_in_stances", camp=camp.name))
            if others[name].stances.get(camp.name, stance) != stance:
                raise Illegal("grail.stances_disagree", one=camp.name, other=name)
