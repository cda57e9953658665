"""Status blocks as GMs keep them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbp.render.wording import stock_wording
from pbp_engine.books.blocks import sheets_in
from pbp_engine.books.scope import views
from pbp_engine.books.sheets import Books
from tests.support.books import MANUAL, blocks_in, story_of, values_of
from tests.support.rulesets import refused_with


def books_of(block, name=None):
    books = Books()
    for spec in sheets_in(block, name):
        books.take(spec)
    return books


def test_the_manuals_block():
    [sheet] = views(books_of(blocks_in("sheets.md", "")[0]))
    assert sheet.name == "やらない夫"
    assert [(v.name, v.value, v.most, v.unit, v.secret) for v in sheet.values] == [
        ("HP", 15, 18, "", False),
        ("筋力", 9, None, "", False),
        ("所持金", 1200, None, "G", False),
        ("好感度", 10, 100, "", True),
        ("攻撃力", 18, None, "", False),
        ("所持品", ("薬草", "薬草", "縄"), None, "", False),
    ]


@pytest.mark.parametrize(
    ("block", "values"),
    [
        ("A\r\nＨＰ：２０／２０　ＭＰ　５", {"A.ＨＰ": 20, "A.ＭＰ": 5}),
        ("■A\n筋力12敏捷8 運-3", {"A.筋力": 12, "A.敏捷": 8, "A.運": -3}),
        ("【A】\n【筋力】12【敏捷】B+\n【職業】剣士", {"A.筋力": 12, "A.敏捷": "B+", "A.職業": "剣士"}),
        ("名前：A\n誕生日：3月3日\n装備：鉄の剣+1　防御 2", {"A.名前": "A", "A.誕生日": "3月3日", "A.装備": "鉄の剣+1", "A.防御": 2}),
        ("【A】\n【能力値】\nHP 3\n【所持品】\n・薬草×2\n・地図", {"A.HP": 3, "A.所持品": ("薬草", "薬草", "地図")}),
        ("[A]\nHP: 3 / MP: 4\n\n[B]\nHP: 5\nItems: none", {"A.HP": 3, "A.MP": 4, "B.HP": 5, "B.Items": ()}),
        ("=== 철수 ===\n| 체력: 10/12 | 직업: 견습 기사 |\n소지품: 약초 x2, 단검", {"철수.체력": 10, "철수.직업": "견습 기사", "철수.소지품": ("약초", "약초", "단검")}),
        ("【A】\n性格：明るく、元気。", {"A.性格": "明るく、元気。"}),
        ("【A】\n[키] 162.5cm [나이] 17세\nDB +1D4\n날짜: 4/15", {"A.키": "162.5cm", "A.나이": 17, "A.DB": "+1D4", "A.날짜": "4/15"}),
        ("◆九条 蓮\n体力　■■■□□\nHP ■■□□ 2/4\n絆：25（友人）\n金：１万２０００円", {"九条 蓮.体力": "■■■□□", "九条 蓮.HP": 2, "九条 蓮.絆": 25, "九条 蓮.金": 12000}),
        ("■■■ 灯のステータス ■■■\n体力 | 30\n好感度（猫）：−10", {"灯.体力": 30, "灯.好感度（猫）": -10}),
        ("■ステータス（1日目・朝）\n이름=길동 / 돈=3만 원", {"길동.이름": "길동", "길동.돈": 30000}),
        ("翠星石　Lv.12\n目星(65) 聞き耳(40)", {"翠星石.Lv": 12, "翠星石.目星": 65, "翠星石.聞き耳": 40}),
        ("名前｜蒼星石\n年齢｜16歳", {"蒼星石.名前": "蒼星石", "蒼星石.年齢": 16}),
    ],
    ids=range(14),
)  # fmt: skip
def test_a_block(block, values):
    assert values_of(books_of(block)) == values


@pytest.mark.parametrize(
    "lines",
    ["裏：15【秘密】", "裏：15 ※秘密", "裏：15（マスクデータ）", "裏: 15 [비밀]", "裏(비밀): 15", "【非公開】\n裏 15", "――以下秘密――\n裏 15", "裏：鈴、毒（隠し）、櫛", "【裏】（秘密）\n・毒"],
)  # fmt: skip
def test_a_secret_stays_one_however_it_is_marked(lines):
    [sheet] = views(books_of(f"【A】\n表 3\n{lines}"))
    assert [(view.name, view.secret) for view in sheet.values] == [("表", False), ("裏", True)]


def test_the_bots_own_status_can_be_pasted_back():
    books, wording = story_of(MANUAL).books, stock_wording("free", "ja")
    posted = "\n".join(wording.say("part.sheet", sheet=sheet.public()) for sheet in views(books))
    assert values_of(books_of(posted)) | {"やる夫.正体": "王子"} == values_of(books)


def test_pasting_over_a_sheet_keeps_its_secrets_and_bounds():
    books = story_of(MANUAL).books
    books.take(*sheets_in("HP 5　正体：勇者", "やる夫"))
    shown = {view.name: view for view in views(books)[0].values}
    assert (shown["HP"].value, shown["HP"].most, shown["正体"].value, shown["正体"].secret) == (
        5,
        20,
        "勇者",
        True,
    )


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ("【A】\nHP 3\n今日は、いい天気だ！", "line 3: '今日は、いい天気だ！'"),
        ("HP 3", "whose sheet"),
        ("【A】\nHP 3\nHP 4", "two are named 'HP'"),
        ("━━━━", "no value"),
    ],
)
def test_nothing_of_a_block_is_dropped(block, message):
    with refused_with(message):
        sheets_in(block)


@given(
    st.lists(
        st.sampled_from(
            [*"【】：\n　 /、×=・━|(（)～-+", "HP", "所持品", "名前", "A", "12", "秘密"]
        ),
        max_size=14,
    ).map("".join)
)
def test_any_block_gives_sheets_or_a_clean_error(block):
    try:
        assert sheets_in(block, None)
    except ValueError as error:
        assert error.args or error.errors()
