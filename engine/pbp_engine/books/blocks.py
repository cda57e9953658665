"""Reading a status block, as a GM keeps one in a text file or posts it in a thread.

Frames and rules are ornament. Anything else that is not a heading or a name with a value is an
error, so no part of a block is lost.
"""

import re
from dataclasses import dataclass, field
from typing import Any

from pbp_engine.books.pairs import (
    HEADING,
    LISTS,
    NAME,
    SECRET,
    entry_of,
    pairs_in,
    without_secret_marks,
)
from pbp_engine.books.sheets import SheetSpec, items_in, key_of
from pbp_engine.expressions.syntax import fold_each
from pbp_engine.message import Illegal

LONGEST_BLOCK = 20_000
_LONGEST_LINE = 1000

_WALL = re.compile("[|｜│┃║]")
_ORNAMENT = re.compile(r"[\s\u2500-\u25ca\u25cc-\u25ff★☆・･*=+#_~〜￣-]+")
_RANK = re.compile(r"(?<=[a-z])[-+]{1,3}(?![-+=])|(?<=:)\s*-")
"""This ends a value such as B+, and is no ornament."""
_GAUGE = re.compile(
    r"(?<=[\w】\]])[\s:：]*\[?(?=[■□●○★☆█░▰▱]*[□○☆░▱]|[★●█]{2}|■■■\s*(?:\d|\Z))"
    r"([■□●○★☆█░▰▱]{3,})\]?(\s*\d)?"
)
_BULLET = re.compile(r"[\s|｜│┃║]*(?:[・･●○◇◆□■├└┣┗]|[-*] )")
_WORDS = re.compile(rf"{NAME}(?: {NAME}){{0,2}}(?: ?\([^()]*\))?")
_ALL_IN_BRACKETS = re.compile(rf"(?:{NAME}\([0-9]+\) *)+")
_NAME_AND_LEVEL = re.compile(rf"({NAME})\s+(?=(?:[LＬ][vVｖＶ]|レベル|레벨)[.．:：\s]*\d)")
_STATUS = "ステータス|能力値?|パラメー?タ|状態|状況|情報|装備|스탯|스테이터스|능력치?|상태창?|장비"
_SECTION = re.compile(rf"(?:現在の?|基本)?(?:{_STATUS}|stats|status|equipment)(?: ?\(.*\))?")
_WHOSE_STATUS = re.compile(rf"(.+)(?:の|의 ?)(?:{_STATUS})")
_SECRET_SECTION = re.compile(rf"(?:以下|이하)? ?(?:{SECRET})(?:{_STATUS}|データ|정보)?")
_OWN_NAME = ("名前", "이름", "name")


@dataclass
class _Found:
    name: str | None
    line: int = 0
    secret: bool | None = None
    values: dict[str, dict[str, Any]] = field(default_factory=dict)


def _trimmed(cell: str) -> str:
    """Take the ornament off both ends. A gauge is a value, unless a number follows it."""
    gauge = _GAUGE.search(cell)
    gauge = None if gauge and cell.lstrip().startswith(gauge[1]) else gauge
    if gauge and not gauge[2]:
        return f"{_trimmed(cell[: gauge.start()])}：{cell[gauge.start(1) :].strip()}"
    if gauge:
        cell = f"{cell[: gauge.start()]}：{cell[gauge.start(2) :]}"
    folded = fold_each(cell)
    start = lead.end() if (lead := _ORNAMENT.match(folded)) else 0
    end = len(folded) - (tail.end() if (tail := _ORNAMENT.match(folded[::-1])) else 0)
    rank = _RANK.match(folded, end) if re.search(r"[:】].|:\Z", folded[start:end]) else None
    return cell[start : rank.end() if rank else end]


