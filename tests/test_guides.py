"""The guides against each other, their pictures and the console's labels."""

import tomllib
from functools import cache
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from pbp.catalogue import LANGUAGES
from tests.support.process import ROOT
from windows.manual import write_manual

DOCS = ROOT / "docs"
PAGES = sorted(path.name for path in (DOCS / "en").glob("*.md"))
every_language = pytest.mark.parametrize("language", LANGUAGES)
every_page = pytest.mark.parametrize("page", PAGES)


def blocks(language, page):
    text = (DOCS / language / page).read_text(encoding="utf-8")
    return MarkdownIt().enable("table").parse(text)


def spans(language, page):
    return [span for block in blocks(language, page) for span in block.children or []]


def pictures(language, page):
    return [span.attrs["src"] for span in spans(language, page) if span.type == "image"]


def links(language, page):
    return [span.attrs["href"] for span in spans(language, page) if span.type == "link_open"]


def texts_in(table):
    for value in table.values():
        yield from texts_in(value) if isinstance(value, dict) else [value]


@cache
def labels(language):
    """Return the words of the console, its forms, an archive, the games and the player's page."""

    def read(path):
        return tomllib.loads(path.read_text(encoding="utf-8"))

    shared, games = ROOT / "templates" / "catalogue" / language, ROOT / "pbp" / "games"
    tables = [read(shared / f"{name}.toml") for name in ("console", "form", "archive")]
    tables += map(read, games.glob(f"*/catalogue/{language}/messages.toml"))
    tables.append(read(games / "domination" / "catalogue" / language / "posts.toml")["page"])
    return {text for table in tables for text in texts_in(table)}


@every_language
def test_each_language_has_the_same_pages(language):
    assert PAGES
    assert sorted(path.name for path in (DOCS / language).glob("*.md")) == PAGES


@every_language
@every_page
def test_a_translation_has_the_same_headings_steps_rows_and_pictures(language, page):
    def outline(language):
        kinds = ("heading_open", "list_item_open", "tr_open", "fence")
        return [block.tag for block in blocks(language, page) if block.type in kinds]

    assert outline(language) == outline("en")
    assert pictures(language, page) == pictures("en", page)


@every_language
@every_page
def test_a_page_begins_with_links_to_its_other_languages(language, page):
    others = {f"../{other}/{page}" for other in LANGUAGES if other != language}
    assert set(links(language, page)[:2]) == others


@every_language
@every_page
def test_every_link_leads_to_a_page(language, page):
    assert [link for link in links(language, page) if not (DOCS / language / link).exists()] == []


@every_language
def test_the_pictures_that_are_used_are_those_that_are_there(language):
    used = {picture for page in PAGES for picture in pictures(language, page)}
    assert used == {f"pictures/{path.name}" for path in (DOCS / language / "pictures").iterdir()}


def test_the_pictures_stay_small():
    assert sum(path.stat().st_size for path in DOCS.glob("*/pictures/*")) < 4_000_000


@every_language
@every_page
def test_every_control_in_bold_is_a_label(language, page):
    found = spans(language, page)
    bold = [found[n + 1].content for n, span in enumerate(found) if span.type == "strong_open"]
    assert bold
    assert [label for label in bold if label not in labels(language)] == []
    # Markdown leaves the stars in where a label ends in a bracket and a letter follows at once.
    assert [span.content for span in found if span.type == "text" and "**" in span.content] == []


def test_the_zips_manual_is_web_pages_whose_links_and_pictures_are_there(tmp_path):
    write_manual(DOCS, out := tmp_path / "docs")
    pages = {
        path: BeautifulSoup(path.read_text("utf-8"), "html.parser") for path in out.rglob("*.html")
    }
    assert len(pages) == len([*DOCS.rglob("*.md")])
    for path, page in pages.items():
        for target in (each.get("href") or each["src"] for each in page.select("a[href], img")):
            name, _, anchor = unquote(target).partition("#")
            if not name.startswith("http"):
                found = (path.parent / name).resolve() if name else path
                assert found.exists() and (not anchor or pages[found].find(id=anchor)), (
                    path,
                    target,
                )
