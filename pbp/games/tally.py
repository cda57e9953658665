"""Settling one hand-written call from a thread alone, with no campaign."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from pbp import records
from pbp.anchors.answers.free_text import plain
from pbp.anchors.answers.reader import yields
from pbp.anchors.model.form import Kind
from pbp.anchors.model.table import modified
from pbp.anchors.model.terms import Customs, Method, Rulings
from pbp.anchors.resolver import Settlement, Status, Verdict, barred_from_next_call
from pbp.anchors.votes import Ballot
from pbp.anchors.written_calls import Written, calls_in, merged_verdicts, settle_written
from pbp.errors import BadInput
from pbp.games.explaining import explanation
from pbp.games.results import answer_text, ranking, terms_of_total, written_result
from pbp.games.terms_text import headings_of, problem_text
from pbp.post import Post, Thread
from pbp.render.wording import Wording, stock_wording

_LATE_SHOWN = 3


@dataclass(frozen=True)
class SettledCall:
    written: Written
    settlements: Sequence[Settlement]
    posts: dict[int, Post]
    wording: Wording

    def _why_no_call(self) -> str | None:
        """Say in the thread's language why there is nothing to settle, if there is nothing."""
        replacement = self.written.replaced_by
        if self.settlements and any(s.status is not Status.LAPSED for s in self.settlements):
            return None
        if self.settlements:
            return self.wording.say("tally.lapsed", by=replacement and replacement.number)
        return problem_text(self.wording, self.written)

    @property
    def last_taken(self) -> int | None:
        """The count rests on the posts from the call down to this one."""
        taken = [ballot.post.number for each in self.settlements for ballot in each.taken]
        if taken and all(each.status is not Status.OPEN for each in self.settlements):
            return max(taken)
        judged = (v.post for v in merged_verdicts(self.settlements) if v.kind is not Kind.LATE)
        return max([*taken, *judged], default=None)

    def record(self, notes: Sequence[str] = ()) -> records.Tally:
        results = tuple(self._results())
        if reason := self._why_no_call():
            return records.Tally(results, "", (reason,), (), (), tuple(notes))
        wording, written, settlements = self.wording, self.written, self.settlements
        return records.Tally(
            results,
            "\n".join(written_result(wording, written, settlements)),
            tuple(headings_of(wording, written, settlements)),
            tuple(self._judged_posts()),
            tuple(explanation(wording, written, settlements, self.posts)),
            tuple(notes),
        )

    def _judged_posts(self) -> Iterator[records.JudgedPost]:
        """List each post with its verdict and reason, up to a few that came too late."""
        verdicts = merged_verdicts(self.settlements)
        over = not any(s.status in (Status.OPEN, Status.AMBIGUOUS) for s in self.settlements)
        judged = [
            i
            for i, v in enumerate(verdicts, 1)
            if v.kind not in (Kind.LATE, Kind.OWN, Kind.DELETED)
        ]
        read_as: dict[int, list[str]] = {}
        for question, settlement in zip(self.written.questions, self.settlements, strict=True):
            piled = [ballot for pile in settlement.piles for ballot in pile]
            for ballot in piled or settlement.taken:
                reading = ballot.reading
                parts = [answer_text(self.wording, question, reading), reading.die]
                read_as.setdefault(ballot.post.number, []).extend(
                    str(p) for p in parts if p not in ("", None)
                )
        for verdict in verdicts[: max(judged, default=0) + _LATE_SHOWN] if over else verdicts:
            reason = " ".join([self._reason(verdict), *read_as.get(verdict.post, ())])
            yield records.JudgedPost(self.posts[verdict.post], str(verdict.kind), reason)

    def _reason(self, verdict: Verdict) -> str:
        if verdict.reason:
            return self.wording.word(verdict.reason, "reason")
        return self.wording.word(verdict.kind, "verdict")

    def _results(self) -> Iterator[records.Result]:
        """Give a record for each question, or for each answer where it takes several."""
        if not self.settlements:
            problem = self.written.problem
            post = self.written.post.number if problem else None
            status, leftover = "ambiguous" if problem else "no-call", self.written.leftover
            yield records.Result(status, post, reason=problem, leftover=leftover or None)
        ranks = {
            (r.question, r.ballot.post.number): r.rank
            for r in ranking(self.written, self.settlements)
        }
        for question, settled in zip(self.written.questions, self.settlements, strict=True):
            terms, taken = settled.call.terms, settled.taken
            record = partial(
                records.Result,
                label=question.label,
                verdicts=tuple(
                    records.Verdict(v.post, str(v.kind), self._reason(v)) for v in settled.verdicts
                ),
                counts=tuple(
                    records.Count(_value(pile[0]), tuple(ballot.post.number for ballot in pile))
                    for pile in settled.piles
                ),
            )
            if settled.status is Status.DECIDED and terms.method is Method.TOTAL:
                total = sum(terms_of_total(settled))
                value = modified(total, question.modifiers)
                yield record("decided", taken[-1].post.number, value, row=question.row(total))
                continue
            for ballot in () if terms.method is Method.TOTAL else taken:
                reading, number = ballot.reading, ballot.post.number
                by_die = terms.method.takes and question.form.any_post
                # Readers saw no numbers beside words in quotes, so theirs are the answer.
                in_words = terms.method.takes and question.marks == "quotes" and reading.option
                said = plain(ballot.post.body) if in_words else _value(ballot)
                yield record(
                    "decided",
                    number,
                    question.value(reading) if by_die else said,
                    option=int(reading.option) if reading.option else None,
                    die=reading.die,
                    row=question.row(terms.bare_value(reading)),
                    rank=ranks.get((settled.call.index, number)),
                )
            if settled.status is Status.LAPSED:
                reason = "replaced" if self.written.replaced_by else "lapsed"
                yield record("no-call", None, reason=reason)
            elif settled.status is not Status.DECIDED:
                yield record(str(settled.status), settled.held.number if settled.held else None)


