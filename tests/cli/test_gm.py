"""`pbp gm`, from the words that a GM types to what is printed."""

import asyncio

import pytest
from click.testing import CliRunner

from pbp.cli import pbp
from tests.support.wars import camp, campaign


@pytest.fixture
async def typed(table):
    ours = camp("A", servant={"mana": 50})
    data = campaign(ours, camp("B"), camp("C"), step="action")
    war = await table(data, posting="paste", rulings="ask")

    async def run(line):
        arguments = ["gm", "war", *line.split(), "--config", str(war.folder / "scheduler.toml")]
        result = await asyncio.to_thread(CliRunner().invoke, pbp, arguments)
        assert result.exit_code == 0, result.exception
        return result.stdout

    return war, run


async def test_draft_sees_what_was_pasted_without_waiting_for_a_poll(typed):
    war, run = typed
    assert (await run("draft --all")).count("Name: GM#") == 2
    for _ in range(2):
        name, body = (await run("draft")).removeprefix("Name: ").split("\n\n", 1)
        war.say(body, who="gm", name=name)
    assert await run("draft") == "No draft is waiting.\n"


async def test_an_evening(typed):
    war, run = typed
    while war.drafts:
        await war.paste()
    await war.answer("1か3")
    assert "ambiguous" in await run("show")
    await run("rule 休息")
    assert "* ━━ 1日目・行動 ━━　B：休息" in await run("log")
    assert "day1/action/by/B" in await run("decisions")
    assert "+ ━━ 1日目・行動 ━━　B：礼装作成" in await run("overrule day1/action/by/B 礼装作成 -y")
    assert "+ 省略予定：魔力確認" in await run("skip mana -y")
    assert "- 省略予定：魔力確認" in await run("undo --edit -y")
    assert "+ ━━ 1日目・行動 ━━　B：休息" in await run("undo -y")
    assert "- 休息：魔力 50 → 70／180" in await run("undo -y")
    assert "+ 【遭遇】C" in await run("insert meeting A C -y")
    assert "paused" in await run("pause")
    assert "waiting-for-gm" in await run("resume")
