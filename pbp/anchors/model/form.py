"""What a call accepts, and what a post was read as."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


@dataclass(frozen=True)
class Named:
    key: str
    names: tuple[str, ...]
    offered: bool = True


@dataclass(frozen=True)
class Pick(Named):
    """A pick is one option of a form. Its number is its position in the form, from `Form.first`."""

    targets: tuple[Named, ...] = ()
    takes_number: bool = False
    takes_text: bool = False
    blank: bool = False
    """The option means nothing by itself, as その他 does: the player's words are the choice."""
    spellings: tuple[str, ...] = ()
    """A post is scored against these ways to write the option, or else against its names."""


@dataclass(frozen=True)
class Request(Named):
    alone: bool = False
    paid_with: str | None = None
    """This other request names the price: "a seal, to retreat" is one request, not two."""
    price: int = 1
    """The price is how many of `paid_with` buy the request once."""
    takes_words: bool = False
    """True if the rest of the post says what it is for."""


@dataclass(frozen=True)
class Form:
    options: tuple[Pick, ...] = ()
    first: int = 1
    number: bool = False
    least: int = 0
    most: int = 100
    text: bool = False
    any_post: bool = False
    """The post's own die answers, so it need not say anything."""
    write_ins: bool = False
    """A player may propose something that the options lack, without naming any."""
    requests: tuple[Request, ...] = ()
    requests_suffice: bool = False
    """Requests are all that the form asks for, and its one option is to make none."""
    rolled: bool = False
    """The call asks for the board's dice, so those in a post pick no option."""
    quantity: bool = False
    """The question is how many, so a number may come with its unit: `45回`."""
    speech: bool = False
    """The question asks for something to say or to ask, which may sound like talk."""
    verbatim: bool = False
    """The call takes whatever is written, even `ksk`."""
    barred: tuple[str, ...] = ()
    """The call rules these answers out: `剣士以外で`."""
    longest: int | None = None
    """The call allows this many characters."""

    @property
    def stated_range(self) -> tuple[int, int] | None:
        """The least and the greatest number, unless the call takes any."""
        return (self.least, self.most) if self.number and self.most < 10**6 else None


class Clue(NamedTuple):
    """A clue says which rule read which words of a call or a post."""

    rule: str
    words: str
    option: int | None = None
    """This is the option's number in the call."""
    score: float | None = None


class Kind(StrEnum):
    """A kind says what a post is to a call.

    From `EARLY` on, that depends on the thread and not on its text.
    """

    ANSWER = "taken"
    PASS = "pass"
    HANDED_ON = "handed-on"
    SAME_AS = "same-as"
    NOT_AN_ANSWER = "not-an-answer"
    NOT_OFFERED = "not-offered"
    AMBIGUOUS = "ambiguous"
    EARLY = "early"
    LATE = "late"
    OWN = "own"
    DELETED = "deleted"
    RULED_OUT = "ruled-out"
    COUNTED = "counted"
    SUPERSEDED = "superseded"
    REPEAT_WINNER = "repeat-winner"
    OTHER_QUESTION = "other-question"
    WRONG_TRIP = "wrong-trip"
    WAITING = "waiting"
    HELD = "held"


@dataclass(frozen=True)
class Reading:
    kind: Kind
    reason: str = ""
    """This key of the wording says why the post is ambiguous or not offered."""
    option: str | None = None
    target: str | None = None
    number: int | None = None
    text: str | None = None
    requests: Mapping[str, int] = field(default_factory=dict)
    same_as: int | None = None
    """The post agrees with the post of this number. With `Kind.SAME_AS`, None is the one above."""
    rolls: bool = True
    """The answer needs a die, if the call names one."""
    die: int | None = None
    written_in: bool = False
    """The post's words are a choice of their own, and no detail of its option."""
    unless_repeat: bool = False
    """The poster withdraws the answer if they won the last call."""
    clues: tuple[Clue, ...] = field(default=(), compare=False)
