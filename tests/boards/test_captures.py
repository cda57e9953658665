"""These tests use the bytes of two real servers. What each exchange means is from their index."""

import json
from urllib.parse import parse_qs

import pytest
from aiohttp import web

from pbp.boards.address import Address
from pbp.boards.dat import parse_file, parse_line
from pbp.boards.lines import Bookmark
from pbp.boards.replies import Outcome, classify
from pbp.boards.settings import parse_limits
from pbp.boards.text import broken_limit, looks_repeated
from pbp.dice.trips import trip
from pbp.post import Limits

SERVERS = ["zerochplus", "ex0ch"]
EITHER = {
    Outcome.CONFIRM: [2, 6],
    Outcome.POSTED: [4, 7, 19, 21, 26, 29, 36, 37, 38, 39],
    Outcome.TOO_SOON: [8, 12],
    Outcome.BANNED: [9, 10, 11],
    Outcome.CONSECUTIVE: [17],
    Outcome.OVER_LIMIT: [20, 22, 24, 25, 27, 30, 31, 32],
    Outcome.FULL: [33, 57, 61],
    Outcome.STOPPED: [55],
    Outcome.REFUSED: [3, 18, 35],
}
ONLY = {
    "zerochplus": {
        Outcome.DUPLICATE: [13, 14],
        Outcome.POSTED: [15, 16],
        Outcome.OVER_LIMIT: [23, 28],
    },
    "ex0ch": {
        Outcome.POSTED: [13, 14, 23, 28],
        Outcome.CONSECUTIVE: [15, 16],
        Outcome.CAPTCHA: [66, 67],
    },
}


def payload(reference, server, number, side="resp"):
    [path] = (reference / "captures" / server).glob(f"{number:02}_*.{side}")
    return path.read_bytes().partition(b"\r\n\r\n")[2]


def message(reference, number):
    form = parse_qs(payload(reference, "zerochplus", number, "req").decode(), encoding="cp932")
    return form["MESSAGE"][0]


@pytest.mark.parametrize("server", SERVERS)
def test_every_reply_to_a_post(reference, server):
    expected = {
        n: o for table in (EITHER, ONLY[server]) for o, numbers in table.items() for n in numbers
    }
    requests = (reference / "captures" / server).glob("*.req")
    posts = [int(path.name[:2]) for path in requests if path.read_bytes().startswith(b"POST")]
    assert {n: classify(200, payload(reference, server, n)).outcome for n in posts} == expected


@pytest.mark.parametrize("server", SERVERS)
def test_the_wait_that_a_flood_reply_names(reference, server):
    assert [classify(200, payload(reference, server, n)).wait for n in (8, 12)] == [10, 30]


def test_other_boards_replies(reference):
    saved = (reference / "captures/files/5ch_confirm_2025.html").read_text("utf-8")
    confirmation = classify(200, saved.encode("cp932"))  # as 5ch serves it
    assert confirmation.outcome is Outcome.CONFIRM
    assert confirmation.form["feature"].startswith("confirmed:")


@pytest.mark.parametrize("server", SERVERS)
def test_default_limits(reference, server):
    assert parse_limits(payload(reference, server, 1)) == Limits(
        24, 2048, 256, 10, 128, 64, 48, 1000, 10, 512, 5, 7
    )


@pytest.mark.parametrize("number", range(19, 31))
def test_a_post_is_measured_as_0ch_measures_it(reference, number):
    refused = number not in (19, 21, 26, 29)
    assert (broken_limit(message(reference, number), Limits()) is not None) is refused


def test_the_duplicate_that_0ch_refused_is_foreseen(reference):
    assert looks_repeated(message(reference, 14), message(reference, 13))


def test_every_observed_trip(reference):
    rows = (reference / "cases/trips.tsv").read_text(encoding="utf-8").split("\n")[1:-1]
    observed = {json.loads(key): shown for key, shown in (row.split("\t") for row in rows)}
    assert len(observed) > 80
    assert {key: trip(key) for key in observed} == observed
    in_dat = [post.trip for post in parse_file(payload(reference, "zerochplus", 65)).posts]
    assert set(observed.values()) <= set(in_dat)


@pytest.mark.parametrize("server", SERVERS)
def test_what_was_typed_comes_back(reference, server):
    cases = json.loads(
        (reference / "captures" / server / "mangling.json").read_text(encoding="utf-8")
    )
    posts = {case["case"]: (case, parse_line(1, case["dat_line"])) for case in cases}
    for name in ("body_anchors", "body_url", "body_marks", "body_dice"):
        assert posts[name][1].body == posts[name][0]["message"]
    assert posts["body_aa"][1].body.startswith("   ∧＿∧\n　 （　´∀｀）  two")
    assert posts["body_ncr_emoji"][1].body == "dice 🎲 한글 🎲 ♥ ♥"
    assert "\n" not in posts["body_ncr_newline"][1].body
    assert (posts["name_trip"][1].name, posts["name_trip"][1].trip) == ("GM", ".CzKQna1OU")
    for name in ("name_fake_diamond", "name_tags", "name_fake_diamond_ncr_nosemi"):
        assert posts[name][1].trip != "abcdefghij"
        assert "◆" not in posts[name][1].name


@pytest.mark.parametrize("server", SERVERS)
def test_deleted_stopped_and_full_threads(reference, server):
    deleted = parse_file(payload(reference, server, 52))
    assert deleted.title == "削除テスト"
    assert [post.number for post in deleted.posts if post.deleted] == [2]
    assert len(parse_file(payload(reference, server, 56)).posts) == 6
    assert [p.body for p in parse_file(payload(reference, server, 58)).posts][-1] == "f3"


def test_a_real_5ch_dat(reference):
    raw = (reference / "captures/files/5ch_2023_small.dat").read_bytes()
    posts = parse_file(raw).posts
    assert len(posts) == raw.count(b"\n")
    assert (posts[0].time.isoformat(), posts[0].id) == (
        "2023-02-03T21:47:47.190000+09:00",
        "iGlZwGAt0",
    )


@pytest.mark.parametrize("server", SERVERS)
@pytest.mark.parametrize(("before", "reply", "whole"), [(42, 45, None), (50, 51, 52), (50, 54, 56)])
async def test_captured_range_replies(
    reference, aiohttp_server, client, server, before, reply, whole
):
    """A reply that does not start where we left off must end in a whole fetch."""
    old = payload(reference, server, before)
    wholes = iter([old, payload(reference, server, whole or before)])

    async def dat(request):
        if "Range" not in request.headers:
            return web.Response(body=next(wholes))
        body = old[request.http_range] if whole is None else payload(reference, server, reply)
        return web.Response(status=416 if reply == 51 else 206, body=body)

    app = web.Application()
    app.router.add_get("/anka/dat/1.dat", dat)
    address = Address(str((await aiohttp_server(app)).make_url("")).rstrip("/"), "anka", "1")
    fetched = await client.fetch(address, (await client.fetch(address, Bookmark())).bookmark)
    assert [line.raw for line in fetched.lines] == (
        payload(reference, server, whole).split(b"\n")[:-1] if whole else []
    )
