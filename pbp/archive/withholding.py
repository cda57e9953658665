"""Which of a thread's posts the folder keeps out, from one build to the next."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pbp.anchors.quotations import quotes
from pbp.archive.holdings import ArchivedThread, Withheld
from pbp.archive.merging import is_the_same_post
from pbp.errors import BadInput
from pbp.post import Post


@dataclass(frozen=True)
class Orders:
    """These are one build's orders for one thread."""

    withhold: Sequence[int] = ()
    allow: Sequence[int] = ()
    quotes: bool = False
    quoted: Sequence[Post] = ()
    """These posts of earlier threads are withheld with their quotations."""


def _is(entry: Withheld, post: Post) -> bool:
    stamp = "00:00:00" if entry.time and entry.time.second else "00:00"
    return is_the_same_post(Post(entry.number, time=entry.time, stamp=stamp, id=entry.id), post)


def posts_of(entry: Withheld, posts: Sequence[Post]) -> list[Post]:
    """Find a withheld post. Where its number has shifted and several could be it, all are."""
    alive = [post for post in posts if not post.deleted]
    if there := [post for post in alive if post.number == entry.number and _is(entry, post)]:
        return there
    if entry.time is None or any(p.number == entry.number and p.deleted for p in posts):
        return []
    return [post for post in alive if post.time and _is(entry, post)]


def _up_to_date(entry: Withheld, posts: Sequence[Post]) -> Withheld:
    found = posts_of(entry, posts)
    return replace(entry, number=found[0].number, is_a_guess=False) if found else entry


def _allowing(
    entries: list[Withheld], number: int, held: ArchivedThread, posts: Sequence[Post]
) -> list[Withheld]:
    if not (own := [entry for entry in entries if entry.number == number]):
        raise BadInput("archive.not_withheld", page=held.page, post=number)
    if not any(posts_of(entry, posts) for entry in own):
        raise BadInput("archive.needs_its_source", page=held.page, post=number)
    return [entry for entry in entries if number not in (entry.number, entry.quoting)]


def _withholding(
    entries: list[Withheld],
    number: int,
    with_quotes: bool,
    held: ArchivedThread,
    posts: Sequence[Post],
) -> list[Withheld]:
    """A number can be that of a deleted post, and also of the one that now has its place."""
    own = [entry for entry in entries if entry.number == number]
    has_quotes = any(entry.quotes for entry in own)
    if found := [post for post in posts if post.number == number and not post.deleted]:
        others = [e for e in entries if not (e in own and posts_of(e, found))]
        return [
            *others,
            *(Withheld(number, p.time, p.id, with_quotes or has_quotes) for p in found),
        ]
    if not (own or number in held.left_out):
        last = max(post.number for post in posts)
        raise BadInput("archive.no_such_post", page=held.page, post=number, last=last)
    if with_quotes:
        raise BadInput("archive.needs_its_source", page=held.page, post=number)
    return entries


def withheld_after(held: ArchivedThread, posts: Sequence[Post], orders: Orders) -> list[Withheld]:
    """Give what is withheld once the orders are carried out. One that names no post is refused."""
    entries = [_up_to_date(entry, posts) for entry in held.withheld]
    for number in orders.allow:
        entries = _allowing(entries, number, held, posts)
    for number in orders.withhold:
        entries = _withholding(entries, number, orders.quotes, held, posts)
    own = [post for entry in entries if entry.quotes for post in posts_of(entry, posts)]
    for quoted in (*orders.quoted, *own):
        settled = {*(entry.number for entry in entries), *held.allowed, *orders.allow}
        later = (p for p in posts if quoted not in own or p.number > quoted.number)
        quoting = (p for p in later if p.number not in settled and quotes(p, quoted))
        entries += [
            Withheld(post.number, post.time, post.id, quoting=quoted.number) for post in quoting
        ]
    return sorted(entries, key=lambda entry: entry.number)
