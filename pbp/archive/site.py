"""Building the site: threads are gathered, and only the pages that have changed are drawn."""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pbp.archive import book, first_release, holdings, rolls
from pbp.archive.authors import author_of
from pbp.archive.folder import Folder, building
from pbp.archive.gathering import Build, gather
from pbp.archive.holdings import ArchivedThread, Holdings
from pbp.archive.pages import Drawing, draw
from pbp.archive.parts import Story, Wishes
from pbp.catalogue import section
from pbp.errors import BadInput
from pbp.messages import Message
from pbp.render.titles import series_title
from pbp.render.web import WEB, environment
from pbp.workers import workers

_MOST_WORKERS = 8
_MOST_NAMED = 12


class Built(NamedTuple):
    changed: list[str]
    threads: int
    remarks: list[Message]
    """They say whom the build took for the author, what it withheld, and what it could not use."""


def _digest(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode(errors="replace")).hexdigest()


@cache
def _code_digest(language: str) -> str:
    """Give a digest of the code and templates that draw a page, which an upgrade changes."""
    package = Path(__file__).parent.parent
    parts = ("anchors", "archive", "dice", "render", "verify")
    code = [
        package / "art.py",
        *(path for part in parts for path in (package / part).rglob("*.py")),
    ]
    code += package.glob("anchors/language/*.toml")
    paths = sorted([*code, *WEB.glob("archive/*.html"), *WEB.glob("book/*")])
    words = [section(name, language) for name in ("archive", "verify")]
    return _digest([path.read_bytes() for path in paths], words)


def _holdings(folder: Folder, scratch: Path) -> Holdings:
    if (folder.path / holdings.FILE).exists():
        return holdings.read_holdings(folder.path)
    return first_release.holdings_of(folder, scratch)


def _title(kept: Holdings) -> str:
    first = kept.threads[0].title
    return kept.title or (series_title(first) if kept.threads[1:] else first)


def _thread_before(
    threads: Sequence[ArchivedThread], held: ArchivedThread | None
) -> ArchivedThread | None:
    """Give the thread that 前スレ means. The one before it in the folder may not be that."""
    if held is None:
        return None
    if named := next((h for h in threads if held.before and h.likeness.key == held.before), None):
        return named
    previous = threads[at - 1] if (at := threads.index(held)) else None
    return None if previous and held.before and previous.likeness.key else previous


def _drawings(build: Build, title: str, language: str) -> Iterator[tuple[Drawing, str]]:
    """Give what each page is drawn from, with a digest of that."""
    threads, given = build.holdings.threads, build.holdings.authors
    authors = given or author_of([held.claims for held in threads])
    by_key: dict[int | str, ArchivedThread | None] = {
        h.likeness.key: h for h in threads if h.likeness.key
    }
    for previous, held, following in zip(
        [None, *threads], threads, [*threads[1:], None], strict=False
    ):
        before = _thread_before(threads, held)
        known = by_key | {1: before, 2: _thread_before(threads, before)}
        cited = {name: other for name in held.cites if (other := known.get(name))}
        drawn = _digest(
            (_code_digest(language), title, authors, bool(given)),
            (held.content, held.title, held.url),
            [(name, other.page, other.title, other.content) for name, other in cited.items()],
            previous and (previous.page, held.has_marks and previous.content),
            following and following.page,
        )
        where = build.folder, build.scratch / "chapters", language, title
        yield Drawing(*where, held, previous, following, cited, authors, not given), drawn


def _draw(build: Build, title: str, language: str) -> None:
    folder, threads = build.folder, build.holdings.threads
    (chapters := build.scratch / "chapters").mkdir()
    in_the_book = book.chapters_in(folder)
    drawings = [*_drawings(build, title, language)]
    due = {
        at: task
        for at, (task, drawn) in enumerate(drawings)
        if task.held.drawn != drawn
        or task.held.stem not in in_the_book
        or not folder.find(task.held.html).exists()
    }
    done = build.each(draw, [*due.values()])

    def in_turn() -> Iterator[Path | None]:
        for at, (task, drawn) in enumerate(drawings):
            if at in due:
                threads[at] = replace(next(done), drawn=drawn)
            build.progress(1)
            yield chapters / task.held.stem if at in due else None

    whole = _digest([drawn for _, drawn in drawings])
    if due or whole != build.holdings.book:
        book.write_book(folder, [*threads], in_turn(), title, language)
        build.holdings.book = whole


