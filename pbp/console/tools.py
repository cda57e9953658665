"""The routes that tally, verify, archive, back up and restore."""

import asyncio
import tempfile
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from aiohttp import web

from pbp.anchors.model.terms import Customs, Rulings
from pbp.archive.keeping import archive_campaign
from pbp.archive.parts import Wishes, names_in
from pbp.archive.site import build, keys_held_in, title_of
from pbp.archive.sources import file_source, story_from
from pbp.boards.address import Address
from pbp.boards.links import links_in
from pbp.boards.saved import Survivors, parse_saved, survivors_in
from pbp.console import jobs
from pbp.console.forms import SentForm
from pbp.console.guard import language_of
from pbp.console.playing import runner_of
from pbp.console.replies import (
    CAMPAIGNS,
    Body,
    address_of,
    are_you_sure,
    download,
    html,
    page,
    said,
    takes_a_form,
)
from pbp.errors import BadInput
from pbp.files import write_atomically
from pbp.games.tally import tally
from pbp.host import backup, shelf
from pbp.host.gm import draft_operations
from pbp.host.gm.verifying import threads_to_verify
from pbp.host.settings.config import Config, Entry, config_in_force
from pbp.messages import Message
from pbp.post import Thread
from pbp.verify.report import verify

routes = web.RouteTableDef()

_ROLLS_SHOWN, _BACKUPS_SHOWN, _EARLIER_THREADS = 500, 100, 100


class ListedBackup(NamedTuple):
    file: str
    made: datetime
    titles: dict[str, str]


def _backups(config: Config) -> list[ListedBackup]:
    listed = []
    paths = config.backups.glob("*.zip")
    for path in sorted(paths, key=lambda each: -each.stat().st_mtime)[:_BACKUPS_SHOWN]:
        with suppress(BadInput):  # another zip may lie there
            made = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
            listed.append(ListedBackup(path.name, made, backup.campaigns_in(path)))
    return listed


def _folder_of_sites(config: Config) -> Path:
    return config.path.parent / "archives"


@routes.get("/tools")
async def _tools(request: web.Request) -> web.Response:
    config = request.app[CAMPAIGNS].config
    folders = sorted(each.parent for each in _folder_of_sites(config).glob("*/index.html"))
    sites = await asyncio.to_thread(lambda: {each.name: title_of(each) for each in folders})
    backups = await asyncio.to_thread(_backups, config)
    return page(request, "tools.html", backups=backups, sites=sites, config=config)


# Tallying and verifying


def _addresses(form: SentForm) -> list[Address]:
    """A line with no link in it is taken for a title. A link that is no thread's is refused."""
    links = [Address.parse(url) for url, _ in links_in(form["urls"])]
    return [*dict.fromkeys(links)] or ([Address.parse(form["urls"])] if form["urls"] else [])


async def _threads(request: web.Request, form: SentForm) -> list[Thread]:
    """Give the threads at the form's URLs, or else the one that was chosen or pasted."""
    if addresses := _addresses(form):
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
        survivors = Survivors((await _threads(request, form))[:1])
    else:
        file = form.upload()
        survivors = await asyncio.to_thread(survivors_in, file.content, file.name)
    if not (thread := survivors.thread(form.number("place"), call)).posts:
        raise BadInput("console.problem.empty_field")
    rulings = Rulings(
        form.rulings("rulings"), ends=thread.posts[-1].number if form["close"] else None
    )
    settled = await asyncio.to_thread(tally, thread, call, Customs(), rulings)
    counted, doubts = settled.record(), survivors.doubts(thread, call, settled.last_taken)
    return {"dialog": html(request, "tally.html", counted=counted, call=call, doubts=doubts)}


async def _findings(request: web.Request, threads: list[Thread], **facts: object) -> Body:
    report = await asyncio.to_thread(verify, threads)
    return {"dialog": html(request, "findings.html", most=_ROLLS_SHOWN, report=report, **facts)}


@routes.post("/verify")
@takes_a_form(again=True)
async def _verify_threads(request: web.Request, form: SentForm) -> Body:
    return await _findings(request, await _threads(request, form), warning=None, unposted=False)


@routes.post("/c/{name}/verify")
@takes_a_form(again=True)
async def _verify_a_campaign(request: web.Request, form: SentForm) -> Body:
    runner = await runner_of(request)
    threads, warning = await threads_to_verify(runner)
    runner.rouse()
    unposted = await runner.transact(draft_operations.proofs_wait)
    return await _findings(request, [*threads], warning=warning, unposted=unposted)


# Archives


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
    links, sites = [*map(str, _addresses(form))], _folder_of_sites(request.app[CAMPAIGNS].config)
    if not (links or form.file_name or form["site"]):
        raise BadInput("console.problem.give_a_source")
    new = sites / f"{datetime.now().astimezone():%Y%m%d-%H%M%S}"
    out = _file_in(sites, f"{form['site']}/index.html").parent if form["site"] else new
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
    return _site_written(request, out, address_of(entry.name, "site/index.html"), built.remarks)


def _file_in(folder: Path, name: str) -> Path:
    path = (folder / name).resolve()
    if not (path.is_relative_to(folder.resolve()) and path.is_file()):
        raise web.HTTPNotFound
    return path


@routes.get("/sites/{file:.+}")
async def _page_of_a_site(request: web.Request) -> web.StreamResponse:
    folder = _folder_of_sites(request.app[CAMPAIGNS].config)
    return web.FileResponse(_file_in(folder, request.match_info["file"]))


@routes.get("/c/{name}/site/{file:.+}")
async def _page_of_a_campaigns_site(request: web.Request) -> web.StreamResponse:
    folder = _site_of(request.app[CAMPAIGNS].config, (await runner_of(request)).entry)
    return web.FileResponse(_file_in(folder, request.match_info["file"]))


# Backups


@routes.post("/backup")
@takes_a_form(again=True)
async def _back_up(request: web.Request, form: SentForm) -> Body:
    config = request.app[CAMPAIGNS].config
    config = config_in_force(config.path) if config.path.exists() else config
    path = (await asyncio.to_thread(backup.backup, config, None)).absolute()
    return said(request, Message("console.saved_as", path=path))


@routes.get("/backups/{file}")
async def _download_a_backup(request: web.Request) -> web.Response:
    folder = request.app[CAMPAIGNS].config.backups
    path = _file_in(folder, request.match_info["file"])
    return download(path.name, await asyncio.to_thread(path.read_bytes))


@routes.post("/backups")
@takes_a_form(again=True)
async def _take_in_a_backup(request: web.Request, form: SentForm) -> Body:
    path = backup.new_backup_in(request.app[CAMPAIGNS].config.backups)
    write_atomically(path, form.file)
    try:
        backup.campaigns_in(path)
    except BadInput:
        path.unlink()
        raise BadInput("backup.damaged", path=form.file_name) from None
    return {}


@routes.post("/restore")
@takes_a_form(again=True)
async def _restore(request: web.Request, form: SentForm) -> Body:
    campaigns, name = request.app[CAMPAIGNS], form["campaign"]
    source = campaigns.config.backups / Path(form["backup"]).name
    if campaigns.runner(name) and not form["confirmed"]:
        return are_you_sure(request, form, Message("console.restore_sure"))
    await shelf.restore(campaigns, source, name)
    return {"go": address_of(name)}
