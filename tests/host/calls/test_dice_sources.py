import hmac
import re
from dataclasses import replace
from datetime import timedelta

import pytest
from freezegun import freeze_time

from pbp.dice import keys
from pbp.host.calls.orders import order_roll
from pbp.host.check import check
from pbp.messages import ENGLISH
from pbp.post import Thread
from pbp.verify.report import verify
from tests.host.calls.test_written import FREE
from tests.support.wars import QUIET, campaign


def rolled(posts):
    return [roll for roll in verify([Thread("", posts)]).rolls if roll.status == "rolled"]


def edited(posts, number, **changes):
    return [replace(post, **changes) if post.number == number else post for post in posts]


async def test_digest_dice_put_no_key_in_the_name(table):
    war = await table(dice="digest")
    await war.roll(QUIET)
    [roll] = rolled(war.posts)
    assert (roll.ok, roll.source, roll.notes) == (True, "digest", [])
    assert len({post.trip for post in war.posts if "[#" in post.body}) == 1
    assert war.posts[roll.call - 1].trip not in keys.trips_of(roll.key)


async def test_the_comma_of_any_post_is_the_roll(table):
    with freeze_time("2027-01-01 12:00:00", real_asyncio=True) as clock:
        war = await table(dice="comma")
        assert "コンマで判定します　↓1" in war.last
        clock.tick(timedelta(seconds=1, milliseconds=QUIET * 10))
        await war.answer("ksk")
        assert war.topic == "action"
        war.say("雑談")
        clock.move_to("2027-01-01 12:00:05.00")
        answer = await war.answer("1 B 7")
    first, second = rolled(war.posts)
    assert [(r.ok, r.hidden, r.posted, r.value) for r in (first, second)] == [
        (True, None, QUIET, QUIET),
        (True, None, 100, 0),
    ]
    assert (second.answer, "失敗" in war.posts[second.reveal - 1].body) == (answer, True)

    body = war.posts[second.reveal - 1].body
    for forged in (
        "comma=1",
        "comma=1 ruled=" + str(answer),
        "board=100",
        f"{second.key[:2]}+0={second.key[:2]}→{second.key[:2]}",
    ):
        assert [
            r.ok
            for r in rolled(
                edited(war.posts, second.reveal, body=body.replace("comma=100", forged))
            )
        ] == [True, False]
    assert [r.ok for r in rolled(edited(war.posts, answer - 1, body="3"))] == [True, False]


async def test_a_boards_dice_count_only_in_its_markup(table):
    war = await table(dice="board")
    assert 'use "trip" or "comma"' in war.status.reason
    assert 'use "trip" or "comma"' in ENGLISH.say((await check(war.config))[0].problems[0])
    war.say("test !1D100")
    await war.restart()
    assert (await check(war.config))[0].problems == []
    typed, small = war.say("【1D100:1】"), war.say("!1D6")
    await war.tick()
    assert war.verdicts == {typed: "not-offered", small: "not-offered", small + 1: "own"}
    assert f">>{typed} は安価下（板が振ったダイスではないため）" in war.last  # at once, in `auto`
    answer = await war.answer("えい !1D100")
    shown = int(re.search(r"1D100:(\d+)", war.posts[answer - 1].body)[1])
    [roll] = rolled(war.posts)
    assert (roll.ok, roll.answer, roll.value) == (True, answer, shown % 100)
    assert rolled(edited(war.posts, answer, markup=()))[0].ok is False


async def test_seconds_make_ten_sided_rolls_and_leave_the_rest_to_the_digest(table):
    with freeze_time("2027-01-01 12:00:00", real_asyncio=True) as clock:
        war = await table(FREE, dice="seconds")
        await war.do(order_roll, "遭遇")
        clock.move_to("2027-01-01 12:00:20")
        await war.answer("えい")
        assert "→　0　強敵" in war.last
        await war.do(order_roll, "")
        await war.roll(37)
    assert [(r.ok, r.source, r.value) for r in rolled(war.posts)] == [
        (True, "seconds", 0),
        (True, "digest", 37),
    ]


@pytest.mark.parametrize(
    "settings", [{"dice": "comma"}, {"settle": {"action": "↓1-3 highest comma"}}]
)
async def test_a_board_without_centiseconds_is_refused(table, settings):
    war = await table(campaign(), posting="paste")
    war.dat.write_bytes(re.sub(rb"(:\d\d)\.\d\d", rb"\1", war.dat.read_bytes()))
    await war.restart(**settings)
    [problem] = (await check(war.config))[0].problems
    assert re.search('show no centiseconds; use ("trip"|a vote)$', ENGLISH.say(problem))


async def test_trip_and_comma_adds_the_centiseconds_to_every_kind_of_roll(table):
    with freeze_time("2027-01-01 12:00:00", real_asyncio=True) as clock:
        story = await table(FREE, dice="trip+comma")
        assert "コンマ" in story.posts[1].body
        for order in ("1d100", "2d6"):
            await story.do(order_roll, order)
            clock.move_to(
                "2027-01-01 12:00:05.38" if order == "1d100" else "2027-01-01 12:00:09.08"
            )
            await story.answer("63", who=order)
    first, second = rolled(story.posts)
    assert (first.ok, first.comma, first.value) == (True, 38, (int(first.key[:2]) + 101) % 100)
    faces = [
        int.from_bytes(hmac.digest(second.key.encode(), b"63+08#%d" % n, "sha256")) % 6 + 1
        for n in range(2)
    ]
    assert (second.ok, f"sums={sum(faces)} " in story.last, second.faces == [faces]) == (True,) * 3
    later = story.posts[first.answer - 1].stamp.replace(".38", ".39")
    assert rolled(edited(story.posts, first.answer, stamp=later))[0].ok is False
