"""The action step: one action for every camp, the thread's first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from typing import Any

from pbp_engine.asks import Ask, Choice, Option, Requests, Roll, Text, Who, options
from pbp_engine.chance import Die
from pbp_engine.events import Event, Secret
from pbp_engine.grail import strategy
from pbp_engine.grail.battle import attack
from pbp_engine.grail.camps import Camp, Power
from pbp_engine.grail.deciding import asked
from pbp_engine.grail.deeds import at_once, is_usable, outside_battle, use
from pbp_engine.grail.directing import directions
from pbp_engine.grail.events import Acted, Exposed, PowerIdle, Refused, Ruled, Tried
from pbp_engine.grail.facts import Stage, luck_of, roll_facts, total
from pbp_engine.grail.knowledge import learn, worth_scouting
from pbp_engine.grail.mana import MAG, change_mana, gain_mana, worked
from pbp_engine.grail.odds import Term
from pbp_engine.grail.outcomes import befall
from pbp_engine.grail.spending import (
    change_items,
    key_of,
    offer_of,
    restored,
    seal_mana_offer,
    spend_seals,
)
from pbp_engine.grail.war import War
from pbp_engine.scenes import Scene, Sealed, if_given, together, with_requests

_WITH_A_TARGET = ("scout", "raid", "craft")


def _clamped(terms: list[Term]) -> int:
    return max(0, min(100, sum([term.amount for term in terms])))


@dataclass
class _Turn:
    war: War
    camp: Camp
    place: str
    declared: tuple[Power, ...] = ()
    target: Camp | None = None

    def tell(self, event: Event) -> Event:
        return event if self.camp.player else Secret(event)

    def pause(self, name: str) -> Scene[None]:
        if self.camp.player:
            yield from directions(self.war, f"{self.place}/{name}")

    def stage(self, action: str | None = None) -> Stage:
        enemy = self.target.lead if self.target and self.target.members else None
        return Stage(self.war, self.camp.lead, enemy, action=action)

    def _base(self, action: str) -> Term | None:
        war, house, lead = self.war, self.camp.house, self.camp.members[0]
        if action == "craft" and house.craft_chance is None:
            mag = max([member.stats[MAG] for member in self.camp.members])
            return Term("craft", mag * house.craft_per_mag, parts=(mag, house.craft_per_mag))
        if action in ("craft", "scout"):
            rule = house.craft_chance if action == "craft" else house.scout_chance
            return Term("base", worked(war, lead, rule or 0))
        if action == "rest":
            return Term("rest", worked(war, lead, house.rest_mana))
        if action == "soul_eating":
            return Term("base", 100 - worked(war, lead, house.soul_eating_exposure))
        own = war.setup.actions.get(action)
        return Term("base", worked(war, lead, own.chance)) if own else None

    def is_certain(self, action: str) -> bool:
        own = self.war.setup.actions.get(action)
        return action == "rest" or (own is not None and own.chance == 100)

    def terms(self, action: str) -> list[Term] | None:
        """List the terms of an action's chance, or of a rest's mana. Others have none."""
        if (base := self._base(action)) is None:
            return None
        terms, war, camp, target = [base], self.war, self.camp, self.target
        enemy = target.lead if target and target.members else None
        for power in (*camp.always, *self.declared):
            if "action" in power.skill.kinds and (n := total(war, power, "action", action, enemy)):
                terms.append(Term("skill", n, power.label))
        for power in target.always if target else ():
            if "action" in power.skill.kinds and (
                n := total(war, power, "action", action, camp.lead, against=True)
            ):
                terms.append(Term("skill", n, power.name if power.known else None))
        if camp.player and not self.is_certain(action):
            terms += [Term("skill", amount, reason) for amount, reason in war.books.bonuses]
        return terms

    def rate(self, action: str) -> int | None:
        terms = None if action == "rest" else self.terms(action)
        return None if terms is None else _clamped(terms)

    def needs_a_roll(self, action: str, rate: int) -> bool:
        return 0 < rate < 100 or (
            self.camp.house.needs_a_roll(rate) and not self.is_certain(action)
        )

    def roll(self, action: str, nth: int = 1) -> Roll | None:
        """All actions share one place, so that undoing one to pick another is no reroll."""
        rate = self.rate(action) if self.camp.player else None
        if rate is None or not self.needs_a_roll(action, rate):
            return None
        place = f"{self.place}/roll{nth if nth > 1 else ''}"
        return Roll(place, "chance", about={"action": action, "rate": rate})

    def can(self, action: str) -> bool:
        if action == "scout":
            return bool(worth_scouting(self.war, self.camp))
        if action == "raid":
            return bool(self.war.known_to(self.camp))
        if action == "craft":
            return bool(self.war.setup.craftable)
        if action == "soul_eating":
            return self.camp.servant is not None
        return self.camp.player or action != "other"

    def targets(self, action: str) -> list[str]:
        war, camp = self.war, self.camp
        if action == "craft":
            return [f"item:{name}" for name in war.setup.craftable]
        camps = worth_scouting(war, camp) if action == "scout" else war.known_to(camp)
        if action == "raid" and war.directed and not camp.player:  # the GM can send it anywhere
            camps += [rival for rival in war.rivals_of(camp) if rival not in camps]
        return [f"camp:{rival.name}" for rival in camps]

    def target_choice(self, action: str, default: str | None = None) -> Choice | None:
        if action not in _WITH_A_TARGET or not (keys := self.targets(action)):
            return None
        if action == "craft" and self.camp.player:
            offered = tuple(Option(key, about=self.war.setup.items[key[5:]]) for key in keys)
        else:
            offered = _plain_options(*keys)
        return Choice(
            f"{self.place}/{action}/target",
            f"{action}_target",
            offered,
            default=default if default in keys else keys[0],
            **asked(self.war, self.camp),
        )

    def words(self) -> Text:
        return Text(f"{self.place}/other/words", "free_action", default="")


def action_step(war: War, place: str) -> Scene[None]:
    for camp in (war.player, *war.rivals_of(war.player)):
        if not camp.out and not war.decided:
            yield from _act(_Turn(war, camp, place if camp.player else f"{place}/by/{camp.name}"))


def _act(turn: _Turn) -> Scene[None]:
    war, camp, place = turn.war, turn.camp, turn.place
    if camp.player and war.directed:
        yield from directions(war, place)
    phase = war.phase
    actions = phase.actions or (*war.house.actions, *war.setup.actions)
    if not (possible := [action for action in actions if turn.can(action)]):
        return
    draw = yield from Sealed(place)
    usual, prey = strategy.choose_action(war, camp, possible, draw)

    action = usual
    granted: Mapping[str, int] = {}
    if (powers := _day_powers(turn)) or (camp.player and war.directed):
        choice, extras = _choice(turn, actions, possible, usual), _requests(turn, powers, usual)
        answer, granted = yield from with_requests(choice, extras)
        action = answer or usual  # no request stands alone outside a battle
    elif war.directed:
        action = yield from _choice(turn, actions, possible, usual)

    if _may_refuse(turn, action) and draw.chance(camp.house.refusal_chance):
        yield turn.tell(Acted(war.day, camp.name, action, phase=phase.name))
        yield turn.tell(Refused(camp.lead.name))
        return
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
        yield turn.tell(Acted(war.day, camp.name, action, name or None, text, phase.name))

    success = True if action == "rest" else (yield from _try(turn, action, die))
    if success and action in _WITH_A_TARGET and not name:  # the roll had failed, and was made again
        name = ((yield from _aim(turn, action, wish, rolled=True))[0] or "").partition(":")[2]
    yield from _carry_out(turn, action, name or text, success)
    if "after_action" in camp.moments and not (camp.out or war.decided):
        stage = replace(turn.stage(action), roll=roll_facts(None, success, None))
        yield from outside_battle("after_action", place, stage, turn.declared)


def _choice(turn: _Turn, actions: Sequence[str], possible: list[str], usual: str) -> Choice:
    war, camp = turn.war, turn.camp

    def in_full(ask: Choice) -> Choice:
        offered = (*possible, *["raid"] * (not camp.player))
        options = tuple(_option(turn, each, each in offered) for each in actions)
        when = {"day": war.day, "phase": war.phase.name, "first": war.day == war.setup.day}
        return replace(ask, options=options, about={"camp": camp.name, **when})

    offered = _plain_options(*possible)
    return Choice(turn.place, "action", offered, default=usual, in_full=in_full, **asked(war, camp))


def _try(turn: _Turn, action: str, die: Die | None) -> Scene[bool]:
    """Roll for the action, if it has a chance, and again for as long as a power says so."""
    war, camp = turn.war, turn.camp
    rerolled: set[str] = set()
    for nth in count(1):
        if die is None and camp.player and turn.roll(action, nth):
            yield from turn.pause(f"try{nth}")
            die = (yield from roll) if (roll := turn.roll(action, nth)) else None
        if (terms := turn.terms(action)) is None:
            return True
        if not turn.needs_a_roll(action, rate := _clamped(terms)):
            die = None
        elif die is None:
            die = (yield from Sealed(f"{turn.place}/roll{nth if nth > 1 else ''}")).die()
        face, die = (die.d100 if die else None), None
        success, luck = (
            camp.house.succeeds(face, rate) if face else rate == 100,
            luck_of(camp.house, face),
        )
        if war.directed and (face or not turn.is_certain(action)):
            yield turn.tell(Tried(action, tuple(terms), rate, face, success, luck))
        if face is None or "after_roll" not in camp.moments:
            break
        stage = replace(turn.stage(action), roll=roll_facts(face, success, luck))
        place = f"{turn.place}/try{nth}"
        outcomes = yield from outside_battle("after_roll", place, stage, turn.declared, rerolled)
        if not (again := {each.skill.name for each, _ in outcomes if each.skill}):
            break
        rerolled |= again
    if camp.player and not turn.is_certain(action):
        war.books.bonuses = []
    return success


def _aim(
    turn: _Turn, action: str, wish: str | None, *, rolled: bool = False
) -> Scene[tuple[str | None, Die | None]]:
    """Ask for the action's target and public roll, if it has them, in one call at most."""
    if action not in _WITH_A_TARGET:
        return None, None
    if turn.camp.player:
        yield from turn.pause(f"{action}/again" if rolled else action)
    elif not turn.war.directed and wish:
        return wish, None
    target, roll = turn.target_choice(action, wish), None if rolled else turn.roll(action)
    if target is None:
        return None, None
    die = (yield from if_given(roll)) if roll else None
    if roll and die is None:
        return (yield from together(target, roll))
    failed = die is not None and not turn.camp.house.succeeds(die.d100, turn.rate(action) or 0)
    # Whom it is aimed at may matter to a skill, even if it has failed.
    is_moot = failed and (turn.camp.plain or action == "craft")
    return (yield from (if_given(target) if is_moot else target)), die


