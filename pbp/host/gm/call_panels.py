"""What the console shows of calls: how each was understood, and how it judged each post."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from pbp.anchors.model.form import Kind
from pbp.anchors.resolver import Verdict
from pbp.anchors.written_calls import Written
from pbp.games.call_text import Fields, fields_of
from pbp.games.call_values import read_with_values
from pbp.games.chances import written_odds
from pbp.games.explaining import UNREAD, clues_text
from pbp.games.results import problem_text, understood
from pbp.games.typed_orders import IN_A_POST
from pbp.host.calls.authorship import the_gm
from pbp.host.calls.deadlines import next_deadline
from pbp.host.calls.gm_posts import MOST_ORDERS_A_POST
from pbp.host.calls.kinds import open_calls
from pbp.host.calls.open_call import OpenCall
from pbp.host.calls.written import WrittenCall
from pbp.host.gm import views
from pbp.host.gm.book_panels import Foreseen, foresee
from pbp.host.gm.call_terms import questions_to_correct
from pbp.host.gm.needs import trip_to_offer
from pbp.host.gm.past_calls import PastCall
from pbp.host.session import Session
from pbp.messages import Message
from pbp.post import Post
from pbp.render.layout import STORY
from pbp.store.rows import CallRow, CallState
from pbp_engine.message import Illegal

LATEST_POSTS = 100
_SETTLED_SHOWN = 3
_RULED_ON = 10
"""The posts under so many of the latest calls have buttons, and so do those under an open one."""
_MOST_BUTTONS = 20
_JUST_AFTER = 3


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
        _buttons(call, held.number) if held else {},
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


def _buttons(call: OpenCall, post: int) -> dict[int, str]:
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


class DraftedCall(NamedTuple):
    text: str
    is_clear: bool
    chances: Sequence[tuple[str, float]] = ()


def _own_drafts(session: Session) -> list[str]:
    """The GM's own words that wait to be posted, where calls and orders are looked for in them."""
    if session.file.game.directing is None or session.row.finished:
        return []
    drafts = (
        "\n".join(text for text, tag in row.passages if tag == STORY)
        for row in session.store.unsent()[:3]
    )
    return ["\n".join(session.store.scraps().values()), *drafts]


def drafted_orders(session: Session) -> list[Foreseen]:
    typed = IN_A_POST.findall("\n".join(_own_drafts(session)))[:MOST_ORDERS_A_POST]
    return [*foresee(session, typed)] if typed else []


def drafted_calls(session: Session) -> list[DraftedCall]:
    """Say how the calls in the GM's own words will be understood, before they are posted."""
    wording, number = session.file.wording, session.thread.last + 1
    found: list[DraftedCall] = []
    for words in filter(str.strip, _own_drafts(session)):
        said = read_with_values(session.books, words, number, session.entry.thread.key)
        for each in said.questions:
            text = wording.say("part.label", label=each.label) + understood(wording, each)
            found.append(DraftedCall(text, True, written_odds(wording, each)))
        if said.problem:
            unclear = Written(Post(number), (), said.problem, said.leftover)
            found.append(DraftedCall(problem_text(wording, unclear), False))
    return found


class Judgement(NamedTuple):
    call: int
    """The post of the call that judged it."""
    verdict: Kind
    label: Message
    reason: Message | None
    operation: str | None = None
    """The operation by which the GM can rule on it, if there is one."""
    options: tuple[tuple[int, str], ...] = ()
    clues: str = ""


class JudgedPost(NamedTuple):
    post: Post
    judgements: list[Judgement]


@dataclass(frozen=True)
class ThreadPanel:
    url: str
    title: str
    last: int
    most: int
    posts: list[JudgedPost]
    has_earlier: bool


def _to_rule_under(session: Session, rows: list[CallRow]) -> dict[int | None, OpenCall]:
    """The calls under which the GM can rule, by their ids."""
    if session.file.game.seats:
        return {}
    calls = {c.row.id: c for c in open_calls(session) if c.row.state is not CallState.UNCLEAR}
    for row in (row for row in rows[-_RULED_ON:] if row.state is CallState.SETTLED):
        if row.written and row.questions:
            calls[row.id] = WrittenCall(session, row)
        elif not (row.written or session.file.game.by_hand) and row.decided:  # there, only rolls
            with suppress(Illegal):  # it is too long ago, or was undone
                past = PastCall(session, row)
                calls |= {row.id: past} if past.has_a_choice else {}
    return calls


def _judgement(
    session: Session, row: CallRow, call: OpenCall | None, post: Post, verdict: Verdict
) -> Judgement:
    judgement = Judgement(row.post or 0, verdict.kind, *views.verdict_in_words(session, verdict))
    if call is None or post.deleted:
        return judgement
    index, _ = call.options_for(post.number)
    clues = () if verdict.kind in UNREAD else call.read(index, post).clues
    return judgement._replace(
        operation="rule" if row.written or row.state.is_open else "rule_again",
        options=tuple(_buttons(call, post.number).items()),
        clues=clues_text(session.file.wording, clues),
    )


def thread_panel(session: Session, *, whole: bool) -> ThreadPanel:
    store, thread = session.store, session.thread
    first = 0 if whole else thread.last - LATEST_POSTS + 1
    rows = [row for row in store.calls_in(thread) if row.post is not None]
    rows = rows[-LATEST_POSTS * (1 if first > 0 else 20) :]
    calls = _to_rule_under(session, rows)
    verdicts: dict[int, list[tuple[CallRow, Verdict]]] = defaultdict(list)
    for row in rows:
        for verdict in store.verdicts(row):
            verdicts[verdict.post].append((row, verdict))
    gm = the_gm(session)

    def view(post: Post) -> JudgedPost:
        """A post is shown as late only under the last call, and those that it just missed."""
        every = [(row, v) for row, v in verdicts[post.number] if v.kind is not Kind.OWN]
        if verdicts[post.number] and not every and not (gm.signed(post) or gm.is_copy(post)):
            call, label = verdicts[post.number][-1][0].post or 0, Message("console.own_id")
            return JudgedPost(post, [Judgement(call, Kind.OWN, label, None)])
        shown = [(row, v) for row, v in every if v.kind is not Kind.LATE or row.state.is_open]
        judged = {row.id for row, _ in shown}
        just_after = (
            row
            for row in rows[-_RULED_ON:]
            if 0 < post.number - (row.decided or 10**9) <= _JUST_AFTER
        )
        if every:  # the GM's own posts have none
            shown += [
                (row, Verdict(post.number, Kind.LATE)) for row in just_after if row.id not in judged
            ]
        return JudgedPost(
            post,
            [
                _judgement(session, row, calls.get(row.id), post, v)
                for row, v in shown or every[-1:]
            ],
        )

    posts = [*map(view, store.posts(thread, first))]
    url = str(session.address)
    return ThreadPanel(url, thread.title, thread.last, thread.limits.posts, posts, first > 1)
