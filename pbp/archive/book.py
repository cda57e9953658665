"""The digest as one EPUB, with the art font."""

import re
import uuid
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from markupsafe import Markup

from pbp.archive.folder import Folder
from pbp.archive.holdings import ArchivedThread
from pbp.post import Post
from pbp.render.html import text_html
from pbp.render.references import Reference
from pbp.render.web import WEB, environment

FILE = "book.epub"

_NOT_IN_XML = re.compile("[\ufffe\uffff\ud800-\udfff]")
_SPACES = re.compile("  +")
"""Art is drawn for a browser's habit of joining these, which a reader of books may lack."""
_NO_DATE = datetime(2000, 1, 1, tzinfo=UTC)
_NARROW = {" ": 3, "　": 5, ".": 5, ":": 5, "i": 5, "l": 5, ",": 5, "|": 4}
"""These are so many dots narrower than half a kanji, or a whole one, in the art font."""


def _width(art: str) -> int:
    """Estimate the widest line in dots, of which a kanji has 16. It errs on the wide side."""
    lines = sorted(art.split("\n"), key=len)[-4:]
    wholes = (8 * len(line.encode("cp932", "replace")) for line in lines)
    narrower = (sum(line.count(c) * dots for c, dots in _NARROW.items()) for line in lines)
    return max(
        1, *(int(1.05 * (whole - less)) for whole, less in zip(wholes, narrower, strict=True))
    )


def _render(language: str, template: str, **facts: object) -> bytes:
    text = environment("book", language).get_template(template).render(facts)
    return _NOT_IN_XML.sub("\ufffd", text).encode()


def chapter(
    held: ArchivedThread, posts: Sequence[tuple[Post, Sequence[tuple[bool, str]]]], language: str
) -> bytes:
    numbers = {post.number for post, _ in posts}

    def link(reference: Reference) -> Mapping[str, str] | None:
        here = (n for n in reference.posts if n in numbers and not reference.thread)
        return next(({"href": f"#p{number}"} for number in here), None)

    def block(text: str, is_art: bool) -> tuple[int, Markup]:
        text = _SPACES.sub(" ", text).replace("\n ", "\n").lstrip(" ") if is_art else text
        return _width(text) if is_art else 0, Markup(text_html(text, link))

    shown = [(post, [block(text, is_art) for is_art, text in blocks]) for post, blocks in posts]
    return _render(language, "chapter.xhtml", thread=held, posts=shown)


def chapters_in(folder: Folder) -> set[str]:
    """Give the stems of the chapters that the folder's book has."""
    try:
        with zipfile.ZipFile(folder.path / FILE) as old:
            return {Path(name).stem for name in old.namelist()}
    except (OSError, zipfile.BadZipFile):
        return set()


def write_book(
    folder: Folder,
    threads: Sequence[ArchivedThread],
    chapters: Iterable[Path | None],
    title: str,
    language: str,
) -> None:
    """Each thread's chapter is packed as soon as it is drawn. None is the one that the book has."""
    static = WEB / "shared" / "static"
    facts = {
        "title": title,
        "threads": threads,
        "identifier": uuid.uuid5(uuid.NAMESPACE_URL, f"{title} {threads[0].likeness.began}").urn,
        "modified": max(held.ended or _NO_DATE for held in threads).astimezone(UTC),
        "licence": (static / "monapo-LICENSE.txt").read_text("utf-8"),
    }
    with zipfile.ZipFile(folder.place_for(FILE), "w") as new, ExitStack() as stack:
        old = cache(lambda: stack.enter_context(zipfile.ZipFile(folder.path / FILE)))

        def add(name: str, content: bytes) -> None:
            """An entry has no time of its own, so the same threads make the same bytes."""
            new.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)

        new.writestr(zipfile.ZipInfo("mimetype"), "application/epub+zip")
        add("META-INF/container.xml", _render(language, "container.xml"))
        for name in ("package.opf", "contents.xhtml", "font.xhtml", "book.css"):
            add(f"book/{name}", _render(language, name, **facts))
        add("book/monapo.ttf", (static / "monapo.ttf").read_bytes())
        for held, drawn in zip(threads, chapters, strict=True):
            name = f"book/{held.stem}.xhtml"
            add(name, drawn.read_bytes() if drawn else old().read(name))
