"""Sheets of named values, as a file states them and as play keeps them."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from pbp_engine.expressions.operations import MOST_ITEMS, Value, within_limits
from pbp_engine.expressions.syntax import parse, whole_number
from pbp_engine.message import Illegal
from pbp_engine.schema import Name, Strict

MOST_SHEETS = 200
MOST_VALUES = 200
CEILING = 9999
"""A ruleset's value with no limit in the rules has this one, which is not worth showing."""

_NUMBER = re.compile(
    r"[-+]?(?:[0-9]{1,3}(?:,[0-9]{3})+|(?:[0-9]{1,9}[億万千억만천]+ ?){0,3}[0-9]{0,19})"
)
_PIECES = "(?:[個つ枚本冊発丁杯匹袋개장병발알]|자루|마리|봉지)"
_SEVERAL = re.compile(
    rf"(.*?)\s*(?:[×*＊]|(?<![a-zA-Z])[xｘ])\s*(\d{{1,9}}){_PIECES}?"
    rf"|(.*?\D)\s*(?<!第)(?<! 제)(\d{{1,9}}){_PIECES}"  # `일기 제1장` is one thing
)
_BETWEEN_ITEMS = re.compile("[、,，､]")
_NOTHING = ("", "-", "なし", "無し", "없음", "none")


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    """Names are the same if they differ only in width, case, spaces and brackets."""
    return re.sub(r"[\s_()]", "", unicodedata.normalize("NFKC", name).casefold())


def spelt(name: str, known: Collection[str]) -> str | None:
    """Give the known name that this one is a spelling of."""
    if name in known:
        return name
    wanted = key_of(name)
    return next((each for each in known if key_of(each) == wanted), None)


@lru_cache(maxsize=1024)
def number_in(text: str) -> int | None:
    plain = unicodedata.normalize("NFKC", text).replace("−", "-").strip()
    if not (_NUMBER.fullmatch(plain) and plain.strip("-+")):
        return None
    return whole_number(plain.replace(",", "")) * (-1 if plain[0] == "-" else 1)


def items_in(parts: str | Sequence[str]) -> tuple[str, ...]:
    """Read a list as people write one: `薬草×2、短剣`."""
    found: list[str] = []
    for part in _BETWEEN_ITEMS.split(parts) if isinstance(parts, str) else parts:
        several = _SEVERAL.fullmatch(part := part.strip())
        if several and (name := several[1] or several[3]):
            found += [name.strip()] * min(int(several[2] or several[4]), MOST_ITEMS + 1)
        elif key_of(part) not in _NOTHING:
            found.append(part)
    return tuple(found)


def _value(given: Any) -> Value:
    if isinstance(given, list | tuple) and all(type(each) in (str, int) for each in given):
        return within_limits(tuple(unicodedata.normalize("NFC", str(each)) for each in given))
    if not isinstance(given, int | str):
        raise Illegal("books.no_value", given=given)
    return within_limits(unicodedata.normalize("NFC", given) if isinstance(given, str) else given)


def _source(given: Any) -> str:
    if type(given) not in (int, str):
        raise Illegal("books.no_expression", given=given)
    return parse(str(given).strip()).typed


def _plain_name(name: str) -> str:
    if re.search("[{}｛｝]", name):
        raise Illegal("books.braces_in_name", name=name)
    return name


Stored = Annotated[Value, BeforeValidator(_value)]
Source = Annotated[str, BeforeValidator(_source)]
"""A source is an expression's text, which is known to parse."""
BookName = Annotated[Name, AfterValidator(_plain_name)]


class Entry(Strict):
    """An entry is one value of a sheet, with what governs it."""

    value: Stored = 0
    formula: Source | None = None
    min: Source | None = None
    max: Source | None = None
    unit: str = Field(default="", max_length=30)
    secret: bool | None = None
    """None makes it as secret as its sheet, and as the values that it is computed from."""
    turns: bool = False
    """True for a state, whose value is the number of turns that it has left."""

    @classmethod
    def in_keys(cls, data: Any) -> Any:
        """An entry may be given as its value alone, or as a formula after an equals sign."""
        if isinstance(data, dict | Entry):
            return data
        if isinstance(data, list) and all(isinstance(each, str) for each in data):
            return {"value": items_in(data)}
        if isinstance(data, str) and data.startswith(("=", "＝")):
            return {"formula": data[1:]}
        number = number_in(data) if isinstance(data, str) else None
        return {"value": data if number is None else number}

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if self.formula and self.value:
            raise Illegal("books.value_and_formula")
        if (self.min or self.max or self.turns) and type(self.value) is not int:
            raise Illegal("books.bounds_need_a_number")
        return self


