"""A campaign's story from its database. Until it ends, only what the thread has shown is used."""

import re
from collections.abc import Collection
from functools import partial

from pbp.anchors.model.form import Kind
from pbp.archive.parts import Chapter, Part, Story, original_of
from pbp.archive.sheets import sheets_story
from pbp.host.calls.authorship import the_gm
from pbp.host.gm import history
from pbp.host.gm.withholding import withheld_in
from pbp.host.session import Session, address_in
from pbp.post import Thread
from pbp.render.chart import chart
from pbp.store.rows import CallState, PostState, ThreadRow


def story_of(
    session: Session, *, deleted: bool = False, withheld: Collection[tuple[int, int]] = ()
) -> Story:
    session.require_thread()
    store, game, wording = session.store, session.file.game, session.file.wording
    threads = [thread for thread in store.threads() if thread.last >= 0]
    ended = session.row.finished and not store.unsent()
    title = str(session.row.file["title"])
    parts = [
        partial(_load, session, thread, deleted, {p for part, p in withheld if part == number})
        for number, thread in enumerate(threads, 1)
    ]
    if game.by_hand:
        return Story(title, parts, sheets=sheets_story(session, threads))
    starts, battles = _contents(session, threads)
    chapters, scores = [], []
    for number, state in history.beginnings(session):
        if number in starts:
            sheets = (game.gm_view if ended else game.public_view)(state, wording)
            chapters.append(
                Chapter(game.period(number), *starts[number], sheets, battles.get(number, []))
            )
            scores.append((number, history.scores(session, state, secrets=ended)))
    last = session.progress().state
    scores += (
        [(scores[-1][0] + 1, history.scores(session, last, secrets=True))]
        if ended and scores
        else []
    )
    return Story(
        title,
        parts,
        chapters,
        chart(scores),
        game.chart_title,
        game.gm_view(last, wording) if ended and chapters else "",
    )


def _contents(
    session: Session, threads: list[ThreadRow]
) -> tuple[dict[int, tuple[int, int]], dict[int, list[tuple[str, int, int]]]]:
    """Where each day or round begins, and its battles."""
    openings = session.store.texts_of(session.file.game.battle_events)
    starts: dict[int, tuple[int, int]] = {}
    battles: dict[int, list[tuple[str, int, int]]] = {}
    for part, thread in enumerate(threads, 1):
        for row in sorted(session.store.posted_in(thread), key=lambda row: row.post or 0):
            for text, tag in row.passages if row.state is PostState.SENT and row.post else ():
                if (number := history.period_of(tag or "")) is not None:
                    starts.setdefault(number, (part, row.post or 0))
                    if (line := text.strip("\n").partition("\n")[0]) in openings:
                        battles.setdefault(number, []).append(
                            (re.sub("━+ ?| ?━+", "", line).strip(), part, row.post or 0)
                        )
    return starts, battles


def _load(session: Session, row: ThreadRow, deleted: bool, named: set[int]) -> Part:
    store, lines = session.store, session.store.lines(row)
    posts = [post for line in lines if (post := line.post())]
    withheld = named | {post.number for post in withheld_in(session, row, posts)}
    gm = the_gm(session, row)
    gm = gm if session.entry.rehearsal else gm.with_ids_in(posts)
    decided = {
        call.post: [verdict.post for verdict in store.verdicts(call) if verdict.kind is Kind.ANSWER]
        for call in store.calls_in(row)
        if call.post is not None and call.state is CallState.SETTLED
    }
    removed = [p for line in store.former_lines(row, "deleted") if deleted and (p := line.post())]
    hidden = [*withheld_in(session, row, removed), *(p for p in removed if p.number in named)]
    return Part(
        Thread(row.title, posts, address_in(row, session.entry).key),
        original_of(lines, withheld),
        row.url,
        {post.number for post in (*posts[:1], *filter(gm.wrote, posts))},
        {call: posts for call, posts in decided.items() if posts},
        [post for post in removed if not post.deleted and post not in hidden],
        withheld,
    )
