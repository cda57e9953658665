"""A campaign's story from its database. Until it ends, only what the thread has shown is used."""

import hashlib
import re
from dataclasses import replace
from functools import partial

from pbp.anchors.model.form import Kind
from pbp.archive.originals import Original
from pbp.archive.parts import Chapter, Part, Reading, Source, Story
from pbp.archive.sheets import sheets_story
from pbp.archive.told import correction_waits, last_told_period
from pbp.host.calls.authorship import the_gm
from pbp.host.gm import history
from pbp.host.gm.withholding import withheld_in
from pbp.host.session import Session, address_in
from pbp.post import Thread
from pbp.render.chart import chart
from pbp.render.html import anchors_in
from pbp.store.rows import CallState, PostState, ThreadRow

_RESULTS_LOOKED_AT = 3


def story_of(session: Session, *, deleted: bool = False) -> Story:
    session.require_thread()
    store, game, wording = session.store, session.file.game, session.file.wording
    threads = [thread for thread in store.threads() if thread.last >= 0]
    sources = [_source(session, thread, deleted) for thread in threads]
    story = Story(str(session.row.file["title"]), sources, is_a_campaign=True)
    if game.by_hand:
        return replace(story, sheets=sheets_story(session, threads))
    if game.seats:
        story.player_page = game.seats.page(session.progress().state, wording)
    ended, told = session.row.finished and not store.unsent(), last_told_period(session)
    starts, battles = _contents(session, threads)
    sheets, scores = {}, []
    for number, state in history.beginnings(session):
        if number in starts and (ended or number <= told):
            sheets[number] = (game.gm_view if ended else game.public_view)(state, wording)
            scores.append((number, history.scores(session, state, secrets=ended)))
    chapters = [
        Chapter(game.period(number), *start, sheets.get(number, ""), battles.get(number, []))
        for number, start in sorted(starts.items())
    ]
    ending = game.gm_view(session.progress().state, wording) if ended and chapters else ""
    return replace(
        story, chapters=chapters, chart=chart(scores), chart_title=game.chart_title, ending=ending
    )


def _contents(
    session: Session, threads: list[ThreadRow]
) -> tuple[dict[int, tuple[int, int]], dict[int, list[tuple[str, int, int]]]]:
    """Where each day or round begins, and its battles."""
    openings = session.store.texts_of(session.file.game.battle_events)
    starts: dict[int, tuple[int, int]] = {}
    battles: dict[int, list[tuple[str, int, int]]] = {}
    for part, thread in enumerate(threads):
        for row in sorted(session.store.posted_in(thread), key=lambda row: row.post or 0):
            for text, tag in row.passages if row.state is PostState.SENT and row.post else ():
                if (number := history.period_of(tag or "")) is not None:
                    starts.setdefault(number, (part, row.post or 0))
                    if (line := text.strip("\n").partition("\n")[0]) in openings:
                        battles.setdefault(number, []).append(
                            (re.sub("━+ ?| ?━+", "", line).strip(), part, row.post or 0)
                        )
    return starts, battles


def _decided(session: Session, row: ThreadRow) -> dict[int, list[int]]:
    """Give the posts that settled each call, once the thread has been told which they were."""
    store, sent = session.store, session.store.last_sent()
    told = (sent.thread or 0, sent.post or 0) if sent else (0, 0)
    is_behind, is_corrected = bool(store.unsent()), correction_waits(session)
    decided = {}
    for call in store.calls_in(row):
        if call.post is None or call.state is not CallState.SETTLED:
            continue
        taken = [verdict.post for verdict in store.verdicts(call) if verdict.kind is Kind.ANSWER]
        if not taken or (is_behind and told < (row.id or 0, max(taken))):
            continue
        if not is_corrected or _is_cited(session, row, taken):
            decided[call.post] = taken
    return decided


def _is_cited(session: Session, row: ThreadRow, taken: list[int]) -> bool:
    results = session.store.posted_in(row, min(taken))[:_RESULTS_LOOKED_AT]
    return any(number in taken for each in results for number in anchors_in(each.text))


def _source(session: Session, row: ThreadRow, deleted: bool) -> Source:
    store, entry, decided = session.store, session.entry, _decided(session, row)
    digest = hashlib.sha256(b"\n".join(line.raw for line in store.lines(row)))
    withheld = [sorted(store.withheld(t)) for t in store.threads() if (t.id or 0) <= (row.id or 0)]
    own = len(store.posted_in(row)), entry.gm_trip, entry.author, session.row.leaks
    digest.update(repr((row.url, row.title, deleted, decided, withheld, own)).encode())
    return Source(digest.hexdigest(), partial(_read, session, row, deleted, decided), is_local=True)


def _read(
    session: Session, row: ThreadRow, deleted: bool, decided: dict[int, list[int]]
) -> Reading:
    store, lines = session.store, session.store.lines(row)
    posts = [post for line in lines if (post := line.post())]
    removed = [p for line in store.former_lines(row, "deleted") if deleted and (p := line.post())]
    hidden, gm = withheld_in(session, row, removed), the_gm(session, row)
    part = Part(
        Thread(row.title, posts, address_in(row, session.entry).key),
        Original.of_lines(lines),
        row.url,
        is_whole=True,
        by_gm={post.number for post in (*posts[:1], *filter(gm.wrote, posts))},
        decided=decided,
        removed=[post for post in removed if post not in hidden and not post.deleted],
        withheld={post.number for post in withheld_in(session, row, posts)},
    )
    return Reading([part])
