"""An answered roll stands, even if its call has been withdrawn.

However a call comes to end without a roll, its key is drafted as void. A reader may answer before
that, or until the void is posted. So each void is held against the thread, as `pbp verify` will
hold it, until it is found there, and it gives way to a proof if somebody has answered.
"""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from pbp.anchors.model.form import Kind
from pbp.dice import keys, marks
from pbp.dice.keys import Key
from pbp.dice.marks import Turn, Void
from pbp.host import outbox
from pbp.host.calls.authorship import the_gm
from pbp.host.calls.proving import prove
from pbp.host.calls.recall import withdraw_call
from pbp.host.outbox import tags
from pbp.host.play import ResultPost, carry_on
from pbp.host.session import Session
from pbp.messages import Message
from pbp.post import Post
from pbp.render.layout import Passage
from pbp.store.rows import CallRow, CallState, OutboxRow
from pbp.verify import plain
from pbp.verify.ledger import keys_shown_in
from pbp.verify.plain import PostedCall
from pbp_engine.asks import Answer


class Answered(NamedTuple):
    call: PostedCall
    below: list[Post]
    answer: plain.Answer
    row: CallRow | None


def answer_to(session: Session, key: Key) -> Answered | None:
    """The answer that the key's call got in this thread while the key was secret."""
    digest, thread, gm = keys.digest(key), session.thread, the_gm(session)
    drafts = [row for row in session.store.posts_calling(digest, thread) if row.thread == thread.id]
    first = min((row for row in drafts if row.post), key=lambda row: row.post or 0, default=None)
    posts = session.store.posts(thread, (first and first.post) or 0)
    secret = [*takewhile(lambda post: key not in keys_shown_in(post), posts)]
    for index, post in enumerate(secret):
        terms = marks.call_for(digest, post.body)
        if terms and (gm.wrote(post) or post.trip in keys.trips_of(key)):
            call, below = PostedCall(post, terms), secret[index + 1 :]
            answer = plain.owed(call.answers(below))
            row = session.store.call(first.call) if first and first.call else None
            return Answered(call, below, answer, row) if answer else None
    return None


def honour_answers(session: Session, found: Iterable[OutboxRow] = ()) -> None:
    """Prove what was answered among the voids that wait to go out, and those just `found`."""
    if session.row.restored:  # the thread has most of those drafts already
        return
    for void in _voids_in(found):
        _honour(session, void)
    tried: set[Void] = set()
    # A roll that stands may withdraw the call after it, and so draft another void.
    while left := [void for void in _voids_in(outbox.changeable(session)) if void not in tried]:
        tried.add(left[0])
        _honour(session, left[0])


def prove_uncovered_answers(session: Session) -> None:
    """A deletion can leave a late answer as the first under a void. Play is long past its roll."""
    for void in _voids_in(session.store.posted_in(session.thread)):
        _honour(session, void, in_time=False)


def _voids_in(rows: Iterable[OutboxRow]) -> list[Void]:
    reveals = (mark for row in rows for mark in marks.reveals(row.text))
    return [mark for mark in reveals if isinstance(mark, Void) and not mark.thread]


def _honour(session: Session, void: Void, *, in_time: bool = True) -> None:
    answered = answer_to(session, void.key)
    if answered is None or session.store.has_proof_of(void.key):
        return
    call, below, answer, row = answered
    proven = prove(session, call, below, answer.post, answer.posted, void.key, void.next)
    place = row.roll if row and in_time else None
    stands = place is not None and session.store.answer(place) is None
    # Its writer was told that the post was taken, and chose something that needs no roll.
    taken = row and row.state is CallState.SETTLED and row.decided == answer.post.number
    lead = [session.notice("stands"), proven.told] if stands else []
    lead = [] if taken else lead or [session.notice("unused", post=answer.post.number)]
    cue = [Passage(Turn.RULING.mark)] if stands and not taken else []
    if not outbox.substitute(session, str(void), [*lead, *proven.checks, *cue]):
        outbox.say_first(session, *lead, *proven.checks, *cue)
    session.journal("answered_void", call=call.post.number, post=answer.post.number, used=stands)
    if place and row and stands:
        if not taken:
            session.alert(Message("alert.roll_stands", post=answer.post.number))
        _play_on(session, row, answer.post, {place: proven.answer})


def _play_on(session: Session, row: CallRow, post: Post, roll: dict[str, Answer]) -> None:
    """The roll waits at its place, unless play is there now. Then the whole post is taken."""
    before = session.progress()
    question = before.question
    if question is None or question.roll is None or question.roll.place not in roll:
        session.store.put_answers(roll)
        return
    answers: dict[str, Answer] = {}
    if question.place == row.place:
        asking = session.asking(before, row)
        if (reading := asking.read(post.body)).kind is Kind.ANSWER:
            answers = asking.answers(reading)
    superseded = _superseded(session)
    kept, _ = outbox.take_back(session, (tags.AGAIN,))
    result = ResultPost([*kept, *superseded], checks=withdraw_call(session))
    carry_on(session, before, answers | roll, result)


def _superseded(session: Session) -> Sequence[Passage]:
    call = session.store.rules_call()
    return [session.notice("superseded", call=call.post)] if call and call.post else []
