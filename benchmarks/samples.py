"""Made-up threads and campaigns of a realistic size."""

import random
import time
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from pathlib import Path

import tomlkit
from aiohttp import web

from pbp.boards.client import Client
from pbp.boards.fields import JST
from pbp.games.registry import read_campaign
from pbp.games.starter import starter
from pbp.host.delivery.throttle import Throttle
from pbp.host.service.runner import Runner
from pbp.host.settings.config import parse_config
from pbp.serving import serving

_STROKES = [
    "　",
    "　 ",
    "　　",
    "／",
    "＼",
    "|",
    "ヽ",
    "ノ",
    "＿",
    "￣",
    "::",
    ".",
    "ﾐ",
    "l",
    "⌒",
    "三",
]
_TALK = [
    "乙",
    "1で",
    "2だな",
    "安価下",
    "これは期待できる展開",
    "&gt;&gt;{} それは無いだろ",
    "ksk",
    "3",
]
GM_TRIP = "jZk8zfYo4m4X"


def line(number: int, body: str, name: str = "名無しさん", poster: str = "reader00") -> bytes:
    at = datetime(2027, 1, 1, tzinfo=JST) + timedelta(seconds=number * 17.03)
    header = f"{at:%Y/%m/%d}(金) {at:%H:%M:%S}.{at.microsecond // 10000:02} ID:{poster}"
    return f"{name}<><>{header}<> {body} <>{'安価スレ' * (number == 1)}\n".encode("cp932")


def dat(posts: int = 1000, seed: int = 0) -> bytes:
    """Three posts in ten are the GM's: thirty lines of art with speech, and one in five a call."""
    chance, lines = random.Random(seed), []
    for number in range(1, posts + 1):
        if number % 10 in (1, 2, 3):
            art = ["".join(chance.choices(_STROKES, k=32)) for _ in range(30)]
            art[12] += "　　この聖杯戦争、勝つのは私だお"
            call = ["1.戦う", "2.逃げる", "3.話す", "↓1～3 多数決"] * (number % 20 == 3)
            lines.append(
                line(number, " <br> ".join(art + call), "GM </b>◆jZk8zfYo4m4X <b>", "gm000000")
            )
        else:
            talk = chance.choice(_TALK).format(number - 1)
            lines.append(line(number, talk, poster=f"reader{chance.randrange(40):02}"))
    return b"".join(lines)


class Board:
    """One thread that grows, and a count of the bytes that it has served."""

    def __init__(self, raw: bytes) -> None:
        self.raw, self.served, self.served_at = raw, 0, 0.0
        self.app = web.Application()
        self.app.router.add_get("/anka/dat/1.dat", self._dat)

    async def _dat(self, request: web.Request) -> web.Response:
        start = request.http_range.start
        self.served += len(body := self.raw[start:])
        self.served_at = time.perf_counter()
        return web.Response(body=body, status=200 if start is None else 206)

    def say(self, body: str, name: str = "名無しさん", poster: str = "reader00") -> None:
        stored = body.replace(">", "&gt;").replace("\n", " <br> ")
        self.raw += line(self.raw.count(b"\n") + 1, stored, name, poster)


@asynccontextmanager
async def war_on(board: Board, folder: Path, rules: str = "grail") -> AsyncIterator[Runner]:
    """The starter, in paste mode, with room in the thread."""
    folder.mkdir(exist_ok=True)  # noqa: ASYNC240
    (folder / "war.toml").write_text(starter(rules, "ja"), encoding="utf-8")
    async with serving(board.app, 0) as root, Client() as client:
        limits = {"posts": 9999, "thread_size": 0, "lines": 100, "size": 9999}
        thread = f"{root}/test/read.cgi/anka/1/"
        settings = {"name": "war", "file": "war.toml", "thread": thread, "limits": limits}
        config = parse_config(
            folder / "s.toml",
            tomlkit.dumps(
                {"state": ".", "campaign": [settings | {"rulings": "auto", "gm_trip": GM_TRIP}]}
            ),
        )
        [entry] = config.campaigns
        with ThreadPoolExecutor(1) as worker:
            runner = Runner(
                entry,
                read_campaign(entry.file),
                config.database(entry),
                client,
                Throttle(),
                worker,
                1,
            )
            await runner.tick()
            yield runner
            worker.submit(runner.close)
