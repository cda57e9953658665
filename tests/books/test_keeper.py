"""Sheets, changes, checks, triggers and states, mostly with the manual's own example."""

import re
from fractions import Fraction

import pytest

from pbp.files import explain
from pbp.messages import ENGLISH
from pbp_engine.books.keeper import attempt_of
from pbp_engine.books.orders import Rolling
from pbp_engine.play import Edit
from tests.support.books import GAME, MANUAL, Play, blocks_in, data_of, story_of, values_of
from tests.support.rulesets import refused_with


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("やる夫.HP-=5", "【やる夫】HP 20→15"),
        ("やる夫．ＨＰ　－＝　５　罠", "【やる夫】HP 20→15（罠）"),
        ("所持品+=古い 鍵 #拾った", "【やる夫】所持品 ＋古い 鍵（拾った）"),
        ("やる夫 HP -5+2", "【やる夫】HP 20→17"),
        ("やる夫.HP 20→12", "【やる夫】HP 20→12"),
        ("やる夫.HP-5, 経験値+3", "【やる夫】HP 20→15　経験値 0→3"),
        ("ゴブリン.HP=25/40", "【ゴブリン】HP 8→25/40"),
        ("やる夫.HP=10/20", "【やる夫】HP 20→10"),
        ("暦.日+=1,000日目 眠った", "【暦】日 1→1001日目（眠った）"),
        ("暦.日+=1万5千", "【暦】日 1→15001日目"),
        ("所持品+縄2個", "【やる夫】所持品 ＋縄×2"),
        ("所持品+=お札3枚、矢 12本", "【やる夫】所持品 ＋お札×3、矢×12"),
        ("所持品+=부적 2장", "【やる夫】所持品 ＋부적×2"),
        ("所持品+=세제 2개", "【やる夫】所持品 ＋세제×2"),
        ("所持品+=일기 제1장", "【やる夫】所持品 ＋일기 제1장"),
        ("やる夫.HP-5（罠）", "【やる夫】HP 20→15（罠）"),
        ("やる夫.HP-5", "【やる夫】HP 20→15"),
        ("やる夫.HP = 最大HP-5", "【やる夫】HP 20→15"),
        ("やる夫.HP+=3", "【やる夫】HP 20→20（上限）"),
        ("やる夫.HP/=3 筋力*=2", "【やる夫】HP 20→6/32　筋力 12→24　最大HP 20→32"),
        ("やる夫.筋力=2", "【やる夫】筋力 12→2　最大HP 20→10　HP 20→10/10"),
        ("職業=闇の 騎士", "【やる夫】職業：剣士→闇の 騎士"),
        ('職業=if(筋力>10, "重戦士", "盗賊")', "【やる夫】職業：剣士→重戦士"),
        (
            "所持品+=縄×2、鉄の剣+1; 所持品-=薬草",
            "【やる夫】所持品 ＋縄×2、鉄の剣+1 －薬草（残り 薬草）",
        ),
        ("やる夫.所持金=1,200", "【やる夫】所持金 1200"),
        ("できる夫.趣味=読書", "【できる夫】趣味：読書"),
        ("ゴブリンB.HP:=8", "【ゴブリンB】HP 8"),
        ("やる夫.眠り=2ターン", "【やる夫】眠り（あと2ターン）"),
        ("やる夫.正体=魔王", ""),
    ],
)
def test_a_change_is_made_and_told(typed, told):
    assert Play(MANUAL).order(typed) == told


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("HP-=5", "several sheets have"),
        ("やる尾.HP=5", "did you mean 'やる夫'"),
        ("やる夫.HPP=5", r"did you mean 'HP'\? \(to add it, write やる夫.HPP:="),
        ("やる夫.魔力+=5", "unknown value"),
        ("最大HP=5", "is computed"),
        ("やる夫.HP=たくさん", "unknown value 'たくさん'"),
        ("やる夫.HP=職業", "needs a number"),
        ("所持品-=盾", "has no '盾'"),
        ("やる夫.HP=3ターン", "no state"),
        ("やる夫.魔力=筋カ+1", "did you mean '筋力'"),
        ("ゴブリン.HP=経験値", "ゴブリン has no '経験値'"),
        ("やる夫.HP=30/30", "its most is computed"),
        ("やる夫.HP 25→18", "is 20 at present"),
        ("職業+=2", "is a text"),
        ("やる夫.筋カ=2", "did you mean '筋力'"),
        ("やる夫.HP-1d6", "write やる夫.HP-=1d6"),
        ("やる夫.HP-5 経験値-筋力", "a change or a reason"),
        ("攻撃 暦 ゴブリン", "暦 has no '筋力'"),
        ("攻撃", "nobody is '相手'"),
        ("攻撃 ゴブリソ", "did you mean 'ゴブリン'"),
        ("攻劇", "did you mean '攻撃'"),
        ("腕相撲 やる夫 暦", "unknown value '筋力'"),
    ],
)
def test_a_slip_is_refused_before_anything_is_rolled(typed, message):
    with refused_with(message):
        Play(MANUAL).order(typed)


