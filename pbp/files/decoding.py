"""Turning a user's file into text. chardet names the encoding, and nothing else guesses at one."""

import re
from pathlib import Path
from typing import NamedTuple

from pbp.errors import BadInput, system_refusal
from pbp.files import eucjp
from pbp.messages import Message


class FileKind(NamedTuple):
    encodings: tuple[str, ...]
    sample_size: int
    """chardet is shown this many bytes. One broken byte among them rules the true encoding out."""
    from_a_board: bool = False
    """Boards cut characters in half and store stray CRs, so such a file is read as it stands."""


_UNICODE = ("utf-8", "utf-8-sig", "utf-16")
# No editor on Windows saves EUC-JP by default, and a short Korean name would be taken for it.
TYPED = FileKind((*_UNICODE, "cp932", "cp949"), 16384)
# A few half-width kana are valid cp949 too, and chardet prefers that reading.
TYPED_IN_JAPANESE = FileKind((*_UNICODE, "cp932"), 16384)
THREAD = FileKind((*_UNICODE, "cp932", "cp949", "euc-jp"), 128, from_a_board=True)

_ASCII = bytes(range(128))
# Scripts and markup say nothing of the encoding, and a saved page's own charset is often untrue.
# A run loses whole pairs and keeps its first byte, which leaves UTF-16 and cp932 in step.
_ASCII_RUN = re.compile(rb"([\x01-\x7f])(?:[\x01-\x7f]{2}){8,}+")
_SAMPLED_FROM = 2**20
_FEW_BROKEN_BYTES = 8
_CHARACTERS_PER_BROKEN_BYTE = 200


def read_text(path: Path) -> str:
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise BadInput("file.unreadable", refusal=system_refusal(error)) from None
    return decode_text(raw, str(path))


def decode_text(raw: bytes, name: str | Message, kind: FileKind = TYPED) -> str:
    """Decode a file however it was saved. A typed one is read exactly, or else refused."""
    import chardet  # slow to import, and a dat as its board served it does without

    encoding = chardet.detect(
        _ASCII_RUN.sub(rb"\1", raw.lstrip(_ASCII)[:_SAMPLED_FROM], count=kind.sample_size),
        max_bytes=kind.sample_size,
        include_encodings=kind.encodings,
        no_match_encoding="cp932",
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise BadInput("file.not_text", path=name)
    if kind.from_a_board:
        text = eucjp.decode(raw) if encoding == "euc_jis_2004" else raw.decode(encoding, "replace")
        if text.count("\ufffd") > _FEW_BROKEN_BYTES + len(text) // _CHARACTERS_PER_BROKEN_BYTE:
            raise BadInput("file.encoding", path=name)
        return text
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError:
        raise BadInput("file.encoding", path=name) from None
    if "\0" in text:
        raise BadInput("file.not_text", path=name)
    return re.sub(r"\r\n?", "\n", text).rstrip("\x1a")
