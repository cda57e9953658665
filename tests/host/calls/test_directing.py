"""A GM who directs a war in a real thread."""

import re

import pytest

from pbp.dice.trips import trip
from pbp.errors import BadInput, Failure
from pbp.host.gm import operations, plans, play_operations, revisions
from pbp.host.gm.decisions import latest_decisions
from pbp.host.gm.operation import Upload
from pbp.post import Limits
from tests.host.calls.test_books import do, post
from tests.host.calls.test_written import KEY, write
from tests.support.process import pbp_async
from tests.support.wars import QUIET, camp, campaign, effect, having, skill

ROOMY = Limits(interval=0, posts=9999, lines=60, size=8192)
VOTE = "どうする？\n1．信じる\n2．疑う\n↓1～3 多数決"


def a_war(*camps, **more):
    camps = camps or (camp("A"), camp("B", known="met"), camp("C"))
    return campaign(*camps, **{"step": "action", **more})


@pytest.fixture
def war_at(table):
    return lambda data=None, **settings: table(
        data or a_war(), ROOMY, gm_trip=trip(KEY), **settings
    )


async def to_the_last_roll(war):
    with war.gm() as session:
        session.store.put_answers({"day1/action/battle/B/prepare/B": "servant"})
    for answer in ("襲撃 B", "1", "筋"):
        await war.answer(answer)
    await war.roll(0)
    assert war.topic == "result"


def since(war, number):
    return "\n".join(each.body for each in war.posts if each.number > number)


def verified(war):
    return False not in {roll.ok for roll in war.rolls()}


async def test_a_vote_in_mid_negotiation_counts_and_the_ruling_waits(war_at):
    war = await war_at(a_war(step="talk"), rulings="ask")
    await war.answer("2 同盟")
    for _ in range(2):
        call = await post(war, VOTE)
        war.say("1", who="a"), war.say("2", who="b")
        await war.answer("信じる", who="c")
        assert war.last.startswith(f">>{call} の結果\n1番「信じる」に決定")
    assert (war.topic, "late" in war.verdicts.values()) == ("outcome", False)


async def test_the_wars_call_waits_for_the_gms_and_is_then_put_again(war_at):
    war = await war_at()
    first = war.status.call
    call = await post(war, "合言葉は？ ↓2")
    assert f"※>>{first} の安価はいったん保留" in war.last
    await war.answer("3")
    assert (f">>{call} の結果" in since(war, call), "【行動】" in war.last, war.topic) == (
        True,
        True,
        "action",
    )
    await war.answer("3")
    assert (war.topic, verified(war)) == ("talk", True)


async def test_an_answer_above_the_gms_call_counts_and_one_below_is_the_gms(war_at):
    war = await war_at()
    war.say("3")
    call = write(war, "1．はい\n2．いいえ\n↓1")
    await war.answer("2", who="other")
    assert ("休息" in since(war, call), "2番「いいえ」" in since(war, call), war.topic) == (
        True,
        True,
        "talk",
    )


async def test_a_roll_and_a_check_in_mid_battle(war_at):
    check = {
        "name": "跳躍",
        "dice": "1d100 <= self.敏",
        "rows": {"success": {"set": "self.mana -= 5"}},
    }
    war = await war_at(a_war(check=[check]))
    await to_the_last_roll(war)
    await post(war, "@pbp 跳躍 A-servant\n@pbp 2d6 距離")
    await war.roll(50)
    assert "魔力 180→175" in war.last
    await war.answer("7")
    assert ("【距離】2d6" in war.last, "【勝敗判定】" in war.last) == (True, True)
    await war.roll(1)
    assert ("★勝利！★" in since(war, 3), verified(war)) == (True, True)


