"""GMs' posts, and how each is understood."""

from dataclasses import replace
from pathlib import Path

import pytest
from pydantic import TypeAdapter

from pbp.anchors.calls.questions import read_call
from pbp.anchors.model.terms import Customs, Method, Rulings, Terms
from pbp.boards.fields import JST
from pbp.catalogue import LANGUAGES
from pbp.games.call_text import call_text
from pbp.games.tally import tally
from pbp.render.quoting import quote
from pbp.render.wording import stock_wording
from tests.support.threads import START, thread

LIST = "1.戦う\n2.逃げる\n3.話しかける\n"


def cases(name):
    lines = (Path(__file__).parents[1] / "cases" / name).read_text(encoding="utf-8").splitlines()
    rows = (line.replace("⏎", "\n").replace("LIST", LIST) for line in lines if line[0] != "#")
    return [row.split("\t") for row in rows]


def brief(question):
    terms, form = question.terms, question.form
    posts = [100 + offset for offset in terms.targets]
    times = {"from": terms.opens(START, JST), "until": terms.closes(START, JST)}
    parts = [
        question.label and f"[{question.label}]",
        posts and (f"{posts[0]}-{posts[-1]}" if len(posts) > 1 else str(posts[0])),
        terms.method is not Method.TAKE and terms.method,
        terms.votes and str(terms.votes),
        *(f"{name} {at.astimezone(JST):%m/%d %H:%M}" for name, at in times.items() if at),
        terms.die and terms.die.source + ("-from-0" if terms.die.from_zero else ""),
        question.table and f"rows:{len(question.table.rows)}",
        form.options and f"options:{len(form.options)}",
        form.number and "number",
        terms.no_repeat and "no-repeat",
        terms.tie and f"tie:{terms.tie_break.die.source if terms.tie_break else terms.tie}",
    ]
    return " ".join(part for part in parts if part)


def understood(text):
    written = tally(thread(text), 100, Customs(), Rulings()).written
    if written.problem:
        return f"unclear:{written.problem}"
    return "; ".join(map(brief, written.questions)) or "-"


@pytest.mark.parametrize(("text", "meant"), cases("calls.tsv"))
def test_a_post_is_understood_as_it_was_meant(text, meant):
    assert understood(text) == meant


def result(call, *replies, customs=None, rulings=None):
    counted = tally(thread(call, *replies), 100, customs or Customs(), rulings or Rulings(), "ja")
    return counted.record().text


@pytest.mark.parametrize(
    ("table", "row"),
    [
        ("コンマ↓1\n01-30 失敗\n31-70 成功\n71-00 大成功", "「成功」　コンマ：37"),
        ("コンマ↓1\n01～10：失敗　11～20：成功　21～00：大成功", "「大成功」　コンマ：37"),
        ("コンマ一桁↓1\n1～3 失敗\n4～6 成功\n7～0 大成功", "「大成功」　コンマ一桁：7"),
        ("コンマ↓1\n1～3 失敗\n4～7 成功\n8～0 大成功", "「成功」　コンマ一桁：7"),
        ("↓1 コンマ 奇数で成功 偶数で失敗", "「成功」　コンマ：37"),
        ("↓1 コンマ\n50以上で成功\n49以下で失敗", "「失敗」　コンマ：37"),
        ("↓1 콤마\n1~40 실패\n41~100 성공", "「실패」　コンマ：37"),
        ("コンマ↓1\n01-50 失敗\n51-00 成功\n奇数 追撃", "「失敗 / 追撃」　コンマ：37"),
        ("↓1 コンマ+20\n01-50 失敗 / 51-00 成功", "「成功」　コンマ：37 +20 → 57"),
        (
            "判定↓1\n【補正】\n・武器+10\n・疲労-5\n合計+5\n01-40 失敗\n41-00 成功",
            "「成功」　コンマ：37 +10（武器） -5（疲労） → 42",
        ),
        ("↓1 コンマ-50\n01-50 失敗\n51-00 成功", "「失敗」　コンマ：37 -50 → -13"),
        ("HP-10\n↓1 コンマ\n01-50 被弾（HP-20）\n51-00 回避", "「被弾（HP-20）」　コンマ：37"),
        ("↓1 コンマ\n30未満 失敗\n30以上 成功\n35以上 大成功", "「大成功」　コンマ：37"),
        ("↓1 コンマ70以上で成功", "「失敗」　コンマ：37"),
        ("↓1\n1,3,5 晴れ\n2,4,6 雨\n7,8,9,0 雪", "「雪」　コンマ一桁：7"),
        ("失敗：01～30\n成功：31～00\n↓1", "「成功」　コンマ：37"),
        (LIST + "↓1 コンマ\n01-50 失敗\n51-00 成功", "2番「逃げる」 「失敗」　コンマ：37"),
    ],
)
def test_a_result_names_the_row_of_the_table(table, row):
    assert result(table, "2").endswith(f">>101 {row}")


