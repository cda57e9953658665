"""The base of everything that a GM writes in a file, where a slip must not pass unnoticed."""

import difflib
import unicodedata
from collections.abc import Callable, Iterable
from copy import deepcopy
from functools import cache, lru_cache
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    TypeAdapter,
    model_validator,
)

S = TypeVar("S")


def suggest(word: object, known: Iterable[str]) -> str:
    """The mend for a mistyped word: the nearest known one, or else all of them."""
    known = list(known)
    typed = unicodedata.normalize("NFKC", str(word)).lower()
    folded = {unicodedata.normalize("NFKC", name).lower(): name for name in known}
    if nearest := difflib.get_close_matches(typed, folded, n=1, cutoff=0.5):
        return f"did you mean {folded[nearest[0]]!r}?"
    return f"use one of: {', '.join(known)}" if known else "none is defined"


def require(word: str, known: Iterable[str], what: str) -> None:
    known = list(known)
    if word not in known:
        raise ValueError(f"unknown {what} {word!r}; {suggest(word, known)}")


def _whole(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("write a whole number, not true or false")
    # A Japanese keyboard makes full-width digits, which TOML only takes in quotes.
    return unicodedata.normalize("NFKC", value) if isinstance(value, str) else value


def _name(text: str) -> str:
    name = unicodedata.normalize("NFC", text.strip())
    if not 0 < len(name) <= 40 or any(character < " " for character in name):
        raise ValueError("write a name of 1 to 40 characters, on one line")
    return name


Whole = Annotated[int, BeforeValidator(_whole)]
Name = Annotated[str, AfterValidator(_name)]


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, serialize_by_alias=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            known = _keys_of(cls)
            for key in (key for key in data if key not in known):
                require(key, known, "key")
        return data

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self  # it is frozen


@cache
def _keys_of(model: type[BaseModel]) -> dict[str, None]:
    return dict.fromkeys(field.alias or name for name, field in model.model_fields.items())


def loader(adapter: TypeAdapter[S]) -> Callable[[str], S]:
    """A step loads one checkpoint several times, and copying is quicker than validating."""
    validated = lru_cache(maxsize=16)(adapter.validate_json)
    return lambda text: deepcopy(validated(text))