async def test_a_bonus_is_a_term_of_the_battle_and_only_of_that(war_at):
    war = await war_at()
    assert (await pbp_async("gm", "war", "bonus", "+10", "奇襲", cwd=war.folder)).returncode == 0
    await war.tick()
    await to_the_last_roll(war)
    assert "奇襲 ＋10　→　Aの勝率 60％" in war.last
    await post(war, "@pbp bonus -5 足場")
    assert "奇襲 ＋10　足場 －5　→　Aの勝率 55％" in war.last
    await war.roll(55)
    assert ("★勝利！★" in since(war, 3), war.war.books.bonuses) == (True, [])


async def test_a_bonus_helps_an_action_and_a_roll_under_a_goal(war_at):
    war = await war_at()
    await do(war, operations.BONUS, typed="+20 地の利")
    await do(war, operations.ROLL, typed="1d100<=40")
    await war.roll(60)
    assert "1d100<=40+地の利(20)　→　60（目標値 60）　成功" in war.last
    await do(war, operations.BONUS, typed="+15%")
    await war.roll(65, "1 B {}")
    assert "成功率 65％（基本50　補正＋15）　出目 65 → 成功！" in war.last


@pytest.mark.parametrize("typed", [3, 1])
async def test_a_number_typed_in_mid_battle_is_the_number_now(war_at, typed):
    war = await war_at(a_war(camp("A", servant={"mana": 0}), camp("B", known="met"), camp("C")))
    await war.answer("襲撃 B")
    await war.answer("1 魔力回復")
    await do(war, operations.SET_FIELDS, sheet="A-master", fields={"seals": str(typed)})
    assert (war.war.player.seals, f"令呪 2→{typed}" in war.last) == (typed, True)


@pytest.mark.parametrize("how", ["set", "reload"])
async def test_a_level_up_is_story_and_the_open_roll_stays(war_at, how):
    war = await war_at()
    await to_the_last_roll(war)
    call = war.status.call
    if how == "set":
        await do(war, operations.SET, settings=["{A-servant}.Lv=65"])
    else:
        war.write_campaign(a_war(camp("A", level=65), camp("B", known="met"), camp("C")))
        await do(war, operations.RELOAD)
    assert ("Lv60→65" in war.last, "Aの勝率 55％" in war.last, war.status.call) == (
        True,
        True,
        call,
    )
    assert not re.search("訂正|修正|取り消|void", since(war, call))
    await war.roll(55)
    assert ("★勝利！★" in since(war, call), verified(war)) == (True, True)


async def test_a_new_house_rule_is_announced_and_a_rivals_secret_is_not(war_at):
    war = await war_at()
    rival = having("C", skill("Secret", effect("rate", 5)), level=99)
    ours = having("A", skill("Pride", effect("floor", 20)))
    war.write_campaign(
        a_war(ours, camp("B", known="met"), rival, house={"seal_rate": 30, "truce_days": 5})
    )
    await do(war, operations.RELOAD)
    assert war.last.split("\n")[:3] == [
        "【ルール変更】令呪による勝率補正 20→30",
        "【ルール変更】停戦の日数 3→5",
        "【A-servant】能力を得た：Pride（3劣位でなければ勝率は最低20％）",
    ]
    assert not re.search("Secret|99", war.last.partition("[")[0])


async def test_an_undo_names_the_decision_that_it_voids(war_at):
    war = await war_at()
    answer = await war.answer("3")
    await war.revise(revisions.undo)
    assert f"※取り消し：>>{answer} の「休息」" in war.last


async def test_a_change_before_the_opening_is_posted_rewrites_it(war_at):
    war = await war_at(posting="paste")
    await do(war, operations.SET, settings=["{A-servant}.level=70"])
    war.write_campaign(a_war(days=9))
    await do(war, operations.RELOAD)
    text = "\n".join(draft.body for draft in war.drafts)
    assert ("A-servant　Lv70" in text, "魔力 210／210" in text, "9日目の終わり" in text) == (
        True,
    ) * 3
    assert not re.search("→|変更|修正", text)
    while war.drafts:
        await war.paste()
    await war.roll(50, "1 B {}")
    await war.paste()
    assert verified(war)


