import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbp.anchors.answers.reader import read
from pbp.anchors.model.form import Form, Kind, Named, Pick, Request

CAMPS = (
    Named("lancer", ("槍陣営", "ランサー", "랜서", "Lancer")),
    Named("archer", ("アーチャー",)),
)
SEAL = Request("seal", ("令呪", "령주", "seal"))
PHANTASM = Request("phantasm", ("宝具", "デュランダル"))
RETREAT = Request("retreat", ("撤退",), alone=True, paid_with="seal")
ACTION = Form(
    (
        Pick("1", ("情報収集", "정보수집", "scout"), targets=CAMPS, takes_number=True),
        Pick("2", ("礼装作成", "예장 작성"), takes_number=True),
        Pick("3", ("休息", "휴식", "rest")),
        Pick("4", ("魂喰い", "魂食い", "혼식"), takes_number=True),
        Pick("5", ("襲撃", "습격"), targets=CAMPS[:1]),
        Pick("6", ("その他", "그 외"), takes_text=True),
    ),
    requests=(SEAL,),
)
ROLL = Form(
    number=True,
    requests=(
        SEAL,
        PHANTASM,
        RETREAT,
        Request("mana", ("回復",), paid_with="seal"),
        Request("gem", ("魔力石",), False),
    ),
)
STAT_NAMES = ("筋 筋力", "耐 耐久", "敏 敏捷 俊敏", "魔 魔力", "運 幸運", "宝 宝具")
STAT = Form(tuple(Pick(n[0], tuple(n.split())) for n in STAT_NAMES), requests=(SEAL, PHANTASM))
DEFEAT = Form(
    (Pick("retreat", ("撤退", "逃げる", "令呪")), Pick("yield", ("諦める",))),
    requests=(Request("seal", ("令呪",), False), Request("retreat", ("撤退", "逃げる"), False)),
)
TOPICS = (Named("alliance", ("同盟",)), Named("break", ("同盟を破棄",), offered=False))
TALK = Form(
    (
        Pick("saber", ("セイバー",), takes_text=True),
        Pick("lancer", ("ランサー",), targets=TOPICS, takes_text=True),
        Pick("nobody", ("話さない",)),
    )
)


def brief(form, text):
    found = read(form, text)
    if found.kind is not Kind.ANSWER:
        return str(found.kind)
    parts = [found.option, found.target, found.number, found.text and f"'{found.text}'"]
    parts += [f"{key}*{count}" for key, count in sorted(found.requests.items())]
    return " ".join(str(part) for part in parts if part is not None)


