"""What an expression can ask about the three stats of a battle, and sums that wait for them."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from pbp_engine.books.sheets import key_of
from pbp_engine.chance import Draw
from pbp_engine.expressions.binding import Lookup, Named, bind
from pbp_engine.expressions.operations import Value, number
from pbp_engine.expressions.syntax import parse
from pbp_engine.grail.stats import BY_SPELLING, Stat


def by_key(names: Mapping[str, tuple[str, ...]]) -> dict[str, str]:
    """Map each name's key, and those of its Japanese and Korean spellings, to the name."""
    return {key_of(word): name for name, words in names.items() for word in (name, *words)}


OF_A_STAT = {
    "picked": ("選択", "선택"),
    "our_pick": ("自分の選択", "자신의선택"),
    "their_pick": ("相手の選択", "상대의선택"),
    "third": ("三つ目", "세번째"),
    "won": ("優位", "우위"),
    "lost": ("劣位", "열위"),
    "our_value": ("自分の値", "자신의값"),
    "their_value": ("相手の値", "상대의값"),
    "compared": ("比較中", "비교중"),
}
COUNTS = {
    "wins": ("優位数", "우위수"),
    "draws": ("引分数", "무승부수"),
    "losses": ("劣位数", "열위수"),
    "margin": ("比較の差", "비교차"),
    "total_margin": ("合計戦力差", "합계전력차"),
}
OUTCOMES = ("won", "lost", "our_value", "their_value", "compared", *COUNTS)
_OF_A_STAT, _COUNTS = by_key(OF_A_STAT), by_key(COUNTS)


class Picks(NamedTuple):
    """These are the picks so far, as one side sees them."""

    our_pick: Stat | None = None
    their_pick: Stat | None = None
    third: Stat | None = None
    won: tuple[Stat, ...] = ()
    lost: tuple[Stat, ...] = ()
    values: tuple[tuple[int, int], ...] = ()
    """Each of the three compares our value with theirs."""
    compared: Stat | None = None
    """An effect that changes comparisons is asked about this one."""

    @classmethod
    def of(cls, stats: Sequence[Stat]) -> "Picks":
        return cls(*(*stats, None, None, None)[:3])  # type: ignore[arg-type]

    def turned(self) -> "Picks":
        values = [(theirs, ours) for ours, theirs in self.values]
        values = [*values[1::-1], *values[2:]]
        picks = self.their_pick, self.our_pick, self.third
        return Picks(*picks, self.lost, self.won, tuple(values), self.compared)

    def fact(self, name: str, stat: Stat | None) -> Value:
        values = dict(zip(self[:3], self.values, strict=False))
        if name in ("our_value", "their_value"):
            return values.get(stat, (0, 0))[name == "their_value"]
        if name in COUNTS:
            wins, losses = len(self.won), len(self.lost)
            margins = {each: ours - theirs for each, (ours, theirs) in values.items()}
            return {
                "wins": wins,
                "losses": losses,
                "draws": 3 - wins - losses,
                "margin": margins.get(self.compared, 0),
                "total_margin": sum(margins.values()),
            }[name]
        stats = self[:3] if name == "picked" else getattr(self, name)
        return stat in stats if isinstance(stats, tuple) else stat == stats


@lru_cache(maxsize=1024)
def pick_fact(key: str) -> tuple[str, Stat | None] | None:
    """Say which fact of the picks a name's key stands for, if any."""
    head, _, tail = key.partition(".")
    if head in _OF_A_STAT and tail in BY_SPELLING:
        return _OF_A_STAT[head], BY_SPELLING[tail]
    return (_COUNTS[key], None) if key in _COUNTS else None


@lru_cache(maxsize=1024)
def pick_facts_in(source: str) -> frozenset[str]:
    facts = (pick_fact(key_of(name)) for _, name in parse(source).spelt_names)
    return frozenset(fact[0] for fact in facts if fact)


def work_out(source: str, lookup: Lookup, dice_seed: str | None) -> Value:
    """Dice are drawn from `dice_seed`. Until there is any, each shows its middle face."""
    formula = bind(source, lookup)
    if not formula.pools:
        return formula.value
    draw = Draw(dice_seed or "", source)
    return formula.throw(lambda h: draw.face(h.sides) if dice_seed else (h.sides + 1) // 2).value


def scaled(amount: int, percent: int, points: int) -> int:
    """Change an amount's size, and never its sign. A fraction is dropped."""
    size = max(0, abs(amount) * max(0, 100 + percent) // 100 + points) if amount else 0
    return size if amount > 0 else -size


class Pending(NamedTuple):
    """A pending amount has all its other values, and waits for the picks."""

    amount: int | str
    conditions: tuple[str, ...] = ()
    named: tuple[tuple[str, Named], ...] = ()
    dice_seed: str | None = None
    scales: tuple[tuple[int, int], ...] = ()


@lru_cache(maxsize=16384)
def settle(pending: Pending, picks: Picks) -> int:
    """Give the amount for these picks, or 0 where a condition fails. It may raise `Illegal`."""
    named = dict(pending.named)

    def lookup(name: str) -> Named:
        fact = pick_fact(key_of(name))
        return Named(picks.fact(*fact), name) if fact else named[name]

    if not all(work_out(each, lookup, pending.dice_seed) for each in pending.conditions):
        return 0
    amount = pending.amount
    amount = (
        amount if isinstance(amount, int) else number(work_out(amount, lookup, pending.dice_seed))
    )
    for scale in pending.scales:
        amount = scaled(amount, *scale)
    return amount
