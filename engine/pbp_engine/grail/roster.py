"""Characters and camps, as the campaign file states them."""

from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from pbp_engine.books.sheets import MOST_VALUES, BookName, Entry, key_of
from pbp_engine.grail.house import Stance, Temperament
from pbp_engine.grail.pasted import sheet_in
from pbp_engine.grail.skills import SEAL_WORDS, Skill
from pbp_engine.grail.stats import BY_SPELLING, RANKS, STATS, Stats, six_stats
from pbp_engine.message import Illegal, Message
from pbp_engine.schema import Name, Strict, Whole, require

Role = Literal["master", "servant", "other"]
Known = Literal["hidden", "nothing", "met", "stats", "all"]

SPELLINGS: dict[str, tuple[str, ...]] = {
    **{word: (stat,) for word, stat in BY_SPELLING.items()},
    **dict.fromkeys(("level", "lv", "レベル", "레벨"), ("level",)),
    **dict.fromkeys(("mana", "貯蔵魔力", "저장마력"), ("mana",)),
    **dict.fromkeys(("魔力", "마력"), ("mana", "mag")),
    **dict.fromkeys(SEAL_WORDS, ("seals",)),
}
"""Each word stands for the first of these values of the rules that a character has."""


def once_each(names: Iterable[str], what: Message) -> None:
    names = list(names)
    for name in names:
        if names.count(name) > 1:
            raise Illegal("grail.named_twice", what=what, name=name)


def _limited(skill: Skill) -> Skill:
    bounded = skill.uses or skill.cost or skill.condition or skill.cooldown is not None
    if "retreat" in skill.kinds and not bounded and skill.chance is None:
        raise Illegal("grail.endless_retreat", name=skill.name)
    return skill


def _as_a_phantasm(skill: Skill) -> Skill:
    """A Noble Phantasm has to be released, unless it says that it is always on."""
    return _limited(skill.timed(declared=skill.timing != "always"))


class Abilities(Strict):
    """These are what a sheet has beside its name and numbers."""

    skills: tuple[Skill, ...] = Field(default=(), max_length=50)
    values: dict[BookName, Entry] = Field(default_factory=dict, max_length=MOST_VALUES - 10)

    @field_validator("skills")
    @classmethod
    def _timed(cls, skills: tuple[Skill, ...]) -> tuple[Skill, ...]:
        return tuple(_limited(skill.timed(declared=False)) for skill in skills)

    @field_validator("values")
    @classmethod
    def _are_not_the_rules_own(cls, values: dict[str, Entry]) -> dict[str, Entry]:
        if taken := next((name for name in values if key_of(name) in SPELLINGS), None):
            raise Illegal("grail.value_is_built_in", name=taken)
        return values


class CharacterSheet(Abilities):
    name: Name
    level: Whole = Field(ge=1, le=9999)
    stats: Stats
    traits: tuple[Name, ...] = ()
    true_name: Name | None = None
    phantasm: Skill | None = None
    phantasms: tuple[Skill, ...] = Field(default=(), max_length=10)
    unruly: bool = False
    mana: Whole | None = Field(default=None, ge=-9999)
    notes: tuple[Annotated[str, Field(max_length=1000)], ...] = Field(default=(), max_length=200)

    @classmethod
    def in_keys(cls, data: Any) -> Any:
        """A sheet may be pasted: as a whole, or as `sheet` beside keys that go before it."""
        data = {"sheet": data} if isinstance(data, str) else data
        if isinstance(data, dict):
            data = dict(data)
            ranks = data.pop("ranks", RANKS)
            if isinstance(data.get("sheet"), str):
                data = sheet_in(data.pop("sheet"), ranks) | data
            if isinstance(data.get("notes"), str):
                data["notes"] = data["notes"].strip().splitlines()
            if isinstance(data.get("phantasm"), list):
                data["phantasms"] = [*data.pop("phantasm"), *data.get("phantasms", ())]
            if ranks is not RANKS and "stats" in data:
                data["stats"] = six_stats(data["stats"], ranks)
        return data

    @field_validator("phantasm")
    @classmethod
    def _released(cls, phantasm: Skill | None) -> Skill | None:
        return phantasm and _as_a_phantasm(phantasm)

    @field_validator("phantasms")
    @classmethod
    def _each_released(cls, phantasms: tuple[Skill, ...]) -> tuple[Skill, ...]:
        return tuple(map(_as_a_phantasm, phantasms))

    @cached_property
    def noble_phantasms(self) -> tuple[Skill, ...]:
        return (*filter(None, [self.phantasm]), *self.phantasms)

    @cached_property
    def every_skill(self) -> tuple[Skill, ...]:
        return (*self.skills, *self.noble_phantasms)

    @cached_property
    def edition(self) -> object:
        """The edition tells this sheet from what an edit makes of it, and is quick to hash."""
        return object()

    @property
    def numbers(self) -> dict[str, int]:
        return {"level": self.level, **dict(zip(STATS, self.stats, strict=True))}

    def changed(self, **changes: Any) -> "CharacterSheet":
        """Make a new sheet. A copy would keep all that has been cached for this one."""
        kept = {key: getattr(self, key) for key in CharacterSheet.model_fields}
        return CharacterSheet.model_validate(kept | changes)


class Extra(CharacterSheet):
    """An extra belongs to no camp, and stays off the stage until the GM or a skill brings it on."""

    role: Role = "other"
    known: Known = "hidden"


class CampSheet(Strict):
    name: Name
    player: bool = False
    temperament: Temperament = "cautious"
    master: CharacterSheet | None = None
    servant: CharacterSheet | None = None
    seals: Whole | None = Field(default=None, ge=0)
    items: tuple[Name, ...] = ()
    stances: dict[Name, Stance] = Field(default={})
    known: Known = "nothing"
    known_skills: tuple[Name, ...] = ()
    out: bool = False

    @property
    def members(self) -> dict[Role, CharacterSheet]:
        both: dict[Role, CharacterSheet | None] = {"servant": self.servant, "master": self.master}
        return {role: sheet for role, sheet in both.items() if sheet}

    @cached_property
    def skills(self) -> tuple[Skill, ...]:
        return tuple(skill for sheet in self.members.values() for skill in sheet.every_skill)

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        if not self.members:
            raise Illegal("grail.empty_camp", camp=self.name)
        if self.master and (self.master.unruly or self.master.mana is not None):
            raise Illegal("grail.servants_only", key="unruly" if self.master.unruly else "mana")
        if self.seals and not self.master:
            raise Illegal("grail.seals_without_master", camp=self.name)
        names = [skill.name for skill in self.skills]
        once_each(names, Message("grail.what.skills"))
        for name in self.known_skills:
            require(name, names, Message("grail.what.known_skill"))
        return self
