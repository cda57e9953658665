"""The local board as a client meets it, and the client against it."""

from dataclasses import replace

import aiohttp
import pytest
from bs4 import BeautifulSoup

from pbp.boards.address import Address
from pbp.boards.client import Client
from pbp.boards.dat import parse_file
from pbp.boards.dialect import Unreachable, Unreadable
from pbp.boards.lines import Bookmark, Line
from pbp.boards.replies import Outcome
from pbp.boards.saved import parse_saved
from pbp.boards.text import encode_form
from pbp.localboard.board import Board, Submission
from pbp.localboard.server import make_app
from pbp.post import Limits
from pbp.serving import serving


@pytest.fixture
def board(tmp_path):
    return Board(tmp_path, Limits(interval=0))


@pytest.fixture
async def address(board):
    key = board.start_thread("題 <b>", Submission("gm", "", "", "first"))
    async with serving(make_app(board), 0) as root:
        yield Address(root, "anka", key)


@pytest.fixture
async def visitor():
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as session:
        yield session


async def test_a_post_comes_back_with_its_trip_and_an_id_for_each_visitor(address, client):
    body = " <b>&x</b>\n　한글 ①"
    assert (await client.post(address, "◆GM#test", body)).outcome is Outcome.POSTED
    await client.post(address, "", "again")
    async with Client() as other:
        await other.post(address, "", "somebody else")
    _, ours, again, theirs = (await client.thread(address)).posts
    assert (ours.name, ours.trip, ours.body) == ("◇GM", ".CzKQna1OU", body)
    assert ours.id == again.id != theirs.id


async def test_a_first_post_is_asked_to_confirm_and_then_starts_a_thread(address, visitor):
    form = encode_form({"bbs": "anka", "subject": "新スレ", "MESSAGE": "立てた"})
    pages = [
        await (await visitor.post(f"{address.root}/test/bbs.cgi", data=form)).text("cp932")
        for _ in range(2)
    ]
    assert [BeautifulSoup(p, "html.parser").title.text for p in pages] == [
        "■ 書き込み確認 ■",
        "書きこみました。",
    ]
    subjects = await (await visitor.get(f"{address.root}/anka/subject.txt")).text("cp932")
    assert sorted(line.split("<>")[1] for line in subjects.splitlines()) == [
        "新スレ (1)",
        "題 &lt;b&gt; (1)",
    ]


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("a\n" * 23 + "a", Outcome.POSTED),
        ("a\n" * 24 + "a", Outcome.OVER_LIMIT),
        ("あ" * 128, Outcome.POSTED),
        ("あ" * 129, Outcome.OVER_LIMIT),
        (("a" * 250 + "\n") * 9, Outcome.OVER_LIMIT),
        (">>1 " * 10, Outcome.POSTED),
        (">>1 " * 11, Outcome.OVER_LIMIT),
        (" ", Outcome.OVER_LIMIT),
    ],
)
async def test_limits(address, client, body, outcome):
    assert await client.limits(address) == Limits(interval=0)
    assert (await client.post(address, "", body)).outcome is outcome


async def test_posting_too_soon(board, address, client):
    board.limits = Limits(interval=600)
    await client.post(address, "", "one")
    reply = await client.post(address, "", "two")
    assert (reply.outcome, reply.wait) == (Outcome.TOO_SOON, 600)


async def test_a_thread_stops_at_1000_and_is_kept_on_disk(board, address, client):
    dat = board.folder / f"{address.key}.dat"
    dat.write_bytes(dat.read_bytes() * 999)
    outcomes = [(await client.post(address, "", body)).outcome for body in ("1000", "1001")]
    assert outcomes == [Outcome.POSTED, Outcome.FULL]
    raw = Board(board.folder, Limits()).dat(address.key)
    assert (raw.count(b"\n"), len(parse_file(raw).posts)) == (1001, 1000)
    assert b"<>Over 1000 Thread<>" in raw


async def test_range_requests(board, address, visitor):
    raw, url = board.dat(address.key), f"{address.root}/anka/dat/{address.key}.dat"
    tail = await visitor.get(url, headers={"Range": f"bytes={len(raw) - 1}-"})
    assert (tail.status, await tail.read()) == (206, b"\n")
    assert tail.headers["Content-Range"] == f"bytes {len(raw) - 1}-{len(raw) - 1}/{len(raw)}"
    assert (await visitor.get(url, headers={"Range": f"bytes={len(raw)}-"})).status == 416
    assert (await visitor.get(url, headers={"If-None-Match": tail.headers["ETag"]})).status == 304


async def test_the_client_reads_only_what_is_new_and_whole(board, address, client):
    dat = board.folder / f"{address.key}.dat"
    first = await client.fetch(address, Bookmark())
    board.post(address.key, Submission("x", "", "", "second"))
    whole = dat.read_bytes()
    dat.write_bytes(whole[:-5])
    assert (await client.fetch(address, first.bookmark)).lines == []
    dat.write_bytes(whole)
    second = await client.fetch(address, first.bookmark)
    assert (second.whole, second.lines) == (False, [Line(2, whole.split(b"\n")[1])])
    dat.write_bytes(whole.replace(b"first", b"1st"))
    assert (await client.fetch(address, second.bookmark)).whole


async def test_a_missing_thread_and_a_missing_board_differ(address, client, tmp_path):
    with pytest.raises(Unreadable, match="no such thread"):
        await client.thread(Address(address.root, "anka", "1"))
    async with serving(make_app(Board(tmp_path, Limits())), 0) as gone:
        pass
    with pytest.raises(Unreachable, match="it refused the connection"):
        await client.thread(Address(gone, "anka", "1"))
    with pytest.raises(Unreachable, match="http or https"):
        await client.thread(Address(address.root.replace("http", "https"), "anka", "1"))


async def test_its_page_reads_as_its_dat_does(address, client, visitor):
    await client.post(address, "GM#test", "一行目 <b>\n　二行目 >>1\n[#k7m2xq]")
    saved = parse_saved(await (await visitor.get(str(address))).read(), "page")
    assert saved.posts[1] == replace(
        (await client.thread(address)).posts[1], markup=saved.posts[1].markup
    )


async def test_markup_stays_text_on_the_page(board, address, visitor):
    board.post(
        address.key,
        Submission("x", "<i>n</i>", "<u>", "<script>x</script> &#60;img src=x&#62; >>1"),
    )
    page = BeautifulSoup(await (await visitor.get(str(address))).text("cp932"), "html.parser")
    assert {tag.name for tag in page.select("main *")} == {
        "h1",
        "div",
        "article",
        "header",
        "a",
        "b",
        "span",
    }
    assert page.select(".message")[1].text == "<script>x</script> <img src=x> >>1"


@pytest.mark.parametrize("headers", [{"Origin": "http://example.test"}, {"Host": "example.test"}])
async def test_another_sites_page_is_refused(address, visitor, headers):
    assert (
        await visitor.post(f"{address.root}/test/bbs.cgi", data=b"bbs=anka", headers=headers)
    ).status == 403
