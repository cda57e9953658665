"""The campaign file that a new GM starts from."""

from jinja2 import StrictUndefined, Template

from pbp.catalogue import LANGUAGES, folder_of


def starter(rules: str, language: str) -> str:
    source = (folder_of(rules) / "starter.toml.jinja").read_text(encoding="utf-8")
    template = Template(source, undefined=StrictUndefined, keep_trailing_newline=True)
    text: str = template.render(
        language=language, t=lambda *texts: texts[LANGUAGES.index(language)]
    )
    return text
