"""What a scene can ask, and of whom.

An answer is plain JSON, so that it can be stored by its place. Each kind of ask knows which
answers are legal, and turns one into the typed value that the scene receives.

Nothing changes an ask once it is made. They are not frozen only because that makes them three
times as slow to make, and a simulation makes millions.
"""

from collections.abc import Callable, Generator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum
from functools import lru_cache
from typing import Any, Generic, TypeAlias, TypeVar

from pbp_engine.chance import Die, Handful
from pbp_engine.message import Illegal

T = TypeVar("T")

Answer: TypeAlias = str | int | list[int] | dict[str, int]
Answers: TypeAlias = Mapping[str, Answer]


class Who(Enum):
    THREAD = "thread"
    GM = "gm"


@dataclass(frozen=True)
class Seat:
    name: str


@dataclass
class Ask(Generic[T]):
    place: str
    topic: str
    """The topic picks the wording of the call."""
    _: KW_ONLY
    who: Who | Seat = Who.THREAD
    default: Answer | None = None
    presumed: bool = False
    """Play goes on with the default, and the GM may overrule it afterwards."""
    about: Mapping[str, object] = field(default_factory=dict)
    """These facts fill in the wording."""
    in_full: "Callable[[Any], Ask[T]] | None" = field(default=None, compare=False, repr=False)
    """This adds to the ask what only a reader needs and is slow to work out, such as forecasts.

    The kernel calls it as the scene yields the ask, unless the driver takes every default.
    """

    def allows(self, answer: Answer) -> bool:
        raise NotImplementedError

    def only_answer(self) -> Answer | None:
        """Return the answer if there is no other. Such an ask is never put to anybody."""
        return None

    def read(self, answer: Any) -> T:
        value: T = answer
        return value

    def __iter__(self) -> Generator["Question", Answers, T]:
        given = yield Question((self,))
        return self.read(given[self.place])


@dataclass
class Roll(Ask[Die]):
    """A public roll's answer is its value, or with `handfuls` a list of that and each face."""

    handfuls: tuple[Handful, ...] = ()
    """These are dice that two digits cannot show."""
    comma: bool = False
    """True if the answer's centiseconds are to be the roll, whatever the usual source is."""
    one_digit: bool = False
    """True if only the units of the roll are read."""

    def allows(self, answer: Answer) -> bool:
        if not self.handfuls:
            return isinstance(answer, int) and 0 <= answer < 100
        if not (isinstance(answer, list) and answer and 0 <= answer[0] < 100):
            return False
        pairs = [*zip(self.handfuls, self.read(answer).faces, strict=True)]
        shown = all(0 < face <= handful.sides for handful, faces in pairs for face in faces)
        return shown and sum(len(faces) for _, faces in pairs) == len(answer) - 1

    def read(self, answer: int | list[int]) -> Die:
        if isinstance(answer, int):
            return Die(answer)
        faces = iter(answer[1:])
        return Die(answer[0], [each.throw(lambda _: next(faces, 0)) for each in self.handfuls])


@dataclass
class Text(Ask[str]):
    def allows(self, answer: Answer) -> bool:
        return isinstance(answer, str)


@dataclass
class Number(Ask[int]):
    least: int
    most: int

    def allows(self, answer: Answer) -> bool:
        return isinstance(answer, int) and self.least <= answer <= self.most


@dataclass
class Order(Ask[str]):
    """An order is a turn with too many forms to list, in words that its ruleset reads."""

    objection: Callable[[str], str | None] = field(compare=False, repr=False)
    """This says why an order is not allowed, as a key of the wording."""
    words: tuple[str, ...] = ()
    """An order is made up from these words."""

    def allows(self, answer: Answer) -> bool:
        return isinstance(answer, str) and self.objection(answer) is None


@dataclass
class Option:
    key: str
    then: tuple[Ask[Any], ...] = ()
    """The scene asks these next if the option is picked. The same post may answer them too."""
    offered: bool = True
    """An option that is not offered keeps its number, so that players' habits stay right."""
    about: object = None


