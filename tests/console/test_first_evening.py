"""From an empty folder to the second day, through the screens alone."""

import re
from urllib.parse import unquote

import pytest
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

from pbp.localboard.board import ROOMY, Board
from pbp.localboard.server import make_app
from pbp.serving import serving
from tests.support.browsing import follow
from tests.support.process import background

SHEETS = {
    "ja": "【クラス】剣の人\nLv75\n筋力A 耐久B 敏捷C 魔力D 幸運E 宝具A",
    "ko": "클래스: 검사\nLv75\n근력 A 내구 B 민첩 C 마력 D 행운 E 보구 A",
}
SECOND_DAY = {"ja": "━━ 2日目 ━━", "ko": "━━ 2일차 ━━"}
ENGLISH_WORDS = re.compile(r"\b[A-Za-z][a-z]+ [a-z]{2,}\b|\b[a-z]+_[a-z]+\b")
ALL_TEXT = """() => {
  const page = document.body.cloneNode(true);
  for (const each of page.querySelectorAll(".mark, code, noscript")) each.remove();
  const hints = [...page.querySelectorAll("[placeholder], [aria-label]")];
  return [page.textContent, ...hints.flatMap((each) => [each.placeholder, each.ariaLabel])].join("\\n");
}"""


async def look_over(page):
    """No screen has English, nor anything that axe-core calls serious, with every fold open."""
    text = re.sub(r"\[[a-z#].*?\]", "", await page.evaluate(ALL_TEXT))
    assert ENGLISH_WORDS.findall(text) == [], page.url
    toggle = (
        "(open) => document.querySelectorAll('details:not([name])').forEach((d) => d.open = open)"
    )
    await page.evaluate(toggle, True)
    found = (await Axe().run(page)).response["violations"]
    await page.evaluate(toggle, False)
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], page.url


@pytest.fixture
async def page(tmp_path, browser):
    """Start `pbp run` in an empty folder, and give a page that is signed in."""
    (folder := tmp_path / "empty").mkdir()
    async with background("run", "--no-browser", cwd=folder) as process:
        link = re.search(r"http\S+token=\w+", (await process.stdout.readline()).decode())[0]
        page = await browser.new_page()
        await page.goto(link)
        yield page


async def run_bookmarklet(console_page, board_page):
    link = await console_page.locator("#bookmarklet").get_attribute("href")
    await board_page.evaluate(unquote(link.removeprefix("javascript:")))


@pytest.mark.parametrize("language", ["ja", "ko"])
async def test_a_war_is_prepared_and_pasted_into_a_thread(page, browser, tmp_path, language):
    await look_over(page)
    await page.click("#way-follow > summary")
    await look_over(page)
    await follow(page, "#prepare")
    await follow(page, "#field-camp-0 a")
    await follow(page, "#field-camp-0-servant a")
    await page.click("#pasting summary")
    await page.fill("#pasted", SHEETS[language])
    await page.click("#read-pasted")
    await expect(page.locator("#field-camp-0-servant-level")).to_have_value("75")
    await look_over(page)

    await follow(page, "#field-camp-0-servant-skills-0 a")
    amount = page.locator("#field-camp-0-servant-skills-0-effects-0-amount")
    await amount.fill("10+")
    await expect(page.locator("#wrong")).to_be_visible()
    await look_over(page)
    await amount.fill("10+15")
    await follow(page, ".trail a")
    # A first day without events has no battle, whatever is rolled.
    await follow(page, "#field-tables a")
    nothing = re.split("、|, ", await page.locator("#field-tables-own").input_value())[3]
    for table in ("own", "others"):
        await page.fill(f"#field-tables-{table}", "、".join([nothing] * 10))
    await follow(page, "#done")
    await follow(page, "#field-house a")
    await page.click("#more-field-house > summary")
    await page.fill("#field-house-impatience", "0")
    for temperament in ("aggressive", "cautious", "scheming"):
        await page.fill(f"#field-house-temperaments-{temperament}-raid", "0")
    await look_over(page)
    await follow(page, "#done")
    await look_over(page)

    async with serving(make_app(Board(tmp_path / "board", ROOMY)), 0) as root:
        board = await browser.new_page()
        await board.goto(root)
        await board.fill("[name=subject]", "첫 성배전쟁 스레드 【안카】")
        await board.fill("[name=MESSAGE]", "1")
        await follow(board, "button", to="**/read.cgi/**")
        await page.fill("[name=thread]", board.url.partition("#")[0])
        await follow(page, "#start")
        await expect(page.locator("#preview-panel")).to_contain_text("Lv75")
        await look_over(page)

        async def post():
            last = await board.locator("article").count()
            await follow(board, "#reply button", to="**/read.cgi/**")
            await expect(board.locator("article")).to_have_count(last + 1)
            await page.evaluate("dispatchEvent(new Event('focus'))")
            await expect(page.locator(f"#p{last + 1}")).to_be_attached()

        for answer in ("42", "3", "1", None):
            await page.click("#copy-body-1")
            await expect(page.locator("[data-was-copied]")).to_be_visible()
            await run_bookmarklet(page, board)
            await expect(board.locator("[name=FROM]")).to_have_value(re.compile("GM#."))
            await post()
            if answer:
                await browser.clear_cookies(name="visitor")  # so as to have a reader's ID
                await board.reload()
                await board.fill("[name=FROM]", "")
                await board.fill("[name=MESSAGE]", answer)
                await post()
                await browser.clear_cookies(name="visitor")
                await board.reload()
            if answer == "1":
                await page.click("[data-need=ask] button.primary")
        await expect(page.locator("#posts")).to_contain_text(SECOND_DAY[language])
        await look_over(board)
    await page.click("#verify")
    await expect(page.locator("#conclusion .good")).to_be_visible()
    await look_over(page)
    await page.goto(page.url.partition("/c/")[0] + "/tools")
    await look_over(page)


