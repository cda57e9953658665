"""The rulesets by name, and reading a campaign file for any of them."""

import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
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


class _Games(Mapping[str, Game[Any]]):
    """A ruleset is imported when it is first asked for, since that takes a tenth of a second."""

    def __getitem__(self, name: str) -> Game[Any]:
        if name not in RULESETS:
            raise KeyError(name)
        game: Game[Any] = import_module(f"pbp.games.{name}.game").GAME
        return game

    def __iter__(self) -> Iterator[str]:
        return iter(RULESETS)

    def __len__(self) -> int:
        return len(RULESETS)


GAMES = _Games()
SHARED_KEYS = ("rules", "language", "templates")


@dataclass(frozen=True)
class CampaignFile:
    path: Path
    rules: str
    language: str
    wording: Wording
    data: dict[str, Any]
    """The data lacks the keys that every ruleset has: `rules`, `language` and `templates`."""
    problem: Message | None = None
    """Where this is the stored copy, the problem is why the file itself could not be read."""

    @cached_property
    def game(self) -> Game[Any]:
        return GAMES[self.rules]

    @property
    def title(self) -> str:
        return str(self.data["title"])


def read_campaign(path: Path, played: Played = lambda game: None) -> CampaignFile:
    return parse_campaign(path, read_toml(path), played)


def parse_campaign(
    path: Path,
    data: dict[str, Any],
    played: Played = lambda game: None,
    vetted: tuple[str, dict[str, Any]] | None = None,
) -> CampaignFile:
    """`vetted` is a ruleset's name and data that are known to be sound, which spares checking."""
    rules = _one_of(path, "rules", data.pop("rules", None), list(GAMES), data)
    language = _one_of(path, "language", data.pop("language", "ja"), list(LANGUAGES), data)
    own = data.pop("templates", None)
    if not isinstance(own, str | None):
        raise BadInput("game.bad_templates", path=path)
    if (rules, data) != vetted:
        data = GAMES[rules].gather(data, path.parent)
        try:
            GAMES[rules].vet(data, played)
        except ValueError as error:
            problem = _misspelt_key(data) or explain(error, data)
            raise BadInput("file.problem", path=path, problem=problem) from None
    wording = load_wording(rules, language, beside(path.parent, own) if own else None)
    return CampaignFile(path, rules, language, wording, data)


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
