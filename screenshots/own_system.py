"""A sheet, a check that is made in the forms, and its roll."""

from playwright.sync_api import expect

from screenshots.console import Console
from screenshots.samples import Samples


def tour(console: Console, samples: Samples) -> None:
    page = console.page
    page.fill("#sheet-text", samples.status_block)
    page.click("#sheet-go")
    page.click("#commit")
    console.release()
    _write_the_check(console, samples)

    page.click("#reload")
    page.click("#commit")
    page.click(f"[data-order='{samples.check}']")
    console.wait_for("#foreseen .odds")
    console.photograph("sheets", "[data-do=roll]", "#books")

    page.click("#roll")
    console.release()
    console.answer("42")
    console.release()


def _write_the_check(console: Console, samples: Samples) -> None:
    page = console.page
    console.follow("#bar-panel a[href=file]")
    console.follow("#add-field-check")
    page.fill("#field-check-0-name", samples.check)
    page.fill("#field-check-0-dice", samples.dice)
    page.fill("#field-check-0-by", samples.hero)
    for index, row in enumerate(samples.rows):
        field = f"#field-check-0-rows-{index}"
        page.click("#add-field-check-0-rows")
        page.fill(f"{field}-key", row.numbers)
        page.fill(f"{field}-text", row.text)
        page.fill(f"{field}-set", row.changes)
    console.follow("#done")
    console.follow("#field-check-0 a")
    expect(page.locator("#wrong")).to_have_count(0)
    console.photograph("check-form", ".trail", "#fields")
    console.follow(".top a[href='.']")
