import os
import shutil
from collections import Counter
from contextlib import AsyncExitStack
from pathlib import Path

import aiohttp
import pytest
from hypothesis import HealthCheck, settings

from pbp.boards.client import Client
from tests.support.console import Visit, with_console
from tests.support.table import open_table

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_terminal_summary(terminalreporter):
    """Say in one line why tests were skipped. `-rs` lists each of them."""
    skipped = terminalreporter.stats.get("skipped", ())
    if reasons := Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped):
        counts = (f"{count} because {reason}" for reason, count in reasons.most_common())
        terminalreporter.write_line(f"Skipped {'; '.join(counts)}.")


@pytest.fixture(scope="session")
def reference():
    """Real servers' bytes and observed trips, which are not part of the project."""
    folder = os.environ.get("PBP_REFERENCE")
    if not folder or not Path(folder).is_dir():
        pytest.skip("PBP_REFERENCE does not name the reference material")
    return Path(folder)


@pytest.fixture
async def client():
    async with Client() as opened:
        yield opened


@pytest.fixture
async def table(tmp_path):
    """Starts a campaign on a local board: `await table(posting="paste")`."""
    async with open_table(tmp_path) as start:
        yield start


@pytest.fixture
async def visit(table):
    async with AsyncExitStack() as stack:

        async def start(*data, **settings):
            war = await table(*data, **settings)
            link = await stack.enter_async_context(with_console(war))
            jar = aiohttp.CookieJar(unsafe=True)
            session = await stack.enter_async_context(aiohttp.ClientSession(cookie_jar=jar))
            assert (await session.get(link)).status == 200
            return Visit(war, session, link)

        yield start


@pytest.fixture
def language():
    """This is the browser's. A test can have another by a parameter of this name."""
    return "en"


@pytest.fixture
async def browser(language):
    """A context of the system's Chromium. A page's script error or blocked load fails the test."""
    found = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if found is None:
        pytest.skip("no Chromium is on PATH")
    from playwright.async_api import async_playwright, expect  # the run under Wine has none

    problems = []
    async with async_playwright() as playwright:
        chromium = await playwright.chromium.launch(executable_path=found)
        context = await chromium.new_context(
            locale=language, permissions=["clipboard-read", "clipboard-write"]
        )
        context.set_default_timeout(20_000)
        expect.set_options(timeout=20_000)
        context.on("weberror", lambda error: problems.append(error.error))
        context.on(
            "console", lambda said: "Content Security" in said.text and problems.append(said.text)
        )
        yield context
        await chromium.close()
    assert problems == []
