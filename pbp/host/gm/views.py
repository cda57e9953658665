"""What a GM can look at without changing anything."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from pbp.anchors.resolver import Verdict
from pbp.boards.dialect import FormPost
from pbp.errors import Failure
from pbp.games.sheets import as_page, as_text
from pbp.host import outbox
from pbp.host.calls.kinds import call_of
from pbp.host.delivery import pasting
from pbp.host.outbox import story
from pbp.host.session import Session
from pbp.messages import Message
from pbp.post import Post
from pbp.store.rows import PostState
from pbp.store.store import Fate
from pbp_engine.asks import Choice, Who
from pbp_engine.books.scope import SheetView, views

Mark = Literal[" ", "*", "#"]
"""A line's mark is blank if the thread has seen it, * if not, and # for a remark of pbp's."""


class LogLine(NamedTuple):
    mark: Mark
    text: Message


_REMARKS = {
    "thread": Message("gm.log.thread"),
    "ending": Message("gm.log.ending"),
    "rewrite": Message("gm.log.rewrite"),
    "pause": Message("gm.log.pause"),
    "resume": Message("gm.log.resume"),
    "ruling": Message("gm.log.ruling"),
    "withdrawal": Message("gm.log.withdrawal"),
    "extension": Message("gm.log.extension"),
    "discard": Message("gm.log.discard"),
    "withholding": Message("gm.log.withholding"),
    "undo": Message("gm.log.undo"),
    "edit": Message("gm.log.edit"),
}


def log(session: Session, entries: int) -> list[LogLine]:
    lines = []
    for kind, data in session.store.journal_tail(entries):
        if kind in ("event", "result"):
            mark: Mark = " " if data.get("public", True) else "*"
            told = filter(None, data["text"].split("\n"))
            lines += [LogLine(mark, Message("system.verbatim", text=line)) for line in told]
        elif kind == "refusal":
            # The journal is never rewritten, and format 1 put a sentence in it.
            why = data["reason"]
            why = Message.from_json(why) if isinstance(why, dict) else why
            lines.append(LogLine("#", Message("gm.log.refusal", post=data["post"], reason=why)))
        elif remark := _REMARKS.get(kind):
            if gone := data.get("retracted"):
                remark = Message("gm.log.retracted", change=remark, events=gone)
            lines.append(LogLine("#", remark))
    return lines


def sheets(session: Session, *, plain: bool = False) -> dict[str, str]:
    """Make each seat's private sheet, under its file's name."""
    session.require_thread()
    seats, wording = session.file.game.seats, session.file.wording
    made = seats.sheets(session.progress().state, session.row.seed, wording) if seats else []
    if not made:
        raise Failure("gm.no_sheets", campaign=session.entry.name)
    render, ending = (as_text, "txt") if plain else (partial(as_page, wording), "html")
    return {f"{session.entry.name}-seat{sheet.seat}.{ending}": render(sheet) for sheet in made}


def player_page(session: Session) -> str:
    """Until the thread has been read, the page is made from the file."""
    game = session.file.game
    if game.seats is None:
        raise Failure("gm.no_player_page", campaign=session.entry.name)
    state = session.progress().state if session.store.thread() else game.start(session.file.data)
    return game.seats.page(state, session.file.wording)


def values(session: Session) -> list[SheetView]:
    """Every value, secrets and all. Until the thread has been read, they are the file's."""
    if session.store.thread():
        return views(session.books)
    game = session.file.game
    return views(game.books(game.start(session.file.data), session.file.wording))


class LostPost(NamedTuple):
    thread: str
    fate: Fate
    post: Post


def lost_posts(session: Session) -> list[LostPost]:
    """Posts as they were before the board deleted or edited them."""
    return [
        LostPost(thread.url, fate, post)
        for thread in session.store.threads()
        for fate in ("deleted", "edited")
        for line in session.store.former_lines(thread, fate)
        if (post := line.post()) and not post.deleted
    ]


class NextPosts(NamedTuple):
    now: list[FormPost]
    """The posts that the next draft makes, with the GM's story round it."""
    later: list[FormPost]
    sent_once: bool
    serials: list[str]
    warning: Message | None
    """This says why the board may refuse a paste that is made now."""


def next_posts(session: Session) -> NextPosts:
    if not (rows := outbox.waiting(session)):
        return NextPosts([], [], False, [], None)
    first, later = rows[0], [outbox.form_of(session, row) for row in rows[1:]]
    now, warning = story.preview(session, first), None
    if session.entry.posting == "paste" and first.title is None:
        until = pasting.not_before(session)
        seconds = until and math.ceil((until - session.now).total_seconds())
        too_soon = Message("reason.paste_too_soon", seconds=seconds) if seconds else None
        warning = pasting.objection(session, first, len(now)) or too_soon
    sent_once = first.state is PostState.SENDING
    return NextPosts(now, later, sent_once, [row.serial for row in rows], warning)


@dataclass(frozen=True)
class Overview:
    state: str
    question: str | None
    options: list[tuple[str, str]]
    """The key and name of each option, where the question is a choice."""
    default: str | None
    """The usual answer, where the question is the GM's."""
    verdicts: list[tuple[Verdict, str]]
    """The verdicts under the latest call, each with its post's text."""


def overview(session: Session) -> Overview:
    thread, progress = session.thread, session.progress()
    questions, options, default = [], [], None
    if progress.question and not progress.question.unprompted:
        asking = session.asking(progress, session.store.rules_call())
        questions.append(asking.text())
        ask = progress.question.asks[0]
        if isinstance(ask, Choice):
            options = [(key, asking.names(ask, key)[0]) for key in ask.offered]
        if ask.who is Who.GM and isinstance(ask, Choice):
            default = asking.names(ask, str(ask.default))[0]
    posted = session.store.posted_calls()
    for each in (call_of(session, row) for row in posted):
        questions += each.standing() if each.is_counted else []
    verdicts = []
    latest = posted[-1] if posted else session.store.last_posted_call()
    if (call := next((c for c in posted if c.state.is_held), latest)) and call.thread == thread.id:
        bodies = {post.number: post.body for post in session.store.posts(thread, call.post or 0)}
        verdicts = [(v, bodies.get(v.post, "")) for v in session.store.verdicts(call)]
    state = session.file.game.gm_view(progress.state, session.file.wording)
    return Overview(state, "\n".join(questions) or None, options, default, verdicts)


def verdict_in_words(session: Session, verdict: Verdict) -> tuple[Message, Message | None]:
    """The verdict's name, and its reason if it has one."""
    name, seats = Message(f"gm.verdict.{verdict.kind}"), session.file.game.seats
    if not verdict.reason:
        return name, None
    reason = verdict.reason
    return name, seats.refusal(reason) if seats else Message("gm.reason", reason=reason)
