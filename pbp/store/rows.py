"""The rows that change as a campaign runs."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import Json

from pbp.anchors.model.terms import Rulings, Terms
from pbp.boards.lines import Ending
from pbp.dice.marks import DiceSource
from pbp.post import Limits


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
    paused: str | None = None
    trouble: str | None = None
    tried_at: datetime | None = None
    rest_until: datetime | None = None
    learned: Json[dict[str, int]] = field(default_factory=dict)
    crowded: int = 0
    next_url: str | None = None
    restored: bool = False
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
    handed_over: str | None = None
    id: int | None = None


@dataclass
class CallRow:
    thread: int
    place: str
    for_gm: bool = False
    written: bool = False
    """By the GM's hand. Its terms are in its post, and the rules know nothing of it."""
    terms: Json[Terms] = field(default_factory=Terms)
    among: Json[list[str]] = field(default_factory=list)
    """In a run-off, the options that tied."""
    dice: DiceSource | None = None
    """Of its roll, if it has one and so a key."""
    state: Literal["open", "settled", "withdrawn"] = "open"
    post: int | None = None
    """Where it was found in the thread, and so opened."""
    opened_at: datetime | None = None
    closes_at: datetime | None = None
    """For a call that names its own time."""
    reminded_at: datetime | None = None
    grace: timedelta = timedelta()
    """What the GM has added to the deadline that is running."""
    hold: Literal["ambiguous", "tied", "unclear", "overdue", "undone"] | None = None
    """Why it waits for the GM."""
    held_post: int | None = None
    held_at: datetime | None = None
    problem: str | None = None
    """Why it is unclear, or "deleted" for one that was withdrawn for that."""
    rulings: Json[Rulings] = field(default_factory=Rulings)
    decided: int | None = None
    """The last post that it took."""
    heard: int | None = None
    """Among seats, the last post that has been dealt with."""
    winners: Json[list[str]] = field(default_factory=list)
    id: int | None = None


OutboxKind = Literal["post", "detail", "opener", "link"]
"""A detail is what a crowded post left out. An opener starts the next thread, and a link
leads there."""


@dataclass
class OutboxRow:
    serial: str
    passages: Json[list[tuple[str, str | None]]]
    kind: OutboxKind = "post"
    title: str | None = None
    ahead_of: int | None = None
    """The row that it goes just before, where it is not to go last."""
    key_index: int | None = None
    call: int | None = None
    """Set on the post in which a call opens."""
    state: Literal["draft", "released", "sending", "sent", "withdrawn"] = "draft"
    body: str | None = None
    tries: int = 0
    tried_at: datetime | None = None
    thread: int | None = None
    post: int | None = None
    id: int | None = None

    @property
    def text(self) -> str:
        return "\n".join(text for text, _ in self.passages)


@dataclass
class AlertRow:
    """Something that happened on the board, which the GM should know of."""

    at: datetime
    text: str
    logged: bool = False
    seen: bool = False
    id: int | None = None
