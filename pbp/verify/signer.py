"""Who wrote a campaign's posts, as far as the threads show it.

Readers can copy every mark and use every key that has shown. They cannot have the GM's ID, a trip
whose key is still secret, or a dice key before the GM does.
"""

from bisect import bisect_left

from pbp.dice import marks
from pbp.dice.marks import Proof
from pbp.verify.ledger import Ledger, Reveal

_FARTHEST_RETURN = 300
"""So many keys may pass under new IDs and one-time trips before the usual trip shows again."""


class Signer:
    def __init__(self, ledger: Ledger, first: int) -> None:
        self._ledger = ledger
        self.ids: set[str] = set()
        self.trips: set[str] = set()
        self.posts: set[int] = set()
        self.changes = -1
        """How often a post was taken for this person's that shared no ID or trip with the rest."""
        self._last_marked = first
        self.vouch_for(first)
        self._sure = set(self.posts)

    def wrote(self, at: int) -> bool:
        return at in self.posts

    def surely_wrote(self, at: int) -> bool:
        """Whether IDs and trips alone tie the post to the first."""
        return at in self._sure

    def vouch_for(self, at: int) -> None:
        """Take the post for this person's, with all that share its ID or its secret trip."""
        ledger, found = self._ledger, [at]
        self.changes += at not in self.posts
        while found:
            if (each := found.pop()) in self.posts:
                continue
            self.posts.add(each)
            post = ledger.posts[each]
            if marks.has_mark(post.body):
                self._last_marked = max(self._last_marked, each)
            if post.poster and post.poster not in self.ids:
                self.ids.add(post.poster)
                found += ledger.by_id[post.poster]
            is_bots = each == at or each in ledger.originals
            if (
                is_bots
                and post.trip
                and post.trip not in self.trips
                and ledger.is_secret(post.trip)
            ):
                self.trips.add(post.trip)
                found += ledger.by_trip[post.trip]

    def is_somebody_else(self, at: int) -> bool:
        """Whether the post lacks an ID that this person used both above and below it."""
        if self.wrote(at) or self._ledger.posts[at].poster is None:
            return False
        used = (self._ledger.by_id[each] for each in self.ids)
        return any(0 < bisect_left(positions, at) < len(positions) for positions in used)

    def could_have_revealed(self, reveal: Reveal, since: int) -> bool:
        """Whether the first post to show a key is this person's under another name.

        Only the GM knew the key, unless the post that really revealed it has been deleted.
        """
        ledger, at = self._ledger, reveal.at
        if self.is_somebody_else(at):
            return False
        if at < self._last_marked:
            return self._leads_back(reveal)
        if ledger.has_deletion(since, at):
            return False
        above, post = ledger.posts[since], ledger.posts[at]
        same_day = above.time and post.time and above.time.date() == post.time.date()
        return not (same_day and above.poster and post.poster) or self._play_goes_on(reveal)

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
        """Whether the next key made a roll from somebody else's post."""
        ledger, poster = self._ledger, self._ledger.posts[reveal.at].poster
        return any(
            reveal.at < answer < at and ledger.posts[answer].poster != poster
            for at, mark in ledger.reveals_of(reveal.mark.next)[:1]
            if isinstance(mark, Proof) and mark.stamp
            for answer in ledger.by_stamp.get(mark.stamp[:8], ())
        )
