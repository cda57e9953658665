"""Judging each link of the chain."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from pbp.anchors import plain
from pbp.anchors.model.die import die_of
from pbp.dice import keys, marks
from pbp.dice.marks import CarriedDie, DiceCall, DiceSource, Proof, Sum
from pbp.errors import Failure
from pbp.messages import Audience, Message
from pbp.post import Post, Thread
from pbp.verify.chain import Chain, Link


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
    problem: Message | None = None
    status: Literal["rolled", "open", "withdrawn"] = "rolled"
    source: DiceSource | None = None
    notes: list[Message] = field(default_factory=list)

    def fail(self, problem: Message) -> "CheckedRoll":
        self.ok, self.problem = False, problem
        return self

    def uncheckable(self, problem: Message) -> "CheckedRoll":
        self.problem = problem
        return self

    def as_json(self, audience: Audience) -> dict[str, object]:
        problem = audience.say(self.problem) if self.problem else None
        return vars(self) | {"problem": problem, "notes": [*map(audience.say, self.notes)]}


@dataclass(frozen=True)
class Report:
    rolls: list[CheckedRoll]
    seed_ok: bool | None
    """This says whether the closing post's seed is the one promised, once it is posted."""


def verify(threads: Sequence[Thread]) -> Report:
    chain = Chain(threads)
    if not (promised := chain.seed_digests()):
        raise Failure("verify.no_opening")
    links = list(chain.links())
    closings = {at: c for at, post in enumerate(chain.posts) if (c := marks.closing(post.body))}
    true = [at for at, c in closings.items() if keys.sha256(c.seed) in promised]
    rolls: list[CheckedRoll] = []
    for index, link in enumerate(links):
        if link.unseen:
            call = None if link.call is None else chain.posts[link.call].number
            rolls.append(CheckedRoll(call).uncheckable(Message("verify.unchecked.thread_missing")))
        elif true and link.mark is None and link.call is not None and link.call < true[0]:
            rolls.append(_never_revealed(chain.posts[link.call : true[0]]))
        else:
            rolls += _as_corrected(chain, link, links[index + 1 : index + 2])
    return Report(rolls, True if true else False if any(map(chain.by_gm, closings)) else None)


def _never_revealed(from_call_to_end: list[Post]) -> CheckedRoll:
    roll = CheckedRoll(call=from_call_to_end[0].number)
    if any(post.deleted for post in from_call_to_end):
        return roll.uncheckable(Message("verify.unchecked.reveal_deleted"))
    return roll.fail(Message("verify.failed.never_revealed"))


def _as_corrected(chain: Chain, link: Link, following: list[Link]) -> list[CheckedRoll]:
    """The key and the thread allow one proof only, so putting a spoilt one right gains nothing."""
    rolls = _judge(chain, link, following)
    for at, mark in link.corrections if not rolls[-1].ok and rolls[-1].status == "rolled" else ():
        again = _judge(chain, replace(link, reveal=at, mark=mark), following)
        if again[-1].ok:
            again[-1].notes.append(Message("verify.note.corrected", post=rolls[-1].reveal))
            return again
    return (
        [*rolls, *_reuses(chain, link)]
        if rolls[-1].ok or rolls[-1].status == "withdrawn"
        else rolls
    )


def _reuses(chain: Chain, link: Link) -> list[CheckedRoll]:
    """Fail the other rolls that the GM made with a key that everybody knew by then."""
    first = link.mark
    return [
        CheckedRoll(
            m.call,
            m.answer,
            chain.posts[at].number,
            m.key,
            posted=m.roll.posted,
            value=m.roll.value,
        ).fail(Message("verify.failed.key_reused"))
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
            roll.uncheckable(Message("verify.unchecked.reveal_deleted")),
            *_judge(chain, lost, []),
        ]
    roll.reveal, roll.key = posts[link.reveal].number, mark.key
    if isinstance(mark, Proof):
        roll.answer, roll.posted, roll.value = mark.answer, mark.roll.posted, mark.roll.value
        roll.hidden = mark.roll.hidden if isinstance(mark.roll, Sum) else None
    if link.broken:
        return [roll.fail(Message("verify.failed.other_key"))]
    if not isinstance(mark, Proof):
        roll.status = "withdrawn"
        return [roll]
    return [_check(chain, link, mark, roll, following)]


