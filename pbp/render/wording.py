"""The wording of a campaign's posts: the catalogue's templates, under the GM's own."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache, partial
from pathlib import Path

from jinja2 import TemplateError, TemplateNotFound, TemplateSyntaxError, UndefinedError
from jinja2.exceptions import SecurityError

from pbp import catalogue
from pbp.dice import marks, sealing
from pbp.errors import BadInput, Failure
from pbp.files import read_toml
from pbp.messages import Message
from pbp.phrases import Phrases
from pbp.render.formulas import formula
from pbp.render.quoting import quote
from pbp_engine.books.texts import written
from pbp_engine.events import Event, Secret
from pbp_engine.schema import suggest

_MOST_SUGGESTED = 5
_LONGEST_VALUE = 5000


class Wording(Phrases):
    def __init__(
        self,
        rules: str | None,
        language: str,
        own: Mapping[str, str] | None = None,
        source: Path | None = None,
    ) -> None:
        """`own` are the GM's templates, and `source` is the file to name if one of them fails."""
        self.own, self.source = dict(own or {}), source
        super().__init__(catalogue.posts(language, rules) | self.own)
        self.jinja.globals |= {"part": self._part, "say": self.say}
        self.jinja.filters |= {"quote": quote, "signed": self._signed, "local": self.local}
        self.jinja.filters["sealed"] = _sealed
        self.jinja.filters["formula"] = partial(formula, self)
        self.jinja.filters["value"] = lambda value: quote(written(value) or "-", _LONGEST_VALUE)

    def say(self, name: str, /, **facts: object) -> str:
        try:
            return super().say(name, **facts)
        except Failure:  # from a part, which has been named already
            raise
        except (TemplateError, TypeError, ValueError, ArithmeticError, LookupError) as error:
            path, cause = self.source or "templates", _why_it_failed(error)
            raise Failure("file.template.failed", path=path, name=name, cause=cause) from error

    def tell(self, event: Event) -> str:
        told = event.event if isinstance(event, Secret) else event
        return self.say(f"event.{type(told).__name__}", **vars(told))

    def local(self, names: object) -> str:
        """Return the name in this wording's language, of something that has one in each."""
        return str(getattr(names, self.word("language", "sign")))

    def _part(self, name: str, /, **facts: object) -> str:
        return self.say(f"part.{name}", **facts)

    def _signed(self, number: float | str) -> str:
        if isinstance(number, str):
            return self.word("plus", "sign") + self.word("formula", "sign").format(
                formula(self, number)
            )
        number = round(number)
        sign = "zero" if number == 0 else "plus" if number > 0 else "minus"
        return f"{self.word(sign, 'sign')}{abs(number)}"

    def check(self, name: str) -> None:
        self.jinja.get_template(name)


def _sealed(secret: str, key: str) -> str:
    return marks.for_the_page("sealed", sealing.seal(bytes.fromhex(secret), key))


def _why_it_failed(error: Exception) -> Message:
    """Jinja gives the name at fault only inside an English sentence, where it is quoted last."""
    quoted = re.findall("'([^']*)'", str(error))
    match error:
        case SecurityError():
            return Message("file.template.unsafe")
        case TemplateNotFound():
            return Message("file.template.no_part", name=error.name)
        case UndefinedError() | KeyError() if quoted:
            return Message("file.template.undefined", name=quoted[-1])
        case UndefinedError():
            return Message("file.template.no_element")
        case ZeroDivisionError():
            return Message("file.template.zero")
        case TemplateError() if quoted and str(error).startswith(("No filter", "No test")):
            return Message("file.template.no_filter", name=quoted[0])
        case TemplateSyntaxError():
            return _why_unparsed(str(error.message), quoted)
    return Message("file.template.wrong_kind")


def _why_unparsed(complaint: str, quoted: list[str]) -> Message:
    if "unknown tag" in complaint:
        return Message("file.template.no_tag", name=quoted[0])
    if "end of template" in complaint.lower() or "Missing end" in complaint:
        return Message("file.template.unclosed")
    if complaint.startswith("unexpected char") and quoted:
        return Message("file.template.stray", character=quoted[0])
    return Message("file.template.syntax")


@cache
def stock_wording(rules: str | None, language: str) -> Wording:
    """Return the catalogue's wording. With no `rules`, it has only what every game shares."""
    return Wording(rules, language)


def load_wording(rules: str, language: str, path: Path | None) -> Wording:
    """Load the stock templates, under those in a campaign's own file."""
    if path is None:
        return stock_wording(rules, language)
    stock, own = catalogue.posts(language, rules), {}
    for name, text in catalogue.flattened(read_toml(path)):
        if not isinstance(text, str):
            raise BadInput("file.template.not_text", path=path, name=name)
        if name not in stock:
            nearest = get_close_matches(name, stock, n=_MOST_SUGGESTED, cutoff=0)
            raise BadInput(
                "file.template.unknown", path=path, name=name, mend=suggest(name, nearest)
            )
        own[name] = text
    wording = Wording(rules, language, own, path)
    for name in own:
        try:
            wording.check(name)
        except TemplateSyntaxError as error:
            cause, line = _why_it_failed(error), error.lineno
            raise BadInput(
                "file.template.unparsed", path=path, name=name, cause=cause, line=line
            ) from None
    return wording
