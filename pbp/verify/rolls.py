"""Judging each link of the chain."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from pbp.anchors import plain
from pbp.anchors.model.die import die_of
from pbp.dice import keys, marks
from pbp.dice.marks import DiceCall, DiceSource, Proof, Shown, Sum
from pbp.errors import Failure
from pbp.post import Post, Thread
from pbp.verify.chain import Chain, Link

_OBJECTIONS = {
    "skipped": "post {post} answered first, and no ruling was announced",
    "early": "post {post} is above the one that the call selects",
    "own": "post {post} has the ID of the call",
    "number": "the number in post {post} is not {posted}",
    "die": "the die that the board gave post {post} is not {posted}",
}


@dataclass
class CheckedRoll:
    call: int | None = None
    answer: int | None = None
    reveal: int | None = None
    key: str | None = None
    hidden: int | None = None
    posted: int | None = None
    value: int | None = None
    ok: bool | None = None
    problem: str | None = None
    status: Literal["rolled", "open", "withdrawn"] = "rolled"
    source: DiceSource | None = None
    notes: list[str] = field(default_factory=list)

    def fail(self, problem: str) -> "CheckedRoll":
        self.ok, self.problem = False, problem
        return self

    def uncheckable(self, problem: str) -> "CheckedRoll":
        self.problem = problem
        return self


@dataclass(frozen=True)
class Report:
    rolls: list[CheckedRoll]
    seed_ok: bool | None
    """Whether the closing post's seed is the one promised. None until it is posted."""


def verify(threads: Sequence[Thread]) -> Report:
    chain = Chain(threads)
    if not (promised := chain.seed_digests()):
        raise Failure("no opening post of pbp was found; give the thread in which play began")
    links = list(chain.links())
    closings = {at: c for at, post in enumerate(chain.posts) if (c := marks.closing(post.body))}
    true = [at for at, c in closings.items() if keys.sha256(c.seed) in promised]
    rolls: list[CheckedRoll] = []
    for index, link in enumerate(links):
        if link.unseen:
            call = None if link.call is None else chain.posts[link.call].number
            rolls.append(
                CheckedRoll(call).uncheckable("play went on in a thread that was not given")
            )
        elif true and link.mark is None and link.call is not None and link.call < true[0]:
            rolls.append(_never_revealed(chain.posts[link.call : true[0]]))
        else:
            rolls += _as_corrected(chain, link, links[index + 1 : index + 2])
    return Report(rolls, True if true else False if any(map(chain.by_gm, closings)) else None)


def _never_revealed(from_call_to_end: list[Post]) -> CheckedRoll:
    roll = CheckedRoll(call=from_call_to_end[0].number)
    if any(post.deleted for post in from_call_to_end):
        return roll.uncheckable("the post that revealed its key was deleted")
    return roll.fail("the campaign ended, and its key never showed")


def _as_corrected(chain: Chain, link: Link, following: list[Link]) -> list[CheckedRoll]:
    """The key and the thread allow one proof only, so putting a spoilt one right gains nothing."""
    rolls = _judge(chain, link, following)
    for at, mark in link.corrections if not rolls[-1].ok and rolls[-1].status == "rolled" else ():
        again = _judge(chain, replace(link, reveal=at, mark=mark), following)
        if again[-1].ok:
            again[-1].notes.append(
                f"the proof in post {rolls[-1].reveal} was wrong, and is corrected"
            )
            return again
    return (
        [*rolls, *_reuses(chain, link)]
        if rolls[-1].ok or rolls[-1].status == "withdrawn"
        else rolls
    )


def _reuses(chain: Chain, link: Link) -> list[CheckedRoll]:
    """Other rolls that the GM made with a key that everybody knew by then."""
    first = link.mark
    return [
        CheckedRoll(
            m.call,
            m.answer,
            chain.posts[at].number,
            m.key,
            posted=m.roll.posted,
            value=m.roll.value,
        ).fail("its key had been revealed before")
        for at, m in link.corrections
        if isinstance(m, Proof)
        and not (isinstance(first, Proof) and (m.stamp == first.stamp or m.call == first.call))
    ]


def _judge(chain: Chain, link: Link, following: list[Link]) -> list[CheckedRoll]:
    posts, mark = chain.posts, link.mark
    roll = CheckedRoll(call=None if link.call is None else posts[link.call].number)
    roll.source = link.terms.source if link.terms else None
    if mark is None or link.reveal is None:
        roll.status = "open"
        return [roll]
    if link.broken and (lost := _lost_reveal(chain, link)):
        return [
            roll.uncheckable("the post that revealed its key was deleted"),
            *_judge(chain, lost, []),
        ]
    roll.reveal, roll.key = posts[link.reveal].number, mark.key
    if isinstance(mark, Proof):
        roll.answer, roll.posted, roll.value = mark.answer, mark.roll.posted, mark.roll.value
        roll.hidden = mark.roll.hidden if isinstance(mark.roll, Sum) else None
    if link.broken:
        return [roll.fail("the key that was promised never showed, and this is another")]
    if not isinstance(mark, Proof):
        roll.status = "withdrawn"
        return [roll]
    return [_check(chain, link, mark, roll, following)]


