"""Finding words in the posts that campaigns have stored."""

from collections.abc import Iterator, Sequence

from pbp.errors import BadInput
from pbp.host.settings.config import Config, Entry
from pbp.post import Post
from pbp.render.plain_text import folded, searchable, signature
from pbp.store.store import reading

_SHORTEST_SIGNATURE = 4
"""A shorter word would be found in IDs and trips by chance."""


def _sought(word: str) -> str:
    """Whoever looks for a line of dialogue may put brackets round it that the post lacks."""
    return folded(word).strip("「」『』") or folded(word)


def _has(post: Post, words: Sequence[str]) -> bool:
    text, signed = folded(searchable(post)), folded(signature(post))
    return all(
        word in text or (len(word) >= _SHORTEST_SIGNATURE and word in signed) for word in words
    )


def search(
    config: Config, entries: Sequence[Entry], words: Sequence[str]
) -> Iterator[tuple[str, str, Post]]:
    """Find each post that has all of the words, and give its campaign and its thread too."""
    if not (wanted := [*filter(None, map(_sought, " ".join(words).split()))]):
        raise BadInput("gm.terminal.give_a_word")
    for entry in (entry for entry in entries if config.database(entry).exists()):
        with reading(config.database(entry)) as store:
            for thread in store.threads() if store.campaign() else ():
                for post in store.posts(thread):
                    if not post.deleted and _has(post, wanted):
                        yield entry.name, thread.url, post
