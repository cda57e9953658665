"""The action step: one action for every camp, the thread's first."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from pbp_engine.asks import Ask, Choice, Option, Requests, Who, options
from pbp_engine.chance import Die
from pbp_engine.expressions.operations import Value
from pbp_engine.grail import strategy
from pbp_engine.grail.battle import attack
from pbp_engine.grail.camps import Power
from pbp_engine.grail.deciding import asked
from pbp_engine.grail.deeds import at_once, is_usable, outside_battle, use
from pbp_engine.grail.directing import directions
from pbp_engine.grail.events import Acted, Exposed, PowerIdle, Refused, Ruled, Tried
from pbp_engine.grail.facts import Stage, luck_of, roll_facts
from pbp_engine.grail.knowledge import learn
from pbp_engine.grail.mana import change_mana, gain_mana
from pbp_engine.grail.outcomes import befall
from pbp_engine.grail.spending import (
    PowerOffer,
    change_items,
    offer_key,
    offer_of,
    power_named_by,
    restored,
    seal_mana_offer,
    spend_seals,
)
from pbp_engine.grail.standing import apply_own_rules
from pbp_engine.grail.turns import Turn, clamped
from pbp_engine.grail.war import War
from pbp_engine.scenes import Scene, Sealed, if_given, numbered, together, with_requests

_CERTAIN = roll_facts(None, True, None, 100)


def action_step(war: War, place: str) -> Scene[None]:
    for camp in (war.player, *war.rivals_of(war.player)):
        if not camp.out and not war.decided:
            yield from _act(Turn(war, camp, place if camp.player else f"{place}/by/{camp.name}"))


def _act(turn: Turn) -> Scene[None]:
    war, camp, place = turn.war, turn.camp, turn.place
    if camp.player and war.directed:
        yield from directions(war, place)
    phase = war.phase
    actions = phase.actions or (*war.house.actions, *war.setup.actions)
    own = _day_powers(turn, "action") if camp.by_day and not phase.actions else []
    actions = (*actions, *map(offer_key, own)) if own else actions
    if not (possible := [action for action in actions if turn.can(action)]):
        return
    draw = yield from Sealed(place)
    usual, prey = strategy.choose_action(war, camp, possible, draw)
    if own:
        staged = [(turn.stage().of(p), p) for p in own if offer_key(p) in possible]
        if better := strategy.power_in_place_of(usual, staged, draw):
            usual, prey = offer_key(better), None

    action = usual
    granted: Mapping[str, int] = {}
    if (powers := _day_powers(turn)) or (camp.player and war.directed):
        choice, extras = _choice(turn, actions, possible, usual), _requests(turn, powers, usual)
        answer, granted = yield from with_requests(choice, extras)
        action = answer or usual  # no request stands alone outside a battle
    elif war.directed:
        action = yield from _choice(turn, actions, possible, usual)

    named = power_named_by(action) or action
    if _may_refuse(turn, action) and draw.chance(camp.house.refusal_chance):
        yield turn.tell(Acted(war.day, camp.name, named, phase=phase.name))
        yield turn.tell(Refused(camp.lead.name))
        return
    camp.action = action
    if not camp.plain:
        apply_own_rules(war)
    if granted:
        yield from _grant(turn, action, granted)
        if camp.out:
            return
    wish = draw.pick(turn.targets("craft")) if action == "craft" else prey and f"camp:{prey}"
    key, die = yield from _aim(turn, action, wish)
    kind, _, name = (key or "").partition(":")
    turn.target = war.camp(name) if kind == "camp" else None
    text = ""
    if action == "other":
        yield from turn.pause("other/words")
        text = yield from turn.words()
    if war.directed:
        yield turn.tell(Acted(war.day, camp.name, named, name or None, text, phase.name))

    roll = _CERTAIN if action == "rest" else (yield from _try(turn, action, die))
    if (success := bool(roll["success"])) and not name and turn.has_a_target(action):
        # The roll had failed, and was made again.
        name = ((yield from _aim(turn, action, wish, rolled=True))[0] or "").partition(":")[2]
    yield from _carry_out(turn, action, name or text, success)
    if not war.has_moments or camp.out or war.decided:
        return
    if action == "scout" and (target := turn.target) and "scouted" in target.moments:
        stage = Stage(war, target.lead, camp.lead, roll=roll)
        yield from outside_battle("scouted", place, stage, seen=camp.player)
    if "after_action" in camp.moments and not camp.out:
        stage = replace(turn.stage(action), roll=roll)
        yield from outside_battle("after_action", place, stage, turn.declared)


def _choice(turn: Turn, actions: Sequence[str], possible: list[str], usual: str) -> Choice:
    war, camp = turn.war, turn.camp

    def in_full(ask: Choice) -> Choice:
        offered = (*possible, *["raid"] * (not camp.player))
        options = tuple(_option(turn, each, each in offered) for each in actions)
        when = {"day": war.day, "phase": war.phase.name, "first": war.day == war.setup.day}
        return replace(ask, options=options, about={"camp": camp.name, **when})

    offered = options(*possible)
    return Choice(turn.place, "action", offered, default=usual, in_full=in_full, **asked(war, camp))


def _try(turn: Turn, action: str, die: Die | None) -> Scene[Mapping[str, Value]]:
    """Roll for the action, if it has a chance, and again for as long as a power says so."""
    war, camp = turn.war, turn.camp
    rerolled: set[str] = set()
    for nth in count(1):
        if die is None and camp.player and turn.roll(action, nth):
            yield from turn.pause(f"try{nth}")
            die = (yield from roll) if (roll := turn.roll(action, nth)) else None
        if (terms := turn.terms(action)) is None:
            return _CERTAIN
        if not turn.needs_a_roll(action, rate := clamped(terms)):
            die = None
        elif die is None:
            die = (yield from Sealed(numbered(f"{turn.place}/roll", nth))).die()
        face, die = (die.d100 if die else None), None
        success, luck = (
            camp.house.succeeds(face, rate) if face else rate == 100,
            luck_of(camp.house, face),
        )
        if war.directed and (face or not turn.is_certain(action)):
            yield turn.tell(Tried(action, tuple(terms), rate, face, success, luck))
        if face is None or "after_roll" not in camp.moments:
            break
        stage = replace(turn.stage(action), roll=roll_facts(face, success, luck, rate))
        place = f"{turn.place}/try{nth}"
        outcomes = yield from outside_battle("after_roll", place, stage, turn.declared, rerolled)
        if not (again := {each.skill.name for each, _ in outcomes if each.skill}):
            break
        rerolled |= again
    if camp.player and not turn.is_certain(action):
        war.books.bonuses = []
    return roll_facts(face, success, luck, rate) if war.has_moments else {"success": success}


def _aim(
    turn: Turn, action: str, wish: str | None, *, rolled: bool = False
) -> Scene[tuple[str | None, Die | None]]:
    """Ask for the action's target and public roll, if it has them, in one call at most."""
    if not turn.has_a_target(action):
        return None, None
    if turn.camp.player:
        yield from turn.pause(f"{action}/again" if rolled else action)
    elif not (turn.war.directed or turn.war.with_own_rules) and wish:
        return wish, None
    target, roll = turn.target_choice(action, wish), None if rolled else turn.roll(action)
    if target is None:
        return None, None
    die = (yield from if_given(roll)) if roll else None
    if roll and die is None:
        return (yield from together(target, roll))
    failed = die is not None and not turn.camp.house.succeeds(die.d100, turn.rate(action) or 0)
    # Whom it is aimed at may matter to a skill, even if it has failed.
    is_noticed = any("scouted" in camp.moments for camp in turn.war.camps)
    is_moot = failed and (action == "craft" or (turn.camp.plain and not is_noticed))
    return (yield from (if_given(target) if is_moot else target)), die


