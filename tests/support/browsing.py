"""Steps that the tests in a browser share."""


async def follow(page, selector, to=None):
    """Click what leads to another page, and wait until that page has loaded its scripts.

    The console saves what was typed before it leaves a page, so a click alone returns too early.
    """
    async with page.expect_navigation(url=to):
        await page.click(selector)
