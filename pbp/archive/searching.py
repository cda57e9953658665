"""Finding words in the posts that campaigns have stored."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from pbp.errors import BadInput
from pbp.host.settings.config import Config, Entry
from pbp.post import Post
from pbp.render.html import folded, searchable
from pbp.store.store import Store


def search(
    config: Config, entries: Sequence[Entry], words: Sequence[str]
) -> Iterator[tuple[str, str, Post]]:
    """Find each post that has all of the words, and give its campaign and its thread too."""
    if not (wanted := folded(" ".join(words)).split()):
        raise BadInput("gm.terminal.give_a_word")
    for entry in (entry for entry in entries if config.database(entry).exists()):
        with (
            closing(Store(config.database(entry), read_only=True)) as store,
            store.transaction(write=False),
        ):
            for thread in store.threads() if store.campaign() else ():
                for post in store.posts(thread):
                    text = folded(searchable(post))
                    if not post.deleted and all(word in text for word in wanted):
                        yield entry.name, thread.url, post