def _option(turn: Turn, action: str, offered: bool) -> Option:
    words = turn.words() if action == "other" else None
    then: list[Ask[Any] | None] = [turn.target_choice(action), turn.roll(action), words]
    if power := turn.power_of(action):
        about: PowerOffer | int | None = PowerOffer(power.source, power.skill)
    elif not turn.camp.player:
        about = None
    elif action == "rest":
        about = sum(term.amount for term in turn.terms(action) or ()) if turn.camp.servant else 0
    else:
        about = turn.rate(action)
    return Option(action, tuple(ask for ask in then if ask), offered, about)


def _may_refuse(turn: Turn, action: str) -> bool:
    camp = turn.camp
    return (
        camp.seals == 0 and camp.lead.sheet.unruly and camp.master is not None and action != "rest"
    )


def _day_powers(turn: Turn, timing: str = "day") -> list[Power]:
    if not (turn.camp.by_day or turn.camp.items):
        return []
    powers = [power for power in turn.war.powers(turn.camp) if timing in power.skill.timings]
    return [p for p in powers if p.skill.plain or is_usable(turn.stage().of(p), p)]


def _helps(power: Power, action: str) -> bool:
    skill, payer = power.skill, power.payer
    if "mana" in skill.kinds and payer and payer.mana < payer.cap:
        return True
    later = skill.free_text or any(effect.on for effect in skill.one_offs)
    return bool(later or at_once(power)) or any(each.action == action for each in skill.standing)


