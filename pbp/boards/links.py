"""Links as people copy them, and the hosts that boards have left."""

import ipaddress
import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import urlsplit

_HOST = r"(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}|(?:[0-9]{1,3}\.){3}[0-9]{1,3}|localhost"
# Boards turn "http://" into a link or refuse it, so people leave out some of its letters.
_LINK = re.compile(
    r"(?:(?:ht|(?<![a-z])h?t?)t?p(?P<secure>s?)://(?P<scheme>)|(?<![\w./:@-]))"
    rf"(?P<place>(?:{_HOST})(?::[0-9]{{1,5}})?/[!#-&(-;=?-~]{{1,300}})",
    re.ASCII | re.IGNORECASE,
)
_WHOLE_URL = re.compile(r"https?://[^\s,、]+", re.IGNORECASE)
_MOVES = [
    (re.compile(old, re.IGNORECASE), new)
    for old, new in (
        (r"^https?://([\w-]+)\.[25]ch\.(?:net|io)/", r"https://\1.5ch.io/"),
        (r"^https?://itest\.(5ch\.io|bbspink\.com)/([\w-]+)/test/", r"https://\2.\1/test/"),
        (
            r"^https?://jbbs\.(?:livedoor\.(?:jp|com)|shitaraba\.(?:net|com))/",
            "https://jbbs.shitaraba.net/",
        ),
    )
]


def is_loopback(url: str) -> bool:
    name = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def present_form(url: str) -> str:
    for old, new in _MOVES:
        url = old.sub(new, url)
    return url


def links_in(text: str) -> Iterator[tuple[str, str]]:
    """Give each link in the text as a whole URL, with the text that stands before it."""
    if _WHOLE_URL.fullmatch(text.strip()) and text.count("://") == 1:
        yield text.strip(), ""  # it may have a host or a path that prose could not be told from
    text = unicodedata.normalize("NFKC", text)
    for link in _LINK.finditer(text):
        place = link["place"].rstrip(").,]}!")
        is_plain = is_loopback(f"//{place}") if link["scheme"] is None else not link["secure"]
        yield f"{'http' if is_plain else 'https'}://{place}", text[: link.start()]
