"""A GM's changes to a war. A path is ``("camp", NAME, FIELD…)``, or names a change to the whole."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from pbp_engine.grail.campaign import CampSheet, GrailCampaign, Setup, Step
from pbp_engine.grail.house import Stance
from pbp_engine.grail.stats import STATS, Stat, stat_named
from pbp_engine.grail.war import Camp, Interlude, War
from pbp_engine.message import Illegal, Message
from pbp_engine.play import Edit
from pbp_engine.schema import Whole, require

_STANDING = ("mana", "seals", "items", "out", "known", "stances")
_SHEET = ("temperament", "master", "servant")

ROLES = {"servant": Message("grail.servant"), "master": Message("grail.master")}
LABELS = {
    "mana": Message("grail.field.mana"),
    "seals": Message("grail.field.seals"),
    "level": Message("grail.field.level"),
}


def stat_label(stat: Stat) -> Message:
    return Message("grail.field.stat", stat=stat)


def apply(war: War, edit: Edit) -> None:
    """A bad edit raises `Illegal` or pydantic's `ValidationError`. Both are a `ValueError`."""
    match edit.path:
        case ("camp", name, field, *rest):
            _edit_camp(war, _camp(war, name), field, rest, edit.value)
        case ("enter",):
            war.enter(CampSheet.model_validate(edit.value))
        case ("setup",):
            war.take_setup(Setup.model_validate(edit.value))
            for camp in war.camps:
                for item in camp.items:
                    require(item, war.setup.items, Message("grail.what.held_item", camp=camp.name))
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
        case _:
            raise Illegal("grail.no_such_path", path=".".join(edit.path))
    for camp in war.camps:  # a lower level or another house rule may have lowered a limit
        camp.mana = min(camp.mana, war.cap(camp))
        camp.seals = min(camp.seals, war.house.seals)


def lasts(edit: Edit) -> bool:
    """A change to the rules or a sheet outlives an undo. One to what has happened goes with it."""
    if edit.path[0] == "camp":
        return edit.path[2] in _SHEET and edit.path[3:] != ("mana",)
    return edit.path[0] in ("enter", "setup", "days")


def _camp(war: War, name: str) -> Camp:
    require(name, [camp.name for camp in war.camps], Message("grail.what.camp"))
    return war.camp(name)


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


def _edit_camp(war: War, camp: Camp, field: str, rest: list[str], value: Any) -> None:
    require(field, _STANDING + _SHEET, Message("grail.what.field"))
    match field, rest:
        case ("mana", []) | ("servant", ["mana"]):
            camp.mana = _whole(value, -9999, war.cap(camp), "mana", LABELS["mana"])
        case "seals", []:
            camp.seals = _whole(value, 0, war.house.seals, "seals", LABELS["seals"])
        case "items", []:
            camp.items = TypeAdapter(list[str]).validate_python(value)
            for item in camp.items:
                require(item, war.setup.items, Message("grail.what.item"))
        case "out", []:
            camp.out = TypeAdapter(bool).validate_python(value)
        case "known", []:
            levels: Any = Literal["nothing", "met", "stats", "all"]
            war.set_known(camp, TypeAdapter(levels).validate_python(value))
        case "known", ["skills"]:
            learned = TypeAdapter(list[str]).validate_python(value)
            for name in learned:
                require(
                    name, [skill.name for skill in camp.sheet.skills], Message("grail.what.skill")
                )
            camp.skills_known = list(dict.fromkeys([*camp.skills_known, *learned]))
        case "stances", [other] if other != camp.name:
            war.set_stance(camp, _camp(war, other), TypeAdapter(Stance).validate_python(value))
        case ("temperament", []) | ("master" | "servant", [_]):
            _edit_sheet(war, camp, field, rest, value)
        case _:
            raise Illegal("grail.cannot_set", key=".".join([field, *rest]))


def _edit_sheet(war: War, camp: Camp, field: str, rest: list[str], value: Any) -> None:
    data: dict[str, Any] = camp.sheet.model_dump(mode="json") | {"known_skills": []}
    if not rest:
        data[field] = value
    elif rest[0] == "level":
        label = Message("grail.field.of", role=ROLES[field], name=LABELS["level"])
        data[field]["level"] = _whole(value, 1, 9999, f"{field}.level", label)
    elif rest[0] in data[field]:
        data[field][rest[0]] = value
    else:
        try:
            stat = stat_named(rest[0])
        except ValueError:
            require(
                rest[0], [*data[field], *STATS], Message("grail.what.field_of", role=ROLES[field])
            )
            raise
        label = Message("grail.field.of", role=ROLES[field], name=stat_label(stat))
        data[field]["stats"][STATS.index(stat)] = _whole(value, 0, 9999, f"{field}.{stat}", label)
    camp.take_sheet(CampSheet.model_validate(data))
    war.setup.check_skills(camp.sheet.skills)


def between(old: GrailCampaign, new: GrailCampaign) -> list[Edit]:
    """List the edits that a changed file makes. The rest stays as play has made it."""
    edits = []
    if old.setup != new.setup:
        edits.append(Edit(("setup",), new.setup.model_dump(mode="json")))
    if old.days != new.days:
        edits.append(Edit(("days",), new.days))
    if (old.day, old.step) != (new.day, new.step):
        raise Illegal("grail.start_moved")
    before = {camp.name: camp for camp in old.camps}
    after = {camp.name: camp for camp in new.camps}
    for name, camp in before.items():
        if name not in after or after[name].player != camp.player:
            raise Illegal("grail.camp_stays", camp=name)
    entrants = [camp for camp in new.camps if camp.name not in before]
    edits += [Edit(("enter",), camp.model_dump(mode="json")) for camp in entrants]
    for camp in new.camps:
        blank = {"stances": {}, "known": "nothing", "known_skills": ()}
        edits += _camp_changes(before.get(camp.name) or camp.model_copy(update=blank), camp)
    return edits


def _camp_changes(old: CampSheet, new: CampSheet) -> Iterator[Edit]:
    before, after = old.model_dump(mode="json"), new.model_dump(mode="json")
    path = ("camp", new.name)
    for role in ("master", "servant"):
        for key, value in after[role].items():
            if value != before[role][key] and (key, value) != ("mana", None):
                yield Edit((*path, role, key), value)
    for key in ("temperament", "seals", "items", "out", "known"):
        if after[key] != before[key] and after[key] is not None:
            yield Edit((*path, key), after[key])
    if new.known_skills != old.known_skills:
        yield Edit((*path, "known", "skills"), after["known_skills"])
    for other, stance in new.stances.items():
        if old.stances.get(other) != stance:
            yield Edit((*path, "stances", other), stance)
