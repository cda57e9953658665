"""A thread's URL, and the dialect that its shape and its host point to."""

import ipaddress
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal
from urllib.parse import urlsplit

from pbp.errors import BadInput

DialectName = Literal["2ch", "5ch", "eddist", "shitaraba", "chamchi"]

_KEY = r"(?P<key>[0-9]{1,12})"
_BOARD = r"(?P<board>[\w-]+)"
_NESTED = r"(?P<board>[\w-]+/[0-9]+)"
_PATHS: list[tuple[DialectName, str]] = [
    ("2ch", rf"/test/read\.cgi/{_BOARD}/{_KEY}(?:/.*)?"),
    ("2ch", rf"/{_BOARD}/(?:dat|(?:kako|oyster)(?:/[0-9]+)+)/{_KEY}\.(?:dat|html)"),
    ("shitaraba", rf"/bbs/(?:read|read_archive|rawmode|lite/read)\.cgi/{_NESTED}/{_KEY}(?:/.*)?"),
    ("shitaraba", rf"/{_NESTED}/storage/{_KEY}\.html"),
    ("chamchi", rf"/api/boards/{_BOARD}/threads/{_KEY}(?:/responses)?/?"),
    ("chamchi", rf"/(?:trace|trace\.php|archive)/{_BOARD}/{_KEY}(?:/.*)?"),
    ("eddist", rf"/{_BOARD}/{_KEY}/?"),
]
_HOSTS: dict[str, DialectName] = {
    "5ch.net": "5ch",
    "5ch.io": "5ch",
    "2ch.net": "5ch",
    "bbspink.com": "5ch",
    "eddibb.cc": "eddist",
}
_PAGES = {"shitaraba": "/bbs/read.cgi/{}/{}/", "chamchi": "/trace/{}/{}"}


@dataclass(frozen=True)
class Address:
    root: str
    board: str
    key: str
    dialect: DialectName = "2ch"

    @classmethod
    @lru_cache(maxsize=4096)
    def parse(cls, url: str, dialect: DialectName | None = None) -> "Address":
        try:
            parts = urlsplit(url.strip())
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        host = f".{parts.hostname}" if usable else ""
        known = next((name for end, name in _HOSTS.items() if host.endswith(f".{end}")), None)
        for shape, path in _PATHS if usable else ():
            match = re.fullmatch(f"(?P<prefix>.*?){path}", parts.path, re.ASCII)
            # eddist's short form could be any site's, so it needs the host or the setting.
            if match and (shape != "eddist" or shape in (known, dialect)):
                root = f"{parts.scheme}://{parts.netloc}{match['prefix']}"
                chosen = dialect or (known if known and shape == "2ch" else shape)
                if _PAGES.get(chosen) != _PAGES.get(shape):
                    raise BadInput("board.other_dialect", url=url, dialect=chosen)
                return cls(root, match["board"], match["key"], chosen)
        raise BadInput("board.bad_url", url=url)

    def __str__(self) -> str:
        page = _PAGES.get(self.dialect, "/test/read.cgi/{}/{}/")
        return self.root + page.format(self.board, self.key)

    @property
    def host(self) -> str:
        return urlsplit(self.root).netloc

    @property
    def on_loopback(self) -> bool:
        return is_loopback(self.root)


def is_loopback(url: str) -> bool:
    name = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"
