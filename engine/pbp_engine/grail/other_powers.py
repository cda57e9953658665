"""Effects on the powers that somebody has: locking, recharging and copying them."""

from pbp_engine.asks import Choice, Option
from pbp_engine.events import shown
from pbp_engine.grail.camps import Character, Power
from pbp_engine.grail.deciding import asked
from pbp_engine.grail.directing import directions
from pbp_engine.grail.effects import Effect
from pbp_engine.grail.events import PowerChanged
from pbp_engine.grail.facts import Stage
from pbp_engine.grail.muster import SCALABLE, is_aimed_at
from pbp_engine.grail.picks import scaled
from pbp_engine.grail.skills import Skill
from pbp_engine.grail.spending import offer_key, option_of
from pbp_engine.grail.standing import settle_rules
from pbp_engine.scenes import Scene

FOR_GOOD = 10**6


def _held_by(holder: Character) -> list[Power]:
    sheet = holder.sheet
    skills = [
        Power(holder, "master" if holder.role == "master" else "servant", skill)
        for skill in (*sheet.skills, *holder.copied)
    ]
    return skills + [Power(holder, "phantasm", skill) for skill in sheet.noble_phantasms]


def _is_open_to(stage: Stage, effect: Effect, power: Power) -> bool:
    holder, name = power.owner, power.skill.counted_as
    if effect.kind == "recharge":
        is_resting = holder.ready_on.get(name, 0) > stage.war.day
        return is_resting or name in holder.locked or bool(effect.amount and holder.used.get(name))
    if name in holder.locked:
        return False
    at_work = (each.skill for side in stage.sides or () for each in side.in_play)
    if effect.kind == "copy" and stage.sides and not any(each is power.skill for each in at_work):
        return False
    is_picked = effect.choose or effect.kind == "copy"
    return power.known or not (is_picked and stage.own.camp.player)


def within_reach(stage: Stage, effect: Effect, holder: Character) -> list[Power]:
    """List the holder's powers that the effect could work on. It spares its own unless named."""
    powers = (p for p in _held_by(holder) if effect.skill or p.skill is not stage.skill)
    return [p for p in powers if _is_open_to(stage, effect, p) and is_aimed_at(stage, effect, p)]


def _one_of(stage: Stage, effect: Effect, powers: list[Power], place: str) -> Scene[list[Power]]:
    camp, answerer = stage.own.camp, asked(stage.war, stage.own.camp)
    if camp.player:
        yield from directions(stage.war, place)
    offered = (*map(option_of, powers), *[Option("decline")] * (effect.kind == "copy"))
    about = {"camp": camp.name, "kind": effect.kind}
    key = yield from Choice(
        place, "power", offered, default=offered[0].key, about=about, **answerer
    )
    return [power for power in powers if offer_key(power) == key][:1]


def _copy_of(stage: Stage, skill: Skill, percent: int) -> Skill:
    def at_its_strength(effect: Effect) -> dict[str, object]:
        stated, amount = effect.model_dump(), effect.amount
        if percent != 100 and effect.kind in SCALABLE:
            if isinstance(amount, str):
                stated["amount"] = f"({amount})*{percent}/100"
            else:  # no effect can have an amount of nothing
                stated["amount"] = max(-9999, min(9999, scaled(amount, percent - 100, 0))) or "0+0"
        return stated

    name = f"{stage.skill.name if stage.skill else ''}・{skill.name}"[-40:]
    effects = [*map(at_its_strength, skill.effects)]
    return Skill.model_validate(
        skill.model_dump() | {"name": name, "group": None, "effects": effects}
    )


def change_powers(
    stage: Stage, effect: Effect, holder: Character, place: str, until: int | None, seen: bool
) -> Scene[None]:
    powers, owner = within_reach(stage, effect, holder), stage.own
    if powers and (effect.kind == "copy" or (effect.choose and powers[1:])):
        powers = yield from _one_of(stage, effect, powers, f"{place}/power")
    for power in powers:
        name, who = power.skill.counted_as, holder
        if effect.kind == "lock":
            holder.locked[name] = FOR_GOOD if until is None else until
        elif effect.kind == "recharge":
            holder.locked.pop(name, None)
            holder.ready_on.pop(name, None)
            holder.used[name] = max(0, holder.used.get(name, 0) - stage.amount(effect.amount))
        else:
            made = _copy_of(stage, power.skill, stage.amount(effect.amount) or 100)
            kept = [each for each in owner.copied if each.name != made.name]
            owner.copied = [*kept, made][-max(1, stage.amount(effect.times or 1)) :]
            power, who = power._replace(owner=owner, skill=made), owner
        told = PowerChanged(effect.kind, who.name, power.skill, until)
        yield shown(told, who.camp.player or (seen and power.known))
    settle_rules(stage.war)
