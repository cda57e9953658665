"""What the words of one question come to: its method, its die and the numbers that it asks for."""

from dataclasses import replace
from datetime import timedelta
from typing import Literal

from pbp.anchors.calls.sentences import TIE
from pbp.anchors.calls.tokens import Token, first
from pbp.anchors.language import words
from pbp.anchors.language.lazy import lazily
from pbp.anchors.language.times import Moment
from pbp.anchors.model.die import PostDie, Source
from pbp.anchors.model.terms import FARTHEST, Method, Terms, Tie, TieBreak

MOST_DICE = 100
LONGEST = timedelta(days=31)

_UNTIL = lazily(r"[0-9一二三四五六七八九十].*(?:まで|까지)")
_MOST = words.pattern("most_votes")
_ANY_NUMBER = (0, 10**9 - 1)


class Unclear(Exception):
    """A post looks like a call, and cannot be one."""

    def __init__(self, problem: str, words: str = "") -> None:
        """`problem` is a key of the wording, and `words` are those that were not understood."""
        super().__init__(problem)
        self.problem, self.words = problem, words


def numbers_asked(row: list[Token], *, has_options: bool) -> tuple[int, int] | None:
    span, word = first(row, "range"), first(row, "numbers")
    dice = first(row, "dice", "comma", "seconds")
    if span and isinstance(span.value, tuple) and (word or not (dice or has_options)):
        if span.value[0] > span.value[1]:
            raise Unclear("reversed")
        return span.value
    return _ANY_NUMBER if word and not dice else None


def die_named(row: list[Token]) -> PostDie | None:
    from_zero = bool(first(row, "zero"))
    if first(row, "comma", "tens"):
        readings = {
            "tens": Source.COMMA_TENS,
            "reversing": Source.COMMA_REVERSED,
            "last_two": Source.COMMA_LAST_TWO,
            "last_digit": Source.COMMA_DIGIT,
        }
        reading = first(row, *readings)
        return PostDie(readings[reading.kind] if reading else Source.COMMA, from_zero=from_zero)
    if first(row, "seconds"):
        return PostDie(Source.SECONDS, from_zero=from_zero)
    if (dice := first(row, "dice")) and isinstance(dice.value, tuple):
        count, sides = dice.value
        if not (0 < count <= MOST_DICE and sides > 1):
            raise Unclear("dice")
        return PostDie(Source.BOARD, count, sides)
    if first(row, "board_dice"):
        # In a contest, nobody may bring a bigger die than the others.
        return PostDie(Source.BOARD, sides=100 if first(row, "highest", "lowest") else None)
    return None


def _tie_rule(row: list[Token]) -> tuple[Tie | None, TieBreak | None]:
    """Read the call's rule for a tie. One that is not understood leaves the tie to the GM."""
    rule = [replace(t, kind=t.kind.removeprefix(TIE)) for t in row if t.kind.startswith(TIE)]
    die, extreme = die_named(rule), first(rule, "highest", "lowest")
    if die and extreme and not first(rule, "adding", "target", "other_rules"):
        return "gm", TieBreak(die, extreme.kind == "highest")
    if first(rule, "runoffs"):
        return "runoff", None
    return ("first" if first(rule, "first") and not die else "gm" if rule else None), None


def _method(row: list[Token], *, scored: bool, timed_list: bool) -> tuple[Method, int]:
    """Return how the question is decided, and how many votes end it.

    `scored` says whether each post brings a die or a number.
    """
    extreme = first(row, "nearest") or first(row, "highest", "lowest") if scored else None
    voting = first(row, "voting", "polling", "runoffs") or (not scored and first(row, "tallying"))
    if counted := first(row, "race") or first(row, "quorum"):
        if not (isinstance(counted.value, int) and 0 < counted.value <= FARTHEST):
            raise Unclear("votes")
        if counted.kind == "quorum" and not first(row, "voting", "polling", "tallying"):
            raise Unclear("method")  # so many in all, or for one option?
        # `5票入るまで` is a race, unless the call goes on to take the most votes.
        in_all = _UNTIL.fullmatch(counted.text) and any(_MOST.search(t.text) for t in row)
        return (
            Method.FIRST_TO if counted.kind == "race" and not in_all else Method.VOTE,
            counted.value,
        )
    if (scored and first(row, "other_rules")) or (extreme and first(row, "voting")):
        raise Unclear("method")
    if extreme:
        return Method.LOWEST if extreme.kind == "nearest" else Method(extreme.kind), 0
    if voting or timed_list:
        return Method.VOTE, 0
    return Method.TOTAL if scored and first(row, "adding", "tallying") else Method.TAKE, 0


def terms_of(
    row: list[Token],
    targets: tuple[int, ...],
    die: PostDie | None,
    *,
    has_options: bool,
    numbers: bool,
    ranks: Literal["highest", "lowest"] | None = None,
) -> Terms:
    if ranks:
        row = [token for token in row if token.kind not in ("highest", "lowest")]
    timed = first(row, "until", "lasts") or (first(row, "voting") and first(row, "length"))
    when = timed.value if timed else None
    timed_list = has_options and bool(timed) and not targets
    method, votes = _method(row, scored=bool(die or numbers), timed_list=timed_list)
    comers, since = first(row, "comers"), first(row, "since")
    if method.takes and len(targets) < 2 and comers and isinstance(comers.value, int):
        start = targets[0] if targets else 1
        targets = tuple(range(start, start + min(max(comers.value, 1), FARTHEST)))
    elif method.takes and not (targets or timed):
        targets = (1,)
    if len(targets) == 1 and method not in (Method.TAKE, Method.FIRST_TO):
        # `↓5 多数決` is a vote of five posts, and `↓1から 22:10まで` of all that are in time.
        targets = () if (timed or votes) and targets == (1,) else tuple(range(1, targets[0] + 1))
    if method is Method.FIRST_TO and targets == (1,):
        targets = ()
    if method is Method.TAKE and len(targets) == 1:
        when = None
    elif first(row, "vague"):
        raise Unclear("time")
    if isinstance(when, timedelta) and not timedelta() < when <= LONGEST:
        raise Unclear("too_long")
    near = first(row, "nearest") if method is Method.LOWEST else None
    tie, tie_break = (None, None) if method.takes else _tie_rule(row)
    return Terms(
        method,
        targets,
        votes,
        lasts=when if isinstance(when, timedelta) else None,
        until=when.clock if isinstance(when, Moment) else None,
        until_day=when.day if isinstance(when, Moment) else None,
        since=since.value if since and isinstance(since.value, Moment) else None,
        die=None if method is Method.VOTE else die,
        no_repeat=bool(first(row, "no_repeats")),
        runoff=bool(first(row, "runoffs")),
        tie=tie,
        tie_break=tie_break,
        ranks=ranks,
        near=near.value if near and isinstance(near.value, int) else None,
    )
