"""The GM's own words: round a draft, as a post of their own, or as a queue of pages."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches

from pbp.anchors.language.words import bare
from pbp.boards.dialect import Message
from pbp.boards.text import without_controls
from pbp.dice import keys, marks
from pbp.errors import BadInput, Failure
from pbp.host import outbox
from pbp.host.session import Campaign
from pbp.render.layout import STORY, Passage, body_of, lay_out, pieces_of
from pbp.store.rows import OutboxRow

LONGEST = 200_000
"""In characters, which is a hundred posts of art."""
MOST_PAGES = 5000
_BOTS = "the bot's part"
_MOST_RETOUCHED, _ALIKE = 2, 0.7
"""A GM may mend a word or two in the board's form: in so many lines, and leaving them so alike."""


def _tidy(words: str) -> str:
    if len(words) > LONGEST:
        raise BadInput(
            f"the text is over {LONGEST:,} characters; import it as pages of an MLT file"
        )
    return without_controls(words.replace("\r\n", "\n"))


def _checked(words: str) -> str:
    if marks.has_mark(words) or marks.serials(words):
        raise BadInput("the text has one of pbp's own lines in [ ]; take it out")
    return _tidy(words).strip("\n")


def write(campaign: Campaign, **scraps: str) -> None:
    """Keep what is to go `before` and `after` the next draft, whichever that will be."""
    campaign.store.put_scraps(**{name: _tidy(words) for name, words in scraps.items()})


def takes_story(row: OutboxRow) -> bool:
    """One that is the GM's own words already takes no more."""
    return (row.kind, row.state) == ("post", "draft") and any(
        tag != STORY for _, tag in row.passages
    )


def _laid_out(campaign: Campaign, row: OutboxRow | None) -> list[list[Passage]]:
    """The bot's part stays whole, in one post."""
    scraps = campaign.store.scraps() if row is None or takes_story(row) else {}
    before, after = (Passage(_checked(scraps.get(name, "")), STORY) for name in ("before", "after"))
    passages = [before, Passage(row.text if row else "", _BOTS), after]
    if row and not (before.text.strip() or after.text.strip()):
        return [[passages[1]]]
    return lay_out([p for p in passages if p.text.strip()], campaign.thread.limits)


def _holds_the_bots(post: Sequence[Passage]) -> bool:
    return any(passage.tag == _BOTS for passage in post)


def preview(campaign: Campaign, row: OutboxRow | None) -> list[Message]:
    """The posts that the draft and the GM's words make. Those of the GM's alone have no serial."""
    usual = f"{campaign.entry.handle}#{keys.usual_key(campaign.row.secret)}"
    messages = []
    for post in _laid_out(campaign, row):
        if row and _holds_the_bots(post):
            draft = outbox.draft_of(campaign, row)
            body = (
                body_of(post, row.serial, outbox.previous_bodies(campaign))
                if post[1:]
                else draft.body
            )
            messages.append(Message(draft.name, body, draft.title))
        else:
            messages.append(Message(usual, "\n".join(passage.text for passage in post)))
    return messages


def _ahead_of(
    campaign: Campaign, posts: Sequence[Sequence[Passage]], row: OutboxRow | None
) -> list[OutboxRow]:
    rows = [outbox.add(campaign, post) for post in posts]
    for each in rows:
        each.ahead_of = (row.ahead_of or row.id) if row else None
        campaign.store.save(each)
    return rows


def wrap(campaign: Campaign, row: OutboxRow) -> list[OutboxRow]:
    """Make the GM's words part of the draft. Returns the posts that they spill into."""
    if not takes_story(row) or not any(text.strip() for text in campaign.store.scraps().values()):
        return []
    posts = _laid_out(campaign, row)
    at = next(index for index, post in enumerate(posts) if _holds_the_bots(post))
    own = row.passages
    row.passages = [
        each for p in posts[at] for each in (own if p.tag == _BOTS else [(p.text, p.tag)])
    ]
    waiting = campaign.store.unsent()
    place = [each.id for each in waiting].index(row.id)
    rest = waiting[place + 1 :]
    campaign.store.put_scraps(before="", after="")
    return [
        *_ahead_of(campaign, posts[:at], row),
        *_ahead_of(campaign, posts[at + 1 :], next(iter(rest), None)),
    ]


def bare_lines(text: str) -> list[str]:
    return [*filter(None, map(bare, text.split("\n")))]


def tick_off(campaign: Campaign, pasted: str, row: OutboxRow | None) -> None:
    """Take out of the GM's words what has now been pasted, alone or round the draft `row`."""
    if not any((scraps := campaign.store.scraps()).values()):
        return
    with suppress(Failure):  # words that cannot be laid out have not been copied
        spills = row and not _holds_the_bots(_laid_out(campaign, row)[-1])
        lines = Counter(bare_lines(pasted))
        left = {name: _unpasted(campaign, words, lines) for name, words in scraps.items()}
        if spills:  # it comes next, and so above the next draft
            left = {"before": "\n".join(filter(None, left.values())), "after": ""}
        campaign.store.put_scraps(**left)


def _unpasted(campaign: Campaign, words: str, lines: Counter[str]) -> str:
    """It uses `lines` up, since a figure that the story repeats has been pasted only once."""
    pieces = [
        piece.text for piece in pieces_of(Passage(words.strip("\n"), STORY), campaign.thread.limits)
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


def post(campaign: Campaign, words: str) -> list[OutboxRow]:
    """Queue a post. It goes before a call that is still a draft, as the story leads up to that."""
    if not (words := _checked(words)).strip():
        raise BadInput("the post is empty")
    call = next((r for r in campaign.store.unsent() if r.call and r.state == "draft"), None)
    campaign.journal("story", lines=words.count("\n") + 1)
    return _ahead_of(campaign, lay_out([Passage(words, STORY)], campaign.thread.limits), call)


def _keep(campaign: Campaign, pages: Sequence[str]) -> None:
    if len(pages) > MOST_PAGES:
        raise BadInput(f"the queue holds at most {MOST_PAGES} pages; send or drop some first")
    campaign.store.put_pages(pages)
    campaign.journal("story", pages=len(pages))


def add(campaign: Campaign, pages: Sequence[str]) -> None:
    if not any(page.strip() for page in pages):
        raise BadInput("there is no page to add")
    _keep(campaign, [*campaign.store.pages(), *map(_checked, pages)])


def _pages(campaign: Campaign, number: int) -> list[str]:
    pages = campaign.store.pages()
    if not 0 < number <= len(pages):
        raise BadInput(f"there is no page {number}; the queue has {len(pages)}")
    return pages


def page(campaign: Campaign, number: int) -> str:
    return _pages(campaign, number)[number - 1]


def drop(campaign: Campaign, number: int) -> None:
    pages = _pages(campaign, number)
    _keep(campaign, pages[: number - 1] + pages[number:])


def move_up(campaign: Campaign, number: int) -> None:
    pages = _pages(campaign, number)
    pages.insert(max(number - 2, 0), pages.pop(number - 1))
    _keep(campaign, pages)


def send(campaign: Campaign, count: int) -> None:
    """The GM has seen them, so they need no release. They go out at the board's pace."""
    if not (pages := campaign.store.pages()):
        raise Failure("the queue of story posts is empty")
    rows = [row for page in pages[:count] for row in post(campaign, page)]
    if campaign.entry.posting != "paste":
        outbox.release(campaign, *rows)
    _keep(campaign, pages[count:])
