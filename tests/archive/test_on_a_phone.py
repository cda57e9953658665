"""A site at 390 px, under a finger. `PBP_SHOTS` names a folder for screenshots."""

import os

import pytest
from playwright.async_api import expect

from tests.archive.test_archive import from_files
from tests.archive.test_in_a_browser import visit
from tests.archive.test_reading import FIGURE, GM, PROSE, thread

MAP = "\n".join(["┌" + "─" * 40 + "┐", "│" + "森　" * 20 + "│", "└" + "─" * 40 + "┘"])
BOX = "(each) => each.getBoundingClientRect().toJSON()"


@pytest.fixture
def site(tmp_path):
    first = [(GM, "gm", f"{PROSE}\n{FIGURE}\n{PROSE}\n{MAP}"), ("", "reader01", "前の二")]
    second = [(GM, "gm", "続き"), ("", "a", "今の二"), (GM, "gm", "前スレ>>1-2 を見よ\n>>1,2")]
    second += [
        (GM, "gm", f"第{n}話\n{FIGURE}") if n % 3 else ("", "b", "雑談") for n in range(4, 121)
    ]
    from_files([thread(tmp_path, 1, first), thread(tmp_path, 2, second)], tmp_path / "site")
    return tmp_path / "site"


@pytest.fixture
async def phone(browser, request):
    size = {"width": 390, "height": 800}
    context = await browser.browser.new_context(viewport=size, has_touch=True, is_mobile=True)
    problems = []
    context.on("weberror", lambda error: problems.append(error.error))
    yield context
    if folder := os.environ.get("PBP_SHOTS"):
        await context.pages[-1].screenshot(path=f"{folder}/{request.node.name}.png")
    assert problems == []


async def test_art_fits_the_screen_unwrapped_and_a_tap_shows_it_full_size(phone, site):
    page = await visit(phone, site, "001.html")
    await page.evaluate("document.fonts.ready")
    figure, chart = page.locator("#p1 .art").first, page.locator("#p1 .art").last
    await expect(chart).to_have_class("art fitted")
    lines = [
        await each.evaluate("(a) => a.firstChild.offsetHeight / 18") for each in (figure, chart)
    ]
    fitted = await chart.locator("div").evaluate(BOX)
    assert (lines, 340 < fitted["right"] <= 390) == ([4, 3], True)
    assert await page.evaluate("document.documentElement.scrollWidth") == 390
    await chart.tap()
    assert (await chart.locator("div").evaluate(BOX))["width"] == 42 * 16
    await chart.tap()
    assert await chart.locator("div").evaluate(BOX) == fitted
    permalink = await page.locator("#p1 .number").evaluate(BOX)
    assert min(permalink["width"], permalink["height"]) >= 44


async def test_a_tap_pops_up_the_posts_of_the_thread_before(phone, site):
    page = await visit(phone, site, "002.html")
    await page.locator("#p3 .body a").last.tap()
    await expect(page.locator(".pop-up .body")).to_have_text(["続き", "今の二"])
    await page.locator("h1").tap()
    await page.locator("#p3 .body a").first.tap()
    await expect(page.locator(".pop-up .body")).to_contain_text(["冒険に出るお", "前の二"])
    assert (await page.locator(".pop-up").evaluate(BOX))["right"] <= 390


async def test_search_finds_dialogue_a_kanji_a_trip_and_an_id_in_pages(phone, site):
    page = await visit(phone, site, "search.html")
    found = {"冬": 1, "◆jZk8zfYo4m4X": 81, "reader01": 1, "「今日から冒険に出るお！」": 79}
    for words, count in found.items():
        await page.get_by_role("searchbox").fill(words)
        await page.keyboard.press("Enter")
        await expect(page.get_by_role("status")).to_have_text(f"{count} found")
    await expect(page.locator("#results li")).to_have_count(50)
    await page.locator("[rel=next]").tap()
    await expect(page.locator("#results mark")).to_have_text(["今日から冒険に出るお！"] * 29)


async def test_the_place_is_kept_in_switching_and_remembered(phone, site):
    page = await visit(phone, site, "002.html")
    await page.evaluate("document.fonts.ready")
    await page.evaluate("document.getElementById('p70').scrollIntoView()")
    top = (await page.locator("#p70").evaluate(BOX))["top"]
    await page.get_by_text("Full thread").tap()
    await expect(page.locator("#p69")).to_be_visible()
    assert abs((await page.locator("#p70").evaluate(BOX))["top"] - top) < 2
    await page.wait_for_function(
        "Object.values(localStorage).some((each) => /#p(69|70)$/.test(each))"
    )
    await page.locator(".home").tap()
    await page.locator("#resume").tap()
    await expect(page.locator("#p70")).to_be_in_viewport()
