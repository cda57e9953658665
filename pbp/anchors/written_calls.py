"""Calls that a GM wrote by hand, and the later posts that replace, extend or end them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial
from operator import attrgetter

from pbp.anchors.answers.reader import read
from pbp.anchors.answers.several_questions import read_several
from pbp.anchors.calls.question import WrittenQuestion
from pbp.anchors.calls.question_terms import LONGEST
from pbp.anchors.calls.questions import Said, read_call
from pbp.anchors.language.lazy import lazily
from pbp.anchors.language.times import Moment
from pbp.anchors.language.words import fold
from pbp.anchors.model.die import Source, board_dice
from pbp.anchors.model.form import Form, Kind, Reading
from pbp.anchors.model.terms import Customs, Rulings, Terms
from pbp.anchors.resolver import Call, Settlement, Status, Verdict, settle
from pbp.anchors.votes import Ballot
from pbp.post import Post

_TELLING = (Kind.ANSWER, Kind.COUNTED, Kind.AMBIGUOUS, Kind.SUPERSEDED, Kind.REPEAT_WINNER)
_PAIR = lazily(r"(?<![0-9a-z])([0-9])[-と ]?([a-z])(?![0-9a-z])", re.IGNORECASE)
_NEIGHBOURS = 50
"""A call yields posts to at most so many calls on either side of it."""
_SILENT = (Kind.EARLY, Kind.LATE, Kind.OTHER_QUESTION)


@dataclass
class Written:
    post: Post
    questions: tuple[WrittenQuestion, ...]
    problem: str | None = None
    leftover: str = ""
    """These are the words that make it unclear."""
    guess: tuple[WrittenQuestion, ...] = ()
    replaced_by: Post | None = None
    remarks: list[tuple[Post, timedelta | Moment | None]] = field(default_factory=list)
    """These later posts of the GM's extend the call, or with None close it."""

    def named(self, question: WrittenQuestion) -> set[int]:
        """Return the question's target posts.

        Those that are counted from a time are not known yet.
        """
        targets = () if question.terms.since else question.terms.targets
        return {self.post.number + offset for offset in targets}

    def reader(self, index: int) -> Callable[[Post], Reading]:
        """Return a question's reader. Questions with the same targets are answered by one post."""
        terms = self.questions[index].terms
        sharing = [at for at, other in enumerate(self.questions) if other.terms == terms]
        forms = [self.questions[at].form for at in sharing]
        if len(sharing) > 1 and all(form.options for form in forms):
            labels = [self.questions[at].label for at in sharing]
            at = sharing.index(index)
            return lambda post: read_several(forms, _PAIR.sub(r"\1 \2", fold(post.body)), labels)[
                at
            ]
        question = self.questions[index]
        if {"numbers", "letters"} <= {each.marks for each in self.questions if each.options}:
            # Under `1．海 A．電車` an answer is `1A`, of which each question wants its own half.
            half = r"\2" if question.marks == "letters" else r"\1"
            return lambda post: read(question.form, _PAIR.sub(half, fold(post.body)))
        return lambda post: read(question.form, post.body)


def calls_in(
    by_gm: Sequence[Post],
    thread: str | None = None,
    known: Mapping[int, Sequence[WrittenQuestion]] | None = None,
    read_post: Callable[[str, int, str | None], Said] = read_call,
) -> list[Written]:
    """Return the calls among a GM's posts, in order.

    A post whose questions are `known`, as stored or as the GM has corrected them, keeps those.
    """
    calls: list[Written] = []
    above = None
    for post in by_gm:
        stored = known is not None and post.number in known
        said = (read_call if stored else read_post)(post.body, post.number, thread)
        last = next((call for call in reversed(calls[-5:]) if call.questions), None)
        if known and post.number in known:
            call = Written(post, tuple(known[post.number]))
        else:
            call = _as_it_stands(post, said, above, last)
        if last and (said.closes or said.extension):
            last.remarks.append((post, None if said.closes else said.extension))
        if last and said.replaces and (call.questions or call.problem):
            last.replaced_by = last.replaced_by or post
        if call.questions or call.problem:
            calls.append(call)
        above = said
    return calls


