"""Counting votes and contests: who leads, how a tie is broken, and what could change that."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

from pbp.anchors.answers.free_text import gist
from pbp.anchors.model.die import thrown
from pbp.anchors.model.form import Kind, Reading
from pbp.anchors.model.terms import Method, Terms
from pbp.post import Post

_RIVALS_TRIED = 10


@dataclass(frozen=True)
class Ballot:
    post: Post
    reading: Reading

    @property
    def voter(self) -> Hashable:
        """Without an ID, each post is a voter of its own."""
        return self.post.poster or self.post.number

    @property
    def requests(self) -> Hashable:
        return tuple(sorted(self.reading.requests.items()))

    @property
    def choice(self) -> Hashable:
        """Return what the ballot is a vote for.

        An option's target and requests are counted afterwards.
        """
        reading = self.reading
        if reading.written_in:
            return reading.option, gist(reading.text or "")
        return reading.option or (reading.number, gist(reading.text or ""), self.requests)


_CARRIED = 10**6


def carried(ballot: Ballot) -> Ballot:
    """Number a ballot of the thread that play is leaving below 0, so that it stays the earliest."""
    return replace(ballot, post=replace(ballot.post, number=ballot.post.number - _CARRIED))


def number_before_carrying(number: int) -> int:
    return number % _CARRIED


Pile = tuple[Ballot, ...]
"""A pile holds the ballots for one choice, in the order of their posts."""


def last_of_each(ballots: Sequence[Ballot]) -> list[Ballot]:
    last = {ballot.voter: ballot for ballot in ballots}
    return [ballot for ballot in ballots if last[ballot.voter] is ballot]


def piles(
    ballots: Sequence[Ballot], key: Callable[[Ballot], Hashable] = lambda ballot: ballot.choice
) -> list[Pile]:
    """Sort ballots into piles: the biggest first, and of equal ones the first to its count."""
    sorted_out: dict[Hashable, list[Ballot]] = {}
    for ballot in ballots:
        sorted_out.setdefault(key(ballot), []).append(ballot)
    return sorted(map(tuple, sorted_out.values()), key=lambda p: (-len(p), p[-1].post.number))


class Race:
    """A race is the running count of a vote that the first to reach a number wins."""

    def __init__(self) -> None:
        self._choices: dict[Hashable, Hashable] = {}
        self._counts: Counter[Hashable] = Counter()

    def add(self, ballot: Ballot) -> int:
        """Count the ballot, and return how many votes its choice now has."""
        if ballot.voter in self._choices:
            self._counts[self._choices[ballot.voter]] -= 1
        choice = self._choices[ballot.voter] = ballot.choice
        self._counts[choice] += 1
        return self._counts[choice]


def winning_ballot(pile: Pile) -> Ballot:
    """Return the ballot that completed the pile, with the details that most of its voters gave.

    Who names no target leaves it to the others. Who asks for nothing votes against spending.
    """
    aimed = piles([b for b in pile if b.reading.target], lambda b: b.reading.target)
    target = aimed[0][0].reading.target if aimed else None
    agreeing = [ballot for ballot in pile if ballot.reading.target in (None, target)]
    requests = piles(agreeing, lambda ballot: ballot.requests)[0][0].reading.requests
    text = next((ballot.reading.text for ballot in agreeing if ballot.reading.text), None)
    reading = replace(pile[-1].reading, target=target, requests=requests, text=text)
    return Ballot(pile[-1].post, reading)


def by_tie_break(terms: Terms, leaders: Sequence[Pile]) -> Ballot | None:
    """Return the leader with the best die, or None if a ballot lacks it or the dice tie too."""
    if (rule := terms.tie_break) is None:
        return None
    dice = []
    for ballot in (ballot for pile in leaders for ballot in pile):
        die = thrown(rule.die, ballot.post)
        if not isinstance(die, int):
            return None
        dice.append((die if rule.highest else -die, ballot))
    top = max(die for die, _ in dice)
    best = [ballot for die, ballot in dice if die == top]
    return best[0] if len(piles(best)) == 1 else None


def _score(terms: Terms, ballot: Ballot) -> int | None:
    """Score a ballot, the higher the better.

    Where a call names no die, the numbers that were posted compete.
    """
    value = terms.bare_value(ballot.reading)
    if value is not None and terms.near is not None:
        value = abs(value - terms.near)
    return value if value is None or terms.method is Method.HIGHEST else -value


def rank(terms: Terms, ballots: Sequence[Ballot]) -> tuple[tuple[Pile, ...], int]:
    """Return the piles from the best down, and how many of them share the lead."""
    if terms.method.votes:
        ranked = piles(last_of_each(ballots))
        return tuple(ranked), sum(len(pile) == len(ranked[0]) for pile in ranked)
    best_first = sorted(ballots, key=lambda ballot: -(_score(terms, ballot) or 0))
    best = [b for b in best_first if _score(terms, b) == _score(terms, best_first[0])]
    # Two posts with the same die and the same answer are no tie.
    rivals = [pile[0] for pile in piles(best)] if best else []
    rivals.sort(key=lambda ballot: ballot.post.number)
    rest = (ballot for ballot in best_first if ballot not in rivals)
    return tuple((ballot,) for ballot in (*rivals, *rest)), len(rivals)


def swinging_post(terms: Terms, ballots: list[Ballot], unclear: list[Ballot]) -> Post | None:
    """Return the first ambiguous post, if the reading of those posts could change the outcome."""
    if not (ballots and unclear):
        return unclear[0].post if unclear else None
    ranked, _ = rank(terms, ballots)
    if not terms.method.votes:
        best = _score(terms, ranked[0][0]) or 0
        scores = ((_score(terms, ballot), ballot.post) for ballot in unclear)
        return next((post for score, post in scores if score is None or score >= best), None)

    def outcome(cast: list[Ballot]) -> object:
        if terms.method is Method.FIRST_TO:
            race = Race()
            if winner := next((b for b in cast if race.add(b) >= terms.votes), None):
                return winner.choice
        counted, leaders = rank(terms, cast)
        return [pile[0].choice for pile in counted[:leaders]]

    readings = [pile[0].reading for pile in ranked[:_RIVALS_TRIED]]
    for reading in (*readings, Reading(Kind.ANSWER, option="something else")):
        supposed = [*ballots, *(Ballot(ballot.post, reading) for ballot in unclear)]
        if outcome(sorted(supposed, key=lambda ballot: ballot.post.number)) != outcome(ballots):
            return unclear[0].post
    return None
