"""Every card of the starter pack. Each figure is worked out from the card's description."""

import pytest

from pbp.games.domination.packs import starter_pack
from pbp_engine.domination.events import Eliminated, EventTurned, NameRevealed, ObjectiveTurned
from tests.support.seats import Round, seat

WEAK, STRONG = seat(), seat("strength9 strength4", mana=5)  # powers 5 and 13
DOWN = "-strength2 -strength3"
IDLE = seat(at="workshop", order=DOWN)
MIXED = "strength2 agility3 magic4"
COVERED = set()


def covers(*keys):
    COVERED.update(keys)
    return lambda test: test


def cases(sort, names, rows):
    COVERED.update(f"{sort}.{row[0]}" for row in rows)
    return pytest.mark.parametrize(names, rows)


def skill(servant, key, other="strength2", more="", **state):
    return seat(
        f"{other} strength3",
        servant=servant,
        order=f"{key} {other} {more}",
        **{"mana": 12, **state},
    )


@cases(
    "card",
    ("key", "cost", "power"),
    [
        *(
            (f"{a}{p}", c, p)
            for a in ("strength", "agility", "magic")
            for c, p in ((0, 2), (0, 3), (0, 4), (1, 5), (3, 7), (5, 9))
        ),
        ("snake_strike", 0, 5),
        ("snake_feint", 0, 5),
    ],
)
def test_an_attack(key, cost, power):
    attribute = {"snake_strike": "strength", "snake_feint": "agility"}.get(key, key[:-1])
    objective = {"strength": "bridge", "agility": "alleys", "magic": "cemetery"}[attribute]
    played = Round(seat(f"{key} luck", mana=6), miyama=objective)
    assert (played.powers, played.all("mana")) == ([power + 2 + 4], [6 - cost])


@covers("card.luck", "card.gae_bolg")
def test_gae_bolg_defeats_a_sole_opponent_who_has_no_luck_and_gets_dearer():
    cu = skill("cu_chulainn", "gae_bolg")
    assert Round(cu, STRONG).all("vp") == [2, 0]
    assert Round(cu, seat("strength9 luck", mana=5)).all("vp") == [0, 2]
    assert Round(cu, STRONG, WEAK).all("vp") == [0, 2, 0]
    again = skill("cu_chulainn", "gae_bolg", uses=(("s0", 1), ("s0", 2)))
    assert (Round(cu).all("mana"), Round(again, number=3).all("mana")) == ([9], [5])


@covers("card.surveil")
def test_surveil_steps_forward_even_when_engaged():
    played = Round(
        seat("surveil strength2", order="surveil strength2 >shinto"), STRONG, shinto="arena"
    )
    assert (played.powers, played.all("vp"), played.all("mana")[0]) == ([13, 8], [3, 0], 3)
    assert (
        Round(seat("surveil strength2", order="surveil strength2 >recon"), STRONG).refusal
        == "cards"
    )


def test_no_card_takes_a_face_down_one_onto_a_battlefield():
    assert (
        Round(seat("surveil strength2", at="workshop", order="surveil -strength2 >miyama")).refusal
        == "cards"
    )


@covers("card.preparation")
def test_preparation_doubles_terrain_and_pays_on_a_win():
    played = Round(seat("preparation strength2"), WEAK, flat=False)
    assert (played.powers, played.all("vp")) == ([6 + 2 + 2, 1 + 5], [2 + 2, 0])


@cases(
    "event",
    ("key", "mana", "powers"),
    [
        ("blood_moon", 2, [7, 7]), ("gale", 2, [7, 9]), ("mana_tide", 2, [5, 9]),
        ("brawl", 0, [6, 7]), ("chase", 0, [6, 8]), ("curfew", 0, [5, 8]), ("still_night", 0, [5, 7]),
    ],
)  # fmt: skip
def test_an_event_that_changes_power(key, mana, powers):
    played = Round(seat("strength2 agility3"), seat("agility3 magic4"), event=key)
    assert played.powers == powers
    assert (
        Round(WEAK, event=key, phase="preparation", flat=False, answers={})
        .of(EventTurned)[0]
        .card.mana
        == mana
    )
    assert Round(skill("artoria", "excalibur"), event=key).refusal == (
        "cards" if key in ("brawl", "chase", "curfew") else None
    )