def _as_it_stands(post: Post, said: Said, above: Said | None, last: Written | None) -> Written:
    """Read a call along with the GM's post before it, and with the last call."""
    call = Written(post, said.questions, said.problem, said.leftover, said.guess)
    if _has_no_options(call) and not said.lists:
        [question] = call.questions
        preface = above if above and not (above.questions or above.problem) else None
        if preface and preface.lists and (preface.asks or not said.asks):
            listed = preface.lists[-1]  # a long call's options are in the post before it
            call.questions = (
                replace(question, wanted=Form(), options=listed.labels, marks=listed.marks),
            )
        elif last and said.replaces:
            call.questions = (_as_before(question, last),)
        elif last and _restates(call, last):
            call.questions = ()
        elif preface and preface.speech and not said.asks:
            call.questions = (replace(question, wanted=replace(question.wanted, speech=True)),)
    if _lacks_its_die(call):
        return Written(post, (), "no_die", guess=call.questions)
    if not all(_can_be_timed(question.terms, post) for question in call.questions):
        return Written(post, (), "time", guess=call.questions)
    return call


def _has_no_options(call: Written) -> bool:
    wants_words = [q.form.text and not (q.form.any_post or q.free) for q in call.questions]
    return wants_words == [True]


def _can_be_timed(terms: Terms, post: Post) -> bool:
    """A date that has passed, or that no calendar has, comes to no time."""
    if post.time is None:
        return True
    moments = [terms.opens(post.time, None)] if terms.since else []
    moments += [terms.closes(post.time, None)] if terms.until else []
    return all(moment and moment - post.time <= LONGEST for moment in moments)


def _as_before(question: WrittenQuestion, last: Written) -> WrittenQuestion:
    """`再安価 >>108` changes the target, and nothing that it does not name."""
    alike = [
        old for old in last.questions if len(last.questions) == 1 or old.label == question.label
    ]
    if not alike:
        return question
    old, terms = alike[0], question.terms
    if terms == Terms(targets=terms.targets) and (old.terms.one_post or not terms.one_post):
        terms = replace(old.terms, targets=terms.targets, until=None, until_day=None, since=None)
    return replace(old, terms=terms, keep=question.keep or old.keep)


def _restates(call: Written, last: Written) -> bool:
    """Return whether the call only reminds readers of the last one."""
    [question] = call.questions
    if call.named(question):
        return any(call.named(question) == last.named(old) for old in last.questions)
    return any(old.options and old.terms == question.terms for old in last.questions)


def _lacks_its_die(call: Written) -> bool:
    dice = (question.terms.die for question in call.questions)
    return any(
        die and die.source is not Source.BOARD and die.in_stamp(call.post.stamp) is None
        for die in dice
    )


def settle_written(
    written: Written,
    calls: Sequence[Written],
    posts: Sequence[Post],
    *,
    is_own: Callable[[Post], bool],
    customs: Customs,
    rulings: Rulings,
    last_winners: Collection[str] = (),
    now: datetime | None = None,
    rolls: Collection[int] = (),
    carried: Mapping[int, Sequence[Ballot]] | None = None,
) -> list[Settlement]:
    """Settle each question. `calls` and `posts` are the thread's, from well before this call.

    `carried` has each question's answers from the thread before, by the question's index.
    """
    below = posts[bisect_right(posts, written.post.number, key=attrgetter("number")) :]
    marked = next((post.number for post in posts if post.markup and board_dice(post)), None)
    at = bisect_right(calls, written.post.number, key=attrgetter("post.number"))
    others_near = calls[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS]
    claimed = _claimed_by_others(written, others_near)
    settled: list[Settlement] = []
    for index, question in enumerate(written.questions):
        others = [(q, written.named(q)) for q in written.questions if _apart(q.terms, question)]
        taken = (earlier.taken for earlier in settled if _apart(earlier.call.terms, question))
        call = Call(written.post, question.terms, customs, rulings, index, last_winners)
        call = replace(
            _as_remarked(call, written, calls),
            claimed=claimed.union(
                *(named for other, named in others if other.terms.method.takes),
                (ballot.post.number for ballots in taken for ballot in ballots),
            )
            if question.terms.method.takes
            else (),
            trust_text=True,
            rolls=rolls,
            carried=(carried or {}).get(index, ()),
            takes_corrections=question.terms.die is None,
        )
        reader = written.reader(index)
        if question.form.text and not question.form.any_post:
            reader = partial(_unless_a_ballot, reader, written, others_near, rulings)
        run = partial(settle, read=reader, is_own=is_own)
        window, until = below, now
        if replacement := written.replaced_by:
            window = [post for post in below if post.number <= replacement.number]
            until = replacement.time
        settlement = run(call, window, now=until)
        # On a board that is seen to mark its dice, text that only looks like them is typed.
        judged = [v.post for v in settlement.verdicts if v.kind not in (Kind.LATE, Kind.OWN)]
        if question.terms.die and marked is not None and marked <= max(judged, default=marked):
            call = replace(call, trust_text=False)
            settlement = run(call, window, now=until)
        if replacement and settlement.status is not Status.DECIDED:
            settlement = Settlement(call, Status.LAPSED, settlement.verdicts)
        rest = (
            Verdict(p.number, Kind.DELETED if p.deleted else Kind.OWN if is_own(p) else Kind.LATE)
            for p in below[len(window) :]
        )
        settled.append(replace(settlement, verdicts=(*settlement.verdicts, *rest)))
    return settled


