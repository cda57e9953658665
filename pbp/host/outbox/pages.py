"""The story queue: pages that the GM has written ahead."""

import hashlib
from collections.abc import Sequence

from pbp.anchors.calls.questions import read_call
from pbp.errors import BadInput, Failure
from pbp.host.outbox import states, story
from pbp.host.session import Session
from pbp.messages import Message
from pbp.store.rows import OutboxRow, PostState

MOST_PAGES = 5000


def _keep(session: Session, pages: Sequence[str], **noted: object) -> None:
    if len(pages) > MOST_PAGES:
        raise BadInput("story.queue_full", most=MOST_PAGES)
    session.store.put_pages(pages)
    session.journal("story", pages=len(pages), **noted)


def _digest(pages: Sequence[str]) -> str:
    return hashlib.sha256(repr([*pages]).encode()).hexdigest()


def add(session: Session, pages: Sequence[str]) -> None:
    if not any(page.strip() for page in pages):
        raise BadInput("story.no_pages")
    _keep(session, [*session.store.pages(), *map(story.checked, pages)], imported=_digest(pages))


def were_added(session: Session, pages: Sequence[str]) -> bool:
    return session.store.has_imported(_digest(pages))


def _take_scraps(session: Session) -> str:
    scraps = session.store.scraps()
    session.store.put_scraps(**dict.fromkeys(scraps, ""))
    return "\n".join(filter(None, scraps.values()))


def keep_as_page(session: Session) -> None:
    """Move what the GM has typed round the draft to the end of the queue."""
    add(session, [_take_scraps(session)])


def post_scraps(session: Session) -> None:
    """Post what the GM has typed by itself, without waiting for a draft."""
    states.release_unless_pasted(session, story.post(session, _take_scraps(session)))


def _pages(session: Session, number: int) -> list[str]:
    pages = session.store.pages()
    if not 0 < number <= len(pages):
        raise BadInput("story.no_such_page", page=number, pages=len(pages))
    return pages


def page(session: Session, number: int) -> str:
    return _pages(session, number)[number - 1]


def rewrite(session: Session, number: int, words: str) -> None:
    pages = _pages(session, number)
    if not (words := story.checked(words)).strip():
        raise BadInput("story.empty")
    pages[number - 1] = words
    _keep(session, pages)


def drop(session: Session, number: int) -> None:
    pages = _pages(session, number)
    _keep(session, pages[: number - 1] + pages[number:])


def clear(session: Session) -> None:
    _keep(session, [])


def move(session: Session, number: int, to: int) -> None:
    pages = _pages(session, number)
    page(session, to)
    pages.insert(to - 1, pages.pop(number - 1))
    _keep(session, pages)


def move_up(session: Session, number: int) -> None:
    move(session, number, max(number - 1, 1))


def send(session: Session, count: int) -> Message | None:
    """Post the first pages, up to one that makes a call. Of several, each gives way to a result."""
    if not (pages := session.store.pages()):
        raise Failure("story.queue_empty")
    wanted = min(count, len(pages))
    count = next((n for n in range(1, wanted) if read_call(pages[n - 1], 0).questions), wanted)
    rows = [row for words in pages[:count] if words.strip() for row in story.post(session, words)]
    for row in rows:
        row.page = count > 1
        session.store.save(row)
    states.release_unless_pasted(session, rows)
    _keep(session, pages[count:])
    return Message("story.stopped_at_a_call", page=count) if count < wanted else None


def on_their_way(session: Session) -> list[OutboxRow]:
    rows = session.store.unsent()
    return [row for row in rows if row.page and row.state is not PostState.SENDING]


def stop(session: Session) -> None:
    """Put the pages that have yet to go out back at the head of the queue."""
    rows = on_their_way(session)
    states.withdraw(session, *rows)
    session.store.put_pages([*(row.text for row in rows), *session.store.pages()])
    session.journal("story", stopped=len(rows))
