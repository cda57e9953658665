"""The rows that change as a campaign runs."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from pydantic import Json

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
    id: int = 1

    def __repr__(self) -> str:
        return f"CampaignRow({self.rules})"  # never the secrets


@dataclass
class ThreadRow:
    url: str
    limits: Json[Limits]
    size: int = 0
    lines: int = 0
    last_line: bytes = b""
    id: int | None = None


@dataclass
class CallRow:
    thread: int
    place: str
    for_gm: bool
    has_key: bool
    state: Literal["open", "settled", "withdrawn"] = "open"
    post: int | None = None
    """Where it was found in the thread, and so opened."""
    opened_at: datetime | None = None
    reminded_at: datetime | None = None
    hold: Literal["ambiguous", "overdue", "undone"] | None = None
    """Why it waits for the GM."""
    held_post: int | None = None
    id: int | None = None


@dataclass
class OutboxRow:
    serial: str
    passages: Json[list[tuple[str, str | None]]]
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
