"""Knowing a thread again, whether it comes from its board, a saved page or a blog's digest."""

import zlib
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from pbp.post import Post, Thread

_FIRST_POSTS, _EVERY = 20, 25
_MOSTLY, _ENOUGH = 0.8, 2
_SHORTEST_KEY = 9
"""A file's name is taken for its thread's key if it is a number as long as a Unix time."""


def _sign(post: Post) -> int:
    """Copies differ in their spaces, and in how much of a time they show."""
    minute = f"{post.time:%Y%m%d%H%M}" if post.time else ""
    return zlib.crc32("".join([minute, *post.body.split()]).encode(errors="replace"))


@dataclass(frozen=True)
class Likeness:
    title: str
    key: str | None
    """This is the key on its board, if that is known."""
    began: datetime | None
    signs: dict[int, int]
    """These are checksums of some of its posts, by their numbers."""

    @classmethod
    def of(cls, thread: Thread, has_a_url: bool, hidden: Collection[int] = ()) -> "Likeness":
        posts = [post for post in thread.posts if not post.deleted and post.number not in hidden]
        sample = [*posts[:_FIRST_POSTS], *(post for post in posts if not post.number % _EVERY)]
        name = thread.key or ""
        is_a_key = has_a_url or (name.isdecimal() and len(name) >= _SHORTEST_KEY)
        began = next((post.time for post in thread.posts if post.time), None)
        signs = {post.number: _sign(post) for post in sample}
        return cls(thread.title, name if is_a_key else None, began, signs)

    def is_like(self, other: "Likeness") -> bool:
        """To take two threads for one would lose one of them, so any doubt keeps them apart."""
        shared = sorted(self.signs.keys() & other.signs.keys())
        alike = [self.signs[number] == other.signs[number] for number in shared]
        if self.key and other.key:
            return self.key == other.key and (any(alike) or not shared or self.began == other.began)
        if len(alike) >= _ENOUGH and sum(alike) >= _MOSTLY * len(alike) and alike[0]:
            return True
        # A deletion can shift every number but the first.
        same_title = self.title == other.title or not (self.title and other.title)
        moved = len({*self.signs.values()} & {*other.signs.values()})
        return (
            any(alike[:1]) and same_title and moved * 2 > min(map(len, (self.signs, other.signs)))
        )
