"""Finding every campaign in the threads, and telling those that count from their imitations.

Anybody can open a chain of their own, copy the GM's opening, or point a mark at the GM's next key.
So a chain is followed from every such start, and they are ranked by how much was played in each.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pbp.dice import keys
from pbp.dice.marks import VERSION
from pbp.errors import Failure
from pbp.post import Thread
from pbp.verify.chain import Chain
from pbp.verify.findings import CheckedCampaign, Report
from pbp.verify.ledger import Ledger
from pbp.verify.rolls import checked_rolls

_POSTS_OF_A_ROLL = 2
_POSTS_WORTH_A_ROLL = 5
"""A game without public rolls shows that it was played by the number of its posts."""


@dataclass
class Found:
    chain: Chain
    checked: CheckedCampaign
    posts: list[int]
    """The bot's posts in it, by position."""

    @cached_property
    def keys(self) -> set[str]:
        """The keys that this person showed before anybody else did."""
        links = (link for link in self.chain.every_link if link.reveals)
        return {link.reveals[0].mark.key for link in links if link.reveals[0].at == link.until}

    @property
    def originals(self) -> int:
        return len(self.chain.ledger.originals.intersection(self.posts))

    @cached_property
    def weight(self) -> int:
        """Any number of calls can be typed above other people's answers, so those count as one."""
        own = (roll for roll in self.checked.rolls if roll.key is None or roll.key in self.keys)
        answered = [roll.ok is True for roll in own if roll.answered]
        return sum(answered) + (not all(answered)) + self.originals // _POSTS_WORTH_A_ROLL

    @property
    def version(self) -> int:
        return max((opening.version for _, opening in self.chain.openings), default=VERSION)

    @property
    def fails(self) -> bool:
        return self.checked.fails or self.version > VERSION

    @property
    def rank(self) -> tuple[int, ...]:
        """A copy of an opening leads to the same rolls, but only by a change of ID and trip."""
        chain, fails = self.chain, self.fails
        opened = chain.opening is not None
        return self.weight, -chain.gm.changes, not fails, opened, len(self.posts), -chain.start

    @property
    def span(self) -> range:
        ends = [self.chain.start, *self.posts]
        return range(min(ends), max(ends) + 1)

    def copies(self, other: "Found") -> bool:
        """Whether it begins inside the other's chain, or claims a key of the other's."""
        return other.chain.is_due_here(self.chain.first_digest) or bool(self.keys & other.keys)

    def is_a_tail_of(self, other: "Found") -> bool:
        """Whether it takes up, with no opening, the keys that follow from its own GM's opening.

        A swapped key would otherwise begin a campaign in which nothing is amiss.
        """
        chain, opened = self.chain, other.chain
        is_below = chain.opening is None and opened.opening and opened.start < chain.start
        return bool(is_below and chain.gm.wrote(opened.start) and self.keys & other.keys)

    def has_the_gm_of(self, other: "Found") -> bool:
        """Whoever has no opening of their own, and reveals the seed of this one, opened it."""
        gm, closing = other.chain.gm, self.chain.closing
        closes = closing is not None and gm.wrote(closing) and not other.chain.openings
        return gm.wrote(self.chain.start) or (closes and self.span.stop <= other.span.start)

    def overlaps(self, other: "Found") -> bool:
        return self.span.start < other.span.stop and other.span.start < self.span.stop


def verify(threads: Sequence[Thread], gm: str | None = None) -> Report:
    """`gm` is a trip or an ID. With it, that person's campaigns count, and no others."""
    found = find_campaigns(threads, gm)
    in_order = sorted(found, key=lambda each: each.span.start)
    return Report([each.checked for each in in_order], len(threads))


