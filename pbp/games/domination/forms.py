"""What the console's forms need to know of a Domination file."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from pydantic.fields import FieldInfo

from pbp.games.domination.packs import starter_pack
from pbp.games.forms import Data, FormGuide, Model
from pbp_engine.domination.cards import DominationCampaign

_DEALT = {"masters": "master", "servants": "servant"}


class DominationGuide(FormGuide):
    model = DominationCampaign
    usual: ClassVar[Mapping[Model, Sequence[str]]] = {
        DominationCampaign: ("title", "seats", "players", "hands", "rounds", "climax")
    }

    def fields(self, model: Model, data: Data) -> dict[str, FieldInfo]:
        """The file names its cards, from which the pack is made."""
        fields = {key: each for key, each in super().fields(model, data).items() if key != "pack"}
        return fields | {"cards": FieldInfo(annotation=tuple[str, ...], default=None)}

    def choices(self, model: Model, key: str, data: Data) -> Sequence[str]:
        return [*starter_pack()[_DEALT[key]]] if key in _DEALT else ()

    def word(self, key: str, value: str, data: Data) -> str | None:
        card = starter_pack()[_DEALT[key]].get(value) if key in _DEALT else None
        return card and str(card["name"][self.language])
