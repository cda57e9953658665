"""Having the thread roll a formula's dice."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from pbp_engine.asks import Roll
from pbp_engine.books.attempts import RowChance
from pbp_engine.chance import Handful
from pbp_engine.expressions.terms import MOST_HANDFULS, Formula, Result
from pbp_engine.scenes import Scene


@dataclass
class CheckRoll(Roll):
    chances: Callable[[], list[RowChance]] = field(default=list, compare=False, repr=False)


def _by_kind(handfuls: Sequence[Handful]) -> list[Handful]:
    counts: Counter[Handful] = Counter()
    for handful in handfuls:
        counts[handful.kind] += handful.count
    return [replace(kind, count=count) for kind, count in counts.items()]


def calls_for(formula: Formula) -> list[list[Handful]]:
    """Each comma takes a post of its own, and one more post rolls all the other dice."""
    dice = [handful for handful in formula.handfuls if not handful.comma]
    dice = dice if len(dice) <= MOST_HANDFULS else _by_kind(dice)
    return [[each] for each in formula.handfuls if each.comma] + [dice] * bool(dice)


def faces_for(
    place: str,
    handfuls: Sequence[Handful],
    about: Mapping[str, object],
    chances: Callable[[], list[RowChance]],
) -> Scene[Sequence[Sequence[int]]]:
    """One die that two digits show fairly is read from them, as these threads are used to."""
    ask = partial(CheckRoll, place, "roll", about=about, chances=chances)
    match handfuls:
        case [Handful(1, 100 | 10 | 4 as sides, None, comma)]:
            die = yield from ask(one_digit=sides == 10, comma=comma)
            return [[{100: die.d100, 10: die.units or 10, 4: die.d4 + 1}[sides]]]
    return (yield from ask(handfuls=tuple(handfuls))).faces


def results(formula: Formula, faces: Sequence[tuple[Handful, Sequence[int]]]) -> list[Result]:
    """Dice of a kind are used in the order in which they were drawn."""
    left: dict[Handful, deque[int]] = defaultdict(deque)
    for handful, shown in faces:
        left[handful.kind] += shown
    return [formula.throw(lambda h: left[h.kind].popleft()) for _ in range(formula.repeats)]
