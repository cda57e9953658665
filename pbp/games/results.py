"""Saying how a call came out, in words that are ready to post."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from pbp.anchors.answers.corrections import without_apology
from pbp.anchors.calls.options import ALPHABETS
from pbp.anchors.calls.question import WrittenQuestion
from pbp.anchors.model.die import PostDie, Source, board_dice
from pbp.anchors.model.form import Kind, Reading
from pbp.anchors.model.table import Modifier, modified
from pbp.anchors.model.terms import Method
from pbp.anchors.resolver import Settlement, Status, Verdict
from pbp.anchors.votes import Ballot, number_before_carrying, winning_ballot
from pbp.anchors.written_calls import Written, merged_verdicts
from pbp.games.terms_text import die_name
from pbp.render.wording import Wording
from pbp_engine.chance import is_doubles
from pbp_engine.expressions.terms import HIDDEN

_MOST_NOTES = 4
"""Only so many passed-over posts get a note, so that a flood does not make the bot flood."""
_MOST_PILES = 8
_IN_QUOTES = re.compile(r"\A[「『]([^「」『』]+)[」』]\Z")
_ANCHOR = re.compile(r">>([0-9]+)")
_CARRIED = re.compile(r">>(-[0-9]+)")
_NOTES = {Kind.RULED_OUT: "ruled_out", Kind.REPEAT_WINNER: "repeat_winner"}
_REASONS = {Kind.AMBIGUOUS: "unsure", Kind.NOT_OFFERED: "not_offered", Kind.NOT_AN_ANSWER: "talk"}


class BallotView(NamedTuple):
    """A result's template sees a ballot as this."""

    post: int
    answer: str
    votes: int
    die: str


def shows_doubles(die: PostDie, value: int) -> bool:
    """Say whether the value is ゾロ目, which many threads reward."""
    return die.source is not Source.BOARD and die.top == 100 and is_doubles(value)


def _with_terms(wording: Wording, bare: int, modifiers: Sequence[Modifier]) -> str:
    """Show each modifier that applies, and what the die comes to."""
    terms = [each for each in modifiers if each.applies(bare)]
    value = HIDDEN if any(each.secret for each in terms) else modified(bare, terms)
    return wording.say("result.modified", terms=terms, value=value) if terms else ""


def outcome_lines(
    wording: Wording,
    settlement: Settlement,
    describe: Callable[[Reading], str],
    label: str = "",
    modifiers: Sequence[Modifier] = (),
) -> list[str]:
    """Tell one question's outcome, or where it stands, with the remarks that it needs."""
    terms = settlement.call.terms

    def shown(ballot: Ballot, votes: int = 1) -> BallotView:
        value = ballot.reading.die
        die = ""
        if terms.die and value is not None:
            name, doubles = die_name(wording, terms), shows_doubles(terms.die, value)
            die = wording.say("result.die", name=name, value=value, doubles=doubles)
            die += _with_terms(wording, value, modifiers)
        return BallotView(ballot.post.number, describe(ballot.reading), votes, die)

    taken = [shown(ballot) for ballot in settlement.taken]
    piles = [shown(winning_ballot(pile), len(pile)) for pile in settlement.piles]
    facts = {
        "label": label,
        "method": str(terms.method),
        "taken": taken,
        "piles": piles[:_MOST_PILES],
    }
    if terms.method is Method.TOTAL:
        parts = terms_of_total(settlement)
        total = wording.say("result.total", **facts, terms=parts)
        lines = [total + _with_terms(wording, sum(parts), modifiers)]
    else:
        name = "take" if terms.method.takes else "vote" if terms.method.votes else "contest"
        lines = [wording.say(f"result.{name}", **facts, more=len(piles[_MOST_PILES:]))]
    counted = [*settlement.taken, *(ballot for pile in settlement.piles for ballot in pile)]
    from_board = terms.die and terms.die.source is Source.BOARD
    racing = terms.method is Method.FIRST_TO
    votes = len(settlement.piles[0] if racing and settlement.piles else settlement.ballots)
    remarks = {
        "first_of_tied": settlement.broken_by == "first",
        "die_broke_tie": settlement.broken_by == "die",
        "gm_broke_tie": settlement.broken_by == "gm",
        "short_of_count": settlement.taken and terms.votes > votes,
        "tied": settlement.status is Status.TIED,
        "without_ids": terms.method.votes and any(b.post.poster is None for b in counted),
        "unchecked_dice": from_board and not all(board_dice(b.post) for b in counted),
    }
    lines += [wording.say(f"result.{name}", **facts) for name, due in remarks.items() if due]
    return [_CARRIED.sub(partial(_in_the_last_thread, wording), line) for line in lines if line]


def from_the_last_thread(wording: Wording, line: str) -> str:
    """Rewrite a line's anchors for the next thread."""
    return _ANCHOR.sub(partial(_in_the_last_thread, wording), line)


def _in_the_last_thread(wording: Wording, anchor: re.Match[str]) -> str:
    return wording.say("notice.post_before", post=number_before_carrying(int(anchor[1])))


def terms_of_total(settlement: Settlement) -> list[int]:
    return [settlement.call.terms.bare_value(b.reading) or 0 for b in settlement.taken]


def note_on(wording: Wording, verdict: Verdict, *, sliding: bool) -> str | None:
    """Say why a post was passed over, unless its writer only meant to pass."""
    if verdict.kind in _NOTES:
        return wording.say(f"notice.{_NOTES[verdict.kind]}", **vars(verdict), sliding=sliding)
    if verdict.kind in _REASONS or verdict.reason == "corrected":
        facts = vars(verdict) | {"reason": verdict.reason or _REASONS[verdict.kind]}
        return wording.say(
            "notice.passed_over", **facts, sliding=sliding and verdict.kind in _REASONS
        )
    return None


