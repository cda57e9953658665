"""The console's routes."""

import asyncio
import secrets
from collections import OrderedDict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import NamedTuple
from urllib.parse import quote

from aiohttp import web

from pbp.archive.keeping import archive_campaign
from pbp.boards.saved import MOST_BYTES
from pbp.console import starting
from pbp.console.forms import SentForm
from pbp.console.guard import TOKEN, audience_of, guard, language_of
from pbp.console.home import home_view
from pbp.console.screen import Screen, screen
from pbp.console.settings import change_settings
from pbp.errors import BadInput, Failure
from pbp.faults import explanation
from pbp.host.backup import backup
from pbp.host.gm import book_panels, draft_operations, operations, views
from pbp.host.gm.operation import Stale, perform
from pbp.host.gm.verifying import threads_to_verify
from pbp.host.service.runner import Runner
from pbp.host.service.scheduler import Running
from pbp.host.session import Session
from pbp.host.settings.config import config_in_force
from pbp.render import mlt
from pbp.render.web import WEB, environment
from pbp.serving import serving
from pbp.verify.report import verify

Body = dict[str, object]

_FORMS_REMEMBERED = 500
_ROLLS_SHOWN = 500


class Answer(NamedTuple):
    """What the page's script gets in reply to a form."""

    status: int
    body: Body

    def response(self) -> web.Response:
        return web.json_response(self.body, status=self.status)


class Routes:
    def __init__(self, campaigns: Running) -> None:
        self._campaigns = campaigns
        self._answers: OrderedDict[str, asyncio.Task[Answer]] = OrderedDict()
        self._one_at_a_time = asyncio.Lock()

    async def _runner(self, request: web.Request) -> Runner:
        """The campaign that the path names, with its file as it now is."""
        name, campaigns = request.match_info["name"], self._campaigns
        if not (runner := next((r for r in campaigns.runners if r.entry.name == name), None)):
            raise web.HTTPNotFound
        await asyncio.get_running_loop().run_in_executor(campaigns.worker, runner.reread_file)
        return runner

    async def home(self, request: web.Request) -> web.Response:
        return _page(request, "home.html", home=home_view(self._campaigns))

    async def campaign(self, request: web.Request) -> web.Response:
        runner = await self._runner(request)
        try:
            shown = await runner.transact(lambda session: _screen(request, runner, session))
        except Failure as error:
            return _page(request, "broken.html", title=runner.file.title, problem=error.message)
        return _page(request, "campaign.html", title=runner.file.title, screen=shown)

    async def live(self, request: web.Request) -> web.Response:
        """The page asks every second, so this is cheap while nothing changes."""
        runner = await self._runner(request)

        def look(session: Session) -> Body:
            parts = session.store.changes(), id(session.file), id(session.entry)
            version = ".".join(map(str, [*parts, runner.watching_since.timestamp()]))
            unchanged = version == request.query.get("version")
            return {"version": version} | (
                {} if unchanged else vars(_screen(request, runner, session))
            )

        return (await _answer(request, runner.transact(look))).response()

    async def foresee(self, request: web.Request) -> web.Response:
        """Show what an order would do, while the GM types it."""
        runner, typed = await self._runner(request), request.query.get("typed", "")

        def look(session: Session) -> Body:
            return {
                "html": _html(
                    request, "foreseen.html", orders=[*book_panels.foresee(session, [typed])]
                )
            }

        return (await _answer(request, runner.transact(look))).response()

    async def write(self, request: web.Request) -> web.Response:
        runner, form = await self._runner(request), await SentForm.of(request)
        return (await _answer(request, _save_story(runner, form))).response()

    async def do(self, request: web.Request) -> web.Response:
        runner, form = await self._runner(request), await SentForm.of(request)
        operation = operations.OPERATIONS.get(form["do"])

        async def work() -> Body:
            if operation is None:
                raise BadInput("console.problem.no_operation", typed=form["do"][:20])
            await _save_story(runner, form)
            values = form.arguments_of(operation)
            outcome = await perform(
                runner, operation, values, confirmed=form["confirmed"], seen=form.seen
            )
            runner.rouse()
            if outcome.to_confirm:
                facts = {"outcome": outcome, "loses_text": operation.only_loses_text}
                return {"confirm": _html(request, "confirm.html", fields=form.fields, **facts)}
            said = [*map(audience_of(request).say, filter(None, [outcome.warning, outcome.remark]))]
            return {"said": "\n".join(said)} if said else {}

        return await self._once(request, form, work, again=bool(operation and operation.repeatable))

    async def new(self, request: web.Request) -> web.Response:
        form = await SentForm.of(request)

        async def work() -> Body:
            name = await starting.start(self._campaigns, form, audience_of(request))
            return {"go": f"/c/{quote(name)}/"}

        return await self._once(request, form, work)

    async def settings(self, request: web.Request) -> web.Response:
        runner, form = await self._runner(request), await SentForm.of(request)

        async def work() -> Body:
            await change_settings(self._campaigns, runner, form)
            return {}

        return await self._once(request, form, work, again=True)

    async def backup(self, request: web.Request) -> web.Response:
        async def work() -> Body:
            config = config_in_force(self._campaigns.config.path)
            path = (await asyncio.to_thread(backup, config, None)).absolute()
            return {"said": audience_of(request).say("console.saved_as", path=path)}

        return await self._once(request, await SentForm.of(request), work, again=True)

    async def archive(self, request: web.Request) -> web.Response:
        config, entry = self._campaigns.config, (await self._runner(request)).entry

        async def work() -> Body:
            out = entry.archive or config.path.parent / f"{entry.name}-archive"
            await asyncio.to_thread(archive_campaign, config, entry.name, out)
            path = (out / "index.html").absolute()
            return {"said": audience_of(request).say("console.saved_as", path=path)}

        return await self._once(request, await SentForm.of(request), work, again=True)

    async def verify(self, request: web.Request) -> web.Response:
        runner = await self._runner(request)

        async def work() -> Body:
            threads, warning = await threads_to_verify(runner)
            runner.rouse()
            unposted = await runner.transact(draft_operations.proofs_wait)
            report = await asyncio.to_thread(verify, threads)
            facts = {"report": report, "warning": warning, "unposted": unposted}
            return {"dialog": _html(request, "findings.html", most=_ROLLS_SHOWN, **facts)}

        return await self._once(request, await SentForm.of(request), work, again=True)

    async def _once(
        self,
        request: web.Request,
        form: SentForm,
        work: Callable[[], Awaitable[Body]],
        *,
        again: bool = False,
    ) -> web.Response:
        """A form that comes again gets the answer that it got before, if that did anything.

        With `again`, that holds only while the first is still at work.
        """
        key = request.path + form.digest

        async def in_turn() -> Answer:
            async with self._one_at_a_time:
                return await _answer(request, work())

        if key not in self._answers:
            self._answers[key] = asyncio.create_task(in_turn())
            if len(self._answers) > _FORMS_REMEMBERED:
                self._answers.popitem(last=False)
        answer = await asyncio.shield(self._answers[key])
        if again or answer.status != 200 or "confirm" in answer.body:
            self._answers.pop(key, None)
        return answer.response()

    async def pages(self, request: web.Request) -> web.Response:
        pages = await (await self._runner(request)).transact(lambda session: session.store.pages())
        content = mlt.write(pages, utf8="utf8" in request.query)
        return _download(f"{request.match_info['name']}.mlt", content)

    async def sheet(self, request: web.Request) -> web.Response:
        runner, name = await self._runner(request), request.match_info["file"]
        try:
            sheets = await runner.transact(lambda s: views.sheets(s, plain=name.endswith(".txt")))
            return _download(name, sheets[name].encode("utf-8-sig"))
        except (Failure, KeyError):
            raise web.HTTPNotFound from None


