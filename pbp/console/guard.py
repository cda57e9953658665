"""Who may use the console: this computer's browser, with the link that `pbp run` printed."""

import secrets
from collections.abc import Awaitable, Callable

from aiohttp import web

from pbp.catalogue import LANGUAGES
from pbp.faults import explanation
from pbp.messages import Audience, Message
from pbp.render.web import environment
from pbp.serving import is_from_here, languages_in

TOKEN = web.AppKey("token", str)

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_HTTP_ERRORS = {
    404: Message("console.problem.no_such_page"),
    413: Message("console.problem.too_large"),
}


def language_of(request: web.Request) -> str:
    accepted = languages_in(request.headers.get("Accept-Language", ""))
    wishes = (request.query.get("lang"), request.cookies.get("pbp-lang"), *accepted)
    return next((wish for wish in wishes if wish in LANGUAGES), "en")


def audience_of(request: web.Request) -> Audience:
    return Audience(language_of(request), console=True)


def _failed(request: web.Request, status: int, cause: Message) -> web.Response:
    """A browser that was opening a page gets a page, with the way back. A script gets the words."""
    if "text/html" not in request.headers.get("Accept", ""):
        return web.Response(status=status, text=audience_of(request).say(cause))
    page = environment("console", language_of(request)).get_template("broken.html")
    html = page.render(title="", problem=cause)
    return web.Response(status=status, text=html, content_type="text/html")


@web.middleware
async def guard(
    request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
) -> web.StreamResponse:
    # A browser keeps cookies by host and not by port, and two consoles may be open.
    cookie, token = f"pbp-{request.host.rpartition(':')[2]}", request.app[TOKEN]
    offered = (request.query.get("token", ""), request.cookies.get(cookie, ""))
    known = any(
        secrets.compare_digest(each.encode(errors="replace"), token.encode()) for each in offered
    )
    if not (known and is_from_here(request)):
        refusal = audience_of(request).say("console.sign_in")
        return web.Response(status=403, text=refusal, headers=_HEADERS)
    try:
        response = await handler(request)
    except web.HTTPException as error:
        cause = _HTTP_ERRORS.get(error.status, Message("console.problem.unreadable_form"))
        response = _failed(request, error.status, cause)
    except Exception as error:
        response = _failed(request, 500, explanation(error))
    response.headers.update(_HEADERS)
    response.headers["Cache-Control"] = (
        "no-cache" if isinstance(response, web.FileResponse) else "no-store"
    )
    if "token" in request.query:
        response.set_cookie(cookie, token, httponly=True, samesite="Strict")
    if "lang" in request.query:
        response.set_cookie("pbp-lang", language_of(request), max_age=10**8, samesite="Strict")
    return response
