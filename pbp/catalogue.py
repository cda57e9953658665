"""The catalogue: all that pbp says, as Jinja templates by key, in each of its languages.

``templates/catalogue/LANGUAGE/posts.toml`` has what threads are told, which a GM may override. Each
other file there is a section of messages, whose keys begin with the file's name. A ruleset's folder
adds a ``posts.toml`` of its own, and a ``messages.toml`` whose keys begin with the ruleset's name.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

LANGUAGES = ("ja", "ko", "en")

_PACKAGE = Path(__file__).parent
# An installed copy has the templates inside the package, a checkout beside it.
TEMPLATES = next(p / "templates" for p in (_PACKAGE, _PACKAGE.parent) if (p / "templates").is_dir())


def folder_of(rules: str) -> Path:
    return _PACKAGE / "games" / rules


def flattened(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


@cache
def _read(path: Path) -> dict[str, str]:
    import tomllib  # `pbp trip` says nothing, and should not wait for this

    return {key: str(text) for key, text in flattened(tomllib.loads(path.read_text("utf-8")))}


@cache
def posts(language: str, rules: str | None = None) -> dict[str, str]:
    shared = _read(TEMPLATES / "catalogue" / language / "posts.toml")
    if rules is None:
        return shared
    return shared | _read(folder_of(rules) / "catalogue" / language / "posts.toml")


@cache
def section(name: str, language: str) -> dict[str, str]:
    """The section's texts, by their keys without its name. A label is used as it stands here."""
    shared = TEMPLATES / "catalogue" / language / f"{name}.toml"
    own = folder_of(name) / "catalogue" / language / "messages.toml"
    return next((_read(path) for path in (shared, own) if path.is_file()), {})


@cache
def messages(name: str, language: str) -> dict[str, str]:
    """The section's texts by their whole keys, with the words of the posts for them to use."""
    rules = name if (folder_of(name) / "catalogue").is_dir() else None
    own = {f"{name}.{key}": text for key, text in section(name, language).items()}
    return posts(language, rules) | own
