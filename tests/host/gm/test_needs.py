"""The console, `pbp status` and the log say the same, and what they advise is accepted."""

import logging
import re

import pytest
from bs4 import BeautifulSoup

from pbp.console.screen import Viewing, screen
from pbp.host.gm import call_operations, operations, play_operations
from pbp.messages import ENGLISH
from pbp.post import Limits
from tests.host.sync.test_next_thread import chatter, move
from tests.support.wars import QUIET


def in_the_console(war):
    with war.gm() as session:
        viewing = Viewing("en", session.now, False, None, war.config, False, False)
        html = screen(session, viewing).panels["needs"]
    cards = BeautifulSoup(html, "html.parser").select("[data-need]")
    return [card["data-need"] for card in cards if card["data-need"]]


@pytest.mark.parametrize("posting", ["paste", "approve"])
async def test_a_full_thread_with_an_ambiguous_answer_wants_the_ruling_first(
    table, posting, caplog, monkeypatch
):
    monkeypatch.setenv("PBP_LANGUAGE", "en")
    caplog.set_level(logging.INFO, "pbp")
    war = await table(limits=Limits(posts=30, interval=0), rulings="ask")
    await war.restart(posting=posting)
    unclear = await war.answer("12か34")
    chatter(war, 30)
    await war.tick()
    assert war.needs == in_the_console(war) == ["ambiguous"]
    assert war.status.reason.startswith(f"post {unclear} is ambiguous")
    assert war.status.reason.endswith("play can move to the next thread after that")
    assert (war.status.reason in caplog.text, "move URL" in caplog.text) == (True, False)

    await war.do(call_operations.rule, "34")
    first = "move" if posting == "paste" else "draft"
    assert war.needs == in_the_console(war) == [first]
    assert war.status.reason in caplog.text
    await move(war, war.board.start_thread("test その2", war.first_post))
    assert war.status.thread.endswith(f"/{war.key}/")


async def test_every_need_is_listed_with_the_most_pressing_first(table):
    war = await table(rulings="ask")
    await war.answer("12か34")
    war.delete(1)
    await war.tick()
    await war.do(play_operations.pause)
    war.write_campaign({"titel": "x"})
    assert war.needs == in_the_console(war) == ["paused", "ambiguous", "file_problem", "alerts"]
    assert war.status.state == "paused"


async def test_what_only_informs_leaves_it_running(table):
    war = await table()
    path = war.folder / "war.toml"
    path.write_text(path.read_text("utf-8").replace("Test war", "Another"), encoding="utf-8")
    assert (war.status.state, war.needs) == ("running", ["file_changed"])
    [command] = re.findall(r"`pbp gm war (\w+)`", war.status.reason)
    await war.perform(operations.OPERATIONS[command])
    assert "file_changed" not in war.needs


async def test_an_operation_reads_the_thread_first_and_warns_if_it_cannot(table):
    war = await table()
    war.say(str(war.number_for(QUIET)))
    await war.perform(operations.CLOSE)
    assert war.topic == "action"  # the answer was taken, and not left behind

    await war.do(play_operations.resume)

    async def down(request, handler):
        raise ConnectionResetError

    war.obstruct = down
    outcome = await war.perform(operations.RECALL)
    assert ENGLISH.say(outcome.warning).endswith("going by what was last read")
