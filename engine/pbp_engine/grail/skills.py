"""Skills, Noble Phantasms and items, as data. All three are a `Skill`."""

from functools import cached_property
from typing import Self

from pydantic import Field, model_validator

from pbp_engine.books.sheets import Source, key_of
from pbp_engine.expressions.comments import has_dice
from pbp_engine.grail.effects import (
    ANSWERS,
    IN_BATTLE,
    IN_THE_SUMS,
    LONE_MOMENTS,
    MOMENTS,
    ON_POWERS,
    RARE_SUMS,
    Chance,
    Count,
    Effect,
    Kind,
    Shape,
    Timing,
)
from pbp_engine.grail.picks import pick_facts_in
from pbp_engine.grail.stats import Rank, StatName
from pbp_engine.message import Illegal
from pbp_engine.schema import Name, Strict, Whole

SEAL_WORDS = ("seals", "seal", "令呪", "령주")
_NEVER_PLAIN = {"rule", "summon", "reduce", "boost", "forbid", "conceal"} | RARE_SUMS | ON_POWERS
_OF_THE_PICKS = {"stat", "rate", "rate_per_win", "floor", "support"} | RARE_SUMS - {"ban"}
OUTSIDE_A_BATTLE = ("day", "action", "any", *LONE_MOMENTS, "meeting", "scouted", "after_action")


class Condition(Strict):
    picked: StatName | None = None
    enemy_trait: Name | None = None
    enemy_higher: bool = False
    at_home: bool = False


_FREE_TEXT = Shape(IN_BATTLE, rare=("reaction", "day", "action"))
_NO_CONDITION = Condition.model_construct()


