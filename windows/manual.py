"""The manual as web pages, since Windows has nothing that shows Markdown with its pictures."""

import re
import shutil
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt

_PAGE = """<!doctype html>
<html lang="{language}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ max-width: 56rem; margin: 2rem auto; padding: 0 1rem; font: 16px/1.7 system-ui }}
img {{ max-width: 100%; border: 1px solid #ccc }}
pre {{ padding: 1rem; overflow: auto; background: #f4f4f4 }}
table {{ border-collapse: collapse }}
td, th {{ padding: .3rem .6rem; border: 1px solid #ccc; text-align: left }}
</style>
{body}</html>
"""


def _page(path: Path, docs: Path) -> str:
    markdown, text = MarkdownIt("js-default"), path.read_text("utf-8")
    tokens = markdown.parse(text)
    for at, token in enumerate(tokens):
        if token.type == "heading_open":  # links name a heading as GitHub does
            words = tokens[at + 1].content.lower()
            token.attrSet("id", re.sub(r"[^\w\- ]", "", words).replace(" ", "-"))
        for link in (each for each in token.children or () if each.type == "link_open"):
            target = str(link.attrs.pop("href"))
            # The zip has no source, so a link that leads into that becomes plain text.
            if (path.parent / target).resolve().is_relative_to(docs.resolve()):
                link.attrSet("href", re.sub(r"\A([^:]*)\.md\b", r"\1.html", target))
    body = markdown.renderer.render(tokens, markdown.options, {})
    title = escape(text.partition("\n")[0].lstrip("# "))
    language = "en" if path.parent == docs else path.parent.name
    return _PAGE.format(language=language, title=title, body=body)


def write_manual(docs: Path, out: Path) -> None:
    shutil.copytree(docs, out, ignore=shutil.ignore_patterns("*.md"))
    for path in docs.rglob("*.md"):
        page = (out / path.relative_to(docs)).with_suffix(".html")
        page.write_text(_page(path, docs), "utf-8")
