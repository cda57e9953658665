"""Effects that happen once: when a power is used, or when its moment comes."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pydantic import TypeAdapter

from pbp_engine.asks import Choice, Option
from pbp_engine.books.events import Triggered
from pbp_engine.books.sheets import Entry
from pbp_engine.books.texts import fill
from pbp_engine.events import Event, Remark, Secret, shown
from pbp_engine.grail.camps import Character, Power
from pbp_engine.grail.changing import apply_changes
from pbp_engine.grail.deciding import asked
from pbp_engine.grail.directing import directions
from pbp_engine.grail.effects import ON_POWERS, Effect, Moment
from pbp_engine.grail.elimination import eliminate
from pbp_engine.grail.events import Drained, Noticed, PowerTried, PowerWorked, StateLaid
from pbp_engine.grail.facts import Stage
from pbp_engine.grail.house import Stance
from pbp_engine.grail.knowledge import change_stance, learn, learn_anything
from pbp_engine.grail.mana import gain_mana
from pbp_engine.grail.names import uses_the_move
from pbp_engine.grail.other_powers import change_powers, within_reach
from pbp_engine.grail.picks import pick_facts_in
from pbp_engine.grail.skills import Skill
from pbp_engine.grail.spending import (
    announce,
    can_pay,
    change_items,
    change_seals,
    is_restoring,
    option_of,
    pay,
    reveal,
)
from pbp_engine.grail.standing import settle_rules
from pbp_engine.message import Illegal, Message
from pbp_engine.scenes import Scene, Sealed

_OF_THE_SCENE = ("summon", "survive", "reroll_action")
_LONGEST_STATE = 9999


class Outcome(NamedTuple):
    """An outcome is an effect that only the scene can carry out, such as a summons."""

    stage: Stage
    effect: Effect


def with_luck(stage: Stage, place: str) -> Scene[Stage]:
    return replace(stage, dice_seed=str((yield from Sealed(f"{place}/luck")).below(2**62)))


def tries(
    stage: Stage, power: Power, chance: int | str | None, place: str, seen: bool
) -> Scene[bool]:
    """Make the sealed draw of what works only by chance. A secret that fails stays one."""
    if chance is None:
        return True
    rate, die = stage.amount(chance), (yield from Sealed(f"{place}/chance")).die().d100
    yield shown(PowerTried(power.name, rate, die, die <= rate), seen and power.known)
    return die <= rate


def _set(stage: Stage, effect: Effect, place: str, purpose: str) -> Scene[None]:
    yield from apply_changes(stage, effect.set, place, purpose)


def _as_laid(stage: Stage, effect: Effect) -> Effect:
    """A laid effect has the amount that it had for whoever laid it, and works for its bearer."""
    stated = effect.model_dump(exclude={"on", "chance", "days", "until", "target", "enemy"})
    for key in ("amount", "points"):
        waits = isinstance(stated[key], str) and (
            pick_facts_in(stated[key]) or uses_the_move(stated[key])
        )
        stated[key] = stated[key] if waits else max(-9999, min(9999, stage.amount(stated[key])))
    return Effect.model_validate(stated | {"if": None})


def _lay(
    stage: Stage, bearer: Character, name: str, days: int, effects: Sequence[Effect], seen: bool
) -> Iterator[Event]:
    """The state lasts for the rest of today, and for so many days more."""
    war, skill = stage.war, None
    try:
        if not bearer.own.values.get(name, Entry(turns=True)).turns:
            raise Illegal("books.is_no_state", name=f"{bearer.key}.{name}")
        if effects and stage.skill:
            laid = [_as_laid(stage, effect) for effect in effects]
            kind = {"tags": stage.skill.tags, "rank": stage.skill.rank, "timing": "always"}
            skill = bearer.laid[name] = Skill.model_validate(
                {"name": name, "effects": laid, **kind}
            )
    except Illegal as fault:
        stage.report(name, fault)
        return
    secret = war.books.states.get(name, False) or not (seen or bearer.camp.player)
    bearer.own.values[name] = Entry(value=max(1, days), turns=True, secret=secret)
    war.wearing.pop(key := f"{bearer.key}\t{name}", None)
    war.wearing |= {} if days else {key: 1}
    settle_rules(war)
    told = StateLaid(bearer.name, name, skill or war.setup.state_skills.get(name), war.day + days)
    yield shown(told, not secret)


def _last_day(stage: Stage, effect: Effect) -> int | None:
    if effect.until is not None:
        return stage.amount(effect.until)
    return None if effect.days is None else stage.war.day + stage.amount(effect.days)


def _has_work(stage: Stage, effect: Effect) -> bool:
    if not stage.has_work_for(effect):
        return False
    holder = stage.aim_of(effect) if effect.kind in ON_POWERS else None
    return holder is None or bool(within_reach(stage, effect, holder))


def _do(
    stage: Stage, power: Power, effect: Effect, aim: Character, place: str, seen: bool
) -> Scene[None]:
    war, camp, amount = stage.war, aim.camp, stage.amount(effect.amount or 1)
    match effect.kind:
        case "mana":
            if amount and (servant := aim if aim.role == "servant" else camp.servant):
                yield gain_mana(servant, "power", amount)
                if seen and not camp.player and camp is not power.camp:
                    yield Drained(servant.name, amount)
        case "seals":
            yield from change_seals(camp, amount, seen=seen and camp is not power.camp)
        case "item":
            yield from change_items(camp, effect.item or "", amount)
        case "learn":
            for nth in range(min(amount, 99)):
                if camp is power.camp:
                    yield from learn_anything(war, f"{place}/{nth}", camp, effect.what)
                else:
                    yield from learn(war, power.camp, camp, effect.what)
        case "set":
            purpose = power.name if seen and power.known else ""
            yield from _set(replace(stage, own=aim), effect, place, purpose)
        case "say":
            yield shown(Triggered(None, fill(effect.text, stage.lookup)), seen)
        case "lock" | "recharge" | "copy":
            yield from change_powers(stage, effect, aim, place, _last_day(stage, effect), seen)
        case "stance" if camp is not power.camp:
            stance = TypeAdapter(Stance).validate_python(effect.what)
            yield from change_stance(war, power.camp, camp, stance, until=_last_day(stage, effect))
        case "fall":
            yield from eliminate(war, place, aim, "power", seen=seen or camp.player)


def perform(
    stage: Stage, power: Power, effects: Sequence[Effect], place: str, seen: bool
) -> Scene[list[Outcome]]:
    outcomes = []
    lasting: dict[tuple[Character, str], tuple[int, list[Effect]]] = {}
    if effects and stage.dice_seed is None:
        stage = yield from with_luck(stage, place)
    for index, effect in enumerate(effects):
        aim, here = stage.aim_of(effect), f"{place}/{index}"
        if aim is None or aim.camp.out or not stage.has_work_for(effect):
            continue
        if not (yield from tries(stage, power, effect.chance, here, seen)):
            continue
        if power.camp.player or (aim.camp.player and effect.kind == "stance"):
            for camp in (each for each in (power.camp, aim.camp) if each.hidden):
                stage.war.player.find(camp)
                yield Noticed(camp.name)
        if effect.lasts:
            until = _last_day(stage, effect) or 0
            key = aim, effect.state or power.name
            longest, laid = lasting.get(key, (until, []))
            lasting[key] = max(longest, until), laid + [effect] * (effect.kind != "state")
        elif effect.kind in _OF_THE_SCENE:
            outcomes.append(Outcome(stage, effect))
        else:
            yield from _do(stage, power, effect, aim, here, seen)
    for (bearer, name), (until, laid) in lasting.items():
        if (days := min(until - stage.war.day, _LONGEST_STATE)) >= 0:
            yield from _lay(stage, bearer, name, days, laid, seen)
    return outcomes


def at_once(power: Power) -> list[Effect]:
    """List what happens as soon as a power is used."""
    return [
        e
        for e in power.skill.one_offs
        if e.on in (None, power.skill.timing) and not is_restoring(e)
    ]


def use(stage: Stage, power: Power, place: str) -> Scene[bool]:
    """Use a power outside a battle. Say whether it has worked."""
    place, seen = f"{place}/{power.name}", power.camp.player
    yield announce(stage, power, seen=False)
    if not power.skill.plain:
        stage = yield from with_luck(stage, place)
    works = yield from tries(stage, power, power.skill.chance, place, seen)
    yield from pay(stage, power, place, seen=False, works=works)
    if works and power.skill.free_text:
        text = power.skill.text
        yield Secret(Remark(Message("grail.skill_to_rule_on", skill=power.name, text=text)))
    elif works:
        yield from perform(stage, power, at_once(power), place, seen)
    return works


def is_usable(stage: Stage, power: Power) -> bool:
    skill = power.skill
    return skill.plain or (stage.may_hold(skill.condition) and can_pay(stage, power))


def _consents(stage: Stage, power: Power, place: str) -> Scene[bool]:
    """What is limited is spent only if its owner says so."""
    if power.common or not (power.skill.limited or power.source == "item"):
        return True
    answerer = asked(stage.war, power.camp)
    if not answerer["presumed"]:
        yield from directions(stage.war, place)
    use = option_of(power)
    about = {"camp": power.camp.name}
    ask = Choice(
        place, "trigger", (use, Option("decline")), default=use.key, about=about, **answerer
    )
    return (yield from ask) == use.key and not power.camp.out and can_pay(stage, power)


def at_moment(
    moment: Moment,
    place: str,
    powers: Sequence[Power],
    stage_of: Callable[[Power], Stage],
    seen: bool,
) -> Scene[list[Outcome]]:
    """Set off what these powers do at this moment. What everybody has goes first.

    A power that is in force does so for nothing. One whose timing is the moment is used for it.
    """
    outcomes, groups = [], set()
    for nth, power in enumerate(sorted(powers, key=lambda power: not power.common)):
        skill, is_used = power.skill, power.skill.timing == moment
        effects = [e for e in skill.one_offs if (e.on or skill.timing) == moment]
        if not effects or power.camp.out or (skill.group and is_used and skill.group in groups):
            continue
        here = f"{place}/{moment}/{power.owner.key}/{skill.name}"
        here += str(nth) * (power.source in ("item", "state"))
        stage = yield from with_luck(stage_of(power), here)
        was_declared = not is_used and skill.timing != "always"
        if not (was_declared or (stage.holds(skill.condition) and can_pay(stage, power))):
            continue
        if not any(_has_work(stage, effect) for effect in effects):
            continue
        if is_used and not (yield from _consents(stage, power, here)):
            continue
        visible, is_new = seen or power.camp.player, not power.known
        drawn_before = was_declared or (stage.sides and not is_used)
        works = drawn_before or (yield from tries(stage, power, skill.chance, here, visible))
        if works:
            visible &= power.known or power.source != "state"
            reveal(stage, power, seen=visible)
            yield shown(PowerWorked(power.owner.name, skill, is_new), visible)
        if is_used:
            groups.add(skill.group)
            yield from pay(stage, power, here, seen=seen, works=bool(works))
            effects = [effect for effect in effects if not is_restoring(effect)]
        if works:
            outcomes += yield from perform(stage, power, effects, here, visible)
    return outcomes


def outside_battle(
    moment: Moment,
    place: str,
    stage: Stage,
    declared: Sequence[Power] = (),
    but: Collection[str] = (),
    *,
    seen: bool = False,
) -> Scene[list[Outcome]]:
    """Set off the powers of the stage's camp, `but` for those with these names."""
    camp = stage.own.camp
    timed = (power for power in stage.war.powers(camp) if power.skill.timing == moment)
    powers = [power for power in (*camp.always, *declared, *timed) if power.name not in but]
    return (yield from at_moment(moment, place, powers, stage.of, seen))
