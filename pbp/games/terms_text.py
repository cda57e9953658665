"""Saying in words what a call's terms are, and how a written call was understood."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta, tzinfo

from pbp.anchors.calls.question import WrittenQuestion
from pbp.anchors.language.times import Day, Moment
from pbp.anchors.model.die import Source
from pbp.anchors.model.table import Row
from pbp.anchors.model.terms import Terms
from pbp.anchors.resolver import Settlement
from pbp.anchors.written_calls import Written
from pbp.render.wording import Wording


def anchor_text(wording: Wording, terms: Terms) -> str:
    """Put terms into words that `read_call` reads back as the same."""
    seconds = int((terms.lasts or timedelta()).total_seconds())
    return wording.say(
        "part.anchor",
        method=str(terms.method),
        first=min(terms.targets, default=None),
        last=max(terms.targets, default=None),
        scattered=() if terms.in_a_row else terms.targets,
        votes=terms.votes,
        near=terms.near,
        length=length_text(wording, seconds) if seconds else "",
        die=die_name(wording, terms),
        no_repeat=terms.no_repeat,
        runoff=terms.runoff,
    ).strip()


def length_text(wording: Wording, seconds: int) -> str:
    unit = next(unit for unit in (3600, 60, 1) if seconds % unit == 0)
    return wording.say("part.length", amount=seconds // unit, unit=unit)


def die_name(wording: Wording, terms: Terms) -> str:
    die = terms.die
    if die and die.source is Source.BOARD and die.sides:
        return f"{die.count}d{die.sides}"
    return wording.word(die.source, "die") if die else ""


def _clock(moment: datetime | None, stamped: datetime | None, zone: tzinfo | None) -> str:
    """Write a time of day, with its date if that is not the call's."""
    if not (moment and stamped):
        return ""
    local = moment.astimezone(zone)
    same_day = local.date() == stamped.astimezone(zone).date()
    return f"{local:%H:%M:%S}" if same_day else f"{local.month}/{local.day} {local:%H:%M:%S}"


def understood(wording: Wording, question: WrittenQuestion, post: int | None = None) -> str:
    """Say in one line what the question asks, and how it is decided. `post` is its call's."""
    terms = question.terms
    aims = () if post is None or terms.since else [post + offset for offset in terms.targets]
    form, rows = question.form, question.table.rows if question.table else ()
    return wording.say(
        "tally.understood",
        anchor=anchor_text(wording, terms),
        posts=sorted({*aims[:1], *aims[-1:]}),
        tie=terms.tie,
        tie_break=terms.tie_break,
        options=question.options,
        rows=[row_text(wording, row) for row in rows],
        modifiers=question.modifiers,
        numbers=form.stated_range,
        words=form.text and not form.any_post,
        barred=form.barred,
        ranks=question.terms.ranks,
    ) + (wording.say("tally.kept", target=question.keep) if question.keep else "")


def understood_with_times(
    wording: Wording, question: WrittenQuestion, post: int | None = None
) -> str:
    """Say the same where no heading goes on to give the times that the call opens and closes."""
    return " ".join([*times_text(wording, question.terms), understood(wording, question, post)])


def row_text(wording: Wording, row: Row) -> str:
    """Write a row so that it is read back as the same."""
    return wording.say("part.row", row=row)


def problem_text(wording: Wording, written: Written) -> str:
    problem = wording.word(written.problem or "none", "problem")
    return wording.say("tally.unclear", problem=problem, words=written.leftover)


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
                terms=understood(wording, question, written.post.number),
                opens=_clock(call.opens, stamped, zone),
                closes=_clock(call.closes, stamped, zone),
                status=str(settlement.status),
                held=settlement.held and settlement.held.number,
            )
        )
    return headings


def times_text(wording: Wording, terms: Terms) -> Iterator[str]:
    until = terms.until and Moment(terms.until, terms.until_day)
    for name, moment in (("since", terms.since), ("until", until)):
        if moment:
            clock, day = moment.clock, moment.day or Day()
            hour = clock.hour + 24 * day.overnight
            shown = f"{hour:02}:{clock:%M:%S}".removesuffix(":00")
            # A bare 9:00 that is posted in the evening would be read as 21:00.
            morning = moment.day is not None and 0 < hour < 12
            at = wording.say("part.moment", day=day, clock=shown, morning=morning)
            yield wording.say(f"part.{name}", at=at)