def _write_the_rest(
    build: Build, story: Story, pages: list[int], title: str, language: str
) -> list[str]:
    """Write what belongs to no one thread, and give the names of those files."""
    threads, jinja = build.holdings.threads, environment("archive", language)
    count = sum(len(held.rolls) for held in threads)
    facts = {"title": title, "story": story, "pages": pages, "threads": threads, "rolls": count}
    wanted = {
        "index.html": True,
        "search.html": True,
        "rolls.html": count,
        "sheets.html": story.sheets,
    }
    files: dict[str, str | bytes] = {
        name: jinja.get_template(name).render(facts, spread=rolls.spread(threads))
        for name, is_wanted in wanted.items()
        if is_wanted
    }
    if story.player_page:
        files["player.html"] = story.player_page
    if count:
        files["export/rolls.csv"] = rolls.spreadsheet(threads)
    for static in (WEB / "shared" / "static", WEB / "archive" / "static"):
        files |= {f"static/{path.name}": path.read_bytes() for path in static.iterdir()}
    files[holdings.FILE] = build.holdings.as_json()
    for name, content in files.items():
        build.folder.write(name, content)
    return [*files]


def _withheld_in(threads: Sequence[ArchivedThread]) -> list[str]:
    return [
        f"{held.page}:{number}"
        for held in threads
        for number in sorted(
            {*held.left_out, *(w.number for w in held.withheld if not w.is_a_guess)}
        )
    ]


def _report(kept: Holdings) -> Iterator[Message]:
    given = {page for pages in kept.sources.values() for page in pages}
    if pages := [held.html for held in kept.threads if held.page not in given]:
        yield Message("archive.kept", pages=pages[:_MOST_NAMED], count=len(pages))
    authors = sum((Counter(held.authors) for held in kept.threads), Counter[str]())
    if authors and not kept.authors:
        named = [f"{name} ({posts})" for name, posts in authors.most_common(_MOST_NAMED)]
        yield Message("archive.author_guessed", names=named, others=len(authors) - len(named))
    elif kept.authors:
        yield Message("archive.author_named", names=kept.authors, posts=authors.total())
    if posts := _withheld_in(kept.threads):
        yield Message("archive.withheld", posts=posts)


def build(
    story: Story,
    out: Path,
    wishes: Wishes = Wishes(),  # noqa: B008 - it is frozen
    progress: Callable[[int], None] = lambda done: None,
) -> Built:
    with (
        building(out) as folder,
        tempfile.TemporaryDirectory() as name,
        workers(_MOST_WORKERS) as pool,
    ):
        scratch, remarks = Path(name), []
        if wishes.fresh:
            kept = Holdings()
            with suppress(BadInput, OSError):
                forgotten = _withheld_in(holdings.read_holdings(out).threads)
                if forgotten:
                    remarks.append(Message("archive.forgotten", posts=forgotten))
        else:
            kept = _holdings(folder, scratch)
        work = Build(folder, kept, scratch, pool, progress, remarks)
        if not (story.sources or kept.threads):
            raise BadInput("archive.nothing_to_keep")
        pages = gather(work, story, wishes)
        kept.authors = [*wishes.authors] or kept.authors
        kept.language = language = wishes.language or kept.language or "ja"
        kept.title = story.title or kept.title
        title = _title(kept)
        _draw(work, title, language)
        if wishes.authors and not any(held.authors for held in kept.threads):
            raise BadInput("archive.no_such_author", names=wishes.authors)
        files = _write_the_rest(work, story, pages, title, language)
        files += (name for held in kept.threads for name in (held.html, *held.files))
        changed = folder.commit([*files, book.FILE])
    return Built(changed, len(kept.threads), [*remarks, *_report(kept)])


def keys_held_in(out: Path) -> set[str]:
    """Give the keys of the threads that the folder has, which their board need no longer have."""
    if (out / holdings.FILE).exists():
        return {held.likeness.key or "" for held in holdings.read_holdings(out).threads}
    return first_release.keys_in(out)


def title_of(out: Path) -> str:
    with suppress(BadInput, OSError):
        return _title(holdings.read_holdings(out))
    return out.name
