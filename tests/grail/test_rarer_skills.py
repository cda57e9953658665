"""A worked case for each effect that bends a rule of the battle or of the day.

Unless a case says otherwise, both servants are level 60 with 50 in every stat, and str, end and
agi are compared: three draws, and so a rate of 50.
"""

import pytest

from pbp.messages import ENGLISH
from pbp_engine.events import Remark
from pbp_engine.grail import events
from tests.grail.test_real_skills import (
    LOSE,
    WIN,
    next_morning,
    raid_again,
    rate_with,
    released,
    with_a_phantasm,
)
from tests.support.wars import (
    ATTACK,
    MEETING,
    Script,
    camp,
    campaign,
    compare,
    effect,
    fight,
    having,
    rate,
    skill,
)

STRONGER = camp("B", (60,) * 6)
MIXED = camp("B", (60, 55, 40, 50, 50, 50))
"""Against this it is 1-0-2: a base of 30, and 150 against 155."""


def at_action(*skills, theirs=None, **more):
    theirs = {"known": "met"} | (theirs or camp("B"))
    return Script(campaign(having("A", *skills), theirs, camp("C"), step="action", **more))


@pytest.mark.parametrize(
    ("does", "theirs", "expected"),
    [
        (effect("ceiling", 45), None, 45),
        (effect("ceiling", 55), None, 50),
        (effect("fix", 35), STRONGER, 35),
        (effect("floor", 10), STRONGER, 0),
        (effect("floor", 10, sweeps=True), STRONGER, 10),
        (effect("rate", 15, sweeps=True), STRONGER, 15),
        (effect("compare", what="win", stat="str"), None, 60),
        (effect("compare", what="win", stat="their_pick"), MIXED, 70 - 5),
        (effect("compare", what="draw", times=1, **{"if": "margin < 0"}), MIXED, 50 - 5),
        (effect("compare", what="draw", **{"if": "margin < 0 and margin >= -5"}), MIXED, 50 - 5),
        (effect("compare", what="draw", **{"if": "margin < 0"}), MIXED, 60 - 5),
        (effect("compare", what="reverse"), MIXED, 70 - 5),
        (effect("compare", what="loss", stat="agi"), None, 40),
        (effect("weigh", -100, what="level"), camp("B", level=80), 50),
        (effect("weigh", 100, what="total"), MIXED, 30 - 10),
        (effect("weigh", -50, what="base"), MIXED, 40 - 5),
        (effect("rate", "their_value.str - our_value.str"), MIXED, 25 + 10),
        (effect("rate", "-total_margin"), MIXED, 25 + 5),
    ],
)
def test_what_changes_how_the_rate_is_worked_out(does, theirs, expected):
    assert rate_with(does, theirs=theirs) == expected


def test_a_rivals_ceiling_is_of_its_own_rate():
    assert rate_with(effect("rate", 1), theirs=having("B", skill("T", effect("ceiling", 30)))) == 70


def test_a_seal_is_worth_half_as_much_again():
    script = compare(fight(having("A", skill("S", effect("weigh", 50, what="seals")))))
    assert rate(script.answer("result", WIN, seal=1)) == 50 + 30


def test_a_subs_own_stat_counts_by_half():
    ours = camp("A", master={"level": 60, "skills": [skill("S", effect("stat", 20, stat="str", own=True))]})  # fmt: skip
    script = compare(fight(ours, line_up="servant\tmaster"))
    assert script.events(events.OddsSet)[-1].odds.comparisons[0].ours.total == 50 + 10


def test_a_banned_stat_cannot_be_picked_and_a_named_one_is_the_third():
    theirs = having("B", skill("T", effect("ban", stat="mag", enemy=True)))
    script = fight(having("A", skill("S", effect("choose_third", stat="luk"))), theirs)
    assert script.ask.offered == ("str", "end", "agi", "luk", "np")
    script.answers["day1/action/battle/B/reply"] = "end"
    script.answer("stat", "str")
    assert (script.events(events.ThirdPicked)[0].stat, script.ask.topic) == ("luk", "result")


@pytest.mark.parametrize(
    ("what", "gone"),
    [("retreat", "retreat"), ("seals", "seal"), ("phantasm", "use:NP"), ("item", "use:war_charm")],
)
def test_what_is_forbidden_in_battle_is_not_offered(what, gone):
    ours = with_a_phantasm("A", effect("rate", 5)) | {"items": ["war_charm"]}
    script = compare(fight(ours, having("B", skill("T", effect("forbid", what=what, enemy=True)))))
    assert {"retreat", "seal", "use:NP", "use:war_charm"} - {*script.offers} == {gone}


