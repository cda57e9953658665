"""A post as the plain text that a search goes by."""

import unicodedata

from pbp.art import without_art
from pbp.dice import marks
from pbp.post import Post


def searchable(post: Post) -> str:
    """Return a post's words without the bot's marks, whose letters would match any short word."""
    body = marks.without_marks(post.body) if "[" in post.body else post.body
    return " ".join(f"{without_art(body)} {post.name}".split())


def signature(post: Post) -> str:
    return " ".join(filter(None, [post.trip and f"◆{post.trip}", post.id and f"ID:{post.id}"]))


def folded(text: str) -> str:
    """Fold text as the archive's search page does."""
    return "".join(unicodedata.normalize("NFKC", text).lower().replace("〜", "~").split())
