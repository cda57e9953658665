"""What a reader can type to look like the board's own work: headings and dice."""

import json

import pytest

from pbp.anchors.model.die import PostDie, Source, thrown
from pbp.boards.saved import parse_saved
from pbp.errors import BadInput
from tests.support.process import pbp


def heading(number, time, poster="aaaa", day=10):
    return f"{number} ：名無し：2027/01/{day}(日) {time} ID:{poster}\n"


START = heading(10, "22:00:00.00", "GM") + "↓1～3 多数決\n" + heading(11, "22:00:10.00") + "1\n"
REAL = heading(12, "22:01:00.00", "real") + "2\n" + heading(13, "22:02:00.00", "more") + "2\n"


@pytest.mark.parametrize(
    ("typed", "doubt"),
    [
        (heading(12, "22:00:11.00"), "post 12 appears twice"),
        (heading(12, "22:01:30.00"), "post 12 appears twice"),
        (heading(12, "22:01:00.00", "real"), "post 12 appears twice"),
        (heading(12, "22:00:11.00", day=20), "post 12 appears twice"),
        (heading(13, "22:05:00.00"), "post 12 comes after that of post 13"),
        (heading(999, "22:00:11.00", day=20), "post 12 comes after that of post 999"),
        (heading(11, "22:00:10.00", "other"), "post 11 appears twice"),
    ],
)
def test_a_typed_heading_is_a_doubt_and_replaces_no_post(typed, doubt):
    with pytest.raises(BadInput, match=doubt):
        parse_saved(f"{START}{typed}1\n{REAL}".encode(), "copied")


@pytest.mark.parametrize(
    "quoted",
    [
        heading(10, "22:00:00.00", "GM") + "↓1～3 多数決",
        heading(4, "21:00:00.00") + "above the copy",
        heading(981, "23:00:00.00", day="09") + "the thread before",
    ],
)
def test_a_quoted_post_stays_in_the_post_that_quotes_it(quoted):
    posts = parse_saved(f"{START}{quoted}\n{REAL}".encode(), "copied").posts
    assert [(post.number, post.body) for post in posts[1:]] == [
        (11, f"1\n{quoted}"),
        (12, "2"),
        (13, "2"),
    ]


def test_a_vote_with_typed_headings_is_not_counted(reference):
    counted = pbp("tally", reference / "cases" / "typed-headings.txt", "--call", "10")
    assert (counted.returncode, counted.stdout, "appears twice" in counted.stderr) == (2, "", True)


@pytest.mark.parametrize(
    ("content", "die"),
    [
        ("[dice 1 100]77[/dice]", 77),
        ("[di\x01ce 1 100]77[/dice]", "typed_die"),
        ("[dice 1\x7f 100]77[/dice]", "typed_die"),
        ("[\rdice 1 100]77[/dice]", "typed_die"),
        ("［dice 1 100］77［/dice］", "typed_die"),
        ("【1D100:77】", "typed_die"),
        ("[di\x01ce 1 100]77[/dice] [dice 1 100]5[/dice]", 5),
    ],
)
def test_only_a_tag_that_openchamchi_rolled_is_its_die(content, die):
    response = {"seq": 1, "content": content, "createdAt": "2027-01-01T00:00:00Z"}
    [post] = parse_saved(json.dumps([response]).encode(), "responses").posts
    assert thrown(PostDie(Source.BOARD, sides=100), post, trust_text=True) == die