def test_subs_that_are_forbidden_count_for_nothing():
    duel = having("B", skill("T", effect("forbid", what="subs", enemy=True)))
    # The master would otherwise bring the level down to (60 + 20) / 2.
    assert rate(compare(fight(camp("A"), duel, line_up="servant\tmaster"))) == 50


def test_what_is_forbidden_by_day():
    script = at_action(
        skill("S", effect("forbid", what="rest")),
        theirs=having("B", skill("T", effect("forbid", what="scout", enemy=True))),
    )
    assert "rest" not in script.ask.offered
    assert script.ask.option("scout").then[0].offered == ("camp:C",)


def test_a_row_of_the_tables_can_be_warded_off():
    ours = having("A", skill("S", effect("forbid", what="attack")))
    assert Script(campaign(ours, camp("B"))).answer("tables", ATTACK).ask.topic == "action"


def test_a_camp_that_cannot_leave_a_meeting_fights():
    ours = having("A", skill("S", effect("forbid", what="leave")))
    assert Script(campaign(ours, camp("B"))).answer("tables", MEETING).ask.topic == "line_up"


def test_scouting_passes_over_what_is_concealed():
    theirs = having("B", skill("T", effect("conceal", what="stats")))
    script = at_action(theirs=theirs)
    script.answers |= {"day1/action/roll": 1, "day1/action/scout/target": "camp:B"}
    scouted = script.answer("action", "scout").camp("B")
    assert (scouted.servant.stats_known, scouted.master.stats_known) == (False, True)


def test_a_true_name_is_learned_at_a_glance():
    glance = skill("S", effect("learn", what="true_name", enemy=True), timing="battle")
    script = fight(having("A", glance), camp("B", servant={"true_name": "T"}))
    assert [each.true_name for each in script.events(events.Learned)] == ["T"]


def test_only_the_rate_of_a_power_is_lessened():
    theirs = having("B", skill("T", effect("rate", 20), effect("stat", 10, stat="str")))
    # One loss is 40, less 10 for the total and half of the 20.
    assert rate_with(effect("reduce", 50, what="rate"), theirs=theirs) == 20


def test_a_skill_is_locked_through_the_next_day():
    locking = skill("S", effect("lock", enemy=True, skill="T", days=1), uses=1)
    theirs = having("B", skill("T", effect("rate", 20)))
    script = fight(having("A", locking), theirs, prepare={"use_S": 1}, house={"seals": 9})
    rates = [rate(compare(script))]
    for day in (2, 3):
        rates.append(rate(raid_again(next_morning(script.answer("result", retreat=1)), day)))
    assert rates == [50, 50, 30]


def test_the_thread_chooses_which_known_skill_to_lock():
    locking = skill("S", effect("lock", enemy=True, choose=True), uses=1)
    skills = (skill(name, effect("rate", n)) for name, n in (("T", 20), ("U", 7), ("V", 1)))
    theirs = having("B", *skills, known_skills=["T", "U"])
    script = fight(having("A", locking), theirs, prepare={"use_S": 1})
    assert script.ask.offered == ("use:T", "use:U")
    assert rate(compare(script.answer("power", "use:U"))) == 50 - 20 - 1


def test_a_used_power_is_recharged():
    once = skill("Once", effect("rate", 10), uses=1)
    again = skill("Again", effect("recharge", 1, skill="Once"), timing="won", **{"if": "day = 1"})
    script = compare(fight(having("A", once, again))).answer("result", WIN, use_Once=1)
    assert "use:Once" in raid_again(next_morning(script), 2).offers


def test_a_skill_is_copied_at_half_its_strength():
    copying = skill("S", effect("copy", 50, enemy=True), uses=1)
    theirs = having("B", skill("T", effect("rate", 20)), known_skills=["T"])
    script = fight(having("A", copying), theirs, prepare={"use_S": 1}).answer("power", "use:T")
    assert rate(compare(script)) == 50 - 20 + 10


def test_a_skill_that_takes_the_action_makes_a_truce():
    script = at_action(skill("S", effect("stance", what="truce", enemy=True, days=2), mana=10))
    script.answers["day1/action/use:S/target"] = "camp:B"
    relation = script.answer("action", "use:S").war.relation(script.camp("A"), script.camp("B"))
    assert (relation.stance, relation.until, script.camp("A").mana) == ("truce", 3, 170)


