"""Where a post's references lead, inside the site or out of it."""

import re
from collections.abc import Callable, Mapping
from functools import cache

from pbp.archive.holdings import ArchivedThread
from pbp.archive.intake import key_in
from pbp.post import Post
from pbp.render.references import Reference

_POSTS_IN_A_URL = re.compile(r"(?:/|#(?:res|p)?|\?res=)([0-9]{1,6})(?:-([0-9]{1,6})?)?n?")
_MOST_POSTS = 30


class Links:
    """These are the links of one page. A post of another thread is copied in for its pop-up."""

    def __init__(
        self,
        page: int,
        threads: Mapping[int | str, ArchivedThread],
        posts_of: Callable[[int], Mapping[int, Post]],
    ) -> None:
        self._page, self._threads, self._posts_of = page, threads, cache(posts_of)
        self.borrowed: dict[str, tuple[ArchivedThread, Post]] = {}

    def __call__(self, reference: Reference) -> Mapping[str, str] | None:
        thread, numbers = reference.thread, reference.posts
        if url := reference.url:
            thread = key_in(url) or ""
            held = self._threads.get(thread)
            if held is None or not _is_on_its_board(url, held):
                return {"href": url, "rel": "noreferrer nofollow"}
            numbers = _numbers_in(url.rpartition(thread)[2].rstrip("/"))
            return self._to_posts(held, numbers) or {"href": held.html}
        held = self._threads.get(thread)
        return self._to_posts(held, numbers) if held else None

    def _to_posts(self, held: ArchivedThread, numbers: tuple[int, ...]) -> Mapping[str, str] | None:
        posts = self._posts_of(held.page) if numbers else {}
        if not (there := [number for number in numbers if number in posts]):
            return None
        if held.page == self._page:
            link, ids = {"class": "anchor", "href": f"#p{there[0]}"}, [f"p{n}" for n in there]
            return link | ({"data-posts": " ".join(ids)} if there[1:] else {})
        borrowed = {f"t{held.page}-{number}": (held, posts[number]) for number in there}
        self.borrowed |= borrowed
        href = f"{held.html}#p{there[0]}"
        return {"class": "anchor", "href": href, "data-posts": " ".join(borrowed)}


def _is_on_its_board(url: str, held: ArchivedThread) -> bool:
    """A short key is a serial number, which another board may have too."""
    key = held.likeness.key or ""
    board = (held.url or "").rpartition(f"/{key}")[0].rpartition("/")[2]
    return f"/{board}/" in url if board else True


def _numbers_in(tail: str) -> tuple[int, ...]:
    if not (posts := _POSTS_IN_A_URL.fullmatch(tail.replace("/#", "#").replace("/?", "?"))):
        return ()
    first = int(posts[1])
    return tuple(range(first, max(int(posts[2] or 0), first) + 1)[:_MOST_POSTS])
