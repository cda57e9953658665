"""What the words of one question come to: its method, its die and the numbers that it asks for."""

from datetime import time, timedelta

from pbp.anchors.die import Die, Source
from pbp.anchors.terms import FARTHEST, Method, Terms
from pbp.anchors.tokens import Token, first

MOST_DICE = 100
LONGEST = timedelta(days=31)

_ANY_NUMBER = (0, 10**9 - 1)


class Unclear(Exception):
    """It looks like a call, and cannot be one. The text is the problem's key in the wording."""


def numbers_asked(row: list[Token], *, has_options: bool) -> tuple[int, int] | None:
    span, word = first(row, "range"), first(row, "numbers")
    dice = first(row, "dice", "comma", "seconds")
    if span and isinstance(span.value, tuple) and (word or not (dice or has_options)):
        if span.value[0] > span.value[1]:
            raise Unclear("reversed")
        return span.value
    return _ANY_NUMBER if word and not dice else None


def die_named(row: list[Token]) -> Die | None:
    if first(row, "comma"):
        readings = {
            "reversing": Source.COMMA_REVERSED,
            "last_two": Source.COMMA_LAST_TWO,
            "last_digit": Source.COMMA_DIGIT,
        }
        reading = first(row, *readings)
        return Die(readings[reading.kind] if reading else Source.COMMA)
    if first(row, "seconds"):
        return Die(Source.SECONDS)
    if (dice := first(row, "dice")) and isinstance(dice.value, tuple):
        count, sides = dice.value
        if not (0 < count <= MOST_DICE and sides > 1):
            raise Unclear("dice")
        return Die(Source.BOARD, count, sides)
    if first(row, "board_dice"):
        # In a contest, nobody may bring a bigger die than the others.
        return Die(Source.BOARD, sides=100 if first(row, "highest", "lowest") else None)
    return None


def terms_of(
    row: list[Token], targets: tuple[int, ...], die: Die | None, *, has_options: bool, numbers: bool
) -> Terms:
    votes = 0
    timed = first(row, "until", "lasts") or (first(row, "voting") and first(row, "length"))
    when = timed.value if timed else None
    extreme = first(row, "highest", "lowest") if die or numbers else None
    comers = first(row, "comers")
    if (race := first(row, "race")) and isinstance(race.value, int):
        method, votes = Method.FIRST_TO, race.value
        if not 0 < votes <= FARTHEST:
            raise Unclear("votes")
    elif extreme:
        method = Method(extreme.kind)
    elif first(row, "voting", "polling", "runoffs") or (has_options and timed and not targets):
        method, die = Method.VOTE, None
    else:
        method = Method.TOTAL if (die or numbers) and first(row, "adding") else Method.TAKE
        if len(targets) < 2 and comers and isinstance(comers.value, int):
            start = targets[0] if targets else 1
            targets = tuple(range(start, start + min(max(comers.value, 1), FARTHEST)))
        elif not (targets or timed):
            targets = (1,)
    if len(targets) == 1 and method not in (Method.TAKE, Method.FIRST_TO):
        # `↓5 多数決` is a vote of five posts, and `↓1から 22:10まで` of all that are in time.
        targets = () if timed and targets == (1,) else tuple(range(1, targets[0] + 1))
    if method is Method.FIRST_TO and targets == (1,):
        targets = ()
    if method is Method.TAKE and len(targets) == 1:
        when = None
    if isinstance(when, timedelta) and not timedelta() < when <= LONGEST:
        raise Unclear("too_long")
    return Terms(
        method,
        targets,
        votes,
        lasts=when if isinstance(when, timedelta) else None,
        until=when if isinstance(when, time) else None,
        die=die,
        no_repeat=bool(first(row, "no_repeats")),
        runoff=bool(first(row, "runoffs")),
    )
