"""Before the first round: the sealed deal, and players taking their seats."""

from pbp_engine.asks import Order
from pbp_engine.domination import codes
from pbp_engine.domination.events import Joined, Opened, Seated, SecretSealed, ServantDealt
from pbp_engine.domination.table import Player, Tabletop
from pbp_engine.domination.turn import DEFAULT
from pbp_engine.events import shown
from pbp_engine.scenes import Scene, Sealed


def opening(table: Tabletop) -> Scene[None]:
    campaign, pack = table.campaign, table.campaign.pack
    servants = (yield from Sealed("servants")).some(campaign.servant_keys, campaign.seats)
    for seat, servant in enumerate(servants, 1):
        code = codes.join_code((yield from Sealed(f"join-code/seat{seat}")))
        table.players.append(Player(seat, servant, code))
    draw, usual = (yield from Sealed("events")), campaign.events(climax=False)
    while len(table.events) < campaign.rounds:
        table.events += draw.some(usual)
    table.events = (*table.events[: campaign.rounds], *campaign.events(climax=True))
    table.objective_discards = tuple(
        k for k, card in pack.objectives.items() for _ in range(card.count)
    )
    masters = [pack.masters[key] for key in campaign.master_keys]
    yield Opened(
        campaign.title,
        campaign.seats,
        campaign.rounds,
        campaign.climax,
        campaign.hands == "open",
        tuple((m, pack.cards_of(m)) for m in masters),
    )


def free_masters(table: Tabletop) -> list[str]:
    taken = {player.master for player in table.players}
    return [key for key in table.campaign.master_keys if key not in taken]


def _join(table: Tabletop, number: int) -> Order:
    """The answer is a seat, a master, a trip and perhaps a key. `DEFAULT` starts the game."""
    seats = [str(player.seat) for player in table.players if not player.master]
    masters, trips = free_masters(table), [player.trip for player in table.players]

    def objection(order: str) -> str | None:
        match order.split():
            case [seat, master, trip] | [seat, master, trip, _]:
                problems = {
                    "joined": trip in trips,
                    "seat": seat not in seats,
                    "master": master not in masters,
                }
                return next((reason for reason, found in problems.items() if found), None)
        return None if order == DEFAULT else "unclear"

    return Order(
        f"joining/{number}",
        "join",
        objection,
        tuple(masters),
        about={"seats": tuple(seats)},
    )


def joining(table: Tabletop) -> Scene[None]:
    campaign = table.campaign
    wanted = campaign.seats if campaign.players is None else campaign.players
    for number in range(1, wanted + 1):
        if (order := (yield from _join(table, number))) == DEFAULT:
            break
        seat, master, trip, *keys = order.split()
        yield _sit(table, player := table.player(int(seat)), master, trip)
        for player.key in keys:
            player.secret = f"{(yield from Sealed(f'secret/seat{seat}')).below(2**128):032x}"
            yield secret_sealed(table, player)
    for player in (player for player in table.players if not player.master):
        draw = yield from Sealed(f"master/seat{player.seat}")
        yield _sit(table, player, draw.pick(free_masters(table)), None)
    table.players = list((yield from Sealed("seat-order")).some(table.players))
    yield Seated(tuple(map(table.name, table.players)))
    for player in table.players:
        servant = campaign.pack.servants[player.servant]
        skills = tuple(campaign.pack.cards[key] for key in dict.fromkeys(servant.skills))
        yield shown(
            ServantDealt(table.name(player), servant.name, skills), campaign.hands == "open"
        )


def secret_sealed(table: Tabletop, player: Player) -> SecretSealed:
    """The page is told the seat's 16 random bytes and its servant's place in the pack."""
    servant = [*table.campaign.pack.servants].index(player.servant)
    return SecretSealed(table.name(player), player.key, f"{player.secret}{servant:04x}")


def _sit(table: Tabletop, player: Player, key: str, trip: str | None) -> Joined:
    pack = table.campaign.pack
    master, servant = pack.masters[key], pack.servants[player.servant]
    player.master, player.trip, player.mana, player.tokens = key, trip, master.mana, master.tokens
    holdings = {"a": (*servant.deck, *master.deck), "s": servant.skills, "m": master.skills}
    player.cards = {
        f"{kind}{n}": card for kind, cards in holdings.items() for n, card in enumerate(cards)
    }
    player.pile = tuple(slot for slot in player.cards if slot.startswith("a"))
    return Joined(master.name, trip)
