"""Parsing a thread, and archiving many."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import samples
from benchmarks.measure import Figure, least_times, process
from pbp.anchors.answers.reader import read
from pbp.anchors.calls.questions import read_call
from pbp.boards.dat import parse_file


def parse(folder: Path) -> Iterator[Figure]:
    from gochan.parser import ThreadParserD

    raw = samples.dat()

    def floor() -> object:
        return [line.split("<>") for line in raw.decode("cp932").split("\n")]

    def ours() -> object:
        return [
            (p.number, p.name, p.trip, p.mail, p.time, p.id, p.body) for p in parse_file(raw).posts
        ]

    def peer() -> object:
        return ThreadParserD(raw.decode("cp932")).responses()

    least, own, theirs = least_times([floor, ours, peer], 60)
    yield Figure(
        f"parse a {len(raw) >> 10} KiB dat ({own * 1000:.1f} ms) / decode and split",
        own / least,
        2.5,
    )
    yield Figure("the same / gochan", own / theirs, 1)


def archive(folder: Path) -> Iterator[Figure]:
    paths = [folder / f"{1700000000 + number}.dat" for number in range(100)]
    for number, path in enumerate(paths):
        path.write_bytes(samples.dat(seed=number))
    command = [sys.executable, "-m", "pbp", "archive"]
    few, many = (process([*command, *paths[:n], "--out", folder / f"site{n}"]) for n in (20, 100))
    yield Figure("archive 100 threads of 1,000 posts, in s", many.seconds, 15)
    again = process([*command, *paths, "--out", folder / "site100"])
    yield Figure("a rebuild with nothing changed / that", again.seconds / many.seconds, 0.2)
    yield Figure("its time a thread / that of 20 threads", many.seconds / 5 / few.seconds, 1.2)
    yield Figure(
        f"its memory ({many.megabytes:.0f} MB) / that of 20 threads",
        many.megabytes / few.megabytes,
        1.2,
    )


_PIECES = (
    "1", "1 ", "1、", "↓1 ", "↓\n", "魔力↓1\n", "明日の", "1:00から", "1-2 あ\n", "1-2 あ ",
    "同数なら", "連取りなら", "+1\n", "乙", "更新", "次のレス\n", "1.a\n2.b\n", "朝", " ", "(",
    "所持品\n1.a\n2.b\n", "ルール\n", "3票先取した\n", "+1 ", "補正+1\n", "「あ」か", "・あ\n",
    "1,", "あ 1-2\n", "あ/", "以外", "戦", "逃げ ", "ア 1\n", "ミス、", "・", "・以外",
)  # fmt: skip


def length(folder: Path) -> Iterator[Figure]:
    calls = ("↓1", "1.戦う\n2.逃げる\n3.自由安価\n↓1")
    forms = [read_call(call, 100).questions[0].form for call in calls]

    def seconds(piece: str, characters: int) -> float:
        body, start = "↓1 コンマ\n" + piece * (characters // len(piece)), time.process_time()
        read_call(body, 100)
        for form in forms:
            read(form, body)
        return time.process_time() - start

    def least(piece: str, characters: int) -> float:
        """Readings are cached, so each round has another length."""
        return min(seconds(piece, characters + 20 * each) for each in range(3))

    ratio, piece = max((least(p, 40_000) / least(p, 4_000), p) for p in _PIECES)
    yield Figure(f"reading a post ten times as long, at worst ({piece!r})", ratio, 15)
