"""The first page, and a practice in which a vote is settled."""

from screenshots.console import WINDOW, Console
from screenshots.samples import Samples


def tour(console: Console, samples: Samples) -> None:
    page = console.page
    console.go_home()
    console.unfold("#way-practise")
    page.select_option("#way-practise [name=rules]", "free")
    console.photograph("first-page", "main h1", "main > p:last-child")

    console.prepare("free")
    page.fill("#field-title", samples.title)
    console.follow("#practise")
    console.release()
    console.tell(samples.scene)
    console.tell(samples.vote)
    for ballot in samples.ballots:
        console.answer(ballot)
    console.wait_for("#release")
    page.fill("#after", samples.next_scene)
    console.wait_for(".preview", samples.next_scene.splitlines()[-1])
    _photograph_the_screen(console)

    console.release()
    console.wait_for("[data-do=dismiss]")
    page.click("[data-do=dismiss] button")
    page.wait_for_selector("[data-do=dismiss]", state="detached")


def _photograph_the_screen(console: Console) -> None:
    """Shorten the window until the thread ends level with the draft, and show the latest posts."""
    page = console.page
    draft, thread = (
        page.locator(card).evaluate("(card) => Math.round(card.getBoundingClientRect().bottom)")
        for card in ("#draft", "#thread-panel")
    )
    page.set_viewport_size({"width": WINDOW["width"], "height": WINDOW["height"] + draft - thread})
    page.locator("#posts").evaluate("(posts) => posts.scrollTo(0, posts.scrollHeight)")
    console.photograph("campaign", ".top", "#draft")
    page.set_viewport_size(WINDOW)
