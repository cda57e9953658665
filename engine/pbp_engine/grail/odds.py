"""A battle's arithmetic: plain values in, every term out."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, permutations
from typing import NamedTuple

from pbp_engine.grail.house import House
from pbp_engine.grail.picks import Pending, Picks, settle
from pbp_engine.grail.stats import STATS, Stat
from pbp_engine.message import Illegal

_INDEX = {stat: index for index, stat in enumerate(STATS)}
_LIMITS = ("floor", "ceiling", "fix")


class Edge(NamedTuple):
    """An edge is one effect that is in force."""

    kind: str
    amount: int = 0
    source: str | None = None
    """The source is None for a skill that the thread has not learned."""
    stat: Stat | None = None
    on_enemy: bool = False
    if_picked: Stat | None = None
    pending: Pending | None = None
    """This takes the place of an amount that depends on the picks."""
    what: str | None = None
    """This is the effect's `what`, or the stat that it bans or makes the third."""
    sweeps: bool = False


_InPlay = tuple[Edge, bool]
"""An edge in play comes with whether it is ours."""


class Force(NamedTuple):
    """A force is as much of a side as the sums need."""

    stats: tuple[int, ...]
    level: int
    edges: tuple[Edge, ...] = ()
    waits: bool = False
    """True if some edge is pending, or is of a kind that few battles have."""

    def has(self, kind: str) -> bool:
        return any(edge.kind == kind for edge in self.edges)

    def unnamed(self) -> "Force":
        edges = [Edge(edge.kind, edge.amount, None, *edge[3:]) for edge in self.edges]
        return Force(self.stats, self.level, tuple(edges), self.waits)

    def known(self) -> "Force":
        """Leave out the edges that the thread has not learned."""
        return self._replace(edges=tuple(edge for edge in self.edges if edge.source))


class Scoring(NamedTuple):
    """These are the house rules that the sums use, in a form that can key a cache."""

    base_rates: tuple[bytes, ...]
    """The rates go by wins and then by losses. Bytes remember their hash, and tuples do not."""
    sweeps_take_modifiers: bool
    total_of_six: bool

    @classmethod
    def of(cls, house: House) -> "Scoring":
        rates = tuple(
            bytes(house.base_rates[f"{wins}-{3 - wins - lost}-{lost}"] for lost in range(4 - wins))
            for wins in range(4)
        )
        return cls(rates, house.sweeps_take_modifiers, house.total == "six")


class Term(NamedTuple):
    kind: str
    amount: int
    source: str | None = None
    ours: bool = True
    parts: tuple[int, ...] = ()
    """The amount was worked out from these numbers, such as the two levels."""


class Value(NamedTuple):
    base: int
    terms: tuple[Term, ...]
    total: int


class Comparison(NamedTuple):
    stat: Stat
    ours: Value
    theirs: Value
    ruled: int | None = None
    """A skill has made it a win (1), a draw (0) or a loss (-1)."""
    by: str | None = None

    @property
    def outcome(self) -> int:
        ours, theirs = self.ours.total, self.theirs.total
        return (ours > theirs) - (ours < theirs) if self.ruled is None else self.ruled


class Odds(NamedTuple):
    comparisons: tuple[Comparison, ...]
    wins: int
    draws: int
    losses: int
    base: int
    terms: tuple[Term, ...]
    rate: int
    sweep: bool
    """A sweep is three wins or three losses, which no modifier changes."""


