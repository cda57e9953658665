"""The GM's own words: round a draft, as a post of their own, or as a queue of pages."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches

from pbp.anchors.language.words import bare
from pbp.boards.dialect import FormPost
from pbp.boards.text import without_controls
from pbp.dice import marks
from pbp.errors import BadInput, Failure
from pbp.host.outbox import drafts, states
from pbp.host.session import Session
from pbp.render.layout import STORY, Passage, body_of, lay_out, pieces_of
from pbp.store.rows import OutboxRow, PostKind, PostState

MOST_CHARACTERS = 200_000
"""This many characters make about a hundred posts of art."""
MOST_PAGES = 5000
_BOTS = "the bot's part"
_MOST_RETOUCHED, _ALIKE = 2, 0.7
"""A GM may mend a word or two in the board's form: in so many lines, and leaving them so alike."""


def _tidy(words: str) -> str:
    if len(words) > MOST_CHARACTERS:
        raise BadInput("story.too_long", most=MOST_CHARACTERS)
    return without_controls(words.replace("\r\n", "\n"))


def checked(words: str) -> str:
    if marks.has_mark(words) or marks.has_cue(words) or marks.serials(words):
        raise BadInput("story.has_mark")
    return _tidy(words).strip("\n")


def write(session: Session, before: str | None = None, after: str | None = None) -> None:
    """Keep what is to go round the next draft, whichever that will be. None changes nothing."""
    scraps = {"before": before, "after": after}
    session.store.put_scraps(
        **{k: _tidy(words) for k, words in scraps.items() if words is not None}
    )


def takes_story(row: OutboxRow) -> bool:
    """Whether story can go round this draft. One that is all the GM's own words takes no more."""
    return (row.kind, row.state) == (PostKind.POST, PostState.DRAFT) and any(
        tag != STORY for _, tag in row.passages
    )


def _laid_out(session: Session, row: OutboxRow | None) -> list[list[Passage]]:
    """The bot's part stays whole, in one post."""
    scraps = session.store.scraps() if row is None or takes_story(row) else {}
    before, after = (Passage(checked(scraps.get(name, "")), STORY) for name in ("before", "after"))
    passages = [before, Passage(row.text if row else "", _BOTS), after]
    if row and not (before.text.strip() or after.text.strip()):
        return [[passages[1]]]
    return lay_out([p for p in passages if p.text.strip()], session.thread.limits)


def _holds_the_bots(post: Sequence[Passage]) -> bool:
    return any(passage.tag == _BOTS for passage in post)


def preview(session: Session, row: OutboxRow | None) -> list[FormPost]:
    """The posts that the draft and the GM's words make. Those of the GM's alone have no serial."""
    usual = f"{session.entry.handle}#{session.usual_key}"
    messages = []
    for post in _laid_out(session, row):
        if row and _holds_the_bots(post):
            draft = drafts.form_of(session, row)
            body = (
                body_of(post, row.serial, drafts.previous_bodies(session))
                if post[1:]
                else draft.body
            )
            messages.append(FormPost(draft.name, body, draft.title))
        else:
            messages.append(FormPost(usual, "\n".join(passage.text for passage in post)))
    return messages


def _ahead_of(
    session: Session, posts: Sequence[Sequence[Passage]], row: OutboxRow | None
) -> list[OutboxRow]:
    rows = [drafts.add(session, post) for post in posts]
    for each in rows:
        each.ahead_of = (row.ahead_of or row.id) if row else None
        session.store.save(each)
    return rows


def wrap(session: Session, row: OutboxRow) -> list[OutboxRow]:
    """Make the GM's words part of the draft. Returns the posts that they spill into."""
    if not takes_story(row) or not any(text.strip() for text in session.store.scraps().values()):
        return []
    posts = _laid_out(session, row)
    at = next(index for index, post in enumerate(posts) if _holds_the_bots(post))
    own = row.passages
    row.passages = [
        each for p in posts[at] for each in (own if p.tag == _BOTS else [(p.text, p.tag)])
    ]
    waiting = session.store.unsent()
    place = [each.id for each in waiting].index(row.id)
    rest = waiting[place + 1 :]
    session.store.put_scraps(before="", after="")
    return [
        *_ahead_of(session, posts[:at], row),
        *_ahead_of(session, posts[at + 1 :], next(iter(rest), None)),
    ]