def _unless_a_ballot(
    reader: Callable[[Post], Reading],
    written: Written,
    calls: Sequence[Written],
    rulings: Rulings,
    post: Post,
) -> Reading:
    """Any words answer a question without options, even a ballot in another call's range."""
    reading = reader(post)
    is_ruled = post.number in rulings.meant or post.number in rulings.chosen.values()
    ballots = (
        read(question.form, post.body)
        for other in calls
        if other is not written
        for question in other.questions
        if question.options and question.terms.method.votes and post.number in other.named(question)
    )
    if reading.kind is Kind.ANSWER and not is_ruled and any(b.kind is Kind.ANSWER for b in ballots):
        return Reading(Kind.AMBIGUOUS, "other_call")
    return reading


def _apart(terms: Terms, question: WrittenQuestion) -> bool:
    """Questions with the same targets share their posts, as a comma's tens and units do."""
    return (terms.method, terms.targets) != (question.terms.method, question.terms.targets)


def _claimed_by_others(written: Written, calls: Sequence[Written]) -> set[int]:
    return {
        number
        for other in calls
        if other is not written and not other.replaced_by
        for question in other.questions
        if question.terms.method.takes
        for number in other.named(question)
    }


def _as_remarked(call: Call, written: Written, calls: Sequence[Written]) -> Call:
    """Add the time that the GM gave, and end the call where the GM closed it or went on."""
    ends = [] if call.rulings.ends is None else [call.rulings.ends]
    for post, extension in written.remarks:
        closes = call.closes
        if extension is None:
            ends += [] if call.terms.one_post else [post.number]
        elif closes and post.time and post.time < closes:
            later = extension if isinstance(extension, Moment) else None
            moved = later and later.next_after(post.time, call.customs.zone)
            added = extension if isinstance(extension, timedelta) else (moved or closes) - closes
            added = call.rulings.extension + max(added, timedelta())
            call = replace(call, rulings=replace(call.rulings, extension=added))
    ends += filter(None, [_gone_on_at(call, written, calls)])
    return replace(call, rulings=replace(call.rulings, ends=min(ends, default=None)))


def _gone_on_at(call: Call, written: Written, calls: Sequence[Written]) -> int | None:
    """Find the GM's next call after this one's posts and time. It slides no further than that."""
    last_named = written.post.number + max(call.terms.targets, default=0)
    opens, closes = call.opens, call.closes
    start = bisect_right(calls, written.post.number, key=attrgetter("post.number"))
    for post in (calls[at].post for at in range(start, len(calls)) if calls[at].questions):
        timed_out = closes and post.time and post.time >= closes
        passed = post.number > last_named and (call.terms.targets or not closes)
        not_yet = opens and post.time and post.time < opens
        if (timed_out or (passed and not not_yet)) and post is not written.replaced_by:
            return post.number
    return None


def last_post_for(
    written: Written, calls: Sequence[Written], customs: Customs, rulings: Rulings
) -> int | None:
    """Return the post below which nothing can matter to the call, if there is one yet."""
    each = (Call(written.post, q.terms, customs, rulings) for q in written.questions)
    ends = [_as_remarked(call, written, calls).rulings.ends for call in each]
    return (
        None if None in ends else max([*filter(None, ends), *rulings.chosen.values()], default=None)
    )


def merged_verdicts(settlements: Sequence[Settlement]) -> list[Verdict]:
    """Return one verdict a post: that of the question to which the post meant the most."""

    def weight(verdict: Verdict) -> int:
        if verdict.kind in _TELLING:
            return _TELLING.index(verdict.kind)
        return len(_TELLING) + (verdict.kind in _SILENT)

    rows = zip(*(settlement.verdicts for settlement in settlements), strict=True)
    return [min(row, key=weight) for row in rows]
