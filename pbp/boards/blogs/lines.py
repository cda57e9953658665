"""A page as the lines that a browser would show, each with the elements that it stands in."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bs4.element import NavigableString, PageElement, Tag

from pbp.boards.fields import lines_of
from pbp.boards.pages import soup_of
from pbp.boards.text import unescape, without_controls

SEAM = "\x1f"
"""This marks where an inline element begins or ends, which may be all that parts two fields."""

_BLOCKS = {
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details",
    "div", "dl", "dt", "fieldset", "figure", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header",
    "hr", "html", "legend", "li", "main", "nav", "ol", "p", "pre", "section", "summary", "table",
    "td", "th", "tr", "ul",
}  # fmt: skip
_UNSEEN = {
    "button", "head", "iframe", "noscript", "rt", "script", "select", "style", "template",
    "textarea", "title",
}  # fmt: skip
_LAYOUT = re.compile(r"[ \t]*[\r\n][ \t\r\n]*")
_KEEPS_LINES = re.compile(r"white-space\s*:\s*pre", re.IGNORECASE)
_DEEPEST = 40
"""Unclosed tags nest without end, so only this many of the innermost blocks are remembered."""


class Block(NamedTuple):
    number: int
    tag: str
    label: str
    """This has the element's classes and its id, without their digits."""

    @property
    def kind(self) -> tuple[str, str]:
        return self.tag, self.label


class Line(NamedTuple):
    marked: str
    """This is the text with its seams."""
    blocks: tuple[Block, ...] = ()
    """The outermost block comes first."""
    is_styled: bool = False
    """The line begins inside an inline element, such as `b` or `font`."""

    @property
    def text(self) -> str:
        return self.marked.replace(SEAM, "").strip(" \t").replace("\xa0", " ").rstrip(" ")

    @property
    def is_blank(self) -> bool:
        return not self.text.strip()


def lines_of_text(text: str) -> list[Line]:
    return [Line(without_controls(line)) for line in lines_of(text)]


def _walk(root: Tag) -> Iterator[tuple[PageElement, bool]]:
    """Give each node as it opens, and each tag again as it closes."""
    stack: list[tuple[PageElement, bool]] = [(root, False)]
    while stack:
        node, closes = stack.pop()
        if not (isinstance(node, Tag) and node.name in _UNSEEN):
            yield node, closes
            if isinstance(node, Tag) and not closes:
                stack += [(node, True), *((child, False) for child in reversed(node.contents))]


def _label(tag: Tag) -> str:
    names = [*tag.get_attribute_list("class"), *tag.get_attribute_list("id")]
    return re.sub("[0-9]+", "", " ".join(filter(None, names)).lower())


def lines_of_page(html: str) -> tuple[list[Line], str]:
    """Give the page's lines and its title."""
    page = soup_of(re.sub(r"(?i)</br>", "<br>", html))
    lines: list[Line] = []
    blocks: list[Block] = []
    text, inline, is_styled, preformatted = "", 0, False, 0

    def end_line(*, even_if_empty: bool) -> None:
        nonlocal text
        if even_if_empty or text.strip(f" \t{SEAM}"):
            lines.append(Line(text, tuple(blocks[-_DEEPEST:]), is_styled))
        text = ""

    for number, (node, closes) in enumerate(_walk(page)):
        if type(node) is NavigableString:
            parts = re.split(r"\r?\n", node) if preformatted else [_LAYOUT.sub(" ", node)]
            for index, part in enumerate(parts):
                if index:
                    end_line(even_if_empty=True)
                if not text.strip(f" \t{SEAM}"):
                    is_styled = inline > 0
                text += unescape(part)
        elif not isinstance(node, Tag) or node is page:
            continue
        elif node.name == "br":
            if closes:
                end_line(even_if_empty=True)
        elif node.name in _BLOCKS:
            end_line(even_if_empty=False)
            if closes:
                blocks.pop()
            else:
                blocks.append(Block(number, node.name, _label(node)))
            keeps_lines = node.name == "pre" or _KEEPS_LINES.search(str(node.get("style", "")))
            preformatted += bool(keeps_lines) * (-1 if closes else 1)
        else:
            text, inline = text + SEAM, inline + (-1 if closes else 1)
    end_line(even_if_empty=False)
    return lines, unescape(page.title.get_text()).strip() if page.title else ""
