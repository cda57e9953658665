"""The starter pack, and a GM's own card files over it."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pbp.errors import BadInput
from pbp.files import beside, explain, read_toml
from pbp_engine.domination.cards import Pack


@cache
def starter_pack() -> dict[str, Any]:
    return read_toml(Path(__file__).with_name("cards.toml"))


def with_pack(data: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The pack is stored with the campaign, so a later release deals the same cards."""
    named = data.get("cards", [])
    names = [named] if isinstance(named, str) else named
    if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
        raise BadInput("domination.bad_cards", folder=folder)
    pack = starter_pack()
    for path in (beside(folder, name) for name in names):
        own = read_toml(path)
        pack = pack | {
            sort: pack.get(sort, {}) | cards if isinstance(cards, dict) else cards
            for sort, cards in own.items()
        }
        try:
            Pack.model_validate(pack)
        except ValidationError as error:
            raise BadInput("file.problem", path=path, problem=explain(error, pack)) from None
    return {key: value for key, value in data.items() if key != "cards"} | {"pack": pack}
