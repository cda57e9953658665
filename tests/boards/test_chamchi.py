"""OpenChamchiJS: the bytes of a real server, and its archives as its source describes them."""

import json

import pytest
from aiohttp import web

from pbp.anchors.model.die import PostDie, Source, thrown
from pbp.boards.address import Address
from pbp.boards.dialect import Unreadable
from pbp.boards.lines import Bookmark
from pbp.boards.replies import Outcome
from pbp.boards.saved import parse_saved, read_saved
from pbp.games.starter import starter
from pbp.host.check import check
from pbp.messages import ENGLISH
from tests.boards.test_gms_boards import config_of

API = "/api/boards/misc/threads/7"
LIVE = {
    "GET /api/boards/misc": 1,
    f"GET {API}": 6,
    f"GET {API}/responses": 4,
    "GET /robots.txt": 12,
}
ARCHIVED = {
    "title": "지난 전쟁",
    "responses": [
        {"sequence": 0, "username": "GM◆dJBwMlPUey", "userId": "e902e181", "createdAt": "2026-12-26T08:42:36.542Z", "content": "첫 글<br>\n둘째 줄"},
        {"sequence": 2, "username": "참치", "userId": "f6f116b2", "createdAt": "2026-12-26 17:43:00", "content": '<a href="#0">&gt;&gt;0</a> 1'},
    ],
}  # fmt: skip


@pytest.fixture
def captured(reference):
    def reply(number):
        [path] = (reference / "captures/openchamchi").glob(f"{number:02}_*.resp")
        head, _, body = path.read_bytes().partition(b"\r\n\r\n")
        chunked = b"chunked" in head
        return int(head.split()[1]), b"".join(body.split(b"\r\n")[1::2]) if chunked else body

    return reply


@pytest.fixture
def server(aiohttp_server):
    async def start(replies):
        async def answer(request):
            status, body = replies.get(f"{request.method} {request.path}", (404, b"{}"))
            return web.Response(status=status, body=body)

        app = web.Application()
        app.router.add_route("*", "/{path:.*}", answer)
        return Address.parse(str((await aiohttp_server(app)).make_url("/trace/misc/7")))

    return start


@pytest.fixture
def live(captured):
    return {route: captured(number) for route, number in LIVE.items()}


async def test_a_saved_page_has_the_posts_of_the_api(reference, server, live, client):
    page = read_saved(next((reference / "captures/openchamchi").glob("13_*")))
    thread = await client.thread(await server(live))
    facts = [[(p.number, p.name, p.trip, p.id) for p in each.posts] for each in (page, thread)]
    assert (page.title, thread.title, facts[0]) == ("기록", "기록", facts[1])
    assert [post.body for post in page.posts] == ["첫 글", "1 55", "[dice 1 100]77[/dice]"]
    assert facts[0][0] == (0, "GM", "dJBwMlPUey", "e902e181")
    die = PostDie(Source.BOARD)
    assert [thrown(die, post, trust_text=True) for post in thread.posts[1:]] == [55, "typed_die"]
    assert thrown(die, page.posts[2], trust_text=True) == "typed_die"


async def test_post_0_comes_with_every_range_and_is_nothing_new(server, live, captured, client):
    address = await server(live)
    bookmark = (await client.fetch(address, Bookmark())).bookmark
    live[f"GET {API}/responses"] = captured(5)
    again = await client.fetch(address, bookmark)
    assert (again.lines, again.whole, again.bookmark) == ([], False, bookmark)


@pytest.mark.parametrize(
    ("number", "outcome"), [(2, Outcome.POSTED), (7, Outcome.OVER_LIMIT), (10, Outcome.STOPPED)]
)
async def test_replies_to_a_post(server, live, captured, client, number, outcome):
    address = await server(live | {f"POST {API}/responses": captured(number)})
    assert (await client.post(address, "GM", "x")).outcome is outcome


@pytest.mark.parametrize(("most", "ending"), [(60, "full"), (1000, "stopped")])
async def test_a_full_thread_is_told_from_a_closed_one(
    server, live, captured, client, most, ending
):
    """The captured thread has 61 responses, on a board that allows 60 after post 0."""
    board = 200, captured(1)[1].replace(b'PerThread":1000', b'PerThread":%d' % most)
    ended = {f"GET {API}": captured(9), f"POST {API}/responses": captured(8)}
    address = await server(live | ended | {"GET /api/boards/misc": board})
    assert (await client.fetch(address, Bookmark())).ending == ending
    assert (await client.post(address, "GM", "x")).outcome == ending


@pytest.mark.parametrize("has_robots_txt", [True, False])
async def test_check_says_when_robots_txt_disallows_the_poll(
    tmp_path, server, live, has_robots_txt
):
    address = await server(live if has_robots_txt else live | {"GET /robots.txt": (404, b"")})
    (tmp_path / "war.toml").write_text(starter("grail", "ja"), "utf-8")
    [found] = await check(config_of(tmp_path, thread=str(address)))
    said = [note for note in map(ENGLISH.say, found.notes) if "robots.txt" in note]
    assert (found.problems, [f"{API}/responses" in note for note in said]) == (
        [],
        [True] * has_robots_txt,
    )


def assert_is_the_archive(thread):
    assert (thread.title, [(p.number, p.trip, p.id, p.stamp, p.body) for p in thread.posts]) == (
        "지난 전쟁",
        [
            (0, "dJBwMlPUey", "e902e181", "17:42:36", "첫 글\n둘째 줄"),
            (2, None, "f6f116b2", "17:43:00", ">>0 1"),
        ],
    )


def test_a_saved_archive_is_read():
    assert_is_the_archive(parse_saved(json.dumps(ARCHIVED, indent=1).encode(), "7.json"))


async def test_an_archive_is_fetched_from_where_its_page_points(server, client):
    page = rb'<html><script>push([1,"{\"archiveBaseUrl\":\"/data/\"}"])</script></html>'
    replies = {"GET /archive/misc/7": (200, page)}
    address = await server(replies)
    with pytest.raises(Unreadable, match="save that page"):
        await client.thread(address)
    replies["GET /data/misc/7.json"] = 200, json.dumps(ARCHIVED).encode()
    fetched = await client.fetch(address, Bookmark())
    assert fetched.ending == "dropped"
    assert_is_the_archive(fetched.thread("7"))