def find_campaigns(threads: Sequence[Thread], gm: str | None = None) -> list[Found]:
    """The campaign that was played most comes first."""
    every = [*map(_checked, _chains(Ledger(threads)))]
    whole = (found for found in every if not any(map(found.is_a_tail_of, every)))
    ranked = sorted(whole, key=lambda found: found.rank, reverse=True)
    kept: list[Found] = []
    listed: set[str] = set()
    for found in ranked:
        better = [each for each in kept if each.checked.counts and found.copies(each)]
        if any(each.chain.gm.wrote(found.chain.start) for each in better):
            continue  # a part of a campaign that is already there
        if found.chain.opening is None and (better or not found.weight):
            continue  # a stray mark
        found.checked.counts = not better and _counts(found, kept)
        found.checked.rolls = [roll for roll in found.checked.rolls if roll.key not in listed]
        if found.checked.counts:
            listed |= {roll.key for roll in found.checked.rolls if roll.key}
        kept.append(found)
    if not kept:
        raise Failure("verify.no_campaign")
    if gm is not None:
        _count_only(gm, kept)
    if newer := next((f.version for f in kept if f.checked.counts and f.version > VERSION), None):
        raise Failure("verify.newer", version=newer)
    return kept


def _counts(found: Found, better: Sequence[Found]) -> bool:
    """Another person's campaign can fail the whole only if it ran apart and readers answered it."""
    counted = [each for each in better if each.checked.counts]
    if not counted or any(map(found.has_the_gm_of, counted)):
        return True
    rolls = [roll for roll in found.checked.rolls if roll.answered and roll.key in found.keys]
    if any(map(found.overlaps, counted)):
        return not found.fails and any(roll.ok for roll in rolls)
    if rolls:
        return found.originals >= _POSTS_OF_A_ROLL
    return not found.fails and found.originals >= _POSTS_WORTH_A_ROLL


def _count_only(gm: str, found: Sequence[Found]) -> None:
    """A copy of the GM's opening also leads to the GM's posts, so only the best claim holds."""
    name = gm.strip().removeprefix("◆").removeprefix("ID:")
    named: list[Found] = []
    for each in found:
        copy = any(map(each.copies, named))
        each.checked.counts = name in each.chain.gm.trips | each.chain.gm.ids and not copy
        if each.checked.counts:
            named.append(each)
    if not named:
        raise Failure("verify.no_such_gm", gm=gm, gms=[each.checked.gm for each in found][:5])


def _chains(ledger: Ledger) -> list[Chain]:
    """Follow every opening, and every key that none leads to, since an opening can be deleted."""
    chains: list[Chain] = []

    def is_followed(at: int, digest: str) -> bool:
        return any(digest[:8] in c.digests and c.gm.surely_wrote(at) for c in chains)

    for opening in ledger.openings:
        if not any(c.gm.surely_wrote(opening.at) and c.has_opening(opening) for c in chains):
            chains.append(Chain(ledger, opening))
    for reveal in ledger.reveals:
        digest = keys.digest(reveal.mark.key)
        is_first = ledger.reveals_of(digest)[0] == reveal or reveal.at in ledger.originals
        if is_first and not is_followed(reveal.at, digest):
            chains.append(Chain(ledger, reveal))
    return chains


def _checked(chain: Chain) -> Found:
    ledger, gm = chain.ledger, chain.gm
    others = [o for o in ledger.openings if gm.wrote(o.at) and not chain.has_opening(o)]
    end = next((at for at, _ in others if at > chain.start), len(ledger.posts))
    marked = [
        at for link in chain.every_link for kind in (link.calls, link.reveals) for at, _ in kind
    ]
    start = min([chain.start, *marked])
    posts = sorted({*marked, *(at for at in gm.posts & ledger.originals if start <= at < end)})
    explained = {opening.seed_digest for _, opening in others}
    wrong = any(
        gm.wrote(at) and chain.start < at < end and keys.sha256(closing.seed) not in explained
        for at, closing in ledger.closings
    )
    seed_ok = True if chain.closing is not None else False if wrong and chain.seeds else None
    own = [ledger.posts[at] for at in sorted(gm.posts) if at >= start]
    checked = CheckedCampaign(
        ledger.posts[start],
        ledger.part[start],
        [*{post.trip: None for post in own if post.trip and post.trip in gm.trips}],
        [*{post.poster: None for post in own if post.poster}],
        chain.openings[0].mark.version if chain.openings else None,
        checked_rolls(chain),
        seed_ok,
    )
    return Found(chain, checked, posts)
