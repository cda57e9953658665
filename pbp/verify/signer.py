"""Who wrote a campaign's posts, as far as the threads show it.

Readers can copy every mark and use every key that has shown. They cannot have the GM's ID, a trip
whose key is still secret, or a dice key before the GM does. The last holds only until a moderator
deletes the post that showed the key first, so it is never believed against the other two.
"""

from dataclasses import dataclass, field

from pbp.dice import marks
from pbp.dice.marks import Proof
from pbp.verify.ledger import Ledger, Reveal

_FARTHEST_RETURN = 300
"""A chain is followed for this many keys in search of a post that shows whose it is."""


@dataclass
class _Person:
    """Posts that IDs and secret trips tie together."""

    posts: set[int] = field(default_factory=set)
    ids: set[str] = field(default_factory=set)
    trips: set[str] = field(default_factory=set)


def _person_behind(ledger: Ledger, at: int) -> _Person:
    person, found = _Person(), [at]
    while found:
        if (each := found.pop()) in person.posts:
            continue
        person.posts.add(each)
        poster, trip = ledger.posts[each].poster, ledger.posts[each].trip
        if poster and poster not in person.ids:
            person.ids.add(poster)
            found += ledger.by_id[poster]
        is_bots = each == at or each in ledger.originals
        if is_bots and trip and trip not in person.trips and ledger.is_secret(trip):
            person.trips.add(trip)
            found += ledger.by_trip[trip]
    return person


class Signer:
    def __init__(self, ledger: Ledger, first: int, seed_digest: str | None) -> None:
        self._ledger, self._seed_digest = ledger, seed_digest
        self.posts: set[int] = set()
        self.ids: set[str] = set()
        self.trips: set[str] = set()
        self.changes = -1
        """How often a post was taken for this person's that shared no ID or trip with the rest."""
        self._first = self._last_marked = first
        self._sure = _person_behind(ledger, first).posts
        self.vouch_for(first)

    def wrote(self, at: int) -> bool:
        return at in self.posts

    def surely_wrote(self, at: int) -> bool:
        """Whether IDs and trips alone tie the post to the first."""
        return at in self._sure

    def vouch_for(self, at: int) -> None:
        """Take the post for this person's, with all that share its ID or its secret trip."""
        if at in self.posts:
            return
        person = _person_behind(self._ledger, at)
        self.changes += 1
        self.posts |= person.posts
        self.ids |= person.ids
        self.trips |= person.trips
        marked = (each for each in person.posts if marks.has_mark(self._ledger.posts[each].body))
        self._last_marked = max([self._last_marked, *marked])
        self._follow_leaked_trips(person)

    def _follow_leaked_trips(self, person: _Person) -> None:
        """A usual trip ties the posts from before it leaked. The slip itself may be deleted."""
        ledger = self._ledger
        for key in ledger.leaked_keys:
            signed = ledger.signed_with(key)
            is_slip = key in ledger.posts[ledger.exposure(key)].name
            if person.posts.intersection(signed):
                for at in signed:
                    if (is_slip or ledger.posts[at].poster) and not self.is_somebody_else(at):
                        self.vouch_for(at)

    def is_somebody_else(self, at: int) -> bool:
        """Whether its writer posted while this person did under another ID, or opened a campaign.

        An ID that changes is not used again, so the two would follow one another. Whoever posted
        this campaign's opening first has a chain of their own.
        """
        if self.wrote(at):
            return False
        ledger = self._ledger
        other = _person_behind(ledger, at)
        ours, theirs = ([ledger.by_id[each] for each in who.ids] for who in (self, other))
        opened = (each for each in ledger.openings if each.at in other.posts)
        return any(a[0] < b[-1] and b[0] < a[-1] for a in ours for b in theirs) or any(
            each.at < self._first or each.mark.seed_digest != self._seed_digest
            for each in opened
            if self._seed_digest
        )

    def could_have_revealed(self, reveal: Reveal, since: int) -> bool:
        """Whether the first post to show a key is this person's under another name."""
        ledger, at = self._ledger, reveal.at
        if self.is_somebody_else(at):
            return False
        if at < self._last_marked:
            return self._leads_back(reveal) or self._calls_next_unseen(reveal, since)
        above, post = ledger.posts[since], ledger.posts[at]
        same_day = above.time and post.time and above.time.date() == post.time.date()
        doubtful = ledger.has_deletion(since, at) or (same_day and above.poster and post.poster)
        return not doubtful or self._play_goes_on(reveal)

    def _calls_next_unseen(self, reveal: Reveal, since: int) -> bool:
        """Whether it is a result with the next call, on a board where only that call signs it.

        Its trip proves nothing if the next key never shows. But with no deletion above it, nobody
        else can have known the key that it reveals.
        """
        ledger, post = self._ledger, self._ledger.posts[reveal.at]
        calls_next = any(call.at == reveal.at for call in ledger.calls_of(reveal.mark.next))
        is_plain = reveal.at in ledger.originals and not ledger.has_deletion(since, reveal.at)
        return calls_next and is_plain and not post.poster

    def _leads_back(self, reveal: Reveal) -> bool:
        """Whether the post has the next key's trip, and its keys lead on to a known post."""
        ledger = self._ledger
        following = ledger.reveals_of(reveal.mark.next)
        if not following or reveal.at not in ledger.signed_with(following[0].mark.key)[:1]:
            return False
        for _ in range(_FARTHEST_RETURN):
            if not following or self.wrote(following[0].at):
                break
            following = ledger.reveals_of(following[0].mark.next)
        return bool(following) and self.wrote(following[0].at)

    def _play_goes_on(self, reveal: Reveal) -> bool:
        """Whether its writer went on to prove a later key from somebody else's post."""
        ledger, (at, mark) = self._ledger, reveal
        writer = _person_behind(ledger, at).posts
        for _ in range(_FARTHEST_RETURN):
            following = ledger.reveals_of(mark.next)
            if not following or following[0].at not in ledger.originals:
                break
            at, mark = following[0]
            stamp = mark.stamp if isinstance(mark, Proof) else None
            stamped = ledger.by_stamp.get((stamp or "")[:8], ())
            if any(reveal.at < answer < at and answer not in writer for answer in stamped):
                return True
        return False
