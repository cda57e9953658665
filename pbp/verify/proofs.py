"""Judging one proof against its call and the posts between them."""

import re
from datetime import timedelta

from pbp.dice import keys, marks
from pbp.dice.marks import CarriedDie, DiceCall, Proof, Sum
from pbp.messages import Message
from pbp.post import Post
from pbp.verify import plain
from pbp.verify.findings import CheckedRoll
from pbp.verify.plain import Answer, Kind, PostedCall
from pbp.verify.windows import Window, would_have_rolled


def arithmetic_fault(proof: Proof, terms: DiceCall | None) -> Message | None:
    """What is wrong with the proof, whatever the thread holds."""
    made = proof.roll
    if isinstance(made, Sum) and not (
        re.match("[0-9]{2}", proof.key) and made == marks.sum_of(proof.key, made.posted, made.comma)
    ):
        return Message("verify.failed.sum")
    if terms is None:
        return None
    if isinstance(made, CarriedDie):
        as_called = made.source == terms.source
    else:
        with_comma = terms.source == "trip+comma"
        as_called = terms.source not in marks.FROM_THE_POST and with_comma == (
            made.comma is not None
        )
    if not as_called:
        return Message("verify.failed.source", source=terms.source)
    if any(handful.sides < 1 for handful in terms.handfuls) or proof.sums != tuple(
        map(sum, keys.faces(proof.key, made.given, terms.handfuls))
    ):
        return Message("verify.failed.dice")
    return None


def has_stamp(post: Post, stamp: str | None) -> bool:
    """A page may show fewer of a stamp's digits than the dat does."""
    if post.deleted or not (post.stamp and stamp):
        return not post.deleted and post.stamp == stamp
    return post.stamp[: max(len(stamp), 8)] == stamp[: max(len(post.stamp), 8)]


