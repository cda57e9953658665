"""The dialects by name."""

from pbp.boards.address import DialectName
from pbp.boards.chamchi import Chamchi
from pbp.boards.dialect import Dialect
from pbp.boards.nichan import Nichan
from pbp.boards.shitaraba import Shitaraba
from pbp.post import Limits

DIALECTS: dict[DialectName, Dialect] = {
    "2ch": Nichan(Limits()),
    "5ch": Nichan(Limits(), takes_bots=False),
    "eddist": Nichan(
        # A line holds 250 characters, and each may be of one byte.
        Limits(lines=32, size=9192, line_size=250, thread_size=0, measure="utf-8"),
        takes_bots=False,
        doubles_lines=False,
    ),
    "shitaraba": Shitaraba(),
    "chamchi": Chamchi(),
}