def bare_lines(text: str) -> list[str]:
    return [*filter(None, map(bare, text.split("\n")))]


def tick_off(session: Session, pasted: str, row: OutboxRow | None) -> None:
    """Take out of the GM's words what has now been pasted, alone or round the draft `row`."""
    if not any((scraps := session.store.scraps()).values()):
        return
    with suppress(Failure):  # words that cannot be laid out have not been copied
        spills = row and not _holds_the_bots(_laid_out(session, row)[-1])
        lines = Counter(bare_lines(pasted))
        left = {name: _unpasted(session, words, lines) for name, words in scraps.items()}
        if spills:  # it comes next, and so above the next draft
            left = {"before": "\n".join(filter(None, left.values())), "after": ""}
        session.store.put_scraps(**left)


def _unpasted(session: Session, words: str, lines: Counter[str]) -> str:
    """The words not yet pasted. This uses `lines` up, as a repeated figure was pasted only once."""
    pieces = [
        piece.text for piece in pieces_of(Passage(words.strip("\n"), STORY), session.thread.limits)
    ]
    for index, piece in enumerate(pieces):
        own = Counter(bare_lines(piece))
        missing, others = own - lines, [*(lines - own)]
        if missing.total() > (0 if index else _MOST_RETOUCHED) or not all(
            get_close_matches(line, others, 1, _ALIKE) for line in missing
        ):
            return "\n".join(pieces[index:]).strip("\n") if index else words
        lines -= own
    return ""


def post(session: Session, words: str) -> list[OutboxRow]:
    """Queue a post. It goes before a call that is still a draft, as the story leads up to that."""
    if not (words := checked(words)).strip():
        raise BadInput("story.empty")
    call = next((r for r in session.store.unsent() if r.call and r.state is PostState.DRAFT), None)
    session.journal("story", lines=words.count("\n") + 1)
    return _ahead_of(session, lay_out([Passage(words, STORY)], session.thread.limits), call)


def _keep(session: Session, pages: Sequence[str]) -> None:
    if len(pages) > MOST_PAGES:
        raise BadInput("story.queue_full", most=MOST_PAGES)
    session.store.put_pages(pages)
    session.journal("story", pages=len(pages))


def add(session: Session, pages: Sequence[str]) -> None:
    if not any(page.strip() for page in pages):
        raise BadInput("story.no_pages")
    _keep(session, [*session.store.pages(), *map(checked, pages)])


def keep_as_page(session: Session) -> None:
    """Move what the GM has typed round the draft to the end of the queue."""
    add(session, ["\n".join(filter(None, session.store.scraps().values()))])
    write(session, before="", after="")


def _pages(session: Session, number: int) -> list[str]:
    pages = session.store.pages()
    if not 0 < number <= len(pages):
        raise BadInput("story.no_such_page", page=number, pages=len(pages))
    return pages


def page(session: Session, number: int) -> str:
    return _pages(session, number)[number - 1]


def drop(session: Session, number: int) -> None:
    pages = _pages(session, number)
    _keep(session, pages[: number - 1] + pages[number:])


def move_up(session: Session, number: int) -> None:
    pages = _pages(session, number)
    pages.insert(max(number - 2, 0), pages.pop(number - 1))
    _keep(session, pages)


def send(session: Session, count: int) -> None:
    """Post the first pages. The GM has seen them, so they need no release."""
    if not (pages := session.store.pages()):
        raise Failure("story.queue_empty")
    rows = [row for page in pages[:count] for row in post(session, page)]
    if session.entry.posting != "paste":
        states.release(session, *rows)
    _keep(session, pages[count:])
