from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbp.files import explain
from pbp.messages import ENGLISH
from pbp_engine.free.campaign import RollTable
from pbp_engine.free.formula import Formula
from tests.support.rulesets import refused_with


@pytest.mark.parametrize(
    ("text", "handfuls", "sums", "value"),
    [
        ("2d6+3", ((2, 6),), [7], 10),
        ("１Ｄ１００", ((1, 100),), [42], 42),
        ("d%", ((1, 100),), [9], 9),
        ("(2D6 + 06) × 5", ((2, 6),), [4], 50),
        ("1d20-1d4*2", ((1, 20), (1, 4)), [3, 4], -5),
        ("3d6/2", ((3, 6),), [7], 3),
        ("-1d6", ((1, 6),), [2], -2),
    ],
)
def test_a_dice_expression(text, handfuls, sums, value):
    formula = Formula.parse(text)
    assert (formula.handfuls, formula.value(sums)) == (handfuls, value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1d6/0", "divide by zero"), ("6/(1d6-3)", "divide by zero"), ("999999d6", "1 to 100 dice"), ("0d6", "1 to 100 dice"),
        ("1d1", "sides"), ("1d99999999", "sides"), ("2d6**9**9", "no dice expression"), ("2d6+", "no dice expression"),
        ("3", "no dice expression"), ("1d6 2", "no dice expression"), ("1d6d6", "no dice expression"), ("1d6+" * 999, "100 characters"),
    ],
    ids=lambda value: value[:12],
)  # fmt: skip
def test_a_bad_one_is_refused(text, message):
    with refused_with(message):
        Formula.parse(text)


@given(
    st.lists(
        st.sampled_from(["1d4", "2d2", "d", "0", "3", "+", "-", "*", "/", "(", ")", "%", " "]),
        max_size=9,
    ).map("".join)
)
def test_whatever_is_accepted_stays_within_its_span(text):
    try:
        formula = Formula.parse(text)
    except ValueError:
        return
    least, most = formula.span
    for sums in product(*((count, count + 1, count * sides) for count, sides in formula.handfuls)):
        assert least <= formula.value(sums) <= most


def test_a_tables_dice_follow_from_its_rows():
    assert RollTable(name="t", rows=["a", "b", "c"]).formula.text == "1d3"
    percent = RollTable(name="t", rows={"０１～５０": "low", "51-00": "high"})
    assert (percent.formula.text, percent.row(50), percent.row(100)) == ("1d100", "low", "high")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"rows": {"1": "a", "3": "b"}}, "no row is for 2"),
        ({"rows": {"1-2": "a", "2-3": "b"}}, "two rows are for 2"),
        ({"rows": {"1": "a", "x": "b"}}, "'x' names no numbers"),
        ({"dice": "2d6", "rows": ["a", "b"]}, "its dice give 2 to 12"),
        ({"dice": "2d6", "rows": {"2-6": "a", "7-11": "b"}}, "no row is for 12"),
        ({"rows": ["a"]}, "at least 2"),
    ],
)
def test_a_bad_table_is_refused(table, message):
    with pytest.raises(ValueError) as error:
        RollTable(name="t", **table)
    assert message in ENGLISH.say(explain(error.value))
