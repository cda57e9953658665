"""The GM corrects how a call was understood, and which post it took."""

from datetime import timedelta

import pytest

from pbp.anchors import written_calls
from pbp.anchors.calls.questions import Said
from pbp.dice.trips import trip
from pbp.errors import BadInput
from pbp.games.call_text import fields_of
from pbp.host.calls.orders import order_roll
from pbp.host.gm import call_operations, operations, revisions, thread_view
from pbp.host.gm.call_terms import set_terms
from pbp.host.gm.drafted import drafted_calls
from pbp.host.outbox import story as gms_story
from pbp.localboard.board import Submission
from pbp.post import Limits
from tests.host.calls.test_written import FREE, KEY, LIST, write
from tests.host.sync.test_next_thread import chatter
from tests.host.sync.test_pasting import paste_all
from tests.support.table import Table
from tests.support.wars import QUIET

TABLE = "01-50 失敗\n51-00 成功"


@pytest.fixture
def free(table):
    return lambda **settings: table(FREE, gm_trip=trip(KEY), **settings)


def drafted(story):
    return "\n".join(draft.body for draft in story.drafts)


async def settled(free, posting, *answers):
    story = await free(posting=posting)
    await paste_all(story)
    call = write(story, f"{LIST}↓1")
    posts = [story.say(answer, who=f"reader{n}") for n, answer in enumerate(answers)]
    await story.tick()
    return story, call, posts


async def test_another_post_replaces_a_result_that_is_still_a_draft(free):
    story, _, [first, second] = await settled(free, "paste", "1", "2")
    await story.do(call_operations.rule, None, second)
    assert f"採用　>>{second} 2番" in drafted(story)
    assert (f"採用　>>{first}" in drafted(story), "取り消し" in drafted(story)) == (False, False)


async def test_a_result_that_was_posted_is_corrected_in_public(free):
    story, call, [first, second] = await settled(free, "auto", "1", "2")
    await story.do(call_operations.rule_out, first)
    assert story.last.startswith(f"※>>{call} の先ほどの結果は取り消します")
    assert f"採用　>>{second} 2番" in story.last
    await story.do(call_operations.rule, "3", first, call)
    assert f"採用　>>{first} 3番" in story.last


async def test_passing_over_the_only_answer_opens_the_call_again(free):
    story, call, [only] = await settled(free, "auto", "1")
    await story.do(call_operations.rule_out, only)
    assert (story.status.call, "引き続き募集" in story.last) == (call, True)
    answer = await story.answer("宿", who="later")
    assert story.last.startswith(f">>{call} の結果\n採用　>>{answer} 2番")


async def test_a_winner_corrects_their_answer_until_the_gm_has_posted(free):
    story, _, _ = await settled(free, "paste", "1")
    correction = await story.answer("ミス、2で", who="reader0")
    assert (f"採用　>>{correction} 2番" in drafted(story), "1番" in drafted(story)) == (True, False)
    await paste_all(story)
    await story.answer("やっぱ3で", who="reader0")
    assert story.drafts == []


@pytest.mark.parametrize("posting", ["paste", "auto"])
async def test_the_bots_settled_call_takes_another_post_and_names_it(table, posting):
    war = await table(posting=posting)
    await paste_all(war)
    await war.roll(QUIET)
    await paste_all(war)
    first, second = war.say("休息", "a"), war.say("魂喰い", "b")
    await war.tick()
    await war.do(call_operations.rule, None, second)
    said = drafted(war) or war.last
    assert (f">>{second} を採用" in said, f">>{first} を採用" in said) == (True, False)
    assert ("取り消し" in said) == (posting == "auto")
    with war.gm() as opened:
        assert opened.store.answer("day1/action") == "soul_eating"


async def test_a_settled_roll_stands_whichever_post_is_taken(table):
    war = await table()
    roll = await war.roll(QUIET)
    with war.gm() as opened, pytest.raises(BadInput, match="a roll cannot be changed"):
        call_operations.rule_out(opened, roll)
    war.say(f"1 B {war.number_for(17)}", "a")
    second = await war.answer("魂喰い 99", who="b")
    await war.do(call_operations.rule, None, second)
    with war.gm() as opened:
        assert [*map(opened.store.answer, ["day1/action", "day1/action/roll"])] == [
            "soul_eating",
            17,
        ]
    assert not war.report().fails


async def test_overruling_leaves_no_draft_that_names_the_old_post(table):
    war = await table(posting="paste")
    await paste_all(war)
    await war.roll(QUIET)
    await paste_all(war)
    answer = await war.answer("休息")
    await war.revise(revisions.overrule, "day1/action", "魂喰い")
    assert (f">>{answer} を採用" in drafted(war), "GMが裁定で決めました" in drafted(war)) == (
        False,
        True,
    )


