"""MLT, the file in which artists keep their art: pages with a `[SPLIT]` line between them."""

import re
from collections.abc import Sequence

from pbp.boards import text
from pbp.errors import BadInput
from pbp.files import decode_text

MOST_BYTES = 16 * 2**20
_SPLIT = re.compile(r"^[ \t　]*\[SPLIT\][ \t　]*$", re.MULTILINE)


def read(raw: bytes, name: str) -> list[str]:
    if len(raw) > MOST_BYTES:
        raise BadInput(f"{name}: it is over {MOST_BYTES >> 20} MiB; split it in an art editor")
    try:
        whole = decode_text(raw, name)
    except BadInput:  # art need have no kana to tell its encoding by
        whole = re.sub(r"\r\n?", "\n", raw.decode(text.ENCODING, "replace"))
        if "\ufffd" in whole or "\0" in whole:
            raise
    return [page.strip("\n") for page in _SPLIT.split(text.unescape(whole)) if page.strip()]


def write(pages: Sequence[str], *, utf8: bool = False) -> bytes:
    """Art editors expect Shift_JIS, with references for whatever that lacks."""
    whole = "".join(f"{page}\n[SPLIT]\n" for page in pages).removesuffix("[SPLIT]\n")
    whole = whole.replace("\n", "\r\n")
    return whole.encode("utf-8-sig") if utf8 else text.encode(whole)
