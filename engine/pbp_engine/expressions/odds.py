"""The exact chance of each result of a formula.

Dice that are rolled again have no last result. Their chains are followed until less than one in a
billion is left, and that rest is counted as if it had stopped there.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial, reduce
from itertools import permutations
from typing import Any, NamedTuple, TypeAlias

import icepool

from pbp_engine.chance import Handful
from pbp_engine.expressions.operations import Unworkable, Value, number, work_out
from pbp_engine.expressions.pools import Pick, Pile, Pool, Summed
from pbp_engine.expressions.terms import Formula, Known, Operation, Term

Die: TypeAlias = "icepool.Die[Any]"

_NEGLIGIBLE = 1e-9
_MOST_STEPS = 1_500_000
"""Working out odds stops at this limit, which takes about a second to reach."""
_STEPS_A_RESULT = 10


class Outcome(NamedTuple):
    total: Value
    goal: Value | None
    die: Value | None = None
    """This and `doubles` are of the formula's first dice, where they were asked for."""
    doubles: bool = False


class _Reckoner:
    """It counts its steps, so that no formula keeps anybody waiting."""

    def __init__(self) -> None:
        self._steps = 0.0
        self._pools: dict[Pool, Die] = {}

    def spend(self, steps: float) -> None:
        self._steps += steps
        if self._steps > _MOST_STEPS:
            raise Unworkable("expression.too_many_outcomes")

    def _map(self, function: Callable[..., Any], *dice: Die) -> Die:
        self.spend(math.prod(map(len, dice)) * _STEPS_A_RESULT)
        mapped: Die = icepool.map(function, *dice, star=False)
        return mapped

    def die(self, term: Term) -> Die:
        if isinstance(term, Known):
            return icepool.Die([term.value])
        if isinstance(term, Operation):
            return self._map(lambda *each: work_out(term.name, each), *map(self.die, term.operands))
        if term not in self._pools:
            self._pools[term] = self._pool(term)
        return self._pools[term]

    def _pool(self, pool: Pool) -> Die:
        if isinstance(pool, Pick):
            self.spend(math.perm(len(pool.items), pool.count) * _STEPS_A_RESULT)
            return icepool.Die([*map(pool.separator.join, permutations(pool.items, pool.count))])
        if isinstance(pool, Pile):
            sums = [self._sum(each.count, self._one_of(pool, each)) for each in pool.handfuls]
            start: Die = icepool.Die([0 if pool.counts else pool.bonus])
            return reduce(partial(self._map, lambda left, right: left + right), sums, start)
        if pool.digits:
            one = self._map(pool.two_digits, icepool.d6, icepool.d6)
        else:
            one = self._sides(pool.sides)
        if pool.kept in (0, pool.count):
            return self._sum(pool.kept, one)
        self.spend((len(one) * pool.kept) ** 2 * pool.count / 4)
        keep = one.highest if pool.keeps_highest else one.lowest
        kept: Die = keep(pool.count, pool.kept)
        return kept

    def _sides(self, sides: int) -> Die:
        self.spend(sides * _STEPS_A_RESULT)
        return icepool.d(sides)

    def _sum(self, count: int, one: Die) -> Die:
        reach = one.max_outcome() - one.min_outcome() + 1
        digits = math.log10(one.denominator()) * count
        self.spend(count * (count - 1) / 6 * reach * len(one) * (1 + digits / 300))
        total: Die = count @ one
        return total

    def _one_of(self, pile: Pile, handful: Handful) -> Die:
        """Give what one die adds to the pile's value, with all the dice that it brings."""
        worth = int if pile.letter == "u" or not pile.counts else pile.succeeds
        again = handful.chance_of_more
        self.spend(handful.sides * _STEPS_A_RESULT)
        faces = Counter(
            (int(worth(face)), handful.adds_a_die(face)) for face in range(1, handful.sides + 1)
        )
        chain: Die = icepool.Die([value for value, _ in faces], times=[*faces.values()])
        for _ in range(math.ceil(math.log(_NEGLIGIBLE, again)) if again else 0):
            self.spend(sum(len(chain) if more else 1 for _, more in faces) * _STEPS_A_RESULT)
            further = [value + chain if more else value for value, more in faces]
            chain = icepool.Die(further, times=[*faces.values()])
        if pile.letter == "u" and pile.counts:
            return self._map(lambda total: int(pile.succeeds(total)), chain)
        return chain

    def chances(self, term: Term) -> Iterator[tuple[Value, Fraction]]:
        die = self.die(term)
        return ((value, Fraction(ways, die.denominator())) for value, ways in die.items())


def _with_first_known(term: Term, value: Value) -> Term:
    if not isinstance(term, Operation):
        return Known(value)
    at = next(at for at, each in enumerate(term.operands) if not isinstance(each, Known))
    changed = _with_first_known(term.operands[at], value)
    return replace(term, operands=(*term.operands[:at], changed, *term.operands[at + 1 :]))


def _doubles(pool: Pool) -> dict[Value, Fraction]:
    """Give the chance that the pool shows doubles and comes to each value."""
    found: dict[Value, Fraction] = defaultdict(Fraction)
    if isinstance(pool, Summed):
        [handful] = pool.handfuls
        for face in range(1, handful.sides + 1):
            if (thrown := pool.throw(lambda _, face=face: face)).doubles:  # type: ignore[misc]
                found[thrown.value] += Fraction(1, handful.sides**handful.count)
    return found


@lru_cache(maxsize=32)
def outcomes(formula: Formula, *, by_die: bool = False) -> dict[Outcome, Fraction]:
    """Give the chance of each outcome of one throw, or raise `Unworkable` if there are too many."""
    reckoner, total = _Reckoner(), formula.total.term
    goals = [*reckoner.chances(formula.goal.term)] if formula.goal else [(None, Fraction(1))]
    cases: list[tuple[Term, Value | None, bool, Fraction]] = [(total, None, False, Fraction(1))]
    if by_die and not isinstance(total, Known):
        first, cases = formula.pools[0], []
        dice, doubles = [*reckoner.chances(first)], _doubles(first)
        for die, chance in dice:
            rest, same = _with_first_known(total, die), doubles[die]
            cases += [(rest, die, True, same), (rest, die, False, chance - same)]
    found: dict[Outcome, Fraction] = {}
    for term, shown, is_doubles, chance in (case for case in cases if case[-1]):
        for value, share in reckoner.chances(term):
            reckoner.spend(len(goals) * _STEPS_A_RESULT)
            for goal, of_goal in goals:
                found[Outcome(value, goal, shown, is_doubles)] = chance * share * of_goal
    return found


class Odds(NamedTuple):
    chances: dict[Value, Fraction]
    """The chance of each total, from the least up."""
    success: Fraction | None
    mean: Fraction | None


def odds(formula: Formula) -> Odds:
    chances: dict[Value, Fraction] = defaultdict(Fraction)
    success = Fraction(0)
    for (total, goal, _, _), chance in outcomes(formula).items():
        chances[total] += chance
        if goal is not None and work_out(formula.sign, [total, goal]):
            success += chance
    counted = isinstance(formula.total.term.samples[0], int)
    mean = sum((number(v) * p for v, p in chances.items()), Fraction(0)) if counted else None
    return Odds(dict(chances), success if formula.goal else None, mean)
