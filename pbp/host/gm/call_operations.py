"""The GM rules on an open call, or counts, extends, dismisses or recalls it."""

from dataclasses import replace
from datetime import timedelta

from pbp.anchors.model.form import Kind
from pbp.anchors.resolver import Settlement, Status
from pbp.errors import BadInput, Failure
from pbp.host.calls import deadlines
from pbp.host.calls.kinds import call_of, open_calls
from pbp.host.calls.open_call import OpenCall
from pbp.host.calls.written import WrittenCall
from pbp.host.gm import differences
from pbp.host.gm.past_calls import PastCall
from pbp.host.session import Session
from pbp.store.rows import CallRow, CallState

_NEAREST = 20
_ASIDE = (Kind.EARLY, Kind.LATE, Kind.OTHER_QUESTION)


def no_open_call(session: Session) -> Failure:
    if session.row.closed:
        return Failure("gm.closed_for_the_night", campaign=session.entry.name)
    return Failure("gm.no_open_question", campaign=session.entry.name)


def refuse_if_paused(session: Session) -> None:
    if session.row.paused:
        raise Failure("gm.resume_first")


def _call_at(session: Session, post: int | None) -> OpenCall:
    """The call in this post. By default, one that waits for the GM, or else the latest."""
    calls = open_calls(session)
    if post is not None:
        if named := next((call for call in calls if call.row.post == post), None):
            return named
        raise BadInput("gm.no_call_there", post=post, campaign=session.entry.name)
    if not calls:
        raise no_open_call(session)
    # In the order of `needs`, so that a bare `rule` is about the first that the GM was told of.
    held = [call for call in calls if call.row.state.is_held]
    return min(
        held,
        key=lambda call: not call.row.state.holds_an_answer,
        default=max(calls, key=lambda call: call.row.id or 0),
    )


def _call_over(session: Session, post: int | None, number: int | None) -> OpenCall:
    """The call, open or settled, that is in `post`, or else that judges post `number`."""
    if session.file.game.seats or (post is None and number is None):
        return _call_at(session, post)
    rows = session.store.calls_in(session.thread)
    rows = [row for row in rows if row.post is not None and row.state is not CallState.WITHDRAWN]
    if post is None:
        above = [row for row in rows if (row.post or 0) < (number or 0)][::-1][:_NEAREST]
        row = max(above, key=lambda row: _claim(session, row, number), default=None)
    else:
        row = next((row for row in reversed(rows) if row.post == post), None)
    if row is None or row.state.is_open or number is None:
        return _call_at(session, row.post if row else post)
    if row.written and not row.questions:
        raise Failure("gm.call_is_unclear", post=row.post)
    return WrittenCall(session, row) if row.written else PastCall(session, row)


def _claim(session: Session, row: CallRow, number: int | None) -> tuple[bool, ...]:
    verdict = next((v.kind for v in session.store.verdicts(row) if v.post == number), Kind.LATE)
    return row.held_post == number, verdict not in _ASIDE, row.state.is_open


def _posted(call: OpenCall) -> OpenCall:
    if call.row.post is None:
        raise Failure("gm.call_not_posted")
    if call.row.state is CallState.UNCLEAR:
        raise Failure("gm.call_is_unclear", post=call.row.post)
    return call


def _in_question(settlements: list[Settlement], number: int | None) -> Settlement:
    """The one among a call's questions that a ruling on this post is about."""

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
    ruled = _call_over(session, call, number)
    row = ruled.row
    if number is None and not (row.state.holds_an_answer or row.state is CallState.UNCLEAR):
        ruled.answer_as_gm(answer)
        return
    post = _take(ruled, answer, number)
    session.store.save(row)
    session.journal("ruling", place=row.place, post=post, answer=answer)
    ruled.advance()


