"""Wrapping and lining up text in which a character may take two columns of the terminal.

Rich can do this too, but `pbp --help` cannot afford the time that it takes to import.
"""

import re
from collections.abc import Sequence
from unicodedata import east_asian_width

_WIDEST_TERM = 28

# English and Korean break at spaces. Japanese also breaks between its own characters, unless that
# would part a mark or a small kana from its neighbour. A short remark in brackets is kept whole.
_WORD = r" *(?:\[[^]]{,32}\](?!\S)|\S+)"
_NEVER_FIRST = "、。：」）・ーァィゥェォッャュョっゃゅょ"
_JAPANESE_PIECE = rf" *[「（]*(?:\[[^]]{{,26}}\](?!\S)|[!-~～]+|\S)[{_NEVER_FIRST}]*"


def width_of(text: str) -> int:
    return len(text) + sum(east_asian_width(character) in "WF" for character in text)


def wrapped(text: str, width: int, *, first: str = "", rest: str = "") -> list[str]:
    """Break the text into lines, of which one begins with `first` and the others with `rest`."""
    lines: list[str] = []
    line, used = first, width_of(first)
    for index, piece in enumerate(_pieces(text)):
        if index and used + width_of(piece) > width:
            lines.append(line)
            line, used, piece = rest, width_of(rest), piece.lstrip()
        line, used = line + piece, used + width_of(piece)
    return [*lines, line]


def _pieces(text: str) -> list[str]:
    japanese = any("ぁ" <= character <= "ヿ" for character in text)
    return re.findall(_JAPANESE_PIECE if japanese else _WORD, text)


def two_columns(rows: Sequence[tuple[str, str]], width: int) -> list[str]:
    """Line up terms and their descriptions. A term that is too wide gets a line to itself."""
    widths = [width_of(term) for term, _ in rows]
    column = max((each for each in widths if each <= _WIDEST_TERM), default=0)
    indent = " " * (column + 4)
    lines = []
    for (term, description), used in zip(rows, widths, strict=True):
        if used > column:
            lines.append(f"  {term}")
        first = indent if used > column else f"  {term}{' ' * (column - used)}  "
        lines += wrapped(description, width, first=first, rest=indent)
    return lines
