"""The campaign files that a new GM starts from."""

from jinja2 import StrictUndefined, Template

from pbp.catalogue import LANGUAGES, folder_of


def starter(rules: str, language: str, name: str | None = None) -> str:
    """Give one of the ruleset's files that are written once for every language."""
    source = (folder_of(rules) / f"{name or 'starter'}.toml.jinja").read_text(encoding="utf-8")
    template = Template(source, undefined=StrictUndefined, keep_trailing_newline=True)
    text: str = template.render(
        language=language, t=lambda *texts: texts[LANGUAGES.index(language)]
    )
    return text
