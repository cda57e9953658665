"""A worked case for each kind of skill that real games have.

Unless a case says otherwise, both servants are level 60 with 50 in every stat, and str, end and
agi are compared: three draws, and so a rate of 50. A battle costs 60 - 30 = 30 mana of 180.
"""

from contextlib import nullcontext

import pytest

from pbp.games.registry import GAMES
from pbp.messages import ENGLISH
from pbp.render.wording import stock_wording
from pbp_engine.events import Remark
from pbp_engine.grail import events
from pbp_engine.message import Illegal
from tests.support.wars import (
    QUIET,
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

WIN, LOSE = 1, 99


def rate_with(*effects, theirs=None, line_up="servant", **more):
    return rate(compare(fight(having("A", skill("S", *effects, **more)), theirs, line_up=line_up)))


def next_morning(script):
    return script.answer("talk", "nobody").answer("tables", QUIET)


def raid_again(script, day):
    script.answers[f"day{day}/action/raid/target"] = "camp:B"
    script.answers[f"day{day}/action/battle/B/prepare/B"] = "servant"
    script.answers[f"day{day}/action/battle/B/reply"] = "end"
    return (
        script.answer("action", "raid")
        .answer("line_up", "servant")
        .answer("stat", "str")
        .answer("third", 0)
    )


def with_a_phantasm(name, *effects, **more):
    return camp(name, servant={"phantasm": skill("NP", *effects, **more)})


def released(ours):
    """B releases a Noble Phantasm of +40, a magic of rank B."""
    script = fight(ours, with_a_phantasm("B", effect("rate", 40), tags=["magic"], rank="B"))
    script.answers["day1/action/battle/B/odds1/B"] = {"use:NP": 1}
    return compare(script)


def test_plus_40_and_then_not_again_for_two_days():
    script = compare(
        fight(having("A", skill("S", effect("rate", 40), cooldown=2)), house={"seals": 9})
    )
    script.answer("result", WIN, use_S=1)
    assert script.events(events.BattleDecided)[0].rate == 90
    offered = {}
    for day in (2, 3, 4):
        offered[day] = "use:S" in raid_again(next_morning(script), day).offers
        script.answer("result", retreat=1)
    assert offered == {2: False, 3: False, 4: True}


@pytest.mark.parametrize(
    ("known", "line_up", "bonus"),
    [("all", "servant", 15), ("met", "servant", 0), ("all", "master\tservant", 0)],
)
def test_plus_15_as_main_against_a_servant_whose_true_name_we_know(known, line_up, bonus):
    condition = "is_main and enemy.is_servant and enemy.true_name_known"
    ours = having("A", skill("S", effect("rate", 15, **{"if": condition})))
    ours["master"] |= {"level": 60, "stats": [25] * 6}
    script = compare(
        fight(ours, camp("B", known=known, servant={"true_name": "T"}), line_up=line_up)
    )
    assert rate(script) == 50 + bonus


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("our_pick.str", True), ("their_pick.str", False), ("相手の選択.耐", True), ("third.agi", True),
        ("picked.mag", False), ("enemy.筋 >= 50", True), ("enemy.np > 50", False), ("draws = 3", True),
        ("attacking and not at_home", True), ("enemy.phantasm_used", False), ("master.魔 = 30", True),
    ],
)  # fmt: skip
def test_conditions(condition, holds):
    assert rate_with(effect("rate", 15, **{"if": condition})) == 50 + 15 * holds


def test_a_stat_by_who_picked_it():
    # 60 against 50 is one win and two draws: 60, and 10 for the total.
    assert rate_with(effect("stat", 10, stat="our_pick")) == 70


def test_once_they_release_a_noble_phantasm_halve_it():
    halving = skill("S", effect("reduce", 50, source="phantasm"), mana=10)
    assert "use:S" not in compare(fight(having("A", halving))).offers
    script = released(having("A", halving))
    assert (rate(script), script.offers["use:S"].about.odds) == (10, (10, 30))
    script.answer("result", 30, use_S=1)
    assert script.events(events.BattleDecided)[0].thread_won


