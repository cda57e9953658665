"""Opening a campaign from another process, whether or not `pbp run` is at it too."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeVar

from pbp.boards.address import Address
from pbp.boards.lines import Bookmark, Fetched
from pbp.errors import BadInput, Failure
from pbp.games.registry import read_campaign
from pbp.host.campaign_file import file_in_force
from pbp.host.session import Session, enrol, loaded
from pbp.host.settings.config import Config
from pbp.host.settings.customs import check_against_game
from pbp.store.store import Store
from pbp_engine.message import Illegal

T = TypeVar("T")


@contextmanager
def opened(config: Config, name: str, *, write: bool = True) -> Iterator[Session]:
    """Open a campaign for one transaction."""
    entry = config.entry(name)
    if not config.database(entry).exists():
        raise Failure("gm.not_started", campaign=name, how=entry.how_to_start)
    with closing(Store(config.database(entry), migrate=write)) as store:
        file = file_in_force(entry.file, store)
        with loaded(store, entry, file, datetime.now(UTC), write=write) as session:
            if write:
                session.remember_wording()
            try:
                yield session
            except Illegal as error:
                raise BadInput(error.message) from None


def start(config: Config, name: str) -> None:
    """Make a campaign's database if it has none, as one that is fed needs no `pbp run`."""
    entry = config.entry(name)
    if not config.database(entry).exists():
        file = read_campaign(entry.file)
        check_against_game(entry, file)
        config.state.mkdir(parents=True, exist_ok=True)
        with closing(Store(config.database(entry))) as store:
            enrol(store, file)


@dataclass(frozen=True)
class TerminalDesk:
    """The `Desk` of `pbp gm`, which opens the database and asks the board by itself."""

    config: Config
    name: str

    async def transact(self, work: Callable[[Session], T]) -> T:
        with opened(self.config, self.name) as session:
            return work(session)

    async def fetch(self, address: Address, bookmark: Bookmark) -> Fetched:
        from pbp.boards.client import Client  # aiohttp is slow to import, and few commands read

        with opened(self.config, self.name, write=False) as session:
            rest_until = session.row.rest_until
        async with Client() as client:
            if rest_until:
                client.visitor.rest(address.host, rest_until)
            return await client.fetch(address, bookmark)
