"""Whether one post quotes another."""

import re

from pbp.anchors.language.words import bare
from pbp.post import Post

_SHORTEST_QUOTED_LINE = 6
"""A shorter line is found in other posts by chance."""
_QUOTED = re.compile(r"[「『“\"]([^「」『』“”\"]+?)\.*[」』”\"]|^>(?!>)(.+)", re.MULTILINE)


def bare_lines(text: str) -> list[str]:
    return [*filter(None, map(bare, text.split("\n")))]


def quotes(later: Post, post: Post) -> bool:
    """Say whether `later` holds a line of the post, or a part of one that is marked as quoted."""
    lines, text = bare_lines(post.body), "\n".join(bare_lines(later.body))
    if any(len(line) >= _SHORTEST_QUOTED_LINE and line in text for line in lines):
        return True
    names_it = re.search(rf"(?:>>|スレ|스레드){post.number}(?![0-9])", text)
    quoted = ("".join(words) for words in _QUOTED.findall(text))
    meant = [words for words in quoted if names_it or len(words) >= _SHORTEST_QUOTED_LINE]
    return any(words in line for words in meant for line in lines)