async def test_rivals_plans_are_shown_come_true_and_can_be_changed_without_a_post(war_at):
    war = await war_at(a_war(step="events", house={"temperaments": {}}))
    await war.roll(QUIET)
    posts = len(war.posts)
    with war.gm() as session:
        shown = [plan.answer for plan in plans.planned(session)]
    done = await pbp_async("gm", "war", "plan", "C", "礼装作成", "使い魔", cwd=war.folder)
    assert (
        done.returncode,
        "礼装作成 使い魔" in (await pbp_async("gm", "war", "plans", cwd=war.folder)).stdout,
    ) == (0, True)
    await war.tick()
    assert len(war.posts) == posts
    await war.answer("3")
    with war.gm() as session:
        made = [each.answer for each in latest_decisions(session) if "/by/" in each.place]
    assert " ".join(made) == f"{shown[0]} 礼装作成 使い魔"


async def test_the_second_stat_is_shown_and_can_be_changed(war_at):
    war = await war_at()
    await war.answer("襲撃 B")
    with war.gm() as session:
        assert plans.planned(session)[0].answer.startswith("筋→耐　耐→筋")
    await do(war, operations.PLAN, subject="B", answer="運")
    await war.answer("1")
    await war.answer("筋")
    assert "Bは【運】を選択" in war.last
    with pytest.raises(BadInput, match="cannot be the plan"):
        await do(war, operations.PLAN, subject="C", answer="昼寝")


@pytest.mark.parametrize("posting", ["auto", "paste"])
async def test_no_post_only_says_whose_answer_was_taken(war_at, posting):
    war = await war_at(rulings="ask")
    await to_the_last_roll(war)
    await war.roll(99)
    await war.restart(posting=posting)
    answer = await war.answer("諦める")
    assert (war.posts[-1].number, war.drafts) == (answer, [])
    await do(war, operations.RULE, answer="見逃す")
    text = war.drafts[0].body if posting == "paste" else war.last
    assert text.startswith(f">>{answer} を採用\nAは辛くも命をつないだ。")


async def test_items_are_listed_only_on_the_first_day(war_at):
    war = await war_at()
    assert "戦の護符" in war.last
    await war.answer("3")
    await war.answer("誰とも話さない")
    await war.roll(QUIET)
    assert ("礼装作成" in war.last, "戦の護符" in war.last) == (True, False)


async def test_the_nights_post_has_what_readers_have_learned(war_at):
    rival = having(
        "B",
        skill("Seen", effect("ward")),
        skill("Unseen", effect("ward")),
        known="stats",
        known_skills=["Seen"],
    )
    war = await war_at(a_war(camp("A"), rival, camp("C")))
    await war.do(play_operations.close)
    assert ("B-servant　Lv60" in war.last, "Seen（即死無効）" in war.last) == (True, True)
    assert not re.search("Unseen|C-servant", war.last)


@pytest.mark.parametrize(
    ("answer", "seals"),
    [
        ("令呪2画で撤退", 1),
        ("撤退", 1),
        ("特殊命令で背後に転移して斬れ 63", 2),
        ("令呪1画で撤退", 3),
    ],
)
async def test_what_seals_are_asked_for_is_read_by_their_price(war_at, answer, seals):
    war = await war_at(a_war(house={"seal_prices": {"retreat": 2}}), rulings="auto")
    await to_the_last_roll(war)
    await war.answer(answer)
    with war.gm() as session:
        spent = re.search(
            "令呪を(.)画使用", since(war, session.store.calls_in(session.thread)[4].post)
        )
    assert 3 - int(spent[1] if spent else 0) == seals


