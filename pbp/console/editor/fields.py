"""A node as a form shows it, and reading what the GM has typed there."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

from pbp.catalogue import section
from pbp.console.editor.nodes import Node, Sort
from pbp.host.settings.config import parse_duration
from pbp.messages import Audience

_LINES = ("notes", "status")
"""The text of these keys has lines, and in a list each line is an item."""
_NAMING = ("name", "ask", "when")
_BETWEEN = re.compile(r"\s*[、,，\n]\s*")
_IN_BRACKETS = re.compile(r"[\[［](.*)[\]］]")
_IN_QUOTES = re.compile(r'["「](.*)["」]')


def _number(text: str) -> int | str:
    folded = unicodedata.normalize("NFKC", text).replace("−", "-").removesuffix("%")
    return int(folded) if re.fullmatch(r"[-+]?[0-9]{1,15}", folded) else text


def _value(text: str) -> Any:
    if listed := _IN_BRACKETS.fullmatch(text):
        return [*filter(None, _BETWEEN.split(listed[1].strip()))]
    if quoted := _IN_QUOTES.fullmatch(text):
        return quoted[1]
    return {"true": True, "false": False}.get(text, text if text[-1] in "%％" else _number(text))


@dataclass
class Field:
    node: Node

    @cached_property
    def _labels(self) -> dict[str, str]:
        return section("form", self.node.guide.language)

    def _own(self, *keys: str) -> str | None:
        return next((self._labels[key] for key in keys if key in self._labels), None)

    @property
    def path(self) -> str:
        return self.node.path

    @property
    def id(self) -> str:
        return "field-" + self.path.replace("/", "-")

    @property
    def sort(self) -> Sort:
        return self.node.sort

    @property
    def has_lines(self) -> bool:
        return self.node.key in _LINES

    def _scoped(self, group: str) -> list[str]:
        """A key can mean something else in another model, which then has a label of its own."""
        model, key = (self.node.parent or self.node).model, self.node.key
        return [*(f"{group}_in.{each.__name__}.{key}" for each in model.__mro__), f"{group}.{key}"]

    @cached_property
    def label(self) -> str:
        node, parent = self.node, self.node.parent
        key = str(node.key)
        if parent is None:
            return ""
        if parent.sort is Sort.LIST:
            names = (node.data.get(each) for each in _NAMING)
            usual = f"{Field(parent).label} {int(key) + 1}"
            return next((name for name in names if isinstance(name, str) and name), usual)
        if parent.sort is Sort.TABLE:
            return key if node.is_an_entry else Field(parent).word(key)
        *scoped, plain = self._scoped("field")
        of_the_game = node.guide.word(parent.model.__name__.lower(), key, {})
        return self._own(*scoped) or of_the_game or self._own(plain) or key

    @property
    def hint(self) -> str:
        if self.sort is Sort.WORDS and self.node.choices:
            return " / ".join(label for _, label in self.options)
        return "" if self.node.is_an_entry else self._own(*self._scoped("hint")) or ""

    def word(self, value: Any) -> str:
        """Give what the GM calls one of its choices or fixed keys."""
        node, text = self.node, str(value)
        record = node.parent.data if node.parent and node.parent.sort is Sort.RECORD else {}
        key = next(str(each.key) for each in node.ancestry[::-1] if not each.is_an_entry)
        of_the_game = node.guide.word(key, text, record)
        return self._own(f"choice.{key}.{text}") or of_the_game or self._own(f"word.{text}") or text

    @property
    def options(self) -> list[tuple[str, str]]:
        stored = [self.node.stored] * (self.sort is Sort.CHOICE and self.node.stored is not None)
        return [*{str(each): self.word(each) for each in (*self.node.choices, *stored)}.items()]

    @property
    def _comma(self) -> str:
        return "、" if self.node.guide.language == "ja" else ", "

    def _written(self, value: Any) -> str:
        if self.node.types == [timedelta] and re.fullmatch("[0-9]+[sm]", str(value)):
            value = parse_duration(value)
        if isinstance(value, timedelta):
            minutes, seconds = divmod(int(value.total_seconds()), 60)
            return Audience(self.node.guide.language).say(
                "form.time", minutes=minutes, seconds=seconds
            )
        if self.sort is Sort.VALUE:
            if isinstance(value, list | tuple):
                return f"[{self._comma.join(map(str, value))}]"
            is_misread = isinstance(value, str) and (not value or _value(value) != value)
            return (
                f'"{value}"'
                if is_misread
                else str(value).lower()
                if isinstance(value, bool)
                else str(value)
            )
        if isinstance(value, list | tuple):
            between = "\n" if self.has_lines else "; " if self.sort is Sort.CHANGES else self._comma
            return between.join(map(self._written, value))
        return self.word(value) if value in self.node.choices else str(value)

    @property
    def value(self) -> str:
        node = self.node
        if self.sort is Sort.FLAG:
            return "on" if (node.default if node.stored is None else node.stored) else ""
        if self.sort is Sort.WORDS and node.stored is None:  # to change one word, all are needed
            return self._written(node.default or ())
        if node.stored is None:
            return ""
        return str(node.stored) if self.sort is Sort.CHOICE else self._written(node.stored)

    @property
    def placeholder(self) -> str:
        default = self.node.default
        own = self._own(*self._scoped("usual"))
        return own or ("" if default in (None, "", ()) else self._written(default))

    def read(self, typed: str) -> Any:
        """Give the value that the GM means, or None for the default."""
        node, text = self.node, typed.replace("\r\n", "\n").strip("\n" if self.has_lines else None)
        if self.sort is Sort.FLAG:
            return None if bool(text) == node.default else bool(text)
        if not text:
            return "" if node.is_an_entry else None
        meant = {self.word(each): each for each in node.choices}
        meant |= {str(each): each for each in node.choices}
        if self.sort is Sort.WORDS:
            words = text.split("\n") if self.has_lines else filter(None, _BETWEEN.split(text))
            return [meant.get(word, word) for word in words]
        if self.sort is Sort.VALUE:
            return _value(text)
        if node.key == "unit":  # it may begin with a space
            return typed
        return _number(text) if self.sort is Sort.NUMBER else meant.get(text, text)

    # Records, lists and tables

    @cached_property
    def children(self) -> "list[Field]":
        return [*map(Field, self.node.children)]

    @cached_property
    def groups(self) -> "tuple[list[Field], list[Field]]":
        """Give the fields of a record that are in view, and those that are folded away."""
        guide, model = self.node.guide, self.node.model
        usual = next((guide.usual[each] for each in model.__mro__ if each in guide.usual), None)
        if usual is None or self.sort is not Sort.RECORD:
            return self.children, []
        first = [each for key in usual for each in self.children if each.node.key == key]
        rest = [each for each in self.children if each.node.key not in usual]
        is_in_view = [each.node.required or each.node.stored is not None for each in rest]
        shown, folded = (
            [each for each, seen in zip(rest, is_in_view, strict=True) if seen is wanted]
            for wanted in (True, False)
        )
        return [*first, *shown], folded

    @property
    def has_a_page(self) -> bool:
        """A record is filled in on a page of its own, unless it is small and inside another."""
        node = self.node
        if self.sort is not Sort.RECORD:
            return False
        holders = [each for each in node.ancestry[:-1] if each.sort is Sort.RECORD]
        is_large = any(each.sort is Sort.LIST for each in node.children)
        return node.parent is None or is_large or (not holders and node.guide.has_pages)

    @property
    def trail(self) -> "list[Field]":
        """List the fields that lead to this one, without the lists that they are entries of."""
        nodes = self.node.ancestry
        return [Field(each) for each in nodes if each.sort is not Sort.LIST or each is self.node]

    @property
    def page(self) -> "Field":
        """Give the record on whose page this field is."""
        return self if self.has_a_page or not self.node.parent else Field(self.node.parent).page

    @property
    def description(self) -> str:
        node = self.node
        return node.guide.description(node.model, node.data) if node.stored else ""

    @property
    def takes_a_paste(self) -> bool:
        return issubclass(self.node.model, self.node.guide.pastes)
