"""An open question on its way to the thread and back: its text, its form, and its answers."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from pbp.anchors.answers.reader import read
from pbp.anchors.language.words import fold
from pbp.anchors.model.die import PostDie, die_of
from pbp.anchors.model.form import Form, Kind, Named, Pick, Reading
from pbp.anchors.model.terms import Terms
from pbp.dice.marks import DiceSource
from pbp.games.game import Game
from pbp.games.terms_text import anchor_text
from pbp.render.wording import Wording
from pbp_engine.asks import (
    Answer,
    Answers,
    Ask,
    Choice,
    Number,
    Option,
    Question,
    Requests,
    Roll,
    Text,
)
from pbp_engine.message import Illegal

A = TypeVar("A")


class OptionLine(NamedTuple):
    """A call's template sees an option or an offer as this."""

    number: int
    key: str
    label: str
    about: object
    cost: int = 0


def _first(kind: type[A], asks: tuple[Ask[Any], ...]) -> A | None:
    return next((ask for ask in asks if isinstance(ask, kind)), None)


@dataclass(frozen=True)
class OpenQuestion:
    game: Game[Any]
    wording: Wording
    state: Any
    question: Question
    terms: Terms = field(default_factory=Terms)
    dice: DiceSource | None = "trip"
    """This source makes the roll. None leaves it to a call of its own, as a vote must."""
    among: tuple[str, ...] = ()
    """A run-off offers only these options, which tied."""

    @property
    def roll(self) -> Roll | None:
        return self.question.roll if self.dice else None

    @property
    def die(self) -> PostDie | None:
        """The answering post must carry this die, for the roll or to compete with."""
        return die_of(self.dice) if self.dice and self.roll else self.terms.die

    @property
    def _choice(self) -> Choice | None:
        return _first(Choice, self.question.asks)

    @property
    def _requests(self) -> Requests | None:
        return _first(Requests, self.question.asks)

    @property
    def can_run_off(self) -> bool:
        return self._choice is not None

    def names(self, ask: Ask[Any], key: str) -> tuple[str, ...]:
        return self.game.names(self.state, self.wording, ask, key)

    def text(self) -> str:
        ask, choice, requests = self.question.asks[0], self._choice, self._requests
        options = [
            OptionLine(number, option.key, self.names(ask, option.key)[0], option.about)
            for number, option in enumerate(choice.options if choice else (), 1)
            if self._offered(option)
        ]
        offers = [
            OptionLine(
                offer.most, offer.key, self.names(requests, offer.key)[0], offer.about, offer.cost
            )
            for offer in (requests.offers if requests else ())
            if requests
        ]
        return self.wording.say(
            "call.runoff" if self.among else f"call.{ask.topic}",
            anchor=anchor_text(self.wording, self.terms),
            options=options,
            offers=offers,
            roll=self.dice if self.roll else None,
            number=self.roll is not None and self.die is None,
            targets={
                option.key: self._labels(option) for option in (choice.options if choice else ())
            },
            **ask.about,
        )

    def _offered(self, option: Option) -> bool:
        return option.offered and (not self.among or option.key in self.among)

    def _labels(self, option: Option) -> list[str]:
        then = _first(Choice, option.then)
        return [self.names(then, key)[0] for key in then.offered] if then else []

    @cached_property
    def form(self) -> Form:
        asks, choice = self.question.asks, self._choice
        picks = tuple(self._pick(choice, option) for option in choice.options) if choice else ()
        requests_suffice = isinstance(asks[0], Requests)
        only_a_roll = not picks and _first(Roll, asks) is not None
        return Form(
            (Pick("none", ()),) if requests_suffice else picks,
            requests_suffice=requests_suffice,
            number=only_a_roll and self.die is None,
            any_post=only_a_roll and self.die is not None,
            text=_first(Text, asks) is not None,
            requests=self.game.requests(self.state, self.wording, self._requests),
        )

    def _pick(self, choice: Choice, option: Option) -> Pick:
        then = _first(Choice, option.then)
        return Pick(
            option.key,
            self.names(choice, option.key),
            self._offered(option),
            tuple(Named(o.key, self.names(then, o.key), o.offered) for o in then.options)
            if then
            else (),
            takes_number=_first(Roll, (*self.question.asks, *option.then)) is not None,
            takes_text=_first(Text, option.then) is not None,
        )

    def read(self, body: str) -> Reading:
        """Whether an answer is legal is the engine's to say."""
        reading = read(self.form, body)
        if reading.kind is not Kind.ANSWER:
            return replace(reading, rolls=self.terms.die is not None)
        try:
            self.question.check(self.answers(reading))
        except Illegal:
            return replace(reading, kind=Kind.AMBIGUOUS, reason="not_allowed", rolls=False)
        picked = next((pick for pick in self.form.options if pick.key == reading.option), None)
        alone = any(r.alone and r.key in reading.requests for r in self.form.requests)
        rolls = bool(self.roll) and not alone and (picked is None or picked.takes_number)
        return replace(
            reading,
            option=reading.option if self._choice else None,
            number=reading.number if rolls and self.die is None else None,
            rolls=rolls or self.terms.die is not None,
        )

    def label(self, reading: Reading) -> str:
        """Name a ballot's choice as a count shows it."""
        if (choice := self._choice) and reading.option:
            number = [option.key for option in choice.options].index(reading.option) + 1
            name = self.names(choice, reading.option)[0]
            return self.wording.say("result.option", number=number, label=name)
        requests = self._requests
        asked = (
            f"{self.names(requests, k)[0]}×{n}" for k, n in reading.requests.items() if requests
        )
        text = reading.text or " ".join(asked) or self.wording.word("nothing", "sign")
        return self.wording.say("result.words", text=text)

    def answers(self, reading: Reading) -> dict[str, Answer]:
        """Give a reading's answers by place. The roll is left out, since it takes a key."""
        answers: dict[str, Answer] = {}
        asks = self.question.asks
        if (choice := self._choice) and reading.option:
            answers[choice.place] = reading.option
            asks = choice.option(reading.option).then
            if (then := _first(Choice, asks)) and reading.target:
                answers[then.place] = reading.target
        if (text := _first(Text, asks)) and reading.text:
            answers[text.place] = reading.text
        if requests := self._requests:
            answers[requests.place] = dict(reading.requests)
        return answers

    def stands_alone(self, answers: Answers) -> bool:
        """Whether the answers ask for something that takes the place of the roll, as a retreat."""
        return bool(
            self._requests and self._requests.stands_alone(answers.get(self._requests.place))
        )

    def describe(self, answer: Answer) -> str:
        ask = self.question.asks[0]
        if isinstance(answer, dict):
            asked = (f"{self.names(ask, key)[0]} x{count}" for key, count in answer.items())
            return ", ".join(asked) or "-"
        return self.names(ask, str(answer))[0] if self._choice else str(answer)

    def alternatives(self, answer: Answer) -> tuple[str, ...]:
        ask = self.question.asks[0]
        if self._requests:
            return tuple(self.names(ask, offer.key)[0] for offer in self._requests.offers)
        keys = self._choice.offered if self._choice else ()
        return tuple(self.names(ask, key)[0] for key in keys if key != answer)

    def ruling(self, typed: str) -> dict[str, Answer]:
        """Read a GM's answer, which may also give an option by its key, or raise `Illegal`."""
        ask = self.question.asks[0]
        if isinstance(ask, Number):
            try:
                number = int(fold(typed))
            except ValueError:
                number = ask.most + 1
            if not ask.allows(number):
                raise Illegal(
                    "game.number_out_of_range", typed=typed, least=ask.least, most=ask.most
                )
            return {ask.place: number}
        if isinstance(ask, Choice) and ask.allows(typed):
            return self.answers(Reading(Kind.ANSWER, option=typed))
        reading = self.read(typed)
        if reading.kind is not Kind.ANSWER:
            raise Illegal("game.unclear_answer", typed=typed, verdict=reading.kind)
        if reading.number is not None or (self.form.any_post and reading.rolls):
            raise Illegal("game.roll_needs_post")
        return self.answers(reading)
