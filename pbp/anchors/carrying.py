"""What is left of an open call when its thread ends, to be put again in the next."""

from dataclasses import replace
from datetime import datetime, timedelta

from pbp.anchors.model.terms import Method, Terms
from pbp.anchors.resolver import Settlement
from pbp.anchors.votes import Ballot, carried

_MINUTE = timedelta(minutes=1)


def what_is_left(settlement: Settlement, now: datetime) -> tuple[Terms, list[Ballot]]:
    """Return the terms with the posts and the time that remain, and the answers so far."""
    call, used = settlement.call, settlement.places
    terms, ballots = call.terms, settlement.ballots
    if terms.method.takes:
        due = terms.targets[len(ballots) - len(call.carried) :]
        targets = tuple(max(target - used, place) for place, target in enumerate(due, 1))
    else:
        targets = tuple(target - used for target in terms.targets if target > used)
        ranged = len(terms.targets) > (terms.method is Method.FIRST_TO)
        targets = targets or (1,) * ranged
    terms = replace(terms, targets=targets)
    if call.closes and not (call.opens and call.opens > now):
        minutes = max(-((now - call.closes) // _MINUTE), 1)
        terms = replace(terms, until=None, until_day=None, since=None, lasts=minutes * _MINUTE)
    return terms, [carried(ballot) for ballot in ballots]
