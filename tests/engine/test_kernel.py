import hashlib
import hmac
from collections import Counter

import pytest

from pbp_engine.asks import Offer, Requests, Seat
from pbp_engine.chance import Die, Draw
from pbp_engine.play import Edit, Record, advance, first_checkpoint
from pbp_engine.revise import edit, overrule, undo
from tests.support.rulesets import refused_with
from tests.support.toy import HighCard, Played, Scored

RULES = HighCard()
START = first_checkpoint(RULES, RULES.start())
ROUND = {f"round1/order/{seat}": "left" for seat in ("north", "east", "south")}


def played(answers):
    return advance(RULES, START, Record("seed", answers.get))


def test_an_early_order_is_held_until_its_ask_opens():
    early = {"round1/order/south": "right"}
    waiting = played(early)
    assert waiting.question.who == Seat("north")
    assert not [told for told in waiting.told if isinstance(told.event, Played)]
    assert played(ROUND | early).question.place == "round1/prize"


def test_an_illegal_early_order_is_asked_for_again():
    assert played(ROUND | {"round1/order/east": "middle"}).question.who == Seat("east")


def test_an_answer_out_of_reach_is_refused():
    with refused_with("round2/order/north"):
        played({}).question.check({"round2/order/north": "left"})


def test_a_roll_survives_undo_and_cannot_be_overruled():
    answers = ROUND | {"round1/prize": 7}
    checkpoints, record = played(answers).checkpoints[::-1], Record("seed", answers.get)
    revision = undo(RULES, checkpoints, record)
    assert revision.answers == {"round1/order/south": None}
    again = advance(RULES, START, record.with_answers({"round1/order/south": "right"}))
    assert [told.event.points for told in again.told if isinstance(told.event, Scored)] == [4]
    with refused_with("stands"):
        overrule(RULES, checkpoints, record, "round1/prize", 0)


def test_an_edit_reruns_its_scene_and_shows_the_difference():
    answers = ROUND | {"round1/prize": 0}
    edits = [Edit((seat,), 10) for seat in ("north", "east", "south")]
    old, new = edit(RULES, START, Record("seed", answers.get), edits).difference(secrets=False)
    assert [told.event.points for told in (*old, *new)] == [1, 11]


def test_undo_brings_a_lasting_edit_back_with_it_and_drops_the_others():
    answers = ROUND | {"round1/prize": 0}
    record = Record("seed", answers.get, {"round2": [Edit(("east",), 50), Edit(("south",), 9)]})
    revision = undo(RULES, played(answers).checkpoints[::-1], record)
    assert revision.after.state["scores"] == {"north": 0, "east": 50, "south": 0}
    assert revision.edits == {"round1": (Edit(("east",), 50),), "round2": ()}


def test_there_is_nothing_to_undo_at_first():
    with refused_with("no decision"):
        undo(RULES, [START], Record("seed"))


def test_a_sealed_draw_is_the_documented_hmac():
    draw = Draw("seed", "day3/events")
    for index in range(2):
        mac = hmac.new(b"seed", f"day3/events#{index}".encode(), hashlib.sha256)
        assert draw.below(1000) == int(mac.hexdigest(), 16) % 1000


@pytest.mark.parametrize(("face", "sides"), [("d100", 100), ("tens", 10), ("units", 10), ("d4", 4)])
def test_every_reading_of_a_die_is_uniform(face, sides):
    counts = Counter(getattr(Die(value), face) for value in range(100))
    assert (len(counts), set(counts.values())) == (sides, {100 // sides})


def test_00_is_100():
    assert Die(0).d100 == 100


@pytest.mark.parametrize(
    ("asked", "allowed"),
    [
        ({}, True),
        ({"boost": 2}, True),
        ({"boost": 3}, False),
        ({"boost": 2, "flee": 1}, False),
        ({"flee": 1, "hide": 1}, False),
        ({"dance": 1}, False),
    ],
)
def test_requests_keep_to_their_offers_and_budget(asked, allowed):
    offers = (Offer("boost", 2, 1), Offer("flee", cost=1, alone=True), Offer("hide", alone=True))
    assert Requests("place", "topic", offers, budget=2).allows(asked) is allowed
