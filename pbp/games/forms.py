"""What a form needs to know of a file beyond its schema."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar, Literal

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from pbp.errors import BadInput
from pbp.messages import Message
from pbp_engine.books.blocks import sheets_in
from pbp_engine.books.sheets import Entry
from pbp_engine.books.system import Check, FileSheet, Trigger
from pbp_engine.schema import Strict

Model = type[BaseModel]
Data = Mapping[str, Any]

_SHARED = {
    "language": FieldInfo(annotation=Literal["ja", "ko", "en"], default="ja"),
    "templates": FieldInfo(annotation=str, default=None),
}


def _plain(values: Mapping[str, Any]) -> dict[str, Any]:
    """Turn what the engine has read into what a file holds."""
    return {
        key: each.model_dump(mode="json", exclude_defaults=True)
        if isinstance(each, Entry)
        else [*each]
        if isinstance(each, tuple)
        else each
        for key, each in values.items()
    }


class _Titled(BaseModel):
    title: str


class FormGuide:
    """A guide is made for the data of one whole file. A game's subclass adds what it has."""

    model: ClassVar[Model] = _Titled
    has_pages: ClassVar[bool] = True
    """True if each part of the file is filled in on a page of its own."""
    usual: ClassVar[Mapping[Model, Sequence[str]]] = {
        Entry: ("value", "max"),
        Check: ("name", "dice", "by", "modifiers", "rows"),
        Trigger: ("when", "text", "set"),
    }
    """A form shows these keys first, and folds the others away until they are set."""
    pastes: ClassVar[tuple[Model, ...]] = (FileSheet,)
    """Each of these can be filled in from a block as GMs post it."""
    open_choices: ClassVar[Collection[str]] = ()
    """These keys take other words too, beside their `choices`."""

    def __init__(self, file: Data, language: str) -> None:
        self.file, self.language = file, language

    def fields(self, model: Model, data: Data) -> dict[str, FieldInfo]:
        """Give the keys that this data can have."""
        own = {field.alias or name: field for name, field in model.model_fields.items()}
        return own | _SHARED if model is self.model else own

    def spelt_out(self, model: Model, data: Any) -> dict[str, Any]:
        """Turn a short form, such as a row that is only its text, into keys."""
        if issubclass(model, Strict) and (model is FileSheet or not isinstance(data, dict)):
            data = {key: each for key, each in model.in_keys(data).items() if each is not None}
        return _plain(data | {"values": _plain(data["values"])} if "values" in data else data)

    def keys(self, key: str) -> Sequence[str]:
        """List the keys that this table has, where its default does not."""
        return ()

    def choices(self, model: Model, key: str, data: Data) -> Sequence[str]:
        """List what a key takes, where that depends on the rest of the file."""
        return self.names("sheet") if key in ("by", "against") else ()

    def names(self, key: str) -> list[str]:
        listed = self.file.get(key)
        named = (each.get("name") for each in listed or () if isinstance(each, dict))
        return [name for name in named if isinstance(name, str) and name]

    def word(self, key: str, value: str, data: Data) -> str | None:
        """Give the game's own word for a value of this key, or for a key of this table."""
        return None

    def description(self, model: Model, data: Data) -> str:
        """Say what the thread will be told of this, or nothing."""
        return ""

    def after_a_paste(self, data: Data) -> Message | None:
        """Say what the GM might wrongly expect the block to have done."""
        return None

    def pasted(self, model: Model, data: Data, block: str) -> dict[str, Any]:
        """Give the data with what the block states."""
        read = sheets_in(block, data.get("name") or None)
        if len(read) != 1:
            raise BadInput("form.one_sheet_at_a_time")
        stated = read[0].model_dump(include={"name", "secret"}, exclude_none=True)
        return {**stated, **data, "values": data.get("values", {}) | _plain(read[0].values)}
