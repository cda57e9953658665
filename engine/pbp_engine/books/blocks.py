"""Reading a status block, as a GM keeps one in a text file or posts it in a thread.

Frames and rules are ornament. Anything else that is not a name with a value is an error, so no
part of a block is lost.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pbp_engine.books.sheets import SheetSpec, items_in, key_of, number_in
from pbp_engine.expressions.syntax import fold
from pbp_engine.message import Illegal

LONGEST_BLOCK = 20_000

_WALL = re.compile("[|｜│┃║]")
_ORNAMENT = re.compile(r"[\s\u2500-\u25ca\u25cc-\u25ff★☆※・･*=+#_~〜￣-]+")
_RANK = re.compile(r"(?<=[a-z])[-+]{1,3}(?![-+=])|(?<=:)\s*(?:[★☆■□]+|-)")
"""This ends a value such as B+ or ★★☆, and is no ornament."""
_BULLET = re.compile(r"[\s|｜│┃║]*(?:[・･●○◇◆□■├└┣┗]|[-*] )")
_HEADING = re.compile(r"[【\[《<〈〔]([^【】\[\]《》<>〈〉〔〕]+)[】\]》>〉〕]")
_NAME = r"[^\W\d][\w・\u3099\u309a']*"
_KEY = re.compile(
    rf"{_HEADING.pattern} *(?P<after>[:=]?)|(?P<name>{_NAME}(?: {_NAME}){{0,2}}) *(?P<sign>[:=…]+)"
    r"|(?P<bare>[^\W\d](?:[^\W\d]|・)*(?: [^\W\d]+)?)\.? *(?=[-+]?[0-9])"
)
_N = r"[-+]?(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]{1,18})"
_SECRET = r"秘密|非公開|비밀|비공개|secret"
_NUMBER = re.compile(
    rf" *(?P<value>{_N})(?: ?/ ?(?P<most>{_N}))?(?P<unit>[^\W\d]{{1,4}}+(?![0-9:])|%)?"
    rf"(?: ?\((?P<min>{_N})? ?[~〜] ?(?P<max>{_N})?\))?(?: ?\((?P<secret>{_SECRET})\))?"
)
_MARKED_SECRET = re.compile(rf" ?\((?:{_SECRET})\)\Z")
_APART = re.compile(r"[\s/,;・]+|\Z|(?=[【\[])")
_NEXT_KEY = re.compile(rf"[\s/]+(?={_NAME} ?:)|(?=【)")
_AFTER_A_GAP = re.compile(rf"(?:\s\s|\t)\s*(?={_NAME} ?[0-9])")
_LISTS = re.compile(
    "所持品|持ち?物|アイテム|道具|スキル|技能|소지품|아이템|인벤토리|스킬|items|inventory|skills"
)
_SECTIONS = re.compile(
    "(?:現在の?|基本)?(?:ステータス|能力値?|パラメー?タ|状態|状況|情報|装備)|스탯|스테이터스|능력치?"
    "|상태창?|장비|stats|status|abilities|equipment"
)
_OWN_NAME = ("名前", "이름", "name")


@dataclass
class _Found:
    name: str | None
    secret: bool | None = None
    values: dict[str, dict[str, Any]] = field(default_factory=dict)


def _trimmed(cell: str) -> str:
    """Take the ornament off both ends. A formula's equals sign never stands there."""
    folded = fold(cell)
    start = lead.end() if (lead := _ORNAMENT.match(folded)) else 0
    end = len(folded) - (tail.end() if (tail := _ORNAMENT.match(folded[::-1])) else 0)
    rank = _RANK.match(folded, end) if re.search("[:】].|:\\Z", folded[start:end]) else None
    return cell[start : rank.end() if rank else end]


def _words(name: str, typed: str, *, after_equals: bool) -> dict[str, Any]:
    entry: dict[str, Any] = {}
    if secret := _MARKED_SECRET.search(fold(typed)):
        entry, typed = {"secret": True}, typed[: secret.start()]
    folded = fold(typed)
    if folded.startswith("=") or (after_equals and re.search(r"[-+*/(]", folded)):
        return entry | {"formula": typed.lstrip("=＝ 　")}
    listed = _LISTS.fullmatch(key_of(name)) or (len(items_in(typed)) > 1 and "。" not in typed)
    return entry | {"value": items_in(typed) if listed else typed}


def _number(match: re.Match[str], cell: str) -> dict[str, Any]:
    entry: dict[str, Any] = {"value": number_in(match["value"])}
    entry |= (
        {"min": min(0, entry["value"]), "max": number_in(match["most"])} if match["most"] else {}
    )
    entry |= {end: number_in(match[end]) for end in ("min", "max") if match[end]}
    entry |= {"unit": cell[slice(*match.span("unit"))]} if match["unit"] else {}
    return entry | ({"secret": True} if match["secret"] else {})