def test_a_rival_answers_the_threads_noble_phantasm():
    halving = having("B", skill("S", effect("reduce", 50, source="phantasm"), mana=10))
    script = compare(fight(with_a_phantasm("A", effect("rate", 40)), halving))
    script.answer("result", 71, use_NP=1)
    assert (rate(script), script.events(events.BattleDecided)[0].thread_won) == (70, False)


@pytest.mark.parametrize(("rank", "expected"), [("A", 50), ("B", 50), ("C+", 10)])
def test_magic_of_a_rank_or_less_does_nothing(rank, expected):
    assert (
        rate(released(having("A", skill("S", effect("cancel", tag="magic", rank=rank)))))
        == expected
    )


def test_an_answer_by_an_expression():
    weakening = effect("reduce", points="move.rank / 4", **{"if": "'magic' in move.tags"})
    assert rate(released(having("A", skill("S", weakening)))) == 50 - (40 - 10)


def test_an_instant_death_can_be_answered():
    guard = having("A", skill("S", effect("ward"), timing="reaction", uses=1))
    script = fight(guard, with_a_phantasm("B", effect("instant_death", 100)))
    script.answers["day1/action/battle/B/odds1/B"] = {"use:NP": 1}
    compare(script).answer("reaction", use_S=1)
    assert ([each.success for each in script.events(events.Struck)], script.ask.topic) == (
        [False],
        "result",
    )


@pytest.mark.parametrize(("seals", "bonus"), [(0, 0), (1, 8), (4, 24)])
def test_plus_8_for_each_seal_spent_so_far_up_to_24(seals, bonus):
    ours = having("A", skill("S", effect("rate", "min(24, 8 * seals_spent)")), servant={"mana": 0})
    script = fight(ours, prepare={"seal_mana": seals} if seals else {}, house={"seals": 5})
    assert rate(compare(script)) == 50 + bonus


def test_a_computed_cost():
    script = compare(fight(having("A", skill("S", effect("rate", 5), mana="enemy.level / 2"))))
    assert script.answer("result", WIN, use_S=1).camp("A").mana == 180 - 30 - 30


def test_each_morning_30_percent_to_gain_an_item():
    ours = having("A", skill("S", effect("item", item="mana_gem"), timing="dawn", chance=30))
    gained = []
    for seed in range(200):
        script = Script(campaign(ours, camp("B")), str(seed))
        [tried] = script.events(events.PowerTried)
        assert script.camp("A").items == ["mana_gem"] * (tried.die <= 30)
        gained.append(tried.success)
    assert 40 < sum(gained) < 80


@pytest.mark.parametrize(("second", "learned"), [(50, True), (51, False)])
def test_reroll_a_failed_scouting(second, learned):
    ours = having("A", skill("S", effect("reroll_action", action="scout")))
    script = Script(campaign(ours, camp("B"), camp("C"), step="action"))
    script.answers |= {"day1/action/roll": 51, "day1/action/scout/target": "camp:B"}
    script.answer("action", "scout").answer("chance", second)
    assert (script.camp("B").lead.stats_known, script.ask.topic) == (learned, "talk")


def test_lasts_three_days_with_no_master():
    def last_day(*skills):
        alone = {"name": "B", "servant": having("B", *skills)["servant"]}
        script = Script(campaign(camp("A"), alone, camp("C"), house={"masterless_days": 0}))
        while script.ask.topic != "fate":
            script.answer("tables", QUIET).answer("action", "rest").answer("talk", "nobody")
        return script.war.day

    assert (last_day(), last_day(skill("S", effect("rule", house={"masterless_days": 3})))) == (
        1,
        4,
    )


