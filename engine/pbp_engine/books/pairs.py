"""Reading the names and values on one line of a status block: `HP：20/30　【筋力】12`."""

import re
from typing import Any, TypeAlias

from pbp_engine.books.sheets import items_in, key_of, number_in
from pbp_engine.expressions.syntax import fold_each

Pair: TypeAlias = tuple[str, dict[str, Any]]
"""A pair is a name, and the keys of its entry."""

NAME = r"[^\W\d][\w・\u3099\u309a']*"
HEADING = re.compile(r"[【\[《<〈〔]([^【】\[\]《》<>〈〉〔〕]+)[】\]》>〉〕]")
SECRET = "秘密|非公開|隠し|秘匿|内緒|マスク|gm用|gmのみ|비밀|비공개|숨김|히든|gm용|secret|hidden"
SECRET_MARK = re.compile(rf"(?:[(\[【<〈]|※ ?)(?:{SECRET})\w{{0,4}}(?:[)\]】>〉]|(?![^\s/,]))")
LISTS = re.compile(
    "所持品|持ち?物|アイテム|道具|スキル|技能|소지품|아이템|인벤토리|스킬|items|inventory|skills"
)

_KEY = re.compile(
    rf"{HEADING.pattern} *[:=]?"
    rf"|(?P<name>{NAME}(?: {NAME}){{0,2}}(?:\([^()]{{1,20}}\))?) *(?P<sign>[:=…]+)"
    r"|(?P<bare>[^\W\d](?:[^\W\d]|・)*(?: [^\W\d]+)?)\.? *(?=[-+]?[0-9])"
)
_IN_MYRIADS = "(?:[0-9]{1,9}[億万千억만천]+ ?){1,3}[0-9]{0,9}"
_N = rf"[-+]?(?:[0-9]{{1,3}}(?:,[0-9]{{3}})+(?![0-9])|{_IN_MYRIADS}|[0-9]{{1,18}})"
_NUMBER = re.compile(
    rf" *(?P<value>{_N})(?!d[0-9])(?: ?/ ?(?P<most>{_N}))?(?P<unit>[^\W\d]{{1,4}}+(?![0-9:=])|%)?"
    rf"(?: ?\((?P<min>{_N})? ?[~〜] ?(?P<max>{_N})?\)|(?P<note> ?\([^()]{{1,16}}\)))?"
)
_APART = re.compile(r"[\s/,;・]+|\Z|(?=[【\[])")
_NEXT_KEY = re.compile(rf"[\s/]+(?={NAME} ?[:=]|\[)|(?=【)")
_AFTER_A_GAP = re.compile(rf"(?:\s\s|\t)\s*(?={NAME} ?[0-9])")
_DATES = re.compile("誕生日|日付|日時|월일|날짜|생일|date|birthday")


def entry_of(name: str, typed: str, *, after_equals: bool = False) -> dict[str, Any]:
    """Read all of the text as one value."""
    folded = fold_each(typed)
    if (number := _NUMBER.fullmatch(folded)) and not _is_a_date(name, number):
        return _number(number, typed)
    if folded.startswith("=") or (after_equals and re.search(r"[-+*/(].", folded)):
        return {"formula": typed.lstrip("=＝ 　")}
    listed = LISTS.fullmatch(key_of(name)) or (len(items_in(typed)) > 1 and "。" not in typed)
    return {"value": items_in(typed) if listed else typed}


def _is_a_date(name: str, number: re.Match[str]) -> bool:
    return bool(number["most"] and _DATES.search(key_of(name)))


def _number(match: re.Match[str], typed: str) -> dict[str, Any]:
    entry: dict[str, Any] = {"value": number_in(match["value"])}
    if match["most"]:
        entry |= {"min": min(0, entry["value"]), "max": number_in(match["most"])}
    entry |= {end: number_in(match[end]) for end in ("min", "max") if match[end]}
    unit = "".join(typed[slice(*match.span(part))] for part in ("unit", "note") if match[part])
    return entry | ({"unit": unit} if unit else {})


def without_secret_marks(typed: str) -> tuple[str, list[int]]:
    """Take out each mark such as `（秘密）`, and give the places at which they stood."""
    places = []
    while mark := SECRET_MARK.search(fold_each(typed)):
        places.append(mark.start())
        typed = typed[: mark.start()] + typed[mark.end() :]
    return typed, places


def pairs_in(cell: str) -> list[Pair] | None:
    """Read the whole cell as names with values, or give None. A secret's mark covers its pair."""
    cell, marks = without_secret_marks(cell)
    pairs: list[Pair] = []
    folded = fold_each(cell := cell.rstrip())
    wide = "".join("\t" if typed == "　" else c for typed, c in zip(cell, folded, strict=True))
    at = len(folded) - len(folded.lstrip())
    while at < len(folded):
        if not (key := _KEY.match(folded, at)):
            return None
        group = next(each for each in (1, "name", "bare") if key[each])
        name = cell[slice(*key.span(group))].strip()
        start = len(folded) - len(folded[key.end() :].lstrip())
        end = _end_of_value(folded, wide, start, after_a_bare_name=bool(key["bare"]))
        entry = entry_of(name, cell[start:end].strip(), after_equals=key["sign"] == "=")
        following = len(folded) - len(folded[end:].lstrip(" /,;・"))
        is_last = following == len(folded)
        marked = any((not pairs or at < mark) and (is_last or mark <= following) for mark in marks)
        is_secret = marked or re.fullmatch(SECRET, key_of(name))
        pairs.append((name, entry | ({"secret": True} if is_secret else {})))
        at = following
    return pairs or None


def _end_of_value(folded: str, wide: str, start: int, *, after_a_bare_name: bool) -> int:
    if number := _NUMBER.match(folded, start):
        apart = _APART.match(folded, number.end())
        rest = apart.end() if apart else number.end()
        if (apart or after_a_bare_name) and (rest == len(folded) or _KEY.match(folded, rest)):
            return number.end()
    ends = [_NEXT_KEY.search(folded, start), _AFTER_A_GAP.search(wide, start)]
    return min((each.start() for each in ends if each), default=len(folded))
