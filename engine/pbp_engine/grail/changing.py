"""Changing the GM's own values as a skill, an event or the prologue says."""

from pbp_engine.books.changes import Change
from pbp_engine.books.rows import Effects
from pbp_engine.grail.directing import keeping
from pbp_engine.grail.facts import Stage
from pbp_engine.scenes import Scene


def apply_changes(
    stage: Stage, changes: tuple[Change, ...], place: str, purpose: str = ""
) -> Scene[None]:
    """Make the changes, whose names mean what they do on this stage."""
    effects = Effects(set=changes)
    yield from keeping(
        stage.war,
        place,
        lambda keeper, books: keeper.follow(effects, stage.scope(books), place, purpose),
    )
