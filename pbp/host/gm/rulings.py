"""A GM's rulings on an open call."""

from dataclasses import replace
from datetime import timedelta

from pbp.anchors.model.form import Kind
from pbp.anchors.resolver import Settlement, Status
from pbp.errors import BadInput, Failure
from pbp.host import outbox
from pbp.host.calls import deadlines
from pbp.host.calls.open_call import Case, close_call
from pbp.host.calls.settling import case_of, count_now, settle_call
from pbp.host.play import Result, call_again, carry_on, void_key
from pbp.host.session import Session
from pbp.post import Post
from pbp.store.rows import CallRow
from pbp_engine.message import Illegal


def call_to_rule_on(session: Session, number: int | None = None) -> CallRow:
    """The one in post `number`. By default, one that waits for the GM, or else the latest."""
    calls, name = session.store.open_calls(), session.entry.name
    if number is not None and (named := [call for call in calls if call.post == number]):
        return named[0]
    if number is not None:
        raise BadInput(
            f"no call is open in post {number}; `pbp gm {name} show` lists those that are"
        )
    if calls:
        return next((call for call in calls if call.hold), calls[-1])
    if session.row.closed:
        raise Failure(f"{name} is closed for the night; open it with `pbp gm {name} resume`")
    raise Failure(f"{name} has no open question")


def _posted(session: Session, number: int | None) -> CallRow:
    call = call_to_rule_on(session, number)
    if call.post is None:
        raise Failure("no call is open in the thread, so no post can answer")
    if call.hold == "unclear":
        raise Failure(f"post {call.post} is no clear call; write it again, or `dismiss` it")
    return call


def not_paused(session: Session) -> None:
    if session.row.paused:
        raise Failure("it is paused, so an answer may be waiting unread; `resume` it first")


def _post_under(session: Session, call: CallRow, number: int) -> Post:
    if session.file.game.seats:
        raise Failure("an order is dealt with as it is read; give it yourself, with `rule ORDER`")
    posts = session.store.posts(session.thread, max(number, (call.post or 0) + 1))
    if not posts or posts[0].number != number or posts[0].deleted:
        raise BadInput(f"post {number} is not one that has been read under the call, {call.post}")
    return posts[0]


def _in_question(settlements: list[Settlement], number: int | None) -> Settlement:
    """Of a call's questions, the one that a ruling on this post is about."""

    def urgency(each: Settlement) -> tuple[bool, ...]:
        held = each.held is not None and number in (None, each.held.number)
        tied = each.status is Status.TIED
        named = number is not None and number - each.call.post.number in each.call.terms.targets
        return held, tied, named, each.status is not Status.DECIDED

    return max(settlements, key=urgency)


def rule(
    session: Session, answer: str | None, number: int | None = None, call: int | None = None
) -> None:
    """Answer the GM's own ask, break a tie, or say what a post means: by default the ambiguous one.

    With none of these to rule on, the answer is the GM's in the thread's stead.
    """
    row = call_to_rule_on(session, call)
    if number is None and row.hold not in ("ambiguous", "tied", "unclear"):
        _answer_as_gm(session, row, answer)
        return
    row = _posted(session, call)
    case = case_of(session, row)
    question = _in_question(case.settle(row.held_at), number)
    index, terms = question.call.index, question.call.terms
    if number is None and question.status is Status.TIED:
        number, answer = _one_of_the_tied(case, question, answer), None
    post = _post_under(session, row, (row.held_post or 0) if number is None else number)
    reading = case.read(index, replace(post, body=answer or post.body))
    # Without words, a post that agrees with another is taken for what that one says.
    if reading.kind is not Kind.ANSWER and not (reading.kind is Kind.SAME_AS and not answer):
        raise Illegal(
            f"{answer or post.body[:40]!r} is no clear answer ({reading.kind}); "
            "write what the post means, the way a player would"
        )
    row.rulings.meant.pop(post.number, None)
    if answer or not (terms.one_post or number):
        row.rulings.meant[post.number] = answer or post.body
    if terms.one_post or (number and not answer):
        row.rulings.chosen[index] = post.number
    verdict = next(v for v in case.settle(row.held_at)[index].verdicts if v.post == post.number)
    if verdict.reason != "ruled":
        raise Illegal(f"post {post.number} cannot count even so ({verdict.reason or verdict.kind})")
    session.store.save(row)
    session.journal("ruling", place=row.place, post=post.number, answer=answer)
    settle_call(session, row)


def _one_of_the_tied(case: Case, question: Settlement, answer: str | None) -> int:
    first = question.tied[0]
    wanted = replace(
        first, reading=case.read(question.call.index, replace(first.post, body=answer or ""))
    )
    for ballot in question.tied:
        if answer and wanted.reading.kind is Kind.ANSWER and ballot.choice == wanted.choice:
            return ballot.post.number
    posts = ", ".join(str(ballot.post.number) for ballot in question.tied)
    raise Illegal(f"give one of the answers that tied, or with --post one of their posts: {posts}")


def _answer_as_gm(session: Session, call: CallRow, answer: str | None) -> None:
    gm = f"pbp gm {session.entry.name}"
    if call.written:
        raise Illegal(f"name the post to take with --post, or drop the call with `{gm} dismiss`")
    if answer is None:
        raise Illegal(f"give an answer; `{gm} show` has the question")
    progress = session.progress()
    answers, result = session.asking(progress, call).ruling(answer), Result()
    if not call.for_gm:
        kept, _ = outbox.take_back(session, ())
        result = Result([*kept, session.notice("answered_by_gm")], checks=void_key(session, call))
    close_call(session, call)
    session.journal("ruling", place=call.place, answers=answers)
    carry_on(session, progress, answers, result)


def rule_out(session: Session, number: int | None = None, call: int | None = None) -> None:
    """Pass over a post, by default the ambiguous one."""
    row = call_to_rule_on(session, call)
    if number is None and row.hold != "ambiguous":
        raise Illegal("no post is ambiguous; name the one to pass over with --post")
    row = _posted(session, call)
    post = _post_under(session, row, (row.held_post or 0) if number is None else number)
    row.rulings.meant[post.number] = None
    session.store.save(row)
    session.journal("ruling", place=row.place, ruled_out=post.number)
    settle_call(session, row)


def count(session: Session, call: int | None = None) -> None:
    """Close a vote with the ballots so far."""
    not_paused(session)
    row = _posted(session, call)
    if not count_now(session, row):
        raise Failure(f"nobody has answered post {row.post} yet, so there is nothing to count")


def extend(session: Session, length: timedelta, call: int | None = None) -> None:
    row = _posted(session, call)
    deadlines.extend(session, row, length)
    settle_call(session, row)


def dismiss(session: Session, call: int | None = None) -> None:
    """Forget a call that the GM wrote, or a post that was taken for one."""
    row = call_to_rule_on(session, call)
    if not row.written:
        raise Failure("the rules need an answer to this call; `rule`, `recall` or `undo` it")
    close_call(session, row)
    session.journal("withdrawal", place=row.place, post=row.post)


def recall(session: Session) -> None:
    not_paused(session)
    call = session.store.open_call() or call_to_rule_on(session)
    if call.written:
        raise Failure("you wrote this call; replace it by posting another, with 再安価 or 재앵커")
    if call.for_gm:
        raise Failure("the open question is yours, not the thread's; answer it with `rule`")
    call_again(session, session.notice("called_again"))
