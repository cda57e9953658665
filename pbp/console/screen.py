"""A campaign's screen, as panels that can each be replaced when they change."""

from dataclasses import dataclass
from datetime import datetime

from pbp.catalogue import section
from pbp.console.settings import settings_form
from pbp.host.gm import book_panels, call_panels, draft_panels, panels, thread_view
from pbp.host.gm.needs import NeedKind
from pbp.host.gm.operation import Subject, stamps
from pbp.host.gm.plans import PlanView, planned
from pbp.host.gm.status import CampaignStatus, status_of
from pbp.host.session import Session
from pbp.host.settings.config import Config, Entry
from pbp.messages import Audience
from pbp.render.html import body_html
from pbp.render.web import environment

_ALWAYS = ("bar", "needs", "settings", "manage")
_ONCE_STARTED = (
    "call", "bot", "botcall", "preview", "own", "queue", "plans", "books", "state", "past",
    "thread", "lobby",
)  # fmt: skip


@dataclass(frozen=True)
class Viewing:
    """This is what a screen depends on beside the campaign itself."""

    language: str
    watching_since: datetime
    whole_thread: bool
    first_page: int | None
    config: Config
    settings_changed: bool
    has_an_unfinished_edit: bool


@dataclass(frozen=True)
class Play:
    """The panels of a campaign that has read its thread."""

    calls: call_panels.CallsPanel
    drafts: draft_panels.DraftsPanel
    queue: draft_panels.QueuePanel
    next_thread: draft_panels.NextThreadPanel
    plans: list[PlanView]
    books: book_panels.BooksPanel | None
    state: panels.StatePanel
    past: panels.PastPanel
    thread: thread_view.ThreadPanel


@dataclass(frozen=True)
class CampaignView:
    status: CampaignStatus
    title: str
    settings: Entry
    viewing: Viewing
    play: Play | None
    can_resume: bool
    can_stop: bool
    catching_up: bool
    seen: dict[Subject, str]
    journal_length: int
    """A form has this, so that the same click after something has happened is a new one."""


@dataclass(frozen=True)
class Screen:
    panels: dict[str, str]
    need: str
    """What needs the GM, in a few words for a notification. Empty if nothing does."""
    need_id: str
    scraps: dict[str, str]


def _view(session: Session, viewing: Viewing) -> CampaignView:
    row, play = session.row, None
    if session.store.thread():
        play = Play(
            call_panels.calls_panel(session, viewing.watching_since),
            draft_panels.drafts_panel(session),
            draft_panels.queue_panel(session, viewing.first_page or 1),
            draft_panels.next_thread_panel(session),
            planned(session),
            book_panels.books_panel(session),
            panels.state_panel(session),
            panels.past_panel(session),
            thread_view.thread_panel(session, whole=viewing.whole_thread),
        )
    stopped = bool(row.paused or row.closed)
    return CampaignView(
        status_of(session),
        session.file.title,
        session.entry,
        viewing,
        play,
        stopped,
        play is not None and not (stopped or row.finished),
        row.restored,
        stamps(session),
        session.store.journal_length(),
    )


def _notification(view: CampaignView, language: str) -> tuple[str, str]:
    """The words that call the GM from another window, and an id that changes with the cause."""
    for need in view.status.needs:
        if need.kind is NeedKind.ALERTS:
            said = Audience(language, console=True).say(need.reason)
            return said.rpartition("\n")[2], said
        if need.kind.waits and need.kind is not NeedKind.CLOSED:
            subject = Subject.DRAFT if need.kind is NeedKind.DRAFT else Subject.CALL
            heading = section("console", language)[f"need_{need.kind}"]
            return heading, f"{need.kind} {view.seen[subject]}"
    return "", ""


def screen(session: Session, viewing: Viewing) -> Screen:
    view, language = _view(session, viewing), viewing.language
    more = {
        "body": body_html,
        "settings_form": settings_form(
            viewing.config, session.entry.name, session.file.game, language
        ),
    }
    drawn = {
        name: environment("console", language)
        .get_template(f"{name}.html")
        .render(vars(view) | more)
        for name in (*_ALWAYS, *(_ONCE_STARTED if view.play else ()))
    }
    every = dict.fromkeys(_ONCE_STARTED, "") | drawn
    return Screen(every, *_notification(view, language), session.store.scraps())
