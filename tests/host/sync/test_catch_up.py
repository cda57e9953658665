"""A restored database knows the bot's posts by their marks, whatever they say."""

import pytest
import tomlkit

from pbp import catalogue
from pbp.host.gm import call_operations, play_operations, revisions
from tests.host.test_backup import assert_sound, books, go_back, play, save
from tests.support.wars import campaign

NOTICES = (
    *("undone", "edited", "answered_by_gm", "timed_out", "counted_early"),
    *("called_again", "call_lost", "key_shown", "closed", "reopened"),
)
WORDINGS = {
    "empty": {"notice": dict.fromkeys(NOTICES, "")},
    "all alike": {"notice": dict.fromkeys([*NOTICES, "taken", "rolled"], "※")},
}


def reword(folder, templates):
    (folder / "posts.toml").write_text(tomlkit.dumps(templates), encoding="utf-8")


@pytest.fixture(params=WORDINGS)
async def war(request, table, tmp_path):
    reword(tmp_path, WORDINGS[request.param])
    return await table({"templates": "posts.toml", **campaign()})


async def assert_catches_up(war, saved):
    then = books(war), war.status.call, war.status.state, war.submissions
    await go_back(war, saved)
    assert (books(war), war.status.call, war.status.state, war.submissions) == then


@pytest.mark.parametrize("calls", [1, 2])  # before a call with dice, and one without
async def test_plain_play_recalls_and_nights_are_followed(war, calls):
    saved = save(war)
    await play(war, calls)
    await war.do(call_operations.recall)
    await war.do(play_operations.close)
    await war.do(play_operations.resume)
    await play(war, 3 - calls)
    await assert_catches_up(war, saved)
    await play(war, 1)
    assert_sound(war)


async def test_a_thread_that_ends_on_a_closed_night_is_closed(war):
    saved = save(war)
    await play(war, 2)
    await war.do(play_operations.close)
    await assert_catches_up(war, saved)
    assert war.needs[0] == "closed"


async def test_a_backup_from_a_closed_night_follows_the_next_evening(war):
    await play(war, 1)
    await war.do(play_operations.close)
    saved = save(war)
    await war.do(play_operations.resume)
    await play(war, 2)
    then = books(war), war.status.call, war.submissions
    await go_back(war, saved)
    await war.do(play_operations.resume)
    assert (books(war), war.status.call, war.submissions) == then
    await play(war, 1)
    assert_sound(war)


@pytest.mark.parametrize("ruling", ["undo", "edit", "answer"])
async def test_a_ruling_stops_it_even_if_no_words_announced_it(war, ruling):
    saved = save(war)
    await play(war, 2)
    first = len(war.posts) + 1
    if ruling == "undo":
        await war.revise(revisions.undo)
    elif ruling == "edit":
        await war.revise(revisions.edit_values, "A", [("seals", 1)])
    else:
        await war.do(call_operations.rule, "話さない")
    await go_back(war, saved)
    assert (war.status.state, f"post {first}," in war.status.reason) == ("paused", True)


async def test_calls_that_were_reworded_since_are_still_found(war):
    saved = save(war)
    await play(war, 2)
    stock = catalogue.posts("ja", "grail")
    calls = {key[5:]: f"{stock[key]}\nどうぞ" for key in stock if key.startswith("call.")}
    reword(war.folder, {"call": calls})
    await assert_catches_up(war, saved)
