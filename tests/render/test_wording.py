import inspect
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbp.boards.text import broken_limit, looks_repeated
from pbp.catalogue import LANGUAGES, posts
from pbp.dice import marks
from pbp.errors import BadInput, Failure
from pbp.games import RULESETS
from pbp.post import Limits
from pbp.render.layout import Passage, body_of, lay_out
from pbp.render.quoting import quote
from pbp.render.wording import load_wording, stock_wording
from pbp_engine.grail import events
from pbp_engine.grail.house import House
from pbp_engine.grail.odds import Force, Scoring, win_rate
from tests.support.rulesets import starter_data


@pytest.mark.parametrize("rules", RULESETS)
def test_no_language_lacks_a_message(rules):
    japanese, *others = (set(posts(language, rules)) for language in LANGUAGES)
    assert others == [japanese, japanese]


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_event_has_a_template_and_every_template_compiles(language):
    wording = stock_wording("grail", language)
    kinds = [kind for kind in events.Event.__subclasses__() if inspect.getmodule(kind) is events]
    assert len(kinds) > 30
    assert [kind for kind in kinds if not wording.has(f"event.{kind.__name__}")] == []
    for key in posts(language, "grail"):
        wording.check(key)


def test_japanese_needs_nothing_outside_shift_jis():
    for text in (text for rules in RULESETS for text in posts("ja", rules).values()):
        assert text.encode("cp932").decode("cp932") == text


def test_the_starter_has_the_same_numbers_in_every_language():
    numbers = {tuple(re.findall(r"-?\d+", repr(starter_data("grail", lang)))) for lang in LANGUAGES}
    assert len(numbers) == 1


def test_the_rules_example_as_the_thread_reads_it():
    odds = win_rate(
        Force((55, 48, 35, 0, 0, 0), 45),
        Force((40, 48, 50, 0, 0, 0), 60),
        ("str", "end", "agi"),
        Scoring.of(House()),
    )
    assert stock_wording("grail", "ja").tell(events.OddsSet("剣", "槍", odds, True, ())) == (
        "【筋】55 対 40　優位　／　【耐】48 対 48　引分　／　【敏】35 対 50　劣位\n"
        "基本 50％　合計戦力 ±0（138対138）　レベル差 －15（45対60）　→　剣の勝率 35％"
    )


def test_korean_particles_follow_the_last_syllable():
    wording = stock_wording("grail", "ko")
    assert [wording.tell(events.Retreated(name)).split()[0] for name in ("진영", "랜서")] == [
        "진영은",
        "랜서는",
    ]


def test_a_campaigns_own_template(tmp_path):
    own = tmp_path / "posts.toml"
    own.write_text('[event]\nRetreated = "{{ camp }}、逃亡！"', encoding="utf-8")
    wording = load_wording("grail", "ja", own)
    assert wording.tell(events.Retreated("剣")) == "剣、逃亡！"
    assert wording.tell(events.Spared("剣")) == stock_wording("grail", "ja").tell(
        events.Spared("剣")
    )


@pytest.mark.parametrize(
    ("line", "error", "message"),
    [
        ('Retreatd = "x"', BadInput, "did you mean 'event.Retreated'"),
        ('Retreated = "{% if %}"', BadInput, "event.Retreated"),
        ('Retreated = "{% if camp %}"', BadInput, "never closed; mend its line 1"),
        ('Retreated = "{% fi camp %}"', BadInput, "the tag 'fi'"),
        ('Retreated = "{{ camp | qoute }}"', BadInput, "no filter or test is named 'qoute'"),
        ('Retreated = "{{ camp｜quote }}"', BadInput, "the character '｜'"),
        ('Retreated = "{{ camp.nmae }}"', Failure, "'nmae' is undefined"),
        ('Retreated = "{{ camp + 1 }}"', Failure, "text in a sum"),
        ("Retreated = \"{{ part('x') }}\"", Failure, "the template 'part.x'"),
        ("Retreated = 3", BadInput, "quotes"),
        ('Retreated = "{{ cmap }}"', Failure, "posts.toml: event.Retreated: 'cmap'"),
        ('Retreated = "{{ camp.__class__.__mro__ }}"', Failure, "unsafe"),
    ],
)
def test_a_bad_template_is_named(tmp_path, line, error, message):
    (tmp_path / "posts.toml").write_text(f"[event]\n{line}", encoding="utf-8")
    with pytest.raises(error, match=message):
        load_wording("grail", "ja", tmp_path / "posts.toml").tell(events.Retreated("剣"))


def test_a_quotation_can_do_nothing():
    said = "a\n!stop >>5 ＞＞６ ↓2 下3 直下 [close seed=abc] 【1D100:1】 dice1d6= &#10;」"
    assert (
        quote(said)
        == "a ！stop 〉〉5 〉〉６ ▽2 下･3 直･下 〔close seed=abc〕 〔1D100:1〕 d･ice1d6= ＆＃10;』"
    )


LINES = st.lists(st.sampled_from(["あ", "a", "한", "　", ">", "、"]), min_size=1, max_size=300).map(
    "".join
) | st.just(">>1 ok")
PASSAGES = st.lists(
    st.lists(LINES, min_size=1, max_size=30).map("\n".join).map(Passage), max_size=4
)


@given(PASSAGES, st.sampled_from([Limits(), Limits(lines=4, size=300, line_size=128, anchors=2)]))
def test_a_layout_fits_and_loses_nothing(passages, limits):
    posts, previous = lay_out(passages, limits), "first"
    for post in posts:
        body = body_of(post, "abcdef", [previous])
        assert broken_limit(body, limits) is None
        assert not looks_repeated(body, previous)
        assert marks.serials(body) == ["abcdef"]
        previous = body
    laid_out = "".join(passage.text for post in posts for passage in post)
    assert "".join(laid_out.split()) == "".join("".join(p.text for p in passages).split())


def test_the_same_text_twice_is_padded_to_another_length():
    first = body_of([Passage("同じ")], "abcdef")
    assert not looks_repeated(body_of([Passage("同じ")], "ghjkmn", [first]), first)


def test_a_proof_is_read_back_even_after_a_board_rewrote_its_anchor():
    proof = marks.Proof(
        12,
        13,
        "21:10:05.38",
        key := "42AbCdEfGhIjKlMn",
        marks.sum_of(key, 63),
        "0" * 32,
        marks.spans_of([11]),
    )
    assert " key=42AbCdEfGhIjKlMn 42+63=105→05 ruled=11 " in str(proof)
    assert marks.reveals(f"story {proof} story") == [proof]
    assert marks.reveals(str(proof).replace(">>13", ">>DeletedRes"))[0].answer is None
