"""The dice that boards roll into a post's text, in each board's notation.

Anybody can type the same characters. Only those in `Post.markup` are known to be the board's.
"""

import re
import unicodedata
from dataclasses import dataclass

_N = r"[0-9]{1,9}"
_SIGNED = rf"-?{_N}"
_DICE = rf"(?P<count>{_N})d(?P<most>{_N})"
_BONUS = rf"(?:[-+]{_N})?"
_ROLLED = [
    re.compile(notation, re.IGNORECASE)
    for notation in (
        rf"【(?:{_N}\+)?{_DICE}{_BONUS} ?: ?(?P<value>{_N})"
        rf"(?:\([0-9+, ]{{1,400}}\))?{_BONUS}(?:=(?P<total>{_SIGNED}))?】",
        rf"dice{_DICE}= ?(?:{_N} ){{1,100}}\((?P<value>{_N})\)",
        rf"dice{_DICE}= ?(?P<value>{_N})",
        rf"\.dice (?P<least>{_SIGNED}) (?P<most>{_SIGNED})\. = (?P<value>{_SIGNED})",
        rf"\[dice (?P<least>{_SIGNED}) (?P<most>{_SIGNED})\](?P<value>{_SIGNED})\[/dice\]",
        rf"dice\((?P<least>{_SIGNED}), ?(?P<most>{_SIGNED})\) value ?: ?(?P<value>{_SIGNED})",
    )
]
_COMMAND = re.compile(
    rf"!{_N}d{_N}|!random|dice{_N}d{_N}=|\.dice {_SIGNED} {_SIGNED}\.|\.d{_N}\."
    rf"|\[dice {_SIGNED} {_SIGNED}\]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Rolled:
    count: int
    least: int
    most: int
    value: int
    """The value is the sum of the faces."""
    total: int
    """The total is the value with what the player added to it."""

    @property
    def possible(self) -> bool:
        return self.count * self.least <= self.value <= self.count * self.most


def rolled_in(text: str) -> list[Rolled]:
    text = unicodedata.normalize("NFKC", text)
    found: dict[int, Rolled] = {}
    for notation in _ROLLED:
        for match in notation.finditer(text):
            parts = {name: int(digits) for name, digits in match.groupdict().items() if digits}
            usual = {"count": 1, "least": 1, "total": parts["value"]}
            found.setdefault(match.start(), Rolled(**usual | parts))
    return [found[start] for start in sorted(found)]


def without_rolled(folded: str) -> str:
    for notation in _ROLLED:
        folded = notation.sub(" ", folded)
    return folded


def without_dice(folded: str) -> str:
    """Remove rolled dice, and the commands that a board did not know and so left as typed."""
    return _COMMAND.sub(" ", without_rolled(folded))
