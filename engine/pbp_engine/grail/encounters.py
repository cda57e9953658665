"""The two random event tables, and the meetings that come of them."""

from pbp_engine.asks import Choice, Option, Roll
from pbp_engine.events import Secret
from pbp_engine.grail import strategy
from pbp_engine.grail.battle import battle
from pbp_engine.grail.deciding import drawn
from pbp_engine.grail.events import Met, MovedOn, RivalsMet, TableRolled
from pbp_engine.grail.house import Stance
from pbp_engine.grail.knowledge import change_stance, draw_camp, stance_on_meeting
from pbp_engine.grail.outcomes import attack_on, befall, can_be_attacked, fortune
from pbp_engine.grail.spending import key_of, option_of, spend_seals, use_power
from pbp_engine.grail.talk import openers, talk
from pbp_engine.grail.war import Camp, War
from pbp_engine.scenes import Scene, Sealed


def random_events(war: War, place: str) -> Scene[None]:
    if war.player.out:
        die = (yield from Sealed(f"{place}/roll")).die()
    else:
        die = yield from Roll(f"{place}/roll", "tables", about={"day": war.day})
        own = _possible(war, war.setup.tables.own[die.tens])
        yield TableRolled("own", die.value, die.tens, own)
    others = _possible(war, war.setup.tables.others[die.units])
    yield TableRolled("others", die.value, die.units, others)
    if not war.player.out:
        yield from _row(war, f"{place}/own", own, war.player)
    if war.decided:
        return
    place, camp = f"{place}/others", war.player
    if war.house.others_fortune == "rival" and others not in ("rivals_meet", "nothing"):
        camp = yield from draw_camp(war, f"{place}/camp", war.rivals_of(war.player))
    if others == "rivals_meet" or not camp.out:
        yield from _row(war, place, _possible(war, others), camp)


def _possible(war: War, row: str) -> str:
    """A row that needs more camps than are left gives nothing."""
    if row in ("onlooker", "rivals_meet") and len(war.rivals_of(war.player)) < 2:
        return "nothing"
    return "nothing" if row == "attack" and not can_be_attacked(war, war.player) else row


def _row(war: War, place: str, row: str, camp: Camp) -> Scene[None]:
    rivals = war.rivals_of(war.player)
    match row:
        case "nothing":
            pass
        case "attack":
            yield from attack_on(war, place, camp)
        case "meeting":
            yield from meeting(war, place, (yield from draw_camp(war, f"{place}/camp", rivals)))
        case "onlooker" | "rivals_meet":
            one = yield from draw_camp(war, f"{place}/first", rivals)
            other = yield from draw_camp(
                war, f"{place}/second", [r for r in rivals if r is not one]
            )
            yield from (_come_upon if row == "onlooker" else rivals_meet)(war, place, one, other)
        case "lucky" | "bad":
            yield from fortune(war, f"{place}/{row}", camp, row)
        case _:
            yield from befall(war, place, camp, war.setup.events[row])


def meeting(war: War, place: str, rival: Camp) -> Scene[None]:
    camp = war.player
    stance = yield from stance_on_meeting(war, f"{place}/stance", camp, rival)
    yield Met(rival.name, stance)
    hostile = stance == "hostile"
    escapes = {key_of(p): p for p in war.powers(camp) if hostile and "retreat" in p.skill.kinds}
    offered = (
        Option("talk", then=openers(war, place, rival)),
        Option("fight"),
        Option("retreat" if hostile else "leave", offered=not hostile or camp.seals > 0),
        *(option_of(power) for power in escapes.values()),
    )
    default = "fight" if hostile and strategy.likes_its_chances(war, camp, rival) else "talk"
    about = {"camp": rival.name, "seals": camp.seals}
    choice = yield from Choice(f"{place}/meeting", "meeting", offered, default=default, about=about)
    if choice == "talk":
        yield from talk(war, place, rival, face_to_face=True)
    elif choice == "fight":
        yield from battle(war, place, camp, rival)
    else:
        if choice == "retreat":
            yield from spend_seals(war, camp, "retreat")
        elif choice in escapes:
            yield from use_power(war, escapes[choice])
        yield MovedOn(watched=False)


def rivals_meet(war: War, place: str, one: Camp, other: Camp) -> Scene[None]:
    stance = yield from stance_on_meeting(war, f"{place}/stance", one, other)
    yield Secret(RivalsMet((one.name, other.name), stance))
    yield from _have_it_out(war, place, one, other, stance, watched=False)


def _have_it_out(
    war: War, place: str, one: Camp, other: Camp, stance: Stance, *, watched: bool
) -> Scene[None]:
    if stance == "hostile":
        yield from battle(war, place, one, other, watched=watched)
    elif stance == "friendly":
        default = "allied" if war.temper(one).allies or war.temper(other).allies else "truce"
        pact = yield from drawn(f"{place}/pact", "pact", ["nothing", "truce", "allied"], default)
        if pact != "nothing":
            yield from change_stance(war, one, other, "allied" if pact == "allied" else "truce")


def _come_upon(war: War, place: str, one: Camp, other: Camp) -> Scene[None]:
    camp = war.player
    stance = yield from stance_on_meeting(war, f"{place}/stance", one, other)
    camp.find(one)
    camp.find(other)
    yield RivalsMet((one.name, other.name), stance)
    sides = {f"camp:{one.name}": (one, other), f"camp:{other.name}": (other, one)}
    offered = tuple(Option(key) for key in ("watch", *sides, "leave"))
    choice = yield from Choice(f"{place}/onlooker", "onlooker", offered, default="watch")
    if choice in sides:
        friend, enemy = sides[choice]
        war.set_stance(friend, enemy, "hostile")
        if war.stance(camp, friend) in (None, "hostile", "neutral"):
            yield from change_stance(war, camp, friend, "friendly")
        yield from battle(war, place, camp, enemy, helper=friend)
        return
    watched = choice == "watch"
    if not watched or stance != "hostile":
        yield MovedOn(watched)
    yield from _have_it_out(war, place, one, other, stance, watched=watched)
