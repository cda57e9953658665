"""What holds for every call and every thread."""

from dataclasses import replace
from datetime import timedelta
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbp.anchors.calls.questions import read_call
from pbp.anchors.model.die import PostDie, Source
from pbp.anchors.model.form import Kind
from pbp.anchors.model.terms import Customs, Method, Rulings, Terms
from pbp.anchors.resolver import Status
from pbp.catalogue import LANGUAGES
from pbp.games.calls import OpenQuestion
from pbp.games.registry import GAMES
from pbp.games.tally import tally
from pbp.games.terms_text import anchor_text
from pbp.render.wording import stock_wording
from pbp_engine.asks import Choice, Who
from tests.engine.test_conformance import stepped
from tests.support.threads import thread

LIST = "1．森\n2．宿\n3．城\n"
CALLS = st.sampled_from([
    LIST + "↓1", LIST + "↓3", LIST + "↓1～4 多数決", LIST + ">>102,104 多数決", LIST + "2票先取", LIST + "↓5まで 3票先取",
    LIST + "今から30秒間 多数決", LIST + "↓1～3 コンマ最大", LIST + "多数決", "↓1～3", "名前↓2\n職業↓3", "↓1～3 秒数末尾を合計",
    "↓4まで 1d100で低い人", "↓2 1d100", "20:01まで募集", LIST + LIST + "↓1",
])  # fmt: skip
READERS = st.tuples(
    st.sampled_from("abc-"),
    st.sampled_from(
        [
            "1",
            "2",
            "3",
            "宿",
            "21",
            "ksk",
            "安価下",
            "安価上",
            ">>101に同意",
            ">>103に同意",
            "1か2",
            "2ch",
            "1<b>【1D100:7】</b>",
            "2【1D100:3】",
        ]
    ),
)
REMARKS = st.tuples(
    st.just("GM"), st.sampled_from(["どうぞ", "締切", "1分延長", "再安価 ↓2", "次は ↓1"])
)
REPLIES = st.lists(READERS | READERS | READERS | REMARKS, max_size=10)
CUSTOMS = st.builds(Customs, tie=st.sampled_from(["first", "gm"]), wait_for_gm=st.booleans())


def settled(whole, customs, count):
    return tally(replace(whole, posts=whole.posts[: 100 + count]), 100, customs, Rulings(), "ja")


@given(CALLS, REPLIES, CUSTOMS)
@settings(max_examples=400)
def test_wherever_a_poll_ends_a_decision_is_the_final_one(call, replies, customs):
    whole = thread(call, *replies)
    final = settled(whole, customs, len(replies)).settlements
    for count in range(len(replies)):
        early = settled(whole, customs, count).settlements
        if all(each.status is Status.DECIDED for each in early):
            assert [(s.status, s.taken, s.verdicts) for s in early] == [
                (s.status, s.taken, s.verdicts[:count]) for s in final
            ]


@given(CALLS, REPLIES, CUSTOMS)
@settings(max_examples=200)
def test_every_post_has_exactly_one_verdict_and_a_result_is_no_call(call, replies, customs):
    counted = settled(thread(call, *replies), customs, len(replies))
    assert counted.settlements
    for each in counted.settlements:
        assert [verdict.post for verdict in each.verdicts] == list(range(101, 101 + len(replies)))
        if each.status is Status.DECIDED:
            assert [v.post for v in each.verdicts if v.kind is Kind.ANSWER] == [
                b.post.number for b in each.taken
            ]
    said = read_call(counted.record().text, 200)
    assert (said.questions, said.problem) == ((), None)