def _requests(turn: Turn, powers: list[Power], usual: str) -> Requests:
    war, camp = turn.war, turn.camp
    offers, default, spare = seal_mana_offer(camp), {}, camp.seals - war.temper(camp).seals_kept
    for power in powers:
        if (helps := _helps(power, usual)) or "action" in power.skill.kinds:
            stage = turn.stage().of(power)
            offers.append(offer := offer_of(stage, power))
            if (
                helps
                and offer.cost <= max(0, spare)
                and strategy.uses_by_day(stage, power, restored(stage, power))
            ):
                default[offer.key], spare = 1, spare - offer.cost
    about = {"camp": camp.name, "seals": camp.seals, "mana": camp.mana}
    place = f"{turn.place}/requests"
    return Requests(
        place, "requests", (*offers,), camp.seals, default=default, about=about, **asked(war, camp)
    )


def _grant(turn: Turn, action: str, granted: Mapping[str, int]) -> Scene[None]:
    asked_for = [power for power in _day_powers(turn) if offer_key(power) in granted]
    powers = [power for power in asked_for if _helps(power, action)]
    for power in (power for power in asked_for if power not in powers):
        yield turn.tell(PowerIdle(power.name))
    if times := granted.get("seal_mana"):
        yield from spend_seals(turn.camp, "mana", times)
    for power in powers:
        for nth in range(granted[offer_key(power)]):
            stage = turn.stage(action).of(power)
            is_held = power.source != "item" or power.name in turn.camp.items
            group = power.skill.group
            is_spent = group and any(each.skill.group == group for each in turn.declared)
            if is_spent or not (is_held and is_usable(stage, power)):
                yield turn.tell(PowerIdle(power.name))
            elif (yield from use(stage, power, f"{turn.place}/use{nth}")):
                turn.declared += (power,)


def _carry_out(turn: Turn, action: str, what: str, success: bool) -> Scene[None]:
    war, camp, place = turn.war, turn.camp, turn.place
    match action:
        case "scout" | "raid" if not what or war.camp(what).out:
            pass
        case "scout":
            if success:
                yield from learn(war, camp, war.camp(what))
        case "craft":
            yield from change_items(camp, what, int(success and bool(what)))
        case "rest":
            for servant in camp.servants:
                yield change_mana(servant, "rest", turn.terms("rest") or [])
        case "soul_eating":
            for servant in camp.servants:
                yield gain_mana(servant, "soul_eating", servant.cap - servant.mana)
            if not success:
                camp.exposed = True
                for rival in war.rivals_of(camp):
                    war.set_stance(camp, rival, "hostile", openly=not camp.player)
                yield Exposed(camp.name, None)
        case "raid":
            yield from attack(war, place, camp, war.camp(what), at_home=True)
        case "other":
            yield from _free_action(turn, what)
        case _ if name := power_named_by(action):
            power = turn.power_of(action)  # what was used with the action may have spent it
            if power and is_usable(stage := turn.stage(action).of(power), power):
                works = yield from use(stage, power, place)
                turn.declared += (power,) * works
            else:
                yield turn.tell(PowerIdle(name))
        case _:
            own = war.setup.actions[action]
            yield from befall(
                war, f"{place}/{action}", camp, own.success if success else own.failure
            )


def _free_action(turn: Turn, text: str) -> Scene[None]:
    camp = turn.camp
    yield from turn.pause("other/ruling")
    commands = ["for_a_seal"] if camp.seals >= camp.house.seal_prices["command"] else []
    ruling = yield from Choice(
        f"{turn.place}/other/ruling",
        "free_ruling",
        options("success", "failure", *commands),
        who=Who.GM,
        default="failure",
        about={"text": text},
    )
    if ruling == "for_a_seal":
        yield from spend_seals(camp, "command")
    yield Ruled(success=ruling != "failure")
