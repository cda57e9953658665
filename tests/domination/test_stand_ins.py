"""The stand-ins try to win, and know only their own cards. `PBP_GAMES=500` is the long form."""

import os

import pytest

from pbp.games.registry import GAMES
from pbp_engine.chance import Draw
from pbp_engine.domination import standin
from pbp_engine.domination.ruleset import Domination
from pbp_engine.domination.table import Tabletop
from pbp_engine.play import play_out

CAMPAIGN = GAMES["domination"].start({"title": "t", "seats": 3, "players": 1}).campaign


def wins_against_the_first_edition(number, decide=lambda choose, *given: choose(*given)):
    table = Tabletop(CAMPAIGN, edition=1)

    def play(question):
        ask = question.asks[0]
        if ask.topic == "join":
            return {ask.place: f"1 {CAMPAIGN.master_keys[number % 7]} new"}
        if ask.topic in ("preparation", "battle"):
            return {ask.place: ask.words[0] if ask.topic == "preparation" else ask.default}
        choose, draw = getattr(standin, ask.topic), Draw(str(number), ask.place)
        return {ask.place: decide(choose, table, table.player(1), draw)}

    *_, end = play_out(Domination(), table, f"game {number}", play)
    return end.winner == table.name(table.player(1))


def test_one_of_them_beats_two_of_the_first_edition():
    games = int(os.environ.get("PBP_GAMES", "50"))
    assert sum(map(wins_against_the_first_edition, range(games))) >= 0.6 * games


@pytest.mark.parametrize("number", range(3))
def test_they_choose_the_same_whatever_the_others_hide(number):
    def decide(choose, table, player, draw):
        blind = table.copy()
        for other in (each for each in blind.players if each.seat != player.seat):
            other.cards = {s: other.cards[s] for s in other.face_up}
            other.servant, other.hand, other.pile, other.discards = "", (), (), ()
        blind.objective_deck, blind.events = (), blind.events[: blind.round]
        if not blind.shinto_shown:
            blind.objectives = blind.objectives | {
                "shinto": ("?",) * len(blind.objectives.get("shinto", ()))
            }
        order = choose(table, player, Draw("", ""))
        assert choose(blind, blind.player(player.seat), Draw("", "")) == order
        return order

    wins_against_the_first_edition(number, decide)
