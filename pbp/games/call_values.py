"""A written call that uses the sheets: `↓1 コンマ+やる夫.筋力`, `名前 ↓1 →主人公.名前`.

Values become numbers before the call is read, so they are those of the moment when it was found.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pbp.anchors.calls.question import WrittenQuestion
from pbp.anchors.calls.questions import Said, read_call
from pbp.anchors.calls.tokens import tokens
from pbp.anchors.language import words
from pbp.anchors.model.form import Clue
from pbp.anchors.model.table import Modifier
from pbp.games.typed_orders import IN_A_POST
from pbp_engine.books.applying import check_new_name
from pbp_engine.books.scope import Scope, addresses
from pbp_engine.books.sheets import Books, spelt
from pbp_engine.expressions.binding import bind
from pbp_engine.expressions.comments import NearMiss, leading
from pbp_engine.expressions.operations import Value
from pbp_engine.expressions.syntax import fold_each, name_in, parse
from pbp_engine.message import Illegal

_PART = r"(?:[^\W\d][\w・]{0,60}|\{[^{}]{1,200}\})"
_NAME = rf"{_PART}(?:\.{_PART})?"
_BOUNDS = "以下|以上|未満|이하|이상|미만"
_TERM = rf"(?:{_NAME}|\([^()]{{1,200}}\))(?:[*/](?:[0-9]{{1,9}}|{_NAME})){{0,5}}"
_KEEP = re.compile(rf"(?:→|⇒|->|=>) ?({_NAME})(?: ?([-+*/]=?)(?![0-9>]))?")
_ADDED = re.compile(rf"([-+]) ?({_TERM})")
_IN_BRACKETS = re.compile(r"(?<=[-+＋－])([ 　]?)[【\[［]([^【】\[\]［］]{1,80})[】\]］]")
_MORE = words.pattern("increasing", before="増|上昇|回復|증가|상승|회복|더함|추가|")
_LESS = words.pattern("decreasing", before="減|감소|차감|뺌|")
_WORDED = words.pattern(
    "increasing", "decreasing", "modifying", before=r"[】\])]?[値分]?[をの을를]? ?"
)
_IN_A_ROW = re.compile(
    rf"(?<![\w.])(?P<bound>[\w・.*/{{}}]{{1,80}}?)(?= ?(?:{_BOUNDS}))"
    rf"|(?<=[0-9][~〜]){_TERM}|\{{[^{{}}]{{1,200}}\}}"
)
_PARTICLE = re.compile("[にへをでか]|[에을를]|으?로")
_DOTTED = re.compile(rf"({_PART})\.{_PART}")
_OF_THE_DIE = words.pattern("comma", "seconds", "board_dice", "modifying", before=r"\A ?\+|d[0-9]|")
_LONGEST_LINE = 500


def _dotted(match: re.Match[str]) -> str:
    return match[0].rstrip()[:-1] + "."


def value_named(name: str, books: Books) -> Value | None:
    with suppress(Illegal):
        return Scope(books)(name).value
    return None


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
    mentions: list[str] = field(default_factory=list)
    """These values were not used, which matters only beside a die."""
    aim: str | None = None

    def line(self, typed: str) -> str:
        if len(typed) > _LONGEST_LINE:
            return typed
        typed = _IN_BRACKETS.sub(self._braced, typed)
        for sheet in self.scope.books.sheets:
            typed = re.sub(rf"(?<=[-+＋－→⇒]){re.escape(sheet)}(?:の|의 ?)", _dotted, typed)
        typed = self._numbers_in_rows(self._modifiers(self._keeps(typed)))
        if _OF_THE_DIE.search(fold_each(typed)) and not re.search("[-+][0-9]", fold_each(typed)):
            self.mentions += self._values_in_words(fold_each(typed))
        left = (m for m in _DOTTED.finditer(fold_each(typed)) if self._ends_in_a_sheet(m[1]))
        self.mentions += (typed[slice(*match.span())] for match in left)
        return typed

    def _braced(self, match: re.Match[str]) -> str:
        return f"{match[1]}{{{match[2]}}}" if self._number(f"{{{match[2]}}}") else match[0]

    def _values_in_words(self, folded: str) -> list[str]:
        """Find a value that is to be added in words, as in `コンマに筋力を足す`."""
        names = {fold_each(each.name) for each in addresses(self.scope.books)}
        worded = (match for match in _WORDED.finditer(folded))
        return [
            name + match[0]
            for match in worded
            for name in sorted(names)
            if folded[: match.start()].endswith(name)
        ]

    def _ends_in_a_sheet(self, word: str) -> bool:
        return any(spelt(name_in(word[at:]), self.scope.books.sheets) for at in range(len(word)))

    def _keeps(self, typed: str) -> str:
        def aims(text: str) -> list[str]:
            return [token.text for token in tokens(words.fold(text)) if token.kind == "target"]

        on_the_line, folded = aims(typed), fold_each(typed)
        for match in _KEEP.finditer(folded):
            name = name_in(typed[slice(*match.span(1))])
            if not (on_the_line or spelt(name.rpartition(".")[0], self.scope.books.sheets)):
                continue  # an arrow is also a story's
            apart = folded[: match.start()].endswith(" ") and not folded[match.end() :].strip()
            if target := self._target(name, stands_apart=apart):
                # Where a line has one arrow, a word such as 加算 anywhere in it is about that.
                said = folded if len(_KEEP.findall(folded)) == 1 else match[0]
                nearest = aims(typed[: match.start()])[-1:] or on_the_line
                sign = self._sign(
                    target, match[2], said.replace(fold_each(target.partition(".")[2]), "")
                )
                self.keeps.append(_Keep(target + sign, nearest[0] if nearest else self.aim))
                typed = typed[: match.start()] + " " * len(match[0]) + typed[match.end() :]
        self.aim = on_the_line[-1] if on_the_line else self.aim
        return typed

    def _target(self, name: str, *, stands_apart: bool) -> str | None:
        """Give the value that the name stands for, or a new one's name. A near miss is neither."""
        cuts = [len(name), *(match.start() for match in _PARTICLE.finditer(name))]
        for cut in sorted(cuts, reverse=True):
            with suppress(Illegal):
                return str(self.scope.locate(name[:cut]))
        try:
            check_new_name(name, self.scope)
        except Illegal as error:
            if (
                "." in name
                or isinstance(error, NearMiss)
                or (stands_apart and self.scope.books.sheets)
            ):
                self.unread.append(f"→{name}")
            return None
        return name

    def _sign(self, target: str, written: str | None, said: str) -> str:
        old = value_named(target, self.scope.books)
        signs = {written[0]} if written else set()
        if not signs and isinstance(old, int):
            signs = {sign for sign, word in (("+", _MORE), ("-", _LESS)) if word.search(said)}
        if len(signs) > 1 or (signs and old is None):
            self.unread.append(f"→{target}{written or ''}")
        return f"{signs.pop()}=" if signs else ""

    def _number(self, typed: str) -> tuple[int, bool, int] | None:
        """Give the value of the sum that the text begins with, its secrecy and its length."""
        with suppress(Illegal):
            source = leading(typed, self.scope).expression
            inside = (
                source[1:-1]
                if re.fullmatch(r"\{[^{}]*[-+*/(][^{}]*\}", fold_each(source))
                else source
            )
            formula = bind(inside, self.scope)
            if parse(inside).names and isinstance(value := formula.value, int):
                return int(value), formula.secret, len(source)
        return None

    def _modifiers(self, typed: str) -> str:
        of_the_die, found = _OF_THE_DIE.search(folded := fold_each(typed)), []
        for match in _ADDED.finditer(folded):
            term = typed[slice(*match.span(2))]
            if (of_the_die or "." in match[2]) and (read := self._number(term)):
                found.append((match, term[: read[2]], *read))
        for match, label, value, secret, _ in found:
            value = -value if match[1] == "-" else value
            modifier = Modifier(
                "-" if value < 0 else "+", abs(value), name_in(label).strip("()（）")
            )
            self.modifiers.append(replace(modifier, secret=secret))
        for (match, *_, length), modifier in zip(found[::-1], self.modifiers[::-1], strict=False):
            number = f" {modifier.sign}{modifier.amount} "
            typed = typed[: match.start()] + number + typed[match.start(2) + length :]
        return typed

    def _numbers_in_rows(self, typed: str) -> str:
        for match in reversed([*_IN_A_ROW.finditer(fold_each(typed))]):
            start, end = match.span()
            # In `コンマが筋力以下`, the name begins after the particle.
            starts = [start, *(start + m.end() for m in re.finditer("[がは가이]", match[0]))]
            for at in starts[: 4 if match["bound"] else 1]:
                read = self._number(typed[at:end])
                if read and read[1]:
                    self.mentions.append(typed[at:end])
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
    if books.sheets or _KEEP.search(fold_each(body)):
        body = "\n".join(map(reader.line, body.split("\n")))
    said = read_call(body, number, thread)
    if not (asked := said.questions or said.guess):
        return said
    # Questions that share a modifier, as `各自+筋力`, each get its name.
    shared = sum(len(each.modifiers) for each in asked) > len(reader.modifiers)
    used = [_labelled(each, [*reader.modifiers] if shared else reader.modifiers) for each in asked]
    labels = {modifier.label for each in used for modifier in each.modifiers}
    questions = tuple(_keeping(used, reader))
    if any(each.terms.die for each in questions):
        reader.unread += [
            *reader.mentions,
            *(m.label for m in reader.modifiers if m.label not in labels),
        ]
    if said.questions and not reader.unread:
        return replace(said, questions=questions)
    unread = [*dict.fromkeys(reader.unread)]
    shortest = (each for each in unread if sum(other in each for other in unread) == 1)
    leftover = " / ".join(shortest) or said.leftover
    return replace(said, questions=(), problem="leftover", leftover=leftover, guess=questions)
