"""What a game reports. A seat goes by its master's name."""

from dataclasses import dataclass
from typing import Literal

from pbp_engine.domination.cards import Card, EventCard, MasterCard, Names, Objective
from pbp_engine.domination.vocabulary import Place
from pbp_engine.events import Event


@dataclass(frozen=True)
class PowerTerm:
    kind: Literal["terrain", "card", "bonus", "seals"]
    source: Names | None
    amounts: tuple[int, ...]
    """The amounts are a card's base power, and then each change to it."""


@dataclass(frozen=True)
class PowerSum:
    seat: Names
    terms: tuple[PowerTerm, ...]
    total: int
    defeated: bool = False


@dataclass
class Opened(Event):
    title: str
    seats: int
    rounds: int
    climax: int
    open_hands: bool
    masters: tuple[tuple[MasterCard, tuple[Card, ...]], ...]


@dataclass
class Joined(Event):
    seat: Names
    trip: str | None


@dataclass
class SecretSealed(Event):
    """The thread sees the secret only as it is sealed to the key."""

    seat: Names
    key: str
    secret: str


@dataclass
class Seated(Event):
    clockwise: tuple[Names, ...]


@dataclass
class ServantDealt(Event):
    seat: Names
    servant: Names
    skills: tuple[Card, ...]


@dataclass
class RoundBegan(Event):
    number: int
    climax: bool


@dataclass
class HandsDealt(Event):
    codes: tuple[tuple[Names, tuple[str, ...]], ...]


@dataclass
class HandShown(Event):
    seat: Names
    cards: tuple[Card, ...]
    cannot_pay: bool = False


@dataclass
class EventTurned(Event):
    card: EventCard


@dataclass
class ObjectiveTurned(Event):
    place: Place
    card: Objective


@dataclass
class Deployed(Event):
    seat: Names
    place: Place
    terrain: int
    mana: int
    mana_now: int


@dataclass
class Moved(Event):
    seat: Names
    place: Place
    paid: int
    mana_now: int
    source: Names | None = None


@dataclass
class SealSpent(Event):
    seat: Names
    use: Literal["mana", "power"]
    left: int
    now: int | None
    """This is the seat's mana, or its power once that has been announced."""


@dataclass
class AbilityUsed(Event):
    seat: Names
    ability: Names
    paid: int
    mana_now: int


@dataclass
class Played(Event):
    seat: Names
    cards: tuple[Card, ...]
    face_down: int
    paid: int
    mana_now: int


@dataclass
class NameRevealed(Event):
    seat: Names
    servant: Names
    skills: tuple[Card, ...]


@dataclass
class Changed(Event):
    seat: Names
    what: Literal["mana", "vp", "seals"]
    amount: int
    now: int
    source: Names | Literal["seals", "recon"]


@dataclass
class Affected(Event):
    seat: Names
    how: Literal[
        "defeat", "ignore_defeat", "silence", "take_terrain", "hide", "regain", "leave",
        "strengthen", "survive",
    ]  # fmt: skip
    source: Names


@dataclass
class PowerAnnounced(Event):
    power: PowerSum


@dataclass
class Fought(Event):
    place: Place
    powers: tuple[PowerSum, ...]
    winners: tuple[Names, ...]
    objectives: tuple[int, ...]
    field: int
    share: int


@dataclass
class Eliminated(Event):
    seat: Names
    vp: int


@dataclass
class Ended(Event):
    winner: Names | None
    by_miyama: bool
    scores: tuple[tuple[Names, Names, int], ...]
    """Each score is a master, a servant and their VP."""
