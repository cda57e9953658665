"""What an archive is made from: threads, and what a campaign knows beside them."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pbp.archive.originals import Original
from pbp.messages import Message
from pbp.post import Post, Thread
from pbp.render.chart import Chart


@dataclass
class Part:
    """A part is one thread, as a source or the folder has it."""

    thread: Thread
    original: Original | None = None
    url: str | None = None
    is_whole: bool = False
    """It came from the board, so a number that it skips is a deleted post's."""
    by_gm: set[int] | None = None
    """Only a campaign knows these. Elsewhere the author is worked out from all the threads."""
    decided: Mapping[int, Sequence[int]] = field(default_factory=dict)
    """The posts that settled each call, by the call's post, where the GM's posts are known."""
    removed: Sequence[Post] = ()
    """Posts that the board has deleted, and that the GM wants all the same."""
    withheld: set[int] = field(default_factory=set)
    """The campaign itself withholds these posts."""


class Reading(NamedTuple):
    parts: list[Part]
    remarks: Sequence[Message] = ()


class Source(NamedTuple):
    """A source is a file, a fetched thread or one of a campaign's."""

    digest: str
    """While this stays the same, the source need not be read again."""
    read: Callable[[], Reading]
    is_local: bool = False
    """It can be read only by this process."""


class Chapter(NamedTuple):
    period: Message
    """The name of its day or round."""
    part: int
    """This counts the story's sources from 0."""
    post: int
    sheets: str
    battles: list[tuple[str, int, int]]
    """Each battle's heading, part and post."""


class Snapshot(NamedTuple):
    """The public sheets as a post left them."""

    part: int
    post: int
    changes: list[str]
    status: str


class SheetsStory(NamedTuple):
    snapshots: list[Snapshot]
    charts: list[tuple[str, Chart]]
    """Each name of a number has a chart, with a line for each sheet that has it."""


@dataclass
class Story:
    title: str | None
    sources: Sequence[Source]
    chapters: Sequence[Chapter] = ()
    chart: Chart | None = None
    chart_title: Message | None = None
    ending: str = ""
    """Every sheet, once there is nothing left to spoil."""
    sheets: SheetsStory | None = None
    player_page: str = ""
    is_a_campaign: bool = False


@dataclass(frozen=True)
class Wishes:
    """These are what the GM asks of one build. A place is a page's number and a post's."""

    language: str | None = None
    authors: Sequence[str] = ()
    withhold: Sequence[tuple[int | None, int]] = ()
    quotes: bool = False
    allow: Sequence[tuple[int | None, int]] = ()
    fresh: bool = False


def names_in(typed: str) -> list[str]:
    """Read trips and IDs as they are typed or copied from a heading: `作者 ◆TRIP ID:abc, def`."""
    words = re.sub("(?=◆|ID:)", " ", unicodedata.normalize("NFKC", typed)).replace("ID: ", "ID:")
    return [*dict.fromkeys(re.findall(r"◆?[!-+\--~]{3,}", words))]
