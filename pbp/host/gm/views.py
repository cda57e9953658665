"""What a GM can look at without changing anything."""

from dataclasses import dataclass
from functools import partial

from pbp.anchors.resolver import Verdict
from pbp.errors import Failure
from pbp.games.sheets import as_page, as_text
from pbp.host.calls.settling import case_of
from pbp.host.session import Campaign
from pbp.post import Post
from pbp_engine.asks import Choice, Who


def log(campaign: Campaign, entries: int) -> list[tuple[str, str]]:
    """Lines, each marked " " if the thread has seen it, "*" if not, and "#" if it is a remark."""
    lines = []
    for kind, data in campaign.store.journal_tail(entries):
        if kind in ("event", "result"):
            mark = " " if data.get("public", True) else "*"
            lines += [(mark, line) for line in data["text"].split("\n") if line]
        elif kind == "refusal":
            lines.append(("#", f"post {data['post']}: {data['reason']}"))
        elif kind not in ("answer", "settlement", "release", "story"):
            gone = data.get("retracted")
            lines.append(("#", kind + f": the last {gone} events no longer stand" * bool(gone)))
    return lines


def sheets(campaign: Campaign, *, plain: bool = False) -> dict[str, str]:
    """By file name."""
    campaign.require_thread()
    seats, wording = campaign.file.game.seats, campaign.file.wording
    made = seats.sheets(campaign.progress().state, campaign.row.seed, wording) if seats else []
    if not made:
        raise Failure(f"{campaign.entry.name} has no hidden hands, so it needs no sheets")
    render, ending = (as_text, "txt") if plain else (partial(as_page, wording), "html")
    return {f"{campaign.entry.name}-seat{sheet.seat}.{ending}": render(sheet) for sheet in made}


def lost_posts(campaign: Campaign) -> list[tuple[str, str, Post]]:
    """As they were before the board deleted or edited them, each with its thread and its fate."""
    return [
        (thread.url, fate, post)
        for thread in campaign.store.threads()
        for fate in ("deleted", "edited")
        for line in campaign.store.former_lines(thread, fate)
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


def overview(campaign: Campaign) -> Overview:
    thread = campaign.thread
    progress = campaign.progress()
    questions, options, default = [], [], None
    if progress.question and not progress.question.unprompted:
        asking = campaign.asking(progress, campaign.store.open_call())
        questions.append(asking.text())
        ask = progress.question.asks[0]
        if isinstance(ask, Choice):
            options = [(key, asking.names(ask, key)[0]) for key in ask.offered]
        if ask.who is Who.GM and isinstance(ask, Choice):
            default = asking.names(ask, str(ask.default))[0]
    posted = campaign.store.posted_calls()
    for each in (each for each in posted if each.written or not each.terms.one_post):
        questions += case_of(campaign, each).standing()
    verdicts = []
    latest = posted[-1] if posted else campaign.store.last_posted_call()
    if (call := next((c for c in posted if c.hold), latest)) and call.thread == thread.id:
        bodies = {post.number: post.body for post in campaign.store.posts(thread, call.post or 0)}
        verdicts = [(v, bodies.get(v.post, "")) for v in campaign.store.verdicts(call)]
    question = "\n".join(questions) or None
    state = campaign.file.game.gm_view(progress.state, campaign.file.wording)
    return Overview(
        state, question, options, default, verdicts, campaign.file.data != campaign.row.file
    )
