"""A GM's text with values in braces: `{やる夫.HP}`."""

import re
from collections import Counter

from pbp_engine.expressions.binding import Lookup, bind
from pbp_engine.expressions.comments import has_dice
from pbp_engine.expressions.operations import Value
from pbp_engine.expressions.syntax import parse
from pbp_engine.expressions.terms import HIDDEN
from pbp_engine.message import Illegal

_BRACES = re.compile(r"[{｛]((?:[^{}｛｝\n]|[{｛][^{}｛｝\n]+[}｝])+)[}｝]")
_JAPANESE = re.compile("[ぁ-ヿ一-鿿]")


def written(value: Value | None) -> str:
    """Write a value so that it is read back as the same."""
    if isinstance(value, bool):
        return "○" if value else "×"
    if not isinstance(value, tuple):
        return "?" if value is None else str(value)
    items = [item if n == 1 else f"{item}×{n}" for item, n in Counter(value).items()]
    return ("、" if _JAPANESE.search("".join(items)) else ", ").join(items) or "-"


def _is_meant(inside: str) -> bool:
    """Braces are also strokes of art, and then hold nothing that could be worked out."""
    try:
        return bool(parse(inside).names or has_dice(inside))
    except Illegal:
        return False


def vet_text(text: str, lookup: Lookup) -> None:
    for inside in filter(_is_meant, _BRACES.findall(text)):
        _ = bind(inside, lookup).value


def fill(text: str, lookup: Lookup, instead: str | None = None) -> str:
    """What cannot be worked out gives way to `instead`, or else stays as it is written."""

    def filled(braces: re.Match[str]) -> str:
        if not _is_meant(braces[1]):
            return braces[0]
        try:
            formula = bind(braces[1], lookup)
            return HIDDEN if formula.secret else written(formula.value)
        except Illegal:
            return instead or braces[0]

    return _BRACES.sub(filled, text)