class Skill(Strict):
    name: Name
    aliases: tuple[Name, ...] = ()
    timing: Timing | None = None
    mana: Count = 0
    uses: Whole | None = Field(default=None, ge=1)
    """The skill can be used this often in the whole war."""
    when: Condition = Condition()
    effects: tuple[Effect, ...] = Field(default=(), max_length=50)
    text: str = Field(default="", max_length=200)
    """The text describes the skill. If it has no effects, the GM rules on its worth."""
    condition: Source | None = Field(default=None, alias="if")
    cooldown: Count | None = None
    """The skill rests for the day on which it is used, and for so many more."""
    chance: Chance | None = None
    cost: dict[Name, Count] = Field(default_factory=dict, max_length=10)
    """Beside mana it costs so much of each of these: seals, an item or one of the GM's values."""
    tags: tuple[Name, ...] = ()
    rank: Rank | None = None
    pierces: bool = False
    """True if no enemy can cancel or reduce it."""
    group: Name | None = None
    """Skills of one group are ways to use one power, and so share its uses and its rest."""

    @cached_property
    def counted_as(self) -> str:
        return self.group or self.name

    @cached_property
    def timings(self) -> tuple[Timing | None, ...]:
        return ("day", "prepare", "roll") if self.timing == "any" else (self.timing,)

    @cached_property
    def is_aimed(self) -> bool:
        """Say whether using it as the day's action needs an enemy."""
        return any(each.needs_an_enemy for each in self.one_offs)

    @cached_property
    def kinds(self) -> frozenset[Kind]:
        """These are the kinds of its effects, but for those that it lays on somebody."""
        return frozenset("state" if effect.lasts else effect.kind for effect in self.effects)

    @cached_property
    def conditional(self) -> bool:
        return vars(self.when) != vars(_NO_CONDITION)

    @cached_property
    def free_text(self) -> bool:
        return self.kinds <= {"support"}

    @cached_property
    def standing(self) -> tuple[Effect, ...]:
        """These effects hold for as long as the skill is in force."""
        return tuple(effect for effect in self.effects if not effect.one_off)

    @cached_property
    def in_battle(self) -> tuple[Effect, ...]:
        return tuple(effect for effect in self.standing if not effect.all_day)

    @cached_property
    def by_aim(self) -> dict[tuple[str, str | None, bool], list[Effect]]:
        """Group the standing effects by kind, action and whether they are an enemy's."""
        groups: dict[tuple[str, str | None, bool], list[Effect]] = {}
        for effect in self.standing:
            groups.setdefault((effect.kind, effect.action, effect.enemy), []).append(effect)
        return groups

    @cached_property
    def one_offs(self) -> tuple[Effect, ...]:
        return tuple(effect for effect in self.effects if effect.one_off)

    @cached_property
    def sources(self) -> list[str]:
        """List its own expressions, apart from those of its effects."""
        sums = self.condition, self.mana, self.cooldown, self.chance, *self.cost.values()
        return [each for each in sums if isinstance(each, str)]

    @cached_property
    def plain(self) -> bool:
        """True if it works by fixed numbers alone, so that its sums can be remembered."""
        fixed = not (self.sources or self.cost or self.group or self.chance is not None)
        return fixed and not any(
            each.sources or each.filters or each.own or each.sweeps or each.kind in _NEVER_PLAIN
            for each in self.effects
        )

    @cached_property
    def waits_for_the_picks(self) -> bool:
        """True if its condition asks about the picks, and some of its effects cannot wait."""
        at_once = self.kinds - IN_THE_SUMS - ANSWERS - {"support"}
        is_later = all(each.on for each in self.effects if each.kind in at_once or each.lasts)
        return bool(self.condition and pick_facts_in(self.condition)) and not is_later

    @cached_property
    def seal_cost(self) -> int | str:
        return next((n for name, n in self.cost.items() if key_of(name) in SEAL_WORDS), 0)

    @cached_property
    def limited(self) -> bool:
        """True if using it now may mean doing without it later."""
        return bool(self.mana or self.uses or self.cost or self.cooldown is not None)

    @cached_property
    def is_a_gamble(self) -> bool:
        """True if what it does is left to chance, so that no forecast can be made of it."""
        sources = [*self.sources, *(each for effect in self.effects for each in effect.sources)]
        return self.chance is not None or any(map(has_dice, sources))

    @cached_property
    def moments(self) -> frozenset[str]:
        """It does something at these moments. Only a skill that is `timed` knows them."""
        named = self.timing, *(effect.on for effect in self.effects)
        return frozenset(each for each in named if each in (*MOMENTS, "reaction"))

    def timed(self, *, declared: bool) -> Self:
        """Check the timing or fill it in. An item or a Noble Phantasm is `declared`."""
        shapes = [effect.shape for effect in self.effects] or [_FREE_TEXT]
        possible = [t for t in shapes[0].timings if all(t in shape.timings for shape in shapes)]
        if declared or self.limited or (self.free_text and self.timing is None):
            possible = [timing for timing in possible if timing != "always"]
        if self.conditional:
            possible = [t for t in possible if t not in OUTSIDE_A_BATTLE]
        if self.free_text:
            possible = [timing for timing in possible if timing not in MOMENTS]
        moments = {effect.on for effect in self.effects}
        usual = [t for t in possible if all(t in shape.usual for shape in shapes)]
        # If every effect names the same moment, that moment is the default timing.
        at_once = [t for t in possible if moments == {t} and not declared]
        chosen = [t for t in possible if t not in MOMENTS]
        keeps_on = "always" in usual and self.chance is None
        default = next(iter(["always"] if keeps_on else [*at_once, *usual, *chosen]), None)
        if not possible:
            raise Illegal("grail.no_timing", name=self.name)
        if (timing := self.timing or default) not in possible:
            raise Illegal("grail.wrong_timing", name=self.name, timing=timing, possible=possible)
        all_day = [effect.kind for effect in self.standing if effect.all_day]
        if timing == "always" and self.chance is not None and all_day:
            raise Illegal("grail.effect_takes_no", kind=all_day[0], key="chance")
        return self if timing == self.timing else self.model_copy(update={"timing": timing})

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if self.free_text and not self.text:
            raise Illegal("grail.does_nothing", name=self.name)
        if self.when.picked and not self.kinds <= _OF_THE_PICKS:
            raise Illegal("grail.picked_unsuited")
        all_day = any(effect.all_day for effect in self.standing)
        if self.conditional and (all_day or (self.kinds == {"mana"} and not self.timing)):
            raise Illegal("grail.when_outside_battle")
        return self
