"""What each part of a campaign's screen shows. The console's templates get these, and no rows."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from pbp.anchors.model.form import Kind
from pbp.boards.dialect import FormPost
from pbp.boards.text import as_shown, usage
from pbp.errors import Failure
from pbp.games.game import Party
from pbp.host import outbox
from pbp.host.calls.deadlines import next_deadline
from pbp.host.calls.kinds import open_calls
from pbp.host.calls.open_call import OpenCall
from pbp.host.gm import draft_operations, history, revisions, views
from pbp.host.outbox import story
from pbp.host.session import Session
from pbp.messages import Message
from pbp.post import Post
from pbp.render.chart import Chart, chart
from pbp.render.layout import STORY, Passage, lay_out
from pbp.store.rows import CallState, OutboxRow, PostKind, PostState

LATEST_POSTS = 100
_CHARTED_PERIODS, _LOGGED_ENTRIES, _LOST_POSTS, _LATER_DRAFTS = 30, 80, 20, 30


class Countdown(NamedTuple):
    label: Message
    until: datetime


@dataclass(frozen=True)
class CallView:
    id: int
    post: int | None
    """The call's post, once the thread shows it. A question for the GM never has one."""
    held_post: Post | None
    tied_posts: list[Post]
    countdown: Countdown | None
    is_counted: bool
    can_be_dismissed: bool
    holds_an_answer: bool


@dataclass(frozen=True)
class CallsPanel:
    calls: list[CallView]
    overview: views.Overview
    odds: list[tuple[str, float]]
    can_roll: bool

    def call(self, call_id: int) -> CallView:
        return next(call for call in self.calls if call.id == call_id)

    @property
    def posted(self) -> list[CallView]:
        return [call for call in self.calls if call.post is not None]


def _countdown(call: OpenCall, watching_since: datetime) -> Countdown | None:
    session, row = call.session, call.row
    if row.closes_at and row.closes_at > session.now and not row.state.is_held:
        return Countdown(Message("console.until_closes"), row.closes_at)
    due = next_deadline(call, watching_since)
    if due is None or session.row.paused or session.entry.reading == "feed":
        return None
    if row.reminded_at:
        return Countdown(Message("console.until_deadline"), due)
    return Countdown(Message("console.until_reminder"), due)


def calls_panel(session: Session, watching_since: datetime) -> CallsPanel:
    def view(call: OpenCall) -> CallView:
        row = call.row
        held = session.store.posts(session.thread, row.held_post) if row.held_post else []
        return CallView(
            row.id or 0,
            row.post,
            next(iter(held), None),
            call.tied_posts,
            _countdown(call, watching_since),
            call.is_counted,
            call.can_be_dismissed,
            row.state.holds_an_answer,
        )

    game, question = session.file.game, session.progress().question
    return CallsPanel(
        [*map(view, open_calls(session))],
        views.overview(session),
        game.odds(session.file.wording, question) if question else [],
        game.by_hand is not None and not session.row.finished,
    )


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
    shown = len(rows), texts, previews, problem, any(session.store.scraps().values())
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
        game.public_view(state, wording),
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


def past_panel(session: Session) -> PastPanel:
    game = session.file.game
    return PastPanel(
        revisions.decisions(session)[::-1],
        [Labelled(key, game.scene_label(key)) for key in game.scenes],
        [Labelled(key, game.step_label(key)) for key in game.steps],
        views.log(session, _LOGGED_ENTRIES),
        [each.post for each in views.lost_posts(session)[-_LOST_POSTS:]],
        session.row.finished,
        game.by_hand is not None,
    )


class JudgedPost(NamedTuple):
    post: Post
    verdict: Kind | None = None
    verdict_label: Message | None = None
    reason: Message | None = None
    call: int | None = None
    """The post of the open call under which the GM can rule on this one."""


@dataclass(frozen=True)
class ThreadPanel:
    url: str
    title: str
    last: int
    most: int
    posts: list[JudgedPost]
    has_earlier: bool


def thread_panel(session: Session, *, whole: bool) -> ThreadPanel:
    store, thread = session.store, session.thread
    first = 0 if whole else thread.last - LATEST_POSTS + 1
    calls = store.calls_in(thread)[-LATEST_POSTS * (1 if first > 0 else 20) :]
    verdicts = {verdict.post: verdict for call in calls for verdict in store.verdicts(call)}
    clear = [call.post for call in store.posted_calls() if call.state is not CallState.UNCLEAR]
    call = clear[-1] if clear and not session.file.game.seats else None

    def view(post: Post) -> JudgedPost:
        verdict = verdicts.get(post.number)
        if verdict is None or verdict.kind is Kind.OWN:
            return JudgedPost(post)
        below = call is not None and post.number > call and not post.deleted
        words = views.verdict_in_words(session, verdict)
        return JudgedPost(post, verdict.kind, *words, call if below else None)

    posts = [*map(view, store.posts(thread, first))]
    url = str(session.address)
    return ThreadPanel(url, thread.title, thread.last, thread.limits.posts, posts, first > 1)
