"""What a stand-in expects of its cards and of its opponents at one place.

It reads its own cards and what the thread knows, and no more. It uses only the four operations of
arithmetic, which give the same figures on every computer that replays the game.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pbp_engine.domination import turn
from pbp_engine.domination.conditions import (
    InForce,
    amount_of,
    applies,
    holds,
    is_spared,
    lasting_on,
    on_cards,
    source_of,
)
from pbp_engine.domination.power import base_power, card_term, power_of, terrain_of
from pbp_engine.domination.table import Player, Tabletop

# These figures were checked by playing against the first edition's stand-ins.
_USUAL_PAIR = 7.5
_POWER_OF_A_MANA, _POWER_OF_A_SKILL, _POWER_OF_A_SEAL = 0.2, 2.0, 0.5
_SPREAD = 12.0
"""A seat that has yet to play comes within half of this of the power that is expected of it."""
_SURE_DEFEAT, _LIKELY_DEFEAT, _LIKELY_CUT = 30.0, 8.0, 2.5
_SHARE_OF_OTHERS_VP, _SHARE_OF_ROUNDS = 0.4, 0.5
_ON_CARDS = ("card_power", "set_base", "set_card_power")


class Hope(NamedTuple):
    """A hope is what playing some cards would cost, and is likely to bring."""

    slots: tuple[str, ...] = ()
    cost: int = 0
    mana_needed: int = 0
    power: float = 0
    vp_on_win: float = 0
    vp_on_loss: float = 0

    def beats(self, other: "Hope") -> bool:
        """Say whether it is stronger, and in no way dearer or less rewarding."""
        return (
            self.power > other.power
            and self.cost <= other.cost
            and self.mana_needed <= other.mana_needed
            and self.vp_on_win >= other.vp_on_win
            and self.vp_on_loss >= other.vp_on_loss
        )

    def with_(self, other: "Hope") -> "Hope":
        cost = self.cost + other.cost
        return Hope(
            self.slots + other.slots,
            cost,
            max(self.mana_needed, other.mana_needed, cost),
            self.power + other.power,
            self.vp_on_win + other.vp_on_win,
            self.vp_on_loss + other.vp_on_loss,
        )


class Threat(NamedTuple):
    power: float
    is_known: bool
    chance: float = 1
    """This is the chance that the seat comes at all."""


def expected_power(player: Player) -> float:
    """Guess the power of the cards and seals that a seat has yet to play."""
    skill = _POWER_OF_A_SKILL * (player.mana >= turn.GATE)
    return _USUAL_PAIR + _POWER_OF_A_MANA * player.mana + skill + _POWER_OF_A_SEAL * player.seals


def usual_boost(lasting: Sequence[InForce]) -> float:
    """A seat is likely to have one card that the place favours, and a name that is hidden."""
    effects = (found.effect for found in lasting)
    return sum(e.amount or 0 for e in effects if e.do == "card_power" or "hidden" in e.if_)


def threats_to(table: Tabletop, player: Player, boost: float) -> list[Threat]:
    """`boost` is what the place is likely to add to any seat that has yet to play."""
    return [
        Threat(power_of(table, other).total, True)
        if other.acted
        else Threat(boost + terrain_of(other) + expected_power(other), False)
        for other in table.opponents(player)
    ]


def chance_to_win(power: float, threats: Sequence[Threat]) -> float:
    chance = 1.0
    for theirs, is_known, comes in threats:
        lead = power - theirs
        if is_known:
            chance *= 1 if lead > 0 else 0.5 if lead == 0 else 0
        elif lead < _SPREAD / 2:
            chance *= 1 - comes * (1 if lead < -_SPREAD / 2 else 0.5 - lead / _SPREAD)
    return chance


def hopes_of(
    table: Tabletop, player: Player, lasting: list[InForce], prize: float, mana: int
) -> Iterator[Hope]:
    """Appraise each card that the seat could play where it stands, if it had so much mana."""
    banned = {found.effect.trait for found in lasting if found.effect.do == "ban"}
    on_cards_only = [found for found in lasting if found.effect.do in _ON_CARDS]
    for slot in (*player.hand, *(slot for slot in player.cards if slot[0] != "a")):
        card = table.card(player, slot)
        is_gated = card.kind == "skill" and "no_gate" not in card.traits
        if (is_gated and mana < turn.GATE) or card.kind == "ability":
            continue
        if slot[0] != "a" and not _is_ready(table, player, slot):
            continue
        if (cost := turn.cost_of(table, player, slot)) > mana or banned.intersection(card.traits):
            continue
        power = base_power(table, player, slot) if player.strengthened else card.power
        if on_cards_only:
            power = sum(card_term(table, player, slot, on_cards_only).amounts)
        hope = Hope((slot,), cost, max(cost, turn.GATE * (is_gated and cost > 0)), power)
        for found in on_cards(table, player, [slot]) if card.effects else ():
            if found.effect.when == "deploy" or applies(table, found):
                hope = hope.with_(_of_effect(table, found, prize))
        if "true_name" in card.traits:
            hidden = (f for f in lasting if f.effect.do == "power" and "hidden" in f.effect.if_)
            hope = hope.with_(Hope(power=-sum(amount_of(table, found) for found in hidden)))
        yield hope


def _is_ready(table: Tabletop, player: Player, slot: str) -> bool:
    card = table.card(player, slot)
    is_met = all(holds(table, player, condition, slot) for condition in card.needs)
    return is_met and card.tokens <= player.tokens and turn.is_at_hand(player, slot)


def vp_to_come(table: Tabletop, found: InForce) -> float:
    """A card that stays in play pays in many of the rounds that are left."""
    rounds_left = table.campaign.last_round - table.round
    return amount_of(table, found) * rounds_left * _SHARE_OF_ROUNDS


def _of_effect(table: Tabletop, found: InForce, prize: float) -> Hope:
    effect, _, player, _ = found
    match effect.do:
        case "this_power" | "power" if effect.to == "self":
            return Hope(power=amount_of(table, found))
        case "terrain_times":
            return Hope(power=terrain_of(player) * (amount_of(table, found) - 1))
        case "defeat" | "set_card_power" if effect.to != "self":
            edges = (_edge_over(table, found, other) for other in table.opponents(player))
            return Hope(power=min(edges, default=0))
        case "double_vp":
            return Hope(vp_on_win=prize)
        case "steal_seal":
            seals = 2.0 * any(other.seals for other in table.opponents(player))
            return Hope(vp_on_win=seals, vp_on_loss=seals)
        case "vp" if effect.when == "deploy":
            return Hope(vp_on_win=(vp := vp_to_come(table, found)), vp_on_loss=vp)
        case "vp":
            vp = amount_of(table, found) * (1 if effect.to == "self" else -_SHARE_OF_OTHERS_VP)
            return Hope(
                vp_on_win=vp * (effect.when != "loss"), vp_on_loss=vp * (effect.when != "win")
            )
    return Hope()


def _edge_over(table: Tabletop, found: InForce, other: Player) -> float:
    """Give the power that an effect against an opponent is as good as."""
    effect = found.effect
    if effect.do == "defeat":
        if is_spared(table, other, effect) or source_of(table, other, "ignore_defeat"):
            return 0
        return _SURE_DEFEAT if other.acted else _LIKELY_DEFEAT
    if not other.acted:
        return _LIKELY_CUT
    lasting = lasting_on(table, other)
    return sum(
        sum(card_term(table, other, slot, lasting).amounts)
        - sum(card_term(table, other, slot, [*lasting, found]).amounts)
        for slot in other.face_up
    )
