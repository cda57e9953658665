"""Flood rules, and how often a board is asked."""

from datetime import UTC, datetime, timedelta

import pytest
from aiohttp import web
from freezegun import freeze_time

from pbp.host.delivery.in_a_row import room_after
from pbp.host.gm import draft_operations, play_operations
from pbp.post import Limits
from tests.support.table import error, page

ANSWERS = {"tables": "55", "action": "1 B 55", "result": "55", "third": "55", "chance": "55"}
CROWDED = Limits(in_a_row=5)


@pytest.fixture
def clock():
    with freeze_time("2027-01-01 12:00", real_asyncio=True) as frozen:
        yield frozen


async def polls(war, clock, count):
    """How many of so many turns of the scheduler, 30 s apart, ask the board for anything."""
    asked = 0
    for _ in range(count):
        clock.tick(timedelta(seconds=30))
        before = war.reads
        await war.runner.poll()
        asked += war.reads > before
    return asked


@pytest.mark.parametrize(
    ("past", "at_most", "safely"),
    [("", 5, 3), ("RBRBRBR", 3, 3), ("BBBB", 1, 0), ("BBBBBR", 0, 0), ("BBBBBRRR", 5, 3)],
)
def test_room_under_5_in_7(past, at_most, safely):
    start = datetime(2027, 1, 1, tzinfo=UTC)
    room = room_after(
        [(start + timedelta(minutes=n), who == "B") for n, who in enumerate(past)], CROWDED
    )
    assert (room.at_most, room.safely) == (at_most, safely)


async def test_the_last_slot_goes_to_the_call_and_the_details_follow(table):
    war = await table(limits=Limits(lines=7, interval=0, in_a_row=5))
    for turn in range(8):
        await war.answer(ANSWERS.get(war.topic, "1"), who=str(turn))
        assert war.status.call
    assert war.submissions == sum(bool(post.trip) for post in war.posts)
    assert any("詳細は後ほど" in post.body for post in war.posts)
    for reader in range(20):
        await war.answer("支援", who=str(reader))
    assert war.drafts == []
    assert any(post.body.startswith("【先ほど省略した詳細】") for post in war.posts)


async def test_a_result_is_not_released_into_the_calls_slot(table):
    war = await table(limits=Limits(interval=0, in_a_row=5), posting="approve", calls_apart=True)
    for _ in range(7):
        for _ in war.drafts:
            if "release" in (war.status.reason or ""):
                await war.do(draft_operations.release)
        assert war.status.call
        await war.answer(ANSWERS.get(war.topic, "1"), who=str(len(war.posts)))
    assert war.submissions == sum(bool(post.trip) for post in war.posts) > 6


async def test_an_unpublished_rule_is_learned_at_the_first_refusal(table, clock):
    war = await table(meddle=error("連続投稿ですか？？"))
    await war.restart()
    with war.gm() as opened:
        assert (opened.thread.limits.in_a_row, war.submissions) == (5, 1)
    war.meddle = None
    await polls(war, clock, 45)  # somebody may have posted in another thread
    assert war.status.call == 2


async def test_a_named_interval_outlives_a_restart(table, clock, monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(round(seconds))

    monkeypatch.setattr("pbp.host.delivery.throttle.sleep", sleep)
    war = await table(meddle=page("ＥＲＲＯＲ！", "ＥＲＲＯＲ - 593 45 sec たたないと書けません。"))
    war.meddle = None
    await war.restart()
    assert (waits[-1], war.status.call) == (47, 2)


@pytest.mark.parametrize("header", ["300", "Fri, 01 Jan 2027 12:05:30 GMT"])
async def test_retry_after_is_kept_across_a_restart(table, clock, header):
    war = await table()

    async def busy(request, handler):
        return web.Response(
            status=429, headers={"Retry-After": header, "Date": "Fri, 01 Jan 2027 12:00:30 GMT"}
        )

    war.obstruct = busy
    assert await polls(war, clock, 1) == 1
    war.obstruct, before = None, war.reads
    war._client.visitor._resting.clear()  # as a new process has it
    await war.restart()
    clock.tick(timedelta(seconds=299))
    await war.tick()
    assert war.reads == before
    clock.tick(timedelta(seconds=2))
    await war.tick()
    assert (war.reads > before, war.status.reason) == (True, None)


async def test_it_backs_off_from_a_board_that_is_down(table, clock):
    war = await table()

    async def down(request, handler):
        return web.Response(status=502)

    war.obstruct = down
    assert await polls(war, clock, 1 + 2 + 4 + 8 + 16) == 5
    assert "HTTP 502" in war.status.reason


async def test_polls_slow_on_a_quiet_thread_and_quicken_with_a_post(table, clock):
    war = await table(deadline="9d")
    assert await polls(war, clock, 20) == 20
    await polls(war, clock, 200)
    assert await polls(war, clock, 40) == 4
    war.say("支援")
    await polls(war, clock, 10)
    assert await polls(war, clock, 10) == 10


async def test_polls_slow_outside_the_hours_and_quicken_as_they_open(table, clock):
    war = await table(deadline="9d", hours="21:00-21:01")
    await polls(war, clock, 25)
    assert await polls(war, clock, 20) == 2
    clock.move_to("2027-01-02 11:59:30")
    await war.tick()
    assert await polls(war, clock, 5) == 5


async def test_after_a_duplicate_it_pauses_and_the_gm_can_send_another_length(table):
    sizes = []

    async def refuse(request, handler):
        sizes.append(len(await request.read()))
        return await error("二重かきこですか？？")(request, handler)

    war = await table(meddle=refuse)
    assert war.status.state == "paused"
    await war.do(play_operations.resume)
    assert sizes[1] > sizes[0]


async def test_limits_that_the_gm_lowers_lay_the_drafts_out_anew(table):
    war = await table(meddle=error("改行が多すぎます"))
    war.meddle = None
    await war.restart(limits={"lines": 8})
    await war.do(play_operations.resume)
    assert (max(post.body.count("\n") for post in war.posts), war.status.call) == (
        7,
        len(war.posts),
    )
