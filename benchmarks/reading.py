"""Parsing a thread, and archiving many."""

import sys
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import samples
from benchmarks.measure import Figure, process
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

    works: list[Callable[[], object]] = [floor, ours, peer]
    rounds = [[timeit.timeit(work, number=1) for work in works] for _ in range(60)]
    least, own, theirs = (min(times) for times in zip(*rounds, strict=True))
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
    yield Figure("archive 100 threads of 1,000 posts, in s", many.seconds, 60)
    yield Figure("its time a thread / that of 20 threads", many.seconds / 5 / few.seconds, 1.2)
    yield Figure(
        f"its memory ({many.megabytes:.0f} MB) / that of 20 threads",
        many.megabytes / few.megabytes,
        1.2,
    )
