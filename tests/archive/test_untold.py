"""A running campaign's site is made only from what has been found in the thread."""

import os
import random
import re
from contextlib import suppress

import pytest

from pbp.errors import Failure
from pbp.games.grail.standins import GrailStandIns
from pbp.host.gm import operations, revisions
from pbp.post import Limits
from pbp.render.wording import stock_wording
from tests.archive.test_archive import of_campaign, page
from tests.host.test_any_evening import do_what_is_due, meddle
from tests.support.rulesets import starter_data
from tests.support.wars import QUIET, camp, campaign

SEEDS = int(os.environ.get("PBP_ARCHIVE_SEEDS", "2"))
LONG_POSTS = Limits(lines=100, size=9999, interval=0, posts=9999)


def facts_in(site):
    """Give each thing that the site says beside the posts themselves."""
    index = page(site, "index.html")
    facts = {
        (row.select_one(".lead").text, sheet.text)
        for row in index.select(".rows > li")
        for sheet in row.select(".sheet")
    }
    days = [each.text for each in index.select(".chart text[y='195']")]
    assert len(days) == len(facts) or len(days) == 0
    facts |= {("ending", each.text) for each in index.select("section > details .sheet")}
    facts |= {
        ("taken", each.find_parent("article")["id"]) for each in page(site).select(".tag.good")
    }
    return facts


async def assert_nothing_comes_early(war, turn):
    """Between two posts of the bot's, nothing new may appear on the site."""
    told, sent = set(), None
    for _ in range(45):
        await turn()
        with war.gm() as opened:
            last = opened.store.last_sent()
            waits = bool(opened.store.unsent())
        facts = facts_in(of_campaign(war))
        if waits and (last and last.id) == sent:
            assert facts <= told
        told, sent = told | facts, last and last.id
    assert len(told) > 3


@pytest.mark.parametrize("seed", range(SEEDS))
async def test_random_operations_on_a_war_show_only_once_they_are_pasted(table, seed):
    chance, players = random.Random(seed), GrailStandIns(stock_wording("grail", "ja"), seed)
    data = starter_data("grail") | {"days": 4}
    war = await table(data, LONG_POSTS, posting="paste", rulings="auto")

    async def turn():
        with suppress(Failure):  # a refusal changes nothing
            if chance.random() < 0.3:
                await meddle(war, chance)
            elif war.status.state != "finished":
                await do_what_is_due(war, players)

    await assert_nothing_comes_early(war, turn)


@pytest.mark.parametrize("seed", range(SEEDS))
async def test_random_changes_to_sheets_show_only_once_they_are_pasted(table, seed):
    chance, sheet = random.Random(seed), {"name": "勇者", "values": {"HP": 20}}
    data = {"rules": "free", "title": "冒険", "sheet": [sheet]}
    story = await table(data, LONG_POSTS, posting="paste")

    shown = set()
    for _ in range(30):
        with suppress(Failure):
            if (luck := chance.random()) < 0.35:
                await story.perform(operations.SET, settings=[f"勇者.HP={chance.randrange(999)}"])
            elif luck < 0.5:
                await story.perform(operations.UNDO, place=None)
            elif story.drafts:
                await story.paste()
        await story.tick()
        if (site := of_campaign(story)).joinpath("sheets.html").exists():
            shown |= {*re.findall(r"HP (\d+)", page(site, "sheets.html").text)}
            told = "\n".join(post.body for post in story.posts)
            assert shown <= {*re.findall(r"(?:HP |→)(\d+)", told)}
    assert len(shown) > 2


async def test_an_overruling_shows_once_its_correction_is_posted(table):
    war = await table(campaign(camp("A", servant={"mana": 50}), camp("B")), LONG_POSTS)
    await war.roll(QUIET)
    await war.answer("休息")
    await war.answer("話さない")
    before = facts_in(of_campaign(war))
    await war.restart(posting="paste")
    await war.revise(revisions.overrule, "day1/action/requests", "魔力回復")
    assert facts_in(of_campaign(war)) <= before
    await war.paste()
    assert any("令呪 2" in text for _, text in facts_in(of_campaign(war)))
