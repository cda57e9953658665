"""What the host needs of a ruleset, beside its rules."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeVar

from pbp.anchors.form import Request
from pbp.dice.marks import DiceSource
from pbp.render.wording import Wording
from pbp_engine.asks import Ask, Requests
from pbp_engine.play import Edit, Ruleset

S = TypeVar("S")


class Game(Protocol[S]):
    @property
    def name(self) -> str: ...

    @property
    def rules(self) -> Ruleset[S]: ...

    @property
    def topics(self) -> Mapping[str, str]:
        """What it asks of the thread, each with its sort: "choice", "text" or "roll"."""

    @property
    def dice(self) -> tuple[DiceSource, ...]:
        """The sources that can make its rolls."""

    def start(self, data: Mapping[str, Any]) -> S:
        """The first state, from a campaign file. Raises `ValueError`."""

    def changes(self, old: Mapping[str, Any], new: Mapping[str, Any]) -> list[Edit]:
        """The edits that a changed campaign file stands for."""

    def edits(self, state: S, subject: str, settings: Sequence[tuple[str, Any]]) -> list[Edit]:
        """The edits of ``pbp gm NAME edit SUBJECT KEY=VALUE…``."""

    def insertion(self, state: S, scene: str, subjects: Sequence[str], *, waits: bool) -> Edit:
        """The edit that puts in a scene: at once, or if it `waits`, after the current one."""

    def skipping(self, state: S, step: str | None) -> Edit:
        """The edit that leaves out a step, by default the current one."""

    def names(self, state: S, wording: Wording, ask: Ask[Any], key: str) -> tuple[str, ...]:
        """What players may call an option or an offer. The first is how a call prints it."""

    def requests(self, state: S, wording: Wording, ask: Requests | None) -> tuple[Request, ...]:
        """All that players might ask for, also what is not on offer, lest it be dropped."""

    def public_view(self, state: S, wording: Wording) -> str:
        """Where things stand, as the thread knows it."""

    def gm_view(self, state: S, wording: Wording) -> str:
        """Where things stand, secrets and all."""
