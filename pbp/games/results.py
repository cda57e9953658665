"""Saying how a call came out, in words that are ready to post."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta, tzinfo
from functools import partial
from typing import NamedTuple

from pbp.anchors.calls.questions import WrittenQuestion
from pbp.anchors.model.die import PostDie, Source, board_dice
from pbp.anchors.model.form import Kind, Reading
from pbp.anchors.model.terms import Method, Terms
from pbp.anchors.resolver import Settlement, Status
from pbp.anchors.votes import Ballot, winning_ballot
from pbp.anchors.written_calls import Written, merged_verdicts
from pbp.render.wording import Wording

_MOST_NOTES = 4
"""Only so many passed-over posts get a note, so that a flood does not make the bot flood."""
_MOST_PILES = 8
_NOTES = {
    Kind.RULED_OUT: "ruled_out",
    Kind.AMBIGUOUS: "passed_over",
    Kind.REPEAT_WINNER: "repeat_winner",
}


class BallotView(NamedTuple):
    """A result's template sees a ballot as this."""

    post: int
    answer: str
    votes: int
    die: str


def anchor_text(wording: Wording, terms: Terms) -> str:
    """Put terms into words that `read_call` reads back as the same."""
    seconds = int((terms.lasts or timedelta()).total_seconds())
    return wording.say(
        "part.anchor",
        method=str(terms.method),
        first=min(terms.targets, default=None),
        last=max(terms.targets, default=None),
        votes=terms.votes,
        length=length_text(wording, seconds) if seconds else "",
        die=_die_name(wording, terms),
        no_repeat=terms.no_repeat,
        runoff=terms.runoff,
    ).strip()


def length_text(wording: Wording, seconds: int) -> str:
    unit = next(unit for unit in (3600, 60, 1) if seconds % unit == 0)
    return wording.say("part.length", amount=seconds // unit, unit=unit)


def _die_name(wording: Wording, terms: Terms) -> str:
    die = terms.die
    if die and die.source is Source.BOARD and die.sides:
        return f"{die.count}d{die.sides}"
    return wording.word(die.source, "die") if die else ""


def is_doubles(die: PostDie, value: int) -> bool:
    """Say whether the value is ゾロ目, which many threads reward."""
    one_digit = die.source in (Source.COMMA_DIGIT, Source.SECONDS, Source.BOARD)
    return not one_digit and value % 100 % 11 == 0


def outcome_lines(
    wording: Wording, settlement: Settlement, describe: Callable[[Reading], str], label: str = ""
) -> list[str]:
    """Tell one question's outcome, or where it stands, with the remarks that it needs."""
    terms = settlement.call.terms

    def shown(ballot: Ballot, votes: int = 1) -> BallotView:
        value = ballot.reading.die
        die = ""
        if terms.die and value is not None:
            name, doubles = _die_name(wording, terms), is_doubles(terms.die, value)
            die = wording.say("result.die", name=name, value=value, doubles=doubles)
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
        lines = [wording.say("result.total", **facts, terms=terms_of_total(settlement))]
    else:
        name = "take" if terms.method.takes else "vote" if terms.method.votes else "contest"
        lines = [wording.say(f"result.{name}", **facts, more=len(piles[_MOST_PILES:]))]
    counted = [*settlement.taken, *(ballot for pile in settlement.piles for ballot in pile)]
    from_board = terms.die and terms.die.source is Source.BOARD
    remarks = {
        "first_of_tied": settlement.broken_by == "first",
        "die_broke_tie": settlement.broken_by == "die",
        "gm_broke_tie": settlement.broken_by == "gm",
        "tied": settlement.status is Status.TIED,
        "without_ids": terms.method.votes and any(b.post.poster is None for b in counted),
        "unchecked_dice": from_board and not all(board_dice(b.post) for b in counted),
    }
    lines += [wording.say(f"result.{name}", **facts) for name, due in remarks.items() if due]
    return [line for line in lines if line]


def terms_of_total(settlement: Settlement) -> list[int]:
    die = settlement.call.terms.die
    return [(b.reading.die if die else b.reading.number) or 0 for b in settlement.taken]


def notes(wording: Wording, settlements: Sequence[Settlement]) -> list[str]:
    """Where a reader might have expected another outcome, the result says why."""
    sliding = all(each.call.terms.method.takes for each in settlements)
    held = {each.held.number for each in settlements if each.held}
    # The outcome itself says that the GM broke a tie.
    told = {each.taken[0].post.number for each in settlements if each.broken_by == "gm"}
    said, passed = [], 0
    for verdict in merged_verdicts(settlements):
        name = "passed_over" if verdict.reason == "typed_die" else _NOTES.get(verdict.kind)
        if verdict.reason == "ruled" and verdict.post not in told:
            said.append(wording.say("notice.ruled", post=verdict.post))
        elif name and verdict.post not in held and (passed := passed + 1) <= _MOST_NOTES:
            said.append(wording.say(f"notice.{name}", **vars(verdict), sliding=sliding))
    return said


def answer_text(wording: Wording, question: WrittenQuestion, reading: Reading) -> str:
    """Word an answer, with the row of the call's table that its die brings."""
    table, die = question.table, question.terms.die
    row = table.row_for(reading.die, die.top) if table and die and reading.die is not None else ""
    said = _said(wording, question, reading)
    return " ".join(filter(None, [said, row and wording.say("result.words", text=row)]))


def _said(wording: Wording, question: WrittenQuestion, reading: Reading) -> str:
    if reading.option:
        number = int(reading.option)
        label = reading.text or question.options[number]
        return wording.say("result.option", number=number, label=label)
    if reading.number is not None:
        return str(reading.number)
    if question.options and reading.die is not None:  # a table, whose last row may be 0
        row = question.options.get(reading.die) or question.options.get(reading.die % 10)
        return wording.say("result.words", text=row) if row else ""
    shown = reading.text and not (
        question.form.any_post
        and question.terms.die
        and question.terms.die.source is not Source.BOARD
    )
    return wording.say("result.words", text=reading.text) if shown else ""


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
            lines += outcome_lines(wording, settlement, describe, label)
    final = not any(each.status in (Status.OPEN, Status.AMBIGUOUS) for each in settlements)
    heading = wording.say("result.heading", call=written.post.number, final=final)
    return [heading, *lines, *notes(wording, settlements)] if lines else []


def _clock(moment: datetime | None, stamped: datetime | None, zone: tzinfo | None) -> str:
    """Write a time of day, with its date if that is not the call's."""
    if not (moment and stamped):
        return ""
    local = moment.astimezone(zone)
    same_day = local.date() == stamped.astimezone(zone).date()
    return f"{local:%H:%M:%S}" if same_day else f"{local.month}/{local.day} {local:%H:%M:%S}"


def headings_of(wording: Wording, written: Written, settlements: Sequence[Settlement]) -> list[str]:
    """Say how each question was understood, and how far it has got."""
    headings = []
    for question, settlement in zip(written.questions, settlements, strict=True):
        call, stamped = settlement.call, written.post.time
        zone = call.customs.zone or (stamped.tzinfo if stamped else None)
        headings.append(
            wording.say(
                "tally.question",
                label=question.label,
                terms=anchor_text(wording, call.terms),
                opens=_clock(call.opens, stamped, zone),
                closes=_clock(call.closes, stamped, zone),
                status=str(settlement.status),
                held=settlement.held and settlement.held.number,
            )
        )
    return headings
