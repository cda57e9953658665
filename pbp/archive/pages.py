"""Drawing one thread: its page, and its chapter of the book."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from pbp.archive import book
from pbp.archive.authors import names_on, posts_by
from pbp.archive.deciding import deciding_posts
from pbp.archive.folder import Folder
from pbp.archive.holdings import ArchivedThread, Roll, read_part
from pbp.archive.linking import Links
from pbp.archive.parts import Part
from pbp.archive.rolls import rolls_in
from pbp.art import blocks_of
from pbp.dice import marks
from pbp.messages import Audience
from pbp.post import Post
from pbp.render.html import blocks_html, body_html
from pbp.render.references import Reference, references_in
from pbp.render.web import environment

_MOST_BACKLINKS = 30
_MOST_ANSWERED = 10
"""A longer range, such as >>1-1000, is a reply to none of its posts."""


class Drawing(NamedTuple):
    """This is all that a thread's page depends on."""

    folder: Folder
    chapters: Path
    language: str
    title: str
    held: ArchivedThread
    previous: ArchivedThread | None
    next: ArchivedThread | None
    cited: Mapping[int | str, ArchivedThread]
    authors: Sequence[str]
    guesses: bool


@dataclass
class PostView:
    post: Post
    html: Markup
    blocks: Sequence[tuple[bool, str]] = ()
    by_gm: bool = False
    in_digest: bool = False
    replies: Sequence[int] = ()
    same_id: Sequence[int] = ()
    """These are the numbers of all the posts that have this post's ID."""
    decides: Sequence[int] = ()
    """The post settled these calls."""
    decided_by: Sequence[int] = ()
    """These posts settled the post's call."""
    rolls: Sequence[tuple[int, Roll]] = ()
    """The post proves these rolls, which are numbered within the thread."""
    removed: bool = False


def _answered_by(post: Post) -> list[int]:
    here = (each.posts for each in references_in(post.body) if not each.thread)
    numbers = (n for posts in here if len(posts) <= _MOST_ANSWERED for n in posts)
    return [*dict.fromkeys(number for number in numbers if number < post.number)]


def _views(part: Part, posts: list[Post], rolls: Sequence[Roll], links: Links) -> list[PostView]:
    numbers, by_gm = {post.number for post in posts}, part.by_gm or set()
    replies, by_id, decides = defaultdict(list), defaultdict(list), defaultdict(list)
    proven = defaultdict(list)
    chosen = {posts[0].number} if posts else set()
    for post in posts:
        by_id[post.poster].append(post.number)
        for number in _answered_by(post):
            replies[number].append(post.number)
            if post.number in by_gm and not marks.serials(post.body):
                chosen.add(number)
    for call, taken in part.decided.items():
        for number in taken if call in numbers else ():
            decides[number].append(call)
    for index, roll in enumerate(rolls, 1):
        proven[roll.reveal].append((index, roll))

    def show(post: Post) -> PostView:
        number, blocks = post.number, blocks_of(post.body)
        return PostView(
            post,
            blocks_html(blocks, links),
            blocks,
            number in by_gm,
            number in by_gm or number in decides or number in chosen,
            replies.get(number, [])[:_MOST_BACKLINKS],
            by_id[post.poster] if post.poster else [],
            decides.get(number, []),
            [taken for taken in part.decided.get(number, ()) if taken in numbers],
            proven.get(number, []),
        )

    removed = (PostView(post, body_html(post.body, links), removed=True) for post in part.removed)
    return sorted([*removed, *map(show, posts)], key=lambda shown: shown.post.number)


def _only_addresses(reference: Reference) -> Mapping[str, str] | None:
    return {"href": reference.url, "rel": "noreferrer nofollow"} if reference.url else None


def draw(task: Drawing) -> ArchivedThread:
    """Write the page and the chapter, and give the thread with what drawing it has found."""
    held, find = task.held, task.folder.find
    part = read_part(find, held)
    posts = [post for post in part.thread.posts if not post.deleted]
    if part.by_gm is None:
        is_first = task.previous is None
        by_gm = posts_by(posts, task.authors, guesses=task.guesses, is_first=is_first)
        decided = deciding_posts(replace(part.thread, posts=posts), by_gm) if posts else {}
        part, authors = replace(part, by_gm=by_gm, decided=decided), by_gm
    else:
        authors = set()
    rolls = []
    if held.has_marks:
        before = [(h.page, read_part(find, h).thread) for h in filter(None, [task.previous])]
        rolls = rolls_in([*before, (held.page, part.thread)], Audience(task.language))
    by_page = {each.page: each for each in task.cited.values()}

    def posts_of(page: int) -> dict[int, Post]:
        every = posts if page == held.page else read_part(find, by_page[page]).thread.posts
        return {post.number: post for post in every if not post.deleted}

    links = Links(held.page, {**task.cited, 0: held}, posts_of)
    shown = _views(part, posts, rolls, links)
    borrowed = {
        name: (thread, PostView(post, body_html(post.body, _only_addresses)))
        for name, (thread, post) in links.borrowed.items()
    }
    digest = [each for each in shown if each.in_digest]
    page = environment("archive", task.language).get_template("thread.html")
    facts = {"posts": shown, "borrowed": borrowed, "opens_as_digest": len(digest) > 2}
    task.folder.write(held.html, page.render(task._asdict(), thread=held, **facts))
    chapter = book.chapter(held, [(each.post, each.blocks) for each in digest], task.language)
    (task.chapters / held.stem).write_bytes(chapter)
    named = names_on([post for post in posts if post.number in authors])
    return replace(held, in_digest=len(digest), authors=named, rolls=rolls)
