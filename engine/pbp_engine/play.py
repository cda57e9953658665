"""Running scenes: from a checkpoint to the next open question, or straight to the end."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from pbp_engine.asks import Answer, Answers, Ask, Question, Roll
from pbp_engine.chance import Draw
from pbp_engine.events import Event, Secret
from pbp_engine.message import Illegal
from pbp_engine.scenes import Interval, Scene, Sealed

S = TypeVar("S")

Lookup = Callable[[str], Answer | None]


@dataclass(frozen=True)
class Edit:
    """An edit is a GM's change. The ruleset gives `path` its meaning, and `value` is JSON."""

    path: tuple[str, ...]
    value: Any = None


class Ruleset(Protocol[S]):
    def dump(self, state: S) -> str: ...

    def load(self, text: str) -> S: ...

    def scene_name(self, state: S) -> str | None:
        """Name the next top-level scene, or give None at the end. No name comes twice."""

    def scene(self, state: S) -> Scene[None]:
        """Play the next top-level scene, which changes `state` as it runs."""

    def edit(self, state: S, edit: Edit) -> None:
        """Apply a GM's change, or raise `Illegal`."""

    def lasts(self, edit: Edit) -> bool:
        """Say whether an edit still holds when play is wound back to before its scene."""


@dataclass(frozen=True)
class Checkpoint:
    """A checkpoint is the state before a top-level scene and before that scene's edits."""

    scene: str
    state: str


@dataclass(frozen=True)
class Record:
    """The record is all that has come from outside the rules."""

    seed: str
    answer: Lookup = lambda place: None
    edits: Mapping[str, Sequence[Edit]] = field(default_factory=dict)
    """Edits are kept by their point: the start of a scene, or an interval in one."""

    def with_answers(self, changes: Mapping[str, Answer | None]) -> "Record":
        """Make a record in which these places have other answers, or with None no answer."""
        before = self.answer
        return replace(self, answer=lambda p: changes[p] if p in changes else before(p))

    def with_edits(self, changes: Mapping[str, Sequence[Edit]]) -> "Record":
        """Make a record in which these points have these edits, and no others."""
        return replace(self, edits={**self.edits, **changes})


class Taken(NamedTuple):
    """The scene got past this question."""

    question: Question
    given: Answers
    recorded: tuple[str, ...]
    """The answers at these places came from the record, and not from a default."""


@dataclass(frozen=True)
class Told:
    """`index` counts the public events that the scene had told before this one."""

    scene: str
    index: int
    event: Event

    @property
    def public(self) -> bool:
        return not isinstance(self.event, Secret)


@dataclass(frozen=True)
class Progress(Generic[S]):
    checkpoints: tuple[Checkpoint, ...]
    """The first is the one that play started from, and each scene that it entered adds one."""
    told: tuple[Told, ...]
    taken: tuple[Taken, ...]
    question: Question | None
    """This question is still open. There is none when the game is over."""
    state: S
    """The state is as it stands at that question. It is to look at, never to store."""
    points: tuple[str, ...]
    """Play has passed these scenes' starts and intervals, in this order."""


def first_checkpoint(rules: Ruleset[S], state: S) -> Checkpoint:
    scene = rules.scene_name(state)
    if scene is None:
        raise Illegal("engine.over_at_start")
    return Checkpoint(scene, rules.dump(state))


def advance(rules: Ruleset[S], checkpoint: Checkpoint, record: Record) -> Progress[S]:
    """Play from a checkpoint as far as the record goes."""
    state = rules.load(checkpoint.state)
    checkpoints = [checkpoint]
    told: list[Told] = []
    taken: list[Taken] = []
    points: list[str] = []

    def pass_point(point: str) -> None:
        points.append(point)
        for edit in record.edits.get(point, ()):
            rules.edit(state, edit)

    while True:
        pass_point(name := checkpoints[-1].scene)
        index, question = 0, None
        for item in _run(rules.scene(state), record.seed, record.answer, taken):
            if isinstance(item, Question):
                question = item
                break
            if isinstance(item, Interval):
                pass_point(item.place)
            else:
                told.append(Told(name, index, item))
                index += told[-1].public
        if question or (following := rules.scene_name(state)) is None:
            return Progress((*checkpoints,), (*told,), (*taken,), question, state, (*points,))
        checkpoints.append(Checkpoint(following, rules.dump(state)))


