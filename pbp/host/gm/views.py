"""What a GM can look at without changing anything."""

from dataclasses import dataclass
from functools import partial

from pbp.anchors.resolver import Verdict
from pbp.errors import Failure
from pbp.games.sheets import as_page, as_text
from pbp.host.calls.settling import case_of
from pbp.host.session import Session
from pbp.post import Post
from pbp_engine.asks import Choice, Who


def log(session: Session, entries: int) -> list[tuple[str, str]]:
    """Lines, each marked " " if the thread has seen it, "*" if not, and "#" if it is a remark."""
    lines = []
    for kind, data in session.store.journal_tail(entries):
        if kind in ("event", "result"):
            mark = " " if data.get("public", True) else "*"
            lines += [(mark, line) for line in data["text"].split("\n") if line]
        elif kind == "refusal":
            lines.append(("#", f"post {data['post']}: {data['reason']}"))
        elif kind not in ("answer", "settlement", "release", "story"):
            gone = data.get("retracted")
            lines.append(("#", kind + f": the last {gone} events no longer stand" * bool(gone)))
    return lines


def sheets(session: Session, *, plain: bool = False) -> dict[str, str]:
    """By file name."""
    session.require_thread()
    seats, wording = session.file.game.seats, session.file.wording
    made = seats.sheets(session.progress().state, session.row.seed, wording) if seats else []
    if not made:
        raise Failure(f"{session.entry.name} has no hidden hands, so it needs no sheets")
    render, ending = (as_text, "txt") if plain else (partial(as_page, wording), "html")
    return {f"{session.entry.name}-seat{sheet.seat}.{ending}": render(sheet) for sheet in made}


def lost_posts(session: Session) -> list[tuple[str, str, Post]]:
    """As they were before the board deleted or edited them, each with its thread and its fate."""
    return [
        (thread.url, fate, post)
        for thread in session.store.threads()
        for fate in ("deleted", "edited")
        for line in session.store.former_lines(thread, fate)
        if (post := line.post()) and not post.deleted
    ]


@dataclass(frozen=True)
class Overview:
    state: str
    question: str | None
    options: list[tuple[str, str]]
    """The key and name of each, where the question is a choice."""
    default: str | None
    """For a question that is the GM's."""
    verdicts: list[tuple[Verdict, str]]
    """Under the latest call, each with its post's text."""
    file_changed: bool


def overview(session: Session) -> Overview:
    thread = session.thread
    progress = session.progress()
    questions, options, default = [], [], None
    if progress.question and not progress.question.unprompted:
        asking = session.asking(progress, session.store.open_call())
        questions.append(asking.text())
        ask = progress.question.asks[0]
        if isinstance(ask, Choice):
            options = [(key, asking.names(ask, key)[0]) for key in ask.offered]
        if ask.who is Who.GM and isinstance(ask, Choice):
            default = asking.names(ask, str(ask.default))[0]
    posted = session.store.posted_calls()
    for each in (each for each in posted if each.written or not each.terms.one_post):
        questions += case_of(session, each).standing()
    verdicts = []
    latest = posted[-1] if posted else session.store.last_posted_call()
    if (call := next((c for c in posted if c.hold), latest)) and call.thread == thread.id:
        bodies = {post.number: post.body for post in session.store.posts(thread, call.post or 0)}
        verdicts = [(v, bodies.get(v.post, "")) for v in session.store.verdicts(call)]
    question = "\n".join(questions) or None
    state = session.file.game.gm_view(progress.state, session.file.wording)
    return Overview(
        state, question, options, default, verdicts, session.file.data != session.row.file
    )
