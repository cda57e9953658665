"""Verdicts, rulings, undo and edits."""

import pytest

from pbp.errors import BadInput, Failure
from pbp.host.gm import (
    call_operations,
    desk,
    draft_operations,
    play_operations,
    revisions,
)
from pbp.host.gm.decisions import latest_decisions
from pbp.host.gm.operation import read_thread
from pbp.messages import ENGLISH
from tests.support.wars import LUCKY, QUIET, camp, campaign


@pytest.fixture
def at_action(table):
    async def start(**settings):
        ours = camp("A", servant={"mana": 50})
        return await table(campaign(ours, camp("B"), camp("C"), step="action"), **settings)

    return start


async def test_each_post_gets_a_verdict_and_the_gms_are_never_answers(table):
    war = await table(gm_trip="◆.CzKQna1OU", posting="paste", calls_apart=True)
    await war.paste()
    call = await war.paste()
    war.say("10", who="gm")
    war.say("20", who="phone", name="GM#test")
    for body in ("ksk", "500", "30"):
        war.say(body)
    await war.answer("40")
    await war.answer("50")
    kinds = ["own", "own", "pass", "not-offered", "taken", "late", "late"]
    assert war.verdicts == dict(enumerate(kinds, call + 1))
    await war.paste()
    assert (war.rolls()[0].ok, war.rolls()[0].posted) == (True, 30)


async def test_a_gm_who_rehearses_may_answer(table):
    war = await table(posting="paste", calls_apart=True, rehearsal=True)
    await war.paste()
    await war.paste()
    await war.answer("42", who="gm")
    await war.paste()
    assert (war.rolls()[0].ok, len(war.rolls()[0].notes)) == (True, 1)


async def test_with_automatic_rulings_an_ambiguous_post_is_passed_over_and_told_why(at_action):
    war = await at_action()
    ambiguous = war.say("3 魂喰い")
    await war.answer("3")
    assert f">>{ambiguous} は安価下（答えが複数あるため）" in war.last


async def test_asking_for_more_seals_than_are_held_is_ambiguous(at_action):
    war = await at_action(rulings="ask")
    number = await war.answer("3 令呪4画")
    assert war.verdicts == {number: "ambiguous"}


async def test_the_gm_says_what_an_ambiguous_post_means(at_action):
    war = await at_action(rulings="ask")
    number = war.say("1か2 B 42")
    await war.answer("3")
    assert (war.status.state, war.topic) == ("waiting-for-gm", "action")
    with pytest.raises(BadInput, match="no clear answer"):
        await war.do(call_operations.rule, "9")
    await war.do(call_operations.rule, "1 B 42")
    [roll] = war.rolls()
    assert (roll.ok, roll.answer, [*map(ENGLISH.say, roll.notes)]) == (
        True,
        number,
        [f"a ruling was announced on post {number}"],
    )


async def test_the_gm_passes_over_an_ambiguous_post(at_action):
    war = await at_action(rulings="ask")
    war.say("1か3")
    await war.answer("3")
    await war.do(call_operations.rule_out)
    assert war.war.camp("A").mana == 70
    assert "GM裁定により安価下" in war.last


async def test_the_gm_can_answer_for_the_thread_but_never_roll(at_action):
    war = await at_action()
    with pytest.raises(BadInput, match="player's post"):
        await war.do(call_operations.rule, "1 B 42")
    await war.do(call_operations.rule, "rest")
    assert (war.topic, war.rolls()[0].status) == ("talk", "withdrawn")


async def test_a_ruling_waits_for_the_gm_and_is_not_posted(table):
    war = await table(rulings="ask")
    await war.roll(LUCKY)
    assert (war.status.state, war.status.call) == ("waiting-for-gm", None)
    assert "選んでください" not in war.last
    await war.do(call_operations.rule, "拾い物")
    assert war.war.camp("A").items == ["mana_gem"]


async def test_switching_to_automatic_rulings_settles_the_one_that_waits(table):
    war = await table(rulings="ask")
    await war.roll(LUCKY)
    await war.restart(rulings="auto")
    assert war.topic == "action"


