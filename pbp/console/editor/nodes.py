"""A file's data as a tree of what its schema allows. An edit gives the file's new data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from pbp.errors import BadInput
from pbp.games.forms import FormGuide, Model
from pbp_engine.books.changes import Change


class Sort(StrEnum):
    FLAG = auto()
    CHOICE = auto()
    NUMBER = auto()
    """A number may also be an expression, or a rank."""
    TEXT = auto()
    CHANGES = auto()
    WORDS = auto()
    VALUE = auto()
    """A value of a sheet is a number, text or a list."""
    RECORD = auto()
    LIST = auto()
    TABLE = auto()


def _alternatives(annotation: Any) -> Iterator[Any]:
    if get_origin(annotation) is Annotated:
        yield from _alternatives(get_args(annotation)[0])
    elif get_origin(annotation) in (Union, UnionType):
        for each in get_args(annotation):
            yield from _alternatives(each)
    elif annotation is not NoneType:
        yield annotation


def _is_a_model(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, BaseModel)


def _default_of(field: FieldInfo) -> Any:
    is_stated = not (field.is_required() or field.default_factory)
    return field.default if is_stated and not isinstance(field.default, BaseModel) else None


@dataclass
class Node:
    guide: FormGuide
    annotation: Any
    stored: Any
    """This is None where the file says nothing."""
    parent: "Node | None" = None
    key: str | int = ""
    step: str = ""
    """This is the node's segment of a path."""
    default: Any = None
    required: bool = False

    @cached_property
    def types(self) -> list[Any]:
        return [*_alternatives(self.annotation)]

    @property
    def model(self) -> Model:
        """This is the model of a record, or of the record that the node is part of."""
        first: Model = self.types[0]
        return first if _is_a_model(first) or self.parent is None else self.parent.model

    @cached_property
    def sort(self) -> Sort:
        first, origin = self.types[0], get_origin(self.types[0])
        if _is_a_model(first):
            return Sort.RECORD
        if origin is dict:
            return Sort.TABLE
        if origin is tuple:
            item = get_args(first)[0]
            return (
                Sort.CHANGES if item is Change else Sort.LIST if _is_a_model(item) else Sort.WORDS
            )
        if first is bool:
            is_plain = self.annotation is bool and self.default is not None
            return Sort.VALUE if self.types[1:] else Sort.FLAG if is_plain else Sort.CHOICE
        if self.choices and self.key not in self.guide.open_choices:
            return Sort.CHOICE
        return Sort.NUMBER if first is int else Sort.TEXT

    @cached_property
    def choices(self) -> Sequence[Any]:
        types, parent = self.types, self.parent
        if types == [bool]:
            return True, False
        is_a_field = parent and parent.sort is Sort.RECORD and not _is_a_model(types[0])
        if (
            parent
            and is_a_field
            and (own := self.guide.choices(parent.model, str(self.key), parent.data))
        ):
            return own
        inner = get_args(types[0])[:1] if get_origin(types[0]) is tuple else types
        return [word for each in inner if get_origin(each) is Literal for word in get_args(each)]

    @cached_property
    def data(self) -> Any:
        """This is what a record, a list or a table holds, with each short form spelt out."""
        stored = self.stored
        if self.sort is Sort.RECORD:
            return self.guide.spelt_out(self.model, {} if stored is None else stored)
        if self.sort is Sort.LIST:
            return [*((self.default or ()) if stored is None else stored)]
        if isinstance(stored, list):  # a plain list of rows is numbered from 1
            return {str(number): each for number, each in enumerate(stored, 1)}
        return dict(stored or {})

    @cached_property
    def fixed_keys(self) -> Sequence[str]:
        return self.guide.keys(str(self.key)) or [*(self.default or ())]

    @property
    def can_grow(self) -> bool:
        if self.sort is not Sort.TABLE:
            return self.sort is Sort.LIST
        return not self.fixed_keys or self.key == "ranks"

    @property
    def is_an_entry(self) -> bool:
        """True if the GM has added it to a list or a table, and so can move it or take it out."""
        return self.parent is not None and self.parent.can_grow and self.step.isdecimal()

    @cached_property
    def children(self) -> "list[Node]":
        if self.sort not in (Sort.RECORD, Sort.LIST, Sort.TABLE):
            return []
        data, defaults = self.data, self.default if isinstance(self.default, dict) else {}
        if self.sort is Sort.RECORD:
            return [
                Node(
                    *(self.guide, field.annotation, data.get(key), self, key, key),
                    default=defaults.get(key, _default_of(field)),
                    required=field.is_required() and key not in defaults,
                )
                for key, field in self.guide.fields(self.model, data).items()
            ]
        if self.sort is Sort.LIST:
            item = get_args(self.types[0])[0]
            return [Node(self.guide, item, each, self, n, str(n)) for n, each in enumerate(data)]
        keys, item = dict.fromkeys([*self.fixed_keys, *data]), get_args(self.types[0])[1]
        return [
            Node(self.guide, item, data.get(key), self, key, self._step(key, n), defaults.get(key))
            for n, key in enumerate(keys)
        ]

    def _step(self, key: str, position: int) -> str:
        if key not in self.fixed_keys:
            return str(position)
        return key if key.isascii() and key.isidentifier() else f"_{position}"

    @property
    def ancestry(self) -> "list[Node]":
        """List the nodes from below the root down to this one."""
        return [*self.parent.ancestry, self] if self.parent else []

    @property
    def path(self) -> str:
        return "/".join(each.step for each in self.ancestry)

    def at(self, path: str) -> "Node":
        node = self
        for step in filter(None, path.split("/")):
            if (child := next((each for each in node.children if each.step == step), None)) is None:
                raise BadInput("form.no_such_field")
            node = child
        return node

    def nearest(self, keys: Sequence[str | int]) -> "Node":
        """Find the node that an error's place names, or else the one that it is part of."""
        child = next((each for each in self.children if keys and each.key == keys[0]), None)
        return child.nearest(keys[1:]) if child else self

    def changed_from(self, old: "Node") -> "Iterator[Node]":
        if self.stored == old.stored:
            return
        if not self.children or [c.key for c in self.children] != [c.key for c in old.children]:
            yield self
            return
        for now, was in zip(self.children, old.children, strict=True):
            yield from now.changed_from(was)

    # Edits

    def holding(self, value: Any) -> Any:
        """Give the file's data with this value here, or with none."""
        if (parent := self.parent) is None:
            return value or {}
        is_as_spelt = isinstance(parent.stored, dict) and parent.stored.keys() == {*parent.data}
        data: Any = (parent.stored if is_as_spelt else parent.data).copy()  # short forms stay
        if value is not None:
            data[self.key] = value
        elif parent.sort is Sort.LIST or self.key in data:
            del data[self.key]
        if parent.sort is Sort.RECORD and self.key == "kind":  # another kind takes other keys
            data = {
                k: each for k, each in data.items() if k in self.guide.fields(parent.model, data)
            }
        return parent.holding(data if data or parent.is_an_entry else None)

    def with_an_entry(self) -> Any:
        inner = Node(self.guide, get_args(self.types[0])[self.sort is Sort.TABLE], None)
        new = {
            each.key: each.choices[0] for each in inner.children if each.required and each.choices
        }
        if self.sort is Sort.LIST:
            return self.holding([*self.data, new])
        return self.holding({**self.data, "": self.data.get("", new if inner.children else "")})

    def _among_its_like(self, entries: list[tuple[Any, Any]]) -> Any:
        assert self.parent is not None
        is_a_list = self.parent.sort is Sort.LIST
        return self.parent.holding([each for _, each in entries] if is_a_list else dict(entries))

    @property
    def _entries(self) -> tuple[list[tuple[Any, Any]], int]:
        if self.parent is None or not self.is_an_entry:
            raise BadInput("form.no_such_field")
        data = self.parent.data
        entries = [*enumerate(data)] if isinstance(data, list) else [*data.items()]
        return entries, [key for key, _ in entries].index(self.key)

    def raised(self) -> Any:
        entries, at = self._entries
        entries.insert(max(at - 1, 0), entries.pop(at))
        return self._among_its_like(entries)

    def doubled(self) -> Any:
        entries, at = self._entries
        return self._among_its_like([*entries[: at + 1], *entries[at:]])

    def renamed(self, key: str) -> Any:
        entries, at = self._entries
        if key != self.key and key in dict(entries):
            raise BadInput("books.name_twice", name=key)
        entries[at] = key, entries[at][1]
        return self._among_its_like(entries)


def root_of(guide: FormGuide) -> Node:
    return Node(guide, guide.model, guide.file)
