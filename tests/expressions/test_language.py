"""The language against BCDice, against its page in the manual, and against any text at all."""

import json
import random
import re
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbp.messages import ENGLISH, Audience
from pbp_engine.books.scope import Scope
from pbp_engine.expressions.binding import bind, no_names
from pbp_engine.expressions.comments import find_dice
from pbp_engine.expressions.odds import odds, outcomes
from pbp_engine.expressions.terms import span, throw_with_faces
from pbp_engine.message import Illegal
from tests.support.books import story_of
from tests.support.process import ROOT
from tests.support.rulesets import refused_with

SCOPE = Scope(
    story_of(
        """
        [[sheet]]
        name = "やる夫"
        values = { HP = 20, "筋力" = 12, "職業" = "剣士", "所持品" = ["薬草×2", "短剣"] }
        [[sheet]]
        name = "Old Tom"
        values = { HP = 5, "शक्ति" = 3, "근력" = 4, "パワー" = 7, dex = 2, "秘" = { value = 9, secret = true } }
        """
    ).books
)


def manual_rows(heading, columns):
    page = (ROOT / "docs" / "expressions.md").read_text("utf-8")
    section = page.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    rows = (
        [cell.strip().strip("`") for cell in line.split("|")[1:-1]]
        for line in section.split("\n")
        if line.startswith("| `")
    )
    found = [row[:3] for row in rows if len(row) == columns]
    assert found
    return found


def faces_of(text):
    return [int(face) for face in text.split(",") if face]


def test_every_result_is_the_one_that_bcdice_gave():
    lines = Path(__file__).with_name("bcdice.tsv").read_text("utf-8").splitlines()[1:]
    assert len(lines) == 600
    for command, faces, expected in (line.split("\t") for line in lines):
        assert find_dice(command, no_names) == (command, "")
        results = throw_with_faces(bind(command), faces_of(faces))
        assert [[each.total, each.success] for each in results] == json.loads(expected), command


@pytest.mark.parametrize(
    ("typed", "faces", "result"), manual_rows("Dice", 4) + manual_rows("Values", 4)
)
def test_an_example_of_the_manual(typed, faces, result):
    def told(each):
        verdict = {True: ", success", False: ", failure", None: ""}[each.success]
        return re.sub("^True$", "true", str(each.total)) + verdict

    assert "; ".join(map(told, throw_with_faces(bind(typed, SCOPE), faces_of(faces)))) == result


@pytest.mark.parametrize(
    ("typed", "dice", "comment"),
    [
        *manual_rows("Comments", 3),
        ("攻撃2d6+3", "2d6+3", "攻撃"),
        ("攻撃：２Ｄ６ー１　２回目", "２Ｄ６ー１", "攻撃 ２回目"),
        ("【目星】1d100<=45", "1d100<=45", "【目星】"),
        ("공격 2d6+근력 두 번째", "2d6+근력", "공격 두 번째"),
        ("攻撃 - 2d6", "2d6", "攻撃"),
        ("攻撃 筋力+1d6", "筋力+1d6", "攻撃"),
        ("1d20 in the dark", "1d20", "in the dark"),
        ("2d6+3attack", "2d6+3", "attack"),
        ("2d 3回目", "2d", "3回目"),
        ("2d6 (命中)", "2d6", "(命中)"),
        ("1d6 // damage", "1d6", "damage"),
        ("【1D100】 호감도", "1D100", "호감도"),
        ("1d6+1만 골드", "1d6+1만", "골드"),
        ("2d6+3万能薬", "2d6+3", "万能薬"),
        ("コンマ 50以上で成功", "コンマ>=50", ""),
        ("！１ｄ１００", "１ｄ１００", ""),
        ("x2 攻撃 2d6", "x2 2d6", "攻撃"),
        ("1d100+パワー+शक्ति+dex", "1d100+パワー+शक्ति+dex", ""),
    ],
)
def test_a_comment_is_told_from_its_dice(typed, dice, comment):
    assert find_dice(typed, SCOPE) == (dice, comment)


@pytest.mark.parametrize(
    "typed",
    ["1d100+筋カ", "筋カ+1d100", "1d20 - 筋力力", "1d20-罠", "2d6+", "2d6 +", "2d6 <=", "1d6d6", "4d6k3", "2d6*1.5", "2d6**2", "(2d6", "2d6)", "1d100+知力 目星", "3d6! 폭발", "2d6(+3)", "2d6 공격 +3", "1d100 목표 <=50", "1d6+1,000"],
)  # fmt: skip
def test_no_part_of_an_expression_slips_into_a_comment(typed):
    with pytest.raises(Illegal):
        bind(find_dice(typed, SCOPE).expression, SCOPE)


@pytest.mark.parametrize(("typed", "error"), manual_rows("Errors and limits", 2))
def test_an_error_of_the_manual(typed, error):
    with refused_with(f"^{re.escape(error)}$"):
        bind(typed, SCOPE)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("1d6/0", "divide by zero"), ("501d6", "1 to 500 dice"), ("0d6", "1 to 500 dice"), ("x100 6d6", "too many dice"),
        ("1d0", "sides"), ("1d9999999", "sides"), ("3r6>=1", "without end"), ("3u6", "which faces"), ("5b6+1>=4", "only to their like"),
        ("(1d3)d6", "dice cannot say"), ("(秘)d6", "secret"), ("x101 1d6", "1 to 100 times"), ("choice[a]", "two items"),
        ("2d6+", r"2d6»\+«: .*too soon"), ("2*1.5", "whole"), ("floor(3)", "no such function"), ("1+" * 300, "500 characters"),
        ("(" * 40 + "1" + ")" * 40, "30 deep"), ("9" * 19, "18 digits"), ("1d6*" + "9" * 18, "18 digits"), ("職業+1", "needs a text"),
        ("if(1, 2, 職業*2)", "needs a number"), ("if(1, 2, 筋カ)", "did you mean '筋力'"), ("if(1, 2)", "write it like"),
        ("__import__('os')", "no such function"), ("やる夫.__class__", "unknown value"), ("所持品-'盾'", "has no '盾'"),
    ],
    ids=lambda value: value[:14],
)  # fmt: skip
def test_a_bad_expression_is_refused_with_its_cause(typed, message):
    with refused_with(message):
        bind(typed, SCOPE)


