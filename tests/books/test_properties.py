"""What holds of any play with the starters."""

import random
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbp.catalogue import LANGUAGES
from pbp.games.starter import starter
from pbp.messages import ENGLISH
from pbp_engine.books.blocks import sheets_in
from pbp_engine.message import Illegal
from pbp_engine.revise import undo
from tests.support.books import GAME, MANUAL, Play, blocks_in, values_of


def any_faces(chance):
    def roll(ask):
        faces = [f for each in ask.handfuls for f in each.throw(lambda n: chance.randint(1, n))]
        return faces or chance.randrange(100)

    return roll


def any_order(play, chance):
    story = play.progress.state
    numbers = [name for name, value in play.values.items() if type(value) is int]
    check, sheet = chance.choice(story.campaign.rollable), chance.choice([*story.books.sheets][1:])
    return chance.choice(
        [
            check.name,
            f"{check.name} {sheet}" if check.by and not check.against else check.name,
            f"{chance.choice(numbers)}{chance.choice(['+=', '-=', '='])}{chance.choice(['3', '40', '1d6'])}",
            "next",
            f"{sheet}.x{chance.randrange(3)}:=2turns",
        ]
    )


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", GAME.starters)
def test_a_starter_plays_without_a_fault_and_undo_restores_every_value(name, language):
    play, chance = Play(starter("free", language, name), language), random.Random(name + language)
    history, used, checks = [], set(), [c.name for c in play.progress.state.campaign.rollable]
    while len(history) < 40 or not all(any(t.startswith(c) for t in used) for c in checks):
        before = play.progress.state.books
        try:
            play.order(typed := any_order(play, chance), any_faces(chance))
        except Illegal:  # a computed value, or a check that needs another sheet
            continue
        history.append(before)
        used.add(typed)
    assert play.remarks == []
    for before in reversed(history):
        revision = undo(GAME.rules, reversed(play.checkpoints), play.record)
        play.answers |= revision.answers
        del play.checkpoints[-1]
        assert revision.after.state.books == before


def test_a_file_with_decomposed_letters_is_the_same_game():
    text = starter("free", "ko", "school")
    plays = [Play(unicodedata.normalize(form, text), "ko") for form in ("NFC", "NFD")]
    told = [unicodedata.normalize("NFC", play.order("선물 지호", [6, 6])) for play in plays]
    assert (told[0], plays[0].values) == (told[1], plays[1].values)


PIECES = [
    "やる夫",
    "ゴブリン",
    ".",
    "HP",
    "毒",
    "所持品",
    "職業",
    "=",
    "+=",
    "-=",
    ":=",
    "5",
    "1d6",
    "ターン",
    "攻撃",
    "腕相撲",
    "事故",
    "x2",
    "+",
    "-",
    "(",
    ")",
    "{",
    "}",
    '"',
    "、",
    ";",
    "次へ",
    "self",
    "相手",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, " ", " "]), max_size=8).map("".join))
def test_any_order_is_carried_out_or_cleanly_refused(typed):
    play = Play(MANUAL)
    before = play.values
    try:
        play.order(typed, any_faces(random.Random(typed)))
    except Illegal as error:
        assert ENGLISH.say(error.message)
        assert values_of(play.progress.state.books) == before
    assert 0 <= play.values["やる夫.HP"] <= max(play.values["やる夫.最大HP"], 0)


@pytest.mark.parametrize("language", ["en", "ja", "ko"])
def test_the_tutorial(language):
    [rules] = blocks_in(f"{language}/own-system.md")
    block, _, change, roll, status = blocks_in(f"{language}/own-system.md", "")
    [sheet] = sheets_in(block)
    pasted = f'[[sheet]]\nname = "{sheet.name}"\nvalues = """{block}"""\n'
    play = Play(f'status = """{status}"""\n' + starter("free", language) + pasted + rules, language)
    check = play.progress.state.campaign.checks[0].name
    assert "HP 20→15" in play.order(change.removeprefix("@pbp "))
    assert play.wording.word("success", "outcome") in play.order(roll.removeprefix("@pbp "), 60)
    assert "HP 15→12" in play.order(check, 38)
    assert [each.chance * 100 for each in play.calls[-1].chances()] == [38, 62]
