"""`pbp dice`, and the free campaign's demo."""

import re

import pytest

from tests.support.process import json_lines, pbp


def test_given_faces_are_worked_out_a_line_for_each_repeat():
    lines = json_lines(pbp("dice", "x2", "2d6+3>=9", "attack", "--faces", "3,5,1，２", "--json"))
    assert [(line["value"], line["success"]) for line in lines] == [(11, True), (6, False)]
    assert lines[0]["text"] == "【attack】 2d6+3>=9　[3, 5]　→　11　success"
    assert json_lines(pbp("dice", "-1d1", "--json"))[0]["value"] == -1


def test_odds_are_a_chart_or_exact_fractions():
    chart = pbp("dice", "2d6>=10", "--odds").stdout
    assert re.search(r"^7 +16\.7% +#{40} *$", chart, re.MULTILINE)
    assert chart.endswith("Mean: 7\nSuccess: 16.7%\n")
    [odds] = json_lines(pbp("dice", "4d6kh3", "--odds", "--json"))
    assert odds["odds"][-1] == {"value": 18, "chance": 21 / 1296, "fraction": "7/432"}


def test_bad_dice_exit_with_2_and_one_line():
    refused = pbp("dice", "2d6+")
    assert (refused.returncode, refused.stderr) == (
        2,
        "pbp: 2d6»+«: the expression ends too soon\n",
    )


@pytest.mark.parametrize("language", ["ja", "ko"])
def test_the_demo_plays_the_adventure_to_its_end_and_verifies(tmp_path, language):
    arguments = ("--rules", "free", "--headless", "--seed", 1, "--language", language)
    assert pbp("demo", *arguments, "--state", tmp_path).returncode == 0
    [dat] = (tmp_path / "threads").glob("*.dat")
    assert {roll["ok"] for roll in json_lines(pbp("verify", dat, "--json"))} == {True}
    bodies = [post["body"] for post in json_lines(pbp("read", dat, "--json"))]
    assert sum("↓1" in body for body in bodies[2:]) >= 20
    assert "[close seed=" in bodies[-1] + bodies[-2]
    shown = pbp("gm", "demo", "show", "--config", tmp_path / "scheduler.toml").stdout
    assert not re.search("^!", shown, re.MULTILINE)
