"""The board's HTML."""

import re

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from pbp.art import is_art
from pbp.catalogue import LANGUAGES, TEMPLATES, section
from pbp.dice import marks
from pbp.localboard.board import NAME
from pbp.messages import Audience
from pbp.serving import languages_in

_FOLDER = TEMPLATES / "web" / "board"
STATIC = _FOLDER / "static"
SHARED = TEMPLATES / "web" / "shared" / "static"

_LABELS = {language: section("localboard", language) for language in LANGUAGES}
_ANCHOR = re.compile(r"&gt;&gt;([0-9]{1,4})")


def _body(body: str) -> Markup:
    """The body is escaped first, so the only markup is what is added here."""
    lines = []
    for line in body.split("\n"):
        html = _ANCHOR.sub(r'<a href="#p\1">\g<0></a>', str(escape(line)))
        is_mark = line.startswith("[") and (marks.has_mark(line) or marks.serials(line))
        lines.append(f'<span class="mark">{html}</span>' if is_mark else html)
    return Markup("<br>".join(lines))


_JINJA = Environment(loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined)
_JINJA.filters["body"] = _body
_JINJA.tests["art"] = is_art
_JINJA.globals["board"] = NAME


def language_for(accept_language: str) -> str:
    return next((tag for tag in languages_in(accept_language) if tag in _LABELS), "ja")


def page(template: str, accept_language: str, **facts: object) -> str:
    language = language_for(accept_language)
    words = {"language": language, "t": _LABELS[language], "say": Audience(language).say}
    return _JINJA.get_template(template).render(facts | words)
