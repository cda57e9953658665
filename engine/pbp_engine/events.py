"""What a scene reports."""

from dataclasses import dataclass

from pbp_engine.message import Message


@dataclass
class Event:
    """An event is a fact with every term of its sums. Its class name picks its wording."""


@dataclass
class Secret(Event):
    """A secret is an event for the GM's eyes only."""

    event: Event


@dataclass
class Remark(Event):
    """A remark tells the GM of something in their own rules that could not be done."""

    message: Message


def shown(event: Event, seen: bool) -> Event:
    """Give the event itself where the thread sees it, and otherwise make it a secret."""
    return event if seen else Secret(event)
