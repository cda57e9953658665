"""The six stats, and the ways in which GMs type them."""

import re
import unicodedata
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from pbp_engine.message import Illegal, Message
from pbp_engine.schema import Whole, suggest

Stat = Literal["str", "end", "agi", "mag", "luk", "np"]
STATS: tuple[Stat, ...] = get_args(Stat)

SPELLINGS: dict[Stat, tuple[str, ...]] = {
    "str": ("str", "strength", "筋", "筋力", "근", "근력"),
    "end": ("end", "endurance", "耐", "耐久", "내", "내구"),
    "agi": ("agi", "agility", "敏", "敏捷", "俊敏", "민", "민첩"),
    "mag": ("mag", "magic", "魔", "魔力", "마", "마력"),
    "luk": ("luk", "luck", "運", "幸運", "운", "행운"),
    "np": ("np", "phantasm", "宝", "宝具", "보", "보구"),
}
_BY_SPELLING = {word: stat for stat, words in SPELLINGS.items() for word in words}
_WORD_OR_NUMBER = re.compile(r"[^\W\d_]+|-?[0-9]+(?:\.[0-9]+)?")


def stat_named(word: Any) -> Stat:
    folded = unicodedata.normalize("NFKC", str(word)).strip(" 【】[]").lower()
    if folded not in _BY_SPELLING:
        raise Illegal(
            "engine.unknown",
            what=Message("grail.what.stat"),
            word=word,
            mend=suggest(folded, _BY_SPELLING),
        )
    return _BY_SPELLING[folded]


def _six(typed: Any) -> Any:
    """Read a list, a table, or a pasted line like 【筋】５０【耐】４０… into sheet order."""
    if isinstance(typed, str):
        parts = _WORD_OR_NUMBER.findall(unicodedata.normalize("NFKC", typed))
        if parts and not parts[0][-1].isdigit():
            if len(parts) % 2 or not all(number[-1].isdigit() for number in parts[1::2]):
                raise Illegal("grail.one_number_each")
            return _in_order(list(zip(parts[::2], parts[1::2], strict=True)))
        typed = parts
    if isinstance(typed, dict):
        return _in_order(list(typed.items()))
    if not isinstance(typed, list | tuple) or len(typed) != len(STATS):
        raise Illegal("grail.six_numbers")
    return typed


def _in_order(pairs: list[tuple[Any, Any]]) -> list[Any]:
    named = [stat_named(word) for word, _ in pairs]
    for stat in STATS:
        if stat not in named:
            raise Illegal("grail.stat_missing", stat=stat, sign=SPELLINGS[stat][2])
        if named.count(stat) > 1:
            raise Illegal("grail.stat_twice", stat=stat, sign=SPELLINGS[stat][2])
    return [pairs[named.index(stat)][1] for stat in STATS]


StatName = Annotated[Stat, BeforeValidator(stat_named)]
Stats = Annotated[tuple[Annotated[Whole, Field(ge=0, le=9999)], ...], BeforeValidator(_six)]
