"""Following the chain of digests from the opening post.

Each link is the digest of the key then due. The first post that shows that key is its reveal, and
gives the next link. Nobody else knows the key until then, so marks that readers imitate fit
nowhere. Where a key never shows, it is the poster's ID or trip that tells a GM who went on without
it from a reader who only pretends to.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter

from pbp.boards.dat import Thread
from pbp.dice import keys, marks
from pbp.dice.marks import DiceCall, Opening, Proof, Void
from pbp.post import Post


@dataclass(frozen=True)
class Link:
    """One key's life. Posts are given by their position among the posts of all the threads."""

    call: int | None
    terms: DiceCall | None = None
    """What that call says of its roll."""
    reveal: int | None = None
    mark: Proof | Void | None = None
    broken: bool = False
    """The GM went on to `mark`, whose key is not the one that was due."""


class Chain:
    def __init__(self, threads: Sequence[Thread]) -> None:
        self.posts: list[Post] = [post for thread in threads for post in thread.posts]
        self._marks = [
            (at, mark) for at, post in enumerate(self.posts) for mark in marks.reveals(post.body)
        ]
        self._by_digest: dict[str, list[int]] = {}
        for index, (_, mark) in enumerate(self._marks):
            self._by_digest.setdefault(keys.digest(mark.key), []).append(index)
        self._calls: dict[str, list[tuple[int, DiceCall]]] = {}
        self._by_trip: dict[str, list[int]] = {}
        self._openings: list[tuple[int, Opening]] = []
        for at, post in enumerate(self.posts):
            for call in marks.dice_calls(post.body):
                self._calls.setdefault(call.digest, []).append((at, call))
            if post.trip:
                self._by_trip.setdefault(post.trip, []).append(at)
            if opening := marks.opening(post.body):
                self._openings.append((at, opening))
        self._vouched: set[int] = set()
        self._ids: set[str] = set()
        self._trips: set[str] = set()

    @property
    def opening(self) -> Opening | None:
        return self._openings[0][1] if self._openings else None

    def by_gm(self, at: int) -> bool:
        post = self.posts[at]
        return at in self._vouched or post.poster in self._ids or post.trip in self._trips

    def _vouch_for(self, at: int, spent: tuple[str, ...] = ()) -> None:
        """The post is the GM's. So is its trip, unless that is a key's, which gets public."""
        post = self.posts[at]
        signed = [at]
        if (
            post.trip
            and post.trip not in (*spent, *self._trips)
            and all(call.source != "trip" for call in marks.dice_calls(post.body))
        ):
            self._trips.add(post.trip)
            signed = self._by_trip[post.trip]
        self._vouched.add(at)
        self._ids.update(filter(None, (self.posts[index].poster for index in signed)))

    def links(self) -> Iterator[Link]:
        start, opening = self._openings[0]
        self._vouch_for(start)
        due, last, seen = opening.next, -1, set()
        while due not in seen:
            seen.add(due)
            found = [i for i in self._by_digest.get(due, ()) if self._marks[i][0] >= start]
            if found:
                index, link = self._revealed(due, found)
            else:
                index, link = self._unrevealed(due, last, start)
            if link.call is not None or link.mark:
                yield link
            if link.mark is None or link.reveal is None:
                return
            self._vouch_for(link.reveal, keys.trips_of(link.mark.key))
            due, last = link.mark.next, index

    def _revealed(self, due: str, found: list[int]) -> tuple[int, Link]:
        index = found[0]
        at, mark = self._marks[index]
        calls = [call for call in self._calls.get(due[:8], ()) if call[0] < at]
        # A key that the GM let slip is anybody's to reveal, so then only the GM's reveal counts.
        if any(
            mark.key in f"{p.name} {p.mail} {p.body}" for p in (self.posts[c] for c, _ in calls)
        ):
            index = next((i for i in found if self.by_gm(self._marks[i][0])), index)
            at, mark = self._marks[index]
        trips = keys.trips_of(mark.key)
        self._vouch_for(at, trips)
        signed = [call for call in calls if self.posts[call[0]].trip in trips]
        named = [call for call in calls if self.posts[call[0]].number == mark.call]
        ours = [call for call in calls if self.by_gm(call[0])]
        # The first copy is the call, even if only a second one was pasted with its trip.
        serials = {s for at, _ in signed for s in marks.serials(self.posts[at].body)}
        copies = [c for c in named if serials & set(marks.serials(self.posts[c[0]].body))]
        call, terms = min(signed + ours + copies or named, key=itemgetter(0), default=(None, None))
        if signed:
            self._vouch_for(signed[0][0])
        return index, Link(call, terms, at, mark)

    def _unrevealed(self, due: str, last: int, start: int) -> tuple[int, Link]:
        calls = (call for call in self._calls.get(due[:8], ()) if self.by_gm(call[0]))
        call, terms = next(calls, (None, None))
        after = 1 + (start if call is None else call)
        for index in range(last + 1, len(self._marks)):
            at, mark = self._marks[index]
            # A late second copy of an old proof is not a new one.
            repeat = self._by_digest[keys.digest(mark.key)][0] <= last
            if at >= after and self.by_gm(at) and not repeat:
                return index, Link(call, terms, at, mark, broken=True)
        return last, Link(call, terms)
