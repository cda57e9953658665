"""How many posts a thread holds on a board that does not say, as its other threads show."""

import math
from collections.abc import Collection
from dataclasses import replace

from pbp.post import Limits

_CLOSING_LINES = (1, 2)
"""A full thread's count includes one or two lines of the board's own."""


def learned_from(counts: Collection[int], usual: Limits) -> Limits:
    """Give the limits, with what the counts of posts in the board's list of threads show."""
    longest = max(counts, default=0)
    limit = longest - longest % 100
    full = sum(count - limit in _CLOSING_LINES for count in counts) if limit else 0
    # Below the usual limit, one thread may be at 301 by chance.
    if longest - limit in _CLOSING_LINES and full >= (1 if limit >= usual.posts else 2):
        return replace(usual, posts=limit, posts_guessed=False)
    if longest > usual.posts:
        # Too high a guess does no harm: a call in a thread that fills is carried to the next.
        return replace(usual, posts=1000 * math.ceil(longest / 1000))
    return usual
