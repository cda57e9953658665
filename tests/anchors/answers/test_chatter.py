"""Readers' posts, against a call that a GM wrote by hand."""

from pathlib import Path

import pytest

from pbp.anchors.answers.reader import read
from pbp.anchors.calls.questions import read_call
from pbp.anchors.model.form import Kind

CALLS = {
    "choice": "1．森へ行く\n2．宿屋に泊まる\n3．武器屋を見る\n4．洞窟に入る\n5．城へ戻る\n↓1",
    "ko": "1. 숲으로 간다\n2. 여관에서 잔다\n3. 무기점\n4. 동굴\n5. 성으로 돌아간다\n↓1",
    "en": "1. enter the forest\n2. sleep at the inn\n3. the smith\n4. the cave\n5. go home\n↓1",
    "number": "1～100の数字をどうぞ ↓1",
    "verbs": "1.戦う\n2.逃げる\n3.話しかける\n↓1",
    "ko-verbs": "1. 싸운다\n2. 도망친다\n3. 말을 건다\n↓1",
    "ko-yes-no": "1. 받는다\n2. 안 받는다\n↓1",
    "en-verbs": "a) Fight\nb) Flee\nc) Talk to him\n↓1",
    "free-option": "1.戦う\n2.逃げる\n3.話しかける\n4.その他（自由安価）\n↓1",
    "words": "どうする？ ↓1",
}
SIGNS = {
    Kind.NOT_AN_ANSWER: "-",
    Kind.AMBIGUOUS: "?",
    Kind.NOT_OFFERED: "x",
    Kind.PASS: "pass",
    Kind.HANDED_ON: "down",
}


def cases(name):
    lines = (Path(__file__).parents[1] / "cases" / name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def reading_of(call, text):
    [question] = read_call(CALLS[call], 100).questions
    found = read(question.form, text.replace("\\n", "\n"))
    parts = (found.option, found.number, found.text)
    return SIGNS.get(found.kind) or " ".join(str(part) for part in parts if part is not None)


@pytest.mark.parametrize(("call", "text", "meant"), cases("chatter.tsv") + cases("answers.tsv"))
def test_a_post_is_read_as_it_was_meant(call, text, meant):
    assert reading_of(call, text) == meant
