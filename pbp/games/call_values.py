"""A written call that uses the sheets: `↓1 コンマ+やる夫.筋力`, `名前 ↓1 →主人公.名前`.

Values become numbers before the call is read, so they are those of the moment when it was found.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pbp.anchors.answers.corrections import without_apology
from pbp.anchors.calls.question import WrittenQuestion
from pbp.anchors.calls.questions import Said, read_call
from pbp.anchors.calls.tokens import tokens
from pbp.anchors.language import words
from pbp.anchors.model.form import Clue
from pbp.anchors.model.table import Modifier, modified
from pbp.anchors.model.terms import Method
from pbp.anchors.resolver import Settlement, Status
from pbp.anchors.votes import Ballot
from pbp.games.results import terms_of_total, unquoted
from pbp.games.typed_orders import IN_A_POST
from pbp.render.quoting import quote
from pbp_engine.books.changes import Change
from pbp_engine.books.scope import Ambiguous, Scope
from pbp_engine.books.sheets import Books, spelt
from pbp_engine.expressions.binding import bind
from pbp_engine.expressions.comments import leading
from pbp_engine.expressions.operations import LONGEST_TEXT, Value
from pbp_engine.expressions.syntax import fold, name_in, parse
from pbp_engine.message import Illegal

_PART = r"(?:[^\W\d][\w・]{0,60}|\{[^{}]{1,200}\})"
_NAME = rf"{_PART}(?:\.{_PART})?"
_BOUNDS = "以下|以上|未満|이하|이상|미만"
_TERM = rf"(?:{_NAME}|\([^()]{{1,200}}\))(?:[*/](?:[0-9]{{1,9}}|{_NAME})){{0,5}}"
_KEEP = re.compile(rf"(?:→|⇒|->|=>) ?({_NAME})")
_ADDED = re.compile(rf"([-+]) ?({_TERM})")
_IN_A_ROW = re.compile(
    rf"(?<![\w.])(?P<bound>[\w・.*/{{}}]{{1,80}}?)(?= ?(?:{_BOUNDS}))"
    rf"|(?<=[0-9][~〜]){_TERM}|\{{[^{{}}]{{1,200}}\}}"
)
_DOTTED = re.compile(rf"({_PART})\.{_PART}")
_OF_THE_DIE = words.pattern("comma", "seconds", "board_dice", "modifying", before=r"\A ?\+|d[0-9]|")
_LONGEST_LINE = 500


class _Keep(NamedTuple):
    target: str
    aim: str | None
    """The call's target that it follows, as that is written."""


@dataclass
class _Reader:
    scope: Scope
    keeps: list[_Keep] = field(default_factory=list)
    modifiers: list[Modifier] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    aim: str | None = None

    def line(self, typed: str) -> str:
        if len(typed) > _LONGEST_LINE:
            return typed
        typed = self._numbers_in_rows(self._modifiers(self._keeps(typed)))
        left = (m for m in _DOTTED.finditer(fold(typed)) if self._ends_in_a_sheet(m[1]))
        self.unread += (typed[slice(*match.span())] for match in left)
        return typed

    def _ends_in_a_sheet(self, word: str) -> bool:
        return any(spelt(name_in(word[at:]), self.scope.books.sheets) for at in range(len(word)))

    def _keeps(self, typed: str) -> str:
        def aims(text: str) -> list[str]:
            return [token.text for token in tokens(words.fold(text)) if token.kind == "target"]

        on_the_line = aims(typed)
        for match in _KEEP.finditer(fold(typed)):
            name = name_in(typed[slice(*match.span(1))])
            if target := self._target(name, beside_an_aim=bool(on_the_line)):
                nearest = aims(typed[: match.start()])[-1:] or on_the_line
                self.keeps.append(_Keep(target, nearest[0] if nearest else self.aim))
                typed = typed[: match.start()] + " " * len(match[0]) + typed[match.end() :]
        self.aim = on_the_line[-1] if on_the_line else self.aim
        return typed

    def _target(self, name: str, *, beside_an_aim: bool) -> str | None:
        """An arrow is also a story's, so it must point at a value or stand beside a target."""
        sheet, _, _ = name.rpartition(".")
        if not (beside_an_aim or spelt(sheet, self.scope.books.sheets)):
            return None
        try:
            return str(self.scope.locate(name))
        except Ambiguous:
            self.unread.append(name)
        except Illegal:
            with suppress(Illegal):
                return str(self.scope.locate(leading(name, self.scope).expression))
        return name if sheet else None

    def _number(self, typed: str) -> tuple[int, bool, int] | None:
        """Give the value of the sum that the text begins with, its secrecy and its length."""
        with suppress(Illegal):
            source = leading(typed, self.scope).expression
            inside = (
                source[1:-1] if re.fullmatch(r"\{[^{}]*[-+*/(][^{}]*\}", fold(source)) else source
            )
            formula = bind(inside, self.scope)
            if parse(inside).names and isinstance(value := formula.value, int):
                return int(value), formula.secret, len(source)
        return None

    def _modifiers(self, typed: str) -> str:
        of_the_die, found = _OF_THE_DIE.search(folded := fold(typed)), []
        for match in _ADDED.finditer(folded):
            term = typed[slice(*match.span(2))]
            if (of_the_die or "." in match[2]) and (read := self._number(term)):
                found.append((match, term[: read[2]], *read))
        for match, label, value, secret, _ in found:
            value = -value if match[1] == "-" else value
            modifier = Modifier("-" if value < 0 else "+", abs(value), name_in(label))
            self.modifiers.append(replace(modifier, secret=secret))
        for (match, *_, length), modifier in zip(found[::-1], self.modifiers[::-1], strict=False):
            number = f" {modifier.sign}{modifier.amount} "
            typed = typed[: match.start()] + number + typed[match.start(2) + length :]
        return typed

    def _numbers_in_rows(self, typed: str) -> str:
        for match in reversed([*_IN_A_ROW.finditer(fold(typed))]):
            start, end = match.span()
            # In `コンマが筋力以下`, the name begins after the particle.
            starts = [start, *(start + m.end() for m in re.finditer("[がは가이]", match[0]))]
            for at in starts[: 4 if match["bound"] else 1]:
                read = self._number(typed[at:end])
                if read and read[1]:
                    self.unread.append(typed[at:end])
                elif read:
                    typed = f"{typed[:at]}{read[0]}{typed[at + read[2] :]}"
                    break
        return typed


