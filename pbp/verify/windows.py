"""The posts that could answer a call: those below it, from while its key was secret."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from pbp.dice import marks
from pbp.dice.keys import Key
from pbp.dice.marks import CarriedDie, Sum
from pbp.messages import Message
from pbp.post import Post
from pbp.verify import plain
from pbp.verify.plain import Answer, PostedCall

Fate = Literal[
    "skipped", "replaced", "voided", "left", "passed", "clearer", "withdrawn", "left_behind"
]

_LONGEST_PURPOSE = 40
# The last sentence before the arrow only says how to answer.
_HOW_TO_ANSWER = re.compile(
    r"(?:(?<=[。】])|(?<=\. ))(?:(?!\. )[^。】])*(?:100|コンマ|秒数|콤마|초 끝|second)[^。】]*$"
)


@dataclass(frozen=True)
class Window:
    call: PostedCall
    posts: list[Post]
    end: Post | None
    """The post that showed the key, or in which the GM went on without it."""
    part: int = 0

    @cached_property
    def answers(self) -> list[Answer]:
        return self.call.answers(self.posts)

    def has_gap_above(self, post: Post) -> bool:
        """Whether the board itself shows that a post which may have answered first is gone."""
        above = (each for each in self.posts if each.number < post.number)
        return any(each.deleted and not self.call.is_early(each) for each in above)

    @property
    def purpose(self) -> str:
        line = plain.call_text(self.call.post.body).partition("\n")[0].partition("↓")[0].strip()
        words = _HOW_TO_ANSWER.sub("", line).strip()
        return words if len(words) <= _LONGEST_PURPOSE else words[: _LONGEST_PURPOSE - 1] + "…"


def roll_from(key: Key, call: PostedCall, answer: Post, posted: int) -> Sum | CarriedDie:
    source = call.terms.source
    if source in marks.FROM_THE_POST:
        return CarriedDie(source, posted)
    comma = (plain.centiseconds(answer) or 0) if source == "trip+comma" else None
    return marks.sum_of(key, posted, comma)


def would_have_rolled(
    what: Fate,
    key: Key,
    call: PostedCall,
    answer: Answer,
) -> Message:
    """Say what became of an answer that made no roll, with the roll that it gives."""
    readable = key[:2].isdecimal() and answer.kind is not plain.Kind.CHOICE
    value = None
    if readable and not call.terms.handfuls:
        value = f"{roll_from(key, call, answer.post, answer.posted).value:02}"
    fate = {
        "skipped": Message("verify.fate.skipped"),
        "replaced": Message("verify.fate.replaced"),
        "voided": Message("verify.fate.voided"),
        "left": Message("verify.fate.left"),
        "passed": Message("verify.fate.passed"),
        "clearer": Message("verify.fate.clearer"),
        "withdrawn": Message("verify.fate.withdrawn"),
        "left_behind": Message("verify.fate.left_behind"),
    }[what]
    return Message("verify.answer", post=answer.post.number, value=value, fate=fate)
