"""The base of everything that a GM writes in a file, where a slip must not pass unnoticed."""

import difflib
import pickle
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from io import BytesIO
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    TypeAdapter,
    model_validator,
)

from pbp_engine.message import Illegal, Message

S = TypeVar("S")

_MOST_LISTED = 40
_LOOK_ALIKES = str.maketrans("カロエタトニハ", "力口工夕卜二八")


def nearest(word: object, known: Iterable[str], alike: float = 0.5) -> str | None:
    def folded(name: object) -> str:
        return unicodedata.normalize("NFKC", str(name)).lower().translate(_LOOK_ALIKES)

    spellings = {folded(name): name for name in known}
    near = difflib.get_close_matches(folded(word), spellings, n=1, cutoff=alike)
    return spellings[near[0]] if near else None


def suggest(word: object, known: Iterable[str]) -> Message:
    """Offer the known word that is nearest to a mistyped one, or else list the known ones."""
    known = list(known)
    if near := nearest(word, known):
        return Message("engine.did_you_mean", word=near)
    if not known:
        return Message("engine.none_defined")
    return Message("engine.one_of", words=known[:_MOST_LISTED], more=len(known[_MOST_LISTED:]))


def require(word: str, known: Iterable[str], what: Message) -> None:
    """Raise `Illegal` unless the word is known. `what` is a noun for the kind of thing it names."""
    known = list(known)
    if word not in known:
        raise Illegal("engine.unknown", what=what, word=word, mend=suggest(word, known))


def _whole(value: Any) -> Any:
    if isinstance(value, bool):
        raise Illegal("engine.not_whole")
    # A Japanese keyboard makes full-width digits, which TOML only takes in quotes.
    return unicodedata.normalize("NFKC", value) if isinstance(value, str) else value


def _name(text: str) -> str:
    name = unicodedata.normalize("NFC", text.strip())
    if not 0 < len(name) <= 40 or any(character < " " for character in name):
        raise Illegal("engine.bad_name")
    return name


Whole = Annotated[int, BeforeValidator(_whole)]
Name = Annotated[str, AfterValidator(_name)]


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, serialize_by_alias=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        data = cls.in_keys(data)
        if isinstance(data, dict):
            known = _keys_of(cls)
            for key in (key for key in data if key not in known):
                require(key, known, Message("engine.key"))
        return data

    @classmethod
    def in_keys(cls, data: Any) -> Any:
        """Turn a short form that a file may have into the keys that it stands for."""
        return data

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self  # it is frozen


@cache
def _keys_of(model: type[BaseModel]) -> dict[str, None]:
    return dict.fromkeys(field.alias or name for name, field in model.model_fields.items())


_adapters: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def adapter(kind: type[S]) -> TypeAdapter[S]:
    """Give the type's adapter. Making one is slow, so that waits until it is needed."""
    return _adapters(kind)


def loader(kind: type[S]) -> Callable[[str], S]:
    """Make a function that gives a fresh state for a checkpoint's JSON.

    One checkpoint is loaded at each step of its scene, and copying is quicker than validating.
    """
    copiers = lru_cache(maxsize=16)(lambda text: _copier(adapter(kind).validate_json(text)))
    return lambda text: copiers(text)()


def _copier(state: S) -> Callable[[], S]:
    """Copy by way of pickle, which is many times as quick as `deepcopy`. Models are shared."""
    models: list[Strict] = []

    class Writer(pickle.Pickler):
        def persistent_id(self, value: object) -> int | None:
            if Strict not in type(value).__mro__:
                return None
            models.append(value)  # type: ignore[arg-type]
            return len(models) - 1

    class Reader(pickle.Unpickler):
        def persistent_load(self, index: int) -> Strict:
            return models[index]

    Writer(written := BytesIO()).dump(state)
    return lambda: Reader(BytesIO(written.getvalue())).load()
