"""Skills, Noble Phantasms and items, as data. All three are a `Skill`."""

from functools import cached_property
from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from pbp_engine.grail.stats import StatName
from pbp_engine.message import Illegal
from pbp_engine.schema import Name, Strict, Whole

Timing = Literal["always", "prepare", "roll", "defeat", "day"]
Kind = Literal[
    "stat", "rate", "rate_per_win", "floor", "choose_third", "reroll_third", "reroll_result",
    "retreat", "instant_death", "ward", "cancel", "upkeep", "action", "mana", "support",
    "take_seal",
]  # fmt: skip


class _Shape(NamedTuple):
    timings: tuple[Timing, ...]
    """The effect can work at these times. The first that suits a skill is its default."""
    needs: tuple[str, ...] = ()
    may_have: tuple[str, ...] = ()


_IN_BATTLE: tuple[Timing, ...] = ("always", "roll", "prepare")
_SHAPES: dict[Kind, _Shape] = {
    "stat": _Shape(("always", "prepare", "roll"), ("stat", "amount"), ("enemy",)),
    "rate": _Shape(_IN_BATTLE, ("amount",)),
    "rate_per_win": _Shape(_IN_BATTLE, ("amount",)),
    "floor": _Shape(_IN_BATTLE, ("amount",)),
    "choose_third": _Shape(("always", "prepare")),
    "reroll_third": _Shape(("roll",)),
    "reroll_result": _Shape(("defeat",)),
    "retreat": _Shape(("defeat",)),
    "instant_death": _Shape(("roll", "prepare"), ("amount",)),
    "ward": _Shape(("always", "prepare")),
    "cancel": _Shape(("always", "prepare"), (), ("skill",)),
    "upkeep": _Shape(("always",), ("amount",)),
    "action": _Shape(("always", "day"), ("action", "amount")),
    "mana": _Shape(("day", "prepare"), ("amount",)),
    "support": _Shape((*_IN_BATTLE, "defeat")),
    "take_seal": _Shape(_IN_BATTLE),
}


class Effect(Strict):
    kind: Kind
    amount: Whole = Field(default=0, ge=-9999, le=9999)
    stat: StatName | None = None
    enemy: bool = False
    action: Name | None = None
    skill: Name | None = None

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        shape = _SHAPES[self.kind]
        for key in ("amount", "stat", "enemy", "action", "skill"):
            if key in shape.needs and not getattr(self, key):
                raise Illegal("grail.effect_needs", kind=self.kind, key=key)
            if key not in shape.needs + shape.may_have and getattr(self, key):
                raise Illegal("grail.effect_takes_no", kind=self.kind, key=key)
        if self.kind in ("floor", "instant_death") and not 0 < self.amount <= 100:
            raise Illegal("grail.percentage", kind=self.kind)
        return self


class Condition(Strict):
    picked: StatName | None = None
    enemy_trait: Name | None = None
    enemy_higher: bool = False
    at_home: bool = False


class Skill(Strict):
    name: Name
    aliases: tuple[Name, ...] = ()
    timing: Timing | None = None
    mana: Whole = Field(default=0, ge=0, le=9999)
    uses: Whole | None = Field(default=None, ge=1)
    """The skill can be used this often in the whole war."""
    when: Condition = Condition()
    effects: tuple[Effect, ...] = ()
    text: str = Field(default="", max_length=200)
    """The text describes the skill. If it has no effects, the GM rules on its worth."""

    @cached_property
    def kinds(self) -> frozenset[Kind]:
        return frozenset(effect.kind for effect in self.effects)

    @cached_property
    def conditional(self) -> bool:
        return self.when != Condition()

    @cached_property
    def free_text(self) -> bool:
        return self.kinds <= {"support"}

    def amount(self, kind: Kind, action: str | None = None) -> int:
        if kind not in self.kinds:
            return 0
        return sum(e.amount for e in self.effects if e.kind == kind and e.action == action)

    def timed(self, *, declared: bool) -> Self:
        """Check the timing or fill it in. An item or a Noble Phantasm is `declared`."""
        shapes = [_SHAPES[effect.kind].timings for effect in self.effects] or [_IN_BATTLE]
        possible = [timing for timing in shapes[0] if all(timing in shape for shape in shapes)]
        if declared or self.mana or self.uses or (self.free_text and self.timing is None):
            possible = [timing for timing in possible if timing != "always"]
        if not possible:
            raise Illegal("grail.no_timing", name=self.name)
        if self.timing not in (None, *possible):
            raise Illegal(
                "grail.wrong_timing", name=self.name, timing=self.timing, possible=possible
            )
        return self.model_copy(update={"timing": self.timing or possible[0]})

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if self.free_text and not self.text:
            raise Illegal("grail.does_nothing", name=self.name)
        if self.when.picked and not self.kinds <= {
            "stat",
            "rate",
            "rate_per_win",
            "floor",
            "support",
        }:
            raise Illegal("grail.picked_unsuited")
        if self.conditional and self.kinds & {"upkeep", "action", "mana"}:
            raise Illegal("grail.when_outside_battle")
        return self
