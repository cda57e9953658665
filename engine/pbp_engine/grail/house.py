"""Every number and table of the rules, as settings. The defaults are the rules as written."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from pbp_engine.books.changes import Changes
from pbp_engine.grail.effects import Chance, Count, Effect, Sum
from pbp_engine.grail.skills import Skill
from pbp_engine.message import Illegal, Message
from pbp_engine.schema import Name, Strict, Whole, require

Percent = Annotated[Whole, Field(ge=0, le=100)]
Amount = Annotated[Whole, Field(ge=0, le=9999)]
Change = Annotated[Whole, Field(ge=-9999, le=9999)]
Stance = Literal["hostile", "neutral", "friendly", "truce", "allied"]
Temperament = Literal["aggressive", "cautious", "scheming"]
StockAction = Literal["scout", "craft", "rest", "soul_eating", "raid", "other"]
STOCK_ACTIONS: tuple[StockAction, ...] = get_args(StockAction)
Step = Literal["events", "action", "talk", "mana"]
STEPS: tuple[Step, ...] = get_args(Step)
SealUse = Literal["retreat", "mana", "rate", "reroll", "command"]
FIRST_STANCES: tuple[Stance, ...] = ("friendly", "neutral", "hostile")
MEETINGS = ("meeting", "onlooker", "rivals_meet")
"""These rows can fix the stance, as in `meeting:hostile`."""
OWN_ROWS = ("attack", "meeting", "onlooker", "lucky", "bad", "nothing")
OTHERS_ROWS = ("rivals_meet", "lucky", "bad", "nothing")

BASE_RATES = {
    "0-0-3": 0, "0-1-2": 20, "1-0-2": 30, "0-2-1": 40, "0-3-0": 50,
    "1-1-1": 50, "1-2-0": 60, "2-0-1": 70, "2-1-0": 80, "3-0-0": 100,
}  # fmt: skip
_STANCE_WEIGHTS = {"friendly": 1, "neutral": 1, "hostile": 1}
_CONSENT = {
    "information": {"hostile": 0, "neutral": 50, "friendly": 100, "truce": 80, "allied": 100},
    "truce": {"hostile": 25, "neutral": 70, "friendly": 100, "truce": 100, "allied": 0},
    "alliance": {"hostile": 0, "neutral": 25, "friendly": 70, "truce": 60, "allied": 0},
    "ask_seal": {"hostile": 0, "neutral": 0, "friendly": 0, "truce": 0, "allied": 25},
}


class Temper(Strict):
    """A temper is how a camp that the GM plays makes up its mind."""

    scout: Amount
    craft: Amount
    raid: Amount
    """`scout`, `craft` and `raid` weigh its actions. `raid` grows by `impatience` a day."""
    raids_from: Percent
    """The camp raids from this chance of winning, which falls by `impatience` a day."""
    flees_below: Percent
    mana_kept: Change
    seals_kept: Amount
    eats_souls: bool
    allies: bool


_TEMPER_KEYS = list(Temper.model_fields)
_TEMPERS = {
    "aggressive": dict(zip(_TEMPER_KEYS, (20, 5, 40, 40, 0, -40, 0, True, False), strict=True)),
    "cautious": dict(zip(_TEMPER_KEYS, (30, 30, 15, 65, 15, 20, 1, False, False), strict=True)),
    "scheming": dict(zip(_TEMPER_KEYS, (40, 20, 25, 55, 0, 0, 1, True, True), strict=True)),
}


def over(defaults: dict[str, Any], given: Any) -> Any:
    """A table in the file changes only the keys that it names."""
    if not isinstance(given, dict):
        return given
    merged = dict(defaults)
    for key, value in given.items():
        require(key, defaults, Message("engine.key"))
        nested = isinstance(defaults[key], dict)
        merged[key] = over(defaults[key], value) if nested else value
    return merged


class Phase(Strict):
    """A phase is one step of the day, which the file may give by its kind alone."""

    step: Step
    name: Name | None = None
    actions: tuple[Name, ...] | None = Field(default=None, min_length=1)

    @classmethod
    def in_keys(cls, data: Any) -> Any:
        if isinstance(data, str):
            require(data, STEPS, Message("grail.what.step"))
            return {"step": data}
        return data

    @model_validator(mode="after")
    def _only_actions_are_listed(self) -> Self:
        if self.actions and self.step != "action":
            raise Illegal("grail.effect_takes_no", kind=self.step, key="actions")
        return self


class House(Strict):
    steps: tuple[Phase, ...] = Field(
        default=STEPS, min_length=1, max_length=20, validate_default=True
    )
    critical: Whole = Field(default=0, ge=0, le=50)
    fumble: Whole | None = Field(default=None, ge=51, le=100)

    supply: Sum | None = None
    upkeep: Sum | None = None
    battle_upkeep: Sum | None = None
    masterless_days: Amount | None = None
    mana_per_level: Amount = 3
    grail_supply: Count = 20
    upkeep_divisor: Whole = Field(default=2, ge=1)
    upkeep_rounding: Literal["down", "up"] = "down"
    battle_can_give_mana: bool = False
    shortfall_step: Whole = Field(default=20, ge=1)
    shortfall_penalty: Amount = 5
    vanish_below: Change = -100

    seals: Whole = Field(default=3, ge=0, le=20)
    seal_mana: Whole = Field(default=40, ge=1, le=9999)
    seal_rate: Percent = 20
    seal_prices: dict[str, Annotated[Whole, Field(ge=1, le=99)]] = dict.fromkeys(
        get_args(SealUse), 1
    )
    refusal_chance: Percent = 30
    free_text_rate: Percent = 10

    subs: Whole = Field(default=2, ge=0, le=3)
    item_stack: Whole = Field(default=1, ge=1, le=20)
    sub_divisor: Whole = Field(default=2, ge=1)
    sub_rounding: Literal["up", "down"] = "up"
    base_rates: dict[str, Percent] = BASE_RATES
    sweeps_take_modifiers: bool = False
    total: Literal["three", "six"] = "three"
    level: Literal["mean", "halved", "highest", "sum"] = "mean"

    actions: tuple[StockAction, ...] = STOCK_ACTIONS
    scout_chance: Chance = 50
    craft_chance: Chance | None = None
    craft_per_mag: Amount = 2
    rest_mana: Count = 20
    soul_eating_exposure: Chance = 50

    stance_weights: dict[str, Amount] = _STANCE_WEIGHTS
    consent: dict[str, dict[str, Percent]] = _CONSENT
    truce_days: Whole = Field(default=3, ge=1)
    others_fortune: Literal["thread", "rival"] = "thread"
    extension_days: Whole = Field(default=7, ge=1, le=999)

    gm_plays_rivals: bool = False
    impatience: Amount = 10
    temperaments: dict[str, Temper] = Field(default=_TEMPERS, validate_default=True)

    @field_validator(
        "base_rates", "stance_weights", "consent", "temperaments", "seal_prices", mode="before"
    )
    @classmethod
    def _partial(cls, given: Any, info: Any) -> Any:
        return over(cls.model_fields[info.field_name].default, given)

    @model_validator(mode="after")
    def _playable(self) -> Self:
        if not any(self.stance_weights.values()):
            raise Illegal("grail.no_stance_weight")
        if "rest" not in self.actions or len(set(self.actions)) < len(self.actions):
            raise Illegal("grail.bad_actions")
        return self

    @cached_property
    def phases_of(self) -> dict[Step, list[int]]:
        """Each kind of step comes at these places in the day."""
        return {kind: [at for at, p in enumerate(self.steps) if p.step == kind] for kind in STEPS}

    def succeeds(self, die: int, rate: int) -> bool:
        return die <= self.critical or (die <= rate and not self.fumbles(die))

    def fumbles(self, die: int) -> bool:
        return self.fumble is not None and die >= self.fumble

    def needs_a_roll(self, rate: int) -> bool:
        """With criticals, nothing is certain."""
        return 0 < rate < 100 or bool(self.fumble if rate else self.critical)

    def for_one(self, changes: Mapping[str, Any]) -> "House":
        """Give the rules as a skill changes them for its owner's camp."""
        for key in changes:
            require(key, OWN_RULES, Message("grail.what.own_rule"))
        stated = self.model_dump()
        return House.model_validate(over(stated, dict(changes)))


