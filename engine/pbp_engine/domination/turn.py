"""One seat's turn in the action phase.

An order is words, carried out as they come: `mana` or `power` spends a seal, a place is the move,
a slot is a card or an ability, `-slot` is a card face down, and `>place` is where a card is to take
its seat, or the move if none can. The cards are all played where the first of them stands.
`facing=2,5` makes the order good only while the seat has no opponents but those.
"""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import Literal

from pbp_engine.domination import effects
from pbp_engine.domination.cards import Card
from pbp_engine.domination.conditions import amount_of, applies, holds, lasting_on, on_cards
from pbp_engine.domination.effects import Events
from pbp_engine.domination.events import AbilityUsed, HandShown, Played, PowerAnnounced, SealSpent
from pbp_engine.domination.field import OrderRefused, check_walk, fare
from pbp_engine.domination.power import base_power, power_of
from pbp_engine.domination.table import BATTLEFIELDS, PLACES, Laid, Player, Tabletop
from pbp_engine.domination.vocabulary import Place

DEFAULT = "default"
NO_CARD = "a99"
"""This stands for a card that the seat lacks, so its order fails as any wrong card would."""
FACING = "facing="
GATE, SEAL_MANA, CARDS = 8, 4, 2

_SLOT = re.compile(r"-?[asm][0-9]+")
_BY_NAME = {str(place): place for place in PLACES}


def is_ability(table: Tabletop, player: Player, word: str) -> bool:
    return word in player.cards and table.card(player, word).kind == "ability"


def cost_of(table: Tabletop, player: Player, slot: str) -> int:
    if not (card := table.card(player, slot)).effects:
        return card.cost
    changes = (f for f in on_cards(table, player, [slot]) if f.effect.do == "cost")
    change = sum(amount_of(table, found) for found in changes if applies(table, found))
    return max(card.cost + change, 0)


def is_at_hand(player: Player, slot: str) -> bool:
    if slot.startswith("a"):
        return slot in player.hand
    away = (*player.gone, *player.spent, *(card.slot for card in player.laid))
    return slot in player.cards and slot not in away


def mana_gate(card: Card, cost: int) -> int:
    """Give the mana that a seat must hold to play the card at this cost."""
    return GATE if card.kind == "skill" and cost > 0 and "no_gate" not in card.traits else 0


def may_use(table: Tabletop, player: Player, slot: str, times: int = 1) -> bool:
    """Say whether the card may be played face up, whatever else is played with it."""
    if not is_at_hand(player, slot):
        return False
    card, cost = table.card(player, slot), cost_of(table, player, slot)
    if cost > player.mana:
        return False
    most = card.times_in_climax if table.climax and card.times_in_climax else card.times
    bans = lasting_on(table, player, "ban") if card.traits else ()
    return (
        player.uses.count((slot, table.round)) + times <= (1 if slot.startswith("a") else most)
        and player.mana >= mana_gate(card, cost)
        and player.tokens >= card.tokens * times
        and not (bans and any(found.effect.trait in card.traits for found in bans))
        and (not card.needs or all(holds(table, player, each, slot) for each in card.needs))
    )


def _payable_pairs(table: Tabletop, player: Player) -> list[tuple[str, ...]]:
    """List pairs of attacks in the hand, the cheapest first, and of those the strongest."""
    costs = {s: cost_of(table, player, s) for s in player.hand if may_use(table, player, s)}
    cheapest = sorted(costs, key=lambda slot: (costs[slot], -base_power(table, player, slot), slot))
    pairs = combinations(cheapest, min(CARDS, len(player.hand)))
    return [pair for pair in pairs if sum(costs[slot] for slot in pair) <= player.mana]


def default_order(table: Tabletop, player: Player) -> list[str]:
    """The default is the two cheapest attacks, face down where that is allowed."""
    if player.place in BATTLEFIELDS and (pairs := _payable_pairs(table, player)):
        return list(pairs[0])
    cheapest = sorted(player.hand, key=lambda slot: (cost_of(table, player, slot), slot))
    return [f"-{slot}" for slot in cheapest[:CARDS]]


def facing(table: Tabletop, player: Player) -> str:
    return FACING + ",".join(str(other.seat) for other in table.opponents(player))


def _plain_fault(words: Sequence[str], cards: Sequence[str], seals: int, fights: bool) -> str:
    """Name a fault of a refused order that anybody can see in it, or else blame its cards."""
    faults = {
        "no_seal": sum(word in ("mana", "power") for word in words) > seals,
        "face_down": fights and any(card[0] == "-" for card in cards),
    }
    return next((fault for fault, found in faults.items() if found), "cards")


def take_turn(table: Tabletop, player: Player, order: str) -> Events:
    """A turn may raise `OrderRefused` part way, so an order is first tried on a copy."""
    words = [word for word in order.split() if word != player.place]  # where it is already
    if FACING in order and words.pop() != facing(table, player):
        raise OrderRefused("new_opponent")
    cards = [w for w in words if _SLOT.fullmatch(w) and not is_ability(table, player, w)]
    walks = [word for word in words if word in _BY_NAME]
    rides = [_BY_NAME[word[1:]] for word in words if word[0] == ">" and word[1:] in _BY_NAME]
    if walks[1:] or rides[1:]:
        raise OrderRefused("two_moves")
    to, seals, unseen = next(iter(rides), None), player.seals, False
    fights = (walks or rides or [player.place])[0] in BATTLEFIELDS and (walks or not rides)
    for word in words:
        try:
            if word in ("mana", "power"):
                yield from _seal(table, player, "mana" if word == "mana" else "power")
            elif word in walks and not player.acted:
                yield from _walk(table, player, _BY_NAME[word])
            elif is_ability(table, player, word):
                yield from use_ability(table, player, word, "action", to)
            elif word == (cards[0] if cards else DEFAULT) and not player.acted:
                if len(cards) == 1 < len(player.hand):
                    raise OrderRefused("too_few")
                unseen = True
                if to and not walks and not _could_move(table, player, cards):
                    yield from _walk(table, player, to)  # players often write the move last
                yield from _play(table, player, cards or default_order(table, player), to)
            elif word not in (*cards, f">{to}"):
                raise OrderRefused("unclear")
        except OrderRefused:
            if unseen:  # the cause may lie in a card that nobody has seen
                raise OrderRefused(_plain_fault(words, cards, seals, bool(fights))) from None
            raise
    if not player.acted:
        raise OrderRefused("too_few")
    if to and player.place != to:
        raise OrderRefused("cards")


