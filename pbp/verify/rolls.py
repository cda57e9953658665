"""Judging each link of a chain: was its roll proven, rightly withdrawn, or made to vanish?"""

from dataclasses import replace

from pbp.dice import keys, marks
from pbp.dice.keys import Key
from pbp.dice.marks import Proof, Sum
from pbp.messages import Message
from pbp.verify import plain
from pbp.verify.chain import Chain, Instead, Link
from pbp.verify.findings import CheckedRoll
from pbp.verify.ledger import Marked, Reveal
from pbp.verify.plain import Answer, Kind, PostedCall
from pbp.verify.proofs import ProofCheck, arithmetic_fault, has_stamp
from pbp.verify.windows import Window, roll_from, would_have_rolled


def checked_rolls(chain: Chain) -> list[CheckedRoll]:
    rolls: list[CheckedRoll] = []
    for index, link in enumerate(chain.links):
        before = chain.links[index - 1] if index else None
        judged = _LinkCheck(chain, link, index).rolls()
        swapped = before and before.instead is Instead.KEY and not (link.calls or before.shown)
        if swapped and rolls[-1].ok is False:  # one roll, under a key that was never promised
            lost, judged[0].notes = rolls.pop(), []
            judged[0] = replace(judged[0], call=lost.call, purpose=lost.purpose, status="rolled")
            judged[0].answered = lost.answered
            judged[0].fail(Message("verify.failed.other_key"))
        rolls += judged
    for link in chain.strays:
        for roll in _LinkCheck(chain, link, len(chain.links)).rolls():
            if right := _corrected_by(roll, link, rolls):
                right.notes.append(Message("verify.note.corrected", post=roll.reveal))
                continue
            if roll.status == "open" and roll.answered:
                roll.status, roll.notes = "rolled", []
                roll.uncheckable(Message("verify.unchecked.not_promised"))
            if roll.status != "open":
                rolls.append(roll)
    return rolls


def _corrected_by(stray: CheckedRoll, link: Link, rolls: list[CheckedRoll]) -> CheckedRoll | None:
    """Find the right proof of a call, if the stray is that proof with its key spoilt in pasting."""
    if link.calls or stray.status != "rolled":
        return None
    place = (stray.asked_in, stray.call, stray.answer)
    return next((r for r in rolls if r.ok and (r.asked_in, r.call, r.answer) == place), None)