def notes(wording: Wording, settlements: Sequence[Settlement]) -> list[str]:
    """Name the posts that were passed over or ruled on, so that their writers need not guess."""
    sliding = all(each.call.terms.method.takes for each in settlements)
    # Under a call with no targets, people go on talking, and that takes nobody's place.
    aimed = all(each.call.terms.targets for each in settlements)
    held = {each.held.number for each in settlements if each.held}
    # The outcome itself says that the GM broke a tie.
    told = {each.taken[0].post.number for each in settlements if each.broken_by == "gm"}
    verdicts = [v for v in merged_verdicts(settlements) if v.post not in held | told]
    ruled = [wording.say("notice.ruled", post=v.post) for v in verdicts if v.reason == "ruled"]
    echoes = (b for each in settlements if sliding for b in each.taken if b.reading.same_as)
    ruled += {
        wording.say("notice.same_as", post=b.post.number, other=b.reading.same_as): None
        for b in echoes
    }
    talk = [v for v in verdicts if v.kind is Kind.NOT_AN_ANSWER and aimed]
    others = [v for v in verdicts if v.kind is not Kind.NOT_AN_ANSWER]
    passed = [
        (v.post, note) for v in (*others, *talk) if (note := note_on(wording, v, sliding=sliding))
    ]
    rest = passed[_MOST_NOTES:]
    more = [wording.say("notice.more_passed_over", posts=sorted(post for post, _ in rest))] * bool(
        rest
    )
    return [*(note for _, note in sorted(passed[:_MOST_NOTES])), *more, *ruled]


def answer_text(wording: Wording, question: WrittenQuestion, reading: Reading) -> str:
    """Word an answer, with the row of the call's table that its die brings."""
    bare = question.terms.bare_value(reading)
    row = None if question.terms.method is Method.TOTAL else question.row(bare)
    said = _said(wording, question, reading)
    return " ".join(filter(None, [said, row and wording.say("result.words", text=row)]))


def _said(wording: Wording, question: WrittenQuestion, reading: Reading) -> str:
    if reading.option:
        number = int(reading.option)
        label = reading.text or question.options[number]
        if question.marks == "numbers":
            return wording.say("result.option", number=number, label=label)
        letter = ALPHABETS.get(question.marks, "")[number - 1 : number]
        return letter + wording.say("result.words", text=label)
    if reading.number is not None and not reading.text:
        return str(reading.number)
    die = question.terms.die
    shown = reading.text and not (question.form.any_post and die and die.source is not Source.BOARD)
    text = without_apology(reading.text or "")
    return wording.say("result.words", text=unquoted(text)) if shown else ""


def unquoted(text: str) -> str:
    return _IN_QUOTES.sub(r"\1", text)


class Ranked(NamedTuple):
    rank: int
    question: int
    ballot: Ballot
    value: int


def ranking(written: Written, settlements: Sequence[Settlement]) -> list[Ranked]:
    """Set the answers' dice against each other, the best first, once all of them are in."""
    pairs = [*zip(written.questions, settlements, strict=True)]
    order = next((q.terms.ranks for q, _ in pairs if q.terms.ranks), None)
    if order is None or any(each.status is not Status.DECIDED for each in settlements):
        return []
    sign = 1 if order == "lowest" else -1
    sides = [
        (at, b, q.value(b.reading) or 0) for at, (q, each) in enumerate(pairs) for b in each.taken
    ]
    values = sorted(sign * value for *_, value in sides)
    ranked = (Ranked(values.index(sign * value) + 1, at, b, value) for at, b, value in sides)
    return sorted(ranked, key=lambda each: each.rank)


def _ranking_line(wording: Wording, written: Written, ranked: list[Ranked]) -> str:
    def name(each: Ranked) -> str:
        question, reading = written.questions[each.question], each.ballot.reading
        own = question.label if len(written.questions) > 1 else reading.text
        return own or f"#{number_before_carrying(each.ballot.post.number)}"

    def value(each: Ranked) -> int | str:
        modifiers = written.questions[each.question].modifiers
        return HIDDEN if any(modifier.secret for modifier in modifiers) else each.value

    places = [{"rank": each.rank, "name": name(each), "value": value(each)} for each in ranked]
    return wording.say("result.ranking", places=places)


def written_result(
    wording: Wording, written: Written, settlements: Sequence[Settlement]
) -> list[str]:
    """Tell the result of a hand-written call. It is empty until a question has got somewhere."""
    lines = []
    for number, (question, settlement) in enumerate(
        zip(written.questions, settlements, strict=True), 1
    ):
        if settlement.status is not Status.LAPSED and (settlement.taken or settlement.piles):
            label = question.label or (f"Q{number}" if len(settlements) > 1 else "")
            describe = partial(answer_text, wording, question)
            lines += outcome_lines(wording, settlement, describe, label, question.modifiers)
            if question.terms.method is Method.TOTAL and (
                row := question.row(sum(terms_of_total(settlement)))
            ):
                lines.append(wording.say("result.words", text=row))
    if ranked := ranking(written, settlements):
        lines.append(_ranking_line(wording, written, ranked))
    final = not any(each.status in (Status.OPEN, Status.AMBIGUOUS) for each in settlements)
    heading = wording.say("result.heading", call=written.post.number, final=final)
    return [heading, *lines, *notes(wording, settlements)] if lines else []
