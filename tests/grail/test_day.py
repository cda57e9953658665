"""Every expected value here is worked out from the rules."""

import pytest

from pbp_engine.asks import Who
from pbp_engine.grail import events
from pbp_engine.grail.sides import figure
from tests.support.wars import (
    ATTACK,
    BAD,
    LUCKY,
    MEETING,
    ONLOOKER,
    QUIET,
    Script,
    camp,
    campaign,
    compare,
    fight,
)

OWN = "attack meeting meeting nothing lucky nothing nothing meeting onlooker bad"
OTHERS = (
    "rivals_meet rivals_meet rivals_meet nothing lucky nothing nothing rivals_meet rivals_meet bad"
)


def at(step, ours=None, *others, **more):
    return Script(
        campaign(ours or camp("A"), *(others or (camp("B"), camp("C"))), step=step, **more)
    )


def with_mana(mana, **more):
    """Level 100 with a master of 30 breaks even on a peaceful day: 30 + 20 - 50."""
    return camp("A", level=100, servant={"mana": mana}, **more)


@pytest.mark.parametrize("digit", range(10))
def test_both_event_tables(digit):
    script = at("events").answer("tables", digit * 10 + 9 - digit)
    rows = [rolled.row for rolled in script.events(events.TableRolled)]
    assert rows == [OWN.split()[digit], OTHERS.split()[9 - digit]]


def test_a_row_that_needs_more_camps_gives_nothing():
    script = at("events", None, camp("B")).answer("tables", 88)
    assert [rolled.row for rolled in script.events(events.TableRolled)] == ["nothing", "nothing"]


def test_an_enemy_attacks_the_camp_at_home():
    [began] = at("events").answer("tables", ATTACK).events(events.BattleBegan)
    assert (began.defender, began.at_home) == ("A", True)


@pytest.mark.parametrize(
    ("stance", "way", "seals"), [("neutral", "leave", 3), ("hostile", "retreat", 2)]
)
def test_leaving_a_meeting_costs_a_seal_only_if_it_is_hostile(stance, way, seals):
    script = at("events").force("day1/events/own/stance", stance).answer("tables", MEETING)
    assert script.ask.offered == ("talk", "fight", way)
    assert script.answer("meeting", way).camp("A").seals == seals


def test_without_a_seal_there_is_no_leaving_a_hostile_camp():
    script = at("events", camp("A", seals=0)).force("day1/events/own/stance", "hostile")
    assert script.answer("tables", MEETING).ask.offered == ("talk", "fight")


@pytest.mark.parametrize(("choice", "seen"), [("watch", True), ("leave", False)])
def test_coming_upon_a_fight(choice, seen):
    script = at("events").force("day1/events/own/stance", "hostile").answer("tables", ONLOOKER)
    script.answer("onlooker", choice)
    assert script.events(events.BattleBegan, secret=True)
    assert bool(script.events(events.BattleBegan)) is seen
    assert script.camp("B").lead.stats_known is seen


def test_joining_a_side_offers_it_as_a_sub():
    script = at("events").answer("tables", ONLOOKER).answer("onlooker", "camp:B")
    assert script.events(events.BattleBegan)[0].defender == "C"
    assert "servant\tB" in script.ask.offered


def test_an_elimination_off_screen_waits_for_the_gm_and_its_cause_stays_secret():
    script = at("events", None, camp("B", (90,) * 6), camp("C", seals=0))
    script.force("day1/events/others/stance", "hostile").answer("tables", 30)
    assert (script.question.who, script.ask.about["camp"]) == (Who.GM, "C")
    assert script.answer("fate", "eliminate").events(events.Eliminated)[0].cause is None


def test_without_a_table_the_gm_picks_the_lucky_event():
    script = at("events", with_mana(0)).answer("tables", LUCKY)
    assert script.question.who is Who.GM
    assert script.answer("lucky", "ley_line").camp("A").mana == 20


def test_a_gms_own_events_and_rows():
    storm = {"name": "storm", "mana": -15, "seals": -1, "item": "familiar", "exposed": True}
    for tables, value in (({"bad": ["storm"]}, BAD), ({"own": ["storm"] * 10}, QUIET)):
        script = at("events", with_mana(0), camp("B"), event=[storm], tables=tables)
        ours = script.answer("tables", value).camp("A")
        assert (ours.mana, ours.seals, ours.items) == (-15, 2, ["familiar"])
        assert script.war.stance(ours, script.camp("B")) == "hostile"


def test_the_others_table_can_be_lucky_for_a_rival():
    rival = camp("B", servant={"mana": 0})
    script = at(
        "events", None, rival, house={"others_fortune": "rival"}, tables={"lucky": ["ley_line"]}
    )
    assert script.answer("tables", 34).camp("B").mana == 20


