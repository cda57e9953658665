"""Fate/Domination as the kernel sees it."""

from collections.abc import Callable

from pbp_engine.domination import battle, phases, seating
from pbp_engine.domination.table import MOST_MANA, Phase, Tabletop
from pbp_engine.message import Illegal, Message
from pbp_engine.play import Edit
from pbp_engine.scenes import Scene
from pbp_engine.schema import adapter, loader

_load = loader(Tabletop)
_SCENES: dict[Phase, tuple[Callable[[Tabletop], Scene[None]], Phase]] = {
    "opening": (seating.opening, "joining"),
    "joining": (seating.joining, "preparation"),
    "preparation": (phases.preparation, "outpost"),
    "outpost": (phases.outpost, "action"),
    "action": (phases.action, "battle"),
    "battle": (battle.battle, "preparation"),
}
NUMBERS = {"mana": MOST_MANA, "vp": 9999, "seals": 9, "tokens": 99}
LABELS = {
    "mana": Message("domination.field.mana"),
    "vp": Message("domination.field.vp"),
    "seals": Message("domination.field.seals"),
    "tokens": Message("domination.field.tokens"),
    "trip": Message("domination.field.trip"),
}


class Domination:
    def dump(self, state: Tabletop) -> str:
        return adapter(Tabletop).dump_json(state, exclude_defaults=True).decode()

    def load(self, text: str) -> Tabletop:
        return _load(text)

    def scene_name(self, state: Tabletop) -> str | None:
        if state.phase == "over":
            return None
        return f"round{state.round}/{state.phase}" if state.round else state.phase

    def scene(self, state: Tabletop) -> Scene[None]:
        scene, following = _SCENES[state.phase]
        yield from scene(state)
        if following == "preparation" and state.round == state.campaign.last_round:
            state.phase = "over"
            yield battle.ending(state)
        else:
            state.round += following == "preparation"
            state.phase = following

    def edit(self, state: Tabletop, edit: Edit) -> None:
        """Only what is public can be edited, so that no edit can rig a deal."""
        seat, key = edit.path
        player, value = state.player(int(seat)), edit.value
        if not player.master:
            raise Illegal("domination.not_begun")
        if key == "trip":
            if value and any(other.trip == value for other in state.players if other is not player):
                raise Illegal("domination.trip_seated", trip=value)
        elif type(value) is not int or not 0 <= value <= NUMBERS[key]:
            raise Illegal(
                "domination.out_of_range", key=key, name=LABELS[key], value=value, most=NUMBERS[key]
            )
        setattr(player, key, value)

    def lasts(self, edit: Edit) -> bool:
        return False
