"""Settling a call. The outcome depends on the posts alone, and not on how they were fetched.

Each post is first judged by itself: whose it is, and what it says. Then the call's method walks
down the judged posts until it has what it needs. Nothing looks ahead of the post in hand, so a
call that is decided stays decided whatever comes after. The one exception is a winner who corrects
their own answer before the GM has posted again.
"""

from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Literal

from pbp.anchors.answers.corrections import corrects
from pbp.anchors.model.die import thrown
from pbp.anchors.model.form import Kind, Reading
from pbp.anchors.model.terms import Customs, Method, Rulings, Terms, Tie
from pbp.anchors.votes import Ballot, Pile, Race, by_tie_break, rank, swinging_post, winning_ballot
from pbp.dice import marks
from pbp.post import Post

GRACE = timedelta(seconds=3)
"""A post is stamped a moment before it can be read."""
CORRECTED_WITHIN = 5
"""A winner's correction counts if it is at most this many posts below their answer."""


@dataclass(frozen=True)
class Call:
    post: Post
    terms: Terms = field(default_factory=Terms)
    customs: Customs = field(default_factory=Customs)
    rulings: Rulings = field(default_factory=Rulings)
    index: int = 0
    """This is the question's index among those of its post."""
    last_winners: Collection[str] = ()
    claimed: Collection[int] = ()
    """These posts belong to other questions."""
    trust_text: bool = False
    """Board dice count without the board's markup."""
    rolls: Collection[int] = ()
    """These posts answered a roll. They answer nothing else, and use up no place in a range."""
    carried: Sequence[Ballot] = ()
    """These answers were given before the call was carried to this thread."""
    takes_corrections: bool = False

    @property
    def tie(self) -> Tie:
        return self.terms.tie or self.customs.tie

    @property
    def opens(self) -> datetime | None:
        return self.terms.opens(self.post.time, self.customs.zone)

    @property
    def closes(self) -> datetime | None:
        closes = self.terms.closes(self.post.time, self.customs.zone)
        return closes and closes + self.rulings.extension


class Status(StrEnum):
    DECIDED = "decided"
    OPEN = "open"
    AMBIGUOUS = "ambiguous"
    TIED = "tied"
    LAPSED = "lapsed"
    """The call ended with no answer."""


@dataclass(frozen=True)
class Verdict:
    post: int
    kind: Kind
    reason: str = ""


@dataclass(frozen=True)
class Settlement:
    call: Call
    status: Status
    verdicts: tuple[Verdict, ...]
    """There is a verdict for each post."""
    taken: tuple[Ballot, ...] = ()
    held: Post | None = None
    """The GM must rule on this ambiguous post."""
    piles: tuple[Pile, ...] = ()
    """The piles are the count so far, the leader first.

    Where a die decides, each ballot is its own pile.
    """
    tied: tuple[Ballot, ...] = ()
    """These are the leaders, if there are several.

    The first of them may have been taken for that.
    """
    broken_by: Literal["first", "die", "gm"] | None = None
    """This is what decided between the tied leaders."""
    places: int = 0
    """The posts so far have used up this many of the places below the call."""

    @property
    def ballots(self) -> list[Ballot]:
        """Every answer that counts so far, in the order of the posts."""
        counted = [ballot for pile in self.piles for ballot in pile] or self.taken
        return sorted(counted, key=lambda ballot: ballot.post.number)


def settle(
    call: Call,
    posts: Sequence[Post],
    read: Callable[[Post], Reading],
    *,
    is_own: Callable[[Post], bool],
    now: datetime | None = None,
) -> Settlement:
    """Settle a call from all the posts after it, in order.

    They are as of `now` by the board's clock, if that is known.
    """
    window = _Window(call, posts, read, is_own, now)
    settlement = _take(window) if call.terms.method.takes else _count(window)
    settlement = replace(settlement, places=window.offset(posts[-1]) if posts else 0)
    number = call.rulings.chosen.get(call.index)
    chosen = next((post for post in posts if post.number == number), None)
    if chosen is None or (reading := window.says(chosen)).kind is not Kind.ANSWER:
        return settlement

    ballot = Ballot(chosen, reading)
    tied = any(ballot.choice == leader.choice for leader in settlement.tied)

    def overruled(verdict: Verdict) -> Verdict:
        if verdict.post == number:
            return Verdict(verdict.post, Kind.ANSWER, "ruled")
        instead = Kind.RULED_OUT if call.terms.method.takes else Kind.COUNTED
        changes = {Kind.ANSWER: instead, Kind.WAITING: Kind.LATE}
        return replace(verdict, kind=changes.get(verdict.kind, verdict.kind))

    verdicts = tuple(map(overruled, settlement.verdicts))
    decided = Settlement(call, Status.DECIDED, verdicts, (ballot,), piles=settlement.piles)
    return replace(decided, tied=settlement.tied, broken_by="gm") if tied else decided


