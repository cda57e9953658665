"""The console's routes."""

import asyncio
import secrets
from collections import OrderedDict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, TypeVar
from urllib.parse import quote

from aiohttp import web

from pbp.archive.keeping import archive_campaign
from pbp.boards.saved import MOST_BYTES
from pbp.console import operations, starting
from pbp.console.guard import TOKEN, guard, language_of
from pbp.console.operations import Form, Stale
from pbp.console.screen import Screen, screen
from pbp.errors import BadInput, Failure
from pbp.games.catalog import GAMES
from pbp.host.backup import backup
from pbp.host.gm import desk, views
from pbp.host.outbox import story
from pbp.host.service.runner import Runner
from pbp.host.service.scheduler import Running
from pbp.host.session import Session
from pbp.render import mlt
from pbp.render.web import WEB, environment, labels
from pbp.serving import serving
from pbp_engine.message import Illegal

T = TypeVar("T")
Outcome = tuple[int, dict[str, Any]]

_FORMS_REMEMBERED = 500


class Console:
    def __init__(self, campaigns: Running) -> None:
        self._campaigns = campaigns
        self._outcomes: OrderedDict[str, asyncio.Task[Outcome]] = OrderedDict()
        self._one_at_a_time = asyncio.Lock()

    def _runner(self, request: web.Request) -> Runner:
        name = request.match_info["name"]
        if runner := next((r for r in self._campaigns.runners if r.entry.name == name), None):
            return runner
        raise web.HTTPNotFound

    async def _with(self, runner: Runner, work: Callable[[Session], T]) -> T:
        await asyncio.get_running_loop().run_in_executor(self._campaigns.worker, runner.reread_file)
        try:
            return await runner.with_campaign(work)
        except Illegal as error:
            raise BadInput(str(error)) from None

    def _screen(self, request: web.Request, runner: Runner, session: Session) -> Screen:
        return screen(
            session, language_of(request), runner.watching_since, whole="all" in request.query
        )

    async def home(self, request: web.Request) -> web.Response:
        return _page(
            request,
            "home.html",
            runners=self._campaigns.runners,
            games=GAMES,
            once=secrets.token_hex(8),
        )

    async def campaign(self, request: web.Request) -> web.Response:
        runner = self._runner(request)
        try:
            shown = await self._with(runner, lambda session: self._screen(request, runner, session))
        except Failure as error:
            return _page(request, "broken.html", runner=runner, problem=str(error))
        return _page(request, "campaign.html", runner=runner, screen=shown)

    async def live(self, request: web.Request) -> web.Response:
        """The page asks every second, so this is cheap while nothing changes."""
        runner = self._runner(request)

        def look(session: Session) -> dict[str, Any]:
            file = session.file
            version = f"{session.store.changes()}.{id(file)}.{runner.watching_since.timestamp()}"
            unchanged = version == request.query.get("version")
            return {"version": version} | (
                {} if unchanged else vars(self._screen(request, runner, session))
            )

        return _json(await _outcome(request, self._with(runner, look)))

    async def write(self, request: web.Request) -> web.Response:
        form = await _form(request)
        return _json(
            await _outcome(request, self._with(self._runner(request), lambda c: _write(c, form)))
        )

    async def do(self, request: web.Request) -> web.Response:
        runner, form = self._runner(request), await _form(request)
        return await self._once(request, form, lambda: self._do(request, runner, form))

    async def new(self, request: web.Request) -> web.Response:
        form = await _form(request)

        async def start() -> dict[str, Any]:
            return {"go": f"/c/{quote(await starting.start(self._campaigns, form))}/"}

        return await self._once(request, form, start)

    async def _once(
        self, request: web.Request, form: Form, work: Callable[[], Awaitable[dict[str, Any]]]
    ) -> web.Response:
        """A form that comes again gets the answer that it got before, if that did anything."""
        key = request.path + form.digest

        async def in_turn() -> Outcome:
            async with self._one_at_a_time:
                return await _outcome(request, work())

        if key not in self._outcomes:
            self._outcomes[key] = asyncio.create_task(in_turn())
            if len(self._outcomes) > _FORMS_REMEMBERED:
                self._outcomes.popitem(last=False)
        status, answer = await asyncio.shield(self._outcomes[key])
        if (
            status != 200
            or "confirm" in answer
            or form["do"] in ("seen", "feed", "backup", "archive")
        ):
            self._outcomes.pop(key, None)
        return _json((status, answer))

    async def _do(self, request: web.Request, runner: Runner, form: Form) -> dict[str, Any]:
        config, name, words = (
            self._campaigns.config,
            form["do"],
            labels("console", language_of(request)),
        )
        if name == "backup":
            return {
                "said": f"{words['backed_up']} {await asyncio.to_thread(backup, config.path, None)}"
            }
        if name == "archive":
            out = runner.entry.archive or config.path.parent / f"{runner.entry.name}-archive"
            await asyncio.to_thread(archive_campaign, config, runner.entry.name, out)
            return {"said": f"{words['backed_up']} {(out / 'index.html').absolute()}"}
        operation = operations.OPERATIONS.get(name)
        if operation is None:
            await runner.tick()
        elif operation.reads_first:
            await runner.read_now()
        if name == "move":
            link = await asyncio.to_thread(
                desk.move, config, runner.entry.name, form["url"], sure=bool(form["sure"])
            )
            return {"said": link and f"{words['link_forward']} {link}"}
        await self._with(runner, lambda session: _write(session, form))
        proposed = await self._with(runner, lambda session: operations.perform(session, form))
        if proposed:
            dialog = environment("console", language_of(request)).get_template("confirm.html")
            return {
                "confirm": dialog.render(
                    changes=proposed[0], confirmed=proposed[1], fields=form.fields
                )
            }
        runner.rouse()
        return {}

    async def pages(self, request: web.Request) -> web.Response:
        pages = await self._with(self._runner(request), lambda session: session.store.pages())
        return _download(
            f"{request.match_info['name']}.mlt", mlt.write(pages, utf8="utf8" in request.query)
        )

    async def sheet(self, request: web.Request) -> web.Response:
        name = request.match_info["file"]
        try:
            sheets = await self._with(
                self._runner(request), lambda c: views.sheets(c, plain=name.endswith(".txt"))
            )
            return _download(name, sheets[name].encode("utf-8-sig"))
        except (Failure, KeyError):
            raise web.HTTPNotFound from None


