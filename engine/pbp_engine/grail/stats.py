"""The six stats, and the ways in which GMs type them."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from pbp_engine.message import Illegal, Message
from pbp_engine.schema import Whole, require, suggest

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
BY_SPELLING = {word: stat for stat, words in SPELLINGS.items() for word in words}

RANKS = {"E": 10, "D": 20, "C": 30, "B": 40, "A": 50, "EX": 60, "+": 5, "-": -5}
RANK = r"(?:EX|[A-FS]{1,3})[-+]{0,3}(?![A-Za-z])"
_NONE = r"[-―—–‐ー−×]+(?![0-9])|なし|無し|없음|(?i:none)"
_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
AMOUNT = rf"(?:(?:{RANK}|{_NONE}) ?[(\[]? ?)?{_NUMBER}(?: ?\({RANK}\)|[)\]])?|{RANK}|{_NONE}"
"""A stat is written as `50`, `A`, `A(50)` or `50(A)`, and as a dash where there is none."""
_AMOUNT_OR_WORD = re.compile(
    rf"(?P<amount>{_NUMBER}(?: ?\({RANK}\))?|(?:{RANK}|{_NONE})(?: ?\({_NUMBER}\))?)"
    rf"|[A-Za-z]+|(?:(?!{_NONE})[^\W\d_A-Za-z])+"
)


def stat_named(word: Any) -> Stat:
    folded = unicodedata.normalize("NFKC", str(word)).strip(" 【】[]").lower()
    if folded not in BY_SPELLING:
        raise Illegal(
            "engine.unknown",
            what=Message("grail.what.stat"),
            word=word,
            mend=suggest(folded, BY_SPELLING),
        )
    return BY_SPELLING[folded]


def rank_value(rank: str, ranks: Mapping[str, int]) -> int:
    """A rank that the table lacks, such as `B++`, is its letter with each sign added."""
    letters = rank.rstrip("+-")
    if rank in ranks:
        return ranks[rank]
    require(letters, [each for each in ranks if each not in "+-"], Message("grail.what.rank"))
    return ranks[letters] + sum(ranks[sign] for sign in rank[len(letters) :])


def stat_value(typed: Any, ranks: Mapping[str, int]) -> Any:
    """Read one stat. Its number goes before its rank, and what is neither is left as it is."""
    text = unicodedata.normalize("NFKC", typed).strip() if isinstance(typed, str) else ""
    if not re.fullmatch(AMOUNT, text):
        return typed
    if number := re.search(_NUMBER, re.sub(RANK, "", text)):
        return number[0]
    return rank_value(text, ranks) if re.fullmatch(RANK, text) else 0


def six_stats(typed: Any, ranks: Mapping[str, int] = RANKS) -> Any:
    """Read a list, a table, or a pasted line like 【筋】５０【耐】４０… into sheet order."""
    if isinstance(typed, str):
        parts = [*_AMOUNT_OR_WORD.finditer(unicodedata.normalize("NFKC", typed))]
        typed = [part[0] for part in parts]
        if parts and not parts[0]["amount"]:
            if len(parts) % 2 or not all(part["amount"] for part in parts[1::2]):
                raise Illegal("grail.one_number_each")
            typed = _in_order(list(zip(typed[::2], typed[1::2], strict=True)))
    if isinstance(typed, dict):
        typed = _in_order(list(typed.items()))
    if not isinstance(typed, list | tuple) or len(typed) != len(STATS):
        raise Illegal("grail.six_numbers")
    return [stat_value(each, ranks) for each in typed]


def _in_order(pairs: list[tuple[Any, Any]]) -> list[Any]:
    named = [stat_named(word) for word, _ in pairs]
    for stat in STATS:
        if stat not in named:
            raise Illegal("grail.stat_missing", stat=stat, sign=SPELLINGS[stat][2])
        if named.count(stat) > 1:
            raise Illegal("grail.stat_twice", stat=stat, sign=SPELLINGS[stat][2])
    return [pairs[named.index(stat)][1] for stat in STATS]


StatName = Annotated[Stat, BeforeValidator(stat_named)]
Rank = Annotated[
    str, BeforeValidator(lambda rank: unicodedata.normalize("NFKC", str(rank)).upper())
]
Stats = Annotated[tuple[Annotated[Whole, Field(ge=0, le=9999)], ...], BeforeValidator(six_stats)]
