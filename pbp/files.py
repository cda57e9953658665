"""Reading the TOML files that a GM writes, and saying what is wrong with one."""

import codecs
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from pbp.errors import BadInput
from pbp.messages import ENGLISH
from pbp_engine.message import Explained
from pbp_engine.schema import suggest

_KANA = re.compile("[ぁ-ヿ]")
_LOOK_ALIKES = {"\u3000": "a full-width space", "\xa0": "a no-break space"} | {
    character: f"the character {character}"
    for character in "“”‘’＝＂，［］｛｝＃０１２３４５６７８９"
}


def beside(folder: Path, name: str) -> Path:
    """A path that a GM wrote, perhaps on Windows."""
    return folder / name.replace("\\", "/")


def write_atomically(path: Path, content: str | bytes) -> None:
    """After a crash the file is as it was or as it is meant to be, and never half of each."""
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.new")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        unfinished.write_bytes(content.encode() if isinstance(content, str) else content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def read_text(path: Path) -> str:
    """However Notepad saved it: as UTF-8, UTF-16, or Japanese or Korean ANSI."""
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}; check the path") from None
    return decode_text(raw, str(path))


def decode_text(raw: bytes, name: str) -> str:
    marked = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = _decoded(raw, "utf-16" if marked else "utf-8-sig")
    if text is None and not marked:
        # Most bytes are valid in both, so only the script that comes out tells them apart.
        japanese, korean = _decoded(raw, "cp932"), _decoded(raw, "cp949")
        text = japanese if japanese and _KANA.search(japanese) else None
        text = text or (korean if korean and _is_korean(korean) else None)
        text = text or (japanese if japanese and re.search("[一-龥]{2}", japanese) else None)
    if text is None or "\0" in text:
        raise BadInput(f"{name}: cannot tell its encoding; save it as UTF-8")
    return re.sub(r"\r\n?", "\n", text).rstrip("\x1a")


def _is_korean(text: str) -> bool:
    """Kanji read as cp949 come out as the rare syllables, which EUC-KR has no two bytes for."""
    common = [len(each.encode("euc-kr")) == 2 for each in re.findall("[가-힣]", text)]
    return sum(common) > max(1, len(common) / 2)


def _decoded(raw: bytes, encoding: str) -> str | None:
    try:
        return raw.decode(encoding)
    except UnicodeDecodeError:
        return None


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(path, read_text(path))


def parse_toml(path: Path, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path}: {error}; {_mend_syntax(text, str(error))}") from None


def _mend_syntax(text: str, error: str) -> str:
    where = re.search(r"line (\d+), column (\d+)", error)
    if where is None:
        return "close the quote or bracket that is still open"
    line, column = text.split("\n")[int(where[1]) - 1], int(where[2]) - 1
    if found := _LOOK_ALIKES.get(line[column : column + 1]):
        return f"replace {found} there with its plain ASCII form"
    if "\\" in line:
        return "write a Windows path with / or in 'single quotes'"
    if "overwrite" in error or "twice" in error:
        return f"keep only one of them: {line.strip()[:60]}"
    return f'write it as key = "text" or key = 12: {line.strip()[:60]}'


def explain(error: ValueError, data: Any = None) -> str:
    """The first thing wrong, as "key: cause; mend". With `data`, entries go by their names."""
    if not isinstance(error, ValidationError):
        return _english(error)
    first = error.errors()[0]
    key = ""
    for part in first["loc"]:
        data = data[part] if _has(data, part) else None
        if isinstance(part, int):
            name = data.get("name") if isinstance(data, dict) else None
            key += f"[{name if isinstance(name, str) and name.strip() else part + 1}]"
        else:
            key += f".{part}" if key else part
    return f"{key}: {_cause(first)}" if key else _cause(first)


def _english(error: Exception) -> str:  # TRANSITION
    return ENGLISH.say(error.message) if isinstance(error, Explained) else str(error)


def _has(data: Any, part: int | str) -> bool:
    if isinstance(part, int):
        return isinstance(data, list) and part < len(data)
    return isinstance(data, dict) and part in data


def _cause(error: ErrorDetails) -> str:
    kind, given, context = error["type"], error["input"], error.get("ctx", {})
    shown = repr(given)[:60]
    if kind == "value_error":
        return _english(context["error"])
    if kind == "missing":
        return "it is missing; add it"
    if kind == "literal_error":
        known = re.findall("'([^']*)'", context["expected"])
        return f"{shown} is not known; {suggest(given, known)}"
    if kind == "too_short":
        return f"it has {context['actual_length']}; give at least {context['min_length']}"
    if kind == "too_long":
        return f"it has too many; give at most {context['max_length']}"
    wanted = {
        "tuple_type": "a list, or [[double brackets]] for a repeated section",
        "list_type": "a list",
        "model_type": "a table, like { key = value }",
        "dict_type": "a table, like { key = value }",
        "string_type": '"text in quotes"',
    }.get(kind, re.sub(r"^\w+ should (be|have) |, (unable|got).*", "", error["msg"]))
    return f"{shown} does not fit; write {wanted}"
