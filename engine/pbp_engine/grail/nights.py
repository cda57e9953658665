"""The mana check, and what happens at dusk and at dawn."""

from itertools import combinations, count
from typing import Literal

from pbp_engine.asks import Choice, Option
from pbp_engine.books.scope import Address
from pbp_engine.grail.camps import Character
from pbp_engine.grail.deciding import asked
from pbp_engine.grail.deeds import is_usable, outside_battle, use
from pbp_engine.grail.directing import directions, keeping
from pbp_engine.grail.effects import Moment
from pbp_engine.grail.elimination import eliminate
from pbp_engine.grail.events import DayBegan
from pbp_engine.grail.facts import Stage
from pbp_engine.grail.knowledge import change_stance, standing
from pbp_engine.grail.mana import change_mana, peaceful_upkeep, vanishes
from pbp_engine.grail.spending import offer_key, option_of, restored, spend_seals
from pbp_engine.grail.standing import settle_rules
from pbp_engine.grail.war import PACTS, War
from pbp_engine.scenes import Scene, numbered


def states_of(war: War) -> dict[str, int]:
    """Give the turns that each state has left, by its sheet and its name."""
    sheets = {key: each.own for key, each in war.characters.items() if each.own.values}
    values = (
        (f"{key}\t{n}", e)
        for key, s in (sheets | war.books.sheets).items()
        for n, e in s.values.items()
    )
    return {
        key: entry.value
        for key, entry in values
        if entry.turns and isinstance(entry.value, int) and entry.value
    }


def for_every_camp(war: War, moment: Moment, place: str) -> Scene[None]:
    for camp in [camp for camp in war.camps if moment in camp.moments]:
        if not (camp.out or war.decided):
            yield from outside_battle(moment, place, Stage(war, camp.lead))


def dawn(war: War) -> Scene[None]:
    pacts = any(relation.stance in PACTS for relation in war.relations.values())
    pairs = (
        [(a, b, war.relation(a, b)) for a, b in combinations(war.contenders, 2)] if pacts else []
    )
    # Only one camp can have the Grail, so pacts end when nobody else is left to fight.
    only_friends = pairs and all(relation and relation.stance in PACTS for _, _, relation in pairs)
    for one, other in combinations(war.standing, 2) if pacts else ():
        relation = war.relation(one, other)
        expired = relation and relation.until is not None and relation.until < war.day
        if expired or (only_friends and relation and relation.stance in PACTS):
            lapsed: Literal["truce", "alliance"] = "truce" if expired else "alliance"
            yield from change_stance(war, one, other, "neutral", lapsed)
    war.wearing = states_of(war)
    if war.directed:
        yield DayBegan(war.day, standing(war))
    yield from for_every_camp(war, "dawn", f"day{war.day}")


def dusk(war: War) -> Scene[None]:
    """A state that has lasted all day has a turn less left."""
    yield from for_every_camp(war, "dusk", f"day{war.day}")
    left = states_of(war) if war.wearing else {}
    if worn := [
        Address(*key.split("\t")) for key, n in left.items() if n <= war.wearing.get(key, 0)
    ]:
        place = f"day{war.day}/states"
        yield from keeping(war, place, lambda keeper, _: keeper.wear_off(worn, place))
    for character in war.characters.values():
        character.fought, character.camp.action = False, None
        if character.locked:
            character.locked = {n: day for n, day in character.locked.items() if day > war.day}
            settle_rules(war)


def mana_check(war: War, place: str) -> Scene[None]:
    for camp in (war.player, *war.rivals_of(war.player)):
        for nth, servant in enumerate(camp.servants):
            if not servant.camp.out:
                yield from _check(war, numbered(f"{place}/{camp.name}", nth + 1), servant)


def _check(war: War, place: str, servant: Character) -> Scene[None]:
    fought, servant.fought = servant.fought, False
    terms = [] if fought else peaceful_upkeep(war, servant)
    if terms or war.directed:
        yield change_mana(servant, "fought" if fought else "peace", terms)
    if vanishes(servant):
        yield from _rescue(war, place, servant)
    camp = servant.camp
    if vanishes(servant) and not camp.out:
        yield from eliminate(war, place, servant, "mana", seen=camp.player)
    elif camp.master is None:
        servant.alone_since = servant.alone_since or war.day
        lasts = camp.house.masterless_days
        if lasts is not None and war.day >= servant.alone_since + lasts:
            yield from eliminate(war, place, servant, "masterless", seen=camp.player)


def _rescue(war: War, place: str, servant: Character) -> Scene[None]:
    used: list[str] = []
    for nth in count(1):
        if servant.camp.player and vanishes(servant):
            yield from directions(war, f"{place}/rescue{nth}")
        camp, house = servant.camp, servant.camp.house
        if not vanishes(servant) or camp.out:
            return
        price = house.seal_prices["mana"]
        times = min(-((servant.mana - house.vanish_below) // house.seal_mana), camp.seals // price)
        powers = {
            offer_key(power): (stage, power)
            for power in war.powers(camp)
            if power.payer is servant and power.skill.timing in ("day", "prepare", "roll", "any")
            for stage in [Stage(war, power.owner, skill=power.skill)]
            if restored(stage, power) > stage.amount(power.skill.mana)
            and is_usable(stage, power)
            and (power.source == "item" or offer_key(power) not in used)
        }
        ways = [option_of(power) for _, power in powers.values()]
        ways += [Option("seal_mana", about=times * price)] * (times > 0) + [Option("yield")]
        way = yield from Choice(
            f"{place}/rescue{nth}",
            "rescue",
            tuple(ways),
            default=ways[0].key,
            about={"camp": camp.name, "mana": servant.mana, "least": house.vanish_below},
            **asked(war, camp),
        )
        if way == "yield":
            return
        used.append(way)
        if way == "seal_mana":
            yield from spend_seals(camp, "mana", times, on=servant)
        else:
            yield from use(*powers[way], f"{place}/rescue{nth}")
