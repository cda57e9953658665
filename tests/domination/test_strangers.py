"""What a game among strangers needs: few posts, a word for every try, and rules to read."""

import re

import pytest

from pbp.dice import marks
from pbp.post import Limits
from tests.domination.test_by_post import DATA, begin, in_turn, order, whose  # noqa: F401
from tests.support.process import pbp_async
from tests.support.seats import Key

SEVEN = ("Rin", "Illya", "Shinji", "Kirei", "Shirou", "Sakura", "Kuzuki")
PAGE = "https://example.org/player.html"


def by_the_bot(game):
    return [post.body for post in game.posts if marks.serials(post.body)]


async def seated(table, masters, data=DATA, **settings):
    game = await table(data | {"seats": len(masters)}, **settings)
    for master in masters:
        order(game, master, f"join {master} key:{Key(master).posted}")
    await game.tick()
    return game


@pytest.mark.parametrize("language", ["ja", "en"])
async def test_a_round_of_seven_who_order_early_is_three_posts_of_24_lines(table, language):
    game = await seated(table, SEVEN, DATA | {"rounds": 3, "language": language})
    for number in (1, 2):
        before = len(by_the_bot(game))
        for body in ("Miyama, else Shinto, else Workshop", "default"):
            for master in reversed(in_turn(game)):
                order(game, master, body)
            await game.tick()
        assert (game.war.round, len(by_the_bot(game)) - before <= 3) == (number + 1, True)


async def test_the_field_is_shown_as_a_phase_begins_and_not_at_each_turn(begin):  # noqa: F811
    game = await begin(limits=Limits(interval=0, lines=60))
    fields = ["―― Round 1" in game.last]
    for master in in_turn(game):
        order(game, master, "Miyama")
        await game.tick()
        fields.append("―― Round 1" in game.last)
    assert fields == [True, False, False, True]


async def test_another_battlefield_is_called_too_and_asked_again_if_an_opponent_comes(table):
    game = await seated(table, SEVEN[:3])
    first, second, third = in_turn(game)
    for master, place in ((first, "Workshop"), (second, "Miyama"), (third, "Shinto")):
        order(game, master, place)
    await game.tick()
    assert f"{second} and {third} need not wait" in game.last
    for master, body in ((third, "default"), (second, "default"), (first, "Miyama, default")):
        order(game, master, body)
    await game.tick()
    assert (whose(game), "your opponents have changed" in game.last) == (second, True)
    order(game, second, "default")
    await game.tick()
    assert game.war.round == 2


async def test_in_paste_mode_the_draft_takes_in_the_orders_that_follow(begin):  # noqa: F811
    game = await begin(posting="paste")
    first, second, third = in_turn(game)
    for master in (first, second):
        order(game, master, "Miyama")
        await game.tick()
    [draft] = game.drafts
    assert re.findall(r"(\w+) deploys|It is (\w+)'s", draft.body) == [
        (first, ""),
        (second, ""),
        ("", third),
    ]


async def test_an_order_just_before_its_phase_is_pasted_is_held(begin):  # noqa: F811
    game = await begin(posting="paste")
    first, second, third = in_turn(game)
    for master in (first, second, third):
        order(game, master, "Workshop")
    await game.tick()
    codes = [game.war.in_turn[0].codes[slot] for slot in game.war.in_turn[0].hand]
    order(game, first, f"{codes[0]} {codes[1]} down")
    late = order(game, second, "Shinto")
    while game.drafts:
        await game.paste()
    assert (whose(game), game.topic) == (second, "action")
    assert f">>{late} does not count: the last phase was over" in game.last


async def test_a_late_join_is_told_so(begin):  # noqa: F811
    game = await begin()
    tries = [order(game, "late", "사쿠라로 참가할게요"), game.say(f"Kirei key:{Key().posted}")]
    await game.tick()
    assert [int(n) for n in re.findall(r">>(\d+) does not count: the game has", game.last)] == tries


async def test_the_calls_example_with_a_code_joins_and_a_key_is_its_first_posters(table):
    game = await table(DATA)
    order(game, "one", f"참가코드 {game.war.players[0].join_code} 린")
    game.say(f"join Illya key:{Key().posted}", who="two")
    thief = order(game, "thief", f"join Shinji key:{Key().posted}")
    order(game, "two", "Illya please")
    await game.tick()
    assert [(p.master, p.key) for p in game.war.players] == [
        ("rin", ""),
        ("", ""),
        ("illya", Key().posted),
    ]
    assert f">>{thief} does not count: another ID showed" in "".join(by_the_bot(game))


async def test_the_page_is_linked_once_its_address_is_known_and_the_archive_has_it(table):
    game = await table(DATA)
    for _ in range(2):
        await game.restart(player_page=PAGE)
    assert "".join(by_the_bot(game)).count(PAGE) == 1
    await pbp_async("archive", "war", "--out", "site", cwd=game.folder)
    await pbp_async("gm", "war", "player-page", cwd=game.folder)
    page = (game.folder / "site/player.html").read_text("utf-8")
    assert page == (game.folder / "war-player.html").read_text("utf-8")
    assert "God Hand" in page and not any(p.join_code in page for p in game.war.players)


@pytest.mark.parametrize("lines", [24, 60])
async def test_a_new_thread_begins_with_all_that_a_player_needs(table, lines):
    limits = Limits(interval=0, lines=lines, size=lines * 100, posts=20)
    game = await seated(table, SEVEN[:3], limits=limits, player_page=PAGE)
    sealed, first = re.findall(r"\[sealed .*", "\n".join(by_the_bot(game))), game.status.thread
    while game.status.thread == first:
        await game.answer("bump")
    await game.tick()
    game.follow()
    posts = by_the_bot(game)
    assert all(each in posts[0] for each in (PAGE, "Rules: you are", "―― Round 1"))
    text = posts[0] if lines > 24 else "\n".join(posts)
    assert [text.count(each) for each in (*sealed, "Hands: ", "Gem Charge (0)")] == [1] * 5
    assert "[table " in posts[-1]


async def test_the_lobby_sets_the_pace_and_the_page_and_starts_the_game(visit):
    guest = await visit(DATA)
    page = await guest.page()
    assert len(page.select("#seats li")) == 3
    assert "God Hand" in await (await guest.get("/c/war/player.html")).text()
    pace = {button["name"]: button["value"] for button in page.select("#pace-live")}
    assert (await guest.send({**pace, "set.player_page": PAGE}, "/c/war/settings"))[0] == 200
    page = await guest.page()
    assert (page.select_one("#pace").text[0], page.select_one("#page-address")["value"]) == (
        "3",
        PAGE,
    )
    assert (await guest.send(await guest.form("rule", "#lobby-panel")))[0] == 200
    assert not (await guest.page()).select("#seats")
