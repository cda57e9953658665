"""A new ruleset is one folder and one line."""

import re
import shutil
from pathlib import Path

import aiohttp

from pbp.games import RULESETS
from tests.support.console import until
from tests.support.process import ROOT, background, json_lines, pbp_async


def with_a_ladder(copy):
    """The product with that folder and that line added, and the variable that runs it."""
    for name in ("pbp", "templates"):
        shutil.copytree(ROOT / name, copy / name)
    shutil.copytree(ROOT / "engine" / "pbp_engine", copy / "pbp_engine")
    shutil.copytree(Path(__file__).with_name("ladder"), copy / "pbp" / "games" / "ladder")
    listing = copy / "pbp" / "games" / "__init__.py"
    listing.write_text(listing.read_text().replace('"free")', '"free", "ladder")'))
    return {"PYTHONPATH": str(copy)}


async def test_it_is_played_shown_saved_archived_and_verified(table, tmp_path):
    variables, board = with_a_ladder(tmp_path / "product"), await table(posting="paste")
    (folder := tmp_path / "gm").mkdir()

    async def pbp(*arguments):
        return await pbp_async(*arguments, cwd=folder, **variables)

    made = await pbp("new", "up", "--rules", "ladder", "--thread", board.status.thread)
    assert "Choose a title" in made.stdout
    config = folder / "scheduler.toml"
    text = config.read_text("utf-8").replace('"paste"', '"auto"').replace("= false", "= true")
    config.write_text(f'{text}poll = "20ms"\npost_interval = "0s"\n[console]\nport = 0\n', "utf-8")

    async with (
        background("run", cwd=folder, **variables) as process,
        aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as browser,
    ):
        while not (
            link := re.search(r"http\S+token=\w+", (await process.stdout.readline()).decode())
        ):
            pass
        for answer in ("登る", "42", "休む", "2"):
            await until(lambda: "↓1\n" in board.last)
            board.say(answer)
        await until(lambda: "[close seed=" in board.last)
        for language, title in (("ja", "はしご登り"), ("ko", "사다리 오르기"), ("en", "Ladder")):
            home = await browser.get(f"{link[0]}&lang={language}")
            assert (await home.text()).count(title) == 3  # in the list, and in two forms
            page = await browser.get(home.url.with_path("/c/up/"))
            assert (page.status, "段目" in await page.text()) == (200, True)

    assert [roll["ok"] for roll in json_lines(await pbp("verify", board.dat, "--json"))] == [True]
    for command in (["backup"], ["archive", "up", "--out", "site"], ["gm", "up", "log"]):
        assert (done := await pbp(*command)).returncode == 0, done.stderr
    assert (await pbp("simulate", "up.toml", "--games", 1)).returncode == 2


def test_nothing_outside_its_folder_names_a_ruleset():
    named = re.compile("|".join(rf"""["'._]{name}\b""" for name in RULESETS), re.IGNORECASE)
    shared = [
        path
        for pattern in ("pbp/**/*.py", "templates/web/**/*.html", "templates/web/**/*.css")
        for path in ROOT.glob(pattern)
        # To the reader of calls, "free" is a kind of word.
        if not {*RULESETS, "anchors"} & set(path.relative_to(ROOT).parts)
    ]
    naming = [path for path in shared if named.search(path.read_text("utf-8"))]
    assert naming == [ROOT / "pbp" / "games" / "__init__.py"]
