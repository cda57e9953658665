"""What a person is to be told, as a key of the catalogue and the facts that fill it in.

Nothing here has words. The console, the terminal or the archive puts a message into its reader's
language, so the same message can be stored, compared and shown in three.
"""

from collections.abc import Mapping


class Message:
    """Its facts are JSON values and other messages. Anything else, like a path, becomes text."""

    __slots__ = ("facts", "key")

    def __init__(self, key: str, /, **facts: object) -> None:
        self.key = key
        self.facts: Mapping[str, object] = {name: _plain(fact) for name, fact in facts.items()}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and (self.key, self.facts) == (other.key, other.facts)

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        facts = (f"{name}={fact!r}" for name, fact in self.facts.items())
        return f"Message({', '.join([repr(self.key), *facts])})"

    def as_json(self) -> dict[str, object]:
        return {"key": self.key, "facts": {name: _json(fact) for name, fact in self.facts.items()}}

    @classmethod
    def from_json(cls, stored: Mapping[str, object]) -> "Message":
        facts = stored["facts"]
        assert isinstance(facts, Mapping)
        return cls(str(stored["key"]), **{name: _revived(fact) for name, fact in facts.items()})


def _plain(fact: object) -> object:
    if isinstance(fact, list | tuple):
        return tuple(map(_plain, fact))
    return fact if isinstance(fact, Message | int | float | None) else str(fact)


def _json(fact: object) -> object:
    if isinstance(fact, tuple):
        return [*map(_json, fact)]
    return fact.as_json() if isinstance(fact, Message) else fact


def _revived(fact: object) -> object:
    if isinstance(fact, list):
        return [*map(_revived, fact)]
    return Message.from_json(fact) if isinstance(fact, dict) else fact


class Explained(Exception):
    """An error that a person will read. It takes a message, or a message's key and facts."""

    def __init__(self, message: Message | str, /, **facts: object) -> None:
        self.message = message if isinstance(message, Message) else Message(message, **facts)
        super().__init__(self.message)


class Illegal(Explained, ValueError):
    """An answer, an edit or a value in a file that the rules do not allow."""
