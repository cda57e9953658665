"""A GM's evening in Chromium."""

import pytest
from playwright.async_api import expect

from pbp.dice.trips import trip
from tests.host.calls.test_written import FREE, KEY, LIST, write
from tests.support.browsing import follow, until_shown
from tests.support.console import with_console
from tests.support.wars import QUIET, camp, campaign

ART = "　 ∧＿∧\n　（ ´∀｀）＜ 始めよう"


class Evening:
    def __init__(self, war, page):
        self.war, self.page, self.name = war, page, ""

    async def open(self, link):
        await self.page.goto(link)
        await follow(self.page, "a.listed")

    async def press(self, name, **more):
        """By the keyboard alone."""
        await self.page.get_by_role("button", name=name, exact=True, **more).first.press("Enter")

    async def copied(self, name):
        await self.page.evaluate("navigator.clipboard.writeText('')")
        await self.press(name)
        while not (text := await self.page.evaluate("navigator.clipboard.readText()")):
            pass
        return text

    async def post_drafts(self):
        war = self.war
        while drafts := war.drafts:
            count = len(war.posts)
            await expect(self.page.locator("#preview-panel")).to_contain_text(
                drafts[0].body[-12:].split("#")[1][:6]
            )
            if war.settings["posting"] == "paste":
                if await self.page.locator("[data-new-name]").count():
                    self.name = await self.copied("Copy name")
                war.say(await self.copied("Copy body"), who="gm", name=self.name)
            else:
                await self.press("Release")
            await until_shown(
                self.page,
                lambda c=count, d=drafts: (
                    len(war.posts) > c and war.drafts != d and len(war.drafts) < len(d)
                ),
            )

    async def answer(self, body):
        self.war.say(body)
        await until_shown(self.page, lambda: self.war.status.state == "waiting-for-gm")

    async def commit(self):
        await expect(self.page.get_by_role("dialog")).to_be_visible()
        await self.page.keyboard.press("Enter")
        await expect(self.page.get_by_role("dialog")).to_be_hidden()


@pytest.mark.parametrize("posting", ["approve", "paste"])
async def test_a_day_with_a_battle_an_override_and_an_undo(table, browser, posting):
    war = await table(
        campaign(camp("A"), camp("B", known="stats"), camp("C")), posting=posting, rulings="ask"
    )
    evening = Evening(war, page := await browser.new_page())
    async with with_console(war) as link:
        await evening.open(link)
        await expect(page.locator("#need-title")).to_have_text("A draft is waiting")
        await page.locator("#before").fill(ART)
        await expect(page.locator("#preview-panel")).to_contain_text("始めよう")
        await evening.post_drafts()
        assert war.posts[1].body.startswith(ART)
        await expect(page.locator("#before")).to_have_value("")
        await expect(page.locator(".countdown")).to_contain_text("09:")

        await evening.answer(str(war.number_for(QUIET)))
        await evening.post_drafts()
        await evening.answer("休息")
        await page.locator("#past > summary").press("Enter")
        await evening.press("Undo the last decision")
        await evening.commit()
        await evening.post_drafts()
        assert war.topic == "action"

        await evening.answer("襲撃か休息")
        await expect(page.locator("[data-verdict=ambiguous]")).to_be_visible()
        await page.locator(".need input[name=answer]").fill("襲撃 B")
        await page.keyboard.press("Enter")
        await until_shown(page, lambda: war.topic != "action")
        saw_odds = False
        while war.war.day == 1 and not war.war.over:
            await evening.post_drafts()
            if war.status.call is None:
                topic = war.topic
                await page.locator(".need[data-need=ask] button.primary").press("Enter")
                await until_shown(page, lambda t=topic: war.topic != t)
                continue
            if war.topic == "stat":
                await expect(page.locator(".odds li")).to_have_count(6)
                saw_odds = True
            rolls = war.topic in ("chance", "third", "result")
            await evening.answer(str(war.number_for(1)) if rolls else "1")
        await evening.post_drafts()

        await page.locator("#sheet-A-master summary").press("Enter")
        await page.locator("#sheet-A-master-seals").fill("1")
        await page.keyboard.press("Enter")
        await expect(page.locator("#sheet-A-master-seals")).to_have_attribute("value", "1")
        await evening.post_drafts()
    assert (
        saw_odds,
        any("★勝利！★" in p.body for p in war.posts[3:]),
        war.war.player.seals,
    ) == (True, True, 1)
    assert {roll.ok for roll in war.rolls() if roll.status == "rolled"} == {True}
    assert sum("※GM裁定" in post.body for post in war.posts) == 1


