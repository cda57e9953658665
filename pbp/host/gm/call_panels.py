"""What the console shows of calls: how each was understood, and how it judged each post."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from pbp.games.call_text import Fields, fields_of
from pbp.games.explaining import clues_text
from pbp.games.terms_text import understood
from pbp.host.calls.deadlines import next_deadline
from pbp.host.calls.kinds import open_calls
from pbp.host.calls.open_call import OpenCall
from pbp.host.calls.written import WrittenCall
from pbp.host.gm import views
from pbp.host.gm.call_terms import questions_to_correct
from pbp.host.gm.needs import trip_to_offer
from pbp.host.session import Session
from pbp.messages import Message
from pbp.post import Post
from pbp.store.rows import CallState

LATEST_POSTS = 100
_SETTLED_SHOWN = 3
_MOST_BUTTONS = 20


class Countdown(NamedTuple):
    label: Message
    until: datetime


class QuestionView(NamedTuple):
    understood: str
    clues: str
    fields: Fields


@dataclass(frozen=True)
class CallView:
    id: int
    post: int | None
    """The call's post, once the thread shows it. A question for the GM never has one."""
    held_post: Post | None
    held_options: dict[int, str]
    tied_posts: list[Post]
    countdown: Countdown | None
    is_counted: bool
    can_be_dismissed: bool
    holds_an_answer: bool
    is_unclear: bool
    questions: list[QuestionView]
    """Those of a written call, which the GM can correct."""
    trip: str | None
    """The trip of a call that was not taken for the GM's."""


@dataclass(frozen=True)
class CallsPanel:
    calls: list[CallView]
    settled: list[CallView]
    """The latest calls that the GM wrote and that are over."""
    overview: views.Overview
    odds: list[tuple[str, float]]
    can_roll: bool
    trip_to_offer: str | None

    def call(self, call_id: int) -> CallView:
        return next(call for call in self.calls if call.id == call_id)

    @property
    def posted(self) -> list[CallView]:
        return [call for call in self.calls if call.post is not None and not call.is_unclear]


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


def _view(call: OpenCall, watching_since: datetime) -> CallView:
    session, row, wording = call.session, call.row, call.session.file.wording

    def post_at(number: int | None) -> Post | None:
        return None if number is None else session.store.post(session.thread, number)

    own, held = post_at(row.post), post_at(row.held_post)
    questions = questions_to_correct(session, row, own) if row.written and own else []
    return CallView(
        row.id or 0,
        row.post,
        held,
        buttons_for(call, held.number) if held else {},
        call.tied_posts,
        _countdown(call, watching_since) if row.state.is_open else None,
        call.is_counted,
        call.can_be_dismissed,
        row.state.holds_an_answer,
        row.state is CallState.UNCLEAR,
        [
            QuestionView(
                understood(wording, q, row.post),
                clues_text(wording, q.clues),
                fields_of(wording, q),
            )
            for q in questions
        ],
        own.trip if own and row.problem == "unsigned" else None,
    )


def buttons_for(call: OpenCall, post: int) -> dict[int, str]:
    return dict([*call.options_for(post)[1].items()][:_MOST_BUTTONS])


def calls_panel(session: Session, watching_since: datetime) -> CallsPanel:
    game, question, thread = session.file.game, session.progress().question, session.thread
    written = session.store.written_from(thread, thread.last - LATEST_POSTS)
    over = [row for row in written if row.state is CallState.SETTLED and row.questions]
    return CallsPanel(
        [_view(call, watching_since) for call in open_calls(session)],
        [_view(WrittenCall(session, row), watching_since) for row in over[::-1][:_SETTLED_SHOWN]],
        views.overview(session),
        game.odds(session.file.wording, question) if question else [],
        game.directing is not None and not session.row.finished,
        trip_to_offer(session),
    )
