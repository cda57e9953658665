"""The state of a game."""

from copy import copy
from dataclasses import dataclass, field
from typing import Literal

from pbp_engine.domination.cards import Campaign, Card, EventCard, Master, Names, Objective
from pbp_engine.domination.vocabulary import Place

PLACES: tuple[Place, ...] = ("workshop", "miyama", "shinto", "recon")
BATTLEFIELDS: tuple[Place, ...] = ("miyama", "shinto")
MOST_MANA, SEALS = 12, 3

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
    """None for a stand-in."""
    mana: int = 0
    seals: int = SEALS
    vp: int = 0
    tokens: int = 0
    revealed: bool = False
    out: bool = False
    cards: dict[str, str] = field(default_factory=dict)
    """The key of the card in each slot."""
    codes: dict[str, str] = field(default_factory=dict)
    pile: tuple[str, ...] = ()
    hand: tuple[str, ...] = ()
    laid: tuple[Laid, ...] = ()
    discards: tuple[str, ...] = ()
    gone: tuple[str, ...] = ()
    spent: tuple[str, ...] = ()
    uses: tuple[tuple[str, int], ...] = ()
    """Each slot that was played face up or used, with the round."""
    strengthened: tuple[tuple[str, int], ...] = ()
    done: tuple[str, ...] = ()
    """Effects that happen only once."""
    won_miyama: int = 0
    """The last round in which it did."""

    place: Place | None = None
    terrain: tuple[int, ...] = ()
    """The positions that it holds on its battlefield."""
    acted: bool = False
    seals_for_power: int = 0
    power: int = 0
    """As it was last worked out in the battle."""
    chosen: int | None = None
    defeated: bool = False
    won: bool = False
    gained: int = 0
    """VP, in this round."""

    def begin_round(self) -> None:
        self.place, self.terrain, self.chosen = None, (), None
        self.acted = self.defeated = self.won = False
        self.seals_for_power = self.power = self.gained = 0

    @property
    def face_up(self) -> list[str]:
        return [card.slot for card in self.laid if not card.down]


@dataclass
class Table:
    campaign: Campaign
    players: list[Player] = field(default_factory=list)
    """Clockwise, once they have joined."""
    round: int = 0
    phase: Phase = "opening"
    first: int = 0
    events: tuple[str, ...] = ()
    """One for each round."""
    objective_deck: tuple[str, ...] = ()
    objective_discards: tuple[str, ...] = ()
    objectives: dict[Place, tuple[str, ...]] = field(default_factory=dict)
    shinto_shown: bool = False

    def copy(self) -> "Table":
        """To try an order on. Whatever a turn changes is immutable, or is copied here."""
        twin = copy(self)
        twin.players = [Player(**vars(player)) for player in self.players]
        return twin

    def player(self, seat: int) -> Player:
        return next(player for player in self.players if player.seat == seat)

    @property
    def in_turn(self) -> list[Player]:
        clockwise = self.players[self.first :] + self.players[: self.first]
        return [player for player in clockwise if not player.out]

    def at(self, place: Place | None) -> list[Player]:
        return [player for player in self.in_turn if place and player.place == place]

    def opponents(self, player: Player) -> list[Player]:
        """Only a battlefield has any."""
        if player.place not in BATTLEFIELDS:
            return []
        return [other for other in self.at(player.place) if other is not player]

    @property
    def climax(self) -> bool:
        return self.round > self.campaign.rounds

    @property
    def event(self) -> EventCard:
        return self.campaign.pack.events[self.events[self.round - 1]]

    def objectives_at(self, place: Place | None) -> list[Objective]:
        """Those that are face up."""
        if place is None or (place == "shinto" and not self.shinto_shown):
            return []
        return [self.campaign.pack.objectives[key] for key in self.objectives.get(place, ())]

    def card(self, player: Player, slot: str) -> Card:
        return self.campaign.pack.cards[player.cards[slot]]

    def master(self, player: Player) -> Master:
        return self.campaign.pack.masters[player.master]

    def name(self, player: Player) -> Names:
        return self.master(player).name
