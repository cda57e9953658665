"""The GM says what a call's terms are: of one that was misread or missed, or of a new one."""

from dataclasses import replace

from pbp.anchors.calls.question import WrittenQuestion
from pbp.anchors.model.form import Form
from pbp.anchors.model.terms import Terms
from pbp.errors import BadInput
from pbp.games.call_text import Fields, corrected
from pbp.games.call_values import read_with_values
from pbp.games.terms_text import understood_with_times
from pbp.host import outbox
from pbp.host.calls import deadlines, states
from pbp.host.calls.orders import directing_of
from pbp.host.calls.surroundings import gms_words
from pbp.host.calls.written import WrittenCall, draft_call
from pbp.host.outbox import story
from pbp.host.session import Session
from pbp.messages import Message
from pbp.post import Post
from pbp.store.rows import CallRow, CallState

PLAINEST = WrittenQuestion(Terms(), Form(text=True))


def set_terms(
    session: Session,
    words: str | None = None,
    post: int | None = None,
    question: int | None = None,
    **typed: str | None,
) -> Message:
    """Correct one question of the call in `post`, or with no post draft a new call.

    A post that was not taken for a call becomes one.
    """
    directing_of(session)
    wording, fields = session.file.wording, Fields(**typed)
    if post is None:
        asked = corrected(wording, PLAINEST, fields, session.thread.last + 1, session.books)
        asked = replace(asked, words=story.checked(words or ""))
        outbox.queue(session, [draft_call(session, [asked])])
        return Message("gm.understood", terms=understood_with_times(wording, asked))
    row, questions = _call_in(session, post)
    index = (question or 1) - 1
    if index > len(questions):
        raise BadInput("gm.no_such_question", post=post, questions=len(questions))
    asked = corrected(wording, [*questions, PLAINEST][index], fields, post, session.books)
    if [asked.keep] != [each.keep for each in questions[index : index + 1]] and row.result:
        row.result = [*row.result, ""]  # so that the same result is told, and kept, anew
    if row.questions and index < len(questions):
        deadlines.retime(session, row, questions[index].terms, asked.terms)
    questions[index : index + 1] = [asked]
    row.questions, row.problem, row.leftover = questions, None, None
    row.rulings = replace(row.rulings, chosen={}, ends=None)
    row.result = row.result or []
    if row.state is CallState.SETTLED:
        session.store.save(row)
    else:
        states.enter(session, row, CallState.OPEN)
    terms = understood_with_times(wording, asked)
    session.journal("ruling", place=row.place, terms=terms)
    session.surroundings = None
    WrittenCall(session, row).advance(session.now)
    return Message("gm.understood", terms=terms)


def questions_to_correct(session: Session, row: CallRow, post: Post) -> list[WrittenQuestion]:
    """The stored questions, or else the best reading that there is of the post."""
    if row.questions:
        return list(row.questions)
    [own] = gms_words(session, [post], [post.number])
    said = read_with_values(session.books, own.body, own.number, session.entry.thread.key)
    listed = [replace(PLAINEST, wanted=Form(), options=each.labels) for each in said.lists[-1:]]
    return [*(said.questions or said.guess or listed or [PLAINEST])]


def _call_in(session: Session, number: int) -> tuple[CallRow, list[WrittenQuestion]]:
    thread = session.thread
    post = session.store.post(thread, number)
    if post is None or post.deleted:
        raise BadInput("gm.no_post_to_call", post=number)
    rows = (row for row in session.store.written_from(thread, number) if row.post == number)
    rows = (row for row in rows if row.state is not CallState.WITHDRAWN)
    new = CallRow(thread.id or 0, f"post{number}", written=True, post=number, opened_at=session.now)
    row = next(rows, new)
    return row, questions_to_correct(session, row, post)
