"""Readers' own words for who takes the field. The posts are invented, and model-labelled."""

import pytest

from pbp.anchors.model.form import Kind
from pbp.games.calls import OpenQuestion
from pbp.games.registry import GAMES
from pbp.render.wording import stock_wording
from tests.support.wars import camp, fight

NAMES = {"ja": ("セイバー", "雨宮しずく"), "ko": ("세이버", "한서윤")}
BOTH, HELD = "servant\tmaster", None


@pytest.mark.parametrize(
    ("language", "post", "meant"),
    [
        ("ja", "しずくは留守番、セイバーだけで", "servant"),
        ("ja", "しずくは下がらせてセイバー単騎", "servant"),
        ("ja", "セイバーとしずくで", BOTH),
        ("ja", "しずくは留守番", HELD),
        ("ja", "しずくは置いていこう", HELD),
        ("ja", "しずくは出すな", HELD),
        ("ja", "マスター抜きで行こう", HELD),
        ("ko", "서윤이는 집에 두고 세이버만", "servant"),
        ("ko", "세이버랑 한서윤", BOTH),
        ("ko", "마스터 없이 가자", HELD),
    ],
)
def test_one_who_is_to_stay_behind_is_never_fielded(language, post, meant):
    servant, master = NAMES[language]
    script = fight(camp("A", servant={"name": servant}, master={"name": master}), line_up=None)
    wording = stock_wording("grail", language)
    reading = OpenQuestion(GAMES["grail"], wording, script.war, script.question).read(post)
    assert (reading.kind, reading.option) == (Kind.ANSWER if meant else Kind.AMBIGUOUS, meant)
