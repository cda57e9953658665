"""What each part of a campaign's screen shows. The console's templates get these, and no rows."""

from dataclasses import dataclass
from typing import NamedTuple

from pbp.boards.dialect import FormPost
from pbp.boards.text import as_shown, usage
from pbp.errors import Failure
from pbp.games.game import Party
from pbp.host import outbox
from pbp.host.gm import draft_operations, history, revisions, views
from pbp.host.gm.book_panels import Foreseen
from pbp.host.gm.call_panels import LATEST_POSTS, DraftedCall, drafted_calls, drafted_orders
from pbp.host.outbox import story
from pbp.host.session import Session
from pbp.messages import Message
from pbp.post import Post
from pbp.render.chart import Chart, chart
from pbp.render.layout import STORY, Passage, lay_out
from pbp.store.rows import OutboxRow, PostKind, PostState

_CHARTED_PERIODS, _LOGGED_ENTRIES, _LOST_POSTS, _LATER_DRAFTS = 30, 80, 20, 30


class Usage(NamedTuple):
    limit: str
    used: int
    most: int


class Preview(NamedTuple):
    form: FormPost
    shown: str
    """The body as the board will show it."""
    usage: list[Usage]


@dataclass(frozen=True)
class DraftsPanel:
    count: int
    texts: list[str]
    """The bot's part of the first drafts."""
    previews: list[Preview]
    problem: Message | None
    has_story: bool
    calls: list[DraftedCall]
    orders: list[Foreseen]
    by_hand: bool = False
    """Whether the GM has to copy the next draft into the thread."""
    progress: Message | None = None
    """How far the bot has got with the next draft, once that has been released."""
    can_release: bool = False
    can_discard: bool = False


def _previews(session: Session, row: OutboxRow | None) -> list[Preview]:
    limits = session.thread.limits
    return [
        Preview(
            form,
            as_shown(form.body, limits.measure),
            [Usage(k, n, getattr(limits, k)) for k, n in usage(form.body, limits.measure).items()],
        )
        for form in story.preview(session, row)
    ]


def _progress(row: OutboxRow, by_hand: bool) -> Message:
    if not by_hand:
        return Message("console.going_out")
    sent_once = row.state is PostState.SENDING
    return Message("console.may_be_out") if sent_once else Message("console.held_back")


def drafts_panel(session: Session) -> DraftsPanel:
    rows, problem, previews = outbox.waiting(session), None, []
    row = next(iter(rows), None)
    try:
        previews = _previews(session, row)
    except Failure as error:
        problem = error.message
    texts = [each.text.strip("\n") for each in rows[:_LATER_DRAFTS]]
    has_story = any(session.store.scraps().values())
    foreseen = drafted_calls(session), drafted_orders(session)
    shown = len(rows), texts, previews, problem, has_story, *foreseen
    if row is None:
        return DraftsPanel(*shown)
    pasting, is_opener = session.entry.posting == "paste", row.kind is PostKind.OPENER
    stuck = session.row.paused or (is_opener and session.thread.handed_over)
    by_hand = bool(pasting or stuck or row.kind is PostKind.DETAIL)
    released = not pasting and row.state is not PostState.DRAFT
    return DraftsPanel(
        *shown,
        by_hand=by_hand,
        progress=_progress(row, by_hand) if released else None,
        can_release=bool(previews) and not (by_hand or released),
        can_discard=not (
            is_opener or row.state is PostState.SENDING or draft_operations.is_needed(row)
        ),
    )


class StoryPage(NamedTuple):
    text: str
    posts: int


class QueuePanel(NamedTuple):
    size: int
    pages: list[StoryPage]


def queue_panel(session: Session) -> QueuePanel:
    pages, limits = session.store.pages(), session.thread.limits
    first = pages[:LATEST_POSTS]
    return QueuePanel(
        len(pages),
        [StoryPage(page, len(lay_out([Passage(page, STORY)], limits))) for page in first],
    )


@dataclass(frozen=True)
class StatePanel:
    standing: str
    parties: list[Party]
    chart: Chart | None
    secret_chart: Chart | None
    chart_title: Message
    sheets: int
    free_edits: bool


def state_panel(session: Session) -> StatePanel:
    game, wording, state = session.file.game, session.file.wording, session.progress().state
    states = [*history.beginnings(session, _CHARTED_PERIODS)]
    states += [(states[-1][0] + 1, state)] if states and session.row.finished else []
    public, whole = (
        chart([(number, history.scores(session, then, secrets=secrets)) for number, then in states])
        for secrets in (False, True)
    )
    return StatePanel(
        "" if game.by_hand and not session.row.finished else game.public_view(state, wording),
        game.parties(state, wording),
        public,
        whole if whole != public else None,
        game.chart_title,
        game.seats.sheet_count(state) if game.seats else 0,
        game.free_edits,
    )


class Labelled(NamedTuple):
    key: str
    label: Message


@dataclass(frozen=True)
class PastPanel:
    decisions: list[revisions.Decision]
    scenes: list[Labelled]
    steps: list[Labelled]
    log: list[views.LogLine]
    lost: list[Post]
    finished: bool
    can_end: bool
    cast: list[tuple[str, str]]


def past_panel(session: Session) -> PastPanel:
    game = session.file.game
    return PastPanel(
        revisions.decisions(session)[::-1],
        [Labelled(key, game.scene_label(key)) for key in game.scenes],
        [Labelled(key, game.step_label(key)) for key in game.steps],
        views.log(session, _LOGGED_ENTRIES),
        [each.post for each in views.lost_posts(session)[-_LOST_POSTS:]],
        session.row.finished,
        game.by_hand,
        game.cast(session.progress().state) if game.scenes else [],
    )
