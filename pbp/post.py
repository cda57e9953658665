"""The values that every layer shares."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from datetime import datetime
from difflib import SequenceMatcher
from operator import attrgetter
from typing import Any, Literal

from pbp.messages import Message

_ENCODER = json.JSONEncoder(ensure_ascii=False)


@dataclass(slots=True, frozen=True)
class Post:
    """A post is public through `pbp.api`, with the fields that `as_json` gives."""

    number: int
    body: str = ""
    name: str = ""
    trip: str | None = None
    """The trip has no ◆, and is set only if the board itself made it."""
    mail: str = ""
    time: datetime | None = None
    stamp: str | None = None
    """The stamp is the time of day as shown, which tells a post apart when numbers shift."""
    id: str | None = None
    deleted: bool = False
    markup: tuple[str, ...] = ()
    """The board set these parts of the body apart, as it does its dice. Nobody can type one."""
    marks_its_dice: bool = False
    """The board is known to set every die apart, so one that is not in `markup` was typed."""

    def __reduce__(self) -> tuple[type["Post"], tuple[object, ...]]:
        """Pickling a class with slots in the usual way is several times as slow."""
        return Post, _FIELDS(self)

    @property
    def poster(self) -> str | None:
        """Return the ID, if it tells people apart: a board shows a hidden one as ``???``."""
        return None if self.id is None or self.id.startswith("???") else self.id

    @property
    def day(self) -> str | None:
        time = self.time
        return f"{time.year}/{time.month:02}/{time.day:02}" if time else None

    @property
    def heading(self) -> str:
        date = self.day
        trip, poster = self.trip and f"◆{self.trip}", self.id and f"ID:{self.id}"
        return " ".join(filter(None, [str(self.number), self.name, trip, date, self.stamp, poster]))

    def as_json(self) -> dict[str, object]:
        return {
            "number": self.number,
            "name": self.name,
            "trip": self.trip,
            "mail": self.mail,
            "time": self.time.isoformat() if self.time else None,
            "id": self.id,
            "body": self.body,
            "deleted": self.deleted,
        }


_FIELDS = attrgetter(*(each.name for each in fields(Post)))


def json_line(value: object) -> str:
    """Return one line of JSON.

    U+2028 and its like are escaped, as some readers end a line there.
    """
    line = _ENCODER.encode(value)
    for character in "\x85\u2028\u2029":
        line = line.replace(character, f"\\u{ord(character):04x}")
    return line


@dataclass(frozen=True)
class Thread:
    title: str
    posts: list[Post]
    key: str | None = None
    read_at: datetime | None = None
    """This is the board's clock, if the thread came from the board just now."""

    def links_back_to(self, key: str) -> bool:
        return any(f"/{key}" in post.body for post in self.posts[:10])


def same_series(title: str, other: str) -> bool:
    return SequenceMatcher(None, title, other).ratio() > 0.6


Measure = Literal["cp932", "euc-jp", "utf-8", "characters"]


@dataclass(frozen=True)
class Limits:
    """Limits say what a board takes in one post. The defaults are those of a new 0ch+ board."""

    lines: int = 24
    size: int = 2048
    line_size: int = 256
    anchors: int = 10
    name_size: int = 128
    mail_size: int = 64
    title_size: int = 48
    posts: int = 1000
    interval: int = 10
    """One poster must leave this many seconds between two posts."""
    thread_size: int = 512
    """A thread holds this many KiB. 0 is no limit."""
    in_a_row: int = 0
    among: int = 7
    """A post is refused if `in_a_row`, unless 0, of the board's last `among` are its poster's."""
    measure: Measure = "cp932"
    """The sizes count bytes of this encoding after escaping, or else characters."""
    posts_guessed: bool = False
    """Neither the board, nor its other threads, nor the GM has said what `posts` is."""

    def changed(self, numbers: Mapping[str, int]) -> "Limits":
        changes: dict[str, Any] = dict(numbers) | (
            {"posts_guessed": False} if "posts" in numbers else {}
        )
        return replace(self, **changes)

    @property
    def unit(self) -> Message:
        if self.measure == "characters":
            return Message("board.unit.characters")
        return Message("board.unit.bytes")
