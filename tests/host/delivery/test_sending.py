"""The three posting modes, and what the outbox does with each kind of reply."""

from datetime import timedelta

import pytest
from aiohttp import web
from freezegun import freeze_time

from pbp.boards.dat import parse_file
from pbp.dice import keys
from pbp.errors import Failure
from pbp.host.gm import draft_operations, play_operations
from pbp.messages import ENGLISH
from pbp.post import Limits
from pbp.verify.report import verify
from tests.support.table import error, page
from tests.support.wars import QUIET, campaign

ART = "　 ∧＿∧\n　（ ´∀｀）＜ 1．それでは始めよう\n"


async def test_auto_puts_a_result_and_the_next_call_in_one_post(table):
    war = await table()
    answer = await war.roll(QUIET)
    assert war.posts[-1].number == answer + 1 == war.status.call
    assert "何も起こらない" in war.last
    assert "【行動】" in war.last
    assert [roll.ok for roll in war.rolls()] == [True, None]


async def test_paste_sends_nothing_and_knows_its_post_inside_art(table):
    war = await table(posting="paste", calls_apart=True, accept_terms=False)
    assert (war.status.state, war.status.call, len(war.drafts)) == ("waiting-for-gm", None, 2)
    await war.paste()
    call = await war.paste(ART, "\nさて、どうなるか。")
    assert (war.status.state, war.status.call) == ("running", call)
    await war.roll(QUIET)
    result, next_call = war.drafts
    assert ("[roll" in result.body, "↓1" in result.body, "↓1" in next_call.body) == (
        True,
        False,
        True,
    )
    await war.paste(ART)
    assert (war.submissions, war.rolls()[0].ok) == (0, True)


async def pasted(table, **slip):
    war = await table(posting="paste", calls_apart=True)
    await war.paste()
    await war.paste(**slip)
    return war


async def test_a_forgotten_trip_leaves_the_roll_standing_and_is_said(table):
    war = await pasted(table, name=lambda name: "GM")
    await war.roll(QUIET)
    await war.paste()
    assert "トリップが鍵と一致しません" in war.last
    assert war.rolls()[0].ok
    assert "digest binds" in ENGLISH.say(war.rolls()[0].notes[0])


async def test_a_key_that_shows_is_withdrawn_and_called_again(table):
    war = await pasted(table, name=lambda name: name.replace("#", " "))
    await war.answer("50")
    while war.drafts:
        await war.paste()
    await war.roll(QUIET)
    await war.paste()
    assert [(roll.status, roll.ok) for roll in war.rolls()] == [
        ("withdrawn", None),
        ("rolled", True),
    ]


async def test_a_second_copy_opens_nothing(table):
    war = await table(posting="paste", calls_apart=True)
    await war.paste()
    [draft] = war.drafts
    first = await war.paste()
    await war.answer(draft.body + "\n", who="phone", name=draft.name)
    assert (war.status.call, war.verdicts) == (first, {first + 1: "own"})


async def test_approve_holds_each_draft(table):
    war = await table(posting="approve", calls_apart=True)
    assert (war.submissions, war.status.state) == (0, "waiting-for-gm")
    await war.do(draft_operations.release)
    assert (war.submissions, war.status.state) == (1, "waiting-for-gm")
    await war.do(draft_operations.release)
    await war.roll(QUIET)
    assert (war.submissions, len(war.drafts)) == (2, 2)
    await war.do(draft_operations.release, everything=True)
    assert (war.submissions, war.status.state) == (4, "running")
    with pytest.raises(Failure, match="no draft"):
        await war.do(draft_operations.release)


async def test_nothing_is_sent_until_the_terms_are_accepted(table):
    war = await table(accept_terms=False)
    assert (len(war.posts), war.status.state) == (1, "paused")
    assert "accept_terms" in war.status.reason
    await war.restart(accept_terms=True)
    assert war.status.call == 2


async def test_a_result_is_split_to_fit_and_the_key_goes_with_the_call(table):
    war = await table(limits=Limits(lines=6, size=600, line_size=130, interval=0))
    await war.roll(QUIET)
    assert war.submissions == len(war.posts) - 2 > 4
    with war.gm() as opened:
        assert war.posts[-1].trip == keys.trips_of(opened.key)[0]
    await war.roll(10, "1 B {}")
    assert [roll.ok for roll in war.rolls()] == [True, True]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (page("■ Captcha認証 ■"), "captcha"),
        (page("ＥＲＲＯＲ！", "ＥＲＲＯＲ - 594 だめです"), "banned"),
        (page("Checking your browser"), "does not know"),
        (page("■ 書き込み確認 ■"), "confirmation"),
        (error("読取専用"), "読取専用"),
    ],
)
async def test_a_refusal_pauses_with_the_text_kept(table, reply, reason):
    war = await table(meddle=reply)
    tries = war.submissions
    await war.tick()
    assert (war.status.state, war.submissions) == ("paused", tries)
    assert reason in war.status.reason
    assert "【ランダムイベント】" in war.drafts[0].body


