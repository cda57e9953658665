"""したらば, OpenChamchiJS, pages and pasted text, and the limits on any reply."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime

import pytest
import tomlkit
from aiohttp import web
from hypothesis import given, settings
from hypothesis import strategies as st

from pbp.boards import visitor
from pbp.boards.address import Address
from pbp.boards.client import Client
from pbp.boards.dat import parse_file
from pbp.boards.dialect import Page, Unreachable, Unreadable
from pbp.boards.dialects import DIALECTS
from pbp.boards.lines import Bookmark
from pbp.boards.replies import Outcome
from pbp.boards.saved import parse_saved, read_saved
from pbp.errors import BadInput, Failure
from pbp.files import eucjp
from pbp.games.registry import read_campaign
from pbp.host.delivery.throttle import Throttle
from pbp.host.gm import desk, draft_operations
from pbp.host.service.runner import Runner
from pbp.host.settings.config import parse_config
from pbp.verify.report import verify
from tests.boards.test_captures import SERVERS, payload
from tests.support.other_boards import Animanch, Chamchi, Shitaraba
from tests.support.wars import campaign

NOW = datetime(2027, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("url", "dialect", "board"),
    [
        ("https://egg.5ch.io/test/read.cgi/software/1700000000/l50", "5ch", "software"),
        ("https://egg.5ch.net/software/oyster/1700/1700000000.dat", "5ch", "software"),
        ("https://bbs.eddibb.cc/liveedge/1700000000", "eddist", "liveedge"),
        ("https://example.test/anka/kako/1700/17000/1700000000.html", "2ch", "anka"),
        (
            "https://jbbs.shitaraba.net/bbs/read.cgi/otaku/15956/1700000000/l50",
            "shitaraba",
            "otaku/15956",
        ),
        (
            "https://jbbs.shitaraba.net/otaku/15956/storage/1700000000.html",
            "shitaraba",
            "otaku/15956",
        ),
        ("https://example.test/trace/anchor/1700000000/recent", "chamchi", "anchor"),
    ],
)
def test_the_dialect_is_known_from_the_url(url, dialect, board):
    address = Address.parse(url)
    assert (address.dialect, address.board, address.key) == (dialect, board, "1700000000")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"thread": "https://egg.5ch.io/test/read.cgi/a/1/", "posting": "auto"}, "allows no bots"),
        (
            {"thread": "https://example.test/a/1", "dialect": "eddist", "posting": "approve"},
            "allows no bots",
        ),
        ({"thread": "https://example.test/trace/a/1", "dice": "trip"}, "digest"),
        ({"thread": "https://example.test/trace/a/1", "dialect": "2ch"}, "not a URL of 2ch"),
        ({"thread": "https://example.test/trace/a/1", "dialect": "chamch"}, "chamchi"),
        ({"thread": "https://example.test/trace/a/1", "limits": {"line": 9}}, "'lines'"),
        ({"thread": "nowhere"}, "not the URL"),
    ],
)
def test_settings_that_the_board_cannot_keep_are_refused(tmp_path, entry, message):
    with pytest.raises(BadInput, match=message):
        parse_config(
            tmp_path / "s.toml",
            tomlkit.dumps({"campaign": [{"name": "a", "file": "a.toml", **entry}]}),
        )


@pytest.mark.parametrize(
    ("text", "code"),
    [("①", "ada1"), ("髙", "fce2"), ("㈱", "adea"), ("～", "a1c1"), ("－", "a1dd"), ("ｱ", "8eb1")],
)
def test_euc_jp_as_browsers_have_it(text, code):
    assert (eucjp.encode(text).hex(), eucjp.decode(bytes.fromhex(code))) == (code, text)


@pytest.mark.parametrize("server", SERVERS)
def test_a_real_servers_page_reads_as_its_dat(reference, server):
    page, dat = (
        parse_saved(payload(reference, server, 40), "page"),
        parse_file(payload(reference, server, 42)),
    )
    facts = [[(p.number, p.trip, p.time, p.id) for p in thread.posts] for thread in (page, dat)]
    assert (page.title, facts[0]) == (dat.title, facts[1][: len(facts[0])])
    assert len(facts[0]) > 2
    if server == "zerochplus":  # ex0ch indents its page, so a post's first spaces are lost there
        assert [post.body for post in page.posts] == [p.body for p in dat.posts[: len(page.posts)]]
    assert page.posts[0].body == dat.posts[0].body


@pytest.mark.parametrize("space", [" ", "\xa0"])
def test_copied_text_reads_alike_with_no_break_spaces(space):
    text = "7 名前：GM ◆jZk8zfYo4m4X[sage] 投稿日：2026/12/25(金) 21:00:01.12 ID:abcd1234\n安価 ↓1"
    [post] = parse_saved(text.replace(" ", space).encode(), "copied").posts
    assert (post.number, post.name, post.trip, post.body) == (7, "GM", "jZk8zfYo4m4X", "安価 ↓1")


def test_real_files_of_other_boards(reference):
    files = reference / "captures/files"
    posts = read_saved(files / "shitaraba_rawmode_deletions.txt").posts
    assert [(post.number, post.deleted) for post in posts][2:] == [
        (3, True),
        (4, False),
        (7, False),
        (8, False),
    ]
    page = read_saved(files / "5ch_readcgi_2024_article.html")
    assert len(page.posts) == (files / "5ch_readcgi_2024_article.html").read_bytes().count(
        b"<article"
    )
    assert all(post.time and post.body for post in page.posts)
    posted = Page(200, (files / "shitaraba_write_ok_2016.html").read_bytes(), NOW)
    assert DIALECTS["shitaraba"].classify(posted).outcome is Outcome.POSTED


@pytest.mark.parametrize(
    ("dialect", "status", "raw", "outcome"),
    [
        (
            "shitaraba",
            400,
            "<title>ERROR!!</title><b>多重書き込みです。</b>あと 9 秒お待ちください".encode(
                "euc_jp"
            ),
            Outcome.TOO_SOON,
        ),
        (
            "shitaraba",
            200,
            "<title>ERROR!!</title><b>スレッドストップです</b>".encode("euc_jp"),
            Outcome.STOPPED,
        ),
        ("shitaraba", 504, b"", Outcome.UNCLEAR),
        ("chamchi", 403, b'{"error": "FOREIGN_IP_BLOCKED"}', Outcome.BANNED),
        ("chamchi", 403, b"<title>Just a moment</title>", Outcome.UNKNOWN),
        ("chamchi", 400, b'{"error": "Thread has ended"}', Outcome.STOPPED),
    ],
)
def test_refusals(dialect, status, raw, outcome):
    assert DIALECTS[dialect].classify(Page(status, raw, NOW)).outcome is outcome


@pytest.mark.parametrize("posting", ["auto", "paste"])
@pytest.mark.parametrize(("kind", "language"), [(Shitaraba, "ja"), (Chamchi, "ko")])
async def test_a_war_is_played_over_gaps(tmp_path, aiohttp_server, client, kind, language, posting):
    board = kind()
    url = str((await aiohttp_server(board.app)).make_url(board.path))
    (tmp_path / "war.toml").write_text(
        tomlkit.dumps({"rules": "grail", "language": language, **campaign()}), encoding="utf-8"
    )
    more = {
        "posting": posting,
        "rulings": "auto",
        "accept_terms": True,
        "post_interval": "0s",
        "recheck": "1ms",
    }
    data = {"state": ".", "campaign": [{"name": "war", "file": "war.toml", "thread": url, **more}]}
    config = parse_config(tmp_path / "s.toml", tomlkit.dumps(data))
    entry = config.entry("war")
    with ThreadPoolExecutor(1) as worker:
        runner = Runner(
            entry, read_campaign(entry.file), config.database(entry), client, Throttle(), worker, 1
        )

        async def tick():
            await runner.tick()
            with desk.opened(config, "war") as war:
                drafts = draft_operations.drafts(war)
            for draft in drafts:
                board.say(eucjp.encode(draft.body) if kind is Shitaraba else draft.body, "gm")
            await runner.tick()

        await tick()
        del board.posts[board.say("11", "spammer")]
        answer = board.say("22")
        await tick()
        [roll, *_] = verify([await client.thread(entry.thread)]).rolls
        assert (roll.answer, roll.posted, roll.ok) == (answer, 22, True)
        call = runner.status.call
        board.say("ksk")
        del board.posts[call], board.posts[answer]
        await tick()
        assert runner.status.call > call
        assert [
            r.ok for r in verify([await client.thread(entry.thread)]).rolls if r.status == "rolled"
        ] == [None]
        worker.submit(runner.close)


async def test_an_archived_shitaraba_thread_is_read_from_its_page(aiohttp_server, client):
    board = Shitaraba()
    board.say(eucjp.encode("①髙\n　二行目"))
    address = Address.parse(str((await aiohttp_server(board.app)).make_url(board.path)))
    live = await client.thread(address)
    board.archived = True
    archived = await client.fetch(address, Bookmark())
    assert (archived.ending, archived.thread("").posts) == ("dropped", live.posts)
    assert live.posts[1].body == "①髙\n　二行目"


async def serve(aiohttp_server, handler):
    app = web.Application()
    app.router.add_route("*", "/{path:.*}", handler)
    return Address.parse(
        str((await aiohttp_server(app)).make_url("/test/read.cgi/anka/1700000000/"))
    )


@pytest.mark.parametrize("server", SERVERS)
async def test_a_dropped_thread_is_read_from_the_archive(reference, aiohttp_server, client, server):
    async def only_kako(request):
        there = request.path == "/anka/kako/1700/17000/1700000000.dat"
        return web.Response(
            body=payload(reference, server, 63 if there else 60), status=200 if there else 404
        )

    fetched = await client.fetch(await serve(aiohttp_server, only_kako), Bookmark())
    assert (fetched.ending, len(fetched.thread("").posts)) == ("dropped", 5)


async def endless(request):
    response = web.StreamResponse()
    await response.prepare(request)
    while True:
        await response.write(b"x" * 2**20)


async def round_and_round(request):
    raise web.HTTPFound(request.path)


async def challenge(request):
    return web.Response(status=503, headers={"cf-mitigated": "challenge"})


async def forbidden(request):
    assert request.path.endswith(".dat"), "a refusal is not worked round by the page"
    return web.Response(status=403)


@pytest.mark.parametrize(
    ("handler", "message"),
    [
        (endless, "over 32 MiB"),
        (challenge, "challenge"),
        (round_and_round, "more than 5 times"),
        (forbidden, 'HTTP 403.*"feed"'),
    ],
)
async def test_a_reply_past_the_limits_is_refused(aiohttp_server, client, handler, message):
    with pytest.raises(Unreadable, match=message):
        await client.thread(await serve(aiohttp_server, handler))


async def test_a_board_that_never_answers_is_given_up_on(aiohttp_server, monkeypatch):
    async def silent(request):
        await asyncio.Event().wait()

    monkeypatch.setattr(visitor, "TIMEOUT_SECONDS", 0.05)
    async with Client() as client:
        with pytest.raises(Unreachable, match="did not answer"):
            await client.thread(await serve(aiohttp_server, silent))


async def test_cookies_outlive_a_restart(aiohttp_server, tmp_path):
    seen = []

    async def bbs_cgi(request):
        seen.append(request.headers.get("Cookie"))
        return web.Response(
            body="<title>書きこみました</title>".encode("cp932"),
            headers={"Set-Cookie": 'NAME="GM%23k"; path=/'},
        )

    address = await serve(aiohttp_server, bbs_cgi)
    for posts in (2, 1):
        async with Client(tmp_path / "cookies.json") as client:
            for _ in range(posts):
                await client.post(address, "", "x")
    assert seen == [None, 'NAME="GM%23k"', 'NAME="GM%23k"']


SAMPLES = [
    "名<>sage<>2027/01/02(土) 03:04:05.67 ID:abc<> 本文 <br> &#9670; <>題\n".encode("cp932") * 2,
    "1<>名<><>2027/01/02(土) 03:04:05<>本文<>題<>abc\n3<>名<><>2027/01/02(土) 03:04:06<>文<><>\n".encode(
        "euc_jp"
    ),
    json.dumps([*Chamchi().posts.values()]).encode(),
    '<html><div class="post" data-id="1"><span class="name">名</span><span class="dateid">2027/01/02 03:04:05</span><div class="message">文</div></div>'.encode(),
    "<html><dl><dt>1 ：<a href='mailto:sage'>名</a>：2027/01/02(土) 03:04:05 ID:a<dd> 文 <br><br>".encode(
        "cp932"
    ),
    '<html><div id="response-0"><div><b>#0</b><b>참치</b><b>(ab)</b><time datetime="2027-01-01T00:00:00Z">x</time></div><p>문</p></div>'.encode(),
    '<html><div class="response" data-response-sequence="0"><p class="response_owner">참치</p><p class="response_create_date">2027-01-01 (FIRE!) 00:00:00</p><p class="content">문</p></div>'.encode(),
    Animanch().html().encode(),
    '{"title": "t", "responses": [{"sequence": 0, "createdAt": "2027-01-01T00:00:00Z", "content": "문"}]}'.encode(),
    "1 ：名：2027/01/02(土) 03:04:05 ID:a\n文\n2 ：名：2027/01/02(土) 03:04:06 ID:b\n文".encode(),
    b"MIME-Version: 1.0\nContent-Type: multipart/related; boundary=x\n\n--x\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n<dl><dt>1 :a:2027/01/02 03:04:05<dd>=E6=96=87\n--x--\n",
]
PIECES = st.binary(max_size=6) | st.sampled_from(
    [
        b"<>",
        b"\n",
        b"9" * 5000,
        b"<![",
        b"&#55357;",
        b"\\ud800",
        b"-1",
        b"<b>" * 1500,
        b"null",
        b"0001",
        b"\xff\xfe",
    ]
)


@st.composite
def mangled(draw):
    raw = draw(st.sampled_from(SAMPLES))
    for _ in range(draw(st.integers(0, 4))):
        start = draw(st.integers(0, len(raw)))
        raw = raw[:start] + draw(PIECES) + raw[start + draw(st.integers(0, 12)) :]
    return raw


@pytest.mark.parametrize("raw", SAMPLES, ids=range(len(SAMPLES)))
def test_each_form_is_recognised(raw):
    assert parse_saved(raw, "sample").posts[0].time.year == 2027


def assert_sound(posts):
    numbers = [post.number for post in posts]
    assert numbers == sorted(set(numbers))
    json.dumps([(post.name, post.body) for post in posts], ensure_ascii=False).encode()


@settings(max_examples=600)
@given(mangled())
def test_any_saved_file_gives_posts_or_a_clean_error(raw):
    with suppress(BadInput):
        assert_sound(parse_saved(raw, "file").posts)


@pytest.mark.parametrize("name", DIALECTS)
@given(mangled(), mangled(), st.sampled_from([200, 200, 200, 206, 404, 416]))
def test_any_reply_gives_posts_or_a_clean_error(name, first, second, status):
    dialect, address = DIALECTS[name], Address("http://127.0.0.1", "a/1", "1", name)

    async def ask(raw, status, read):
        async def get(url, headers=None):
            return Page(status, raw, NOW)

        assert dialect.classify(await get("")).outcome in Outcome
        assert (await dialect.limits(get, address)).size > 0
        await dialect.titles(get, address)
        fetched = await dialect.fetch(get, address, read)
        assert_sound(fetched.thread("1").posts)
        return fetched.bookmark

    with suppress(Failure):
        asyncio.run(ask(second, status, asyncio.run(ask(first, 200, Bookmark()))))
