"""Fate/Domination as the host meets it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from pbp.anchors.language.words import fold
from pbp.catalogue import LANGUAGES
from pbp.games.domination.forms import DominationGuide
from pbp.games.domination.packs import starter_pack, with_pack
from pbp.games.domination.seats import DominationSeats
from pbp.games.domination.standins import SeatedStandIns
from pbp.games.domination.views import place_view, seat_view
from pbp.games.game import Demo, Field, Game, Party, Report
from pbp.render.wording import Wording, stock_wording
from pbp_engine.asks import Ask
from pbp_engine.books.scope import Address
from pbp_engine.books.sheets import Books, Entry, LentValues, Sheet, key_of
from pbp_engine.domination.cards import (
    FEWEST_SEATS,
    MOST_SEATS,
    DominationCampaign,
)
from pbp_engine.domination.ruleset import LABELS, NUMBERS, Domination
from pbp_engine.domination.table import EDITION, PLACES, Player, Tabletop
from pbp_engine.message import Illegal, Message
from pbp_engine.play import Edit
from pbp_engine.schema import suggest

if TYPE_CHECKING:
    from pbp.games.registry import CampaignFile
    from pbp.games.simulating import Simulation


class DominationGame(Game[Tabletop]):
    name = "domination"
    rules = Domination()
    seats = DominationSeats()
    seat_counts = range(FEWEST_SEATS, MOST_SEATS + 1)
    # With open hands a visitor needs no sheet, and with few seats the game is soon over.
    demo = Demo(SeatedStandIns, {"seats": 4, "players": 2, "hands": "open"})
    usual_settings = MappingProxyType({"deadline": "30m", "on_deadline": "default"})
    battle_events = ("Fought",)
    nothing_to_edit = Message("domination.fixed")

    def named_files(self, data: Mapping[str, Any]) -> dict[str, str]:
        cards = data.get("cards", [])
        named = enumerate(cards if isinstance(cards, list) else [cards], 1)
        return {f"cards{number}.toml": name for number, name in named if isinstance(name, str)}

    def gather(self, data: Mapping[str, Any], folder: Path) -> dict[str, Any]:
        return with_pack(data, folder)

    def start(self, data: Mapping[str, Any]) -> Tabletop:
        campaign = DominationCampaign.model_validate({"pack": starter_pack(), **data})
        return Tabletop(campaign, edition=EDITION)

    def form_guide(self, file: Mapping[str, Any], language: str) -> DominationGuide:
        return DominationGuide(file, language)

    def changes(self, old: Mapping[str, Any], new: Mapping[str, Any]) -> list[Edit]:
        raise Illegal(self.nothing_to_edit)

    def edits(
        self, state: Tabletop, subject: str, settings: Sequence[tuple[str, Any]]
    ) -> list[Edit]:
        seated = [player for player in state.players if player.master]
        seats = {
            fold(n).lower(): p.seat
            for p in seated
            for n in (*state.name(p).every, p.master, str(p.seat))
        }
        if (seat := seats.get(fold(subject).lower())) is None:
            raise Illegal("domination.no_seat", name=subject, mend=suggest(subject, seats))
        edits = []
        for key, value in settings:
            if key not in LABELS:
                raise Illegal("domination.no_field", key=key, mend=suggest(key, LABELS))
            trip = str(value).strip().removeprefix("◆") or None
            edits.append(Edit((str(seat), key), trip if key == "trip" else value))
        return edits

    def books(self, state: Tabletop, wording: Wording) -> Books:
        sheets = {
            wording.local(state.name(player)): Sheet(
                values={key: Entry(value=getattr(player, key)) for key in NUMBERS}
            )
            for player in state.players
            if player.master
        }
        spellings = {
            key_of(stock_wording(self.name, language).word(key, "value")): (key,)
            for key in NUMBERS
            for language in LANGUAGES
        }
        ruled = frozenset((sheet, key) for sheet in sheets for key in NUMBERS)
        return Books(sheets, ruled=LentValues(ruled, spellings))

    def setting(self, state: Tabletop, wording: Wording, address: Address, value: int) -> Edit:
        [edit] = self.edits(state, address.sheet, [(address.name, value)])
        return edit

    def public_view(self, state: Tabletop, wording: Wording) -> str:
        """The template gets only what the thread may know."""
        seated = [player for player in state.players if player.master]
        if not state.round:
            return wording.say(
                "view.joining", seats=[seat_view(state, player) for player in seated]
            )
        deployed = any(player.place for player in seated) or state.phase == "outpost"
        return wording.say(
            "view.public",
            round=state.round,
            phase=state.phase,
            event=state.event if deployed else None,
            places=[
                place_view(state, place)
                for place in PLACES
                if deployed and place not in state.event.closed
            ],
            seats=[seat_view(state, player) for player in state.in_turn],
        )

    def gm_view(self, state: Tabletop, wording: Wording) -> str:
        secrets = (_secrets(state, wording, player) for player in state.players)
        return "\n".join([self.public_view(state, wording), *secrets])

    def whose(self, ask: Ask[Any], wording: Wording) -> str | None:
        return wording.local(ask.about["master"]) if "master" in ask.about else None

    def parties(self, state: Tabletop, wording: Wording) -> list[Party]:
        def party(player: Player) -> Party:
            keys = [key for key in NUMBERS if key != "tokens" or state.master(player).tokens]
            fields = [
                *(Field(key, getattr(player, key), LABELS[key]) for key in keys),
                Field("trip", player.trip or "", LABELS["trip"]),
            ]
            name, sheet = wording.local(state.name(player)), _secrets(state, wording, player)
            return Party(name, player.vp, True, player.out, sheet, fields, secret=True)

        return [party(player) for player in state.players if player.master]

    def simulate(self, file: "CampaignFile", simulation: "Simulation") -> Report:
        from pbp.games.domination.balance import balance

        return balance(file.data, file.language, simulation)


def _secrets(table: Tabletop, wording: Wording, player: Player) -> str:
    return wording.say(
        "view.secrets",
        seat=player.seat,
        name=table.name(player) if player.master else None,
        trip=player.trip,
        servant=table.campaign.pack.servants[player.servant].name,
        join_code=player.join_code,
        hand=[(player.codes[slot], table.card(player, slot)) for slot in player.hand],
    )


GAME = DominationGame()
