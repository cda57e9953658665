"""The demo's players for the seats."""

import random
import re

from pbp.dice.trips import trip
from pbp.render.wording import Wording

_TURN = "■"


class SeatedStandIns:
    """These players take the seats that nobody has, and follow the examples in each call."""

    def __init__(self, wording: Wording, seed: int | None) -> None:
        self._chance = random.Random(seed)
        self._names: dict[str | None, str] = {}

    def is_call(self, body: str) -> bool:
        return _TURN in body

    def posts_for(self, body: str) -> list[tuple[str, str]]:
        call = body[body.rindex(_TURN) :]
        if whose := re.search(r"◆([./0-9A-Za-z]+)", call):
            name = self._names.get(whose[1])
        else:
            name = f"#stand-in number {len(self._names)}"
            self._names[trip(name[1:])] = name
        examples = re.findall("[「“](.*?)[」”]", call)
        return [(name, self._chance.choice(examples))] if name and examples else []
