"""What the host needs of a ruleset, beside its rules."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from pbp.anchors.model.form import Reading, Request
from pbp.dice.marks import DiceSource
from pbp.post import Post
from pbp.render.wording import Wording
from pbp_engine.asks import Ask, Order, Question, Requests, Seat
from pbp_engine.play import Edit, Ruleset

S = TypeVar("S")
S_contra = TypeVar("S_contra", contravariant=True)


class Sheet(NamedTuple):
    """What one player is told in private."""

    seat: int
    title: str
    sections: Sequence[tuple[str, Sequence[str]]]
    tables: Sequence[tuple[str, Sequence[tuple[str, str]]]]
    """For each round, what each code stands for."""


class Field(NamedTuple):
    key: str
    """As ``pbp gm NAME edit`` takes it."""
    value: int | str


class Party(NamedTuple):
    """A camp or a seat, for the GM."""

    name: str
    score: int
    """Its mana, or its VP: what a chart of the campaign follows."""
    known: bool
    """Whether the thread knows that."""
    out: bool
    sheet: str
    fields: Sequence[Field]


class Seats(Protocol[S_contra]):
    """What a game adds where players own seats, and give orders under their trips."""

    def seat_of(self, state: S_contra, trip: str | None) -> Seat | None: ...

    def read(
        self, state: S_contra, ask: Order, post: Post, above: Callable[[], Sequence[Post]]
    ) -> Reading:
        """Its `text` is the order. Whether that is legal is the engine's to say."""

    def describe(self, state: S_contra, wording: Wording, ask: Order, order: str) -> str:
        """For the GM, secrets and all."""

    def facts(self, state: S_contra, wording: Wording, question: Question) -> dict[str, object]:
        """For the call's template. None may depend on what is hidden."""

    def sheets(self, state: S_contra, seed: str, wording: Wording) -> list[Sheet]: ...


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

    @property
    def seats(self) -> Seats[S] | None:
        """None where the thread plays as one."""

    def gather(self, data: Mapping[str, Any], folder: Path) -> dict[str, Any]:
        """A campaign file's data, with that of the files it names. Raises `BadInput`."""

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

    def parties(self, state: S, wording: Wording) -> list[Party]: ...

    def odds(self, wording: Wording, question: Question) -> list[tuple[str, float]]:
        """The chance in percent that each answer gives, by all that the GM knows."""