@pytest.mark.parametrize("language", ["ko"])
async def test_practice_with_ones_own_answer_and_then_with_stand_ins(page, language):
    await page.click("#way-practise > summary")
    await follow(page, "#practise")
    await page.click("#release")
    await page.fill("#reader-body", "42")
    await expect(page.locator("[data-do=recall]")).to_be_visible()
    await page.click("#reader-post")
    await expect(page.locator("[data-verdict=taken]")).to_have_count(1)
    await expect(page.locator("body")).to_contain_text({"ja": "名無しさん", "ko": "익명"}[language])
    await page.click("#settings > summary")
    await page.select_option("#field-posting", "auto")
    await page.select_option("#field-rulings", "auto")
    await page.check("#field-stand_ins")
    await page.click("#save-settings")
    await expect(page.locator("[data-verdict=taken]").nth(1)).to_be_attached()
    await look_over(page)


@pytest.mark.parametrize("language", ["ja"])
async def test_fairness_shows_its_progress_and_then_a_bar_for_each_seat(page):
    await page.click("#way-follow > summary")
    await page.select_option("#way-follow [name=rules]", "domination")
    await follow(page, "#prepare")
    await page.fill("#field-seats", "3")
    await page.fill("#field-rounds", "1")
    await page.select_option("[name=games]", "100")
    await page.click("#fairness")
    await expect(page.locator("#progress")).to_be_visible()
    await expect(page.locator(".shares li").first).to_be_visible(timeout=90_000)
    await look_over(page)


@pytest.mark.parametrize(
    ("capture", "charset", "fields"),
    [
        ("zerochplus/40_readcgi.resp", "Shift_JIS", ("[name=FROM]", "[name=mail]")),
        ("ex0ch/40_readcgi.resp", "Shift_JIS", ("[name=FROM]", "[name=mail]")),
        ("openchamchi/13_trace_page_without_script_style_svg.html", "utf-8", ("[name=username]",)),
    ],
)
@pytest.mark.parametrize("may_read_the_clipboard", [True, False])
async def test_the_bookmarklet_fills_the_forms_of_real_boards(
    visit, browser, reference, capture, charset, fields, may_read_the_clipboard
):
    guest = await visit(posting="paste", mail="sage")
    raw = (reference / "captures" / capture).read_bytes()
    saved = re.sub(rb"(?s)\AHTTP/.*?\r?\n\r?\n|<script.*?</script>|<(?:link|img)[^>]*>", b"", raw)
    page, board = await browser.new_page(), await browser.new_page()
    await board.route(
        "**", lambda route: route.fulfill(body=saved, content_type=f"text/html; charset={charset}")
    )
    await board.goto(f"{guest.war.root}/saved")
    await page.goto(str(guest.link.with_path("/c/war/").with_query(guest.link.query)))
    await page.click("#copy-body-1")
    await expect(page.locator("[data-was-copied]")).to_be_visible()
    if not may_read_the_clipboard:  # as on a board without HTTPS
        await board.evaluate("delete Navigator.prototype.clipboard")
    await run_bookmarklet(page, board)
    if not may_read_the_clipboard:
        await expect(board.get_by_role("status").last).to_contain_text("Ctrl+V")
        await board.keyboard.press("Control+V")
    draft = guest.war.drafts[0]
    await expect(board.locator("textarea")).to_have_value(draft.body)
    assert [await board.input_value(each) for each in fields] == [draft.name, "sage"][: len(fields)]
    assert guest.war.submissions == 0
