"""MLT, the file in which artists keep their art: pages with a `[SPLIT]` line between them."""

import re
from collections.abc import Sequence

from pbp.boards import text
from pbp.errors import BadInput
from pbp.files.decoding import TYPED, TYPED_IN_JAPANESE, decode_text
from pbp.messages import Message

MOST_BYTES = 16 * 2**20
_SCRAP_BYTES = 64
_SPLIT = re.compile(r"^[ \t　]*\[SPLIT\][ \t　]*$", re.MULTILINE)


def read(raw: bytes, name: str | Message, language: str | None = None) -> list[str]:
    """Return the pages. The campaign's `language` settles a scrap of art with no prose."""
    if len(raw) > MOST_BYTES:
        raise BadInput("file.art_too_big", path=name, most=MOST_BYTES >> 20)
    too_short_to_tell = len(raw) <= _SCRAP_BYTES and language == "ja"
    whole = decode_text(raw, name, TYPED_IN_JAPANESE if too_short_to_tell else TYPED)
    return [page.strip("\n") for page in _SPLIT.split(text.unescape(whole)) if page.strip()]


def write(pages: Sequence[str], *, utf8: bool = False) -> bytes:
    """Art editors expect Shift_JIS, with references for whatever that lacks."""
    whole = "".join(f"{page}\n[SPLIT]\n" for page in pages).removesuffix("[SPLIT]\n")
    whole = whole.replace("\n", "\r\n")
    return whole.encode("utf-8-sig") if utf8 else text.encode(whole)
