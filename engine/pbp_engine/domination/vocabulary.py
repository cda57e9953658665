"""The words that cards are written in. No card has code of its own."""

from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from pbp_engine.message import Illegal
from pbp_engine.schema import Strict, Whole

Attribute = Literal["strength", "agility", "magic"]
Place = Literal["workshop", "miyama", "shinto", "recon"]
Trait = Literal["true_name", "phantasm", "special", "residual", "no_gate", "once"]

Trigger = Literal[
    "always", "preparation", "deploy", "enter", "play", "battle", "win", "loss", "round_end",
    "elimination",
]  # fmt: skip
Condition = Literal[
    "hidden", "climax", "workshop", "miyama", "shinto", "recon", "alone", "duel", "crowd", "second",
    "beat", "last", "leading", "scored", "seal", "two_seals", "face_down", "matching",
    "strength", "agility", "magic", "two_strength", "two_agility", "two_magic",
]  # fmt: skip
Whom = Literal["self", "opponents", "chosen", "leaders", "winners"]
Lasting = Literal[
    "power", "this_power", "card_power", "set_base", "set_card_power", "terrain_times",
    "best_terrain_times", "no_terrain", "underdog", "ignore_defeat", "silence", "ban", "lock",
    "no_workshop_mana", "more_cards", "additional", "cost",
]  # fmt: skip
Instant = Literal[
    "mana", "set_mana", "vp", "double_vp", "seals", "steal_seal", "defeat", "move", "step",
    "take_terrain", "hide", "reveal", "regain", "leave", "strengthen", "survive",
]  # fmt: skip

_CARDS = ("attribute", "least", "most")
_KEYS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("power", "this_power", "cost", "mana", "vp", "seals"), ("amount", "per")),
    **dict.fromkeys(("card_power", "set_base", "set_card_power"), ("amount", *_CARDS)),
    **dict.fromkeys(("terrain_times", "best_terrain_times", "set_mana", "strengthen"), ("amount",)),
    "more_cards": ("amount", "most"),
    "underdog": ("amounts",),
    "ban": ("trait",),
    "move": ("places",),
}
"""Each verb takes these keys, and needs the first."""
_ONLY_WHEN = {
    **dict.fromkeys(("move", "step"), "play"),
    **dict.fromkeys(("chosen", "leaders", "second"), "battle"),
    **dict.fromkeys(("double_vp", "beat"), "win"),
    "winners": "loss",
    "survive": "elimination",
}
OF_ONE_CARD = ("this_power", "additional", "cost", "leave", "strengthen", "move", "step")


class CardEffect(Strict):
    do: Literal[Lasting, Instant]
    when: Trigger = "always"
    if_: tuple[Condition, ...] = Field(default=(), alias="if")
    unless: tuple[Condition, ...] = ()
    to: Whom = "self"
    sparing: tuple[Condition, ...] = ()
    once: Literal["round", "game"] | None = None
    amount: Whole | None = Field(default=None, ge=-99, le=99)
    per: Literal["opponent", "round", "use"] | None = None
    amounts: tuple[Whole, ...] | None = None
    attribute: Attribute | None = None
    least: Whole | None = None
    most: Whole | None = None
    trait: Trait | None = None
    places: tuple[Place, ...] | None = None

    @model_validator(mode="after")
    def _has_its_keys(self) -> Self:
        takes = _KEYS.get(self.do, ())
        if takes and getattr(self, takes[0]) is None:
            raise Illegal("domination.effect_needs", verb=self.do, key=takes[0])
        for key in ("amount", "per", "amounts", *_CARDS, "trait", "places"):
            if key not in takes and getattr(self, key) is not None:
                raise Illegal("domination.effect_takes_no", verb=self.do, key=key)
        return self

    @model_validator(mode="after")
    def _has_its_moment(self) -> Self:
        do, when, asked = self.do, self.when, {*self.if_, *self.unless, *self.sparing}
        if do in get_args(Lasting) and (when != "always" or self.once):
            raise Illegal("domination.effect_lasts", verb=do)
        if do in get_args(Instant) and when == "always" and do not in _ONLY_WHEN:
            raise Illegal("domination.effect_needs_moment", verb=do)
        for word in (do, self.to, *sorted(asked)):
            if when != _ONLY_WHEN.get(word, when):
                raise Illegal("domination.wrong_moment", word=word, when=_ONLY_WHEN[word])
        if self.to != "self" and do in (*OF_ONE_CARD, *_ONLY_WHEN):
            raise Illegal("domination.effect_on_self", verb=do)
        if self.to == "self" and do == "steal_seal":
            raise Illegal("domination.effect_on_other", verb=do)
        return self