def test_the_manuals_change_and_check_read_as_it_shows():
    play, [_, change, result, *_] = Play(MANUAL), blocks_in("sheets.md", "")
    assert play.order(change.removeprefix("@pbp ")) == "【やる夫】所持品 ＋松明　HP 20→15（罠）"
    assert play.order("攻撃 ゴブリン +10 奇襲", 41, 2).split("\n") == [
        result.strip(),
        "【攻撃 ゴブリン.HP】1d4　→　3",
        "【ゴブリン】HP 8→5",
    ]


@pytest.mark.parametrize(
    ("rolls", "row", "goblin", "poison"),
    [
        ([33], "会心の一撃", 0, None),
        ([100], "会心の一撃", 0, None),
        ([5, [2]], "大失敗", 8, 3),
        ([32], "外れた", 8, None),
        ([34, 0], "ゴブリンに命中", 7, None),
    ],
)
def test_doubles_and_fumbles_go_by_the_bare_die_and_the_rest_by_the_total(
    rolls, row, goblin, poison
):
    play = Play(MANUAL)
    assert play.order("攻撃 ゴブリン", *rolls).split("\n")[0].endswith(row)
    assert (play.values["ゴブリン.HP"], play.values.get("やる夫.毒"), play.remarks) == (
        goblin,
        poison,
        [],
    )


@pytest.mark.parametrize(
    "typed",
    ["攻撃 ゴブリン 奇襲 +10", "攻撃+10 ゴブリン 奇襲", "やる夫 攻撃→ゴブリン ＋１０　奇襲"],
)
def test_a_bonus_counts_wherever_it_stands(typed):
    assert (
        Play(MANUAL).order(typed, 20)
        == "【攻撃 奇襲】やる夫→ゴブリン　コンマ+筋力(12)+短剣(5)+10　［20］　→　47　外れた"
    )


def test_a_bonus_raises_a_goal_that_the_dice_must_come_under():
    play = Play('[[check]]\nname = "登攀"\ndice = "1d100<=45"')
    assert play.order("登攀 +10", 55).endswith("55（目標値 55）　成功")


def test_a_sheet_whose_name_has_a_space_is_changed_without_braces():
    play = Play('[[sheet]]\nname = "갈매기 대왕"\nvalues = { HP = 9 }', "ko")
    assert play.order("갈매기 대왕.HP-=2").endswith("9→7")


def test_a_korean_particle_in_a_gms_text_follows_the_value():
    play = Play(
        '[[sheet]]\nname = "청명"\nvalues = { HP = 1 }\n[[trigger]]\nwhen = "HP<1"\ntext = "{자신}이(가) 쓰러졌다"',
        "ko",
    )
    assert play.order("HP-1").endswith("청명이 쓰러졌다")


def test_each_rows_chance():
    story = story_of(MANUAL)
    order = Rolling(do="roll", check="攻撃", other="ゴブリン")
    chances = attempt_of(order, story.campaign, story.books).chances()
    # With +17, the dice 6 to 33 miss, but for the doubles 11, 22 and 33.
    assert [each.chance * 100 for each in chances] == [10, 5, 25, 60]
    order = Rolling(do="roll", check="腕相撲", own="ゴブリン", other="やる夫")
    win, _ = attempt_of(order, story.campaign, story.books).chances()
    assert win.chance == Fraction(1 + 4 + 10 + 20, 6**4)  # 2d6 beats 2d6 by 7 or more


