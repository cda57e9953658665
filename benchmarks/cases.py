"""`python -m benchmarks.cases FILE…` scores the reader of calls on files of labelled threads.

docs/calls.md gives the format of a file, and the meaning of the four scores.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any, Literal

from pbp.anchors.language.words import bare
from pbp.anchors.model.terms import Customs, Rulings
from pbp.boards.fields import JST
from pbp.games.tally import tally
from pbp.post import Post, Thread

Score = Literal["right", "held", "missed", "wrong"]
Line = Mapping[str, Any]

SCORES: tuple[Score, ...] = ("right", "held", "missed", "wrong")
_CLOCK = re.compile(r"\d\d:\d\d[:.\d]*")
_START = datetime.combine(date(2027, 1, 1), time(22), JST)


def thread_of(case: Line) -> Thread:
    posts, at = [], _START - timedelta(minutes=1)
    for number, post in enumerate(case["posts"], case.get("first", 1)):
        before, at = at, at + timedelta(minutes=1)
        if clock := "".join(_CLOCK.findall(post.get("time", ""))):
            at = datetime.combine(before.date(), time.fromisoformat(clock), JST)
            at += timedelta(days=at < before - timedelta(hours=12))
        stamp = clock or f"{at:%H:%M:%S}.00"
        posts.append(Post(number, post["body"], time=at, stamp=stamp, id=post["who"]))
    return Thread("", posts)


def lines_of(case: Line) -> list[Line]:
    """The lines of `pbp tally --json`."""
    call = case.get("first", 1) + case["call"] - 1
    return [
        asdict(each) for each in tally(thread_of(case), call, Customs(), Rulings()).record().results
    ]


def _agrees(line: Line, label: Line) -> bool:
    exact = all(line[key] == label[key] for key in ("status", "post") if key in label)
    exact = exact and label.get("value", line["value"]) in (line["value"], line["option"])
    holds = {"words": line["value"], "row": line.get("row")}
    return exact and all(
        bare(label[key]) in bare(str(holds[key] or "")) for key in holds if label.get(key)
    )


def score(lines: Sequence[Line], labels: Sequence[Line]) -> Score:
    if len(lines) == len(labels) and all(map(_agrees, lines, labels)):
        return "right"
    if any(line["status"] in ("ambiguous", "tied") for line in lines):
        return "held"  # no result is drafted until the GM has ruled
    decided = [line for line in lines if line["status"] == "decided"]
    is_no_call = all(label["status"] == "no-call" for label in labels)
    if is_no_call or (decided and len(decided) == len(lines)):
        return "wrong"
    return "missed" if all(any(_agrees(d, each) for each in labels) for d in decided) else "wrong"


def read_cases(path: Path) -> list[Line]:
    return [json.loads(line) for line in path.read_text("utf-8-sig").splitlines() if line.strip()]


def main(paths: Sequence[str]) -> None:
    for path in paths:
        counts: Counter[Score] = Counter()
        for number, case in enumerate(read_cases(Path(path)), 1):
            counts[found := score(lines_of(case), case["expect"])] += 1
            if found != "right":
                print(f"{path}:{number}: {found} ({case.get('kind', '')})")
        shares = (f"{counts[each]} {each} ({counts[each] / counts.total():.1%})" for each in SCORES)
        print(f"{path}: {', '.join(shares)}")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
