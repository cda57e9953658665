"""A file that is half edited changes nothing in a campaign under way, and locks nobody out."""

import shutil
import zipfile

import pytest

from pbp.errors import BadInput
from pbp.host.gm import call_operations, desk, play_operations
from pbp.host.settings.config import parse_config, read_config
from tests.stored.test_version_1 import STORED
from tests.support.process import background, json_lines, pbp_async
from tests.support.wars import campaign

OWN = '[notice]\ncalled_again = "もう一回！"\n'


def append(path, text):
    path.write_text(path.read_text("utf-8") + text, encoding="utf-8")


@pytest.mark.parametrize(
    ("file", "typo"),
    [
        ("war.toml", "\n[[camp]\n"),
        ("war.toml", "\nlevle = 3\n"),
        ("posts.toml", 'closed = "{% if %}"\n'),
        ("posts.toml", "closed = おしまい\n"),
    ],
)
async def test_the_gms_templates_outlast_a_typo(table, tmp_path, file, typo):
    (tmp_path / "posts.toml").write_text(OWN, encoding="utf-8")
    war = await table({"templates": "posts.toml", **campaign()})
    append(tmp_path / file, typo)
    await war.do(call_operations.recall)
    assert (war.last.startswith("もう一回！"), war.needs) == (True, ["file_problem"])
    assert file in war.status.reason

    assert (await pbp_async("backup", "--out", "b.zip", cwd=tmp_path)).returncode == 0
    assert "war/templates.toml" in zipfile.ZipFile(tmp_path / "b.zip").namelist()


async def test_a_mended_template_is_used_without_a_restart(table, tmp_path):
    (own := tmp_path / "posts.toml").write_text(OWN, encoding="utf-8")
    war = await table({"templates": "posts.toml", **campaign()})
    own.write_text('[notice]\nclosed = "{{ おしまい', encoding="utf-8")
    await war.tick()
    assert [need.kind for need in war.runner.status.needs] == ["file_problem"]
    own.write_text('[notice]\nclosed = "おしまい！"\n', encoding="utf-8")
    await war.tick()
    assert war.runner.status.needs == ()
    await war.runner.transact(play_operations.close)
    await war.tick()
    assert "おしまい！" in war.last


async def test_a_file_that_is_saved_with_other_rules_leaves_the_running_game_alone(table):
    war = await table()
    war.write_campaign({"rules": "free", "title": "t"})
    war.say("12")
    await war.tick()
    assert [need.kind for need in war.runner.status.needs] == ["file_problem"]
    assert "[roll " in war.posts[3].body


def test_the_templates_of_a_campaign_that_was_stored_without_them_outlast_a_typo(tmp_path):
    shutil.copytree(STORED / "grail", tmp_path, dirs_exist_ok=True)
    (tmp_path / "posts.toml").write_text(OWN, encoding="utf-8")
    (tmp_path / "war.toml").write_text('templates = "posts.toml"\ntitle = 冬\n', encoding="utf-8")
    thread = "http://127.0.0.1:1/test/read.cgi/anka/1700000000/"
    (path := tmp_path / "scheduler.toml").write_text(
        f'state = "."\n[[campaign]]\nname = "war"\nfile = "war.toml"\nthread = "{thread}"\n'
    )
    with desk.opened(read_config(path), "war") as session:
        assert session.notice("called_again").text == "もう一回！"


@pytest.mark.parametrize("typo", ['pol = "30s"\n', "[[campaign\n"])
async def test_a_running_campaign_can_be_seen_stopped_and_saved(table, tmp_path, typo):
    war = await table(poll="50ms")
    await war.stop()
    war.runner = None
    async with background("run", cwd=tmp_path) as process:
        while b"console" not in await process.stdout.readline():
            pass
        append(tmp_path / "scheduler.toml", typo)
        paused = await pbp_async("gm", "war", "pause", cwd=tmp_path)
        assert (paused.returncode, "scheduler.toml" in paused.stderr) == (0, True)
        [status] = json_lines(await pbp_async("status", "--json", cwd=tmp_path))
        assert status["state"] == "paused"
        assert (await pbp_async("backup", "--out", "b.zip", cwd=tmp_path)).returncode == 0
    assert (await pbp_async("run", cwd=tmp_path)).returncode == 2  # starting takes a sound file

    assert typo in zipfile.ZipFile(tmp_path / "b.zip").read("scheduler-mistyped.toml").decode()
    (elsewhere := tmp_path / "elsewhere").mkdir()
    assert (await pbp_async("restore", tmp_path / "b.zip", cwd=elsewhere)).returncode == 0


def test_two_prepared_campaigns_cannot_share_a_name(tmp_path):
    with pytest.raises(BadInput, match="Winter"):
        parse_config(tmp_path / "scheduler.toml", 'prepared = ["winter", "Winter"]')
