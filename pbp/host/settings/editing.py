"""Changing scheduler.toml with the GM's comments kept. A change is checked before it is written."""

import re
import unicodedata
from collections.abc import MutableMapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit import TOMLDocument
from tomlkit.items import AoT, Table

from pbp.errors import BadInput
from pbp.files import write_atomically
from pbp.games.registry import GAMES
from pbp.host.settings.config import (
    Config,
    Entry,
    check_name,
    empty_config,
    parse_config,
    read_config,
)
from pbp.messages import Audience, Message, terminal

_HINTS = {
    "posting": ("paste", Message("settings.terminal.hint_posting")),
    "rulings": ("ask", Message("settings.terminal.hint_rulings")),
    "accept_terms": (False, Message("settings.terminal.hint_accept_terms")),
}


@dataclass(frozen=True)
class Proposed:
    """A configuration with one entry added or changed. A refusal before `save` changes nothing."""

    config: Config
    entry: Entry

    def save(self, campaign_text: str | None = None) -> None:
        if campaign_text is None:
            save(self.config)
        else:
            save_with_a_new_file(self.config, self.entry.name, campaign_text)


def document_of(path: Path, audience: Audience | None = None) -> TOMLDocument:
    """Give scheduler.toml to be changed, or a new one if there is none."""
    heading = f"# {(audience or terminal()).say('settings.terminal.hint_file')}\n"
    return tomlkit.parse(
        read_config(path).text if path.exists() else heading + empty_config(path).text
    )


def checked(path: Path, document: TOMLDocument) -> Config:
    return parse_config(path, tomlkit.dumps(document), from_form=True)


def save(config: Config) -> Config:
    write_atomically(config.path, config.text)
    return config


def save_with_a_new_file(config: Config, name: str, text: str) -> Config:
    """The campaign's file is written first, so that no entry ever names a missing one.

    What an interrupted try has left, which is an empty file or this very text, takes no name.
    """
    path = config.file_of(name)
    if path.exists() and path.read_bytes() not in (b"", text.encode()):
        raise BadInput("settings.name_taken", path=path)
    write_atomically(path, text)
    try:
        return save(config)
    except OSError:
        path.unlink()
        raise


def entry_in(document: TOMLDocument, name: str) -> MutableMapping[str, Any] | None:
    return next((each for each in document.get("campaign", []) if each.get("name") == name), None)


def add_entry(document: TOMLDocument, entry: Table) -> None:
    entries = document.setdefault("campaign", tomlkit.aot())
    entries.append(entry if isinstance(entries, AoT) else entry.unwrap())


def add_prepared(document: TOMLDocument, name: str) -> None:
    document["prepared"] = [*document.get("prepared", []), name]


def take_out(document: TOMLDocument, name: str) -> None:
    """Take a campaign out, whether it is prepared or has started."""
    for key in ("prepared", "campaign"):
        listed = document.get(key, [])
        names = [each if key == "prepared" else each.get("name") for each in listed]
        if name in names:
            del listed[names.index(name)]
            if not listed:
                del document[key]


def refuse_a_taken_name(config: Config, name: str) -> None:
    """A name is taken by a database that is still there, and by the configuration's own file."""
    if config.database_of(name).exists():
        raise BadInput("settings.name_taken", path=config.database_of(name))
    if config.path.with_name(f"{name}.toml").resolve() == config.path.resolve():
        raise BadInput("settings.name_taken", path=config.path)


def free_name(config: Config, title: str) -> str:
    """Make a name for a campaign's files from its title."""
    stem = re.sub(r"[^\w]+", "-", unicodedata.normalize("NFKC", title))[:30].strip("-") or "pbp"
    listed = {name.casefold() for name in config.names}
    for name in (stem, *(f"{stem}-{number}" for number in range(2, 10_000))):
        with suppress(BadInput):
            refuse_a_taken_name(config, check_name(name))
            if name.casefold() not in listed and not config.path.with_name(f"{name}.toml").exists():
                return name
    raise BadInput("settings.name_taken", path=stem)


def propose(
    path: Path,
    name: str,
    rules: str,
    thread: str,
    audience: Audience | None = None,
    **settings: object,
) -> Proposed:
    """Propose an entry for NAME.toml beside the configuration. It is new, or was prepared."""
    game, audience = GAMES[rules], audience or terminal()
    document = document_of(path, audience)
    if is_prepared := name in document.get("prepared", []):
        take_out(document, name)
    entry = tomlkit.table()
    entry.update(name=name, file=f"{name}.toml", thread=thread)
    for key, (value, hint) in _HINTS.items():
        item = tomlkit.item(settings.pop(key, value))
        item.comment(audience.say(hint))
        entry[key] = item
    entry.update({**game.usual_settings, **settings})
    if game.by_hand and "gm_trip" not in entry:
        entry.add(tomlkit.comment(audience.say("settings.terminal.hint_gm_trip")))
    add_entry(document, entry)
    entry["thread"] = str(checked(path, document).entry(name).thread)  # in its present form
    config = checked(path, document)
    if not is_prepared:
        refuse_a_taken_name(config, name)
    return Proposed(config, config.entry(name))
