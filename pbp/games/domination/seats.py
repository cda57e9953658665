"""The seats of a game: whose they are, what their calls show, and their sheets."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from pbp.anchors.model.form import Reading
from pbp.games.domination import reading
from pbp.games.game import SeatSheet
from pbp.post import Post
from pbp.render.wording import Wording
from pbp_engine.asks import Ask, Order, Question, Seat
from pbp_engine.chance import Draw
from pbp_engine.domination import codes
from pbp_engine.domination.cards import DECK, Names
from pbp_engine.domination.table import BATTLEFIELDS, PLACES, Player, Tabletop
from pbp_engine.domination.turn import CARDS, default_order
from pbp_engine.message import Message


@dataclass(frozen=True)
class JoinCallView:
    choices: list[str]
    hidden: bool
    left: int


@dataclass(frozen=True)
class TurnCallView:
    seat: Names
    trip: str | None
    later: list[Names]
    choices: list[str]
    hand: list[str]
    pair: list[str]
    """The call shows these cards as an example of an order."""
    down: bool
    seals: int


def _player(table: Tabletop, ask: Ask[Any]) -> Player:
    return table.player(cast(int, ask.about["seat"]))


class DominationSeats:
    def seat_of(self, state: Tabletop, trip: str | None) -> Seat | None:
        return next((Seat(str(p.seat)) for p in state.players if trip and p.trip == trip), None)

    def read(
        self, state: Tabletop, ask: Order, post: Post, above: Callable[[], Sequence[Post]]
    ) -> Reading:
        return reading.read(state, ask, post, above)

    def describe(self, state: Tabletop, wording: Wording, ask: Order, order: str) -> str:
        masters = {key: master.name for key, master in state.campaign.pack.masters.items()}
        masters |= {str(p.seat): masters[p.master] for p in state.players if ask.topic == "battle"}

        def in_words(word: str) -> str:
            bare = word.lstrip("->")
            if bare in PLACES:
                return wording.word(bare, "place")
            if bare in masters:
                return wording.local(masters[bare])
            if ask.topic != "join" and bare in (player := _player(state, ask)).cards:
                down = f" {wording.word('down', 'order')}" * word.startswith("-")
                return wording.local(state.card(player, bare).name) + down
            return wording.named(word, "order")

        return ", ".join(map(in_words, order.split()))

    def call_view(
        self, state: Tabletop, wording: Wording, question: Question
    ) -> JoinCallView | TurnCallView:
        ask, hidden = cast(Order, question.asks[0]), state.campaign.hands == "hidden"
        # In an action, the words are the seat's own cards.
        choices = [
            self.describe(state, wording, ask, w) for w in ask.words if ask.topic != "action"
        ]
        if ask.topic == "join":
            wanted = state.campaign.players or state.campaign.seats
            left = wanted - sum(bool(player.master) for player in state.players)
            return JoinCallView(choices, hidden, left)
        player = _player(state, ask)
        if hidden:
            hand = sorted(player.codes[slot] for slot in player.hand)
            pair, down = hand[:CARDS], player.place not in BATTLEFIELDS
        else:
            name = {s: wording.local(state.card(player, s).name) for s in player.hand}
            order = default_order(state, player) if ask.topic == "action" else []
            hand, pair = [*name.values()], [name[word.lstrip("-")] for word in order]
            down = any(word.startswith("-") for word in order)
        return TurnCallView(
            seat=state.name(player),
            trip=player.trip,
            later=[state.name(_player(state, early)) for early in question.early],
            choices=choices,
            hand=hand,
            pair=pair,
            down=down,
            seals=player.seals,
        )

    def sheets(self, state: Tabletop, seed: str, wording: Wording) -> list[SeatSheet]:
        players = sorted(state.players, key=lambda player: player.seat)
        hidden = state.campaign.hands == "hidden"
        return [_sheet(state, player, seed, wording) for player in players if hidden]

    def refusal(self, reason: str) -> Message:
        return Message("domination.refusal", reason=reason)

    def sheet_count(self, state: Tabletop) -> int:
        return len(state.players) if state.campaign.hands == "hidden" else 0


def _sheet(table: Tabletop, player: Player, seed: str, wording: Wording) -> SeatSheet:
    campaign, say = table.campaign, wording.say
    pack = campaign.pack
    servant = pack.servants[player.servant]
    holdings = {"a": servant.deck, "s": servant.skills}
    names = {
        f"{kind}{n}": say("part.card", card=pack.cards[key]) + say("sheet.skill") * (kind == "s")
        for kind, keys in holdings.items()
        for n, key in enumerate(keys)
    }
    for master in (pack.masters[key] for key in campaign.master_keys):
        for n, key in enumerate(master.deck, DECK):
            added = say("sheet.added", master=master.name, card=pack.cards[key])
            names[f"a{n}"] = " / ".join(filter(None, [names.get(f"a{n}"), added]))

    def texts(keys: Sequence[str]) -> list[str]:
        counts = Counter(keys).items()
        return [f"{n}× " * (n > 1) + say("part.card_text", card=pack.cards[k]) for k, n in counts]

    def table_of(number: int) -> tuple[str, list[tuple[str, str]]]:
        coded = codes.codes_for(campaign, Draw(seed, codes.place_of_codes(number, player.seat)))
        return say("sheet.round", number=number), sorted((coded[s], names[s]) for s in coded)

    sections = [
        (say("sheet.join"), [player.join_code, say("sheet.how_to_join", code=player.join_code)]),
        (say("sheet.servant", servant=servant.name), texts(servant.skills)),
        (say("sheet.deck"), texts(servant.deck)),
        (say("sheet.orders"), say("sheet.how_to_order").split("\n")),
    ]
    rounds = [table_of(number) for number in range(1, campaign.last_round + 1)]
    return SeatSheet(
        player.seat, say("sheet.title", title=campaign.title, seat=player.seat), sections, rounds
    )
