"""Two copies of one thread made into one, which has all that either has."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from pbp.archive.originals import Original
from pbp.archive.parts import Part
from pbp.post import Post


def is_the_same_post(one: Post, other: Post) -> bool:
    """Copies differ in how much of a time they show, and some show no ID."""
    if one.id and other.id and one.id != other.id:
        return False
    if not (one.time and other.time):
        return True
    shown = min(len(post.stamp or "00:00:00") for post in (one, other))
    return f"{one.time:%F %T.%f}"[: 11 + shown] == f"{other.time:%F %T.%f}"[: 11 + shown]


def _reach(part: Part) -> float:
    """Give the minute of a copy's last post, by which the later of two copies is told."""
    times: list[datetime] = [post.time for post in part.thread.posts[-50:] if post.time]
    return max(times).timestamp() // 60 if times else 0


def first_shifted(old: Part, new: Part) -> int | None:
    """Give the first number that is another post's in each copy, as happens after a deletion."""
    kept = {post.number: post for post in old.thread.posts if not post.deleted}
    both = (post for post in new.thread.posts if post.number in kept and not post.deleted)
    return next((p.number for p in both if not is_the_same_post(kept[p.number], p)), None)


def _original(first: Part, second: Part, posts: Iterable[Post]) -> Original | None:
    """The board's own bytes are worth more than a saved page, even if they are older."""
    own = (each for each in (first.original, second.original) if each and each.form != "saved")
    if (original := next(own, first.original)) is first.original or original is None:
        return original
    return original.without([post.number for post in posts if post.deleted])


def merged(old: Part, new: Part) -> Part:
    """What the board has since deleted goes. What a copy merely lacks stays."""
    kept, given = ({post.number: post for post in each.thread.posts} for each in (old, new))
    has_shifted, is_newer = first_shifted(old, new) is not None, _reach(new) >= _reach(old)
    covers = new.is_whole or kept.keys() <= given.keys()
    if has_shifted:
        # Of two copies that end alike, the longer is from before the deletion.
        is_newer = (_reach(new), -max(given)) >= (_reach(old), -max(kept))
        has_no_gap = len(given) > max(given) - min([*kept, *given])
        posts, leads = (given, True) if is_newer and (covers or has_no_gap) else (kept, False)
    elif covers and (is_newer or max(given) >= max(kept)):
        posts, leads = {n: p for n, p in kept.items() if n > max(given)} | given, True
    else:
        posts, leads = given | kept, False
        # A withheld post is in the folder as a deleted one, and may be allowed again.
        posts |= {n: post for n, post in given.items() if posts[n].deleted}
    first, second = (new, old) if leads else (old, new)
    thread = replace(
        first.thread,
        title=first.thread.title or second.thread.title,
        posts=[post for _, post in sorted(posts.items())],
        key=(second if second.url and not first.url else first).thread.key,
    )
    original = first.original if has_shifted else _original(first, second, thread.posts)
    whole = replace(new, thread=thread, original=original, url=new.url or old.url)
    if new.by_gm is None:  # only the campaign can allow again what it withheld
        return replace(whole, withheld=old.withheld, removed=old.removed, is_whole=first.is_whole)
    return replace(whole, by_gm=new.by_gm | {n for n in old.by_gm or () if n > max(given)})
