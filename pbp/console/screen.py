"""A campaign's screen, as panels that can each be replaced when they change."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from pbp.anchors.resolver import Verdict
from pbp.boards.dialect import FormPost
from pbp.boards.text import as_shown, usage
from pbp.console.operations import stamps
from pbp.errors import Failure
from pbp.host.calls import deadlines
from pbp.host.gm import controls, history, revisions, views
from pbp.host.gm.status import status_of
from pbp.host.outbox import story
from pbp.host.session import Session
from pbp.render.chart import chart
from pbp.render.html import body_html
from pbp.render.layout import STORY, Passage, lay_out
from pbp.render.web import environment, labels
from pbp.render.wording import stock_wording
from pbp.store.rows import CallRow

PANELS = ("bar", "needs", "call", "bot", "preview", "queue", "state", "past", "thread")
LATEST_POSTS = 100
_CHARTED, _LOGGED = 30, 80


class Preview(NamedTuple):
    message: FormPost
    shown: str
    counts: list[tuple[str, int, int]]


@dataclass(frozen=True)
class Screen:
    panels: dict[str, str]
    need: str
    """In a few words, for a notification. Empty if the GM is not needed."""
    need_id: str
    scraps: dict[str, str]


def need_of(session: Session) -> str | None:
    """The key of what waits for the GM, the most pressing first."""
    entry, row, thread = session.entry, session.row, session.store.thread()
    calls, waiting = session.store.open_calls(), controls.waiting(session) if thread else []
    held = next((call.hold for call in calls if call.hold and call.hold != "undone"), None)
    handed_over = thread and thread.handed_over and any(each.kind == "opener" for each in waiting)
    needs = {
        "paused": row.paused,
        "feed": entry.reading == "feed" and (thread is None or row.next_url),
        "terms": waiting and entry.posting != "paste" and not entry.accept_terms,
        "move": handed_over and not row.next_url and not held,
        "draft": entry.posting != "auto"
        and any(each.state == "draft" or entry.posting == "paste" for each in waiting),
        str(held): held,
        "ask": any(call.for_gm for call in calls),
    }
    return next((key for key, found in needs.items() if found), None)


def _previews(session: Session) -> tuple[list[Preview], str | None]:
    limits, rows = session.thread.limits, controls.waiting(session)
    try:
        messages = story.preview(session, rows[0] if rows else None)
    except Failure as error:
        return [], str(error)

    def counts(body: str) -> list[tuple[str, int, int]]:
        return [
            (name, used, getattr(limits, name))
            for name, used in usage(body, limits.measure).items()
        ]

    return [Preview(m, as_shown(m.body, limits.measure), counts(m.body)) for m in messages], None


def _verdicts(session: Session, first: int) -> dict[int, Verdict]:
    calls = session.store.calls_in(session.thread)[-LATEST_POSTS * (1 if first > 0 else 20) :]
    return {verdict.post: verdict for call in calls for verdict in session.store.verdicts(call)}


def _countdown(session: Session, watching_since: datetime, call: CallRow) -> tuple[str, str] | None:
    if call.closes_at and call.closes_at > session.now and not call.hold:
        return "closes", call.closes_at.isoformat()
    due = deadlines.next_deadline(session, call, watching_since)
    if due is None or session.row.paused or session.entry.reading == "feed":
        return None
    return "deadline" if call.reminded_at else "reminder", due.isoformat()


def _facts(session: Session, watching_since: datetime, *, whole: bool) -> dict[str, Any]:
    store, thread, game, wording = (
        session.store,
        session.thread,
        session.file.game,
        session.file.wording,
    )
    progress, first = session.progress(), 0 if whole else thread.last - LATEST_POSTS + 1
    calls, posts = store.open_calls(), store.posts(thread, first)
    previews, preview_problem = _previews(session)
    states = [*history.beginnings(session, _CHARTED)]
    states += [(states[-1][0] + 1, progress.state)] if states and session.row.finished else []
    return {
        "thread": thread,
        "posts": posts,
        "earlier": first > 1,
        "verdicts": _verdicts(session, first),
        "calls": calls,
        "held": {
            call.id: store.posts(thread, call.held_post)[:1] for call in calls if call.held_post
        },
        "countdowns": {call.id: _countdown(session, watching_since, call) for call in calls},
        "overview": views.overview(session),
        "drafts": controls.waiting(session),
        "previews": previews,
        "preview_problem": preview_problem,
        "pages": [
            (page, len(lay_out([Passage(page, STORY)], thread.limits)))
            for page in store.pages()[:LATEST_POSTS]
        ],
        "page_count": len(store.pages()),
        "standing": game.public_view(progress.state, wording),
        "parties": game.parties(progress.state, wording),
        "charts": [
            chart([(n, history.scores(session, s, secrets=all_)) for n, s in states])
            for all_ in (False, True)
        ],
        "odds": game.odds(wording, progress.question) if progress.question else [],
        "sheets": range(1, 1 + len(progress.state.players)) if _has_sheets(session) else [],
        "decisions": revisions.decisions(session)[::-1],
        "log": views.log(session, _LOGGED),
        "lost": views.lost_posts(session)[-20:],
    }


def _has_sheets(session: Session) -> bool:
    return bool(session.file.game.seats) and session.row.file.get("hands") != "open"


def screen(
    session: Session, language: str, watching_since: datetime, *, whole: bool = False
) -> Screen:
    started, need = session.store.thread() is not None, need_of(session)
    seen = stamps(session)
    alerts = [alert for alert in session.store.alerts() if not alert.seen]
    facts = {
        "campaign": session,
        "entry": session.entry,
        "rules": session.file.game.name,
        "status": status_of(session.store, session.entry, alerts=False),
        "started": started,
        "need": need,
        "alerts": alerts,
        "seen": seen,
        "at": session.store.journal_length(),
        "words": stock_wording(session.file.game.name, language),
        "body": partial(body_html, link=lambda number: f"#p{number}"),
        **(_facts(session, watching_since, whole=whole) if started else {}),
    }
    jinja = environment("console", language)
    drawn = PANELS if started else PANELS[:2]
    panels = dict.fromkeys(PANELS, "") | {
        name: jinja.get_template(f"{name}.html").render(facts) for name in drawn
    }
    said = (
        labels("console", language)[f"need_{need}"] if need else alerts[-1].text if alerts else ""
    )
    need_id = f"{need} {seen.get('draft' if need == 'draft' else 'call')} {len(alerts)}"
    return Screen(panels, said, need_id, session.store.scraps())