def test_the_ways_to_use_one_power_share_its_uses():
    ways = [skill(name, effect("rate", 10), uses=1, group="G") for name in "ST"]
    script = compare(fight(having("A", *ways))).answer("result", WIN, use_S=1, use_T=1)
    assert rate(script) == 60
    assert not {"use:S", "use:T"} & {*raid_again(next_morning(script), 2).offers}


def test_a_skill_for_any_time_is_offered_by_day_and_in_battle():
    ours = having("A", skill("S", effect("item", item="mana_gem"), timing="any", uses=1))
    assert "use:S" in at_action(*ours["servant"]["skills"]).offers
    assert "use:S" in compare(fight(ours)).offers


def test_the_gm_is_told_to_carry_out_a_skill_that_is_only_words():
    script = at_action(skill("S", text="Walks through walls", timing="action"))
    [remark] = script.answer("action", "use:S").events(Remark, secret=True)
    assert "Walks through walls" in ENGLISH.say(remark.message)


def test_an_item_works_while_it_is_held_or_is_kept_after_use():
    ring = skill("Ring", effect("rate", 3), timing="always")
    staff = skill("Staff", effect("rate", 4), kept=True)
    script = compare(fight(camp("A", items=["Ring", "Staff"]), item=[ring, staff]))
    script.answer("result", WIN, use_Staff=1)
    assert (rate(script), script.camp("A").items) == (57, ["Ring", "Staff"])


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("any_enemy.level = 60", True), ("'Sight' in enemy.skills", True),
        ("enemy.rank.Sight = 40", True), ("enemy.rank.Other > 0", False),
        ("enemy.is_hostile", True), ("enemy.is_friendly", False), ("enemy.times_fought > 0", False),
        ("action.raid", True), ("defeats + battles > 0", False), ("exposed or fought_today", False),
    ],
)  # fmt: skip
def test_more_conditions(condition, holds):
    theirs = having("B", skill("Sight", effect("ward"), rank="B"))
    assert rate_with(effect("rate", 15, **{"if": condition}), theirs=theirs) == 50 + 15 * holds


@pytest.mark.parametrize(
    ("moment", "condition"),
    [
        ("lost", "'NP' in declared and die = 99 and rolled_against = 55"),
        ("after_battle", "'NP' in declared and has_lost and enemy.has_won"),
        ("compared", "draws = 3"),
    ],
)
def test_what_a_moment_of_a_battle_knows(moment, condition):
    ours = with_a_phantasm("A", effect("rate", 5))
    gain = effect("item", item="familiar", **{"if": condition})
    ours["servant"]["skills"] = [skill("S", gain, timing=moment)]
    script = compare(fight(ours)).answer("result", LOSE, use_NP=1).answer("escape", "retreat")
    assert script.camp("A").items == ["familiar"]


@pytest.mark.parametrize(("condition", "offered"), [("draws = 3", True), ("wins > 0", False)])
def test_an_instant_death_that_asks_about_the_comparisons_waits_for_them(condition, offered):
    script = fight(having("A", skill("S", effect("instant_death", 100), **{"if": condition})))
    assert "use:S" not in script.offers
    assert ("use:S" in compare(script).offers) == offered
    if offered:
        assert script.answer("result", LOSE, use_S=1).events(events.Struck)[0].success


def test_a_fighter_has_fought_today_until_the_day_is_over():
    prize = effect("item", item="familiar", **{"if": "fought_today and not master.fought_today"})
    script = compare(fight(having("A", skill("S", prize, timing="dusk")))).answer("result", WIN)
    next_morning(script).answer("action", "rest").answer("talk", "nobody")
    assert script.camp("A").items == ["familiar"]


def test_a_skill_knows_how_much_it_has_answered():
    absorbing = skill(
        "S", effect("cancel", tag="magic"), effect("item", "answered", item="familiar", on="won")
    )
    script = released(having("A", absorbing)).answer("result", WIN)
    assert script.camp("A").items == ["familiar"]


def test_the_moments_of_a_day_come_in_their_order():
    moments = ["dusk", "before_mana", "before_talk", "after_action", "before_action"]
    script = at_action(*(skill(m, effect("say", text=m), timing=m) for m in moments))
    script.answer("action", "rest").answer("talk", "nobody")
    assert [each.skill.name for each in script.events(events.PowerWorked)] == moments[::-1]


def test_a_rival_notices_that_it_is_scouted():
    trap = skill("T", effect("mana", -15, enemy=True), timing="scouted")
    script = at_action(theirs=having("B", trap))
    script.answers |= {"day1/action/roll": 99, "day1/action/scout/target": "camp:B"}
    assert script.answer("action", "scout").camp("A").mana == 180 - 15
