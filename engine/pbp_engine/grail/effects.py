"""What a skill, a Noble Phantasm, an item or a state can do, as data."""

from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from pbp_engine.books.changes import Changes
from pbp_engine.books.sheets import CEILING, Source, key_of, number_in
from pbp_engine.expressions.syntax import parse
from pbp_engine.grail.people import is_on_the_enemys_side
from pbp_engine.grail.stats import Rank, Stat, Stats, stat_named
from pbp_engine.message import Illegal, Message
from pbp_engine.schema import Name, Strict, require

_LoneMoment = Literal["dawn", "dusk", "before_action", "before_talk", "before_mana", "fallen"]
_BattleMoment = Literal["battle", "compared", "won", "lost", "after_battle"]
Moment = Literal[_LoneMoment, "meeting", "scouted", "after_action", "after_roll", _BattleMoment]
Timing = Literal["always", "prepare", "roll", "reaction", "defeat", "day", "action", "any"] | Moment
_Standing = Literal[
    "stat", "rate", "rate_per_win", "floor", "ceiling", "fix", "compare", "weigh", "ban",
    "choose_third", "reroll_third", "reroll_result", "retreat", "instant_death", "ward",
    "cancel", "reduce", "boost", "hold", "forbid", "conceal", "upkeep", "action", "rule",
    "support", "take_seal",
]  # fmt: skip
_OneOff = Literal[
    "mana", "seals", "item", "learn", "state", "set", "say", "summon", "survive", "fall",
    "reroll_action", "lock", "recharge", "copy", "stance",
]  # fmt: skip
Kind = Literal[_Standing, _OneOff]
StatGroup = Literal["all", "our_pick", "their_pick", "third"]

MOMENTS: tuple[Moment, ...] = get_args(Moment)
BATTLE_MOMENTS: tuple[Moment, ...] = get_args(_BattleMoment)
LONE_MOMENTS: tuple[Moment, ...] = get_args(_LoneMoment)
"""There is no enemy at these."""
RARE_SUMS = frozenset({"ceiling", "fix", "compare", "weigh", "ban"})
IN_THE_SUMS = frozenset({"stat", "rate", "rate_per_win", "floor", "choose_third"}) | RARE_SUMS
ON_POWERS = frozenset({"lock", "recharge", "copy"})
"""These kinds happen once, to the powers that their target has."""
ANSWERS = frozenset({"cancel", "reduce", "boost"})
"""These kinds work on other powers."""
ONE_OFF = frozenset(get_args(_OneOff))
"""These kinds happen once, where the others hold for a while."""

BARS_IN_BATTLE = ("retreat", "seals", "phantasm", "item", "skill", "support", "subs")
_BARS_BY_DAY = (
    "main", "sub", "scout", "craft", "rest", "soul_eating", "raid", "talk", "negotiate", "leave",
    "attack", "meeting", "onlooker", "lucky", "bad",
)  # fmt: skip
_SECRETS = ("stats", "skills", "true_name")
_SCALED = ("rate", "stat", "instant_death")
WHATS: dict[str, tuple[str, ...]] = {
    "compare": ("win", "draw", "loss", "reverse"),
    "weigh": ("total", "level", "base", "seals"),
    "forbid": (*BARS_IN_BATTLE, *_BARS_BY_DAY),
    "conceal": _SECRETS,
    "learn": _SECRETS,
    "reduce": _SCALED,
    "boost": _SCALED,
    "stance": ("hostile", "neutral", "friendly", "truce", "allied"),
}
"""Each of these kinds takes one of its words as `what`."""

_GROUPS = {
    key_of(word): group
    for group, words in {
        "all": ("all", "全", "全て", "すべて", "전체", "모두"),
        "our_pick": ("our_pick", "自分の選択", "자신의선택"),
        "their_pick": ("their_pick", "相手の選択", "상대의선택"),
        "third": ("third", "三つ目", "세번째"),
    }.items()
    for word in words
}


