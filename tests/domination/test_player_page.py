"""A stranger on a phone, with nothing but the player's page and the thread."""

import base64
import os
import random
import re

import pytest
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

from pbp.dice import marks
from pbp.games.registry import GAMES
from pbp.host.gm import call_operations, views
from pbp.render.wording import stock_wording
from pbp_engine.chance import Draw
from pbp_engine.domination import standin, turn
from pbp_engine.domination.ruleset import Domination
from pbp_engine.domination.seating import secret_sealed
from pbp_engine.domination.table import PLACES
from pbp_engine.play import play_out
from tests.support.seats import Key

BARS = ("backwards", "engaged", "no_room", "locked")
GAME = GAMES["domination"]
DATA = {"rules": "domination", "title": "<b>판</b>", "language": "ko", "seats": 4, "rounds": 3}


async def opened(browser, path):
    page = await browser.new_page()
    await page.set_viewport_size({"width": 390, "height": 760})
    await page.goto(path.as_uri())
    await page.wait_for_selector("body[data-ready]")
    return page


async def look(page, name):
    """With PBP_SHOTS, a picture goes into that folder."""
    assert await page.evaluate("document.documentElement.scrollWidth") <= 390
    if folder := os.environ.get("PBP_SHOTS"):
        await page.screenshot(path=f"{folder}/{name}.png", full_page=True)


async def test_a_stranger_joins_and_plays_two_rounds(table, browser, tmp_path):
    game, requests = await table(DATA), []
    browser.on("request", lambda request: requests.append(request.url))
    with game.gm() as session:
        (path := tmp_path / "player.html").write_text(views.player_page(session), "utf-8")
    page = await opened(browser, path)

    async def post():
        await page.click("#copy")
        await expect(page.locator("#copy")).to_have_text("복사했습니다")
        body = await page.evaluate("navigator.clipboard.readText()")
        await game.answer(body, who="stranger", name="#a stranger's key")
        assert "무효" not in game.last

    async def paste(phase):
        await page.fill("#paste", game.last)
        await expect(page.locator("#round")).to_have_text(phase)

    await page.get_by_role("button", name=re.compile("^린")).click()
    await look(page, "join")
    await post()
    await page.fill("#paste", next(each.body for each in game.posts if "[sealed " in each.body))
    [me] = [player for player in game.war.players if player.trip]
    servant = game.war.campaign.pack.servants[me.servant].name.ko
    await expect(page.locator("#notice")).to_contain_text(servant)
    assert servant not in "".join(each.body for each in game.posts)
    await game.do(call_operations.rule, "start")

    for number in (1, 2):
        await paste(f"{number}라운드 전초 단계")
        await page.click("#first-miyama" if number == 1 else "#first-workshop")
        await look(page, f"outpost{number}")
        await post()
        page = await opened(browser, path)  # a later visit, which still has the key
        await paste(f"{number}라운드 행동 단계")
        me = (war := game.war).player(me.seat)
        hand = [war.card(me, slot).name.ko for slot in me.hand]
        shown = await page.locator(".hand .card b").evaluate_all(
            "(all) => all.map((b) => b.firstChild.data)"
        )
        assert sorted(shown) == sorted(hand)
        free = page.locator(".hand button.card:enabled:not(:has(em))")
        picked = [
            await free.nth(n).locator("b").evaluate("(b) => b.firstChild.data") for n in (0, 1)
        ]
        for n in (0, 1):
            await free.nth(n).click()
        if number == 1:
            await page.click("#power-1")
            assert (await Axe().run(page)).violations_count == 0
        await look(page, f"action{number}")
        before = len(game.posts)
        await post()
        told = "\n".join(each.body for each in game.posts[before:])
        played = (
            "린: 뒷면 2장" if number == 2 else rf"린: {picked[0]}\S+, {picked[1]}[\s\S]*남은 령주 2"
        )
        assert re.search(played, told)
    assert (game.war.round, {*requests}) == (3, {path.as_uri()})

    # On another phone the page knows no seat, until the key is brought over.
    backup = await page.input_value("#backup")
    await page.evaluate("localStorage.clear()")
    page = await opened(browser, path)
    await paste("3라운드 전초 단계")
    await expect(page.locator(".hand")).to_have_count(0)
    await page.fill("#paste", backup)
    await expect(page.locator("#notice")).to_contain_text("불러왔습니다")
    await page.fill("#paste", game.last)
    await expect(page.locator(".hand .card")).to_have_count(3)
    await page.fill("#paste", re.sub(r"(\[table .{20}).{8}", r"\1", game.last))
    await expect(page.locator("#notice")).to_contain_text("잘렸습니다")
    packed = re.search(r"\[table (.*)\]", game.last)[1]
    forged = bytearray(base64.urlsafe_b64decode(packed + "=="))
    forged[2], forged[-1] = forged[2] + 1, (forged[-1] + 1) % 128  # the round, and the sum
    await page.fill("#paste", marks.for_the_page("table", forged))
    await expect(page.locator(".hand")).to_have_count(0)
    await page.fill("#paste", str(marks.Closing("seed")))
    await expect(page.locator("#notice")).to_contain_text("끝났습니다")


@pytest.mark.parametrize("seed", range(2))
async def test_the_page_prices_each_card_and_offers_each_move_as_the_rules_do(
    browser, tmp_path, seed
):
    table, wording = GAME.start({"title": "t"}), stock_wording("domination", "en")
    (path := tmp_path / "player.html").write_text(GAME.seats.page(table, wording), "utf-8")
    masters, cases = random.Random(seed).sample(table.campaign.master_keys, 7), []

    def play(question):
        ask = question.asks[0]
        if ask.topic == "join":
            return {ask.place: f"{len(masters)} {masters.pop()} t{len(masters)} {Key().posted}"}
        player = table.player(ask.about["seat"])
        if ask.topic == "action":
            hand = sorted(player.hand, key=player.codes.get)
            slots = [*hand, *(slot for slot in player.cards if slot[0] != "a")]
            prices = [
                [table.card(player, s).name.en, turn.cost_of(table, player, s)]
                if turn.may_use(table, player, s)
                else None
                for s in slots
            ]
            refusals = {place: ask.objection(f"mana mana {place} default") for place in PLACES}
            walks = [p for p, why in refusals.items() if p != player.place and why not in BARS]
            prices.append(walks if player.seals > 1 else None)
            secret = secret_sealed(table, player).secret
            cases.append((GAME.seats.page_mark(table, question), secret, prices))
        choose = getattr(standin, ask.topic, lambda *_: ask.default)
        return {ask.place: choose(table, player, Draw(str(seed), ask.place))}

    [*play_out(Domination(), table, str(seed), play)]
    assert all(len(line) < 256 and marks.has_mark(line) for c in cases for line in c[0].split("\n"))
    page = await opened(browser, path)
    script = "".join(
        re.findall(
            r'<script type="module">(.*)// Drawing the page', await page.content(), re.DOTALL
        )
    )
    found = await page.evaluate(
        f"""async (cases) => {{ {script}
        const found = [];
        for (const [mark, secret] of cases) {{
          ring.secrets = [secret];
          const table = await readTable(mark);
          const can = (card) => !barTo(table, card) && manaNeeded(table, card) <= table.me.mana;
          const prices = table.me.cards.map((card) => (can(card) ? [card.name, costOf(table, card)] : null));
          found.push([...prices, table.me.seals > 1 ? table.me.walks : null]);
        }}
        return found; }}""",
        [case[:2] for case in cases],
    )
    assert len(cases) > 50 and found == [case[2] for case in cases]
