"""Making a roll from a key and an answer, with the proof and the words that go with it."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from pbp.dice import keys, marks
from pbp.dice.keys import Key
from pbp.host.session import Session
from pbp.post import Post
from pbp.render.layout import Passage
from pbp.verify import plain
from pbp.verify.plain import PostedCall
from pbp.verify.windows import roll_from
from pbp_engine.asks import Answer


class Proven(NamedTuple):
    answer: Answer
    """The roll as the engine takes it."""
    told: Passage
    checks: list[Passage]


def prove(
    session: Session,
    call: PostedCall,
    below: Sequence[Post],
    taken: Post,
    posted: int,
    key: Key,
    following: str,
    *,
    ruled: bool = False,
) -> Proven:
    """`following` is the next key's digest, and `ruled` says that the GM chose or read `taken`."""
    made = roll_from(key, call, taken, posted)
    faces = keys.faces(key, made.given, call.terms.handfuls)
    above = call.answers(post for post in below if post.number < taken.number)
    announced = {*plain.to_announce(above, taken, call, posted), *[taken.number] * ruled}
    proof = marks.Proof(
        call.post.number,
        taken.number,
        taken.stamp,
        key,
        made,
        following,
        marks.spans_of(sorted(announced)),
        tuple(map(sum, faces)),
    )
    if isinstance(made, marks.CarriedDie):
        told = session.notice("thrown", post=taken.number, source=made.source, die=posted)
    elif faces:
        told = session.notice("drawn", post=taken.number, given=made.given, **vars(made))
    elif made.comma is None:
        told = session.notice("rolled", post=taken.number, **vars(made))
    else:
        told = session.notice("rolled_with_comma", post=taken.number, **vars(made))
    slipped = call.terms.source in marks.WITH_TRIP and call.post.trip not in keys.trips_of(key)
    checks = [session.notice("trip_missing", call=call.post.number)] * slipped
    answer = [made.value, *chain.from_iterable(faces)] if faces else made.value
    return Proven(answer, told, [*checks, Passage(str(proof))])