async def test_resuming_after_a_captcha(table):
    war = await table(meddle=page("■ Captcha認証 ■"))
    war.meddle = None
    await war.do(play_operations.resume)
    assert war.status.call == 2


async def test_a_504_after_the_post_was_stored_doubles_nothing(table):
    async def lose_the_reply(request, handler):
        await handler(request)
        return web.Response(status=504)

    war = await table(meddle=lose_the_reply, resend_after="1ms")
    await war.restart()
    assert (war.submissions, war.status.call) == (1, 2)


async def test_a_post_that_never_shows_is_resent_unchanged_and_then_pauses(table):
    bodies = []

    async def swallow(request, handler):
        bodies.append((await request.read()).partition(b"&FROM")[2])
        return await page("書きこみました。")(request, handler)

    with freeze_time("2027-01-01", real_asyncio=True) as clock:
        war = await table(meddle=swallow, resend_after="60s")
        for seconds, tries in ((59, 1), (1, 2), (60, 3), (60, 3)):
            clock.tick(timedelta(seconds=seconds))
            await war.tick()
            assert len(bodies) == tries
    assert (len(set(bodies)), war.status.state) == (1, "paused")


async def test_after_too_many_posts_in_a_row_it_waits_for_somebody_else(table):
    war = await table(meddle=error("連続投稿ですか？？"))
    await war.tick()
    assert (war.submissions, war.status.state) == (1, "running")
    war.meddle = None
    await war.answer("支援")
    assert war.status.call == 3


@pytest.fixture
def waits(monkeypatch):
    """What the bot would sleep before each post, on a clock that stands still."""
    asked = []

    async def sleep(seconds):
        asked.append(round(seconds))

    monkeypatch.setattr("pbp.host.delivery.throttle.sleep", sleep)
    with freeze_time("2027-01-01", real_asyncio=True):
        yield asked


async def test_posts_keep_the_boards_interval_even_across_a_restart(table, waits):
    war = await table(post_interval="0s")
    war.board.limits = Limits(interval=30)
    del war.settings["post_interval"]
    war.say(str(war.number_for(QUIET)))
    await war.restart()
    assert waits[-1] == 30 + 2


async def test_told_that_it_is_too_soon_it_waits_and_stops_short_of_a_ban(table, waits):
    war = await table(meddle=page("ＥＲＲＯＲ！", "ＥＲＲＯＲ - 593 45 sec たたないと書けません。"))
    for _ in range(5):
        await war.tick()
    assert (waits[1:], war.submissions, war.status.state) == ([47, 47], 3, "paused")


async def test_a_mistyped_thread_can_be_mended(table):
    war = await table(posting="paste", calls_apart=True)
    war.key = war.new_thread()
    await war.restart()
    await war.paste()
    assert await war.paste() == war.status.call


async def test_an_empty_poll_writes_nothing(table):
    war = await table()
    wal = war.config.state / "war.db-wal"
    written = wal.read_bytes()
    await war.tick()
    assert wal.read_bytes() == written


async def test_a_call_pasted_again_with_its_trip_still_verifies(table):
    war = await table(posting="paste", calls_apart=True)
    await war.paste()
    [call] = war.drafts
    await war.paste(name=lambda name: "GM")
    await war.roll(QUIET)
    war.say("失礼\n" + call.body, who="phone", name=call.name)
    await war.answer("77")
    await war.paste()
    assert (war.rolls()[0].ok, war.rolls()[0].value) == (True, QUIET)


async def test_a_proof_carried_to_the_next_thread_fails_nothing_there(table):
    war = await table(campaign(step="action"), posting="approve", calls_apart=True)
    await war.do(draft_operations.release, everything=True)
    await war.roll(10, "1 B {}")
    war.key = war.new_thread()
    await war.restart()
    await war.do(draft_operations.release, everything=True)
    assert [roll.ok for roll in war.rolls()] == [True]
    assert verify([parse_file(war.dat.read_bytes())]).rolls[0].ok is None
