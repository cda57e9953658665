"""Bringing a build's sources into what the folder holds. The folder only grows."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

from pbp.archive.folder import Folder
from pbp.archive.holdings import ArchivedThread, Holdings
from pbp.archive.intake import Intake, Survey, survey, take_in
from pbp.archive.likeness import Likeness
from pbp.archive.parts import Source, Story, Wishes
from pbp.archive.withholding import Orders
from pbp.errors import BadInput
from pbp.messages import Message
from pbp.post import Post

A = TypeVar("A")
R = TypeVar("R")

_WORTH_PROCESSES = 8
"""Starting a process takes as long as this many threads do."""


@dataclass
class Build:
    folder: Folder
    holdings: Holdings
    scratch: Path
    pool: Executor | None
    progress: Callable[[int], None]
    remarks: list[Message] = field(default_factory=list)

    def each(self, work: Callable[[A], R], tasks: Sequence[A]) -> Iterator[R]:
        if self.pool and len(tasks) >= _WORTH_PROCESSES:
            return self.pool.map(work, tasks)
        return map(work, tasks)


def _surveys(build: Build, sources: Sequence[Source]) -> dict[str, Survey]:
    work = partial(survey, scratch=build.scratch)
    done = map(work, sources) if any(s.is_local for s in sources) else build.each(work, sources)
    return dict(zip((source.digest for source in sources), done, strict=True))


def _home_for(holdings: Holdings, likeness: Likeness) -> ArchivedThread:
    if held := next((h for h in holdings.threads if h.likeness.is_like(likeness)), None):
        return held
    held = ArchivedThread(max((each.page for each in holdings.threads), default=0) + 1, likeness)
    holdings.threads.append(held)
    return held


def _by_page(holdings: Holdings, places: Iterable[tuple[int | None, int]]) -> dict[int, list[int]]:
    pages, found = [held.page for held in holdings.threads], defaultdict(list)
    for page, post in places:
        if page is None and pages[1:]:
            raise BadInput("archive.which_thread", thread=pages[-1], post=post)
        if page is not None and page not in pages:
            raise BadInput("archive.no_such_thread", thread=page, threads=max(pages))
        found[pages[0] if page is None else page].append(post)
    return found


def _must_be_read(build: Build, source: Source, named: set[int | None]) -> bool:
    """Only a source has the words of a withheld post, and those that a lost file had."""
    pages = build.holdings.sources.get(source.digest)
    return pages is None or any(
        bool(named & {None, held.page})
        or any(entry.quotes for entry in held.withheld)
        or not all(build.folder.find(name).exists() for name in held.files)
        for held in build.holdings.threads
        if held.page in pages
    )


def gather(build: Build, story: Story, wishes: Wishes) -> list[int]:
    """Take the story's threads in, and give the page of each source's first."""
    holdings, named = build.holdings, {page for page, _ in (*wishes.withhold, *wishes.allow)}
    sources = {source.digest: source for source in story.sources}
    surveys = _surveys(build, [s for s in sources.values() if _must_be_read(build, s, named)])
    found = [(digest, *copy) for digest, each in surveys.items() for copy in each.copies]
    if not story.is_a_campaign:
        found.sort(key=lambda each: ArchivedThread(0, each[1]).place_in_time)
    unseen = sources.keys() - holdings.sources.keys()
    holdings.sources = {d: [] if d in surveys else holdings.sources[d] for d in sources}
    copies: dict[int, list[Path]] = defaultdict(list)
    for digest, likeness, path in found:
        page = _home_for(holdings, likeness).page
        copies[page].append(path)
        holdings.sources[digest].append(page)
    build.remarks += (remark for each in surveys.values() for remark in each.remarks)
    firsts = [holdings.sources[source.digest][0] for source in story.sources]
    _put_in_order(holdings, firsts if story.is_a_campaign else [])
    _take_in(build, copies, wishes, {page for d in unseen for page in holdings.sources[d]})
    return firsts


def _put_in_order(holdings: Holdings, played: list[int]) -> None:
    """Threads are in the order in which they began, or in which a campaign played them."""
    holdings.threads.sort(key=lambda held: held.place_in_time)
    by_page = {held.page: held for held in holdings.threads}
    in_turn = iter(dict.fromkeys(played))
    holdings.threads = [by_page[next(in_turn)] if h.page in played else h for h in holdings.threads]


def _take_in(build: Build, copies: dict[int, list[Path]], wishes: Wishes, new: set[int]) -> None:
    """`new` has the pages with a source that the last build lacked."""
    threads = build.holdings.threads
    withhold, allow = (_by_page(build.holdings, each) for each in (wishes.withhold, wishes.allow))
    tasks = {
        at: Intake(
            build.folder,
            held,
            copies.get(held.page, ()),
            Orders(withhold.get(held.page, ()), allow.get(held.page, ()), wishes.quotes),
        )
        for at, held in enumerate(threads)
    }
    due = [
        at
        for at, task in tasks.items()
        if task.copies or task.orders.withhold or task.orders.allow
        or not all(build.folder.find(name).exists() for name in task.held.files)
    ]  # fmt: skip
    quoted: dict[int, list[Post]] = {}
    for at, taken in zip(due, build.each(take_in, [tasks[at] for at in due]), strict=True):
        threads[at], quoted[at] = taken.held, taken.quoted
        build.remarks += taken.remarks
    _follow_quotations(build, tasks, quoted, {at for at in due if threads[at].page in new})


def _follow_quotations(
    build: Build, tasks: dict[int, Intake], quoted: dict[int, list[Post]], new: set[int]
) -> None:
    """Withhold what later threads quote, and name the posts whose words this build lacks."""
    threads = build.holdings.threads
    for at, held in enumerate(threads):
        wanted = {entry.number for entry in held.withheld if entry.quotes}
        lacking = sorted(wanted - {post.number for post in quoted.get(at, ())})
        if lacking and any(later >= at for later in new):
            build.remarks.append(Message("archive.quotes_unchecked", page=held.page, posts=lacking))
        earlier = (e for e in quoted if e < at and ({at, e} & new or tasks[e].orders.withhold))
        if posts := [post for each in earlier for post in quoted[each]]:
            threads[at] = take_in(tasks[at]._replace(held=held, orders=Orders(quoted=posts))).held
