"""The catalogues under templates/posts: Jinja templates by name, one set a language."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import DictLoader, StrictUndefined, TemplateError, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from pbp.errors import BadInput, Failure
from pbp.files import TEMPLATES, read_toml
from pbp.render.quoting import quote
from pbp_engine.events import Event, Secret
from pbp_engine.schema import suggest

LANGUAGES = ("ja", "ko", "en")


def catalogue(path: Path) -> dict[str, str]:
    return dict(_flatten(path, read_toml(path), ""))


def _flatten(path: Path, table: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(path, value, f"{prefix}{key}.")
        elif isinstance(value, str):
            yield prefix + key, value
        else:
            raise BadInput(f'{path}: {prefix}{key}: a template is text; write it in "quotes"')


class Wording:
    def __init__(self, templates: Mapping[str, str], own: Path | None = None) -> None:
        self._templates = templates
        self._own = own
        # Sandboxed, because GMs pass their templates round.
        self._jinja = ImmutableSandboxedEnvironment(
            loader=DictLoader(templates),
            undefined=StrictUndefined,
            trim_blocks=True,
            auto_reload=False,
            cache_size=-1,
        )
        self._jinja.globals |= {"part": self._part, "say": self.say}
        self._jinja.filters |= {
            "quote": quote,
            "signed": self._signed,
            "word": self.word,
            "named": self.named,
            "particle": _particle,
            "local": self.local,
        }

    def has(self, name: str) -> bool:
        return name in self._templates

    def say(self, name: str, /, **facts: object) -> str:
        try:
            return self._jinja.get_template(name).render(facts).rstrip("\n")
        except (TemplateError, TypeError, ValueError, ArithmeticError) as error:
            raise Failure(
                f"{self._own or 'templates'}: {name}: {error}; mend that template or remove it"
            ) from error

    def tell(self, event: Event) -> str:
        told = event.event if isinstance(event, Secret) else event
        return self.say(f"event.{type(told).__name__}", **vars(told))

    def word(self, key: str, group: str) -> str:
        return self._templates[f"word.{group}.{key}"]

    def named(self, name: str | None, group: str = "stock") -> str:
        """What is built in has a word. What a GM has named keeps that name."""
        if name is None:
            return self.word("unknown", "sign")
        return self._templates.get(f"word.{group}.{name}", name)

    def local(self, names: object) -> str:
        """Of something that has a name in each language."""
        return str(getattr(names, self.word("language", "sign")))

    def _part(self, name: str, /, **facts: object) -> str:
        return self.say(f"part.{name}", **facts)

    def _signed(self, number: float) -> str:
        number = round(number)
        sign = "zero" if number == 0 else "plus" if number > 0 else "minus"
        return f"{self.word(sign, 'sign')}{abs(number)}"

    def check(self, name: str) -> None:
        self._jinja.get_template(name)


def _particle(word: str, after_consonant: str, after_vowel: str) -> str:
    """A Korean noun with the particle that suits its last syllable."""
    last = word[-1:]
    if not "가" <= last <= "힣":
        return f"{word}{after_consonant}({after_vowel})"
    return word + (after_consonant if (ord(last) - ord("가")) % 28 else after_vowel)


@cache
def _stock(rules: str, language: str) -> dict[str, str]:
    folder = TEMPLATES / "posts" / language
    return catalogue(folder / "common.toml") | catalogue(folder / f"{rules}.toml")


@cache
def stock_wording(rules: str, language: str) -> Wording:
    return Wording(_stock(rules, language))


def load_wording(rules: str, language: str, own: Path | None) -> Wording:
    """The stock templates, under those in a campaign's own file."""
    if own is None:
        return stock_wording(rules, language)
    stock, changed = _stock(rules, language), catalogue(own)
    wording = Wording(stock | changed, own)
    for name in changed:
        if name not in stock:
            raise BadInput(f"{own}: no template is named {name!r}; {suggest(name, stock)[:200]}")
        try:
            wording.check(name)
        except TemplateSyntaxError as error:
            raise BadInput(
                f"{own}: {name}: {error.message}; mend its line {error.lineno}"
            ) from None
    return wording
