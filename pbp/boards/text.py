"""Text as a 2ch-compatible board stores and measures it."""

import codecs
import re
from html.entities import html5
from urllib.parse import urlencode

from pbp.post import Limits

ENCODING = "cp932"

_ANCHOR = re.compile(r">>[1-9]")
# Only whole references: html.unescape would also turn "&para=" in a URL, and a "&#9670" that
# was typed to fake a trip, into other characters.
_REFERENCE = re.compile(r"&(?:#([0-9]{1,7})|#[xX]([0-9A-Fa-f]{1,6})|([A-Za-z][A-Za-z0-9]{1,31}));")
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def encode(text: str) -> bytes:
    return text.encode(ENCODING, "xmlcharrefreplace")


def encode_form(fields: dict[str, str]) -> bytes:
    return urlencode(fields, encoding=ENCODING, errors="xmlcharrefreplace").encode()


def decode_page(raw: bytes) -> str:
    return raw.decode(detect_encoding(raw), "replace")


def detect_encoding(raw: bytes) -> str:
    """cp932 as boards serve it, or what an editor made of it."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # Japanese in cp932 is next to never valid UTF-8, so a few bad bytes do not tip the scale.
    sample = raw[:65536].decode("utf-8", "replace")
    bad = sample.count("\ufffd")
    wide = len(sample) - len(sample.encode("ascii", "ignore")) - bad
    return "utf-8-sig" if wide > 4 * bad else ENCODING


def escape(text: str) -> str:
    """Boards leave "&" alone, which is how characters outside cp932 get through."""
    return text.replace("<", "&lt;").replace(">", "&gt;").replace("\n", "<br>")


def unescape(text: str) -> str:
    if "&" in text:
        text = _REFERENCE.sub(_character, text)
        if _SURROGATE.search(text):  # some browsers send an emoji as two references
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _CONTROL.sub("", text)


def _character(match: re.Match[str]) -> str:
    decimal, hexadecimal, name = match.groups()
    if name:
        character = html5.get(name + ";", match[0])
    else:
        code = int(decimal) if decimal else int(hexadecimal, 16)
        character = chr(code) if code <= 0x10FFFF else "\ufffd"
    # A reference must not start a line that the board never counted as one.
    return " " if character < " " else character


def size(text: str) -> int:
    """As 0ch+ counts: bytes after escaping. ex0ch counts characters, which is never more."""
    return len(encode(escape(text)))


def broken_limit(body: str, limits: Limits) -> str | None:
    """The name of the first limit that a board would refuse this body for."""
    lines = body.split("\n")
    if size(body) > limits.size:
        return "size"
    if len(lines) > limits.lines:
        return "lines"
    if any(size(line) > limits.line_size for line in lines):
        return "line_size"
    if len(_ANCHOR.findall(body)) > limits.anchors:
        return "anchors"
    return None


def looks_repeated(body: str, previous: str) -> bool:
    """Whether a board's duplicate check, which compares only lengths, could take it for one."""
    bytes_more = size(body) - size(previous)
    characters_more = len(_stored(body)) - len(_stored(previous))
    return bytes_more in (0, 2 * previous.count("\n")) or characters_more in (0, -2)


def _stored(text: str) -> str:
    return encode(escape(text)).decode(ENCODING)
