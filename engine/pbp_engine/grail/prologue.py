"""The prologue, in which the thread creates its camp by calls and rolls."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import TypeAdapter

from pbp_engine.asks import Answer, Choice, Option, Text
from pbp_engine.books.changes import Change
from pbp_engine.books.sheets import BookName, key_of
from pbp_engine.expressions.operations import LONGEST_TEXT, Value
from pbp_engine.grail.campaign import Background, PrologueStep
from pbp_engine.grail.camps import Character
from pbp_engine.grail.changing import apply_changes
from pbp_engine.grail.directing import directions, keeping
from pbp_engine.grail.events import Created
from pbp_engine.grail.facts import Stage
from pbp_engine.grail.roster import CharacterSheet
from pbp_engine.grail.standing import settle_rules
from pbp_engine.grail.war import War
from pbp_engine.message import Illegal
from pbp_engine.scenes import Scene

_NAMES = {
    **dict.fromkeys(("name", "名前", "이름"), "name"),
    **dict.fromkeys(("truename", "真名", "진명"), "true_name"),
}
_LONGEST_NAME = 40
_CHATTER = r"(?:名前|真名|[ぁ-ゖー\s、。,.!！?？~～…wｗ]|그럼|이름은|으?로|하자|어때)*"
_IN_QUOTES = re.compile(rf"{_CHATTER}[「『\"]([^「」『』\"]+)[」』\"]{_CHATTER}")


@dataclass
class Words(Text):
    """These words are to be kept in a sheet, so they have to fit there."""

    is_a_name: bool = False

    def allows(self, answer: Answer) -> bool:
        if not isinstance(answer, str):
            return False
        words = self.read(answer)
        if self.is_a_name:
            return 0 < len(words) <= _LONGEST_NAME and not re.search("[{}｛｝\x00-\x1f]", words)
        return 0 < len(words) <= LONGEST_TEXT

    def read(self, answer: str) -> str:
        """Take what is quoted, where there is only chatter round it."""
        quoted = _IN_QUOTES.fullmatch(answer.strip())
        return (quoted[1] if quoted else answer).strip()


def named_by(war: War, target: str) -> tuple[Character, str] | None:
    """Say whose name or true name a step keeps its answer in, if it is one."""
    whose, _, name = target.rpartition(".")
    person = Stage(war, war.player.lead).person(whose or "self")
    return (person, _NAMES[key_of(name)]) if person and key_of(name) in _NAMES else None


def with_background(war: War, background: Background) -> Iterator[tuple[Character, CharacterSheet]]:
    """Give each member with the sheet that it would have. Skills are added to those that it has."""
    camp = war.player
    for role, stated in (("master", background.master), ("servant", background.servant)):
        if stated and (member := getattr(camp, role)) is None:
            raise Illegal("grail.nobody_in_role", camp=camp.name, role=role)
        if stated:
            added = [*member.sheet.skills, *stated.get("skills", ())]
            yield (
                member,
                member.sheet.changed(**{**stated, "skills": added, "ranks": war.setup.ranks}),
            )


def _change(war: War, place: str, changes: tuple[Change, ...]) -> Scene[None]:
    if changes:
        yield from apply_changes(Stage(war, war.player.lead), changes, place)


def _keep(war: War, place: str, targets: tuple[str, ...], values: list[Value]) -> Scene[None]:
    changes = []
    for target, value in zip(targets, values, strict=True):
        if named := named_by(war, target):
            name = TypeAdapter(BookName).validate_python(str(value)[:_LONGEST_NAME])
            named[0].sheet = named[0].sheet.changed(**{named[1]: name})
            settle_rules(war)
        else:
            changes.append(Change(target=target, sign=":=", value=value))
    yield from _change(war, f"{place}/kept", tuple(changes))


def prologue_step(war: War, place: str, step: PrologueStep) -> Scene[None]:
    about = {"ask": step.ask}
    if dice := step.roll:
        times = len(step.keep)
        values = yield from keeping(
            war, place, lambda keeper, _: keeper.throw(dice, times, place, step.ask)
        )
        yield from _keep(war, place, step.keep, values)
        return
    yield from directions(war, place)
    if not step.options:
        is_a_name = named_by(war, step.keep[0]) is not None
        words = yield from Words(place, "prologue_words", is_a_name, about=about)
        yield Created(step.ask, words)
        yield from _keep(war, place, step.keep, [words])
        return
    options = {f"background:{each.name}": each for each in step.options}
    offered = tuple(Option(key, about=each.text) for key, each in options.items())
    ask = Choice(place, "prologue_choice", offered, default=offered[0].key, about=about)
    background = options[(yield from ask)]
    yield Created(step.ask, background.name, background.text)
    for member, sheet in [*with_background(war, background)]:
        member.sheet = sheet
        member.own.values = sheet.values | member.own.values
    war.player.items += background.items
    war.player.wear()
    settle_rules(war)
    yield from _change(war, f"{place}/set", background.set)
