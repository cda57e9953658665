"""What a GM can do while play goes on. Changing what has happened is in `revisions`."""

import asyncio
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from pbp.anchors.form import Kind
from pbp.anchors.resolver import Verdict
from pbp.boards.client import Client, Fetched
from pbp.errors import BadInput, Failure
from pbp.games.catalog import GAMES, CampaignFile, read_campaign
from pbp.host import outbox
from pbp.host.campaign import Campaign, loaded
from pbp.host.config import Config, Entry
from pbp.host.reading import is_full
from pbp.host.settling import close_call, settle_call, take
from pbp.host.step import step
from pbp.host.telling import NIGHT, Result, call_again, carry_on, void_key, where_things_stand
from pbp.post import Post
from pbp.render.wording import stock_wording
from pbp.store.rows import CallRow
from pbp.store.store import Store
from pbp_engine.asks import Choice, Illegal, Who


@contextmanager
def opened(config: Config, name: str, *, write: bool = True) -> Iterator[Campaign]:
    """One transaction on a campaign, whether or not `pbp run` is at it too."""
    entry = config.entry(name)
    if not config.database(entry).exists():
        raise Failure(f"{name} has not started; start it with `pbp run`")
    with (
        closing(Store(config.database(entry))) as store,
        loaded(store, entry, _file(entry, store), datetime.now(UTC), write=write) as campaign,
    ):
        try:
            yield campaign
        except Illegal as error:
            raise BadInput(str(error)) from None


def _file(entry: Entry, store: Store) -> CampaignFile:
    """A half-edited campaign file must not lock the GM out of a running campaign."""
    try:
        return read_campaign(entry.file)
    except BadInput as error:
        if (row := store.campaign()) is None:
            raise
        wording = stock_wording(row.rules, row.language)
        return CampaignFile(
            entry.file, GAMES[row.rules], row.language, wording, row.file, str(error)
        )


def catch_up(config: Config, name: str, *, always: bool = False) -> None:
    """Read the thread now, if the GM may have pasted a draft since the last poll."""
    with opened(config, name, write=False) as campaign:
        entry, bookmark = campaign.entry, campaign.bookmark
        pasting = entry.posting == "paste" and campaign.store.unsent()
        if bookmark is None or campaign.row.paused or not (always or pasting):
            return

    async def fetch() -> Fetched:
        async with Client() as client:
            return await client.fetch(entry.thread, bookmark)

    fetched = asyncio.run(fetch())
    with opened(config, name) as campaign:
        if campaign.bookmark == bookmark:
            step(campaign, fetched, campaign.now)


def drafts(campaign: Campaign) -> list[outbox.Draft]:
    """All that waits to be posted, in order."""
    return [outbox.draft_of(campaign, row) for row in campaign.store.unsent()]


def release(campaign: Campaign, *, everything: bool = False) -> None:
    if campaign.entry.posting == "paste":
        raise Failure('with posting = "paste" nothing is sent; copy the draft into the thread')
    held = [row for row in campaign.store.unsent() if row.state == "draft"]
    if not held:
        raise Failure("no draft waits to be released")
    released = held if everything else held[:1]
    for row in released:
        row.state = "released"
        campaign.store.save(row)
    campaign.journal("release", serials=[row.serial for row in released])


def _open_call(campaign: Campaign) -> CallRow:
    if call := campaign.store.open_call():
        return call
    name = campaign.entry.name
    if campaign.row.closed:
        raise Failure(f"{name} is closed for the night; open it with `pbp gm {name} resume`")
    raise Failure(f"{name} has no open question")


def _not_paused(campaign: Campaign) -> None:
    if campaign.row.paused:
        raise Failure("it is paused, so an answer may be waiting unread; `resume` it first")


def _post_under(campaign: Campaign, call: CallRow, number: int) -> Post:
    if call.post is None:
        raise Failure("no call is open in the thread, so no post can answer")
    posts = campaign.store.posts(campaign.thread, max(number, call.post + 1))
    if not posts or posts[0].number != number or posts[0].deleted:
        raise BadInput(f"post {number} is not one that has been read under the call, {call.post}")
    return posts[0]