def test_a_quiet_day_takes_three_calls():
    script = at("events").answer("tables", QUIET).answer("action", "rest").answer("talk", "nobody")
    assert (script.war.day, script.ask.topic) == (2, "tables")


@pytest.mark.parametrize(("value", "known"), [(50, True), (51, False)])
def test_scouting_succeeds_at_50(value, known):
    script = at("action").answer("action", "scout")
    assert [ask.topic for ask in script.question.asks] == ["scout_target", "chance"]
    script.force("day1/action/scout/target", "camp:B").force("day1/action/roll", value)
    assert script.camp("B").lead.stats_known is known


def test_no_target_is_asked_for_once_the_roll_has_failed():
    assert at("action").force("day1/action/roll", 51).answer("action", "scout").ask.topic == "talk"


def test_a_talk_shows_nothing_of_a_rivals_seals():
    topics = [
        at("talk", None, camp("B", known="met", seals=seals)).ask.option("camp:B").then
        for seals in (0, 3)
    ]
    assert topics[0] == topics[1]


def test_scouting_shows_stats_then_skills_then_the_true_name():
    secret = {"skills": [{"name": "Hide", "effects": [{"kind": "ward"}]}], "true_name": "Nemo"}
    script = at("action", None, camp("B", servant=secret))
    for day in (1, 2, 3):
        script.force(f"day{day}/action/roll", 1).answer("action", "scout").answer("talk", "nobody")
        script.answer("tables", QUIET)
    first, second, third = script.events(events.Learned)
    assert (first.figures[0].stats, second.skill.name, third.true_name) == (
        (50,) * 6,
        "Hide",
        "Nemo",
    )
    assert "scout" not in script.ask.offered


@pytest.mark.parametrize(("value", "items"), [(60, ["war_charm"]), (61, [])])
def test_crafting_succeeds_at_twice_the_makers_mag(value, items):
    script = at("action", camp("A", (10,) * 6)).force("day1/action/roll", value)
    script.force("day1/action/craft/target", "item:war_charm").answer("action", "craft")
    assert script.camp("A").items == items


def test_resting_a_seal_and_an_item_restore_mana():
    script = at("action", with_mana(0, items=["mana_gem"]))
    ours = script.answer("action", "rest", seal_mana=2, use_mana_gem=1).camp("A")
    assert (ours.mana, ours.seals, ours.items) == (20 + 2 * 40 + 20, 1, [])


def test_mana_stops_at_the_cap():
    assert at("action", with_mana(290)).answer("action", "rest").camp("A").mana == 300


@pytest.mark.parametrize(("value", "stance"), [(50, None), (51, "hostile")])
def test_soul_eating_fills_mana_and_may_turn_every_rival_hostile(value, stance):
    script = at("action", with_mana(-50)).answer("action", "soul_eating").answer("chance", value)
    assert script.camp("A").mana == 300
    assert [script.war.stance(script.camp("A"), script.camp(n)) for n in "BC"] == [stance] * 2


def test_only_a_known_camp_can_be_raided_and_the_numbers_stay():
    ask = at("action").ask
    assert "raid" not in ask.offered
    assert [option.key for option in ask.options][4:] == ["raid", "other"]


def test_the_gm_may_grant_anything_for_a_seal():
    script = at("action").answer("action", "other").answer("free_action", "fly to the moon")
    assert script.answer("free_ruling", "for_a_seal").camp("A").seals == 2


def test_a_gms_own_action():
    pray = {"name": "pray", "chance": 30, "success": {"mana": 70}, "failure": {"mana": -5}}
    for value, mana in ((30, 70), (31, -5)):
        script = at("action", with_mana(0), action=[pray]).answer("action", "pray")
        assert script.answer("chance", value).camp("A").mana == mana


@pytest.mark.parametrize(("seals", "refused"), [(0, True), (1, False)])
def test_an_unruly_servant_may_refuse_a_master_without_seals(seals, refused):
    ours = camp("A", servant={"unruly": True}, seals=seals)
    script = at("action", ours, house={"refusal_chance": 100}).answer("action", "soul_eating")
    assert bool(script.events(events.Refused)) is refused


def talk(topic, ours=None, **rival):
    script = at("talk", ours, camp("B", known="met", **rival), camp("C"))
    return script.force("day1/talk/B/topic", topic).answer("talk", "camp:B")


@pytest.mark.parametrize(("topic", "held"), [("give_seal", (1, 2)), ("ask_seal", (3, 0))])
def test_a_seal_changes_hands_by_consent(topic, held):
    script = talk(topic, camp("A", seals=2), seals=1).answer("outcome", topic)
    assert (script.camp("A").seals, script.camp("B").seals) == held


def test_nobody_comes_to_hold_a_fourth_seal():
    assert not {"give_seal", "ask_seal"} & set(talk("give_seal").ask.offered)