def _labelled(question: WrittenQuestion, waiting: list[Modifier]) -> WrittenQuestion:
    """Give each number that came from a sheet its name again, and take it off the list."""
    modifiers = []
    for each in question.modifiers:
        own = next((m for m in waiting if (m.sign, m.amount) == (each.sign, each.amount)), None)
        modifiers.append(replace(own, if_doubles=each.if_doubles) if own else each)
        if own:
            waiting.remove(own)
    return replace(question, modifiers=tuple(modifiers))


def _keeping(questions: Sequence[WrittenQuestion], reader: _Reader) -> list[WrittenQuestion]:
    kept = list(questions)
    for target, aim in reader.keeps:
        free = [at for at, each in enumerate(kept) if each.keep is None]
        aimed = [at for at in free if len(kept) == 1 or Clue("target", aim or "") in kept[at].clues]
        if aimed:
            kept[aimed[0]] = replace(kept[aimed[0]], keep=target)
        else:
            reader.unread.append(f"→{target}")
    return kept


def read_with_values(books: Books, body: str, number: int, thread: str | None = None) -> Said:
    """Read a GM's post as `read_call` does. Its orders to the bot are no part of any call."""
    reader, body = _Reader(Scope(books)), IN_A_POST.sub("", body)
    if books.sheets or _KEEP.search(fold(body)):
        body = "\n".join(map(reader.line, body.split("\n")))
    said = read_call(body, number, thread)
    if not (asked := said.questions or said.guess):
        return said
    mentions, reader.unread = reader.unread, []
    # Questions that share a modifier, as `各自+筋力`, each get its name.
    shared = sum(len(each.modifiers) for each in asked) > len(reader.modifiers)
    used = [_labelled(each, [*reader.modifiers] if shared else reader.modifiers) for each in asked]
    labels = {modifier.label for each in used for modifier in each.modifiers}
    questions = tuple(_keeping(used, reader))
    if any(each.terms.die for each in questions):
        reader.unread += [*mentions, *(m.label for m in reader.modifiers if m.label not in labels)]
    if said.questions and not reader.unread:
        return replace(said, questions=questions)
    leftover = " / ".join(dict.fromkeys(reader.unread)) or said.leftover
    return replace(said, questions=(), problem="leftover", leftover=leftover, guess=questions)


def _answer(question: WrittenQuestion, ballot: Ballot, *, as_a_number: bool) -> Value:
    reading = ballot.reading
    by_die = question.terms.method.takes and question.form.any_post
    value = question.value(reading) if by_die else reading.number
    row = question.row(question.terms.bare_value(reading)) if value is not None else None
    if reading.option and not (as_a_number and value is not None):
        return reading.text or question.options[int(reading.option)]
    if value is not None:
        return value if as_a_number else row or value
    return unquoted(without_apology(reading.text or "")) or question.value(reading) or 0


def change_for(question: WrittenQuestion, settled: Settlement, books: Books) -> Change | None:
    """Give the change that keeps the question's answer. A list gets it as one more item."""
    if question.keep is None or settled.status is not Status.DECIDED:
        return None
    old: Value | None = None
    with suppress(Illegal):
        old = Scope(books)(question.keep).value
    as_a_number = isinstance(old, int)
    answers = [_answer(question, ballot, as_a_number=as_a_number) for ballot in settled.taken]
    if question.terms.method is Method.TOTAL:
        total = sum(terms_of_total(settled))
        answers = [(not as_a_number and question.row(total)) or modified(total, question.modifiers)]
    # Wherever a reader's words are posted later, they must stay words.
    texts = tuple(quote(str(answer), LONGEST_TEXT * 3 // 4) for answer in answers)
    if isinstance(old, tuple):
        return Change(target=question.keep, sign="+=", value=texts)
    value = answers[0] if isinstance(answers[0], int) else texts[0]
    several = texts if old is None else "、".join(texts)
    return Change(target=question.keep, sign=":=", value=several if answers[1:] else value)
