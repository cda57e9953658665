"""Steps that the tests in a browser share."""

from tests.support.console import until


async def follow(page, selector, to=None):
    """Click what leads to another page, and wait until that page has loaded its scripts.

    The console saves what was typed before it leaves a page, so a click alone returns too early.
    """
    async with page.expect_navigation(url=to):
        await page.click(selector)


async def until_shown(page, condition):
    """Wait for the condition, and then until the campaign's screen has caught up with it.

    The console refuses a button that was drawn before the campaign changed. The screen asks for
    news one request at a time, so once a second has begun, the first has been drawn.
    """
    await until(condition)
    for _ in range(2):
        async with page.expect_request("**/live?*"):
            await page.evaluate("document.dispatchEvent(new CustomEvent('pbp:sent'))")
