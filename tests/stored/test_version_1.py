"""Campaigns as format version 1 stored them. What they must do is what their threads promise."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pbp.boards.dat import parse_file
from pbp.dice import marks
from pbp.dice.trips import trip
from pbp.games.grail.standins import GrailStandIns
from pbp.games.registry import read_campaign
from pbp.host.calls.orders import order_roll
from pbp.host.gm import revisions
from pbp.host.outbox import pages
from pbp.verify.replay import replay
from pbp_engine.events import Secret
from pbp_engine.grail.events import ManaChanged, OddsSet
from pbp_engine.play import advance, play_by_default
from tests.stored.conftest import ROOMY
from tests.support.process import pbp_async

STORED = Path(__file__).with_name("version-1")


async def play_to_the_end(war):
    players = GrailStandIns(war.runner.file.wording, 1)
    for _ in range(300):
        if war.status.state == "finished":
            break
        for _, body in players.posts_for(war.posts[war.status.call - 1].body):
            war.say(body, who=f"reader{len(war.posts)}")
        await war.tick()
    assert war.status.state == "finished"
    assert {roll.ok for roll in war.rolls() if roll.status == "rolled"} == {True}


@pytest.mark.parametrize(
    "line",
    (STORED / "grail" / "sums.jsonl").read_text("utf-8").splitlines(),
    ids=lambda line: json.loads(line)["seed"],
)
def test_a_campaign_file_gives_the_sums_that_the_release_gave(line):
    """The release played each of these wars with every default, and its rolls from the seed."""
    released, file = json.loads(line), read_campaign(STORED / "grail" / "war.toml")
    played = play_by_default(file.game.rules, file.game.start(file.data), released["seed"])
    told = [each.event if isinstance(each, Secret) else each for each in played]
    assert [each.odds.rate for each in told if isinstance(each, OddsSet)] == released["rates"]
    assert [each.after for each in told if isinstance(each, ManaChanged)] == released["mana"]


async def test_a_war_goes_on_from_the_middle_of_a_battle(reopen):
    war = await reopen("grail", call=62)
    assert (war.war.day, war.war.camps[0].mana, war.war.camps[0].seals) == (5, 130, 2)
    # The call offers Durandal for 60 mana, and 33% with it.
    await war.roll(33, "デュランダル {}")
    result = "\n".join(post.body for post in war.posts[63:])
    assert "勝率 33％　出目 33　→　★勝利！★" in result
    assert war.war.camps[0].mana == 130 + 30 - 70 - 60  # the master's gift, the level, the phantasm

    await war.revise(revisions.undo)
    await play_to_the_end(war)


async def test_a_game_of_domination_goes_on_from_the_middle_of_a_phase(reopen):
    game = await reopen("domination", call=14)

    async def order(master, body):
        await game.answer(body, who=master, name=f"#{master}'s secret key")

    await order("Rin", "B2 L5")
    await order("Illya", "default")
    # Shinji had played to 13 before it was stored, and takes objectives of 2 and 3 and the field's 2.
    assert [player.vp for player in game.war.players if player.master == "shinji"] == [7]
    for _ in range(12):
        for master in ("Shinji", "Rin", "Illya"):
            await order(master, "Shinto" if game.war.phase == "outpost" else "default")
        if game.status.state == "finished":
            break
    lines = replay(read_campaign(game.folder / "war.toml"), [parse_file(game.dat.read_bytes())])
    assert {line.posted for line in lines} == {True, None}


async def test_a_free_campaign_goes_on_from_the_middle_of_a_vote(reopen):
    thread = await reopen("free", call=6, gm_trip=trip("gm-secret-key-1"))
    await thread.answer("숲으로", who="c")
    assert "1번「숲으로 간다」 2표" in thread.last
    await thread.do(pages.send, 1)
    assert thread.last.startswith("숲은 조용했다.")
    assert [roll.ok for roll in thread.rolls()] == [True]


@pytest.mark.parametrize(
    ("rules", "call", "words"),
    [("grail", 62, "聖騎士の意地"), ("domination", 14, "Restless City"), ("free", 6, "아침이")],
)
async def test_each_can_be_archived(reopen, rules, call, words):
    game = await reopen(rules, call, **{"gm_trip": trip("gm-secret-key-1")} if call == 6 else {})
    done = await pbp_async("archive", "war", "--out", "site", cwd=game.folder)
    assert done.returncode == 0, done.stderr
    assert any(words in page.read_text("utf-8") for page in game.folder.glob("site/*.html"))


async def test_a_campaign_of_version_1_is_held_to_version_2_from_its_next_post(reopen):
    war = await reopen("grail", call=62)
    await war.roll(33, "デュランダル {}")
    versions = [mark.version for post in war.posts if (mark := marks.opening(post.body))]
    assert (versions, len(war.report().campaigns), war.report().fails) == ([1, 2], 1, False)


async def test_a_d66_that_the_release_rolled_keeps_its_66_sides(table, tmp_path_factory):
    stored = shutil.copytree(STORED / "free", tmp_path_factory.mktemp("old") / "free")
    with closing(sqlite3.connect(stored / "war.db")) as db, db:
        db.execute("""update answer set value = '"1d66"' where place = 'roll1/dice'""")
        db.execute("""insert into answer values ('roll1/for', '"운"'), ('roll1//1d66', '[5,8]')""")
    thread = await table(limits=ROOMY, stored=stored, gm_trip=trip("gm-secret-key-1"))
    with thread.gm() as war:
        first = [*war.store.checkpoints()][-1]
        played = advance(war.file.game.rules, first, war.record)
    assert (played.told[-1].event.purpose, played.told[-1].event.total) == ("운", 8)
    await thread.do(order_roll, "1d66")
    assert " 2d6]" in thread.last
