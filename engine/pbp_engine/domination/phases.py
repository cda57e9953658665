"""A round up to its battle: preparation, outpost and action."""

from pbp_engine.domination import codes, effects, standin, turn
from pbp_engine.domination.conditions import source_of
from pbp_engine.domination.effects import Events
from pbp_engine.domination.events import (
    Deployed,
    EventTurned,
    HandsDealt,
    HandShown,
    ObjectiveTurned,
    RoundBegan,
)
from pbp_engine.domination.field import WORKSHOP_MANA, OrderRefused, outposts
from pbp_engine.domination.orders import ask
from pbp_engine.domination.power import TERRAIN
from pbp_engine.domination.table import BATTLEFIELDS, PLACES, Player, Tabletop
from pbp_engine.domination.turn import DEFAULT
from pbp_engine.domination.vocabulary import Place
from pbp_engine.events import shown
from pbp_engine.scenes import Scene, Sealed

HAND = 3


def preparation(table: Tabletop) -> Scene[None]:
    yield RoundBegan(table.round, table.climax)
    players = table.in_turn
    for player in players:
        yield from _deal(table, player)
    if table.campaign.hands == "hidden":  # sorted, so as to say nothing of the order of the draw
        yield HandsDealt(
            tuple(
                (table.name(p), tuple(sorted(p.codes[s] for s in p.hand)))
                for p in players
                if p.trip
            )
        )
    for player in players:
        yield from effects.trigger(table, player, "preparation")
        if abilities := _abilities(table, player):
            yield from ask(
                table,
                player,
                "preparation",
                _prepare,
                abilities,
                lambda t, p, _: _abilities(t, p)[0],
            )
    yield EventTurned(table.event)
    for place in (place for place in BATTLEFIELDS if place not in table.event.closed):
        yield from _deal_objectives(table, place)
    yield from _turn_objectives(table, "miyama")
    for player in players:
        effects.gain_mana(player, table.event.mana)


def _deal(table: Tabletop, player: Player) -> Scene[None]:
    draw = yield from Sealed(f"round{table.round}/deal/seat{player.seat}")
    attacks = sorted((*player.pile, *player.hand, *player.discards))
    player.hand, player.discards = draw.some(attacks, min(HAND, len(attacks))), ()
    player.pile = tuple(slot for slot in attacks if slot not in player.hand)
    draw = yield from Sealed(codes.place_of_codes(table.round, player.seat))
    player.codes = codes.codes_for(table.campaign, draw)
    cards = tuple(table.card(player, slot) for slot in player.hand)
    yield shown(HandShown(table.name(player), cards), table.campaign.hands == "open")


def _abilities(table: Tabletop, player: Player) -> list[str]:
    abilities = (slot for slot in player.cards if turn.is_ability(table, player, slot))
    due = (slot for slot in abilities if table.card(player, slot).phase == "preparation")
    return [slot for slot in due if turn.may_use(table, player, slot)]


def _prepare(table: Tabletop, player: Player, order: str) -> Events:
    for word in () if order == DEFAULT else order.split() or [""]:
        if not turn.is_ability(table, player, word):
            raise OrderRefused("ability")
        yield from turn.use_ability(table, player, word, "preparation")


def _deal_objectives(table: Tabletop, place: Place) -> Scene[None]:
    dealt: tuple[str, ...] = ()
    for _ in range(1 + next((n for p, n in table.event.objectives.items() if p == place), 0)):
        if not table.objective_deck:
            draw = yield from Sealed(f"round{table.round}/objectives/{place}")
            table.objective_deck, table.objective_discards = draw.some(table.objective_discards), ()
        dealt, table.objective_deck = dealt + table.objective_deck[:1], table.objective_deck[1:]
    table.objectives[place] = dealt


def _turn_objectives(table: Tabletop, place: Place) -> Events:
    return (ObjectiveTurned(place, card) for card in table.objectives_at(place))


def outpost(table: Tabletop) -> Scene[None]:
    players = table.in_turn
    for index, player in enumerate(players):
        if len(places := outposts(table)) == 1:
            yield from _deploy(table, player, DEFAULT)
        else:
            yield from ask(
                table, player, "outpost", _deploy, places, standin.outpost, players[index + 1 :]
            )


def _deploy(table: Tabletop, player: Player, order: str) -> Events:
    places = outposts(table)
    place = places[0] if order == DEFAULT else next((p for p in places if p == order), None)
    if place is None:
        raise OrderRefused("no_room" if order in PLACES[:-1] else "outpost")
    at, player.place = len(table.at(place)), place
    terrain = mana = 0
    if place == "workshop" and not source_of(table, player, "no_workshop_mana"):
        mana = effects.gain_mana(player, WORKSHOP_MANA[at])
    elif place != "workshop" and at < len(TERRAIN):
        player.terrain, terrain = (at,), TERRAIN[at]
    yield Deployed(table.name(player), place, terrain, mana, player.mana)
    yield from effects.trigger(table, player, "deploy")
    yield from effects.trigger(table, player, "enter")


def action(table: Tabletop) -> Scene[None]:
    table.shinto_shown = True
    yield from _turn_objectives(table, "shinto")
    players = table.in_turn
    for index, player in enumerate(players):
        cards = [*player.hand, *(slot for slot in player.cards if not slot.startswith("a"))]
        yield from ask(
            table, player, "action", turn.take_turn, cards, standin.action, players[index + 1 :]
        )