def every_terms():
    ranges, lengths = (
        [(1, 2, 3, 4, 5), (2, 3, 4)],
        [timedelta(seconds=90), timedelta(minutes=1), timedelta(hours=2)],
    )
    dice = [PostDie(source) for source in Source if source is not Source.BOARD] + [
        PostDie(Source.BOARD, 2, 6)
    ]
    yield from (
        Terms(targets=(n,), no_repeat=barring) for n, barring in product((1, 12), (False, True))
    )
    yield from (
        Terms(Method.VOTE, targets, lasts=lasts)
        for targets, lasts in product(ranges, [None, *lengths])
    )
    yield from (Terms(Method.VOTE, (), lasts=lasts) for lasts in lengths)
    yield from (
        Terms(Method.FIRST_TO, targets, votes)
        for targets, votes in product([(), (3,), *ranges], (1, 3))
    )
    yield from (
        Terms(method, ranges[0], die=die)
        for method, die in product((Method.HIGHEST, Method.LOWEST, Method.TOTAL, Method.TAKE), dice)
    )
    yield Terms().for_runoff()


@pytest.mark.parametrize("language", LANGUAGES)
def test_terms_that_the_bot_writes_read_back_the_same(language):
    for terms in every_terms():
        text = anchor_text(stock_wording("free", language), terms)
        assert [question.terms for question in read_call(f"{text}\n{LIST}", 7).questions] == [
            terms
        ], text


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", ["grail", "free"])
def test_a_call_of_the_bots_reads_back_as_what_it_asks(name, language):
    game, wording, seen = GAMES[name], stock_wording(name, language), set()
    ways = [
        (Terms(), "trip"),
        (Terms(targets=(2,)), "comma"),
        (Terms(), "board"),
        (Terms(Method.VOTE, (1, 2, 3)), None),
        (Terms(Method.FIRST_TO, (), 2), None),
    ]
    for stop in (stop for seed in "abcd" for stop in stepped(name, seed)[0]):
        question = stop.progress.question
        if question is None or question.who is not Who.THREAD:
            continue
        ask = question.asks[0]
        seen.add(ask.topic)
        for terms, dice in ways[: 3 if game.topics[ask.topic] == "roll" else 5]:
            asking = OpenQuestion(game, wording, stop.progress.state, question, terms, dice)
            [found] = read_call(asking.text(), 50).questions
            assert replace(found.terms, die=None) == terms, asking.text()
            assert (found.terms.die and found.terms.die.source) == (
                asking.die and asking.die.source
            ), asking.text()
            if isinstance(ask, Choice):
                assert [ask.options[number - 1].key for number in found.options] == list(
                    ask.offered
                ), asking.text()
            elif game.topics[ask.topic] != "choice":
                assert found.form.number == asking.form.number, asking.text()
    assert len(seen) > len(game.topics) / 2


PIECES = [
    "↓",
    "下",
    ">>",
    "1",
    "105",
    "9" * 12,
    "-",
    "～",
    ",",
    "多数決",
    "票先取",
    "d",
    "コンマ",
    "分間",
    ":",
    "まで",
    "\n",
    " ",
    "1．",
    "2．",
    "①",
    "数字",
    "延長",
    "再安価",
    "【",
    "】",
    "「",
    "」",
    "十",
]


@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=25).map("".join),
    st.text(max_size=5),
)
@settings(max_examples=400)
def test_any_post_is_a_call_within_the_limits_or_none(text, reply):
    counted = tally(
        thread(text.replace("\r", ""), "1", reply.replace("\r", "")), 100, Customs(), Rulings()
    )
    assert {record.status for record in counted.record().results} <= {
        "decided",
        "open",
        "ambiguous",
        "tied",
        "no-call",
    }
    assert all(
        0 < target <= 2000
        for question in counted.written.questions
        for target in question.terms.targets
    )


@pytest.mark.parametrize(
    ("call", "problem"),
    [("↓5～1 多数決", "reversed"), (">>101-999999999999", "too_far"), ("↓" + "9" * 5000, "too_far"), ("↓1 999999d6", "dice"), ("↓1 1d0", "dice"),
     ("0票先取", "votes"), ("100～1の数字 ↓1", "reversed"), ("今から99999分間 多数決", "too_long"), ("".join(f"↓{n} " for n in range(1, 99)), "too_many")],
    ids=lambda value: value[:12],
)  # fmt: skip
def test_a_call_beyond_reason_is_refused_by_name(call, problem):
    assert read_call(call, 100).problem == problem
