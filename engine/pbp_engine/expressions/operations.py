"""The values of the language, and what each sign and function does with them."""

import operator
from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias

from pbp_engine.message import Illegal, Message

Value: TypeAlias = bool | int | str | tuple[str, ...]
Kind = Literal["number", "text", "list"]

LARGEST = 10**18
LONGEST_TEXT = 400
MOST_ITEMS = 500

KIND_NAMES = {
    "number": Message("expression.kind.number"),
    "text": Message("expression.kind.text"),
    "list": Message("expression.kind.list"),
}
COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "<": operator.lt, "<=": operator.le, "=": operator.eq,
    ">": operator.gt, ">=": operator.ge, "<>": operator.ne,
}  # fmt: skip


class Unworkable(Illegal):
    """The expression is well written, but cannot be worked out with the values as they are."""


def kind_of(value: Value) -> Kind:
    """True and false are the numbers 1 and 0."""
    return "number" if isinstance(value, int) else "text" if isinstance(value, str) else "list"


def wrong_kind(wanted: Kind, given: Value) -> Illegal:
    names = KIND_NAMES
    return Illegal("expression.wrong_kind", wanted=names[wanted], given=names[kind_of(given)])


def number(value: Value) -> int:
    if not isinstance(value, int):
        raise wrong_kind("number", value)
    return int(value)


def text(value: Value) -> str:
    if not isinstance(value, str):
        raise wrong_kind("text", value)
    return value


def items(value: Value) -> tuple[str, ...]:
    """One text serves as a list of one."""
    if isinstance(value, int):
        raise wrong_kind("list", value)
    return (value,) if isinstance(value, str) else value


def within_limits(value: Value) -> Value:
    if isinstance(value, int):
        if abs(value) > LARGEST:
            raise Unworkable("expression.too_large")
    elif len(items(value)) > MOST_ITEMS:
        raise Unworkable("expression.too_many_items", most=MOST_ITEMS)
    elif any(len(each) > LONGEST_TEXT for each in items(value)):
        raise Unworkable("expression.text_too_long", most=LONGEST_TEXT)
    return value


def _add(left: Value, right: Value) -> Value:
    if isinstance(left, tuple):
        return left + items(right)
    return left + text(right) if isinstance(left, str) else left + number(right)


def _subtract(left: Value, right: Value) -> Value:
    if not isinstance(left, tuple):
        return number(left) - number(right)
    kept = list(left)
    for item in items(right):
        if item not in kept:
            raise Unworkable("expression.no_item", item=item, held=[*dict.fromkeys(kept)][:20])
        kept.remove(item)
    return tuple(kept)


def _divisor(value: Value) -> int:
    if number(value) == 0:
        raise Unworkable("expression.zero_division")
    return number(value)


def _rounded(left: Value, right: Value) -> int:
    """A half goes away from zero, as it does in BCDice."""
    above, below = number(left), _divisor(right)
    size = (2 * abs(above) + abs(below)) // (2 * abs(below))
    return size if (above < 0) == (below < 0) else -size


def _comparison(sign: str) -> Callable[[Value, Value], bool]:
    def compare(left: Value, right: Value) -> bool:
        if sign not in ("=", "<>"):
            return COMPARISONS[sign](number(left), number(right))
        if kind_of(left) != kind_of(right):
            raise wrong_kind(kind_of(left), right)
        return (left == right) == (sign == "=")

    return compare


def _holds(item: Value, whole: Value) -> bool:
    return text(item) in (whole if isinstance(whole, str) else items(whole))


def _choose(condition: Value, then: Value, otherwise: Value) -> Value:
    if kind_of(then) != kind_of(otherwise):
        raise wrong_kind(kind_of(then), otherwise)
    return then if condition else otherwise


_OPERATIONS: dict[str, Callable[..., Value]] = {
    **{sign: _comparison(sign) for sign in COMPARISONS},
    "+": _add,
    "-": _subtract,
    "*": lambda left, right: number(left) * number(right),
    "/": lambda left, right: number(left) // _divisor(right),
    "/up": lambda left, right: -(-number(left) // _divisor(right)),
    "/nearest": _rounded,
    "%": lambda left, right: number(left) % _divisor(right),
    "min": lambda left, right: min(number(left), number(right)),
    "max": lambda left, right: max(number(left), number(right)),
    "abs": lambda value: abs(number(value)),
    "count": lambda whole, item=None: (
        len(items(whole)) if item is None else items(whole).count(text(item))
    ),
    "in": _holds,
    "and": lambda left, right: bool(left and right),
    "or": lambda left, right: bool(left or right),
    "not": operator.not_,
    "if": _choose,
}


def work_out(name: str, operands: Sequence[Value]) -> Value:
    return within_limits(_OPERATIONS[name](*operands))
