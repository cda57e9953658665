"""The two random event tables, and the meetings that come of them."""

from pbp_engine.asks import Choice, Option, Roll
from pbp_engine.events import Secret
from pbp_engine.grail import strategy
from pbp_engine.grail.battle import attack, battle
from pbp_engine.grail.camps import Camp
from pbp_engine.grail.deciding import drawn
from pbp_engine.grail.deeds import is_usable, outside_battle, use
from pbp_engine.grail.directing import directions
from pbp_engine.grail.events import Met, MovedOn, RivalsMet, TableRolled
from pbp_engine.grail.facts import Stage
from pbp_engine.grail.house import MEETINGS, Stance
from pbp_engine.grail.knowledge import change_stance, draw_camp, stance_on_meeting
from pbp_engine.grail.outcomes import attack_on, befall, can_be_attacked, fortune
from pbp_engine.grail.spending import offer_key, option_of, spend_seals
from pbp_engine.grail.standing import barred
from pbp_engine.grail.talk import openers, talk
from pbp_engine.grail.war import War
from pbp_engine.scenes import Scene, Sealed


def random_events(war: War, place: str) -> Scene[None]:
    if war.player.out:
        die = (yield from Sealed(f"{place}/roll")).die()
    else:
        yield from directions(war, place)
        die = yield from Roll(f"{place}/roll", "tables", about={"day": war.day})
        own = _possible(war, war.setup.tables.own[die.tens], own=True)
        yield TableRolled("own", die.value, die.tens, _split(own)[0])
    others = _possible(war, war.setup.tables.others[die.units])
    yield TableRolled("others", die.value, die.units, _split(others)[0])
    if not war.player.out:
        yield from _row(war, f"{place}/own", own, war.player)
    if war.decided:
        return
    place, camp, kind = f"{place}/others", war.player, _split(others)[0]
    if war.house.others_fortune == "rival" and kind not in ("rivals_meet", "nothing"):
        camp = yield from draw_camp(war, f"{place}/camp", war.rivals_of(war.player))
    if kind == "rivals_meet" or not camp.out:
        yield from _row(war, place, _possible(war, others), camp)


def _split(row: str) -> tuple[str, str | None]:
    """Give a row's kind, and the stance that it fixes."""
    kind, _, stance = row.partition(":")
    return (kind, stance or None) if kind in MEETINGS else (row, None)


def _possible(war: War, row: str, *, own: bool = False) -> str:
    """A row gives nothing if it needs more camps than are left, or a skill forbids it."""
    if _split(row)[0] in ("onlooker", "rivals_meet") and len(war.rivals_of(war.player)) < 2:
        return "nothing"
    kind = _split(row)[0]
    is_the_threads = own or war.house.others_fortune == "thread"
    if war.player.with_bars and is_the_threads and barred(war, war.player, kind):
        return "nothing"
    return "nothing" if row == "attack" and not can_be_attacked(war, war.player) else row


def _row(war: War, place: str, row: str, camp: Camp) -> Scene[None]:
    rivals, (row, fixed) = war.rivals_of(war.player), _split(row)
    match row:
        case "nothing":
            pass
        case "attack":
            yield from attack_on(war, place, camp)
        case "meeting":
            rival = yield from draw_camp(war, f"{place}/camp", rivals)
            yield from meeting(war, place, rival, fixed)
        case "onlooker" | "rivals_meet":
            one = yield from draw_camp(war, f"{place}/first", rivals)
            other = yield from draw_camp(
                war, f"{place}/second", [r for r in rivals if r is not one]
            )
            scene = _come_upon if row == "onlooker" else rivals_meet
            yield from scene(war, place, one, other, fixed)
        case "lucky" | "bad":
            yield from fortune(war, f"{place}/{row}", camp, row)
        case _:
            yield from befall(war, place, camp, war.setup.events[row])


def _on_meeting(war: War, place: str, one: Camp, other: Camp) -> Scene[None]:
    for camp, met in ((one, other), (other, one)):
        if "meeting" in camp.moments and not (camp.out or met.out):
            stage = Stage(war, camp.lead, met.lead)
            yield from outside_battle("meeting", place, stage, seen=one.player)


def _must_fight(war: War, camp: Camp, other: Camp) -> bool:
    own = barred(war, camp, "leave", other.lead)
    return bool(own or barred(war, camp, "leave", other.lead, against=True))


def meeting(war: War, place: str, rival: Camp, fixed: str | None = None) -> Scene[None]:
    camp = war.player
    stance = yield from stance_on_meeting(war, f"{place}/stance", camp, rival, fixed)
    camp.find(rival)
    yield Met(rival.name, stance)
    yield from _on_meeting(war, place, camp, rival)
    yield from directions(war, f"{place}/meeting")
    if rival.out:
        return
    if _must_fight(war, rival, camp) or _must_fight(war, camp, rival):
        sides = (camp, rival) if _must_fight(war, camp, rival) else (rival, camp)
        yield from battle(war, place, *sides)
        return
    hostile, stage = war.stance(camp, rival) == "hostile", Stage(war, camp.lead, rival.lead)
    retreats = (power for power in war.powers(camp) if hostile and "retreat" in power.skill.kinds)
    escapes = {offer_key(power): power for power in retreats if is_usable(stage.of(power), power)}
    price = camp.house.seal_prices["retreat"]
    offered = (
        Option("talk", openers(war, place, rival), not barred(war, camp, "negotiate", rival.lead)),
        Option("fight"),
        Option("retreat", offered=camp.seals >= price, about=price) if hostile else Option("leave"),
        *(option_of(power) for power in escapes.values()),
    )
    default = "fight" if hostile and strategy.likes_its_chances(war, camp, rival) else "talk"
    default = default if offered[0].offered else "fight" if hostile else "leave"
    about = {"camp": rival.name, "seals": camp.seals}
    choice = yield from Choice(f"{place}/meeting", "meeting", offered, default=default, about=about)
    if choice == "talk":
        yield from talk(war, place, rival, face_to_face=True)
    elif choice == "fight":
        yield from battle(war, place, camp, rival)
    elif (power := escapes.get(choice)) and not (yield from use(stage.of(power), power, place)):
        yield from battle(war, place, rival, camp)
    else:
        if choice == "retreat":
            yield from spend_seals(camp, "retreat")
        yield MovedOn(watched=False)


def rivals_meet(
    war: War, place: str, one: Camp, other: Camp, fixed: str | None = None
) -> Scene[None]:
    stance = yield from stance_on_meeting(war, f"{place}/stance", one, other, fixed)
    yield Secret(RivalsMet((one.name, other.name), stance))
    if war.has_moments:
        yield from _on_meeting(war, place, one, other)
    if stance != "hostile" and not (_must_fight(war, one, other) or _must_fight(war, other, one)):
        yield from _have_it_out(war, place, one, other, stance, watched=False)
    else:
        yield from attack(war, place, one, other, mutual=True)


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


def _come_upon(war: War, place: str, one: Camp, other: Camp, fixed: str | None) -> Scene[None]:
    camp = war.player
    stance = yield from stance_on_meeting(war, f"{place}/stance", one, other, fixed)
    camp.find(one)
    camp.find(other)
    yield RivalsMet((one.name, other.name), stance)
    yield from directions(war, f"{place}/onlooker")
    if one.out or other.out:
        return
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
