"""Whole labelled threads, scored as `python -m benchmarks.cases` scores them."""

from collections import Counter
from pathlib import Path

import pytest

from benchmarks.cases import lines_of, read_cases, score


def scores(path):
    return Counter(score(lines_of(case), case["expect"]) for case in read_cases(path))


def test_no_thread_is_settled_wrongly():
    found = scores(Path(__file__).with_name("cases") / "threads.jsonl")
    assert (found["wrong"], found["right"] / found.total() >= 0.97) == (0, True)


def test_no_thread_of_the_reference_is_settled_wrongly(reference):
    found = scores(reference / "cases/threads.jsonl")
    assert (found["wrong"], found["right"] / found.total() >= 0.95) == (0, True)


@pytest.mark.parametrize(
    ("call", "answer", "label", "expected"),
    [
        ("1.森\n2.宿\n↓1", "2", {"status": "decided", "post": 2, "value": 2}, "right"),
        ("1.森\n2.宿\n↓1", "1か2", {"status": "decided", "value": 2}, "held"),
        ("1.森\n2.宿", "2", {"status": "decided", "value": 2}, "missed"),
        ("1.森\n2.宿\n↓1", "1", {"status": "decided", "value": 2}, "wrong"),
        ("名前 ↓1", "太郎", {"status": "decided", "words": "次郎"}, "wrong"),
        ("名前 ↓5", "太郎", {"status": "no-call"}, "wrong"),
    ],
)
def test_each_score_can_be_given(call, answer, label, expected):
    posts = [{"who": "gm", "body": call}, {"who": "a", "body": answer}]
    assert score(lines_of({"posts": posts, "call": 1}), [label]) == expected
