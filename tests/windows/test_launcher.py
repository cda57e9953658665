"""The launcher and the unpacked zip. `.ci/wine` runs these, and names the zip's folder."""

import asyncio
import os
import re
import shutil
import subprocess
from pathlib import Path

import aiohttp
import psutil
import pytest

from pbp.files.places import risk_of
from tests.support.process import NO_BROWSER

ZIP = Path(os.environ.get("PBP_ZIP", ""))
pytestmark = pytest.mark.skipif(not ZIP.name, reason="the launcher is tested under Wine")


def surroundings(home):
    return os.environ | {"USERPROFILE": str(home), "PBP_LANGUAGE": "en", "BROWSER": NO_BROWSER}


def double_click(folder, home, *arguments):
    """Give the exit status and what stays on the screen, where a key is pressed at each pause."""
    command = ["cmd", "/c", "open-pbp.bat", *arguments]
    done = subprocess.run(
        command, cwd=folder, env=surroundings(home), input=b"\r\n", capture_output=True, timeout=120
    )
    return done.returncode, (done.stdout + done.stderr).decode(errors="replace")


async def test_a_double_click_opens_the_console_and_a_second_finds_it(tmp_path):
    def beside_the_launcher():
        return {*ZIP.iterdir()}

    before = beside_the_launcher()
    first = await asyncio.create_subprocess_exec(
        *("cmd", "/c", "open-pbp.bat"),
        cwd=ZIP,
        env=surroundings(tmp_path),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
    )
    try:
        async with asyncio.timeout(120):
            link = re.search(r"http\S+token=\w+", (await first.stdout.readline()).decode())[0]
        async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as browser:
            assert "練習する" in await (await browser.get(f"{link}&lang=ja")).text()
            practice = await browser.post(link.replace("?", "practise?"), data={"rules": "grail"})
            assert "go" in await practice.json()
        status, screen = await asyncio.to_thread(double_click, ZIP, tmp_path)
        assert (status, link in screen) == (0, True)
    finally:
        for child in psutil.Process(first.pid).children():
            child.kill()
        await first.wait()
    assert len([*(tmp_path / "pbp-data/state").glob("*.db")]) == 1
    _, listed = await asyncio.to_thread(double_click, ZIP, tmp_path, "status")
    assert ("/test/read.cgi/" in listed, beside_the_launcher()) == (True, before)


def test_an_error_stays_on_the_screen(tmp_path):
    """The folder with the typo is dropped on the launcher."""
    (tmp_path / "scheduler.toml").write_text("state = 「a」", "utf-8")
    status, screen = double_click(ZIP, tmp_path, str(tmp_path))
    assert (status, "replace the character 「" in screen, "any key" in screen) == (1, True, True)


def test_with_no_python_it_says_how_to_get_it(tmp_path):
    status, screen = double_click(ZIP.with_name("copy"), tmp_path)
    said = ("ダウンロード", "내려받으세요", "download Python", "any key")
    assert (status, [words for words in said if words not in screen]) == (1, [])


def test_run_from_inside_the_zip_it_asks_to_be_unpacked(tmp_path):
    shutil.copy(ZIP / "open-pbp.bat", tmp_path)
    status, screen = double_click(tmp_path, tmp_path)
    assert (status, "Extract All" in screen) == (1, True)


def test_every_package_has_its_licence():
    installed = (ZIP / "python/Lib/site-packages").glob("*.dist-info")
    wanted = {"python", "openssl", *(path.name.partition("-")[0].lower() for path in installed)}
    texts = [path for path in (ZIP / "licences").glob("*/*") if path.stat().st_size]
    assert wanted - {path.parent.name.lower().replace("-", "_") for path in texts} == set()
    assert any("monapo" in path.name for path in texts)


def test_a_mapped_drive_is_warned_of():
    assert (risk_of(Path("N:/state")).key, risk_of(ZIP)) == ("system.network_drive", None)
