"""How an empty seat plays: it puts a worth in VP on each thing that it could do, and does the best.

Games replay by this and by `appraisal`, so a change to how either decides needs a new edition.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

from pbp_engine.chance import Draw
from pbp_engine.domination import appraisal, turn
from pbp_engine.domination.appraisal import Hope, Threat
from pbp_engine.domination.conditions import effects_of, lasting_on, on_cards
from pbp_engine.domination.effects import can_take_to
from pbp_engine.domination.field import (
    FIELD_VP,
    WORKSHOP_MANA,
    OrderRefused,
    fare,
    field_vp,
    has_room,
    outposts,
)
from pbp_engine.domination.power import SEAL_POWER, SEAL_VP, TERRAIN, power_of
from pbp_engine.domination.table import BATTLEFIELDS, MOST_MANA, PLACES, Player, Tabletop
from pbp_engine.domination.vocabulary import Place

# These worths in VP were checked by playing against the first edition's stand-ins.
_MANA, _SEAL, _WORKSHOP = 0.35, 4.0, 1.0
_DENIAL = 0.5
"""Taking a VP that an opponent would have had is worth this much more."""
_ARRIVAL = 0.35
"""A seat that has yet to deploy comes to a battlefield with this chance."""
_WHIM = 0.3
"""Chance adds up to this much to a place, so that players cannot count on where it will go."""
_UNSEEN_OBJECTIVE = 3
_LAST_ROUNDS = 3


class _Idea(NamedTuple):
    worth: float
    words: Sequence[str]


_DEFAULT = _Idea(0, [turn.DEFAULT])


def _objectives(table: Tabletop, place: Place) -> int:
    shown = [objective.vp for objective in table.objectives_at(place)]
    return sum(shown) or _UNSEEN_OBJECTIVE * len(table.objectives.get(place, ()))


def _time_left(table: Tabletop, player: Player) -> float:
    """What is saved is worth less as the end, or elimination, comes near."""
    if table.climax and all(other.vp >= player.vp for other in table.in_turn):
        return 0
    return min((table.campaign.last_round - table.round) / _LAST_ROUNDS, 1)


def _mana_worth(table: Tabletop, player: Player) -> float:
    return _MANA * _time_left(table, player) + 0.01


def _standing_at(table: Tabletop, player: Player, place: Place) -> tuple[Tabletop, Player]:
    twin = table.copy()
    double = twin.player(player.seat)
    double.place, double.terrain = place, ()
    return twin, double


def outpost(table: Tabletop, player: Player, draw: Draw) -> str:
    to_come = [other for other in table.in_turn if other.place is None and other is not player]

    def worth(place: Place) -> float:
        there = len(table.at(place))
        if place == "workshop":
            gain = min(WORKSHOP_MANA[there], MOST_MANA - player.mana)
            own = (found.effect for found in effects_of(table, player, "deploy"))
            vp = sum(e.amount or 0 for e in own if e.do == "vp" and "workshop" in e.if_)
            return gain * _mana_worth(table, player) + _WORKSHOP + vp
        twin, double = _standing_at(table, player, place)
        double.terrain = (there,) * (there < len(TERRAIN))
        arrivals = [Threat(appraisal.expected_power(each), False, _ARRIVAL) for each in to_come]
        return _best_fight(twin, double, place, arrivals, with_seals=False).worth

    return max(outposts(table), key=lambda place: worth(place) + _WHIM * draw.below(100) / 100)


def action(table: Tabletop, player: Player, draw: Draw) -> str:
    twin = table.copy()
    double, first = twin.player(player.seat), []
    for slot in _abilities_for_mana(table, player):
        with suppress(OrderRefused):
            if [*turn.use_ability(twin, double, slot, "action")]:
                first.append(slot)
    for idea in sorted(_ideas(twin, double), key=lambda idea: -idea.worth):
        if (order := " ".join([*first, *idea.words])) == turn.DEFAULT:
            break
        trial = table.copy()
        with suppress(OrderRefused):  # whether it is legal is for the rules to say
            for _ in turn.take_turn(trial, trial.player(player.seat), order):
                pass
            return order
    return turn.DEFAULT


def _abilities_for_mana(table: Tabletop, player: Player) -> list[str]:
    own = (slot for slot in player.cards if slot[0] == "m" and player.mana < turn.GATE)
    cards = {slot: table.card(player, slot) for slot in own if turn.is_ability(table, player, slot)}
    return [
        slot
        for slot, card in cards.items()
        if sum(effect.amount or 0 for effect in card.effects if effect.do == "mana") > card.cost
    ]


def _ideas(table: Tabletop, player: Player) -> Iterator[_Idea]:
    here, mana = player.place or "workshop", _mana_worth(table, player)
    yield (staying := _best_fight(table, player, here) if here in BATTLEFIELDS else _DEFAULT)
    yield from () if here in BATTLEFIELDS else _investments(table, player)
    if table.opponents(player):
        yield from _escapes(table, player)
        return
    for place in PLACES[PLACES.index(here) + 1 :]:
        if (price := fare(player, place)) > player.mana or not has_room(table, place):
            continue
        if place == "recon":
            yield _Idea(FIELD_VP[place] - price * mana, [place, turn.DEFAULT])
        elif not staying.worth or _objectives(table, place) + FIELD_VP[place] > 2 * staying.worth:
            twin, double = _standing_at(table, player, place)
            double.mana -= price
            worth, words = _best_fight(twin, double, place)
            yield _Idea(worth - price * mana, [place, *words])


def _investments(table: Tabletop, player: Player) -> Iterator[_Idea]:
    """List the skills that are worth laying away from a fight, since they stay in play."""
    lasting = (
        s for s in player.cards if s[0] == "s" and "residual" in table.card(player, s).traits
    )
    for found in on_cards(table, player, lasting):
        if found.effect.do == "vp" and found.slot and turn.may_use(table, player, found.slot):
            price = turn.cost_of(table, player, found.slot) * _mana_worth(table, player)
            words = [found.slot, *(f"-{slot}" for slot in player.hand[:1])]
            yield _Idea(appraisal.vp_to_come(table, found) - price, words)


def _escapes(table: Tabletop, player: Player) -> Iterator[_Idea]:
    """List the ways in which a card takes the seat out of a fight, to VP that nobody contests."""
    slots = (*player.hand, *(slot for slot in player.cards if slot[0] != "a"))
    movers = [f for f in on_cards(table, player, slots) if f.effect.do in ("move", "step")]
    empty = [p for p in PLACES[1:] if not table.at(p) and has_room(table, p)] if movers else []
    for (effect, _, _, slot), place in ((mover, place) for mover in movers for place in empty):
        if slot and can_take_to(effect, player, place) and turn.may_use(table, player, slot):
            prize = FIELD_VP[place] if place == "recon" else _objectives(table, place)
            others = (each for each in player.hand if each != slot)
            other = min(others, key=lambda each: turn.cost_of(table, player, each), default="")
            cards = [turn.DEFAULT] if turn.is_ability(table, player, slot) else [other]
            cost = turn.cost_of(table, player, slot) * _mana_worth(table, player)
            yield _Idea(prize - cost, [slot, *cards, f">{place}"])


def _best_fight(
    table: Tabletop,
    player: Player,
    place: Place,
    arrivals: Sequence[Threat] = (),
    *,
    with_seals: bool = True,
) -> _Idea:
    lasting = lasting_on(table, player)
    boost = appraisal.usual_boost(lasting)
    threats = appraisal.threats_to(table, player, boost)
    contest = 1 if threats else min(sum(each.chance for each in arrivals), 1)
    threats += (each._replace(power=each.power + boost) for each in arrivals)
    prize = (_objectives(table, place) + field_vp(table, place, contested=False)) * (1 - contest)
    prize += (_objectives(table, place) + FIELD_VP[place]) * contest
    stake = prize * (1 + _DENIAL * contest)
    mana, seal = _mana_worth(table, player), _SEAL * _time_left(table, player) + 0.01
    seals, base = player.seals * with_seals, power_of(table, player, lasting).total
    most = player.mana + turn.SEAL_MANA * bool(seals and threats)
    hopes = [*appraisal.hopes_of(table, player, lasting, prize, most)]
    third = any(found.effect.do == "more_cards" and found.effect.most is None for found in lasting)
    best = _DEFAULT
    for hope in _plays(table, player, hopes, turn.CARDS + third, most):
        for_mana = hope.mana_needed > player.mana
        price = (hope.cost - turn.SEAL_MANA * for_mana) * mana + for_mana * seal
        for count in range(seals - for_mana + 1):
            chance = appraisal.chance_to_win(base + hope.power + SEAL_POWER * count, threats)
            won = stake + hope.vp_on_win + SEAL_VP * count
            worth = chance * won + (1 - chance) * hope.vp_on_loss - price - seal * count
            if worth > best.worth:
                best = _Idea(worth, [*["mana"] * for_mana, *hope.slots, *["power"] * count])
    return best


def _plays(
    table: Tabletop, player: Player, hopes: Sequence[Hope], most_cards: int, mana: int
) -> Iterator[Hope]:
    """List the sets of cards that can be paid for, with and without each additional card."""

    def is_additional(hope: Hope) -> bool:
        effects = table.card(player, hope.slots[0]).effects
        return bool(effects) and any(e.do == "additional" and not e.if_ for e in effects)

    additional = [*filter(is_additional, hopes)]
    usual = [hope for hope in hopes if hope not in additional]
    usual = [hope for hope in usual if sum(each.beats(hope) for each in usual) < most_cards]
    plays = [one.with_(other) for one, other in combinations(usual, turn.CARDS)]
    if most_cards > turn.CARDS:
        plays += (a.with_(b).with_(c) for a, b, c in combinations(usual, most_cards))
    for extra in additional:
        plays += [play.with_(extra._replace(vp_on_win=-0.05)) for play in plays]
    return (play for play in plays if play.mana_needed <= mana)
