"""The figures that are measured beside release 0.1.0, in the same run."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import samples
from benchmarks.measure import Figure, least_times
from benchmarks.trees import both_trees

_PROBES = Path(__file__).with_name("probes.py")
_BARE_READ = """
import json, sys
lines = open(sys.argv[1], "rb").read().decode("cp932").split("\\n")
print(json.dumps([line.split("<>") for line in lines], ensure_ascii=False))
"""


def _probe(name: str, folder: Path) -> list[Any]:
    """Give what the probe finds in this checkout, and in the release."""
    found = []
    for number, tree in enumerate(both_trees(folder)):
        (own := folder / str(number)).mkdir()
        found.append(json.loads(tree.python(_PROBES, name, cwd=own)))
    return found


def commands(folder: Path) -> Iterator[Figure]:
    now, then = _probe("commands", folder)
    for at, name in enumerate(("pbp status", "pbp gm NAME draft"), 1):
        title = f"{name} ({now[at] * 1000:.0f} ms) / python -c pass"
        yield Figure(title, now[at] / now[0], 25, release=then[at] / then[0])


def read(folder: Path) -> Iterator[Figure]:
    """Start-up is taken off by timing a thread of one post too."""
    files = [folder / "long.dat", folder / "short.dat"]
    for path, posts in zip(files, (10_001, 1), strict=True):
        path.write_bytes(samples.dat(posts))
    here, release = both_trees(folder)
    readers = [
        partial(here.python, "-c", _BARE_READ, cwd=folder),
        *(partial(tree.pbp, "read", "--json", cwd=folder) for tree in (here, release)),
    ]
    times = least_times([partial(reader, path) for reader in readers for path in files], 15)
    bare, now, then = (long - short for long, short in zip(times[::2], times[1::2], strict=True))
    title = f"read --json of 10,000 posts ({now * 1000:.0f} ms) / decode, split and json.dumps"
    yield Figure(title, now / bare, 2, release=then / bare)


def wars(folder: Path) -> Iterator[Figure]:
    """Both play the release's starter, from the same seed."""
    trees, games = both_trees(folder), 1000
    thread = "http://127.0.0.1/test/read.cgi/anka/1/"
    trees[1].pbp("new", "war", "--rules", "grail", "--thread", thread, cwd=folder)
    options = ["war.toml", "--games", games, "--seed", 1, "--jobs", 1]
    now, then = least_times([partial(t.pbp, "simulate", *options, cwd=folder) for t in trees], 2)
    title = f"Grail wars on one core ({games / now:.0f} a second) / the release's"
    yield Figure(title, then / now, 2, more_is_better=True)


def latency(folder: Path) -> Iterator[Figure]:
    now, then = _probe("latency", folder)
    title = "from the board's reply to the result's commit, 95th percentile, in ms"
    yield Figure(title, now * 1000, 20, release=then * 1000)


def threads(folder: Path) -> Iterator[Figure]:
    found = zip(("the console's page", "a step"), *_probe("threads", folder), strict=True)
    for name, (seconds, ratio), (_, ratio_then) in found:
        title = f"{name} after 30 threads ({seconds * 1000:.1f} ms) / after 3"
        yield Figure(title, ratio, 1.2, release=ratio_then)


def tests(folder: Path) -> Iterator[Figure]:
    runs = [partial(tree.python, "-m", "pytest", cwd=tree.root) for tree in both_trees(folder)]
    now, then = least_times(runs, 1)
    yield Figure("the whole test suite, in s", now, 240, release=then)