def _pairs(cell: str) -> Iterator[tuple[str, dict[str, Any]] | None]:
    """Yield each name with its entry, and None where the rest cannot be read."""
    folded, at = fold(cell), 0
    wide = "".join("\t" if typed == "　" else c for typed, c in zip(cell, folded, strict=True))
    while at < len(folded):
        if not (key := _KEY.match(folded, at)):
            yield None
            return
        group = next(each for each in (1, "name", "bare") if key[each])
        name = cell[slice(*key.span(group))].strip()
        number = _NUMBER.match(folded, key.end())
        apart = number and _APART.match(folded, number.end())
        rest = apart.end() if apart else number.end() if number else 0
        if number and (apart or key["bare"]) and (rest == len(folded) or _KEY.match(folded, rest)):
            yield name, _number(number, cell)
            at = rest
            continue
        start = len(folded) - len(folded[key.end() :].lstrip())
        ends = [_NEXT_KEY.search(folded, start), _AFTER_A_GAP.search(wide, start)]
        end = min((each.start() for each in ends if each), default=len(folded))
        if key["bare"]:
            yield None
            return
        yield name, _words(name, cell[start:end].strip(), after_equals=key["sign"] == "=")
        at = len(folded) - len(folded[end:].lstrip(" /"))


class _Reader:
    def __init__(self, name: str | None) -> None:
        self._named, self.sheets = name is not None, [_Found(name)]
        self._heading: str | None = None
        """The last heading, while it is open whether it names a sheet, a section or a value."""
        self._listing: str | None = None

    def line(self, number: int, line: str) -> None:
        for cell in filter(None, map(_trimmed, _WALL.split(line))):
            if not self._cell(cell, bulleted=_BULLET.match(line) is not None):
                raise Illegal("books.unread_line", line=number, text=cell)

    def _cell(self, cell: str, *, bulleted: bool) -> bool:
        heading = _HEADING.match(fold(cell))
        rest = cell[heading.end() :].strip() if heading else cell
        if heading and (not rest or _MARKED_SECRET.match(fold(rest))):
            self._head(cell[slice(*heading.span(1))].strip() + rest)
            return True
        if heading and "【" not in rest and None not in _pairs(rest):
            name = cell[slice(*heading.span(1))].strip()
            if not _LISTS.fullmatch(key_of(name)):
                self._head(name)
                cell = rest
        pairs = [*_pairs(cell)]
        waiting = self._heading or self._listing
        is_item = bulleted and waiting and _LISTS.fullmatch(key_of(waiting))
        if None not in pairs and not is_item:
            self._settle()
            for name, entry in filter(None, pairs):
                self._put(name, entry)
            self._listing = name if entry.get("value") in ("", ()) else None
            return True
        return self._words(cell, bulleted=bulleted)

    def _words(self, cell: str, *, bulleted: bool) -> bool:
        """Words with no name are the value of the heading above them, or else a heading."""
        begun = self._named or self.sheets[-1].name or self.sheets[-1].values
        name = self._heading if begun else None
        if name and (bulleted or _LISTS.fullmatch(key_of(name))):
            self._put(name, {"value": ()})
            self._heading, self._listing, name = None, name, None
        if name:
            self._put(name, _words(name, cell, after_equals=False))
            self._heading = None
        elif self._listing and (bulleted or not self.sheets[-1].values[self._listing]["value"]):
            entry = self.sheets[-1].values[self._listing]
            entry["value"] = (*entry["value"], *items_in(cell))
        elif re.fullmatch(rf"{_NAME}(?: {_NAME}){{0,2}}(?: ?\((?:{_SECRET})\))?", fold(cell)):
            self._head(cell)
        else:
            return False
        return True

    def _head(self, heading: str) -> None:
        self._settle()
        self._heading, self._listing = heading, None

    def _settle(self) -> None:
        """The heading has turned out to be no value's."""
        heading, self._heading = self._heading, None
        if heading is None:
            return
        secret = _MARKED_SECRET.search(fold(heading))
        heading, sheet = heading[: secret.start()] if secret else heading, self.sheets[-1]
        if _LISTS.fullmatch(key_of(heading)):
            self._put(heading, {"value": ()})
            return
        if not (self._named or _SECTIONS.fullmatch(key_of(heading))):
            self.sheets += [sheet := _Found(None)] if sheet.name or sheet.values else []
            sheet.name = heading
        sheet.secret = True if secret else sheet.secret

    def _put(self, name: str, entry: dict[str, Any]) -> None:
        sheet = self.sheets[-1]
        if key_of(name) in _OWN_NAME and not self._named and entry.get("value"):
            self.sheets += [sheet := _Found(None)] if name in sheet.values else []
            sheet.name = sheet.name or str(entry["value"])
        if name in sheet.values:
            raise Illegal("books.name_twice", name=name)
        sheet.values[name] = entry

    def finish(self) -> list[_Found]:
        if self._heading and (self._named or self.sheets[-1].values):
            self._put(self._heading, _words(self._heading, "", after_equals=False))
        return self.sheets


def sheets_in(block: str, name: str | None = None) -> list[SheetSpec]:
    """Read the block's sheets. With a `name` it is all one sheet, whatever its headings say."""
    if len(block) > LONGEST_BLOCK:
        raise Illegal("books.block_too_long", most=LONGEST_BLOCK)
    reader = _Reader(name)
    for number, line in enumerate(block.replace("\r\n", "\n").split("\n"), 1):
        if len(line) > 1000:
            raise Illegal("books.unread_line", line=number, text=line)
        reader.line(number, line)
    found = reader.finish()
    if not any(sheet.values for sheet in found):
        raise Illegal("books.empty_block")
    if any(sheet.name is None for sheet in found):
        raise Illegal("books.name_the_sheet")
    return [SheetSpec.model_validate(vars(sheet)) for sheet in found]
