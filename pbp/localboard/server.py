"""The board over HTTP: what a 2ch client asks for, and pages for a browser."""

import re
import secrets
import zlib
from collections.abc import Awaitable, Callable
from urllib.parse import parse_qsl

from aiohttp import web

from pbp.boards import text
from pbp.boards.dat import parse_file
from pbp.localboard.board import NAME, Board, Refusal, Submission
from pbp.localboard.pages import SHARED, STATIC, language_for, page
from pbp.messages import Audience
from pbp.serving import is_from_here

BOARD = web.AppKey("board", Board)

_COOKIE = "visitor"
_POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'"


@web.middleware
async def _local_only(
    request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
) -> web.StreamResponse:
    if not is_from_here(request):
        reader = Audience(language_for(request.headers.get("Accept-Language", "")))
        raise web.HTTPForbidden(text=reader.say("localboard.not_from_here"))
    response = await handler(request)
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Cache-Control"] = "no-cache"
    return response


def _plain(body: bytes, status: int = 200, **headers: str) -> web.Response:
    return web.Response(
        body=body, status=status, content_type="text/plain", charset="Shift_JIS", headers=headers
    )


def _html(request: web.Request, template: str, **facts: object) -> web.Response:
    """Serve a page in Shift_JIS, so that a browser sends its forms as any 2ch client does."""
    html = page(template, request.headers.get("Accept-Language", ""), **facts)
    response = web.Response(body=text.encode(html), content_type="text/html", charset="Shift_JIS")
    if _COOKIE not in request.cookies:
        response.set_cookie(_COOKIE, secrets.token_hex(8), httponly=True, samesite="Strict")
    return response


def _dat_of(request: web.Request) -> bytes:
    raw = request.app[BOARD].dat(request.match_info["key"])
    if raw is None:
        raise web.HTTPNotFound
    return raw


async def _dat(request: web.Request) -> web.Response:
    raw = _dat_of(request)
    headers = {"ETag": f'"{len(raw)}-{zlib.crc32(raw)}"', "Accept-Ranges": "bytes"}
    if request.headers.get("If-None-Match") == headers["ETag"]:
        return web.Response(status=304, headers=headers)
    try:
        wanted = request.http_range
    except ValueError:
        wanted = slice(None)
    if wanted.start is None:
        return _plain(raw, 200, **headers)
    start, stop, _ = wanted.indices(len(raw))
    if start >= stop:
        return _plain(b"", 416, **headers, **{"Content-Range": f"bytes */{len(raw)}"})
    headers["Content-Range"] = f"bytes {start}-{stop - 1}/{len(raw)}"
    return _plain(raw[start:stop], 206, **headers)


async def _subjects(request: web.Request) -> web.Response:
    listings = request.app[BOARD].listings()
    return _plain(text.encode("".join(f"{t.key}.dat<>{t.title} ({t.count})\n" for t in listings)))


async def _settings(request: web.Request) -> web.Response:
    return _plain(text.encode(request.app[BOARD].setting_txt()))


async def _index(request: web.Request) -> web.Response:
    listings = request.app[BOARD].listings()
    threads = [(t.key, text.unescape(t.title), t.count) for t in listings]
    return _html(request, "index.html", threads=threads)


async def _thread(request: web.Request) -> web.Response:
    thread, key = parse_file(_dat_of(request)), request.match_info["key"]
    if re.fullmatch("[0-9]{1,6}", after := request.query.get("after", "")):
        return _html(
            request, "posts.html", posts=[p for p in thread.posts if p.number > int(after)]
        )
    return _html(request, "thread.html", key=key, title=thread.title, posts=thread.posts)


async def _bbs_cgi(request: web.Request) -> web.Response:
    # aiohttp would decode the form as UTF-8.
    query = (await request.read()).decode("latin-1")
    pairs = parse_qsl(query, keep_blank_values=True, encoding="latin-1")
    form = {key: text.decode(value.encode("latin-1")) for key, value in pairs}
    board, key = request.app[BOARD], form.get("key", "")
    if not request.cookies:
        return _html(request, "confirm.html", form=form)
    visitor = request.cookies.get(_COOKIE) or request.headers["Cookie"]
    submission = Submission(
        visitor, *(form.get(field, "") for field in ("FROM", "mail", "MESSAGE"))
    )
    try:
        if form.get("bbs") != NAME:
            raise Refusal("bad_form")
        if key:
            number = board.post(key, submission)
        else:
            key, number = board.start_thread(form.get("subject", ""), submission), 1
    except Refusal as refusal:
        return _html(request, "error.html", refusal=refusal, body=submission.body)
    return _html(request, "posted.html", key=key, number=number)


async def _no_icon(request: web.Request) -> web.Response:
    return web.Response(status=204)


def make_app(board: Board) -> web.Application:
    app = web.Application(middlewares=[_local_only])
    app[BOARD] = board
    app.add_routes(
        [
            web.get("/", _index),
            web.get(f"/{NAME}/", _index),
            web.get(f"/{NAME}/subject.txt", _subjects),
            web.get(f"/{NAME}/SETTING.TXT", _settings),
            web.get(f"/{NAME}/dat/{{key}}.dat", _dat),
            web.get(f"/test/read.cgi/{NAME}/{{key:[0-9]+}}{{rest:(/.*)?}}", _thread),
            web.post("/test/bbs.cgi", _bbs_cgi),
            web.get("/favicon.ico", _no_icon),
            web.static("/static/shared", SHARED),
            web.static("/static", STATIC),
        ]
    )
    return app