def side_stats(main: Sequence[int], subs: Sequence[Sequence[int]], house: House) -> tuple[int, ...]:
    if not subs:
        return tuple(main)
    carry = house.sub_divisor - 1 if house.sub_rounding == "up" else 0
    columns = zip(main, map(sum, zip(*subs, strict=True)), strict=True)
    return tuple([own + (others + carry) // house.sub_divisor for own, others in columns])


def side_level(levels: Sequence[int], house: House) -> int:
    match house.level:
        case "mean":
            return sum(levels) // len(levels)
        case "halved":
            return sum(levels) // 2
        case "highest":
            return max(levels)
        case "sum":
            return sum(levels)


def _in_play(ours: Force, theirs: Force, picks: Sequence[Stat]) -> list[_InPlay]:
    edges = [
        (edge, own)
        for force, own in ((ours, True), (theirs, False))
        for edge in force.edges
        if edge.if_picked is None or edge.if_picked in picks
    ]
    return _settled(edges, Picks.of(picks), stats=True) if ours.waits or theirs.waits else edges


def _settled(edges: Sequence[_InPlay], picks: Picks, *, stats: bool) -> list[_InPlay]:
    """Work out the pending changes of stats, or after the comparisons all the rest."""
    settled = []
    for edge, own in edges:
        if edge.pending and (edge.kind == "stat") == stats and edge.kind != "compare":
            try:
                amount = settle(edge.pending, picks if own else picks.turned())
            except Illegal:
                settled.append((Edge("fault", 0, edge.source), own))
                continue
            if not amount:
                continue
            edge = edge._replace(amount=amount, pending=None)
        settled.append((edge, own))
    return settled


# These caches hold what one roster meets in a thousand wars, and no more: a host runs for months.
@lru_cache(maxsize=4096)
def face_off(ours: Force, theirs: Force, so_far: tuple[Stat, ...]) -> tuple[tuple[int, int], ...]:
    """Give the two values that each stat would compare, if it were picked next."""
    rows = (_compare(ours, theirs, s, _in_play(ours, theirs, [*so_far, s])) for s in STATS)
    return tuple((row.ours.total, row.theirs.total) for row in rows)


def _counted(picks: tuple[Stat, ...], scoring: Scoring) -> Sequence[Stat]:
    return [*picks, *(s for s in STATS if s not in picks)] if scoring.total_of_six else picks


@lru_cache(maxsize=8192)
def win_rate(ours: Force, theirs: Force, picks: tuple[Stat, ...], scoring: Scoring) -> Odds:
    edges = _in_play(ours, theirs, picks)
    rows = [_compare(ours, theirs, stat, edges) for stat in _counted(picks, scoring)]
    return _odds(ours, theirs, rows, edges, scoring)


def _odds(
    ours: Force, theirs: Force, rows: list[Comparison], edges: list[_InPlay], scoring: Scoring
) -> Odds:
    comparisons, waits = tuple(rows[:3]), ours.waits or theirs.waits
    wins = losses = 0
    if waits:
        comparisons, edges = _as_ruled(comparisons, edges)
        picks = outcome_of(comparisons)
        wins, losses, edges = len(picks.won), len(picks.lost), _settled(edges, picks, stats=False)
    else:
        for _, one, other, _, _ in comparisons:
            wins += one.total > other.total
            losses += one.total < other.total
    draws, base = 3 - wins - losses, scoring.base_rates[wins][losses]
    if 3 in (wins, losses) and not scoring.sweeps_take_modifiers:
        edges = [(e, own) for e, own in edges if e.sweeps or e.kind == "fix"] if waits else []
        if not edges:
            return Odds(comparisons, wins, draws, losses, base, (), base, sweep=True)
        terms = []
    else:
        totals = sum([row.ours.total for row in rows]), sum([row.theirs.total for row in rows])
        terms = [
            Term("total", totals[0] - totals[1], parts=totals),
            Term("level", ours.level - theirs.level, parts=(ours.level, theirs.level)),
        ]
    for edge, own in edges:
        sign = 1 if own != edge.on_enemy else -1
        if edge.kind in ("rate", "seals", "command", "fault"):
            terms.append(Term(edge.kind, sign * edge.amount, edge.source, own))
        elif edge.kind == "rate_per_win" and (won := wins if own else losses):
            amount = sign * edge.amount * won
            terms.append(Term(edge.kind, amount, edge.source, own, (edge.amount, won)))
    if waits:
        terms += [*_weighed(base, terms, edges)]
    rate = base + sum([term.amount for term in terms])
    for kind in _LIMITS if waits else _LIMITS[:1]:
        for edge, own in edges:
            if edge.kind != kind:
                continue
            change = edge.amount - (rate if own else 100 - rate)
            if kind == "fix" or (change > 0 if kind == "floor" else change < 0):
                terms.append(
                    Term(kind, change if own else -change, edge.source, own, (edge.amount,))
                )
                rate += terms[-1].amount
    rate = max(0, min(100, rate))
    return Odds(comparisons, wins, draws, losses, base, tuple(terms), rate, sweep=False)


def _weighed(base: int, terms: Sequence[Term], edges: Sequence[_InPlay]) -> Iterator[Term]:
    """Make a term so many percent larger. The base is weighed by how far it is from even."""
    for edge, own in (pair for pair in edges if pair[0].kind == "weigh"):
        if edge.what == "base":
            weight = base - 50
        else:  # a negative weight applies to the enemy's seals, and a positive one to the owner's
            whose = own == (edge.amount > 0)
            mine = (t for t in terms if t.kind == edge.what)
            weight = sum(t.amount for t in mine if t.kind != "seals" or t.ours == whose)
        if change := int(weight * (100 + edge.amount) / 100) - weight:
            yield Term("weigh", change, edge.source, own)


def _as_ruled(
    comparisons: tuple[Comparison, ...], edges: list[_InPlay]
) -> tuple[tuple[Comparison, ...], list[_InPlay]]:
    """Let skills change how comparisons go, in their order. One that fails becomes a fault."""
    rows, others = [*comparisons], [pair for pair in edges if pair[0].kind != "compare"]
    for edge, own in (pair for pair in edges if pair[0].kind == "compare"):
        assert edge.pending is not None
        left = edge.amount
        for at, row in enumerate(rows):
            picks = outcome_of(rows)._replace(compared=row.stat)
            made = {"win": 1, "draw": 0, "loss": -1}.get(edge.what or "")
            ruled = -row.outcome if made is None else made if own else -made
            try:
                holds = settle(edge.pending, picks if own else picks.turned())
            except Illegal:
                others.append((Edge("fault", 0, edge.source), own))
                break
            if holds and left and ruled != row.outcome:
                rows[at], left = row._replace(ruled=ruled, by=edge.source), left - 1
    return tuple(rows), others


def outcome_of(comparisons: Sequence[Comparison]) -> Picks:
    won, lost = (tuple(r.stat for r in comparisons if r.outcome == way) for way in (1, -1))
    values = tuple((row.ours.total, row.theirs.total) for row in comparisons)
    return Picks.of([row.stat for row in comparisons])._replace(won=won, lost=lost, values=values)


def _compare(ours: Force, theirs: Force, stat: Stat, edges: Sequence[_InPlay]) -> Comparison:
    index = _INDEX[stat]
    changes = tuple([pair for pair in edges if pair[0].stat == stat])
    return _comparison(stat, ours.stats[index], theirs.stats[index], changes)


@lru_cache(maxsize=4096)
def _comparison(stat: Stat, ours: int, theirs: int, changes: tuple[_InPlay, ...]) -> Comparison:
    values = []
    for base, side in ((ours, True), (theirs, False)):
        terms = tuple(
            Term("stat", edge.amount, edge.source, own)
            for edge, own in changes
            if (own != edge.on_enemy) == side
        )
        values.append(Value(base, terms, max(0, base + sum(term.amount for term in terms))))
    return Comparison(stat, values[0], values[1])


def third_chooser(ours: Force, theirs: Force) -> Force | None:
    """Find the side that picks the third stat. If both may, it is rolled after all."""
    choosers = [force for force in (ours, theirs) if force.has("choose_third")]
    return choosers[0] if len(choosers) == 1 else None


def fixed_third(chooser: Force) -> Stat | None:
    """Give the stat that a side makes the third, where it has no free choice."""
    named = [edge.what for edge in chooser.edges if edge.kind == "choose_third"]
    return None if None in named else next(stat for stat in STATS if stat in named)


def pickable(ours: Force, theirs: Force) -> tuple[tuple[Stat, ...], ...]:
    """List the stats that each side may pick. Bans that would leave it no choice are void."""
    edges = [(e, own) for force, own in ((ours, True), (theirs, False)) for e in force.edges]
    sides = []
    for side in (True, False):
        banned = [e.what for e, own in edges if e.kind == "ban" and (own != e.on_enemy) == side]
        left = tuple(stat for stat in STATS if stat not in banned)
        sides.append(left if left[1:] else STATS)
    return tuple(sides)


class Prospects(NamedTuple):
    """These are our chances at each point of the selection, if both sides pick their best."""

    after_reply: dict[Stat, dict[Stat, float]]
    after_pick: dict[Stat, float]
    overall: float
    pickable: tuple[tuple[Stat, ...], ...] = (STATS, STATS)


@lru_cache(maxsize=4096)
def prospects(ours: Force, theirs: Force, scoring: Scoring) -> Prospects:
    thirds: dict[tuple[Stat, Stat], list[int]] = {pair: [] for pair in permutations(STATS, 2)}
    # The order of the three changes no rate, unless a skill asks who picked which.
    ordered = ours.waits or theirs.waits
    varying = [edge for edge in (*ours.edges, *theirs.edges) if edge.if_picked or edge.pending]
    varies, varies_in_stats = bool(varying), any(edge.stat for edge in varying)
    always = _in_play(ours, theirs, ())
    fixed = {stat: _compare(ours, theirs, stat, always) for stat in STATS}
    for picks in permutations(STATS, 3) if ordered else combinations(STATS, 3):
        edges = _in_play(ours, theirs, picks) if varies else always
        rows = [
            _compare(ours, theirs, stat, edges) if varies_in_stats else fixed[stat]
            for stat in _counted(picks, scoring)
        ]
        rate = _odds(ours, theirs, rows, edges, scoring).rate
        for pair in [picks[:2]] if ordered else permutations(picks, 2):
            thirds[pair].append(rate)
    chooser = third_chooser(ours, theirs)
    after_reply: dict[Stat, dict[Stat, float]] = {stat: {} for stat in STATS}
    for (one, other), rates in thirds.items():
        best = max if chooser is ours else min
        after_reply[one][other] = sum(rates) / 4 if chooser is None else best(rates)
    if chooser and (third := fixed_third(chooser)):
        for (one, other), rates in thirds.items():
            is_taken, picks = third in (one, other), (one, other, third)
            after_reply[one][other] = (
                sum(rates) / 4 if is_taken else win_rate(ours, theirs, picks, scoring).rate
            )
    if not ordered:
        after_pick = {stat: min(replies.values()) for stat, replies in after_reply.items()}
        return Prospects(after_reply, after_pick, max(after_pick.values()))
    first, second = pickable(ours, theirs)
    after_pick = {s: min(after_reply[s][r] for r in second if r != s) for s in STATS}
    return Prospects(
        after_reply, after_pick, max(map(after_pick.__getitem__, first)), (first, second)
    )