def _walk(table: Tabletop, player: Player, place: Place) -> Events:
    if place != player.place:  # an ability may have taken it there
        check_walk(table, player, place)
        yield from effects.go(table, player, place, fare(player, place))


def _could_move(table: Tabletop, player: Player, words: Sequence[str]) -> bool:
    found = on_cards(table, player, (word for word in words if word in player.cards))
    return any(each.effect.do in ("move", "step") for each in found)


def _seal(table: Tabletop, player: Player, use: Literal["mana", "power"]) -> Events:
    if not player.seals:
        raise OrderRefused("no_seal")
    player.seals -= 1
    if use == "mana":
        effects.gain_mana(player, SEAL_MANA)
    else:
        player.seals_for_power += 1
    power = power_of(table, player).total if player.acted else None
    yield SealSpent(table.name(player), use, player.seals, player.mana if use == "mana" else power)


def _note_use(table: Tabletop, player: Player, slot: str) -> None:
    card = table.card(player, slot)
    player.tokens -= card.tokens
    player.uses += ((slot, table.round),)
    player.spent += (slot,) * ("once" in card.traits)


def use_ability(
    table: Tabletop, player: Player, slot: str, phase: str, to: Place | None = None
) -> Events:
    card, cost = table.card(player, slot), cost_of(table, player, slot)
    silenced = lasting_on(table, player, "silence")
    if card.phase != phase or silenced or not may_use(table, player, slot):
        raise OrderRefused("ability")
    player.mana -= cost
    _note_use(table, player, slot)
    yield AbilityUsed(table.name(player), card.name, cost, player.mana)
    # An ability with a single destination needs none in the order.
    only = [e.places[0] for e in card.effects if e.places and len(e.places) == 1]
    if only[:1] == [player.place]:
        raise OrderRefused("ability")
    yield from effects.trigger(
        table, player, "play", on_cards(table, player, [slot]), next(iter(only), to)
    )


def _play(table: Tabletop, player: Player, words: Sequence[str], to: Place | None) -> Events:
    up = [word for word in words if not word.startswith("-")]
    down = [word[1:] for word in words if word.startswith("-")]
    if not all(is_at_hand(player, slot) for slot in (*up, *down)):
        raise OrderRefused("cards")
    name, hand = table.name(player), tuple(table.card(player, slot) for slot in player.hand)
    if down and player.place in BATTLEFIELDS:
        if up or _payable_pairs(table, player):
            raise OrderRefused("cards")
        yield HandShown(name, hand, cannot_pay=True)
    cost = sum(cost_of(table, player, slot) for slot in up)
    if not (
        cost <= player.mana
        and sum(table.card(player, slot).tokens for slot in up) <= player.tokens
        and all(may_use(table, player, slot, up.count(slot)) for slot in up)
        and all([*up, *down].count(s) == 1 and s[0] != "m" for s in down)
    ):
        raise OrderRefused("cards")

    player.acted, player.mana = True, player.mana - cost
    player.hand = tuple(slot for slot in player.hand if slot not in (*up, *down))
    player.laid += (*map(Laid, up), *(Laid(slot, down=True) for slot in down))
    for slot in up:
        _note_use(table, player, slot)
    _check_count(table, player, up, len(down), min(CARDS, len(hand)))
    shown = tuple(table.card(player, slot) for slot in up)
    yield Played(name, shown, len(down), cost, player.mana)
    if any("true_name" in card.traits for card in shown):
        yield from effects.reveal(table, player)
    yield from effects.trigger(table, player, "play", on_cards(table, player, up), to)
    if player.place in BATTLEFIELDS:
        if up and down:  # one of them has brought it here
            raise OrderRefused("cards")
        yield PowerAnnounced(power_of(table, player))


def _check_count(table: Tabletop, player: Player, up: list[str], down: int, due: int) -> None:
    """A seat plays two cards, beside those that are additional or that an effect allows."""
    lasting = lasting_on(table, player)
    if len(up) + down == due and not any(found.effect.do == "additional" for found in lasting):
        return
    additional = {found.slot for found in lasting if found.effect.do == "additional"}
    counted = [slot for slot in up if slot not in additional]
    makers = [found for found in lasting if found.effect.do == "more_cards"]
    extras = sorted(
        (
            base_power(table, player, slot)
            for slot in counted
            if all(f.slot != slot for f in makers)
        ),
    )
    rooms = sorted(
        (
            f.effect.most if f.effect.most is not None else 10**6
            for f in makers
            for _ in range(amount_of(table, f))
        ),
        reverse=True,
    )
    surplus = len(counted) + down - due
    weakest = [*extras, *[10**6] * down][
        : max(surplus, 0)
    ]  # one that is face down has no power to show
    fits = len(weakest) == surplus <= len(rooms) and all(
        power <= room for power, room in zip(reversed(weakest), rooms, strict=False)
    )
    if not fits:
        raise OrderRefused("cards")
