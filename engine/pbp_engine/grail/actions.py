"""The action step: one action for every camp, the thread's first."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from pbp_engine.asks import Ask, Choice, Option, Requests, Roll, Text, Who, options
from pbp_engine.chance import Die
from pbp_engine.events import Event, shown
from pbp_engine.grail import strategy
from pbp_engine.grail.battle import battle
from pbp_engine.grail.deciding import asked
from pbp_engine.grail.events import Acted, Exposed, PowerIdle, Refused, Ruled, Tried
from pbp_engine.grail.knowledge import learn, worth_scouting
from pbp_engine.grail.mana import MAG, change_mana, figure, gain_mana
from pbp_engine.grail.odds import Term
from pbp_engine.grail.outcomes import befall, gain_item
from pbp_engine.grail.spending import key_of, offer_of, seal_mana_offer, spend_seals, use_power
from pbp_engine.grail.war import Camp, Power, War
from pbp_engine.scenes import Scene, Sealed, if_given, together, with_requests


def _clamped(terms: list[Term]) -> int:
    return max(0, min(100, sum([term.amount for term in terms])))


@dataclass
class _Turn:
    war: War
    camp: Camp
    place: str
    declared: tuple[Power, ...] = ()

    def tell(self, event: Event) -> Event:
        return shown(event, self.camp.player)

    def terms(self, action: str) -> list[Term] | None:
        """List the terms of an action's chance, or of a rest's mana. Others have none."""
        war, house = self.war, self.war.house
        if action == "craft":
            mag = max(figure(war, self.camp, role).stats[MAG] for role in ("master", "servant"))
            base = Term("craft", mag * house.craft_per_mag, parts=(mag, house.craft_per_mag))
        elif action == "scout":
            base = Term("base", house.scout_chance)
        elif action == "rest":
            base = Term("rest", house.rest_mana)
        elif action == "soul_eating":
            base = Term("base", 100 - house.soul_eating_exposure)
        elif action in war.setup.actions:
            base = Term("base", war.setup.actions[action].chance)
        else:
            return None
        terms = [base]
        for _, _, skill in (*self.camp.always, *self.declared):
            if amount := skill.amount("action", action):
                terms.append(Term("skill", amount, skill.name))
        return terms

    def rate(self, action: str) -> int | None:
        terms = None if action == "rest" else self.terms(action)
        return None if terms is None else _clamped(terms)

    def roll(self, action: str) -> Roll | None:
        """All actions share one place, so that undoing one to pick another is no reroll."""
        rate = self.rate(action) if self.camp.player else None
        if rate is None or not 0 < rate < 100:
            return None
        return Roll(f"{self.place}/roll", "chance", about={"action": action, "rate": rate})

    def can(self, action: str) -> bool:
        if action == "scout":
            return bool(worth_scouting(self.war, self.camp))
        if action == "raid":
            return bool(self.war.known_to(self.camp))
        if action == "craft":
            return bool(self.war.setup.craftable)
        return self.camp.player or action != "other"

    def targets(self, action: str) -> list[str] | None:
        war = self.war
        match action:
            case "scout":
                return [f"camp:{rival.name}" for rival in worth_scouting(war, self.camp)]
            case "raid":
                return [f"camp:{rival.name}" for rival in war.known_to(self.camp)]
            case "craft":
                return [f"item:{name}" for name in war.setup.craftable]
        return None

    def target(self, action: str, default: str | None = None) -> Choice | None:
        if not (keys := self.targets(action)):
            return None
        items = self.war.setup.items
        offered = tuple(Option(key, about=items.get(key.removeprefix("item:"))) for key in keys)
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
    actions = [*war.house.actions, *war.setup.actions]
    possible = [action for action in actions if turn.can(action)]
    draw = yield from Sealed(place)
    usual, prey = strategy.choose_action(war, camp, possible, draw)

    def with_follow_ups(ask: Choice) -> Choice:
        return replace(ask, options=tuple(_option(turn, a, a in possible) for a in actions))

    choice = Choice(
        place,
        "action",
        _plain_options(*possible),
        default=usual,
        about={"day": war.day, "camp": camp.name},
        in_full=with_follow_ups if camp.player else None,
        **asked(war, camp),
    )
    granted: Mapping[str, int] = {}
    if camp.player or _day_powers(turn):
        answer, granted = yield from with_requests(choice, _requests(turn, usual))
        action = answer or usual  # no request stands alone outside a battle
    else:
        action = yield from choice

    if _may_refuse(turn, action) and draw.chance(war.house.refusal_chance):
        yield turn.tell(Acted(war.day, camp.name, action))
        yield turn.tell(Refused(camp.sheet.servant.name))
        return
    if granted:
        yield from _grant(turn, action, granted)
    wish = draw.pick(turn.targets("craft") or []) if action == "craft" else f"camp:{prey}"
    key, die = yield from _aim(turn, action, wish)
    name = key.partition(":")[2] if key else None
    text = (yield from turn.words()) if action == "other" else ""
    yield turn.tell(Acted(war.day, camp.name, action, name, text))

    success = True
    if action != "rest" and (terms := turn.terms(action)):
        rate = _clamped(terms)
        if 0 < rate < 100:
            die = die or (yield from Sealed(f"{place}/roll")).die()
        success = die.d100 <= rate if die else rate == 100
        if die or action not in war.setup.actions:
            yield turn.tell(Tried(action, tuple(terms), rate, die.d100 if die else None, success))
    yield from _carry_out(turn, action, name or text, success)


def _aim(turn: _Turn, action: str, wish: str) -> Scene[tuple[str | None, Die | None]]:
    """Ask for the action's target and public roll, if it has them, in one call at most."""
    target, roll = turn.target(action, wish), turn.roll(action)
    if target is None:
        return None, ((yield from roll) if roll else None)
    die = (yield from if_given(roll)) if roll else None
    if roll and die is None:
        return (yield from together(target, roll))
    failed = die is not None and die.d100 > (turn.rate(action) or 0)
    return (yield from (if_given(target) if failed else target)), die


