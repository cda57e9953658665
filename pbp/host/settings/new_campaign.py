"""Starting a campaign's files."""

from dataclasses import dataclass
from pathlib import Path

import tomlkit
from tomlkit.items import AoT

from pbp.errors import BadInput
from pbp.files import read_text
from pbp.host.settings.config import Config, Entry, parse_config, read_config

_FIRST_LINES = '# Every setting: docs/configuration.md\nstate = "state"\n'
_HINTS = {
    "posting": ("paste", "paste: you post by hand | approve: you release each draft | auto"),
    "rulings": ("ask", "ask: wait for your ruling | auto: take the default"),
    "accept_terms": (False, "true: you accept the board's terms, and its owner allows a bot"),
}


@dataclass(frozen=True)
class NewCampaign:
    """Nothing is written until `save`, so a refusal changes nothing."""

    config: Config
    entry: Entry
    _config_text: str

    def save(self, campaign_text: str) -> None:
        path = self.config.path
        path.parent.mkdir(parents=True, exist_ok=True)
        self.entry.file.write_text(campaign_text, encoding="utf-8")
        unfinished = path.with_name(path.name + ".new")
        unfinished.write_text(self._config_text, encoding="utf-8")
        unfinished.replace(path)


def propose(config: Path, name: str, rules: str, thread: str, **settings: object) -> NewCampaign:
    """NAME.toml beside the configuration, and an entry for it."""
    if config.exists():
        read_config(config)
    document = tomlkit.parse(read_text(config) if config.exists() else _FIRST_LINES)
    entry = tomlkit.table()
    entry.update(name=name, file=f"{name}.toml", thread=thread)
    for key, (value, hint) in _HINTS.items():
        item = tomlkit.item(settings.pop(key, value))
        item.comment(hint)
        entry[key] = item
    entry.update(settings)
    if rules == "free" and "gm_trip" not in entry:
        entry.add(
            tomlkit.comment('gm_trip = "jZk8zfYo4m4X"  # yours: pbp settles the calls under it')
        )
    if rules == "domination":
        entry.update(deadline="30m", on_deadline="default")
    entries = document.setdefault("campaign", tomlkit.aot())
    entries.append(entry if isinstance(entries, AoT) else entry.unwrap())
    parsed = parse_config(config, document.unwrap())

    added = parsed.entry(name)
    for path in (added.file, parsed.database(added)):
        if path.exists() or path.resolve() == config.resolve():
            raise BadInput(f"{path}: that name is taken; choose another")
    return NewCampaign(parsed, added, tomlkit.dumps(document))
