"""Lucky and bad events, and whatever else a GM has written as a `Consequence`."""

from pbp_engine.asks import Choice, Who, options
from pbp_engine.events import shown
from pbp_engine.grail.battle import attack
from pbp_engine.grail.camps import Camp
from pbp_engine.grail.changing import apply_changes
from pbp_engine.grail.deciding import drawn
from pbp_engine.grail.directing import directions
from pbp_engine.grail.events import Exposed, Happened, ItemMoved
from pbp_engine.grail.facts import Stage
from pbp_engine.grail.house import STOCK_FORTUNES, Consequence, Happening
from pbp_engine.grail.knowledge import draw_camp, learn_anything
from pbp_engine.grail.mana import gain_mana
from pbp_engine.grail.spending import change_items, change_seals
from pbp_engine.grail.war import PACTS, War
from pbp_engine.scenes import Scene, Sealed


def fortune(war: War, place: str, camp: Camp, kind: str) -> Scene[None]:
    """A lucky or bad event comes from the campaign's table, or else from the GM."""
    draw = yield from Sealed(place)
    if table := list(getattr(war.setup.tables, kind)):
        name = yield from drawn(place, kind, list(dict.fromkeys(table)), draw.pick(table))
    else:
        yield from directions(war, place)
        stock = [event.name for event in STOCK_FORTUNES[kind]]
        keys = options(*dict.fromkeys([*stock, *(e.name for e in war.setup.own_events)]), "nothing")
        about = {"camp": camp.name}
        name = yield from Choice(
            place, kind, keys, who=Who.GM, default=draw.pick(stock), about=about
        )
    if name != "nothing" and not camp.out:
        yield from befall(war, place, camp, war.setup.events[name])


def befall(war: War, place: str, camp: Camp, outcome: Consequence) -> Scene[None]:
    name = outcome.name if isinstance(outcome, Happening) else None
    if name or outcome.text:
        yield shown(Happened(camp.name, name, outcome.text), camp.player)
    if outcome.mana and camp.servant:
        yield gain_mana(camp.servant, "event", outcome.mana)
    yield from change_seals(camp, outcome.seals)
    if outcome.lose_item:
        draw = yield from Sealed(f"{place}/item")
        item = camp.items.pop(draw.below(len(camp.items))) if camp.items else None
        camp.wear()
        yield shown(ItemMoved(camp.name, item, gained=False), camp.player)
    if outcome.item:
        yield from change_items(camp, outcome.item, 1)
    if outcome.set:
        yield from apply_changes(Stage(war, camp.lead), outcome.set, f"{place}/set")
    if outcome.learn:
        yield from learn_anything(war, f"{place}/learn", camp)
    if outcome.exposed and (enemies := _free_to_attack(war, camp)):
        enemy = yield from draw_camp(war, f"{place}/exposed", enemies)
        war.set_stance(camp, enemy, "hostile")
        yield shown(Exposed(camp.name, enemy.name), camp.player)
    if outcome.attacked and not camp.out:
        yield from attack_on(war, place, camp)


def _free_to_attack(war: War, camp: Camp) -> list[Camp]:
    """The thread's camp does nothing that the thread did not choose."""
    rivals = (rival for rival in war.rivals_of(camp) if not rival.player)
    return [rival for rival in rivals if war.stance(camp, rival) not in PACTS]


def can_be_attacked(war: War, camp: Camp) -> bool:
    return bool(_free_to_attack(war, camp))


def attack_on(war: War, place: str, camp: Camp) -> Scene[None]:
    if enemies := _free_to_attack(war, camp):
        enemy = yield from draw_camp(war, f"{place}/attacker", enemies)
        yield from attack(war, place, enemy, camp, at_home=True)
