"""The campaign file that a new GM starts from."""

from jinja2 import StrictUndefined, Template

from pbp.files import TEMPLATES
from pbp.render.wording import LANGUAGES


def starter(rules: str, language: str) -> str:
    source = (TEMPLATES / "campaigns" / f"{rules}.toml.jinja").read_text(encoding="utf-8")
    template = Template(source, undefined=StrictUndefined, keep_trailing_newline=True)
    text: str = template.render(
        language=language, t=lambda *texts: texts[LANGUAGES.index(language)]
    )
    return text
