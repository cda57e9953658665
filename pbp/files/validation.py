"""Putting pydantic's errors into messages that name the place, the cause and the mend."""

import re
from typing import TYPE_CHECKING, Any

from pbp.messages import Message
from pbp_engine.message import Explained

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

_LONGEST_SHOWN = 60
_WANTED = {
    kind: wanted
    for kinds, wanted in {
        "int_type int_parsing int_from_float": Message("file.wanted.whole_number"),
        "int_parsing_size": Message("file.wanted.smaller_number"),
        "float_type float_parsing finite_number": Message("file.wanted.number"),
        "bool_type bool_parsing": Message("file.wanted.true_or_false"),
        "string_type string_unicode path_type": Message("file.wanted.text"),
        "list_type set_type frozen_set_type": Message("file.wanted.list"),
        "tuple_type": Message("file.wanted.list_or_sections"),
        "dict_type mapping_type model_type model_attributes_type dataclass_type": Message(
            "file.wanted.table"
        ),
        "time_delta_type time_delta_parsing": Message("file.wanted.duration"),
    }.items()
    for kind in kinds.split()
}


def explain(error: ValueError, data: Any = None, skip: int = 0) -> Message:
    """Say the first thing that is wrong, and where.

    Given the `data` that was validated, an entry of a list goes by its name. The first `skip`
    parts of the place are left out: `campaign[winter]` is two.
    """
    from pydantic_core import ValidationError  # slow to import, and reading a thread does without

    if not isinstance(error, ValidationError):
        return _message_of(error)
    first = error.errors()[0]
    parts, path = [], ""
    for depth, step in enumerate(first["loc"]):
        data = data[step] if _has(data, step) else None
        if depth < skip or step == "[key]":  # pydantic's sign that the key itself is at fault
            continue
        parts.append(part := _entry_name(data, step) if isinstance(step, int) else step)
        path += f"[{part}]" if isinstance(step, int) else f".{part}" if path else part
    cause = cause_of(first)
    return Message("file.at", place=path, parts=parts, problem=cause) if parts else cause


def _message_of(error: Exception) -> Message:
    if isinstance(error, Explained):
        return error.message
    return Message("system.verbatim", text=error)


def _has(data: Any, step: int | str) -> bool:
    if isinstance(step, int):
        return isinstance(data, list) and step < len(data)
    return isinstance(data, dict) and step in data


def _entry_name(entry: Any, index: int) -> str:
    name = entry.get("name") if isinstance(entry, dict) else None
    return name if isinstance(name, str) and name.strip() else str(index + 1)


def cause_of(error: "ErrorDetails") -> Message:
    from pbp_engine.schema import suggest  # which imports all of pydantic

    given, context = _as_written(error["input"]), error.get("ctx", {})
    match error["type"]:
        case "value_error":
            return _message_of(context["error"])
        case "missing" | "missing_argument":
            return Message("file.missing")
        case "extra_forbidden" | "unexpected_keyword_argument":
            return Message("file.extra")
        case "literal_error" | "enum":
            known = re.findall("'([^']*)'", context["expected"]) or re.findall(
                "-?[0-9]+", context["expected"]
            )
            return Message("file.unknown", given=given, mend=suggest(error["input"], known))
        case "too_short":
            has, least = context["actual_length"], context["min_length"]
            return Message("file.too_few", count=has, least=least)
        case "too_long":
            return Message("file.too_many", most=context["max_length"])
    if wanted := _wanted(error["type"], context):
        return Message("file.misfit", given=given, wanted=wanted)
    return Message("file.unusable", given=given)


def _wanted(kind: str, context: dict[str, Any]) -> Message | None:
    match kind:
        case "greater_than_equal":
            return Message("file.wanted.at_least", bound=context["ge"])
        case "greater_than":
            return Message("file.wanted.over", bound=context["gt"])
        case "less_than_equal":
            return Message("file.wanted.at_most", bound=context["le"])
        case "less_than":
            return Message("file.wanted.under", bound=context["lt"])
        case "string_too_short":
            return Message("file.wanted.longer_text", least=context["min_length"])
        case "string_too_long":
            return Message("file.wanted.shorter_text", most=context["max_length"])
    return _WANTED.get(kind)


def _as_written(value: object) -> Message:
    """Show a value as TOML has it, which is how the GM knows it."""
    match value:
        case str():
            return Message("file.given.text", text=value[:_LONGEST_SHOWN])
        case dict():
            return Message("file.given.table")
        case list() | tuple():
            return Message("file.given.list")
        case None:
            return Message("file.given.nothing")
        case bool():
            return Message("system.verbatim", text=str(value).lower())
    return Message("system.verbatim", text=str(value)[:_LONGEST_SHOWN])
