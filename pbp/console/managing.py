"""The routes that rename, copy, restart and remove a campaign."""

from aiohttp import web

from pbp.console.forms import SentForm
from pbp.console.replies import CAMPAIGNS, PRACTICE, Body, are_you_sure, campaign_path, takes_a_form
from pbp.errors import BadInput
from pbp.host import shelf
from pbp.messages import Message

routes = web.RouteTableDef()

_LONGEST_TITLE = 100


def _name(request: web.Request) -> str:
    if (name := request.match_info["name"]) not in request.app[CAMPAIGNS].config.names:
        raise BadInput("console.problem.no_such_page")
    return name


def _title(form: SentForm) -> str:
    if not 0 < len(form["title"]) <= _LONGEST_TITLE:
        raise BadInput("console.problem.give_a_title", most=_LONGEST_TITLE)
    return form["title"]


@routes.post("/c/{name}/rename")
@takes_a_form(again=True)
async def _rename(request: web.Request, form: SentForm) -> Body:
    await shelf.rename(request.app[CAMPAIGNS], name := _name(request), _title(form))
    return {"go": campaign_path(name)}


@routes.post("/c/{name}/copy")
@takes_a_form(again=True)
async def _copy(request: web.Request, form: SentForm) -> Body:
    return {
        "go": campaign_path(await shelf.copy(request.app[CAMPAIGNS], _name(request), _title(form)))
    }


@routes.post("/c/{name}/restart")
@takes_a_form(again=True)
async def _restart(request: web.Request, form: SentForm) -> Body:
    campaigns, name, thread = request.app[CAMPAIGNS], _name(request), form["thread"]
    if not form["confirmed"]:
        return are_you_sure(request, form, Message("console.restart_sure"))
    if (runner := campaigns.runner(name)) and runner.entry.practice:
        thread = str(await request.app[PRACTICE].new_thread(runner.file))
    await shelf.restart(campaigns, name, thread)
    return {"go": campaign_path(name)}


@routes.post("/c/{name}/remove")
@takes_a_form(again=True)
async def _remove(request: web.Request, form: SentForm) -> Body:
    campaigns, name = request.app[CAMPAIGNS], _name(request)
    if not form["confirmed"]:
        title = shelf.title_of(campaigns.config, name)
        return are_you_sure(request, form, Message("console.remove_sure", title=title))
    await shelf.remove(campaigns, name)
    return {"go": "/"}