def restated(entry: Entry, stated: Entry | None, played: Entry | None) -> Entry:
    """Give what a value becomes when its file changes it from `stated` to `entry`.

    The secrecy and the number stay as play has made them, unless the file changes those too.
    """
    if played is None:
        return entry
    if entry.secret == (stated and stated.secret):
        entry = entry.model_copy(update={"secret": played.secret})
    is_unchanged = stated is None or stated.value == entry.value
    is_alike = type(played.value) is type(entry.value) and not (played.formula or entry.formula)
    return entry.model_copy(update={"value": played.value}) if is_unchanged and is_alike else entry


def refuse_doubles(names: Iterable[str]) -> None:
    seen: set[str] = set()
    for name in names:
        if key_of(name) in seen:
            raise Illegal("books.name_twice", name=name)
        seen.add(key_of(name))


class SheetSpec(Strict):
    name: BookName
    secret: bool | None = None
    values: dict[BookName, Entry] = Field(default_factory=dict, max_length=MOST_VALUES)

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        refuse_doubles(self.values)
        return self


@dataclass
class Sheet:
    secret: bool = False
    values: dict[str, Entry] = field(default_factory=dict)


class Bonus(NamedTuple):
    amount: int
    reason: str


@dataclass(frozen=True)
class LentValues:
    """A ruleset lends the books some values of its own, whose numbers alone the GM can change."""

    values: frozenset[tuple[str, str]] = frozenset()
    spellings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each of these words, by its key, stands for the first of its names that a sheet has."""
    constants: Mapping[str, int] = field(default_factory=dict)
    """Any expression can use these, such as the day."""


@dataclass
class Books:
    sheets: dict[str, Sheet] = field(default_factory=dict)
    states: dict[str, bool] = field(default_factory=dict)
    """Any sheet can be in these states. Each says whether it is secret."""
    holding: dict[str, bool] = field(default_factory=dict)
    """Whether each trigger's condition held for each sheet, when that was last looked at."""
    counter: str | None = None
    status: str | None = None
    """This is the GM's template for the status post."""
    bonuses: list[Bonus] = field(default_factory=list)
    """These wait for the next check or battle."""
    ruled: Annotated[LentValues, Field(exclude=True)] = field(default_factory=LentValues)

    def name_on(self, sheet: str, typed: str) -> str | None:
        """Give the name of the value or the state that this is a spelling of."""
        names = [*self.sheets[sheet].values, *self.states]
        ruled = (each for each in self.ruled.spellings.get(key_of(typed), ()) if each in names)
        return spelt(typed, names) or next(ruled, None)

    def put(self, sheet: str, name: str, entry: Entry) -> None:
        values = self.sheet(sheet).values
        name = spelt(name, values) or name
        if (spelt(sheet, self.sheets), name) in self.ruled.values:
            renumbered = values[name].model_copy(update={"value": entry.value})
            if type(entry.value) is not int or vars(entry) != vars(renumbered):
                raise Illegal("books.only_its_number", name=f"{sheet}.{name}")
        values[name] = entry
        if len(values) > MOST_VALUES:
            raise Illegal("books.too_many_values", sheet=sheet, most=MOST_VALUES)

    def sheet(self, name: str) -> Sheet:
        """Give the sheet, which is made if there is none."""
        sheet = self.sheets.setdefault(spelt(name, self.sheets) or name, Sheet())
        if len(self.sheets) > MOST_SHEETS:
            raise Illegal("books.too_many_sheets", most=MOST_SHEETS)
        return sheet

    def take(self, spec: SheetSpec) -> None:
        """Add what the spec states. What it leaves out, such as that a value is secret, stays."""
        sheet = self.sheet(spec.name)
        sheet.secret = sheet.secret if spec.secret is None else spec.secret
        for typed, entry in spec.values.items():
            name = self.name_on(spelt(spec.name, self.sheets) or spec.name, typed) or typed
            old = sheet.values.get(name, Entry())
            stated = entry.model_dump(exclude_unset=True)
            dropped = {"formula": None} if "value" in stated else {}
            dropped |= {"value": 0} if stated.get("formula") else {}  # type: ignore[dict-item]
            bounds = {"min": None, "max": None, "turns": False}
            kept = old.model_dump() | dropped | ({} if type(entry.value) is int else bounds)
            self.put(spec.name, name, Entry.model_validate(kept | stated))
