"""A war whose GM has chosen how its calls are settled."""

from datetime import timedelta

import pytest

from pbp.errors import BadInput, Failure
from pbp.games.registry import read_campaign
from pbp.host.gm import call_operations, views
from pbp.host.settings.customs import check_against_game
from tests.host.calls.test_deadlines import clock, watch  # noqa: F401
from tests.support.wars import QUIET, camp, campaign


def vote(war, *ballots):
    return [war.say(ballot, who=f"voter{n}") for n, ballot in enumerate(ballots)]


async def test_actions_by_a_vote_and_rolls_by_the_next_post(table):
    war = await table(
        campaign(camp("A", servant={"mana": 100}), camp("B"), camp("C"), step="action"),
        settle={"action": "↓1～5 多数決"},
    )
    assert "↓1～5 多数決" in war.last
    assert "[call" not in war.last
    vote(war, "3", "1 B 42", "情報収集", "ksk")
    await war.tick()
    assert war.topic == "action"
    assert "1番「情報収集」2票" in gm_sees(war)
    await war.answer("1 令呪", who="last")
    assert "1番「情報収集」3票　／　3番「休息」1票" in "".join(post.body for post in war.posts[-2:])
    # The one voter who named a target gave it, and the one who wanted a seal spent was outvoted.
    assert (war.topic, war.war.player.seals) == ("chance", 3)
    await war.roll(1)
    assert [(roll.ok, roll.value) for roll in war.rolls()] == [(True, 1)]


def gm_sees(war):
    with war.gm() as campaign:
        return views.overview(campaign).question


async def test_a_tie_goes_to_a_runoff_which_cannot_tie(table):
    war = await table(campaign(step="action"), settle={"choice": "↓2まで多数決"}, tie="runoff")
    vote(war, "3", "6")
    await war.tick()
    assert "決選投票 ↓1～3 多数決\n3．休息\n6．その他" in war.last
    *_, outsider = vote(war, "6", "3", "1")
    await war.tick()
    assert war.topic == "free_action"
    assert outsider < war.status.call


async def test_a_tie_can_wait_for_the_gm(table):
    war = await table(campaign(step="action"), settle={"action": "↓1-2 vote"}, tie="gm")
    vote(war, "3", "6")
    await war.tick()
    assert "is tied" in war.status.reason
    with pytest.raises(BadInput, match="answers that tied"):
        await war.do(call_operations.rule, "1")
    await war.do(call_operations.rule, "その他")
    assert war.topic == "free_action"


async def test_the_gm_reads_an_ambiguous_ballot_and_the_count_goes_on(table):
    war = await table(campaign(step="action"), settle={"action": "↓1-3 vote"}, rulings="ask")
    *_, unclear = vote(war, "3", "6", "3か6")
    await war.tick()
    assert f"post {unclear} is ambiguous" in war.status.reason
    await war.do(call_operations.rule, "6")
    assert (war.topic, "6番「その他」2票" in war.last) == ("free_action", True)


async def test_a_timed_vote_closes_by_the_clock_and_can_be_extended(clock, table):  # noqa: F811
    war = await table(campaign(step="action"), settle={"action": "vote for 3 minutes"})
    vote(war, "3")
    await watch(war, clock, 2)
    await war.do(call_operations.extend, timedelta(minutes=2))
    assert "21:05まで延長" in war.last
    await watch(war, clock, 2)
    war.say("6", who="a"), war.say("6", who="b")
    clock.tick(timedelta(hours=1))  # the bot sleeps, and the stamps still say who was in time
    vote(war, "3", "3", "3")
    await war.restart()
    assert war.topic == "free_action"


async def test_a_timed_vote_closes_with_no_post_after_it(clock, table):  # noqa: F811
    war = await table(campaign(step="action"), settle={"action": "vote for 2 minutes"})
    vote(war, "6")
    await watch(war, clock, 2)
    assert war.topic == "action"
    await watch(war, clock, 1)
    assert war.topic == "free_action"


async def test_a_vote_that_never_fills_is_counted_at_the_deadline_or_by_the_gm(clock, table):  # noqa: F811
    settings = {"settle": {"choice": "↓1-9 vote", "text": "first to 5"}, "deadline": "1m"}
    war = await table(campaign(step="action"), on_deadline="default", **settings)
    with pytest.raises(Failure, match="nothing to count"):
        await war.do(call_operations.count)
    vote(war, "6")
    await watch(war, clock, 2)
    assert war.topic == "free_action"
    vote(war, "教会へ", "山へ", "山へ！")
    await war.tick()
    await war.do(call_operations.count)
    assert "「山へ」2票" in "".join(post.body for post in war.posts[-3:])


async def test_an_extension_puts_off_the_reminder_and_ends_being_overdue(clock, table):  # noqa: F811
    war = await table(deadline="2m", on_deadline="gm")
    await war.do(call_operations.extend, timedelta(minutes=3))
    await watch(war, clock, 4)
    assert "募集中" not in war.last
    await watch(war, clock, 3)
    assert "overdue" in war.status.reason
    await war.do(call_operations.extend, timedelta(minutes=5))
    await watch(war, clock, 4)
    assert war.status.state == "running"
    await watch(war, clock, 1)
    assert "overdue" in war.status.reason


async def test_a_repeat_winner_is_passed_over_and_the_roll_still_verifies(table):
    war = await table(repeat_winner="skip")
    await war.roll(QUIET)
    again = await war.answer("1 B 50")
    assert war.verdicts[again] == "repeat-winner"
    await war.answer("1 B 60", who="another")
    assert f">>{again} は連取り" in "".join(post.body for post in war.posts[again:])
    assert [(roll.ok, roll.posted) for roll in war.rolls() if roll.status == "rolled"][1:] == [
        (True, 60)
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"settle": {"acton": "↓1"}}, "did you mean 'action'"),
        ({"settle": {"result": "↓1-3 vote"}}, "one post makes a roll"),
        ({"dice": "seconds"}, 'use "trip"'),
    ],
)
async def test_a_setting_that_the_game_cannot_keep(table, settings, message):
    war = await table(**settings)
    entry = war.config.entry("war")
    with pytest.raises(BadInput, match=message):
        check_against_game(entry, read_campaign(entry.file))
