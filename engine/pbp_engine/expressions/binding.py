"""Giving an expression's names their values, which makes a formula of it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache, partial, reduce
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from pbp_engine.expressions import notation, operations
from pbp_engine.expressions.notation import OpenPile
from pbp_engine.expressions.operations import Unworkable, Value, within_limits
from pbp_engine.expressions.pools import Summed
from pbp_engine.expressions.syntax import Expression, Node, parse, tokens_of, whole_number
from pbp_engine.expressions.terms import HIDDEN, Formula, Known, Side, Term, combine
from pbp_engine.message import Illegal

if TYPE_CHECKING:
    from lark import Token


class Named(NamedTuple):
    value: Value
    label: str
    secret: bool = False


Lookup: TypeAlias = Callable[[str], Named]
"""A lookup gives what a name stands for, or raises `Illegal`."""

_SIGNS = {
    "=>": ">=", "=<": "<=", "==": "=", "!=": "<>", "≠": "<>",
    "≧": ">=", "≥": ">=", "≦": "<=", "≤": "<=", "x": "*",
}  # fmt: skip
_ROUNDINGS = {"u": "/up", "c": "/up", "r": "/nearest", "f": "/"}
_WORDS = ("AND", "OR", "NOT", "IN")
_ARGUMENTS = {"abs": (1,), "c": (1,), "count": (1, 2), "if": range(3, 100, 2)}


def no_names(name: str) -> Named:
    raise Illegal("expression.no_values", name=name)


def bind(typed: str, lookup: Lookup = no_names, *, plain_66: bool = False) -> Formula:
    """With `plain_66`, a d66 has 66 sides, as it had in release 0.1.0."""
    expression = parse(typed)
    named: list[tuple[Named, type]] = []
    for token, name in expression.spelt_names:
        try:
            found = lookup(name)
        except Illegal as error:
            raise _pointed(expression, token, error) from None
        named.append((found, type(found.value)))  # to a cache, True is 1
    return _formula(expression.typed, tuple(named), plain_66)


@lru_cache(maxsize=4096)
def _formula(typed: str, named: tuple[tuple[Named, type], ...], plain_66: bool) -> Formula:
    """Every computed value is bound after each change, and most are as they were."""
    expression = parse(typed)
    by_token = {str(token): each for token, (each, _) in zip(expression.names, named, strict=True)}
    return _Binder(expression, by_token, plain_66).formula()


def _pointed(expression: Expression, part: "Node | Token", error: Illegal) -> Illegal:
    if error.message.key == "expression.at":
        return error
    return type(error)(expression.at(part, error.message))


def _sign(token: str) -> str:
    return _SIGNS.get(token, str(token))


def _parts(children: Sequence[Any]) -> list[Node]:
    return [child for child in children if not isinstance(child, str)]


class _Binder:
    """Each rule of the grammar has a method of its name, which takes the rule's children."""

    def __init__(self, expression: Expression, named: Mapping[str, Named], plain_66: bool) -> None:
        self._expression, self._named, self._plain_66 = expression, named, plain_66

    @contextmanager
    def _pointing_at(self, part: "Node | Token") -> Iterator[None]:
        try:
            yield
        except Illegal as error:
            raise _pointed(self._expression, part, error) from None

    def formula(self) -> Formula:
        tree, repeats = self._expression.tree, self._expression.repeats or 1
        children: list[Any] = tree.children
        compares = tree.data == "comparison" and len(children) == 3
        if not compares or isinstance(self._open(children[0]), OpenPile):
            return Formula(self._side(tree), repeats=repeats)
        total, sign, goal = children
        sides = self._side(total), None if isinstance(goal, str) else self._side(goal)
        with self._pointing_at(tree):
            return Formula(sides[0], _sign(sign), sides[1], repeats)

    def _side(self, node: Node) -> Side:
        text = "".join(map(self._shown, tokens_of(node))).strip()
        return Side(self._term(node), re.sub("  +", " ", text), self._is_secret(node))

    def _is_secret(self, node: Node) -> bool:
        return any(self._named[token].secret for token in tokens_of(node) if token in self._named)

    def _shown(self, token: "Token") -> str:
        if token.type in ("TEXT", "CHOICE"):
            return self._expression.as_typed(token)
        if token.type not in ("NAME", "BRACED"):
            return f" {token} " if token.type in _WORDS else _sign(token)
        value, label, secret = self._named[token]
        return HIDDEN if secret else f"{label}({value:d})" if isinstance(value, int) else label

    def _open(self, node: Node) -> Term | OpenPile:
        with self._pointing_at(node):
            term: Term | OpenPile = getattr(self, f"_{node.data}")(*node.children)
            return term

    def _term(self, node: Node) -> Term:
        term = self._open(node)
        with self._pointing_at(node):
            return term.closed() if isinstance(term, OpenPile) else term

    def _check_only(self, node: Node) -> None:
        """What is not used now may be used later, so it has to be well written."""
        with suppress(Unworkable):
            self._term(node)

    def _fixed(self, node: Node) -> int:
        """Give a number that says how dice are rolled. Every reader will see it."""
        term = self._term(node)
        with self._pointing_at(node):
            if not isinstance(term, Known):
                raise Illegal("expression.dice_in_dice")
            if self._is_secret(node):
                raise Illegal("expression.secret_in_dice")
            return operations.number(term.value)

    def _number(self, digits: str) -> Term:
        return Known(within_limits(whole_number(digits)))

    def _name(self, token: str) -> Term:
        return Known(self._named[token].value)

    def _text(self, token: "Token") -> Term:
        return Known(within_limits(self._expression.as_typed(token)[1:-1]))

    def _truth(self, word: str) -> Term:
        return Known(word == "true")

    def _group(self, opening: str, inner: Node, closing: str) -> Term:
        return self._term(inner)

    def _list(self, *children: Any) -> Term:
        empty: Term = Known(())
        return reduce(partial(combine, "+"), map(self._term, _parts(children)), empty)

    def _any(self, *children: Any) -> Term:
        return self._logic("or", _parts(children))

    def _all(self, *children: Any) -> Term:
        return self._logic("and", _parts(children))

    def _logic(self, name: str, nodes: list[Node]) -> Term:
        so_far: Term = Known(name == "and")
        for node in nodes:
            if so_far == Known(name == "or"):
                self._check_only(node)
            else:
                so_far = combine(name, so_far, self._term(node))
        return so_far

    def _negation(self, word: str, operand: Node) -> Term:
        return combine("not", self._term(operand))

    def _membership(self, item: Node, word: str, whole: Node) -> Term:
        return combine("in", self._term(item), self._term(whole))

    def _comparison(self, left: Node, *rest: Any) -> Term:
        total, late = self._open(left), rest[-1] if len(rest) != 2 else None
        sign, goal = (_sign(rest[0]), rest[1]) if len(rest) > 1 else ("", "?")
        if isinstance(total, OpenPile):
            total = total if isinstance(goal, str) else total.against(sign, self._fixed(goal))
            return (total.with_threshold(*self._threshold(late)) if late else total).closed()
        if late:
            raise Illegal("expression.stray_threshold")
        return total if isinstance(goal, str) else combine(sign, total, self._term(goal))

    def _sum(self, first: Node, *rest: Any) -> Term | OpenPile:
        total = self._open(first)
        for sign, node in zip(rest[::2], rest[1::2], strict=True):
            term = self._open(node)
            if isinstance(total, OpenPile):
                total = total.plus(sign, term if isinstance(term, OpenPile) else self._fixed(node))
            elif isinstance(term, OpenPile):
                raise Illegal("expression.pile_in_a_sum")
            else:
                total = combine(str(sign), total, term)
        return total

    def _product(self, first: Node, *rest: Any) -> Term:
        steps: list[tuple[str, Node]] = []
        for at, child in enumerate(rest):
            if not isinstance(child, str):
                steps.append((_sign(rest[at - 1]), child))
            elif child in _ROUNDINGS:
                steps[-1] = _ROUNDINGS[child], steps[-1][1]
        total = self._factor(first)
        for name, node in steps:
            total = combine(name, total, self._factor(node))
        return total

    def _factor(self, node: Node) -> Term:
        if isinstance(term := self._open(node), OpenPile):
            raise Illegal("expression.pile_in_a_sum")
        return term

    def _signed(self, sign: str, operand: Node) -> Term:
        return combine(str(sign), Known(0), self._factor(operand))

    def _call(self, function: str, *children: Any) -> Term:
        name, nodes = str(function), _parts(children)
        if name in _ARGUMENTS and len(nodes) not in _ARGUMENTS[name]:
            raise Illegal("expression.arguments", function=name)
        if name == "if":
            return self._conditional(nodes)
        terms = [*map(self._term, nodes)]
        if name in ("min", "max"):
            return reduce(partial(combine, name), terms[1:], combine("+", Known(0), terms[0]))
        return terms[0] if name == "c" else combine(name, *terms)

    def _conditional(self, nodes: list[Node]) -> Term:
        """A branch that the values rule out is not rolled. Where dice decide, both are."""
        if len(nodes) == 1:
            return self._term(nodes[0])
        condition, then, *rest = nodes
        if not isinstance(holds := self._term(condition), Known):
            return combine("if", holds, self._term(then), self._conditional(rest))
        for node in rest if holds.value else [then]:
            self._check_only(node)
        return self._term(then) if holds.value else self._conditional(rest)

    def _comma(self, word: str) -> Term:
        return Summed(1, 100, 1, comma=True)

    def _choice(self, token: "Token") -> Term:
        return notation.pick(self._expression.as_typed(token))

    def _count(self, node: Node) -> int:
        """A value may come to no dice at all, but nobody means to write that."""
        return notation.count(self._fixed(node), may_be_none=node.data != "number")

    def _dice(self, *children: Any) -> Term:
        left = list(children)
        count = 1 if isinstance(left[0], str) else self._count(left.pop(0))
        sides = 6 if left.pop(0).type == "D_OF_SIX" else left.pop(0)
        if not isinstance(sides, int):
            sides = 100 if sides == "%" else notation.sides(self._fixed(sides))
        dice = Summed(count, sides, count)
        sorting = left.pop(0) if left and isinstance(left[0], str) else "n"
        if sides == 66 and not self._plain_66:
            dice = replace(dice, digits=notation.DIGITS[sorting])
        if not left:
            return dice
        word, *amount = left[0].children
        return notation.keeping(dice, word, self._fixed(amount[0]) if amount else 1)

    def _pile(self, count: Node, letter: str, sides: Node, *threshold: Node) -> OpenPile:
        pile = OpenPile(str(letter), ((self._count(count), notation.sides(self._fixed(sides))),))
        return pile.with_threshold(*self._threshold(threshold[0])) if threshold else pile

    def _threshold(self, node: Node) -> tuple[str | None, int]:
        sign = node.children[1]
        return _sign(sign) if isinstance(sign, str) else None, self._fixed(_parts(node.children)[0])
