"""The title of a thread's next part."""

import re

from pbp.boards.text import size
from pbp.post import Limits

_NUMBER = r"(?<![0-9０-９])([0-9０-９]{1,4})(?![0-9０-９])"
# In order of how sure each is to count parts: 第5次聖杯戦争 and 2027 count something else.
_COUNTERS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:その|其の|part|パート|vol|★|[#＃]|파트)[ .．　]?{_NUMBER}",
        rf"{_NUMBER} ?(?:スレ目|スレ|冊目|어장|판|번째)",
        r"[\s【(（\[<〈-]([0-9０-９]{1,3})[】)）\]>〉-]?\s*$",
    )
]
_WIDE = str.maketrans("0123456789", "０１２３４５６７８９")


def next_title(title: str, second_part: str, limits: Limits) -> str:
    """A title with no number gets `second_part`. One that is too long loses its words' end."""
    match = next((found[-1] for c in _COUNTERS if (found := list(c.finditer(title)))), None)
    if match is None:
        head, tail = title, f" {second_part}"
    else:
        number = str(int(match[1]) + 1).zfill(len(match[1]))
        number = number if match[1].isascii() else number.translate(_WIDE)
        head = title[: match.start()]
        tail = title[match.start() : match.start(1)] + number + title[match.end(1) :]
    while head and size(head + tail, limits.measure) > limits.title_size:
        head = head[:-1]
    return (head + tail).strip()
