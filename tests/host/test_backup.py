"""Backups, going on from one, and storage that fails."""

import asyncio
import re
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import aiohttp
import pytest

from pbp.dice import marks
from pbp.dice.trips import trip
from pbp.errors import BadInput
from pbp.host.backup import backup, restore
from pbp.host.calls.orders import order_roll
from pbp.host.gm import operations, play_operations, revisions, views
from pbp.host.outbox import pages
from pbp.post import Limits
from tests.host.calls.test_written import FREE, KEY, LIST, write
from tests.host.sync.test_next_thread import chatter, move
from tests.support.process import COMMAND, ENVIRONMENT, NO_BROWSER, background, pbp_async
from tests.support.wars import QUIET


def save(war):
    return backup(war.config, None)


async def go_back(war, saved):
    await war.stop()
    war.runner = None
    restore(war.folder / "scheduler.toml", saved, ())
    await war.restart()


async def play(war, calls):
    for _ in range(calls):
        forms = {"tables": (QUIET, "{}"), "action": (10, "1 B {}")}
        await (war.roll(*forms[war.topic]) if war.topic in forms else war.answer("話さない"))


def books(war):
    with war.gm() as opened:
        return opened.checkpoint, views.overview(opened).state


def assert_sound(war):
    serials = [serial for post in war.posts for serial in marks.serials(post.body)]
    keys = [mark.key for post in war.posts for mark in marks.reveals(post.body)]
    assert (len(set(serials)), len(set(keys))) == (len(serials), len(keys))
    assert {roll.ok for roll in war.rolls() if roll.status == "rolled"} == {True}


@pytest.mark.parametrize("since", [0, 1, 5])
async def test_a_restored_campaign_catches_up_and_posts_nothing_twice(table, since):
    war = await table()
    await play(war, 1)
    saved = save(war)
    await play(war, since)
    state, status, sent = books(war), war.status, war.submissions
    await go_back(war, saved)
    assert (books(war), war.status.call, war.submissions) == (state, status.call, sent)
    await play(war, 2)
    assert_sound(war)
    assert len(list(war.config.state.glob("war.before-*.db"))) == 1


async def test_it_follows_a_closed_night_and_takes_an_answer_that_waits(table):
    war = await table()
    saved = save(war)
    await play(war, 1)
    await war.do(play_operations.close)
    await war.do(play_operations.resume)
    war.say(f"1 B {war.number_for(10)}")
    await go_back(war, saved)
    assert (war.topic, war.status.call) == ("talk", len(war.posts))
    assert_sound(war)


async def test_it_follows_play_into_the_next_thread(table):
    war = await table(limits=Limits(posts=30, interval=0))
    saved, first = save(war), war.key
    chatter(war, 26)
    await play(war, 1)
    war.follow()
    await play(war, 2)
    state, sent, second, war.key = books(war), war.submissions, war.key, first
    await go_back(war, saved)
    assert "move URL" in war.status.reason
    await move(war, second)
    assert (books(war), war.submissions, war.status.state) == (state, sent, "running")
    await play(war, 1)
    assert_sound(war)


async def test_it_stops_at_a_ruling_that_it_cannot_know_and_reuses_no_key(table):
    war = await table()
    saved = save(war)
    await play(war, 2)
    await war.revise(revisions.undo)
    ruling = len(war.posts)
    await war.answer("休息 50")
    await go_back(war, saved)
    assert (war.status.state, f"post {ruling}," in war.status.reason) == ("paused", True)
    await war.do(play_operations.resume)
    await play(war, 2)
    assert_sound(war)


async def test_a_lost_database_is_not_quietly_begun_again(table):
    war = await table()
    await war.stop()
    war.runner = None
    for path in war.config.state.iterdir():
        path.unlink()
    await war.restart()
    assert (war.submissions, "pbp restore" in war.status.reason) == (1, True)


async def test_a_backup_made_while_it_runs_restores_on_an_empty_computer(table, tmp_path):
    war = await table(poll="20ms")
    await war.stop()
    war.runner = None
    async with background("run", cwd=war.folder) as process:
        await process.stdout.readline()
        war.say(str(war.number_for(QUIET)))
        assert (await pbp_async("backup", "--out", "b.zip", cwd=war.folder)).returncode == 0
        refused = await pbp_async("restore", "b.zip", cwd=war.folder)
        assert (refused.returncode, "stop it first" in refused.stderr) == (1, True)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    assert (await pbp_async("restore", war.folder / "b.zip", cwd=elsewhere)).returncode == 0
    assert (elsewhere / "war.toml").read_bytes() == (war.folder / "war.toml").read_bytes()
    assert (await pbp_async("gm", "war", "show", cwd=elsewhere)).returncode == 0


