"""Posts as they are fetched and stored: the board's own bytes, and the form that they are in."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pbp.boards import dat, rawmode
from pbp.boards.address import Address
from pbp.files import eucjp
from pbp.post import Post, Thread
from pbp_engine.schema import adapter

Form = Literal["dat", "rawmode", "response", "page"]
Ending = Literal["full", "dropped", "stopped"]


@dataclass(frozen=True)
class Line:
    number: int
    raw: bytes
    form: Form = "dat"

    @classmethod
    def of(cls, post: Post) -> "Line":
        """Make a line for a post that was read from a page, and so has no bytes of its own."""
        return cls(post.number, adapter(Post).dump_json(post), "page")

    def post(self) -> Post | None:
        """Parse the line, or return None if it is one of the board's own closing lines."""
        match self.form:
            case "dat":
                return dat.parse_bytes(self.number, self.raw)
            case "rawmode":
                return rawmode.parse_line(self.number, eucjp.decode(self.raw))
            case "response":
                from pbp.boards.chamchi_json import Response  # slow to import, and seldom met

                return Response.model_validate_json(self.raw).post()
            case "page":
                return adapter(Post).validate_json(self.raw)


@dataclass(frozen=True)
class Bookmark:
    """A bookmark says how much of a thread has been read."""

    size: int = 0
    last: int = -1
    last_line: bytes = b""
    """The last line is asked for again, since it shows whether what is above has moved.

    If it is empty, the whole thread is read anew.
    """


@dataclass(frozen=True)
class Fetched:
    lines: list[Line]
    whole: bool
    """The lines are the thread as it now stands, and not only what is new in it."""
    bookmark: Bookmark
    at: datetime
    """This is the board's clock. Every post that is stamped well before this has been read."""
    title: str = ""
    ending: Ending | None = None
    """The ending says why the thread takes no more posts."""
    url: str | None = None
    """This is what a poll asks for."""
    moved_to: Address | None = None
    """The board has redirected to this address of the same thread."""

    def thread(self, key: str) -> Thread:
        posts = (line.post() for line in self.lines)
        return Thread(self.title, [post for post in posts if post], key, self.at)
