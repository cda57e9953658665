"""The titles of a story's parts."""

import re

from pbp.boards.text import size
from pbp.post import Limits

_NUMBER = r"(?<![0-9０-９])([0-9０-９]{1,4})(?![0-9０-９])"
_MARKER = r"(?:その|其の|part|パート|vol|★|[#＃]|파트)[ .．　]?"
_KANJI, _CIRCLED = "一二三四五六七八九十", "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"
_KANA = ("いち", "に", "さん", "よん", "ご", "ろく", "なな", "はち", "きゅう", "じゅう")
# In order of how sure each is to count parts: 第5次聖杯戦争, R-18 and 2027 count something else.
_COUNTERS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        _MARKER + _NUMBER,
        rf"{_MARKER}([{_KANJI}])(?![{_KANJI}ぁ-ん一-龥])",
        rf"その({'|'.join(_KANA[::-1])})(?![ぁ-ん一-龥])",
        rf"{_NUMBER} ?(?:スレ目|スレ|冊目|어장|판|번째)",
        rf"[【(（\[<〈]?(?<![-－0-9０-９a-zａ-ｚ])([0-9０-９]{{1,3}}|[{_CIRCLED}])[】)）\]>〉]?\s*$",
    )
]
_WIDE = str.maketrans("0123456789", "０１２３４５６７８９")


def _after(number: str) -> str:
    """Return the next number, written the same way so far as that goes."""
    for signs in (_KANJI, _CIRCLED, _KANA):
        if number in signs:
            position = signs.index(number) + 1
            return "".join(signs[position : position + 1]) or str(position + 1)
    following = str(int(number) + 1).zfill(len(number))
    return following if number.isascii() else following.translate(_WIDE)


def _counter_in(title: str) -> re.Match[str] | None:
    return next((found[-1] for c in _COUNTERS if (found := list(c.finditer(title)))), None)


def series_title(title: str) -> str:
    """Give the title without the count of parts that ends it."""
    match = _counter_in(title)
    is_last = match and not title[match.end() :].strip()
    return (match and is_last and title[: match.start()].strip()) or title


def next_title(title: str, second_part: str, limits: Limits) -> str:
    """A title with no number gets `second_part`. One that is too long loses its words' end."""
    if (match := _counter_in(title)) is None:
        head, tail = title, f" {second_part}"
    else:
        head = title[: match.start()]
        tail = title[match.start() : match.start(1)] + _after(match[1]) + title[match.end(1) :]
    while head and size(head + tail, limits.measure) > limits.title_size:
        head = head[:-1]
    return (head + tail).strip()