FORMULAS = (
    "supply", "upkeep", "battle_upkeep", "grail_supply", "scout_chance", "craft_chance",
    "rest_mana", "soul_eating_exposure",
)  # fmt: skip
"""These house rules can be expressions."""
OWN_RULES = (
    "supply", "upkeep", "battle_upkeep", "masterless_days", "mana_per_level", "grail_supply",
    "battle_can_give_mana", "shortfall_step", "shortfall_penalty", "vanish_below", "seals",
    "seal_mana", "seal_rate", "seal_prices", "refusal_chance", "subs", "item_stack", "sub_divisor",
    "level", "scout_chance", "craft_chance", "craft_per_mag", "rest_mana", "soul_eating_exposure",
    "critical", "fumble",
)  # fmt: skip


class Consequence(Strict):
    """A consequence is what an event, or an action of the GM's own, does to a camp."""

    text: str = Field(default="", max_length=400)
    mana: Change = 0
    seals: Whole = Field(default=0, ge=-20, le=20)
    item: Name | None = None
    lose_item: bool = False
    learn: bool = False
    exposed: bool = False
    attacked: bool = False
    set: Changes = ()


class Happening(Consequence):
    name: Name


class Action(Strict):
    name: Name
    aliases: tuple[Name, ...] = ()
    chance: Chance = 100
    success: Consequence = Consequence()
    failure: Consequence = Consequence()


class Item(Skill):
    craftable: bool = True
    kept: bool = False
    """True if using it does not use it up. One that is always on is never used."""


class Tables(Strict):
    own: tuple[Name, ...] = (
        "attack", "meeting", "meeting", "nothing", "lucky",
        "nothing", "nothing", "meeting", "onlooker", "bad",
    )  # fmt: skip
    others: tuple[Name, ...] = (
        "rivals_meet", "rivals_meet", "rivals_meet", "nothing", "lucky",
        "nothing", "nothing", "rivals_meet", "rivals_meet", "bad",
    )  # fmt: skip
    lucky: tuple[Name, ...] = ()
    bad: tuple[Name, ...] = ()

    @field_validator("own", "others")
    @classmethod
    def _ten_rows(cls, rows: tuple[str, ...]) -> tuple[str, ...]:
        if len(rows) != 10:
            raise Illegal("grail.ten_rows", count=len(rows))
        return rows


STOCK_ITEMS = (
    Item(name="mana_gem", effects=(Effect(kind="mana", amount=20),)),
    Item(name="war_charm", effects=(Effect(kind="rate", amount=5),)),
    Item(name="familiar", effects=(Effect(kind="action", action="scout", amount=20),)),
    Item(name="fate_die", effects=(Effect(kind="reroll_third"),)),
)
STOCK_FORTUNES = {
    "lucky": (
        Happening(name="ley_line", mana=20),
        Happening(name="rumour", learn=True),
        Happening(name="windfall", item="mana_gem"),
    ),
    "bad": (
        Happening(name="mana_leak", mana=-20),
        Happening(name="found_out", exposed=True),
        Happening(name="burglary", lose_item=True),
    ),
}
