"""A user's files: reading one as text or TOML, saying what is wrong with it, and writing one."""

import json
import re
from pathlib import Path

from pbp.errors import BadInput
from pbp.files.decoding import decode_text, read_text
from pbp.files.toml import parse_toml, read_toml
from pbp.files.validation import explain
from pbp.files.writing import clear_leftovers, unfinished_file, write_atomically

__all__ = [
    "beside",
    "clear_leftovers",
    "decode_text",
    "explain",
    "parse_toml",
    "read_text",
    "read_toml",
    "saved_at",
    "unfinished_file",
    "write_atomically",
]


def beside(folder: Path, name: str) -> Path:
    """Resolve a path that a GM wrote, perhaps with Windows' backslashes or the ¥ that Japanese
    fonts show for them, against `folder`."""
    if re.search("[\b\t\n\f\r]", name):  # TOML has read the \t of "wars\tale.toml" as a tab
        raise BadInput("file.escaped_path", typed=json.dumps(name, ensure_ascii=False))
    return folder / re.sub(r"[\\¥]", "/", name)


def saved_at(path: Path) -> int:
    """A number that changes when the file is saved. It is 0 while the file cannot be found."""
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return 0
