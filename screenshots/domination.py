"""The lobby with one player in it, and that player's page in the first round."""

import tempfile
from pathlib import Path

from playwright.sync_api import Page, expect

from screenshots.console import Console
from screenshots.samples import Samples


def tour(console: Console, samples: Samples) -> None:
    page = console.page
    console.prepare("domination")
    page.fill("#field-seats", "4")
    console.follow("#practise")
    with tempfile.TemporaryDirectory() as folder, page.context.new_page() as player:
        with page.expect_download() as download:
            page.click("#player-page")
        download.value.save_as(saved := Path(folder) / "player.html")
        player.set_viewport_size({"width": 480, "height": 1500})
        player.goto(saved.as_uri())

        _release_until(console, "[ask=")
        player.locator(f"#choices button:has(b:text-is('{samples.master}'))").click()
        expect(player.locator("#order")).not_to_be_empty()
        console.answer(player.input_value("#order"), name="#a sample player")
        _paste(player, _release_until(console, "[sealed "))
        expect(player.locator("#notice")).to_be_visible()
        console.wait_for("#seats .tag")
        console.photograph("lobby", "#lobby-panel")

        page.click("#start-game")
        _paste(player, _release_until(console, "[table "))
        player.locator("button[id^=first-]:enabled").last.click()
        console.photograph("player-page", "#round", ".hand", page=player)


def _release_until(console: Console, mark: str) -> str:
    """Release drafts until the thread has a post with this mark, and give that post's text."""
    while True:
        for body in console.page.locator("#posts article .body").all_inner_texts():
            if mark in body:
                return body
        console.release()


def _paste(player: Page, post: str) -> None:
    player.fill("#paste", post)
    expect(player.locator("#paste")).to_be_empty()