def ruling_in(text: str) -> tuple[int, str | None]:
    """Read POST=ANSWER. With no answer, the post is passed over."""
    number, equals, answer = text.replace("＝", "=").partition("=")
    if not (equals and number.strip().isdecimal() and len(number) < 10):
        raise BadInput("terminal.tally.rules_on_no_post", text=text)
    return int(number), answer or None


def _value(ballot: Ballot) -> int | str | None:
    reading = ballot.reading
    if reading.option:
        return int(reading.option)
    return reading.number if reading.number is not None else reading.text or reading.die


def tally(
    thread: Thread, number: int, customs: Customs, rulings: Rulings, language: str | None = None
) -> SettledCall:
    """Settle the call in post `number` from the thread alone. The GM has its trip or its ID."""
    posts = thread.posts
    by_number = {post.number: post for post in posts}
    call_post = by_number.get(number)
    if call_post is None:
        raise BadInput(
            "game.terminal.no_such_post", post=number, first=posts[0].number, last=posts[-1].number
        )

    def is_own(post: Post) -> bool:
        signed = post.trip and post.trip == call_post.trip
        return post is call_post or bool(
            signed or (post.poster and post.poster == call_post.poster)
        )

    calls = calls_in([post for post in posts if is_own(post)], thread.key)
    written = next((call for call in calls if call.post is call_post), Written(call_post, ()))
    barring = customs.repeat_after != Customs().repeat_after or any(
        question.terms.no_repeat for question in written.questions
    )
    barring = barring or any(yields(post.body) for post in posts if post.number > number)
    settled: list[list[Settlement]] = []
    for call in (*(c for c in calls if barring and c.post.number < number), written):
        # The winners that count are those of the last call that was decided above this one.
        decided = (
            earlier
            for earlier in reversed(settled)
            if (taken := [ballot.post.number for each in earlier for ballot in each.taken])
            and max(taken) < call.post.number
        )
        settled.append(
            settle_written(
                call,
                calls,
                posts,
                is_own=is_own,
                customs=customs,
                rulings=rulings if call is written else Rulings(),
                last_winners=barred_from_next_call(next(decided, [])),
                now=thread.read_at,
            )
        )
    wording = stock_wording(None, language or _language_of([call_post, *posts[:20]]))
    return SettledCall(written, settled[-1], by_number, wording)


def _language_of(posts: Sequence[Post]) -> str:
    for post in posts:
        for language, letters in (("ko", "[가-힣]"), ("ja", "[ぁ-ヿ一-龥]"), ("en", "[a-z]{4}")):
            if re.search(letters, post.body):
                return language
    return "ja"
