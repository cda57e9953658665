"""What a card can ask about a seat, and which effects are in force on one."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, get_args

from pbp_engine.domination.cards import Card, EventCard, MasterCard, Names, Objective
from pbp_engine.domination.table import Player, Tabletop
from pbp_engine.domination.vocabulary import Attribute, CardEffect, Condition, Trigger

_Holder = EventCard | Objective | MasterCard | Card


class InForce(NamedTuple):
    effect: CardEffect
    source: Names
    owner: Player
    slot: str | None
    """This is the slot of the effect's card, if it is on a card."""


def holds(table: Tabletop, player: Player, condition: Condition, slot: str | None = None) -> bool:
    """Every condition is public knowledge. The card at `slot` asks, and does not count."""
    match condition:
        case "hidden":
            return not player.revealed
        case "climax":
            return table.climax
        case "workshop" | "miyama" | "shinto" | "recon":
            return player.place == condition
        case "alone":
            return len(table.at(player.place)) == 1
        case "duel":
            return len(table.opponents(player)) == 1
        case "crowd":
            return len(table.opponents(player)) > 1
        case "second":
            return len({o.power for o in table.opponents(player) if o.power > player.power}) == 1
        case "beat":
            return any(not other.won for other in table.opponents(player))
        case "last":
            return all(other.vp > player.vp for other in table.in_turn if other is not player)
        case "leading":
            return all(other.vp <= player.vp for other in table.in_turn)
        case "scored":
            return player.gained > 0
        case "seal" | "two_seals":
            return player.seals >= (1 if condition == "seal" else 2)
        case "face_down":
            turned = any(number == table.round and s in player.face_up for s, number in player.uses)
            return player.acted and not turned
        case "matching":
            cards = [table.card(player, each) for each in player.face_up]
            shared = (all(a in card.attributes for card in cards) for a in get_args(Attribute))
            return bool(cards) and any(shared)
    attribute = condition.removeprefix("two_")
    others = (table.card(player, each) for each in player.face_up if each != slot)
    return sum(attribute in card.attributes for card in others) > (attribute != condition)


def applies(table: Tabletop, found: InForce) -> bool:
    effect, _, owner, slot = found
    if not (effect.if_ or effect.unless):
        return True
    return all(holds(table, owner, each, slot) for each in effect.if_) and not (
        any(holds(table, owner, each, slot) for each in effect.unless)
    )


def is_spared(table: Tabletop, player: Player, effect: CardEffect) -> bool:
    return bool(effect.sparing) and any(holds(table, player, each) for each in effect.sparing)


def on_cards(table: Tabletop, player: Player, slots: Iterable[str]) -> Iterator[InForce]:
    for slot in slots:
        card = table.card(player, slot)
        for effect in card.effects:
            yield InForce(effect, card.name, player, slot)


def _holders(table: Tabletop, player: Player) -> list[tuple[_Holder, str | None]]:
    """List the event, the objectives, the master and the face-up cards, each with any slot."""
    pack = table.campaign.pack
    holders: list[tuple[_Holder, str | None]] = [(pack.events[table.events[table.round - 1]], None)]
    if player.place == "miyama" or (player.place == "shinto" and table.shinto_shown):
        for key in table.objectives.get(player.place, ()):
            holders.append((pack.objectives[key], None))
    holders.append((pack.masters[player.master], None))
    for card in player.laid:
        if not card.down:
            holders.append((pack.cards[player.cards[card.slot]], card.slot))
    return holders


def effects_of(table: Tabletop, player: Player, when: Trigger) -> list[InForce]:
    return [
        InForce(effect, holder.name, player, slot)
        for holder, slot in _holders(table, player)
        for effect in holder.effects
        if effect.when == when
    ]


def lasting_on(table: Tabletop, player: Player, verb: str | None = None) -> list[InForce]:
    """Most of a simulation's time is spent here, so it builds no list that it can do without."""
    lasting = []
    for owner in (player, *table.opponents(player)):
        whom = "self" if owner is player else "opponents"
        for holder, slot in _holders(table, owner):
            for effect in holder.effects:
                if effect.to == whom and effect.when == "always" and verb in (None, effect.do):
                    found = InForce(effect, holder.name, owner, slot)
                    is_plain = not (effect.if_ or effect.unless or effect.sparing)
                    if is_plain or (applies(table, found) and not is_spared(table, player, effect)):
                        lasting.append(found)
    return lasting


def source_of(table: Tabletop, player: Player, verb: str) -> Names | None:
    """Find the source of a lasting effect that the seat is under."""
    return next((found.source for found in lasting_on(table, player, verb)), None)


def amount_of(table: Tabletop, found: InForce) -> int:
    effect, _, owner, slot = found
    match effect.per:
        case "opponent":
            times = len(table.opponents(owner))
        case "round":
            times = table.round
        case "use":
            times = sum(used == slot and number < table.round for used, number in owner.uses)
        case None:
            times = 1
    return (effect.amount or 0) * times
