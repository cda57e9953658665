"""What the host needs of a game in which players own seats."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from pbp.anchors.model.form import Reading
from pbp.post import Post
from pbp.render.wording import Wording
from pbp_engine.asks import Order, Question, Seat
from pbp_engine.message import Message
from pbp_engine.play import Told

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

S_contra = TypeVar("S_contra", contravariant=True)


class SeatSheet(NamedTuple):
    """One player is told this in private."""

    seat: int
    title: str
    sections: Sequence[tuple[str, Sequence[str]]]
    tables: Sequence[tuple[str, Sequence[tuple[str, str]]]]
    """Each round has a table that says what each code stands for."""


class LobbySeat(NamedTuple):
    number: int
    name: str | None
    trip: str | None
    by_page: bool


class Seats(Protocol[S_contra]):
    """A game adds this where players own seats, and give orders under their trips."""

    def seat_of(self, state: S_contra, trip: str | None) -> Seat | None: ...

    def read(
        self, state: S_contra, ask: Order, post: Post, above: Callable[[], Sequence[Post]]
    ) -> Reading:
        """Read a post as an order, which is the reading's `text`. The engine judges it."""

    def describe(self, state: S_contra, wording: Wording, ask: Order, order: str) -> str:
        """Put an order into words for the GM, secrets and all."""

    def call_view(
        self, state: S_contra, wording: Wording, question: Question
    ) -> "DataclassInstance":
        """The view's fields are the variables of the call's template. None may tell a secret."""

    def sheets(self, state: S_contra, seed: str, wording: Wording) -> list[SeatSheet]: ...

    def refusal(self, reason: str) -> Message:
        """Tell the GM why an order was not understood or not allowed."""

    def sheet_count(self, state: S_contra) -> int:
        """The number of private sheets is 0 where hands are open."""

    def lobby(self, state: S_contra, wording: Wording) -> list[LobbySeat]:
        """List the seats until the game begins, and after that none."""

    def comes_too_late(self, state: S_contra, post: Post) -> bool:
        """Say whether a post from no seat tries to join a game that has begun."""

    def suits_the_last_phase(self, ask: Order, reading: Reading) -> bool:
        """Say whether an order that came before its phase was called is more likely a late one."""

    def rules(self, state: S_contra, wording: Wording) -> str:
        """Teach the game in a few lines."""

    def briefing(self, state: S_contra, wording: Wording) -> list[str]:
        """Give what a player needs in a new thread, beside the rules and the field."""

    def page(self, state: S_contra, wording: Wording) -> str:
        """Make the player's page, which is the same for everybody."""

    def page_mark(self, state: S_contra, question: Question) -> str:
        """Give the line of a call that the player's page reads, or "" if nobody uses that."""

    def worth_telling(self, told: Sequence[Told]) -> list[Told]:
        """Leave out each event whose `gist` a later one of these repeats."""

    def gist(self, wording: Wording) -> Wording:
        """Give a wording with only what every release has said alike, to know old posts by."""

    def edition(self, state: S_contra) -> int:
        """A game's record names this, since the seed and the orders replay only by the same."""

    def set_edition(self, state: S_contra, edition: int) -> None: ...
