"""Reading a character's sheet as a GM posts it. What no rule reads is kept as notes."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from pbp_engine.books.sheets import items_in
from pbp_engine.grail.stats import AMOUNT, BY_SPELLING, STATS, stat_value
from pbp_engine.message import Illegal

LONGEST_SHEET = 8000

_TEXTS = {
    "class": "クラス名?|클래스|class",
    "name": "名前|氏名|サーヴァント|이름|서번트|name|servant",
    "master": "マスター名?|마스터|master",
    "true_name": "真名|진명|true name",
    "traits": "特性|특성|traits",
}
_OPENS, _CLOSES = r"[【\[<《〈]? ?", r" ?[】\]>》〉]?[ :=.…]*"
_END = r"(?=[\s/,、|【\[<《〈]|\Z|[^\W\d]{1,9}[ :】]?(?:[0-9]|[A-E―]))"
_STAT = "|".join(sorted(BY_SPELLING, key=len, reverse=True))
_NUMBERS = re.compile(
    rf"{_OPENS}(?:(?i:(?P<level>lv|level|レベル|레벨)|(?P<mana>貯蔵魔力|저장 ?마력|mana)){_CLOSES}"
    rf"(?P<number>-?[0-9]+)(?: ?/ ?[0-9]+(?![0-9]))?"
    rf"|(?P<stat>(?i:{_STAT})){_CLOSES}(?P<amount>{AMOUNT}){_END})[\s/,、|]*"
)
_LABEL = re.compile(
    "|".join(
        rf"(?:[【\[<《〈](?:{words})[】\]>》〉][ :]*|(?:{words}) ?:)(?P<{key}>)"
        for key, words in _TEXTS.items()
    ),
    re.IGNORECASE,
)
_ORNAMENT = "".join(map(chr, range(0x2500, 0x25A0))) + " \t|=*_~■□◆◇●○★☆・"
_HEADINGS = re.compile(
    r"[【\[]?(?:ステータス|パラメータ|能力値?|스테이터스|패러미터|능력치|(?i:stats))[】\]]?:?"
)
_ANOTHER_LABEL = re.compile(r"\s*[/|]?\s*(?=【)|[\s/|]+(?=[^\W\d]+ ?:|(?i:lv)[. ]?[0-9])")


def _numbers_in(cell: str, found: dict[str, Any], ranks: Mapping[str, int]) -> str:
    """Take the level, mana and stats off the start of the cell. Each is read only once.

    So `【宝具】A` among the stats is a stat, and a later line about the Noble Phantasm is a note.
    """
    while match := _NUMBERS.match(cell):
        key = "level" if match["level"] else "mana" if match["mana"] else None
        if (key := key or BY_SPELLING[match["stat"].lower()]) in found:
            break
        found[key] = match["number"] or stat_value(match["amount"], ranks)
        cell = cell[match.end() :]
    return cell


def _read_line(line: str, found: dict[str, Any], ranks: Mapping[str, int]) -> str:
    """Give what is left of the line once all that the rules know of has been read."""
    left = []
    if (heading := _HEADINGS.match(line)) and _NUMBERS.match(line[heading.end() :].strip()):
        line = line[heading.end() :].strip()
    while line := _numbers_in(line, found, ranks).strip():
        label = _LABEL.match(line)
        start = label.end() if label else 0
        gaps = (gap for gap in _ANOTHER_LABEL.finditer(line, start + 1))
        gap = next(gaps, None)
        value = line[start : gap.start() if gap else None].strip()
        if label and label.lastgroup and label.lastgroup not in found and value:
            found[label.lastgroup] = value
            if label.lastgroup == "master":
                left.append(line[: gap.start() if gap else None])
        elif not _HEADINGS.fullmatch(value):
            left.append(line[: gap.start() if gap else None])
        line = line[gap.end() :] if gap else ""
    return " ".join(left)


def sheet_in(block: str, ranks: Mapping[str, int]) -> dict[str, Any]:
    """Give the keys of a sheet that the block states."""
    if len(block) > LONGEST_SHEET:
        raise Illegal("books.block_too_long", most=LONGEST_SHEET)
    found: dict[str, Any] = {}
    notes = []
    for typed in unicodedata.normalize("NFC", block).splitlines():
        line = unicodedata.normalize("NFKC", typed).strip(_ORNAMENT)
        known = len(found)
        if (left := _read_line(line, found, ranks)).strip("-"):
            notes.append(left if len(found) > known else typed.strip(_ORNAMENT + "　｜"))
    # A master's name heads its own sheet, and on a servant's is only a note.
    if (master := found.pop("master", None)) and not found.keys() & {"class", "name", "true_name"}:
        found["name"], notes = master, [n for n in notes if not _LABEL.match(n) or master not in n]
    if "class" in found:  # the class is what the thread calls a servant, and its name is a secret
        if "name" in found and found.setdefault("true_name", found["name"]) != found["name"]:
            notes.insert(0, found["name"])
        found["name"] = found.pop("class")
    elif "name" not in found and notes and re.fullmatch(r"【[^:【】]+】|[^:【】]{1,20}", notes[0]):
        found["name"] = notes.pop(0).strip("【】")
    if "traits" in found:
        found["traits"] = items_in(found["traits"].replace("/", ",").replace("・", ","))
    stats = {stat: found.pop(stat) for stat in STATS if stat in found}
    return found | ({"stats": stats} if stats else {}) | ({"notes": notes} if notes else {})