class ProofCheck:
    """`lenient` is for version 1, in which an announced ruling could set any answer aside."""

    def __init__(self, proof: Proof, window: Window, *, lenient: bool) -> None:
        self._proof, self._window, self._lenient = proof, window, lenient
        self._call: PostedCall = window.call
        self.stamped = [post for post in window.posts if has_stamp(post, proof.stamp)]

    def judge(self, roll: CheckedRoll, *, renumbered: bool) -> CheckedRoll:
        """`renumbered` says that later proofs name higher numbers than their posts have now."""
        problems = []
        for post in self.stamped:  # on some boards several posts share a stamp
            if (problem := self._objection(post)) is None:
                roll.answer, roll.ok = post.number, True
                roll.answered = not self._call.is_by_the_gm(post)
                roll.notes += self._notes(post)
                return roll
            problems.append(problem)
        left = self._answer_that_is_left() or self._answer_set_aside_for_nothing()
        if left and not self._window.has_gap_above(left.post):
            # The GM could have written any sign of a deletion that left no gap.
            replaced = would_have_rolled("replaced", self._proof.key, self._call, left)
            return roll.fail(problems[0] if problems else replaced)
        if problems and not renumbered and self._names_the_very_post():
            return roll.fail(problems[0])
        if not self._stamp_is_in_time():
            return roll.fail(Message("verify.failed.stamp", stamp=self._proof.stamp))
        roll.notes += [would_have_rolled("left", self._proof.key, self._call, left)] if left else []
        return roll.uncheckable(Message("verify.unchecked.answer_deleted"))

    def _announced(self, post: Post) -> bool:
        """A deletion moves a post up, and no board rewrites the numbers in `ruled=`."""
        return any(span and span[-1] >= post.number for span in self._proof.ruled)

    def _must_be_taken(self, answer: Answer) -> bool:
        if answer.kind is Kind.PLAIN and not self._lenient:
            return True
        unbound = (Kind.MENTION, Kind.LIKELY) if self._lenient else (Kind.MENTION,)
        return answer.kind not in unbound and not self._announced(answer.post)

    def _above(self, post: Post) -> list[Answer]:
        return [answer for answer in self._window.answers if answer.post.number < post.number]

    def _objection(self, post: Post) -> Message | None:
        call, made, number = self._call, self._proof.roll, post.number
        announced = self._announced(post)
        excused = announced and self._lenient
        if skipped := next(filter(self._must_be_taken, self._above(post)), None):
            return would_have_rolled("skipped", self._proof.key, call, skipped)
        # A GM can say what a player meant, but not what the board rolled.
        if isinstance(made, CarriedDie):
            if not call.holds(post, made.posted):
                return Message("verify.failed.die", post=number, posted=made.posted)
        elif made.comma is not None and made.comma != (plain.centiseconds(post) or 0):
            return Message("verify.failed.die", post=number, posted=made.comma)
        elif not (excused or self._gives(post, made.posted)):
            return Message("verify.failed.number", post=number, posted=made.posted)
        if call.is_by_the_gm(post) and not announced:
            return Message("verify.failed.own", post=number)
        if call.is_early(post) and not (excused or self._was_on_target()):
            return Message("verify.failed.early", post=number)
        return None

    def _gives(self, post: Post, posted: int) -> bool:
        said = self._lenient or self._announced(post) or not self._call.takes_a_ruling(post, posted)
        return said and self._call.holds(post, posted)

    def _was_on_target(self) -> bool:
        """Whether a deletion may have moved the answer above the target, and left none on it."""
        proof, offset = self._proof, self._call.terms.offset
        as_stated = proof.call and proof.answer and proof.answer - proof.call >= offset
        return bool(as_stated) and self._answer_that_is_left() is None

    def _answer_that_is_left(self) -> Answer | None:
        answers = (each for each in self._window.answers if each.kind is not Kind.CHOICE)
        return next(filter(self._must_be_taken, answers), None)

    def _answer_set_aside_for_nothing(self) -> Answer | None:
        """A ruling may pass an answer over for a later post, but not for one that left no trace."""
        if self._lenient or any(post.deleted for post in self._window.posts):
            return None
        return next((each for each in self._window.answers if each.kind is Kind.LIKELY), None)

    def _names_the_very_post(self) -> bool:
        """A post with the stated number and the same centiseconds was not deleted."""
        exact = "." in (self._proof.stamp or "")
        return exact and any(
            post.number == self._proof.answer and not self._call.is_early(post)
            for post in self.stamped
        )

    def _stamp_is_in_time(self) -> bool:
        """Whether a post with the proof's stamp could have stood between the call and the key."""
        start, end, stamp = self._call.post, self._window.end, self._proof.stamp or ""
        if not (start.time and start.stamp and end and end.time and end.stamp):
            return True
        if end.time - start.time >= timedelta(days=1):
            return True
        first, last = start.stamp[:8], end.stamp[:8]
        if first <= last:
            return first <= stamp[:8] <= last
        return not last < stamp[:8] < first

    def _notes(self, taken: Post) -> list[Message]:
        if self._lenient:
            return [*map(_ruling_note, self._proof.ruled)]
        key, call = self._proof.key, self._call
        notes = [
            Message("verify.note.ruling", post=each.post.number)
            if each.kind is Kind.CHOICE
            else would_have_rolled("passed", key, call, each)
            for each in self._above(taken)
        ]
        own, first = call.read(taken), plain.binding(self._window.answers)
        if first and (own is None or own.kind is Kind.MENTION):
            notes.append(would_have_rolled("clearer", key, call, first))
        ruled = any(
            span and span[-1] >= (self._proof.answer or 0) > 0 for span in self._proof.ruled
        )
        if call.is_by_the_gm(taken):
            return [*notes, Message("verify.note.own", post=taken.number)]
        return notes + [Message("verify.note.ruling", post=taken.number)] * ruled


def _ruling_note(span: range) -> Message:
    if len(span) == 1:
        return Message("verify.note.ruling", post=span.start)
    return Message("verify.note.rulings", first=span.start, last=span.stop - 1)
