"""The history of a GM's own sheets, as far as the thread has been told it. No secret is in it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pbp.archive.parts import SheetsStory, Snapshot
from pbp.archive.told import untold_places
from pbp.dice import marks
from pbp.host.outbox import tags
from pbp.host.session import Session
from pbp.render.chart import chart
from pbp.store.rows import PostState, ThreadRow
from pbp_engine.books.events import Recap, differences
from pbp_engine.books.scope import SheetView, public, views

_MOST_POINTS = 200

Place = tuple[int, int]
"""A place is a thread, from 0, and a post in it."""


def _posted(
    session: Session, threads: Sequence[ThreadRow]
) -> Iterator[tuple[Place, list[SheetView]]]:
    """Yield the sheets after each scene that has been posted, up to the first that is a draft."""
    store, game, wording = session.store, session.file.game, session.file.wording
    checkpoints = [*store.checkpoints()][::-1]
    places = {
        checkpoints[0].scene if part == 0 and marks.opening(text) else tags.scene_of(tag): (
            part,
            row.post,
        )
        for part, thread in enumerate(threads)
        for row in store.posted_in(thread)
        if row.state is PostState.SENT and row.post is not None
        for text, tag in row.passages
    }
    untold = untold_places(session)
    for scene, following in zip(checkpoints, [*checkpoints[1:], None], strict=True):
        if any(f"{place}/".startswith(f"{scene.scene}/") for place in untold):
            return
        if scene.scene in places:
            state = game.rules.load(following.state) if following else session.progress().state
            yield places[scene.scene], public(views(game.books(state, wording)))


def sheets_story(session: Session, threads: Sequence[ThreadRow]) -> SheetsStory | None:
    tell = session.file.wording.tell
    snapshots: list[Snapshot] = []
    numbers: dict[str, dict[int, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
    before: list[SheetView] = []
    for place, sheets in dict(_posted(session, threads)).items():
        if sheets != before:
            changes = [*map(tell, differences(before, sheets, {}))] if snapshots else []
            snapshots.append(Snapshot(*place, changes, tell(Recap(sheets, None))))
            for sheet in sheets:
                for view in sheet.values:
                    if type(view.value) is int and not view.turns:
                        numbers[view.name][len(snapshots)][sheet.name] = view.value
            before = sheets
    charts = []
    for name, by_step in numbers.items():
        history = [*by_step.items()][::-1][:: -(-len(by_step) // _MOST_POINTS)][::-1]
        if drawn := chart(history):
            charts.append((name, drawn))
    return SheetsStory(snapshots, charts) if snapshots else None
