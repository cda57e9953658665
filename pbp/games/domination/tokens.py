"""Cutting a post into the words of an order."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple

from pbp.anchors.words import fold
from pbp_engine.domination.codes import DIGITS, LETTERS

_WORDS: dict[str, list[str]] = tomllib.loads(
    files(__package__).joinpath("words.toml").read_text("utf-8")
)
_QUOTED_LINE = re.compile(r"^ *>(?!>).*$|>>[0-9-]+", re.MULTILINE)
_SENTENCE = re.compile(r'([「『“"][^\n「『“"」』”]*[」』”"])|[^\n。!「『“"]+')
_GAP = r"[\s・･-]{0,3}"
_LONGEST_ORDER = 400


class Token(NamedTuple):
    kind: str
    """A key of words.toml, or code, name, count, comma or unknown."""
    value: str = ""


class Sentence(NamedTuple):
    tokens: list[Token]
    spoken: bool
    """It is in quotation marks, as a character's words are."""

    @property
    def clean(self) -> bool:
        return all(token.kind != "unknown" for token in self.tokens)

    @property
    def kinds(self) -> set[str]:
        return {token.kind for token in self.tokens} - {"unknown", "comma", "count"}


def _squashed(text: str) -> str:
    return re.sub(_GAP, "", fold(text).lower())


def _pattern(word: str) -> str:
    word = fold(word).lower()
    parts = re.findall(r"[0-9]+|[^0-9\s・･-]+", word)
    start = "(?<![a-z])" if "a" <= word[0] <= "z" else ""
    end = "(?![a-z])" if "a" <= word[-1] <= "z" else "(?![0-9])" if word[-1].isdigit() else ""
    return start + _GAP.join(map(re.escape, parts)) + end


@lru_cache(maxsize=32)
def _lexicon(names: tuple[tuple[str, str], ...]) -> tuple[re.Pattern[str], dict[str, Token]]:
    words = {
        w: Token(kind) for kind, listed in _WORDS.items() if kind != "counters" for w in listed
    }
    words |= {name: Token("name", key) for name, key in names if _squashed(name)}
    longest_first = "|".join(map(_pattern, sorted(words, key=lambda word: -len(word))))
    counters = "|".join(_WORDS["counters"])
    pattern = re.compile(
        rf"(?P<word>{longest_first})|(?P<code>(?<![a-z])[{LETTERS.lower()}][{DIGITS}](?![0-9]))"
        rf"|[x×*]? ?(?P<count>[1-9])(?![0-9]) ?(?:{counters})?|(?P<comma>[,、/;→])"
        r"|[\s.+&:()\[\]【】「」『』“”\"~・-]|(?P<unknown>.)"
    )
    return pattern, {_squashed(word): token for word, token in words.items()}


def sentences(body: str, names: Mapping[str, str]) -> Iterator[Sentence]:
    """`names` has the key of whatever may be named."""
    pattern, known = _lexicon(tuple(names.items()))
    for sentence in _SENTENCE.finditer(_QUOTED_LINE.sub("", fold(body[:20_000]).lower())):
        tokens = [Token("unknown")] * (len(sentence[0]) > _LONGEST_ORDER)
        for match in pattern.finditer(sentence[0][:_LONGEST_ORDER]):
            if kind := match.lastgroup:
                tokens.append(
                    known[_squashed(match[0])]
                    if kind == "word"
                    else Token(kind, match[kind].upper())
                )
        yield Sentence([token for token in tokens if token.kind != "fillers"], bool(sentence[1]))