def test_the_still_night_rewards_one_attribute():
    assert Round(WEAK, event="still_night").powers == [5 + 3]


@cases(
    "event",
    ("key", "mana", "objectives", "outposts"),
    [
        ("miyama_rumour", 2, (2, 1), 3), ("shinto_rumour", 2, (1, 2), 3), ("restless_city", 2, (2, 2), 3),
        ("fated_night", 4, (2, 2), 3), ("gate_opens", 4, (2, 0), 2), ("grail_descends", 6, (3, 0), 2),
    ],
)  # fmt: skip
def test_an_event_that_changes_the_field(key, mana, objectives, outposts):
    played = Round(seat(at="nowhere"), event=key, shinto="", phase="preparation", flat=False)
    dealt = played.table.objectives
    assert (played.all("mana"), (len(dealt["miyama"]), len(dealt["shinto"]))) == (
        [4 + mana],
        objectives,
    )
    assert (len(played.of(ObjectiveTurned)), len(played.question.asks[0].words)) == (
        objectives[0],
        outposts,
    )


def test_the_last_rounds_close_recon_and_leave_one_workshop_slot():
    assert (
        Round(seat(at="workshop", order="recon default", mana=9), event="gate_opens").refusal
        == "no_room"
    )
    assert Round(IDLE, seat(at="workshop"), event="gate_opens", flat=False).powers == [3 + 5]


@cases(
    "objective",
    ("key", "vp", "powers"),
    [  # terrain 3, Strength 2 and Agility 3 against terrain 1, Agility 3 and Magic 4
        ("leyline", 5, [8, 8]), ("arena", 3, [11, 8]), ("rooftops", 3, [11, 11]), ("sanctum", 3, [8, 11]),
        ("upset", 3, [11, 8]), ("stronghold", 3, [11, 9]), ("high_ground", 3, [11, 8]), ("wasteland", 3, [5, 7]),
        ("bridge", 2, [10, 8]), ("alleys", 2, [10, 10]), ("cemetery", 2, [8, 10]), ("church", 2, [8, 9]),
        ("dojo", 2, [8, 8]), ("fog", 2, [13, 8]), ("barrier", 2, [8, 8]), ("spring", 2, [8, 8]),
        ("last_stand", 4, [16, 16]),
    ],
)  # fmt: skip
def test_an_objective(key, vp, powers):
    played = Round(
        seat("strength2 agility3"), seat("agility3 magic4", revealed=True), miyama=key, flat=False
    )
    share = vp + 2 if powers[0] != powers[1] else (vp + 2 + 1) // 2
    assert (played.powers, max(played.all("vp"))) == (powers, share)


def test_what_objectives_do_beside_power():
    assert Round(STRONG, WEAK, miyama="leyline").all("mana") == [0 + 3, 4]
    assert Round(STRONG, WEAK, miyama="spring").all("mana") == [0 + 2, 4 + 2]
    assert Round(seat(seals=1), seat("magic2 magic2", seals=1), miyama="church").all("seals") == [
        2,
        1,
    ]
    assert Round(WEAK, miyama="dojo").powers == [5 + 4]
    assert (
        Round(seat("luck strength2 strength3", order="luck strength2"), miyama="barrier").refusal
        == "cards"
    )
    assert Round(seat(order="shinto default"), miyama="barrier").refusal == "locked"
    assert Round(seat(at="workshop", order="shinto default"), shinto="barrier").refusal == "locked"