_plain_options = lru_cache(maxsize=64)(options)


def _option(turn: _Turn, action: str, offered: bool) -> Option:
    words = turn.words() if action == "other" else None
    then: list[Ask[Any] | None] = [turn.target(action), turn.roll(action), words]
    if action == "rest":
        about: int | None = sum(term.amount for term in turn.terms(action) or ())
    else:
        about = turn.rate(action)
    return Option(action, tuple(ask for ask in then if ask), offered, about)


def _may_refuse(turn: _Turn, action: str) -> bool:
    return turn.camp.sheet.servant.unruly and turn.camp.seals == 0 and action != "rest"


def _day_powers(turn: _Turn) -> list[Power]:
    return [power for power in turn.war.powers(turn.camp) if power.skill.timing == "day"]


def _helps(turn: _Turn, power: Power, action: str) -> bool:
    restores = "mana" in power.skill.kinds and turn.camp.mana < turn.war.cap(turn.camp)
    return restores or power.skill.amount("action", action) != 0


def _requests(turn: _Turn, usual: str) -> Requests:
    war, camp = turn.war, turn.camp
    powers = [p for p in _day_powers(turn) if "action" in p.skill.kinds or _helps(turn, p, usual)]
    offers = (*seal_mana_offer(war, camp), *(offer_of(power) for power in powers))
    default = {
        key_of(power): 1
        for power in powers
        if _helps(turn, power, usual) and camp.mana + power.skill.amount("mana") <= war.cap(camp)
    }
    about = {"camp": camp.name, "seals": camp.seals, "mana": camp.mana}
    place = f"{turn.place}/requests"
    return Requests(
        place, "requests", offers, camp.seals, default=default, about=about, **asked(war, camp)
    )


def _grant(turn: _Turn, action: str, granted: Mapping[str, int]) -> Scene[None]:
    asked_for = [power for power in _day_powers(turn) if key_of(power) in granted]
    powers = [power for power in asked_for if _helps(turn, power, action)]
    for power in (power for power in asked_for if power not in powers):
        yield turn.tell(PowerIdle(power.name))
    if count := granted.get("seal_mana"):
        yield from spend_seals(turn.war, turn.camp, "mana", count)
    for power in powers:
        yield from use_power(turn.war, power)
    turn.declared = tuple(powers)


def _carry_out(turn: _Turn, action: str, what: str, success: bool) -> Scene[None]:
    war, camp, place = turn.war, turn.camp, turn.place
    match action:
        case "scout":
            if success:
                yield from learn(war, camp, war.camp(what))
        case "craft":
            if success:
                yield from gain_item(camp, what)
        case "rest":
            yield from change_mana(war, camp, "rest", turn.terms("rest") or [])
        case "soul_eating":
            yield from gain_mana(war, camp, "soul_eating", war.cap(camp) - camp.mana)
            if not success:
                for rival in war.rivals_of(camp):
                    war.set_stance(camp, rival, "hostile")
                yield Exposed(camp.name, None)
        case "raid":
            yield from battle(war, place, camp, war.camp(what), at_home=True)
        case "other":
            yield from _free_action(turn, what)
        case _:
            own = war.setup.actions[action]
            yield from befall(
                war, f"{place}/{action}", camp, own.success if success else own.failure
            )


def _free_action(turn: _Turn, text: str) -> Scene[None]:
    rulings = options("success", "failure", *(["for_a_seal"] if turn.camp.seals else []))
    ruling = yield from Choice(
        f"{turn.place}/other/ruling",
        "free_ruling",
        rulings,
        who=Who.GM,
        default="failure",
        about={"text": text},
    )
    if ruling == "for_a_seal":
        yield from spend_seals(turn.war, turn.camp, "command")
    yield Ruled(success=ruling != "failure")