def _sum(given: Any) -> int | str:
    if type(given) not in (int, str):
        raise Illegal("engine.not_whole")
    number = given if isinstance(given, int) else number_in(given)
    if number is None:
        return parse(given.strip()).typed
    if abs(number) > CEILING:
        raise Illegal("grail.sum_out_of_range", least=-CEILING, most=CEILING)
    return number


def between(least: int, most: int) -> BeforeValidator:
    """Check a number that may also be given as an expression."""

    def checked(given: Any) -> int | str:
        if isinstance(value := _sum(given), int) and not least <= value <= most:
            raise Illegal("grail.sum_out_of_range", least=least, most=most)
        return value

    return BeforeValidator(checked)


Sum = Annotated[int | str, BeforeValidator(_sum)]
"""A sum is a whole number, or an expression that gives one."""
Count = Annotated[int | str, between(0, CEILING)]
Chance = Annotated[int | str, between(0, 100)]


class Shape(NamedTuple):
    usual: tuple[Timing, ...]
    """The first of these that suits a skill is its default timing."""
    needs: tuple[str, ...] = ()
    may_have: tuple[str, ...] = ()
    rare: tuple[Timing, ...] = ()
    """The effect can work at these times too."""

    @property
    def timings(self) -> tuple[Timing, ...]:
        return self.usual + self.rare


IN_BATTLE: tuple[Timing, ...] = ("always", "roll", "prepare")
_EARLY: tuple[Timing, ...] = ("always", "prepare")
_LATE: tuple[Timing, ...] = ("roll", "reaction")
_REACTING: tuple[Timing, ...] = ("reaction",)
_USED: tuple[Timing, ...] = ("day", "prepare")
_ANY_USE: tuple[Timing, ...] = (*_LATE, "defeat", *MOMENTS, "action", "any")
_AIMED = ("enemy", "target")
_FILTERS = ("skill", "tag", "rank", "source")
_SCALING = ("amount", "points", "what", *_FILTERS)
_OF_POWERS = ("choose", *_AIMED, *_FILTERS)
_OF_A_FIGHTER = ("level", "stats", "amount", "times")
_SHAPES: dict[Kind, Shape] = {
    "stat": Shape(("always", "prepare", "roll"), ("stat", "amount"), ("enemy", "own"), _REACTING),
    "rate": Shape(IN_BATTLE, ("amount",), ("enemy", "sweeps"), _REACTING),
    "rate_per_win": Shape(IN_BATTLE, ("amount",), (), _REACTING),
    "floor": Shape(IN_BATTLE, ("amount",), ("sweeps",), _REACTING),
    "ceiling": Shape(IN_BATTLE, ("amount",), ("sweeps",), _REACTING),
    "fix": Shape(IN_BATTLE, ("amount",), (), _REACTING),
    "compare": Shape(IN_BATTLE, ("what",), ("stat", "times"), _REACTING),
    "weigh": Shape(IN_BATTLE, ("what", "amount"), (), _REACTING),
    "ban": Shape(_EARLY, ("stat",), ("enemy",)),
    "choose_third": Shape(_EARLY, (), ("stat",)),
    "reroll_third": Shape(("roll",)),
    "reroll_result": Shape(("defeat",)),
    "retreat": Shape(("defeat",)),
    "instant_death": Shape(("roll", "prepare"), ("amount",), (), _REACTING),
    "ward": Shape(_EARLY, (), (), _LATE),
    "cancel": Shape(_EARLY, (), _FILTERS, _LATE),
    "reduce": Shape(("always", "reaction"), (), _SCALING, ("prepare", "roll")),
    "boost": Shape(IN_BATTLE, (), _SCALING, _REACTING),
    "hold": Shape(IN_BATTLE, (), ("amount",), _REACTING),
    "forbid": Shape(("always", "prepare", "roll"), ("what",), ("enemy",), _REACTING),
    "conceal": Shape(("always",), (), ("what",)),
    "upkeep": Shape(("always",), ("amount",)),
    "action": Shape(("always", "day"), ("action", "amount"), ("enemy",)),
    "rule": Shape(("always",), ("house",)),
    "support": Shape((*IN_BATTLE, "defeat"), (), (), ("reaction", *MOMENTS)),
    "take_seal": Shape(IN_BATTLE, (), (), _REACTING),
    "mana": Shape(_USED, ("amount",), _AIMED, _ANY_USE),
    "seals": Shape(_USED, ("amount",), _AIMED, _ANY_USE),
    "item": Shape(_USED, ("item",), ("amount", *_AIMED), _ANY_USE),
    "learn": Shape(_USED, (), ("amount", "what", *_AIMED), _ANY_USE),
    "state": Shape(_USED, ("state",), _AIMED, _ANY_USE),
    "set": Shape(_USED, ("set",), ("target",), _ANY_USE),
    "say": Shape(_USED, ("text",), (), _ANY_USE),
    "summon": Shape(("prepare",), ("name",), _OF_A_FIGHTER, ("battle", *_LATE)),
    "survive": Shape(("lost",)),
    "fall": Shape(
        (), (), _AIMED, ("day", *LONE_MOMENTS, "after_action", *BATTLE_MOMENTS[2:], "action")
    ),
    "reroll_action": Shape(("after_roll",), (), ("action",)),
    "lock": Shape(_USED, (), _OF_POWERS, _ANY_USE),
    "recharge": Shape(_USED, (), ("amount", *_OF_POWERS), _ANY_USE),
    "copy": Shape(_USED, (), ("amount", "times", *_AIMED, *_FILTERS), _ANY_USE),
    "stance": Shape(("action",), ("what",), _AIMED, ("day", *MOMENTS)),
}  # fmt: skip
_LASTING = Shape(_USED, (), _AIMED, _ANY_USE)
_KEYS = (
    "amount", "points", "stat", "enemy", "target", "action", *_FILTERS, "house", "item", "state",
    "set", "text", "name", "level", "stats", "what", "times", "sweeps", "own", "choose",
)  # fmt: skip


