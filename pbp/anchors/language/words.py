"""The word lists, and text folded so that they match however it was typed."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from importlib.resources import files

from pbp.anchors.language.lazy import lazily

APART = "\u2063"
"""This separator is set round a circled number, so that ①② stays two numbers."""

_SYMBOL_NUMBER = lazily("[Ⅰ-Ⅻⅰ-ⅻ①-⒛⓪-⓾❶-➓㉑-㉟㊀-㊉㊱-㊿]")
_LOOK_ALIKES = str.maketrans(
    {"≫": ">>", "》": ">>", "−": "-", "〜": "~", "\ufe0f": "", "\u20e3": "", "\u200b": ""}
)


def fold(text: str) -> str:
    text = _SYMBOL_NUMBER.sub(lambda m: f"{APART}{unicodedata.numeric(m[0]):.0f}{APART}", text)
    return unicodedata.normalize("NFKC", text).translate(_LOOK_ALIKES)


LAUGHS = fold("wㅋㅎㅠㅜ")
"""These go in a character class. Folding changes a lone Korean letter, so a typed one is no use."""


def bare(text: str) -> str:
    """Reduce the text to the part that boards and browsers leave alone."""
    return "".join(fold(text).split())


def any_of(words: Iterable[str]) -> str:
    """Return a pattern for the longest of the words. A Latin word does not match inside another."""
    patterns = []
    for word in sorted({fold(word).lower() for word in words if word}, key=lambda w: (-len(w), w)):
        whole = len(word) > 1
        start = "(?<![a-z])" if whole and "a" <= word[0] <= "z" else ""
        end = "(?![a-z])" if whole and "a" <= word[-1] <= "z" else ""
        patterns.append(start + re.escape(word) + end)
    return f"(?:{'|'.join(patterns)})" if patterns else "(?!)"


_LISTS = {
    name: words
    for file in ("answers.toml", "calls.toml", "options.toml")
    for name, words in tomllib.loads(files(__package__).joinpath(file).read_text("utf-8")).items()
}


def listed(name: str) -> list[str]:
    return list(_LISTS[name])


def table(name: str) -> dict[str, list[str]]:
    return dict(_LISTS[name])


def numbered(name: str) -> dict[str, int]:
    """Turn a table of the words for each number into the number for each word."""
    return {fold(word): int(number) for number, words in _LISTS[name].items() for word in words}


SPELLED, TIME_UNITS = numbered("spelled"), numbered("time_units")
SAME_KANJI = listed("same_kanji")


def initials(*lists: str) -> str:
    """Return the first characters of the lists' words, for a character class."""
    return re.escape("".join(sorted({fold(w)[0] for name in lists for w in _LISTS[name]})))


def one_of(*lists: str) -> str:
    """Return the part of a pattern that matches any word of these lists."""
    return any_of(word for name in lists for word in _LISTS[name])


def pattern(*lists: str, before: str = "", after: str = "") -> re.Pattern[str]:
    return lazily(before + one_of(*lists) + after, re.IGNORECASE)
