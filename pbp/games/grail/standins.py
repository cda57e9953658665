"""The demo's players for a war."""

import random
import re

from pbp.dice import marks
from pbp.render.wording import Wording

# A call's arrow ends its line. The one in the opening post's explanation does not.
_CALL = re.compile(r"^.*↓1$", re.MULTILINE)
_FACE_OFF = re.compile(r"^([0-9])\D+[（(]([0-9]+) \S+ ([0-9]+)[）)]$", re.MULTILINE)
_OFFER = re.compile(r"^[・-] ?([^\n（(]+?) ?[（(]", re.MULTILINE)


class GrailStandIns:
    def __init__(self, wording: Wording, seed: int | None) -> None:
        self._wording, self._name = wording, wording.say("practice.reader")
        self._chance = random.Random(seed)

    def _one_of(self, name: str) -> str:
        return self._chance.choice(self._wording.say(f"standin.{name}").split("\n"))

    def is_call(self, body: str) -> bool:
        return _CALL.search(body) is not None

    def posts_for(self, body: str) -> list[tuple[str, str]]:
        """Now and then some chatter comes before the answer."""
        *_, heading = _CALL.finditer(body)
        call = body[heading.start() :]
        chatter = [self._one_of("chatter")] if self._chance.random() < 0.2 else []
        return [(self._name, text) for text in (*chatter, self._answer(call))]

    def _answer(self, call: str) -> str:
        from pbp.anchors.calls.options import (
            lists_in,
            picks_of,
        )  # slow to import, and only the demo needs it

        chance, word = self._chance, self._wording.word
        number = str(chance.randint(1, 100)) if marks.dice_calls(call) else ""
        picks = [pick for each in lists_in(call)[0][-1:] for pick in picks_of(each.labels)[0]]
        options = {int(pick.key): pick.names[0] for pick in picks if pick.names}
        if len(options) < 2:
            # Seals are kept for running away, which is what lets a demo last.
            spare = {word(key, "option") for key in ("seal", "seal_mana", "reroll", "retreat")}
            offers = [name for name in _OFFER.findall(call) if name not in spare]
            if offers and chance.random() < 0.6:
                return f"{chance.choice(offers)} {number}".strip()
            return self._one_of("answers").format(number or 1)
        unwise = {word(key, "option") for key in ("yield", "other", "soul_eating")}
        sensible = [n for n, label in options.items() if label not in unwise]
        margins = {int(n): int(a) - int(b) for n, a, b in _FACE_OFF.findall(call)}
        if margins:
            picked = max(margins, key=lambda n: margins[n] + chance.randint(0, 10))
        else:
            [picked] = chance.choices(sensible, [1 / n for n in sensible])
        talking = word("nobody", "option") in options.values() and 1 < picked < max(options)
        allied = re.search(f"^{picked}.*{word('allied', 'stance')}", call, re.MULTILINE)
        if (
            not allied
            and (talking or options[picked] == word("talk", "option"))
            and chance.random() < 0.6
        ):
            return f"{picked} {self._one_of('speeches')}"
        return f"{picked} {number}" if number else self._one_of("answers").format(picked)
