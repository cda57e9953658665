"""Text as a board stores and measures it."""

import re
from collections.abc import Callable, Mapping
from html.entities import html5
from urllib.parse import urlencode

from pbp.files import eucjp
from pbp.post import Limits, Measure

ENCODING = "cp932"

_ANCHOR = re.compile(r">>[1-9]")
# Only whole references: html.unescape would also turn "&para=" in a URL, and a "&#9670" that
# was typed to fake a trip, into other characters.
_REFERENCE = re.compile(r"&(?:#([0-9]{1,7})|#[xX]([0-9A-Fa-f]{1,6})|([A-Za-z][A-Za-z0-9]{1,31}));")
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL_BYTES = bytes([*range(9), *range(11, 32), 127])
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


_DAT_DATE = re.compile(rb"<>[0-9/]{8,10}\((?:%b)\)" % "|".join("月火水木金土日").encode(ENCODING))


def encode(text: str) -> bytes:
    return text.encode(ENCODING, "xmlcharrefreplace")


def encode_form(fields: Mapping[str, str], encoder: Callable[[str], bytes] = encode) -> bytes:
    return urlencode({name: encoder(value) for name, value in fields.items()}).encode()


def is_served_dat(raw: bytes) -> bool:
    return _DAT_DATE.search(raw, 0, 400) is not None


def decode(raw: bytes) -> str:
    """Decode what a 2ch-compatible board served."""
    return raw.decode(ENCODING, "replace")


def escape(text: str) -> str:
    """Boards leave "&" alone, which is how characters outside cp932 get through."""
    return text.replace("<", "&lt;").replace(">", "&gt;").replace("\n", "<br>")


def unescape(text: str) -> str:
    if "&" in text:
        text = _REFERENCE.sub(_character, text)
        if _SURROGATE.search(text):  # some browsers send an emoji as two references
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return without_controls(text)


def has_controls(raw: bytes) -> bool:
    """Look for control bytes in a whole cp932 file, which is far quicker than a post at a time."""
    return len(raw.translate(None, _CONTROL_BYTES)) < len(raw)


def without_controls(text: str) -> str:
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


def size(text: str, measure: Measure = "cp932") -> int:
    """0ch+ counts bytes after escaping. ex0ch counts characters, which is never more."""
    match measure:
        case "cp932":
            return len(encode(escape(text)))
        case "euc-jp":
            return len(eucjp.encode(escape(text)))
        case "utf-8":  # eddist escapes quotation marks too
            return len(escape(text).encode(errors="replace")) + 5 * sum(map(text.count, "\"'"))
        case "characters":  # as JavaScript counts them
            return len(text.encode("utf-16-le", "replace")) // 2


def as_shown(text: str, measure: Measure) -> str:
    """Return the text as a board gives it back, after reading references and re-encoding it."""
    if measure == "cp932":
        text = encode(text).decode(ENCODING)
    elif measure == "euc-jp":
        text = eucjp.decode(eucjp.encode(text))
    return text if measure == "characters" else unescape(text)


def usage(body: str, measure: Measure) -> dict[str, int]:
    """Return how much of each limit the body uses, by the limits' names."""
    lines = body.split("\n")
    return {
        "size": size(body, measure),
        "lines": len(lines),
        "line_size": max(size(line, measure) for line in lines),
        "anchors": len(_ANCHOR.findall(body)),
    }


def broken_limit(body: str, limits: Limits) -> str | None:
    """Return the name of the first limit that a board would refuse this body for."""
    used = usage(body, limits.measure).items()
    return next((name for name, amount in used if amount > getattr(limits, name)), None)


def looks_repeated(body: str, previous: str) -> bool:
    """Return whether a board's duplicate check, which compares only lengths, could refuse it."""
    bytes_more = size(body) - size(previous)
    characters_more = len(_stored(body)) - len(_stored(previous))
    return bytes_more in (0, 2 * previous.count("\n")) or characters_more in (0, -2)


def _stored(text: str) -> str:
    return encode(escape(text)).decode(ENCODING)
