"""The end of a thread, and what goes on to the next."""

import asyncio

import pytest
from aiohttp import web

from pbp.boards.address import Address
from pbp.boards.dat import parse_file
from pbp.dice import marks
from pbp.errors import BadInput
from pbp.host.gm import call_operations, operations, play_operations
from pbp.host.outbox import pages
from pbp.localboard.board import Submission
from pbp.post import Limits
from pbp.render.titles import next_title
from pbp.verify.report import verify
from tests.support.table import error
from tests.support.wars import QUIET

SMALL = Limits(posts=30, interval=0)


@pytest.mark.parametrize(
    ("title", "following"),
    [
        ("冬の聖杯戦争", "冬の聖杯戦争 その2"),
        ("第5次聖杯戦争", "第5次聖杯戦争 その2"),
        ("第5次聖杯戦争 その９【安価】", "第5次聖杯戦争 その１０【安価】"),
        ("Grail War Part 09", "Grail War Part 10"),
        ("聖杯戦争【3】", "聖杯戦争【4】"),
        ("聖杯戦争 12スレ目", "聖杯戦争 13スレ目"),
        ("聖杯戦争 2027", "聖杯戦争 2027 その2"),
        ("聖杯戦争【R-18】", "聖杯戦争【R-18】 その2"),
        ("聖杯戦争 その九", "聖杯戦争 その十"),
        ("聖杯戦争②", "聖杯戦争③"),
        ("聖杯戦争3", "聖杯戦争4"),
        ("あ" * 24, "あ" * 21 + " その2"),
    ],
)
def test_the_next_title(title, following):
    assert next_title(title, "その2", Limits()) == following


def chatter(war, until):
    while len(war.posts) < until:
        war.say("支援", who="crowd")


def threads(war):
    return [parse_file(path.read_bytes()) for path in sorted(war.board.folder.glob("*.dat"))]


def first_lines(war):
    return [post.body.split("\n")[0] for post in war.posts]


async def move(war, key):
    url = str(Address(war.root, "anka", key))
    remark = (await war.perform(operations.MOVE, url=url, sure=False)).remark
    link = remark and remark.facts["link"]
    war.key = key
    await war.tick()
    return link


async def test_it_moves_between_an_answer_and_its_result(table):
    war = await table(limits=SMALL)
    left = war.status.thread
    chatter(war, 26)
    await war.roll(QUIET)
    link = war.last
    war.follow()
    assert war.status.thread in link
    opener, result = war.posts
    assert (threads(war)[1].title, opener.body.split("\n")[0]) == ("test その2", f"前スレ {left}")
    assert "現在の状況" in opener.body and marks.opening(opener.body)
    assert result.body.startswith("前スレ27 を採用")
    assert marks.reveals(result.body)[0].thread == Address.parse(left).key
    await war.roll(10, "1 B {}")
    assert [(roll.answer, roll.ok) for roll in war.rolls()] == [(27, True), (3, True)]
    assert [roll.ok for roll in verify(threads(war)[1:]).rolls] == [None, True]


async def test_a_restart_with_the_first_url_stays_in_the_latest_thread(table):
    war = await table(limits=SMALL)
    chatter(war, 26)
    await war.roll(QUIET)
    moved = war.status.thread
    await war.restart()
    assert (war.status.thread, len(threads(war))) == (moved, 2)


@pytest.mark.parametrize("end", ["full", "too big", "dropped"])
async def test_an_open_call_is_carried_over_with_its_key(table, end):
    war = await table(limits=Limits(posts=30, interval=0, thread_size=8))
    old, trip = war.dat, war.posts[-1].trip
    if end == "full":
        chatter(war, 30)
    while end == "too big" and war.dat.stat().st_size < 8192:
        war.say(("あ" * 100 + "\n") * 5, who=f"artist{war.dat.stat().st_size}")
    if end == "dropped":
        old.rename(old.with_suffix(".kako"))
    await war.tick()
    war.follow()
    assert (war.status.call, war.posts[1].trip) == (2, trip)
    await war.roll(QUIET)
    assert (war.rolls()[0].ok, war.rolls()[0].value) == (True, QUIET)


async def test_a_404_for_a_thread_that_is_still_listed_starts_none(table):
    war = await table()

    async def missing(request, handler):
        return await handler(request) if "subject" in request.path else web.Response(status=404)

    war.obstruct = missing
    await war.tick()
    assert war.status.state == "running"
    await war.tick()
    await war.tick()
    assert (war.status.state, len(threads(war))) == ("paused", 1)


async def test_the_bots_vote_goes_on_in_the_next_thread_with_its_ballots(table):
    war = await table(limits=SMALL, settle={"action": "first to 2"})
    await war.roll(QUIET)
    ballot = war.say("1 B", who="voter")
    chatter(war, 30)
    await war.tick()
    war.follow()
    assert (war.topic, "1票" in war.last) == ("action", True)
    await war.answer("1 B で", who="voter")
    assert war.topic == "action"
    await war.answer("1", who="another")
    assert (war.topic, f">>{ballot}" in war.last) == ("chance", False)


