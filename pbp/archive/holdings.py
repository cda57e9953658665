"""What a folder holds, and remembers from one build to the next.

The folder may be published whole, so nothing here has the words of a withheld post.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import from_json

from pbp.archive.authors import Claims
from pbp.archive.likeness import Likeness
from pbp.archive.originals import Original
from pbp.archive.parts import Part
from pbp.errors import BadInput
from pbp.post import Post, Thread

FILE = ".pbp-threads.json"
VERSION = 1
_LAST = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Withheld:
    """A withheld post is known again by its time and ID, since a deletion can shift its number."""

    number: int
    time: datetime | None = None
    id: str | None = None
    quotes: bool = False
    """The posts that quote it are withheld too."""
    quoting: int | None = None
    """This one is withheld because it quotes that post."""
    is_a_guess: bool = False
    """Release 0.1.0 left it out, and no source has yet shown that it is alive."""


@dataclass(frozen=True)
class Roll:
    """A roll is kept as it is shown, so that an unchanged thread is not verified again."""

    asked_in: int
    """This is the page of the call and its answer."""
    call: int | None
    answer: int | None
    reveal: int | None
    ok: bool | None
    result: str
    purpose: str
    proof: str
    remarks: list[str]
    tenth: int | None
    """This is the tenth of 1 to 100 that the roll fell in, from 0, if it could fall in any."""
    cells: list[Any]
    """These are its cells in the spreadsheet."""


@dataclass
class ArchivedThread:
    """This is what the folder knows of one thread. Its posts are in `export/`."""

    page: int
    likeness: Likeness
    url: str | None = None
    name: str | None = None
    """A thread that came as a file has the file's name."""
    original: tuple[str, str] | None = None
    """This is the ending and the form of the original's copy."""
    withheld: list[Withheld] = field(default_factory=list)
    allowed: list[int] = field(default_factory=list)
    """The GM has let these posts in again, even if they quote a withheld one."""
    left_out: list[int] = field(default_factory=list)
    """The campaign itself withholds these posts."""
    content: str = ""
    """This is a digest of all that the page is made from."""
    posts: int = 0
    dates: str = ""
    ended: datetime | None = None
    claims: Claims = field(default_factory=lambda: Claims({}, {}))
    before: str | None = None
    """Its first posts give this key for the thread before it."""
    cites: list[int | str] = field(default_factory=list)
    """Its posts point into these threads: so many back, or by their keys."""
    has_marks: bool = False
    drawn: str = ""
    """This is a digest of all that went into the page when it was last drawn."""
    in_digest: int = 0
    authors: dict[str, int] = field(default_factory=dict)
    """Each trip or ID that was taken for the author's has its count of posts."""
    rolls: list[Roll] = field(default_factory=list)

    @property
    def stem(self) -> str:
        return f"{self.page:03}"

    @property
    def html(self) -> str:
        return f"{self.stem}.html"

    @property
    def title(self) -> str:
        return self.likeness.title or self.likeness.key or self.name or str(self.page)

    @property
    def original_file(self) -> str | None:
        return self.original and f"export/{self.stem}.{self.original[0]}"

    @property
    def files(self) -> list[str]:
        """These files are written when the thread is taken in."""
        names = ("export/{}.jsonl", "export/{}.md", "search/{}.js", "kept/{}.json")
        return [*(name.format(self.stem) for name in names), *filter(None, [self.original_file])]

    @property
    def place_in_time(self) -> tuple[datetime, str, int]:
        return self.likeness.began or _LAST, (self.likeness.key or "").zfill(12), self.page


@dataclass
class Holdings:
    version: int = VERSION
    threads: list[ArchivedThread] = field(default_factory=list)
    """They are in the order of the story, which need not be that of their pages."""
    sources: dict[str, list[int]] = field(default_factory=dict)
    """Each source of the last build has its threads' pages, by its digest."""
    authors: list[str] = field(default_factory=list)
    language: str | None = None
    title: str | None = None
    book: str = ""
    """This is a digest of all that went into the book."""

    def as_json(self) -> bytes:
        return _HOLDINGS.dump_json(self)


@dataclass
class Extras:
    """These are the facts of a thread that its JSON Lines leave out."""

    stamps: list[str | None] = field(default_factory=list)
    """There is one for each line."""
    markup: dict[int, tuple[str, ...]] = field(default_factory=dict)
    marks_its_dice: bool = False
    removed: list[int] = field(default_factory=list)
    """These lines, from 0, are of posts that the board has deleted."""
    gone: list[int] = field(default_factory=list)
    """The posts of these numbers are deleted or withheld."""
    by_gm: list[int] | None = None
    decided: dict[int, list[int]] = field(default_factory=dict)

    def as_json(self) -> bytes:
        return _EXTRAS.dump_json(self)


_HOLDINGS, _EXTRAS = TypeAdapter(Holdings), TypeAdapter(Extras)


def read_holdings(folder: Path) -> Holdings:
    try:
        raw = (folder / FILE).read_bytes()
        if json.loads(raw)["version"] > VERSION:
            raise BadInput("archive.newer", path=folder)
        return _HOLDINGS.validate_json(raw)
    except BadInput:
        raise
    except (ValueError, KeyError, TypeError):
        raise BadInput("archive.damaged", path=folder / FILE) from None


def posts_in(lines: bytes) -> Iterator[Post]:
    for line in lines.splitlines():
        facts = from_json(line)
        time = facts.pop("time")
        yield Post(**facts, time=time and datetime.fromisoformat(time))


def part_of(lines: bytes, extras: Extras, held: ArchivedThread) -> Part:
    posts = [Post(number, deleted=True) for number in extras.gone]
    removed: list[Post] = []
    for index, (post, stamp) in enumerate(zip(posts_in(lines), extras.stamps, strict=True)):
        markup = extras.markup.get(post.number, ())
        whole = replace(post, stamp=stamp, markup=markup, marks_its_dice=extras.marks_its_dice)
        (removed if index in extras.removed else posts).append(whole)
    posts.sort(key=lambda post: post.number)
    thread = Thread(held.likeness.title, posts, held.likeness.key or held.name)
    by_gm = None if extras.by_gm is None else set(extras.by_gm)
    return Part(thread, None, held.url, False, by_gm, extras.decided, removed, set(held.left_out))


def read_part(
    find: Callable[[str], Path], held: ArchivedThread, *, with_original: bool = False
) -> Part:
    """Read a thread back from the folder, in which a withheld post is as a deleted one."""
    path = find(f"export/{held.stem}.jsonl")
    try:
        extras = _EXTRAS.validate_json(find(f"kept/{held.stem}.json").read_bytes())
        part = part_of(path.read_bytes(), extras, held)
    except (OSError, ValueError, TypeError, KeyError):
        raise BadInput("archive.thread_damaged", path=path) from None
    copy = find(name) if with_original and (name := held.original_file) else None
    if held.original and copy and copy.exists():
        return replace(
            part, original=Original(held.original[0], copy.read_bytes(), held.original[1])
        )
    return part
