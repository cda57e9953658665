"""A roll as any onlooker would read it, from the thread's text and nothing else.

The bot knows more than that: other names for the options, the GM's trip, what a camp can afford.
So before it proves a roll, it asks here what an onlooker would object to, and names those posts
in the proof as ruled. `pbp verify` asks the same, and fails any objection that was not announced.
"""

import re
from collections.abc import Sequence
from typing import Literal

from pbp.anchors import mentions
from pbp.anchors.form import Form, Kind, Pick
from pbp.anchors.mentions import Weight
from pbp.anchors.reader import read
from pbp.anchors.words import fold
from pbp.post import Post

Objection = Literal["skipped", "early", "own", "number"]

_OPTION = re.compile(r"^([0-9]{1,2})(?:．|\. )([^\n（(　]+)", re.MULTILINE)


def options_in(call_body: str) -> dict[int, str]:
    """The last numbered list in a post, since a GM's story may hold another above it."""
    listed: dict[int, str] = {}
    for digits, label in _OPTION.findall(call_body):
        if listed and int(digits) <= max(listed):
            listed = {}
        listed[int(digits)] = label.strip()
    return listed


def objections(
    call: Post, offset: int, between: Sequence[Post], answer: Post, posted: int
) -> dict[int, Objection]:
    """By post number. `between` are the posts after the call and before the answer."""
    listed = options_in(call.body)
    options = tuple(
        Pick(str(n), (listed.get(n, ""),), n in listed, takes_number=True)
        for n in range(1, max(listed, default=0) + 1)
    )
    form = Form(options, number=not options)

    def by_the_gm(post: Post) -> bool:
        return post.poster is not None and post.poster == call.poster

    found: dict[int, Objection] = {
        post.number: "skipped"
        for post in between[offset - 1 :]
        if not post.deleted and not by_the_gm(post) and read(form, post.body).kind is Kind.ANSWER
    }
    if _number_in(form, answer.body) != posted:
        found[answer.number] = "number"
    elif by_the_gm(answer):
        found[answer.number] = "own"
    elif len(between) < offset - 1:
        found[answer.number] = "early"
    return found


def _number_in(form: Form, body: str) -> int | None:
    """Next to names that only the bot knows, the number is the last that stands free."""
    reading = read(form, body)
    if reading.number is not None:
        return reading.number
    numbers = mentions.find(fold(body), frozenset(), frozenset())
    if numbers and str(numbers[0].number) == reading.option:
        del numbers[0]
    free = [mention for mention in numbers if mention.weight is Weight.FIRM] or numbers
    return free[-1].number if free else None
