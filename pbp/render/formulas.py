"""Writing a GM's expression as a reader of the thread would say it."""

from pbp.phrases import Phrases
from pbp_engine.expressions.syntax import Expression, Node, name_in, parse, tokens_of

_SIGNS = {"*": "×", "/": "÷", ">=": "≧", "<=": "≦", "==": "=", "!=": "≠", "<>": "≠", ",": ", "}


def _name(phrases: Phrases, typed: str) -> str:
    """A name that is built in has a word, or for a whole family of names a pattern."""

    def word(part: str) -> str:
        return phrases.named(phrases.named(part, "value"), "fact")

    head, dot, tail = name_in(typed).rpartition(".")
    if phrases.has(f"word.family.{head}"):
        return phrases.word(head, "family").format(phrases.named(word(tail), "option"))
    whose, _, family = head.rpartition(".")
    if whose and phrases.has(f"word.family.{family}"):
        return phrases.word("of", "sign").format(word(whose), _name(phrases, f"{family}.{tail}"))
    return phrases.word("of", "sign").format(word(head), word(tail)) if dot else word(tail)


def _words(phrases: Phrases, expression: Expression, node: Node) -> str:
    said = []
    for token in tokens_of(node):
        if token.type in ("NAME", "BRACED"):
            said.append(_name(phrases, expression.as_typed(token)))
        elif token.type in ("AND", "OR", "NOT", "IN"):
            said.append(phrases.word(token.type.lower(), "sign"))
        else:
            said.append(_SIGNS.get(token) or expression.as_typed(token))
    return "".join(said)


def _said(phrases: Phrases, expression: Expression, node: Node) -> str:
    parts = [child for child in node.children if not isinstance(child, str)]
    numbers = [part for part in parts if part.data == "number"]
    if (
        node.data == "call"
        and node.children[0] in ("min", "max")
        and (len(parts), len(numbers)) == (2, 1)
    ):
        [limit], [rest] = numbers, [part for part in parts if part is not numbers[0]]
        said = _said(phrases, expression, rest), expression.as_typed(limit)
        return phrases.word(str(node.children[0]), "sign").format(*said)
    said_parts = [_said(phrases, expression, part) for part in parts]
    if node.data in ("membership", "negation"):
        return phrases.word(str(node.data), "sign").format(*said_parts)
    if node.data in ("any", "all"):
        return phrases.word("or" if node.data == "any" else "and", "sign").join(said_parts)
    return _words(phrases, expression, node)


def formula(phrases: Phrases, source: int | str) -> str:
    if isinstance(source, int):
        return str(source)
    expression = parse(source)
    return _said(phrases, expression, expression.tree)