def _lost_reveal(chain: Chain, link: Link) -> Link | None:
    """Return the later roll at which the chain goes on, if a deletion explains the missing key."""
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
    """Count the posts before a call that have vanished since its proof was written."""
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
        return roll.fail(Message("verify.failed.sum"))
    if link.call is None or link.terms is None:
        roll.call = proof.call
        return roll.uncheckable(Message("verify.unchecked.call_missing"))
    call, terms, shift = chain.posts[link.call], link.terms, _shift(chain, link)
    if (made.source if isinstance(made, CarriedDie) else None) != (
        die_of(terms.source) and terms.source
    ):
        return roll.fail(Message("verify.failed.source", source=terms.source))
    if any(sides < 1 for _, sides in terms.handfuls) or proof.sums != tuple(
        map(sum, keys.faces(proof.key, made.posted, terms.handfuls))
    ):
        return roll.fail(Message("verify.failed.dice"))
    if terms.source == "trip" and call.trip not in keys.trips_of(proof.key):
        roll.notes.append(Message("verify.note.no_trip"))

    if link.carried is not None and (left := _left_behind(chain, link.carried, terms)):
        roll.notes.append(Message("verify.note.left_behind", post=left))

    window = _below(chain, link.call, link.reveal)
    stated = None if proof.answer is None else proof.answer - shift

    # Deletions only move a post up, and on some boards several posts share a stamp.
    problems: list[Message] = []
    for at, answer in reversed(list(enumerate(window))):
        if answer.stamp == proof.stamp and not answer.deleted:
            problem = _objection(call, terms, window[:at], answer, proof, shift)
            if problem is None and answer.number <= (answer.number if stated is None else stated):
                roll.answer, roll.ok = answer.number, True
                roll.notes += map(_ruling_note, proof.ruled)
                return roll
            problems += filter(None, [problem])
    stamped = [post for post in window if post.stamp == proof.stamp]
    if problems and "." in (proof.stamp or "") and _first_answer(call, terms, stamped):
        # An answer with the same centiseconds is the very post, so it was not deleted.
        return roll.fail(problems[0])
    one_thread = chain.part[link.call] == chain.part[link.reveal]
    if not (one_thread or proof.thread):
        return roll.uncheckable(Message("verify.unchecked.call_missing"))
    if (
        stated is None
        or any(post.deleted and post.number == stated for post in window)
        or any(_shift(chain, later) > shift for later in following)
        or (one_thread and chain.posts[link.reveal].number == stated)
        or chain.said_gone(proof.stamp, link.call)
    ):
        return roll.uncheckable(Message("verify.unchecked.answer_deleted"))
    unstamped = Message("verify.failed.stamp", post=stated, stamp=proof.stamp)
    return roll.fail(problems[0] if problems else unstamped)


def _below(chain: Chain, call: int, end: int) -> list[Post]:
    return [chain.posts[at] for at in range(call + 1, end) if chain.part[at] == chain.part[call]]


def _left_behind(chain: Chain, copy: int, terms: DiceCall) -> int | None:
    """Find an answer to the call's first copy that was there before the next thread was."""
    call, below = chain.posts[copy], _below(chain, copy, len(chain.posts))
    moved = chain.posts[copy + len(below) + 1].time
    early = [post for post in below if moved and post.time and post.time < moved]
    return _first_answer(call, terms, early)


def _first_answer(call: Post, terms: DiceCall, posts: list[Post]) -> int | None:
    objections = plain.objections(call, terms, posts, call, 0)
    return next((number for number, why in objections.items() if why == "skipped"), None)


def _objection(
    call: Post, terms: DiceCall, between: list[Post], answer: Post, proof: Proof, shift: int
) -> Message | None:
    """Return the first objection that the proof does not announce as a ruling."""
    most_shift = max(shift, (proof.answer or 0) - answer.number)
    posted = proof.roll.posted
    for number, objection in plain.objections(call, terms, between, answer, posted).items():
        first, last = number + shift, number + most_shift
        announced = any(span and span[0] <= last and first <= span[-1] for span in proof.ruled)
        # A GM can say what a player meant, but not what the board rolled.
        if objection == "die" or not announced:
            return _objection_message(objection, number, posted)
    return None


def _objection_message(objection: plain.Objection, post: int, posted: int) -> Message:
    return {
        "skipped": Message("verify.failed.skipped", post=post),
        "early": Message("verify.failed.early", post=post),
        "own": Message("verify.failed.own", post=post),
        "number": Message("verify.failed.number", post=post, posted=posted),
        "die": Message("verify.failed.die", post=post, posted=posted),
    }[objection]


def _ruling_note(span: range) -> Message:
    if len(span) == 1:
        return Message("verify.note.ruling", post=span.start)
    return Message("verify.note.rulings", first=span.start, last=span.stop - 1)
