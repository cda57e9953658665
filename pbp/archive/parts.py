"""What an archive is made from: threads, each loaded only when its turn comes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pbp.boards.lines import Line
from pbp.messages import Message
from pbp.post import Post, Thread
from pbp.render.chart import Chart

_PLACEHOLDER = "<>".join(["あぼーん"] * 5).encode("cp932")


class Original(NamedTuple):
    ending: str
    content: bytes


@dataclass
class Part:
    thread: Thread
    original: Original | None
    url: str | None = None
    by_gm: set[int] = field(default_factory=set)
    decided: Mapping[int, Sequence[int]] = field(default_factory=dict)
    """The posts that settled each call, by the call's post."""
    removed: Sequence[Post] = ()
    """Posts that the board has deleted, and that the GM wants all the same."""
    withheld: set[int] = field(default_factory=set)


class Chapter(NamedTuple):
    period: Message
    """The name of its day or round."""
    part: int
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
    parts: Sequence[Callable[[], Part]]
    chapters: Sequence[Chapter] = ()
    chart: Chart | None = None
    chart_title: Message | None = None
    ending: str = ""
    """Every sheet, once there is nothing left to spoil."""
    sheets: SheetsStory | None = None


def original_of(lines: Sequence[Line], withheld: set[int]) -> Original | None:
    """The board's bytes. A withheld post is blanked as the board would delete it."""
    forms, kept = {line.form for line in lines}, [n.raw for n in lines if n.number not in withheld]
    if forms == {"dat"}:
        raws = (_PLACEHOLDER if line.number in withheld else line.raw for line in lines)
        return Original("dat", b"".join(raw + b"\n" for raw in raws))
    if forms == {"rawmode"}:
        return Original("txt", b"".join(raw + b"\n" for raw in kept))
    return Original("json", b"[" + b",".join(kept) + b"]") if forms == {"response"} else None
