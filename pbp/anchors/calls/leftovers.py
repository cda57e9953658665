"""A call is understood only if its reading has used all that looks like a rule."""

from collections.abc import Iterator

from pbp.anchors.calls.drafts import Draft
from pbp.anchors.calls.outcome_tables import FoundTable
from pbp.anchors.calls.question import WrittenQuestion
from pbp.anchors.calls.sentences import DICE
from pbp.anchors.calls.tokens import Token
from pbp.anchors.model.terms import Method

_ABOVE = 6
_TOPS = (0, 6, 9, 10, 20, 99, 100)
_CONTESTS = (Method.HIGHEST, Method.LOWEST)


def leftover(
    drafts: list[Draft],
    questions: list[WrittenQuestion],
    unshared: list[list[Token]],
    tables: list[FoundTable],
) -> str:
    """Quote what was not used. `unshared` are each line's tokens that went to no question."""
    if not drafts:
        return ""
    start = min([drafts[0].line, *(each.first_line for each in tables)])
    # With no table found, rows that were not read may stand some way above the target.
    top = start - (1 if tables else _ABOVE)
    given = [token for draft in drafts for token in draft.tokens]
    near = [token for row in unshared[max(top, 0) :] for token in row]
    below = [token for row in unshared[start:] for token in row]
    anywhere = (token for row in (given, *unshared) for token in row if token.kind == "leftover")
    rolls = any(question.terms.die for question in questions)
    votes = any(question.terms.method.votes for question in questions)
    # あにまん rolls the `dice1d100=` in a call, and then only its threshold shows what was meant.
    aim = drafts[-1].line
    bounds = [token.text for token in (*given, *unshared[aim]) if token.kind == "bound"]
    is_for_words = bool(bounds or tables) and all(map(_takes_only_words, questions))
    used = [question.table for question in questions]
    unused, unused_beside = {*_unused(questions)}, {*_unused_beside_a_target(questions)}
    words = [
        *(token.text for token in anywhere if rolls),
        *(t.text for t in (*given, *below) if rolls and t.kind == "capping"),
        *(each.unread for each in tables if rolls),
        *(
            each.words
            for each in tables
            if each.table not in used
            and (rolls or votes or each.needs_a_die or (is_for_words and each.first_line >= aim))
        ),
        *(t.text for t in (*given, *near) if t.kind in unused and not _is_a_die(t)),
        *(token.text for token in given if token.kind in unused_beside),
        *(bounds if is_for_words and not rolls else ()),
    ]
    return " / ".join([*dict.fromkeys(filter(None, words))][:5])


def _takes_only_words(question: WrittenQuestion) -> bool:
    return not (question.form.options or question.form.number or question.with_number)


def _is_a_die(token: Token) -> bool:
    """A range such as `1～100` only says what the die can show."""
    return isinstance(token.value, tuple) and token.value[0] <= 1 and token.value[1] in _TOPS


def _unused(questions: list[WrittenQuestion]) -> Iterator[str]:
    """Yield the kinds of token that no question has a use for."""
    terms = [question.terms for question in questions]
    if any(each.die for each in terms) and not any(
        q.form.number or q.with_number for q in questions
    ):
        yield from ("range", "bound")
    rows = [row for question in questions if question.table for row in question.table.rows]
    bonuses = [each for question in questions for each in question.modifiers if each.if_doubles]
    counts = rows or any(each.method.votes for each in terms)
    if counts and not bonuses and all(row.kind != "doubles" for row in rows):
        yield "doubles"
    yield "other_methods"
    if not any(each.method.votes or each.one_post for each in terms):
        yield "ballots"


def _unused_beside_a_target(questions: list[WrittenQuestion]) -> Iterator[str]:
    """These are also a story's words, so they count only where a question has taken them up."""
    terms = [question.terms for question in questions]
    if not any(each.die or each.tie_break for each in terms):
        if not any(question.form.number or question.with_number for question in questions):
            yield from DICE - {"board_dice", "dice"}
        yield from ("modifier", "modifier_total")
    if any(len(each.targets) > 1 for each in terms):
        if not any(each.method is Method.TOTAL for each in terms):
            yield "adding"
        if not any(each.method in _CONTESTS or each.method.votes or each.ranks for each in terms):
            yield from ("highest", "lowest")
