"""`pbp open`, and the setting up that the launcher does before it."""

import re
import shutil
import subprocess
import sys

import aiohttp
import pytest

from tests.support.process import ENVIRONMENT, NO_BROWSER, ROOT, background, pbp_async

BACKEND = """
import pathlib, zipfile

def build_wheel(folder, *_, **__):
    with zipfile.ZipFile(pathlib.Path(folder, "toy-1-py3-none-any.whl"), "w") as wheel:
        wheel.write("pbp/toy.py", "toy.py")
        wheel.writestr("toy-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: toy\\nVersion: 1")
        wheel.writestr("toy-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true")
        wheel.writestr("toy-1.dist-info/RECORD", "")
    return "toy-1-py3-none-any.whl"
"""
PROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


async def link_of(process):
    return re.search(r"http\S+token=\w+", (await process.stdout.readline()).decode())[0]


async def test_a_second_open_gives_the_running_console_and_a_kill_is_no_obstacle(tmp_path):
    home = tmp_path / "OneDrive"
    variables = {"HOME": str(home), "USERPROFILE": str(home), "BROWSER": NO_BROWSER}
    links = []
    for _ in range(2):
        async with background("open", cwd=tmp_path, **variables) as first:
            links.append(await link_of(first))
            assert "pbp-data" in (await first.stdout.readline()).decode()
            second = await pbp_async("open", cwd=tmp_path, **variables)
            assert (second.returncode, links[-1] in second.stdout) == (0, True)
            async with aiohttp.ClientSession() as browser, browser.get(links[-1]) as page:
                assert "OneDrive syncs this folder" in await page.text()
    assert (len({*links}), [*tmp_path.iterdir()]) == (2, [home])


@pytest.mark.skipif(not (ROOT / "windows").exists(), reason="the zip needs no setting up")
def test_a_copy_is_set_up_once_after_a_failure_and_an_upgrade_is_noticed(tmp_path):
    """The copy holds a toy package, so that nothing is downloaded."""
    from windows.set_up import fingerprint

    shutil.copytree(ROOT / "windows", (copy := tmp_path / "新しい フォルダー") / "windows")
    (copy / "pbp").mkdir()
    (copy / "pbp/toy.py").write_text("print(1)")
    (copy / "pyproject.toml").write_text(PROJECT)
    python = copy / ".runtime" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")

    def run(*command):
        variables = ENVIRONMENT | {"PIP_NO_INDEX": "1"}
        return subprocess.run(command, capture_output=True, encoding="utf-8", env=variables)

    def set_up():
        result = run(sys.executable, "-I", copy / "windows/set_up.py")
        return (
            result.returncode,
            "準備をしています" in result.stdout,
            "준비하지 못" in result.stdout,
        )

    assert set_up() == (1, True, True)
    (copy / "backend.py").write_text(BACKEND)
    assert [set_up(), set_up()] == [(0, True, False), (0, False, False)]
    assert (copy / ".runtime/finished").read_text() == fingerprint(copy)
    assert run(python, "-I", "-m", "toy").stdout == "1\n"
    (copy / "pbp/toy.py").write_text("print(2)")
    assert (copy / ".runtime/finished").read_text() != fingerprint(copy)
