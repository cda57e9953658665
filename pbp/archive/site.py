"""Writing the pages, a thread at a time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from pbp.archive import exports
from pbp.archive.folder import Folder, building
from pbp.archive.parts import Part, Story
from pbp.dice import marks
from pbp.errors import Failure
from pbp.messages import Audience
from pbp.post import Post, Thread
from pbp.render.html import anchors_in, body_html
from pbp.render.web import WEB, environment
from pbp.verify.findings import CheckedRoll
from pbp.verify.report import verify

_MOST_BACKLINKS = 30
_ROLL_COLUMNS = ("call", "answer", "reveal", "key", "hidden", "posted", "value", "ok", "problem")


@dataclass
class PostView:
    post: Post
    html: Markup
    by_gm: bool = False
    in_digest: bool = False
    replies: Sequence[int] = ()
    same_id: Sequence[int] = ()
    """These are the numbers of all the posts that have this post's ID."""
    decides: Sequence[int] = ()
    """The post settled these calls."""
    decided_by: Sequence[int] = ()
    """These posts settled the post's call."""
    removed: bool = False


class ThreadView(NamedTuple):
    title: str
    number: int
    is_last: bool
    url: str | None
    posts: list[PostView]

    @property
    def opens_as_digest(self) -> bool:
        return sum(each.in_digest for each in self.posts) > 2


class ThreadSummary(NamedTuple):
    number: int
    title: str
    posts: int
    digest: int
    dates: str
    original: str | None


class RollView(NamedTuple):
    roll: CheckedRoll
    part: int
    """The proof is in this thread."""
    asked_in: int
    """The call and its answer are in this thread."""
    proof: str


class RollsView(NamedTuple):
    rolls: list[RollView]
    several_threads: bool

    @property
    def spread(self) -> list[int]:
        """Count the rolls in each tenth of 1 to 100. Seconds run only to 59, so they stay out."""
        rolls = (each.roll for each in self.rolls if each.roll.source != "seconds")
        tenths = Counter(((roll.value or 100) - 1) // 10 for roll in rolls)
        return [tenths[n] for n in range(10)]


def page_of(part: int) -> str:
    return f"{part:03}.html"


def _post_views(part: Part, posts: list[Post]) -> list[PostView]:
    numbers = {post.number for post in posts}
    replies, by_id, decides = defaultdict(list), defaultdict(list), defaultdict(list)
    cited = set()
    for post in posts:
        by_id[post.poster].append(post.number)
        for number in dict.fromkeys(n for n in anchors_in(post.body) if n < post.number):
            replies[number].append(post.number)
            if post.number in part.by_gm and not marks.serials(post.body):
                cited.add(number)
    for call, taken in part.decided.items():
        for number in taken if call in numbers else ():
            decides[number].append(call)

    def show(post: Post, removed: bool = False) -> PostView:
        number, by_gm = post.number, post.number in part.by_gm and not removed
        html = body_html(post.body, lambda target: f"#p{target}" if target in numbers else None)
        if removed:
            return PostView(post, html, removed=True)
        in_digest = by_gm or number in decides or number in cited
        same_id = by_id[post.poster] if post.poster else []
        return PostView(
            post,
            html,
            by_gm,
            in_digest,
            replies[number][:_MOST_BACKLINKS],
            same_id,
            decides.get(number, []),
            [taken for taken in part.decided.get(number, ()) if taken in numbers],
        )

    everything = [*(show(post, True) for post in part.removed), *map(show, posts)]
    return sorted(everything, key=lambda shown: shown.post.number)


def _rolls(before: Thread | None, thread: Thread, number: int) -> list[RollView]:
    """A proof is in its call's thread or the next, so two at a time are enough."""
    threads = [each for each in (before, thread) if each]
    if not any(marks.has_mark(post.body) for post in thread.posts):
        return []
    try:
        rolls = verify(threads).rolls
    except Failure:  # the marks are no campaign's
        return []
    last = len(threads) - 1
    return [
        RollView(roll, number, number - (last - roll.asked_in), roll.mark)
        for roll in rolls
        if roll.status == "rolled" and roll.ended_in == last
    ]


def _write_part(
    folder: Folder, render: Callable[..., str], part: Part, number: int, last: bool
) -> ThreadSummary:
    title, stem = part.thread.title or part.thread.key or str(number), f"{number:03}"
    posts = [p for p in part.thread.posts if not p.deleted and p.number not in part.withheld]
    shown = _post_views(part, posts)
    view = ThreadView(title, number, last, part.url, shown)
    folder.write(page_of(number), render("thread.html", thread=view))
    folder.write(f"search/{stem}.js", exports.search_index(number, posts))
    exported = [each.post for each in shown]
    folder.write(f"export/{stem}.jsonl", exports.json_lines(exported))
    folder.write(f"export/{stem}.md", exports.markdown(title, exported))
    original = part.original and f"export/{stem}.{part.original.ending}"
    if part.original and original:
        folder.write(original, part.original.content)
    days = [f"{post.time:%Y/%m/%d}" for post in (*posts[:1], *posts[-1:]) if post.time]
    digest = sum(each.in_digest for each in shown)
    return ThreadSummary(
        number, title, len(posts), digest, " – ".join(dict.fromkeys(days)), original
    )


def _rolls_csv(rolls: list[RollView], threads: list[ThreadSummary], audience: Audience) -> bytes:
    columns = itemgetter(*_ROLL_COLUMNS)
    rows = (
        [each.part, threads[each.part - 1].title, *columns(each.roll.as_json(audience))]
        for each in rolls
    )
    return exports.spreadsheet(("thread", "title", *_ROLL_COLUMNS), rows)


def build(
    story: Story, out: Path, language: str, progress: Callable[[int], None] = lambda done: None
) -> list[str]:
    """Write the site, and return the names of the files that changed."""
    jinja, title = environment("archive", language), story.title

    def render(template: str, **facts: object) -> str:
        return jinja.get_template(template).render(facts, title=title, story=story, page_of=page_of)

    with building(out) as folder:
        summaries, rolls, before = [], [], None
        for number, load in enumerate(story.parts, 1):
            part = load()
            title = title or part.thread.title or part.thread.key
            summaries.append(_write_part(folder, render, part, number, number == len(story.parts)))
            rolls += _rolls(before, part.thread, number)
            before = part.thread
            progress(1)
        if rolls:
            view = RollsView(rolls, several_threads=len(summaries) > 1)
            folder.write("rolls.html", render("rolls.html", page=view))
            folder.write("export/rolls.csv", _rolls_csv(rolls, summaries, Audience(language)))
        if story.sheets:
            folder.write("sheets.html", render("sheets.html"))
        for static in (WEB / "shared" / "static", WEB / "archive" / "static"):
            for path in sorted(static.iterdir()):
                folder.write(f"static/{path.name}", path.read_bytes())
        folder.write("search.html", render("search.html", threads=summaries))
        folder.write("index.html", render("index.html", threads=summaries, rolls=len(rolls)))
    return folder.changed