class _Reader:
    def __init__(self, name: str | None) -> None:
        self._named, self.sheets, self._line = name is not None, [_Found(name)], 0
        self._heading: str | None = None
        """The last heading, while it is open whether it names a sheet, a section or a value."""
        self._listing: str | None = None
        self._among_secrets = False

    def line(self, number: int, line: str) -> None:
        self._line, bulleted = number, _BULLET.match(line) is not None
        for cell in filter(None, map(_trimmed, _WALL.split(line))):
            if len(line) > _LONGEST_LINE or not self._cell(cell, bulleted=bulleted):
                raise Illegal("books.unread_line", line=number, text=cell)

    def _cell(self, cell: str, *, bulleted: bool) -> bool:
        if _ALL_IN_BRACKETS.fullmatch(fold_each(cell)):
            cell = re.sub("[)）]", " ", re.sub("[(（]", "：", cell)).strip()
        begins = not (self._heading or self.sheets[-1].values)
        if begins and (lead := _NAME_AND_LEVEL.match(cell)):
            self._head(lead[1])
            cell = cell[lead.end() :]
        if heading := HEADING.match(fold_each(cell)):
            name, rest = cell[slice(*heading.span(1))].strip(), cell[heading.end() :].strip()
            if not without_secret_marks(rest)[0].strip():
                self._head(name + rest)
                return True
            is_a_value = LISTS.fullmatch(key_of(name)) or len(pairs_in(cell) or ()) > 1
            if "【" not in rest and not ("[" in rest and is_a_value) and pairs_in(rest):
                if not LISTS.fullmatch(key_of(name)):
                    self._head(name)
                    cell = rest
            elif re.fullmatch(SECRET, key_of(name)):
                cell = f"{name}：{rest}"
        waiting = self._heading or self._listing
        is_item = bulleted and waiting and LISTS.fullmatch(key_of(waiting))
        is_heading = _SECTION.fullmatch(fold_each(cell))
        if not (pairs := None if is_item or is_heading else pairs_in(cell)):
            return self._words(cell, bulleted=bulleted)
        self._settle()
        for name, entry in pairs:
            self._put(name, entry)
        self._listing = name if entry.get("value") in ("", ()) else None
        return True

    def _words(self, cell: str, *, bulleted: bool) -> bool:
        """Words with no name are the value of the heading above them, or else a heading."""
        begun = self._named or self.sheets[-1].name or self.sheets[-1].values
        words, marks = without_secret_marks(cell)
        is_a_number = type(entry_of("", words.strip()).get("value")) is int
        is_its_name = key_of(self._heading or "") in _OWN_NAME
        name = (
            self._heading
            if (begun or is_a_number or is_its_name) and not self._is_a_section()
            else None
        )
        is_title = _SECTION.fullmatch(fold_each(words)) or LISTS.fullmatch(key_of(words))
        if name and (bulleted or LISTS.fullmatch(key_of(name))) and not is_title:
            self._put(name, {"value": ()})
            self._heading, self._listing, name = None, without_secret_marks(name)[0].strip(), None
        listed = self.sheets[-1].values[self._listing] if self._listing and not is_title else None
        if name and not is_title:
            self._put(name + "(secret)" * bool(marks), entry_of(name, words.strip()))
            self._heading = None
        elif listed is not None and (bulleted or not listed["value"]):
            listed["value"] = (*listed["value"], *items_in(words))
            listed |= {"secret": True} if marks else {}
        elif _WORDS.fullmatch(fold_each(words).strip()) or not words:
            self._head(cell if words else "secret")
        else:
            return False
        return True

    def _is_a_section(self) -> bool:
        heading = fold_each(self._heading or "")
        return bool(_SECTION.fullmatch(heading) or _SECRET_SECTION.fullmatch(heading))

    def _head(self, heading: str) -> None:
        self._settle()
        self._heading, self._listing = heading, None

    def _settle(self) -> None:
        """Treat the pending heading as a list, a section or a sheet's name."""
        typed, self._heading = self._heading, None
        if typed is None:
            return
        heading, marks = without_secret_marks(typed)
        heading, sheet = heading.strip(), self.sheets[-1]
        if LISTS.fullmatch(key_of(heading)):
            self._put(typed, {"value": ()})
        elif _SECRET_SECTION.fullmatch(fold_each(heading)):
            self._among_secrets = True
        elif _SECTION.fullmatch(fold_each(heading)) or (self._named and sheet.values):
            self._among_secrets = self._among_secrets or bool(marks)
        else:
            if not self._named:
                self.sheets += [sheet := _Found(None)] if sheet.name or sheet.values else []
                whose = _WHOSE_STATUS.fullmatch(heading)
                sheet.name, sheet.line = whose[1] if whose else heading, self._line
            sheet.secret = True if marks or self._among_secrets else sheet.secret

    def _put(self, typed: str, entry: dict[str, Any]) -> None:
        name, marks = without_secret_marks(typed)
        name, sheet = name.strip(), self.sheets[-1]
        if key_of(name) in _OWN_NAME and not self._named and entry.get("value"):
            self.sheets += [sheet := _Found(None)] if name in sheet.values else []
            sheet.name = sheet.name or str(entry["value"])
        if name in sheet.values:
            raise Illegal("books.name_twice", name=name)
        sheet.values[name] = entry | ({"secret": True} if marks or self._among_secrets else {})

    def finish(self) -> list[_Found]:
        if self._heading and not self._is_a_section() and (self._named or self.sheets[-1].values):
            self._put(self._heading, entry_of(self._heading, ""))
        return self.sheets


def sheets_in(block: str, name: str | None = None) -> list[SheetSpec]:
    """Read the block's sheets. With a `name` it is all one sheet, whatever its headings say."""
    if len(block) > LONGEST_BLOCK:
        raise Illegal("books.block_too_long", most=LONGEST_BLOCK)
    reader = _Reader(name)
    for number, line in enumerate(block.replace("\r\n", "\n").split("\n"), 1):
        reader.line(number, line)
    found = reader.finish()
    if not any(sheet.values for sheet in found):
        raise Illegal("books.empty_block")
    if any(sheet.name is None for sheet in found):
        raise Illegal("books.name_the_sheet")
    if empty := next((sheet for sheet in found if not sheet.values), None):
        raise Illegal("books.unread_line", line=empty.line - 1, text=empty.name)
    specs = ({"name": each.name, "secret": each.secret, "values": each.values} for each in found)
    return [*map(SheetSpec.model_validate, specs)]
