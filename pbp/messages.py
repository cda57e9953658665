"""Putting a message into words, at the edge where somebody reads it.

A message that names a command or an option has a second template, whose key ends in ``_console``.
That one names the console's own control, by ``label('resume')``.
"""

import os
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from pbp import catalogue
from pbp_engine.message import Message

if TYPE_CHECKING:
    from pbp.phrases import Phrases

__all__ = ["ENGLISH", "Audience", "Message", "terminal"]

FOR_CONSOLE = "_console"
_LOCALE_VARIABLES = ("LC_ALL", "LC_MESSAGES", "LANG")
_WINDOWS_NAMES = {"japanese": "ja", "korean": "ko"}


class Audience(NamedTuple):
    language: str
    console: bool = False

    def say(self, message: Message | str, /, **facts: object) -> str:
        """The words of a message, or of a message's key and facts."""
        message = message if isinstance(message, Message) else Message(message, **facts)
        phrases, key = _phrases(message.key.partition(".")[0], self.language), message.key
        if self.console and phrases.has(key + FOR_CONSOLE):
            key += FOR_CONSOLE
        return phrases.say(key, **{name: self._said(fact) for name, fact in message.facts.items()})

    def _said(self, fact: object) -> object:
        if isinstance(fact, tuple):
            return [*map(self._said, fact)]
        return self.say(fact) if isinstance(fact, Message) else fact


ENGLISH = Audience("en")


@cache
def _phrases(section: str, language: str) -> "Phrases":
    from pbp.phrases import Phrases  # Jinja is slow to import, and `--help` does without it

    phrases = Phrases(catalogue.messages(section, language))

    def label(key: str) -> str:
        return phrases.typed(catalogue.section("form" if "." in key else "console", language)[key])

    def field(key: object) -> object:
        return catalogue.section("form", language).get(f"field.{key}", key)

    def choice(value: str, key: str) -> str:
        of_a_moment = catalogue.messages(section, language).get(f"word.moment.{value}", value)
        return catalogue.section("form", language).get(f"choice.{key}.{value}", of_a_moment)

    phrases.jinja.globals["label"] = label
    phrases.jinja.filters |= {"field": field, "choice": choice}
    return phrases


def terminal() -> Audience:
    """Whoever reads the terminal and the log: by `PBP_LANGUAGE`, or else the system's language."""
    for wish in (os.environ.get("PBP_LANGUAGE", ""), _system_locale()):
        name = wish.strip().lower().replace("-", "_").partition(".")[0].partition("_")[0]
        if (language := _WINDOWS_NAMES.get(name, name)) in catalogue.LANGUAGES:
            return Audience(language)
    return ENGLISH


def _system_locale() -> str:
    if named := next(filter(None, map(os.environ.get, _LOCALE_VARIABLES)), None):
        return named
    import locale

    return locale.setlocale(locale.LC_CTYPE)  # which only asks: `Japanese_Japan.932`
