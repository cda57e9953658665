"""What holds in any war, over random rosters, house rules and answers."""

import random
import re

import pytest

from pbp.catalogue import LANGUAGES
from pbp.games.calls import OpenQuestion
from pbp.games.registry import GAMES
from pbp.messages import ENGLISH
from pbp.render.wording import stock_wording
from pbp_engine.asks import Choice, Who
from pbp_engine.books.changes import changes_in
from pbp_engine.books.orders import Setting, is_an_order
from pbp_engine.events import Remark, Secret
from pbp_engine.grail import events
from pbp_engine.grail.campaign import GrailCampaign
from pbp_engine.grail.effects import WHATS
from pbp_engine.grail.simulation import simulate
from pbp_engine.grail.stats import STATS
from pbp_engine.play import play_by_default, play_out
from tests.support.rulesets import starter_data
from tests.support.wars import Script, effect, random_answers, skill

GAME = GAMES["grail"]
COMING_ACROSS = (
    events.Met, events.RivalsMet, events.BattleBegan, events.AllyAttacked, events.Exposed,
    events.SideFormed, events.PowerUsed, events.PowerWorked, events.Noticed, events.WarEnded,
)  # fmt: skip


def random_skill(name, chance, *, declared=False):
    amount = chance.choice([5, 10, 30])
    does = chance.choice(
        [
            {"kind": "stat", "stat": chance.choice(STATS), "amount": chance.choice([-20, 15]), "enemy": chance.random() < 0.4},
            *({"kind": kind, "amount": amount} for kind in ("rate", "rate_per_win", "floor", "instant_death", "mana")),
            *({"kind": kind} for kind in ("choose_third", "reroll_third", "reroll_result", "retreat", "ward", "cancel", "take_seal")),
            {"kind": "action", "action": chance.choice(["scout", "rest", "craft"]), "amount": amount},
            None if declared else {"kind": "upkeep", "amount": chance.choice([-10, 40])},
            None,
        ]
    )  # fmt: skip
    if does is None:
        return {"name": name, "text": "something odd"}
    made = {"name": name, "effects": [does]}
    if does["kind"] == "retreat" or (does["kind"] != "upkeep" and chance.random() < 0.4):
        made |= {"uses": chance.randint(1, 2), "mana": chance.choice([0, 30, 120])}
    if does["kind"] in ("rate", "stat"):
        conditions = [{}, {"at_home": True}, {"enemy_higher": True}, {"picked": "agi"}]
        made["when"] = chance.choice(conditions)
        made["effects"] += [{"kind": "support"}] * (chance.random() < 0.3)
    return made


