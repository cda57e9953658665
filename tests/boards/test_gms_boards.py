"""あにまん, おーぷん2ch, SS速報 and eddist, as their clients and their source describe them."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from datetime import datetime
from urllib.parse import parse_qsl

import pytest
import tomlkit
from aiohttp import web

from pbp.anchors.calls.questions import read_call
from pbp.anchors.model.die import PostDie, Source, thrown
from pbp.boards.address import Address
from pbp.boards.dat import parse_file, parse_line
from pbp.boards.dialect import Unreadable
from pbp.boards.dialects import DIALECTS
from pbp.boards.fields import JST
from pbp.boards.replies import Outcome
from pbp.boards.saved import parse_saved
from pbp.boards.settings import parse_limits
from pbp.dice.trips import trip
from pbp.errors import BadInput
from pbp.games.registry import read_campaign
from pbp.host.delivery.throttle import Throttle
from pbp.host.gm import desk, draft_operations, threads
from pbp.host.gm.operation import Upload
from pbp.host.service.runner import Runner
from pbp.host.settings.config import parse_config
from pbp.post import Limits
from pbp.render.titles import next_title
from pbp.verify.report import verify
from tests.boards.test_other_dialects import serve
from tests.host.calls.test_written import FREE, KEY, LIST, write
from tests.support.other_boards import Animanch
from tests.support.wars import campaign


def config_of(folder, **settings):
    entry = {"name": "war", "file": "war.toml", **settings}
    return parse_config(folder / "s.toml", tomlkit.dumps({"state": ".", "campaign": [entry]}))


@asynccontextmanager
async def running(folder, client, **settings):
    (folder / "war.toml").write_text(tomlkit.dumps({"rules": "grail", **campaign()}), "utf-8")
    config = config_of(folder, **settings)
    entry = config.entry("war")
    with ThreadPoolExecutor(1) as worker:
        file = read_campaign(entry.file)
        runner = Runner(entry, file, config.database(entry), client, Throttle(), worker, 1)
        await runner.start()
        yield config, runner
        await runner.stop()


@pytest.mark.parametrize("reading", ["poll", "feed"])
@pytest.mark.parametrize(("dice", "answer"), [({}, "42"), ({"dice": "board"}, "dice1d100=")])
async def test_a_war_is_pasted_into_animanch(
    tmp_path, aiohttp_server, client, reading, dice, answer
):
    board = Animanch()
    board.next_die = 42
    url = str((await aiohttp_server(board.app)).make_url(board.path))
    async with running(tmp_path, client, thread=url, reading=reading, **dice) as (config, runner):

        async def read():
            await runner.tick()
            with desk.opened(config, "war") as war:
                if reading == "feed":
                    threads.feed(war, Upload("saved.html", board.html().encode()))
                return draft_operations.drafts(war)

        numbers = []
        for body in ("ksk", answer, "ksk"):
            for draft in await read():
                board.say(draft.body, draft.name)
            await read()
            numbers.append(board.say(body))
    thread = parse_saved(board.html().encode(), "saved")
    [roll, *_] = verify([thread]).rolls
    assert (thread.title, roll.answer, roll.ok) == ("【安価】冬の戦争", numbers[1], True)
    assert roll.posted == 42


def animanch_post(inside):
    page = f'<html><ul id="resList"><li id="res7">{inside}</li></ul></html>'
    return parse_saved(page.encode(), "saved").posts[0]


@pytest.mark.parametrize(
    ("heading", "time", "poster"),
    [
        ('<span class="resposted">27/01/02(土) 03:04:05</span>', (2027, 1, 2, 3, 4, 5), None),
        ('<span class="resposted">2027/01/02(土) 03:04:05 ID:Y3MjA</span>', (2027, 1, 2, 3, 4, 5), "Y3MjA"),
        ('<span class="resposted">2027年1月2日 03:04</span><a>ID：Y3MjA</a>', (2027, 1, 2, 3, 4), "Y3MjA"),
        ('<span class="resposted">3分前</span><i>ID:Y3MjA(2)</i>', None, "Y3MjA"),
        ("", None, None),
    ],
)  # fmt: skip
def test_animanchs_dates_and_ids_are_read_in_any_likely_form(heading, time, poster):
    body = '<div class="resbody"><p>一 ID:typed</p><p>　二<br>三</p></div>'
    post = animanch_post(f'<span class="resname">名 ID:typed</span>{heading}{body}')
    assert (post.number, post.body, post.deleted) == (7, "一 ID:typed\n　二\n三", False)
    assert (post.time, post.id) == (time and datetime(*time, tzinfo=JST), poster)


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("dice2d6=3 4 (7)", 7),
        ("dice2d6=<b>3 4 (7)</b>", 7),
        ("dice2d6=3 4 (7)6 6 (12)", 7),
        ("ｄｉｃｅ2d6=6 6 (12)", "typed_die"),
        ("dice2d6&#8203;=6 6 (12)", "no_die"),
        ("dice2d6\x01=6 6 (12)", "typed_die"),
    ],
)
def test_only_animanchs_own_dice_count(body, value):
    post = animanch_post(f'<div class="resbody"><p>{body}</p></div>')
    assert thrown(PostDie(Source.BOARD, 2, 6), post, trust_text=True) == value


async def test_animanchs_page_for_phones_is_not_taken_for_deletions(aiohttp_server, client):
    board = Animanch()
    for number in range(80):
        board.say(f"{number}")
    board.posts = {n: post for n, post in board.posts.items() if not 1 < n < 32}
    address = Address.parse(str((await aiohttp_server(board.app)).make_url(board.path)))
    with pytest.raises(Unreadable, match="lacks 30 posts"):
        await client.thread(address)


async def test_open2ch_is_posted_to_in_utf8_after_its_confirmation(
    aiohttp_server, client, monkeypatch
):
    forms, waits = [], []

    async def bbs_cgi(request):
        forms.append(dict(parse_qsl((await request.read()).decode())))
        page = "<title>書きこみました。</title>" if forms[1:] else "<font>投稿確認</font>"
        return web.Response(text=page, content_type="text/html")

    async def wait(seconds):
        waits.append(seconds)

    address = Address.parse(str(await serve(aiohttp_server, bbs_cgi)), "open2ch")
    monkeypatch.setattr("pbp.boards.client.sleep", wait)
    reply = await client.post(address, "GM", "魔力 마력", mail="sage")
    assert (reply.outcome, waits) == (Outcome.POSTED, [6])
    assert [(f["MESSAGE"], f["submit"], f["mail"]) for f in forms] == [
        ("魔力 마력", "書", "sage")
    ] * 2


@pytest.mark.parametrize(
    ("page", "outcome"),
    [
        (
            "<title>ＥＲＲＯＲ</title><font>改行が多すぎます</font>書きこみました",
            Outcome.OVER_LIMIT,
        ),
        ("<font>ERROR：規制中です。確認してください</font>", Outcome.REFUSED),
        ("<title>おーぷん</title><p>書きこみました", Outcome.UNKNOWN),
    ],
)
async def test_open2chs_refusal_is_sent_only_once(aiohttp_server, client, page, outcome):
    tries = []

    async def bbs_cgi(request):
        tries.append(request)
        return web.Response(text=page, content_type="text/html")

    address = Address.parse(str(await serve(aiohttp_server, bbs_cgi)), "open2ch")
    assert ((await client.post(address, "", "x")).outcome, len(tries)) == (outcome, 1)


@pytest.mark.parametrize(
    ("host", "stated", "mail"),
    [
        ("ex14.vip2ch.com", {}, "saga"),
        ("ex14.vip2ch.com", {"mail": "sage saga"}, "sage saga"),
        ("ex14.vip2ch.com", {"mail": ""}, ""),
        ("example.test", {}, ""),
    ],
)
def test_saga_is_the_usual_mail_on_ss_sokuho(tmp_path, host, stated, mail):
    config = config_of(tmp_path, thread=f"https://{host}/test/read.cgi/a/1/", **stated)
    assert config.entry("war").mail == mail


async def test_the_mail_field_reaches_the_board(table):
    war = await table(mail="sage saga")
    assert {post.mail for post in war.posts[1:]} == {"sage saga"}


def as_eddist_has_it(dat):
    lines = (line.split(b"<>") for line in dat.splitlines())
    return b"".join(
        b"<>".join([
            name.replace(b"</b>", b"").replace(b" <b>", b""), mail,
            date.replace(b" ID:", b"0 ID:"), *rest,
        ]) + b"\n"
        for name, mail, date, *rest in lines
    )  # fmt: skip


async def test_a_gms_call_is_known_by_its_bare_trip_on_eddist(table):
    story = await table(FREE, gm_trip=trip(KEY), dialect="eddist", posting="paste")
    story.say(LIST + "↓1", name=f"GM ◆{trip(KEY)}")
    call = write(story, LIST + "↓1")
    story.dat.write_bytes(as_eddist_has_it(story.dat.read_bytes()))
    assert b"</b>" not in story.dat.read_bytes()
    await story.tick()
    assert story.status.call == call
    assert [post.trip for post in story.posts] == [None, None, trip(KEY)]


def test_eddist_allows_twice_the_lines_that_it_publishes():
    assert parse_limits(b"BBS_LINE_NUMBER=16\n", DIALECTS["eddist"].usual_limits).lines == 32


@pytest.mark.parametrize(
    ("line", "alive"),
    [
        ("名無し<>sage<>NG NG<> 3で <>", True),
        ("名無し<><>NG ID:abcd1234<> 3で <>", True),
        ("名無し<><>????/??/?? ID:???<> 3で <>", True),
        ("名無し<><>ID:abcd1234<> 3で <>", True),
        ("あぼーん<>あぼーん<>あぼーん<>あぼーん<>あぼーん", False),
        ("あぼーん<>あぼーん<><> あぼーん <>", False),
        ("あぼーん<><>あぼーん ID:DELETED<>消えました<>", False),
        ("消去<>消去<>消去<>消去<>", False),
        ("ユーザー削除<>ユーザー削除<>ユーザー削除<>ユーザー削除<>", False),
        ("ここ壊れてます<>ここ壊れてます<>ここ壊れてます<>ここ壊れてます<>", False),
        ("half a line", False),
    ],
)
def test_a_post_whose_date_is_hidden_is_alive(line, alive):
    post = parse_line(2, line)
    assert (post.deleted, post.time, post.body == "3で") == (not alive, None, alive)


async def test_a_roll_is_taken_and_verified_from_a_post_with_no_date(table):
    war = await table()
    with war.dat.open("ab") as dat:
        dat.write("名無し<>sage<>NG NG<> 42 <>\n".encode("cp932"))
    number = len(parse_file(war.dat.read_bytes()).posts)
    await war.tick()
    assert (war.rolls()[0].answer, war.rolls()[0].posted, war.rolls()[0].ok) == (number, 42, True)


@pytest.mark.parametrize(
    ("call", "left"),
    [
        ("攻撃！ ↓1 dice1d100=12 (12) で50以上なら成功", "50以上"),
        ("攻撃！ ↓1 dice1d100=12 (12)\n50以上で成功", "50以上"),
        ("次の行動\n↓1～3からダイスで決めます", "からダイスで"),
    ],
)
def test_a_call_in_animanchs_manner_is_put_to_the_gm(call, left):
    assert left in read_call(call, 12).leftover


async def test_text_copied_from_animanch_is_refused(tmp_path, client):
    copied = "1 匿名 27/01/01(金) 21:00:01\n花子\n1\nレス投稿".encode()
    url = "https://bbs.animanch.com/board/4242/"
    async with running(tmp_path, client, thread=url, reading="feed") as (config, _):
        with desk.opened(config, "war") as war, pytest.raises(BadInput, match="save the page"):
            threads.feed(war, Upload("copied.txt", copied))


@pytest.mark.parametrize(
    ("title", "following"),
    [
        ("冒険 そのに", "冒険 そのさん"),
        ("冒険 そのじゅう", "冒険 その11"),
        ("そのごの話", "そのごの話 その2"),
    ],
)
def test_a_title_that_counts_in_kana(title, following):
    assert next_title(title, "その2", Limits()) == following