@pytest.mark.parametrize(
    ("vps", "bonuses"),
    [((0, 1, 2, 3), (12, 8, 4, 0)), ((0, 0, 2, 2), (8, 8, 0, 0)), ((0, 1, 1, 5), (12, 4, 4, 0))],
)
def test_the_last_stand_helps_the_last_three(vps, bonuses):
    assert Round(*(seat(vp=vp) for vp in vps), miyama="last_stand").powers == [
        5 + b for b in bonuses
    ]


@covers("master.illya")
def test_illya_starts_at_six_and_gains_from_a_round_face_down():
    assert Round(seat(master="illya", at="workshop", order=DOWN)).all("mana") == [7]
    assert Round(seat(master="illya", at="workshop", order="strength2 -strength3")).all("mana") == [
        6
    ]


@covers("master.kirei", "card.overseer")
def test_kirei_slips_away_while_hidden_and_is_stronger_once_revealed():
    away = Round(seat(master="kirei", order=f"overseer recon {DOWN}"), STRONG)
    assert (away.all("vp"), away.all("mana")[0]) == ([2, 0], 2)
    assert Round(seat(master="kirei", order=f"overseer {DOWN}", revealed=True)).refusal == "ability"
    assert [Round(seat(master="kirei", revealed=r)).powers for r in (False, True)] == [[5], [7]]


@covers("master.rin", "card.gem_mana", "card.gem_shot")
def test_rin_uses_each_kind_of_gem_once_a_round_and_thrice_in_the_climax():
    def rin(times, **state):
        return seat(
            master="rin",
            order="gem_mana " * times + "strength2 strength3" + " gem_shot" * times,
            **state,
        )

    once, thrice = Round(rin(1), miyama="cemetery"), Round(rin(3), number=8)
    assert (once.all("mana"), once.powers, once.all("tokens")) == ([5], [5 + 1 + 2], [8])
    assert (thrice.all("mana"), thrice.powers, thrice.all("tokens")) == ([7], [8], [4])
    assert [Round(rin(2)).refusal, Round(rin(4), number=8).refusal] == ["ability", "ability"]
    assert Round(rin(1, tokens=1)).refusal == "cards"
    assert Round(seat(master="rin", order="strength2 gem_shot")).refusal == "cards"


@covers("master.shirou", "card.projection")
def test_shirou_projects_at_two_mana_and_survives_once():
    shirou = seat(master="shirou", order="strength2 strength3 projection")
    assert (Round(shirou).powers, Round(shirou).all("mana")) == ([10], [1])
    assert Round(shirou, event="brawl").refusal == "cards"
    others = [seat(at="workshop", order=DOWN, vp=9)] * 2
    first = Round(seat(master="shirou"), *others, number=8)
    assert (first.all("out")[0], first.all("mana")[0]) == (False, 0)
    assert Round(seat(master="shirou", done=first.all("done")[0]), *others, number=9).of(Eliminated)


@covers("master.sakura", "card.shadow")
def test_sakura_trades_when_alone_in_last_place_and_plays_three_in_the_climax():
    def prepared(vp):
        answers = {"round1/preparation/seat1": "m0"}
        return Round(
            seat(master="sakura", at="nowhere"),
            seat(vp=vp),
            phase="preparation",
            flat=False,
            answers=answers,
        )

    assert [(p.all("vp")[0], p.all("mana")[0]) for p in (prepared(1), prepared(0))] == [
        (2, 2),
        (0, 4),
    ]
    sakura, leader = seat(MIXED, master="sakura"), seat(vp=9)
    assert Round(sakura, leader, number=8).powers == [9, 5]
    assert [Round(sakura, leader).refusal, Round(sakura, WEAK, number=8).refusal] == ["cards"] * 2


@covers("master.shinji")
def test_shinji_gains_in_miyama_and_pays_for_losing():
    lost = Round(seat(master="shinji"), STRONG, flat=False)
    assert (lost.all("mana")[0], lost.all("seals")[0], lost.all("vp")[0]) == (5, 2, 0)
    assert [Round(seat(master="shinji", seals=n), STRONG).all("vp")[0] for n in (1, 0)] == [0, 1]
    assert Round(seat(master="shinji", at="workshop", order="miyama default")).all("mana") == [
        4 - 1 + 1
    ]