def _write(session: Session, form: Form) -> dict[str, Any]:
    story.write(
        session, **{name: form.fields[name] for name in ("before", "after") if name in form.fields}
    )
    return {}


async def _form(request: web.Request) -> Form:
    try:
        posted = await request.post()
    except ValueError:
        raise web.HTTPBadRequest from None
    fields = {name: value for name, value in posted.items() if isinstance(value, str)}
    if isinstance(upload := posted.get("file"), web.FileField):
        return Form(fields, upload.file.read(), upload.filename)
    return Form(fields)


async def _outcome(request: web.Request, work: Awaitable[dict[str, Any]]) -> Outcome:
    try:
        return 200, await work
    except Stale as stale:
        return 409, {"problem": labels("console", language_of(request))[f"stale_{stale.message.key}"]}
    except (Failure, OSError) as error:
        return 400, {"problem": str(error)}


def _json(outcome: Outcome) -> web.Response:
    return web.json_response(outcome[1], status=outcome[0])


def _page(request: web.Request, template: str, **facts: object) -> web.Response:
    html = environment("console", language_of(request)).get_template(template).render(facts)
    return web.Response(text=html, content_type="text/html")


def _download(name: str, content: bytes) -> web.Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name)}"
    return web.Response(body=content, headers={"Content-Disposition": disposition})


def make_app(campaigns: Running, token: str) -> web.Application:
    app, pages = (
        web.Application(middlewares=[guard], client_max_size=MOST_BYTES),
        Console(campaigns),
    )
    app[TOKEN] = token
    app.add_routes(
        [
            web.get("/", pages.home),
            web.post("/new", pages.new),
            web.get("/c/{name}/", pages.campaign),
            web.get("/c/{name}/live", pages.live),
            web.post("/c/{name}/write", pages.write),
            web.post("/c/{name}/do", pages.do),
            web.get("/c/{name}/story.mlt", pages.pages),
            web.get("/c/{name}/sheets/{file}", pages.sheet),
            web.static("/static/shared", WEB / "shared" / "static"),
            web.static("/static", WEB / "console" / "static"),
        ]
    )
    return app


@asynccontextmanager
async def console(campaigns: Running) -> AsyncIterator[str]:
    """Gives the link that signs in."""
    token, settings = secrets.token_urlsafe(24), campaigns.config.console
    async with AsyncExitStack() as stack:
        try:
            root = await stack.enter_async_context(
                serving(make_app(campaigns, token), settings.port)
            )
        except Failure:
            if "port" in settings.model_fields_set:
                raise
            root = await stack.enter_async_context(serving(make_app(campaigns, token), 0))
        yield f"{root}/?token={token}"
