"""Checking the dice, an unclear call, a draft to paste, the archive and the backups."""

from screenshots.console import Console
from screenshots.samples import Samples


def tour(console: Console, samples: Samples) -> None:
    console.page.click("#verify")
    console.wait_for("#conclusion .good")
    console.photograph_dialog("dice-check")
    _archive(console)
    _unclear_call(console, samples)
    _draft_to_paste(console, samples)
    _backups(console)


def _archive(console: Console) -> None:
    page = console.page
    console.unfold("#past")
    console.unfold("#archiving")
    console.photograph("archiving", "#archiving")
    page.click("#archive")
    with page.expect_popup() as opened:
        page.click("#open-archive")
    with opened.value as site:
        site.set_viewport_size({"width": 800, "height": 760})
        with site.expect_navigation():
            site.locator("a[href^='001.html']").first.click()
        site.locator("#p3").evaluate("(post) => post.scrollIntoView()")
        console.photograph("site", page=site)
    page.keyboard.press("Escape")


def _unclear_call(console: Console, samples: Samples) -> None:
    console.tell(samples.unclear_call)
    console.wait_for("[data-need=unclear]")
    console.photograph("unclear-call", "[data-need=unclear]")
    console.page.click("[data-need=unclear] [data-do=dismiss] button")
    console.page.wait_for_selector("[data-need=unclear]", state="detached")


def _draft_to_paste(console: Console, samples: Samples) -> None:
    page = console.page
    console.unfold("#settings")
    page.select_option("#field-posting", "paste")
    page.click("#save-settings")
    console.wait_for("#bar-panel", page.inner_text("#field-posting [value=paste]"))
    page.fill("#dice", samples.check)
    page.click("#roll")
    console.wait_for("[data-new-name]")
    console.unfold("#one-copy")
    console.photograph("pasting", "#preview-panel", "#one-copy")


def _backups(console: Console) -> None:
    console.go_home()
    console.follow("a[href='/tools']")
    console.page.click("#backup")
    console.wait_for("#backups form")
    console.photograph("backups", "#backups-title", "#backups")
