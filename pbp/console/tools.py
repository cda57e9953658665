"""The page of tools, which has the forms of `checking`, `archiving` and `backups`."""

import asyncio

from aiohttp import web

from pbp.archive.site import title_of
from pbp.console.archiving import folder_of_sites
from pbp.console.backups import listed_backups
from pbp.console.replies import (
    CAMPAIGNS,
    page,
)

routes = web.RouteTableDef()


@routes.get("/tools")
async def _tools(request: web.Request) -> web.Response:
    config = request.app[CAMPAIGNS].config
    folders = sorted(each.parent for each in folder_of_sites(config).glob("*/index.html"))
    sites = await asyncio.to_thread(lambda: {each.name: title_of(each) for each in folders})
    backups = await asyncio.to_thread(listed_backups, config)
    return page(request, "tools.html", backups=backups, sites=sites, config=config)
