from contextlib import AsyncExitStack

import aiohttp
import pytest

from tests.support.console import Visit, with_console


@pytest.fixture
async def visit(table):
    async with AsyncExitStack() as stack:

        async def start(*data, **settings):
            war = await table(*data, **settings)
            link = await stack.enter_async_context(with_console(war))
            jar = aiohttp.CookieJar(unsafe=True)
            session = await stack.enter_async_context(aiohttp.ClientSession(cookie_jar=jar))
            assert (await session.get(link)).status == 200
            return Visit(war, session, link)

        yield start