def test_an_opposed_check_gives_its_margin_to_a_trigger_that_repeats():
    play = Play(MANUAL)
    play.order("経験値=9")
    assert play.order("腕相撲 やる夫 vs ゴブリン", [6, 6, 1, 1]).split("\n") == [
        "【腕相撲】やる夫　2d6+筋力(12)　対　ゴブリン　2d6+ゴブリン.筋力(6)　［6、6］［1、1］　→　24 対 8　勝った",
        "【やる夫】経験値 9→25",
        "【やる夫】経験値 25→15　筋力 12→13　最大HP 20→21　HP 20/21",
        "【やる夫】経験値 15→5　筋力 13→14　最大HP 21→22　HP 20/22",
    ]


def test_a_state_works_for_its_turns_and_a_trigger_fires_when_its_condition_comes_to_hold():
    play = Play(MANUAL)
    play.order("ゴブリン.HP=3 毒=2")
    assert play.order("次へ") == "━━ 2日目 ━━\n【ゴブリン】HP 3→1　毒（あと1ターン）"
    assert (
        play.order("next") == "━━ 3日目 ━━\n【ゴブリン】HP 1→0（下限）　毒 解除\n◆ゴブリンは倒れた"
    )
    assert play.order("次へ 2") == "━━ 4日目 ━━\n━━ 5日目 ━━"
    assert "倒れた" in play.order("ゴブリン.HP=1") + play.order("ゴブリン.HP=0")


def test_with_no_counter_one_is_made():
    assert Play("", "ko").order("다음") == "━━ 턴 2 ━━"


def test_each_comma_takes_a_post_of_its_own():
    play = Play(MANUAL)
    assert play.order("コンマ+1d6>コンマ", 40, 43, [4]).endswith(
        "［40］［4］［43］　→　44（目標値 43）　成功"
    )
    assert [call.comma for call in play.calls] == [True, True, False]


ONE = '[[sheet]]\nname = "A"\nvalues = { n = 0, bag = [] }\n'


@pytest.mark.parametrize(
    ("rules", "typed", "remark"),
    [
        (
            '[[sheet]]\nname = "B"\nvalues.m = { secret = true }\n[[trigger]]\nwhen = "m>0"\ntext = "hush"',
            "m=1",
            "A secret trigger .* hush",
        ),
        ("", "A.bug=1", "A.bug was added as a new value. If you meant 'bag'"),
        ('[[trigger]]\nwhen = "n>0"\nrepeat = true\nset = "n+=1"', "n=1", "fired 100 times"),
        ('[[table]]\nname = "t"\nrows = [{ roll = "t" }, "b"]', "t", "led to another 20 times"),
        ('[[table]]\nname = "t"\nrows = [{ set = "bag-=key; n=1" }, "b"]', "t", "has no 'key'"),
        (
            '[[check]]\nname = "t"\ndice = "1d2"\nrows = { "total>n+1" = "a" }',
            "t",
            "no row is for a total of 1",
        ),
        ('[[sheet]]\nname = "B"\nvalues = { m = "=6/(A.n-1)" }', "n=1", "B.m: .* divide by zero"),
    ],
)
def test_what_cannot_be_done_in_play_is_told_to_the_gm(rules, typed, remark):
    play = Play(ONE + rules)
    play.order(typed, lambda ask: [1])
    [said] = play.remarks
    assert re.search(remark, said)


def test_a_trigger_can_fire_once():
    play = Play(ONE + '[[trigger]]\nwhen = "n>0"\nonce = true\ntext = "first"')
    assert ["first" in play.order(f"n={n}") for n in (1, 0, 1)] == [True, False, False]