def look_ahead(
    rules: Ruleset[S],
    checkpoint: Checkpoint,
    record: Record,
    guess: Callable[[S, Question], Answers | None],
) -> list[Taken]:
    """List what would be decided past the open question, for as long as `guess` has an answer."""
    state, guessed = rules.load(checkpoint.state), dict[str, Answer]()
    taken: list[Taken] = []
    passed = None

    def lookup(place: str) -> Answer | None:
        return guessed[place] if place in guessed else record.answer(place)

    while (name := rules.scene_name(state)) is not None:
        for item in chain([Interval(name)], _run(rules.scene(state), record.seed, lookup, taken)):
            if isinstance(item, Interval):
                for edit in record.edits.get(item.place, ()):
                    rules.edit(state, edit)
            elif isinstance(item, Question):
                passed = len(taken) if passed is None else passed
                if not (answers := guess(state, item)):
                    return taken[passed:]
                guessed |= answers
    return taken[passed:] if passed is not None else []


def play_out(
    rules: Ruleset[S], state: S, seed: str, player: Callable[[Question], Answers]
) -> Iterator[Event]:
    """Play to the end with no checkpoints, putting each open question to `player`."""
    answers: dict[str, Answer] = {}
    while rules.scene_name(state) is not None:
        for item in _run(rules.scene(state), seed, answers.get):
            if isinstance(item, Question):
                given = player(item)
                item.check(given)
                answers.update(given)
            elif isinstance(item, Event):
                yield item


def play_by_default(rules: Ruleset[S], state: S, seed: str) -> Iterator[Event]:
    """Play to the end and ask nobody: every ask takes its default, and the seed makes the rolls."""
    while rules.scene_name(state) is not None:
        yield from by_default(rules.scene(state), seed)


def by_default(scene: Scene[Any], seed: str) -> Iterator[Event]:
    reply: object = None
    while True:
        try:
            item = scene.send(reply)
        except StopIteration:
            return
        if isinstance(item, Event):
            reply = None
            yield item
        elif isinstance(item, Sealed):
            reply = Draw(seed, item.place)
        elif isinstance(item, Interval):
            reply = None
        elif item.optional:
            reply = _take(item, lambda place: None)[0]
        else:
            reply = {ask.place: _default(ask, seed) for ask in item.asks}


def _default(ask: Ask[Any], seed: str) -> Answer | None:
    if isinstance(ask, Roll):
        draw = Draw(seed, ask.place)
        value = draw.below(100)
        faces = [face for handful in ask.handfuls for face in handful.throw(draw.face)]
        return [value, *faces] if faces else value
    return ask.only_answer() if ask.default is None else ask.default


def _run(
    scene: Scene[None], seed: str, lookup: Lookup, taken: list[Taken] | None = None
) -> Iterator[Event | Question | Interval]:
    """A question is yielded, with only its open asks, again and again until it is answered."""
    reply: object = None
    while True:
        try:
            item = scene.send(reply)
        except StopIteration:
            return
        if isinstance(item, Event | Interval):
            reply = None
            yield item
        elif isinstance(item, Sealed):
            reply = Draw(seed, item.place)
        else:
            item = _in_full(item)
            given, recorded = _take(item, lookup)
            while len(given) < len(item.asks) and (left := item.unanswered(given)):
                rolls = (ask.place for ask in item.reach if isinstance(ask, Roll))
                rolled = frozenset(place for place in rolls if lookup(place) is not None)
                yield replace(item, asks=left, rolled=rolled)
                given, recorded = _take(item, lookup)
            if taken is not None:
                taken.append(Taken(item, given, tuple(recorded)))
            reply = given


def _in_full(question: Question) -> Question:
    if not any(ask.in_full for ask in question.asks):
        return question
    asks = tuple([ask.in_full(ask) if ask.in_full else ask for ask in question.asks])
    return replace(question, asks=asks)


def _take(question: Question, lookup: Lookup) -> tuple[Answers, list[str]]:
    given: dict[str, Answer] = {}
    recorded = []
    for ask in question.asks:
        answer = lookup(ask.place)
        # An edit can make a recorded answer illegal. It is then asked for again.
        if answer is not None and ask.allows(answer):
            recorded.append(ask.place)
        else:
            answer = ask.default if ask.presumed else ask.only_answer()
        if answer is not None:
            given[ask.place] = answer
    return given, recorded