async def test_a_contract_and_a_pasted_sheet_are_told_as_story(war_at):
    war = await war_at(a_war(camp("A"), camp("B", known="stats"), camp("C")))
    start = war.posts[-1].number
    await do(war, operations.CONTRACT, servant="B", master="A")
    assert "B-servantはA-masterと契約を結んだ。" in since(war, start)
    block = "名前：A-servant\nLv：75\n筋力A(50) 耐久A 敏捷A 魔力A 幸運A 宝具EX\n属性：中立・善"
    await do(war, operations.SHEET, file=Upload("sheet", block.encode()))
    assert "【A-servant】Lv60→75　宝 50→60" in war.last
    await do(
        war, operations.SHEET, file=Upload("sheet", block.replace("A-servant", "怪物").encode())
    )
    await do(
        war, operations.COMPOSE, one0="怪物", other0="A-master", other1="B-servant", home=False
    )
    await war.answer("3")
    assert "怪物 ＶＳ A" in since(war, start)


@pytest.mark.parametrize(("servant", "master"), [("C", "B"), ("B", "神父")])
async def test_a_contract_with_somebody_unheard_of_stays_a_secret(war_at, servant, master):
    priest = {"name": "神父", "role": "master", "level": 30, "stats": [10] * 6}
    camps = camp("A"), camp("B", known="stats"), camp("C", known="hidden")
    war = await war_at(a_war(*camps, character=[priest]))
    start = war.posts[-1].number
    await do(war, operations.CONTRACT, servant=servant, master=master)
    assert not re.search("C-servant|神父", since(war, start))


async def test_an_alliance_by_an_edit_shows_the_allys_skills_as_learned(war_at):
    war = await war_at(a_war(camp("A"), having("B", skill("S", effect("ward"))), camp("C")))
    start = war.posts[-1].number
    await war.revise(revisions.edit_values, "A", [("stances.B", "同盟")])
    assert "Bとの関係が【同盟】になった。\nBの能力が判明した：S（即死無効）" in since(war, start)


async def test_the_thread_is_told_when_set_ends_a_want_of_mana(war_at):
    war = await war_at(a_war(camp("A", servant={"mana": -40}), camp("B")))
    await do(war, operations.SET, settings=["{A-servant}.mana=30"])
    assert "魔力 -40→30\nA-servantの魔力不足は解消された。" in war.last


async def test_a_line_up_in_words_and_several_declarations_at_once(war_at):
    skills = (skill(name, effect("rate", 5), mana=5) for name in ("髭切", "弓張月"))
    ours = having("A", *skills, servant={"name": "セイバー"}, master={"name": "港湊"})
    war = await war_at(a_war(ours, camp("B", known="met"), camp("C")))
    for answer in ("襲撃 B", "セイバーをメイン、港湊はサブで", "筋"):
        await war.answer(answer)
    await war.roll(0)
    await war.roll(80, "髭切と弓張月、令呪も1画切る {}")
    assert "勝率 80％　出目 80　→　★勝利！★" in since(war, 3)


async def test_a_skill_is_the_days_action_and_the_thread_picks_what_it_locks(war_at):
    locking = skill("封印術", effect("lock", enemy=True, choose=True), timing="action")
    theirs = having("B", *(skill(name, effect("ward")) for name in ("心眼", "直感")), known="all")
    war = await war_at(a_war(having("A", locking), theirs, camp("C")))
    await war.answer("封印術 B")
    await war.answer("直感で")
    assert "B-servantの「直感」は封じられた。" in since(war, 3)


async def test_what_a_war_has_no_use_for_is_refused(war_at):
    war = await war_at()
    for operation, values, error in (
        (operations.NEXT, {}, BadInput),
        (operations.END, {}, Failure),
        (operations.UNSET, {"target": "A-servant.level"}, BadInput),
        (operations.SET, {"settings": ["{A-master}.seals=2/5"]}, BadInput),
    ):
        with pytest.raises(error):
            await do(war, operation, **values)


async def test_odds_takes_the_word_for_a_noble_phantasm(war_at):
    war = await war_at(
        a_war(camp("A", servant={"phantasm": skill("Sword", effect("rate", 30))}), camp("B"))
    )
    sides = "--ours", "A", "--theirs", "B", "--stats", "筋,耐,敏"
    done = await pbp_async("odds", "war.toml", *sides, "--use", "宝具", cwd=war.folder)
    assert "Sword ＋30　→　Aの勝率 80％" in done.stdout
