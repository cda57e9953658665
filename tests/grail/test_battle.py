"""Every expected value here is worked out from the rules."""

import pytest

from pbp_engine.asks import Who
from pbp_engine.grail import events
from pbp_engine.grail.house import House
from pbp_engine.grail.odds import Force, Scoring, side_level, side_stats, win_rate
from tests.support.wars import camp, compare, fight

PICKS = ("str", "end", "agi")


def odds(margins, house=None, levels=(50, 50)):
    ours = Force(tuple(50 + margin for margin in (*margins, 0, 0, 7)), levels[0])
    return win_rate(ours, Force((50,) * 6, levels[1]), PICKS, Scoring.of(House(**(house or {}))))


@pytest.mark.parametrize(
    ("margins", "record", "base", "rate"),
    [
        ((-1, -1, -1), (0, 0, 3), 0, 0),
        ((0, -1, -1), (0, 1, 2), 20, 18),
        ((2, -1, -1), (1, 0, 2), 30, 30),
        ((0, 0, -1), (0, 2, 1), 40, 39),
        ((0, 0, 0), (0, 3, 0), 50, 50),
        ((1, 0, -1), (1, 1, 1), 50, 50),
        ((1, 0, 0), (1, 2, 0), 60, 61),
        ((1, 1, -2), (2, 0, 1), 70, 70),
        ((1, 1, 0), (2, 1, 0), 80, 82),
        ((1, 1, 1), (3, 0, 0), 100, 100),
    ],
)
def test_each_row_of_the_rate_table(margins, record, base, rate):
    found = odds(margins)
    assert ((found.wins, found.draws, found.losses), found.base, found.rate) == (record, base, rate)


@pytest.mark.parametrize(
    ("margins", "house", "levels", "rate"),
    [
        ((1, 1, 1), {}, (10, 90), 100),
        ((-1, -1, -1), {}, (90, 10), 0),
        ((-1, -1, -1), {"sweeps_take_modifiers": True}, (90, 10), 0 - 3 + 80),
        ((40, 40, 0), {}, (50, 50), 100),
        ((-40, -40, 0), {}, (50, 50), 0),
        ((0, 0, 0), {"total": "six"}, (50, 50), 57),
        ((0, 0, 0), {"base_rates": {"0-3-0": 45}}, (50, 50), 45),
    ],
)
def test_sweeps_clamping_and_house_rules(margins, house, levels, rate):
    assert odds(margins, house, levels).rate == rate


@pytest.mark.parametrize(
    ("rule", "level"), [("mean", 41), ("halved", 62), ("highest", 70), ("sum", 125)]
)
def test_a_sides_level(rule, level):
    assert side_level([70, 20, 35], House(level=rule)) == level


@pytest.mark.parametrize(("rounding", "stat"), [("up", 63), ("down", 62)])
def test_half_the_subs_sum_is_added(rounding, stat):
    assert side_stats([50], [[10], [15]], House(sub_rounding=rounding)) == (stat,)


def example(**more):
    ours = camp("A", (50, 40, 30, 0, 0, 0), 70, master={"stats": [10, 15, 10, 30, 0, 0]}, **more)
    return compare(fight(ours, camp("B", (40, 48, 50, 0, 0, 0)), line_up="servant\tmaster"))


def test_the_rules_example_through_the_scene():
    script = example()
    [told] = script.events(events.OddsSet)
    assert [row.ours.total for row in told.odds.comparisons] == [55, 48, 35]
    assert [(term.kind, term.amount) for term in told.odds.terms] == [("total", 0), ("level", -15)]
    assert told.odds.rate == 35
    script.answer("result", 55, seal=1)
    assert script.events(events.BattleDecided) == [events.BattleDecided("A", 55, 55, True)]
    assert script.camp("A").seals == 2


@pytest.mark.parametrize(("value", "won"), [(1, True), (35, True), (36, False), (0, False)])
def test_a_roll_at_or_under_the_rate_wins(value, won):
    [decided] = example().answer("result", value).events(events.BattleDecided)
    assert decided.thread_won is won


