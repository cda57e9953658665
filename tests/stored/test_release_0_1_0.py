"""What release 0.1.0 left on a GM's disk and in threads. None of those files is written again."""

import json
import shutil

import pytest

from pbp.games.orders import kind_for
from pbp.games.registry import GAMES
from pbp.host.backup import restore
from pbp.host.gm import play_operations
from pbp.render.wording import load_wording
from tests.engine.test_conformance import stepped
from tests.host.test_backup import assert_sound, play
from tests.stored.test_version_1 import STORED
from tests.support.process import json_lines, pbp
from tests.support.wars import campaign

FINISHED = STORED / "finished"
GIVEN_BY_ORDER = ("order", "dice", "purpose")
"""A free campaign's asks that are never put in words, since the GM's order answers them."""


@pytest.mark.parametrize("rules", ["grail", "free"])
def test_a_finished_thread_verifies_as_the_release_verified_it(rules):
    checked = pbp("verify", FINISHED / f"{rules}.dat", "--all", "--json")
    then = [*map(json.loads, (FINISHED / f"{rules}.jsonl").read_text("utf-8").splitlines())]
    now = [{key: roll[key] for key in then[0]} for roll in json_lines(checked)]
    assert (checked.returncode, now) == (0, then)


def test_a_finished_game_of_domination_verifies_and_replays():
    thread = FINISHED / "domination.dat"
    assert "the one that the opening post promised" in pbp("verify", thread).stdout
    assert pbp("replay", FINISHED / "domination.toml", thread).returncode == 0


@pytest.mark.parametrize("rules", ["grail", "domination", "free"])
def test_a_finished_thread_is_archived_whole(rules, tmp_path):
    thread = FINISHED / f"{rules}.dat"
    assert pbp("archive", thread, "--out", tmp_path).returncode == 0
    page = (tmp_path / "001.html").read_text("utf-8")
    numbers = range(1, thread.read_bytes().count(b"\n") + 1)
    assert [number for number in numbers if f'id="p{number}"' not in page] == []


def test_an_archive_folder_is_rebuilt_with_its_names_and_exports(tmp_path):
    site = shutil.copytree(STORED / "archive", tmp_path / "site")
    before = {path: path.read_bytes() for path in site.rglob("*") if path.is_file()}
    assert pbp("archive", FINISHED / "free.dat", "--out", site).returncode == 0
    assert [path for path in before if not path.exists()] == []
    exports = [path for path in before if path.parent.name == "export"]
    assert [path.read_bytes() for path in exports] == [before[path] for path in exports] != []


async def restored(table, thread, folder="backup", data=None):
    """The stored backup, on a board whose thread the release had played on since."""
    war = await table(data, posting="paste")
    await war.stop()
    war.runner = None
    (war.folder / "war.toml").unlink()
    restore(war.folder / "scheduler.toml", STORED / folder / "backup.zip", ())
    shutil.copy(STORED / folder / thread, war.dat)
    await war.restart(posting="auto")
    return war


async def test_a_backup_catches_up_through_a_recall_and_a_closed_night(table):
    war = await restored(table, "played-on.dat")
    assert (war.status.state, war.status.call, war.submissions) == ("running", 13, 0)
    assert (war.topic, war.war.day, war.alerts) == ("action", 2, "追いついた！")
    await war.roll(10, "休息 {}")
    await war.answer("話さない")
    assert "でいきます" in war.last  # the backup's own templates
    assert_sound(war)


async def test_a_recall_or_a_closed_night_does_not_undo_the_orders_taken_above_it(table):
    data = {"rules": "domination", "title": "t", "seats": 3}
    game = await restored(table, "played-on.dat", "backup-seated", data)
    assert (game.status.state, game.status.call, game.submissions) == ("running", 18, 0)
    assert [player.place for player in game.war.players] == ["miyama"] * 3  # posts 8, 10 and 13
    game.say("default", who="Rin", name="#Rin's secret key")
    await game.tick()
    assert ">>19 taken\nRin plays" in game.posts[19].body


async def test_a_backup_stops_at_an_undo_that_the_release_posted(table):
    war = await restored(table, "undone.dat")
    assert (war.status.state, "post 16," in war.status.reason) == ("paused", True)
    await war.do(play_operations.resume)
    await war.roll(10, "休息 {}")
    assert_sound(war)


@pytest.mark.parametrize(
    ("rules", "language"), [("grail", "ja"), ("domination", "ko"), ("free", "en")]
)
def test_every_template_of_the_release_still_tells_a_game(rules, language):
    game, texts = GAMES[rules], []
    wording = load_wording(rules, language, STORED / "templates" / f"{rules}.toml")
    for progress in (stop.progress for seed in "ab" for stop in stepped(rules, seed)[0]):
        texts += [wording.tell(told.event) for told in progress.told]
        texts += [view(progress.state, wording) for view in (game.public_view, game.gm_view)]
        if (question := progress.question) and question.asks[0].topic not in GIVEN_BY_ORDER:
            texts.append(kind_for(question)(game, wording, progress.state, question).text())
    assert len(set(texts)) > 3


async def test_every_template_of_the_release_still_runs_a_war(table):
    war = await table({"templates": str(STORED / "templates" / "grail.toml"), **campaign()})
    await play(war, 4)
    await war.do(play_operations.close)
    assert "今日はここまで" in war.last
    assert_sound(war)