async def test_unsent_text_survives_a_reload_and_a_restart(table, browser):
    war = await table(posting="paste")
    evening = Evening(war, page := await browser.new_page())
    async with with_console(war) as link:
        await evening.open(link)
        await page.locator("#after").fill("\n" + ART)
        await expect(page.locator("#preview-panel")).to_contain_text("始めよう")
        await page.reload()
        await expect(page.locator("#after")).to_have_value("\n" + ART)
    await expect(page.locator("#offline")).to_be_visible()
    async with with_console(war) as link:
        await evening.open(link)
        await expect(page.locator("#after")).to_have_value("\n" + ART)


async def test_posts_stay_text_and_a_need_is_notified(table, browser):
    war = await table(rulings="ask")
    await browser.add_init_script(
        """document.hasFocus = () => false;
        window.Notification = class { static permission = "granted"; constructor(_, {body}) { window.told = body; } };"""
    )
    evening = Evening(war, page := await browser.new_page())
    async with with_console(war) as link:
        await evening.open(link)
        war.say("<img src=x onerror=alert()> &#60;b&#62;", name="<script>x</script>")
        await evening.answer("12か34")
        await expect(page.locator("#p3")).to_contain_text("<img src=x onerror=alert()> <b>")
        assert await page.locator("#posts :is(img, script, b)").count() == 0
        await expect(page).to_have_title("● A post is ambiguous · Test war")
        assert await page.evaluate("window.told") == "A post is ambiguous"


async def test_committing_one_sheet_keeps_what_is_typed_in_another(table, browser):
    war = await table()
    evening = Evening(war, page := await browser.new_page())
    async with with_console(war) as link:
        await evening.open(link)
        await page.locator("#sheet-B-servant summary").press("Enter")
        for name, mana in (("B", "77"), ("A", "50")):
            await page.locator(f"#sheet-{name}-servant-mana").fill(mana)
        await page.keyboard.press("Enter")
        await expect(page.locator("#sheet-A-servant-mana")).to_have_attribute("value", "50")
        await expect(page.locator("#sheet-B-servant-mana")).to_have_value("77")


async def test_a_button_checks_the_dice_and_shows_a_roll_that_fails(table, browser):
    war = await table()
    await war.roll(QUIET)
    await war.roll(10, "1 B {}")
    async with with_console(war) as link:
        evening = Evening(war, await browser.new_page())
        await evening.open(link)
        await evening.press("Check the dice")
        await expect(evening.page.locator("#conclusion")).to_have_text(
            "Passed All 2 rolls are right."
        )
        await expect(evening.page.get_by_role("dialog").get_by_role("row")).to_have_count(3)
        await evening.page.locator("#close-findings").click()

        war.dat.write_bytes(war.dat.read_bytes().replace(b" 1 B ", b" 1 B 999"))
        await evening.press("Check the dice")
        await expect(evening.page.locator("#conclusion")).to_contain_text("Failed 1 of 2 rolls")


async def test_a_gm_corrects_a_call_and_what_a_post_means(table, browser):
    story = await table(FREE, gm_trip=trip(KEY), posting="paste", rulings="ask")
    async with with_console(story) as link:
        page = await browser.new_page()
        await page.goto(link)
        await follow(page, "a.listed")
        await page.locator("#after").fill("↓1 コンマ+20\n01-50 失敗\n51-00 成功")
        await expect(page.locator(".understood")).to_contain_text(
            "↓1 コンマ／補正 +20／表 1～50：失敗"
        )
        await page.locator("#after").fill("")

        call = write(story, "↓1 コンマ（剣なら+10）\n01-50 失敗\n51-00 成功")
        story.say("えい")
        await expect(page.locator("[data-need=unclear]")).to_contain_text("剣なら+10")
        await page.locator("[data-need=unclear]").get_by_label("Modifier").fill("剣+100")
        await page.get_by_role("button", name="Settle by these terms").first.click()
        await until_shown(page, lambda: f">>{call} の結果" in story.drafts[-1].body)
        assert "+100（剣）" in story.drafts[-1].body

        call, answer = write(story, f"{LIST}↓1"), story.say("森は怖いな", "reader")
        await expect(page.locator("[data-need=ambiguous]")).to_be_visible()
        await page.locator(f"#held-{answer}-{call}-2").click()
        await until_shown(page, lambda: f">>{answer} 2番" in story.drafts[-1].body)
        await page.locator(f"#reading-{answer}-{call} summary").click()
        await page.locator(f"#means-{answer}-{call}-3").click()
        await until_shown(page, lambda: f">>{answer} 3番" in story.drafts[-1].body)
        assert not any("2番" in draft.body for draft in story.drafts)