class _LinkCheck:
    def __init__(self, chain: Chain, link: Link, index: int) -> None:
        """`index` is the link's place in the chain. A stray's is past the end."""
        self._chain, self._ledger, self._link, self._index = chain, chain.ledger, link, index
        self._lenient = link.version == 1
        self._windows = [self._window(call) for call in link.calls]

    def _window(self, call: Marked[marks.DiceCall]) -> Window:
        """A thread that play has left counts until the next began, as the GM still read it."""
        ledger, until = self._ledger, self._link.until
        posts, end = ledger.below(call.at, until), ledger.posts[until : until + 1]
        if (following := call.at + len(posts) + 1) <= until and following < len(ledger.posts):
            moved = ledger.posts[following].time
            if (
                moved
                and ledger.part[following] > ledger.part[call.at]
                and self._left_unproven(call)
            ):
                posts = [post for post in posts if not post.time or post.time < moved]
        posted = PostedCall(ledger.posts[call.at], call.mark)
        return Window(posted, posts, next(iter(end), None), ledger.part[call.at])

    def _left_unproven(self, call: Marked[marks.DiceCall]) -> bool:
        """Whether no proof takes its answer from below this call."""
        below = self._ledger.below(call.at, self._link.until)
        stamps = [m.stamp for _, m in self._link.reveals if isinstance(m, Proof)]
        return not any(has_stamp(post, stamp) for post in below for stamp in stamps)

    def rolls(self) -> list[CheckedRoll]:
        link = self._link
        proofs = [Marked(at, m) for at, m in link.reveals or link.copies if isinstance(m, Proof)]
        judged = [self._proven(at, proof) for at, proof in proofs]
        right = next((index for index, roll in enumerate(judged) if roll.ok), None)
        if not link.reveals:  # anybody may bring a right proof, and a wrong one is nobody's
            return [self._unproven() if right is None else judged[right]]
        if not proofs:
            return [self._withdrawn(link.reveals[0])]
        if right is None:
            right = next((i for i, roll in enumerate(judged) if roll.ok is None), 0)
        roll, standing = judged[right], proofs[right].mark
        if right:
            roll.notes.append(Message("verify.note.corrected", post=judged[0].reveal))
        elif link.reveals[0] != proofs[0]:
            post = self._ledger.posts[link.reveals[0].at].number
            roll.notes.append(Message("verify.note.proven_after_void", post=post))
        earlier = [proof for _, proof in proofs[:right]]
        return [
            roll,
            *(
                again.fail(Message("verify.failed.key_reused"))
                for again, (_, proof) in zip(judged[right + 1 :], proofs[right + 1 :], strict=True)
                if roll.ok is not False and proof not in earlier
                if (proof.roll, proof.sums) != (standing.roll, standing.sums)
                or (proof.stamp != standing.stamp and proof.call != standing.call)
            ),
        ]

    def _roll(self, reveal: Reveal | None, window: Window | None = None) -> CheckedRoll:
        """What is known of the roll before it is judged."""
        ledger, roll = self._ledger, CheckedRoll()
        roll.asked_in = roll.ended_in = ledger.part[self._link.since]
        if window := window or next(reversed(self._windows), None):
            roll.call, roll.source = window.call.post.number, window.call.terms.source
            roll.purpose, roll.asked_in, roll.ended_in = window.purpose, window.part, window.part
            roll.answered = self._owed() is not None
        if reveal:
            roll.reveal, roll.key = ledger.posts[reveal.at].number, reveal.mark.key
            roll.mark, roll.ended_in = str(reveal.mark), ledger.part[reveal.at]
        return roll

    def _owed(self) -> tuple[Window, Answer] | None:
        found = ((window, plain.owed(window.answers)) for window in self._windows)
        return next(((window, answer) for window, answer in found if answer), None)

    def _proven(self, at: int, proof: Proof) -> CheckedRoll:
        checks = [ProofCheck(proof, window, lenient=self._lenient) for window in self._windows]
        index = max(range(len(checks)), key=lambda i: (bool(checks[i].stamped), i), default=None)
        window = None if index is None else self._windows[index]
        roll = self._roll(Marked(at, proof), window)
        roll.answer = proof.answer
        _enter(roll, proof.roll)
        if fault := arithmetic_fault(proof, window.call.terms if window else None):
            return roll.fail(fault)
        if window is None or index is None:
            return self._without_a_call(proof, roll)
        roll.handfuls = window.call.terms.handfuls
        roll.faces = keys.faces(proof.key, proof.roll.given, roll.handfuls)
        if not checks[index].stamped and self._answered_in_the_open(proof, window):
            return roll.fail(Message("verify.failed.key_reused"))
        if window.call.terms.source in marks.WITH_TRIP and (
            window.call.post.trip not in keys.trips_of(proof.key)
        ):
            roll.notes.append(Message("verify.note.no_trip"))
        for earlier in self._windows[:index]:
            if left := plain.binding(earlier.answers):
                remark = would_have_rolled("left_behind", proof.key, earlier.call, left)
                if not self._lenient:
                    return roll.fail(remark)
                roll.notes.append(remark)
        roll = checks[index].judge(roll, renumbered=self._renumbered())
        if roll.ok is None and window.part != roll.ended_in and not proof.thread:
            roll.uncheckable(Message("verify.unchecked.call_missing"))
        return roll

    def _answered_in_the_open(self, proof: Proof, window: Window) -> bool:
        """Whether the answer came after the key, so that its writer could choose the roll."""
        ledger = self._ledger
        later = (
            at for at in ledger.by_stamp.get((proof.stamp or "")[:8], ()) if at > self._link.until
        )
        return any(
            has_stamp(post := ledger.posts[at], proof.stamp)
            and post.number == proof.answer
            and not marks.has_mark(post.body)
            and window.call.holds(post, proof.roll.posted)
            for at in later
        )

    def _without_a_call(self, proof: Proof, roll: CheckedRoll) -> CheckedRoll:
        """A call that is there without its mark has promised nothing, so it proves nothing."""
        ledger, link = self._ledger, self._link
        roll.call = proof.call
        roll.asked_in = max(roll.ended_in - bool(proof.thread), 0)
        unmarked = (
            at
            for at in range(link.since, link.until)
            if ledger.posts[at].number == proof.call and not proof.thread
            if self._chain.gm.wrote(at) and "↓" in ledger.posts[at].body
            if not marks.call_marks(ledger.posts[at].body) or at in ledger.signed_with(proof.key)
        )
        if not self._lenient and next(unmarked, None) is not None:
            return roll.fail(Message("verify.failed.unmarked_call", post=proof.call))
        return roll.uncheckable(Message("verify.unchecked.call_missing"))

    def _withdrawn(self, void: Reveal) -> CheckedRoll:
        roll, key = self._roll(void), void.mark.key
        roll.status = "withdrawn"
        if (owed := self._owed()) is None:
            roll.notes += [
                would_have_rolled("passed", key, window.call, answer)
                for window in self._windows
                for answer in window.answers[:1]
                if answer.kind is Kind.MENTION and not window.call.has_options
            ]
            return roll
        window, answer = owed
        if self._lenient:
            roll.notes.append(would_have_rolled("withdrawn", key, window.call, answer))
            return roll
        roll.status, roll.answer = "rolled", answer.post.number
        _enter_from(roll, key, window, answer)
        if window.has_gap_above(answer.post):
            roll.notes.append(would_have_rolled("left", key, window.call, answer))
            return roll.uncheckable(Message("verify.unchecked.answer_deleted"))
        following = self._chain.links[self._index + 1 : self._index + 2]
        if self._ledger.has_deletion(
            void.at, following[0].until if following else len(self._ledger.posts)
        ):
            roll.notes.append(would_have_rolled("withdrawn", key, window.call, answer))
            return roll.uncheckable(Message("verify.unchecked.proof_deleted"))
        return roll.fail(would_have_rolled("voided", key, window.call, answer))

    def _unproven(self) -> CheckedRoll:
        """The key is in no post of the GM's."""
        link, roll, owed = self._link, self._roll(None), self._owed()
        instead, start = link.instead, link.calls[-1].at if link.calls else link.since
        if not link.calls:  # what promised the key may have been deleted, and posted again lower
            before = self._chain.links[self._index - 1] if self._index else None
            start = (
                min(start, before.calls[-1].at if before.calls else before.since) if before else -1
            )
        if owed:
            roll.answer = owed[1].post.number
        if instead is Instead.THREAD:
            return roll.uncheckable(Message("verify.unchecked.thread_missing"))
        strict = not self._lenient
        abandoned = instead is Instead.CAMPAIGN and not (owed and strict)
        if instead is Instead.NOTHING or abandoned or (instead is Instead.CALL and not strict):
            roll.status = "withdrawn" if abandoned or (link.copies and not owed) else "open"
            if owed:
                roll.notes.append(Message("verify.note.unproven", post=roll.answer))
            return roll
        if owed and link.copies:
            _enter_from(roll, link.copies[0].mark.key, *owed)
        if self._ledger.has_deletion(start, link.went_on) or self._lost_without_a_gap(owed):
            return roll.uncheckable(Message("verify.unchecked.reveal_deleted"))
        if instead is Instead.CLOSING:
            return roll.fail(Message("verify.failed.never_revealed"))
        return roll.fail(Message("verify.failed.went_on"))

    def _lost_without_a_gap(self, owed: tuple[Window, Answer] | None) -> bool:
        """Whether the later posts bear out that the board took the reveal and closed the gap."""
        following = self._chain.links[self._index + 1 : self._index + 2]
        if self._link.instead is not Instead.KEY or not following or not following[0].shown:
            return False
        mark = following[0].shown.mark
        if not following[0].calls:
            # In one post with the next call, a reveal takes that call with it.
            if isinstance(mark, Proof) and not self._has_its_own_answer(mark, owed):
                return False
            if mark.call is None:
                return True
        return self._renumbered()

    def _has_its_own_answer(self, proof: Proof, owed: tuple[Window, Answer] | None) -> bool:
        """Whether a proof under another key takes a later post than this roll's answer."""
        posts = self._ledger.posts[self._link.since : self._chain.links[self._index + 1].until]
        stamped = [post for post in posts if has_stamp(post, proof.stamp)]
        return any(not owed or post.number > owed[1].post.number for post in stamped)

    def _renumbered(self) -> bool:
        """Whether every later mark in the thread names a higher number than its post has now.

        A bot that saw a deletion would have used the new numbers, and posted a lost proof again.
        """
        part, shifts = self._ledger.part, []
        for link in self._chain.links[self._index + 1 :]:
            if part[link.since] > part[self._link.since]:
                break
            if (shift := self._shift(link)) is not None:
                if shift <= 0:
                    return False
                shifts.append(shift)
        return bool(shifts)

    def _shift(self, link: Link) -> int | None:
        if link.shown is None or (mark := link.shown.mark).call is None:
            return None
        posts = self._ledger.posts
        if link.calls:
            return mark.call - posts[link.calls[-1].at].number
        stamp = mark.stamp if isinstance(mark, Proof) else None
        stamped = self._ledger.by_stamp.get((stamp or "")[:8], ())
        above = [at for at in stamped if at < link.until and has_stamp(posts[at], stamp)]
        if above and isinstance(mark, Proof) and mark.answer is not None:
            return mark.answer - posts[above[-1]].number
        return None


def _enter(roll: CheckedRoll, made: Sum | marks.CarriedDie) -> None:
    roll.posted, roll.value = made.posted, made.value
    if isinstance(made, Sum):
        roll.hidden, roll.comma = made.hidden, made.comma


def _enter_from(roll: CheckedRoll, key: Key, window: Window, answer: Answer) -> None:
    if key[:2].isdecimal():
        _enter(roll, roll_from(key, window.call, answer.post, answer.posted))
