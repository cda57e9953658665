"""Following one campaign's digests from key to key.

Each link is the digest of the key then due. The GM's post that shows that key gives the next link.
Where it is missing, the chain goes on from whatever the GM posted next, so no later roll is lost.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import takewhile
from operator import attrgetter

from pbp.dice import keys
from pbp.dice.marks import DiceCall, Opening
from pbp.verify.ledger import Ledger, M, Marked, Reveal
from pbp.verify.signer import Signer


class Instead(Enum):
    """What the GM posted next, where the key that was due is in no post of the GM's."""

    NOTHING = auto()
    CALL = auto()
    """A call for another key, which is still open."""
    KEY = auto()
    CAMPAIGN = auto()
    THREAD = auto()
    """An opening after a thread that was not given."""
    CLOSING = auto()


@dataclass
class Link:
    """A link is one key's life."""

    digest: str
    since: int
    """The key became due at this position."""
    calls: list[Marked[DiceCall]] = field(default_factory=list)
    """The GM's first call for the key in each thread, since a call can be carried to the next."""
    reveals: list[Reveal] = field(default_factory=list)
    copies: list[Reveal] = field(default_factory=list)
    """These reveals are not known to be the GM's."""
    instead: Instead = Instead.NOTHING
    went_on: int = 0
    """This is the position of the post that `instead` describes."""
    until: int = 0
    """The key showed at this position, or else the GM went on there."""
    version: int | None = None
    """The call was made under this version, if an opening says so."""

    @property
    def shown(self) -> Reveal | None:
        return next(iter(self.reveals or self.copies), None)