def intricate_skill(name, chance):
    """Make a skill of the kinds that need expressions, moments, states or answers."""
    amount = chance.choice(
        [10, "1d6*2", "enemy.level / 5", "min(24, 8*seals_spent)", "wounds*3 + 1"]
    )
    condition = {
        "if": chance.choice(
            [
                "is_main",
                "our_pick.str or wins > 1",
                "enemy.phantasm_used",
                "day > 2",
                "enemy.true_name_known",
            ]
        )
    }
    moment = chance.choice(["won", "lost", "battle", "after_battle"])
    return chance.choice(
        [
            skill(name, effect("rate", amount, **condition)),
            skill(
                name,
                effect(
                    "stat",
                    amount,
                    stat=chance.choice(["all", "their_pick"]),
                    enemy=chance.random() < 0.5,
                ),
            ),
            skill(
                name,
                effect("rate", amount),
                cooldown=chance.randint(0, 2),
                tags=["magic"],
                rank="B",
            ),
            skill(
                name, effect("rate", 30), cost={chance.choice(["seals", "wounds", "mana_gem"]): 1}
            ),
            skill(name, effect("rate", 20), chance=50),
            skill(name, effect("retreat"), chance=50),
            skill(name, effect("reroll_result"), chance=50),
            skill(name, effect("reroll_third"), chance=50),
            skill(name, effect("reduce", 50, source="phantasm"), mana=chance.choice([0, 10])),
            skill(name, effect("cancel", tag="magic", rank="A")),
            skill(name, effect("ward"), timing="reaction", uses=1),
            skill(name, effect("boost", 100), cost={"seals": 1}),
            skill(name, effect("hold", 1)),
            skill(name, effect("stat", -10, stat="end", enemy=True, on=moment, days=2)),
            skill(name, effect("state", state="Bleeding", enemy=True, days=1), mana=5),
            skill(name, effect("set", set="enemy.wounds += 1d4"), timing=moment),
            skill(name, effect("mana", -20, enemy=True), effect("seals", -1, enemy=True), uses=2),
            skill(
                name,
                effect("item", item="mana_gem"),
                timing=chance.choice(["dawn", "dusk"]),
                chance=30,
            ),
            skill(name, effect("learn"), timing="after_action", uses=1),
            skill(name, effect("reroll_action"), cooldown=1),
            skill(
                name,
                effect("summon", name="Double", level=30),
                **chance.choice([{"mana": 9}, {"timing": "battle"}]),
            ),
            skill(name, effect("summon", name="Beast"), uses=1),
            skill(name, effect("survive"), uses=1),
            skill(name, effect("rate", 40), effect("fall", on="after_battle"), uses=1),
            skill(name, effect("rule", house={"item_stack": 3, "seal_prices": {"retreat": 1}})),
            skill(name, effect("action", -20, action="scout", enemy=True)),
        ]
    )


def rarer_skill(name, chance):
    """Make a skill that bends a rule, or works on other powers."""
    pick, enemy = chance.choice, chance.random() < 0.6
    moment = pick(["meeting", "scouted", "compared", "won", "battle"])
    return pick(
        [
            skill(name, effect(pick(["ceiling", "fix"]), 40), **pick([{}, {"uses": 1}])),
            skill(name, effect("floor", 10, sweeps=True)),
            skill(name, effect("compare", what=pick(WHATS["compare"]), times=1)),
            skill(name, effect("weigh", pick([-100, 50]), what=pick(WHATS["weigh"]))),
            skill(name, effect("ban", stat=pick(STATS), enemy=enemy)),
            skill(name, effect("choose_third", stat=pick(STATS))),
            skill(name, effect("stat", 15, stat="all", own=True)),
            *(skill(name, effect("forbid", what=pick(WHATS["forbid"]), enemy=enemy)),) * 4,
            skill(name, effect("conceal")),
            skill(name, effect("learn", what="true_name", enemy=True), timing=moment),
            skill(name, effect("lock", enemy=True, choose=enemy, days=1), timing=moment),
            skill(name, effect("lock", enemy=True, choose=True), timing="action", uses=1),
            skill(name, effect("recharge", 1), timing=pick(["any", "fallen"]), cooldown=2),
            skill(name, effect("copy", 50, enemy=True), timing=pick(["prepare", "won"])),
            skill(name, effect("stance", what=pick(WHATS["stance"]), enemy=True), mana=10),
            skill(name, effect("mana", 10), timing=pick(["before_action", "before_mana"])),
        ]
    )


def with_the_rest(data, chance):
    """Add to a campaign of release 0.1.0 all that it could not have."""
    for index, each in enumerate(data["camp"]):
        for role in ("master", "servant"):
            each[role]["skills"].append(intricate_skill(f"Skill{role.title()}{index}9", chance))
            if chance.random() < 0.5:
                each[role]["skills"].append(rarer_skill(f"Skill{role.title()}{index}8", chance))
        if index > 1 and chance.random() < 0.4:
            each["known"] = "hidden"
        if index != 1 and chance.random() < 0.2:
            del each[chance.choice(["master", "servant"])], each["seals"]
    steps = chance.choice(
        [
            ["events", "action", "talk", "mana"],
            ["action", "events", {"step": "action", "actions": ["scout", "raid"]}, "mana", "mana"],
        ]
    )
    data["house"] |= {
        "steps": steps,
        "critical": chance.choice([0, 5]),
        "masterless_days": chance.choice([2, 99]),
        "seal_prices": {
            use: chance.choice([1, 1, 2]) for use in ("retreat", "mana", "rate", "reroll")
        },
        "supply": chance.choice(["master.mag", "20 + wounds"]),
    }
    wounds = {"values": {"wounds": 0}}
    return data | {
        "every_servant": wounds,
        "every_master": wounds,
        "state": [
            {"name": "Bleeding", "each_turn": "wounds += 1", "effects": [effect("rate", -5)]}
        ],
        "character": [{"name": "Beast", "level": 40, "stats": [30] * 6, **wounds}],
        "tables": {
            "own": [
                "attack",
                "meeting:hostile",
                "meeting",
                "onlooker:friendly",
                "onlooker",
                "lucky",
                "bad",
                "Gift",
                "nothing",
                "nothing",
            ]
        },
    }


