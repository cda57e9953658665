"""A campaign day by day, or round by round, from its checkpoints."""

import re
from collections.abc import Iterator
from typing import Any

from pbp.host.session import Session

_PERIOD = re.compile(r"[a-z]+([0-9]+)/")


def period_of(place: str) -> int | None:
    """The day or round that a scene or an ask is in."""
    return int(match[1]) if (match := _PERIOD.match(place)) else None


def beginnings(session: Session, most: int | None = None) -> Iterator[tuple[int, Any]]:
    """The state as each day or round began, for the last `most` of them."""
    firsts: dict[int, str] = {}
    for checkpoint in session.store.checkpoints():
        if (period := period_of(checkpoint.scene)) is not None:
            if period not in firsts and len(firsts) == most:
                break
            firsts[period] = checkpoint.state
    return (
        (period, session.file.game.rules.load(state)) for period, state in sorted(firsts.items())
    )


def scores(session: Session, state: Any, *, secrets: bool) -> dict[str, int]:
    return session.file.game.scores(state, session.file.wording, secrets=secrets)