def barred_from_next_call(settlements: Sequence[Settlement]) -> list[str]:
    """Return the winners' IDs, for the repeat-winner rule. A vote has none."""
    taken = (b for each in settlements if not each.call.terms.method.votes for b in each.taken)
    return [ballot.post.poster for ballot in taken if ballot.post.poster]


class _Window:
    """A window holds the posts under a call, and what can be said of each one by itself."""

    def __init__(
        self,
        call: Call,
        posts: Sequence[Post],
        read: Callable[[Post], Reading],
        is_own: Callable[[Post], bool],
        now: datetime | None,
    ) -> None:
        self.call, self.posts = call, posts
        self._read, self._is_own, self._now = read, is_own, now
        self._closes, self._targets = call.closes, frozenset(call.terms.targets)
        self._said: dict[int, Reading] = {}
        self._verdicts: dict[int, Verdict] = {}
        self._first: int | None = call.post.number + 1
        if opens := call.opens:
            self._first = next((p.number for p in posts if p.time and p.time >= opens), None)
        self._placeless: list[int] = []
        if self._first is not None and len(call.terms.targets) > 1:
            start = self._first + call.terms.targets[0] - 1
            self._placeless = [p.number for p in posts if p.number >= start and self._is_aside(p)]

    def _is_aside(self, post: Post) -> bool:
        is_bots = "[#" in post.body and marks.serials(post.body) and self._is_own(post)
        return bool(is_bots) or post.number in self.call.rolls

    def offset(self, post: Post) -> int:
        """Return the post's place below the call, where 1 is the first post that can count."""
        if self._first is None:
            return 0
        return max(0, post.number - self._first + 1 - bisect_right(self._placeless, post.number))

    def named(self, post: Post) -> bool:
        return self.offset(post) in self._targets

    def out_of_time(self, post: Post) -> bool:
        return bool(self._closes and post.time and post.time >= self._closes)

    @property
    def time_is_up(self) -> bool:
        return bool(self._closes and self._now and self._now >= self._closes + GRACE)

    def after_the_end(self, post: Post) -> bool:
        return self.call.rulings.ends is not None and post.number > self.call.rulings.ends

    @property
    def ended(self) -> bool:
        return self.call.rulings.ends is not None

    def judge(self, post: Post) -> Reading:
        call = self.call
        if kind := self._deleted_or_own(post):
            return Reading(kind)
        if call.rulings.meant.get(post.number, "") is None:
            return Reading(Kind.RULED_OUT)
        if post.number in call.rolls:
            return Reading(Kind.OTHER_QUESTION)
        reading = self.says(post)
        if reading.kind not in (Kind.ANSWER, Kind.AMBIGUOUS):
            return reading
        if post.number in call.claimed and not self.named(post):
            return Reading(Kind.OTHER_QUESTION)
        return Reading(Kind.REPEAT_WINNER) if self._repeats(post, reading) else reading

    def says(self, post: Post) -> Reading:
        call = self.call
        meant = call.rulings.meant.get(post.number)
        reading = self._read(replace(post, body=meant) if meant else post)
        if reading.kind is Kind.SAME_AS:  # only backwards, so no cycle can form
            above = next((n for n in reversed(self._said) if n < post.number), -1)
            source = above if reading.same_as is None else reading.same_as
            if (other := self._said.get(source)) and other.kind is Kind.ANSWER:
                reading = replace(other, same_as=other.same_as or source)
        self._said[post.number] = reading
        # The die is always the post's own, even where its answer is another's.
        if not (call.terms.die and reading.rolls and reading.kind in (Kind.ANSWER, Kind.AMBIGUOUS)):
            return reading
        ruled = bool(meant) or post.number in call.rulings.chosen.values()
        die = thrown(call.terms.die, post, trust_text=call.trust_text, first=ruled)
        if isinstance(die, int):
            return replace(reading, die=die)
        return Reading(Kind.AMBIGUOUS if die == "several_dice" else Kind.NOT_OFFERED, die)

    def pointed_to(self, index: int) -> Post | None:
        """Find the answer above a post of the GM's that says `安価なら↑`."""
        if self._read(self.posts[index]).kind is not Kind.SAME_AS:
            return None
        above = (post for post in reversed(self.posts[:index]) if not self._deleted_or_own(post))
        post = next(above, None)
        return post if post and self.judge(post).kind is Kind.ANSWER else None

    def correction(self, index: int) -> Post | None:
        """Find the later post in which this one's writer gives another answer, or takes it back."""
        post, call = self.posts[index], self.call
        if not (call.takes_corrections and post.poster) or post.number in call.rulings.meant:
            return None
        for later in self.posts[index + 1 : index + 1 + CORRECTED_WITHIN]:
            if self._is_own(later) or self.after_the_end(later):
                break
            if later.poster == post.poster and corrects(later.body):
                kind = self.judge(later).kind
                if kind in (Kind.ANSWER, Kind.AMBIGUOUS, Kind.HANDED_ON):
                    return later
        return None

    def _deleted_or_own(self, post: Post) -> Kind | None:
        return Kind.DELETED if post.deleted else Kind.OWN if self._is_own(post) else None

    def _repeats(self, post: Post, reading: Reading) -> bool:
        call = self.call
        if call.terms.method.votes or post.poster not in call.last_winners:
            return False
        wait = call.customs.repeat_after
        if wait is None or reading.unless_repeat or (call.terms.no_repeat and not wait):
            return True
        return bool(wait and post.time and call.post.time and post.time < call.post.time + wait)

    def rule(self, post: Post, kind: Kind, reason: str = "") -> None:
        ruled = self.call.rulings.meant.get(post.number) and kind in (Kind.ANSWER, Kind.COUNTED)
        self._verdicts[post.number] = Verdict(post.number, kind, "ruled" if ruled else reason)

    def rule_outside(self, post: Post, reading: Reading, kind: Kind) -> None:
        plain = reading.kind in (Kind.OWN, Kind.DELETED) or post.number in self.call.rolls
        self.rule(post, reading.kind if plain else kind)

    def verdicts(self, rest: Kind = Kind.LATE) -> tuple[Verdict, ...]:
        return tuple(
            self._verdicts.get(post.number)
            or Verdict(post.number, self._deleted_or_own(post) or rest)
            for post in self.posts
        )


