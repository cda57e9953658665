"""Taking one thread into the folder: its copies are merged, and what is withheld is taken out."""

import hashlib
import pickle
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import NamedTuple

from pbp.anchors.quotations import quotes
from pbp.archive import exports
from pbp.archive.authors import claims_in, is_called_the_previous
from pbp.archive.folder import Folder
from pbp.archive.holdings import ArchivedThread, Extras, read_part
from pbp.archive.likeness import Likeness
from pbp.archive.merging import first_shifted, merged
from pbp.archive.parts import Part, Source
from pbp.archive.withholding import Orders, posts_of, withheld_after
from pbp.boards.address import Address
from pbp.boards.links import links_in
from pbp.dice import marks
from pbp.errors import BadInput
from pbp.messages import Message
from pbp.post import Post
from pbp.render.references import references_in

_FIRST_POSTS = 5


class Survey(NamedTuple):
    """A source has been read, and each of its threads put in a file of the build's own."""

    copies: list[tuple[Likeness, Path]]
    remarks: Sequence[Message]


def survey(source: Source, scratch: Path) -> Survey:
    """A hundred threads are too much for memory, so each waits for its turn in a file."""
    parts, remarks = source.read()
    copies = []
    for index, part in enumerate(parts):
        (path := scratch / f"{source.digest}-{index}").write_bytes(pickle.dumps(part))
        copies.append((Likeness.of(part.thread, part.url is not None), path))
    return Survey(copies, remarks)


class Intake(NamedTuple):
    folder: Folder
    held: ArchivedThread
    copies: Sequence[Path]
    orders: Orders


def key_in(url: str) -> str | None:
    with suppress(BadInput):
        return address.key if (address := Address.of_url(url)) else None
    return None


def _key_before(posts: Sequence[Post]) -> str | None:
    for post in posts[:_FIRST_POSTS]:
        for url, above in links_in(post.body):
            if is_called_the_previous(above) and (key := key_in(url)):
                return key
    return None


def _threads_cited(posts: Sequence[Post]) -> list[int | str]:
    references = (each for post in posts for each in references_in(post.body))
    cited = (key_in(each.url) if each.url else each.thread for each in references)
    return [*dict.fromkeys(each for each in cited if each)]


class Taken(NamedTuple):
    held: ArchivedThread
    quoted: list[Post]
    """The quotations of these posts are withheld."""
    remarks: list[Message]


def _whole(task: Intake, remarks: list[Message]) -> Part:
    parts: list[Part] = [pickle.loads(path.read_bytes()) for path in task.copies]
    if not task.held.content:
        return reduce(merged, parts)
    try:
        kept = read_part(task.folder.find, task.held, with_original=True)
    except BadInput:
        if not parts:
            raise
        return reduce(merged, parts)
    whole = reduce(merged, parts, kept)
    if number := first_shifted(kept, whole):
        remarks.append(Message("archive.renumbered", page=task.held.html, post=number))
    return whole


def _still_quoted(task: Intake, hidden: set[Post], shown: Sequence[Post]) -> Iterator[Message]:
    for post in (each for each in hidden if each.number in task.orders.withhold):
        if posts := [p.number for p in shown if p.number > post.number and quotes(p, post)]:
            yield Message("alert.quoted", post=post.number, posts=posts)


def take_in(task: Intake) -> Taken:
    """Write all of a thread but its page."""
    remarks: list[Message] = []
    part = _whole(task, remarks)
    every = [*part.thread.posts, *part.removed]
    withheld = withheld_after(task.held, every, task.orders)
    guessed = {entry.number for entry in task.held.withheld if entry.is_a_guess}
    # What the campaign withholds is the campaign's to allow again.
    withheld = [each for each in withheld if each.number not in guessed & part.withheld]
    hidden = {post for entry in withheld for post in posts_of(entry, every)}
    hidden |= {post for post in part.thread.posts if post.number in part.withheld}
    gone = {post.number for post in hidden.intersection(part.thread.posts if hidden else ())}
    posts = [post for post in part.thread.posts if not (post.deleted or post.number in gone)]
    original = part.original and part.original.without(gone)
    days = [post.day for post in (*posts[:1], *posts[-1:]) if post.day]
    likeness = Likeness.of(part.thread, part.url is not None, gone)
    began = min(filter(None, [likeness.began, task.held.likeness.began]), default=None)
    held = replace(
        task.held,
        likeness=replace(likeness, key=likeness.key or task.held.likeness.key, began=began),
        url=part.url,
        name=None if part.url else part.thread.key,
        original=original and (original.ending, original.form),
        withheld=withheld,
        allowed=sorted({*task.held.allowed, *task.orders.allow}),
        left_out=sorted(part.withheld),
        posts=len(posts),
        dates=" – ".join(dict.fromkeys(days)),
        ended=max((post.time for post in posts if post.time), default=None),
        claims=claims_in(posts if part.by_gm is None else ()),
        before=_key_before(posts),
        cites=_threads_cited(posts),
        has_marks=any(marks.has_mark(post.body) for post in posts),
    )
    if original and held.original_file:
        task.folder.write(held.original_file, original.content)
    removed = [post for post in part.removed if post not in hidden]
    held.content = write_posts(task.folder, held, replace(part, removed=removed), posts)
    quoted = [post for each in withheld if each.quotes for post in posts_of(each, every)]
    return Taken(held, quoted, [*remarks, *_still_quoted(task, hidden, posts)])


def write_posts(folder: Folder, held: ArchivedThread, part: Part, posts: Sequence[Post]) -> str:
    """Write the files that hold the posts which are shown, and give a digest of them."""
    exported = sorted([*part.removed, *posts], key=lambda post: post.number)
    shown = {post.number for post in posts}
    extras = Extras(
        [post.stamp for post in exported],
        {post.number: post.markup for post in posts if post.markup},
        any(post.marks_its_dice for post in posts),
        [index for index, post in enumerate(exported) if part.removed and post in part.removed],
        [post.number for post in part.thread.posts if post.number not in shown],
        None if part.by_gm is None else sorted(part.by_gm),
        {call: [*taken] for call, taken in part.decided.items()},
    ).as_json()
    lines = exports.json_lines(exported).encode(errors="replace")
    folder.write(f"export/{held.stem}.jsonl", lines)
    folder.write(f"export/{held.stem}.md", exports.markdown(held.title, exported))
    folder.write(f"search/{held.stem}.js", exports.search_index(held.page, posts))
    folder.write(f"kept/{held.stem}.json", extras)
    return hashlib.sha256(lines + extras).hexdigest()
