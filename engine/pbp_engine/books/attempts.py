"""One attempt at a check or at plain dice: its formula, the rows that it brings and their odds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from pbp_engine.books.rows import FACT_NAMED, FACTS, rows_for, when
from pbp_engine.books.scope import Scope, at
from pbp_engine.books.sheets import Bonus, key_of
from pbp_engine.books.system import Check
from pbp_engine.books.texts import fill
from pbp_engine.expressions.binding import Named, bind
from pbp_engine.expressions.operations import Value, number, work_out
from pbp_engine.expressions.pools import Thrown
from pbp_engine.expressions.syntax import fold_each, parse
from pbp_engine.expressions.terms import HIDDEN, Formula, Known, Result, Side, combine
from pbp_engine.message import Illegal

_MOST_ROWS_SHOWN = 12


class RowChance(NamedTuple):
    """The chance of a row, or where a roll brings none, of a verdict such as success."""

    key: str | None
    text: str
    verdict: str | None
    chance: Fraction


@dataclass(frozen=True)
class Attempt:
    formula: Formula
    scope: Scope
    check: Check | None = None

    @property
    def opposed(self) -> bool:
        return bool(self.check and self.check.opposed)

    def facts(
        self, total: Value, goal: Value | None, die: Value | None, doubles: bool
    ) -> dict[str, Value]:
        if self.check and self.check.by_last_digit and self.formula.total.text == "1d10":
            total = die = number(total) % 10
        facts = {"total": total, "die": total if die is None else die, "doubles": doubles}
        if goal is None:
            return facts
        success = work_out(self.formula.sign, [total, goal])
        facts |= {"success": success, "failure": not success}
        if isinstance(total, int) and isinstance(goal, int):
            margin = goal - total if self.formula.sign in ("<", "<=") else total - goal
            facts |= {"margin": margin, "win": margin > 0, "lose": margin < 0, "draw": margin == 0}
        return facts

    def facts_of(self, result: Result) -> dict[str, Value]:
        first = result.thrown[0] if result.thrown else Thrown(result.total, [])
        return self.facts(result.total, result.goal, first.value, first.doubles)

    def knowing(self, facts: dict[str, Value]) -> Scope:
        """A total with a secret in it is secret too, since the dice are there for all to see."""
        secret = {"total": self.formula.total.secret, "margin": self.formula.secret}
        named = {
            word: Named(value, word, secret.get(fact, False))
            for fact, value in facts.items()
            for word in (fact, *FACTS[fact])
        }
        return replace(self.scope, facts=named)

    def rows(self, facts: dict[str, Value]) -> list[str]:
        rows = self.check.rows if self.check else {}
        return rows_for(rows, facts.get("total"), self.knowing(facts))

    def verdict(self, facts: dict[str, Value]) -> str | None:
        words = ("win", "lose", "draw") if self.opposed else ("success", "failure")
        return next((word for word in words if facts.get(word)), None)

    def listed_rows(self) -> list[tuple[str, str]]:
        """Give the rows that the call shows beforehand, each as its key and its text."""
        if not (self.check and self.check.show_rows) or len(self.check.rows) > _MOST_ROWS_SHOWN:
            return []
        rows = self.check.rows.items()
        return [(self._key(key), fill(row.text, self.scope, "…")) for key, row in rows if row.text]

    def _key(self, key: str) -> str:
        condition = when(key).condition
        names = parse(condition).spelt_names if condition else []
        own = (name for _, name in names if key_of(name) not in FACT_NAMED)
        return HIDDEN if any(self.scope(name).secret for name in own) else key

    def chances(self) -> list[RowChance]:
        """Give the chance of each row, or raise `Unworkable` if there are too many outcomes."""
        from pbp_engine.expressions.odds import outcomes  # slow to import, and play does without

        rows = self.check.rows if self.check else {}
        conditions = filter(None, (when(key).condition for key in rows))
        used = {FACT_NAMED.get(key_of(name)) for each in conditions for name in parse(each).names}
        used |= {"total"} if any(when(key).spans for key in rows) else set()
        used |= {"win", "lose", "draw"} if self.opposed else {"success", "failure"}
        cases: dict[tuple[tuple[str, Value], ...], Fraction] = defaultdict(Fraction)
        by_die = bool(used & {"die", "doubles"})
        for outcome, chance in outcomes(self.formula, by_die=by_die).items():
            cases[tuple(each for each in self.facts(*outcome).items() if each[0] in used)] += chance
        found: dict[tuple[str | None, str | None], Fraction] = defaultdict(Fraction)
        found |= {(key, None): Fraction(0) for key in rows}
        for case, chance in cases.items():
            keys = self.rows(dict(case))
            for key in keys:
                found[key, None] += chance
            if all(rows[key].also for key in keys):
                found[None, self.verdict(dict(case))] += chance
        return [
            RowChance(key, fill(rows[key].text, self.scope, "…") if key else "", verdict, chance)
            for (key, verdict), chance in found.items()
        ]


def _with_modifier(formula: Formula, label: str, source: str, scope: Scope) -> Formula:
    """A modifier that comes to nothing is left out, unless it is a plain value or a secret."""
    modifier = bind(source, scope)
    side = modifier.total
    if modifier.goal:
        raise Illegal("books.modifier_compares", text=source)
    if not isinstance(side.term, Known):
        return formula.plus(side.term, f"+{label}({side.text})", secret=side.secret)
    amount = number(side.term.value)
    if side.secret:
        return formula.plus(side.term, f"+{HIDDEN}", secret=True)
    if not amount and parse(source).tree.data != "name":
        return formula
    text = f"{'-' if amount < 0 else '+'}{label}({abs(amount)})" if label else f"{amount:+}"
    return formula.plus(side.term, text, secret=False)


def _helped(formula: Formula, bonus: Side) -> Formula:
    """A bonus helps. Where the dice must come under a goal, it is therefore added to the goal."""
    if formula.goal and formula.sign in ("<", "<="):
        term, shown, secret = formula.goal
        goal = Side(combine("+", term, bonus.term), shown + bonus.text, secret or bonus.secret)
        return replace(formula, goal=goal)
    return formula.plus(bonus.term, bonus.text, secret=bonus.secret)


def with_bonuses(made: Attempt, bonuses: Sequence[Bonus]) -> Attempt:
    formula = made.formula
    for amount, reason in bonuses:
        text = f"{'-' if amount < 0 else '+'}{reason}({abs(amount)})"
        formula = _helped(formula, Side(Known(amount), text, False))
    return replace(made, formula=formula)


def attempt(
    scope: Scope,
    check: Check | None,
    dice: str | None = None,
    bonus: str | None = None,
    *,
    plain_66: bool = False,
) -> Attempt:
    if check is None:
        formula = bind(dice or "", scope, plain_66=plain_66)
    else:
        with at(check.name):
            formula = bind(check.source, scope, plain_66=plain_66 or check.plain_66)
            for label, source in check.modifiers.items():
                formula = _with_modifier(formula, label, source, scope)
            if check.opposed:
                other = bind(check.opposed, scope)
                if formula.sign or other.sign:
                    raise Illegal("books.opposed_compares")
                formula = replace(formula, sign=">", goal=other.total)
    if bonus:
        extra = bind(bonus, scope).total
        signed = "+" * (not fold_each(extra.text).startswith(("+", "-"))) + extra.text
        formula = _helped(formula, extra._replace(text=signed))
    return Attempt(formula, scope, check)
