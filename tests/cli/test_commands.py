"""These tests play whole wars and single commands through `pbp` in a process of its own."""

import asyncio
import re

import aiohttp
import pytest

from pbp.boards.address import Address
from pbp.dice import marks
from pbp.games.grail.balance import wilson
from pbp.games.starter import starter
from pbp.host.gm import call_operations, desk, draft_operations, views
from pbp.host.gm.status import read_status
from pbp.host.settings.config import read_config
from tests.support.process import background, json_lines, pbp, pbp_async
from tests.support.strict_board import StrictBoard
from tests.test_files import CAMPAIGN

AUTO = 'posting = "auto"\nrulings = "auto"\naccept_terms = true\npost_interval = "0s"\n'
PLAIN_ROSTER = CAMPAIGN.replace('戦争"\n', '戦争"\ndays = 5\n') + "".join(
    f'\n[[camp]]\nname = "第{n}陣営"\n'
    f'master = {{ name = "魔術師{n}", level = 20, stats = [10, 10, 10, 40, 20, 0] }}\n'
    f'servant = {{ name = "英霊{n}", level = 60, stats = "【筋】40【耐】40【敏】{n}0【魔】20【運】10【宝】60" }}\n'
    for n in range(3, 8)
)


@pytest.fixture
def add_campaign(tmp_path, aiohttp_server):
    async def add(name, settings, language=None):
        board = StrictBoard(name)
        thread = (await aiohttp_server(board.app)).make_url("/test/read.cgi/anka/1700000000/")
        if language:
            text = starter("grail", language).replace("days = 14", "days = 3")
        (tmp_path / f"{name}.toml").write_text(text if language else PLAIN_ROSTER, encoding="utf-8")
        with (tmp_path / "scheduler.toml").open("a", encoding="utf-8") as config:
            config.write(
                f'[[campaign]]\nname = "{name}"\nfile = "{name}.toml"\nthread = "{thread}"\n'
            )
            config.write(f'poll = "20ms"\n{settings}')
        return board, thread

    return add


async def verified(thread):
    result = await pbp_async("verify", thread, "--json")
    assert result.returncode == 0, result.stdout
    return json_lines(result)