@pytest.mark.parametrize(
    ("table", "faces", "row"),
    [
        ('rows = { "０１～５０" = "low", "51-00" = "high" }', 100, "high"),
        ('rows = { 0 = "nought", 1-9 = "some" }', 30, "nought"),
        ('dice = "d66"\nrows = { 11-36 = "low", 41-66 = "high" }', [4, 1], "high"),
        ('dice = "1d66"\nrows = { 1-10 = "low", 11-66 = "high" }', [10], "low"),
        ('dice = "d66+20"\nrows = { 21-30 = "low", 31-86 = "high" }', [10], "low"),
        ("rows = " + str([f"no{n}" for n in range(1, 67)]), [7], "no7"),
        ('dice = "1d6+n+9"\nrows = { 1-3 = "low", 4-6 = "high" }', [1], "high"),
        ('dice = "1d6"\nrows = { "1以上" = "low", "5以上" = "high" }', [5], "high"),
        (
            'dice = "2d6"\nrows = { "2-12" = "any", doubles = { text = "more", also = true } }',
            [2, 2],
            "any　more",
        ),
        ('dice = "1d6"\nrows = { 1-5 = "{unknown} {1}", 6 = "b" }', [1], "{unknown} {1}"),
    ],
    ids=range(10),
)
def test_a_tables_row(table, faces, row):
    assert Play(f'{ONE}[[table]]\nname = "t"\n{table}').order("t", faces).endswith(f"　{row}")


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ('[[table]]\nname = "t"\nrows = { 1 = "a", 3 = "b" }', "no row is for 2"),
        ('[[table]]\nname = "t"\nrows = { 1-2 = "a", 2-3 = "b" }', "two rows are for 2"),
        (
            '[[table]]\nname = "t"\ndice = "1d9"\nrows = { "~5" = "a", "5~" = "b" }',
            "two rows are for 5",
        ),
        ('[[table]]\nname = "t"\nrows = { 1 = "a", 3-2 = "b" }', "'3-2' names no numbers"),
        ('[[table]]\nname = "t"\nrows = { 00-49 = "a", 50-99 = "b" }', "since 00 is 100"),
        ('[[table]]\nname = "t"\nrows = { 1 = "a", x = "b" }', "t / x: .*unknown value 'x'"),
        ('[[table]]\nname = "t"\ndice = "2d6"\nrows = ["a", "b"]', "its dice give 2 to 12"),
        (
            '[[table]]\nname = "t"\ndice = "2d6"\nrows = { 2-6 = "a", 7-11 = "b" }',
            "no row is for 12",
        ),
        ('[[table]]\nname = "t"\nrows = ["a"]', "at least 2"),
        ('[[check]]\nname = "c"\nrows = { success = "a" }', "give it 'dice'"),
        ('[[check]]\nname = "c"\ndice = "1d6+"', r"check\[c\].dice: 1d6»\+«"),
        ('[[check]]\nname = "c"\ndice = "1d6"\nby = "B"', "unknown sheet 'B'"),
        (
            '[[check]]\nname = "c"\ndice = "1d6>1"\nrows.success = { set = "bug+=a" }',
            "did you mean 'bag'",
        ),
        (
            '[[check]]\nname = "c"\ndice = "1d6>1"\nrows.success = { rol = "c" }',
            "did you mean 'roll'",
        ),
        (
            '[[check]]\nname = "c"\ndice = "1d6>1"\nrows.success = { roll = "d" }',
            "unknown check or table 'd'",
        ),
        ('[[check]]\nname = "c"\ndice = "1d6>1"\nrows.success = "{bug}"', "did you mean 'bag'"),
        ('[[trigger]]\nwhen = "m<=0"', "unknown value 'm'"),
        ('[[trigger]]\nwhen = "1d6<=n"', "no dice can be rolled here"),
        ('[[sheet]]\nname = "B"\nvalues = { a = "=b", b = "=a" }', "B.a → B.b → B.a"),
        ('[[sheet]]\nname = "B"\nvalues = { a = { value = 5, max = 3 } }', "outside its bounds"),
        ('[[sheet]]\nname = "B"\nvalues = { a = 1.5 }', "cannot be a value"),
        ('[[sheet]]\nname = "B"\nvalues = { HP = 1, hp = 2 }', "two are named 'hp'"),
        ('[[sheet]]\nname = "ａ"', "two are named"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_fault_in_the_file_is_named_when_it_is_read(rules, message):
    with pytest.raises(ValueError) as error:
        story_of(ONE + rules)
    assert re.search(message, ENGLISH.say(explain(error.value, data_of(ONE + rules))))


def test_a_changed_file_changes_only_what_was_changed_in_it():
    play = Play(MANUAL)
    play.order("やる夫.HP=7 経験値=3 所持金=50")
    changed = MANUAL.replace(
        '"筋力" = 12', '"筋力" = 14\n"所持金" = { value = 0, max = 40 }'
    ).replace('"職業" = "剣士"\n', "")
    GAME.rules.edit(story := play.progress.state, Edit(("campaign",), data_of(changed)))
    values = values_of(story.books)
    assert [
        values.get(f"やる夫.{name}") for name in ("HP", "経験値", "筋力", "所持金", "職業")
    ] == [7, 3, 14, 40, None]


def test_a_flag_stays_a_flag_through_a_checkpoint():
    play = Play('[[sheet]]\nname = "A"\nvalues = { met = false }')
    assert play.order("met=true") == "【A】met ×→○"
