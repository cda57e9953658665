"""The one answer to "did the GM write this?", where the GM includes the bot.

A trip is proof, since only its owner has the key. An ID is only a likeness: people on one network
share it, and it changes every day. So an order in a post is obeyed only if the post is `signed`,
while a post that the GM merely `wrote` is no reader's answer and counts against the GM's quota.

`pbp verify` has no database and trusts no setting, so it follows the chain of digests instead.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from pbp.post import Post


def _no_post(post: Post) -> bool:
    return False


@dataclass(frozen=True)
class Leak:
    """The key of these trips showed in this post, so from there on anybody can use them."""

    trips: tuple[str, ...]
    time: datetime
    post: int
    usual: bool = False
    """Whether it was the bot's usual key, and not the GM's own."""

    def spoils(self, post: Post) -> bool:
        """The time goes first, since numbers shift and begin again in each thread."""
        earlier = post.time is not None and (post.time, post.number) < (self.time, self.post)
        return post.trip in self.trips and not earlier


@dataclass(frozen=True)
class Author:
    trips: frozenset[str] = frozenset()
    """The trips whose keys only the GM has, or had until one of the `leaks`."""
    is_original: Callable[[Post], bool] = _no_post
    """Whether the post is known to be the GM's, as the first to show one of the bot's serials."""
    is_copy: Callable[[Post], bool] = _no_post
    """Whether it repeats one of the bot's posts, under that post's trip."""
    likely_trips: frozenset[str] = frozenset()
    """Trips of the GM's posts that may be those of dice keys, which become public."""
    ids: frozenset[str] = frozenset()
    leaks: tuple[Leak, ...] = ()

    def signed(self, post: Post) -> bool:
        by_trip = post.trip in self.trips and not any(leak.spoils(post) for leak in self.leaks)
        return by_trip or self.is_original(post)

    def wrote(self, post: Post) -> bool:
        leaked = any(leak.spoils(post) for leak in self.leaks)
        alike = post.poster in self.ids or (post.trip in self.likely_trips and not leaked)
        return alike or self.signed(post) or self.is_copy(post)

    def who_wrote(self, post: Post, *, by_id: bool = True) -> "Author":
        """The same author, known to have written this post, and so others with its trip or ID."""
        return replace(
            self,
            likely_trips=self.likely_trips.union(filter(None, [post.trip])),
            ids=self.ids.union(filter(None, [post.poster] * by_id)),
        )

    def with_ids_in(self, posts: Iterable[Post]) -> "Author":
        """The same author, with each ID that one of the GM's posts among these has."""
        ids = {post.poster for post in posts if post.poster and self.wrote(post)}
        return replace(self, ids=self.ids | ids)
