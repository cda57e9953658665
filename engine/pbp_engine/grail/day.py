"""The day's cycle, and how a war begins and ends."""

from itertools import combinations
from typing import Literal

from pbp_engine.asks import Choice, Option, Who, options
from pbp_engine.grail.actions import action_step
from pbp_engine.grail.battle import battle
from pbp_engine.grail.campaign import STEPS
from pbp_engine.grail.deciding import asked
from pbp_engine.grail.elimination import eliminate
from pbp_engine.grail.encounters import meeting, random_events, rivals_meet
from pbp_engine.grail.events import DayBegan, StepSkipped, WarBegan, WarEnded, WarExtended
from pbp_engine.grail.knowledge import change_stance, standing
from pbp_engine.grail.mana import change_mana, figure, peaceful_upkeep, vanishes
from pbp_engine.grail.spending import key_of, option_of, spend_seals, use_power
from pbp_engine.grail.talk import talk_step
from pbp_engine.grail.war import PACTS, Camp, War
from pbp_engine.scenes import Scene


def scene_name(war: War) -> str | None:
    if war.over:
        return None
    if not war.begun:
        return "opening"
    again = f"+{war.interludes_played}" if war.interludes_played else ""
    return f"day{war.day}/{war.step}{again}"


def scene(war: War) -> Scene[None]:
    if not war.begun:
        yield from _opening(war)
    elif war.decided:
        pass  # by an edit
    elif war.interludes and not war.interludes[0].waits:
        yield from _interlude(war)
    else:
        yield from _step(war)
    if war.decided and not war.over:
        last = war.standing[0] if len(war.standing) == 1 else None
        yield from _end(war, last, lost=war.player.out)


def _opening(war: War) -> Scene[None]:
    camp = war.player
    yield WarBegan(
        war.setup.title,
        war.day,
        war.last_day,
        camp.name,
        (figure(war, camp, "servant"), figure(war, camp, "master")),
        (camp.sheet.servant.skills, camp.sheet.master.skills),
        camp.sheet.servant.phantasm,
        camp.sheet.servant.true_name,
        tuple(rival.name for rival in war.rivals_of(camp)),
    )
    war.begun = True
    if war.step != "events":
        yield DayBegan(war.day, standing(war))


def _interlude(war: War) -> Scene[None]:
    interlude = war.interludes.pop(0)
    war.interludes_played += 1
    place = f"day{war.day}/inserted{war.interludes_played}"
    one, other = (war.camp(name) for name in interlude.camps)
    if one.out or other.out:
        return
    if interlude.kind == "battle":
        yield from battle(war, place, one, other)
    elif one.player or other.player:
        yield from meeting(war, place, other if one.player else one)
    else:
        yield from rivals_meet(war, place, one, other)


def _step(war: War) -> Scene[None]:
    place = f"day{war.day}/{war.step}"
    if war.step == "events":
        yield from _dawn(war)
    if war.step in war.skips:
        war.skips.remove(war.step)
        yield StepSkipped(war.step)
    elif war.step == "events":
        yield from random_events(war, place)
    elif war.step == "action":
        yield from action_step(war, place)
    elif war.step == "mana":
        yield from _mana_check(war, place)
    elif not war.player.out:
        yield from talk_step(war, place)

    for interlude in war.interludes:
        interlude.waits = False
    if war.decided:
        return
    if war.step != "mana":
        war.step = STEPS[STEPS.index(war.step) + 1]
        return
    if war.day >= war.last_day:
        yield from _time_is_up(war)
    if not war.over:
        war.day, war.step, war.interludes_played = war.day + 1, "events", 0
        for camp in war.camps:
            camp.fought = False


def _dawn(war: War) -> Scene[None]:
    pacts = any(relation.stance in PACTS for relation in war.relations.values())
    pairs = [(a, b, war.relation(a, b)) for a, b in combinations(war.standing, 2)] if pacts else []
    # Only one camp can have the Grail, so pacts end when nobody else is left to fight.
    only_friends = all(relation and relation.stance in PACTS for _, _, relation in pairs)
    for one, other, relation in pairs:
        expired = relation and relation.until is not None and relation.until < war.day
        if expired or only_friends:
            lapsed: Literal["truce", "alliance"] = "truce" if expired else "alliance"
            yield from change_stance(war, one, other, "neutral", lapsed)
    yield DayBegan(war.day, standing(war))


def _mana_check(war: War, place: str) -> Scene[None]:
    for camp in (war.player, *war.rivals_of(war.player)):
        if camp.out:
            continue
        terms = [] if camp.fought else peaceful_upkeep(war, camp)
        yield from change_mana(war, camp, "fought" if camp.fought else "peace", terms)
        if vanishes(camp.mana, war.house):
            yield from _rescue(war, f"{place}/{camp.name}", camp)
        if vanishes(camp.mana, war.house):
            yield from eliminate(war, f"{place}/{camp.name}", camp, "mana", seen=camp.player)


def _rescue(war: War, place: str, camp: Camp) -> Scene[None]:
    used: list[str] = []
    while vanishes(camp.mana, war.house):
        needed = -((camp.mana - war.house.vanish_below) // war.house.seal_mana)
        seals = min(needed, camp.seals)
        powers = {
            key_of(power): power
            for power in war.powers(camp)
            if power.skill.amount("mana") > power.skill.mana
            and (power.source == "item" or key_of(power) not in used)
        }
        ways = [option_of(power) for power in powers.values()]
        ways += [Option("seal_mana", about=seals)] * (seals > 0) + [Option("yield")]
        way = yield from Choice(
            f"{place}/rescue{len(used) + 1}",
            "rescue",
            tuple(ways),
            default=ways[0].key,
            about={"camp": camp.name, "mana": camp.mana, "least": war.house.vanish_below},
            **asked(war, camp),
        )
        if way == "yield":
            return
        used.append(way)
        if way == "seal_mana":
            yield from spend_seals(war, camp, "mana", seals)
        else:
            yield from use_power(war, powers[way])


def _time_is_up(war: War) -> Scene[None]:
    winners = {f"camp:{camp.name}": camp for camp in war.standing}
    endings = options("undecided", "extend", *winners)
    ruling = yield from Choice(
        f"day{war.day}/ending",
        "ending",
        endings,
        who=Who.GM,
        default="undecided",
        about={"day": war.day, "extension": war.house.extension_days},
    )
    if ruling == "extend":
        war.last_day = war.day + war.house.extension_days
        yield WarExtended(war.last_day)
    else:
        yield from _end(war, winners.get(ruling), lost=ruling in winners)


def _end(war: War, winner: Camp | None, *, lost: bool) -> Scene[None]:
    war.over = True
    if winner and winner.player:
        yield WarEnded(war.day, "victory", winner.name)
    else:
        yield WarEnded(war.day, "defeat" if lost else "undecided", winner.name if winner else None)
