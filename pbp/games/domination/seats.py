"""The seats of a game: whose they are, what their calls show, and their sheets."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from pbp.anchors.model.form import Reading
from pbp.games.domination import joining, player_page, reading
from pbp.games.seating import LobbySeat, SeatSheet
from pbp.post import Post
from pbp.render.wording import Wording
from pbp_engine.asks import Ask, Order, Question, Seat
from pbp_engine.chance import Draw
from pbp_engine.domination import codes
from pbp_engine.domination.cards import DECK, Names
from pbp_engine.domination.events import (
    EventTurned,
    Fought,
    ObjectiveTurned,
    PowerAnnounced,
)
from pbp_engine.domination.phases import hands_dealt
from pbp_engine.domination.seating import secret_sealed
from pbp_engine.domination.table import BATTLEFIELDS, EDITION, PLACES, Player, Tabletop
from pbp_engine.domination.turn import CARDS, FACING, default_order
from pbp_engine.events import Event
from pbp_engine.message import Illegal, Message
from pbp_engine.play import Told

_GIST = {
    "part.effects": "",
    "part.card_text": "{{ part('card', card=card) }}",
    "event.PowerAnnounced": "{{ part('power', power=power) }}",
    "call.join": "{{ part('masters_left', choices=choices) }}",
    **dict.fromkeys(
        ("call.preparation", "call.outpost", "call.action", "call.battle"),
        "{{ part('turn', seat=seat, trip=trip, later=later) }}",
    ),
}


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
    together: list[Names]
    """These later seats have nothing to wait for."""
    any_in_workshop: bool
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
        if ask.topic == "join":
            return joining.read(state, ask, post, above)
        return reading.read(state, ask, post)

    def comes_too_late(self, state: Tabletop, post: Post) -> bool:
        return joining.is_a_try(state, post)

    def suits_the_last_phase(self, ask: Order, reading: Reading) -> bool:
        words = {word for word in (reading.text or "").split() if not word.startswith(FACING)}
        if ask.topic == "action" and words and words <= {*PLACES}:
            return True
        return ask.topic != "join" and (words == {ask.default} or reading.reason == "not_yet")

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

        words = order.split()[:3] if ask.topic == "join" else order.split()
        return ", ".join(in_words(word) for word in words if not word.startswith(FACING))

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
            together=[state.name(_player(state, e)) for e in question.early if e.about["called"]],
            any_in_workshop=any(_player(state, e).place == "workshop" for e in question.early),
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

    def lobby(self, state: Tabletop, wording: Wording) -> list[LobbySeat]:
        return [
            LobbySeat(
                p.seat, wording.local(state.name(p)) if p.master else None, p.trip, bool(p.key)
            )
            for p in (state.players if state.phase == "joining" else ())
        ]

    def rules(self, state: Tabletop, wording: Wording) -> str:
        campaign = state.campaign
        return wording.say(
            "view.rules",
            last=campaign.last_round,
            climax=campaign.climax,
            keep=campaign.keep,
            rounding=campaign.tie_rounding,
            lone_field_vp=campaign.lone_field_vp,
        )

    def briefing(self, state: Tabletop, wording: Wording) -> list[str]:
        pack, playing = state.campaign.pack, [p for p in state.players if not p.out and p.master]
        keys = [p.master for p in playing] if state.round else state.campaign.master_keys
        masters = [pack.masters[key] for key in keys]
        events: list[Event] = [secret_sealed(state, p) for p in playing if p.key]
        if state.round and state.campaign.hands == "hidden":
            events.append(hands_dealt(state))
        if state.round and state.phase != "preparation":
            events.append(EventTurned(state.event))
            events += (ObjectiveTurned(p, o) for p in BATTLEFIELDS for o in state.objectives_at(p))
        told = (wording.say("part.master", m=m, cards=pack.cards_of(m)) for m in masters)
        return [*filter(None, map(wording.tell, events)), *told]

    def page(self, state: Tabletop, wording: Wording) -> str:
        return player_page.page_for(state.campaign, wording, self.rules(state, wording))

    def page_mark(self, state: Tabletop, question: Question) -> str:
        return player_page.table_mark(state, question)

    def worth_telling(self, told: Sequence[Told]) -> list[Told]:
        fought = [p for t in told if isinstance(t.event, Fought) for p in t.event.powers]
        return [
            each
            for each in told
            if not (isinstance(each.event, PowerAnnounced) and each.event.power in fought)
        ]

    def gist(self, wording: Wording) -> Wording:
        return Wording("domination", wording.word("language", "sign"), wording.own | _GIST)

    def edition(self, state: Tabletop) -> int:
        return state.edition

    def set_edition(self, state: Tabletop, edition: int) -> None:
        if not 0 < edition <= EDITION:
            raise Illegal("domination.newer_edition")
        state.edition = edition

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
        sealed = Draw(seed, codes.place_of_codes(number, player.seat))
        coded = codes.codes_for(campaign, player, number, sealed)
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
