"""A result and the call that follows it: as one draft, or as two with story between them."""

from collections.abc import Sequence

from pbp.dice import marks
from pbp.host.outbox import drafts, states, tags
from pbp.host.session import Session
from pbp.post import Post
from pbp.render.layout import STORY, Passage, fits
from pbp.store.rows import CallRow, OutboxRow, PostState


def parts_of(row: OutboxRow) -> tuple[list[Passage], list[Passage]]:
    """Give what the draft tells, and the call that it then makes."""
    passages = drafts.passages_of([row])
    told = [passage for passage in passages if passage.tag != tags.CALL]
    return told, passages[len(told) :]


def tells_a_result(passages: Sequence[Passage]) -> bool:
    """A line that only says whose post was taken is no result to tell a story round."""
    return any(each.tag not in (None, tags.TAKEN, tags.AGAIN, tags.CALL) for each in passages)


def hides_whose_opening(told: Sequence[Passage], call: CallRow, early: Sequence[Post]) -> bool:
    """Say whether one post would put the opening under a roll's trip, on a board without IDs.

    Nothing would then tie it to the GM's later posts, and the GM could disown the first roll.
    """
    is_signed_once = call.dice in marks.WITH_TRIP and not any(post.poster for post in early)
    return is_signed_once and any(marks.opening(each.text) for each in told)


def is_joined(row: OutboxRow) -> bool:
    return row.state is PostState.DRAFT and row.call is not None and all(parts_of(row))


def _is_a_bare_result(row: OutboxRow) -> bool:
    is_the_gms = any(tag == STORY or tags.drafted_call_of(tag) for _, tag in row.passages)
    return row.state is PostState.DRAFT and not (is_the_gms or parts_of(row)[1])


def call_after(session: Session, result: OutboxRow) -> OutboxRow | None:
    """Give the draft that comes right after this result, if that makes the next call."""
    rows = session.store.unsent()
    following = dict(zip((row.id for row in rows), rows[1:], strict=False)).get(result.id)
    is_a_call = following and following.call and following.state is PostState.DRAFT
    return following if is_a_call and _is_a_bare_result(result) else None


def split(session: Session, row: OutboxRow) -> None:
    """The call keeps the draft's serial, so a copy of the whole that is pasted still opens it."""
    told, call = parts_of(row)
    result = drafts.add(session, told)
    result.ahead_of = row.id
    row.passages, row.copied = [(each.text, each.tag) for each in call], False
    session.store.save(result)
    session.store.save(row)


def can_join(session: Session, result: OutboxRow) -> bool:
    call = call_after(session, result)
    if call is None or result.copied or call.copied:
        return False
    asked = session.store.rules_call()
    if asked and hides_whose_opening(drafts.passages_of([result]), asked, session.early_posts):
        return False
    return fits(drafts.passages_of([result, call]), session.thread.limits)


def join(session: Session, result: OutboxRow) -> None:
    if call := call_after(session, result):
        call.passages[:0] = result.passages
        session.store.save(call)
        states.withdraw(session, result)


def join_the_last(session: Session) -> None:
    """Join the call that has just been drafted to the results that still wait before it."""
    while (waiting := drafts.changeable(session)[-2:-1]) and can_join(session, waiting[0]):
        join(session, waiting[0])
