"""A GM's slips in pasting, and a thread that is fed by hand."""

import re

import pytest

from pbp.boards.saved import parse_saved
from pbp.dice import marks
from pbp.errors import BadInput
from pbp.host.sync import pasted_thread
from pbp.localboard.pages import page
from tests.support.process import pbp_async
from tests.support.wars import QUIET


async def paste_all(war):
    while war.drafts:
        await war.paste()


async def paste_edited(war, pattern, replacement):
    draft = war.drafts[0]
    body, count = re.subn(pattern, replacement, draft.body)
    assert count
    await war.answer(body, who="gm", name=draft.name)


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        (r"\[roll .*\]\n", ""),
        (r"→\d\d next", "→999 next"),
        (r"key=(\d\d).", r"key=\1_"),
        (r"next=.{4}", "next=0000"),
        (r">>4 \d\d:", ">>4 99:"),
        (r"\[roll", "［roll"),
    ],
)
async def test_an_edited_proof_is_corrected_and_verifies(table, pattern, replacement):
    war = await table(posting="paste", calls_apart=True)
    await paste_all(war)
    await war.roll(QUIET)
    await paste_edited(war, pattern, replacement)
    assert "訂正" in war.alerts
    await paste_all(war)
    await war.roll(10, "1 B {}")
    await paste_all(war)
    assert [(roll.ok, roll.value) for roll in war.rolls()] == [(True, QUIET), (True, 10)]


@pytest.mark.parametrize("pattern", [r"seed=.{4}", r"next=.{4}", r"\[open .*\]"])
async def test_an_edited_opening_is_corrected(table, pattern):
    war = await table(posting="paste", calls_apart=True)
    await paste_edited(war, pattern, pattern[:5] + "0000" if "=" in pattern else "")
    await paste_all(war)
    await war.roll(QUIET)
    await paste_all(war)
    assert war.rolls()[0].ok


async def test_a_call_that_lost_its_mark_is_called_again(table):
    war = await table(posting="paste", calls_apart=True)
    await war.paste()
    await paste_edited(war, r"\[call .*\]\n", "")
    await paste_all(war)
    await war.roll(QUIET)
    await paste_all(war)
    assert [roll.ok for roll in war.rolls() if roll.status == "rolled"] == [True]


async def test_a_draft_is_known_without_its_serial_but_not_from_a_reader(table):
    war = await table(posting="paste", calls_apart=True)
    await war.paste()
    await war.answer(marks.without_marks(war.drafts[0].body), who="joker")
    assert war.status.call is None
    await paste_edited(war, r"\n\[#.*\]", "")
    assert (war.status.call, war.drafts) == (4, [])


async def test_a_stale_trip_leaves_the_roll_standing_and_the_gm_is_told(table):
    war = await table(posting="paste", calls_apart=True)
    await war.paste()
    stale = war.drafts[0].name
    await war.paste()
    await war.roll(QUIET)
    while war.drafts:
        await war.paste(name=lambda name: stale)
    assert "前のまま" in war.alerts
    await war.roll(10, "1 B {}")
    await paste_all(war)
    assert [roll.ok for roll in war.rolls()] == [True, True]


def as_page(posts):
    return page("thread.html", "ja", key="1", title="test", posts=posts).encode()


def as_text(posts):
    return "".join(
        f"{p.number} ：{p.name}{f' ◆{p.trip}' if p.trip else ''}：{p.time:%Y/%m/%d}(金) {p.stamp} ID:{p.id}\r\n{p.body}\r\n\r\n"
        for p in posts
    ).encode("cp932")


def feed(war, raw):
    with war.gm() as opened:
        return pasted_thread.feed(opened, parse_saved(raw, "fed"))


@pytest.fixture
async def fed(table):
    war = await table(posting="paste", calls_apart=True, reading="feed")
    feed(war, as_page(war.posts))
    for draft in war.drafts:
        war.say(draft.body, who="gm", name=draft.name)
    return war


@pytest.mark.parametrize("form", [as_page, as_text])
async def test_a_fed_thread_is_played_without_one_request(fed, form):
    assert feed(fed, form(fed.posts)) == 2
    await fed.roll(QUIET)
    assert feed(fed, form(fed.posts[-2:])) == 1
    assert feed(fed, as_page(fed.posts[:2])) == 0
    for draft in fed.drafts:
        fed.say(draft.body, who="gm", name=draft.name)
    feed(fed, form(fed.posts))
    assert (fed.reads, fed.status.call, fed.rolls()[0].ok, fed.alerts) == (0, 6, True, "")


async def test_a_feed_that_could_hide_an_answer_is_refused(fed):
    feed(fed, as_page(fed.posts))
    for body in ("11", "22"):
        fed.say(body)
    with pytest.raises(BadInput, match="post 4 is missing"):
        feed(fed, as_page([fed.posts[0], fed.posts[-1]]))
    assert fed.status.call == 3


async def test_a_renumbered_thread_must_be_fed_whole(fed):
    fed.say("雑談", who="a")
    fed.say("支援", who="b")
    feed(fed, as_page(fed.posts))
    fed.delete(4, shifting=True)
    with pytest.raises(BadInput, match="renumbered"):
        feed(fed, as_page(fed.posts[-1:]))
    feed(fed, as_page(fed.posts))
    assert "レス 4 が削除" in fed.alerts


async def test_a_campaign_that_is_fed_needs_no_run(tmp_path, fed):
    folder = tmp_path / "alone"
    await pbp_async(
        "new",
        "w",
        "--rules",
        "grail",
        "--thread",
        "https://egg.5ch.io/test/read.cgi/a/1/",
        "--config",
        folder / "scheduler.toml",
    )
    with (folder / "scheduler.toml").open("a", encoding="utf-8") as config:
        config.write('reading = "feed"\n')
    assert "feed FILE" in (await pbp_async("status", cwd=folder)).stdout
    (folder / "page.html").write_bytes(as_page(fed.posts[:1]))
    assert "a draft waits" in (await pbp_async("gm", "w", "feed", "page.html", cwd=folder)).stdout
    assert "[open seed=" in (await pbp_async("gm", "w", "draft", "--all", cwd=folder)).stdout


async def test_the_foot_of_a_copied_page_is_not_part_of_the_last_post(fed):
    fed.say("42")
    feed(
        fed,
        as_text(fed.posts) + "3 KB\r\n新着レスの表示\r\n全部 前100 次100 最新50".encode("cp932"),
    )
    assert marks.reveals(fed.drafts[0].body)[0].roll.posted == 42
