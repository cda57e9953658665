"""Every post of the threads in one row, with an index of the marks in them, whoever wrote those.

A post is given by its *position* in that row, which tells posts of different threads apart.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

from pbp.dice import keys, marks, trips
from pbp.dice.marks import Closing, DiceCall, Opening, Proof, Void
from pbp.post import Post, Thread

M = TypeVar("M")

_WIDEST_GAP = 2000
_SHORT_TRIP = 10
# Without its `#`, a key runs on from the name before it.
_LIKE_A_KEY = re.compile(r"(?<![0-9A-Za-z])[0-9A-Za-z]{0,64}([0-9A-Za-z]{16})(?![0-9A-Za-z])")
_DIGEST = re.compile(r"(?:seed|next)=\w+")


class Marked(NamedTuple, Generic[M]):
    at: int
    mark: M


Reveal = Marked[Proof | Void]


def _with_gaps(posts: Sequence[Post]) -> Iterator[Post]:
    """Some boards show a deletion only by the missing number."""
    yield from posts[:1]
    for above, post in pairwise(posts):
        gap = range(max(above.number + 1, post.number - _WIDEST_GAP), post.number)
        yield from (Post(number, deleted=True) for number in gap)
        yield post


def keys_shown_in(post: Post) -> list[str]:
    """Whatever has the shape of one of the bot's keys, in any field of the post."""
    return _LIKE_A_KEY.findall(_DIGEST.sub("", f"{post.name} {post.mail} {post.body}"))


class Ledger:
    def __init__(self, threads: Sequence[Thread]) -> None:
        parts = [list(_with_gaps(thread.posts)) for thread in threads]
        self.threads = threads
        self.posts: list[Post] = [post for part in parts for post in part]
        self.part: list[int] = [index for index, part in enumerate(parts) for _ in part]
        """This list says which thread each post is in."""
        self.openings: list[Marked[Opening]] = []
        self.closings: list[Marked[Closing]] = []
        self.calls: list[Marked[DiceCall]] = []
        self.reveals: list[Reveal] = []
        self.by_id: dict[str, list[int]] = defaultdict(list)
        self.by_trip: dict[str, list[int]] = defaultdict(list)
        self.by_stamp: dict[str, list[int]] = defaultdict(list)
        self.originals: set[int] = set()
        """Each of these posts is the first to show some serial."""
        self._calls: dict[str, list[Marked[DiceCall]]] = defaultdict(list)
        self._reveals: dict[str, list[Reveal]] = defaultdict(list)
        self._shown: dict[str, int] = {}
        serials: dict[str, int] = {}
        for at, post in enumerate(self.posts):
            self._index(at, post)
            for serial in marks.serials(post.body):
                self.originals.add(serials.setdefault(serial, at))
        self._names = {post.name for post in self.posts if not post.trip}
        self._short_trips = any(len(trip) == _SHORT_TRIP for trip in self.by_trip)
        self._public = {trip for key in self._shown for trip in self._trips_of(key)}
        self.leaked_keys = [
            key
            for key, at in self._shown.items()
            if all(mark.key != key for mark in marks.reveals(self.posts[at].body))
            if self.signed_with(key)
        ]
        """These keys signed posts, and then showed otherwise than in a reveal."""

    def _index(self, at: int, post: Post) -> None:
        names = (post.poster, post.trip, post.stamp and post.stamp[:8])
        for index, name in zip((self.by_id, self.by_trip, self.by_stamp), names, strict=True):
            if name:
                index[name].append(at)
        for key in keys_shown_in(post):
            self._shown.setdefault(key, at)
        if not marks.has_mark(post.body):
            return
        if opening := marks.opening(post.body):
            self.openings.append(Marked(at, opening))
        if closing := marks.closing(post.body):
            self.closings.append(Marked(at, closing))
        for call in marks.dice_calls(post.body):
            self.calls.append(Marked(at, call))
            self._calls[call.digest].append(self.calls[-1])
        for mark in marks.reveals(post.body):
            self.reveals.append(Marked(at, mark))
            self._reveals[keys.digest(mark.key)[:8]].append(self.reveals[-1])
            self._shown.setdefault(mark.key, at)

    def _trips_of(self, key: str) -> tuple[str, ...]:
        """A short trip is slow to make, and most boards show none."""
        return keys.trips_of(key) if self._short_trips else (trips.trip(key),)

    def calls_of(self, digest: str) -> list[Marked[DiceCall]]:
        return self._calls.get(digest[:8], [])

    def reveals_of(self, digest: str) -> list[Reveal]:
        """`digest` may be only the eight digits that a call gives."""
        alike = self._reveals.get(digest[:8], [])
        return [each for each in alike if keys.digest(each.mark.key).startswith(digest)]

    def is_used(self, digest: str) -> bool:
        return bool(self.calls_of(digest) or self.reveals_of(digest))

    def exposure(self, key: str) -> int:
        """The first post that shows a revealed key, in a mark or by a slip."""
        return self._shown[key]

    def signed_with(self, key: str) -> list[int]:
        """The posts under the key's trip from while it was secret."""
        under = (at for trip in self._trips_of(key) for at in self.by_trip.get(trip, ()))
        return sorted(at for at in under if at <= self.exposure(key))

    def is_secret(self, trip: str) -> bool:
        """Whether the trip's key shows nowhere, and is not one that a call must give away."""
        if trip in self._public or any(trips.gives_away(name, trip) for name in self._names):
            return False
        calls = (c for at in self.by_trip[trip] for c in marks.dice_calls(self.posts[at].body))
        # A call that was pasted under the usual trip has its key revealed, and that is another.
        return all(c.source not in marks.WITH_TRIP or self.reveals_of(c.digest) for c in calls)

    def below(self, start: int, end: int) -> list[Post]:
        """The posts between two positions, as far as the first one's thread goes."""
        return [self.posts[at] for at in range(start + 1, end) if self.part[at] == self.part[start]]

    def has_deletion(self, start: int, end: int) -> bool:
        return any(post.deleted for post in self.posts[start + 1 : end])
