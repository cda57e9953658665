"""The base of everything that a GM writes in a file, where a slip must not pass unnoticed."""

import difflib
import unicodedata
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator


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
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in data:
                require(key, known, "key")
        return data