def rule(campaign: Campaign, answer: str | None, number: int | None = None) -> None:
    """Answer the GM's own ask, or say what a post means: by default the ambiguous one.

    With neither to rule on, the answer is the GM's in the thread's stead.
    """
    call = _open_call(campaign)
    progress = campaign.progress()
    asking = campaign.asking(progress)
    if (number := number or call.held_post) is not None:
        post = _post_under(campaign, call, number)
        reading = asking.read(answer or post.body)
        if reading.kind is not Kind.ANSWER:
            raise Illegal(
                f"{answer or post.body[:40]!r} is no clear answer ({reading.kind}); "
                "write what the post means, the way a player would"
            )
        take(campaign, call, progress, post, reading, ruled=True)
        return
    if answer is None:
        raise Illegal(f"give an answer; `pbp gm {campaign.entry.name} show` has the question")
    answers, result = asking.ruling(answer), Result()
    if not call.for_gm:
        kept, _ = outbox.take_back(campaign, ())
        result = Result([*kept, campaign.notice("answered_by_gm")], checks=void_key(campaign, call))
    close_call(campaign, call)
    campaign.journal("ruling", place=call.place, answers=answers)
    carry_on(campaign, progress, answers, result)


def rule_out(campaign: Campaign, number: int | None = None) -> None:
    """Pass over a post, by default the ambiguous one, so that the call slides on."""
    call = _open_call(campaign)
    if (number := number or call.held_post) is None:
        raise Illegal("no post is ambiguous; name the one to pass over with --post")
    post = _post_under(campaign, call, number)
    campaign.store.put_verdicts(call, [Verdict(post.number, Kind.RULED_OUT)])
    campaign.journal("ruling", place=call.place, ruled_out=post.number)
    settle_call(campaign, call)


def recall(campaign: Campaign) -> None:
    _not_paused(campaign)
    if _open_call(campaign).for_gm:
        raise Failure("the open question is yours, not the thread's; answer it with `rule`")
    call_again(campaign, campaign.notice("called_again"))


def close(campaign: Campaign) -> None:
    """End the night's play with a post of where things stand. `resume` calls again."""
    _not_paused(campaign)
    _open_call(campaign)
    campaign.update(closed=True)
    call_again(campaign, where_things_stand(campaign), campaign.notice("closed", NIGHT))


def pause(campaign: Campaign) -> None:
    outbox.pause(campaign, "you paused it")


def resume(campaign: Campaign) -> None:
    if not (campaign.row.paused or campaign.row.closed):
        raise Failure(f"{campaign.entry.name} is neither paused nor closed")
    if campaign.bookmark and is_full(campaign.thread):
        raise Failure(outbox.THREAD_CLOSED)
    campaign.journal("resume")
    for row in campaign.store.unsent():
        row.tries = min(row.tries, 1)
        campaign.store.save(row)
    reopening = campaign.row.closed and not campaign.row.paused
    campaign.update(paused=None, closed=campaign.row.closed and not reopening)
    if reopening:
        call_again(campaign, campaign.notice("reopened", NIGHT), where_things_stand(campaign))


@dataclass(frozen=True)
class Overview:
    state: str
    question: str | None
    default: str | None
    """For a question that is the GM's."""
    verdicts: list[tuple[Verdict, str]]
    """Under the latest call, each with its post's text."""
    file_changed: bool


def overview(campaign: Campaign) -> Overview:
    thread = campaign.thread
    progress = campaign.progress()
    question = default = None
    if progress.question:
        asking, ask = campaign.asking(progress), progress.question.asks[0]
        question = asking.text()
        if ask.who is Who.GM and isinstance(ask, Choice):
            default = asking.names(ask, str(ask.default))[0]
    verdicts = []
    if (call := campaign.store.last_call(in_thread=True)) and call.thread == thread.id:
        bodies = {post.number: post.body for post in campaign.store.posts(thread, call.post or 1)}
        verdicts = [(v, bodies.get(v.post, "")) for v in campaign.store.verdicts(call)]
    state = campaign.file.game.gm_view(progress.state, campaign.file.wording)
    return Overview(state, question, default, verdicts, campaign.file.data != campaign.row.file)
