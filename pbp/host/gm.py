"""What a GM can do while play goes on. Calls are in `rulings`, and the past in `revisions`."""

import asyncio
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from pbp.anchors.resolver import Verdict
from pbp.boards.client import Client, Fetched
from pbp.dice import marks
from pbp.errors import BadInput, Failure
from pbp.games.catalog import GAMES, CampaignFile, read_campaign
from pbp.games.free.game import ENDING
from pbp.host import outbox
from pbp.host.by_hand import give_order, is_free, order_roll
from pbp.host.campaign import Campaign, loaded
from pbp.host.cases import close_call
from pbp.host.config import Config, Entry
from pbp.host.reading import is_full
from pbp.host.rulings import not_paused, open_call
from pbp.host.settling import case_of
from pbp.host.step import step
from pbp.host.telling import NIGHT, call_again, where_things_stand
from pbp.render.layout import Passage
from pbp.render.wording import stock_wording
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
            step(campaign, fetched, fetched.at)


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


def discard(campaign: Campaign) -> None:
    """Drop the next draft, if nothing depends on its being posted."""
    row = next(iter(campaign.store.unsent()), None)
    if row is None or row.state == "sending":
        raise Failure("no draft waits")
    if row.call or any(marks.has_mark(text) for text, _ in row.passages):
        raise Failure("that draft holds a call or lines that the dice need, so it must be posted")
    row.state = "withdrawn"
    campaign.store.save(row)
    campaign.journal("discard", serial=row.serial)


def post(campaign: Campaign, story: str) -> None:
    """Queue the GM's own words."""
    story = story.strip("\n")
    if not story.strip():
        raise BadInput("the post is empty")
    if marks.has_mark(story) or marks.serials(story):
        raise BadInput("the post has one of pbp's own lines in [ ]; take it out")
    outbox.queue(campaign, [Passage(story, outbox.STORY)])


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
    questions, default = [], None
    if progress.question and not progress.question.unprompted:
        asking = campaign.asking(progress, campaign.store.open_call())
        questions.append(asking.text())
        ask = progress.question.asks[0]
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
    return Overview(state, question, default, verdicts, campaign.file.data != campaign.row.file)
