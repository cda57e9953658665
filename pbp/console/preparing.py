"""The pages on which a campaign's file is filled in, and tried for fairness."""

import asyncio
from typing import Any

from aiohttp import web

from pbp.console import jobs
from pbp.console.editor.fields import Field
from pbp.console.editor.nodes import Node, Sort
from pbp.console.editor.working_copy import Problem, WorkingCopy
from pbp.console.forms import SentForm
from pbp.console.guard import audience_of, language_of
from pbp.console.replies import CAMPAIGNS, Body, are_you_sure, download, html, page, takes_a_form
from pbp.errors import BadInput
from pbp.games.simulating import Simulation
from pbp.host import shelf
from pbp.host.gm import revisions
from pbp.host.gm.operation import Stale
from pbp.messages import Message

routes = web.RouteTableDef()

MOST_GAMES = 10_000


def working_copy(request: web.Request) -> WorkingCopy:
    config, name = request.app[CAMPAIGNS].config, request.match_info["name"]
    if name not in config.names:
        raise web.HTTPNotFound
    return WorkingCopy(config, name, language_of(request))


def _view(copy: WorkingCopy, shown: Node, problem: Problem | None) -> dict[str, Any]:
    return {
        "field": Field(shown).page,
        "problem": problem and problem.message,
        "place": problem and problem.node and Field(problem.node),
        "is_unfinished": copy.is_unfinished,
        "is_prepared": copy.name in copy.config.prepared,
        "is_practice": any(e.practice for e in copy.config.campaigns if e.name == copy.name),
        "version": copy.version,
    }


@routes.get("/c/{name}/file")
async def _file(request: web.Request) -> web.Response:
    copy = working_copy(request)
    title = shelf.title_of(copy.config, copy.name)

    def draw() -> web.Response:
        try:
            view = _view(copy, copy.root.at(request.query.get("at", "")), copy.problem())
            return page(request, "file.html", title=title, game=copy.game, **view)
        except (ValueError, TypeError):  # the file was written by hand, and has no shape to show
            if (problem := copy.problem()) is None:
                raise
            return page(request, "broken.html", title=title, problem=problem.message)

    return await asyncio.to_thread(draw)


@routes.get("/c/{name}/file.toml")
async def _download(request: web.Request) -> web.Response:
    copy = working_copy(request)
    return download(f"{copy.name}.toml", copy.text.encode())


def _edited(node: Node, form: SentForm) -> Any:
    typed = form.fields.get("typed", "")
    match form["do"]:
        case "set" if not node.children:
            return node.holding(Field(node).read(typed))
        case "rename":
            return node.renamed(typed.strip())
        case "add" if node.can_grow:
            return node.with_an_entry()
        case "raise":
            return node.raised()
        case "double":
            return node.doubled()
        case "remove" if node.parent:
            return node.holding(None)
        case "paste" if node.sort is Sort.RECORD:
            return node.holding(node.guide.pasted(node.model, node.data, typed))
    raise BadInput("console.problem.no_operation", typed=form["do"][:20])


def _edit(request: web.Request, copy: WorkingCopy, form: SentForm) -> Body:
    if form["do"] == "abandon":
        copy.abandon()
        return {"go": "file"}
    if form["version"] != copy.version:
        raise Stale("form.changed_elsewhere")
    node = copy.root.at(form["path"])
    copy = copy.holding(_edited(node, form))
    problem = copy.save(node.path)
    if form["do"] == "add" and (new := Field(copy.root.at(node.path).children[-1])).has_a_page:
        return {"go": f"file?at={new.path}"}
    view = _view(copy, copy.root.at(form["at"]), problem)
    is_of_a_field = problem and problem.node and not problem.node.children
    remark = (
        node.guide.after_a_paste(copy.root.at(node.path).data) if form["do"] == "paste" else None
    )
    return {
        "version": copy.version,
        "said": remark and audience_of(request).say(remark),
        "verdict": html(request, "verdict.html", **view),
        "fields": html(request, "file_fields.html", **view),
        "wrong": problem and audience_of(request).say(problem.message),
        "wrong_at": problem.node.path if problem and problem.node and is_of_a_field else node.path,
    }


@routes.post("/c/{name}/file")
@takes_a_form(again=True)
async def _change(request: web.Request, form: SentForm) -> Body:
    copy, campaigns = working_copy(request), request.app[CAMPAIGNS]
    if form["do"] == "abandon" and not form["confirmed"]:
        trails = (Field(node).trail for node in copy.unfinished_parts())
        lost = [" › ".join(each.label for each in trail) for trail in trails]
        return are_you_sure(request, form, Message("form.abandon_sure", lost=lost))
    body = await asyncio.to_thread(_edit, request, copy, form)
    if runner := campaigns.runner(copy.name):
        await runner.look_at_the_file()
        await runner.transact(revisions.take_in_before_opening)
        runner.note_gm_write()
    return body


@routes.post("/c/{name}/fairness")
@takes_a_form(again=True)
async def _fairness(request: web.Request, form: SentForm) -> Body:
    file = await asyncio.to_thread(working_copy(request).finished)
    games = min(form.number("games") or 1, MOST_GAMES)

    def simulate(job: jobs.Job) -> Body:
        job.total = games
        report = file.game.simulate(file, Simulation(games, progress=job.advance))
        return {"dialog": html(request, "fairness.html", report=report, games=games)}

    return jobs.begin(request, Message("console.simulating"), simulate)
