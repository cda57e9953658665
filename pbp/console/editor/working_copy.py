"""A campaign's file while it is edited. What is not yet sound is kept apart from the file."""

import hashlib
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from pbp.console.editor.nodes import Node, root_of
from pbp.errors import BadInput
from pbp.files import explain, parse_toml, read_text, saved_at, write_atomically
from pbp.files.rewriting import rewritten
from pbp.files.validation import cause_of
from pbp.games.game import Game
from pbp.games.registry import GAMES, SHARED_KEYS, CampaignFile, parse_campaign
from pbp.host.campaign_file import played_in
from pbp.host.settings.config import Config
from pbp.messages import Message


class Problem(NamedTuple):
    message: Message
    node: Node | None = None


@dataclass
class WorkingCopy:
    config: Config
    name: str
    language: str

    @property
    def _file(self) -> Path:
        return self.config.file_of(self.name)

    @property
    def _unsound(self) -> Path:
        return self.config.unfinished_file_of(self.name)

    @property
    def is_unfinished(self) -> bool:
        """A file that has since been saved in another program goes before an unfinished copy."""
        return saved_at(self._unsound) >= max(saved_at(self._file), 1)

    @cached_property
    def text(self) -> str:
        return read_text(self._unsound if self.is_unfinished else self._file)

    @property
    def version(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:16]

    @cached_property
    def data(self) -> dict[str, Any]:
        return parse_toml(self._file, self.text)

    @property
    def game(self) -> Game[Any]:
        return GAMES.get(str(self.data.get("rules"))) or self.campaign().game

    @cached_property
    def root(self) -> Node:
        return root_of(self.game.form_guide(self.data, self.language))

    def campaign(self) -> CampaignFile:
        played = played_in(self.config.database_of(self.name))
        return parse_campaign(self._file, deepcopy(self.data), played)

    def finished(self) -> CampaignFile:
        """Give the campaign for use, or say what keeps it from that."""
        if problem := self.problem():
            raise BadInput("form.finish_first", problem=problem.message)
        return self.campaign()

    def unfinished_parts(self) -> list[Node]:
        """List all that differs from the file, and so would be lost with this copy."""
        sound = WorkingCopy(self.config, self.name, self.language)
        sound.text = read_text(self._file)
        return [*self.root.changed_from(sound.root)]

    def problem(self, near: str = "") -> Problem | None:
        """Find what is wrong. Of several things, take the one nearest to the field at this path."""
        try:
            self.campaign()
        except BadInput as error:
            return self._located(near) or Problem(error.message)
        return None

    def _located(self, near: str) -> Problem | None:
        game, own = (
            self.game,
            {k: v for k, v in deepcopy(self.data).items() if k not in SHARED_KEYS},
        )
        try:
            game.vet(
                game.gather(own, self._file.parent), played_in(self.config.database_of(self.name))
            )
        except ValidationError as error:
            found = [Problem(cause_of(e), self.root.nearest(e["loc"])) for e in error.errors()]
            return next((p for p in found if p.node and p.node.path == near), found[0])
        except ValueError as error:
            return Problem(explain(error))
        return None

    def holding(self, data: Mapping[str, Any]) -> "WorkingCopy":
        changed = WorkingCopy(self.config, self.name, self.language)
        changed.text = rewritten(self.text, data)
        if changed.data != data:
            raise BadInput("form.cannot_rewrite", path=self._file)
        return changed

    def save(self, near: str = "") -> Problem | None:
        if problem := self.problem(near):
            write_atomically(self._unsound, self.text)
        else:
            write_atomically(self._file, self.text)
            self.abandon()
        return problem

    def abandon(self) -> None:
        self._unsound.unlink(missing_ok=True)
