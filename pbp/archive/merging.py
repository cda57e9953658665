"""Two copies of one thread made into one, which has all that either has."""

from dataclasses import replace
from datetime import datetime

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


def _reach(part: Part) -> tuple[float, int]:
    """Of two copies, the one that reaches further is the later."""
    times: list[datetime] = [post.time for post in part.thread.posts[-50:] if post.time]
    return max(times).timestamp() // 60 if times else 0, len(part.thread.posts)


def merged(old: Part, new: Part) -> Part:
    """What the board has since deleted goes. What a copy merely lacks stays."""
    kept, given = ({post.number: post for post in each.thread.posts} for each in (old, new))
    live = [
        (kept[n], p) for n, p in given.items() if n in kept and not (kept[n].deleted or p.deleted)
    ]
    is_newer = _reach(new)[0] >= _reach(old)[0]
    covers = new.is_whole or kept.keys() <= given.keys()
    if not all(is_the_same_post(*pair) for pair in live):  # a deletion has shifted the numbers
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
    whole = replace(new, thread=thread, original=first.original, url=new.url or old.url)
    if new.by_gm is None:  # only the campaign can allow again what it withheld
        return replace(whole, withheld=old.withheld, removed=old.removed, is_whole=first.is_whole)
    return replace(whole, by_gm=new.by_gm | {n for n in old.by_gm or () if n > max(given)})
