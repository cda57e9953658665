"""Taking over a folder of release 0.1.0, which kept no record but its pages and exports."""

import html
import pickle
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pbp.archive.folder import Folder
from pbp.archive.holdings import ArchivedThread, Holdings, Withheld, posts_in
from pbp.archive.intake import Intake, key_in, take_in
from pbp.archive.likeness import Likeness
from pbp.archive.originals import Original
from pbp.archive.parts import Part
from pbp.archive.withholding import Orders
from pbp.boards.saved import parse_saved
from pbp.errors import BadInput
from pbp.post import Post, Thread

_ARTICLE = re.compile(r'<article class="post( gm)?[^"]*"( id="p)?.*?</article>', re.DOTALL)
_STAMP = re.compile(r"<time [^<>]*>\S+ ([^<>]+)</time>")
_DECIDED = re.compile(r'<span class="decided">.*?</span>')
_SOURCE = re.compile(r'<a href="([^"]+)" rel="noreferrer">')


def _part(folder: Path, stem: str) -> Part:
    page = (folder / f"{stem}.html").read_text("utf-8")
    exported = posts_in((folder / f"export/{stem}.jsonl").read_bytes())
    posts: list[Post] = []
    removed: list[Post] = []
    by_gm, decided = set(), {}
    for post, article in zip(exported, _ARTICLE.finditer(page), strict=True):
        stamp = _STAMP.search(article[0])
        (posts if article[2] else removed).append(replace(post, stamp=stamp[1] if stamp else None))
        by_gm |= {post.number} if article[1] else set()
        if taken := _DECIDED.search(article[0]):
            decided[post.number] = [*map(int, re.findall('href="#p([0-9]+)', taken[0]))]
    title = html.unescape(page.partition("<h1>")[2].partition("</h1>")[0])
    url = html.unescape(link[1]) if (link := _SOURCE.search(page)) else None
    copies = (folder / f"export/{stem}.{ending}" for ending in ("dat", "txt", "json"))
    original = next(
        (Original.of_file(p.suffix, p.read_bytes()) for p in copies if p.exists()), None
    )
    if original:
        with suppress(BadInput):  # only it has the board's dice, and the posts that were deleted
            whole = {post.number: post for post in parse_saved(original.content, "").posts}
            posts = [replace(p, markup=whole.get(p.number, p).markup) for p in posts]
            posts += [post for post in whole.values() if post.deleted]
    posts.sort(key=lambda post: post.number)
    thread = Thread(title, posts, url and key_in(url))
    return Part(thread, original, url, False, by_gm if url else None, decided, removed)


def _perhaps_withheld(part: Part) -> list[Withheld]:
    """A post that was left out may have been withheld, so no rebuild may bring it back unasked.

    A saved page that was copied had none withheld.
    """
    if part.original and part.original.form == "saved" and not part.url:
        return []
    posts: list[Post] = part.thread.posts
    shown = {post.number for post in posts if not post.deleted}
    numbers = range(min(posts[0].number, 1), posts[-1].number + 1) if posts else ()
    return [Withheld(number, is_a_guess=True) for number in numbers if number not in shown]


def _pages(folder: Path) -> list[Path]:
    pages = (path for path in folder.glob("*.html") if re.fullmatch("[0-9]{3,}", path.stem))
    return sorted(pages, key=lambda path: int(path.stem))


def keys_in(folder: Path) -> set[str]:
    links = (_SOURCE.search(path.read_text("utf-8", "replace")) for path in _pages(folder))
    return {key_in(html.unescape(link[1])) or "" for link in links if link}


def holdings_of(folder: Folder, scratch: Path) -> Holdings:
    holdings = Holdings()
    for path in _pages(folder.path):
        try:
            part = _part(folder.path, path.stem)
        except (OSError, ValueError, TypeError, KeyError):
            damaged = folder.path / f"export/{path.stem}.jsonl"
            raise BadInput("archive.thread_damaged", path=damaged) from None
        (copy := scratch / path.stem).write_bytes(pickle.dumps(part))
        held = ArchivedThread(int(path.stem), Likeness.of(part.thread, part.url is not None))
        held.withheld = _perhaps_withheld(part)
        holdings.threads.append(take_in(Intake(folder, held, [copy], Orders()))[0])
        language = re.search('<html lang="(..)"', path.read_text("utf-8")[:99])
        holdings.language = language[1] if language else None
    return holdings
