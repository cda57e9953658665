"""The rules that no card owns. `PBP_GAMES=2000` is the long form of the random games."""

import os
import random
from collections import Counter

import pytest

from pbp.games.domination.packs import starter_pack
from pbp.games.registry import GAMES
from pbp_engine.domination import effects, seating
from pbp_engine.domination.cards import DominationCampaign
from pbp_engine.domination.events import Deployed, Ended, HandShown
from pbp_engine.domination.ruleset import Domination
from pbp_engine.domination.table import Player, Tabletop
from pbp_engine.play import play_out
from tests.domination.test_cards import DOWN, IDLE, STRONG, WEAK, skill
from tests.support.seats import BLANKS, Round, seat
from tests.support.wars import random_answers


def test_slots_go_in_the_order_of_deploying():
    played = Round(IDLE, IDLE, IDLE, IDLE, WEAK, WEAK, WEAK, flat=False)
    assert [(d.mana, d.terrain) for d in played.of(Deployed)] == [
        (2, 0),
        (1, 0),
        (1, 0),
        (1, 0),
        (0, 3),
        (0, 1),
        (0, 0),
    ]
    assert Round(*[IDLE] * 5, flat=False).refusal == "no_room"
    assert Round(seat(at="recon"), flat=False).refusal == "outpost"


@pytest.mark.parametrize(
    ("start", "place", "others", "mana", "refusal"),
    [
        ("workshop", "miyama", [], 4, None),
        ("workshop", "recon", [WEAK], 0, None),
        ("miyama", "shinto", [], 3, None),
        ("miyama", "shinto", [WEAK], 5, "engaged"),
        ("shinto", "miyama", [], 5, "backwards"),
        ("shinto", "recon", [seat(at="recon", order=DOWN)], 5, "no_room"),
    ],
)
def test_moving(start, place, others, mana, refusal):
    played = Round(seat(at=start, order=f"{place} default", mana=5), *others)
    assert (played.refusal, played.all("mana")[0]) == (refusal, mana)


def test_leaving_loses_the_terrain_and_a_seal_can_pay_the_way():
    assert Round(seat(order="shinto default"), flat=False).powers == [5]
    assert Round(seat(at="workshop", order="recon default")).refusal == "mana"
    assert Round(seat(at="workshop", order="mana recon default")).all("vp") == [2]


def test_a_skill_needs_eight_mana_before_paying():
    assert [Round(skill("artoria", "magic_resistance", mana=n)).refusal for n in (7, 8)] == [
        "cards",
        None,
    ]


def test_mana_stops_at_twelve():
    assert Round(seat(order="mana default", mana=10)).all("mana") == [12]


def test_face_down_is_free_and_only_off_the_battlefields():
    assert Round(seat("strength9 strength9", at="workshop", order="-strength9 -strength9")).all(
        "mana"
    ) == [4]
    assert Round(seat(order=DOWN)).refusal == "face_down"
    broke = Round(seat("strength9 strength7 strength2", order="default", mana=2), WEAK)
    assert (broke.powers, len(broke.of(HandShown)[0].cards)) == ([0, 5], 3)


def test_the_default_is_the_two_cheapest_attacks():
    played = Round(seat("strength5 strength2 strength4", order="default"))
    assert (played.powers, played.all("mana")) == ([6], [4])


def test_a_tie_splits_the_prize_upwards_and_seals_come_after():
    played = Round(seat("strength3 strength4"), seat(order="default power"), WEAK, miyama="sanctum")
    assert played.all("vp") == [3, 3 + 2, 0]


def test_if_all_are_defeated_nobody_scores():
    assert Round(*[skill("cu_chulainn", "gae_bolg")] * 2, miyama="arena").all("vp") == [0, 0]


def idle(*vps, **more):
    return Round(*(seat(at="workshop", order=DOWN, vp=vp) for vp in vps), **more)


@pytest.mark.parametrize(
    ("vps", "number", "out"),
    [
        ((1, 2, 3), 7, []),
        ((1, 2, 3), 8, [1]),
        ((1, 1, 3), 8, []),
        ((1, 2), 9, []),
        ((3, 1, 2, 2), 9, [1]),
    ],
)
def test_the_climax_eliminates_the_lowest(vps, number, out):
    assert [player.vp for player in idle(*vps, number=number).table.players if player.out] == out