_plain_options = lru_cache(maxsize=256)(options)


def _option(turn: _Turn, action: str, offered: bool) -> Option:
    words = turn.words() if action == "other" else None
    then: list[Ask[Any] | None] = [turn.target_choice(action), turn.roll(action), words]
    if not turn.camp.player:
        about: int | None = None
    elif action == "rest":
        about = sum(term.amount for term in turn.terms(action) or ()) if turn.camp.servant else 0
    else:
        about = turn.rate(action)
    return Option(action, tuple(ask for ask in then if ask), offered, about)


def _may_refuse(turn: _Turn, action: str) -> bool:
    camp = turn.camp
    return (
        camp.seals == 0 and camp.lead.sheet.unruly and camp.master is not None and action != "rest"
    )


def _day_powers(turn: _Turn) -> list[Power]:
    if not (turn.camp.by_day or turn.camp.items):
        return []
    powers = [power for power in turn.war.powers(turn.camp) if power.skill.timing == "day"]
    return [p for p in powers if p.skill.plain or is_usable(turn.stage().of(p), p)]


def _helps(turn: _Turn, power: Power, action: str) -> bool:
    skill, payer = power.skill, power.payer
    if "mana" in skill.kinds and payer and payer.mana < payer.cap:
        return True
    later = any(effect.on for effect in skill.one_offs)
    return bool(later or at_once(power)) or any(each.action == action for each in skill.standing)


