"""The library, which is the only public Python of pbp. docs/library.md is its manual.

The commands of the same names print what these functions return. Each function imports what it
needs when it is called, so that reading a file does not wait for the reader of calls.
"""

import operator
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Literal

from pbp.catalogue import LANGUAGES
from pbp.errors import BadInput, Failure
from pbp.messages import Audience, Message, terminal
from pbp.post import Post
from pbp.records import (
    Campaign,
    Count,
    JudgedPost,
    Result,
    Roll,
    Tally,
    Thread,
    Throw,
    Verdict,
    Verification,
)
from pbp_engine.message import Illegal

__all__ = [
    "BadInput",
    "Campaign",
    "Count",
    "Failure",
    "JudgedPost",
    "Post",
    "Result",
    "Roll",
    "Tally",
    "Thread",
    "Throw",
    "Verdict",
    "Verification",
    "dice",
    "read",
    "tally",
    "verify",
]


def read(source: str | os.PathLike[str]) -> Thread:
    """Read a thread from its URL or from a saved file."""
    from pbp.boards.source import read_threads

    found = read_threads(os.fspath(source))
    first, *others = (Thread(each.title, tuple(each.posts)) for each in found.threads)
    notes = tuple(map(terminal().say, found.remarks))
    return replace(first, notes=notes, following=tuple(others))


def tally(
    source: str | os.PathLike[str],
    call: int,
    *,
    thread: int | None = None,
    tie: Literal["first", "gm"] = "first",
    repeat_winner: str = "allow",
    rulings: Mapping[int, int | str | None] | None = None,
    close: bool = False,
    timezone: str | None = None,
    language: str | None = None,
) -> Tally:
    """Settle the call that the GM wrote in post number `call`."""
    from pbp.anchors.model.terms import Customs, Rulings
    from pbp.boards.source import read_threads
    from pbp.games.tally import tally as settle
    from pbp.host.settings.config import parse_repeat, parse_zone

    call = operator.index(call)
    _require("tie", tie, ("first", "gm"))
    zone = parse_zone(timezone) if timezone else None
    customs = Customs(tie, parse_repeat(repeat_winner), zone=zone)
    audience = _audience(language)
    found = read_threads(os.fspath(source))
    chosen = found.thread(thread, call)
    meant = {post: None if said is None else str(said) for post, said in (rulings or {}).items()}
    ruled = Rulings(meant, ends=chosen.posts[-1].number if close else None)
    settled = settle(chosen, call, customs, ruled, language)
    notes = found.doubts(chosen, call, settled.last_taken)
    first, last = chosen.posts[0].number, chosen.posts[-1].number
    for post in meant.keys() - settled.posts.keys():
        notes.append(Message("game.terminal.no_such_post", post=post, first=first, last=last))
    return settled.record([*map(audience.say, notes)])


def verify(
    *sources: str | os.PathLike[str],
    gm: str | None = None,
    everything: bool = False,
    language: str | None = None,
) -> Verification:
    """Check every roll in the threads, which are given in order. A wrong roll raises nothing."""
    from pbp.boards.source import read_source
    from pbp.verify.report import verify as check

    audience = _audience(language)
    report = check([read_source(os.fspath(source)) for source in sources], gm)
    return report.record(audience, everything=everything)


def dice(
    expression: str, *, faces: Sequence[int] | None = None, language: str | None = None
) -> Throw:
    """Roll the dice in private, or work the expression out with the given faces."""
    from pbp.games.private_dice import read_dice, throw

    with _as_bad_input():
        first, *others = throw(*read_dice(expression), faces, _audience(language).language)
    return replace(first, following=tuple(others))


def _audience(language: str | None) -> Audience:
    if language is None:
        return terminal()
    _require("language", language, LANGUAGES)
    return Audience(language)


def _require(argument: str, value: str, known: Sequence[str]) -> None:
    if value not in known:
        from pbp_engine.schema import require

        with _as_bad_input():
            require(value, known, Message("system.verbatim", text=argument))


@contextmanager
def _as_bad_input() -> Iterator[None]:
    """The engine's own error is internal."""
    try:
        yield
    except Illegal as error:
        raise BadInput(error.message) from None
