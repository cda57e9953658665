"""The GM's own words: round a draft, or as a post of their own."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches

from pbp.anchors.quotations import bare_lines
from pbp.boards.dialect import FormPost
from pbp.boards.text import without_controls
from pbp.dice import marks
from pbp.errors import BadInput, Failure
from pbp.host.outbox import drafts, pairs
from pbp.host.session import Session
from pbp.render.layout import STORY, Passage, body_of, fits, lay_out, pieces_of
from pbp.store.rows import OutboxRow, PostKind, PostState

MOST_CHARACTERS = 200_000
"""This many characters make about a hundred posts of art."""
_LEAST_UNLIKELY = 15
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


def write(
    session: Session,
    before: str | None = None,
    after: str | None = None,
    between: str | None = None,
) -> None:
    """Keep what is to go round the next draft, whichever that will be. None changes nothing."""
    scraps = {"before": before, "between": between, "after": after}
    session.store.put_scraps(
        **{k: _tidy(words) for k, words in scraps.items() if words is not None}
    )


def takes_story(row: OutboxRow) -> bool:
    """Whether story can go round this draft. One that is all the GM's own words takes no more."""
    return (row.kind, row.state) == (PostKind.POST, PostState.DRAFT) and not drafts.is_story(row)


def _scraps_for(session: Session, row: OutboxRow | None) -> dict[str, str]:
    """Where a result has been split from its call, the words for below wait for the call."""
    if row and not takes_story(row):
        return {}
    scraps = session.store.scraps()
    if row and not session.entry.calls_apart and pairs.call_after(session, row):
        del scraps["after"]
    return scraps


def _own_post(session: Session, row: OutboxRow) -> list[Passage]:
    """Give the draft's passages, with the GM's words between its result and its call."""
    told, call = pairs.parts_of(row)
    between = checked(_scraps_for(session, row).get("between", ""))
    if not (told and call and between.strip()):
        return drafts.passages_of([row])
    if not fits(passages := [*told, Passage(between, STORY), *call], session.thread.limits):
        raise Failure("story.between_too_long")
    return passages


def _laid_out(session: Session, row: OutboxRow | None) -> list[list[Passage]]:
    """The bot's part stays whole, in one post."""
    scraps = _scraps_for(session, row)
    before, between, after = (
        Passage(checked(scraps.get(name, "")), STORY) for name in ("before", "between", "after")
    )
    own = Passage("\n".join(p.text for p in _own_post(session, row)) if row else "", _BOTS)
    told, call = pairs.parts_of(row) if row else ([], [])
    middle = [own] if told and call else [between, own] if call else [own, between]
    passages = [each for each in (before, *middle, after) if each.text.strip()]
    return [[own]] if row and not passages[1:] else lay_out(passages, session.thread.limits)


def _holds_the_bots(post: Sequence[Passage]) -> bool:
    return any(passage.tag == _BOTS for passage in post)


def preview(session: Session, row: OutboxRow | None) -> list[FormPost]:
    """The posts that the draft and the GM's words make. Those of the GM's alone have no serial."""
    messages = []
    for post in _laid_out(session, row):
        if row and _holds_the_bots(post):
            draft = drafts.form_of(session, row)
            if [passage.text for passage in post] != [row.text]:
                body = body_of(post, row.serial, drafts.previous_bodies(session))
                draft = replace(draft, body=body)
            messages.append(draft)
        else:
            body = "\n".join(passage.text for passage in post)
            messages.append(FormPost(drafts.story_name(session), body, mail=session.entry.mail))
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
    scraps = _scraps_for(session, row)
    if not any(text.strip() for text in scraps.values()):
        return []
    posts = _laid_out(session, row)
    at = next(index for index, post in enumerate(posts) if _holds_the_bots(post))
    own = _own_post(session, row)
    row.passages = [
        (each.text, each.tag) for p in posts[at] for each in (own if p.tag == _BOTS else [p])
    ]
    waiting = session.store.unsent()
    place = [each.id for each in waiting].index(row.id)
    rest = waiting[place + 1 :]
    session.store.put_scraps(**dict.fromkeys(scraps, ""))
    return [
        *_ahead_of(session, posts[:at], row),
        *_ahead_of(session, posts[at + 1 :], next(iter(rest), None)),
    ]


def could_be_chance(pasted: str) -> bool:
    """A reader might post words as short as these without having seen the GM's."""
    return len("".join(bare_lines(pasted))) < _LEAST_UNLIKELY


def tick_off(session: Session, pasted: str, row: OutboxRow | None) -> None:
    """Take out of the GM's words what has now been pasted, alone or round the draft `row`."""
    if not any((scraps := _scraps_for(session, row)).values()):
        return
    with suppress(Failure):  # words that cannot be laid out have not been copied
        spills = row and not _holds_the_bots(_laid_out(session, row)[-1])
        lines = Counter(bare_lines(pasted))
        left = {name: _unpasted(session, words, lines) for name, words in scraps.items()}
        if spills:  # it comes next, and so above the next draft
            left = dict.fromkeys(left, "") | {"before": "\n".join(filter(None, left.values()))}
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
    if call and not call.copied and pairs.tells_a_result(pairs.parts_of(call)[0]):
        pairs.split(session, call)
    session.journal("story", lines=words.count("\n") + 1)
    return _ahead_of(session, lay_out([Passage(words, STORY)], session.thread.limits), call)
