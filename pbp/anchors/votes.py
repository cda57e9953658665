"""Counting votes."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

from pbp.anchors.answers.free_text import gist
from pbp.anchors.model.form import Reading
from pbp.post import Post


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


def will_of(pile: Pile) -> Ballot:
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
