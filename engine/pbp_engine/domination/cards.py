"""A pack of cards, and the campaign that plays with one."""

import unicodedata
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from pbp_engine.domination.vocabulary import OF_ONE_CARD, Attribute, CardEffect, Condition, Trait
from pbp_engine.message import Illegal, Message
from pbp_engine.schema import Name, Strict, Whole, require

DECK, SKILLS = 12, 3
"""Every servant has as many cards as any other, since a count would tell them apart."""
FEWEST_SEATS, MOST_SEATS = 3, 7

Count = Annotated[Whole, Field(ge=0, le=99)]


class Names(Strict):
    """A posted order may use any of a thing's names."""

    ja: Name
    ko: Name
    en: Name
    also: tuple[Name, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _one_is_enough(cls, data: Any) -> Any:
        data = {"en": data} if isinstance(data, str) else data
        if not isinstance(data, dict):
            return data
        given = [data[language] for language in ("en", "ja", "ko") if language in data]
        return dict.fromkeys(("ja", "ko", "en"), given[0]) | data if given else data

    @property
    def every(self) -> tuple[str, ...]:
        return (self.ja, self.ko, self.en, *self.also)


def _of_no_card(effects: tuple[CardEffect, ...]) -> tuple[CardEffect, ...]:
    for effect in effects:
        if word := next(
            (w for w in (effect.do, effect.to, effect.per) if w in (*OF_ONE_CARD, "chosen", "use")),
            None,
        ):
            raise Illegal("domination.needs_a_card", word=word)
    return effects


Standing = Annotated[tuple[CardEffect, ...], AfterValidator(_of_no_card)]


class Card(Strict):
    name: Names
    kind: Literal["attack", "skill", "ability"] = "skill"
    """An ability is used and not played: it is none of the two cards, and has no power."""
    cost: Count = 0
    power: Count = 0
    attributes: tuple[Attribute, ...] = ()
    traits: tuple[Trait, ...] = ()
    needs: tuple[Condition, ...] = ()
    phase: Literal["preparation", "action"] = "action"
    tokens: Count = 0
    times: Count = 1
    times_in_climax: Count | None = None
    effects: tuple[CardEffect, ...] = ()

    @model_validator(mode="after")
    def _is_used_as_its_kind_is(self) -> Self:
        if self.kind != "ability" and self.phase != "action":
            raise Illegal("domination.phase_of_ability")
        if self.kind == "ability" and any(effect.when != "play" for effect in self.effects):
            raise Illegal("domination.ability_at_once")
        early = next((e.when for e in self.effects if e.when in ("preparation", "deploy")), None)
        if early and "residual" not in self.traits:
            raise Illegal("domination.needs_residual", when=early)
        if {"second", "beat"} & set(self.needs):
            raise Illegal("domination.known_in_battle")
        return self


class MasterCard(Strict):
    name: Names
    mana: Whole = Field(default=4, ge=0, le=12)
    tokens: Count = 0
    deck: tuple[str, ...] = Field(default=(), max_length=12)
    skills: tuple[str, ...] = Field(default=(), max_length=12)
    effects: Standing = ()


class ServantCard(Strict):
    name: Names
    deck: tuple[str, ...] = Field(min_length=DECK, max_length=DECK)
    skills: tuple[str, ...] = Field(min_length=SKILLS, max_length=SKILLS)


class Objective(Strict):
    name: Names
    vp: Count
    count: Count = 1
    effects: Standing = ()


class EventCard(Strict):
    name: Names
    mana: Count = 0
    count: Count = 1
    climax: bool = False
    objectives: dict[Literal["miyama", "shinto"], Annotated[Whole, Field(ge=0, le=5)]] = Field(
        default_factory=dict
    )
    closed: tuple[Literal["shinto", "recon"], ...] = ()
    workshop: Whole = Field(default=4, ge=0, le=4)
    effects: Standing = ()


class Pack(Strict):
    cards: dict[str, Card] = Field(default_factory=dict, alias="card")
    masters: dict[str, MasterCard] = Field(default_factory=dict, alias="master")
    servants: dict[str, ServantCard] = Field(default_factory=dict, alias="servant")
    objectives: dict[str, Objective] = Field(default_factory=dict, alias="objective")
    events: dict[str, EventCard] = Field(default_factory=dict, alias="event")

    @model_validator(mode="after")
    def _has_every_card(self) -> Self:
        for sort, holders in (("master", self.masters), ("servant", self.servants)):
            for key, holder in holders.items():
                try:
                    self._check(key, holder)
                except Illegal as error:
                    raise Illegal(
                        "domination.in_entry", sort=sort, key=key, problem=error.message
                    ) from None
        return self

    @model_validator(mode="after")
    def _can_be_told_apart(self) -> Self:
        """Orders go by name."""
        sorts: dict[str, Mapping[str, Card | MasterCard]] = {
            "card": self.cards,
            "master": self.masters,
        }
        for sort, entries in sorts.items():
            owners: dict[str, str] = {}
            for key, name in ((k, n) for k, entry in entries.items() for n in entry.name.every):
                bare = "".join(unicodedata.normalize("NFKC", name).lower().split())
                if owners.setdefault(bare, key) != key:
                    raise Illegal(
                        "domination.name_taken", sort=sort, key=key, owner=owners[bare], name=name
                    )
        return self

    def cards_of(self, master: MasterCard) -> tuple[Card, ...]:
        return tuple(self.cards[key] for key in (*master.skills, *master.deck))

    def _check(self, key: str, holder: MasterCard | ServantCard) -> None:
        if key.split() != [key]:
            raise Illegal("domination.key_with_space")
        for card in (*holder.deck, *holder.skills):
            require(card, self.cards, Message("domination.what.card"))
        if odd := next((c for c in holder.deck if self.cards[c].kind != "attack"), None):
            raise Illegal("domination.deck_of_attacks", card=odd)
        # Being asked about one, or not, would show which servant it is.
        hidden = holder.skills if isinstance(holder, ServantCard) else ()
        if odd := next((c for c in hidden if self.cards[c].kind == "ability"), None):
            raise Illegal("domination.ability_of_servant", card=odd)


class DominationCampaign(Strict):
    title: str = Field(min_length=1, max_length=200)
    seats: Whole = Field(default=MOST_SEATS, ge=FEWEST_SEATS, le=MOST_SEATS)
    players: Whole | None = Field(default=None, ge=0, le=MOST_SEATS)
    hands: Literal["hidden", "open"] = "hidden"
    rounds: Whole = Field(default=7, ge=1, le=30)
    climax: Whole = Field(default=3, ge=0, le=10)
    keep: dict[Whole, Annotated[Whole, Field(ge=1, le=MOST_SEATS)]] | None = None
    tie_rounding: Literal["up", "down"] = "up"
    lone_field_vp: bool = False
    masters: tuple[str, ...] | None = None
    servants: tuple[str, ...] | None = None
    pack: Pack

    @model_validator(mode="after")
    def _can_be_dealt(self) -> Self:
        pack = self.pack
        for sort, named, known in (
            (Message("domination.what.master"), self.masters, pack.masters),
            (Message("domination.what.servant"), self.servants, pack.servants),
        ):
            for key in named or ():
                require(key, known, sort)
            if (have := len(set(known if named is None else named))) < self.seats:
                raise Illegal("domination.too_few_to_deal", seats=self.seats, what=sort, count=have)
        if (self.players or 0) > self.seats:
            raise Illegal("domination.too_many_players", seats=self.seats)
        if self.climax > (most := len(self.events(climax=True))):
            raise Illegal("domination.climax_too_long", most=most)
        if not self.events(climax=False):
            raise Illegal("domination.no_event")
        if late := [number for number in self.keep or () if not 0 < number <= self.last_round]:
            raise Illegal("domination.no_such_round", number=late[0], last=self.last_round)
        return self

    def events(self, *, climax: bool) -> list[str]:
        cards = self.pack.events.items()
        return [key for key, card in cards if card.climax == climax for _ in range(card.count)]

    @property
    def last_round(self) -> int:
        return self.rounds + self.climax

    @property
    def master_keys(self) -> list[str]:
        return list(dict.fromkeys(self.masters or self.pack.masters))

    @property
    def servant_keys(self) -> list[str]:
        return list(dict.fromkeys(self.servants or self.pack.servants))
