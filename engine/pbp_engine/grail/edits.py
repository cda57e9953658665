"""A GM's changes to a war. A path is ``("camp", NAME, FIELD…)``, or names a change to the whole."""

from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter, ValidationError

from pbp_engine.books.sheets import Entry, restated
from pbp_engine.grail.campaign import Setup
from pbp_engine.grail.camps import Camp, Character
from pbp_engine.grail.contracts import break_contract, make_contract
from pbp_engine.grail.house import Stance, Step, Temperament
from pbp_engine.grail.roster import CampSheet, CharacterSheet, Extra, Known
from pbp_engine.grail.standing import apply_own_rules, settle_rules
from pbp_engine.grail.starting import equip, take_over_system
from pbp_engine.grail.stats import STATS, Stat, stat_named
from pbp_engine.grail.war import Interlude, War
from pbp_engine.message import Illegal, Message
from pbp_engine.play import Edit
from pbp_engine.schema import Whole, require

_STANDING = ("mana", "seals", "items", "out", "known", "stances")
_SHEET = ("temperament", "master", "servant")

ROLES = {
    "servant": Message("grail.servant"),
    "master": Message("grail.master"),
    "other": Message("grail.other"),
}
LABELS = {
    "mana": Message("grail.field.mana"),
    "seals": Message("grail.field.seals"),
    "level": Message("grail.field.level"),
}


def stat_label(stat: Stat) -> Message:
    return Message("grail.field.stat", stat=stat)


def apply(war: War, edit: Edit) -> None:
    """A bad edit raises `Illegal` or pydantic's `ValidationError`. Both are a `ValueError`."""
    apply_own_rules(war)
    match edit.path:
        case ("camp", name, field, *rest):
            _edit_camp(war, _camp(war, name), field, rest, edit.value)
        case ("character", origin, role, key):
            _edit_character(war, _from_the_file(war, origin, role), key, edit.value)
        case ("enter",) | ("extra",):
            _enter(war, edit)
        case ("setup",):
            _take_setup(war, Setup.model_validate(edit.value))
        case ("days",):
            war.last_day = _whole(edit.value, war.day, 9999, "days", Message("grail.field.days"))
        case ("skip",):
            war.skips.append(TypeAdapter(Step).validate_python(edit.value))
        case ("insert",):
            interlude = TypeAdapter(Interlude).validate_python(edit.value)
            one, other = (_camp(war, name) for name in interlude.camps)
            if one is other or one.out or other.out:
                raise Illegal("grail.two_camps")
            war.interludes.append(interlude)
        case ("contract", servant) if edit.value is None:
            break_contract(war, _character(war, servant))
        case ("contract", servant):
            make_contract(war, _character(war, servant), _character(war, edit.value))
        case _:
            raise Illegal("grail.no_such_path", path=".".join(edit.path))
    settle_rules(war)  # a lower level or another house rule may have lowered a limit


def lasts(edit: Edit) -> bool:
    """A change to the rules or a sheet outlives an undo. One to what has happened goes with it."""
    if edit.path[0] in ("camp", "character"):
        return edit.path[2] in (*_SHEET, *ROLES) and edit.path[3:] != ("mana",)
    return edit.path[0] in ("enter", "extra", "setup", "days")


def _camp(war: War, name: str) -> Camp:
    require(name, war.camp_names, Message("grail.what.camp"))
    return war.camp(name)


def _character(war: War, key: str) -> Character:
    require(key, war.characters, Message("grail.what.character"))
    return war.characters[key]


def _from_the_file(war: War, origin: str, role: str) -> Character:
    found = (each for each in war.characters.values() if (each.origin, each.role) == (origin, role))
    if character := next(found, None):
        return character
    raise Illegal("grail.nobody_in_role", camp=origin, role=role)


def _enter(war: War, edit: Edit) -> None:
    sheet = (Extra if edit.path == ("extra",) else CampSheet).model_validate(edit.value)
    if sheet.name in war.camp_names:
        raise Illegal("grail.named_twice", what=Message("grail.what.camps"), name=sheet.name)
    camp = war.enter_extra(sheet) if isinstance(sheet, Extra) else war.enter(sheet)
    settle_rules(war)
    equip(camp, sheet if isinstance(sheet, CampSheet) else None)


