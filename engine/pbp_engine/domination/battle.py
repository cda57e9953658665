"""The battle phase, and the end of a round and of the game."""

from pbp_engine.domination import effects
from pbp_engine.domination.conditions import applies, effects_of, source_of
from pbp_engine.domination.effects import Events
from pbp_engine.domination.events import Eliminated, Ended, Fought
from pbp_engine.domination.field import FIELD_VP, OrderRefused, field_vp
from pbp_engine.domination.orders import ask
from pbp_engine.domination.power import SEAL_VP, power_of
from pbp_engine.domination.table import BATTLEFIELDS, Player, Tabletop
from pbp_engine.domination.turn import DEFAULT
from pbp_engine.domination.vocabulary import Place
from pbp_engine.scenes import Scene

FEWEST_LEFT = 2


def battle(table: Tabletop) -> Scene[None]:
    for player in (player for player in table.in_turn if player.place in BATTLEFIELDS):
        yield from _battle_abilities(table, player)
    # Both are decided before either pays, since VP can be a term of a power.
    fights = [_decide(table, place) for place in BATTLEFIELDS if table.at(place)]
    for fight in fights:
        yield fight
        yield from _reward(table, fight)
    for scout in table.at("recon"):
        yield from effects.change(table, scout, "vp", FIELD_VP["recon"], "recon")
    for player in table.in_turn:
        yield from effects.trigger(table, player, "round_end")
    yield from _cut(table)
    _clear(table)


def _battle_abilities(table: Tabletop, player: Player) -> Scene[None]:
    due = effects_of(table, player, "battle")
    if not due:
        return
    for each in table.at(player.place):
        each.power = power_of(table, each).total
    seats = [str(other.seat) for other in table.opponents(player)]
    picks = any(found.effect.to == "chosen" and applies(table, found) for found in due)
    if picks and len(seats) > 1 and not source_of(table, player, "silence"):
        yield from ask(table, player, "battle", _use, seats, lambda *_: DEFAULT)
    else:
        yield from _use(table, player, DEFAULT)


def _use(table: Tabletop, player: Player, order: str) -> Events:
    """A stand-in or a late player uses the effect on the strongest opponent."""
    others = sorted(table.opponents(player), key=lambda other: -other.power)
    player.chosen = next(
        (other.seat for other in others if order in (DEFAULT, str(other.seat))), None
    )
    if player.chosen is None and order != DEFAULT:
        raise OrderRefused("opponent")
    yield from effects.trigger(table, player, "battle")


def _decide(table: Tabletop, place: Place) -> Fought:
    there = table.at(place)
    powers = tuple(power_of(table, player) for player in there)
    best = max((power.total for power in powers if not power.defeated), default=None)
    for player, power in zip(there, powers, strict=True):
        player.won = not power.defeated and power.total == best
    winners = tuple(table.name(player) for player in there if player.won)
    objectives = tuple(objective.vp for objective in table.objectives_at(place))
    field = field_vp(table, place, contested=len(there) > 1)
    share, left = divmod(sum(objectives) + field, len(winners)) if winners else (0, 0)
    share += bool(left) and table.campaign.tie_rounding == "up"
    return Fought(place, powers, winners, objectives, field, share)


def _reward(table: Tabletop, fight: Fought) -> Events:
    there = table.at(fight.place)
    for player in (player for player in there if player.won):
        effects.gain_vp(player, fight.share)
        player.won_miyama = table.round if fight.place == "miyama" else player.won_miyama
        yield from effects.change(table, player, "vp", SEAL_VP * player.seals_for_power, "seals")
        yield from effects.trigger(table, player, "win")
    for player in (player for player in there if not player.won):
        yield from effects.trigger(table, player, "loss")


def _cut(table: Tabletop) -> Events:
    players, keep = table.in_turn, table.campaign.keep
    if keep is None:
        kept = max(len(players) - 1, FEWEST_LEFT) if table.climax else len(players)
    else:
        kept = keep.get(table.round, len(players))
    # Whoever is tied at the line stays, so a tie for the lowest eliminates nobody.
    for player in [p for p in players if sum(other.vp > p.vp for other in players) >= kept]:
        player.out = True
        yield from effects.trigger(table, player, "elimination")
        if player.out:
            yield Eliminated(table.name(player), player.vp)


def _clear(table: Tabletop) -> None:
    for player in table.players:
        laid = [card for card in player.laid if card.slot not in player.gone]
        stays = (c for c in laid if not c.down and "residual" in table.card(player, c.slot).traits)
        player.laid = tuple(dict.fromkeys(stays))
        player.discards += tuple(c.slot for c in laid if c not in player.laid and c.slot[0] == "a")
        player.begin_round()
    table.objective_discards += tuple(key for keys in table.objectives.values() for key in keys)
    table.objectives, table.shinto_shown = {}, False
    clockwise = [
        (table.first + step) % len(table.players) for step in range(1, 1 + len(table.players))
    ]
    table.first = next(index for index in clockwise if not table.players[index].out)


def ending(table: Tabletop) -> Ended:
    """The seat with most VP wins, and among equals the last to have won Miyama."""
    first, *others = sorted(table.in_turn, key=lambda player: (-player.vp, -player.won_miyama))
    level = [other for other in others if other.vp == first.vp]
    decided = not level or first.won_miyama > level[0].won_miyama
    servants = table.campaign.pack.servants
    scores = tuple(
        (table.name(player), servants[player.servant].name, player.vp)
        for player in sorted(table.players, key=lambda player: (player.out, -player.vp))
    )
    return Ended(table.name(first) if decided else None, bool(level), scores)
