"""What a kill or a full disk leaves behind."""

import errno
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from pbp.errors import BadInput
from pbp.files import clear_leftovers
from pbp.games.starter import starter
from pbp.host.backup import backup
from pbp.host.gm import operations
from pbp.host.settings import editing
from tests.support.console import until
from tests.support.process import ENVIRONMENT, background, pbp, pbp_async
from tests.support.wars import QUIET

URL = "http://127.0.0.1:1/test/read.cgi/anka/1/"
KILLED_AT_A_STEP = """
import os, sys
from pbp.cli import main

steps = int(sys.argv.pop(1))

def count(event, arguments):
    global steps
    changes = event in ("os.rename", "os.remove") and os.path.exists(arguments[0])
    if changes and "__pycache__" not in str(arguments[0]):
        if (steps := steps - 1) < 0:
            os._exit(9)

sys.addaudithook(count)
main()
"""


def killed_at_each_step(*arguments, cwd):
    """Run the command again and again, killing it just before one more rename or removal."""
    for step in range(20):
        command = [sys.executable, "-c", KILLED_AT_A_STEP, str(step), *map(str, arguments)]
        result = subprocess.run(
            command, cwd=cwd, env=ENVIRONMENT, stdin=subprocess.DEVNULL, capture_output=True
        )
        if result.returncode != 9:
            assert (result.returncode, step > 0) == (0, True), result.stderr
            return
        yield
    raise AssertionError("it never finished")


def hidden_in(folder):
    return [path.name for path in folder.rglob(".pbp-*")]


def keys_spent(database):
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
        return connection.execute("select keys_spent from campaign").fetchone()[0]


async def test_a_killed_restore_leaves_one_whole_database_or_the_other(table):
    war = await table()
    saved = backup(war.config, None)
    await war.roll(QUIET)
    await war.stop()
    war.runner, database = None, war.config.database_of("war")
    for _ in killed_at_each_step("restore", saved, cwd=war.folder):
        aside = [*map(keys_spent, war.config.state.glob("war.before-*.db"))]
        assert keys_spent(database) == 1 or 1 in aside
    assert (keys_spent(database), hidden_in(war.folder)) == (0, [])


@pytest.mark.parametrize("next_command", [["backup"], ["run", "--until-done"]])
async def test_what_a_killed_backup_left_is_gone_after_the_next_command(table, next_command):
    war = await table()
    await war.perform(operations.PAUSE)
    await war.stop()
    war.runner = None
    next(killed_at_each_step("backup", cwd=war.folder))
    assert [path.suffix for path in war.config.backups.iterdir()] == [".new"]
    await pbp_async(*next_command, cwd=war.folder)
    assert hidden_in(war.folder) == []


def test_only_a_dead_writers_files_are_cleared(tmp_path):
    kept = [f".pbp-{os.getpid()}-0a1b2c3d.new", ".pbp-archive.json", ".pbp-lock", ".pbp-new"]
    for name in (*kept, ".pbp-0a1b2c3d.new"):
        (tmp_path / name).touch()
    (tmp_path / ".pbp-x_9k2mzq").mkdir()
    (tmp_path / ".pbp-x_9k2mzq/war.db").touch()
    clear_leftovers(tmp_path)
    assert sorted(hidden_in(tmp_path)) == sorted(kept)


def test_a_killed_new_takes_no_name(tmp_path):
    for _ in killed_at_each_step("new", "war", "--rules", "grail", "--thread", URL, cwd=tmp_path):
        assert not (tmp_path / "scheduler.toml").exists()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["scheduler.toml", "war.toml"]


def test_a_full_disk_leaves_no_campaign_file(tmp_path, monkeypatch):
    def no_room(config):
        raise OSError(errno.ENOSPC, "full")

    monkeypatch.setattr(editing, "save", no_room)
    with pytest.raises(OSError):
        editing.propose(tmp_path / "scheduler.toml", "war", "grail", URL).save("text")
    assert [*tmp_path.iterdir()] == []


def test_an_empty_file_takes_no_name_but_the_gms_own_does(tmp_path):
    (tmp_path / "war.toml").touch()
    assert pbp("new", "war", "--rules", "grail", "--thread", URL, cwd=tmp_path).returncode == 0
    (mine := tmp_path / "mine.toml").write_text("# mine")
    with pytest.raises(BadInput, match=r"mine\.toml"):
        editing.propose(
            tmp_path / "scheduler.toml", "mine", "grail", URL.replace("anka", "other")
        ).save("text")
    assert mine.read_text() == "# mine"


async def test_the_workers_of_a_killed_simulation_end(tmp_path):
    (tmp_path / "war.toml").write_text(starter("grail", "ja"), "utf-8")
    arguments = "simulate", "war.toml", "--games", "100000", "--jobs", "2"
    async with background(*arguments, cwd=tmp_path) as process:
        parent = psutil.Process(process.pid)

        def at_work():
            busy = [child for child in parent.children() if "spawn_main" in str(child.cmdline())]
            return len(busy) == 2 and all(child.num_threads() > 1 for child in busy) and busy

        workers = await until(at_work)

    def has_ended(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    await until(lambda: all(map(has_ended, workers)))