def test_charms_stack_up_to_four():
    stacking = having(
        "A", skill("S", effect("rule", house={"item_stack": 4})), items=["war_charm"] * 5
    )
    assert compare(fight(camp("A", items=["war_charm"] * 5))).offers["use:war_charm"].most == 1
    script = compare(fight(stacking))
    assert script.offers["use:war_charm"].most == 4
    script.answer("result", WIN, use_war_charm=4)
    assert (rate(script), script.camp("A").items) == (50 + 4 * 5, ["war_charm"])


def test_the_loser_has_10_less_endurance_for_three_days():
    curse = effect("stat", -10, stat="end", enemy=True, on="won", days=3)
    script = compare(fight(having("A", skill("S", curse)), house={"seals": 9})).answer(
        "result", WIN
    )
    ends = {}
    for day in (2, 3, 4, 5):
        ends[day] = (
            raid_again(next_morning(script), day).events(events.OddsSet)[-1].odds.comparisons[1]
        )
        script.answer("result", retreat=1)
    assert {day: each.theirs.total for day, each in ends.items()} == {2: 40, 3: 40, 4: 40, 5: 50}


def test_a_ley_line_gives_15_less_until_day_6():
    ours = having("A", skill("S", effect("set", set="Hill.fouled = 6"), uses=1))
    ours["servant"] |= {"values": {"base": "Hill"}, "mana": 0}
    hill = {"name": "Hill", "values": {"fouled": 0, "line": "=if(day <= fouled, 15, 30)"}}
    house = {"supply": "base.line", "grail_supply": 0, "upkeep": 0, "rest_mana": 0}
    theirs = camp("B", servant={"values": {"base": "Hill"}})
    script = Script(campaign(ours, theirs, sheet=[hill], house=house, day=4))
    supplies = []
    for day in (4, 5, 6, 7):
        script.answer("tables", QUIET).answer(
            "action", "rest", **({"use_S": 1} if day == 5 else {})
        )
        before = script.camp("A").mana
        supplies.append(script.answer("talk", "nobody").camp("A").mana - before)
    assert supplies == [30, 15, 15, 30]


def test_a_level_30_double_joins_as_a_sub():
    double = skill("S", effect("summon", name="Double", level=30), mana=10)
    script = fight(having("A", double, stats=(40, 20, 30, 0, 0, 0)), prepare={"use_S": 1})
    # 60, 30 and 45 against 50 each is 1-0-2: 30, less 15 for the total and 15 for (60 + 30) / 2.
    odds = compare(script).events(events.OddsSet)[0].odds
    assert ([row.ours.total for row in odds.comparisons], odds.base) == ([60, 30, 45], 30)
    assert [term.amount for term in odds.terms] == [-15, -15]


def test_noble_phantasms_always_on_several_and_on_a_master():
    always = skill("Hide", effect("stat", 20, stat="end"), timing="always")
    ours = camp(
        "A",
        servant={"phantasm": [always, skill("Sword", effect("rate", 5), mana=10)]},
        master={"phantasm": skill("Sheath", effect("rate", 7))},
    )
    script = compare(fight(ours))
    assert rate(script) == 60 + 20
    assert rate(script.answer("result", WIN, use_Sword=1, use_Sheath=1)) == 80 + 5 + 7


@pytest.mark.parametrize(("tough", "wounds", "topic"), [(False, 2, "escape"), (True, 1, "talk")])
def test_a_defeat_deals_one_wound_less(tough, wounds, topic):
    wounding = skill(
        "Wounds",
        effect("set", set="wounds += 2 - guard"),
        effect("survive", **{"if": "wounds < 2"}),
        timing="lost",
    )
    rules = {"values": {"wounds": 0, "guard": 0}, "skills": [wounding]}
    ours = camp("A", servant={"values": {"guard": int(tough)}})
    script = compare(fight(ours, every_servant=rules)).answer("result", LOSE)
    assert (script.camp("A").servant.own.values["wounds"].value, script.ask.topic) == (
        wounds,
        topic,
    )


