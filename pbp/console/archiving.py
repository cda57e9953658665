"""The routes that write an archive and show its pages."""

import asyncio
import tempfile
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from aiohttp import web

from pbp.archive.parts import Wishes, names_in
from pbp.archive.scheduled import archive_campaign
from pbp.archive.site import build, keys_held_in
from pbp.archive.sources import file_source, story_from
from pbp.console import jobs
from pbp.console.checking import addresses_in
from pbp.console.forms import SentForm
from pbp.console.guard import language_of
from pbp.console.playing import runner_of
from pbp.console.replies import (
    CAMPAIGNS,
    Body,
    campaign_path,
    file_in,
    html,
    takes_a_form,
)
from pbp.errors import BadInput
from pbp.host.settings.config import Config, Entry
from pbp.messages import Message

routes = web.RouteTableDef()

_EARLIER_THREADS = 100


def folder_of_sites(config: Config) -> Path:
    return config.path.parent / "archives"


def _site_written(request: web.Request, out: Path, link: str, remarks: list[Message]) -> Body:
    facts = {"path": (out / "index.html").absolute(), "link": link, "remarks": remarks}
    return {"dialog": html(request, "archived.html", **facts)}


def _wishes(request: web.Request, form: SentForm, is_new: bool) -> Wishes:
    post = form.number("number")
    places = [] if post is None else [(form.number("page"), post)]
    withhold, allow = ([], places) if form["undo"] else (places, [])
    language = language_of(request) if is_new else None
    return Wishes(language, names_in(form["trips"]), withhold, bool(form["with_quotes"]), allow)


@routes.post("/archive")
@takes_a_form(again=True)
async def _archive_threads(request: web.Request, form: SentForm) -> Body:
    """Make a new site, or add to the one that the form names."""
    links, sites = [*map(str, addresses_in(form))], folder_of_sites(request.app[CAMPAIGNS].config)
    if not (links or form.file_name or form["site"]):
        raise BadInput("console.problem.give_a_source")
    new = sites / f"{datetime.now().astimezone():%Y%m%d-%H%M%S}"
    out = file_in(sites, f"{form['site']}/index.html").parent if form["site"] else new
    wishes, follow = _wishes(request, form, out is new), _EARLIER_THREADS * bool(form["follow"])

    def write(job: jobs.Job) -> Body:
        remarks: list[Message] = []
        with tempfile.TemporaryDirectory() as name:
            scratch, held = Path(name), keys_held_in(out)
            story = story_from(links, scratch, follow=follow, held=held, say=remarks.append)
            if form.file_name:
                (saved := scratch / "upload").write_bytes(form.file)
                story.sources = [*story.sources, file_source(saved, form.file_name)]
            job.total = len(story.sources)
            remarks += build(story, out, wishes, job.advance).remarks
        return _site_written(request, out, f"/sites/{quote(out.name)}/index.html", remarks)

    return jobs.begin(request, Message("console.archiving"), write)


def _site_of(config: Config, entry: Entry) -> Path:
    return entry.archive or config.path.parent / f"{entry.name}-archive"


@routes.post("/c/{name}/archive")
@takes_a_form(again=True)
async def _archive_a_campaign(request: web.Request, form: SentForm) -> Body:
    config, entry = request.app[CAMPAIGNS].config, (await runner_of(request)).entry
    out = _site_of(config, entry)
    built = await asyncio.to_thread(archive_campaign, config, entry.name, out)
    return _site_written(request, out, campaign_path(entry.name, "site/index.html"), built.remarks)


@routes.get("/sites/{file:.+}")
async def _page_of_a_site(request: web.Request) -> web.StreamResponse:
    folder = folder_of_sites(request.app[CAMPAIGNS].config)
    return web.FileResponse(file_in(folder, request.match_info["file"]))


@routes.get("/c/{name}/site/{file:.+}")
async def _page_of_a_campaigns_site(request: web.Request) -> web.StreamResponse:
    folder = _site_of(request.app[CAMPAIGNS].config, (await runner_of(request)).entry)
    return web.FileResponse(file_in(folder, request.match_info["file"]))
