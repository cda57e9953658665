"""Starting a campaign's files."""

from pathlib import Path

import tomlkit
from tomlkit.items import AoT

from pbp.errors import BadInput
from pbp.files import read_text
from pbp.games.starter import starter
from pbp.host.config import parse_config, read_config

_FIRST_LINES = '# Every setting: docs/configuration.md\nstate = "state"\n'
_HINTS = {
    "posting": ("paste", "paste: you post by hand | approve: you release each draft | auto"),
    "rulings": ("ask", "ask: wait for your ruling | auto: take the default"),
    "accept_terms": (False, "true: you accept the board's terms, and its owner allows a bot"),
}


def new_campaign(config: Path, name: str, rules: str, thread: str, language: str) -> Path:
    """Write NAME.toml beside the configuration, and add its entry. A refusal changes nothing."""
    if config.exists():
        read_config(config)
    document = tomlkit.parse(read_text(config) if config.exists() else _FIRST_LINES)
    entry = tomlkit.table()
    entry.update(name=name, file=f"{name}.toml", thread=thread)
    for key, (value, hint) in _HINTS.items():
        item = tomlkit.item(value)
        item.comment(hint)
        entry[key] = item
    if rules == "free":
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
    config.parent.mkdir(parents=True, exist_ok=True)
    added.file.write_text(starter(rules, language), encoding="utf-8")
    unfinished = config.with_name(config.name + ".new")
    unfinished.write_text(tomlkit.dumps(document), encoding="utf-8")
    unfinished.replace(config)
    return added.file
