"""A seat's power, term by term: base powers, changes to cards, terrain, and then the total."""

from collections.abc import Iterator

from pbp_engine.domination.cards import Card
from pbp_engine.domination.conditions import InForce, amount_of, lasting_on
from pbp_engine.domination.events import PowerSum, PowerTerm
from pbp_engine.domination.table import BATTLEFIELDS, Player, Tabletop
from pbp_engine.domination.vocabulary import CardEffect

TERRAIN = (3, 1)
SEAL_POWER, SEAL_VP = 2, 2


def power_of(table: Tabletop, player: Player, lasting: list[InForce] | None = None) -> PowerSum:
    """`lasting` is what `lasting_on` gives for the seat, if the caller has that already."""
    lasting = lasting_on(table, player) if lasting is None else lasting
    cards = [card_term(table, player, slot, lasting) for slot in player.face_up]
    terms = (*_terrain(player, lasting), *cards, *_bonuses(table, player, lasting))
    total = sum([sum(term.amounts) for term in terms])
    return PowerSum(table.name(player), terms, total, player.defeated)


def terrain_of(player: Player) -> int:
    """Give the power of the seat's slots, before any effect."""
    return sum(TERRAIN[at] for at in player.terrain)


def _terrain(player: Player, lasting: list[InForce]) -> Iterator[PowerTerm]:
    if player.place not in BATTLEFIELDS or not player.terrain:
        return
    held = {at: TERRAIN[at] for at in player.terrain}
    yield PowerTerm("terrain", None, (sum(held.values()),))
    for verb in ("best_terrain_times", "terrain_times", "no_terrain") if lasting else ():
        for effect, source, *_ in (found for found in lasting if found.effect.do == verb):
            before, times = sum(held.values()), effect.amount or 0
            only_best = verb == "best_terrain_times"
            held = {s: n if only_best and s else n * times for s, n in held.items()}
            if change := sum(held.values()) - before:
                yield PowerTerm("bonus", source, (change,))


def picks(effect: CardEffect, card: Card, base: int) -> bool:
    return (
        (effect.attribute is None or effect.attribute in card.attributes)
        and (effect.least is None or base >= effect.least)
        and (effect.most is None or base <= effect.most)
    )


def base_power(table: Tabletop, player: Player, slot: str) -> int:
    grown = [amount for each, amount in player.strengthened if each == slot]
    return table.card(player, slot).power + sum(grown)


def card_term(table: Tabletop, player: Player, slot: str, lasting: list[InForce]) -> PowerTerm:
    card, base = table.card(player, slot), base_power(table, player, slot)
    amounts = [base]
    for found in lasting:
        if found.effect.do == "set_base" and picks(found.effect, card, base):
            amounts.append(amount_of(table, found) - base)
            base = sum(amounts)
    for found in lasting:
        own = found.effect.do == "this_power" and found.slot == slot
        if own or (found.effect.do == "card_power" and picks(found.effect, card, base)):
            amounts.append(amount_of(table, found))
    for found in lasting:
        if found.effect.do == "set_card_power" and picks(found.effect, card, base):
            amounts.append(amount_of(table, found) - sum(amounts))
    return PowerTerm("card", card.name, (amounts[0], *filter(None, amounts[1:])))


def _bonuses(table: Tabletop, player: Player, lasting: list[InForce]) -> Iterator[PowerTerm]:
    for found in lasting:
        amount = amount_of(table, found) if found.effect.do == "power" else 0
        if found.effect.do == "underdog":  # tied seats all take the last of their places
            below = sum(other.vp <= player.vp for other in table.in_turn) - 1
            amount = sum((found.effect.amounts or ())[below : below + 1])
        if amount:
            yield PowerTerm("bonus", found.source, (amount,))
    if player.seals_for_power:
        yield PowerTerm("seals", None, (SEAL_POWER * player.seals_for_power,))
