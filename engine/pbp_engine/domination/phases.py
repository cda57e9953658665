"""A round up to its battle: preparation, outpost and action."""

from pbp_engine.domination import codes, effects, first_standin, standin, turn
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
from pbp_engine.domination.field import WORKSHOP_MANA, OrderRefused, apart, outposts
from pbp_engine.domination.orders import ask
from pbp_engine.domination.power import TERRAIN
from pbp_engine.domination.table import BATTLEFIELDS, PLACES, Player, Tabletop
from pbp_engine.domination.turn import DEFAULT
from pbp_engine.domination.vocabulary import Place
from pbp_engine.events import shown
from pbp_engine.scenes import Scene, Sealed

HAND = 3
_STAND_INS = {1: first_standin, 2: standin}


def preparation(table: Tabletop) -> Scene[None]:
    yield RoundBegan(table.round, table.climax)
    players = table.in_turn
    for player in players:
        yield from _deal(table, player)
    if table.campaign.hands == "hidden":
        yield hands_dealt(table)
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


def hands_dealt(table: Tabletop) -> HandsDealt:
    """The codes are sorted, so as to say nothing of the order of the draw."""
    people = (player for player in table.in_turn if player.trip and not player.acted)
    return HandsDealt(
        tuple((table.name(p), tuple(sorted(p.codes[slot] for slot in p.hand))) for p in people)
    )


def _deal(table: Tabletop, player: Player) -> Scene[None]:
    draw = yield from Sealed(f"round{table.round}/deal/seat{player.seat}")
    attacks = sorted((*player.pile, *player.hand, *player.discards))
    player.hand, player.discards = draw.some(attacks, min(HAND, len(attacks))), ()
    player.pile = tuple(slot for slot in attacks if slot not in player.hand)
    draw = yield from Sealed(codes.place_of_codes(table.round, player.seat))
    player.codes = codes.codes_for(table.campaign, player, table.round, draw)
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
            stand_in, later = _STAND_INS[table.edition].outpost, players[index + 1 :]
            yield from ask(table, player, "outpost", _deploy, places, stand_in, later)


def _outpost_meant(table: Tabletop, order: str) -> Place:
    """A seat goes to its first choice with a free slot, or else to the last that has room."""
    places = outposts(table)
    if order == DEFAULT:
        return places[0]
    if not {*order.split()} <= {*PLACES[:-1]}:
        raise OrderRefused("outpost")
    if not (wanted := [place for word in order.split() for place in places if place == word]):
        raise OrderRefused("no_room")
    with_a_slot = (p for p in wanted if p == "workshop" or len(table.at(p)) < len(TERRAIN))
    return next(with_a_slot, wanted[-1])


def _deploy(table: Tabletop, player: Player, order: str) -> Events:
    place = _outpost_meant(table, order)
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
        stand_in, later = _STAND_INS[table.edition].action, players[index + 1 :]
        called = apart(players[index:]) if player.trip else []
        yield from ask(table, player, "action", turn.take_turn, cards, stand_in, later, called)