def _take(window: _Window) -> Settlement:
    """Each target takes one answer: its own, or the next below it that is free."""
    call, targets = window.call, window.call.terms.targets
    taken, closed = [*call.carried], False
    if taken and not (targets or call.closes):  # it was decided in the thread before
        return Settlement(call, Status.DECIDED, window.verdicts(), tuple(taken))
    corrections: set[int] = set()
    for index, post in enumerate(window.posts):
        overtime = window.out_of_time(post)
        if closed := window.after_the_end(post) or (overtime and bool(taken)):
            break
        if post.number in corrections:
            continue
        reading = window.judge(post)
        offset, due = window.offset(post), len(taken) - len(call.carried)
        if not offset or (targets and bisect_right(targets, offset) <= due):
            window.rule_outside(post, reading, Kind.EARLY)
            continue
        if reading.kind is Kind.OWN and (meant := window.pointed_to(index)):
            if all(ballot.post is not meant for ballot in taken):
                post, reading = meant, window.judge(meant)
        elif reading.kind in (Kind.ANSWER, Kind.AMBIGUOUS) and (later := window.correction(index)):
            window.rule(post, Kind.SUPERSEDED, "corrected")
            corrections.add(later.number)
            post, reading = later, window.judge(later)
        window.rule(post, reading.kind, reading.reason)
        if reading.kind is Kind.AMBIGUOUS and call.customs.wait_for_gm:
            return Settlement(
                call, Status.AMBIGUOUS, window.verdicts(Kind.WAITING), tuple(taken), post
            )
        if reading.kind is Kind.ANSWER:
            taken.append(Ballot(post, reading))
            if closed := overtime or due + 1 == len(targets):
                break
    if taken and (closed or window.ended or window.time_is_up):
        return Settlement(call, Status.DECIDED, window.verdicts(), tuple(taken))
    status = Status.LAPSED if window.ended else Status.OPEN
    return Settlement(call, status, window.verdicts(), tuple(taken))


