"""Lines over the days or rounds, as the figures that an SVG template draws."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 470, 10, 176
_MOST_TICKS = 10


class Series(NamedTuple):
    name: str
    points: list[tuple[int, int]]
    last: int


class Chart(NamedTuple):
    series: list[Series]
    across: list[tuple[int, int]]
    """Each tick is its position and its label."""
    up: list[tuple[int, int]]


def chart(history: Sequence[tuple[int, Mapping[str, int]]]) -> Chart | None:
    values = [value for _, scores in history for value in scores.values()]
    if not values:
        return None
    reach = max(*values, 1) - min(*values, 0)
    step: int = next(
        n * 10**power for power in range(19) for n in (1, 2, 5) if n * 10**power * 4 >= reach
    )
    low, high = min(*values, 0) // step * step, -(-max(*values, 1) // step) * step

    def y(value: int) -> int:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (value - low) / (high - low))

    xs = [
        round(_LEFT + (_RIGHT - _LEFT) * n / max(len(history) - 1, 1)) for n in range(len(history))
    ]
    series = []
    for name in dict.fromkeys(name for _, scores in history for name in scores):
        own = [
            (x, scores[name]) for x, (_, scores) in zip(xs, history, strict=True) if name in scores
        ]
        series.append(Series(name, [(x, y(value)) for x, value in own], own[-1][1]))
    across = [(x, number) for x, (number, _) in zip(xs, history, strict=True)]
    up = [(y(value), value) for value in range(low, high + 1, step)]
    return Chart(series, across[:: -(-len(across) // _MOST_TICKS)], up)
