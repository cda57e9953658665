"""What of a campaign's play its thread has yet to be told."""

from pbp.dice.marks import Turn
from pbp.host.gm import history
from pbp.host.outbox import tags
from pbp.host.session import Session
from pbp.store.rows import PostKind


def _waiting(session: Session) -> list[tuple[str, str | None]]:
    rows = [*session.store.unsent(), *session.store.unsent(PostKind.DETAIL)]
    return [passage for row in rows for passage in row.passages]


def correction_waits(session: Session) -> bool:
    return any(Turn.RULING.mark in text for text, _ in _waiting(session))


def untold_places(session: Session) -> set[str]:
    """Give the scenes whose results are still drafts, and what a drafted correction changes."""
    places = {scene for _, tag in _waiting(session) if (scene := tags.scene_of(tag))}
    if correction_waits(session):
        places |= session.store.places_revised_since(Turn.RULING.mark)
    return places


def last_told_period(session: Session) -> float:
    """Give the last day or round whose beginning rests only on what the thread has been told."""
    periods = (history.period_of(f"{place}/") or 0 for place in untold_places(session))
    return min(periods, default=float("inf"))