def _take(ruled: OpenCall, answer: str | None, number: int | None) -> int:
    """Add the ruling to the call's row, without storing it. Gives the post that it is about."""
    row = ruled.row
    question = _in_question(_posted(ruled).settle(row.held_at), number)
    index, terms = question.call.index, question.call.terms
    if number is None and question.status is Status.TIED:
        number, answer = _one_of_the_tied(ruled, question, answer), None
    post = ruled.post_to_rule_on((row.held_post or 0) if number is None else number)
    reading = ruled.read(index, replace(post, body=answer or post.body))
    # Without words, a post that agrees with another is taken for what that one says.
    if reading.kind is not Kind.ANSWER and not (reading.kind is Kind.SAME_AS and not answer):
        raise BadInput("gm.no_clear_answer", typed=answer or post.body[:40], verdict=reading.kind)
    ruled.refuse_to_change_a_roll(post, reading)
    row.rulings.meant.pop(post.number, None)
    if answer or not (terms.one_post or number):
        row.rulings.meant[post.number] = answer or post.body
    if terms.one_post or (number and not answer):
        row.rulings.chosen[index] = post.number
    verdict = next(v for v in ruled.settle(row.held_at)[index].verdicts if v.post == post.number)
    if verdict.reason != "ruled":
        raise BadInput(
            "gm.cannot_count", post=post.number, reason=verdict.reason, verdict=verdict.kind
        )
    return post.number


def _one_of_the_tied(call: OpenCall, question: Settlement, answer: str | None) -> int:
    first = question.tied[0]
    wanted = replace(
        first, reading=call.read(question.call.index, replace(first.post, body=answer or ""))
    )
    for ballot in question.tied:
        if answer and wanted.reading.kind is Kind.ANSWER and ballot.choice == wanted.choice:
            return ballot.post.number
    raise BadInput("gm.give_a_tied_answer", posts=[ballot.post.number for ballot in question.tied])


def rule_out(session: Session, number: int | None = None, call: int | None = None) -> None:
    """Pass over a post, by default the ambiguous one."""
    ruled = _call_over(session, call, number)
    post = _pass_over(ruled, number)
    session.store.save(ruled.row)
    session.journal("ruling", place=ruled.row.place, ruled_out=post)
    ruled.advance()


def _pass_over(ruled: OpenCall, number: int | None) -> int:
    row = ruled.row
    if number is None and row.state is not CallState.AMBIGUOUS:
        raise BadInput("gm.none_is_ambiguous")
    post = _posted(ruled).post_to_rule_on((row.held_post or 0) if number is None else number)
    ruled.refuse_to_change_a_roll(post, None)
    row.rulings.meant[post.number] = None
    row.rulings.chosen = {at: n for at, n in row.rulings.chosen.items() if n != post.number}
    return post.number


def rule_again(session: Session, number: int, call: int, answer: str | None, out: bool) -> None:
    if out:
        rule_out(session, number, call)
    else:
        rule(session, answer, number, call)


def changes_of_ruling(
    session: Session, number: int, call: int, answer: str | None, out: bool
) -> list[str]:
    """What a ruling on a settled call of the bot's would change in the game."""
    ruled = _call_over(session, call, number)
    if out:
        _pass_over(ruled, number)
    else:
        _take(ruled, answer, number)
    if ruled.row.written or ruled.row.state.is_open:
        return []
    return differences.difference(session, PastCall(session, ruled.row).proposal())


def count(session: Session, call: int | None = None) -> None:
    """Close a vote with the ballots so far."""
    refuse_if_paused(session)
    if not (counted := _posted(_call_at(session, call))).count_now():
        raise Failure("gm.nothing_to_count", post=counted.row.post)


def extend(session: Session, length: timedelta, call: int | None = None) -> None:
    deadlines.extend(extended := _posted(_call_at(session, call)), length)
    extended.advance()


def dismiss(session: Session, call: int | None = None) -> None:
    """Forget a call that the GM wrote, or a post that was taken for one."""
    _call_at(session, call).dismiss()


def recall(session: Session) -> None:
    refuse_if_paused(session)
    row = session.store.rules_call()
    (call_of(session, row) if row else _call_at(session, None)).recall()
