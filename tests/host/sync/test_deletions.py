"""Posts that the board deletes, edits or renumbers after they were read."""

import re
from dataclasses import replace
from datetime import timedelta

import pytest
from freezegun import freeze_time

from pbp.boards.dat import parse_file
from pbp.dice import marks
from pbp.host.gm import call_operations, views
from pbp.host.sync.deletions import align
from tests.boards.test_captures import SERVERS, payload
from tests.support.threads import dat_line
from tests.support.wars import QUIET

BOTH_WAYS = pytest.mark.parametrize("shifting", [False, True])


def lost(war):
    with war.gm() as opened:
        return [(fate, post.body) for _, fate, post in views.lost_posts(opened)]


@pytest.mark.parametrize("server", SERVERS)
def test_posts_are_followed_through_a_real_servers_deletions(reference, server):
    before, in_place, shifted = (
        parse_file(payload(reference, server, n)).posts for n in (50, 52, 53)
    )
    assert align(before, in_place) == {n: n for n in range(1, len(before) + 1)}
    moved = align(in_place, shifted)
    [gone] = {post.number for post in in_place} - set(moved)
    assert moved == {p.number: p.number - (p.number > gone) for p in in_place if p.number != gone}


@BOTH_WAYS
async def test_a_settled_roll_stands_when_its_answer_goes(table, shifting):
    war = await table()
    war.say("こんばんは")
    answer = await war.roll(QUIET)
    said, topic = war.posts[answer - 1].body, war.topic
    war.delete(answer, shifting=shifting)
    await war.tick()
    assert (war.topic, war.status.call, lost(war)) == (topic, 5 - shifting, [("deleted", said)])
    assert f"The board deleted post {answer}" in war.status.reason
    await war.roll(10, "1 B {}")
    assert [roll.ok for roll in war.rolls()] == [None, True]


async def test_a_ruling_goes_with_its_post_when_numbers_shift(table):
    war = await table(rulings="ask", settle={"tables": "↓1"})
    war.say("雑談")
    await war.answer("12か34")
    await war.do(call_operations.rule_out)
    war.delete(3, shifting=True)
    await war.tick()
    assert (war.status.state, "番号がずれました" in war.alerts) == ("running", True)
    await war.roll(QUIET)
    assert war.rolls()[0].answer == 4


@BOTH_WAYS
async def test_a_deleted_call_is_called_again_and_its_proof_restated(table, shifting):
    war = await table()
    await war.roll(QUIET)
    war.say("支援")
    war.delete(4, shifting=shifting)
    await war.tick()
    assert (war.status.call, "再安価" in war.alerts) == (6 - shifting, True)
    await war.roll(10, "1 B {}")
    assert [roll.ok for roll in war.rolls() if roll.status == "rolled"] == [True, True]


async def test_it_stops_when_its_call_keeps_being_deleted(table):
    war = await table()
    for _ in range(3):
        war.delete(war.status.call)
        await war.tick()
    assert (war.status.state, war.submissions) == ("paused", 3)


async def test_a_caches_old_copy_is_no_deletion(table):
    war = await table()
    old = war.dat.read_bytes()
    await war.roll(QUIET)
    current = war.dat.read_bytes()
    war.dat.write_bytes(old)
    await war.tick()
    war.dat.write_bytes(current)
    await war.tick()
    assert (war.alerts, war.status.call, war.submissions) == ("", 4, 2)


async def test_an_edit_of_the_same_size_is_found_by_the_recheck(table):
    with freeze_time("2027-01-01", real_asyncio=True) as clock:
        war = await table(recheck="5m")
        war.say("こんばんは")
        await war.answer("支援")
        war.dat.write_bytes(
            war.dat.read_bytes().replace("ばんは".encode("cp932"), "にちは".encode("cp932"))
        )
        await war.tick()
        assert lost(war) == []
        clock.tick(timedelta(minutes=5))
        await war.tick()
    assert (lost(war), "書き換え" in war.alerts) == ([("edited", "こんばんは")], True)


@pytest.mark.parametrize("excuse", ["\\g<0> [gone {stamp}]", "\\g<0>"])
@pytest.mark.parametrize("anchor", ["&gt;&gt;3 ", "&gt;&gt;DeletedRes ", "&gt;&gt;4 "])
async def test_a_deletion_is_no_excuse_while_the_answer_is_there(table, excuse, anchor):
    war = await table()
    await war.roll(QUIET)
    answer, text = war.posts[2], war.dat.read_text(encoding="cp932")
    text = text.replace(f"<> {answer.body} <>", f"<> {int(answer.body) + 1} <>")
    text = text.replace(f"&gt;&gt;3 {answer.stamp}", f"{anchor}{answer.stamp}")
    war.dat.write_text(
        re.sub(r"\[roll .*?\]", excuse.format(stamp=answer.stamp), text), encoding="cp932"
    )
    assert war.rolls()[0].ok is False


async def test_a_result_that_vanishes_after_the_bot_has_gone_fails_nothing(table):
    war = await table()
    await war.roll(QUIET)
    await war.roll(10, "1 B {}")
    war.delete(4, shifting=True)
    assert [roll.ok for roll in war.rolls()] == [None, None]


async def test_a_key_that_is_used_again_fails(table):
    war = await table()
    await war.roll(QUIET)
    [proof] = marks.reveals(war.last)
    again = str(replace(proof, call=4, answer=5, stamp="00:00:00.00"))
    with war.dat.open("ab") as dat:
        dat.write(f"{dat_line(again, war.posts[-1].id)}\n".encode("cp932"))
    assert [roll.ok for roll in war.rolls() if roll.status == "rolled"] == [True, False]
