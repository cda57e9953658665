"""A GM who writes the calls by hand."""

import hmac
import random
import re

import pytest

from pbp.dice import marks
from pbp.dice.trips import trip
from pbp.errors import BadInput, Failure
from pbp.host.calls.orders import order_roll
from pbp.host.gm import call_operations, draft_operations, play_operations, revisions
from pbp.host.outbox.story import post as post_story
from pbp.messages import ENGLISH
from pbp.post import Limits
from tests.support.rulesets import starter_data
from tests.support.table import open_table

FREE = {"rules": "free", **starter_data("free")}
KEY = "gm-secret-key-1"
LIST = "1．森へ行く\n2．宿に泊まる\n3．休息\n"


@pytest.fixture
def free(table):
    return lambda **settings: table(FREE, gm_trip=trip(KEY), **settings)


def write(story, body):
    return story.say(body, who="gm", name=f"GM#{KEY}")


async def test_a_call_is_found_settled_and_its_result_posted(free):
    story = await free()
    assert (story.status.state, story.status.call) == ("running", None)
    story.say(LIST + "↓1", name="GM#another")
    call = write(story, f"朝になった。\n{LIST}↓1～3 多数決")
    story.say("2", who="a"), story.say("森", who="b")
    await story.tick()
    assert story.status.call == call
    last = await story.answer("宿で", who="c")
    assert story.last.split("\n")[:3] == [
        f">>{call} の結果",
        f"2番「宿に泊まる」に決定（>>{last}）",
        "　2番「宿に泊まる」2票　／　1番「森へ行く」1票",
    ]
    await story.answer("ksk")
    assert (story.status.call, story.last) == (None, "ksk")


async def test_a_call_can_be_posted_through_pbp_or_written_round_a_draft(free):
    story = await free(posting="paste")
    await story.paste()
    await story.do(post_story, "名前は？ ↓1")
    await story.paste()
    await story.answer("3票先取 ↓2 太郎")
    call = await story.paste(after="\n次は職業 ↓1")
    assert story.status.call == call
    await story.answer("漁師", who="b")
    assert "「漁師」" in story.drafts[0].body
    await story.do(draft_operations.discard)
    assert (story.drafts, story.status.state) == ([], "running")


async def test_two_calls_can_be_open_and_one_can_be_replaced(free):
    story = await free()
    first = write(story, f"名前 >>{len(story.posts) + 5}")
    write(story, f"{LIST}安価↓9")
    second = write(story, "再安価 ↓1")
    story.say("休息"), story.say("太郎", who="b")
    await story.tick()
    results = [post.body.split("\n")[:2] for post in story.posts[-2:]]
    assert results == [
        [f">>{first} の結果", f"【名前】採用　>>{second + 2} 「太郎」"],
        [f">>{second} の結果", f"採用　>>{second + 1} 3番「休息」"],
    ]


async def test_a_tie_is_run_off_by_a_call_of_the_bots(free):
    story = await free(tie="runoff")
    write(story, "夕飯 ↓1～2 多数決")
    story.say("寿司", who="a")
    await story.answer("カレー", who="b")
    assert "決選投票 ↓1～3 多数決\n1．寿司\n2．カレー" in story.last
    story.say("2", who="a"), story.say("寿司", who="b")
    await story.answer("ksk", who="c")
    assert "2番「カレー」に決定" in story.last


async def test_rulings_on_written_calls(free):
    story = await free(rulings="ask")
    write(story, LIST + "↓1")
    unclear = await story.answer("1か2")
    assert f"post {unclear} is ambiguous" in story.status.reason
    await story.do(call_operations.rule, "2")
    assert "宿に泊まる" in story.last
    assert "GMが裁定" in story.last

    slip = write(story, "安価は>>2")
    await story.tick()
    assert (
        f"post {slip} looks like a call, but its target has already passed" in story.status.reason
    )
    call = write(story, "安価 ↓1")
    await story.tick()
    assert (story.status.state, story.status.call) == ("running", call)
    await story.do(call_operations.dismiss)
    await story.answer("屋根に登る")
    assert story.last == "屋根に登る"


@pytest.mark.parametrize(("gm_went_on", "results"), [(False, 1), (True, 0)])
async def test_of_a_threads_past_only_a_call_that_awaits_the_gm_is_settled(
    free, gm_went_on, results
):
    story = await free()
    story.key = story.new_thread()
    for body in ("名前 ↓1", "職業 ↓1"):
        write(story, body), story.say("太郎")
    if gm_went_on:
        write(story, "太郎は旅に出た。")
    await story.stop()
    story.runner = None
    for path in story.config.state.glob("war.db*"):
        path.unlink()
    await story.restart()
    assert sum("の結果" in post.body for post in story.posts) == results


