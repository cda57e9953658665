"""The templates of the console and of the archive, with their labels in each language."""

from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pbp.catalogue import TEMPLATES, section
from pbp.messages import Audience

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


def percent(chance: float) -> str:
    """What can happen is never rounded to 0%, nor what can fail to 100%."""
    if 0 < chance < 0.05:
        return "<0.1%"
    return ">99.9%" if 99.95 <= chance < 100 else f"{chance:.1f}".removesuffix(".0") + "%"
