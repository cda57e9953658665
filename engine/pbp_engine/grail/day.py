"""The day's cycle, and how a war begins and ends."""

from contextlib import suppress

from pbp_engine.asks import Choice, Who, options
from pbp_engine.grail.actions import action_step
from pbp_engine.grail.battle import battle
from pbp_engine.grail.camps import Camp
from pbp_engine.grail.directing import Decided, directions, keeping, remarks
from pbp_engine.grail.effects import Moment
from pbp_engine.grail.encounters import meeting, random_events, rivals_meet
from pbp_engine.grail.events import (
    DayBegan,
    PrologueBegan,
    StepSkipped,
    WarBegan,
    WarEnded,
    WarExtended,
)
from pbp_engine.grail.knowledge import standing
from pbp_engine.grail.nights import dawn, dusk, for_every_camp, mana_check, states_of
from pbp_engine.grail.prologue import prologue_step
from pbp_engine.grail.sides import figure
from pbp_engine.grail.standing import apply_own_rules
from pbp_engine.grail.talk import talk_step
from pbp_engine.grail.war import War
from pbp_engine.scenes import Scene, unheard

_BEFORE: dict[str, Moment] = {
    "action": "before_action",
    "talk": "before_talk",
    "mana": "before_mana",
}


def scene_name(war: War) -> str | None:
    if war.over:
        return None
    if not war.begun:
        return "opening" if war.prologue is None else f"prologue{war.prologue + 1}"
    again = f"+{war.interludes_played}" if war.interludes_played else ""
    return war.step_place + again


def scene(war: War) -> Scene[None]:
    war.faults.clear()
    apply_own_rules(war)
    with suppress(Decided):
        if not war.begun:
            yield from _before_the_war(war)
        elif war.decided:
            pass  # by an edit
        elif war.interludes and not war.interludes[0].waits:
            yield from _interlude(war)
        else:
            yield from _step(war)
    if war.faults:
        yield from remarks(war)
    war.of_format_1 = False
    if war.decided and not war.over:
        left = war.contenders
        yield from _end(war, left[0] if len(left) == 1 else None, lost=war.player.out)


def _before_the_war(war: War) -> Scene[None]:
    prologue = war.setup.prologue
    if war.prologue is None:
        full = {each: each.mana for each in war.characters.values() if each.mana == each.cap}
        yield from unheard(directions(war, "opening"))
        for each in (each for each, mana in full.items() if each.mana == mana):
            each.mana = each.cap  # its level may have been set
        if prologue.on and prologue.steps and war.directed:
            war.prologue = 0
            yield PrologueBegan(war.setup.title, war.player.name)
            return
    elif prologue.on and war.prologue < len(prologue.steps):
        yield from prologue_step(war, f"prologue{war.prologue + 1}", prologue.steps[war.prologue])
        war.prologue += 1
        for servant in war.player.servants:
            servant.mana = servant.cap
        return
    war.prologue, war.begun = None, True
    yield _opening(war)
    if war.phase_index:
        war.wearing = states_of(war)
        yield DayBegan(war.day, standing(war))


def _opening(war: War) -> WarBegan:
    camp, setup, lead = war.player, war.setup, war.player.lead.sheet
    first = next(iter(lead.noble_phantasms), None)
    sheets = [member.sheet for member in camp.members]
    return WarBegan(
        setup.title,
        war.day,
        war.last_day,
        camp.name,
        tuple(map(figure, camp.members)),
        tuple(sheet.skills for sheet in sheets),
        first,
        lead.true_name,
        tuple(rival.name for rival in war.rivals_of(camp) if not rival.hidden),
        tuple(tuple(p for p in sheet.noble_phantasms if p is not first) for sheet in sheets),
        tuple(sheet.notes for sheet in sheets),
        (*setup.every_servant.skills, *setup.every_master.skills),
    )


def _interlude(war: War) -> Scene[None]:
    interlude = war.interludes.pop(0)
    war.interludes_played += 1
    place = f"day{war.day}/inserted{war.interludes_played}"
    one, other = (war.camp(name) for name in interlude.camps)
    present = {key: each for key, each in war.characters.items() if not each.camp.out}
    ours, theirs = (tuple(present[k] for k in team if k in present) for team in interlude.teams)
    if one.out or other.out:
        return
    were_in = war.standing
    if interlude.kind == "battle":
        yield from battle(war, place, one, other, at_home=interlude.at_home, teams=(ours, theirs))
    elif one.player or other.player:
        yield from meeting(war, place, other if one.player else one)
    else:
        yield from rivals_meet(war, place, one, other)
    yield from _after_falls(war, place, were_in)


def _after_falls(war: War, place: str, were_in: list[Camp]) -> Scene[None]:
    for camp in [camp for camp in were_in if camp.out]:
        yield from for_every_camp(war, "fallen", f"{place}/{camp.name}")


def _step(war: War) -> Scene[None]:
    place = war.step_place
    if war.phase_index == 0:
        yield from dawn(war)
    if war.has_moments and (moment := _BEFORE.get(war.step)) and war.step not in war.skips:
        yield from for_every_camp(war, moment, place)
    if war.decided:
        return
    were_in = war.standing if war.has_moments else []
    if war.step in war.skips:
        war.skips.remove(war.step)
        yield StepSkipped(war.step)
    elif war.step == "events":
        yield from random_events(war, place)
    elif war.step == "action":
        yield from action_step(war, place)
    elif war.step == "mana":
        yield from mana_check(war, place)
    elif not war.player.out:
        yield from talk_step(war, place)
    yield from _after_falls(war, place, were_in)
    if war.setup.triggers and not war.decided:
        here = f"{place}/triggers"
        yield from keeping(war, here, lambda keeper, _: keeper.fire_triggers(here))

    for interlude in war.interludes:
        interlude.waits = False
    if war.decided:
        return
    if (following := war.phase_index + 1) < len(war.house.steps):
        war.go_to_phase(following)
        return
    yield from dusk(war)
    if war.day >= war.last_day and not war.decided:
        yield from _time_is_up(war)
    if not (war.over or war.decided):
        war.day, war.interludes_played = war.day + 1, 0
        war.go_to_phase(0)


def _time_is_up(war: War) -> Scene[None]:
    yield from directions(war, f"day{war.day}/ending")
    if war.day < war.last_day:  # by an edit
        return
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
