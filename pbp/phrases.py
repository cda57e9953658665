"""Filling in the catalogue's templates, for posts and for messages alike."""

import re
from collections.abc import Mapping, MutableMapping
from typing import Any, ClassVar

from jinja2 import DictLoader, StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

_LONGEST_TYPED = 100


class _Sandbox(ImmutableSandboxedEnvironment):
    """Templates run in a sandbox, because GMs pass theirs round."""

    _is_safe: ClassVar[dict[tuple[type, str], bool]] = {}

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        """Jinja's verdict depends only on the type and the name, and is slow to reach."""
        if (key := (type(obj), attr)) not in self._is_safe:
            self._is_safe[key] = super().is_safe_attribute(obj, attr, value)
        return self._is_safe[key]

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """No template has globals of its own, and Jinja's chain of two is slow to copy."""
        return self.globals


class Phrases:
    def __init__(self, templates: Mapping[str, str]) -> None:
        self._templates = templates
        self.jinja = _Sandbox(
            loader=DictLoader(templates),
            undefined=StrictUndefined,
            trim_blocks=True,
            auto_reload=False,
            cache_size=-1,
        )
        self.jinja.filters |= {
            "word": self.word,
            "named": self.named,
            "particle": particle,
            "particles": particles,
            "typed": self.typed,
        }

    def has(self, name: str) -> bool:
        return name in self._templates

    def say(self, name: str, /, **facts: object) -> str:
        return self.jinja.get_template(name).render(facts).rstrip("\n")

    def word(self, key: str, group: str) -> str:
        return self._templates[f"word.{group}.{key}"]

    def named(self, name: str | None, group: str = "stock") -> str:
        """What is built in has a word. What a GM has named keeps that name."""
        if name is None:
            return self.word("unknown", "sign")
        return self._templates.get(f"word.{group}.{name}", name)

    def typed(self, value: object) -> str:
        """Something that a person typed, on one line and in the language's quotation marks."""
        if not isinstance(value, str):
            return str(value)
        line = "".join(c if c.isprintable() or c == "　" else " " for c in value)
        line = line if len(line) <= _LONGEST_TYPED else line[: _LONGEST_TYPED - 1] + "…"
        return self.word("quoted", "sign").format(line)


_CLOSING_SIGNS = "’”」』)]'\"` "
_DIGIT_SOUNDS = dict(zip("0123456789", "영일이삼사오육칠팔구", strict=True))
_OPEN_PARTICLES = {
    "이(가)": ("이", "가"), "은(는)": ("은", "는"), "을(를)": ("을", "를"), "과(와)": ("과", "와"),
    "(으)로": ("으로", "로"),
}  # fmt: skip
_RIEUL = 8
"""The final ㄹ, after which 으로 is 로."""


def particle(word: object, after_consonant: str, after_vowel: str) -> str:
    """A Korean noun with the particle that suits its last sound."""
    last = str(word).rstrip(_CLOSING_SIGNS)[-1:]
    last = _DIGIT_SOUNDS.get(last, last)
    if not "가" <= last <= "힣":
        either = "(으)로" if after_consonant == "으로" else f"{after_consonant}({after_vowel})"
        return f"{word}{either}"
    final = (ord(last) - ord("가")) % 28
    closed = final and not (final == _RIEUL and after_consonant == "으로")
    return f"{word}{after_consonant if closed else after_vowel}"


def particles(text: str) -> str:
    """Settle each particle that a GM has left open, as in `청명이(가)`."""

    def settled(match: re.Match[str]) -> str:
        return particle(match[1], *_OPEN_PARTICLES[match[2]])

    return re.sub(f"(.)({'|'.join(map(re.escape, _OPEN_PARTICLES))})", settled, text)