CASES = {
    "action": (ACTION, {
        "２": "2", "ここは③でしょ": "3", "休息にしよう": "3", "(3)": "3", "3 いいかげん休もう": "3",
        "1 ランサー 42": "1 lancer 42", "１　槍陣営　１００": "1 lancer 100", "情報収集 7": "1 7",
        "ランサーを襲撃": "5 lancer", "1、アーチャーで。42": "1 archer 42", "3 42": "3", "1 1": "1 1",
        "1 랜서 42": "1 lancer 42", "scout Lancer 42": "1 lancer 42", "3 令呪": "3 seal*1",
        "6 教会へ行く": "6 '教会へ行く'", "その他で3回祈ろう": "6 '3回祈ろう'", "6": "6", "6 가자": "6", "6 go to the church": "6 'go to the church'",
        "槍陣営の情報収集で": "1 lancer", "ランサーの情報収集 42": "1 lancer 42", "ゆっくり休息しようぜ": "3",
        "今日で5日目か\n安価なら2": "2", "ksk3": "3", "4じゃなくて3で": "3", "2、無理なら3": "2",
        "5 アーチャー": "ambiguous", "3と5": "ambiguous", "3 5": "ambiguous", "休息 襲撃": "ambiguous",
        "1 ランサー アーチャー": "ambiguous", "1 ランサー 200": "ambiguous", "3で様子見": "ambiguous",
        "魔術使って3": "ambiguous", "①③": "ambiguous", "9": "not-offered", "0": "not-offered",
        "3日目にして詰んだ": "not-an-answer", "残り3": "not-an-answer", "令呪は3": "ambiguous",
        "22:10に再開": "not-an-answer", "襲撃する？": "ambiguous", "ランサー": "ambiguous",
        "休息が必要かは微妙": "ambiguous", "I have 3 cats": "not-an-answer", "(^3^)": "not-an-answer",
        "the rest is history": "ambiguous", "https://example.test/3": "not-an-answer",
        "3분만 기다려": "not-an-answer", "＞5\nそれはない": "not-an-answer", "3 で勝てる？": "ambiguous",
        "┃二二二┃　三　┃\n┃　　　┃　　　┃\n┃　　　┃　　　┃": "not-an-answer",
        "休息するな": "ambiguous", "魂喰い、ダメ絶対": "ambiguous", "4 は論外": "ambiguous", "4 ㄴㄴ": "ambiguous",
        "don't rest": "ambiguous", "1、いや3で": "3", "3번이요": "3", "scout the Lancer 42": "1 lancer 42",
        "ｋｓｋ": "pass", "발판": "pass", "安価下で": "handed-on", "安価上": "same-as", ">>12に同意": "same-as",
    }),
    "roll": (ROLL, {
        "42": "42", "００": "0", "八十八": "88", "頼む、7！": "7", "勝率は55、俺は63": "63", "88ｗｗｗ": "88",
        "令呪1画使って63": "63 seal*1", "令呪1 宝具 63": "63 phantasm*1 seal*1", "63 令呪二画": "63 seal*2",
        "令呪×3 5": "5 seal*3", "宝具63": "63 phantasm*1", "seal x2 63": "63 seal*2", "령주 1획 63": "63 seal*1",
        "令呪なしで63": "63", "令呪は温存。63": "63", "撤退": "retreat*1", "令呪で撤退": "retreat*1",
        "令呪、もったいないな 63": "ambiguous", "令呪全部 63": "ambiguous", "魔力石 63": "ambiguous",
        "奥義使って63": "ambiguous", "令呪 2 63": "ambiguous", "20 30": "ambiguous",
        "令呪使って。安価なら63": "ambiguous", "令呪が惜しいな\n安価なら63": "63", "令呪使うな 63": "ambiguous", "宝具 禁止 63": "ambiguous", "63 負けたら撤退": "ambiguous", "全部乗せ 63": "ambiguous",
        "負けたら宝具使う 63": "ambiguous", "デュランダール 63": "ambiguous", "宝具いらん 63": "63", "撤退するな": "not-an-answer",
        "令呪2画で回復 63": "63 mana*2", "令呪1 回復 63": "ambiguous", "残り 7 陣営か": "not-an-answer", "勝率 35 か…": "not-an-answer",
        "令呪1": "not-an-answer", "撤退する？": "not-an-answer", "55%なら行ける": "not-an-answer",
        "1,000円": "not-an-answer", "101": "not-offered", "9" * 5000: "not-offered", "-1": "not-offered",
    }),
    "stat": (STAT, {
        "耐久で": "耐", "6": "宝", "宝具": "宝", "宝具使って敏": "敏 phantasm*1", "【運】に賭ける": "運",
        "悪運": "ambiguous", "魔術師って強いの": "ambiguous", "筋 耐": "ambiguous",
    }),
    "talk": (TALK, {
        "2 同盟を組もう": "lancer alliance '同盟を組もう'", "ランサーに同盟を提案": "lancer alliance '同盟を提案'",
        "セイバーと3時に作戦会議": "saber '3時に作戦会議'", "ランサーと同盟を結びたい": "lancer alliance '同盟を結びたい'",
        "2 同盟を組まないか？": "lancer alliance '同盟を組まないか?'", "ランサー、強すぎだろ": "ambiguous", "ランサーに勝てる気がしない": "ambiguous",
        "2 ランサー": "lancer", "2 同盟はしない": "lancer '同盟はしない'",
        "2 同盟を破棄": "ambiguous", "1 ランサー": "ambiguous", "1か2": "ambiguous", "ランサーと組める？": "ambiguous",
        "2人とも好き": "not-an-answer", "セイバーと話す。好きな食べ物は？": "saber '話す。好きな食べ物は?'",
    }),
    "defeat": (DEFEAT, {"令呪切って撤退": "retreat", "令呪使って逃げる": "retreat", "令呪で": "retreat", "諦める": "yield"}),
    "text": (Form(text=True), {">>12\n屋根に登る": "'屋根に登る'", "ksk": "pass", "安価下": "handed-on", ">>3に同意": "same-as"}),
    "requests": (Form((Pick("none", ()),), requests=(SEAL,), requests_suffice=True), {"なし": "", "1": "none", "50": "not-offered", "令呪2": "seal*2", "どうしよう": "not-an-answer", "令呪なしで": "", "令呪は温存したいところ": "ambiguous", "令呪使わないと死ぬぞ": "ambiguous"}),
    "declining": (Form((Pick("none", ()),), requests=(SEAL,), requests_suffice=True), {
        "何も使わない": "", "1 何も使わない": "none", "1. 아무것도 쓰지 않는다": "none", "ここは温存で": "", "ここは温存でいいっしょ": "",
    }),
    "paraphrase": (ACTION, {
        "礼装作ってもらおうぜ　81": "2 81", "アーチャーの情報を集めよう 9": "1 archer 9", "랜서 정보 좀 캐보자 71": "1 lancer 71",
        "令呪は温存、礼装でも作ろう 40": "2 40", "3 ついでに礼装作りたいな": "3", "63": "not-offered",
        "ランサーの情報を集めよう 3": "ambiguous", "一般人からいただきます 68": "ambiguous", "ランサー 63": "ambiguous",
        "ランサーは放っといて情報を集めよう 50": "ambiguous", "ランサーとアーチャーの情報を集めよう 50": "ambiguous",
        "令呪を景気よく礼装作ってもらおうぜ 81": "ambiguous", "ランサーを叩きに行こうぜ": "ambiguous", "ランサー強いな": "not-an-answer",
        "前は初手襲撃で即死したんだよなぁ": "ambiguous",
    }),
    "part of a request": (ROLL, {
        "デュラン抜け！ 66": "ambiguous", "勝ちに行くぞ、宝具で 63": "63 phantasm*1", "無理だって、撤退しよう": "retreat*1",
        "死ぬよりマシ、令呪で離脱": "ambiguous", "最後の令呪で撤退しよ": "ambiguous", "魔力が心配 63": "63", "令呪使って20→23はしょっぱすぎる": "ambiguous",
    }),
    "figures": (STAT, {"筋力 35対70はひどい": "ambiguous", "筋力で。105対50なら勝てる": "筋", "15だけ上の魔力がましか": "ambiguous"}),
}  # fmt: skip