def keys_of(kind: object, *, lasts: bool) -> set[str]:
    """Give the keys that an effect of this kind can have, by whether it `lasts`."""
    shape = next((shape for each, shape in _SHAPES.items() if each == kind), Shape(()))
    keys = {"kind", "if", *shape.needs, *shape.may_have}
    if "always" in shape.usual or kind in ("state", "lock", "stance"):
        keys |= {"days", "until", *(_AIMED if lasts else ())}
    return keys | {"on", "chance"} if lasts or kind in ONE_OFF else keys


class Effect(Strict):
    kind: Kind
    amount: Sum = 0
    stat: Annotated[
        Stat | StatGroup | None,
        BeforeValidator(lambda word: word and (_GROUPS.get(key_of(str(word))) or stat_named(word))),
    ] = None
    enemy: bool = False
    action: Name | None = None
    skill: Name | None = None
    condition: Source | None = Field(default=None, alias="if")
    on: Moment | None = None
    chance: Chance | None = None
    days: Count | None = None
    until: Count | None = None
    target: Name | None = None
    points: Sum = 0
    tag: Name | None = None
    rank: Rank | None = None
    source: Literal["skill", "phantasm", "item", "state"] | None = None
    house: dict[str, Any] | None = None
    item: Name | None = None
    state: Name | None = None
    set: Changes = ()
    text: str = Field(default="", max_length=400)
    name: Name | None = None
    level: Annotated[int | str, between(1, CEILING)] | None = None
    stats: Stats | None = None
    what: Name | None = None
    times: Annotated[int | str, between(1, 10)] | None = None
    sweeps: bool = False
    """True if it counts even after three wins or three losses."""
    own: bool = False
    """True if it changes its owner's stat, which as a sub's counts only in part."""
    choose: bool = False

    @cached_property
    def lasts(self) -> bool:
        """Say whether it is laid as a state. The days of a lock or a truce are their own."""
        is_timed = self.days is not None or self.until is not None
        return is_timed and self.kind not in ("lock", "stance")

    @cached_property
    def all_day(self) -> bool:
        """Say whether it holds apart from any battle's sums."""
        if self.kind == "forbid":
            return self.what not in BARS_IN_BATTLE
        return self.kind in ("upkeep", "action", "rule", "conceal")

    @cached_property
    def one_off(self) -> bool:
        """Laying a lasting effect on somebody happens once, whatever that effect is."""
        return self.lasts or self.kind in ONE_OFF

    @property
    def filters(self) -> bool:
        return bool(self.tag or self.rank or self.source)

    @property
    def sources(self) -> list[str]:
        """List its expressions."""
        sums = self.amount, self.points, self.chance, self.days, self.until, self.level
        return [each for each in (self.condition, *sums, self.times) if isinstance(each, str)]

    @property
    def _own_shape(self) -> Shape:
        if self.kind == "forbid" and self.all_day and not self.lasts:
            return Shape(("always",))
        return _LASTING if self.lasts else _SHAPES[self.kind]

    @property
    def needs_an_enemy(self) -> bool:
        return self.enemy or is_on_the_enemys_side(self.target or "")

    @property
    def shape(self) -> Shape:
        """Say at which times a skill with this effect can be used."""
        if self.on in (*LONE_MOMENTS, "meeting", "scouted"):
            return Shape(("always", self.on))
        if self.on in BATTLE_MOMENTS:
            before = _EARLY if self.on == "battle" else IN_BATTLE
            return Shape((*before, self.on), (), (), () if self.on == "battle" else _REACTING)
        if self.on:
            return Shape(("always", self.on, "day"), (), (), ("roll", "prepare", "action"))
        if self.one_off and self.needs_an_enemy:  # by day there is no enemy
            usual, _, _, rare = self._own_shape
            usual, rare = (
                tuple(t for t in each if t not in ("day", "any")) for each in (usual, rare)
            )
            return Shape(usual, rare=rare)
        return self._own_shape

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        shape = _SHAPES[self.kind]
        allowed = shape.needs + shape.may_have + (_AIMED if self.lasts else ())
        for key in _KEYS:
            if key in shape.needs and not getattr(self, key):
                raise Illegal("grail.effect_needs", kind=self.kind, key=key)
            if key not in allowed and getattr(self, key):
                raise Illegal("grail.effect_takes_no", kind=self.kind, key=key)
        if self.kind in ("reduce", "boost") and not (self.amount or self.points):
            raise Illegal("grail.effect_needs", kind=self.kind, key="amount")
        if self.kind == "state" and not self.lasts:
            raise Illegal("grail.effect_needs", kind=self.kind, key="days")
        if self.what:
            require(self.what, WHATS[self.kind], Message("grail.what.of_kind", kind=self.kind))
        if self.kind in ("ban", "choose_third") and self.stat:
            stat_named(self.stat)
        if self.kind in ("copy", "stance") and not (self.enemy or self.target):
            raise Illegal("grail.effect_needs", kind=self.kind, key="enemy")
        if self.own and self.enemy and not self.lasts:
            raise Illegal("grail.one_of_two", one="own", other="enemy")
        percents = ("floor", "ceiling", "fix", "instant_death")
        is_percent = self.kind in percents and isinstance(self.amount, int)
        if is_percent and not 0 < int(self.amount) <= 100:
            raise Illegal("grail.percentage", kind=self.kind)
        return self

    @model_validator(mode="after")
    def _is_timely(self) -> Self:
        if self.lasts and not (self.kind == "state" or "always" in _SHAPES[self.kind].usual):
            raise Illegal("grail.effect_takes_no", kind=self.kind, key="days")
        if self.days is not None and self.until is not None:
            raise Illegal("grail.one_of_two", one="days", other="until")
        if self.enemy and self.target:
            raise Illegal("grail.one_of_two", one="enemy", other="target")
        for key in ("on", "chance"):
            if getattr(self, key) is not None and not self.one_off:
                raise Illegal("grail.holds_throughout", kind=self.kind, key=key)
        if self.on and self.on not in (timings := self._own_shape.timings):
            possible = [timing for timing in timings if timing in MOMENTS]
            raise Illegal("grail.wrong_moment", kind=self.kind, on=self.on, possible=possible)
        return self
