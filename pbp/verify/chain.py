"""Following the chain of digests from the opening post.

Each link is the digest of the key then due. The first post that shows that key is its reveal, and
gives the next link. Nobody else knows the key until then, so marks that readers imitate fit
nowhere. Where a key never shows, it is the poster's ID or trip that tells a GM who went on without
it from a reader who only pretends to.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter

from pbp.dice import keys, marks
from pbp.dice.marks import DiceCall, Opening, Proof, Void
from pbp.post import Post, Thread

_WIDEST_GAP = 2000


@dataclass(frozen=True)
class Link:
    """A link is one key's life.

    Posts are given by their position among the posts of all the threads.
    """

    call: int | None
    terms: DiceCall | None = None
    """The terms are what the call says of its roll."""
    reveal: int | None = None
    mark: Proof | Void | None = None
    broken: bool = False
    """The GM went on to `mark`, whose key is not the one that was due."""
    corrections: tuple[tuple[int, Proof | Void], ...] = ()
    """These are the GM's later reveals of the same key."""
    carried: int | None = None
    """This is the call's copy in the thread before."""
    unseen: bool = False
    """The key's reveal is in a thread that was not given."""


def _with_gaps(posts: Sequence[Post]) -> Iterator[Post]:
    """Some boards show a deletion only by the missing number."""
    yield from posts[:1]
    for above, post in pairwise(posts):
        gap = range(max(above.number + 1, post.number - _WIDEST_GAP), post.number)
        yield from (Post(number, deleted=True) for number in gap)
        yield post


class Chain:
    def __init__(self, threads: Sequence[Thread]) -> None:
        parts = [list(_with_gaps(thread.posts)) for thread in threads]
        self.posts: list[Post] = [post for part in parts for post in part]
        self.part: list[int] = [index for index, part in enumerate(parts) for _ in part]
        """This list says which thread each post is in."""
        self._threads = threads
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

        self._spent: set[str] = set()

    def _is_used(self, digest: str) -> bool:
        return digest in self._by_digest or digest[:8] in self._calls

    def _own_openings(self) -> list[tuple[int, Opening]]:
        """Return the GM's openings in the first thread that has one.

        A GM who pastes may have had to correct it.
        """
        start = self._openings[0][0]
        self._vouch_for(start)
        return [
            o for o in self._openings if self.by_gm(o[0]) and self.part[o[0]] == self.part[start]
        ]

    def _opening(self) -> tuple[int, Opening]:
        own = self._own_openings()
        return next((each for each in own if self._is_used(each[1].next)), own[-1])

    def seed_digests(self) -> set[str]:
        """Return the seed's digests as they were promised before the first key was revealed.

        There are none without an opening.
        """
        if not self._openings:
            return set()
        _, opening = self._opening()
        reveals = (self._marks[index][0] for index in self._by_digest.get(opening.next, ()))
        first = min(reveals, default=len(self.posts))
        return {
            opening.seed_digest,
            *(o.seed_digest for at, o in self._own_openings() if at <= first),
        }

    def said_gone(self, stamp: str | None, after: int) -> bool:
        return any(
            self.by_gm(at) and marks.Gone(stamp or "") in marks.gone(self.posts[at].body)
            for at in range(after, len(self.posts))
        )

    def by_gm(self, at: int) -> bool:
        post = self.posts[at]
        return at in self._vouched or post.poster in self._ids or post.trip in self._trips

    def _vouch_for(self, at: int) -> None:
        """Note that the post is the GM's.

        So is its trip, unless that is a key's, which gets public.
        """
        post = self.posts[at]
        signed = [at]
        if (
            post.trip
            and post.trip not in self._spent
            and post.trip not in self._trips
            and all(call.source != "trip" for call in marks.dice_calls(post.body))
        ):
            self._trips.add(post.trip)
            signed = self._by_trip[post.trip]
        self._vouched.add(at)
        self._ids.update(filter(None, (self.posts[index].poster for index in signed)))

    def links(self) -> Iterator[Link]:
        start, opening = self._opening()
        due, last, seen = opening.next, -1, set()
        while due not in seen:
            seen.add(due)
            if found := self._by_digest.get(due):
                index, link = self._revealed(due, found)
            else:
                index, link = self._unrevealed(due, last, start, seen)
                if resumed := self._after_a_missing_thread(
                    self._marks[last][0] if last >= 0 else start, link
                ):
                    yield Link(link.call, link.terms, unseen=True)
                    start, due = resumed[0], resumed[1].next
                    continue
            if link.call is not None or link.mark:
                yield link
            if link.mark is None or link.reveal is None:
                return
            self._spent.update(keys.trips_of(link.mark.key))
            self._vouch_for(link.reveal)
            promised = [link.mark.next, *(mark.next for _, mark in link.corrections)]
            due, last = next(filter(self._is_used, promised), promised[-1]), index

    def _after_a_missing_thread(self, since: int, link: Link) -> tuple[int, Opening] | None:
        """Find the GM's opening in a later thread, unless that links back to the one before it."""
        part = self.part[since if link.call is None else link.call]
        later = [o for o in self._openings if self.part[o[0]] > part and self.by_gm(o[0])]
        if not later or link.reveal is None or link.reveal < later[0][0]:
            return None
        before, thread = (self._threads[self.part[later[0][0]] - back] for back in (1, 0))
        linked = before.key and thread.links_back_to(before.key)
        return None if linked else later[0]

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
        self._spent.update(trips)
        self._vouch_for(at)
        # A call that is carried over is answered in the thread that it was carried to.
        own = [call for call in calls if self.by_gm(call[0]) or self.posts[call[0]].trip in trips]
        parts = {self.part[call] for call, _ in own or calls}
        part = max(
            (p for p in parts if not mark.thread or p < self.part[at]),
            default=max(parts, default=0),
        )
        carried = max((call for call, _ in own if self.part[call] < part), default=None)
        calls = [call for call in calls if self.part[call[0]] == part]
        signed = [call for call in calls if self.posts[call[0]].trip in trips]
        named = [call for call in calls if self.posts[call[0]].number == mark.call]
        ours = [call for call in calls if self.by_gm(call[0])]
        # The first copy is the call, even if only a second one was pasted with its trip.
        serials = {s for at, _ in signed for s in marks.serials(self.posts[at].body)}
        copies = [c for c in named if serials & set(marks.serials(self.posts[c[0]].body))]
        call, terms = min(signed + ours + copies or named, key=itemgetter(0), default=(None, None))
        if signed:
            self._vouch_for(signed[0][0])
        again = (self._marks[i] for i in found if i > index)
        corrections = tuple(m for m in again if self.by_gm(m[0]))
        return index, Link(call, terms, at, mark, corrections=corrections, carried=carried)

    def _unrevealed(self, due: str, last: int, start: int, seen: set[str]) -> tuple[int, Link]:
        calls = [call for call in self._calls.get(due[:8], ()) if self.by_gm(call[0])]
        call, terms = max(calls, key=lambda call: self.part[call[0]], default=(None, None))
        after = 1 + (start if call is None else call)
        for index in range(last + 1, len(self._marks)):
            at, mark = self._marks[index]
            # An old proof that comes late, or again, is not a new one.
            digest = keys.digest(mark.key)
            repeat = digest in seen or self._by_digest[digest][0] <= last
            if at >= after and self.by_gm(at) and not repeat:
                return index, Link(call, terms, at, mark, broken=True)
        return last, Link(call, terms)
