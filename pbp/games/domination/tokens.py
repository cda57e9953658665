"""Cutting a post into the words of an order."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple

from pbp.anchors.language.words import fold
from pbp_engine.domination.codes import DIGITS, LETTERS

_WORDS = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
MANNER: dict[str, list[str]] = _WORDS.pop("manner")
_SPELT = {"two": "2", "three": "3"}
_QUOTED_LINE = re.compile(r"^ *>(?!>).*$|>>[0-9-]+", re.MULTILINE)
_SPEECH = re.compile(r'[「『“"][^\n「『“"」』”]*[」』”"]')
_KINDS = {"times": "count", "counted": "count"}
_GAP = r"[\s・･-]{0,3}"
_LONGEST_ORDER = 400
MINOR = {"unknown", "comma", "count", "number", "amount", "all", "only", "fillers"}


class OrderToken(NamedTuple):
    kind: str
    """The kind is a key of words.toml, or code, name, count, number, amount, comma or unknown."""
    value: str = ""


class OrderLine(NamedTuple):
    tokens: list[OrderToken]
    text: str = ""
    end: int = 0
    """The last word that means something ends here in the text."""

    @property
    def clean(self) -> bool:
        return all(token.kind != "unknown" for token in self.tokens)

    @property
    def kinds(self) -> set[str]:
        return {token.kind for token in self.tokens} - MINOR


def _squashed(text: str) -> str:
    return re.sub(_GAP, "", fold(text).lower())


def _pattern(word: str) -> str:
    word = fold(word).lower()
    parts = re.findall(r"[0-9]+|[^0-9\s・･-]+", word)
    start = "(?<![a-z])" if "a" <= word[0] <= "z" else ""
    end = "(?![a-z])" if "a" <= word[-1] <= "z" else "(?![0-9])" if word[-1].isdigit() else ""
    return start + _GAP.join(map(re.escape, parts)) + end


@lru_cache(maxsize=32)
def _lexicon(names: tuple[tuple[str, str], ...]) -> tuple[re.Pattern[str], dict[str, OrderToken]]:
    words = {
        word: OrderToken("count", _SPELT[kind]) if kind in _SPELT else OrderToken(kind)
        for kind, listed in _WORDS.items()
        if kind != "counters"
        for word in listed
    }
    words |= {
        name: OrderToken("name" if key else "fillers", key)
        for name, key in names
        if _squashed(name)
    }
    longest_first = "|".join(map(_pattern, sorted(words, key=lambda word: -len(word))))
    counters = "|".join(_WORDS["counters"])
    pattern = re.compile(
        rf"(?P<word>{longest_first})|(?P<code>(?<![a-z])[{LETTERS.lower()}][{DIGITS}](?![0-9]))"
        r"|\([0-9]+/[0-9]+\)|\+ ?(?P<amount>[0-9]+)(?! ?seal)"
        rf"|[x×*] ?(?P<times>[1-9])(?![0-9])|(?P<counted>[1-9]) ?(?:{counters})"
        r"|(?P<number>[1-9])(?![0-9])|(?P<comma>[,、/;→。!])"
        r"|[\s.+&:()\[\]【】「」『』“”\"~・-]|(?P<unknown>.)"
    )
    return pattern, {_squashed(word): token for word, token in words.items()}


def line_of(text: str, names: Mapping[str, str]) -> OrderLine:
    """Cut folded text. `names` has the key of whatever may be named, and "" for a filler."""
    pattern, known = _lexicon(tuple(names.items()))
    tokens, end = [], 0
    for match in pattern.finditer(text[:_LONGEST_ORDER]):
        if kind := match.lastgroup:
            other = OrderToken(_KINDS.get(kind, kind), match[kind].upper())
            tokens.append(known[_squashed(match[0])] if kind == "word" else other)
            end = end if tokens[-1].kind in (*MINOR, "yes", "no", "join") else match.end()
    if len(text) > _LONGEST_ORDER:
        tokens.append(OrderToken("unknown"))
    return OrderLine([token for token in tokens if token.kind != "fillers"], text, end)


def lines(body: str, names: Mapping[str, str]) -> Iterator[OrderLine]:
    def if_an_order(speech: re.Match[str]) -> str:
        """A character's speech is left out. An order that is copied with its brackets is not."""
        return speech[0] if line_of(speech[0], names).clean else " "

    for text in _QUOTED_LINE.sub("", fold(body[:20_000]).lower()).split("\n"):
        yield line_of(_SPEECH.sub(if_an_order, text), names)
