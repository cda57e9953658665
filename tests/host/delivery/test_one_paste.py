"""One paste a call: joined drafts, story in three places, and a board's rules in paste mode."""

import random
from datetime import timedelta

import pytest
from freezegun import freeze_time

from pbp.dice import marks
from pbp.errors import Failure
from pbp.host.gm import draft_panels, operations
from pbp.host.outbox import story
from pbp.post import Limits
from tests.support.rulesets import starter_data
from tests.support.wars import QUIET, camp, campaign

LONG_POSTS = Limits(lines=100, size=8192, interval=0)


def panel(war):
    with war.gm() as session:
        return draft_panels.drafts_panel(session)


async def paste_all(war):
    count = 0
    while war.drafts:
        await war.paste()
        count += 1
    return count


async def pastes_for(war, answers):
    count = 0
    for answer in answers:
        await (war.roll(answer) if isinstance(answer, int) else war.answer(answer))
        count += await paste_all(war)
    return count


async def test_a_quiet_day_is_three_pastes_and_a_battle_four_more(table):
    data = campaign(camp("A"), camp("B", known="met"), camp("C"))
    war = await table(data, LONG_POSTS, posting="paste")
    assert await paste_all(war) == 1
    assert await pastes_for(war, [QUIET, "休息", "誰とも話さない"]) == 3
    assert await pastes_for(war, [QUIET, "襲撃 B", "1", "筋", 0, 1, "誰とも話さない"]) == 3 + 4
    assert (war.war.day, war.topic, {roll.ok for roll in war.rolls()}) == (
        3,
        "tables",
        {True, None},
    )


async def at_a_result(table, **settings):
    war = await table(None, LONG_POSTS, posting="paste", **settings)
    await paste_all(war)
    await war.roll(QUIET)
    return war


async def test_story_goes_above_between_and_below_and_is_cleared_under_any_trip(table):
    war = await at_a_result(table)
    await war.perform(operations.WRITE, before="上の文", between="間の文", after="下の文")
    [preview] = panel(war).previews
    order = [
        preview.form.body.index(each)
        for each in ("上の文", "[roll", "間の文", "【行動】", "下の文")
    ]
    assert order == sorted(order)
    call = await war.answer(preview.form.body, who="gm", name=preview.form.name)
    assert (war.status.call, panel(war).has_story) == (call, False)

    await war.perform(operations.WRITE, before="本編の続きを、別のトリップで先に投下する。")
    await war.answer(
        "本編の続きを、別のトリップで先に投下する。", who="phone", name="作者#another key"
    )
    assert not panel(war).has_story


async def test_a_draft_is_split_and_joined_and_a_setting_keeps_them_apart(table):
    war = await at_a_result(table)
    [joined] = war.drafts
    await war.perform(operations.SPLIT)
    assert [("[roll" in each.body, "【行動】" in each.body) for each in war.drafts] == [
        (True, False),
        (False, True),
    ]
    await war.perform(operations.JOIN)
    assert war.drafts == [joined]
    await paste_all(war)
    await war.restart(calls_apart=True)
    await war.answer("休息")
    assert len(war.drafts) == 2


async def test_a_draft_that_has_been_copied_is_joined_to_nothing(table):
    war = await at_a_result(table)
    await war.perform(operations.SPLIT)
    await war.perform(operations.COPIED, serial=panel(war).previews[0].serial)
    assert panel(war).copied
    with pytest.raises(Failure):
        await war.perform(operations.JOIN)


async def test_the_name_is_asked_for_only_when_it_changes(table):
    war = await at_a_result(table)
    changes = []
    for answer in ("休息", "誰とも話さない", None):
        await paste_all(war)
        if answer:
            await war.answer(answer)
            changes.append(panel(war).previews[0].new_name)
    # The action's call has a roll's trip, the talk's the usual one, and the tables' a roll's again.
    assert changes == [True, True]
    await war.restart(dice="digest")
    await pastes_for(war, [QUIET])
    await war.answer("休息")
    assert not panel(war).previews[0].new_name


async def test_without_ids_the_opening_keeps_the_usual_trip(table):
    war = await table(posting="paste", reading="feed")
    await war.perform(
        operations.FEED,
        file=operations.Upload(
            "thread", "1 ：名無し：2027/01/01(金) 21:00:00.00\n立てた\n".encode()
        ),
    )
    opening, call = war.drafts[-2:]
    assert (bool(marks.opening(opening.body)), marks.opening(call.body)) == (True, None)
    assert (opening.name != call.name, panel(war).can_join) == (True, False)


async def test_posting_every_page_buries_no_result_and_can_be_stopped(table):
    war = await table(None, LONG_POSTS, posting="paste", author="作者#story key")
    await paste_all(war)
    with war.gm() as session:
        session.store.put_pages(["一", "二", "三"])
    await war.perform(operations.SEND, count=3)
    assert war.drafts[0].name == "作者#story key"
    await war.paste()
    await war.answer("42")
    assert "[roll" in war.drafts[0].body
    await war.perform(operations.STOP)
    with war.gm() as session:
        assert (session.store.pages(), story.preview(session, None)) == (["二", "三"], [])


async def test_posting_every_page_stops_at_one_that_makes_a_call(table):
    war = await table(posting="paste")
    with war.gm() as session:
        session.store.put_pages(["一", "どうする？ ↓1", "三"])
    assert (await war.perform(operations.SEND, count=3)).remark.facts == {"page": 2}
    with war.gm() as session:
        assert session.store.pages() == ["三"]


async def test_an_undo_of_a_result_that_is_still_a_draft_does_not_say_that_it_was_taken(table):
    war = await table(campaign(step="action"), LONG_POSTS, posting="paste")
    await paste_all(war)
    await war.answer("休息")
    await war.perform(operations.UNDO, place=None)
    assert ["を採用" in each.body for each in war.drafts] == [False]


@pytest.mark.parametrize("seed", range(3))
async def test_a_gm_who_heeds_the_screen_is_never_refused(table, seed):
    """The board is a new 0ch+ one: 24 lines, 10 s between posts, and at most 5 of the last 7."""
    chance, waits = random.Random(seed), 0
    with freeze_time("2027-01-01 12:00", real_asyncio=True) as clock:
        data = starter_data("grail") | {"days": 3}
        war = await table(data, Limits(in_a_row=5), posting="paste")
        for turn in range(400):
            if (drafts := panel(war)).not_before:
                clock.move_to(drafts.not_before)
            if war.status.state == "finished":
                break
            if drafts.previews and not drafts.objection:
                await war.paste()  # which raises if the board refuses
                continue
            waits += bool(drafts.objection and not war.status.call)
            clock.tick(timedelta(seconds=1))
            answer = chance.choice(["1 42", "2 77", "63", "3", "1"])
            await war.answer("支援" if drafts.previews else answer, who=f"reader{turn}")
    assert (war.status.state, war.report().fails) == ("finished", False)
    assert waits <= 2
