"""A campaign's settings as a form, and the routes that change scheduler.toml."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import fields
from functools import lru_cache
from typing import Any, ClassVar

from aiohttp import web
from pydantic.fields import FieldInfo

from pbp.console.editor.fields import Field
from pbp.console.editor.nodes import root_of
from pbp.console.forms import SentForm
from pbp.console.guard import audience_of, language_of
from pbp.console.replies import CAMPAIGNS, Body, said, takes_a_form
from pbp.errors import BadInput
from pbp.files.rewriting import rewritten
from pbp.games.forms import Data, FormGuide, Model
from pbp.games.game import Game
from pbp.host import shelf
from pbp.host.settings import editing
from pbp.host.settings.config import Config, Entry, parse_config
from pbp.host.settings.customs import SORTS, check_against_game
from pbp.messages import Audience, Message
from pbp.post import Limits

routes = web.RouteTableDef()

_parsed = lru_cache(maxsize=2)(tomllib.loads)


class SettingsGuide(FormGuide):
    model = Entry
    has_pages = False
    usual: ClassVar[Mapping[Model, Sequence[str]]] = {
        Entry: (
            "thread", "posting", "rulings", "accept_terms", "handle", "gm_trip", "author",
            "calls_apart",
        )
    }  # fmt: skip
    open_choices = ("repeat_winner",)

    def __init__(self, file: Data, language: str, game: Game[Any]) -> None:
        super().__init__(file, language)
        self._game = game

    def fields(self, model: Model, data: Data) -> dict[str, FieldInfo]:
        """A campaign's files keep their names, and only a practice has stand-ins."""
        hidden = ["name", "file", "practice", "thread" if data.get("practice") else "stand_ins"]
        hidden += [] if self._game.seats else ["player_page"]
        return {key: each for key, each in model.model_fields.items() if key not in hidden}

    def keys(self, key: str) -> Sequence[str]:
        if key == "settle":
            return [*dict.fromkeys([*SORTS, *self._game.topics])]
        return [each.name for each in fields(Limits) if type(each.default) is int]

    def choices(self, model: Model, key: str, data: Data) -> Sequence[str]:
        return {"dice": self._game.dice, "repeat_winner": ("allow", "skip")}.get(key, ())

    def word(self, key: str, value: str, data: Data) -> str | None:
        is_a_topic = key == "settle" and value in self._game.topics
        return Audience(self.language).say(self._game.topic_label(value)) if is_a_topic else None


def _stated(config: Config, name: str) -> dict[str, Any]:
    entries: list[dict[str, Any]] = _parsed(config.text)["campaign"]
    return entries[config.campaigns.index(config.entry(name))]


def settings_form(config: Config, name: str, game: Game[Any], language: str) -> Field:
    return Field(root_of(SettingsGuide(_stated(config, name), language, game)))


def _with(config: Config, **keys: object) -> Config:
    data = {key: each for key, each in (_parsed(config.text) | keys).items() if each is not None}
    return parse_config(config.path, rewritten(config.text, data), from_form=True)


@routes.post("/c/{name}/settings")
@takes_a_form(again=True)
async def _change(request: web.Request, form: SentForm) -> Body:
    """Only what the GM has changed is written, so the rest of the entry stays as it was typed."""
    campaigns, name = request.app[CAMPAIGNS], request.match_info["name"]
    if not ((runner := campaigns.runner(name)) and (typed := form.changed())):
        raise BadInput("gm.nothing_changed")
    config = shelf.config_now(campaigns)
    old = stated = _stated(config, name)
    for path, text in typed.items():
        node = root_of(SettingsGuide(stated, language_of(request), runner.file.game)).at(path)
        stated = node.holding(Field(node).read(text))
    entries = [stated if each is old else each for each in _parsed(config.text)["campaign"]]
    config = _with(config, campaign=entries)
    if stated["thread"] != old["thread"]:
        stated["thread"] = str(config.entry(name).thread)  # in its present form
        config = _with(config, campaign=entries)
    check_against_game(config.entry(name), runner.file)
    await campaigns.follow(editing.save(config))
    return {}


@routes.post("/settings")
@takes_a_form(again=True)
async def _change_the_port(request: web.Request, form: SentForm) -> Body:
    campaigns, port = request.app[CAMPAIGNS], form.number("port")
    document = editing.document_of(path := campaigns.config.path, audience_of(request))
    config = _with(
        editing.checked(path, document), console=None if port is None else {"port": port}
    )
    await campaigns.follow(editing.save(config))
    return said(request, Message("console.at_the_next_start"))


@routes.post("/settings/take")
@takes_a_form(again=True)
async def _take_the_file(request: web.Request, form: SentForm) -> Body:
    await request.app[CAMPAIGNS].follow(shelf.config_now(request.app[CAMPAIGNS]))
    return {}
