"""Looking a campaign over before it runs. Nothing is posted, and nothing stored."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from pbp.boards.address import Address
from pbp.boards.client import Client
from pbp.boards.dialects import DIALECTS
from pbp.boards.lines import Bookmark
from pbp.dice.marks import WITH_TRIP
from pbp.errors import Failure
from pbp.games.registry import CampaignFile
from pbp.host.campaign_file import read_in_play
from pbp.host.session import address_of
from pbp.host.settings.config import Config, Entry, usual_mail
from pbp.host.settings.customs import (
    board_lacks,
    bots_unwelcome,
    check_against_game,
    looks_like_eddist,
)
from pbp.host.sync.thread_list import fetch_or_dropped
from pbp.messages import Message
from pbp.post import Limits, Post
from pbp.store.database import examine
from pbp.store.store import reading

_SHORT_TRIP = 10


@dataclass
class Findings:
    name: str
    problems: list[Message] = field(default_factory=list)
    """Each problem keeps the campaign from running."""
    notes: list[Message] = field(default_factory=list)
    dialect: str | None = None
    title: str | None = None
    posts: int | None = None
    limits: Limits | None = None
    moved_to: Address | None = None
    """The board redirects, so this is what the `thread` setting should be."""


async def check(config: Config) -> list[Findings]:
    """A fault in a file raises `BadInput`, before any board is asked."""
    files = [read_in_play(entry.file, config.database(entry)) for entry in config.campaigns]
    for entry, file in zip(config.campaigns, files, strict=True):
        check_against_game(entry, file)
    async with Client() as client:
        pairs = zip(config.campaigns, files, strict=True)
        return [await check_board(client, e, file, config.database(e)) for e, file in pairs]


def _examined(entry: Entry, database: Path) -> Address | None:
    """The thread that play has got to."""
    if not database.exists():
        return None
    examine(database)
    with reading(database) as store:
        return address_of(store, entry) if store.campaign() else None


async def check_board(client: Client, entry: Entry, file: CampaignFile, database: Path) -> Findings:
    found = Findings(entry.name, dialect=entry.thread.dialect)
    usual = DIALECTS[entry.thread.dialect].usual_limits
    try:
        played = _examined(entry, database)
        address = played or entry.thread
        if entry.reading == "feed":
            found.limits = usual.changed(entry.limits)
            found.notes.append(Message("check.terminal.not_asked"))
            return found
        # In a campaign under way, a thread that has dropped is no fault.
        read = (
            fetch_or_dropped(client, address, Bookmark(), Bookmark())
            if played
            else client.fetch(address, Bookmark())
        )
        fetched, published = await read, await client.limits(address)
    except Failure as error:
        found.problems.append(error.message)
        return found
    posts = fetched.thread(address.key).posts
    found.limits = published.changed(entry.limits)
    found.title, found.posts = fetched.title, len(posts)
    lacks = board_lacks(entry, posts) if posts else None
    found.problems += filter(None, [lacks, bots_unwelcome(entry, posts)])
    if fetched.ending:
        found.notes.append(Message("check.terminal.thread_ended", ending=fetched.ending))
    if address.dialect in ("shitaraba", "animanch") and not entry.limits:
        found.notes.append(Message("check.no_published_limits"))
    if moved := fetched.moved_to:
        found.moved_to = replace(entry.thread, root=moved.root) if played else moved
        (found.notes if entry.posting == "paste" else found.problems).append(
            Message("need.moved", url=found.moved_to)
        )
    if fetched.url and await client.is_kept_from_robots(address, fetched.url):
        found.notes.append(Message("check.robots", url=fetched.url))
    if found.limits.posts_guessed:
        found.notes.append(Message("need.guess", posts=found.limits.posts))
    if (needed := usual_mail(address)) not in entry.mail:
        found.notes.append(Message("check.mail", mail=needed))
    if entry.posting == "paste" and looks_like_eddist(entry, posts):
        found.notes.append(Message("check.eddist"))
    found.notes += _advice(entry, file, posts)
    return found


def _advice(entry: Entry, file: CampaignFile, posts: list[Post]) -> Iterator[Message]:
    trips = [post.trip for post in posts if post.trip]
    if entry.dice in WITH_TRIP and trips and all(len(trip) <= _SHORT_TRIP for trip in trips):
        yield Message("check.terminal.short_trips")
    if not any(post.poster for post in posts):
        yield Message("check.terminal.no_ids")
    if file.game.by_hand and not entry.gm_trip:
        yield Message("check.terminal.no_gm_trip", starter=posts[0].trip if posts else None)
    if entry.gm_trip and entry.gm_trip not in trips:
        yield Message("check.terminal.trip_unseen", trip=entry.gm_trip)
    if entry.posting != "paste" and not entry.accept_terms:
        yield Message("check.terminal.terms")
