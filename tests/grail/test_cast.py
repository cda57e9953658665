"""Characters apart from camps, house rules in the file, pasted sheets and the prologue."""

import pytest

from pbp.games.registry import GAMES
from pbp.render.wording import stock_wording
from pbp_engine.grail import events
from pbp_engine.grail.prologue import Words
from pbp_engine.grail.roster import CharacterSheet
from pbp_engine.message import Illegal
from tests.support.rulesets import starter_data
from tests.support.wars import (
    ATTACK,
    MEETING,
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

GAME = GAMES["grail"]
PRIEST = {"name": "Priest", "role": "master", "level": 40, "stats": [30, 30, 30, 50, 30, 0]}


def at_action(*camps, **more):
    return Script(campaign(*camps, step="action", **more))


def public_text(script):
    wording = stock_wording("grail", "en")
    told = [wording.tell(each.event) for each in script.progress.told if each.public]
    return "\n".join([*told, GAME.public_view(script.war, wording)])


def test_mana_goes_with_the_servant_whose_contract_is_broken():
    script = at_action(camp("A"), camp("B", servant={"mana": 100}), camp("C"))
    script.edit(GAME.contract(script.war, "B", None))
    stray = script.camp("B-servant")
    assert (stray.mana, stray.seals, script.camp("B").servant, script.camp("B").seals) == (
        100,
        0,
        None,
        3,
    )
    script.answers["day1/action/by/B-servant"] = "craft"
    script.answer("action", "rest").answer("talk", "nobody")
    assert script.camp("B-servant").mana == 100 + 20 - 30  # the Grail and its upkeep, and no supply


def test_a_second_servant_has_its_own_mana_and_can_fight_as_a_sub():
    script = at_action(camp("A"), camp("B", level=80, servant={"mana": 50}), camp("C", known="met"))
    script.edit(GAME.contract(script.war, "B", "A"))
    assert [each.mana for each in script.camp("A").servants] == [180, 50]
    script.answer("action", "raid").answer("line_up", "servant\tmember:B-servant")
    assert script.events(events.SideFormed)[-1].stats[0] == 75
    script.answer("stat", retreat=1)
    assert [each.mana for each in script.camp("A").servants] == [180 - 30, 50 - 50]


def test_a_master_alone_does_not_keep_the_war_going():
    script = at_action(camp("A"), camp("B"))
    script.edit(GAME.contract(script.war, "B", "A"))
    assert script.events(events.WarEnded)[0].result == "victory"


def test_the_thread_can_outlive_its_servant_and_take_another():
    script = compare(fight(camp("A", seals=0))).answer("result", 99).answer("fate", "servant_only")
    assert (script.camp("A").servant, script.ask.topic) == (None, "talk")
    script.edit(GAME.contract(script.war, "C", "A"))
    assert script.camp("A").servant.name == "C-servant"


def test_a_servant_alone_that_the_thread_plays_takes_a_master_in():
    script = at_action(
        {"name": "A", "servant": camp("A")["servant"]}, camp("B"), character=[PRIEST]
    )
    script.edit(GAME.contract(script.war, "A", "Priest"))
    assert (script.war.player.master.name, script.war.player.seals) == ("Priest", 3)


@pytest.mark.parametrize("pair", [("A-master", None), ("A", "A"), ("A", "B-servant"), ("Z", None)])
def test_a_contract_that_cannot_be_is_refused(pair):
    script = at_action()
    with pytest.raises(Illegal):
        script.edit(GAME.contract(script.war, *pair))


def test_a_contract_breaks_off_the_battle_of_its_servant():
    script = compare(fight())
    script.edit(GAME.contract(script.war, "B", None))
    assert (len(script.events(events.BrokenOff)), script.ask.topic) == (1, "talk")


def test_a_hidden_camp_is_neither_named_nor_counted_until_it_is_met():
    script = at_action(camp("A"), camp("B"), camp("Zed", known="hidden", stances={"A": "hostile"}))
    assert script.ask.option("scout").then[0].offered == ("camp:B",)
    script.answers["day1/action/roll"] = 99
    script.answer("action", "soul_eating").answer("talk", "nobody")
    assert ("Zed" in public_text(script), "Camps left 2" in public_text(script)) == (False, True)
    script.answers["day2/events/own/camp"] = "Zed"
    assert "Camps left 3" in public_text(script.answer("tables", MEETING))


def test_the_gm_composes_both_sides():
    script = at_action(character=[PRIEST])
    sides = ["A-master+B-servant", "Priest+C-servant"]
    script.edit(GAME.insertion(script.war, "battle", sides, waits=False, at_home=True), now=False)
    script.answer("requests")
    fielded = [[each.name for each in side.figures] for side in script.events(events.SideFormed)]
    assert fielded == [["Priest", "C-servant"], ["A-master", "B-servant"]]


def test_the_camp_of_the_main_is_the_one_that_falls():
    allied = camp("C", stances={"A": "allied"})
    script = compare(
        fight(camp("A", seals=0), camp("B", (75,) * 6), allied, camp("D"), line_up="C\tservant")
    )
    assert script.answer("result", 99).ask.about["camp"] == "C"


def test_a_master_can_fight_alone():
    assert fight(line_up="master").events(events.SideFormed)[-1].figures[0].name == "A-master"


def test_a_bystander_declares_a_skill_from_outside():
    ours = camp(
        "A",
        master={"skills": [skill("S", effect("rate", 10), uses=1), skill("T", effect("rate", 3))]},
    )
    assert rate(compare(fight(ours)).answer("result", 1, use_S=1)) == 60


@pytest.mark.parametrize(("worth", "seals"), [(25, 2), (0, 3)])
def test_a_command_by_a_seal_is_worth_what_the_gm_says(worth, seals):
    script = compare(fight()).answer("result", 1, command=1).answer("command_worth", worth)
    assert (rate(script), script.camp("A").seals) == (50 + worth, seals)


@pytest.mark.parametrize(("answer", "topic"), [("help", "line_up"), ("stay", "fate")])
def test_the_thread_is_asked_to_help_an_ally(answer, topic):
    ally = camp("B", (1,) * 6, stances={"A": "allied"}, seals=0)
    script = at_action(camp("A"), ally, camp("C"))
    script.answers |= {"day1/action/by/C": "raid", "day1/action/by/C/raid/target": "camp:B"}
    assert script.answer("action", "rest").answer("help", answer).ask.topic == topic


def test_the_days_steps_are_the_files():
    steps = [
        {"step": "action", "name": "Dawn patrol", "actions": ["scout", "rest"]},
        "action",
        "mana",
    ]
    script = Script(campaign(house={"steps": steps}))
    asked = []
    for _ in range(3):
        asked.append((script.ask.place, len(script.ask.offered)))
        script.answer("action", "rest")
    assert asked == [("day1/action", 2), ("day1/action2", 5), ("day2/action", 2)]


def test_formulas_of_supply_upkeep_and_crafting():
    house = {"supply": "master.mag * 2", "upkeep": "level", "craft_chance": "master.魔 + 5"}
    script = at_action(camp("A", servant={"mana": 0}), camp("B"), house=house)
    assert script.ask.option("craft").about == 35
    assert (
        script.answer("action", "rest").answer("talk", "nobody").camp("A").mana == 20 + 60 + 20 - 60
    )


def test_a_retreat_that_costs_two_seals():
    house = {"seal_prices": {"retreat": 2}}
    assert fight(house=house).answer("stat", retreat=1).camp("A").seals == 1
    assert "retreat" not in fight(camp("A", seals=1), house=house).offers


@pytest.mark.parametrize(
    ("level", "die", "won", "luck"), [(1, 1, True, "critical"), (200, 0, False, "fumble")]
)
def test_criticals_on_01_and_00(level, die, won, luck):
    script = compare(fight(camp("A", level=level), house={"critical": 1, "fumble": 100}))
    [decided] = script.answer("result", die).events(events.BattleDecided)
    assert (decided.rate, decided.thread_won, decided.luck) == (0 if won else 100, won, luck)


@pytest.mark.parametrize("stance", ["friendly", "hostile"])
def test_a_row_fixes_the_stance(stance):
    tables = {"own": [f"meeting:{stance}"] * 10}
    met = {
        Script(campaign(tables=tables), s).answer("tables", ATTACK).events(events.Met)[0].stance
        for s in "abcdef"
    }
    assert met == {stance}


@pytest.mark.parametrize(
    ("stats", "expected"),
    [
        ("【筋】５０【耐】４０【敏】３０【魔】２０【運】１０【宝】:―", (50, 40, 30, 20, 10, 0)),
        ("筋力A(55) 耐久B(40) 敏捷C+ 魔力D- 幸運EX 宝具なし", (55, 40, 35, 15, 60, 0)),
        ("筋力：A　耐久：B　敏捷：C　魔力：D　幸運：E　宝具：－", (50, 40, 30, 20, 10, 0)),
        ("근력 A / 내구 B / 민첩 30(C) / 마력 D / 행운 E / 보구 -", (50, 40, 30, 20, 10, 0)),
        ("STR A END B AGI C MAG D LUK E NP A++", (50, 40, 30, 20, 10, 60)),
    ],
)
def test_stats_as_gms_paste_them(stats, expected):
    assert (
        CharacterSheet.model_validate({"name": "x", "level": 1, "stats": stats}).stats == expected
    )
    assert CharacterSheet.model_validate(f"名前：x\nLv1\n{stats}").stats == expected


@pytest.mark.parametrize("heading", ["【ステータス】", "ステータス：", "능력치: "])
def test_stats_on_the_line_of_their_heading(heading):
    sheet = CharacterSheet.model_validate(
        f"名前：x\nLv1\n{heading}筋力：A 耐久B 敏捷C 魔力D 幸運E 宝具-"
    )
    assert (sheet.stats, sheet.notes) == ((50, 40, 30, 20, 10, 0), ())


@pytest.mark.parametrize(
    ("answer", "kept"),
    [
        ("じゃあ「港　湊」で", "港　湊"),
        ("名前は『湊』でどう？", "湊"),
        ("ローラン「騎士」", "ローラン「騎士」"),
    ],
)
def test_the_prologue_keeps_a_name_without_the_chatter_round_it(answer, kept):
    assert Words("place", "prologue_words", True).read(answer) == kept


def test_a_whole_sheet_is_read_and_the_rest_kept_as_notes():
    block = """┏━━━━━━━━━━━━┓
┃【クラス】セイバー　【真名】ローラン
┃【マスター】やる夫　【レベル】70
┃【属性】秩序・善
┣━━━━━━━━━━━━┫
┃【筋】A 【耐】B 【敏】C 【魔】D 【運】E 【宝】A+
┃【特性】騎士、王
┃【宝具】デュランダル　魔力60で勝率+30％
┗━━━━━━━━━━━━┛"""
    data = campaign(camp("A") | {"servant": block}, camp("B"), ranks={"A": 100, "A+": 150})
    sheet = Script(data).camp("A").servant.sheet
    assert (sheet.name, sheet.true_name, sheet.level, sheet.traits) == (
        "セイバー",
        "ローラン",
        70,
        ("騎士", "王"),
    )
    assert sheet.stats == (100, 40, 30, 20, 10, 150)
    assert sheet.notes == (
        "【マスター】やる夫",
        "【属性】秩序・善",
        "【宝具】デュランダル　魔力60で勝率+30％",
    )


def test_the_starters_prologue_creates_the_camp():
    data = starter_data("grail")
    script = Script(data | {"prologue": data["prologue"] | {"on": True}})
    assert not script.ask.allows("あ" * 41)
    script.answer("prologue_words", "「やる夫」で").answer(
        "prologue_choice", "background:魔術師の家系"
    )
    script.answer("roll", [0, 6]).answer("roll", [0, 1, 2, 3, 4, 1, 2])
    servant, master = script.events(events.WarBegan)[0].figures
    assert (master.name, master.stats[3]) == ("やる夫", 30 + 20)
    assert (servant.level, servant.stats) == (80, (30, 40, 50, 60, 30, 40))
    assert (script.war.player.mana, script.answer("tables", QUIET).ask.topic) == (240, "action")


def test_a_menu_shows_no_forecast_that_changes_nothing():
    strong = having("A", skill("S", effect("rate", 10), timing="prepare", uses=1), stats=(99,) * 6)
    assert fight(strong, line_up=None).offers["use:S"].about.odds is None
