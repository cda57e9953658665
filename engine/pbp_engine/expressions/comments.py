"""Telling an expression from the comment before or after it: `攻撃 2d6+3`, `1d20 - 罠を避ける`.

Nothing that could be a part of the expression may slip into the comment. So what follows a sign
has to be read, and only a dash with a space beside it can be punctuation.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from pbp_engine.expressions.binding import Lookup
from pbp_engine.expressions.syntax import fold_each, leading_tokens, name_in, parse, span_of
from pbp_engine.message import Illegal

if TYPE_CHECKING:
    from lark import Token

_DICE = ("LONE_D", "D_BEFORE_SIDES", "D_OF_SIX", "PILE", "CHOICE", "COMMA_DIE")
_WORDS = ("AND", "OR", "IN")
_ENDS = (
    *("NAME", "BRACED", "NUMBER", "MYRIADS", "TEXT", "TRUTH", "RPAR", "RSQB", "UNSTATED"),
    *("D_OF_SIX", "PERCENT", "SORTING", "KEEP_ONE", "ROUNDING", "CHOICE", "COMMA_DIE"),
)
_MAY_BEGIN = re.compile(r"\A|(?<=\s)(?=\S)|(?<=[^\x00-\x7f]|[:!])(?=[0-9a-z(])")
_GOES_ON = re.compile(
    r"\s*(?:[-+*/%<>=@≦≧≤≥≠)\]]|!=)|!|[.,][0-9]|[a-z]{1,2}(?![a-z])|[a-z]+[0-9]|\["
)
_PUNCTUATION = re.compile(r"\s*(?:-+>?\s|//)|\s+-+>?(?=\D)|\s*(?:[#:;]|,(?![0-9]))")
REPEAT = re.compile(r"(?:repeat|rep|x)([0-9]+)\s+")
_AFTER_A_NAME = re.compile("[でをにの]|判定|チェック|판정|으?로")
_WORDED_GOAL = re.compile(
    r"([0-9]+) ?(以下|以上|未満|이하|이상|미만)(?:(?:で|なら|이?면) ?(?:成功|성공))?"
)
_SIGN_OF = {"以上": ">=", "이상": ">=", "未満": "<", "미만": "<"}
_STRAY = re.compile(r"(?:(?<![^\s(])[-+]|(?<!>)[<>≦≧](?!>)=? ?)[0-9]+")
_MOST_BEGINNINGS = 30


class NearMiss(Illegal):
    """A lookup raises this for a name that is so like a known one that it must be a slip."""


class Commented(NamedTuple):
    expression: str
    comment: str


def _fault(name: str, lookup: Lookup) -> Illegal | None:
    try:
        lookup(name_in(name))
    except Illegal as error:
        return error
    return None


def has_dice(typed: str) -> bool:
    return any(token.type in _DICE for token in leading_tokens(typed))


def find_dice(typed: str, lookup: Lookup) -> Commented | None:
    """Find the expression that holds the text's first dice. None if it has none."""
    folded = fold_each(typed)
    for start in [match.start() for match in _MAY_BEGIN.finditer(folded)][:_MOST_BEGINNINGS]:
        tokens = leading_tokens(typed[start:])
        dice = next((at for at, token in enumerate(tokens) if token.type in _DICE), None)
        if dice is None or _is_a_lead_in(typed[start:], tokens[:dice], lookup):
            continue
        before = folded[:start].rstrip()
        if before.endswith(("+", "*", "/", "<", "=", "(")) or re.search(r"[0-9)]-\Z", before):
            parse(typed)
        expression, comment = leading(typed[start:], lookup)
        lead = typed[: len(before.rstrip("-:,>! "))]
        if repeat := REPEAT.match(fold_each(lead) + " "):
            expression, lead = repeat[0] + expression, lead[repeat.end() :]
        if lead.endswith(("【", "[", "「")) and comment.startswith(("】", "]", "」")):
            lead, comment = lead[:-1], comment[1:]
        if (goal := _WORDED_GOAL.match(fold_each(comment))) and not re.search(
            "[<>=]", fold_each(expression)
        ):
            expression += _SIGN_OF.get(goal[2], "<=") + goal[1]
            comment = comment[goal.end() :]
        refuse_stray_terms(comment)
        return Commented(expression, " ".join([*lead.split(), *comment.split()]))
    return None


def refuse_stray_terms(comment: str) -> None:
    """Readers would take the +3 of `2d6 攻撃 +3` for a part of the sum."""
    if stray := _STRAY.search(fold_each(comment)):
        raise Illegal("expression.stray_term", term=comment[slice(*stray.span())].strip())


def _is_a_lead_in(typed: str, tokens: "list[Token]", lookup: Lookup) -> bool:
    """Say whether the tokens above the dice are words and a dash, as in `攻撃 - 2d6`."""
    if tokens[:1] == ["-"]:
        return fold_each(typed).startswith("- ")
    if len(tokens) < 2 or tokens[0].type != "NAME":
        return False
    start, end = span_of(tokens[1])
    apart = tokens[1].type in _WORDS or (
        tokens[1] == "-" and " " in fold_each(typed)[start - 1 : end + 1]
    )
    return apart and type(_fault(typed[slice(*span_of(tokens[0]))], lookup)) is Illegal


def leading(typed: str, lookup: Lookup) -> Commented:
    """Split the text into the expression that it begins with and the comment after that."""
    folded = fold_each(typed)
    end = max(_ends(typed, lookup), default=len(typed))
    if punctuation := _PUNCTUATION.match(folded, end):
        return Commented(typed[:end], typed[punctuation.end() :].strip())
    if _GOES_ON.match(folded, end):
        parse(typed)
    return Commented(typed[:end], typed[end:].strip())


def _ends(typed: str, lookup: Lookup) -> Iterator[int]:
    """Yield each place at which the expression could end."""
    folded, depth, tokens = fold_each(typed), 0, leading_tokens(typed)
    for at, token in enumerate(tokens):
        start, end = span_of(token)
        depth += (token in ("(", "[")) - (token in (")", "]"))
        if token.type == "NAME" and not depth and (fault := _fault(typed[start:end], lookup)):
            cuts = (match.start() for match in _AFTER_A_NAME.finditer(folded, start + 1, end))
            if known := [cut for cut in cuts if not _fault(typed[start:cut], lookup)]:
                yield known[-1]
                return
            sign = span_of(tokens[at - 1]) if at else (0, 0)
            dash = folded[slice(*sign)] == "-" and " " in folded[sign[0] - 1 : sign[1] + 1]
            if at and type(fault) is Illegal and (dash or tokens[at - 1].type in _WORDS):
                return
        if not depth and token.type in _ENDS:
            yield end
