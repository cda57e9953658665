"""A game on a board: joining, turns, slips, the sheets and the replay."""

import re
from datetime import timedelta
from typing import get_args

import pytest
import tomlkit
from bs4 import BeautifulSoup
from freezegun import freeze_time

from pbp.boards.dat import parse_file
from pbp.boards.text import decode
from pbp.catalogue import LANGUAGES
from pbp.games.domination.packs import starter_pack
from pbp.games.registry import read_campaign
from pbp.host.gm import call_operations, revisions, views
from pbp.host.gm.decisions import latest_decisions
from pbp.post import Limits
from pbp.render.wording import stock_wording
from pbp.verify.replay import replay
from pbp_engine.domination.cards import Card, EventCard, MasterCard, Objective, Pack
from pbp_engine.domination.vocabulary import (
    CardEffect,
    Condition,
    Instant,
    Lasting,
    Trait,
    Trigger,
    Whom,
)
from tests.support.process import ROOT, json_lines, pbp, pbp_async
from tests.support.rulesets import refused_with

DATA = {"rules": "domination", "title": "t", "language": "en", "seats": 3, "rounds": 1, "climax": 1}
MASTERS = ("Rin", "Illya", "Shinji")


def order(game, master, body):
    return game.say(body, who=master, name=f"#{master}'s secret key")


def in_turn(game):
    return [game.war.name(player).en for player in game.war.in_turn]


def whose(game):
    return re.search(r"It is (\w+)'s turn", "\n".join(p.body for p in game.posts[::-1]))[1]


@pytest.fixture
def begin(table):
    async def start(**settings):
        game = await table(DATA, **settings)
        while game.drafts:
            await game.paste()
        for player, master in zip(game.war.players, MASTERS, strict=True):
            order(game, master, f"{player.join_code} {master}")
        await game.tick()
        while game.drafts:
            await game.paste()
        return game

    return start


async def test_the_first_trip_to_post_a_code_owns_the_seat(table):
    game = await table(DATA)
    one, two, _ = (player.join_code for player in game.war.players)
    game.say(f"{one} Rin", who="first")
    order(game, "thief", f"{one} Rin")
    order(game, "first", one.lower())
    order(game, "second", f"{two} 凛で参加")
    order(game, "thief", f"{two} Illya")
    order(game, "first", "Rin")
    order(game, "first", "what does Shirou do?")
    order(game, "first", "then Sakura")
    await game.tick()
    text = "\n".join(post.body for post in game.posts)
    assert re.findall(r"does not count: (\w+ \w+ \w+)", text) == [
        "post it again",
        "another ID showed",
        "post one master",
        "that seat is",
        "that master is",
    ]
    await game.do(call_operations.rule, "start")
    assert {p.seat: (p.master if p.trip else None) for p in game.war.players} == {
        1: "sakura",
        2: "rin",
        3: None,
    }


async def test_early_orders_wait_for_their_turn_and_can_be_replaced(begin):
    game = await begin()
    first, second, third = in_turn(game)
    order(game, third, "Miyama")
    order(game, second, "Miyama")
    early = order(game, third, "Shinto")
    sent = game.submissions
    await game.tick()
    assert (game.submissions, game.verdicts[early]) == (sent, "held")
    order(game, first, "Workshop")
    order(game, third, "Miyama")  # the phase is over by now, and this is no move
    await game.tick()
    assert [player.place for player in game.war.in_turn] == ["workshop", "miyama", "shinto"]
    assert (whose(game), game.topic) == (first, "action")


async def test_a_bad_order_changes_nothing_and_is_answered_once(begin):
    game = await begin()
    first, second, _ = in_turn(game)
    with game.gm() as opened:
        before = opened.store.answers()
    bad = [game.say("Miyama"), order(game, first, "Recon"), order(game, first, "Miyama or Shinto")]
    order(game, second, "good luck in Miyama")
    await game.tick()
    await game.restart()
    text = "\n".join(post.body for post in game.posts)
    assert [int(n) for n in re.findall(r">>(\d+) does not count", text)] == bad
    with game.gm() as opened:
        assert opened.store.answers() == before


