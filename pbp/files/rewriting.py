"""Making a TOML text hold other data, with its comments and layout kept wherever they can be."""

import tomllib
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.items import Array, InlineTable, Item

_DEEPEST_HEADING = 2
"""A table below one such as [camp.servant] is written on one line, and so keeps its place."""


def _inline(value: Any) -> Item:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(each) for key, each in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    item: Item = tomlkit.item(value)
    return item


def _item(value: Any, depth: int) -> Item:
    """Make what stands for the value of a key that is so deep."""
    are_tables = isinstance(value, list) and value and all(isinstance(v, dict) for v in value)
    if depth > _DEEPEST_HEADING or not (are_tables or isinstance(value, dict)):
        return _inline(value)
    if are_tables:
        tables = tomlkit.aot()
        tables.extend(_table(each, depth) for each in value)
        return tables
    return _table(value, depth)


def _table(value: Mapping[str, Any], depth: int) -> Item:
    table = tomlkit.table()
    table.update({key: _item(each, depth + 1) for key, each in value.items()})
    return table


def _update_list(held: Any, old: list[Any], new: list[Any], depth: int) -> None:
    pairs = enumerate(zip(old, new, strict=False))
    start = next((at for at, (was, now) in pairs if was != now), min(len(old), len(new)))
    for _ in range(len(old) - len(new)):
        del held[start], old[start]
    for at in range(start, start + len(new) - len(old)):
        held.insert(at, _inline(new[at]) if isinstance(held, Array) else _table(new[at], depth))
        old.insert(at, new[at])
    for at, value in enumerate(new):
        _update(held, at, old[at], value, depth)


def _update_table(held: Any, old: Mapping[str, Any], new: Mapping[str, Any], depth: int) -> None:
    for key in old.keys() - new.keys():
        del held[key]
    for key, value in new.items():
        _update(held, key, old.get(key), value, depth + 1)


def _update(container: Any, key: str | int, old: Any, new: Any, depth: int) -> None:
    if repr(old) == repr(new):  # unlike ==, this sees the order of keys, and tells 1 from true
        return
    held = None if old is None else container[key]
    is_a_line = not isinstance(old, dict | list) or isinstance(held, Array | InlineTable)
    if isinstance(old, list) and isinstance(new, list) and new:
        _update_list(held, [*old], new, depth)
    elif held is not None and is_a_line:
        container[key] = _inline(new)
    elif (
        isinstance(old, dict) and isinstance(new, dict) and new and _only_grows_at_its_end(old, new)
    ):
        _update_table(held, old, new, depth)
    else:
        container[key] = _item(new, depth)


def _only_grows_at_its_end(old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    """tomlkit can add a key nowhere else."""
    kept = [key for key in old if key in new]
    return kept == [*new][: len(kept)]


def rewritten(text: str, data: Mapping[str, Any]) -> str:
    document = tomlkit.parse(text)
    _update_table(document, tomllib.loads(text), data, 0)
    return tomlkit.dumps(document)
