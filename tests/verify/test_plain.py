"""The readings by which threads of version 2 are judged. **No row here may ever change.**"""

import hashlib
import random

import pytest

from pbp.dice.marks import DiceCall
from pbp.post import Post
from pbp.verify.plain import PostedCall

NUMBER = "【勝敗判定】\n・デュランダル（魔力60）\n1～100 の数字をどうぞ　↓1\n[call ↓1 00000000]"
OPTIONS = (
    "【行動】\n1．情報収集（ランサー）\n2．魔力回復（魔力石）\n3．休息\n↓1\n[call ↓1 00000000]"
)


def reading(call, body, source="trip", **more):
    posted = PostedCall(Post(1, call, name="GM", id="gm"), DiceCall(1, "0" * 8, source))
    answer = posted.read(Post(2, body, id="reader", **more))
    return answer and f"{answer.kind.name} {answer.posted}"


@pytest.mark.parametrize(
    ("call", "body", "expected"),
    [
        (NUMBER, "63", "PLAIN 63"),
        (NUMBER, "６３で！", "PLAIN 63"),
        (NUMBER, ">>1 安価なら100", "PLAIN 100"),
        (NUMBER, ">>DeletedRes1 07", "PLAIN 7"),
        (NUMBER, "63으로", "PLAIN 63"),
        (NUMBER, "63ㅋㅋ", "PLAIN 63"),
        (NUMBER, "63 ㄱㄱ", "PLAIN 63"),
        (NUMBER, "デュランダル使って 63", "PLAIN 63"),
        (NUMBER, "令呪2画使って63", "LIKELY 63"),
        (NUMBER, "42やねん", "MENTION 42"),
        (NUMBER, "あと3分で風呂", None),
        (NUMBER, "101", None),
        (NUMBER, "ksk", None),
        (OPTIONS, "2 魔力石 63", "PLAIN 63"),
        (OPTIONS, "休息、63", "PLAIN 63"),
        (OPTIONS, "3 2", "LIKELY 2"),
        (OPTIONS, "1 ランサーを調べる 42", "LIKELY 42"),
        (OPTIONS, "3で", "CHOICE 0"),
        (OPTIONS, "63", "MENTION 63"),
    ],
)
def test_the_readings_that_the_manual_promises(call, body, expected):
    assert reading(call, body) == expected


def test_the_reader_has_not_grown():
    """The digest pins the reader as version 2 was released with it. It proves no reading right."""
    chance = random.Random(2)
    pieces = [
        *[
            "1",
            "2",
            "3",
            "42",
            "100",
            "007",
            "４２",
            "で",
            "やねん",
            "だ",
            "かな",
            "番",
            "休息",
            "魔力石",
            "デュランダル",
            "使って",
            "令呪",
        ],
        *[
            "安価なら",
            "ここは",
            "로",
            "요",
            "please",
            "w",
            "！",
            "。",
            "、",
            ">>1",
            "↓",
            "四十二",
            "くらい",
            "回",
            "％",
        ],
        *" 　\n",
    ]
    posts = ["".join(chance.choices(pieces, k=chance.randint(1, 4))) for _ in range(5000)]
    readings = [reading(call, post) for call in (NUMBER, OPTIONS) for post in posts]
    assert hashlib.sha256(repr(readings).encode()).hexdigest()[:16] == "f295d893de002961"
