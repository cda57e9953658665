"""Telling the thread what the GM has changed in a war, as far as it can see that."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pbp.render.wording import Wording
from pbp_engine.books.events import ValuesChanged, differences
from pbp_engine.books.scope import public, views
from pbp_engine.events import Event
from pbp_engine.grail.camps import Camp, Character
from pbp_engine.grail.events import Eliminated, ItemMoved, Learned, StanceChanged
from pbp_engine.grail.ledger import ledger
from pbp_engine.grail.war import War

_OF_THE_RIVALS = {
    "stance_weights",
    "consent",
    "gm_plays_rivals",
    "impatience",
    "temperaments",
    "free_text_rate",
}
"""These house rules only say how the GM plays, so they are none of the thread's business."""


def _values(before: War, after: War) -> Iterator[Event]:
    """What has only passed out of the thread's sight has not been removed."""
    old, new = (public(views(ledger(war))) for war in (before, after))
    left = {(sheet.name, view.name) for sheet in views(ledger(after)) for view in sheet.values}
    for event in differences(old, new, {}):
        assert isinstance(event, ValuesChanged)
        kept = [s for s in event.shifts if s.new is not None or (event.sheet, s.name) not in left]
        if kept and event.sheet in (*after.characters, *after.books.sheets, *before.books.sheets):
            yield replace(event, shifts=kept)


def _house_rules(before: War, after: War, wording: Wording) -> Iterator[str]:
    old, new = (
        war.house.model_dump(mode="json", exclude=_OF_THE_RIVALS) for war in (before, after)
    )
    for key in (key for key in new if old[key] != new[key]):
        parts: dict[Any, Any] = new[key] if isinstance(new[key], dict) else {None: new[key]}
        for part, value in parts.items():
            if value != (was := old[key] if part is None else old[key][part]):
                yield wording.say("change.house", key=key, of=part, old=was, new=value)
    if before.last_day != after.last_day:
        yield wording.say("change.days", old=before.last_day, new=after.last_day)
    for table in ("own", "others"):
        rows = zip(*(getattr(war.setup.tables, table) for war in (before, after)), strict=True)
        for digit, (was, row) in enumerate(rows):
            if was != row:
                yield wording.say("change.row", table=table, digit=digit, old=was, new=row)
    for sort, listed in (("item", _items), ("action", _actions), ("rule", _common)):
        yield from _definitions(wording, sort, None, listed(before), listed(after))


def _items(war: War) -> dict[str, object]:
    return {
        n: item for n, item in war.setup.items.items() if item.craftable or n in war.player.items
    }


def _actions(war: War) -> dict[str, object]:
    return {name: action.chance for name, action in war.setup.actions.items()}


def _common(war: War) -> dict[str, object]:
    return {s.name: s for s in (*war.setup.every_servant.skills, *war.setup.every_master.skills)}


def _definitions(
    wording: Wording, sort: str, owner: str | None, old: dict[str, object], new: dict[str, object]
) -> Iterator[str]:
    for name in dict.fromkeys([*old, *new]):
        if repr(old.get(name)) != repr(new.get(name)):
            facts = {"name": name, "now": new.get(name), "is_new": name not in old}
            yield wording.say("change.definition", sort=sort, owner=owner, **facts)


def _known_skills(character: Character, names: list[str]) -> dict[str, object]:
    skills = character.sheet.every_skill
    return {skill.name: skill for skill in skills if character.camp.player or skill.name in names}


def _is_in_sight(camp: Camp) -> bool:
    return camp.player or any(member.stats_known for member in camp.members)


def _contract(old: Character, new: Character, wording: Wording) -> Iterator[str]:
    """Tell of a contract where the thread knows of both parties, and has seen one of them."""
    servant, master = new if new.role == "servant" else new.camp.servant, new.camp.master
    is_known = not (old.camp.hidden or new.camp.hidden) or new.camp.player
    is_seen = _is_in_sight(old.camp) or _is_in_sight(new.camp)
    if old.camp.name != new.camp.name and servant and is_known and is_seen and not new.camp.out:
        named = master.name if master and (master.stats_known or new.camp.player) else None
        facts = {"servant": servant.name, "camp": new.camp.name, "master": named}
        yield wording.say("change.contract", made=master is not None, **facts)


def _character(old: Character, new: Character, wording: Wording) -> Iterator[str | Event]:
    yield from _contract(old, new, wording)
    if old.name != new.name and (new.camp.player or new.stats_known):
        yield wording.say("change.name", old=old.name, new=new.name)
    was, now = _known_skills(old, old.skills_known), _known_skills(new, new.skills_known)
    still_there = {skill.name for skill in new.sheet.every_skill}
    was = {name: skill for name, skill in was.items() if name in now or name not in still_there}
    for skill in old.sheet.every_skill:
        if skill.name not in was and repr(now.get(skill.name)) == repr(skill):
            was[skill.name] = skill
            yield Learned(new.camp.name, skill=skill)
    yield from _definitions(wording, "skill", new.name, was, now)
    named = [
        each.sheet.true_name if each.camp.player or each.true_name_known else None
        for each in (old, new)
    ]
    if named[1] and named[0] != named[1]:
        yield Learned(new.camp.name, true_name=named[1])


def _camps(before: War, after: War, wording: Wording) -> Iterator[str | Event]:
    was = {camp.name: camp for camp in before.camps}
    for camp in (camp for camp in after.camps if camp.members and not camp.hidden):
        old, stance = was.get(camp.name), after.stance(after.player, camp)
        has_come = old is None or old.hidden or old.out
        if has_come and not camp.out and any(each.origin == camp.name for each in camp.members):
            yield wording.say("change.entered", camp=camp.name, camps_left=after.camps_left)
        elif camp.out and not has_come:
            yield Eliminated(after.day, camp.name, None, after.camps_left, bool(camp.servant))
        if stance and stance != (old and before.stance(before.player, old)) and not camp.out:
            relation = after.relation(after.player, camp)
            yield StanceChanged((camp.name,), stance, relation.until if relation else None)
    old_items, items = before.player.items, after.player.items
    for item in dict.fromkeys([*old_items, *items]):
        change = items.count(item) - old_items.count(item)
        yield from [ItemMoved(after.player.name, item, gained=change > 0)] * abs(change)


def changes_between(before: War, after: War, wording: Wording) -> list[str]:
    told: list[str | Event] = [*_house_rules(before, after, wording)]
    told += _camps(before, after, wording)
    was = {(each.origin, each.role): each for each in before.characters.values()}
    for new in after.characters.values():
        if old := was.get((new.origin, new.role)):
            told += _character(old, new, wording)
    told += _values(before, after)
    return [each if isinstance(each, str) else wording.tell(each) for each in told]