def random_campaign(chance):
    def sheet(name, levels, skills):
        stats = [chance.randrange(0, 80, 10) for _ in STATS]
        made = [random_skill(f"Skill{name}{n}", chance) for n in range(skills)]
        return {"name": name, "level": chance.randint(*levels), "stats": stats, "skills": made}

    camps = [
        {
            "name": f"Camp{index}",
            "player": index == 0,
            "temperament": chance.choice(["aggressive", "cautious", "scheming"]),
            "seals": chance.randint(0, 3),
            "master": sheet(f"Master{index}", (10, 40), 1),
            "servant": sheet(f"Servant{index}", (50, 100), 3)
            | {
                "true_name": f"True{index}",
                "unruly": chance.random() < 0.3,
                "phantasm": random_skill(f"Phantasm{index}", chance, declared=True),
            },
        }
        for index in range(chance.randint(2, 7))
    ]
    house = {
        "level": chance.choice(["mean", "halved", "highest", "sum"]),
        "total": chance.choice(["three", "six"]),
        "subs": chance.choice([0, 2, 2]),
        "sweeps_take_modifiers": chance.random() < 0.3,
        "gm_plays_rivals": chance.random() < 0.2,
        "others_fortune": chance.choice(["thread", "rival"]),
    }
    gift = {"name": "Gift", "seals": chance.choice([-1, 1]), "attacked": chance.random() < 0.3}
    return {"title": "T", "days": 8, "camp": camps, "house": house, "event": [gift]}


def shown_rightly(event):
    """List the names that an event is there to show."""
    if isinstance(event, events.Learned | events.PowerUsed | events.PowerWorked):
        figures, true_name = getattr(event, "figures", ()), getattr(event, "true_name", None)
        names = {event.skill and event.skill.name, getattr(event, "user", None), true_name}
        copied = {name.rpartition("・")[2] for name in names if name}
        return names | copied | {f.name for f in figures}
    return {f.name for f in event.figures} if isinstance(event, events.SideFormed) else set()