async def test_words_that_are_left_over_are_quoted_and_the_form_settles_them(free):
    story = await free()
    call = write(story, f"↓1 コンマ（剣なら+10）\n{TABLE}")
    answer = await story.answer("えい")
    assert (story.needs, "剣なら+10" in story.status.reason) == (["unclear"], True)
    await story.perform(operations.CALL, post=call, modifier="+100")
    await story.tick()
    comma = int(story.posts[answer - 1].stamp[-2:]) or 100
    assert "「成功」" in story.last
    assert f"+100 → {comma + 100}" in story.last


async def test_the_form_corrects_the_target_the_rule_and_the_options(free):
    story, call, posts = await settled(free, "paste", "1", "城", "城")
    await story.do(set_terms, post=call, target="↓1～3", rule="多数決", options="森 / 城")
    assert f"2番「城」に決定（>>{posts[-1]}）" in drafted(story)
    for fields, complaint in [
        ({"rule": "じゃんけん"}, "is not understood"),
        ({"target": "どこか", "rule": ""}, "not one call"),
        ({"modifier": "+10"}, "cannot be used"),
        *(
            ({"target": each}, "more than posts")
            for each in ("18:05まで", "19:00", "↓1～5 3票先取")
        ),
        ({"options": "森"}, "from 2 to 200"),
        ({"rule": "コンマ", "target": "↓1", "rows": "たぶん成功"}, "a row is not understood"),
    ]:
        with story.gm() as opened, pytest.raises(BadInput, match=complaint):
            set_terms(opened, post=call, **fields)


async def test_any_post_can_be_marked_as_a_call(free):
    story = await free()
    missed = write(story, "さて、どこへ行こうか\n1．森\n2．宿")
    answer = await story.answer("宿")
    await story.do(set_terms, post=missed)
    assert f"採用　>>{answer} 2番「宿」" in story.last


async def test_a_call_that_the_form_wrote_is_not_read_again(free, monkeypatch):
    story = await free(posting="paste")
    await story.do(set_terms, "扉は開くか", rule="コンマ", modifier="鍵+100", rows=TABLE)
    assert drafted(story).count("扉は開くか\n↓1 コンマ 鍵+100\n1～50：失敗\n51～00：成功") == 1
    await paste_all(story)
    by_hand = write(story, f"{LIST}↓2")
    await story.tick()
    monkeypatch.setattr(written_calls, "read_call", lambda *_: Said())  # as a later release might
    story.say("ksk", "a")
    answer = await story.answer("宿", who="b")
    assert "「成功」" in drafted(story)
    assert f">>{by_hand} の結果\n採用　>>{answer} 2番" in drafted(story)


async def test_a_draft_says_how_it_will_be_read(free):
    story = await free(posting="paste")
    with story.gm() as opened:
        gms_story.write(opened, after=f"↓1 コンマ+20\n{TABLE}")
        assert drafted_calls(opened) == [
            (
                "↓1 コンマ／補正 +20／表 1～50：失敗　51～00：成功",
                True,
                [("失敗", 30), ("成功", 70)],
            )
        ]


async def test_each_open_call_has_its_own_verdict_and_a_roll_is_no_ballot(free):
    story = await free()
    vote = write(story, f"{LIST}↓1～3 多数決")
    await story.do(order_roll, "1d100")
    roll = len(story.posts)
    number = await story.answer("2", who="a")
    with story.gm() as opened:
        [judged] = [
            p for p in thread_view.thread_panel(opened, whole=True).posts if p.post.number == number
        ]
    assert {each.call: each.verdict for each in judged.judgements} == {
        vote: "other-question",
        roll: "taken",
    }
    for who in "bc":  # the bot's two posts and the roll's answer have used up no place
        await story.answer("3", who=who)
    assert story.status.call == vote
    await story.answer("1", who="d")
    assert "3番「休息」2票　／　1番「森へ行く」1票" in story.last


async def carried(table, call, *answers):
    story = await table(FREE, Limits(posts=30, interval=0), gm_trip=trip(KEY))
    write(story, call)
    for number, answer in enumerate(answers):
        story.say(answer, f"reader{number}")
    chatter(story, 30)
    for _ in range(3):
        await story.tick()
    story.follow()
    return story, "\n".join(post.body for post in story.posts)


async def test_a_race_goes_to_the_next_thread_with_its_words_and_its_ballots(table):
    story, said = await carried(table, f"嵐が近い。どうする？\n{LIST}3票先取", "2", "2")
    assert "嵐が近い。どうする？\n3票先取\n1．森へ行く" in said
    assert ("2票" in said, "に決定" in said) == (True, False)
    await story.answer("宿", who="c")
    assert "2番「宿に泊まる」3票" in story.last


