"""A pack of cards, and the campaign that plays with one."""

import unicodedata
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from pbp_engine.domination.vocabulary import OF_ONE_CARD, Attribute, Condition, Effect, Trait
from pbp_engine.schema import Name, Strict, Whole, require

DECK, SKILLS = 12, 3
"""The same for every servant, since a count would tell them apart."""
FEWEST_SEATS, MOST_SEATS = 3, 7

Count = Annotated[Whole, Field(ge=0, le=99)]


class Names(Strict):
    """A posted order may use any of them."""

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


def _of_no_card(effects: tuple[Effect, ...]) -> tuple[Effect, ...]:
    for effect in effects:
        if word := next(
            (w for w in (effect.do, effect.to, effect.per) if w in (*OF_ONE_CARD, "chosen", "use")),
            None,
        ):
            raise ValueError(f"{word} is for a card that is played; move the effect to one")
    return effects


Standing = Annotated[tuple[Effect, ...], AfterValidator(_of_no_card)]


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
    effects: tuple[Effect, ...] = ()

    @model_validator(mode="after")
    def _is_used_as_its_kind_is(self) -> Self:
        if self.kind != "ability" and self.phase != "action":
            raise ValueError('only an ability has a phase; add kind = "ability"')
        if self.kind == "ability" and any(effect.when != "play" for effect in self.effects):
            raise ValueError('an ability acts at once; give each effect when = "play"')
        early = next((e.when for e in self.effects if e.when in ("preparation", "deploy")), None)
        if early and "residual" not in self.traits:
            raise ValueError(
                f'only a card that stays in play sees a {early}; add the trait "residual"'
            )
        if {"second", "beat"} & set(self.needs):
            raise ValueError("needs: that is known only in the battle; take it out")
        return self


class Master(Strict):
    name: Names
    mana: Whole = Field(default=4, ge=0, le=12)
    tokens: Count = 0
    deck: tuple[str, ...] = Field(default=(), max_length=12)
    skills: tuple[str, ...] = Field(default=(), max_length=12)
    effects: Standing = ()


class Servant(Strict):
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
    masters: dict[str, Master] = Field(default_factory=dict, alias="master")
    servants: dict[str, Servant] = Field(default_factory=dict, alias="servant")
    objectives: dict[str, Objective] = Field(default_factory=dict, alias="objective")
    events: dict[str, EventCard] = Field(default_factory=dict, alias="event")

    @model_validator(mode="after")
    def _has_every_card(self) -> Self:
        for sort, holders in (("master", self.masters), ("servant", self.servants)):
            for key, holder in holders.items():
                try:
                    self._check(key, holder)
                except ValueError as error:
                    raise ValueError(f"{sort}.{key}: {error}") from None
        return self

    @model_validator(mode="after")
    def _can_be_told_apart(self) -> Self:
        """Orders go by name."""
        sorts: dict[str, Mapping[str, Card | Master]] = {"card": self.cards, "master": self.masters}
        for sort, entries in sorts.items():
            owners: dict[str, str] = {}
            for key, name in ((k, n) for k, entry in entries.items() for n in entry.name.every):
                bare = "".join(unicodedata.normalize("NFKC", name).lower().split())
                if owners.setdefault(bare, key) != key:
                    raise ValueError(
                        f"{sort}.{key}: {owners[bare]} has that name, {name!r}; change it"
                    )
        return self

    def _check(self, key: str, holder: Master | Servant) -> None:
        if key.split() != [key]:
            raise ValueError("its key has a space; write it as one word")
        for card in (*holder.deck, *holder.skills):
            require(card, self.cards, "card")
        if odd := next((c for c in holder.deck if self.cards[c].kind != "attack"), None):
            raise ValueError(f'{odd} is in the deck; give it kind = "attack"')
        # Being asked about one, or not, would show which servant it is.
        hidden = holder.skills if isinstance(holder, Servant) else ()
        if odd := next((c for c in hidden if self.cards[c].kind == "ability"), None):
            raise ValueError(f'{odd} is an ability, which only a master has; make it a "skill"')


class Campaign(Strict):
    title: str = Field(min_length=1, max_length=200)
    seats: Whole = Field(default=MOST_SEATS, ge=FEWEST_SEATS, le=MOST_SEATS)
    players: Whole | None = Field(default=None, ge=0, le=MOST_SEATS)
    hands: Literal["hidden", "open"] = "hidden"
    rounds: Whole = Field(default=7, ge=1, le=30)
    climax: Whole = Field(default=3, ge=0, le=10)
    keep: dict[Whole, Annotated[Whole, Field(ge=1, le=MOST_SEATS)]] | None = None
    masters: tuple[str, ...] | None = None
    servants: tuple[str, ...] | None = None
    pack: Pack

    @model_validator(mode="after")
    def _can_be_dealt(self) -> Self:
        pack = self.pack
        for sort, named, known in (
            ("master", self.masters, pack.masters),
            ("servant", self.servants, pack.servants),
        ):
            for key in named or ():
                require(key, known, sort)
            if (have := len(set(known if named is None else named))) < self.seats:
                raise ValueError(f"{self.seats} seats need as many {sort}s, and there are {have}")
        if (self.players or 0) > self.seats:
            raise ValueError(f"players: there are only {self.seats} seats; raise `seats`")
        if self.climax > (most := len(self.events(climax=True))):
            raise ValueError(f"climax: there are events for {most} rounds; lower it, or add one")
        if not self.events(climax=False):
            raise ValueError("there is no event for an ordinary round; add one")
        if late := [number for number in self.keep or () if not 0 < number <= self.last_round]:
            raise ValueError(f"keep: there is no round {late[0]}; the last is {self.last_round}")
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