def test_a_branch_that_is_not_taken_may_divide_by_zero():
    assert bind("if(筋力>12, 6/(筋力-12), 0) or (筋力>12 and 1/(筋力-12))", SCOPE).value is False


PIECES = [
    *[
        "0",
        "1",
        "2",
        "3",
        "6",
        "66",
        "100",
        "d",
        "D",
        "b",
        "r",
        "u",
        "kh",
        "dl",
        "max",
        "U",
        "R",
        "x",
        "x2",
        "+",
        "-",
        "*",
        "/",
        "%",
        "(",
        ")",
        "[",
        "]",
        "{",
        "}",
        ",",
        "@",
        "?",
        ".",
        ">=",
        "<",
        "=",
        "<>",
        "!",
        "ー",
        "×",
    ],
    *[
        "筋力",
        "HP",
        "やる夫",
        "職業",
        "所持品",
        "秘",
        "コンマ",
        "choice",
        "if(",
        "min(",
        "abs(",
        "count(",
        "and",
        "or",
        "not",
        "in",
        "true",
        '"a"',
        "「",
        "1d6",
        "2d4",
    ],
    " ",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=30)


@settings(max_examples=1500)
@given(TEXTS, st.randoms(use_true_random=False))
def test_any_text_gives_a_value_or_a_clean_error(typed, chance):
    try:
        found = find_dice(typed, SCOPE)
        formula = bind(found.expression if found else typed, SCOPE)
    except Illegal as error:
        assert all(Audience(language).say(error.message) for language in ("ja", "ko", "en"))
        return
    faces = random.Random(chance.random())
    total = formula.throw(lambda dice: faces.randint(1, dice.sides)).total
    if isinstance(total, int):
        least, most = span(formula.total.term)
        assert least <= total <= most


def enumerated(formula, deepest=99):
    """Throw the formula with every sequence of faces. Give each result with its chance."""
    waiting = [((), Fraction(1))]
    while waiting:
        faces, chance = waiting.pop()
        left = iter(faces)

        def roll(dice, left=left):
            if (face := next(left, None)) is None:
                raise LookupError(dice.sides)
            return face

        try:
            yield formula.throw(roll), chance
        except LookupError as short:
            [sides] = short.args
            if len(faces) < deepest:
                waiting += [((*faces, face), chance / sides) for face in range(1, sides + 1)]


SMALL_DICE = st.sampled_from(
    ["1d4", "2d3", "3d3kh2", "3d3dh1", "3d2kl1", "2d4dl2", "d66", "d66d", "(2b3>=2)", "(2b2+1b3=1)", "3", "0", "-2"]
)  # fmt: skip
FORMS = ["{}+{}", "{}-{}", "{}*{}", "({}+{})/2", "({}-{})/3U", "({}-{})/2R", "({}+{})%3", "{}>={}", "{}<>{}", "min({},{})", "abs({}-{})", "if({}>2,{},7)", "{}>1 and {}<3", "{}+1<={}"]  # fmt: skip


@settings(max_examples=150)
@given(st.sampled_from(FORMS), SMALL_DICE, SMALL_DICE)
def test_exact_odds_equal_enumeration(form, first, second):
    formula = bind(form.format(first, second))
    totals, by_die, success = Counter(), Counter(), Fraction(0)
    for result, chance in enumerated(formula):
        totals[result.total] += chance
        success += chance * bool(result.success)
        die = result.thrown[0] if first[-1:] != "0" and re.search("[db]", first) else None
        by_die[result.total, result.goal, die and die.value, bool(die and die.doubles)] += chance
    assert (odds(formula).chances, odds(formula).success or 0) == (totals, success)
    if re.search("[db]", first):
        assert outcomes(formula, by_die=True) == by_die


@pytest.mark.parametrize("typed", ["2r3>=3", "1r4[4]>=2", "2r3[1]<=2", "2u3[3]+1", "2u3[3]>=5", "1r3[<>1]=1", "choice2[a,b,a]"])  # fmt: skip
def test_odds_of_dice_without_an_end_are_within_what_enumeration_leaves(typed):
    totals = Counter()
    for result, chance in enumerated(formula := bind(typed), deepest=11):
        totals[result.total] += chance
    left, chances = 1 - totals.total(), odds(formula).chances
    assert left < 0.02
    assert all(-1e-8 < chance - totals[total] <= left + 1e-8 for total, chance in chances.items())
    assert set(totals) <= set(chances)


@pytest.mark.parametrize(
    "typed", ["100d100", "1d1000000", "50d100kh25", "1d1000*1d1000", "choice9[1-50]"]
)
def test_odds_that_would_keep_the_gm_waiting_are_refused(typed):
    with refused_with("too many outcomes"):
        odds(bind(typed))


@pytest.mark.parametrize(
    ("faces", "message"),
    [([3], "more dice than"), ([3, 4, 5], "only 2"), ([3, 7], "cannot show 7")],
)
def test_faces_that_do_not_fit_are_refused(faces, message):
    with pytest.raises(Illegal) as refusal:
        throw_with_faces(bind("2d6"), faces)
    assert message in ENGLISH.say(refusal.value.message)
