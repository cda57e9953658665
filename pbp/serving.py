"""Serving on loopback, and to nobody else."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from pbp.errors import Failure


def is_from_here(request: web.Request) -> bool:
    """A page from another site, open in the same browser, must neither read nor post."""
    own = f"http://{request.host}"
    host = request.host.partition(":")[0]
    return host in ("127.0.0.1", "localhost") and request.headers.get("Origin", own) == own


def languages_in(accept_language: str) -> list[str]:
    return [tag.strip()[:2].lower() for tag in accept_language.split(",")]


@asynccontextmanager
async def serving(app: web.Application, port: int) -> AsyncIterator[str]:
    """Serve on loopback, and give the root URL. Port 0 takes a free one."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        except OSError:
            raise Failure("system.port_taken", port=port) from None
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()