async def test_a_damaged_backup_changes_nothing(table):
    war = await table()
    saved, before = save(war), set(war.config.state.iterdir())
    with zipfile.ZipFile(war.folder / "bad.zip", "w") as bad:
        bad.writestr("scheduler.toml", "")
        bad.writestr("war/campaign.db", b"junk" * 1000)
    saved.write_bytes(saved.read_bytes()[:-200])
    with pytest.raises(BadInput, match="damaged"):
        restore(war.folder / "scheduler.toml", saved, ())
    assert (await pbp_async("restore", "bad.zip", cwd=war.folder)).returncode == 1
    assert {path for path in war.config.state.iterdir() if path.suffix != ".lock"} == before


def overwrite_the_start(path):
    path.write_bytes(b"junk" * 25 + path.read_bytes()[100:])


def overwrite_the_tables(path):
    raw = path.read_bytes()
    path.write_bytes(raw[:4096] + b"\xff" * (len(raw) - 4096))


def make_newer(path):
    with closing(sqlite3.connect(path)) as other, other:
        other.execute("insert into _sqlite_migrations values (99, 'pbp', 'version_99', '')")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (overwrite_the_start, "damaged"),
        (overwrite_the_tables, "damaged"),
        (make_newer, "newer release"),
    ],
)
async def test_a_database_that_cannot_be_used_stops_it_and_is_left_alone(table, spoil, message):
    war = await table()
    await war.stop()
    war.runner, database = None, war.config.state / "war.db"
    spoil(database)
    before = database.read_bytes()
    for command in ("run", "check", "backup"):
        result = await pbp_async(command, cwd=war.folder)
        assert (result.returncode, message in result.stderr, result.stderr.count("\n")) == (
            1,
            True,
            1,
        )
    assert (database.read_bytes(), war.submissions) == (before, 1)


@pytest.mark.skipif(sys.platform == "win32", reason="it limits the size of files as POSIX does")
async def test_a_full_disk_stops_it_and_nothing_is_lost(table):
    import resource

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    war = await table()
    await war.stop()
    war.runner = None
    war.say(str(war.number_for(QUIET)))
    result = await asyncio.to_thread(
        subprocess.run,
        [*COMMAND, "run"],
        cwd=war.folder,
        env=ENVIRONMENT,
        capture_output=True,
        text=True,
        timeout=60,
        preexec_fn=fill_the_disk,
    )
    assert (result.returncode, "the disk is full" in result.stderr, war.submissions) == (1, True, 1)
    await war.restart()
    assert [roll.ok for roll in war.rolls()] == [True, None]


async def test_a_free_campaigns_rolls_since_the_backup_have_spent_their_keys(table):
    story = await table(FREE)
    saved = save(story)
    for turn in range(4):
        if turn == 3:
            await go_back(story, saved)
        await story.do(order_roll, "1d100")
        if turn != 2:  # that call is still open when the database is lost
            await story.answer(str(10 + turn))
    assert_sound(story)
    assert [roll.posted for roll in story.rolls() if roll.ok] == [10, 11, 13]


async def test_a_call_can_be_corrected_after_a_restore(table):
    story = await table(FREE, gm_trip=trip(KEY))
    call = write(story, f"{LIST}↓1～3 多数決")
    await story.tick()
    saved = save(story)
    await story.do(pages.add, ["一", "二"])
    await story.do(pages.send, 2)
    await go_back(story, saved)
    await story.perform(operations.CALL, post=call, rule="1票先取")
    last = await story.answer("2", who="a")
    assert f"2番「宿に泊まる」に決定（>>{last}）" in story.last


async def test_the_launchers_console_stays_open_to_restore_a_damaged_database(table):
    war = await table()
    made = backup(war.config, None)
    await war.stop()
    war.runner = None
    (war.folder / "state" / "war.db").write_bytes(b"junk" * 2000)
    async with (
        background(
            "open", "--config", "scheduler.toml", cwd=war.folder, BROWSER=NO_BROWSER
        ) as process,
        aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as browser,
    ):
        while not (
            link := re.search(r"(http\S+)/\?token=\w+", (await process.stdout.readline()).decode())
        ):
            assert not process.stdout.at_eof()
        await browser.get(link[0])
        form = {"campaign": "war", "backup": made.name, "confirmed": "yes"}
        assert (await browser.post(f"{link[1]}/restore", data=form)).status == 200
        assert war.status.state == "running"
