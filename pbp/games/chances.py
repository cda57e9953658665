"""Chances as a GM is shown them: of a check's rows, of a written call's, and of a total."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from fractions import Fraction

from pbp.anchors.calls.question import WrittenQuestion
from pbp.anchors.model.die import Source
from pbp.anchors.model.terms import Method
from pbp.render.wording import Wording
from pbp_engine.books.attempts import RowChance
from pbp_engine.books.texts import written
from pbp_engine.expressions.binding import bind
from pbp_engine.expressions.operations import Unworkable, Value, number

_MOST_BARS = 25


def row_odds(wording: Wording, chances: Callable[[], list[RowChance]]) -> list[tuple[str, float]]:
    """Give each row's chance in percent. It is empty for plain dice, or too many outcomes."""
    try:
        rows = chances()
    except Unworkable:
        return []
    if not any(row.key or row.verdict for row in rows):
        return []
    return [
        (
            row.text or row.key or wording.word(row.verdict or "none", "outcome"),
            float(100 * row.chance),
        )
        for row in rows
    ]


def bars(chances: Mapping[Value, Fraction]) -> list[tuple[str, float]]:
    """Give a small chart's bars. Many totals go in even groups, and a thin tail into the last."""
    if not all(type(value) is int for value in chances):
        return [(written(value), float(100 * chance)) for value, chance in chances.items()]
    totals = sorted((number(value), chance) for value, chance in chances.items())
    if len(totals) <= 2 * _MOST_BARS and min(chances.values()) > Fraction(1, 10**4):
        return [(str(total), float(100 * chance)) for total, chance in totals]
    likely = [total for total, chance in totals if chance * len(totals) * 1000 > 1]
    low, high = likely[0], likely[-1]
    width = next(
        w for p in range(20) for n in (1, 2, 5) if (w := n * 10**p) * _MOST_BARS > high - low
    )
    groups: dict[int, list[tuple[int, Fraction]]] = defaultdict(list)
    for total, chance in totals:
        groups[(min(max(total, low), high) - 1) // width].append((total, chance))
    return [
        (
            "~".join(dict.fromkeys([str(group[0][0]), str(group[-1][0])])),
            float(100 * sum(chance for _, chance in group)),
        )
        for group in groups.values()
    ]


def written_odds(wording: Wording, question: WrittenQuestion) -> list[tuple[str, float]]:
    """Give the chance of each row of a written call that one post's die decides."""
    from pbp_engine.expressions.odds import odds  # slow to import, and play does without

    die = question.terms.die
    if not (die and question.table and question.terms.method is Method.TAKE):
        return []
    on_the_board = die.source is Source.BOARD
    dice = f"{die.count}d{die.sides or 100}" if on_the_board else f"1d{die.top}-{die.from_zero:d}"
    found: dict[str, float] = defaultdict(float)
    try:
        for bare, chance in odds(bind(dice, plain_66=True)).chances.items():
            found[question.row(number(bare)) or wording.word("none", "outcome")] += 100 * float(
                chance
            )
    except Unworkable:
        return []
    return [*found.items()]
