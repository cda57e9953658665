"""Writing the pages, a thread at a time."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from pbp.archive import exports
from pbp.archive.folder import Folder, building
from pbp.archive.parts import Part, Story
from pbp.dice import marks
from pbp.dice.keys import Key
from pbp.post import Post, Thread
from pbp.render.html import anchors_in, body_html
from pbp.render.web import WEB, environment
from pbp.verify.rolls import CheckedRoll, verify

_MOST_BACKLINKS = 30
_ROLL_COLUMNS = ("call", "answer", "reveal", "key", "hidden", "posted", "value", "ok", "problem")


@dataclass
class Shown:
    post: Post
    html: Markup
    by_gm: bool
    in_digest: bool
    replies: list[int]
    same_id: list[int]
    decides: list[int]
    removed: bool = False


class Summary(NamedTuple):
    number: int
    title: str
    posts: int
    digest: int
    dates: str
    original: str | None


class Rolled(NamedTuple):
    roll: CheckedRoll
    part: int
    asked_in: int
    proof: str


def page_of(part: int) -> str:
    return f"{part:03}.html"


def _shown(part: Part, posts: list[Post]) -> list[Shown]:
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

    def show(post: Post, removed: bool = False) -> Shown:
        number, by_gm = post.number, post.number in part.by_gm and not removed
        html = body_html(post.body, lambda target: f"#p{target}" if target in numbers else None)
        if removed:
            return Shown(post, html, False, False, [], [], [], True)
        in_digest = by_gm or number in decides or number in cited
        same_id = by_id[post.poster] if post.poster else []
        return Shown(
            post,
            html,
            by_gm,
            in_digest,
            replies[number][:_MOST_BACKLINKS],
            same_id,
            decides.get(number, []),
        )

    everything = [*(show(post, True) for post in part.removed), *map(show, posts)]
    return sorted(everything, key=lambda shown: shown.post.number)


def _rolls(before: Thread | None, thread: Thread, number: int) -> list[Rolled]:
    """A proof is in its call's thread or the next, so two at a time are enough."""
    threads = [each for each in (before, thread) if each]
    if not any(
        "[open seed=" in post.body and marks.opening(post.body)
        for each in threads
        for post in each.posts
    ):
        return []
    proofs = {(p.number, m.key): m for p in thread.posts for m in marks.reveals(p.body)}
    return [
        Rolled(roll, number, number - bool(proof.thread), str(proof))
        for roll in verify(threads).rolls
        if roll.status == "rolled"
        and (proof := proofs.get((roll.reveal or 0, Key(roll.key or ""))))
    ]


def _write_part(
    folder: Folder, render: Callable[..., str], part: Part, number: int, last: bool
) -> Summary:
    title, stem = part.thread.title or part.thread.key or str(number), f"{number:03}"
    posts = [p for p in part.thread.posts if not p.deleted and p.number not in part.withheld]
    shown, kept = _shown(part, posts), {post.number for post in posts}
    decided = {call: [n for n in taken if n in kept] for call, taken in part.decided.items()}
    page = render(
        "thread.html",
        name=title,
        number=number,
        last=last,
        posts=shown,
        decided=decided,
        url=part.url,
    )
    folder.write(page_of(number), page)
    folder.write(f"search/{stem}.js", exports.search_index(number, posts))
    exported = [each.post for each in shown]
    folder.write(f"export/{stem}.jsonl", exports.json_lines(exported))
    folder.write(f"export/{stem}.md", exports.markdown(title, exported))
    original = part.original and f"export/{stem}.{part.original.ending}"
    if part.original and original:
        folder.write(original, part.original.content)
    days = [f"{post.time:%Y/%m/%d}" for post in (*posts[:1], *posts[-1:]) if post.time]
    digest = sum(each.in_digest for each in shown)
    return Summary(number, title, len(posts), digest, " – ".join(dict.fromkeys(days)), original)


def build(
    story: Story, out: Path, language: str, progress: Callable[[int], None] = lambda done: None
) -> list[str]:
    """Returns the files that it had to write."""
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
            spread = Counter(
                ((each.roll.value or 100) - 1) // 10
                for each in rolls
                if each.roll.source != "seconds"
            )
            folder.write(
                "rolls.html",
                render("rolls.html", rolls=rolls, spread=[spread[n] for n in range(10)]),
            )
            rows = (
                [r.part, summaries[r.part - 1].title, *(getattr(r.roll, c) for c in _ROLL_COLUMNS)]
                for r in rolls
            )
            folder.write(
                "export/rolls.csv", exports.spreadsheet(("thread", "title", *_ROLL_COLUMNS), rows)
            )
        for static in (WEB / "shared" / "static", WEB / "archive" / "static"):
            for path in sorted(static.iterdir()):
                folder.write(f"static/{path.name}", path.read_bytes())
        folder.write("search.html", render("search.html", threads=summaries))
        folder.write("index.html", render("index.html", threads=summaries, rolls=len(rolls)))
    return folder.changed
