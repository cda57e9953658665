"""A thread's URL, and the other URLs that follow from it."""

import ipaddress
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

_PAGE = re.compile(r"(.*)/test/read\.cgi/([\w-]+)/([0-9]+)(?:/.*)?", re.ASCII)
_DAT = re.compile(r"(.*)/([\w-]+)/(?:dat|kako(?:/[0-9]+)+)/([0-9]+)\.dat", re.ASCII)


@dataclass(frozen=True)
class Address:
    root: str
    board: str
    key: str

    @classmethod
    def parse(cls, url: str) -> "Address":
        try:
            parts = urlsplit(url.strip())
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if usable and (match := _PAGE.fullmatch(parts.path) or _DAT.fullmatch(parts.path)):
            return cls(f"{parts.scheme}://{parts.netloc}{match[1]}", match[2], match[3])
        raise ValueError(
            f"{url!r} is not the URL of a 2ch-compatible thread; "
            "write it like https://HOST/test/read.cgi/BOARD/1700000000/"
        )

    def __str__(self) -> str:
        return f"{self.root}/test/read.cgi/{self.board}/{self.key}/"

    @property
    def host(self) -> str:
        return urlsplit(self.root).netloc

    @property
    def on_loopback(self) -> bool:
        name = urlsplit(self.root).hostname or ""
        try:
            return ipaddress.ip_address(name).is_loopback
        except ValueError:
            return name == "localhost"

    @property
    def dat(self) -> str:
        return f"{self.root}/{self.board}/dat/{self.key}.dat"

    @property
    def archived_dat(self) -> str:
        return f"{self.root}/{self.board}/kako/{self.key[:4]}/{self.key[:5]}/{self.key}.dat"

    @property
    def settings(self) -> str:
        return f"{self.root}/{self.board}/SETTING.TXT"

    @property
    def bbs_cgi(self) -> str:
        return f"{self.root}/test/bbs.cgi"