def test_a_truce_runs_out_and_keeps_attackers_off_until_then():
    script = talk("truce").answer("outcome", "truce")
    stances = []
    for _ in range(4):
        stances.append(script.war.stance(script.camp("A"), script.camp("B")))
        script.answer("tables", QUIET).answer("action", "rest").answer("talk", "nobody")
    assert stances == ["truce", "truce", "truce", "neutral"]
    attacked = talk("truce").answer("outcome", "truce").answer("tables", ATTACK)
    assert attacked.events(events.BattleBegan)[0].attacker == "C"


def test_an_alliance_ends_when_only_allies_are_left():
    script = at("events", None, camp("B", stances={"A": "allied"}))
    assert script.war.stance(script.camp("A"), script.camp("B")) == "neutral"


@pytest.mark.parametrize(
    ("mana", "penalty"), [(10, 0), (0, 0), (-19, 0), (-20, 5), (-45, 10), (-100, 25), (-101, 25)]
)
def test_each_full_20_below_zero_takes_5(mana, penalty):
    script = Script(campaign(camp("A", servant={"mana": mana}), camp("B")))
    assert script.camp("A").servant.penalty == penalty


def test_a_shortfall_lowers_stats_to_zero_at_least_and_never_the_level():
    script = at("action", camp("A", (50, 8, 0, 0, 0, 0), servant={"mana": -45}))
    seen = figure(script.camp("A").servant)
    assert (seen.stats[:2], seen.level) == ((40, 0), 60)


@pytest.mark.parametrize(("mana", "vanishes"), [(-100, False), (-101, True)])
def test_below_minus_100_the_servant_vanishes(mana, vanishes):
    script = at("talk", with_mana(mana, seals=0)).answer("talk", "nobody")
    assert script.camp("A").out is vanishes


def test_a_fading_servant_is_offered_every_rescue():
    script = at("talk", with_mana(-161, items=["mana_gem"])).answer("talk", "nobody")
    assert script.ask.offered == ("use:mana_gem", "seal_mana", "yield")
    ours = script.answer("rescue", "use:mana_gem").answer("rescue", "seal_mana").camp("A")
    assert (ours.mana, ours.seals, ours.out) == (-161 + 20 + 80, 1, False)


@pytest.mark.parametrize(
    ("level", "rounding", "gain"), [(70, "down", 15), (75, "down", 13), (75, "up", 12)]
)
def test_a_peaceful_turn(level, rounding, gain):
    ours = camp("A", level=level, servant={"mana": 0})
    script = at("talk", ours, house={"upkeep_rounding": rounding})
    assert script.answer("talk", "nobody").camp("A").mana == gain


@pytest.mark.parametrize(
    ("level", "house", "change"),
    [(70, {}, -40), (20, {}, 0), (20, {"battle_can_give_mana": True}, 10)],
)
def test_a_turn_with_a_battle_has_no_other_upkeep(level, house, change):
    script = compare(fight(camp("A", (60,) * 6, level, servant={"mana": 10}), house=house))
    assert script.answer("talk", "nobody").camp("A").mana == 10 + change


def test_a_servant_wins_with_its_last_mana_and_vanishes_only_at_the_end_of_the_turn():
    last = {"name": "Last", "mana": 150, "effects": [{"kind": "rate", "amount": 200}]}
    ours = camp("A", (50, 50, 200, 0, 0, 0), servant={"mana": 0, "phantasm": last}, seals=0)
    script = compare(fight(ours, camp("B", (60, 60, 50, 0, 0, 0), 200))).answer(
        "result", 50, use_Last=1
    )
    assert script.events(events.BattleDecided)[0].thread_won
    assert (script.camp("A").mana, script.camp("A").out) == (-180, False)
    assert script.answer("talk", "nobody").events(events.Eliminated)[0].cause == "mana"


@pytest.mark.parametrize(
    ("ruling", "result"), [("undecided", "undecided"), ("camp:A", "victory"), ("camp:B", "defeat")]
)
def test_after_the_last_day_the_gm_rules_an_ending(ruling, result):
    script = at("talk", days=1).answer("talk", "nobody")
    assert script.ask.default == "undecided"
    assert script.answer("ending", ruling).events(events.WarEnded)[0].result == result


def test_the_gm_can_extend_the_war():
    script = at("talk", days=1).answer("talk", "nobody").answer("ending", "extend")
    assert (script.war.day, script.war.last_day) == (2, 8)


def test_a_war_under_way_is_brought_in():
    ours = camp("A", servant={"mana": -30}, seals=1, items=["familiar"])
    script = at(
        "action", ours, camp("B", known="stats", stances={"A": "truce"}), camp("C", out=True), day=9
    )
    [began] = script.events(events.DayBegan)
    assert began == events.DayBegan(
        9, events.Standing(-30, 180, 5, 1, ("familiar",), 2, (("B", "truce"),))
    )
    assert (script.ask.place, script.camp("B").lead.stats_known) == ("day9/action", True)
