"""Words that a template joins to others make whole sentences."""

import pytest

from pbp import catalogue
from pbp.games.registry import GAMES
from pbp.messages import Audience
from pbp.render.wording import stock_wording
from pbp_engine.grail.events import SealsMoved
from pbp_engine.message import Illegal
from pbp_engine.schema import suggest
from tests.support.rulesets import starter_data
from tests.support.wars import campaign

BECAUSE = {
    "several": "答えが複数あるため",
    "unsure": "答えか雑談か判別できないため",
    "pointer": "番号かレスアンカーか判別できないため",
    "target": "対象を一つに絞れないか、その対象を選べないため",
    "number": "数字が0～100の範囲にないため",
    "request": "使うものを読み取れないため",
    "not_allowed": "今は使えないものを含むため",
    "incomplete": "答えの数が質問の数と合わないため",
    "several_dice": "ダイスが複数あるため",
    "no_die": "ダイスがないため",
    "wrong_die": "ダイスが指定と違うため",
    "typed_die": "板が振ったダイスではないため",
    "talk": "回答と読み取れないため",
    "not_offered": "選択肢や範囲の外にあるため",
    "unlisted": "どの選択肢を指すのか判別できないため",
    "barred": "安価で除外されたものを含むため",
    "too_long": "指定の文字数を超えているため",
    "corrected": "本人が後のレスで訂正したため",
    "other_call": "別の安価への投票とも読めるため",
    "ruled": "GMが裁定したため",
}


def test_every_reason_joins_to_the_notice_that_passes_a_post_over():
    keys = (key.partition("word.reason.")[2] for key in catalogue.posts("ja"))
    say = stock_wording(None, "ja").say
    said = {k: say("notice.passed_over", post=7, reason=k, sliding=True) for k in keys if k}
    assert said == {key: f"※>>7 は安価下（{because}）" for key, because in BECAUSE.items()}


@pytest.mark.parametrize(
    ("dice", "joined"), [("2d6", "2d6을"), ("1d4", "1d4를"), ("2*(1d6+2)", "2*(1d6+2)를")]
)
def test_a_korean_particle_follows_the_last_number_of_the_dice(dice, joined):
    facts = {"purpose": "", "table": None, "roll": "trip", "anchor": "↓1"}
    call = stock_wording("free", "ko").say("call.roll", dice=dice, **facts)
    assert call.startswith(f"{joined} 굴립니다.")


@pytest.mark.parametrize(("taker", "to"), [("랜서 진영", "랜서 진영으로"), ("랜서", "랜서로")])
def test_a_seal_passes_to_a_korean_camp(taker, to):
    told = stock_wording("grail", "ko").tell(SealsMoved("세이버 진영", taker, 1, None))
    assert told == f"령주 1획이 세이버 진영에서 {to} 넘어갔다."


@pytest.mark.parametrize(
    ("posts", "start"), [([3], "Post 3 has been"), ([3, 4], "Posts 3, 4 have been")]
)
def test_an_english_alert_counts_its_posts(posts, start):
    assert stock_wording(None, "en").say("alert.edited", posts=posts).startswith(start)


def test_a_long_list_of_known_words_is_cut_short():
    said = Audience("en").say(suggest("?", [f"w{n}" for n in range(100)]))
    assert said.endswith("w38, w39, and 60 more")


@pytest.mark.parametrize(
    ("audience", "said"),
    [
        (Audience("en"), "servant.str cannot be -1; write 0 to 9999"),
        (Audience("en", console=True), "Servant's STR cannot be -1; write 0 to 9999"),
        (
            Audience("ja", console=True),
            "「サーヴァントの筋」は-1にできません。0～9999の数にしてください",
        ),
        (
            Audience("ko", console=True),
            "‘서번트의 근력’은 -1로 할 수 없습니다. 0~9999 사이의 수를 적어 주세요",
        ),
    ],
)
def test_a_refused_edit_names_the_field_as_its_reader_knows_it(audience, said):
    game = GAMES["grail"]
    war = game.start(campaign())
    [edit] = game.edits(war, "A", [("servant.str", -1)])
    with pytest.raises(Illegal) as refused:
        game.rules.edit(war, edit)
    assert audience.say(refused.value.message) == said


@pytest.mark.parametrize("language", catalogue.LANGUAGES)
@pytest.mark.parametrize("name", GAMES)
def test_a_game_has_words_for_all_that_it_offers(name, language):
    game = GAMES[name]
    parties = game.parties(game.start(starter_data(name)), stock_wording(name, language))
    labels = [game.title, *map(game.scene_label, game.scenes), *map(game.step_label, game.steps)]
    labels += [game.first_step("scheduler.toml")]
    labels += [game.chart_title, game.period(3)] if parties or game.seats else []
    said = [*map(Audience(language).say, labels)]
    assert len(set(said) - {""}) == len(labels)
