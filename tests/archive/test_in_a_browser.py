"""An archive opened from its folder."""

import pytest
from playwright.async_api import expect

from tests.archive.test_archive import from_files

EVIL = "&lt;img src=x onerror=alert()&gt;&#60;/script&#62;&quot;"
TEXT = '<img src=x onerror=alert()></script>"'
ART = "　 ∧＿∧<br>　 ( ´∀`)　 魔王だ<br>　 ( 　 　 )"


@pytest.fixture
def site(tmp_path):
    def line(name, poster, body, mail="", title=""):
        return f"{name}<>{mail}<>2027/01/01(金) 20:00:00 ID:{poster}<>{body}<>{title}\n"

    gm = "GM </b>◆jZk8zfYo4m4X <b>"
    lines = [
        line(gm, "gm", ART, title=EVIL),
        line(EVIL, '"onclick="x', EVIL, EVIL),
        line(gm, "gm", "名前は？ ↓1"),
        line("", "a", "ＡＢＣ ﾏｵｳ"),
        line("", '"onclick="x', "&gt;&gt;4 &#47560;&#50773; いいね"),
    ]
    (tmp_path / "t.dat").write_bytes("".join(lines).encode("cp932"))
    from_files([tmp_path / "t.dat"], tmp_path / "site")
    return tmp_path / "site"


async def visit(browser, site, name):
    page = await browser.new_page()
    await page.goto((site / name.partition("?")[0]).as_uri() + "".join(name.partition("?")[1:]))
    return page


async def test_the_digest_switch_works_and_is_remembered(browser, site):
    page = await visit(browser, site, "001.html")
    await expect(page.locator(".post:visible")).to_have_count(3)
    await page.get_by_text("Full thread").click()
    await page.reload()
    await expect(page.locator(".post:visible")).to_have_count(5)


async def test_it_reads_without_javascript(browser, site):
    page = await visit(
        await browser.browser.new_context(java_script_enabled=False), site, "001.html"
    )
    await page.locator("#p4 .replies a").click()
    await expect(page.locator("#p5")).to_be_visible()
    await page.get_by_text("Full thread").click()
    await expect(page.locator("#p2")).to_be_visible()


async def test_an_anchor_and_an_id_pop_their_posts_up(browser, site):
    page = await visit(browser, site, "001.html")
    await page.locator("#p4 .replies a").hover()
    await expect(page.locator(".pop-up")).to_contain_text("いいね")
    await page.locator(".pop-up a.id").hover()
    await expect(page.locator(".pop-up").nth(1).locator(".number")).to_have_text(["2", "5"])
    await page.keyboard.press("Escape")
    await page.mouse.move(0, 0)
    await expect(page.locator(".pop-up")).to_have_count(0)


@pytest.mark.parametrize(
    ("words", "post"), [("魔王", 1), ("마왕", 5), ("abc マオウ", 4), ("ｏｎｅｒｒｏｒ", 2)]
)
async def test_search(browser, site, words, post):
    page = await visit(browser, site, "search.html")
    await page.get_by_role("searchbox").fill(words)
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("status")).to_have_text("1 found")
    assert await page.locator("img").count() == 0
    await page.locator("#results a").click()
    await expect(page.locator(f"#p{post}:target")).to_be_visible()


async def test_markup_stays_text_and_art_has_its_font(browser, site):
    for name in ("index.html", "001.html"):
        page = await visit(browser, site, name)
        await expect(page.locator("h1")).to_have_text(TEXT)
        assert (await page.title(), await page.locator("img, [onclick]").count()) == (TEXT, 0)
    assert (await page.locator("#p2").text_content()).count(TEXT) == 3
    widths = """async () => {
        await document.fonts.load('16px "pbp art"');
        const pen = document.createElement("canvas").getContext("2d");
        pen.font = '16px "pbp art"';
        return [" ", "　", "."].map((each) => Math.round(pen.measureText(each).width));
    }"""
    assert await page.evaluate(widths) == [5, 11, 3]  # the dots that artists count in