@covers("master.kuzuki")
def test_kuzuki_has_no_workshop_mana_and_never_goes_without():
    kuzuki = seat(master="kuzuki", at="workshop", order=DOWN)
    alone = Round(kuzuki, flat=False)
    assert (alone.all("mana"), alone.all("vp"), Round(kuzuki, IDLE).all("vp")) == ([4], [2], [1, 0])
    assert Round(seat(master="kuzuki"), miyama="bridge").all("vp") == [2]
    assert list(alone.table.players[0].cards.values())[12:14] == ["snake_strike", "snake_feint"]


@covers("card.magic_resistance", "card.invisible_air", "card.excalibur")
def test_artoria():
    enemy = seat("strength4 magic3")
    assert Round(skill("artoria", "magic_resistance"), enemy, event="mana_tide").powers == [5, 4]
    hidden, known = (
        Round(skill("artoria", "invisible_air", revealed=r), enemy) for r in (False, True)
    )
    assert (hidden.powers, hidden.all("mana")[0], known.all("mana")[0]) == ([6, 3], 10, 8)
    early, late = (Round(skill("artoria", "excalibur"), number=n) for n in (7, 8))
    assert (early.powers, late.powers, early.all("mana")) == ([14], [18], [4])
    assert len(early.of(NameRevealed)[0].skills) == 3


@covers("card.disengage", "card.soaring_spear")
def test_cu_chulainn():
    assert Round(skill("cu_chulainn", "disengage", more=">miyama", at="shinto"), WEAK).powers == [
        7,
        5,
    ]
    assert Round(skill("cu_chulainn", "disengage", more=">workshop")).refusal == "cards"
    spear = skill("cu_chulainn", "soaring_spear")
    assert Round(spear, seat(vp=5), seat(vp=1)).all("vp") == [2 + 2, 3, 0]
    assert Round(spear, STRONG).all("vp") == [1, 2]


@covers("card.riding", "card.mystic_eyes", "card.bellerophon")
def test_medusa():
    def riding(hand):
        return Round(seat(hand, servant="medusa", order=f"riding {hand} mystic_eyes", mana=8))

    assert riding("strength2 agility3 agility4").powers == [0 + 2 + 3 + 4 + 1]
    assert riding("strength2 agility4 agility4").refusal == "cards"
    eyes = skill("medusa", "mystic_eyes")
    assert Round(eyes, STRONG, seat("agility2 magic2")).all("vp") == [0, 0, 2]
    flown = Round(
        STRONG, WEAK, skill("medusa", "bellerophon", more=">miyama", at="shinto"), flat=False
    )
    assert flown.powers == [13, 5, 4 + 8 + 2]


@covers("card.divine_words", "card.temple", "card.rule_breaker")
def test_medea():
    breaker = skill("medea", "rule_breaker")
    rich, poor = (Round(breaker, seat("strength9 strength4", mana=5, seals=n)) for n in (2, 1))
    assert (rich.all("seals"), rich.all("vp"), poor.all("seals"), poor.all("vp")) == (
        [4, 1],
        [0, 2],
        [4, 0],
        [2, 0],
    )
    chosen = Round(breaker, STRONG, WEAK, answers={"round1/battle/seat1": "3"})
    assert (chosen.all("seals"), Round(breaker, STRONG, WEAK).question.asks[0].topic) == (
        [4, 3, 2],
        "battle",
    )
    assert Round(skill("medea", "rule_breaker", spent=("s2",))).refusal == "cards"
    words = skill("medea", "divine_words", spent=("s2",))
    assert [Round(words, enemy).all("spent")[0] for enemy in (STRONG, WEAK)] == [(), ("s2",)]

    built = Round(skill("medea", "temple"), number=3)
    assert (built.all("mana"), built.powers) == ([12 - 10], [4])
    assert Round(skill("medea", "temple", mana=0), number=9).refusal is None
    home = Round(
        seat(servant="medea", at="workshop", order=DOWN, laid=built.all("laid")[0]), flat=False
    )
    assert (home.all("mana"), home.all("vp"), home.all("laid")) == (
        [4 + 2 + 1],
        [2],
        built.all("laid"),
    )


