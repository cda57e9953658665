"""The templates of the console and of the archive, with their labels in each language."""

from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pbp.catalogue import TEMPLATES, section
from pbp.messages import Audience
from pbp.render.chart import percent

WEB = TEMPLATES / "web"


def labels(site: str, language: str) -> dict[str, str]:
    return section(site, language)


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
    audience = Audience(language, console=site == "console")
    jinja.globals |= {
        "t": labels("archive" if site == "book" else site, language),
        "language": language,
        "say": audience.say,
    }
    jinja.globals["f"] = labels("form", language)
    jinja.filters["percent"] = percent
    return jinja
