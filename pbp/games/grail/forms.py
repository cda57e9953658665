"""What the console's forms need to know of a war's file."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar

from pydantic.fields import FieldInfo

from pbp.errors import BadInput
from pbp.games.forms import Data, FormGuide, Model
from pbp.messages import Message
from pbp.render.wording import stock_wording
from pbp_engine.grail import house
from pbp_engine.grail.campaign import Background, GrailCampaign
from pbp_engine.grail.effects import WHATS, Effect, keys_of
from pbp_engine.grail.house import Consequence, House, Item, Phase, Tables
from pbp_engine.grail.pasted import sheet_in
from pbp_engine.grail.roster import CampSheet, CharacterSheet
from pbp_engine.grail.skills import Skill
from pbp_engine.grail.stats import RANKS, STATS, six_stats

_TARGETS = ("master", "servant", "main", "enemy_master")
_WORDS = {
    "stats": "stat", "picked": "stat", "stances": "stance", "stance_weights": "stance",
    "consent": "topic", "temperaments": "temperament", "seal_prices": "seal_use",
    "level": "level_rule", "timing": "moment", "on": "moment", "action": "option",
    "actions": "option", "target": "fact", "own": "row", "others": "row",
}  # fmt: skip
"""The words for these keys are in another group than that of the key's own name."""
_OF_WHAT = {"conceal": "secret", "learn": "secret", "reduce": "scaled", "boost": "scaled"}
_ANY_KEY = ("stock", "setting", "stance")


def _instead(annotation: Any) -> FieldInfo:
    return FieldInfo(annotation=annotation, default=None)


class GrailGuide(FormGuide):
    model = GrailCampaign
    usual: ClassVar[Mapping[Model, Sequence[str]]] = {
        **FormGuide.usual,
        GrailCampaign: ("title", "days", "camp", "character", "house", "tables", "item", "check"),
        CampSheet: ("name", "player", "temperament", "servant", "master"),
        CharacterSheet: ("name", "true_name", "level", "stats", "skills", "phantasm"),
        Skill: ("name", "effects", "mana", "uses", "text"),
        Effect: (
            "kind", "stat", "what", "amount", "enemy", "action", "item", "state", "set", "text",
            "name", "house", "if",
        ),
        Consequence: ("name", "text", "mana", "item"),
        House: ("seals", "seal_rate", "seal_mana", "scout_chance", "rest_mana", "critical"),
    }  # fmt: skip
    pastes = (*FormGuide.pastes, CharacterSheet)
    open_choices = ("target",)

    @property
    def _ranks(self) -> Mapping[str, int]:
        own = self.file.get("ranks")
        return RANKS | own if isinstance(own, dict) else RANKS

    def fields(self, model: Model, data: Data) -> dict[str, FieldInfo]:
        fields = super().fields(model, data)
        if "stats" in fields:
            fields["stats"] = _instead(dict[str, int])
        if model is Background:
            fields |= dict.fromkeys(("master", "servant"), _instead(CharacterSheet | None))
        if model is Effect:
            taken = keys_of(data.get("kind"), lasts="days" in data or "until" in data)
            return {
                key: each
                for key, each in (fields | {"house": _instead(House)}).items()
                if key in taken
            }
        return fields

    def spelt_out(self, model: Model, data: Any) -> dict[str, Any]:
        if issubclass(model, CharacterSheet):
            data = {"sheet": data} if isinstance(data, str) else data
            data = model.in_keys(data | {"ranks": self._ranks} if "sheet" in data else data)
        spelt = super().spelt_out(model, data)
        if isinstance(stats := spelt.get("stats"), str | list) or {*(stats or ())} - {*STATS}:
            spelt["stats"] = dict(zip(STATS, six_stats(stats, self._ranks), strict=True))
        return spelt

    def keys(self, key: str) -> Sequence[str]:
        if key == "stances":
            return self.names("camp")
        return STATS if key == "stats" else ()

    def choices(self, model: Model, key: str, data: Data) -> Sequence[str]:
        if model is Tables:
            rows = {"own": house.OWN_ROWS, "others": house.OTHERS_ROWS}.get(key)
            stock = rows or [each.name for each in house.STOCK_FORTUNES[key]]
            return [*stock, *self.names("event")]
        own_actions = self.names("action")
        choices: dict[str, Sequence[str]] = {
            "what": WHATS.get(str(data.get("kind")), ()),
            "action": ["scout", "craft", "rest", "soul_eating", *own_actions],
            "actions": [*house.STOCK_ACTIONS, *own_actions] if model is Phase else (),
            "state": self.names("state"),
            "target": _TARGETS,
        }
        items = [*(each.name for each in house.STOCK_ITEMS), *self.names("item")]
        return items if key in ("item", "items") else choices.get(key, ())

    def word(self, key: str, value: str, data: Data) -> str | None:
        wording, kind = stock_wording("grail", self.language), str(data.get("kind"))
        group = _OF_WHAT.get(kind, kind) if key == "what" else _WORDS.get(key, key)
        named = (f"word.{each}.{value}" for each in (group, *_ANY_KEY))
        return next((wording.say(name) for name in named if wording.has(name)), None)

    def description(self, model: Model, data: Data) -> str:
        wording = stock_wording("grail", self.language)
        with suppress(ValueError):  # what is wrong with it is said elsewhere
            if issubclass(model, Skill):
                skill = model.model_validate(data)
                timed = skill.timed(declared=model is Item and skill.timing != "always")
                return wording.say("part.effects", s=timed)
            if issubclass(model, CharacterSheet) and "stats" in data and "level" in data:
                stats = wording.say("part.stats", stats=six_stats(data["stats"], self._ranks))
                return f"Lv{data['level']}　{stats}"
        if model is CampSheet:
            members = (data.get(role) for role in ("servant", "master"))
            return "・".join(
                str(each.get("name", "")) for each in members if isinstance(each, dict)
            )
        return ""

    def after_a_paste(self, data: Data) -> Message | None:
        powers = [*data.get("skills", ()), data.get("phantasm"), *data.get("phantasms", ())]
        kept, notes = [each.get("name", "") for each in powers if each], len(data.get("notes", ()))
        return Message("grail.sheet_pasted", kept=kept, notes=notes) if kept or notes else None

    def pasted(self, model: Model, data: Data, block: str) -> dict[str, Any]:
        if not issubclass(model, CharacterSheet):
            return super().pasted(model, data, block)
        if not (read := sheet_in(block, self._ranks)).keys() & {"stats", "level"}:
            raise BadInput("form.no_sheet_in_it")
        numbers: Data = {key: int(read[key]) for key in ("level", "mana") if key in read}
        lists: Data = {key: [*read[key]] for key in ("traits", "notes") if key in read}
        stats = data.get("stats", {}) | {k: int(float(n)) for k, n in read.get("stats", {}).items()}
        return {**data, **read, **numbers, **lists, "stats": stats}