async def test_wars_run_to_their_end_on_boards_with_default_limits(tmp_path, add_campaign):
    boards = [
        await add_campaign(name, AUTO, name if name != "plain" else None)
        for name in ("plain", "ja", "ko", "en")
    ]
    result = await pbp_async("run", "--until-done", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    statuses = json_lines(await pbp_async("status", "--json", cwd=tmp_path))
    assert [status["state"] for status in statuses] == ["finished"] * 4
    for board, thread in boards:
        assert board.refusals == []
        rolls = await verified(thread)
        assert {roll["ok"] for roll in rolls} == {True}
        assert not any(roll["key"] in result.stdout for roll in rolls)


async def test_a_war_runs_wholly_in_paste_mode(tmp_path, add_campaign):
    board, thread = await add_campaign("winter", "")
    config = read_config(tmp_path / "scheduler.toml")
    pasted = set()
    async with background("run", "--until-done", cwd=tmp_path) as process:
        while process.returncode is None:
            await asyncio.sleep(0.01)
            status = read_status(config, config.entry("winter"))
            if status.state != "waiting-for-gm":
                continue
            with desk.opened(config, "winter") as war:
                drafts, seen = draft_operations.drafts(war), views.overview(war)
                if not drafts and seen.default:
                    call_operations.rule(war, seen.default)
                elif not drafts and (call := war.store.rules_call()) and call.held_post:
                    call_operations.rule_out(war)
            if drafts and marks.serials(drafts[0].body)[0] not in pasted:
                draft = drafts[0]
                if not pasted:
                    [printed] = json_lines(
                        await pbp_async("gm", "winter", "draft", "--json", cwd=tmp_path)
                    )
                    assert printed == {"name": draft.name, "body": draft.body}
                pasted.update(marks.serials(draft.body))
                board.submit(draft.name.encode(), draft.body.encode("cp932"))
    assert (process.returncode, board.posts_by_http, board.refusals) == (0, 0, [])
    assert {roll["ok"] for roll in await verified(thread)} == {True}


async def test_a_fault_in_one_campaign_leaves_the_others_running(tmp_path, add_campaign):
    await add_campaign("corrupt", AUTO)
    await add_campaign("sound", AUTO)
    lost, _ = await add_campaign("lost", AUTO)
    lost.lines = [b"<html>Checking your browser</html>"]
    (tmp_path / "state").mkdir()
    (tmp_path / "state/corrupt.db").write_bytes(b"rubbish" * 1000)
    result = await pbp_async("run", "--until-done", cwd=tmp_path)
    assert (result.returncode, "Traceback" in result.stdout + result.stderr) == (1, False)
    statuses = json_lines(await pbp_async("status", "--json", cwd=tmp_path))
    assert [status["state"] for status in statuses] == ["paused", "finished", "paused"]


async def test_a_second_run_is_refused_and_the_first_notices_the_gm(tmp_path, add_campaign):
    board, _ = await add_campaign("winter", AUTO.replace('"auto"', '"approve"', 1))
    config = tmp_path / "scheduler.toml"
    config.write_text(config.read_text(encoding="utf-8").replace("20ms", "1h"), encoding="utf-8")
    async with background("run", cwd=tmp_path) as process:
        while b"a draft waits" not in await process.stdout.readline():
            pass
        second = await pbp_async("run", cwd=tmp_path)
        assert (second.returncode, "another `pbp run`" in second.stderr) == (1, True)

        edit = ("gm", "winter", "edit", "ランサー", "mana=5", "--config", config)
        preview = await pbp_async(*edit)
        assert (preview.returncode, "+ 槍陣営（慎重）　魔力 5／180" in preview.stdout) == (1, True)
        assert "魔力 5／180" not in (await pbp_async("gm", "winter", cwd=tmp_path)).stdout
        await pbp_async(*edit, "--yes")
        assert "魔力 5／180" in (await pbp_async("gm", "winter", "show", cwd=tmp_path)).stdout

        await pbp_async("gm", "winter", "release", "--all", cwd=tmp_path)
        while board.posts_by_http < 1:
            await process.stdout.readline()


async def test_a_killed_run_goes_on_where_it_was(tmp_path, add_campaign):
    board, thread = await add_campaign("winter", AUTO + 'resend_after = "200ms"\n')
    for posts in (1, 3):
        async with background("run", cwd=tmp_path):
            while board.posts_by_http < posts:
                await asyncio.sleep(0.001)
    assert (await pbp_async("run", "--until-done", cwd=tmp_path)).returncode == 0
    serials = re.findall(rb"\[#(\w{6})", b"".join(board.lines))
    assert len(serials) == len(set(serials))
    assert {roll["ok"] for roll in await verified(thread)} == {True}


@pytest.mark.parametrize("language", ["ja", "ko", "en"])
def test_the_headless_demo_ends_and_verifies(tmp_path, language):
    result = pbp("demo", "--headless", "--seed", 7, "--language", language, "--state", tmp_path)
    assert result.returncode == 0, result.stderr
    [dat] = (tmp_path / "threads").glob("*.dat")
    rolls = json_lines(pbp("verify", dat, "--json"))
    assert {roll["ok"] for roll in rolls} == {True}
    assert all(roll["value"] == (int(roll["key"][:2]) + roll["posted"]) % 100 for roll in rolls)
    posts = json_lines(pbp("read", dat, "--json"))
    assert list(posts[0]) == ["number", "name", "trip", "mail", "time", "id", "body", "deleted"]
    assert "[close seed=" in "".join(post["body"] for post in posts)

    dat.write_bytes(dat.read_bytes().replace(rolls[0]["key"].encode(), b"00" + b"x" * 14))
    assert pbp("verify", dat).returncode == 1


async def test_board_serves_until_stopped(tmp_path, client):
    async with background("board", "--port", "0", "--interval", "7", cwd=tmp_path) as process:
        root = re.search(r"http://[\d.:]+", (await process.stdout.readline()).decode())[0]
        assert (await client.limits(Address(root, "anka", "1"))).interval == 7


async def test_run_in_an_empty_folder_opens_the_console(tmp_path):
    async with background("run", cwd=tmp_path) as process:
        said = (await process.stdout.readline()).decode()
        assert said.startswith("The console is at http://127.0.0.1:")
        async with (
            aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as browser,
            browser.get(said.split()[-1], headers={"Accept-Language": "ja"}) as page,
        ):
            assert (page.status, "自分のスレで使う" in await page.text()) == (200, True)


def test_new_needs_no_network_and_status_makes_nothing(tmp_path):
    thread = "https://example.test/test/read.cgi/anka/1700000000/"
    assert (
        pbp("new", "winter", "--rules", "grail", "--thread", thread, cwd=tmp_path).returncode == 0
    )
    [status] = json_lines(pbp("status", "--json", cwd=tmp_path))
    assert (status["name"], status["thread"], status["call"]) == ("winter", thread, None)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["scheduler.toml", "winter.toml"]


async def test_a_bad_campaign_file_stops_run_before_anything_is_made(tmp_path, add_campaign):
    await add_campaign("winter", AUTO)
    (tmp_path / "winter.toml").write_text(CAMPAIGN.replace("title", "titel"), encoding="utf-8")
    result = await pbp_async("run", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (
        2,
        "pbp: winter.toml: unknown key 'titel'; did you mean 'title'?\n",
    )
    assert not (tmp_path / "state").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        ["read", "missing.dat"],
        ["read", __file__],
        ["verify", "ftp://x/"],
        ["run", "--config", "scheduler.toml"],
        ["run", "--until-done"],
        ["nonsense"],
        ["new", "x"],
    ],
)
def test_bad_usage_is_one_line_and_status_2(tmp_path, arguments):
    result = pbp(*arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)


