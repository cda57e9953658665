"""A worked case for each kind of effect.

Unless a case says otherwise, both servants are level 60 with 50 in every stat, and str, end and
agi are compared: three draws, and so a rate of 50.
"""

import re
from pathlib import Path
from typing import get_args

import pytest

from pbp_engine.asks import Who
from pbp_engine.grail import events
from pbp_engine.grail.campaign import GrailCampaign
from pbp_engine.grail.effects import Kind
from tests.support.rulesets import starter_data
from tests.support.wars import (
    ATTACK,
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


def plain(*effects, theirs=None, stats=(50,) * 6, **more):
    return compare(fight(having("A", skill("S", *effects, **more), stats=stats), theirs))


def declared(*effects, theirs=None, **more):
    ours = having("A", skill("S", *effects, timing="prepare", **more))
    return fight(ours, theirs, prepare={"use_S": 1})


def in_the_day(step, *effects, mana=0, **more):
    ours = camp("A", servant={"mana": mana, "skills": [skill("S", *effects, **more)]})
    return Script(campaign(ours, camp("B"), step=step))


def supported(*effects):
    return compare(fight(camp("A", master={"skills": [skill("S", *effects)]})))


def chosen_third():
    script = fight(having("A", skill("S", effect("choose_third"))))
    return script.answer("stat", "str").answer("third_choice", "np")


BRUTE = having("B", skill("Might", effect("rate", 30)), skill("Guile", effect("rate", 5)))
WARDED = having("B", skill("Ward", effect("ward")), seals=0)

CASES = [
    ("stat", "1-2-0 is 60, total +10", lambda: rate(plain(effect("stat", 10, stat="筋"))), 70),
    ("stat", "on the enemy", lambda: rate(plain(effect("stat", -5, stat="end", enemy=True))), 65),
    ("stat", "not compared", lambda: rate(plain(effect("stat", 10, stat="np"))), 50),
    ("stat", "if picked", lambda: rate(plain(effect("stat", 10, stat="end"), when={"picked": "str"})), 70),
    ("stat", "if not picked", lambda: rate(plain(effect("stat", 10, stat="end"), when={"picked": "np"})), 50),
    ("rate", "flat", lambda: rate(plain(effect("rate", 15))), 65),
    ("rate", "the enemy's", lambda: rate(compare(fight(None, BRUTE))), 15),
    ("rate", "declared", lambda: rate(compare(declared(effect("rate", 15), mana=10))), 65),
    ("rate", "higher level", lambda: rate(plain(effect("rate", 15), when={"enemy_higher": True}, theirs=camp("B", level=61))), 64),
    ("rate", "equal level", lambda: rate(plain(effect("rate", 15), when={"enemy_higher": True})), 50),
    ("rate", "a trait", lambda: rate(plain(effect("rate", 15), when={"enemy_trait": "dragon"}, theirs=having("B", traits=["dragon"]))), 65),
    ("rate", "no such trait", lambda: rate(plain(effect("rate", 15), when={"enemy_trait": "dragon"})), 50),
    ("rate", "away", lambda: rate(plain(effect("rate", 15), when={"at_home": True})), 50),
    ("rate", "raided at home", lambda: rate(compare(fight(None, having("B", skill("S", effect("rate", 15), when={"at_home": True}))))), 35),
    ("rate_per_win", "2-1-0 is 80, total +2, 2 x 5", lambda: rate(plain(effect("rate_per_win", 5), stats=(51, 51, 50, 0, 0, 0))), 92),
    ("floor", "lifts 15", lambda: rate(plain(effect("floor", 25), theirs=BRUTE)), 25),
    ("floor", "leaves 50", lambda: rate(plain(effect("floor", 25))), 50),
    ("floor", "the enemy's caps ours", lambda: rate(plain(effect("rate", 45), theirs=having("B", skill("F", effect("floor", 25))))), 75),
    ("floor", "not in a sweep", lambda: rate(plain(effect("floor", 25), stats=(1,) * 6)), 0),
    ("choose_third", "no roll", lambda: chosen_third().events(events.ThirdPicked), [events.ThirdPicked("np", "A")]),
    ("reroll_third", "for no seal", lambda: plain(effect("reroll_third")).answer("result", use_S=1).ask.topic, "third"),
    ("reroll_result", "a second roll", lambda: [d.thread_won for d in plain(effect("reroll_result")).answer("result", 99).answer("escape", "use:S").answer("result", 1).events(events.BattleDecided)], [False, True]),
    ("retreat", "keeps the seals", lambda: plain(effect("retreat"), uses=1).answer("result", 99).answer("escape", "use:S").camp("A").seals, 3),
    ("instant_death", "ends it", lambda: declared(effect("instant_death", 100), theirs=camp("B", seals=0)).ask.about["cause"], "instant_death"),
    ("instant_death", "a seal still saves", lambda: declared(effect("instant_death", 100)).camp("B").seals, 2),
    ("ward", "the battle goes on", lambda: declared(effect("instant_death", 100), theirs=WARDED).ask.topic, "stat"),
    ("cancel", "the first skill", lambda: rate(plain(effect("cancel"), theirs=BRUTE)), 45),
    ("cancel", "a named one", lambda: rate(plain(effect("cancel", skill="Guile"), theirs=BRUTE)), 20),
    ("upkeep", "30 + 20 - 30 - 15", lambda: in_the_day("talk", effect("upkeep", 15)).answer("talk", "nobody").camp("A").mana, 5),
    ("upkeep", "in a battle", lambda: plain(effect("upkeep", -10)).answer("result", 1).camp("A").mana, 180 + 30 - 60 + 10),
    ("action", "scouting", lambda: in_the_day("action", effect("action", 20, action="scout")).ask.option("scout").about, 70),
    ("action", "resting", lambda: in_the_day("action", effect("action", 15, action="rest")).answer("action", "rest").camp("A").mana, 35),
    ("mana", "with a rest", lambda: in_the_day("action", effect("mana", 30), uses=1).answer("action", "rest", use_S=1).camp("A").mana, 50),
    ("support", "from outside", lambda: rate(supported(effect("rate", 10), effect("support"))), 60),
    ("support", "without it", lambda: rate(supported(effect("rate", 10))), 50),
    ("take_seal", "then the loser flees", lambda: [c.seals for c in compare(fight(having("A", skill("S", effect("take_seal")), seals=1))).answer("result", 1).war.camps[:2]], [2, 1]),
    ("take_seal", "never a fourth", lambda: [c.seals for c in plain(effect("take_seal")).answer("result", 1).war.camps[:2]], [3, 2]),
]  # fmt: skip


@pytest.mark.parametrize(
    ("kind", "case", "play", "expected"), CASES, ids=[f"{c[0]}: {c[1]}" for c in CASES]
)
def test_effect(kind, case, play, expected):
    assert play() == expected


def test_every_kind_has_a_case():
    texts = (each.read_text("utf-8") for each in Path(__file__).parent.glob("test_*_skills.py"))
    others = re.findall(r'effect\(\s*"(\w+)"', "".join(texts))
    assert {*(case[0] for case in CASES), *others} == set(get_args(Kind))


def test_a_power_is_offered_with_its_effect_on_the_odds_and_is_its_own_term():
    script = plain(effect("rate", 60), mana=25)
    assert script.offers["use:S"].about.odds == (50, 100)
    script.answer("result", 1, use_S=1)
    assert script.events(events.OddsSet)[-1].odds.terms[-1][:3] == ("rate", 60, "S")
    assert script.camp("A").mana == 180 - 25 + 30 - 60


def test_a_cost_is_paid_after_the_battle_so_a_last_phantasm_lands_at_full_strength():
    last = skill("S", effect("rate", 10), mana=60, timing="prepare")
    script = compare(fight(camp("A", servant={"mana": 0, "skills": [last]}), prepare={"use_S": 1}))
    assert rate(script) == 60
    assert script.answer("result", 1).camp("A").mana == -60 + 30 - 60


def test_a_seal_that_lifts_a_shortfall_is_offered_as_a_last_chance():
    script = compare(fight(camp("A", (55,) * 6, servant={"mana": -40})))
    assert rate(script.answer("hopeless", seal_mana=1)) == 100


def test_a_thief_takes_no_seal_from_a_battle_that_is_rolled_again_and_lost():
    thief = having("B", skill("Steal", effect("take_seal")), seals=1)
    script = plain(effect("reroll_result"), theirs=thief).answer("result", 99)
    script.answer("escape", "use:S").answer("result", 1)
    assert (script.camp("A").seals, script.camp("B").seals) == (3, 0)


def test_an_ally_that_fights_lends_its_phantasm_and_pays_for_it():
    phantasm = skill("Aid", effect("rate", 10), mana=25)
    ally = camp("C", (0,) * 6, servant={"phantasm": phantasm}, stances={"A": "allied"})
    script = compare(fight(None, None, ally, camp("D"), line_up="servant\tC"))
    script.answer("result", 60, use_Aid=1)
    assert script.events(events.BattleDecided)[0].thread_won
    assert script.events(events.ManaChanged, secret=True)[1].after == 180 + 30 - 60 - 25


def test_uses_run_out():
    script = plain(effect("rate", 10), uses=1).answer("result", 1, use_S=1)
    script.answer("talk", "nobody").answer("tables", ATTACK)
    assert (script.ask.topic, "use:S" in script.offers) == ("line_up", False)


def test_a_free_text_skill_asks_the_gm():
    script = plain(text="throws sand").answer("result", 70, use_S=1)
    assert script.question.who is Who.GM
    assert rate(script.answer("skill_worth", 25)) == 75
    assert script.events(events.BattleDecided)[0].thread_won


@pytest.mark.parametrize(("known", "label"), [([], None), (["Might"], "Might")])
def test_an_unlearned_skill_shows_its_number_but_not_its_name(known, label):
    script = compare(fight(None, BRUTE | {"known_skills": known}))
    assert script.events(events.OddsSet)[0].odds.terms[2][1:3] == (-30, label)


def test_a_rival_uses_its_phantasm_where_it_helps_and_so_gives_its_name_away():
    phantasm = skill("Blast", effect("rate", 30), mana=50)
    script = compare(fight(None, camp("B", servant={"phantasm": phantasm, "true_name": "Nemo"})))
    assert rate(script) == 20
    assert script.events(events.PowerUsed)[0].true_name == "Nemo"
    winning = compare(fight(None, camp("B", (60,) * 6, servant={"phantasm": phantasm})))
    assert not winning.events(events.PowerUsed)


def test_a_rival_picks_its_best_stat():
    script = fight(None, camp("B", (50, 50, 50, 50, 80, 50))).answer("stat", "str")
    assert script.events(events.StatsPicked)[0].picks[1] == ("B", "luk")


def test_the_starter_shows_every_kind_of_this_table():
    camps = GrailCampaign.model_validate(starter_data("grail")).camps
    assert [(len(c.servant.skills), bool(c.servant.phantasm)) for c in camps] == [(3, True)] * 7
    assert {kind for c in camps for each in c.skills for kind in each.kinds} >= {
        case[0] for case in CASES
    }


@pytest.mark.parametrize(("seals", "topic"), [(3, "third"), (2, "result")])
def test_a_rival_rerolls_a_bad_third_stat_only_with_seals_to_spare(seals, topic):
    rival = camp("B", (50, 50, 40, 70, 70, 70), temperament="scheming", seals=seals)
    assert compare(fight(None, rival)).ask.topic == topic