class Chain:
    def __init__(self, ledger: Ledger, start: Marked[Opening] | Reveal) -> None:
        self.ledger, self.start = ledger, start.at
        self.opening = start.mark if isinstance(start.mark, Opening) else None
        self.gm = Signer(ledger, start.at, self.opening.seed_digest if self.opening else None)
        self.digests: set[str] = set()
        """The first eight digits of every key that has been due."""
        self.links: list[Link] = []
        mark = start.mark
        self.first_digest = (
            self._first_due(mark) if isinstance(mark, Opening) else keys.digest(mark.key)
        )
        self._follow(self.first_digest)
        self.strays = [*self._strays()]
        """The GM's keys and calls that the chain does not lead to, mostly for a deletion."""
        self.openings = [each for each in ledger.openings if self.has_opening(each)]
        self.seeds = self._promised_seeds()
        self._note_the_end()
        self._note_versions()

    def has_opening(self, opening: Marked[Opening]) -> bool:
        """A GM who pastes may spoil one of its digests, but a new campaign changes both."""
        same_seed = self.opening and opening.mark.seed_digest == self.opening.seed_digest
        return self.gm.wrote(opening.at) and bool(
            same_seed or opening.mark.next[:8] in self.digests
        )

    def _first_due(self, opening: Opening) -> str:
        """A digest that was spoilt in pasting is never used, and its correction is."""
        ledger = self.ledger
        own = (
            mark.next
            for at, mark in ledger.openings
            if self.gm.wrote(at) and ledger.part[at] == ledger.part[self.start]
            if mark.seed_digest == opening.seed_digest
        )
        return next(filter(ledger.is_used, [opening.next, *own]), opening.next)

    def _follow(self, due: str | None) -> None:
        since = self.start
        while due and due[:8] not in self.digests:
            self.digests.add(due[:8])
            link = self._link(due, since)
            due = self._promised_after(link) or self._resume(link)
            if link.calls or link.shown or link.instead is not Instead.NOTHING:
                self.links.append(link)
            since = self._next_due_at(link)

    def _next_due_at(self, link: Link) -> int:
        """A reveal that was posted again after a deletion comes later than the next key's life."""
        ledger = self.ledger
        if link.calls and link.reveals:
            called = link.calls[-1].at
            later = takewhile(lambda call: call.at < link.until, _below(ledger.calls, called))
            if any(self.gm.wrote(at) and mark != link.calls[-1].mark for at, mark in later):
                return called
        return min(link.until, len(ledger.posts) - 1)

    def _strays(self) -> Iterator[Link]:
        ledger, elsewhere = self.ledger, self._other_campaigns_keys()
        used = [(at, keys.digest(mark.key)) for at, mark in ledger.reveals if self.gm.wrote(at)]
        used += [(at, call.digest) for at, call in ledger.calls if self.gm.wrote(at)]
        for at, digest in used:
            if digest[:8] not in self.digests and digest[:8] not in elsewhere:
                self.digests.add(digest[:8])
                yield self._link(digest, at)

    @property
    def every_link(self) -> list[Link]:
        return [*self.links, *self.strays]

    def is_due_here(self, digest: str) -> bool:
        """Whether the key is in this chain, and nobody else is the only one to reveal it."""
        others = (link.digest[:8] for link in self.every_link if link.copies)
        return digest[:8] in self.digests and digest[:8] not in others

    def _link(self, due: str, since: int) -> Link:
        ledger, gm = self.ledger, self.gm
        link, signed = Link(due, since, until=len(ledger.posts)), []
        reveals = ledger.reveals_of(due)
        if len(due) == 8:  # few enough digits for a reader to find another key that fits
            own = next((each.mark.key for each in reveals if gm.wrote(each.at)), None)
            reveals = [each for each in reveals if own in (None, each.mark.key)]
        if reveals:
            first = reveals[0]
            link.until = ledger.exposure(first.mark.key)
            signed = [
                at for at in ledger.signed_with(first.mark.key) if not gm.is_somebody_else(at)
            ]
            if signed:
                gm.vouch_for(signed[0])
            known = any(gm.wrote(each.at) for each in reveals)
            if not known and gm.could_have_revealed(first, max([since, *signed[:1]])):
                gm.vouch_for(first.at)
            link.reveals = [each for each in reveals if gm.wrote(each.at)]
            link.copies = [] if link.reveals else reveals
        calls = [call for call in ledger.calls_of(due) if call.at <= link.until]
        own_calls = [call for call in calls if gm.wrote(call.at) or call.at in signed]
        for call in own_calls or self._named_by(link.shown, calls):
            if not link.calls or ledger.part[link.calls[-1].at] != ledger.part[call.at]:
                link.calls.append(call)
        return link

    def _named_by(
        self, reveal: Reveal | None, calls: list[Marked[DiceCall]]
    ) -> list[Marked[DiceCall]]:
        """Find a call that was pasted with no trip, and under an ID that the GM used just once."""
        return [
            call
            for call in calls
            if reveal and self.ledger.posts[call.at].number == reveal.mark.call
            if not self.gm.is_somebody_else(call.at)
        ]

    def _is_the_gms(self, digest: str) -> bool:
        uses = (self.ledger.calls_of(digest), self.ledger.reveals_of(digest))
        return any(self.gm.wrote(at) for marked in uses for at, _ in marked)

    def _promised_after(self, link: Link) -> str | None:
        """Return the digest that the link promises. Of a spoilt one and its correction, it is
        the one that gets used.
        """
        if own := [each.mark.next for each in link.reveals]:
            used = [*filter(self._is_the_gms, own), *filter(self.ledger.is_used, own)]
            return (used or own[-1:])[0]
        return None

    def _resume(self, link: Link) -> str | None:
        """Note what the GM did in place of revealing the key, and give the digest that is next."""
        after = link.calls[-1].at if link.calls else link.since - 1
        at, instead, due = min(
            self._steps(after), default=(None, Instead.NOTHING, None), key=_order
        )
        if at is None:
            return None
        link.instead, link.went_on, link.until = instead, at, min(link.until, at)
        return due

    def _steps(self, after: int) -> Iterator[tuple[int, Instead, str | None]]:
        """The GM's first mark of each kind below a position that the chain so far does not hold."""
        ledger, elsewhere = self.ledger, self._other_campaigns_keys()

        def is_new(at: int, digest: str) -> bool:
            return self.gm.wrote(at) and digest[:8] not in self.digests | elsewhere

        for at, opening in _below(ledger.openings, after):
            if not self.gm.wrote(at) or opening.next[:8] in self.digests:
                continue
            if self.opening and opening.seed_digest != self.opening.seed_digest:
                yield at, Instead.CAMPAIGN, None
            elif self._follows_a_gap(after, at):
                yield at, Instead.THREAD, opening.next
        for at, mark in _below(ledger.reveals, after):
            # One that leads into the chain so far is an old proof, posted again.
            if is_new(at, digest := keys.digest(mark.key)) and mark.next[:8] not in self.digests:
                yield at, Instead.KEY, digest
                break
        for at, call in _below(ledger.calls, after):
            if is_new(at, call.digest):
                yield (
                    at,
                    Instead.KEY if ledger.reveals_of(call.digest) else Instead.CALL,
                    call.digest,
                )
                break

    def _follows_a_gap(self, after: int, at: int) -> bool:
        """Whether this opening is in a later thread, which does not link to the one before."""
        ledger, part = self.ledger, self.ledger.part[at]
        if part <= ledger.part[max(after, 0)]:
            return False
        first, before = ledger.part.index(part), ledger.threads[part - 1].key
        own = (ledger.posts[each] for each in range(first, at + 1) if self.gm.wrote(each))
        return not (before and any(f"/{before}" in post.body for post in own))

    def _other_campaigns_keys(self) -> set[str]:
        """The keys of the GM's other campaigns, which may run in the same thread."""
        found: set[str] = set()
        for at, opening in self.ledger.openings if self.opening else ():
            due = opening.next
            other = self.gm.wrote(at) and not self.has_opening(Marked(at, opening))
            while other and due[:8] not in found:
                found.add(due[:8])
                own = (each for each in self.ledger.reveals_of(due) if self.gm.wrote(each.at))
                due = next((each.mark.next for each in own), due)
        return found

    def _promised_seeds(self) -> set[str]:
        """A seed's digest can be corrected in the first thread, until the first key has shown."""
        if not self.openings:
            return set()
        first, part = self.openings[0], self.ledger.part
        shown = next((link.until for link in self.links if link.shown), len(part))
        early = (o for o in self.openings if o.at <= shown and part[o.at] == part[first.at])
        return {opening.mark.seed_digest for opening in (first, *early)}

    @property
    def closing(self) -> int | None:
        """The position of the first post with the seed that was promised."""
        true = (at for at, mark in self.ledger.closings if keys.sha256(mark.seed) in self.seeds)
        return next(true, None)

    def _note_the_end(self) -> None:
        if (closing := self.closing) is None or not self.links:
            return
        last = self.links[-1]
        unproven = last.calls and not last.reveals and last.instead is Instead.NOTHING
        if unproven and last.calls[-1].at < closing:
            last.instead, last.went_on = Instead.CLOSING, closing
            last.until = min(last.until, closing)

    def _note_versions(self) -> None:
        """An opening holds from the key that it names, and from where it stands. None goes back."""
        version = 0
        for link in self.links:
            at = link.calls[0].at if link.calls else link.until
            holding = (o for o in self.openings if o.at <= at or o.mark.next == link.digest)
            version = max([version, *(opening.mark.version for opening in holding)])
            link.version = version or None
        for link in self.strays:
            link.version = min((opening.version for _, opening in self.openings), default=None)


def _below(marked: list[Marked[M]], position: int) -> Iterator[Marked[M]]:
    start = bisect_right(marked, position, key=attrgetter("at"))
    return (marked[index] for index in range(start, len(marked)))


def _order(step: tuple[int, Instead, str | None]) -> int:
    return step[0]
