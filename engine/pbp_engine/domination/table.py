"""The state of a game."""

from dataclasses import dataclass, field
from typing import Literal

from pbp_engine.domination.cards import (
    Card,
    DominationCampaign,
    EventCard,
    MasterCard,
    Names,
    Objective,
)
from pbp_engine.domination.vocabulary import Place

PLACES: tuple[Place, ...] = ("workshop", "miyama", "shinto", "recon")
BATTLEFIELDS: tuple[Place, ...] = ("miyama", "shinto")
MOST_MANA, SEALS = 12, 3
EDITION = 2

Phase = Literal["opening", "joining", "preparation", "outpost", "action", "battle", "over"]


@dataclass(frozen=True)
class Laid:
    slot: str
    down: bool = False


@dataclass
class Player:
    """A card is known by its slot: a0… in the deck, s0… the servant's skills, m0… the master's."""

    seat: int
    servant: str
    join_code: str
    master: str = ""
    trip: str | None = None
    """A stand-in has no trip."""
    key: str = ""
    """Whoever joins from the player's page has given this public key."""
    secret: str = ""
    """The codes of a seat with a key are drawn from this, which is sealed to that key."""
    mana: int = 0
    seals: int = SEALS
    vp: int = 0
    tokens: int = 0
    revealed: bool = False
    out: bool = False
    cards: dict[str, str] = field(default_factory=dict)
    """This gives the key of the card in each slot."""
    codes: dict[str, str] = field(default_factory=dict)
    pile: tuple[str, ...] = ()
    hand: tuple[str, ...] = ()
    laid: tuple[Laid, ...] = ()
    discards: tuple[str, ...] = ()
    gone: tuple[str, ...] = ()
    spent: tuple[str, ...] = ()
    uses: tuple[tuple[str, int], ...] = ()
    """Each use is a slot that was played face up or used, with the round."""
    strengthened: tuple[tuple[str, int], ...] = ()
    done: tuple[str, ...] = ()
    """These effects happen only once, and have happened."""
    won_miyama: int = 0
    """This is the last round in which the seat won Miyama."""

    place: Place | None = None
    terrain: tuple[int, ...] = ()
    """The seat holds these positions on its battlefield."""
    acted: bool = False
    seals_for_power: int = 0
    power: int = 0
    """The power is kept as it was last worked out in the battle."""
    chosen: int | None = None
    defeated: bool = False
    won: bool = False
    gained: int = 0
    """The seat has gained this many VP in this round."""

    def copy(self) -> "Player":
        twin = object.__new__(Player)
        twin.__dict__ = self.__dict__.copy()
        return twin

    def begin_round(self) -> None:
        self.place, self.terrain, self.chosen = None, (), None
        self.acted = self.defeated = self.won = False
        self.seals_for_power = self.power = self.gained = 0

    @property
    def face_up(self) -> list[str]:
        return [card.slot for card in self.laid if not card.down]


@dataclass
class Tabletop:
    campaign: DominationCampaign
    players: list[Player] = field(default_factory=list)
    """The players are in clockwise order once they have joined."""
    round: int = 0
    phase: Phase = "opening"
    first: int = 0
    events: tuple[str, ...] = ()
    """There is one event for each round."""
    objective_deck: tuple[str, ...] = ()
    objective_discards: tuple[str, ...] = ()
    objectives: dict[Place, tuple[str, ...]] = field(default_factory=dict)
    shinto_shown: bool = False
    edition: int = 1
    """A game keeps the stand-ins of the edition that it began in, or it could not be replayed."""

    def copy(self) -> "Tabletop":
        """Make a copy to try an order on. What a turn changes is immutable, or is copied here."""
        twin = Tabletop(**vars(self))
        twin.players = [player.copy() for player in self.players]
        return twin

    def player(self, seat: int) -> Player:
        return next(player for player in self.players if player.seat == seat)

    @property
    def in_turn(self) -> list[Player]:
        clockwise = self.players[self.first :] + self.players[: self.first]
        return [player for player in clockwise if not player.out]

    def at(self, place: Place | None) -> list[Player]:
        clockwise = self.players[self.first :] + self.players[: self.first]
        return [p for p in clockwise if p.place == place and not p.out] if place else []

    def opponents(self, player: Player) -> list[Player]:
        """A seat has opponents only on a battlefield."""
        if player.place not in BATTLEFIELDS:
            return []
        place, clockwise = player.place, self.players[self.first :] + self.players[: self.first]
        return [p for p in clockwise if p.place == place and p is not player and not p.out]

    @property
    def climax(self) -> bool:
        return self.round > self.campaign.rounds

    @property
    def event(self) -> EventCard:
        return self.campaign.pack.events[self.events[self.round - 1]]

    def objectives_at(self, place: Place | None) -> list[Objective]:
        """List the objectives that are face up at a place."""
        if place is None or (place == "shinto" and not self.shinto_shown):
            return []
        return [self.campaign.pack.objectives[key] for key in self.objectives.get(place, ())]

    def card(self, player: Player, slot: str) -> Card:
        return self.campaign.pack.cards[player.cards[slot]]

    def master(self, player: Player) -> MasterCard:
        return self.campaign.pack.masters[player.master]

    def name(self, player: Player) -> Names:
        return self.master(player).name
