"""The Grail War as the kernel sees it."""

from pbp_engine.grail import day, edits
from pbp_engine.grail.standing import apply_own_rules
from pbp_engine.grail.war import War
from pbp_engine.play import Edit
from pbp_engine.scenes import Scene
from pbp_engine.schema import adapter, loader

_load = loader(War)


class Grail:
    def dump(self, state: War) -> str:
        return adapter(War).dump_json(state).decode()

    def load(self, text: str) -> War:
        apply_own_rules(war := _load(text))
        return war

    def scene_name(self, state: War) -> str | None:
        return day.scene_name(state)

    def scene(self, state: War) -> Scene[None]:
        return day.scene(state)

    def edit(self, state: War, edit: Edit) -> None:
        edits.apply(state, edit)

    def lasts(self, edit: Edit) -> bool:
        return edits.lasts(edit)