def test_trip():
    assert pbp("trip", "やる夫").stdout == "v9gfpR/.hM\n"


@pytest.fixture
def example(tmp_path):
    """The file holds the battle that the rules give as their example."""
    path = tmp_path / "example.toml"
    path.write_text(
        CAMPAIGN.replace("[10, 10, 10, 40, 20, 0]", "[10, 15, 10, 40, 20, 0]"), encoding="utf-8"
    )
    return path


def test_odds(example):
    sides = ("odds", example, "--ours", "セイバー,冬木一郎", "--theirs", "ランサー", "--json")
    [found] = json_lines(pbp(*sides, "--stats", "str,耐,agi", "--seals", 1))
    expected = {
        "wins": 1,
        "draws": 1,
        "losses": 1,
        "base": 50,
        "total": 0,
        "level": -15,
        "rate": 55,
    }
    assert {key: found[key] for key in expected} == expected
    # Picking end, they answer agi. With str that is 35; mag, luk and np add 40, 20 and 60 to 20.
    end = json_lines(pbp(*sides))[1]
    assert end == {
        "stat": "end",
        "chance": 53.75,
        "reply": "agi",
        "rates": {"str": 35, "mag": 60, "luk": 40, "np": 80},
    }
    assert (
        "did you mean 'セイバー'"
        in pbp("odds", example, "--ours", "セイバ", "--theirs", "ランサー").stderr
    )


def test_simulate_is_the_same_on_any_number_of_cores(example):
    one, two = (
        json_lines(pbp("simulate", example, "--games", 60, "--seed", 1, "--jobs", jobs, "--json"))
        for jobs in (1, 2)
    )
    assert one == two
    assert sum(camp["wins"] for camp in one) == 60
    assert all(camp["wins"] + sum(camp["causes"].values()) == 60 for camp in one)


def test_the_confidence_interval_is_wilsons():
    assert wilson(10, 100) == pytest.approx((0.0552, 0.1744), abs=1e-4)


def test_odds_are_for_a_grail_war(tmp_path):
    (tmp_path / "free.toml").write_text(starter("free", "en"), encoding="utf-8")
    refused = pbp("odds", tmp_path / "free.toml", "--ours", "A", "--theirs", "B")
    assert (refused.returncode, "has no battles" in refused.stderr) == (2, True)