async def test_a_reply_that_is_lost_starts_no_second_thread(table):
    async def lose_the_reply(request, handler):
        await handler(request)
        return web.Response(status=504)

    war = await table(limits=SMALL, resend_after="1ms")
    chatter(war, 30)
    war.meddle = lose_the_reply
    for _ in range(4):
        await war.restart()
    assert (len(threads(war)), war.status.call) == (2, 2)


async def test_where_the_board_refuses_a_new_thread_the_gm_starts_it(table):
    war = await table(limits=SMALL)
    chatter(war, 30)
    war.meddle = error("スレッド立てすぎです")
    await war.tick()
    tries, war.meddle = war.submissions, None
    await war.tick()
    assert (war.status.state, war.submissions) == ("waiting-for-gm", tries)
    assert "立てすぎ" in war.status.reason
    [draft] = war.drafts
    await move(
        war, war.board.start_thread(draft.title, Submission("gm", draft.name, "", draft.body))
    )
    assert first_lines(war)[1:] == ["※前スレの安価をこちらで取り直します。"]


async def test_a_thread_that_a_reader_has_started_is_not_doubled(table):
    war = await table(limits=SMALL)
    chatter(war, 30)
    key = war.board.start_thread("test その2", Submission("reader", "", "", "立てた"))
    await war.tick()
    assert (key in war.status.reason, len(threads(war))) == (True, 2)
    await move(war, key)
    text = "\n".join(post.body for post in war.posts)
    assert ("前スレ http" in text, "現在の状況" in text, bool(marks.opening(text))) == (True,) * 3


async def test_in_paste_mode_the_opening_post_is_a_draft(table):
    war = await table(limits=SMALL, posting="paste", calls_apart=True)
    await war.paste()
    await war.paste()
    chatter(war, 26)
    await war.roll(QUIET)
    draft, old = war.drafts[0], war.key
    assert (draft.title, "move URL" in war.status.reason) == ("test その2", True)
    key = war.board.start_thread(draft.title, Submission("gm", draft.name, "", draft.body))
    assert key in await move(war, key)
    while war.drafts:
        await war.paste()
    assert (war.submissions, war.rolls()[0].ok, war.status.call) == (0, True, 3)
    with pytest.raises(BadInput, match="already been"):
        await move(war, old)


async def test_a_stopped_thread_is_the_boards_no(table):
    war = await table(meddle=error("このスレッドは停止されてます"))
    await war.tick()
    assert (war.status.state, war.submissions, len(threads(war))) == ("paused", 1, 1)
    war.meddle = None
    await war.do(play_operations.resume)
    assert war.status.call == 2


async def test_a_second_thread_that_nobody_came_to_gets_no_third(table):
    war = await table(limits=SMALL)
    chatter(war, 30)
    await war.tick()
    war.follow()
    war.dat.unlink()
    await war.tick()
    assert "without a post from a reader" in war.status.reason


async def test_an_ambiguous_answer_is_ruled_on_before_it_moves(table):
    war = await table(limits=SMALL, rulings="ask")
    left = war.status.thread
    war.say("12か34")
    chatter(war, 30)
    await war.tick()
    assert (war.status.thread, "ambiguous" in war.status.reason) == (left, True)
    await war.do(call_operations.rule, "12")
    assert (war.status.thread != left, war.rolls()[0].posted) == (True, 12)


async def test_a_vote_that_meets_the_limit_of_size_is_not_left_open(table):
    war = await table(limits=Limits(interval=0, thread_size=8), settle={"action": "first to 5"})
    await war.roll(QUIET)
    while war.dat.stat().st_size < 8192:
        war.say(("あ" * 100 + "\n") * 2, who=f"artist{war.dat.stat().st_size}")
    await war.tick()
    war.follow()
    assert (len(threads(war)), war.status.call) == (2, len(war.posts))


async def test_it_stops_starting_threads_that_keep_vanishing(table):
    war = await table()
    for key in range(3):
        war.say("支援")
        await war.tick()
        war.dat.unlink()
        await asyncio.sleep(bool(key))  # a key is a second
        await war.tick()
        war.follow()
    assert "vanished" in war.status.reason


async def test_a_move_to_an_unrelated_thread_must_be_meant(table):
    war = await table()
    key = war.board.start_thread("今日の晩ごはん", Submission("stranger", "", "", "何食べた？"))
    with pytest.raises(BadInput, match="--yes"):
        await move(war, key)
    assert war.submissions == 1


async def test_pages_of_the_story_stay_pages_in_the_next_thread(table):
    war = await table(posting="paste")
    while war.drafts:
        await war.paste()
    await war.do(pages.add, ["一", "二", "三"])
    await war.do(pages.send, 3)
    await war.perform(
        operations.MOVE, url=str(Address(war.root, "anka", war.new_thread())), sure=True
    )
    await war.tick()
    with war.gm() as session:
        assert [row.text for row in pages.on_their_way(session)] == ["一", "二", "三"]
