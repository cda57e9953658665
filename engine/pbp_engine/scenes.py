"""The words that scenes are written in."""

from collections.abc import Generator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from pbp_engine.asks import Ask, Question, Requests
from pbp_engine.chance import Draw
from pbp_engine.events import Event, Secret

T = TypeVar("T")
U = TypeVar("U")


@dataclass
class Sealed:
    """A scene asks the kernel for a place's sealed numbers, so no state holds the seed."""

    place: str

    def __iter__(self) -> Generator["Sealed", Draw, Draw]:
        return (yield self)


@dataclass
class Interval:
    """A scene can take the GM's edits here, so that they leave what it has told as it is."""

    place: str


Scene: TypeAlias = Generator[Event | Question | Sealed | Interval, Any, T]


def numbered(place: str, nth: int) -> str:
    """Name the n-th of several alike places. Answers are stored by these names, so they stay."""
    return f"{place}{nth}" if nth > 1 else place


def together(first: Ask[T], second: Ask[U]) -> Scene[tuple[T, U]]:
    """Put two asks in one call."""
    given = yield Question((first, second))
    return first.read(given[first.place]), second.read(given[second.place])


def with_requests(ask: Ask[T], requests: Requests) -> Scene[tuple[T | None, Mapping[str, int]]]:
    """Put an ask with its extras. Its answer is None if an extra stood alone."""
    given = yield Question((ask, requests))
    granted = given[requests.place]
    return (None if requests.stands_alone(granted) else ask.read(given[ask.place])), granted


def in_turn(ask: Ask[T], *later: Ask[Any]) -> Scene[T]:
    """Put one seat's ask, while the seats after it may give their orders early."""
    given = yield Question((ask,), early=later)
    return ask.read(given[ask.place])


def if_given(ask: Ask[T]) -> Scene[T | None]:
    """Collect what came with an earlier answer, where it is not worth a call of its own."""
    given = yield Question((ask,), optional=True)
    return ask.read(given[ask.place]) if ask.place in given else None


def unheard(scene: Scene[None]) -> Scene[None]:
    """Play a scene whose events only the GM is told."""
    reply = None
    with suppress(StopIteration):
        while True:
            item = scene.send(reply)
            is_public = isinstance(item, Event) and not isinstance(item, Secret)
            reply = yield Secret(item) if is_public else item  # type: ignore[arg-type]