def test_seals_stack():
    [decided] = example().answer("result", 95, seal=3).events(events.BattleDecided)
    assert (decided.rate, decided.thread_won) == (95, True)


@pytest.mark.parametrize(("value", "third"), [(0, "end"), (41, "mag"), (98, "luk"), (99, "np")])
def test_the_third_stat_is_one_of_the_four_left_in_sheet_order(value, third):
    script = fight().force("day1/action/battle/B/reply", "str").answer("stat", "agi")
    assert script.answer("third", value).events(events.ThirdPicked)[0].stat == third


def test_a_seal_rerolls_the_third_stat():
    script = example().answer("result", reroll=1).answer("third", 1)
    assert [picked.stat for picked in script.events(events.ThirdPicked)] == ["agi", "mag"]
    assert script.camp("A").seals == 2


def test_a_seal_retreats_in_place_of_the_roll_and_the_battle_is_paid_for():
    script = example().answer("result", retreat=1)
    assert not script.events(events.BattleDecided)
    assert (script.camp("A").seals, script.camp("A").mana) == (2, 210 + 30 - 70)


def test_a_retreat_before_taking_the_field_costs_no_mana():
    script = fight(line_up=None).answer("line_up", retreat=1)
    assert (script.camp("A").seals, script.camp("A").mana, script.ask.topic) == (2, 180, "talk")


def test_the_loser_escapes_by_a_seal_or_is_out():
    assert example().answer("result", 99).answer("escape", "retreat").camp("A").seals == 2
    script = example().answer("result", 99).answer("escape", "yield")
    assert script.question.who is Who.GM
    script.answer("fate", "eliminate")
    assert script.events(events.WarEnded) == [events.WarEnded(1, "defeat", None)]
    assert script.question is None


def test_with_no_way_out_nothing_is_asked_and_the_gm_may_spare_the_camp():
    script = example(seals=0).answer("result", 99).answer("fate", "spare")
    assert not script.camp("A").out
    assert script.ask.topic == "talk"


def test_a_beaten_rival_flees_with_a_seal():
    script = example().answer("result", 1)
    assert (script.camp("B").seals, script.camp("B").out) == (2, False)


def test_three_wins_need_no_roll_and_the_last_camp_wins_the_war():
    script = compare(fight(camp("A", (60,) * 6), camp("B", seals=0), camp("C", out=True)))
    script.answer("fate", "eliminate")
    assert script.events(events.BattleDecided)[0].die is None
    assert script.events(events.WarEnded) == [events.WarEnded(1, "victory", "A")]


def test_after_three_losses_only_what_can_help_is_offered():
    script = compare(fight(camp("A", (40,) * 6)))
    assert (script.ask.topic, list(script.offers)) == ("hopeless", ["reroll", "retreat"])
    assert script.answer("hopeless").ask.topic == "escape"


def test_seals_lift_a_rate_of_zero_into_a_roll():
    script = compare(fight(camp("A", (50, 40, 40, 0, 0, 0))))  # 0-1-2: 20 - 20
    assert script.answer("hopeless", seal=2).ask.about["rate"] == 40


def test_a_battle_takes_four_calls():
    script = example().answer("result", 1)
    asked = [t.question.asks[0] for t in script.progress.taken if t.question.who is Who.THREAD]
    in_battle = [ask.topic for ask in asked if "/battle/" in ask.place]
    assert in_battle == ["line_up", "stat", "third", "result"]


def test_an_ally_fights_as_a_sub_and_pays_for_it():
    ally = camp("C", (21,) * 6, 40, stances={"A": "allied"})
    script = compare(fight(None, None, ally, camp("D"), line_up="servant\tmaster\tC"))
    formed = script.events(events.SideFormed)[1]
    assert (formed.stats[0], formed.level) == (50 + 11, (60 + 20 + 40) // 3)
    assert script.events(events.ManaChanged, secret=True)[1].after == 120 + 30 - 40


def test_the_gm_can_play_the_rivals_by_hand():
    script = fight(house={"gm_plays_rivals": True}, line_up=None)
    script.answer("requests").answer("line_up", "servant").answer("stat", "str")
    assert (script.ask.topic, script.question.who) == ("reply", Who.GM)