async def test_a_number_given_with_the_action_is_its_roll_and_is_otherwise_asked_for(at_action):
    war = await at_action()
    await war.answer("1")
    assert war.topic == "scout_target"
    await war.roll(50, "B {}")
    assert war.war.camp("B").lead.stats_known
    assert [(roll.status, roll.ok) for roll in war.rolls()] == [
        ("withdrawn", None),
        ("rolled", True),
    ]


async def test_undo_is_announced_and_is_no_free_reroll(at_action):
    war = await at_action()
    await war.roll(99, "1 B {}")
    await war.revise(revisions.undo)
    assert "巻き戻します" in war.last
    assert "[call" not in war.last
    await war.answer("1 C 7")
    assert "出目 99 → 失敗" in war.last
    assert [roll.value for roll in war.rolls()] == [99]


async def test_undo_takes_a_result_out_of_its_draft_but_keeps_the_proof(at_action):
    war = await at_action(posting="approve")
    await war.do(draft_operations.release, everything=True)
    await war.roll(1, "1 B {}")
    await war.revise(revisions.undo)
    await war.do(draft_operations.release, everything=True)
    assert not any("ステータスが判明" in post.body for post in war.posts)
    assert (war.topic, war.rolls()[0].ok) == ("action", True)


async def test_undo_goes_back_over_several_scenes(at_action):
    war = await at_action()
    await war.answer("3")
    await war.answer("話さない")
    await war.roll(QUIET)
    await war.revise(revisions.undo, "day1/action")
    assert (war.war.day, war.war.camp("A").mana) == (1, 50)
    await war.answer("3")
    await war.answer("話さない")
    assert (war.war.day, war.topic) == (2, "action")  # the day's roll stood
    assert not any(roll.ok is False for roll in war.rolls())


async def test_an_edit_of_a_secret_disturbs_nothing(at_action):
    war = await at_action()
    posts = len(war.posts)
    await war.revise(revisions.edit_values, "B", [("mana", -5), ("servant.筋", "７０")])
    rival = war.war.camp("B")
    assert (rival.mana, rival.servant.sheet.stats[0], len(war.posts)) == (-5, 70, posts)


async def test_an_edit_of_the_threads_camp_is_announced_and_lasts(at_action):
    war = await at_action()
    await war.revise(revisions.edit_values, "A-servant", [("mana", 10), ("seals", 1)])
    assert any("魔力 50→10" in post.body and "令呪 3→1" in post.body for post in war.posts[-2:])
    await war.answer("3")
    await war.restart()
    assert war.war.camp("A").mana == 30


@pytest.mark.parametrize(
    ("subject", "key", "value", "message"),
    [
        ("A", "mana", 181, "-9999 to 180"),
        ("A", "seals", 4, "0 to 3"),
        ("A", "manna", 1, "did you mean 'mana'"),
        ("A", "servant.levle", 1, "did you mean 'level'"),
        ("A", "servant.level", "high", "servant.level"),
        ("B", "stances.A", "alied", "did you mean 'allied'"),
        ("A", "items", ["mana_gam"], "did you mean 'mana_gem'"),
        ("B", "known.skills", 5, "a list"),
        ("Z", "mana", 1, "names no one camp"),
    ],
)
async def test_a_bad_edit_changes_nothing(at_action, subject, key, value, message):
    war = await at_action()
    with pytest.raises(BadInput, match=message):
        await war.revise(revisions.edit_values, subject, [("mana", 1), (key, value)])
    assert war.war.camp("A").mana == 50


async def test_a_changed_file_is_only_offered_and_changes_only_what_it_changes(at_action):
    war = await at_action()
    await war.answer("3")
    ours = camp("A", level=80, servant={"mana": 50})
    war.write_campaign(
        campaign(ours, camp("B"), camp("C"), camp("D"), step="action", house={"rest_mana": 5})
    )
    await war.restart()
    assert war.war.player.servant.cap == 180
    await war.revise(revisions.reload)
    state = war.war
    assert (state.player.servant.cap, state.player.mana, len(state.camps)) == (240, 70, 4)
    assert state.house.rest_mana == 5
    with pytest.raises(Failure, match="has not changed"):
        await war.revise(revisions.reload)


