"""A campaign on a local board, with the scheduler and the console really running."""

import asyncio
from contextlib import asynccontextmanager

from pbp.console.server import console
from pbp.host.service.scheduler import running


@asynccontextmanager
async def with_console(war):
    """Takes a `Table` over, and gives the sign-in link."""
    await war.restart(poll="50ms")
    await war.stop()
    war.runner = None
    async with running(war.config, seed=1) as campaigns, console(campaigns) as link:
        yield link


async def until(condition):
    async with asyncio.timeout(30):
        while not (found := condition()):
            await asyncio.sleep(0.02)
    return found
