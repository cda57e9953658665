"""The wording of a campaign's posts: the catalogue's templates, under the GM's own."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from jinja2 import TemplateError, TemplateSyntaxError

from pbp import catalogue
from pbp.errors import BadInput, Failure
from pbp.files import read_toml
from pbp.phrases import Phrases
from pbp.render.quoting import quote
from pbp_engine.events import Event, Secret
from pbp_engine.schema import suggest


class Wording(Phrases):
    def __init__(
        self,
        rules: str | None,
        language: str,
        own: Mapping[str, str] | None = None,
        source: Path | None = None,
    ) -> None:
        """`own` are the GM's templates, and `source` is the file to name if one of them fails."""
        self.own, self._source = dict(own or {}), source
        super().__init__(catalogue.posts(language, rules) | self.own)
        self.jinja.globals |= {"part": self._part, "say": self.say}
        self.jinja.filters |= {"quote": quote, "signed": self._signed, "local": self.local}

    def say(self, name: str, /, **facts: object) -> str:
        try:
            return super().say(name, **facts)
        except (TemplateError, TypeError, ValueError, ArithmeticError) as error:
            raise Failure(
                f"{self._source or 'templates'}: {name}: {error}; mend that template or remove it"
            ) from error

    def tell(self, event: Event) -> str:
        told = event.event if isinstance(event, Secret) else event
        return self.say(f"event.{type(told).__name__}", **vars(told))

    def local(self, names: object) -> str:
        """The name in this wording's language, of something that has one in each."""
        return str(getattr(names, self.word("language", "sign")))

    def _part(self, name: str, /, **facts: object) -> str:
        return self.say(f"part.{name}", **facts)

    def _signed(self, number: float) -> str:
        number = round(number)
        sign = "zero" if number == 0 else "plus" if number > 0 else "minus"
        return f"{self.word(sign, 'sign')}{abs(number)}"

    def check(self, name: str) -> None:
        self.jinja.get_template(name)


@cache
def stock_wording(rules: str | None, language: str) -> Wording:
    """With no `rules`, only what every game shares."""
    return Wording(rules, language)


def load_wording(rules: str, language: str, path: Path | None) -> Wording:
    """The stock templates, under those in a campaign's own file."""
    if path is None:
        return stock_wording(rules, language)
    stock, own = catalogue.posts(language, rules), {}
    for name, text in catalogue.flattened(read_toml(path)):
        if not isinstance(text, str):
            raise BadInput(f'{path}: {name}: a template is text; write it in "quotes"')
        if name not in stock:
            raise BadInput(f"{path}: no template is named {name!r}; {suggest(name, stock)[:200]}")
        own[name] = text
    wording = Wording(rules, language, own, path)
    for name in own:
        try:
            wording.check(name)
        except TemplateSyntaxError as error:
            raise BadInput(
                f"{path}: {name}: {error.message}; mend its line {error.lineno}"
            ) from None
    return wording
