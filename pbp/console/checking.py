"""The routes that tally a call and verify the dice, in any thread."""

import asyncio

from aiohttp import web

from pbp.anchors.model.terms import Customs, Rulings
from pbp.boards.address import Address
from pbp.boards.links import links_in
from pbp.boards.saved import SourceThreads, parse_saved, threads_in_source
from pbp.console.forms import SentForm
from pbp.console.playing import runner_of
from pbp.console.replies import (
    CAMPAIGNS,
    Body,
    html,
    takes_a_form,
)
from pbp.errors import BadInput
from pbp.games.tally import tally
from pbp.host.gm import draft_operations
from pbp.host.gm.verifying import threads_to_verify
from pbp.post import Thread
from pbp.verify.report import verify

routes = web.RouteTableDef()

_ROLLS_SHOWN = 500


def addresses_in(form: SentForm) -> list[Address]:
    """A line with no link in it is taken for a title. A link that is no thread's is refused."""
    links = [Address.parse(url) for url, _ in links_in(form["urls"])]
    return [*dict.fromkeys(links)] or ([Address.parse(form["urls"])] if form["urls"] else [])


async def threads_given(request: web.Request, form: SentForm) -> list[Thread]:
    """Give the threads at the form's URLs, or else the one that was chosen or pasted."""
    if addresses := addresses_in(form):
        return [await request.app[CAMPAIGNS].client.thread(each) for each in addresses]
    if not (form.file_name or form["text"]):
        raise BadInput("console.problem.give_a_source")
    file = form.upload()
    return [await asyncio.to_thread(parse_saved, file.content, file.name)]


@routes.post("/tally")
@takes_a_form(again=True)
async def _tally(request: web.Request, form: SentForm) -> Body:
    if (call := form.number("call")) is None:
        raise BadInput("console.problem.empty_field")
    if form["urls"] or not (form.file_name or form["text"]):
        source_threads = SourceThreads((await threads_given(request, form))[:1])
    else:
        file = form.upload()
        source_threads = await asyncio.to_thread(threads_in_source, file.content, file.name)
    if not (thread := source_threads.thread(form.number("place"), call)).posts:
        raise BadInput("console.problem.empty_field")
    rulings = Rulings(
        form.rulings("rulings"), ends=thread.posts[-1].number if form["close"] else None
    )
    settled = await asyncio.to_thread(tally, thread, call, Customs(), rulings)
    counted, doubts = settled.record(), source_threads.doubts(thread, call, settled.last_taken)
    return {"dialog": html(request, "tally.html", counted=counted, call=call, doubts=doubts)}


async def _findings(request: web.Request, threads: list[Thread], **facts: object) -> Body:
    report = await asyncio.to_thread(verify, threads)
    return {"dialog": html(request, "findings.html", most=_ROLLS_SHOWN, report=report, **facts)}


@routes.post("/verify")
@takes_a_form(again=True)
async def _verify_threads(request: web.Request, form: SentForm) -> Body:
    return await _findings(
        request, await threads_given(request, form), warning=None, unposted=False
    )


@routes.post("/c/{name}/verify")
@takes_a_form(again=True)
async def _verify_a_campaign(request: web.Request, form: SentForm) -> Body:
    runner = await runner_of(request)
    threads, warning = await threads_to_verify(runner)
    runner.note_gm_write()
    unposted = await runner.transact(draft_operations.proofs_wait)
    return await _findings(request, [*threads], warning=warning, unposted=unposted)