@pytest.mark.parametrize(
    ("call", "text"),
    [(call, text) for call, (_, cases) in CASES.items() for text in cases],
    ids=lambda value: value[:20],
)
def test_reading(call, text):
    form, cases = CASES[call]
    assert brief(form, text) == cases[text]


def test_every_sample_of_an_answer_to_one_question(reference):
    with (reference / "cases/forms.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    forms = {"choice": ACTION, "number": ROLL, "pick": STAT}
    kinds = {"no answer": "not-an-answer", "defer:next": "handed-on", "defer:previous": "same-as"}
    misread, count = {}, 0
    for row in rows:
        form = forms.get(row["context"].split()[0])
        if row["kind"] != "answer" or form is None:
            continue
        listed = row["reading"].split(";")[0]
        found = brief(form, row["text"].replace("\\n", "\n")).split()[0]
        expected = {
            kinds.get(listed) or ("same-as" if "same" in listed else listed.rpartition(":")[2])
        }
        count += 1
        if listed == "no answer":  # what speaks of an option is held, and a pointer is followed
            expected |= {"ambiguous", "same-as"}
        if found not in (
            {"not-offered", "not-an-answer", "ambiguous"} if listed == "invalid" else expected
        ):
            misread[row["text"]] = found
    assert count > 100
    assert misread == {}


WORDS = [
    "1",
    "3",
    "42",
    "令呪",
    "宝具",
    "ランサー",
    "撤退",
    "で",
    "か",
    " ",
    "\n",
    ">>",
    "安価",
    "①",
    "十",
    "その他",
    "使って",
]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3)).map("".join))
def test_any_text_gets_a_reading_within_its_form(text):
    for form, _ in CASES.values():
        found = read(form, text)
        assert found.option in (None, *(option.key for option in form.options))
        assert found.number is None or 0 <= found.number <= 100
        assert set(found.requests) <= {request.key for request in form.requests}


def test_a_clue_gives_an_option_by_its_number_and_not_by_its_key():
    assert {clue.option for clue in read(TALK, "ランサーかっこいいな").clues} == {2}