def test_the_rulebooks_cuts_are_a_setting():
    table = GAMES["domination"].start(
        {"title": "t", "rounds": 8, "players": 0, "keep": {"8": 4, "9": 3, "10": 2}}
    )
    left = {}
    table.edition = 1  # whose stand-ins leave no tie at any line with this seed
    for _ in play_out(Domination(), table, "seed", None):
        left[table.round] = len(table.in_turn)
    assert (left[7], max(left)) == (7, 11)
    assert [left[n] for n in (8, 9, 10)] == [4, 3, 2]


@pytest.mark.parametrize(("rounding", "share"), [("up", 3), ("down", 2)])
def test_how_a_tie_is_rounded_is_a_setting(rounding, share):
    assert Round(WEAK, WEAK, miyama="arena", tie_rounding=rounding).all("vp") == [share] * 2


def test_the_fields_vp_for_a_lone_winner_is_a_setting():
    assert [Round(WEAK, miyama="arena", lone_field_vp=on).all("vp") for on in (False, True)] == [
        [3],
        [5],
    ]


@pytest.mark.parametrize(
    ("before", "order", "place"),
    [
        (["miyama"], "miyama shinto", "miyama"),
        (["miyama"] * 2, "miyama shinto", "shinto"),
        (["miyama", "shinto"] * 2, "miyama shinto", "shinto"),
        (["workshop"] * 4, "workshop shinto", "shinto"),
        (["workshop"] * 4 + ["miyama"] * 2, "miyama workshop", "miyama"),
    ],
)
def test_a_second_choice_is_taken_when_the_first_has_no_slot(before, order, place):
    played = Round(*(seat(at=at) for at in (*before, order)), flat=False)
    assert played.of(Deployed)[-1].place == place


def test_a_tie_at_the_end_goes_to_the_last_winner_of_miyama():
    def winner(*rounds):
        [end] = Round(
            *(seat(at="workshop", order=DOWN, vp=5, won_miyama=n) for n in rounds), number=10
        ).of(Ended)
        return end.winner and end.winner.en

    assert [winner(3, 6), winner(6, 6), winner(0, 0)] == ["Plain 1", None, None]


def test_the_first_seat_moves_on_past_the_eliminated():
    assert idle(5, 0, 3, number=8).table.first == 2
    assert Round(STRONG, WEAK).table.first == 1


@pytest.mark.parametrize("seats", range(3, 8))
def test_random_games_conserve_cards_and_keep_mana_in_bounds(seats):
    first = GAMES["domination"].start({"title": "t", "seats": seats})
    objectives = Counter({key: card.count for key, card in first.campaign.pack.objectives.items()})
    for number in range(int(os.environ.get("PBP_GAMES", "10"))):
        table, chance = type(first)(first.campaign), random.Random(number)
        for _ in play_out(
            Domination(), table, str(number), lambda q, c=chance: random_answers(q, c)
        ):
            dealt = [key for keys in table.objectives.values() for key in keys]
            assert Counter([*table.objective_deck, *table.objective_discards, *dealt]) == objectives
            for p in table.players:
                held = [
                    *p.pile,
                    *p.hand,
                    *p.discards,
                    *(c.slot for c in p.laid if c.slot[0] == "a"),
                ]
                assert sorted(held) == sorted(slot for slot in p.cards if slot[0] == "a")
                assert 0 <= p.mana <= 12 and min(p.vp, p.seals, p.tokens) >= 0
        assert table.phase == "over"


@pytest.mark.parametrize(("edition", "gained"), [(1, 1), (2, 6)])
def test_each_of_a_holders_effects_that_work_once_does_so(edition, gained):
    once = [{"do": "vp", "when": "round_end", "once": "game", "amount": n} for n in (1, 5)]
    pack = {
        **starter_pack(),
        "event": starter_pack()["event"] | BLANKS["event"],
        "master": {**starter_pack()["master"], "twice": {"name": "T", "effects": once}},
    }
    table = Tabletop(
        DominationCampaign.model_validate({"title": "t", "seats": 3, "pack": pack}),
        edition=edition,
        round=1,
        events=("nothing",) * 11,
    )
    table.players.append(player := Player(1, "artoria", "code"))
    seating._sit(table, player, "twice", "trip")
    for _ in range(2):
        [*effects.trigger(table, player, "round_end")]
    assert player.vp == gained
