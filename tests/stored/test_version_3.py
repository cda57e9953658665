"""Campaigns as format version 3 stored them. What they must do is what their threads promise."""

import hmac
import re
from pathlib import Path

from pbp.boards.dat import parse_file
from pbp.dice.trips import trip
from pbp.games.registry import read_campaign
from pbp.host.gm import revisions
from pbp.verify.replay import replay
from tests.stored.test_version_1 import play_to_the_end
from tests.support.books import values_of

STORED = Path(__file__).with_name("version-3")


async def test_a_war_goes_on_from_the_last_roll_of_a_battle(reopen):
    war = await reopen("grail", call=29)
    assert (war.war.day, war.war.player.mana, war.war.player.seals) == (3, 210, 3)
    # The call offers Durandal for 60 mana, and 33% with it.
    await war.roll(33, "デュランダル {}")
    assert "勝率 33％　出目 33　→　★勝利！★" in "\n".join(post.body for post in war.posts[30:])
    await war.revise(revisions.undo)
    await play_to_the_end(war)


async def test_a_game_of_domination_goes_on_from_the_middle_of_a_phase(reopen):
    game = await reopen("domination", call=15)
    await game.answer("B2 L5", who="Rin", name="#Rin's secret key")
    assert "It is Shinji's turn" in game.last
    for _ in range(12):
        for master in ("Shinji", "Rin", "Illya"):
            body = "Shinto" if game.war.phase == "outpost" else "default"
            await game.answer(body, who=master, name=f"#{master}'s secret key")
        if game.status.state == "finished":
            break
    lines = replay(read_campaign(game.folder / "war.toml"), [parse_file(game.dat.read_bytes())])
    assert (game.status.state, {line.posted for line in lines}) == ("finished", {True, None})


async def test_a_free_campaign_goes_on_with_a_vote_and_a_check_both_open(reopen):
    story = await reopen("free", call=7, gm_trip=trip("gm-secret-key-1"))
    assert values_of(story.war.books)["주인공.HP"] == 15
    await story.answer("42", who="b")
    key = re.search(r"key=(\w+)", story.last)[1]
    faces = [
        int.from_bytes(hmac.digest(key.encode(), b"42#%d" % n, "sha256")) % 6 + 1 for n in (0, 1)
    ]
    after = values_of(story.war.books)
    assert (after["주인공.HP"], after["주인공.소지품"]) == (min(20, 15 + sum(faces) + 2), ("약초",))
    for who in "cd":
        await story.answer("오른쪽", who=who)
    assert "2번「오른쪽 굴」 3표" in story.last
    assert [(roll.ok, [*roll.faces[0]]) for roll in story.rolls()] == [(True, faces)]
