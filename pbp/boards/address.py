"""A thread's URL, and the dialect that its shape and its host point to."""

import re
from dataclasses import dataclass
from functools import lru_cache
from os.path import exists
from typing import Literal
from urllib.parse import urlsplit

from pbp.boards.links import is_loopback, links_in, present_form
from pbp.errors import BadInput

DialectName = Literal["2ch", "5ch", "eddist", "open2ch", "shitaraba", "animanch", "chamchi"]

_KEY = r"(?P<key>[0-9]{1,12})"
_BOARD = r"(?P<board>[\w-]+)"
_NESTED = r"(?P<board>[\w-]+/[0-9]+)"
_PATHS: list[tuple[DialectName, str]] = [
    ("2ch", rf"/test/m?read\.(?:cgi|html|so|php)/{_BOARD}/{_KEY}(?:/.*)?"),
    ("2ch", rf"/{_BOARD}/(?:dat|(?:kako|oyster)(?:/[0-9]+)+)/{_KEY}\.(?:dat|html)"),
    ("shitaraba", rf"/bbs/(?:read|read_archive|rawmode|lite/read)\.cgi/{_NESTED}/{_KEY}(?:/.*)?"),
    ("shitaraba", rf"/{_NESTED}/storage/{_KEY}\.html"),
    ("chamchi", rf"/api/boards/{_BOARD}/threads/{_KEY}(?:/responses)?/?"),
    ("chamchi", rf"/(?:trace|trace\.php|archive)/{_BOARD}/{_KEY}(?:/.*)?"),
    ("eddist", rf"/{_BOARD}/{_KEY}/?"),
    ("animanch", rf"/(?P<board>board)/{_KEY}(?:/[0-9]*)?/?"),
]
_ANY_SITES_PATHS = ("eddist", "animanch")
"""These paths could be any site's, so they need the host or the setting."""
_HOSTS: dict[str, DialectName] = {
    "5ch.io": "5ch",
    "bbspink.com": "5ch",
    "eddibb.cc": "eddist",
    "open2ch.net": "open2ch",
    "animanch.com": "animanch",
}
_PAGES = {"animanch": "/{}/{}/", "shitaraba": "/bbs/read.cgi/{}/{}/", "chamchi": "/trace/{}/{}"}


@dataclass(frozen=True)
class Address:
    root: str
    board: str
    key: str
    dialect: DialectName = "2ch"

    @classmethod
    @lru_cache(maxsize=4096)
    def parse(cls, url: str, dialect: DialectName | None = None) -> "Address":
        """Read a link as it was copied, perhaps with the thread's title, into its present form."""
        match addresses_in(url, dialect):
            case [address]:
                return address
            case []:
                raise BadInput("board.bad_url", url=url)
            case several:
                raise BadInput("board.several_urls", count=len(several))

    @classmethod
    def of_url(cls, url: str, dialect: DialectName | None = None) -> "Address | None":
        try:
            parts = urlsplit(present_form(url))
            if not parts.hostname or parts.port == 0:
                return None
        except ValueError:
            return None
        host = f".{parts.hostname}"
        known = next((name for end, name in _HOSTS.items() if host.endswith(f".{end}")), None)
        local = "animanch" if is_loopback(url) else None  # no other site is on this computer
        for shape, path in _PATHS:
            match = re.fullmatch(f"(?P<prefix>.*?){path}", parts.path, re.ASCII)
            if match and (shape not in _ANY_SITES_PATHS or shape in (known, dialect, local)):
                if known == "5ch" and host.startswith(".itest."):
                    raise BadInput("board.no_server", url=url)
                root = f"{parts.scheme}://{parts.netloc}{match['prefix']}"
                chosen = dialect or (known if known and shape == "2ch" else shape)
                if _PAGES.get(chosen) != _PAGES.get(shape):
                    raise BadInput("board.other_dialect", url=url, dialect=chosen)
                return cls(root, match["board"], match["key"], chosen)
        return None

    def __str__(self) -> str:
        page = _PAGES.get(self.dialect, "/test/read.cgi/{}/{}/")
        return self.root + page.format(self.board, self.key)

    @property
    def host(self) -> str:
        return urlsplit(self.root).netloc

    @property
    def on_loopback(self) -> bool:
        return is_loopback(self.root)


def addresses_in(text: str, dialect: DialectName | None = None) -> list[Address]:
    """Give each thread that the text links to, once."""
    found = (Address.of_url(url, dialect) for url, _ in links_in(text))
    return [*dict.fromkeys(filter(None, found))]


def is_a_link(source: str) -> bool:
    """Say whether a command's argument names a thread on its board, and not a file."""
    return "://" in source or (not exists(source) and bool(addresses_in(source)))  # noqa: PTH110
