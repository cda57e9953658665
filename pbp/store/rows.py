"""The rows that change as a campaign runs."""

import json
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Annotated, Any

from pydantic import Json, PlainValidator

from pbp.anchors.calls.question import WrittenQuestion
from pbp.anchors.model.terms import Rulings, Terms
from pbp.anchors.votes import Ballot
from pbp.author import Leak
from pbp.boards.lines import Ending
from pbp.dice.marks import VERSION, DiceSource
from pbp.messages import Message
from pbp.post import Limits
from pbp_engine.books.changes import Change

StoredMessage = Annotated[Message, PlainValidator(lambda text: Message.from_json(json.loads(text)))]


class PostState(StrEnum):
    """Only `pbp.host.outbox.states` changes a post's state."""

    DRAFT = "draft"
    RELEASED = "released"
    SENDING = "sending"
    SENT = "sent"
    WITHDRAWN = "withdrawn"


class PostKind(StrEnum):
    POST = "post"
    DETAIL = "detail"
    """What a post had to leave out, on a board that allows few in a row."""
    OPENER = "opener"
    """The first post of the next thread."""
    LINK = "link"
    """The old thread's link to the next."""


class CallState(StrEnum):
    """Only `pbp.host.calls.states` changes a call's state. All but the last three are open."""

    OPEN = "open"
    AMBIGUOUS = "ambiguous"
    TIED = "tied"
    UNCLEAR = "unclear"
    OVERDUE = "overdue"
    UNDONE = "undone"
    """The GM has taken a ruling back, so its default is not taken again by itself."""
    DRAFTED = "drafted"
    """It is a written call in the bot's words, which the thread has yet to show."""
    SETTLED = "settled"
    WITHDRAWN = "withdrawn"

    @property
    def is_open(self) -> bool:
        return self not in (CallState.DRAFTED, CallState.SETTLED, CallState.WITHDRAWN)

    @property
    def is_held(self) -> bool:
        """Whether the call goes no further without the GM."""
        return self.is_open and self is not CallState.OPEN

    @property
    def holds_an_answer(self) -> bool:
        return self in (CallState.AMBIGUOUS, CallState.TIED)


@dataclass
class CampaignRow:
    rules: str
    language: str
    file: Json[dict[str, Any]]
    seed: str
    secret: str
    keys_spent: int = 0
    finished: bool = False
    closed: bool = False
    paused: StoredMessage | None = None
    trouble: StoredMessage | None = None
    tried_at: datetime | None = None
    rest_until: datetime | None = None
    learned: Json[dict[str, int]] = field(default_factory=dict)
    crowded: int = 0
    next_url: str | None = None
    restored: bool = False
    templates: Json[dict[str, str]] | None = None
    """The GM's own templates, as they last could be read."""
    began_unmarked: bool = False
    """Whether its thread may hold posts from before the `ask` and `play` marks."""
    marks_version: int = VERSION
    """The version that its last opening mark has named."""
    leaks: Json[list[Leak]] = field(default_factory=list)
    first_post: str | None = None
    """The GM's own words for the first post of each new thread, once the GM has saved any."""
    id: int = 1

    def __repr__(self) -> str:
        return f"CampaignRow({self.rules})"  # never the secrets


@dataclass
class ThreadRow:
    url: str
    limits: Json[Limits]
    title: str = ""
    size: int = 0
    last: int = -1
    last_line: bytes = b""
    ending: Ending | None = None
    handed_over: StoredMessage | None = None
    stays_until: int = 0
    """The GM has put the move to the next thread off until this post."""
    moved_to: str | None = None
    """The board has redirected to this root."""
    id: int | None = None


@dataclass
class CallRow:
    thread: int
    place: str
    for_gm: bool = False
    written: bool = False
    """Whether the GM wrote it. It then has `questions`, and the rules do not know it."""
    questions: Json[list[WrittenQuestion]] | None = None
    """They are as first read or as the GM has corrected them, whatever a later release reads."""
    carried: Json[dict[int, list[Ballot]]] = field(default_factory=dict)
    """Each question's answers from the thread before."""
    result: Json[list[str]] | None = None
    """The passages that told whose post was taken, by which a ruling finds them in a draft."""
    kept_at: str | None = None
    """The place of the order that put its answers into the sheets."""
    kept: Json[list[Change]] = field(default_factory=list)
    terms: Json[Terms] = field(default_factory=Terms)
    among: Json[list[str]] = field(default_factory=list)
    """The options that tied, if this is their run-off."""
    dice: DiceSource | None = None
    """The source of its roll, if it has one and so a key."""
    roll: str | None = None
    """The place of that roll, at which it stands even if the call is withdrawn."""
    state: CallState = CallState.OPEN
    post: int | None = None
    """Where it was found in the thread, and so opened."""
    opened_at: datetime | None = None
    closes_at: datetime | None = None
    """The end of the time that the call itself names."""
    reminded_at: datetime | None = None
    grace: timedelta = timedelta()
    """What the GM has added to the deadline that is running."""
    held_post: int | None = None
    held_at: datetime | None = None
    problem: str | None = None
    """Why it is unclear, or "deleted" for one that was withdrawn for that."""
    leftover: str | None = None
    """The words that make it unclear."""
    rulings: Json[Rulings] = field(default_factory=Rulings)
    decided: int | None = None
    """The last post that it took."""
    heard: int | None = None
    """The last post that a call to the seats has dealt with."""
    winners: Json[list[str]] = field(default_factory=list)
    id: int | None = None


@dataclass
class OutboxRow:
    serial: str
    passages: Json[list[tuple[str, str | None]]]
    kind: PostKind = PostKind.POST
    title: str | None = None
    ahead_of: int | None = None
    """The row that it goes just before, where it is not to go last."""
    key_index: int | None = None
    call: int | None = None
    """The call that opens in this post."""
    state: PostState = PostState.DRAFT
    body: str | None = None
    tries: int = 0
    tried_at: datetime | None = None
    thread: int | None = None
    post: int | None = None
    copied: bool = False
    """True once the GM has copied it, after which it is never joined to another."""
    page: bool = False
    """True if it comes from the story queue, and so gives way to every result."""
    id: int | None = None

    @property
    def text(self) -> str:
        return "\n".join(text for text, _ in self.passages)


@dataclass
class AlertRow:
    """Something that happened on the board, which the GM should know of."""

    at: datetime
    message: StoredMessage
    logged: bool = False
    seen: bool = False
    id: int | None = None