async def test_an_early_order_that_is_illegal_by_its_turn_is_asked_again(begin):
    game = await begin()
    first, second, third = in_turn(game)
    for master in (first, second, third):
        order(game, master, "Miyama")
    await game.tick()
    order(game, second, "Shinto, default")
    order(game, first, "default")
    await game.tick()
    text = "\n".join(post.body for post in game.posts)
    assert (whose(game), text.count("nobody walks away")) == (second, 1)


async def test_a_correction_that_is_not_understood_is_answered(begin):
    game = await begin()
    order(game, in_turn(game)[1], "미야마")
    correction = order(game, in_turn(game)[1], "신토 아니 공방")
    await game.tick()
    assert f">>{correction} does not count" in game.last


async def test_an_edit_cannot_void_an_order_that_was_played(begin):
    game = await begin()
    for master in in_turn(game):
        order(game, master, "Workshop")
    await game.tick()
    order(game, in_turn(game)[0], "Shinto, default")
    await game.tick()
    with refused_with("void an order"):
        await game.revise(revisions.edit_values, in_turn(game)[0], [("mana", 0)])


async def test_in_paste_mode_orders_do_not_wait_for_the_next_draft(begin):
    game = await begin(posting="paste")
    first, second, third = in_turn(game)
    order(game, first, "Miyama")
    await game.tick()
    order(game, second, "Shinto")
    order(game, third, "Workshop")
    while game.drafts:
        await game.paste()
    assert game.topic == "action"


async def test_a_missed_deadline_takes_the_harmless_default(begin):
    with freeze_time("2027-01-01", real_asyncio=True) as clock:
        game = await begin(deadline="1m", on_deadline="default")
        for _ in range(8):
            clock.tick(timedelta(minutes=1))
            await game.tick()
    first = game.war.in_turn[0]
    assert (first.place, [card.down for card in first.laid], first.seals) == (
        "workshop",
        [True, True],
        3,
    )


async def test_the_gm_can_order_edit_undo_and_hand_a_seat_to_a_stand_in(begin):
    game = await begin()
    first, second, third = in_turn(game)
    await game.do(call_operations.rule, "新都")
    await game.revise(revisions.undo)
    assert (whose(game), game.war.in_turn[0].place) == (first, None)
    assert f"{first}'s order is taken back" in game.last
    await game.revise(revisions.edit_values, second, [("trip", ""), ("vp", 7)])
    assert "0→7" in game.last.replace(" ", "")
    order(game, first, "Miyama")
    await game.tick()
    assert (whose(game), game.war.in_turn[1].vp) == (third, 7)
    with game.gm() as opened:
        assert [decision.answer for decision in latest_decisions(opened)][3] == "Miyama"
    with refused_with("0 to 12"):
        await game.revise(revisions.edit_values, first, [("mana", 13)])


async def test_a_player_can_play_from_the_sheet_and_the_thread_alone(begin):
    game = await begin()
    with game.gm() as opened:
        pages, texts = views.sheets(opened), views.sheets(opened, plain=True)
    for master in in_turn(game):
        order(game, master, "Workshop")
    await game.tick()
    player = game.war.in_turn[0]
    page = BeautifulSoup(pages[f"war-seat{player.seat}.html"], "html.parser")
    assert not page.select("script, link, img")
    table = dict(
        re.findall(
            r"^(\w\d)  (.*?) \(",
            texts[f"war-seat{player.seat}.txt"].split("round 2")[0],
            re.MULTILINE,
        )
    )
    hand = re.search(r"Play two of (..), (..), (..)", game.last).groups()
    assert sorted(table[code] for code in hand) == sorted(
        game.war.card(player, s).name.en for s in player.hand
    )
    assert all(code in page.select("details")[0].text for code in hand)
    order(game, whose(game), f"{hand[0]} up, {hand[1]} down")
    await game.tick()
    assert re.search(
        rf"plays {table[hand[0]]} \S+ and 1 face down", "\n".join(p.body for p in game.posts)
    )


