"""Making the events that tell a roll or the sheets, with every secret left out."""

import re
from typing import Any

from pbp_engine.books.attempts import Attempt
from pbp_engine.books.events import Recap, Rolled
from pbp_engine.books.scope import Scope, public, views
from pbp_engine.books.sheets import Books
from pbp_engine.books.texts import fill
from pbp_engine.expressions.terms import HIDDEN, Result

_SHOWS_ITS_VALUE = re.compile(r"-?[0-9]+|[^-+*/%(,]+\(-?[0-9]+\)")


def recap(books: Books) -> Recap:
    return Recap(public(views(books)), books.status and fill(books.status, Scope(books), "?"))


def roll_facts(made: Attempt, purpose: str) -> dict[str, Any]:
    """Give the facts that a roll's call and its result both tell."""
    formula, opposed = made.formula, made.opposed and made.formula.goal
    return {
        "purpose": purpose,
        "dice": formula.total.text if opposed else formula.text,
        "table": made.check and made.check.name,
        "who": made.scope.own,
        "enemy": made.scope.other,
        "opposed": opposed.text if opposed else None,
    }


def rolled(made: Attempt, result: Result, purpose: str) -> Rolled:
    formula, facts = made.formula, made.facts_of(result)
    rows = [made.check.rows[key] for key in made.rows(facts)] if made.check else []
    texts = [fill(row.text, made.knowing(facts)) for row in rows]
    goal = formula.goal
    is_plain = goal is None or (not made.opposed and _SHOWS_ITS_VALUE.fullmatch(goal.text))
    last_digit = facts["total"] != result.total
    return Rolled(
        **roll_facts(made, purpose),
        faces=[[0]] if last_digit else [thrown.faces for thrown in result.thrown] or [[]],
        total=HIDDEN if formula.total.secret else facts["total"],
        row="　".join(filter(None, texts)) if rows else None,
        goal=None if is_plain else HIDDEN if goal and goal.secret else result.goal,
        verdict=made.verdict(facts),
        best=result.thrown[0].best if len(result.thrown) == 1 and result.thrown[0].best else None,
    )