@dataclass
class Choice(Ask[str]):
    options: tuple[Option, ...]

    @property
    def offered(self) -> tuple[str, ...]:
        return tuple(option.key for option in self.options if option.offered)

    def option(self, key: Answer) -> Option:
        return next(option for option in self.options if option.key == key)

    def allows(self, answer: Answer) -> bool:
        return answer in self.offered

    def only_answer(self) -> Answer | None:
        first, *others = self.offered
        return None if others else first


@lru_cache(maxsize=256)
def options(*keys: str) -> tuple[Option, ...]:
    return tuple(Option(key) for key in keys)


@dataclass
class Offer:
    key: str
    most: int = 1
    cost: int = 0
    """Each one that is taken costs this much of the budget."""
    alone: bool = False
    """True if the offer answers the whole question: who retreats need not roll."""
    about: object = None


@dataclass
class Requests(Ask[Mapping[str, int]]):
    """Requests come with an answer, like spending a seal, and say how many of each offer."""

    offers: tuple[Offer, ...]
    budget: int = 0

    def allows(self, answer: Answer) -> bool:
        if not isinstance(answer, dict):
            return False
        taken = [(offer, answer[offer.key]) for offer in self.offers if offer.key in answer]
        return (
            len(taken) == len(answer)
            and all(0 < count <= offer.most for offer, count in taken)
            and sum(offer.cost * count for offer, count in taken) <= self.budget
            and sum(offer.alone for offer, _ in taken) <= 1
        )

    def only_answer(self) -> Answer | None:
        return None if self.offers else {}

    def stands_alone(self, answer: Answer | None) -> bool:
        return isinstance(answer, dict) and any(o.alone and o.key in answer for o in self.offers)


@dataclass
class Question:
    """A question holds the asks that one post answers."""

    asks: tuple[Ask[Any], ...]
    early: tuple[Ask[Any], ...] = ()
    """Answers to these later asks, such as other seats' orders, are held until they open."""
    optional: bool = False
    """An optional question is put to nobody. It collects what came with an earlier answer."""
    unprompted: bool = False
    """Nobody waits for it: the GM answers when the story calls for that, if ever."""
    rolled: frozenset[str] = frozenset()
    """The rolls at these places were made before an undo, and stand."""

    @property
    def who(self) -> Who | Seat:
        return self.asks[0].who

    @property
    def place(self) -> str:
        return self.asks[0].place

    @property
    def reach(self) -> tuple[Ask[Any], ...]:
        """List every ask that an answer given now may settle."""
        choices = [ask for ask in self.asks if isinstance(ask, Choice)]
        then = [ask for c in choices for o in c.options if o.offered for ask in o.then]
        return (*self.asks, *then, *self.early)

    @property
    def roll(self) -> Roll | None:
        """Find the roll that an answer may make. A question has one at most."""
        rolls = (ask for ask in self.reach if isinstance(ask, Roll))
        return next((roll for roll in rolls if roll.place not in self.rolled), None)

    def unanswered(self, given: Answers) -> tuple[Ask[Any], ...]:
        missing = tuple([ask for ask in self.asks if ask.place not in given])
        waived = missing and any(
            isinstance(ask, Requests) and ask.stands_alone(given.get(ask.place))
            for ask in self.asks
        )
        return () if self.optional or waived else missing

    def check(self, given: Answers) -> None:
        """Raise `Illegal` unless these answers may be recorded now."""
        for place, answer in given.items():
            if place in self.rolled:
                raise Illegal("engine.roll_stands", place=place)
            if not any(ask.place == place and ask.allows(answer) for ask in self.reach):
                raise Illegal("engine.not_allowed", answer=answer, place=place)

    def defaults(self) -> dict[str, Answer] | None:
        """Give the answers to take when nobody answers, or None if an ask has no default."""
        given = {ask.place: ask.default for ask in self.asks if ask.default is not None}
        return None if self.unanswered(given) else given
