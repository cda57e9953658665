"""Settling a call for one post. The outcome depends on the posts alone, not on when they came."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from pbp.anchors.form import Kind, Reading
from pbp.post import Post


@dataclass(frozen=True)
class Call:
    number: int
    offset: int = 1
    """↓1 is the next post. If that is no answer, the call slides down to the first that is."""


@dataclass(frozen=True)
class Verdict:
    post: int
    kind: Kind
    reason: str = ""


@dataclass(frozen=True)
class Settlement:
    verdicts: tuple[Verdict, ...]
    post: Post | None = None
    """The post that decides, or the ambiguous one that the GM must rule on."""
    reading: Reading | None = None
    """None until a post decides."""


def settle(
    call: Call,
    posts: Iterable[Post],
    read: Callable[[Post], Reading],
    *,
    is_own: Callable[[Post], bool],
    ruled_out: Collection[int] = (),
    wait_for_gm: bool = True,
) -> Settlement:
    """`posts` are those after the call, in order. Each gets one verdict, up to an ambiguous one."""
    verdicts: list[Verdict] = []
    readings: dict[int, Reading] = {}
    decided: tuple[Post, Reading] | None = None
    for post in posts:
        if post.deleted:
            reading = Reading(Kind.DELETED)
        elif is_own(post):
            reading = Reading(Kind.OWN)
        elif decided:
            reading = Reading(Kind.LATE)
        elif post.number in ruled_out:
            reading = Reading(Kind.RULED_OUT)
        else:
            reading = readings[post.number] = _follow(read(post), post, readings)
            if post.number < call.number + call.offset:
                reading = Reading(Kind.EARLY)
        verdicts.append(Verdict(post.number, reading.kind, reading.reason))
        if reading.kind is Kind.ANSWER:
            decided = post, reading
        elif reading.kind is Kind.AMBIGUOUS and wait_for_gm:
            return Settlement(tuple(verdicts), post)
    return Settlement(tuple(verdicts), *(decided or ()))


def _follow(reading: Reading, post: Post, earlier: dict[int, Reading]) -> Reading:
    """Agreeing only works backwards, so no cycle can form."""
    if reading.kind is not Kind.SAME_AS:
        return reading
    other = earlier.get(reading.same_as or post.number - 1)
    return other if other and other.kind is Kind.ANSWER else reading
