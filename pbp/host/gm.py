"""What a GM can do while play goes on. Calls are in `rulings`, and the past in `revisions`."""

from dataclasses import dataclass
from functools import partial

from pbp.anchors.resolver import Verdict
from pbp.boards.dialect import Message
from pbp.dice import marks
from pbp.errors import Failure
from pbp.games.free.game import ENDING
from pbp.games.sheets import as_page, as_text
from pbp.host import outbox, rejoining, story
from pbp.host.by_hand import give_order, is_free, order_roll
from pbp.host.campaign import Campaign
from pbp.host.cases import close_call
from pbp.host.rulings import not_paused, open_call
from pbp.host.settling import case_of
from pbp.host.telling import NIGHT, call_again, where_things_stand
from pbp.post import Post
from pbp.store.rows import OutboxRow
from pbp_engine.asks import Choice, Who


def waiting(campaign: Campaign) -> list[OutboxRow]:
    """In the order in which the GM should deal with them."""
    rows, thread = campaign.store.unsent(None), campaign.thread
    if campaign.row.next_url:
        return [row for row in rows if row.kind == "link"]
    first = "opener" if thread.ending or thread.handed_over else "post"
    return sorted(rows, key=lambda row: (row.kind != first, row.kind == "detail"))


def drafts(campaign: Campaign) -> list[Message]:
    return [outbox.draft_of(campaign, row) for row in waiting(campaign)]


def release(campaign: Campaign, *, everything: bool = False) -> None:
    """The first goes with whatever the GM has written round it."""
    if campaign.entry.posting == "paste":
        raise Failure('with posting = "paste" nothing is sent; copy the draft into the thread')
    by_hand = "opener" if campaign.thread.handed_over else None
    held = [row for row in waiting(campaign) if row.state == "draft" and row.kind != by_hand]
    if not held:
        raise Failure("no draft waits to be released")
    released = held if everything else held[:1]
    outbox.release(campaign, *story.wrap(campaign, held[0]), *released)
    campaign.journal("release", serials=[row.serial for row in released])


def discardable(campaign: Campaign) -> OutboxRow:
    """The next draft, if nothing depends on its being posted."""
    row = next((row for row in waiting(campaign) if row.kind != "opener"), None)
    if row is None or row.state == "sending":
        raise Failure("no draft waits")
    if row.call or any(marks.has_mark(text) for text, _ in row.passages):
        raise Failure("that draft holds a call or lines that the dice need, so it must be posted")
    return row


def discard(campaign: Campaign) -> None:
    outbox.withdraw(campaign, row := discardable(campaign))
    campaign.journal("discard", serial=row.serial)


def _free(campaign: Campaign, what: str) -> None:
    if not is_free(campaign):
        raise Failure(f'{what} by its rules; this is for a campaign with rules = "free"')


def roll(campaign: Campaign, typed: str) -> None:
    _free(campaign, f"{campaign.entry.name} rolls")
    order_roll(campaign, typed)


def end(campaign: Campaign) -> None:
    _free(campaign, f"{campaign.entry.name} ends")
    if campaign.store.open_call():
        raise Failure("a roll is open; wait for its answer, or `undo` it")
    for call in campaign.store.open_calls():
        close_call(campaign, call)
    give_order(campaign, ENDING)


def close(campaign: Campaign) -> None:
    """End the night's play with a post of where things stand. `resume` calls again."""
    not_paused(campaign)
    if campaign.row.closed or campaign.row.finished:
        open_call(campaign)  # which says why there is none
    campaign.update(closed=True)
    call_again(campaign, where_things_stand(campaign), campaign.notice("closed", NIGHT))


def pause(campaign: Campaign) -> None:
    outbox.pause(campaign, "you paused it")


def resume(campaign: Campaign) -> None:
    thread = campaign.store.thread()
    if campaign.row.restored and not campaign.row.paused:
        rejoining.finish(campaign)
        return
    if not (campaign.row.paused or campaign.row.closed):
        raise Failure(f"{campaign.entry.name} is neither paused nor closed")
    if thread and thread.ending == "stopped":  # its owner may have opened it again
        thread.ending = thread.handed_over = None
        campaign.store.save(thread)
        outbox.withdraw(campaign, *campaign.store.unsent("opener"))
    campaign.journal("resume")
    campaign.update(crowded=0)
    for row in campaign.store.unsent(None):
        row.tries = min(row.tries, 1)
        campaign.store.save(row)
    reopening = campaign.row.closed and not campaign.row.paused
    campaign.update(paused=None, closed=campaign.row.closed and not reopening)
    if reopening:
        call_again(campaign, campaign.notice("reopened", NIGHT), where_things_stand(campaign))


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
    seats, wording, _ = campaign.file.game.seats, campaign.file.wording, campaign.thread
    made = seats.sheets(campaign.progress().state, campaign.row.seed, wording) if seats else []
    if not made:
        raise Failure(f"{campaign.entry.name} has no hidden hands, so it needs no sheets")
    render, ending = (as_text, "txt") if plain else (partial(as_page, wording), "html")
    return {f"{campaign.entry.name}-seat{sheet.seat}.{ending}": render(sheet) for sheet in made}


def read_alerts(campaign: Campaign) -> list[str]:
    """Each is given once."""
    unseen = [alert for alert in campaign.store.alerts() if not alert.seen]
    for alert in unseen:
        alert.seen = True
        campaign.store.save(alert)
    return [alert.text for alert in unseen]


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
    posted = [call for call in campaign.store.open_calls() if call.post is not None]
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
