"""docs/casebook.md, run through `pbp tally`."""

import json
import re
from datetime import datetime, time, timedelta

import pytest
from click.testing import CliRunner

from pbp.anchors.model.form import Kind
from pbp.cli import pbp
from tests.support.process import ROOT
from tests.support.threads import START, dat, dat_line

BOOK = (ROOT / "docs/casebook.md").read_text(encoding="utf-8")
OPTIONS = re.search("```\n(.*)\n```", BOOK)[1]
CASES = re.findall(r"^### (\d+)\. (.*?)^Outcome: (.*?)$", BOOK, re.DOTALL | re.MULTILINE)


def rows_of(text):
    return [
        [cell.strip().strip("`") for cell in row.split("|")]
        for row in re.findall(r"^\| (\d+ .*)\|$", text, re.MULTILINE)
    ]


def test_the_cases_are_numbered_and_show_every_verdict_of_a_written_call():
    assert [int(number) for number, *_ in CASES] == list(range(1, BOOK.count("\n### ") + 1))
    shown = {row[3] for _, text, _ in CASES for row in rows_of(text)}
    assert set(Kind) - shown == {Kind.WRONG_TRIP, Kind.HELD}  # which only a seat's order gets


@pytest.mark.parametrize(("number", "text", "outcome"), CASES, ids=[case[0] for case in CASES])
def test_case(tmp_path, number, text, outcome):
    rows, lines, at = rows_of(text), [], START
    for _, by, body, _ in rows:
        who, _, stamp = by.partition(" ")
        then = datetime.combine(at.date(), time.fromisoformat(stamp), at.tzinfo) if stamp else at
        at = then + timedelta(days=then < at)
        body = body.replace("OPTIONS", OPTIONS).replace("⏎", "\n")
        lines.append("あぼーん<>" * 4 if who == "deleted" else dat_line(body, who, at, markup=True))
    (tmp_path / "case.dat").write_bytes(dat(lines, int(rows[0][0])))
    options = "".join(re.findall("With `(.*?)`", text)).split()
    command = ["tally", str(tmp_path / "case.dat"), "--call", "100", *options]

    printed = CliRunner().invoke(pbp, [*command, "--json"], catch_exceptions=False).stdout
    records = [json.loads(line) for line in printed.splitlines()]
    found = [
        " ".join(str(r[key]) for key in ("status", "post", "value") if r[key] is not None)
        for r in records
    ]
    assert found == re.findall("`(.*?)`", outcome)
    assert {v["post"]: v["verdict"] for v in records[0]["verdicts"]} == {
        int(row[0]): row[3] for row in rows if row[3]
    }
    for language in ("ja", "ko", "en"):
        table = CliRunner().invoke(pbp, [*command, "--language", language], catch_exceptions=False)
        assert table.stdout.startswith(">>100 ")
