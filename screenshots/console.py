"""The steps that a GM takes in the console, and the camera."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import FloatRect, Page, ViewportSize, expect

# This is wide enough for two columns, and so tall that no sticky bar covers a form.
WINDOW: ViewportSize = {"width": 1040, "height": 1500}
_MARGIN = 5
_BOX_ROUND = """(selectors) => {
  const boxes = selectors.map((each) => document.querySelector(each).getBoundingClientRect());
  const least = (side) => Math.min(...boxes.map((box) => box[side]));
  const most = (side) => Math.max(...boxes.map((box) => box[side]));
  return [
    least("left") + scrollX, least("top") + scrollY,
    most("right") - least("left"), most("bottom") - least("top"),
  ];
}"""
_PUT_AWAY_DISTRACTIONS = """async () => {
  document.activeElement?.blur();
  document.getElementById("toast")?.toggleAttribute("hidden", true);
  await document.fonts.ready;
}"""


@dataclass(frozen=True)
class Console:
    """Each step returns only once the page shows what the step has brought about."""

    page: Page
    link: str
    pictures: Path

    def go_home(self) -> None:
        self.page.goto(self.link)

    def follow(self, selector: str) -> None:
        """Click what leads to another page, and wait until that page has loaded."""
        with self.page.expect_navigation():
            self.page.click(selector)

    def unfold(self, selector: str) -> None:
        if self.page.locator(selector).get_attribute("open") is None:
            self.page.click(f"{selector} > summary")

    def wait_for(self, selector: str, text: str = "") -> None:
        expect(self.page.locator(selector, has_text=text).first).to_be_visible()

    def prepare(self, rules: str) -> None:
        """Open the forms of a new campaign that is made from a starter."""
        self.go_home()
        self.unfold("#way-follow")
        self.page.select_option("#way-follow [name=rules]", rules)
        self.follow("#prepare")

    @contextmanager
    def _a_new_post(self) -> Iterator[None]:
        self.wait_for("#p1")
        number = self.page.locator("#posts article").count() + 1
        yield
        expect(self.page.locator(f"#p{number}")).to_be_attached()

    def release(self) -> None:
        with self._a_new_post():
            self.page.click("#release")

    def tell(self, story: str) -> None:
        """Post the GM's own text, when the bot has no draft."""
        self.page.fill("#before", story)
        with self._a_new_post():
            self.page.click("#tell")
        expect(self.page.locator("#before")).to_be_empty()

    def answer(self, body: str, name: str = "") -> None:
        """Post as a reader on the practice board."""
        self.page.fill("#reader-name", name)
        self.page.fill("#reader-body", body)
        with self._a_new_post():
            self.page.click("#reader-post")
        expect(self.page.locator("#reader-body")).to_be_empty()

    def photograph(self, name: str, *selectors: str, page: Page | None = None) -> None:
        """Save the box round the selected elements, or with none all that the window shows."""
        page = page or self.page
        page.mouse.move(0, 0)
        page.evaluate(_PUT_AWAY_DISTRACTIONS)
        box = _box_round(page, selectors) if selectors else None
        page.screenshot(path=self.pictures / f"{name}.png", clip=box, full_page=box is not None)

    def photograph_dialog(self, name: str) -> None:
        self.page.locator("#dialog").screenshot(path=self.pictures / f"{name}.png")
        self.page.click("#close-findings")


def _box_round(page: Page, selectors: tuple[str, ...]) -> FloatRect:
    left, top, width, height = page.evaluate(_BOX_ROUND, list(selectors))
    return {
        "x": left - _MARGIN,
        "y": top - _MARGIN,
        "width": width + 2 * _MARGIN,
        "height": height + 2 * _MARGIN,
    }
