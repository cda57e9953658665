"""Fate/Domination as the host meets it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn, get_args

from pbp.anchors.language.words import fold
from pbp.anchors.model.form import Request
from pbp.dice.marks import DiceSource
from pbp.games.domination.packs import starter_pack, with_pack
from pbp.games.domination.seats import DominationSeats
from pbp.games.game import Field, Party
from pbp.render.wording import Wording
from pbp_engine.asks import Ask, Question, Requests
from pbp_engine.domination.cards import Campaign
from pbp_engine.domination.power import TERRAIN, power_of
from pbp_engine.domination.ruleset import NUMBERS, Domination
from pbp_engine.domination.table import BATTLEFIELDS, PLACES, Player, Table
from pbp_engine.domination.vocabulary import Place
from pbp_engine.message import Illegal
from pbp_engine.play import Edit
from pbp_engine.schema import suggest


def _fixed() -> NoReturn:
    raise Illegal("the cards and the order of play are fixed once the servants are dealt")


@dataclass(frozen=True)
class DominationGame:
    name: str = "domination"
    rules: Domination = field(default_factory=Domination)
    topics: Mapping[str, str] = field(default_factory=dict)
    dice: tuple[DiceSource, ...] = get_args(DiceSource)
    seats: DominationSeats = field(default_factory=DominationSeats)

    def gather(self, data: Mapping[str, Any], folder: Path) -> dict[str, Any]:
        return with_pack(data, folder)

    def start(self, data: Mapping[str, Any]) -> Table:
        return Table(Campaign.model_validate({"pack": starter_pack(), **data}))

    def changes(self, old: Mapping[str, Any], new: Mapping[str, Any]) -> list[Edit]:
        _fixed()

    def edits(self, state: Table, subject: str, settings: Sequence[tuple[str, Any]]) -> list[Edit]:
        seated = [player for player in state.players if player.master]
        seats = {
            fold(n).lower(): p.seat
            for p in seated
            for n in (*state.name(p).every, p.master, str(p.seat))
        }
        if (seat := seats.get(fold(subject).lower())) is None:
            raise Illegal(f"no seat is named {subject!r}; {suggest(subject, seats)}")
        edits = []
        for key, value in settings:
            if key not in (*NUMBERS, "trip"):
                raise Illegal(f"a seat has no {key!r}; {suggest(key, [*NUMBERS, 'trip'])}")
            trip = str(value).strip().removeprefix("◆") or None
            edits.append(Edit((str(seat), key), trip if key == "trip" else value))
        return edits

    def insertion(self, state: Table, scene: str, subjects: Sequence[str], *, waits: bool) -> Edit:
        _fixed()

    def skipping(self, state: Table, step: str | None) -> Edit:
        _fixed()

    def names(self, state: Table, wording: Wording, ask: Ask[Any], key: str) -> tuple[str, ...]:
        return (key,)

    def requests(self, state: Table, wording: Wording, ask: Requests | None) -> tuple[Request, ...]:
        return ()

    def public_view(self, state: Table, wording: Wording) -> str:
        """The template gets only what the thread may know."""
        seated = [player for player in state.players if player.master]
        if not state.round:
            return wording.say("view.joining", seats=[_public(state, player) for player in seated])
        deployed = any(player.place for player in seated) or state.phase == "outpost"
        return wording.say(
            "view.public",
            round=state.round,
            phase=state.phase,
            event=state.event if deployed else None,
            places=[
                _place(state, place)
                for place in PLACES
                if deployed and place not in state.event.closed
            ],
            seats=[_public(state, player) for player in state.in_turn],
        )

    def gm_view(self, state: Table, wording: Wording) -> str:
        secrets = (_secrets(state, wording, player) for player in state.players)
        return "\n".join([self.public_view(state, wording), *secrets])

    def parties(self, state: Table, wording: Wording) -> list[Party]:
        def party(player: Player) -> Party:
            keys = [key for key in NUMBERS if key != "tokens" or state.master(player).tokens]
            fields = [
                *(Field(key, getattr(player, key)) for key in keys),
                Field("trip", player.trip or ""),
            ]
            name, sheet = wording.local(state.name(player)), _secrets(state, wording, player)
            return Party(name, player.vp, True, player.out, sheet, fields)

        return [party(player) for player in state.players if player.master]

    def odds(self, wording: Wording, question: Question) -> list[tuple[str, float]]:
        return []


def _secrets(table: Table, wording: Wording, player: Player) -> str:
    return wording.say(
        "view.secrets",
        seat=player.seat,
        name=table.name(player) if player.master else None,
        trip=player.trip,
        servant=table.campaign.pack.servants[player.servant].name,
        join_code=player.join_code,
        hand=[(player.codes[slot], table.card(player, slot)) for slot in player.hand],
    )


def _public(table: Table, player: Player) -> dict[str, object]:
    servant = table.campaign.pack.servants[player.servant].name
    fights = player.acted and player.place in BATTLEFIELDS
    return {
        "name": table.name(player),
        "servant": servant
        if player.revealed or (table.round and table.campaign.hands == "open")
        else None,
        "vp": player.vp,
        "mana": player.mana,
        "seals": player.seals,
        "tokens": player.tokens if table.master(player).tokens else None,
        "terrain": sum(TERRAIN[at] for at in player.terrain),
        "power": power_of(table, player).total if fights else None,
    }


def _place(table: Table, place: Place) -> dict[str, object]:
    shown = table.objectives_at(place)
    return {
        "key": place,
        "objectives": shown,
        "face_down": len(table.objectives.get(place, ())) - len(shown),
        "seats": [_public(table, player) for player in table.at(place)],
    }


GAME = DominationGame()
