"""Changing scheduler.toml with the GM's comments kept. A change is checked before it is written."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import tomlkit
from tomlkit.items import AoT

from pbp.errors import BadInput
from pbp.files import write_atomically
from pbp.games.catalog import GAMES
from pbp.host.settings.config import Config, Entry, empty_config, parse_config, read_config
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
        """A new campaign's file is written first, so that no entry ever names a missing one."""
        if campaign_text is not None:
            write_atomically(self.entry.file, campaign_text)
        write_atomically(self.config.path, self.config.text)


def propose(
    path: Path,
    name: str,
    rules: str,
    thread: str,
    audience: Audience | None = None,
    **settings: object,
) -> Proposed:
    """A new campaign: NAME.toml beside the configuration, and an entry for it."""
    game, audience = GAMES[rules], audience or terminal()
    heading = f"# {audience.say('settings.terminal.hint_file')}\n"
    text = read_config(path).text if path.exists() else heading + empty_config(path).text
    document = tomlkit.parse(text)
    entry = tomlkit.table()
    entry.update(name=name, file=f"{name}.toml", thread=thread)
    for key, (value, hint) in _HINTS.items():
        item = tomlkit.item(settings.pop(key, value))
        item.comment(audience.say(hint))
        entry[key] = item
    entry.update({**game.usual_settings, **settings})
    if game.by_hand and "gm_trip" not in entry:
        entry.add(tomlkit.comment(audience.say("settings.terminal.hint_gm_trip")))
    entries = document.setdefault("campaign", tomlkit.aot())
    entries.append(entry if isinstance(entries, AoT) else entry.unwrap())
    config = parse_config(path, tomlkit.dumps(document), from_form=True)

    added = config.entry(name)
    for taken in (added.file, config.database(added)):
        if taken.exists() or taken.resolve() == path.resolve():
            raise BadInput("settings.name_taken", path=taken)
    return Proposed(config, added)


def propose_changes(path: Path, name: str, changes: Mapping[str, object]) -> Proposed:
    """Other settings for a campaign. A value of None takes its key out, for the default."""
    config = read_config(path)
    position = config.campaigns.index(config.entry(name))
    document = tomlkit.parse(config.text)
    entry = document.get("campaign", [])[position]
    for key, value in changes.items():
        if value is None:
            entry.pop(key, None)
        else:
            entry[key] = value
    config = parse_config(path, tomlkit.dumps(document), from_form=True)
    return Proposed(config, config.entry(name))
