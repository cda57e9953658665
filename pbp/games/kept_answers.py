"""Turning a call's settled answer into a change of the value that keeps it."""

import re

from pbp.anchors.answers.corrections import without_apology
from pbp.anchors.calls.question import WrittenQuestion
from pbp.anchors.model.table import modified
from pbp.anchors.model.terms import Method
from pbp.anchors.resolver import Settlement, Status
from pbp.anchors.votes import Ballot
from pbp.games.call_values import value_named
from pbp.games.results import terms_of_total, unquoted
from pbp.render.quoting import quote
from pbp_engine.books.changes import Change
from pbp_engine.books.sheets import Books
from pbp_engine.expressions.operations import LONGEST_TEXT, Value

_AFTER_A_QUOTE = re.compile(r"(?<=[」』])(?:で|でお願いします|だな|으?로)[!！。.]?\Z")


def _answer(question: WrittenQuestion, ballot: Ballot, *, as_a_number: bool) -> Value:
    reading = ballot.reading
    # In a contest of dice, a text gets the winner's words and a number the winning die.
    wants_the_die = as_a_number and question.terms.die and not question.form.quantity
    by_die = (question.terms.method.takes and question.form.any_post) or wants_the_die
    value = question.value(reading) if by_die else reading.number
    row = question.row(question.terms.bare_value(reading)) if value is not None else None
    if reading.option and not (as_a_number and value is not None):
        return reading.text or question.options[int(reading.option)]
    if value is not None:
        return value if as_a_number else row or value
    return (
        unquoted(_AFTER_A_QUOTE.sub("", without_apology(reading.text or "")))
        or question.value(reading)
        or 0
    )


def change_for(question: WrittenQuestion, settled: Settlement, books: Books) -> Change | None:
    """Give the change that keeps the question's answer. A list gets it as one more item."""
    if question.keep is None or settled.status is not Status.DECIDED:
        return None
    target = (
        question.keep.rstrip("=").rstrip("-+*/") if question.keep.endswith("=") else question.keep
    )
    sign, old = question.keep[len(target) :], value_named(target, books)
    as_a_number = isinstance(old, int)
    answers = [_answer(question, ballot, as_a_number=as_a_number) for ballot in settled.taken]
    if question.terms.method is Method.TOTAL:
        total = sum(terms_of_total(settled))
        answers = [(not as_a_number and question.row(total)) or modified(total, question.modifiers)]
    # Wherever a reader's words are posted later, they must stay words.
    texts = tuple(quote(str(answer), LONGEST_TEXT * 3 // 4) for answer in answers)
    if isinstance(old, tuple):
        return Change.model_validate({"target": target, "sign": sign or "+=", "value": texts})
    value = answers[0] if isinstance(answers[0], int) else texts[0]
    several = texts if old is None else "、".join(texts)
    given = several if answers[1:] else value
    return Change.model_validate({"target": target, "sign": sign or ":=", "value": given})