def _lost_reveal(chain: Chain, link: Link) -> Link | None:
    """If a deletion explains the missing key: the later roll at which the chain goes on."""
    assert link.mark and link.reveal is not None
    start = 0 if link.call is None else link.call + 1
    digest = keys.digest(link.mark.key)[:8]
    for at in range(start, link.reveal):
        post = chain.posts[at]
        # Its own call, with a mark that fits its key, shows that this key was not made up later.
        call = next((c for c in marks.dice_calls(post.body) if c.digest == digest), None)
        deleted = any(earlier.deleted for earlier in chain.posts[start:at])
        if call and (deleted or post.number < (link.mark.call or 0)):
            return Link(at, call, link.reveal, link.mark)
    # In one post with the next call, a reveal takes that call with it.
    named = next((p for p in chain.posts[start : link.reveal] if p.number == link.mark.call), None)
    stamp, answer = (link.mark.stamp, link.mark.answer) if isinstance(link.mark, Proof) else ("", 0)
    numbers = [post.number for post in chain.posts[start : link.reveal] if post.stamp == stamp]
    moved_up = numbers and max(numbers) < (answer or 0)
    return (
        Link(None, None, link.reveal, link.mark) if moved_up or (named and named.deleted) else None
    )


def _shift(chain: Chain, link: Link) -> int:
    """How many posts before a call have vanished since its proof was written."""
    if link.call is None or link.mark is None or link.mark.call is None:
        return 0
    return link.mark.call - chain.posts[link.call].number


def _check(
    chain: Chain, link: Link, proof: Proof, roll: CheckedRoll, following: list[Link]
) -> CheckedRoll:
    assert link.reveal is not None
    if isinstance(made := proof.roll, Sum) and not (
        re.match("[0-9]{2}", proof.key) and made == marks.sum_of(proof.key, made.posted)
    ):
        return roll.fail("the sum is wrong")
    if link.call is None or link.terms is None:
        roll.call = proof.call
        return roll.uncheckable("its call was deleted, or is in a thread that was not given")
    call, terms, shift = chain.posts[link.call], link.terms, _shift(chain, link)
    if (made.source if isinstance(made, Shown) else None) != (
        die_of(terms.source) and terms.source
    ):
        return roll.fail(f"its call says that the dice are {terms.source}, and these are not")
    if any(sides < 1 for _, sides in terms.handfuls) or proof.sums != tuple(
        map(sum, keys.faces(proof.key, made.posted, terms.handfuls))
    ):
        return roll.fail("the dice are not those that the key and the number give")
    if terms.source == "trip" and call.trip not in keys.trips_of(proof.key):
        roll.notes.append("the call does not show the key's trip, but the digest binds the key")

    if link.carried is not None and (left := _left_behind(chain, link.carried, terms)):
        roll.notes.append(f"post {left} of the thread before answered the call's first copy")

    window = _below(chain, link.call, link.reveal)
    stated = None if proof.answer is None else proof.answer - shift

    # Deletions only move a post up, and on some boards several posts share a stamp.
    problems: list[str] = []
    for at, answer in reversed(list(enumerate(window))):
        if answer.stamp == proof.stamp and not answer.deleted:
            problem = _objection(call, terms, window[:at], answer, proof, shift)
            if problem is None and answer.number <= (answer.number if stated is None else stated):
                roll.answer, roll.ok = answer.number, True
                roll.notes += [f"a ruling was announced on {_span(span)}" for span in proof.ruled]
                return roll
            problems += filter(None, [problem])
    stamped = [post for post in window if post.stamp == proof.stamp]
    if problems and "." in (proof.stamp or "") and _first_answer(call, terms, stamped):
        # An answer with the same centiseconds is the very post, so it was not deleted.
        return roll.fail(problems[0])
    one_thread = chain.part[link.call] == chain.part[link.reveal]
    if not (one_thread or proof.thread):
        return roll.uncheckable("its call was deleted, or is in a thread that was not given")
    if (
        stated is None
        or any(post.deleted and post.number == stated for post in window)
        or any(_shift(chain, later) > shift for later in following)
        or (one_thread and chain.posts[link.reveal].number == stated)
        or chain.said_gone(proof.stamp, link.call)
    ):
        return roll.uncheckable("its answer was deleted")
    return roll.fail(
        problems[0] if problems else f"post {stated} is not stamped {proof.stamp}, as claimed"
    )


def _below(chain: Chain, call: int, end: int) -> list[Post]:
    return [chain.posts[at] for at in range(call + 1, end) if chain.part[at] == chain.part[call]]


def _left_behind(chain: Chain, copy: int, terms: DiceCall) -> int | None:
    """An answer that was there before the next thread was."""
    call, below = chain.posts[copy], _below(chain, copy, len(chain.posts))
    moved = chain.posts[copy + len(below) + 1].time
    early = [post for post in below if moved and post.time and post.time < moved]
    return _first_answer(call, terms, early)


def _first_answer(call: Post, terms: DiceCall, posts: list[Post]) -> int | None:
    objections = plain.objections(call, terms, posts, call, 0)
    return next((number for number, why in objections.items() if why == "skipped"), None)


def _objection(
    call: Post, terms: DiceCall, between: list[Post], answer: Post, proof: Proof, shift: int
) -> str | None:
    """The first that the proof does not announce as a ruling."""
    most_shift = max(shift, (proof.answer or 0) - answer.number)
    posted = proof.roll.posted
    for number, objection in plain.objections(call, terms, between, answer, posted).items():
        first, last = number + shift, number + most_shift
        announced = any(span and span[0] <= last and first <= span[-1] for span in proof.ruled)
        # A GM can say what a player meant, but not what the board rolled.
        if objection == "die" or not announced:
            return _OBJECTIONS[objection].format(post=number, posted=posted)
    return None


def _span(span: range) -> str:
    return f"posts {span.start} to {span.stop - 1}" if len(span) != 1 else f"post {span.start}"