@covers("card.god_hand")
def test_heracles_gains_by_losing():
    lost = Round(skill("heracles", "god_hand"), seat("strength9 strength4", mana=5, vp=4))
    assert (lost.all("vp"), lost.all("gone")[0]) == ([3, 4 + 2 - 3], ("s0",))
    scars = {"gone": ("s0",), "strengthened": lost.all("strengthened")[0]}
    assert Round(skill("heracles", "god_hand", **scars)).powers == [5 + 3 + 2]


@covers("card.ambush", "card.concealment", "card.zabaniya")
def test_hassan():
    ambush = skill("hassan", "ambush")
    assert Round(ambush, STRONG, WEAK).all("vp") == [2, 0, 0]
    assert Round(ambush, STRONG).all("vp") == [0, 2]
    assert Round(ambush, STRONG, seat("strength4 magic4")).all("vp") == [0, 2, 0]
    again = Round(skill("hassan", "concealment", revealed=True))
    assert (again.all("revealed"), again.all("vp")) == ([False], [2])
    heart = skill("hassan", "zabaniya")
    assert [Round(heart, *o, miyama="sanctum").all("vp")[0] for o in ([WEAK], [])] == [10, 3]
    assert Round(skill("hassan", "zabaniya", revealed=True)).refusal == "cards"


@covers("card.monohoshi", "card.minds_eye", "card.tsubame")
def test_kojiro():
    assert Round(skill("kojiro", "monohoshi", mana=5)).powers == [9]
    blocked = Round(skill("kojiro", "minds_eye", "strength4"), skill("cu_chulainn", "gae_bolg"))
    assert (blocked.powers, blocked.all("vp")) == ([9, 8], [2, 0])
    swallow = Round(
        seat("agility2 agility3", servant="kojiro", order="agility2 agility3 tsubame", mana=8)
    )
    assert (swallow.powers, swallow.all("revealed")) == ([5 + 3 + 3], [True])
    plain = Round(skill("kojiro", "tsubame", "agility2"))
    assert (plain.powers, plain.all("revealed")) == ([5], [False])
    assert (
        Round(
            seat("agility2 magic3", servant="kojiro", order="agility2 magic3 tsubame", mana=8)
        ).refusal
        == "cards"
    )


@cases(
    "servant",
    ("key", "deck"),
    [
        ("artoria", "S2 S3 S4 S4 S4 S5 A3 M2 M3 surveil luck luck"),
        ("cu_chulainn", "S2 S3 A2 A4 A4 A4 A5 M2 M4 M5 surveil surveil"),
        ("medusa", "S2 S3 S5 A3 A3 A4 A5 M3 M3 surveil preparation preparation"),
        ("medea", "A2 A3 A4 M2 M3 M3 M4 M4 M5 surveil luck preparation"),
        ("heracles", "S2 S2 S3 S5 S5 S7 S9 A2 A4 A7 luck luck"),
        ("hassan", "S2 S3 S4 A3 A4 A5 M2 M3 M3 surveil surveil preparation"),
        ("kojiro", "S2 S3 S4 A2 A3 A3 A4 A5 A5 surveil luck luck"),
    ],
)
def test_a_servants_deck(key, deck):
    spelt = deck.replace("S", "strength").replace("A", "agility").replace("M", "magic")
    assert starter_pack()["servant"][key]["deck"] == spelt.split()


def test_no_card_is_without_a_test():
    assert {f"{sort}.{key}" for sort, cards in starter_pack().items() for key in cards} == COVERED
    assert sum(card.get("count", 1) for card in starter_pack()["objective"].values()) == 21
