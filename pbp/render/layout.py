"""Packing passages into as few posts as a board's limits allow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from pbp.boards.text import broken_limit, looks_repeated, size
from pbp.dice import marks
from pbp.errors import Failure
from pbp.post import Limits, Measure

STORY = "story"
"""This tag marks the GM's own words, in which a free campaign looks for calls."""

_MOST_PADDING = 4
"""A duplicate check objects to four lengths at most."""
_ROOM_FOR_SERIAL = "\n" + marks.serial_mark("x" * 6, _MOST_PADDING)
_BREAK_AFTER = "／　 、。，,）"
"""／ separates a list's entries, so it is the preferred break."""


@dataclass(frozen=True)
class Passage:
    """A passage's lines stay in one post if they can."""

    text: str
    tag: str | None = None
    """The tag says what the passage tells, so that an undo can take it out of a draft."""


def lay_out(
    passages: Sequence[Passage], limits: Limits, heading: Passage | None = None
) -> list[list[Passage]]:
    """A `heading` begins every post."""
    if heading:
        room = limits.size - size(heading.text + "\n", limits.measure)
        smaller = replace(limits, lines=limits.lines - 1, size=room)
        return [[heading, *post] for post in lay_out(passages, smaller)]
    posts: list[list[Passage]] = []
    for passage in (piece for whole in passages for piece in pieces_of(whole, limits)):
        if posts and fits([*posts[-1], passage], limits):
            posts[-1].append(passage)
        else:
            posts.append([passage])
    return posts


def body_of(passages: Sequence[Passage], serial: str, previous: Sequence[str] = ()) -> str:
    """Return the post, at a length that no board takes for a repeat of one of the `previous`."""
    bodies = [
        f"{_text(passages)}\n{marks.serial_mark(serial, padding)}"
        for padding in range(_MOST_PADDING + 1)
    ]
    return min(bodies, key=lambda body: sum(looks_repeated(body, other) for other in previous))


def _text(passages: Sequence[Passage]) -> str:
    return "\n".join(passage.text for passage in passages).strip("\n")


def fits(passages: Sequence[Passage], limits: Limits) -> bool:
    return broken_limit(_text(passages) + _ROOM_FOR_SERIAL, limits) is None


def pieces_of(passage: Passage, limits: Limits) -> list[Passage]:
    """Cut a passage from its end, so that the post in which a call opens holds the most of it."""
    pieces: list[Passage] = []
    for run in reversed([*_uncut_runs(passage, limits)]):
        longer = replace(passage, text=f"{run}\n{pieces[0].text}") if pieces else None
        if longer and fits([longer], limits):
            pieces[0] = longer
        elif fits([piece := replace(passage, text=run)], limits):
            pieces.insert(0, piece)
        else:
            raise Failure("board.limits_too_small", line=run[:20])
    return [piece for piece in pieces if piece.text.strip("\n")]


def _uncut_runs(passage: Passage, limits: Limits) -> Iterator[str]:
    """In a story, what stands between empty lines may be a figure, so it stays whole if it can."""
    width = min(limits.line_size, limits.size - size(_ROOM_FOR_SERIAL))
    for _, lines in groupby(passage.text.split("\n"), key=bool):
        wrapped = [part for line in lines for part in _wrap(line, width, limits.measure)]
        run = "\n".join(wrapped)
        yield from [run] if passage.tag == STORY and fits([Passage(run)], limits) else wrapped


def _wrap(line: str, width: int, measure: Measure) -> Iterator[str]:
    """What runs over is indented, so a player's words never come to start a line."""
    while size(line, measure) > width and not marks.has_mark(line):
        used = end = 0
        while (used := used + size(line[end], measure)) <= width:
            end += 1
        if end < 2:
            break
        pauses = [line.rfind(character, end // 2, end) for character in _BREAK_AFTER]
        pause = pauses[0] if pauses[0] > 1 else max(pauses)
        end = pause + 1 if pause > 1 else end
        yield line[:end].rstrip("　 ")
        line = "　" + line[end:]
    yield line
