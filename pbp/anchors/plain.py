"""A roll as any onlooker would read it, from the thread's text and nothing else.

The bot knows more than that: other names for the options, the GM's trip, what a camp can afford.
So before it proves a roll, it asks here what an onlooker would object to, and names those posts
in the proof as ruled. `pbp verify` asks the same, and fails any objection that was not announced.
"""

from collections.abc import Sequence
from typing import Literal

from pbp.anchors.answers import mentions
from pbp.anchors.answers.mentions import Weight
from pbp.anchors.answers.reader import read
from pbp.anchors.calls.options import form_of, lists_in
from pbp.anchors.language.words import fold
from pbp.anchors.model.die import die_of, thrown
from pbp.anchors.model.form import Form, Kind
from pbp.dice.marks import DiceCall
from pbp.post import Post

Objection = Literal["skipped", "early", "own", "number", "die"]


def options_in(call_body: str) -> dict[int, str]:
    """Return the last numbered list in a post, since a GM's story may hold another above it."""
    lists, _ = lists_in(call_body)
    if not lists:
        return {}
    return {int(pick.key): pick.names[0] for pick in lists[-1].picks if pick.names}


def objections(
    call: Post, mark: DiceCall, between: Sequence[Post], answer: Post, posted: int
) -> dict[int, Objection]:
    """Return what an onlooker would object to, by post number.

    `between` are the posts after the call and before the answer.
    """
    lists, _ = lists_in(call.body)
    die = die_of(mark.source)
    form = form_of(lists[-1], True) if lists else Form(number=not die, any_post=bool(die))

    def answers(post: Post) -> bool:
        has_die = not die or isinstance(thrown(die, post), int)
        return has_die and read(form, post.body).kind is Kind.ANSWER

    def by_the_gm(post: Post) -> bool:
        return post.poster is not None and post.poster == call.poster

    found: dict[int, Objection] = {
        post.number: "skipped"
        for post in between
        if post.number >= call.number + mark.offset
        if not post.deleted and not by_the_gm(post) and answers(post)
    }
    if (thrown(die, answer, first=True) if die else _number_in(form, answer.body)) != posted:
        found[answer.number] = "die" if die else "number"
    elif by_the_gm(answer):
        found[answer.number] = "own"
    elif answer.number < call.number + mark.offset:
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
