"""The routes of a campaign that is under way."""

from aiohttp import web

from pbp.console.editor.working_copy import WorkingCopy
from pbp.console.forms import SentForm
from pbp.console.guard import audience_of, language_of
from pbp.console.replies import (
    CAMPAIGNS,
    PRACTICE,
    Body,
    answer,
    campaign_path,
    download,
    html,
    page,
    takes_a_form,
)
from pbp.console.screen import Screen, Viewing, screen
from pbp.errors import BadInput, Failure
from pbp.host.gm import book_panels, operations, views
from pbp.host.gm.operation import perform
from pbp.host.service.runner import Runner
from pbp.host.session import Session
from pbp.render import mlt

routes = web.RouteTableDef()


async def runner_of(request: web.Request) -> Runner:
    """Give the campaign that the path names, with its file as it now is."""
    campaigns = request.app[CAMPAIGNS]
    if not (runner := campaigns.runner(request.match_info["name"])):
        raise web.HTTPNotFound
    await runner.look_at_the_file()
    return runner


def _screen(request: web.Request, runner: Runner, session: Session) -> Screen:
    first_page = request.query.get("page", "")
    viewing = Viewing(
        language_of(request),
        runner.watching_since,
        "all" in request.query,
        int(first_page) if first_page.isdecimal() and len(first_page) < 7 else None,
        request.app[CAMPAIGNS].config,
        request.app[CAMPAIGNS].settings_changed,
        WorkingCopy(request.app[CAMPAIGNS].config, runner.entry.name, "").is_unfinished,
    )
    return screen(session, viewing)


@routes.get("/c/{name}/")
async def _campaign(request: web.Request) -> web.Response:
    if (name := request.match_info["name"]) in request.app[CAMPAIGNS].config.prepared:
        return web.Response(status=303, headers={"Location": campaign_path(name, "file")})
    runner = await runner_of(request)
    try:
        shown = await runner.transact(lambda session: _screen(request, runner, session))
    except Failure as error:
        return page(request, "broken.html", title=runner.file.title, problem=error.message)
    return page(request, "campaign.html", title=runner.file.title, screen=shown)


@routes.get("/c/{name}/live")
async def _live(request: web.Request) -> web.Response:
    """The page asks every second, so this is cheap while nothing changes."""
    runner, campaigns = await runner_of(request), request.app[CAMPAIGNS]

    def look(session: Session) -> Body:
        parts = session.store.changes(), id(session.file), id(campaigns.config)
        more = campaigns.settings_changed, runner.watching_since.timestamp()
        version = ".".join(map(str, [*parts, *more]))
        unchanged = version == request.query.get("version")
        return {"version": version} | ({} if unchanged else vars(_screen(request, runner, session)))

    return (await answer(request, runner.transact(look))).response()


@routes.post("/c/{name}/read")
async def _read(request: web.Request) -> web.Response:
    request.app[CAMPAIGNS].hurry(await runner_of(request))
    return web.json_response({})


@routes.get("/c/{name}/foresee")
async def _foresee(request: web.Request) -> web.Response:
    """Show what an order would do, while the GM types it."""
    runner, typed = await runner_of(request), request.query.get("typed", "")

    def look(session: Session) -> Body:
        orders = [*book_panels.foresee(session, [typed])]
        return {"html": html(request, "foreseen.html", orders=orders)}

    return (await answer(request, runner.transact(look))).response()


async def _save_story(runner: Runner, form: SentForm) -> Body:
    """A form may bring along what the GM has typed, which is kept whatever becomes of the rest."""
    await perform(runner, operations.WRITE, form.arguments_of(operations.WRITE))
    return {}


@routes.post("/c/{name}/write")
async def _write(request: web.Request) -> web.Response:
    runner, form = await runner_of(request), await SentForm.of(request)
    return (await answer(request, _save_story(runner, form))).response()


def _is_repeatable(form: SentForm) -> bool:
    return form["do"] in operations.OPERATIONS and operations.OPERATIONS[form["do"]].repeatable


@routes.post("/c/{name}/do")
@takes_a_form(again=_is_repeatable)
async def _do(request: web.Request, form: SentForm) -> Body:
    runner = await runner_of(request)
    if (operation := operations.OPERATIONS.get(form["do"])) is None:
        raise BadInput("console.problem.no_operation", typed=form["do"][:20])
    await _save_story(runner, form)
    values = form.arguments_of(operation)
    outcome = await perform(runner, operation, values, confirmed=form["confirmed"], seen=form.seen)
    runner.note_gm_write()
    if outcome.to_confirm:
        asked = {"action": "do", "fields": form.fields, "to_confirm": outcome.to_confirm}
        changes = outcome.changes if operation.changes else None
        facts = {
            "changes": changes,
            "doubt": outcome.remark,
            "loses_text": operation.only_loses_text,
        }
        return {"confirm": html(request, "confirm.html", **asked, **facts)}
    said = [*map(audience_of(request).say, filter(None, [outcome.warning, outcome.remark]))]
    return {"said": "\n".join(said)} if said else {}


@routes.post("/c/{name}/reader")
@takes_a_form(again=True)
async def _post_as_a_reader(request: web.Request, form: SentForm) -> Body:
    runner = await runner_of(request)
    request.app[PRACTICE].post(runner, form["name"], form["body"])
    request.app[CAMPAIGNS].hurry(runner)
    return {}


@routes.get("/c/{name}/story.mlt")
async def _pages(request: web.Request) -> web.Response:
    pages = await (await runner_of(request)).transact(lambda session: session.store.pages())
    content = mlt.write(pages, utf8="utf8" in request.query)
    return download(f"{request.match_info['name']}.mlt", content)


@routes.get("/c/{name}/player.html")
async def _player_page(request: web.Request) -> web.Response:
    try:
        page = await (await runner_of(request)).transact(views.player_page)
    except Failure:
        raise web.HTTPNotFound from None
    return download(f"{request.match_info['name']}-player.html", page.encode())


@routes.get("/c/{name}/sheets/{file}")
async def _sheet(request: web.Request) -> web.Response:
    runner, name = await runner_of(request), request.match_info["file"]
    try:
        sheets = await runner.transact(lambda s: views.sheets(s, plain=name.endswith(".txt")))
        return download(name, sheets[name].encode("utf-8-sig"))
    except (Failure, KeyError):
        raise web.HTTPNotFound from None