@pytest.mark.parametrize("seed", range(80))
def test_any_war(seed):
    chance = random.Random(seed)
    wording = stock_wording("grail", LANGUAGES[seed % 3])
    data = random_campaign(chance)
    data = with_the_rest(data, chance) if seed % 2 else data
    GAME.vet(data, lambda game: None)
    war = GAME.start(data)
    hidden = {camp.name[-1] for camp in war.camps if camp.hidden}
    seals = sum(camp.seals for camp in (*war.camps, *war.extras))
    learned, open_camps, asked = set(), {"0"}, 0

    def check_public(text):
        assert not hidden & {*re.findall(r"(?:Camp|Servant|Master)(\d)", text)}, text
        for name, camp in re.findall(
            r"((?:Skill(?:Master|Servant)|Phantasm|True|Master)(\d)\d?)", text
        ):
            # A master who has no servant is the face of its camp.
            is_alone = name.startswith("Master") and not war.camp(f"Camp{camp}").servants
            assert name in learned or camp in open_camps or is_alone, f"{name} leaks in {text}"

    def player(question):
        nonlocal asked
        asked += 1
        assert asked < 3000, "the war does not end"
        text = OpenQuestion(GAME, wording, war, question).text()
        if question.who is Who.THREAD:
            check_public(text)
            check_public(GAME.public_view(war, wording) if asked % 10 == 0 else "")
        assert not any(isinstance(a, Choice) and len(a.offered) < 2 for a in question.asks)
        return random_answers(question, chance)

    for told in play_out(GAME.rules, war, str(seed), player):
        event = told.event if isinstance(told, Secret) else told
        text = wording.tell(event)
        if isinstance(event, events.SealsSpent):
            seals -= event.count
        if isinstance(event, events.SealsMoved):
            seals += event.count * ((event.giver is None) - (event.taker is None))
        assert sum(camp.seals for camp in (*war.camps, *war.extras)) == seals
        assert all(0 <= camp.seals <= 3 for camp in war.camps)
        assert all(each.mana <= each.sheet.level * 3 for each in war.characters.values())
        assert not isinstance(event, Remark), ENGLISH.say(event.message)
        if isinstance(event, events.OddsSet):
            check_printed_sum(stock_wording("grail", "en").tell(event))
        if event is told:
            learned |= shown_rightly(event)
            if isinstance(event, COMING_ACROSS):
                hidden -= {*re.findall(r"(?:Camp|Servant|Master)(\d)", text)}
            if isinstance(event, events.StanceChanged) and event.stance == "allied":
                open_camps.add(event.camps[0][-1])
            check_public(text)
            assert not (isinstance(event, events.ManaChanged) and event.servant != "Servant0")
    assert isinstance(event, events.WarEnded)


def check_printed_sum(text):
    terms, rate = re.fullmatch(r"(.*)→.* (\d+)%.*", text.split("\n")[-1]).groups()
    if base := re.match(r"Base (\d+)%", terms):
        amounts = re.findall(r" ([-+]\d+)", re.sub(r"\(.*?\)", "", terms))
        assert int(rate) == max(0, min(100, int(base[1]) + sum(map(int, amounts))))
    else:
        assert int(rate) == (100 if "won" in terms else 0)


@pytest.mark.parametrize("seed", range(8))
def test_the_gm_can_give_an_order_at_any_question_and_nothing_told_changes(seed):
    chance = random.Random(seed)
    data = random_campaign(chance) | {"days": 3}
    script = Script(with_the_rest(data, chance), str(seed))
    while script.question:
        before = script.progress
        script.start = before.checkpoints[-1]
        told = [each for each in before.told if each.scene == script.start.scene]
        member = script.war.player.lead
        level = member.sheet.level + 1
        order = Setting(do="set", changes=changes_in(f"{member.key}.level={level}"))
        place = next(t.question.place for t in reversed(before.taken) if is_an_order(t.question))
        script.force(place, order.stored)
        assert list(script.progress.told[: len(told)]) == told
        assert script.war.characters[member.key].sheet.level == level
        if script.question:
            script.start = script.progress.checkpoints[-1]
            script.answers |= random_answers(script.question, chance)
            script.force(place, order.stored)


@pytest.mark.parametrize("seed", range(12))
def test_any_war_can_be_simulated_to_its_end(seed):
    chance = random.Random(seed)
    campaign = GrailCampaign.model_validate(with_the_rest(random_campaign(chance), chance))
    result = simulate(campaign, campaign.setup, str(seed))
    assert result.winner not in {each.camp for each in result.fallen}
    assert result.winner or result.fallen


@pytest.mark.parametrize("seed", "abcdef")
def test_a_simulation_plays_the_same_war_as_a_thread_that_takes_every_default(seed):
    data = starter_data("grail") | {"days": 99}
    campaign = GrailCampaign.model_validate(data)
    secrets = (
        told.event
        for told in play_by_default(GAME.rules, GAME.start(data), seed)
        if isinstance(told, Secret)
    )
    fallen = [event for event in secrets if isinstance(event, events.Fell)]
    assert fallen
    assert list(simulate(campaign, campaign.setup, seed).fallen[: len(fallen)]) == fallen