def test_spend_a_seal_to_double_this_blow():
    ours = with_a_phantasm("A", effect("rate", 15))
    ours["servant"]["skills"] = [
        skill("S", effect("boost", 100, source="phantasm"), cost={"令呪": 1})
    ]
    script = compare(fight(ours)).answer("result", WIN, use_NP=1, use_S=1)
    assert (rate(script), script.camp("A").seals) == (50 + 30, 2)
    assert "use:S" not in compare(fight(ours | {"seals": 0})).offers


def test_a_cost_in_a_value_of_the_gms_own():
    ours = having(
        "A", skill("S", effect("rate", 9), cost={"master.gems": 2}), master={"values": {"gems": 3}}
    )
    script = compare(fight(ours)).answer("result", WIN, use_S=1)
    assert (rate(script), script.camp("A").master.own.values["gems"].value) == (59, 1)
    assert "use:S" not in raid_again(next_morning(script), 2).offers


def test_a_held_side_pays_more_to_flee_and_cannot_by_a_skill():
    ours = having("A", skill("R", effect("retreat"), uses=1))
    script = compare(fight(ours, having("B", skill("S", effect("hold", 1))))).answer("result", LOSE)
    assert script.ask.offered == ("retreat", "yield")
    assert script.answer("escape", "retreat").camp("A").seals == 1


def test_what_lands_on_the_enemy_at_once():
    drain = skill(
        "S",
        effect("mana", -30, enemy=True),
        effect("seals", -1, enemy=True),
        effect("learn", enemy=True),
        effect("say", text="Lv{enemy.level}"),
        uses=1,
    )
    script = fight(
        having("A", drain), having("B", skill("T", effect("ward"))), prepare={"use_S": 1}
    )
    theirs = script.camp("B")
    assert (theirs.mana, theirs.seals, theirs.lead.skills_known) == (150, 2, ["T"])
    assert stock_wording("grail", "en").tell(script.progress.told[-1].event) == "◆ Lv60"


def test_a_last_blow_that_takes_its_owner_with_it():
    ours = with_a_phantasm("A", effect("rate", 50), effect("fall", on="after_battle"))
    script = compare(fight(ours)).answer("result", LOSE, use_NP=1)
    assert (script.ask.topic, script.ask.about["camp"], script.ask.about["cause"]) == (
        "fate",
        "A",
        "power",
    )


def test_a_named_state_works_for_its_bearer_and_wears_off():
    bleeding = {"name": "Bleeding", "each_turn": "mana -= 7", "effects": [effect("rate", -10)]}
    cut = skill("S", effect("state", state="Bleeding", days=1, enemy=True), uses=1)
    script = compare(fight(having("A", cut), prepare={"use_S": 1}, state=[bleeding]))
    assert rate(script) == 60
    next_morning(script.answer("result", retreat=1))
    script.answers["day2/action/by/B"] = "craft"
    script.answer("action", "rest").answer("talk", "nobody")
    assert (script.camp("B").mana, script.camp("B").lead.states) == (180 - 7, [])


def test_concealment_lowers_the_chance_of_whoever_scouts():
    hidden = having("B", skill("S", effect("action", -30, action="scout", enemy=True)))
    script = Script(campaign(camp("A"), hidden, camp("C"), step="action"))
    script.answers |= {"day1/action/roll": 21, "day1/action/scout/target": "camp:B"}
    [tried] = script.answer("action", "scout").events(events.Tried)
    assert (tried.rate, tried.success, tried.terms[1].source) == (20, False, None)


def test_a_sum_that_fails_in_play_comes_to_nothing_and_the_gm_is_told():
    script = compare(fight(having("A", skill("S", effect("rate", "100 / seals_spent")))))
    [remark] = script.events(Remark, secret=True)
    assert (rate(script), "A-servant / S" in ENGLISH.say(remark.message)) == (50, True)


