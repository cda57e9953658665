"""From format 1 to format 2."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from pbp.dice.trips import trip
from pbp.host.gm import call_operations, play_operations, views
from pbp.messages import ENGLISH, Audience
from pbp.post import Limits
from pbp.store.store import Store
from tests.stored.test_version_1 import STORED
from tests.support.process import json_lines, pbp


async def test_a_paused_campaign_keeps_its_reasons_and_its_held_call(table):
    story = await table(
        stored=STORED / "paused",
        limits=Limits(posts=30, interval=0),
        posting="approve",
        rulings="ask",
        gm_trip=trip("gm-secret-key-1"),
    )
    assert story.needs == ["ambiguous", "paused", "alerts"]
    assert story.alerts.startswith("レス 3 が削除されました（消されるレス）")
    with story.gm() as session:
        korean = [*map(Audience("ko").say, (session.row.paused, session.thread.handed_over))]
        remarks = [ENGLISH.say(line.text) for line in views.log(session, 60)]
    assert korean == [
        "GM이 일시 정지했습니다",
        "게시판이 새 스레드를 거부했습니다(スレッド立てすぎです)",
    ]
    assert any(remark.startswith("post 4: '2dx' is no table") for remark in remarks)
    await story.do(play_operations.resume)
    await story.do(call_operations.rule, "2")
    assert (story.needs, "「宿に泊まる」" in story.drafts[1].body) == (["move"], True)


@pytest.mark.parametrize(
    "sentence",
    [
        "post 12 shows the seed, so readers can foresee each draw",
        "the board keeps saying that it is too soon; raise post_interval (593 60 sec (3 sec))",
        "the thread takes no more posts; if play is welcome elsewhere, `pbp gm 冬 move URL`",
        "post 2 opens a campaign that state/a.db does not know. If that is this one, stop and `pbp restore` it; going on starts from the beginning",
        "a post was sent 3 times and never showed in the thread",
    ],
)
@pytest.mark.parametrize("known", [True, False])
def test_a_stored_sentence_is_translated_or_else_kept(tmp_path, sentence, known):
    sentence = sentence if known else f"something else: {sentence}"
    path = shutil.copy(STORED / "paused" / "war.db", tmp_path / "war.db")
    with closing(sqlite3.connect(path)) as old, old:
        old.execute("update campaign set paused = ?", [sentence])
    with closing(Store(path)) as store:
        reason = store.campaign().paused
    assert (ENGLISH.say(reason), Audience("ja").say(reason) != sentence) == (sentence, known)


def test_looking_at_an_old_database_leaves_it_as_it_is(tmp_path):
    shutil.copytree(STORED / "paused", tmp_path, dirs_exist_ok=True)
    thread = "http://127.0.0.1:1/test/read.cgi/anka/1700000000/"
    (tmp_path / "scheduler.toml").write_text(
        f'state = "."\n[[campaign]]\nname = "war"\nfile = "war.toml"\nthread = "{thread}"\n'
    )
    [status] = json_lines(pbp("status", "--json", cwd=tmp_path))
    assert (status["state"], status["call"]) == ("paused", 6)
    assert len(json_lines(pbp("search", "1か2", "--json", cwd=tmp_path))) == 1
    for command in (["backup"], ["gm", "war", "log"], ["archive", "war", "--out", "site"]):
        assert pbp(*command, cwd=tmp_path).returncode == 0
    assert (tmp_path / "war.db").read_bytes() == (STORED / "paused" / "war.db").read_bytes()
