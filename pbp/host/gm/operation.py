"""What one of the GM's operations is, and the one way in which it is carried out."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import NamedTuple, Protocol, TypeVar

from pbp.boards.address import Address
from pbp.boards.dialect import Unreachable, Unreadable
from pbp.boards.lines import Bookmark, Fetched
from pbp.errors import Failure
from pbp.host.calls.answered_voids import honour_answers
from pbp.host.calls.taking_turns import take_turns
from pbp.host.delivery import pasting
from pbp.host.session import Session, address_of
from pbp.host.sync.new_posts import only_shorter
from pbp.host.sync.step import step
from pbp.messages import Message

T = TypeVar("T")


class Desk(Protocol):
    """How the console or the command line reaches one campaign."""

    async def transact(self, work: Callable[[Session], T]) -> T: ...

    async def fetch(self, address: Address, bookmark: Bookmark) -> Fetched: ...


class Upload(NamedTuple):
    name: str | Message
    content: bytes


class ArgumentKind(Enum):
    """What an argument holds. One that is left out is None, False or empty."""

    WORD = auto()
    TEXT = auto()
    STORY = auto()
    """Lines in which every space counts."""
    NUMBER = auto()
    FLAG = auto()
    DURATION = auto()
    SETTINGS = auto()
    """A list of KEY=VALUE."""
    FIELDS = auto()
    """What the GM has changed in a form, by the keys of its fields."""
    UPLOAD = auto()


@dataclass(frozen=True)
class Argument:
    name: str
    """The name of the keyword that the operation's functions take."""
    sort: ArgumentKind
    required: bool = False
    option: str | None = None
    """The name of its option on the command line. With none, it goes by position there."""
    least: int = 0
    placeholder: str | None = None
    """What a usage line calls it, where that is not its name."""


class Subject(StrEnum):
    """The part of a campaign that the GM is looking at in asking for an operation."""

    CALL = "call"
    DRAFT = "draft"
    QUEUE = "queue"
    PLAY = "play"


_STALE = {
    Subject.CALL: Message("gm.stale.call"),
    Subject.DRAFT: Message("gm.stale.draft"),
    Subject.QUEUE: Message("gm.stale.queue"),
    Subject.PLAY: Message("gm.stale.play"),
}


class Stale(Failure):
    """What the GM was shown has changed since, so nothing was done."""


@dataclass(frozen=True)
class Operation:
    """Each of its functions takes a `Session`, and the arguments as keywords."""

    name: str
    run: Callable[..., object]
    """The function that does it. If that returns a `Message`, the GM is told it."""
    arguments: tuple[Argument, ...] = ()
    about: Subject | None = None
    reads_first: bool = False
    """Whether it may end a call, which must not be one that somebody has just answered."""
    changes: Callable[..., list[str]] | None = None
    """The lines that would go (-) and come (+). With this, the operation needs confirming."""
    doubt: Callable[..., Message | None] | None = None
    """If this gives a reason to ask first, the operation needs confirming."""
    only_loses_text: bool = False
    """Whether all that is to be confirmed is the loss of a draft or a page."""
    fetches: Callable[..., Address | None] | None = None
    """Another thread that it needs. `run` gets that as `fetched`."""
    repeatable: bool = False
    """Whether the same request again is meant, and is no double click."""


class Performed(NamedTuple):
    changes: list[str]
    to_confirm: str | None = None
    """This is set if nothing has been done yet. Give it back as `confirmed`, to go ahead."""
    remark: Message | None = None
    warning: Message | None = None


def digest(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]


def stamps(session: Session) -> dict[Subject, str]:
    """Each subject's stamp changes when the subject does."""
    store, row = session.store, session.row
    return {
        Subject.CALL: digest([(c.id, c.post, c.state, c.held_post) for c in store.open_calls()]),
        Subject.DRAFT: digest([(r.id, r.state, r.text) for r in store.unsent(None)]),
        Subject.QUEUE: digest(store.pages()),
        Subject.PLAY: digest([repr(row.paused), row.closed]),
    }


async def read_thread(desk: Desk, *, only_if_pasted: bool = False) -> Message | None:
    """Take in the thread's new posts now. Gives a warning if the board could not be read.

    `only_if_pasted` leaves the board alone unless the GM may just have pasted a draft.
    """

    def place_to_read(session: Session) -> tuple[Address, Bookmark] | None:
        entry, store = session.entry, session.store
        if entry.reading == "feed" or session.row.paused or address_of(store, entry) is None:
            return None
        wanted = not only_if_pasted or (entry.posting == "paste" and store.unsent())
        readable = wanted and session.thread.ending != "dropped"
        return (session.address, session.bookmark) if readable else None

    def take_in(session: Session) -> None:
        if (session.address, session.bookmark) == place and not only_shorter(session, fetched):
            step(session, fetched, fetched.at)

    if place := await desk.transact(place_to_read):
        try:
            fetched = await desk.fetch(*place)
        except (Unreachable, Unreadable) as error:
            return Message("gm.going_by_last_read", problem=error.message)
        await desk.transact(take_in)
    return None


async def perform(
    desk: Desk,
    operation: Operation,
    values: Mapping[str, object],
    *,
    confirmed: str | bool = False,
    seen: Mapping[Subject, str] | None = None,
) -> Performed:
    """Carry an operation out, or give what it would change if that is yet to be confirmed.

    No lock is held while the GM reads a difference, so it is worked out again on confirming.
    `seen` has the stamps of what the GM was looking at, where that is known.
    """
    warning = await read_thread(desk) if operation.reads_first else None
    if fetches := operation.fetches:
        address = await desk.transact(lambda session: fetches(session, **values))
        values = {**values, "fetched": address and await desk.fetch(address, Bookmark())}

    def carry_out(session: Session) -> Performed:
        about = operation.about
        if about and seen is not None and seen.get(about) != stamps(session)[about]:
            raise Stale(_STALE[about])
        changes = operation.changes(session, **values) if operation.changes else []
        if operation.changes and not confirmed:
            return Performed(changes, digest(changes), warning=warning)
        if operation.changes and confirmed not in (True, digest(changes)):
            raise Stale("gm.stale.changes")
        doubt = operation.doubt and operation.doubt(session, **values)
        if doubt and not confirmed:
            return Performed([], digest([]), doubt)
        entries = session.store.journal_length()
        said = operation.run(session, **values)
        if not operation.repeatable and session.store.journal_length() == entries:
            # The console tells a second click from a double one by the journal's length.
            session.journal("operation", name=operation.name)
        if session.store.thread():
            take_turns(session)
            honour_answers(session)
            pasting.make_room(session, [])
        return Performed(changes, None, said if isinstance(said, Message) else None, warning)

    return await desk.transact(carry_out)