@pytest.mark.parametrize(
    ("made", "complaint"),
    [
        (skill("S", effect("rate", "enemy.levle")), "did you mean 'level'"),
        (skill("S", effect("rate", 5, **{"if": "is_mian"})), "did you mean 'is_main'"),
        (skill("S", effect("rate", "die")), "nothing has been rolled"),
        (skill("S", effect("rate", "move.rank")), "can ask about 'move'"),
        (skill("S", effect("upkeep", "enemy.level")), "no enemy at this time"),
        (skill("S", effect("stat", "wins", stat="str")), "cannot depend on what is won"),
        (skill("S", effect("ward", **{"if": "picked.str"})), "picks are not known"),
        (skill("S", effect("ward"), **{"if": "picked.str"}), "picks are not known"),
        (skill("S", effect("rate", "traits")), "number"),
        (skill("S", effect("set", set="wonds += 1")), "wonds"),
        (skill("S", effect("rate", 5), cost={"gems": 1}), "gems"),
        (skill("S", effect("mana", 5, target="nobody")), "nobody"),
        (skill("S", effect("rule", house={"truce_days": 1})), "truce_days"),
        (skill("S", effect("rate", 5, on="won")), "give it 'days'"),
        (skill("S", effect("rate", 5), rank="Z"), "'Z'"),
    ],
)
def test_a_slip_is_found_when_the_file_is_read(made, complaint):
    with pytest.raises(ValueError) as raised:
        GAMES["grail"].vet(campaign(having("A", made), camp("B")), lambda game: None)
    error = (
        raised.value
        if isinstance(raised.value, Illegal)
        else raised.value.errors()[0]["ctx"]["error"]
    )
    assert complaint in ENGLISH.say(error.message)


@pytest.mark.parametrize(
    ("language", "described"),
    [
        (
            "ja",
            "S（ランクB／〔敵のLv>自分のLv〕なら勝率＋〔(敵のLv-自分のLv)÷2、最大12〕％／消費魔力20／使用後2日は使えない）",
        ),
        (
            "en",
            "S (rank B; if 〔enemy Lv>own Lv〕, rate +〔(enemy Lv-own Lv)÷2, at most 12〕%; costs 20 mana; then rests for 2 days)",
        ),
    ],
)
def test_a_skill_is_described_from_its_data(language, described):
    amount, condition = "min(12, (enemy.level - self.level) / 2)", "enemy.level > self.level"
    made = skill("S", effect("rate", amount, **{"if": condition}), rank="B", mana=20, cooldown=2)
    [held] = Script(campaign(having("A", made), camp("B"))).camp("A").lead.sheet.skills
    assert stock_wording("grail", language).say("part.skill", s=held) == described


@pytest.mark.parametrize("target", ["enemy", "敵", "enemy_master", "상대마스터"])
def test_a_skill_whose_target_is_the_enemy_is_never_used_without_one(target):
    made = skill("S", effect("mana", -20, target=target), mana=10)
    [held] = Script(campaign(having("A", made), camp("B"))).camp("A").lead.sheet.skills
    assert (held.is_aimed, held.timing in ("day", "any")) == (True, False)


def test_a_changed_file_leaves_a_values_secrecy_and_number_as_play_made_them():
    def file(**values):
        return campaign(camp("A", servant={"values": values}), camp("B"))

    old, new = file(Curse={"value": 7, "max": 10}), file(Curse={"value": 7, "max": 12}, Gold=0)
    war = GAMES["grail"].start(old)
    values = war.player.lead.own.values
    values["Curse"] = values["Curse"].model_copy(update={"secret": True, "value": 3})
    values["Gold"] = values["Curse"].model_copy(update={"secret": None, "value": 5})
    for edit in GAMES["grail"].changes(old, new):
        GAMES["grail"].rules.edit(war, edit)
    assert [(each.value, each.secret) for each in values.values()] == [(3, True), (5, None)]


@pytest.mark.parametrize(("step", "is_a_move"), [("action", False), ("events", True)])
def test_only_a_real_change_of_the_starting_step_is_refused(step, is_a_move):
    old = campaign(house={"steps": ["action", "events", "mana"]})
    with pytest.raises(Illegal, match="start_moved") if is_a_move else nullcontext():
        assert GAMES["grail"].changes(old, old | {"step": step})