def _take_values(character: Character, old: dict[str, Entry], new: dict[str, Entry]) -> None:
    """Make the changes that the file has had. A number that it has kept stays as play made it."""
    values = character.own.values
    for name in old.keys() - new.keys():
        values.pop(name, None)
    for name, entry in new.items():
        if entry != (stated := old.get(name)):
            values[name] = restated(entry, stated, values.get(name))


def _take_setup(war: War, setup: Setup) -> None:
    old, war.setup = war.setup, setup
    if [phase.step for phase in setup.house.steps].count(war.step) < war.nth and war.begun:
        raise Illegal("grail.step_under_way", step=war.step)
    if not war.begun:
        war.step, war.nth = setup.first_step, 1
    for camp in war.camps:
        for item in camp.items:
            require(item, setup.items, Message("grail.what.held_item", camp=camp.name))
    for character in war.characters.values():
        was, now = (each.common(character.role) for each in (old, setup))
        if was and now:
            own = character.sheet.values
            _take_values(character, was.values | own, now.values | own)
    war.index()
    take_over_system(war, old.system)


def _whole(value: Any, least: int, most: int, key: str, label: Message) -> int:
    number: int | None = None
    with suppress(ValidationError):
        number = TypeAdapter(Whole).validate_python(value)
    if number is None or not least <= number <= most:
        raise Illegal(
            "grail.out_of_range",
            key=key,
            name=label,
            value=value if number is None else number,
            least=least,
            most=most,
        )
    return number


def _in_role(camp: Camp, role: str) -> Character:
    if member := camp.servant if role == "servant" else camp.master:
        return member
    raise Illegal("grail.nobody_in_role", camp=camp.name, role=role)


def _edit_camp(war: War, camp: Camp, field: str, rest: list[str], value: Any) -> None:
    require(field, _STANDING + _SHEET, Message("grail.what.field"))
    match field, rest:
        case "mana", []:
            _edit_character(war, _in_role(camp, "servant"), "mana", value)
        case "seals", []:
            camp.seals = _whole(value, 0, camp.most_seals, "seals", LABELS["seals"])
        case "items", []:
            camp.items = TypeAdapter(list[str]).validate_python(value)
            for item in camp.items:
                require(item, war.setup.items, Message("grail.what.item"))
        case "out", []:
            camp.out = TypeAdapter(bool).validate_python(value) or not camp.members
        case "known", []:
            war.set_known(camp, TypeAdapter(Known).validate_python(value))
        case "known", ["skills"]:
            owners = {s.name: member for member in camp.members for s in member.sheet.every_skill}
            for name in TypeAdapter(list[str]).validate_python(value):
                require(name, owners, Message("grail.what.skill"))
                owners[name].skills_known = list(dict.fromkeys([*owners[name].skills_known, name]))
        case "stances", [other] if other != camp.name:
            stance: Stance = TypeAdapter(Stance).validate_python(value)
            war.set_stance(camp, _camp(war, other), stance, openly=False)
        case "temperament", []:
            camp.temperament = TypeAdapter(Temperament).validate_python(value)
        case "master" | "servant", [key]:
            _edit_character(war, _in_role(camp, field), key, value)
        case _:
            raise Illegal("grail.cannot_set", key=".".join([field, *rest]))


def _edit_character(war: War, character: Character, key: str, value: Any) -> None:
    sheet, role, was_full = character.sheet, character.role, character.mana == character.cap
    if key == "mana" and role == "servant":
        character.mana = _whole(value, -9999, character.cap, "mana", LABELS["mana"])
        return
    if key == "level":
        label = Message("grail.field.of", role=ROLES[role], name=LABELS["level"])
        value = _whole(value, 1, 9999, f"{role}.level", label)
    elif key not in CharacterSheet.model_fields:
        try:
            stat = stat_named(key)
        except ValueError:
            what = Message("grail.what.field_of", role=ROLES[role])
            require(key, [*CharacterSheet.model_fields, *STATS], what)
            raise
        label = Message("grail.field.of", role=ROLES[role], name=stat_label(stat))
        number = _whole(value, 0, 9999, f"{role}.{stat}", label)
        key, value = "stats", [*(sheet.numbers | {stat: number}).values()][1:]
    character.sheet = sheet.changed(**{key: value, "ranks": war.setup.ranks})
    _take_values(character, sheet.values, character.sheet.values)
    war.setup.check_holder(character.sheet.every_skill)
    if was_full and not war.begun:
        character.mana = character.cap
