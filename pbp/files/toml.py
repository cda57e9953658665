"""Reading TOML, and saying where its syntax is wrong and how to mend it."""

import re
import tomllib
from pathlib import Path
from typing import Any

from pbp.errors import BadInput
from pbp.files.decoding import read_text
from pbp.messages import Message

_LOOK_ALIKES = {
    "\u3000": Message("file.syntax.wide_space"),
    "\xa0": Message("file.syntax.no_break_space"),
} | {
    character: Message("file.syntax.look_alike", character=character)
    for character in "“”‘’＝＂，［］｛｝＃０１２３４５６７８９"
}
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
        return Message("file.syntax.unclosed_at_end")
    else:
        line, column = len(lines), len(lines[-1]) + 1
    mend = _mend(lines[line - 1], column, complaint)
    return Message("file.syntax.at", line=line, column=column, mend=mend)


def _mend(line: str, column: int, complaint: str) -> Message:
    excerpt, found = line.strip()[:_LONGEST_EXCERPT], line[column - 1 : column]
    if look_alike := _LOOK_ALIKES.get(found):
        return look_alike
    if "\\" in line:
        return Message("file.syntax.backslash")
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