def _gather(window: _Window) -> tuple[list[Ballot], list[Ballot], bool]:
    """Return the ballots, the ambiguous posts, and whether the window has closed.

    A window that closes empty stays open for the first answer after it.
    """
    call, terms = window.call, window.call.terms
    racing = terms.method is Method.FIRST_TO
    # A race from one post on has no last one.
    last = terms.targets[-1] if len(terms.targets) > racing else None
    ballots = [*call.carried]
    unclear: list[Ballot] = []
    race, voters = Race(), {ballot.voter for ballot in ballots}
    for ballot in ballots:
        race.add(ballot)
    for post in window.posts:
        offset = window.offset(post)
        over = window.out_of_time(post) or (last is not None and offset > last)
        if window.after_the_end(post) or (over and (ballots or unclear)):
            return ballots, unclear, True
        reading = window.judge(post)
        inside = offset >= min(terms.targets[:1], default=1) if last is None else window.named(post)
        if not (inside or over):
            window.rule_outside(post, reading, Kind.EARLY)
            continue
        window.rule(post, reading.kind, reading.reason)
        if reading.kind is Kind.AMBIGUOUS and call.customs.wait_for_gm:
            unclear.append(Ballot(post, reading))
        elif reading.kind is Kind.ANSWER:
            ballots.append(Ballot(post, reading))
            voters.add(ballots[-1].voter)
            if 0 < terms.votes <= (race.add(ballots[-1]) if racing else len(voters)):
                return ballots, unclear, True
        if (over or offset == last) and (ballots or unclear):
            return ballots, unclear, True
    return ballots, unclear, window.ended or (window.time_is_up and bool(ballots or unclear))


def _count(window: _Window) -> Settlement:
    call, terms = window.call, window.call.terms
    ballots, unclear, closed = _gather(window)
    ranked, leaders = rank(terms, ballots)
    for ballot in ballots:
        window.rule(ballot.post, Kind.SUPERSEDED)
    for ballot in (ballot for pile in ranked for ballot in pile):
        window.rule(ballot.post, Kind.COUNTED)
    # A race may be over already, if the posts that are unclear are for its leader.
    may_be_won = (
        terms.method is Method.FIRST_TO and ranked and len(ranked[0]) + len(unclear) >= terms.votes
    )
    if not closed and may_be_won and unclear:
        return Settlement(
            call, Status.AMBIGUOUS, window.verdicts(), held=unclear[0].post, piles=ranked
        )
    if not closed:
        return Settlement(call, Status.OPEN, window.verdicts(), piles=ranked)
    if held := swinging_post(terms, ballots, unclear):
        return Settlement(call, Status.AMBIGUOUS, window.verdicts(), held=held, piles=ranked)
    if not ranked:
        return Settlement(call, Status.LAPSED, window.verdicts())
    first, *others = (winning_ballot(pile) for pile in ranked[:leaders])
    tied = (first, *others) if others else ()
    settlement = Settlement(call, Status.DECIDED, (), piles=ranked, tied=tied)
    if tied and (best := by_tie_break(terms, ranked[:leaders])):
        first, settlement = best, replace(settlement, broken_by="die")
    elif tied and call.tie != "first" and not terms.runoff:
        return replace(settlement, status=Status.TIED, verdicts=window.verdicts())
    elif tied:
        settlement = replace(settlement, broken_by="first")
    window.rule(first.post, Kind.ANSWER)
    return replace(settlement, verdicts=window.verdicts(), taken=(first,))