async def test_a_table_goes_along_and_its_target_is_as_far_as_it_was_left(table):
    story, said = await carried(table, f"舵は持つか\n↓30 コンマ+100\n{TABLE}")
    assert "舵は持つか\n↓3 コンマ +100\n1～50：失敗\n51～00：成功" in said  # posts 4 to 30 are 27
    for who in "abc":
        await story.answer("えい", who=who)
    assert "「成功」" in story.last


async def test_a_timed_vote_keeps_the_time_that_is_left(table):
    _, said = await carried(table, f"{LIST}今から90分間 多数決", "1")
    assert "今から90分間 多数決" in said


async def test_a_race_that_the_gm_goes_on_from_says_that_it_fell_short(free):
    story = await free()
    write(story, f"{LIST}3票先取")
    story.say("2")
    write(story, "名前は？ ↓1")
    await story.tick()
    assert "指定の票数に届く前に締め切った" in story.last


async def test_a_call_without_the_trip_is_offered_and_so_is_the_starters_trip(table, monkeypatch):
    monkeypatch.setattr(Table, "first_post", Submission("gm", f"GM#{KEY}", "", "始めます"))
    story = await table(FREE)
    assert (story.needs, trip(KEY) in story.status.reason) == (["trip"], True)
    await story.restart(gm_trip=trip(KEY))
    story.say(f"{LIST}↓1", who="joker")
    call = story.say(f"{LIST}↓1 です", who="gm", name="GM#a slip")
    answer = await story.answer("2")
    assert (story.needs, f"post {call} is a call under your ID" in story.status.reason) == (
        ["unsigned"],
        True,
    )
    await story.do(set_terms, post=call)
    assert (story.needs, f"採用　>>{answer} 2番" in story.last) == ([], True)


async def test_undo_offers_no_old_roll_in_place_of_a_written_call(free):
    story = await free()
    await story.do(order_roll, "1d100")
    await story.roll(42)
    call = write(story, f"{LIST}↓1")
    await story.answer("1")
    with pytest.raises(BadInput, match=f"you wrote the last call, in post {call}"):
        await story.revise(revisions.undo)


async def test_opposed_dice_keep_the_side_that_rolled_in_the_last_thread(table):
    story, _ = await carried(table, "灯台守↓1 コンマ+100\n船長↓29 コンマ\n高い方が勝ち", "えい")
    for who in "ab":
        await story.answer("おりゃ", who=who)
    assert "で「灯台守」の勝ち" in story.last


async def test_a_ballot_that_lands_on_another_calls_target_is_held_there(free):
    story = await free(rulings="ask")
    write(story, "客の名前は？ ↓3")
    write(story, f"{LIST}↓1～2 多数決")
    story.say("2", "a")
    ballot = await story.answer("2で", who="b")
    assert f"post {ballot} is ambiguous" in story.status.reason


async def test_the_gm_hears_of_a_correction_that_came_after_the_result(free):
    story = await free()
    write(story, "猫の名前は？ ↓1")
    await story.answer("ミケ")
    correction = await story.answer("間違えた、タマで")
    assert f"レス {correction} は" in story.alerts
    await story.do(call_operations.rule, None, correction)
    assert f"採用　>>{correction} 「タマ」" in story.last


async def test_scattered_targets_and_a_tie_rule_come_through_the_form_whole(free):
    story = await free(posting="paste")
    call = write(story, f"{LIST}↓1,3,5 多数決 同数なら決選投票")
    await story.tick()
    with story.gm() as opened:
        [question] = opened.store.written_calls()[0].questions
        shown = fields_of(opened.file.wording, question)
        assert (shown.target, shown.rule) == ("↓1,3,5", "多数決　同数なら決選投票")
        set_terms(opened, post=call, rule=shown.rule.replace("多数決", "2票先取"))
        [terms] = (each.terms for each in opened.store.written_calls()[0].questions)
    assert (terms.targets, terms.votes, terms.tie) == ((1, 3, 5), 2, "runoff")


async def test_a_corrected_deadline_replaces_an_extension_and_is_announced(free):
    story = await free(posting="paste")
    call = write(story, f"{LIST}今から30分間 多数決")
    await story.tick()
    await story.do(call_operations.extend, timedelta(minutes=10))
    await story.do(set_terms, post=call, rule="今から5分間 多数決")
    closes = story.posts[call - 1].time + timedelta(minutes=5)
    with story.gm() as opened:
        assert opened.store.written_calls()[0].closes_at == closes
    assert (f"締め切りを {closes:%H:%M}" in drafted(story), "延長" in drafted(story)) == (
        True,
        False,
    )
