"""Opening a campaign for the GM, whether or not `pbp run` is at it too."""

import asyncio
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime

from pbp.boards.address import Address
from pbp.boards.client import Client
from pbp.boards.lines import Bookmark, Fetched
from pbp.errors import BadInput, Failure
from pbp.games.catalog import GAMES, CampaignFile, read_campaign
from pbp.host.session import Session, address_of, enrol, loaded
from pbp.host.settings.config import Config, Entry
from pbp.host.settings.customs import check_against_game
from pbp.host.sync import next_thread, thread_entry
from pbp.host.sync.new_posts import only_shorter
from pbp.host.sync.step import step
from pbp.post import same_series
from pbp.render.wording import stock_wording
from pbp.store.store import Store
from pbp_engine.message import Illegal


@contextmanager
def opened(config: Config, name: str, *, write: bool = True) -> Iterator[Session]:
    """One transaction."""
    entry = config.entry(name)
    if not config.database(entry).exists():
        raise Failure(f"{name} has not started; {entry.how_to_start}")
    with (
        closing(Store(config.database(entry))) as store,
        loaded(store, entry, current_file(entry, store), datetime.now(UTC), write=write) as session,
    ):
        try:
            yield session
        except Illegal as error:
            raise BadInput(str(error)) from None


def current_file(entry: Entry, store: Store) -> CampaignFile:
    """A half-edited campaign file must not lock the GM out of a running campaign."""
    try:
        return read_campaign(entry.file)
    except BadInput as error:
        if (row := store.campaign()) is None:
            raise
        wording = stock_wording(row.rules, row.language)
        return CampaignFile(
            entry.file, GAMES[row.rules], row.language, wording, row.file, error.message
        )


def start(config: Config, name: str) -> None:
    """Make its database if it has none, as a campaign that is fed needs no `pbp run`."""
    entry = config.entry(name)
    if not config.database(entry).exists():
        file = read_campaign(entry.file)
        check_against_game(entry, file)
        config.state.mkdir(parents=True, exist_ok=True)
        with closing(Store(config.database(entry))) as store:
            enrol(store, file)


def fetch(address: Address, bookmark: Bookmark, rest_until: datetime | None) -> Fetched:
    async def once() -> Fetched:
        async with Client() as client:
            if rest_until:
                client.visitor.rest(address.host, rest_until)
            return await client.fetch(address, bookmark)

    return asyncio.run(once())


def read_now(config: Config, name: str, *, always: bool = False) -> None:
    """Read the thread now, if the GM may have pasted a draft since the last poll."""
    with opened(config, name, write=False) as session:
        entry, row = session.entry, session.row
        if entry.reading == "feed" or row.paused or address_of(session.store, entry) is None:
            return
        wanted = always or (entry.posting == "paste" and session.store.unsent())
        if not wanted or session.thread.ending == "dropped":
            return
        place = session.address, session.bookmark
    fetched = fetch(*place, row.rest_until)
    with opened(config, name) as session:
        if (session.address, session.bookmark) == place and not only_shorter(session, fetched):
            step(session, fetched, fetched.at)


def move(config: Config, name: str, url: str, *, sure: bool = False) -> str | None:
    """Take play to the thread that the GM names. Returns a link for the old one, to paste."""
    with opened(config, name, write=False) as session:
        address, entry = _next_address(session, url), session.entry
        rest_until = session.row.rest_until
    fetched = None if entry.reading == "feed" else fetch(address, Bookmark(), rest_until)
    if fetched and fetched.ending:
        raise BadInput(f"{address} takes no more posts; give a thread that is open")
    with opened(config, name) as session:
        old = session.thread
        if fetched and not (sure or _follows(session, fetched)):
            raise BadInput(
                f"{address} is {fetched.title!r}, which looks unrelated; if it is right, add --yes"
            )
        link = entry.posting == "paste" and not old.ending
        session.update(paused=None)
        next_thread.found(session, address)
        said = next_thread.link_forward(session, address).text if link else None
        at_once = fetched and next_thread.destination(session) == address
        if fetched and at_once and thread_entry.enter(session, address, old.limits, fetched):
            step(session, fetched, fetched.at)
        return said


def _follows(session: Session, fetched: Fetched) -> bool:
    """By a link back, or by its title."""
    linked = fetched.thread("").links_back_to(session.address.key)
    return linked or same_series(session.thread.title, fetched.title)


def _next_address(session: Session, url: str) -> Address:
    entry = session.entry
    try:
        address = Address.parse(url, entry.dialect)
    except ValueError as error:
        raise BadInput(str(error)) from None
    if str(address) in (str(session.address), *(each.url for each in session.store.threads())):
        raise BadInput(f"play has already been in {address}; give the new thread's URL")
    if (address.dialect, address.root) != (entry.thread.dialect, entry.thread.root):
        raise BadInput(
            f"{address} is on another site, with its own terms; put it in `thread`, and restart"
        )
    if session.row.finished and not session.store.unsent():
        raise Failure(f"{entry.name} has ended")
    if session.holds_an_answer:
        raise Failure("an answer in this thread waits for your ruling; `rule` on it first")
    return address
