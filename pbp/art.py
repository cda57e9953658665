"""Telling a post's art from its words."""

import re

# Artists nudge a line by mixing the two widths of space, which prose never does.
_ART = re.compile(r"　 | 　|[＿￣_|｜:.／＼]{4}")
_WORDS = re.compile(r"(?:>>|＞＞|↓)[\d～~-]+|[^\W_]{2,}")


def is_art(body: str) -> bool:
    """Return whether the body is art, whose lines must not be wrapped."""
    return sum(_ART.search(line) is not None for line in body.split("\n", 40)[:40]) > 1


def without_art(body: str) -> str:
    """Keep only a body's words, including the speech beside a figure."""
    lines = (
        " ".join(_WORDS.findall(line)) if _ART.search(line) else line for line in body.split("\n")
    )
    return "\n".join(filter(str.strip, lines))
