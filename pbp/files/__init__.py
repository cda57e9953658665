"""A user's files: reading one as text or TOML, saying what is wrong with it, and writing one."""

from pathlib import Path

from pbp.files.decoding import decode_text, read_text
from pbp.files.toml import parse_toml, read_toml
from pbp.files.validation import explain
from pbp.files.writing import unfinished_file, write_atomically

__all__ = [
    "beside",
    "decode_text",
    "explain",
    "parse_toml",
    "read_text",
    "read_toml",
    "unfinished_file",
    "write_atomically",
]


def beside(folder: Path, name: str) -> Path:
    """Resolve a path that a GM wrote, perhaps with Windows' backslashes, against `folder`."""
    return folder / name.replace("\\", "/")
