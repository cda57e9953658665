"""The rulesets by name, and reading a campaign file for any of them."""

import difflib
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from pbp.catalogue import LANGUAGES
from pbp.errors import BadInput
from pbp.files import beside, explain, read_toml
from pbp.games import RULESETS
from pbp.games.game import Game, Played
from pbp.render.wording import Wording, load_wording
from pbp_engine.message import Message
from pbp_engine.schema import suggest

GAMES: dict[str, Game[Any]] = {
    name: import_module(f"pbp.games.{name}.game").GAME for name in RULESETS
}
SHARED_KEYS = ("rules", "language", "templates")


@dataclass(frozen=True)
class CampaignFile:
    path: Path
    game: Game[Any]
    language: str
    wording: Wording
    data: dict[str, Any]
    """The data lacks the keys that every ruleset has: `rules`, `language` and `templates`."""
    problem: Message | None = None
    """Where this is the stored copy, the problem is why the file itself could not be read."""

    @property
    def title(self) -> str:
        return str(self.data["title"])


def read_campaign(path: Path, played: Played = lambda game: None) -> CampaignFile:
    return parse_campaign(path, read_toml(path), played)


def parse_campaign(
    path: Path, data: dict[str, Any], played: Played = lambda game: None
) -> CampaignFile:
    rules = _one_of(path, "rules", data.pop("rules", None), list(GAMES), data)
    language = _one_of(path, "language", data.pop("language", "ja"), list(LANGUAGES), data)
    own = data.pop("templates", None)
    if not isinstance(own, str | None):
        raise BadInput("game.bad_templates", path=path)
    data = GAMES[rules].gather(data, path.parent)
    try:
        GAMES[rules].vet(data, played)
    except ValueError as error:
        raise BadInput(
            "file.problem", path=path, problem=_misspelt_key(data) or explain(error, data)
        ) from None
    wording = load_wording(rules, language, beside(path.parent, own) if own else None)
    return CampaignFile(path, GAMES[rules], language, wording, data)


def _one_of(path: Path, key: str, value: object, known: list[str], data: dict[str, Any]) -> str:
    if value is None:
        missing = Message("game.key_missing", key=key, example=known[0])
        raise BadInput("file.problem", path=path, problem=_misspelt_key(data) or missing)
    if value not in known:
        raise BadInput(
            "game.unknown_value", path=path, key=key, value=value, mend=suggest(value, known)
        )
    return str(value)


def _misspelt_key(data: dict[str, Any]) -> Message | None:
    """The rulesets never see the shared keys, so they cannot suggest one."""
    for key in data:
        if shared := difflib.get_close_matches(key.lower(), SHARED_KEYS, n=1, cutoff=0.75):
            return Message(
                "engine.unknown", what=Message("engine.key"), word=key, mend=suggest(key, shared)
            )
    return None
