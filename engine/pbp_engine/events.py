"""What a scene reports."""

from dataclasses import dataclass


@dataclass
class Event:
    """A fact, with every term of every sum in it. Its class name picks its wording."""


@dataclass
class Secret(Event):
    """An event for the GM's eyes only."""

    event: Event


def shown(event: Event, seen: bool) -> Event:
    """The event itself where the thread sees it, and otherwise a secret."""
    return event if seen else Secret(event)
