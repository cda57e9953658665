"""A campaign's file as it is in force. A typo in it must not change a campaign under way."""

import tomllib
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from pbp.errors import BadInput
from pbp.files import beside, read_text, read_toml, saved_at
from pbp.games.game import Game, Played
from pbp.games.registry import CampaignFile, parse_campaign, read_campaign
from pbp.render.wording import Wording, load_wording, stock_wording
from pbp.store.rows import CampaignRow
from pbp.store.store import Store, reading
from pbp_engine.play import Record, advance


def played_in(database: Path) -> Played:
    def played(game: Game[Any]) -> Any:
        if not database.exists():
            return None
        with reading(database) as store:
            row = store.campaign()
            if not (row and row.rules == game.name and store.thread()):
                return None
            record = Record(row.seed, store.answer, store.edits())
            return advance(game.rules, next(store.checkpoints()), record).state

    return played


def read_in_play(path: Path, database: Path) -> CampaignFile:
    """Read the file, which may lean on what play has added to the campaign in this database."""
    return read_campaign(path, played_in(database))


def file_in_force(path: Path, store: Store) -> CampaignFile:
    """The file, or while that cannot be read its stored copy, with the GM's own templates."""
    row = store.campaign()
    try:
        vetted = (row.rules, row.file) if row else None
        return parse_campaign(path, read_toml(path), played_in(store.path), vetted)
    except BadInput as error:
        if row is None:
            raise
        wording = _last_good_wording(path, row)
        return CampaignFile(path, row.rules, row.language, wording, row.file, error.message)


def written_at(file: CampaignFile) -> tuple[int, ...]:
    """When the file and its templates were last saved."""
    return tuple(saved_at(path) for path in (file.path, file.wording.source) if path)


def _last_good_wording(path: Path, row: CampaignRow) -> Wording:
    if row.templates is not None:
        return Wording(row.rules, row.language, row.templates, path)
    # Format 1 kept no copy of them.
    if isinstance(name := readable_part(path).get("templates"), str):
        with suppress(BadInput):
            return load_wording(row.rules, row.language, beside(path.parent, name))
    return stock_wording(row.rules, row.language)


def readable_part(path: Path) -> dict[str, Any]:
    """A TOML file's data, or after a typo, that of each sound line above its first table."""
    with suppress(BadInput):
        return read_toml(path)
    data: dict[str, Any] = {}
    with suppress(BadInput):
        for line in takewhile(lambda line: not line.startswith("["), read_text(path).split("\n")):
            with suppress(tomllib.TOMLDecodeError):
                data |= tomllib.loads(line)
    return data
