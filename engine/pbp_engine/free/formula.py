"""Dice expressions, such as ``2d6+3`` or ``(1d6+1)*5``."""

import ast
import operator
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pbp_engine.message import Illegal

MOST_DICE = 100
MOST_HANDFULS = 10
MOST_SIDES = 1_000_000
LONGEST = 100

_LOOK_ALIKES = str.maketrans("×x÷−ー", "**/--")
_HANDFUL = re.compile(r"([0-9]*)d([0-9]+|%)")
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
}

Span = tuple[int, int]


@dataclass(frozen=True)
class Formula:
    text: str
    handfuls: tuple[tuple[int, int], ...]
    """Each handful is a count of dice and their sides, in the order written."""
    _tree: ast.expr

    @classmethod
    def parse(cls, typed: str) -> "Formula":
        if len(typed) > LONGEST:
            raise Illegal("free.formula_too_long", most=LONGEST)
        text = unicodedata.normalize("NFKC", typed).lower().translate(_LOOK_ALIKES)
        text = re.sub(r" *([-+*/()]) *", r"\1", text.strip())
        handfuls: list[tuple[int, int]] = []

        def named(match: re.Match[str]) -> str:
            handfuls.append((int(match[1] or 1), 100 if match[2] == "%" else int(match[2])))
            return f"_{len(handfuls) - 1} "

        arithmetic = re.sub(r"(?<![0-9_])0+(?=[0-9])", "", _HANDFUL.sub(named, text))
        try:
            if not (handfuls and re.fullmatch(r"[-+*/()0-9d%]+", text)):
                raise SyntaxError
            formula = cls(text, tuple(handfuls), ast.parse(arithmetic, mode="eval").body)
            formula._refuse_too_much()
            _ = formula.span
        except SyntaxError:
            raise Illegal("free.no_formula", typed=typed) from None
        return formula

    def _refuse_too_much(self) -> None:
        counts, sides = zip(*self.handfuls, strict=True)
        if not (min(counts) > 0 and sum(counts) <= MOST_DICE and len(counts) <= MOST_HANDFULS):
            raise Illegal("free.dice_count", formula=self.text, dice=MOST_DICE, terms=MOST_HANDFULS)
        if not 1 < min(sides) <= max(sides) <= MOST_SIDES:
            raise Illegal("free.sides", formula=self.text, most=MOST_SIDES)

    @property
    def span(self) -> Span:
        """Give the least and the most that the formula can come to."""
        return self._span(self._tree, [(count, count * sides) for count, sides in self.handfuls])

    def value(self, sums: Sequence[int]) -> int:
        """A division rounds down."""
        return self._span(self._tree, [(each, each) for each in sums])[0]

    def _span(self, node: ast.expr, handfuls: Sequence[Span]) -> Span:
        match node:
            case ast.Constant(int(number)):
                return number, number
            case ast.Name(name) if re.fullmatch("_[0-9]", name):
                return handfuls[int(name[1:])]
            case ast.UnaryOp(ast.USub(), operand):
                least, most = self._span(operand, handfuls)
                return -most, -least
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                first, second = self._span(left, handfuls), self._span(right, handfuls)
                if isinstance(sign, ast.Div) and second[0] <= 0 <= second[1]:
                    raise Illegal("free.zero_division", formula=self.text)
                corners = [_OPERATORS[type(sign)](a, b) for a in first for b in second]
                return min(corners), max(corners)
        raise SyntaxError