def _requests(turn: _Turn, powers: list[Power], usual: str) -> Requests:
    war, camp = turn.war, turn.camp
    offers, default, spare = seal_mana_offer(camp), {}, camp.seals - war.temper(camp).seals_kept
    for power in powers:
        if (helps := _helps(turn, power, usual)) or "action" in power.skill.kinds:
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


def _grant(turn: _Turn, action: str, granted: Mapping[str, int]) -> Scene[None]:
    asked_for = [power for power in _day_powers(turn) if key_of(power) in granted]
    powers = [power for power in asked_for if _helps(turn, power, action)]
    for power in (power for power in asked_for if power not in powers):
        yield turn.tell(PowerIdle(power.name))
    if times := granted.get("seal_mana"):
        yield from spend_seals(turn.camp, "mana", times)
    for power in powers:
        for nth in range(granted[key_of(power)]):
            stage = turn.stage(action).of(power)
            is_held = power.source != "item" or power.name in turn.camp.items
            if not (is_held and is_usable(stage, power)):
                yield turn.tell(PowerIdle(power.name))
            elif (yield from use(stage, power, f"{turn.place}/use{nth}")):
                turn.declared += (power,)


def _carry_out(turn: _Turn, action: str, what: str, success: bool) -> Scene[None]:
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
                for rival in war.rivals_of(camp):
                    war.set_stance(camp, rival, "hostile", openly=not camp.player)
                yield Exposed(camp.name, None)
        case "raid":
            yield from attack(war, place, camp, war.camp(what), at_home=True)
        case "other":
            yield from _free_action(turn, what)
        case _:
            own = war.setup.actions[action]
            yield from befall(
                war, f"{place}/{action}", camp, own.success if success else own.failure
            )


def _free_action(turn: _Turn, text: str) -> Scene[None]:
    camp = turn.camp
    yield from turn.pause("other/ruling")
    commands = ["for_a_seal"] * (camp.seals >= camp.house.seal_prices["command"])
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
