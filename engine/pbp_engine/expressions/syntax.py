"""Reading text as an expression, without knowing what its names stand for."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING, TypeAlias

from pbp_engine.message import Illegal, Message

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

Node: TypeAlias = "Tree[Token]"

LONGEST = 500
DEEPEST = 30
MOST_REPEATS = 100

_LOOK_ALIKES = dict(zip("×÷−‐–—―、“”‘’", "*/-----,\"\"''", strict=True))
# A Japanese keyboard types ー for a minus, and after kana it is part of a word.
_LONG_VOWEL_AS_MINUS = re.compile("(?<![ぁ-ヿ\u3099\u309a])ー")
_DECIMAL = re.compile(r"(?<=[0-9])\.[0-9]")
_MYRIADS = {"万": 10**4, "만": 10**4, "億": 10**8, "억": 10**8}
_CONTEXT = 20


def fold_each(typed: str) -> str:
    """Fold the text a character for a character, so that a place in it is one in `typed` too."""

    def folded(character: str) -> str:
        plain = unicodedata.normalize("NFKC", character).lower()
        return _LOOK_ALIKES.get(plain, plain) if len(plain) == 1 else character

    return _LONG_VOWEL_AS_MINUS.sub("-", "".join(map(folded, typed)))


def whole_number(folded: str) -> int:
    """Read digits, with or without the words for thousands, myriads and hundred millions."""
    total = group = 0
    for digits, word in re.findall("([0-9]*)([億万千억만천]?)", folded):
        group += int(digits or 0) * (1000 if word in ("千", "천") else 1)
        if word in _MYRIADS:
            total, group = total + group * _MYRIADS[word], 0
    return total + group


def pointing(typed: str, start: int, end: int, problem: Message) -> Message:
    """Say what is wrong, with the text round the place."""
    before, after = typed[:start], typed[end:]
    return Message(
        "expression.at",
        before=before if len(before) <= _CONTEXT else "…" + before[-_CONTEXT:],
        here=typed[start:end][: 2 * _CONTEXT],
        after=after if len(after) <= _CONTEXT else after[:_CONTEXT] + "…",
        problem=problem,
    )


def span_of(part: "Node | Token") -> tuple[int, int]:
    if isinstance(part, str):
        return part.start_pos or 0, part.end_pos or 0
    return part.meta.start_pos, part.meta.end_pos


def tokens_of(node: Node) -> "list[Token]":
    return [*node.scan_values(lambda _: True)]


@dataclass(frozen=True)
class Expression:
    typed: str
    tree: Node
    repeats: int | None
    """The count in a command such as `x3 2d6`."""

    def as_typed(self, part: "Node | Token") -> str:
        return self.typed[slice(*span_of(part))]

    @cached_property
    def names(self) -> "list[Token]":
        return [token for token in tokens_of(self.tree) if token.type in ("NAME", "BRACED")]

    @cached_property
    def spelt_names(self) -> "list[tuple[Token, str]]":
        """Each name's token, with the name as the GM spelt it."""
        return [(token, name_in(self.as_typed(token))) for token in self.names]

    def at(self, part: "Node | Token", problem: Message) -> Message:
        return pointing(self.typed, *span_of(part), problem)


def name_in(typed: str) -> str:
    """Give a name without its braces, and with a plain dot between a sheet and its value."""
    return re.sub("[{}｛｝]", "", typed.replace("．", ".")).strip()


@cache
def _parser() -> "Lark":
    from lark import Lark  # slow to import, and a war does without it

    return Lark.open_from_package(
        __package__, "grammar.lark", parser="lalr", propagate_positions=True, keep_all_tokens=True
    )


def refuse_if_long(typed: str) -> None:
    if len(typed) > LONGEST:
        raise Illegal("expression.too_long", most=LONGEST)


def leading_tokens(typed: str) -> "list[Token]":
    """List the tokens at the start of the text, for as long as they could begin an expression."""
    from lark import UnexpectedInput

    refuse_if_long(typed)
    tokens: list[Token] = []
    parser = _parser().parse_interactive(fold_each(typed))
    try:
        for token in parser.lexer_thread.lex(parser.parser_state):  # type: ignore[no-untyped-call]
            parser.feed_token(token)
            tokens.append(token)
    except UnexpectedInput:
        pass
    return tokens


@lru_cache(maxsize=4096)
def parse(typed: str) -> Expression:
    """Read the whole text as one expression, or raise `Illegal`."""
    from lark import UnexpectedInput

    refuse_if_long(typed := unicodedata.normalize("NFC", typed))
    if not typed.strip():
        raise Illegal("expression.empty")
    try:
        *repeat, tree = _parser().parse(fold_each(typed)).children
    except UnexpectedInput:
        raise Illegal(_why_unread(typed)) from None
    assert not isinstance(tree, str)
    level = [tree]
    for _ in range(DEEPEST):
        level = [child for node in level for child in node.children if not isinstance(child, str)]
    if level:
        raise Illegal("expression.too_deep", most=DEEPEST)
    repeats = int(str(repeat[0]).lstrip("repatx")) if repeat else None
    if repeats is not None and not 0 < repeats <= MOST_REPEATS:
        raise Illegal("expression.repeats", most=MOST_REPEATS)
    return Expression(typed, tree, repeats)


def _why_unread(typed: str) -> Message:
    folded, tokens = fold_each(typed), leading_tokens(typed)
    read = span_of(tokens[-1])[1] if tokens else 0
    start = len(folded) - len(folded[read:].lstrip())
    if start == len(folded):
        unclosed = sum(token in "([" for token in tokens) > sum(token in ")]" for token in tokens)
        problem = Message("expression.unclosed") if unclosed else Message("expression.unfinished")
        return pointing(typed, *span_of(tokens[-1]), problem)
    if _DECIMAL.match(folded, start):
        return pointing(typed, span_of(tokens[-1])[0], start + 2, Message("expression.decimal"))
    word = re.match(r"\w+|.", folded[start:], re.DOTALL)
    end = start + (word.end() if word else 1)
    if folded[start] in "\"'「『{":
        return pointing(typed, start, end, Message("expression.unclosed"))
    if folded[start] == "(" and tokens and tokens[-1].type == "NAME":
        return pointing(typed, *span_of(tokens[-1]), Message("expression.no_function"))
    return pointing(typed, start, end, Message("expression.unexpected"))