def _screen(request: web.Request, runner: Runner, session: Session) -> Screen:
    whole = "all" in request.query
    return screen(session, language_of(request), runner.watching_since, whole=whole)


async def _save_story(runner: Runner, form: SentForm) -> Body:
    """A form may bring along what the GM has typed, which is kept whatever becomes of the rest."""
    await perform(runner, operations.WRITE, form.arguments_of(operations.WRITE))
    return {}


async def _answer(request: web.Request, work: Awaitable[Body]) -> Answer:
    try:
        return Answer(200, await work)
    except Exception as error:
        problem = audience_of(request).say(explanation(error))
        return Answer(409 if isinstance(error, Stale) else 400, {"problem": problem})


def _html(request: web.Request, template: str, **views: object) -> str:
    return environment("console", language_of(request)).get_template(template).render(views)


def _page(request: web.Request, template: str, **views: object) -> web.Response:
    return web.Response(text=_html(request, template, **views), content_type="text/html")


def _download(name: str, content: bytes) -> web.Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name)}"
    return web.Response(body=content, headers={"Content-Disposition": disposition})


def make_app(campaigns: Running, token: str) -> web.Application:
    app, pages = (
        web.Application(middlewares=[guard], client_max_size=MOST_BYTES),
        Routes(campaigns),
    )
    app[TOKEN] = token
    app.add_routes(
        [
            web.get("/", pages.home),
            web.post("/new", pages.new),
            web.get("/c/{name}/", pages.campaign),
            web.get("/c/{name}/live", pages.live),
            web.get("/c/{name}/foresee", pages.foresee),
            web.post("/c/{name}/write", pages.write),
            web.post("/c/{name}/do", pages.do),
            web.post("/c/{name}/settings", pages.settings),
            web.post("/c/{name}/backup", pages.backup),
            web.post("/c/{name}/archive", pages.archive),
            web.post("/c/{name}/verify", pages.verify),
            web.get("/c/{name}/story.mlt", pages.pages),
            web.get("/c/{name}/sheets/{file}", pages.sheet),
            web.static("/static/shared", WEB / "shared" / "static"),
            web.static("/static", WEB / "console" / "static"),
        ]
    )
    return app


@asynccontextmanager
async def console(campaigns: Running) -> AsyncIterator[str]:
    """Serve the console, and give the link that signs in."""
    token, settings = secrets.token_hex(24), campaigns.config.console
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
