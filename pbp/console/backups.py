"""The routes that make, hand over, take in and restore a backup."""

import asyncio
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from aiohttp import web

from pbp.console.forms import SentForm
from pbp.console.replies import (
    CAMPAIGNS,
    Body,
    are_you_sure,
    campaign_path,
    download,
    file_in,
    said,
    takes_a_form,
)
from pbp.errors import BadInput
from pbp.files import write_atomically
from pbp.host import backup, shelf
from pbp.host.settings.config import Config, config_in_force
from pbp.messages import Message

routes = web.RouteTableDef()

_BACKUPS_SHOWN = 100


class ListedBackup(NamedTuple):
    file: str
    made: datetime
    titles: dict[str, str]


def listed_backups(config: Config) -> list[ListedBackup]:
    listed = []
    paths = config.backups.glob("*.zip")
    for path in sorted(paths, key=lambda each: -each.stat().st_mtime)[:_BACKUPS_SHOWN]:
        with suppress(BadInput):  # another zip may lie there
            made = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
            listed.append(ListedBackup(path.name, made, backup.campaigns_in(path)))
    return listed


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
    path = file_in(folder, request.match_info["file"])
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
    return {"go": campaign_path(name)}
