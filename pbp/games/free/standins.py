"""The demo's readers for a free campaign. They read a call as any reader would."""

import random

from pbp.dice import marks
from pbp.render.wording import Wording


class FreeStandIns:
    def __init__(self, wording: Wording, seed: int | None) -> None:
        self._wording, self._name = wording, wording.say("practice.reader")
        self._chance = random.Random(seed)

    def _one_of(self, name: str) -> str:
        return self._chance.choice(self._wording.say(f"standin.{name}").split("\n"))

    def is_call(self, body: str) -> bool:
        """Any post of the GM's ends the call before it, and `posts_for` sees if it makes one."""
        return True

    def posts_for(self, body: str) -> list[tuple[str, str]]:
        from pbp.anchors.calls.questions import read_call  # slow to import

        if calls := marks.dice_calls(body):
            by_comma = calls[-1].source == "comma"
            answer = self._one_of("cheers") if by_comma else str(self._chance.randint(1, 100))
            return [(self._name, answer)]
        answers, said = [], read_call(body if "↓" in body and not marks.opening(body) else "", 0)
        for question in said.questions or said.guess:
            if question.options:
                answer = self._one_of("answers").format(self._chance.choice([*question.options]))
            else:
                answer = self._one_of("cheers" if question.terms.die else "names")
            answers += [answer] * len(question.terms.targets)
        return [(self._name, answer) for answer in answers]
