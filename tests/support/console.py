"""A campaign on a local board, with the scheduler and the console really running."""

import asyncio
from contextlib import asynccontextmanager

from bs4 import BeautifulSoup
from yarl import URL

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


def confirmation(proposed):
    inputs = BeautifulSoup(proposed["confirm"], "html.parser").select("input")
    return {field["name"]: field["value"] for field in inputs}


class Visit:
    def __init__(self, war, session, link):
        self.war, self.session, self.link = war, session, URL(link)

    async def get(self, path, **more):
        return await self.session.get(self.link.join(URL(path)), **more)

    async def page(self, path="/c/war/"):
        return BeautifulSoup(await (await self.get(path)).text(), "html.parser")

    async def form(self, do, where=""):
        found = (await self.page()).select_one(f'{where} form[data-do="{do}"]')
        return {
            field["name"]: field.get("value", "")
            for field in found.select("input[type=hidden], input[value]")
        }

    async def send(self, fields, path="/c/war/do", **more):
        response = await self.session.post(self.link.join(URL(path)), data=fields | more)
        return response.status, await response.json()

    async def do(self, do, **more):
        return await self.send(await self.form(do), **more)
