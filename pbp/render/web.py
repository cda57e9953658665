"""The templates of the console and of the archive, with their labels in each language."""

import tomllib
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pbp.files import TEMPLATES
from pbp.render.html import is_art
from pbp.render.wording import LANGUAGES

WEB = TEMPLATES / "web"


@cache
def labels(site: str, language: str) -> dict[str, str]:
    """Each is written once, as a list of its three languages."""
    rows = tomllib.loads((WEB / site / "labels.toml").read_text(encoding="utf-8"))
    return {key: texts[LANGUAGES.index(language)] for key, texts in rows.items()}


@cache
def environment(site: str, language: str) -> Environment:
    jinja = Environment(
        loader=FileSystemLoader([WEB / site, WEB / "shared"]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    jinja.globals |= {"t": labels(site, language), "language": language}
    jinja.tests["art"] = is_art
    return jinja
