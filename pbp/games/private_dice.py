"""Dice that are rolled in private, with no campaign and nothing to check."""

import secrets
from collections.abc import Sequence

from pbp.records import Throw
from pbp.render.wording import stock_wording
from pbp_engine.books.attempts import Attempt
from pbp_engine.books.scope import Scope
from pbp_engine.books.sheets import Books
from pbp_engine.books.telling import rolled
from pbp_engine.expressions.binding import bind, no_names
from pbp_engine.expressions.comments import find_dice, leading
from pbp_engine.expressions.terms import Formula, throw_with_faces


def read_dice(typed: str) -> tuple[Formula, str]:
    """Give the formula, and the comment round it."""
    expression, comment = find_dice(typed.strip(), no_names) or leading(typed.strip(), no_names)
    formula = bind(expression)
    return (formula, comment) if formula.pools or " " in typed else (bind(typed), "")


def throw(
    formula: Formula, comment: str, faces: Sequence[int] | None, language: str
) -> list[Throw]:
    """Give a roll for each repetition, with these faces or else with fresh ones."""
    if faces is None:
        once = range(formula.repeats)
        results = [formula.throw(lambda dice: secrets.randbelow(dice.sides) + 1) for _ in once]
    else:
        results = throw_with_faces(formula, faces)
    made, tell = Attempt(formula, Scope(Books())), stock_wording(None, language).tell
    return [Throw(r.total, r.success, tell(rolled(made, r, comment))) for r in results]
