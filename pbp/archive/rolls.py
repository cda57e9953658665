"""A thread's rolls, as `verify` finds them in what the site shows."""

from collections import Counter
from collections.abc import Sequence
from operator import attrgetter

from pbp.archive import exports
from pbp.archive.holdings import ArchivedThread, Roll
from pbp.errors import Failure
from pbp.messages import Audience
from pbp.post import Thread
from pbp.verify.findings import CheckedRoll
from pbp.verify.report import verify

_COLUMNS = ("call", "answer", "reveal", "key", "hidden", "posted", "value", "ok", "problem")


def _shown(roll: CheckedRoll, asked_in: int, audience: Audience) -> Roll:
    digits = "" if roll.value is None else f"{roll.value:02}"
    is_percent = roll.value is not None and roll.source != "seconds"
    return Roll(
        asked_in,
        roll.call,
        roll.answer,
        roll.reveal,
        roll.ok,
        roll.sum if roll.faces else digits,
        roll.purpose or "",
        roll.mark,
        [*map(audience.say, roll.remarks)],
        ((roll.value or 100) - 1) // 10 if is_percent else None,
        [*attrgetter(*_COLUMNS)(roll.record(audience))],
    )


def rolls_in(threads: Sequence[tuple[int, Thread]], audience: Audience) -> list[Roll]:
    """Give the rolls that are proven in the last of these pages.

    A proof is in its call's thread or the next, so two at a time are enough.
    """
    try:
        rolls = verify([thread for _, thread in threads]).rolls
    except Failure:  # the marks are no campaign's
        return []
    own = (roll for roll in rolls if roll.status == "rolled" and roll.ended_in == len(threads) - 1)
    return [_shown(roll, threads[roll.asked_in][0], audience) for roll in own]


def spread(threads: Sequence[ArchivedThread]) -> list[int]:
    tenths = Counter(roll.tenth for held in threads for roll in held.rolls)
    return [tenths[tenth] for tenth in range(10)]


def spreadsheet(threads: Sequence[ArchivedThread]) -> bytes:
    rows = ([held.page, held.title, *roll.cells] for held in threads for roll in held.rolls)
    return exports.spreadsheet(("thread", "title", *_COLUMNS), rows)
