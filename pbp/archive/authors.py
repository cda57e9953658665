"""Guessing whose posts tell the story, where pbp did not run the threads.

The author is whoever wrote the most over all the threads, and not whoever started one: readers
often start the next. A name here is `◆TRIP`, `ID:…`, or `=HANDLE` for one who uses no trip.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from pbp.author import Author
from pbp.dice import marks
from pbp.post import Post

_STORY_LENGTH = 100
"""A post of this many characters is a piece of a story, and not a reader's remark."""
_HEAD_START = 2 * _STORY_LENGTH
_SAYS_PREVIOUS = re.compile(r"前スレ|前回|이전|지난|continued|previous", re.IGNORECASE)


class Claims(NamedTuple):
    """These names may be the author's, each with the length of what it wrote in one thread."""

    writer: dict[str, int]
    """This one wrote the most."""
    starter: dict[str, int]
    """This one started the thread, unless that goes on from another."""


def _writer(post: Post, trips_by_id: Mapping[str, str]) -> str | None:
    trip = post.trip or trips_by_id.get(post.poster or "")
    return f"◆{trip}" if trip else post.poster and f"ID:{post.poster}"


def _by_writer(posts: Sequence[Post]) -> dict[str, list[Post]]:
    """Group the posts, less the starter's opening, which is a template whoever posts it."""
    trips_by_id = {post.poster: post.trip for post in posts if post.poster and post.trip}
    starter = _writer(posts[0], trips_by_id)
    opening = [*takewhile(lambda post: _writer(post, trips_by_id) == starter, posts)]
    grouped = defaultdict(list)
    for post in posts[len(opening) if starter else 1 :]:
        if writer := _writer(post, trips_by_id):
            grouped[writer].append(post)
    return grouped


def _length(posts: Iterable[Post]) -> int:
    return sum(len(post.body) for post in posts)


def _pieces(posts: Iterable[Post]) -> int:
    return sum(len(post.body) >= _STORY_LENGTH for post in posts)


def _handle(post: Post, posts: Sequence[Post]) -> str | None:
    """Give a name that the post's writer chose, and not the board's name for everybody."""
    users = defaultdict(set)
    for each in posts:
        users[each.name].add(each.poster or each.number)
    is_chosen = len(users[post.name]) < max(map(len, users.values())) and "名無" not in post.name
    return f"={post.name}" if post.name and is_chosen and not post.trip else None


def _claim(own: Sequence[Post], posts: Sequence[Post]) -> dict[str, int]:
    """Only a trip or a handle can be followed into another thread."""
    trip = next((post.trip for post in own if post.trip), None)
    name = f"◆{trip}" if trip else _handle(own[0], posts)
    return {name: _length(own) + 1} if name else {}


def claims_in(posts: Sequence[Post]) -> Claims:
    if not (posts := [post for post in posts if not marks.serials(post.body)]):
        return Claims({}, {})
    most = max(_by_writer(posts).values(), key=_length, default=[])
    is_a_story = any(post.trip for post in most) or _pieces(most) > 1
    starter = Author().who_wrote(posts[0])
    goes_on = _SAYS_PREVIOUS.search(posts[0].body)
    started = [post for post in posts if post is posts[0] or starter.wrote(post)]
    return Claims(
        _claim(most, posts) if is_a_story else {}, {} if goes_on else _claim(started, posts)
    )


def author_of(claims: Sequence[Claims]) -> list[str]:
    """Whoever began the whole story has a head start, which a reader's remarks cannot make up."""
    weights = Counter({name: weight + _HEAD_START for name, weight in claims[0].starter.items()})
    for each in claims:
        weights.update(each.writer)
    return [name for name, _ in weights.most_common(1)]


def _tells_the_story(own: Sequence[Post], posts: Sequence[Post], gms: Sequence[Post]) -> bool:
    """Say whether a stranger is the author under a new ID or trip.

    Such a writer takes over from the author, and writes most of what is written meanwhile.
    """
    span = range(own[0].number, own[-1].number + 1)
    if any(post.number in span for post in gms):
        return False
    above = next((post for post in gms[::-1] if post.number < span.start), None)
    is_a_new_day = above and above.time and own[0].time and above.time.date() != own[0].time.date()
    has_their_name = above and not above.trip and _handle(above, posts) == f"={own[0].name}"
    goes_on = is_a_new_day and above and not above.trip and above is gms[-1]
    leads = _length(own) * 2 > _length(post for post in posts if post.number in span)
    return bool(has_their_name or (leads and _pieces(own) >= (1 if goes_on else 2)))


def posts_by(
    posts: Sequence[Post], names: Collection[str], *, guesses: bool, is_first: bool
) -> set[int]:
    """Give the numbers of the author's posts. Unless it `guesses`, only `names` are the author."""
    bare = frozenset(name.removeprefix("◆").removeprefix("ID:") for name in names)

    def is_known(post: Post) -> bool:
        return bool(post.trip and marks.serials(post.body)) or (
            not post.trip and f"={post.name}" in names
        )

    gm = Author(bare, is_known, ids=bare).with_ids_in(posts)
    if guesses and posts and is_first and not any(map(gm.wrote, posts)):
        gm = gm.who_wrote(posts[0])
    found = [*filter(gm.wrote, posts)]
    strangers = _by_writer(posts).values() if guesses and posts else ()
    for own in sorted(strangers, key=_length, reverse=True)[:50]:
        if _tells_the_story(own, posts, found):
            gm = gm.who_wrote(own[0]).with_ids_in(own)
            found = [*filter(gm.wrote, posts)]
    if guesses and posts and not found:
        found = [posts[0], *filter(gm.who_wrote(posts[0]).wrote, posts)]
    return {post.number for post in found}


def names_on(posts: Sequence[Post]) -> dict[str, int]:
    """Count the author's posts by trip, or by ID where no trip goes with it."""
    own = [post for post in posts if not marks.serials(post.body)] or posts[:1]
    trips_by_id = {post.poster: post.trip for post in own if post.poster and post.trip}
    return dict(Counter(_writer(post, trips_by_id) or post.name or "?" for post in own))


def is_called_the_previous(above: str) -> bool:
    """Say whether the text above a link, since the link before it, calls it the last thread."""
    lines = re.split(r"://\S*", above)[-1].split("\n")
    return _SAYS_PREVIOUS.search("\n".join(lines[-3:])) is not None
