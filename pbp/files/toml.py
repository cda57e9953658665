"""Reading TOML, and saying where its syntax is wrong and how to mend it."""

import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from pbp.errors import BadInput
from pbp.files.decoding import read_text
from pbp.messages import Message

_SPACES = {
    "\u3000": Message("file.syntax.wide_space"),
    "\xa0": Message("file.syntax.no_break_space"),
}
_QUOTES = dict.fromkeys("“”„〝〟＂「」『』", '"') | dict.fromkeys("‘’＇", "'")
_TYPED_FOR = (
    {chr(ord(plain) + 0xFEE0): plain for plain in map(chr, range(0x21, 0x7F))}
    | dict(zip("、､。【】ー−‐―￥", ",,.[]----\\", strict=True))
    | _QUOTES
)
"""An input method gives these characters for the keys of the plain ones."""
_LONGEST_EXCERPT = 60


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(path, read_text(path))


def parse_toml(path: Path, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise BadInput("file.problem", path=path, problem=_syntax_error(text, str(error))) from None


def _syntax_error(text: str, complaint: str) -> Message:
    """tomllib gives the place and the cause only inside an English sentence, its `complaint`."""
    lines = text.split("\n")
    if where := re.search(r"line (\d+), column (\d+)", complaint):
        line, column = int(where[1]), int(where[2])
    elif re.match("Unterminated|Unclosed|Expected \"?'", complaint) or not lines[-1].strip():
        hints = (_look_alike_in(lines, n, len(each) + 1) for n, each in enumerate(lines, 1))
        return next(filter(None, hints), Message("file.syntax.unclosed_at_end"))
    else:
        line, column = len(lines), len(lines[-1]) + 1
    mend = _mend(text, lines[line - 1], column, complaint)
    usual = Message("file.syntax.at", line=line, column=column, mend=mend)
    return _look_alike_in(lines, line, column) or usual


def _look_alike_in(lines: list[str], line: int, column: int) -> Message | None:
    if not (place := _look_alike(lines[line - 1], column)):
        return None
    typed = lines[line - 1][place - 1]
    mend = Message("file.syntax.look_alike", character=typed, plain=_TYPED_FOR[typed])
    return Message("file.syntax.at", line=line, column=place, mend=mend)


def _is_sound(line: str) -> bool:
    """Say whether the line is TOML by itself, or as a line in the middle of a list."""
    for text in (line, f"list = [\n{line}\n]"):
        with suppress(tomllib.TOMLDecodeError):
            tomllib.loads(text)
            return True
    return False


def _look_alike(line: str, column: int) -> int | None:
    """Give the column of the character that was typed for a plain one, if that is the fault.

    A curly closing quote is read as text, so the parser stops only some way after it.
    """
    if line[column - 1 : column] in _TYPED_FOR:
        return column
    if _is_sound(line):
        return None
    for start in reversed(range(min(column, len(line)))):
        if line[start] in _QUOTES:
            alone = line[:start] + _QUOTES[line[start]] + line[start + 1 :]
            onwards = line[:start] + line[start:].translate(str.maketrans(_TYPED_FOR))
            # Corner brackets in pairs are a story's own, in text whose quote was left open.
            is_paired = line[start] in "」』" and re.search("[「『]", line)
            if not is_paired and (_is_sound(alone) or _is_sound(onwards)):
                return start + 1
    return None


def _mend(text: str, line: str, column: int, complaint: str) -> Message:
    excerpt, found = line.strip()[:_LONGEST_EXCERPT], line[column - 1 : column]
    if space := _SPACES.get(found):
        return space
    if "\\" in line:
        return Message("file.syntax.backslash")
    if re.match(r"\s*\[[^\[]", line) and f"[{line.strip()}]" in text:
        return Message("file.syntax.single_brackets", heading=line.strip())
    if value := re.search(r"= *(True|TRUE|False|FALSE|[0-9]{1,3}(?:,[0-9]{3})+)\b", line):
        return Message(
            "file.syntax.write_as", typed=value[1], plain=value[1].lower().replace(",", "")
        )
    if re.search("overwrite|twice|Duplicate|redefine|immutable", complaint):
        return Message("file.syntax.twice", excerpt=excerpt)
    if complaint.startswith("Unclosed"):
        return Message("file.syntax.unclosed_list", excerpt=excerpt)
    if "character '\\n'" in complaint:
        return Message("file.syntax.unclosed_quote", excerpt=excerpt)
    if "declaration" in complaint and found.isascii():
        return Message("file.syntax.heading", excerpt=excerpt)
    if found.isalpha() and not found.isascii() and "=" not in line[:column]:
        return Message("file.syntax.bare_key", excerpt=excerpt)
    return Message("file.syntax.other", excerpt=excerpt)
