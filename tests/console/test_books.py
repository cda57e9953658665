"""A GM keeps the books in Chromium."""

import tomllib

from playwright.async_api import expect

from pbp.dice.trips import trip
from tests.console.test_in_a_browser import Evening
from tests.host.calls.test_written import KEY
from tests.support.books import MANUAL, values_of
from tests.support.browsing import until_shown
from tests.support.console import with_console


async def test_sheets_are_pasted_changed_and_rolled_for(table, browser):
    story = await table(tomllib.loads(MANUAL) | {"title": "Test war"}, gm_trip=trip(KEY))

    def value(name):
        return values_of(story.war.books).get(name)

    async with with_console(story) as link:
        page = await browser.new_page()
        await Evening(story, page).open(link)

        await page.get_by_role("button", name="攻撃", exact=True).click()
        await expect(page.locator("#foreseen")).to_contain_text("nobody is '相手'")
        await page.locator("#dice").press_sequentially("ゴブリン")
        await expect(page.locator("#foreseen li")).to_have_text(
            ["外れた25%", "会心の一撃10%", "大失敗5%", "ゴブリンに命中60%"]
        )

        await page.locator("#books summary", has_text="やる夫").click()
        await page.locator('[name="set.HP"]').first.fill("筋力+1")
        await page.locator('[name="set.職業"]').fill("<b>勇者</b> HP=1")
        await page.locator('[name="set.職業"]').press("Enter")
        await until_shown(page, lambda: value("やる夫.HP") == 13)
        assert value("やる夫.職業") == "<b>勇者</b> HP=1"

        await page.locator("#paste-sheet summary").click()
        await page.locator("#sheet-text").fill("【竜】\nHP 50/60\n弱点：氷（秘密）")
        await page.locator("#sheet-go").click()
        await expect(page.locator("#dialog .comes")).to_have_count(2)
        await page.locator("#commit").click()
        await until_shown(page, lambda: "【竜】HP 50/60\n" in story.last)

        await page.locator("#one-value summary").click()
        await page.locator("#value-sheet").fill("竜")
        await page.locator("#value-name").fill("弱点")
        await page.locator("#value-secrecy").select_option("public")
        await page.locator("#value-go").click()
        await page.locator("#commit").click()
        await until_shown(page, lambda: "【竜】弱点：氷" in story.last)

        await page.locator("#next").click()
        await until_shown(page, lambda: value("暦.日") == 2)