async def test_the_replay_deals_what_the_thread_saw_and_finds_what_it_did_not(begin):
    game = await begin(limits=Limits(interval=0))
    await game.revise(revisions.edit_values, "Rin", [("seals", 1)])
    while game.status.state != "finished":
        order(game, whose(game), "Miyama" if game.topic == "outpost" else "default")
        await game.tick()
    file, text = read_campaign(game.folder / "war.toml"), decode(game.dat.read_bytes())
    assert {line.posted for line in replay(file, [parse_file(text.encode())])} == {True, None}
    rigged = re.sub(r"(plays \D+)\d", r"\g<1>8", text, count=1)
    assert sum(line.posted is False for line in replay(file, [parse_file(rigged.encode())])) == 1


@pytest.mark.parametrize("language", LANGUAGES)
async def test_the_demo_ends_and_replays(tmp_path, language):
    arguments = (
        "--rules",
        "domination",
        "--headless",
        "--seed",
        ord(language[0]),
        "--language",
        language,
    )
    assert (await pbp_async("demo", *arguments, "--state", tmp_path)).returncode == 0
    result = await pbp_async("replay", tmp_path / "demo.toml", *(tmp_path / "threads").iterdir())
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_effect_has_its_words(language):
    wording = stock_wording("domination", language)
    words = {
        "effect": (*get_args(Lasting), *get_args(Instant)),
        "word.if": get_args(Condition),
        "word.when": get_args(Trigger)[1:],
        "word.whom": get_args(Whom)[1:],
    }
    assert [
        key for group, keys in words.items() for key in keys if not wording.has(f"{group}.{key}")
    ] == []
    pack = Pack.model_validate(starter_pack())
    texts = {wording.say("part.card_text", card=card) for card in pack.cards.values()}
    assert len(texts) == len(pack.cards)


def with_cards(tmp_path, text):
    (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    (tmp_path / "game.toml").write_text(
        tomlkit.dumps({**DATA, "cards": ["mine.toml"]}), encoding="utf-8"
    )
    return tmp_path / "game.toml"


def test_the_manuals_cards_are_dealt(tmp_path):
    _, manual = (ROOT / "docs/domination.md").read_text(encoding="utf-8").split("## Card files\n")
    path = with_cards(tmp_path, "\n".join(re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)))
    names = {
        line["name"]
        for line in json_lines(pbp("simulate", path, "--games", 20, "--seed", 1, "--json"))
    }
    assert {"Waver", "Gilgamesh", "Rin"} <= names
    words = [
        w for kind in (Lasting, Instant, Condition, Trigger, Whom, Trait) for w in get_args(kind)
    ]
    keys = [
        f.alias or k
        for m in (Card, MasterCard, Objective, EventCard, CardEffect)
        for k, f in m.model_fields.items()
    ]
    assert [word for word in (*words, *keys) if f"`{word}`" not in manual] == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '[card.x]\nname = "X"\neffects = [{ do = "defaet", when = "battle" }]',
            r"mine.toml: card.x.effects\[1\].do.*'defeat'",
        ),
        (
            '[card.x]\nname = "X"\neffects = [{ do = "vp", when = "win" }]',
            "card.x.*vp needs amount",
        ),
        (
            '[card.x]\nname = "X"\neffects = [{ do = "vp", amount = 1 }]',
            "card.x.*add one, like when",
        ),
        (
            '[card.x]\nname = "X"\neffects = [{ do = "defeat", when = "play", to = "chosen" }]',
            'when = "battle"',
        ),
        ('[card.x]\nname = "X"\npowr = 3', "card.x.*'power'"),
        ('[master.x]\nname = "X"\nskills = ["projectoin"]', "master.x.*'projection'"),
        (
            '[master.x]\nname = "X"\neffects = [{ do = "additional" }]',
            "master.x.*a card that is played",
        ),
        (
            '[servant.x]\nname = "X"\ndeck = ["luck"]\nskills = []',
            "servant.x.deck: it has 1; give at least 12",
        ),
        ('[cards.x]\nname = "X"', "'card'"),
        ('[master.x]\nname = "rin"', "master.x.*has that name"),
    ],
)
def test_a_bad_card_is_named_with_its_mend(tmp_path, text, message):
    with refused_with(message):
        read_campaign(with_cards(tmp_path, text))
