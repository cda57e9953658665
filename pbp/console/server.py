"""Serving the console."""

import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from aiohttp import web

from pbp.boards.saved import MOST_BYTES
from pbp.console import (
    archiving,
    backups,
    checking,
    home,
    jobs,
    managing,
    playing,
    preparing,
    settings,
    starting,
    tools,
)
from pbp.console.guard import TOKEN, guard
from pbp.console.replies import CAMPAIGNS, PRACTICE, SENT, SentForms
from pbp.errors import Failure
from pbp.host.service.scheduler import Running
from pbp.practice.room import PracticeRoom, practice_room
from pbp.render.web import WEB
from pbp.serving import serving


def make_app(campaigns: Running, practice: PracticeRoom, token: str) -> web.Application:
    app = web.Application(middlewares=[guard], client_max_size=MOST_BYTES)
    app[TOKEN], app[CAMPAIGNS], app[PRACTICE] = token, campaigns, practice
    app[SENT], app[jobs.JOBS] = SentForms(), {}
    app.on_cleanup.append(jobs.stop_all)
    parts = (home, starting, preparing, playing, settings, managing, jobs)
    for part in (*parts, tools, checking, archiving, backups):
        app.add_routes(part.routes)
    app.router.add_static("/static/shared", WEB / "shared" / "static")
    app.router.add_static("/static", WEB / "console" / "static")
    return app


@asynccontextmanager
async def console(campaigns: Running) -> AsyncIterator[str]:
    """Serve the console, and give the link that signs in."""
    token, chosen = secrets.token_hex(24), campaigns.config.console
    async with AsyncExitStack() as stack:
        practice = await stack.enter_async_context(practice_room(campaigns))

        async def serve(port: int) -> str:
            return await stack.enter_async_context(
                serving(make_app(campaigns, practice, token), port)
            )

        try:
            root = await serve(chosen.port)
        except Failure:
            if "port" in chosen.model_fields_set:
                raise
            root = await serve(0)
        yield f"{root}/?token={token}"
