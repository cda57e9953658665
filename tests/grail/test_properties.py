"""What holds in any war, over random rosters, house rules and answers."""

import random
import re

import pytest

from pbp.catalogue import LANGUAGES
from pbp.games.calls import OpenQuestion
from pbp.games.catalog import GAMES
from pbp.render.wording import stock_wording
from pbp_engine.asks import Choice, Who
from pbp_engine.events import Secret
from pbp_engine.grail import events
from pbp_engine.grail.campaign import GrailCampaign
from pbp_engine.grail.simulation import simulate
from pbp_engine.grail.stats import STATS
from pbp_engine.play import play_by_default, play_out
from tests.support.rulesets import starter_data
from tests.support.wars import random_answers

GAME = GAMES["grail"]


def random_skill(name, chance, *, declared=False):
    amount = chance.choice([5, 10, 30])
    effect = chance.choice(
        [
            {"kind": "stat", "stat": chance.choice(STATS), "amount": chance.choice([-20, 15]), "enemy": chance.random() < 0.4},
            *({"kind": kind, "amount": amount} for kind in ("rate", "rate_per_win", "floor", "instant_death", "mana")),
            *({"kind": kind} for kind in ("choose_third", "reroll_third", "reroll_result", "retreat", "ward", "cancel", "take_seal")),
            {"kind": "action", "action": chance.choice(["scout", "rest", "craft"]), "amount": amount},
            None if declared else {"kind": "upkeep", "amount": chance.choice([-10, 40])},
            None,
        ]
    )  # fmt: skip
    if effect is None:
        return {"name": name, "text": "something odd"}
    made = {"name": name, "effects": [effect]}
    if effect["kind"] == "retreat" or (effect["kind"] != "upkeep" and chance.random() < 0.4):
        made |= {"uses": chance.randint(1, 2), "mana": chance.choice([0, 30, 120])}
    if effect["kind"] in ("rate", "stat"):
        conditions = [{}, {"at_home": True}, {"enemy_higher": True}, {"picked": "agi"}]
        made["when"] = chance.choice(conditions)
        made["effects"] += [{"kind": "support"}] * (chance.random() < 0.3)
    return made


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
    if isinstance(event, events.Learned | events.PowerUsed):
        figures = getattr(event, "figures", ())
        return {event.skill and event.skill.name, event.true_name, *(f.name for f in figures)}
    return {f.name for f in event.figures} if isinstance(event, events.SideFormed) else set()


@pytest.mark.parametrize("seed", range(120))
def test_any_war(seed):
    chance = random.Random(seed)
    wording = stock_wording("grail", LANGUAGES[seed % 3])
    war = GAME.start(random_campaign(chance))
    seals = sum(camp.seals for camp in war.camps)
    learned, open_camps, asked = set(), {"0"}, 0

    def check_public(text):
        for name, camp in re.findall(
            r"((?:Skill(?:Master|Servant)|Phantasm|True|Master)(\d)\d?)", text
        ):
            assert name in learned or camp in open_camps, f"{name} leaks in {text}"

    def player(question):
        nonlocal asked
        asked += 1
        assert asked < 3000, "the war does not end"
        text = OpenQuestion(GAME, wording, war, question).text()
        if question.who is Who.THREAD:
            check_public(text)
        assert not any(isinstance(a, Choice) and len(a.offered) < 2 for a in question.asks)
        return random_answers(question, chance)

    for told in play_out(GAME.rules, war, str(seed), player):
        event = told.event if isinstance(told, Secret) else told
        text = wording.tell(event)
        if isinstance(event, events.SealsSpent):
            seals -= event.count
        if isinstance(event, events.SealsMoved):
            seals += event.count * ((event.giver is None) - (event.taker is None))
        assert sum(camp.seals for camp in war.camps) == seals
        assert all(0 <= camp.seals <= 3 for camp in war.camps)
        assert all(camp.mana <= camp.servant.sheet.level * 3 for camp in war.camps)
        if isinstance(event, events.OddsSet):
            check_printed_sum(stock_wording("grail", "en").tell(event))
        if event is told:
            learned |= shown_rightly(event)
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