def test_opposed_dice_have_a_winner_and_several_have_an_order():
    opposed = result(
        "勇者↓1 コンマ+40\n魔王↓2 コンマ\n高い方の勝ち", "a", "b"
    )  # commas of 37 and 74
    assert opposed.endswith("77 対 74 で「勇者」の勝ち")
    ranked = result("↓1～3 コンマが低い順に行動", "太郎", "次郎", "三郎")
    assert ranked.endswith("1位 三郎（11）　2位 太郎（37）　3位 次郎（74）")


def test_a_result_names_each_post_that_was_passed_over_but_not_a_ksk():
    lines = result(LIST + "↓1", "眠いなあ", "ksk", "9", "2").split("\n")
    assert lines[2:] == [
        "※>>101 は安価下（回答と読み取れないため）",
        "※>>103 は安価下（選択肢や範囲の外にあるため）",
    ]


def test_what_the_call_rules_out_is_passed_over():
    taken = result("職業は？ 剣士・魔法使い以外で ↓1", "剣士", "魔法使いで", "盗賊").split("\n")[1]
    assert taken == "採用　>>103 「盗賊」"


def test_the_explanation_says_which_rule_read_which_words():
    counted = tally(
        thread("1.港へ向かう\n2.山へ向かう\n下1", "港に急ごうぜ"), 100, Customs(), Rulings(), "ja"
    )
    assert [*counted.record().explanation] == [
        ">>100 安価先「下1」　選択肢「港へ向かう」　選択肢「山へ向かう」",
        "　>>101 採用　選んでいる「港」→1番（1.0点）",
    ]


def test_a_result_has_the_words_of_a_free_option():
    assert "4番「歌う！」" in result(LIST + "4.その他（自由安価）\n↓1", "4 歌う！")


def test_a_result_says_who_or_what_broke_a_tie():
    call, votes = LIST + "↓1～2 多数決", ("1", "2")
    ruled = result(call, *votes, customs=Customs(tie="gm"), rulings=Rulings(chosen={0: 102}))
    assert ruled.endswith("1票\n※首位が並んだため、GMが裁定しました。")
    assert "出目で決めました" in result(call + " 同数ならコンマが高い方", *votes)


def test_terms_survive_being_stored():
    [question] = read_call(LIST + "20:01～明日の21時 多数決 同数ならコンマが低い方", 100).questions
    adapter = TypeAdapter(Terms)
    assert question.terms.since
    assert adapter.validate_json(adapter.dump_json(question.terms)) == question.terms


def test_a_reply_about_a_decided_call_is_no_call():
    said = read_call("安価は>>102の太郎で決定", 110)
    assert (said.questions, said.problem) == ((), None)


def test_only_a_mark_that_could_start_a_command_is_defused():
    assert quote("Flee! Now!! !stop") == "Flee! Now!! ！stop"


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_call_in_the_bots_words_states_the_terms_that_it_is_settled_by(language):
    wording, wrong = stock_wording("free", language), []
    for text in (*(text for text, _ in cases("calls.tsv")), f"↓1,3,5 多数決\n{LIST}"):
        for question in read_call(text, 100).questions:
            said = call_text(wording, replace(question, words="", label=""))
            meant = replace(question.terms, ranks=None)
            if [replace(q.terms, ranks=None) for q in read_call(said, 100).questions] != [meant]:
                wrong.append((text, said))
    assert wrong == []


def test_the_rule_for_a_tie_is_not_among_the_gms_own_words():
    [question] = read_call(f"どちらへ？ ↓1～5 多数決 同数ならコンマが高い方\n{LIST}", 1).questions
    assert question.words == "どちらへ?"
