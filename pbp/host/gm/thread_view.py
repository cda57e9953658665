"""The thread as the console shows it, with each post's verdicts and the rulings on offer."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from pbp.anchors.model.form import Kind
from pbp.anchors.resolver import Verdict
from pbp.games.explaining import UNREAD, clues_text
from pbp.host.calls.authorship import the_gm
from pbp.host.calls.kinds import open_calls
from pbp.host.calls.open_call import OpenCall
from pbp.host.calls.written import WrittenCall
from pbp.host.gm import views
from pbp.host.gm.call_panels import LATEST_POSTS, buttons_for
from pbp.host.gm.past_calls import PastCall
from pbp.host.session import Session
from pbp.messages import Message
from pbp.post import Post
from pbp.store.rows import CallRow, CallState
from pbp_engine.message import Illegal

_RULED_ON = 10
"""The posts under so many of the latest calls have buttons, and so do those under an open one."""


_JUST_AFTER = 3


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
        options=tuple(buttons_for(call, post.number).items()),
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