async def test_the_results_do_not_depend_on_the_polls(tmp_path):
    script = [
        ("gm", LIST + "↓1～4 多数決"),
        ("a", "1"),
        ("b", "2"),
        ("a", "2"),
        ("c", "ksk"),
        ("gm", "名前↓1\n職業↓2"),
        ("a", "加速"),
        ("b", "漁師"),
        ("c", "太郎"),
    ]
    script += [
        ("gm", LIST + "↓1"),
        ("c", "1"),
        ("gm", "再安価 ↓1"),
        ("b", "1か3"),
        ("a", "3"),
        ("gm", LIST + "2票先取"),
        ("a", "1"),
        ("gm", "2票先取です"),
        ("b", "安価上"),
        ("c", "1"),
    ]
    outcomes = set()
    for seed, chance_of_a_poll in enumerate((0, 0.3, 0.6, 1)):
        (folder := tmp_path / str(seed)).mkdir()
        async with open_table(folder) as start:
            story, chance = (
                await start(FREE, gm_trip=trip(KEY), posting="paste", repeat_winner="skip"),
                random.Random(seed),
            )
            for who, body in script:
                write(story, body) if who == "gm" else story.say(body, who=who)
                if chance.random() < chance_of_a_poll:
                    await story.tick()
            await story.tick()
            outcomes.add(tuple(marks.without_marks(draft.body) for draft in story.drafts[1:]))
    [results] = outcomes
    assert [re.findall("「(.*?)」", result)[0] for result in results] == [
        "宿に泊まる",
        "太郎",
        "休息",
        "森へ行く",
    ]


async def test_a_dice_expression_comes_from_the_key_and_the_players_number(free):
    story = await free()
    await story.do(order_roll, "２Ｄ６＋３ 攻撃")
    assert "【攻撃】2d6+3 を振ります" in story.last
    await story.answer("63")
    [roll] = story.rolls()
    a, b = (
        int.from_bytes(hmac.digest(roll.key.encode(), f"63#{n}".encode(), "sha256")) % 6 + 1
        for n in (0, 1)
    )
    assert f"【攻撃】2d6+3　［{a}、{b}］　→　{a + b + 3}" in story.last
    assert roll.ok
    story.dat.write_bytes(story.dat.read_bytes().replace(b"sums=%d " % (a + b), b"sums=13 "))
    assert "not those that the key" in ENGLISH.say(story.rolls()[0].problem)


async def test_rolls_that_the_gm_asks_for_in_the_thread_take_turns(free):
    story = await free()
    asking = write(story, "街に着いた。\n@pbp 遭遇\n＠ｐｂｐ　１Ｄ１００　幸運\n@pbp 1d6/0")
    await story.tick()
    assert f">>{asking} のダイス指定を読み取れません" in story.last
    await story.roll(98)
    assert "→　8　旅の商人" in story.last
    await story.roll(0)
    assert "【幸運】1d100　→　100" in story.last
    await story.do(play_operations.end)
    assert (story.status.state, [roll.ok for roll in story.rolls()]) == ("finished", [True, True])


async def test_undo_withdraws_a_roll_but_is_no_reroll(free):
    story = await free()
    await story.do(order_roll, "天気")
    await story.revise(revisions.undo)
    assert ("[void" in story.last, story.status.call) == (True, None)
    await story.do(order_roll, "1d100")
    await story.roll(42)
    await story.revise(revisions.undo)
    await story.do(order_roll, "1d100")
    assert ("→　42" in story.last, story.status.call) == (True, None)
    await story.revise(revisions.undo)
    await story.do(order_roll, "1d100 罠")
    assert story.status.call == len(story.posts)  # a known number serves no other purpose


async def test_what_a_gm_is_refused(free):
    story = await free(posting="paste")
    for typed, message in [
        ("天汽", "did you mean '天気'"),
        ("1d6/0", "divide by zero"),
        ("999999d6", "1 to 500 dice"),
    ]:
        with pytest.raises(BadInput, match=message):
            await story.do(order_roll, typed)
    with pytest.raises(Failure, match="must be posted"):
        await story.do(draft_operations.discard)
    with pytest.raises(BadInput, match="own lines"):
        await story.do(post_story, story.drafts[0].body)


async def test_the_night_is_closed_and_opened(free):
    story = await free()
    await story.do(play_operations.close)
    assert ("今日はここまで" in story.last, story.status.state) == (True, "paused")
    await story.do(play_operations.resume)
    assert ("再開します" in story.last, story.status.state) == (True, "running")


async def test_a_calls_own_tie_rule_outweighs_the_campaigns(free):
    story = await free(tie="runoff")
    write(story, LIST + "↓1～2 多数決 同数なら>>1が決めます")
    story.say("1", who="a")
    await story.answer("2", who="b")
    assert "is tied" in story.status.reason


async def test_a_call_that_is_open_when_the_thread_ends_is_put_again_in_the_next(free):
    story = await free(limits=Limits(posts=30, interval=0))
    write(story, LIST + "安価 >>25")
    await story.tick()
    story.dat.rename(story.dat.with_suffix(".dropped"))
    await story.tick()
    await story.tick()
    story.follow()
    assert "1．森へ行く" in story.last
    for _ in range(21):
        story.say("ksk")
    await story.answer("1")
    assert "「森へ行く」" in story.last


async def test_story_posts_leave_a_slot_for_the_call(free):
    story = await free(limits=Limits(interval=0, in_a_row=5))
    for text in ("朝だ。", "鳥が鳴く。", "腹が減った。", "外へ出る。", LIST + "↓1"):
        await story.do(post_story, text)
    assert (story.status.call, "外へ出る。" in story.last) == (len(story.posts), True)


async def test_a_result_that_was_copied_before_a_deletion_is_no_call(free):
    story = await free(posting="paste")
    await story.do(order_roll, "1d100")
    while story.drafts:
        await story.paste()
    answer = await story.answer("12")
    [copied] = story.drafts
    story.delete(answer, shifting=True)
    await story.answer("ksk", who="onlooker")
    await story.answer(copied.body, who="gm", name=copied.name)
    assert story.status.call is None
