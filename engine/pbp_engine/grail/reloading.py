"""The edits that a changed campaign file stands for."""

from collections.abc import Iterator
from typing import Any

from pbp_engine.grail.campaign import GrailCampaign
from pbp_engine.grail.roster import CampSheet, CharacterSheet
from pbp_engine.message import Illegal
from pbp_engine.play import Edit


def between(old: GrailCampaign, new: GrailCampaign) -> list[Edit]:
    """List the edits that a changed file makes. The rest stays as play has made it."""
    edits = []
    if (setup := new.setup.model_dump(mode="json")) != old.setup.model_dump(mode="json"):
        edits.append(Edit(("setup",), setup))
    if old.days != new.days:
        edits.append(Edit(("days",), new.days))
    if old.day != new.day or (old.step != new.step and old.first_step != new.first_step):
        raise Illegal("grail.start_moved")
    before, after = ({camp.name: camp for camp in each.camps} for each in (old, new))
    for name, camp in before.items():
        now = after.get(name)
        if now is None or (now.player, [*now.members]) != (camp.player, [*camp.members]):
            raise Illegal("grail.camp_stays", camp=name)
    entrants = [camp for camp in new.camps if camp.name not in before]
    edits += [Edit(("enter",), camp.model_dump(mode="json")) for camp in entrants]
    for camp in new.camps:
        blank = {"stances": {}, "known": "nothing", "known_skills": ()}
        edits += _camp_changes(before.get(camp.name) or camp.model_copy(update=blank), camp)
    return [*edits, *_extras(old, new)]


def _extras(old: GrailCampaign, new: GrailCampaign) -> Iterator[Edit]:
    before, after = ({extra.name: extra for extra in each.extras} for each in (old, new))
    for name, extra in before.items():
        if name not in after or after[name].role != extra.role:
            raise Illegal("grail.extra_stays", name=name)
    for name, extra in after.items():
        if name not in before:
            yield Edit(("extra",), extra.model_dump(mode="json"))
            continue
        yield from _sheet_changes(name, extra.role, before[name], extra)
        if extra.known != before[name].known:
            yield Edit(("camp", name, "known"), extra.known)


def _sheet_changes(
    origin: str, role: str, old: CharacterSheet, new: CharacterSheet
) -> Iterator[Edit]:
    """Each stat is an edit of its own, so that the others stay as play has made them."""

    def keys(sheet: CharacterSheet) -> dict[str, Any]:
        stated = sheet.model_dump(mode="json", include={*CharacterSheet.model_fields} - {"stats"})
        return sheet.numbers | stated

    before = keys(old)
    for key, value in keys(new).items():
        if value != before[key] and (key, value) != ("mana", None):
            yield Edit(("character", origin, role, key), value)


def _camp_changes(old: CampSheet, new: CampSheet) -> Iterator[Edit]:
    before, after = old.model_dump(mode="json"), new.model_dump(mode="json")
    path = ("camp", new.name)
    for role, sheet in new.members.items():
        yield from _sheet_changes(new.name, role, old.members[role], sheet)
    for key in ("temperament", "seals", "items", "out", "known"):
        if after[key] != before[key] and after[key] is not None:
            yield Edit((*path, key), after[key])
    if new.known_skills != old.known_skills:
        yield Edit((*path, "known", "skills"), after["known_skills"])
    for other, stance in new.stances.items():
        if old.stances.get(other) != stance:
            yield Edit((*path, "stances", other), stance)
