"""The dialects by name."""

from dataclasses import replace

from pbp.boards.address import DialectName
from pbp.boards.animanch import Animanch
from pbp.boards.chamchi import Chamchi
from pbp.boards.dialect import Dialect
from pbp.boards.nichan import Nichan
from pbp.boards.open2ch import Open2ch
from pbp.boards.shitaraba import Shitaraba
from pbp.post import Limits

_USUAL = Limits(posts_guessed=True)

DIALECTS: dict[DialectName, Dialect] = {
    "2ch": Nichan(_USUAL),
    "5ch": Nichan(_USUAL, takes_bots=False),
    "eddist": Nichan(
        # A line holds 250 characters, and each may be of one byte.
        replace(_USUAL, lines=32, size=9192, line_size=250, thread_size=0, measure="utf-8"),
        takes_bots=False,
    ),
    "open2ch": Open2ch(_USUAL),
    "animanch": Animanch(),
    "shitaraba": Shitaraba(),
    "chamchi": Chamchi(),
}
