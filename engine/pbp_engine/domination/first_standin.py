"""How an empty seat plays in a game of the first edition, which replays by this."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from pbp_engine.chance import Draw
from pbp_engine.domination import turn
from pbp_engine.domination.field import FIELD_VP, OrderRefused, check_walk, outposts
from pbp_engine.domination.power import SEAL_POWER, base_power, power_of
from pbp_engine.domination.table import BATTLEFIELDS, Player, Tabletop
from pbp_engine.domination.vocabulary import Place

_WORTH_OF_AN_EFFECT = 2
_UNSEEN_OBJECTIVE = 3


def _prize(table: Tabletop, place: Place) -> int:
    shown = [objective.vp for objective in table.objectives_at(place)]
    return sum(shown) or _UNSEEN_OBJECTIVE * len(table.objectives.get(place, ()))


def outpost(table: Tabletop, player: Player, draw: Draw) -> str:
    def appeal(place: Place) -> int:
        if place == "workshop":
            return 1 if table.climax else max(turn.GATE + 2 - player.mana, 1)
        return max(_prize(table, place) + FIELD_VP[place] - 2 * len(table.at(place)), 1)

    return draw.weighted({str(place): appeal(place) for place in outposts(table)})


def action(table: Tabletop, player: Player, draw: Draw) -> str:
    for order in _ideas(table, player, draw):
        twin = table.copy()
        double = twin.player(player.seat)
        with suppress(OrderRefused):
            for _ in turn.take_turn(twin, double, " ".join(order)):
                pass
            return " ".join([*order, *["power"] * _seals_to_win(twin, double)])
    return turn.DEFAULT


def _ideas(table: Tabletop, player: Player, draw: Draw) -> Iterator[list[str]]:
    """List orders to try, the best first. Whether one is legal is for the rules to say."""
    if not table.opponents(player):
        for place in ("recon", *BATTLEFIELDS) if player.place == "workshop" else ():
            with suppress(OrderRefused):
                check_walk(table, player, place)
                if not table.at(place) and draw.chance(50):
                    yield [place, turn.DEFAULT]
        return
    extras = [s for s in player.cards if s[0] == "m" and turn.may_use(table, player, s)]
    attacks = [s for s in extras if table.card(player, s).power]
    short = player.mana < turn.GATE <= player.mana + turn.SEAL_MANA
    if short and player.seals > 1 and draw.chance(25):
        twin = table.copy()
        twin.player(player.seat).mana += turn.SEAL_MANA
        best = _pairs(twin, twin.player(player.seat))[:1]
        yield from (["mana", *pair] for pair in best if any(slot[0] == "s" for slot in pair))
    for pair in _pairs(table, player):
        if attacks:
            yield [*pair, *attacks]
        yield list(pair)


def _pairs(table: Tabletop, player: Player) -> list[tuple[str, str]]:
    slots = [*player.hand, *(slot for slot in player.cards if slot[0] == "s")]
    costs = {s: turn.cost_of(table, player, s) for s in slots if turn.may_use(table, player, s)}

    def worth(slot: str) -> int:
        effects = len(table.card(player, slot).effects)
        return 2 * (base_power(table, player, slot) + _WORTH_OF_AN_EFFECT * effects) - costs[slot]

    pairs = [(a, b) for a, b in combinations(costs, 2) if costs[a] + costs[b] <= player.mana]
    return sorted(pairs, key=lambda pair: -worth(pair[0]) - worth(pair[1]))


def _seals_to_win(table: Tabletop, player: Player) -> int:
    """A stand-in spends seals only as the last to act, when it knows that they are enough."""
    others = table.opponents(player)
    if not others or not all(other.acted for other in others):
        return 0
    behind = max(power_of(table, other).total for other in others) - power_of(table, player).total
    needed = max(behind // SEAL_POWER + 1, int(table.round == table.campaign.last_round))
    return needed if needed <= player.seals else 0