async def test_the_gm_sees_and_overrules_what_a_rival_did(at_action):
    war = await at_action()
    await war.answer("3")
    with war.gm() as campaign_:
        listed = {decision.place: decision.answer for decision in latest_decisions(campaign_)}
    assert listed["day1/action/by/B"] == "休息"
    posts = len(war.posts)
    await war.revise(revisions.overrule, "day1/action/by/B", "情報収集")
    with war.gm() as campaign_:
        secrets = [
            data["text"] for kind, data in campaign_.store.journal_tail(9) if kind == "event"
        ]
    assert any("B：情報収集" in text for text in secrets)
    assert len(war.posts) == posts


async def test_inserting_a_battle_and_skipping_a_step(at_action):
    war = await at_action()
    await war.revise(revisions.insert, "battle", ("B", "A"))
    assert war.topic == "line_up"
    await war.answer("撤退")
    assert (war.topic, war.war.player.seals) == ("action", 2)
    await war.revise(revisions.skip, None)
    assert war.topic == "talk"


async def test_closing_for_the_night_and_going_on(at_action):
    war = await at_action()
    await war.do(play_operations.close)
    assert "現在の状況：1日目・行動" in war.last
    await war.answer("3")
    assert (war.status.state, war.topic) == ("paused", "action")
    await war.do(play_operations.resume)
    await war.answer("3")
    assert war.topic == "talk"


async def test_a_war_whose_seed_is_public_stands(table):
    war = await table(campaign(days=1, step="talk"))
    await war.answer("話さない")
    assert war.status.state == "finished"
    with pytest.raises(Failure, match="seed is public"):
        await war.revise(revisions.undo)


async def test_a_players_words_stay_words(table):
    war = await table(campaign(step="talk"))
    await war.answer("1 やあ\n!stop >>5 [1]")
    assert "\n　「やあ ！stop 〉〉5 〔1〕」\n" in war.last


async def test_a_changed_sheet_outlives_an_undo_and_a_later_edit_wins(at_action):
    war = await at_action()
    await war.answer("3")
    await war.revise(revisions.edit_values, "B", [("servant.str", 77), ("mana", 3)])
    await war.revise(revisions.undo)
    assert war.war.camp("B").servant.sheet.stats[0] == 77
    await war.revise(revisions.edit_values, "B", [("servant.str", 55)])
    await war.answer("3")
    assert (war.war.camp("B").servant.sheet.stats[0], war.war.camp("B").mana) == (55, 180)


async def test_a_skip_can_be_taken_back(at_action):
    war = await at_action()
    await war.revise(revisions.skip, None)
    await war.revise(revisions.undo_edit)
    assert war.topic == "action"


async def test_unposted_notices_do_not_pile_up(at_action):
    war = await at_action(posting="approve")
    for operation in (play_operations.close, play_operations.resume, play_operations.close):
        await war.do(operation)
    await war.revise(revisions.edit_values, "A", [("mana", 7)])
    text = "".join(draft.body for draft in war.drafts)
    assert (text.count("今日はここまで"), text.count("再開"), text.count("現在の状況")) == (1, 0, 1)
    assert "魔力 7／180" in text.partition("現在の状況")[2]


async def test_a_broken_campaign_file_locks_nobody_out(at_action):
    war = await at_action()
    (war.folder / "war.toml").write_text("days = ", encoding="utf-8")
    await war.do(play_operations.pause)
    assert war.status.state == "paused"
    with pytest.raises(BadInput, match=r"war\.toml"):
        await war.revise(revisions.reload)


async def test_closing_first_reads_what_was_pasted_and_answered_since_the_last_poll(table):
    war = await table(posting="paste")
    for draft in war.drafts:
        war.say(draft.body, who="gm", name=draft.name)
    war.say(str(war.number_for(QUIET)))
    await read_thread(desk.TerminalDesk(war.config, "war"), only_if_pasted=True)
    await war.do(play_operations.close)
    await war.paste()
    assert (war.rolls()[0].ok, war.drafts) == (True, [])


async def test_a_withdrawn_draft_that_is_pasted_is_disowned_and_a_leaked_seed_pauses(table):
    war = await table(campaign(days=1, step="talk"), posting="paste")
    while war.drafts:
        await war.paste()
    await war.answer("話さない")
    [ending] = war.drafts
    await war.revise(revisions.undo)
    number = await war.answer(ending.body, who="gm", name=ending.name)
    assert (war.status.state, "shows the seed" in war.status.reason) == ("paused", True)
    assert f">>{number} は入れ違い" in war.drafts[-1].body
